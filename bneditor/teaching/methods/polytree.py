"""Pearl's π and λ messages, on a network that is singly connected once a case is fixed."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from bneditor.job import Job
from bneditor.teaching.lesson import Lesson
from bneditor.teaching.potentials import Potential, product
from bneditor.teaching.trees import Pair, adjacency, hang, two_passes


class Polytree:
    """The arcs that remain when those out of the cutset are cut, and the order of the messages."""

    def __init__(self, lesson: Lesson, cutset: Sequence[int]) -> None:
        count = len(lesson.names)
        self.arcs = [arc for arc in lesson.live_arcs if arc[0] not in cutset]
        self.downward = set(self.arcs)
        parents = hang(adjacency(count, self.arcs), range(count))
        self.roots = [node for node, parent in parents.items() if parent is None]
        self.schedule = two_passes(parents)


class PearlMessages:
    """All the messages of one case. Each π message sums to 1."""

    def __init__(
        self, lesson: Lesson, polytree: Polytree, case: Mapping[int, int], job: Job
    ) -> None:
        self._lesson, self._polytree, self._case = lesson, polytree, case
        self.sent: dict[Pair, Potential] = {}
        self._pis: dict[int, Potential] = {}
        # Each λ is a running product with its zeros counted apart. Leaving one child's message
        # out then costs the same however many children there are.
        self._logs = [np.zeros(size) for size in lesson.sizes]
        self._zeros = [np.zeros(size, np.int64) for size in lesson.sizes]
        for finding in lesson.evidence.values():
            self._absorb(finding)
        for variable, state in case.items():
            self._absorb(lesson.certainty(variable, state))
        divisors = [self._send(sender, receiver, job) for sender, receiver in polytree.schedule]
        at_roots = sum(self._joint(root).log_total for root in polytree.roots)
        self.log_weight = at_roots + sum(divisors[: len(divisors) // 2])
        """Of P(case, evidence): what reaches the roots, times what was divided out on the way."""

    def table(self, node: int) -> Potential:
        """With the parents that are in the cutset fixed at their states."""
        table = self._lesson.table(node)
        return table.given({v: self._case[v] for v in table.variables[:-1] if v in self._case})

    def pi(self, node: int) -> Potential:
        if node not in self._pis:
            self._pis[node] = self._family(node, without=node).marginal([node])
        return self._pis[node]

    def lambda_(self, node: int, without: int | None = None) -> Potential:
        """The node's finding, times the messages from its children but `without`."""
        logs, zeros = self._logs[node], self._zeros[node]
        if without is not None and (message := self.sent.get((without, node))):
            logs = logs - np.nan_to_num(message.logs, neginf=0)
            zeros = zeros - (message.logs == -math.inf)
        return Potential((node,), np.where(zeros > 0, -math.inf, logs))

    def belief(self, node: int) -> Potential:
        return self._joint(node).normalised()

    def _joint(self, node: int, without: int | None = None) -> Potential:
        return Potential((node,), self.pi(node).logs + self.lambda_(node, without).logs)

    def _send(self, sender: int, receiver: int, job: Job) -> float:
        """Returns the log of what the message was divided by."""
        job.check()
        if (sender, receiver) in self._polytree.downward:
            joint = self._joint(sender, without=receiver)
            self.sent[sender, receiver] = joint.normalised()
            return joint.log_total
        family = self._family(sender, self.lambda_(sender), without=receiver)
        self.sent[sender, receiver] = family.marginal([receiver])
        self._absorb(self.sent[sender, receiver])
        return 0.0

    def _family(self, node: int, *more: Potential, without: int) -> Potential:
        table = self.table(node)
        pis = [self.sent[parent, node] for parent in table.variables[:-1] if parent != without]
        return product(table.variables, self._lesson.sizes, [table, *pis, *more])

    def _absorb(self, likelihood: Potential) -> None:
        (node,) = likelihood.variables
        self._logs[node] += np.nan_to_num(likelihood.logs, neginf=0)
        self._zeros[node] += likelihood.logs == -math.inf
