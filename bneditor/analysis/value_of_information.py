"""The value of information: the gain in expected utility if something is known in time
(Howard, 1966).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from bneditor.analysis.overlay import NodeMark, Overlay
from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.results import (
    Action,
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    Unit,
    utility,
)
from bneditor.errors import ModelError
from bneditor.inference.decisions.solution import Solution
from bneditor.job import Job
from bneditor.model.edits import add_arc, add_node, set_table
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.network import Network
from bneditor.model.variable import Kind, unused_name
from bneditor.text import quoted_list, utility_text

if TYPE_CHECKING:
    from bneditor.inference.decisions.solver import Solver

_ROUNDING = 1e-12
_TITLE = "Value of information"
_READINGS = ("positive", "negative")


class _OnlyLocal(ModelError):
    def __init__(self) -> None:
        super().__init__(
            "With limited memory there are too many policies to try, so the one found is only "
            "locally best. Information can't be valued against it. Fix some decisions, or let them "
            "remember."
        )


@dataclass(frozen=True)
class InformationValue:
    node: str
    before: str
    """The first decision to know it."""
    knowing: float
    """The expected utility with the information."""
    not_knowing: float
    already_seen: bool = False
    """The diagram provides it already, so its value is what would be lost without it."""
    measure: str = "expected utility"
    """What the two figures are. With an attitude to risk, they are certainty equivalents."""
    buying_price: float | None = None
    """The most that is worth paying, where a utility function makes that other than the gain."""

    @property
    def value(self) -> float:
        if self.buying_price is not None:
            return self.buying_price
        gain = self.knowing - self.not_knowing
        return gain if gain > _ROUNDING * abs(self.knowing) else 0.0


class InformationValues(list[InformationValue], Reportable):
    """The most valuable first."""

    def __init__(
        self, query: Query, values: Iterable[InformationValue], unvalued: Sequence[str] = ()
    ) -> None:
        super().__init__(sorted(values, key=lambda each: -each.value))
        self.query, self.unvalued = query, unvalued
        """The nodes with which limited memory would leave only a locally best policy."""

    @of_query
    def result(self) -> Result:
        if not (self or self.unvalued):
            return Result(_TITLE, "No chance node is left that could be known before deciding.")
        amounts = ("Value", "Knowing it", "Not knowing it")
        columns = [Column("Node"), Column("Before"), *(Column(a, Unit.UTILITY) for a in amounts)]
        columns.append(Column("Price", Unit.PRICE))
        legend = ["Could be found out", "Seen already"] * any(each.already_seen for each in self)
        marks = {v.node: NodeMark(caption=f"worth {utility(v.value)}") for v in self if v.value}
        sentence = "The most that it is worth paying to learn each node's state for certain."
        if not marks:
            sentence = "No node's state would by itself change what is best."
        if self.unvalued:
            sentence = sentence * bool(marks) + (
                f" Knowing {quoted_list(self.unvalued)} can't be valued: with limited memory there "
                "would be too many policies to try."
            )
        table = Table(
            "Perfect information",
            columns,
            [*map(self._row, self)],
            legend,
            ready=True,
            axis=Axis(
                f"Gain in {self.query.solution.measure if self.query.solution else 'utility'}"
            ),
        )
        overlay = Overlay(_TITLE, marks) if marks else None
        return Result(_TITLE, sentence.strip(), [table], overlay)

    def _row(self, found: InformationValue) -> Row:
        node, decision = self.query.network[found.node], self.query.network[found.before].label
        subject, price = f"Knowing {node.label} before {decision}", node.observing_cost
        if found.already_seen:
            subject = f"{decision} sees {node.label} already, which"
        link = partial(add_arc, parent=found.node, child=found.before)
        useful = bool(found.value) and not found.already_seen and is_editable(self.query, found)
        return Row(
            (node.name, found.before, found.value, found.knowing, found.not_knowing, price),
            node.label,
            utility(found.value),
            [Bar(found.value, series=int(found.already_seen))],
            verdict(subject, found, price),
            (node.name,),
            actions=lambda: [Action("Let the decision see it", "Add arc", link)] * useful,
        )


def value_of_information(
    model: Model,
    node: str,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    before: str | None = None,
    test: ArrayLike | None = None,
    job: Job | None = None,
) -> InformationValue:
    """Value learning a chance node's state `before` a decision, by default as early as can be.

    With limited memory the default is the decision to which it is worth most.
    With `test` only a reading is learnt. It has a row of the readings' chances for each state.
    """
    query, solution, before = solve_open(model, evidence, do, before, job := job or Job())
    if test is None:
        return next(seen_or_told(solution, query.name(node), before, job))[0]
    return tested(solution, query.name(node), test, before, job)[0]


def information_values(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    before: str | None = None,
    nodes: Iterable[str] | None = None,
    job: Job | None = None,
) -> InformationValues:
    """Value perfect information on each chance node that is unknown and can be known in time."""
    query, solution, before = solve_open(model, evidence, do, before, job := job or Job())
    entered = {*query.do, *(n for n, to in query.findings.items() if isinstance(to, str | float))}
    names = list(query.network) if nodes is None else [*map(query.name, nodes)]
    values, unvalued, queries = [], [], [query]
    for done, name in enumerate(names):
        job.report("Valuing information", done, len(names))
        is_unknown = query.is_chance(name) and name not in entered and name not in query.owners
        in_time = solution.solver.could_know(name) if is_unknown else []
        if in_time and before in (None, *in_time):
            try:
                for found, informed in seen_or_told(solution, name, before, job):
                    values.append(found)
                    queries.append(query.covering(informed, job))
            except _OnlyLocal:
                unvalued.append(query.network[name].label)
    return InformationValues(max(queries, key=lambda each: each.utility_error), values, unvalued)


def add_test(network: Network, node: str, test: ArrayLike, before: str) -> Network:
    """Add a node for a test's reading, which the decision `before` sees."""
    rows = np.atleast_2d(np.asarray(test, np.float64))
    readings = [f"reading {number + 1}" for number in range(rows.shape[-1])]
    name = unused_name(f"{node} test", network)
    states = _READINGS if len(readings) == 2 else readings
    tested = add_node(network, name, states, [node], rows)
    if tested[name].cpd.has_errors:
        raise ModelError("Each row of a test is the chances of its readings, which add up to 1.")
    return add_arc(tested, name, before)


