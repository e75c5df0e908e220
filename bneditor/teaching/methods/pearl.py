"""Pearl's π and λ messages (Pearl, 1988), and the ways round a loop: merging and conditioning."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from bneditor.job import Job
from bneditor.model.graph import path_back, reach
from bneditor.model.limits import MAX_STATES, table_fits
from bneditor.teaching.material import MAX_WORKED_CELLS, Material, Potential
from bneditor.teaching.trees import Pair, adjacency, spanning_forest, two_passes


def arcs_on_loops(count: int, arcs: Sequence[Pair]) -> list[Pair]:
    """The arcs that remain when loose ends are pruned again and again."""
    neighbours = adjacency(count, arcs)
    degrees = [len(each) for each in neighbours]
    ends = [node for node in range(count) if degrees[node] == 1]
    while ends:
        for neighbour in neighbours[ends.pop()]:
            degrees[neighbour] -= 1
            if degrees[neighbour] == 1:
                ends.append(neighbour)
    return [arc for arc in arcs if degrees[arc[0]] > 1 and degrees[arc[1]] > 1]


def find_loop(count: int, arcs: Sequence[Pair]) -> list[int]:
    """The nodes of a short loop, in order round it, or [] if the network is singly connected."""
    parents = spanning_forest(adjacency(count, arcs), range(count))
    for one, other in arcs:
        if parents[one] != other and parents[other] != one:
            rest = adjacency(count, (arc for arc in arcs if arc != (one, other)))
            return path_back(spanning_forest(rest, [one]), other)
    return []


def cut_by_evidence(material: Material) -> list[int]:
    """The nodes on loops whose state is known. The arcs out of them carry nothing."""
    tails = {tail for tail, _ in arcs_on_loops(len(material.names), material.live_arcs)}
    return [node for node in sorted(tails) if len(material.possible_states(node)) == 1]


def uncut_arcs(material: Material, cutset: Collection[int]) -> list[Pair]:
    return [arc for arc in material.live_arcs if arc[0] not in cutset]


def loop_cutset(material: Material, first: Sequence[int], most_cases: int) -> list[int] | None:
    """Find nodes whose outgoing arcs cut every loop, or None if they have too many joint states.

    After `first`, it takes the node that cuts the most arcs for its number of states
    (Suermondt and Cooper, 1990).
    """
    cutset, arcs = list(first), material.live_arcs
    while math.prod(len(material.possible_states(node)) for node in cutset) <= most_cases:
        arcs = arcs_on_loops(len(material.names), [arc for arc in arcs if arc[0] not in cutset])
        if not arcs:
            return cutset
        outgoing, incoming = Counter(arc[0] for arc in arcs), Counter(arc[1] for arc in arcs)
        # Fixing a node doesn't cut a loop whose arcs both point into it.
        gains = {
            node: (count + (incoming[node] == 1) - 1) / math.log(material.sizes[node] + 0.01)
            for node, count in sorted(outgoing.items())
        }
        cutset.append(max(gains, key=gains.__getitem__))
    return None


def nodes_to_merge(material: Material, loop: Sequence[int]) -> list[int]:
    """Find nodes whose merging removes the loop, or [] if they can't be merged."""
    if not loop or material.compilation.factors.unsound:
        return []
    parents = [scope[:-1] for scope in material.scopes]
    children: list[list[int]] = [[] for _ in parents]
    for parent, child in material.arcs:
        children[parent].append(child)
    # The loop shrinks to a chain: its top node, the merged node, and its bottom node.
    ordered = [
        node for node in material.compilation.factors.ancestral_order.tolist() if node in loop
    ]
    sides = ordered[ordered[0] not in parents[ordered[-1]] : -1]
    # Whatever lies between two of them must join them, or merging would close a cycle.
    members = reach(sides, parents.__getitem__).keys() & reach(sides, children.__getitem__).keys()
    below = {child for member in members for child in children[member]} - members
    families = [members.union(*(parents[member] for member in members))]
    families += [members.union(material.scopes[child]) for child in below]
    mergeable = (
        members.isdisjoint(material.forced)
        and material.cells_of(members) <= MAX_STATES
        and all(table_fits([material.sizes[node] for node in family]) for family in families)
        # Merging would put a noisy node's hidden variables together again.
        and max(map(max, families)) < len(material.network)
    )
    return sorted(members) if mergeable else []


class Polytree:
    """The arcs that remain when those out of the cutset are cut, and the order of the messages."""

    def __init__(self, material: Material, cutset: Sequence[int]) -> None:
        count = len(material.names)
        self.arcs = uncut_arcs(material, cutset)
        self.downward = set(self.arcs)
        parents = spanning_forest(adjacency(count, self.arcs), range(count))
        self.roots = [node for node, parent in parents.items() if parent is None]
        self.schedule = two_passes(parents)
        above: list[list[int]] = [[] for _ in range(count)]
        for parent, child in self.arcs:
            above[child].append(parent)
        informed = reach([*material.evidence, *cutset], above.__getitem__)
        self.idle = {(child, parent) for parent, child in self.arcs if child not in informed}
        """The λ messages that are all ones, as nothing is known at or below their senders."""


