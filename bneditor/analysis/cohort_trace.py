"""The cohort's trace: the share in each state at each step, under each option of a decision."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bneditor.analysis.plots import Axis, Curve, Plot
from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import Column, Reportable, Result, Row, Table, Unit
from bneditor.arrays import Floats
from bneditor.errors import ImpossibleEvidence, ModelError
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import Question, scenario_of
from bneditor.model.findings import Interventions
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import Kind

_MOST_PLOTS, _MOST_STATES = 6, 8


class Trace(NamedTuple):
    shares: Floats
    """A row for each step, and a column for each state."""
    amounts: dict[str, Floats]
    """By criterion, what each step adds to it, as counted and discounted."""


@dataclass(frozen=True)
class CohortTrace(Reportable):
    query: Query
    node: Node
    traces: dict[str, Trace]
    """By option. "" is for the best policy, unless the options are all the policies there are."""

    @of_query
    def result(self) -> Result:
        node, last = self.node, self.query.model.steps - 1
        sentence = f"The share in each state of “{node.label}”, from step 0 to {last:,}."
        if self.query.model.utilities:
            sentence += " Each step's amounts are as they count in the total, after any discount."
        tables = [self._ends(), *map(self._steps, self.traces)]
        plots = [self._plot(option) for option in [*self.traces][:_MOST_PLOTS]]
        return Result("Cohort trace", sentence, tables, plots=plots)

    def _title(self, option: str) -> str:
        return option or ("Best policy" if self.query.model.decisions else self.node.label)

    def _columns(self, first: str) -> list[Column]:
        criteria = (Column(each.label, Unit.UTILITY) for each in self.query.model.used_criteria)
        return [Column(first), *(Column(s, Unit.PERCENT) for s in self.node.states), *criteria]

    def _ends(self) -> Table:
        rows = []
        for option, (shares, amounts) in self.traces.items():
            figures = *shares[-1].tolist(), *(float(each.sum()) for each in amounts.values())
            rows.append(Row((self._title(option), *figures), nodes=(self.node.name,)))
        title = "At the last step" + ", with the totals" * bool(self.query.model.utilities)
        return Table(title, self._columns("Option"), rows)

    def _steps(self, option: str) -> Table:
        shares, amounts = self.traces[option]
        figures = np.column_stack([shares, *amounts.values()]).tolist()
        rows = [Row((str(step), *each)) for step, each in enumerate(figures)]
        return Table(f"Each step: {self._title(option)}", self._columns("Step"), rows)

    def _plot(self, option: str) -> Plot:
        shares = self.traces[option].shares
        steps, sizes = (
            np.arange(len(shares), dtype=float),
            sum(t.shares for t in self.traces.values()),
        )
        kept = sorted(np.argsort(-np.sum(sizes, axis=0), kind="stable")[:_MOST_STATES].tolist())
        curves = [Curve(self.node.states[s], steps, shares[:, s], s) for s in kept]
        x, y = Axis("Step", whole=True), Axis(span=(0, 1), percent=True)
        return Plot(self._title(option), curves, x, y)


def cohort_trace(
    model: Model,
    node: str | list[str] | None = None,
    decision: str | None = None,
    evidence: Question = None,
    do: Interventions | None = None,
    job: Job | None = None,
) -> CohortTrace:
    """Follow a node's beliefs through the steps, with each option of a decision always taken.

    `node` is by default the one with most states that depends on its own past. Of a list, it is the
    first chance node that repeats. `decision` is by default the first, and any others adapt.
    """
    engine, job = Engine.of(model), job or Job()
    network = engine.network
    traced, entered = _traced(network, node), scenario_of(network, evidence, do)
    once_first = sorted(network.decisions, key=lambda name: network[name].variable.timing.phase)
    decision = decision or next(iter(once_first), "")
    if decision and network[decision].kind is not Kind.DECISION:
        raise ModelError(f"“{decision}” is no decision.")
    query, traces = Query.of(engine, entered, None, job), {}
    if not decision or network[decision].variable.repeats or network[decision].parents:
        traces[""] = _trace(engine, traced, entered, job)
    for option in network[decision].states if decision else ():
        forced = scenario_of(network, entered.without([decision]), {decision: option})
        with suppress(ImpossibleEvidence):  # The findings rule this option out.
            traces[option] = _trace(engine, traced, forced, job)
    return CohortTrace(query, traced, traces or {"": _trace(engine, traced, entered, job)})


def _traced(network: Network, named: str | list[str] | None) -> Node:
    def fits(node: Node) -> bool:
        return node.kind is Kind.CHANCE and node.variable.repeats and len(node.states) > 1

    if not (
        (network.temporal_arcs or network.stepwise) and (network.decisions or network.utilities)
    ):
        raise NotApplicable("A trace needs arcs from step to step, and a decision or a utility.")
    if isinstance(named, str) and not fits(network[named]):
        raise ModelError(f"“{named}” is no chance node with states at every step.")
    wanted = [network[name] for name in ([named] if isinstance(named, str) else named or ())]
    looped = {child for parent, child, _ in network.temporal_arcs if parent == child}
    ranked = sorted(network.nodes, key=lambda each: (each.name not in looped, -len(each.states)))
    if (found := next(filter(fits, [*wanted, *ranked]), None)) is None:
        raise NotApplicable("No chance node with states repeats, so there is no trace.")
    return found


def _trace(engine: Engine, node: Node, entered: Scenario, job: Job) -> Trace:
    lowered = engine.lower(entered, None, job)
    names = lowered.copies[node.name]
    beliefs = engine.query(entered, None, names, job)
    model = lowered.model
    amounts = {each.name: np.zeros(model.steps) for each in model.used_criteria}
    if model.utilities:
        solution = engine.solve(entered, None, job)
        solution.prepare([], job)
        for name, amount in solution.utilities.items():
            if (criterion := solution.diagram[name].criterion) in amounts:
                amounts[criterion][lowered.step_of(name)] += amount
    return Trace(np.array([beliefs.vector(name) for name in names]), amounts)
