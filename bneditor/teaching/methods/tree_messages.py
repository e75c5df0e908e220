"""Two schemes of propagation in a junction tree, one message at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property

from bneditor.job import Job
from bneditor.teaching.material import Material, Potential
from bneditor.teaching.trees import Pair, centres, spanning_forest, two_passes


class TreeMessages(ABC):
    """Only the messages are kept. A clique's table is rebuilt when it is asked for."""

    def __init__(self, material: Material, root: int | None) -> None:
        self._material = material
        chosen = [] if root is None else [root]
        self._parents = spanning_forest(material.tree, [*chosen, *centres(material.tree)])
        self.roots = [clique for clique, parent in self._parents.items() if parent is None]
        self.schedule = two_passes(self._parents)
        self.collected = len(self.schedule) // 2
        """How many messages go inward, before the first goes outward."""
        self._numbers = {pair: number for number, pair in enumerate(self.schedule)}
        self._messages: list[Potential] = []
        self._last_table: tuple[tuple[int, int], Potential] | None = None

    @cached_property
    def findings_below(self) -> list[int]:
        """How many findings each clique holds, with those further from the root."""
        material = self._material
        counts = [sum(v in material.evidence for v in own) for own in material.assigned]
        for sender, receiver in self.schedule[: self.collected]:
            counts[receiver] += counts[sender]
        return counts

    @cached_property
    def idle(self) -> set[Pair]:
        """The messages that multiply by 1, whatever the numbers are.

        Their senders' side holds no finding, and no table of a variable of the separator.
        """
        material, below = self._material, self.findings_below
        tables, in_tree = list(map(set, material.assigned)), list(below)
        for sender, receiver in self.schedule[: self.collected]:
            tables[sender] &= set(material.cliques[receiver])
            tables[receiver] |= tables[sender]
        idle = set()
        for parent, child in self.schedule[self.collected :]:
            in_tree[child] = in_tree[parent]
            if not (below[child] or tables[child]):
                idle.add((child, parent))
            if below[child] == in_tree[child] and tables[child] == {
                *material.shared(parent, child)
            }:
                idle.add((parent, child))
        return idle

    def message(self, number: int, job: Job) -> Potential:
        while len(self._messages) <= number:
            sent = len(self._messages)
            job.report("Passing messages", sent, number + 1)
            shared = self._material.shared(*self.schedule[sent])
            self._messages.append(self._summed(sent, job).marginal(shared))
        return self._messages[number]

    def incoming(self, clique: int, sent: int, without: int | None = None) -> list[int]:
        """The numbers of the messages that a clique has had, but for idle ones."""
        pairs = ((other, clique) for other in self._material.tree[clique] if other != without)
        numbers = (self._numbers[pair] for pair in pairs if pair not in self.idle)
        return sorted(number for number in numbers if number < sent)

    def table(self, clique: int, sent: int, job: Job) -> Potential:
        """The clique's potential times all that it has had, once `sent` messages have passed."""
        # Nothing reaches a clique after its parent's message, so one table serves all its children.
        parent = self._parents[clique]
        settled = self.collected if parent is None else self._numbers[parent, clique] + 1
        key = clique, min(sent, settled)
        if self._last_table is None or self._last_table[0] != key:
            updates = [self._update(number, job) for number in self.incoming(clique, sent)]
            self._last_table = key, self.loaded(clique, self._material.evidence, updates)
        return self._last_table[1]

    def loaded(
        self, clique: int, findings: Iterable[int], updates: Iterable[Potential] = ()
    ) -> Potential:
        """The product of the clique's own tables, those of `findings` that it holds, and more."""
        material = self._material
        assigned = material.assigned[clique]
        known = [material.evidence[variable] for variable in assigned if variable in findings]
        factors = [*map(material.table, assigned), *known, *updates]
        return material.product(material.cliques[clique], factors)

    def log_evidence(self, job: Job) -> float:
        return sum(self.table(root, self.collected, job).log_total for root in self.roots)

    def belief(self, variable: int, job: Job) -> Potential:
        table = self.table(self._material.homes[variable], len(self.schedule), job)
        return table.marginal([variable]).normalised()

    @abstractmethod
    def _summed(self, number: int, job: Job) -> Potential:
        """The table whose marginal is a message."""

    @abstractmethod
    def _update(self, number: int, job: Job) -> Potential:
        """What a message multiplies its receiver by."""


class HuginMessages(TreeMessages):
    """Jensen, Lauritzen and Olesen (1990). A message is the separator's new potential."""

    def separator_before(self, number: int, job: Job) -> Potential:
        sender, receiver = self.schedule[number]
        if number >= self.collected:
            return self.message(self._numbers[receiver, sender], job)
        return self._material.product(self._material.shared(sender, receiver), [])

    def _summed(self, number: int, job: Job) -> Potential:
        return self.table(self.schedule[number][0], number, job)

    def _update(self, number: int, job: Job) -> Potential:
        return self.message(number, job) / self.separator_before(number, job)


class ShaferShenoyMessages(TreeMessages):
    """Shenoy and Shafer (1990). A message leaves out the one that came the other way."""

    def _summed(self, number: int, job: Job) -> Potential:
        sender, receiver = self.schedule[number]
        others = [self.message(each, job) for each in self.incoming(sender, number, receiver)]
        return self.loaded(sender, self._material.evidence, others)

    def _update(self, number: int, job: Job) -> Potential:
        return self.message(number, job)
