"""The one door to inference. It lowers a model of any kind, and chooses how to solve it."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from bneditor.arrays import Floats
from bneditor.errors import ModelError, NotIdentifiable, Unsolvable
from bneditor.inference.beliefs import (
    Beliefs,
    Estimate,
    Explanation,
    Path,
    QuantityBeliefs,
    TemporalBeliefs,
)
from bneditor.inference.decisions.best_policy import FollowBestPolicy, following_policy
from bneditor.inference.decisions.totals import CombineUtilities, WeighRisk
from bneditor.inference.identifiability import (
    unidentified,
    unidentified_text,
    was_learned_with_hidden_nodes,
)
from bneditor.inference.lowering import Lowered, Pass, Unroll
from bneditor.inference.quantities.discretisation import Discretise
from bneditor.job import Job
from bneditor.model.evidence import (
    Question,
    TemporalEvidence,
    checked_steps,
    checked_tracks,
    scenario_of,
    steps_in,
)
from bneditor.model.findings import Interventions, Readings
from bneditor.model.network import Network
from bneditor.model.scenarios import Scenario
from bneditor.model.unrolling import repeated

# The solvers are imported when first needed, so that the window opens before numba loads.
if TYPE_CHECKING:
    from bneditor.inference.case_engine import CaseEngine
    from bneditor.inference.compilation import Compilation
    from bneditor.inference.decisions.solution import Solution
    from bneditor.inference.factors import Factors
    from bneditor.inference.junction_tree import JunctionTree
    from bneditor.inference.quantities.marginal import Posteriors
    from bneditor.inference.time.solvers import TemporalSolver

PASSES: tuple[type[Pass], ...] = (Unroll, CombineUtilities, Discretise, WeighRisk, FollowBestPolicy)
"""In the order in which they run. A new kind of model adds its pass here."""


class Engine:
    """Answers questions about a model of any kind, and reuses what it can from one to the next.

    Only the `evidence` and the interventions in `do` that a method is passed count. To use the
    network's own, pass `network.entered`. In a dynamic network, a node's name means that node at
    the step on show, and "Rain [3]" names it at another. Decisions follow their best policy.

    Use an engine from one thread at a time. A `Job` lets another watch or cancel.
    """

    def __init__(self, network: Network, memory_limit: int | None = None) -> None:
        self.memory_limit = memory_limit
        """The bytes that a tree may take. None means half of the memory that is free."""
        self.network = network
        self._passes = {kind: kind() for kind in PASSES if kind.applies(network)}
        self._tree: JunctionTree | None = None
        self._cases: CaseEngine | None = None
        self._temporal: TemporalSolver | None = None
        self._over_time: tuple[Scenario, TemporalBeliefs] | None = None

    @classmethod
    def of(cls, model: Network | Engine) -> Engine:
        return model if isinstance(model, Engine) else cls(model)

    def update(self, network: Network) -> None:
        """Go on with an edited network. The tree stays unless arcs or numbers of states changed."""
        if not network.has_tables_of(self.network):
            self._passes = {k: self._passes.get(k) or k() for k in PASSES if k.applies(network)}
            self._temporal = self._over_time = None
        self.network = network

    def lower(
        self, evidence: Question = None, do: Interventions | None = None, job: Job | None = None
    ) -> Lowered:
        """Turn the model and a question into a plain discrete network that holds the evidence."""
        model = self.network.entering(self._entered(evidence, do))
        lowered = Lowered(model, model)
        for run in self._passes.values():
            lowered = run(lowered, self.memory_limit, job or Job())
        return lowered

    def query(
        self,
        evidence: Question = None,
        do: Interventions | None = None,
        targets: Iterable[str] | None = None,
        job: Job | None = None,
    ) -> Beliefs:
        """Compute the posterior marginals of all nodes, or of `targets`, and P(evidence)."""
        asked: Any = evidence if type(evidence) is Scenario else dict(cast(Any, evidence) or ())
        is_click = not self._passes and asked is not evidence
        evidence = evidence if is_click else self._entered(evidence, do)
        if is_click:
            # A click on a plain network needs no lowering, which would take longer than it does.
            try:
                beliefs = self.junction_tree(self.network).query(asked, do, targets, job)
            except ModelError:
                return self.query(self._entered(asked, do), None, targets, job)
        elif Discretise in self._passes:
            [beliefs] = deque(self.refinements(evidence, None, targets, job), maxlen=1)
        elif self._follows_slices(targets := None if targets is None else _listed(targets)):
            beliefs = self.over_time(evidence, None, job).at(self.network.shown_step, targets)
        else:
            lowered = self.lower(evidence, None, job)
            plain, wanted = lowered.network, None if targets is None else lowered.names(targets)
            found = self.junction_tree(plain).query(
                plain.findings, plain.interventions, wanted, job
            )
            beliefs = found.lifted(lowered, targets)
        beliefs.asked = self.network, asked, {**do} if do else None
        if (do or not is_click) and was_learned_with_hidden_nodes(self.network):
            beliefs.doubting(unidentified(self.network, self._entered(asked, do), beliefs))
        return beliefs

    def refinements(
        self,
        evidence: Question = None,
        do: Interventions | None = None,
        targets: Iterable[str] | None = None,
        job: Job | None = None,
    ) -> Iterator[Beliefs]:
        """Give rough beliefs about quantities at once, then better ones. The last is `query`'s."""
        if Discretise not in self._passes:
            yield self.query(evidence, do, targets, job)
            return
        entered, model = self._entered(evidence, do), self.network
        names = (
            [n for n in model if n not in model.utilities] if targets is None else _listed(targets)
        )
        for found, lowered in self._posteriors(
            entered, None if targets is None else names, job or Job()
        ):
            beliefs = QuantityBeliefs(found, lowered, names)
            beliefs.asked = model, entered, None
            yield beliefs.doubting(unidentified(model, entered, names))

    def _posteriors(
        self, entered: Scenario, targets: list[str] | None, job: Job
    ) -> Iterator[tuple[Posteriors, Lowered]]:
        """Solve for quantities with no full tables, which only a best policy needs."""
        model = self.network.entering(entered)
        lowered = Lowered(model, model)
        if Unroll in self._passes:
            lowered = self._passes[Unroll](lowered, self.memory_limit, job)
        network = lowered.network
        if FollowBestPolicy in self._passes:
            lowered = self.lower(entered, None, job)
            network = following_policy(network, lowered.network)
        solver = cast(Discretise, self._passes[Discretise]).solver
        for found in solver.answers(
            network, None if targets is None else lowered.names(targets), job
        ):
            yield found, lowered

    def joint(
        self,
        names: Iterable[str],
        evidence: Question = None,
        do: Interventions | None = None,
        job: Job | None = None,
    ) -> Floats:
        """Compute the joint posterior of some nodes, with an axis for each, in the order given."""
        lowered = self.lower(evidence, do, job)
        plain, wanted = lowered.network, lowered.names(names)
        lowered.require_policy_for([*wanted, *plain.findings])
        self._warn_if_unidentified(lowered, wanted)
        return self.junction_tree(plain).joint(wanted, plain.findings, plain.interventions, job)

    def most_probable(
        self,
        evidence: Question = None,
        over: Iterable[str] | None = None,
        do: Interventions | None = None,
        job: Job | None = None,
    ) -> Explanation:
        """Find the most probable explanation: the likeliest states of all nodes together.

        With `over`, it is of those nodes alone, with the rest summed out (marginal MAP).
        """
        lowered = self.lower(evidence, do, job)
        plain, over = lowered.network, None if over is None else _listed(over)
        shown = [name for name in plain if name not in lowered.owners]
        wanted = shown if over is None else lowered.names(over)
        lowered.require_policy_for([*wanted, *plain.findings])
        self._warn_if_unidentified(lowered, wanted)
        best = self.junction_tree(plain).most_probable(
            plain.findings, wanted, plain.interventions, job
        )
        names = zip(over or wanted, wanted, strict=True)
        return best._replace(states={name: best.states[own] for name, own in names})

    def _warn_if_unidentified(self, lowered: Lowered, names: Iterable[str]) -> None:
        """An array or an explanation can't carry the mark that beliefs do."""
        if found := unidentified(self.network, lowered.model.entered, names):
            warnings.warn(unidentified_text(found), NotIdentifiable, stacklevel=3)

    def estimates(
        self,
        evidence: Question = None,
        do: Interventions | None = None,
        seed: int = 0,
        job: Job | None = None,
    ) -> Iterator[Estimate]:
        """Approximate the beliefs from ever more samples, without end, in little memory."""
        lowered = self.lower(evidence, do, job)
        plain = lowered.network
        for each in self.junction_tree(plain).estimates(
            plain.findings, plain.interventions, seed, job
        ):
            estimate = each.lifted(lowered)
            estimate.asked = self.network, lowered.model.entered, None
            yield estimate.doubting(unidentified(self.network, lowered.model.entered, estimate))

    def solve(
        self, evidence: Question = None, do: Interventions | None = None, job: Job | None = None
    ) -> Solution:
        """Find the best policy. A finding or an intervention on a decision fixes it."""
        model, job = self.network.entering(self._entered(evidence, do)), job or Job()
        lowered, passes = Lowered(model, model), self._passes.copy()
        follow = cast(FollowBestPolicy, passes.pop(FollowBestPolicy, FollowBestPolicy()))
        for run in passes.values():
            lowered = run(lowered, self.memory_limit, job)
        problem, solution = follow.solved(lowered.network, self.memory_limit, job)
        if isinstance(solution, Unsolvable):
            raise solution
        # Only findings need the network that follows the policies. This raises if they clash.
        if problem.evidence:
            plain = follow(lowered, self.memory_limit, job).network
            self.junction_tree(plain).query(plain.findings, plain.interventions, (), job)
        return solution

    def over_time(
        self, evidence: Question = None, do: Interventions | None = None, job: Job | None = None
    ) -> TemporalBeliefs:
        """Filter and smooth a dynamic network: every node's beliefs at every step."""
        entered = replace(self._entered(evidence, do), name="", shown_step=0)
        if self._over_time is None or self._over_time[0] != entered:
            self._over_time = entered, self._temporal_solver().beliefs(entered, job or Job())
        return self._over_time[1]

    def most_probable_path(
        self, evidence: Question = None, do: Interventions | None = None, job: Job | None = None
    ) -> Path:
        """Find the likeliest states of all nodes at all steps together (Viterbi, 1967)."""
        entered = self._entered(evidence, do)
        solver = self._unrolled_solver() if self.network.unrepeated else self._temporal_solver()
        return solver.path(entered, job or Job())

    def compiled(
        self, evidence: Question = None, do: Interventions | None = None, job: Job | None = None
    ) -> tuple[Network, Compilation]:
        """Give the plain network that the beliefs come from, with its evidence, and its tree."""
        if Unroll in self._passes:
            entered = self._entered(evidence, do)
            return self._temporal_solver().compiled(entered, job or Job())
        plain = self.lower(evidence, do, job).network
        return plain, self.junction_tree(plain).compile(job)

    def compile(self, job: Job | None = None) -> Compilation:
        """Find the junction tree's shape. No table of it is allocated."""
        return self.compiled(job=job)[1]

    @property
    def cells(self) -> int:
        """The entries in the tables of all cliques."""
        return self.compile().cells

    @property
    def memory_needed(self) -> int:
        """The most bytes that the whole tree can take. Zeros in the tables make it less."""
        return self.junction_tree(self.compiled()[0]).memory_needed

    @property
    def factors(self) -> Factors:
        """The lowered network's tables, as the kernels see them."""
        return self.junction_tree(self.lower().network).factors

    def junction_tree(self, plain: Network) -> JunctionTree:
        """Give the solver of a lowered network. It keeps its tree while the graph stays."""
        if self._tree is None:
            from bneditor.inference.junction_tree import JunctionTree

            self._tree = JunctionTree(plain)
        elif self._tree.network is not plain:
            self._tree.update(plain)
        self._tree.memory_limit = self.memory_limit
        return self._tree

    def case_engine(self, plain: Network) -> CaseEngine:
        """As `junction_tree`, for propagating many cases in one call."""
        from bneditor.inference.case_engine import CaseEngine

        self._cases = self._cases or CaseEngine(plain, memory_limit=self.memory_limit)
        self._cases.update(plain)
        return self._cases

    def _entered(self, evidence: Question, do: Interventions | None) -> Scenario:
        """Check a question. Readings need the pass for quantities, even on a typed table."""
        entered = scenario_of(self.network, evidence, do)
        findings = (finding for track in entered.tracks.values() for finding in track)
        if Discretise not in self._passes and any(type(each) is Readings for each in findings):
            passes = self._passes | {Discretise: Discretise()}
            self._passes, self._temporal = {k: passes[k] for k in PASSES if k in passes}, None
        return entered

    def _follows_slices(self, targets: list[str] | None) -> bool:
        """Whether the beliefs can be read from those over time, which skips unrolling."""
        is_plain = list(self._passes) == [Unroll] and not self.network.stepwise
        return is_plain and all(name in self.network for name in targets or ())

    def _temporal_solver(self) -> TemporalSolver:
        from bneditor.inference.time.interface import InterfaceAlgorithm

        if Unroll not in self._passes:
            raise ModelError("The network has no arc from an earlier slice, and so no time.")
        if self._temporal is None:
            by_slices = self._follows_slices(None) and repeated(self.network).temporal_arcs
            self._temporal = (
                InterfaceAlgorithm(self.network) if by_slices else self._unrolled_solver()
            )
        self._temporal.memory_limit = self.memory_limit
        return self._temporal

    def _unrolled_solver(self) -> TemporalSolver:
        from bneditor.inference.time.solvers import Unrolled, WithQuantities

        def lower(entered: Scenario, job: Job) -> Lowered:
            return self.lower(entered, None, job)

        if Discretise in self._passes:
            return WithQuantities(lower, self.junction_tree, posteriors=self._posteriors)
        return Unrolled(lower, self.junction_tree)


