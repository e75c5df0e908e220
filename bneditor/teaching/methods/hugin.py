"""Hugin propagation (Jensen, Lauritzen and Olesen, 1990), one message at a time."""

from collections.abc import Iterable
from functools import cached_property

from bneditor.job import Job
from bneditor.teaching.material import Material, Potential
from bneditor.teaching.trees import centres, spanning_forest, two_passes


class HuginMessages:
    """Only the separators are kept. A clique's table is rebuilt when it is asked for."""

    def __init__(self, material: Material, root: int | None) -> None:
        self._lesson = material
        chosen = [] if root is None else [root]
        self._parents = spanning_forest(material.tree, [*chosen, *centres(material.tree)])
        self.roots = [clique for clique, parent in self._parents.items() if parent is None]
        self.schedule = two_passes(self._parents)
        self.collected = len(self.schedule) // 2
        """How many messages go inward, before the first goes outward."""
        self._numbers = {pair: number for number, pair in enumerate(self.schedule)}
        self._separators: list[Potential] = []
        self._last_table: tuple[tuple[int, int], Potential] | None = None

    def message(self, number: int, job: Job) -> Potential:
        """The separator's table once this message has passed."""
        while len(self._separators) <= number:
            sent = len(self._separators)
            job.report("Passing messages", sent, number + 1)
            sender, receiver = self.schedule[sent]
            shared = self._lesson.shared(sender, receiver)
            self._separators.append(self.table(sender, sent, job).marginal(shared))
        return self._separators[number]

    def separator_before(self, number: int, job: Job) -> Potential:
        sender, receiver = self.schedule[number]
        if number >= self.collected:
            return self.message(self._numbers[receiver, sender], job)
        return self._lesson.product(self._lesson.shared(sender, receiver), [])

    def table(self, clique: int, sent: int, job: Job) -> Potential:
        """The clique's table once `sent` messages have passed."""
        # Nothing reaches a clique after its parent's message, so one table serves all its children.
        key = clique, min(sent, self._settled[clique])
        if self._last_table is None or self._last_table[0] != key:
            incoming = (self._numbers[other, clique] for other in self._lesson.tree[clique])
            updates = [self._update(number, job) for number in incoming if number < sent]
            self._last_table = key, self.loaded(clique, self._lesson.evidence, updates)
        return self._last_table[1]

    def loaded(
        self, clique: int, findings: Iterable[int], updates: Iterable[Potential] = ()
    ) -> Potential:
        """The product of the clique's own tables, those of `findings` that it holds, and more."""
        material = self._lesson
        assigned = material.assigned[clique]
        known = [material.evidence[variable] for variable in assigned if variable in findings]
        factors = [*map(material.table, assigned), *known, *updates]
        return material.product(material.cliques[clique], factors)

    def log_evidence(self, job: Job) -> float:
        return sum(self.table(root, self.collected, job).log_total for root in self.roots)

    def belief(self, variable: int, job: Job) -> Potential:
        table = self.table(self._lesson.homes[variable], len(self.schedule), job)
        return table.marginal([variable]).normalised()

    def _update(self, number: int, job: Job) -> Potential:
        return self.message(number, job) / self.separator_before(number, job)

    @cached_property
    def _settled(self) -> dict[int, int]:
        """For each clique, how many messages have passed when it has all of its own."""
        return {
            clique: self.collected if parent is None else self._numbers[parent, clique] + 1
            for clique, parent in self._parents.items()
        }
