"""What the window shows about a network and its findings, from an engine that is kept between."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bneditor.analysis.marginals import summary_of
from bneditor.errors import Cancelled, Error, TooLarge
from bneditor.inference.beliefs import Beliefs, TemporalBeliefs
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.edits import add_node
from bneditor.model.network import Network
from bneditor.model.scenarios import Scenario

if TYPE_CHECKING:
    from bneditor.inference.compilation import Compilation

ENOUGH_SAMPLES = 2_000_000


@dataclass(frozen=True)
class Answer:
    network: Network
    """The snapshot that was asked about."""
    beliefs: Beliefs | None = None
    """Under its findings and interventions. None if there is a `failure`."""
    prior: Beliefs | None = None
    """Without findings or interventions."""
    compilation: Compilation | None = None
    """Its `has_tree_of` tells whether the engine has kept its tree since an earlier answer."""
    failure: Error | None = None
    """Such as `ImpossibleEvidence`, `TooLarge` or `Cancelled`."""
    compiled: Network | None = None
    """The plain network that `compilation` is about, unless that has the tables of `network`."""
    over_time: TemporalBeliefs | None = None
    """A dynamic network's beliefs at every step. `beliefs` and `prior` are at the one on show."""
    can_sample: bool = False
    """Whether sampling could stand in for the beliefs that were too large."""
    can_refine: bool = False
    """Whether `Answerer.refine` has better beliefs to give, or more of the answer."""

    def compiled_of(self, network: Network) -> Network:
        """What `compilation` is about. For utilities alone, that is an empty network."""
        return network if self.compiled is None else self.compiled

    def holds_for(self, network: Network) -> bool:
        if self.network.entered != network.entered or not self.network.has_tables_of(network):
            return False
        # Hidden nodes decide whether an intervention's effect is identifiable.
        pairs = zip(
            self.network.nodes, network.nodes if network.interventions else (), strict=False
        )
        return all(old.had_no_column == new.had_no_column for old, new in pairs)


def start_engine(job: Job) -> None:
    job.report("Starting the engine")
    Engine(add_node(Network(), "A")).query(job=job)


class Answerer:
    """Turns snapshots of a network into answers. Use it from one thread."""

    def __init__(self) -> None:
        self._engine = Engine(Network())
        self._prior = Answer(Network())
        self._better: Iterator[Answer] = iter(())
        self._job = Job()
        """What `_better` watches. It takes on the signals of each job that it is run for."""

    def answer(
        self, network: Network, memory_limit: int | None, may_sample: bool, job: Job
    ) -> Answer:
        engine, entered = self._engine, network.entered
        engine.update(network)
        engine.memory_limit = memory_limit
        answer = Answer(network)
        try:
            if network.computed:
                self._better = self._sharpened(answer)
                return self.refine(answer, job)
            answer = replace(answer, prior=self._prior_of(network, job))
            try:
                compiled, compilation = engine.compiled(entered, job=job)
                lowered = None if compiled.has_tables_of(network) else compiled
                answer = replace(answer, compiled=lowered, compilation=compilation)
                return self._with_beliefs(answer, entered, job)
            except TooLarge:
                engine.lower(
                    entered, job=job
                )  # Sampling needs the lowered network, or this raises.
                answer = replace(answer, can_sample=True)
                if not may_sample:
                    raise
                self._better = self._sampled(answer)
                return self.refine(answer, job)
        except Cancelled:
            raise
        except Error as failure:
            return replace(answer, failure=failure)

    def refine(self, answer: Answer, job: Job) -> Answer:
        """The last answer, from more samples or finer grids."""
        self._job.signals = job.signals
        job.report("Working out the quantities" if answer.network.computed else "Sampling")
        try:
            return next(self._better)
        except Cancelled:
            raise
        except Error as failure:
            return Answer(answer.network, prior=answer.prior, failure=failure)

    def _sampled(self, answer: Answer) -> Iterator[Answer]:
        for estimate in self._engine.estimates(answer.network.entered, job=self._job):
            beliefs = _ready_to_draw(estimate, self._job)
            yield replace(answer, beliefs=beliefs, can_refine=estimate.samples < ENOUGH_SAMPLES)

    def _sharpened(self, answer: Answer) -> Iterator[Answer]:
        """Rough beliefs about quantities come first, and what takes longest last."""
        engine, job, network = self._engine, self._job, answer.network
        answer = replace(answer, can_refine=True)
        if (
            self._prior.network.has_tables_of(network)
            and self._prior.network.steps == network.steps
        ):
            answer = replace(answer, prior=self._prior_of(network, job))
        for beliefs in engine.refinements(network.entered, job=job):
            yield (answer := replace(answer, beliefs=_ready_to_draw(beliefs, job)))
        if network.is_dynamic:
            answer = replace(answer, over_time=engine.over_time(network.entered, job=job))
        yield (answer := replace(answer, prior=self._prior_of(network, job)))
        with suppress(TooLarge):
            compiled, compilation = engine.compiled(network.entered, job=job)
            answer = replace(answer, compiled=compiled, compilation=compilation)
        yield replace(answer, can_refine=False)

    def _with_beliefs(self, answer: Answer, entered: Scenario, job: Job) -> Answer:
        engine = self._engine
        if engine.network.is_dynamic:
            answer = replace(answer, over_time=engine.over_time(entered, job=job))
        return replace(answer, beliefs=_ready_to_draw(engine.query(entered, job=job), job))

    def _prior_of(self, network: Network, job: Job) -> Beliefs | None:
        old = self._prior.network
        if not old.has_tables_of(network) or old.steps != network.steps:
            prior = Answer(network)
            with suppress(TooLarge):
                prior = self._with_beliefs(prior, Scenario(), job)
            self._prior = prior
        over_time = self._prior.over_time
        return self._prior.beliefs if over_time is None else over_time.at(network.shown_step)


def _ready_to_draw(beliefs: Beliefs, job: Job) -> Beliefs:
    """Work out what decisions and quantities show, or their cards would on the main thread."""
    if (lowered := beliefs.lowered) and lowered.solution:
        lowered.solution.prepare([lowered.name(name) for name in lowered.model.decisions], job)
    for done, marginal in enumerate(beliefs.quantities.values()):
        job.report("Drawing the densities", done, len(beliefs.quantities))
        summary_of(marginal)
    return beliefs
