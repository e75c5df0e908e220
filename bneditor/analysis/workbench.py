"""The engines that analyses keep from one question to the next."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bneditor.model.network import Network

if TYPE_CHECKING:
    from bneditor.inference.case_engine import CaseEngine
    from bneditor.inference.engine import Engine


class Workbench:
    """Pass one to analyses in place of a network, and they reuse its compiled trees.

    Use it from one thread at a time.
    """

    def __init__(self, network: Network, memory_limit: int | None = None) -> None:
        self.network = network
        """May be replaced by an edited one."""
        self.memory_limit = memory_limit
        self._engine: Engine | None = None
        self._cases: CaseEngine | None = None

    @classmethod
    def of(cls, model: Network | Workbench) -> Workbench:
        return model if isinstance(model, Workbench) else cls(model)

    @property
    def engine(self) -> Engine:
        # Imported here, so that the window opens before numba loads.
        from bneditor.inference.engine import Engine

        self._engine = self._engine or Engine(self.network, self.memory_limit)
        self._engine.update(self.network)
        return self._engine

    def case_engine(self, part: Network) -> CaseEngine:
        """For a network derived from this one. The tree is kept while the part stays the same."""
        from bneditor.inference.case_engine import CaseEngine

        self._cases = self._cases or CaseEngine(part, memory_limit=self.memory_limit)
        self._cases.update(part)
        return self._cases
