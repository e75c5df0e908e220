"""The engine as callers get it, which also answers for an influence diagram."""

from collections.abc import Iterable, Iterator

from bneditor.inference import engine as plain
from bneditor.inference.beliefs import Beliefs, Estimate, Explanation
from bneditor.inference.compilation import Compilation
from bneditor.inference.decisions.engine import DiagramEngine
from bneditor.inference.engine import Interventions
from bneditor.job import Job
from bneditor.model.changes import Floats
from bneditor.model.findings import Evidence
from bneditor.model.network import Network
from bneditor.model.plain import require_timeless


class Engine(plain.Engine):
    """Answers questions about a network, and reuses what it can from one to the next.

    Only the findings and interventions passed to a method count, never those that the network
    holds. In a diagram, decisions follow the best policy given those. Use it from one thread.
    """

    def __init__(self, network: Network, memory_limit: int | None = None) -> None:
        self._diagram = _for_diagram(network, None)
        super().__init__(Network() if self._diagram else network, memory_limit)
        self.network = network

    def update(self, network: Network) -> None:
        was_diagram, self._diagram = self._diagram, _for_diagram(network, self._diagram)
        if was_diagram:
            self.network = Network()
        # The plain engine never sees a decision's table, or a utility's.
        super().update(Network() if self._diagram else network)
        self.network = network

    def compile(self, job: Job | None = None) -> Compilation:
        if self._diagram is None:
            return super().compile(job)
        return self._solving().compiled(job=job)[1]

    @property
    def memory_needed(self) -> int:
        if self._diagram is None:
            return super().memory_needed
        return plain.Engine(self._solving().compiled()[0]).memory_needed

    def query(
        self,
        evidence: Evidence | None = None,
        do: Interventions | None = None,
        targets: Iterable[str] | None = None,
        job: Job | None = None,
    ) -> Beliefs:
        if self._diagram is None:
            return super().query(evidence, do, targets, job)
        return self._solving().query(evidence, do, targets, job)

    def joint(
        self,
        names: Iterable[str],
        evidence: Evidence | None = None,
        do: Interventions | None = None,
        job: Job | None = None,
    ) -> Floats:
        if self._diagram is None:
            return super().joint(names, evidence, do, job)
        return self._solving().joint(names, evidence, do, job)

    def most_probable(
        self,
        evidence: Evidence | None = None,
        over: Iterable[str] | None = None,
        do: Interventions | None = None,
        job: Job | None = None,
    ) -> Explanation:
        if self._diagram is None:
            return super().most_probable(evidence, over, do, job)
        return self._solving().most_probable(evidence, over, do, job)

    def estimates(
        self,
        evidence: Evidence | None = None,
        do: Interventions | None = None,
        seed: int = 0,
        job: Job | None = None,
    ) -> Iterator[Estimate]:
        if self._diagram is None:
            return super().estimates(evidence, do, seed, job)
        solved = self._solving().solve(evidence, do, job).network
        return plain.Engine(solved).estimates(solved.findings, solved.interventions, seed, job)

    def _solving(self) -> DiagramEngine:
        assert self._diagram is not None
        self._diagram.memory_limit = self.memory_limit
        return self._diagram


def _for_diagram(network: Network, kept: DiagramEngine | None) -> DiagramEngine | None:
    require_timeless(network, "This question")
    if not network.is_diagram:
        return None
    engine = kept or DiagramEngine(network)
    engine.diagram = network
    return engine