def solve_open(
    model: Model, evidence: Question, do: Interventions | None, before: str | None, job: Job
) -> tuple[Query, Solution, str | None]:
    """Solve a diagram that has an open decision. Also give the lowered name of `before`."""
    query, solution = Query.undecided(model, evidence, do, job)
    before = before and query.name(before)
    if solution.is_local:
        raise _OnlyLocal
    if before is not None and before not in solution.solver.order:
        raise ModelError(f"“{before}” is not a decision that is still open.")
    return query, solution, before


def seen_or_told(
    solution: Solution, node: str, before: str | None, job: Job
) -> Iterator[tuple[InformationValue, Solution]]:
    """Value a node's state, and give the solution in which it is known.

    With limited memory, a node that is seen already may also be worth telling another decision.
    """
    solver, now = solution.solver, solution.certainty_equivalent
    in_time = _in_time(solution, node, before)
    seen_by = [decision for decision in solver.order if solver.knows(decision, node)]
    if is_seen := bool(seen_by) and before in (None, *seen_by):
        blind = exactly(solver.seeing(node, None), job).certainty_equivalent
        first = before if before and solver.is_limited else seen_by[0]
        found = InformationValue(node, first, now, blind, True, solution.measure)
        yield priced(found, solver, lambda same: same, job), solution
    untold = [d for d in in_time if d not in seen_by and (solver.is_limited or not is_seen)]
    if untold:
        told = _best_told(solution, node, untold, lambda each, to: each.seeing(node, to), job)
        if told[0].value or not is_seen:
            yield told


