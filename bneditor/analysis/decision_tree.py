"""The decision tree of a small influence diagram, with its rollback (Raiffa, 1968)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from bneditor.analysis.branches import Branch
from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import Column, Reportable, Result, Row, Table, Unit, utility
from bneditor.arrays import Floats
from bneditor.inference.decisions.solution import Solution
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.factor import Factor, sum_product
from bneditor.model.findings import Interventions

MOST_PATHS = 5_000
_ROUNDING = 1e-11
_COLUMNS = (
    *map(Column, ("Depth", "Node", "Branch")),
    Column("Probability", Unit.PERCENT),
    Column("Value", Unit.UTILITY),
    Column("Best"),
)


@dataclass(frozen=True)
class DecisionTree(Reportable):
    query: Query
    root: Branch
    averaged: bool
    """The payoffs are expectations over nodes that have no branches."""

    @of_query
    def result(self) -> Result:
        sentence = f"Rolled back, the tree is worth {utility(self.root.value)}."
        sentence += " Each payoff is an average over what stays unknown." * self.averaged
        sentence += " Values are certainty equivalents." * bool(self.query.model.risk_attitude)
        rows = [
            Row((len(path), b.node, b.state, b.probability, b.value, "best" * b.is_best))
            for path, b in self.root.walk()
        ]
        return Result(
            "Decision tree", sentence, [Table("Branches", _COLUMNS, rows)], tree=self.root
        )


def decision_tree(
    model: Model, evidence: Question = None, do: Interventions | None = None, job: Job | None = None
) -> DecisionTree:
    """Lay a diagram out as a tree of up to `MOST_PATHS` paths, and roll it back.

    It forks on what each open decision sees, on that decision, and last on the utilities' parents.
    A chance node has no fork where all that follows is the same in each of its states.
    """
    query, solution = Query.undecided(model, evidence, do, job := job or Job())
    if not solution.solver.by_induction:
        raise NotApplicable(
            "In a tree each decision knows all that comes before it. Here one has limited memory, "
            "and would choose otherwise if it knew."
        )
    levels, averaged = _levels(query, solution)
    joint, payoffs = _paths(solution, levels, job)
    root = _Rollback(solution, levels, joint, payoffs).branch(())
    root = _certain(root, solution) if query.model.risk_attitude else root
    return DecisionTree(query, root, averaged)


def _certain(branch: Branch, solution: Solution) -> Branch:
    later = tuple(_certain(each, solution) for each in branch.branches)
    return branch._replace(value=solution.certain(branch.value), branches=later)


def _levels(query: Query, solution: Solution) -> tuple[list[str], bool]:
    """List the nodes to fork on, and say whether any of the utilities' parents is left out."""
    diagram, solver = solution.diagram, solution.solver
    given = {*query.do, *(n for n, to in query.findings.items() if isinstance(to, str))}

    def paths(names: Sequence[str]) -> int:
        return math.prod(len(diagram[name].states) for name in names)

    known = [name for name in diagram if name in solver.known_from and name not in given]
    known.sort(key=lambda name: (solver.known_from[name], name in solver.order))
    known = [name for name in known if len(diagram[name].states) > 1]
    if paths(known) > MOST_PATHS:
        raise NotApplicable(
            f"The tree would have more than {MOST_PATHS:,} paths, the limit. "
            "Fix some decisions, or enter what they see."
        )
    paying = {p for name in diagram.utilities for p in diagram[name].parents} - {*given, *known}
    unknown = [name for name in diagram if name in paying and len(diagram[name].states) > 1]
    # The intervals of a quantity, and a formula's hidden parts, would say nothing to a reader.
    shown = [name for name in unknown if name not in query.owners]
    shown = [name for name in shown if not query.model[query.source(name)].variable.is_quantity]
    shown *= paths([*known, *shown]) <= MOST_PATHS
    return [*known, *shown], shown != unknown


def _paths(solution: Solution, levels: list[str], job: Job) -> tuple[Floats, Floats]:
    """Give each path's probability if options were taken at random, and its payoff."""
    diagram, problem = solution.diagram, solution.solver.problem
    plain = problem.under({**problem.fixed_policies, **problem.made})
    engine = Engine(plain, solution.solver.memory_limit)

    @cache
    def joint(*more: str) -> Factor[str]:
        scope = (*levels, *more)
        return Factor(scope, engine.joint(scope, plain.findings, plain.interventions, job))

    chances = joint().values
    totals = np.zeros_like(chances)
    for name in diagram.utilities:
        node = diagram[name]
        worth = Factor(node.parents, node.table[..., 0] * diagram.weight_of(name))
        if more := [parent for parent in node.parents if parent not in levels]:
            weighted = sum_product([joint(*more), worth], levels).values
            totals += weighted / np.where(chances > 0, chances, 1)
        else:
            totals += worth.aligned(levels)
    return chances, totals


class _Rollback:
    def __init__(
        self, solution: Solution, levels: list[str], joint: Floats, payoffs: Floats
    ) -> None:
        self._nodes = [solution.diagram[name] for name in levels]
        solver = solution.solver
        self._options = {name: solver.problem.options[name] for name in solver.order}
        self._joint, self._payoffs = joint, payoffs
        self._noise = _ROUNDING * float(np.abs(payoffs[joint > 0]).max(initial=0))
        if solution.diagram.risk_attitude:
            self._noise = 0.0  # A utility function's values can span many powers of ten.

    def branch(self, path: tuple[int, ...]) -> Branch:
        """Grow all that follows from a path, as a branch that has no label yet."""
        if len(path) == len(self._nodes):
            return self._fork(float(self._payoffs[path]), [])
        node = self._nodes[len(path)]
        weights = self._joint[path].reshape(len(node.states), -1).sum(axis=1)
        states = self._options.get(node.name) or np.flatnonzero(weights).tolist()
        grown = [self.branch((*path, state)) for state in states]
        labelled = [
            each._replace(node=node.label, state=node.states[state])
            for each, state in zip(grown, states, strict=True)
        ]
        if node.name in self._options:
            best = max(each.value for each in grown)
            return self._fork(
                best, [b._replace(is_best=b.value >= best - self._noise) for b in labelled]
            )
        if all(self._lead_alike(grown[0], each) for each in grown[1:]):
            return grown[0]
        chances = (weights[states] / weights.sum()).tolist()
        mean = float(np.dot(chances, [each.value for each in grown]))
        return self._fork(
            mean, [b._replace(probability=p) for b, p in zip(labelled, chances, strict=True)]
        )

    def _fork(self, value: float, branches: list[Branch]) -> Branch:
        # Gains and losses that cancel leave a rounding error.
        return Branch(value if abs(value) > self._noise else 0.0, tuple(branches))

    def _lead_alike(self, first: Branch, second: Branch) -> bool:
        return (
            (first.node, first.state, len(first.branches))
            == (second.node, second.state, len(second.branches))
            and abs(first.value - second.value) <= self._noise
            and math.isclose(first.probability or 0, second.probability or 0, rel_tol=_ROUNDING)
            and all(map(self._lead_alike, first.branches, second.branches))
        )