class PearlMessages:
    """All the messages of one case. Each π message sums to 1."""

    def __init__(
        self, material: Material, polytree: Polytree, case: Mapping[int, int], job: Job
    ) -> None:
        self._lesson, self._polytree, self.case = material, polytree, case
        self.sent: dict[Pair, Potential] = {}
        self._pis: dict[int, Potential] = {}
        # Each λ is a running product with its zeros counted apart. Leaving one child's message
        # out then costs the same however many children there are.
        self._logs = [np.zeros(size) for size in material.sizes]
        self._zeros = [np.zeros(size, np.int64) for size in material.sizes]
        for finding in material.evidence.values():
            self._absorb(finding)
        for variable, state in case.items():
            self._absorb(material.certainty(variable, state))
        divisors = [self._send(sender, receiver, job) for sender, receiver in polytree.schedule]
        at_roots = sum(self._joint(root).log_total for root in polytree.roots)
        inward = zip(polytree.schedule[: len(divisors) // 2], divisors, strict=False)
        self.log_divisors = dict(inward)
        """What each message on the way to the roots was divided by."""
        self.log_weight = at_roots + sum(self.log_divisors.values())
        """Of P(case, evidence): what reaches the roots, times what was divided out on the way."""

    def fixed_parents(self, node: int) -> dict[int, int]:
        """The states of the node's parents that are in the cutset."""
        return {v: self.case[v] for v in self._lesson.scopes[node][:-1] if v in self.case}

    def table(self, node: int) -> Potential:
        return self._lesson.table(node).reduce(self.fixed_parents(node))

    def pi(self, node: int) -> Potential:
        if node not in self._pis:
            self._pis[node] = self._family(node, without=node).marginal([node])
        return self._pis[node]

    def lambda_(self, node: int, without: int | None = None) -> Potential:
        """The node's finding, times the messages from its children but `without`."""
        logs, zeros = self._logs[node], self._zeros[node]
        if without is not None and (message := self.sent.get((without, node))):
            logs = logs - np.nan_to_num(message.values, neginf=0)
            zeros = zeros - (message.values == -math.inf)
        return Potential((node,), np.where(zeros > 0, -math.inf, logs))

    def belief(self, node: int) -> Potential:
        return self._joint(node).normalised()

    def _joint(self, node: int, without: int | None = None) -> Potential:
        return self.pi(node) * self.lambda_(node, without)

    def _send(self, sender: int, receiver: int, job: Job) -> float:
        """Returns the log of what the message was divided by."""
        job.check()
        if (sender, receiver) in self._polytree.downward:
            joint = self._joint(sender, without=receiver)
            self.sent[sender, receiver] = joint.normalised()
            return joint.log_total
        if (sender, receiver) in self._polytree.idle:
            self.sent[sender, receiver] = self._lesson.product([receiver], [])
            return 0.0
        family = self._family(sender, self.lambda_(sender), without=receiver)
        self.sent[sender, receiver] = family.marginal([receiver])
        self._absorb(self.sent[sender, receiver])
        return 0.0

    def _family(self, node: int, *more: Potential, without: int) -> Potential:
        table = self.table(node)
        pis = [self.sent[parent, node] for parent in table.scope[:-1] if parent != without]
        return self._lesson.product(table.scope, [table, *pis, *more])

    def _absorb(self, likelihood: Potential) -> None:
        (node,) = likelihood.scope
        self._logs[node] += np.nan_to_num(likelihood.values, neginf=0)
        self._zeros[node] += likelihood.values == -math.inf


MAX_CASE_NODES = 20_000
"""The number of cases times the number of nodes. A single case is always worked."""


def most_cases(material: Material) -> int:
    cells = sum(map(material.cells_of, material.scopes))
    return max(min(MAX_CASE_NODES // len(material.names), MAX_WORKED_CELLS // cells), 1)


class Conditioning:
    """Pearl's messages once for each case of a cutset. An empty cutset has one case."""

    def __init__(self, material: Material, cutset: Sequence[int]) -> None:
        self._lesson, self.cutset = material, tuple(cutset)
        self.polytree = Polytree(material, cutset)
        joint_states = itertools.product(*map(material.possible_states, cutset))
        self.cases = [dict(zip(cutset, states, strict=True)) for states in joint_states]
        self._worked: dict[int, PearlMessages] = {}

    def messages(self, case: int, job: Job) -> PearlMessages:
        if case not in self._worked:
            job.report("Working through the cases", len(self._worked), len(self.cases))
            self._worked[case] = PearlMessages(self._lesson, self.polytree, self.cases[case], job)
        return self._worked[case]

    def is_possible(self, case: int, job: Job) -> bool:
        return self.messages(case, job).log_weight > -math.inf

    def log_weights(self, job: Job) -> list[float]:
        """The log of P(case, evidence), for each case."""
        return [self.messages(case, job).log_weight for case in range(len(self.cases))]

    def belief(self, variable: int, job: Job) -> Potential:
        cases = [self.messages(case, job) for case in range(len(self.cases))]
        weighted = [case.belief(variable).values + case.log_weight for case in cases]
        return Potential((variable,), np.logaddexp.reduce(weighted)).normalised()