def tested(
    solution: Solution, node: str, test: ArrayLike, before: str | None, job: Job
) -> tuple[InformationValue, Solution]:
    """Value a test that the diagram lacks, and give the solution with it as the last node."""

    def tell(solver: Solver, decision: str) -> Solver:
        return solver.varied(diagram=add_test(solver.problem.diagram, node, test, decision))

    return _best_told(solution, node, _in_time(solution, node, before), tell, job)


def priced(
    found: InformationValue, solver: Solver, tell: Callable[[Solver], Solver], job: Job
) -> InformationValue:
    """Under a utility function, find the price at which knowing is just as good as not knowing.

    Only for a neutral or an exponential one is that the gain in the certainty equivalent.
    """
    diagram, attitude = solver.problem.diagram, solver.problem.diagram.risk_attitude
    if not (attitude.formula and found.value):
        return found
    from scipy.optimize import brentq  # It is slow to import.

    values = diagram[attitude.node].table
    totals, ruin = attitude.certainty_equivalents(values), values.min() - 1e6 * np.ptp(values)
    blind = attitude.utility(np.array([found.not_knowing])).item()

    def gain(price: float) -> float:
        left = np.nan_to_num(attitude.utility(totals - price), nan=ruin, neginf=ruin)
        paid = solver.varied(diagram=set_table(diagram, attitude.node, np.minimum(left, values)))
        return exactly(tell(paid), job).expected_utility - blind

    most = 1.01 * (attitude.span[1] - found.not_knowing)
    is_crossed = gain(0) > 0 > gain(most)
    return replace(found, buying_price=brentq(gain, 0, most, rtol=1e-10)) if is_crossed else found


def exactly(solver: Solver, job: Job) -> Solution:
    """Solve, or refuse if the best policy can't be found for certain."""
    if (solution := Solution(solver, job)).is_local:
        raise _OnlyLocal
    return solution


def _in_time(solution: Solution, node: str, before: str | None) -> list[str]:
    """List the decisions to tell: the first that could know, or with limited memory each."""
    if (kind := solution.diagram[node].kind) is not Kind.CHANCE:
        raise ModelError(f"Only a chance node can be found out, and “{node}” is a {kind}.")
    solver = solution.solver
    could = solver.could_know(node)
    if not (in_time := [decision for decision in could if before in (None, decision)]):
        cause = (
            before
            if before and solver.is_limited
            else [d for d in solver.order if d not in could][-1]
        )
        raise ModelError(
            f"“{node}” follows from “{cause}”, so it can't be known before “{before or cause}”."
        )
    return in_time if solver.is_limited else in_time[:1]


def _best_told(
    solution: Solution, node: str, told: list[str], tell: Callable[[Solver, str], Solver], job: Job
) -> tuple[InformationValue, Solution]:
    solved = {decision: exactly(tell(solution.solver, decision), job) for decision in told}
    now = solution.certainty_equivalent
    values = [
        InformationValue(node, d, each.certainty_equivalent, now, measure=solution.measure)
        for d, each in solved.items()
    ]
    best = max(values, key=lambda each: each.value)
    return priced(best, solution.solver, lambda s: tell(s, best.before), job), solved[best.before]


def is_editable(query: Query, found: InformationValue) -> bool:
    """An arc into a node that repeats would hold at every step, which is not what was valued."""
    return found.node in query.model and found.before in query.model


def verdict(subject: str, found: InformationValue, price: float | None) -> str:
    """Say what information is worth, and whether it pays."""
    if not found.value:
        return f"{subject} is worth nothing: by itself it can't change what is best."
    knowing, blind = utility(found.knowing), utility(found.not_knowing)
    sentence = (
        f"{subject} is worth {utility(found.value)}: "
        f"the {found.measure} is {knowing} with it and {blind} without."
    )
    if not price:
        return sentence
    margin = round(found.value / price - 1, 9) * price
    outcome = "just breaks even"
    if margin:
        outcome = "pays" if margin > 0 else "doesn't pay"
        if found.buying_price is None:
            outcome += f", {'and gains' if margin > 0 else 'and loses'} {utility(abs(margin))}"
    return f"{sentence} At a price of {utility_text(price)} it {outcome}."