Workbench = Engine
"""Passed to analyses in place of a network, it keeps the compiled tree between them."""


class TimeEngine:
    """An `Engine` for a dynamic network, whose findings are always lists over the steps.

    By default there are as many `steps` as the longest list has, or else as the network has.
    """

    def __init__(self, network: Network, memory_limit: int | None = None) -> None:
        self.network, self._engine = network, Engine(network, memory_limit)
        self._engine._temporal_solver()  # It refuses a network without time.

    def query(
        self,
        evidence: TemporalEvidence | None = None,
        steps: int | None = None,
        do: Interventions | None = None,
        job: Job | None = None,
    ) -> TemporalBeliefs:
        """Compute every node's beliefs at every step, both filtered and smoothed."""
        return self._engine.over_time(self._sequence(evidence or {}, steps), do, job)

    def most_probable(
        self,
        evidence: TemporalEvidence | None = None,
        steps: int | None = None,
        do: Interventions | None = None,
        job: Job | None = None,
    ) -> Path:
        """Find the likeliest states of all nodes at all steps together."""
        return self._engine.most_probable_path(self._sequence(evidence or {}, steps), do, job)

    def _sequence(self, evidence: TemporalEvidence, steps: int | None) -> Scenario:
        tracks = checked_tracks(self.network, evidence)
        if steps is None:
            repeating = {n: evidence[n] for n in tracks if self.network[n].variable.repeats}
            steps = steps_in(repeating) or self.network.steps
        if late := [name for name in tracks if len(tracks[name]) > checked_steps(steps)]:
            raise ModelError(
                f"“{late[0]}” has a finding past the last step, which is {steps - 1:,}."
            )
        self._engine.update(self.network.entering(Scenario(steps=checked_steps(steps))))
        return Scenario("", tracks)


def solve(
    diagram: Network,
    evidence: Question = None,
    do: Interventions | None = None,
    memory_limit: int | None = None,
    job: Job | None = None,
) -> Solution:
    """Find an influence diagram's best policy. In a dynamic one, it covers the network's `steps`.

    A finding or an intervention on a decision fixes it. Raises `ModelError` if the diagram can't
    be solved, and otherwise what `Engine.query` does.
    """
    return Engine(diagram, memory_limit).solve(evidence, do, job)


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
