"""Turns snapshots of an influence diagram into answers."""

from contextlib import suppress
from dataclasses import replace

from bneditor.document.answers import Answer
from bneditor.errors import Cancelled, Error, TooLarge
from bneditor.inference.decisions.engine import DiagramEngine
from bneditor.job import Job
from bneditor.model.network import Network


class DiagramAnswerer:
    """Use it from one thread."""

    def __init__(self, network: Network) -> None:
        self._engine = DiagramEngine(network)
        self._prior: Answer | None = None

    def answer(self, network: Network, memory_limit: int | None, job: Job) -> Answer:
        engine, entered = self._engine, (network.findings, network.interventions)
        engine.diagram, engine.memory_limit = network, memory_limit
        if self._prior is None or not self._prior.network.has_tables_of(network):
            prior = None
            with suppress(TooLarge):
                prior = engine.query(job=job)
            self._prior = Answer(network, prior)
        answer = Answer(network, None, self._prior.beliefs)
        try:
            compiled, compilation = engine.compiled(*entered, job)
            answer = replace(answer, compiled=compiled, compilation=compilation)
            beliefs = engine.query(*entered, job=job)
            if beliefs.solution is not None:
                beliefs.solution.complete(job)  # Or the cards would, on the main thread.
        except Cancelled:
            raise
        except Error as failure:
            return replace(answer, failure=failure)
        return replace(answer, beliefs=beliefs)
