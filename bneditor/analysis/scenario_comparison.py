"""Beliefs under several scenarios, side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from bneditor.analysis.accuracy import Accuracy
from bneditor.analysis.marginals import accuracy_text, axis_title, marginal_plots, summary_of
from bneditor.analysis.overlay import NodeMark, Overlay
from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import (
    PROBABILITY,
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    Unit,
    percent,
    percents,
    points,
)
from bneditor.arrays import Floats
from bneditor.errors import ImpossibleEvidence, ModelError
from bneditor.inference.beliefs import Beliefs
from bneditor.inference.engine import Engine
from bneditor.inference.quantities.marginal import Marginal
from bneditor.job import Job
from bneditor.model.evidence import describe_step, scenario_named
from bneditor.model.graph import with_ancestors
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import unused_name
from bneditor.text import utility_texts

MOST_STACKED = 8
"""Stacked bars take a chart for each node."""
NOTICEABLE = 0.0005
"""A smaller difference gets no caption on the canvas."""
_ROUNDING = 1e-12


@dataclass(frozen=True)
class ScenarioComparison(Reportable):
    network: Network
    beliefs: Mapping[str, Beliefs]
    """By scenario, in the order asked for."""
    impossible: Mapping[str, str]
    """For each scenario whose findings clash, a sentence that says which."""
    nodes: tuple[str, ...]
    """Those that differ most come first, and those that a scenario sets come last."""
    targets: Sequence[str] | None
    overlay: Overlay | None
    """How the beliefs under what is entered differ from the baseline's."""

    @property
    def expected_utilities(self) -> dict[str, float]:
        """Of a diagram: for each scenario that has a best policy, what that is worth."""
        return {
            name: each.solution.certainty_equivalent
            for name, each in self.beliefs.items()
            if each is not None and each.solution and each.solution.diagram.utilities
        }

    @property
    def measure(self) -> str:
        """What `expected_utilities` are, in words."""
        return "certainty equivalent" if self.network.risk_attitude else "expected utility"

    @property
    def accuracy(self) -> Accuracy:
        """Of the least accurate beliefs."""
        errors = (each.error if each.settled else np.inf for each in self.beliefs.values())
        return Accuracy(max(errors, default=0.0))

    def table(self, name: str) -> Floats:
        """A node's beliefs, with a row for each scenario in `beliefs`."""
        return np.array([beliefs.vector(name) for beliefs in self.beliefs.values()])

    def marginals(self, name: str) -> dict[str, Marginal]:
        """A quantity's distribution, by scenario."""
        return {title: beliefs.quantities[name] for title, beliefs in self.beliefs.items()}

    def result(self, stacked: bool = False) -> Result:
        network = self.network
        every = [network[name] for name in self.nodes]
        nodes = [node for node in every if not node.variable.is_quantity]
        quantities = [node for node in every if node.variable.is_quantity]
        # Where the selection chose the nodes, a click on a row must not change it.
        clickable = self.targets is None
        with self.accuracy.applied():
            if stacked:
                tables = [_stacked(self, node, clickable) for node in nodes[:MOST_STACKED]]
            else:
                tables = [_grouped(self, nodes, clickable)]
            words, plots = [_headline(self, nodes)], []
        tables = [replace(each, accuracy=self.accuracy) for each in tables]
        if quantities:
            shown = quantities[:MOST_STACKED]
            tables = [*(_quantity(self, node, clickable) for node in shown), *tables]
            words = [_quantity_headline(shown[0], self.marginals(shown[0].name))]
            if len(quantities) > len(shown):
                words.append(f"These are the first {len(shown)} of {len(quantities):,} quantities.")
            plots = [*marginal_plots(shown[0], self.marginals(shown[0].name))]
        if worth := self.expected_utilities:
            error = max(
                each.lowered.utility_error for each in self.beliefs.values() if each.lowered
            )
            tables.insert(0, _worth(worth, error, self.measure))
            words = [_worth_headline(worth, error, self.measure)]
            if unsolved := [name for name in self.beliefs if name not in worth]:
                words = [f"“{unsolved[0]}” has no best policy: see the checker."]
        words += [f"“{name}” is left out. {why}" for name, why in self.impossible.items()]
        doubted = (each for each in self.beliefs.values() if each.unidentified)
        words += [accuracy_text(each) for each in doubted][:1]
        if stacked and len(nodes) > MOST_STACKED:
            words.append(f"These are the first {MOST_STACKED} of {len(nodes):,} nodes.")
        if self.beliefs and len(every) < len({*(self.targets or network)} - {*network.utilities}):
            words.append("Nodes whose beliefs an error withholds are left out.")
        sentence = " ".join([*words, describe_step(network)]).strip()
        return Result("Scenarios", sentence, tables, self.overlay, plots)


def compare_scenarios(
    model: Model,
    scenarios: Iterable[str | Scenario] | None = None,
    targets: Iterable[str] | None = None,
    job: Job | None = None,
    *,
    baseline: Scenario | None = None,
) -> ScenarioComparison:
    """Compute the beliefs in `targets` under each of `scenarios`, by default all of both.

    With a `baseline`, the result marks how the beliefs under what is entered differ from its.
    """
    engine, job = Engine.of(model), job or Job()
    network = engine.network
    chosen = [
        scenario_named(network, each) if isinstance(each, str) else each
        for each in (network.scenarios if scenarios is None else scenarios)
    ]
    if scenarios is None and not chosen:
        raise NotApplicable("The network holds no scenarios.")
    if not chosen or len({each.name for each in chosen}) < len(chosen):
        raise ModelError("Name at least one scenario to compare, and each only once.")
    wanted = None if targets is None else [targets] if isinstance(targets, str) else list(targets)
    wanted = wanted and [name for name in wanted if name not in network.utilities]
    found, impossible = {}, {}
    # The tree is rebuilt whenever the interventions change, so equal ones go together.
    for done, each in enumerate(sorted(chosen, key=lambda s: sorted(s.interventions.items()))):
        job.report("Comparing scenarios", done, len(chosen))
        try:
            found[each.name] = engine.query(each, None, wanted, job)
        except ImpossibleEvidence as clash:
            impossible[each.name] = str(clash)
    beliefs = {each.name: found[each.name] for each in chosen if each.name in found}
    withheld = {name for each in beliefs.values() for name in each.withheld}
    names = [name for name in next(iter(beliefs.values()), ()) if name not in withheld]
    entered = {name for each in chosen for name in (*each.findings, *each.interventions)}

    def rank(name: str) -> tuple[bool, float]:
        if network[name].variable.is_quantity:
            # Units differ, so among those that move, totals come before their parts.
            summaries = [summary_of(each.quantities[name]) for each in beliefs.values()]
            shift = np.ptp([[s.percentiles[p] for p in (5, 50, 95)] for s in summaries], axis=0)
            return not shift.any(), -len(with_ancestors(network, [name]))
        states = zip(*(each[name].values() for each in beliefs.values()), strict=True)
        return name in entered, -round(max(max(each) - min(each) for each in states), 12)

    overlay = None if baseline is None else _differences(engine, job, baseline)
    ranked = tuple(sorted(names, key=rank))
    return ScenarioComparison(network, beliefs, impossible, ranked, wanted, overlay)


def comparable_scenarios(network: Network) -> list[Scenario]:
    """List the saved scenarios, with the prior and what is entered unless those are saved."""
    offered = list(network.scenarios)
    for index, extra in (
        (0, Scenario("Nothing entered")),
        (len(offered) + 1, replace(network.entered, name="Entered now")),
    ):
        if not any(extra.says_the_same_as(each) for each in offered):
            name = unused_name(extra.name, [each.name for each in offered])
            offered.insert(index, replace(extra, name=name))
    return offered


def _headline(comparison: ScenarioComparison, nodes: Sequence[Node]) -> str:
    if len(comparison.beliefs) < 2 or not nodes:
        return "There is nothing to compare."
    spreads = np.ptp(comparison.table(nodes[0].name), axis=0).round(12)
    if spreads.max() < _ROUNDING:
        return "Apart from any nodes that they set, these scenarios give the same beliefs."
    state = nodes[0].states[int(spreads.argmax())]
    beliefs = {name: each[nodes[0].name][state] for name, each in comparison.beliefs.items()}
    return f"{nodes[0].label} = {state} differs most: {_range_text(beliefs)}."


def _worth(worth: dict[str, float], error: float, measure: str) -> Table:
    rows = [
        Row((name, value), name, text, [Bar(value, series=series)])
        for series, ((name, value), text) in enumerate(
            zip(worth.items(), utility_texts([*worth.values()], error), strict=True)
        )
    ]
    columns = [Column("Scenario"), Column(measure.capitalize(), Unit.UTILITY)]
    return Table(
        f"{measure.capitalize()}, under the best policy",
        columns,
        rows,
        axis=Axis(measure.capitalize()),
        accuracy=Accuracy(utility=error),
    )


def _worth_headline(worth: dict[str, float], error: float, measure: str) -> str:
    low, high = min(worth, key=worth.__getitem__), max(worth, key=worth.__getitem__)
    least, most = utility_texts([worth[low], worth[high]], error)
    if least == most:
        return f"The {measure} is {most} in every scenario."
    return f"The {measure} runs from {least} in “{low}” to {most} in “{high}”."


def _range_text(beliefs: dict[str, float]) -> str:
    low, high = min(beliefs, key=beliefs.__getitem__), max(beliefs, key=beliefs.__getitem__)
    if beliefs[high] - beliefs[low] < _ROUNDING:
        return f"{percent(beliefs[low])} in every scenario"
    return f"from {percent(beliefs[low])} in “{low}” to {percent(beliefs[high])} in “{high}”"


def _grouped(comparison: ScenarioComparison, nodes: Sequence[Node], clickable: bool) -> Table:
    names = list(comparison.beliefs)

    def rows(node: Node) -> Iterator[Row]:
        for state, beliefs in zip(node.states, comparison.table(node.name).T.tolist(), strict=True):
            label = f"{node.label} = {state}"
            texts = [*map(percent, beliefs)]
            yield Row(
                (node.name, state, *beliefs),
                label,
                "",
                [Bar(p, series=series, figure=texts[series]) for series, p in enumerate(beliefs)],
                f"{label}: {_listing(names, texts)}.",
                (node.name,) * clickable,
            )

    columns = [Column("Node"), Column("State"), *(Column(name, Unit.PERCENT) for name in names)]
    every = [row for node in nodes for row in rows(node)]
    return Table("Beliefs", columns, every, names, grouped=True, span=(0, 1), axis=PROBABILITY)


def _quantity(comparison: ScenarioComparison, node: Node, clickable: bool) -> Table:
    rows = []
    for series, (name, marginal) in enumerate(comparison.marginals(node.name).items()):
        known = summary_of(marginal)
        low, median, high = (known.percentiles[each] for each in (5, 50, 95))
        centre = known.mean if np.isfinite(known.mean) else median
        rows.append(
            Row(
                (name, known.mean, known.sd, low, median, high),
                name,
                known.mean_text(),
                [Bar(centre, series=series, interval=(low, high))],
                f"In “{name}”: {known.mean_text(node.unit)}, {known.interval_text}.",
                (node.name,) * clickable,
            )
        )
    columns = [*map(Column, ("Scenario", "Mean", "SD", "5%", "Median", "95%"))]
    axis = Axis(f"Mean and 90% interval of {axis_title(node)}")
    return Table(node.label, columns, rows, axis=axis)


def _quantity_headline(node: Node, marginals: dict[str, Marginal]) -> str:
    means = [(summary := summary_of(each)).text(summary.mean) for each in marginals.values()]
    return f"The mean of {axis_title(node)} is {_listing([*marginals], means)}."


def _listing(names: Sequence[str], figures: Sequence[str]) -> str:
    return "; ".join(f"{figure} in “{name}”" for name, figure in zip(names, figures, strict=True))


def _stacked(comparison: ScenarioComparison, node: Node, clickable: bool) -> Table:
    rows = []
    for name, beliefs in zip(comparison.beliefs, comparison.table(node.name).tolist(), strict=True):
        ends, texts = list(accumulate(beliefs, initial=0.0)), percents(beliefs)
        best = int(np.argmax(beliefs))
        quoted = 0 if len(beliefs) == 2 else best
        rows.append(
            Row(
                (name, *beliefs),
                name,
                f"{node.states[quoted]} {texts[quoted]}",
                [Bar(ends[state + 1], ends[state], state) for state in range(len(beliefs))],
                f"In “{name}”, {node.label} is most likely {node.states[best]}, at {texts[best]}.",
                (node.name,) * clickable,
            )
        )
    columns = [Column("Scenario"), *(Column(state, Unit.PERCENT) for state in node.states)]
    return Table(node.label, columns, rows, node.states, span=(0, 1), axis=PROBABILITY)


def _differences(engine: Engine, job: Job, baseline: Scenario) -> Overlay | None:
    network = engine.network
    try:
        then = engine.query(baseline, job=job)
        now = engine.query(network.entered, job=job)
    except ImpossibleEvidence:
        return None
    marks = {
        name: _mark_of_mean(then.quantities[name], now.quantities[name])
        if node.variable.is_quantity
        else _mark(node, then.vector(name), now.vector(name))
        for name, node in network.items()
        if name in now and name not in then.withheld and name not in now.withheld
    }
    if baseline.says_the_same_as(network.entered):
        return Overlay(f"This is “{baseline.name}”. Enter another scenario to see the differences.")
    return Overlay(f"Against “{baseline.name}”: green is gained, red is lost.", marks)


def _mark(node: Node, then: Sequence[float], now: Sequence[float]) -> NodeMark:
    """The caption names the state that has moved most."""
    moves = np.subtract(now, then)
    state = int(abs(moves).round(12).argmax())
    if abs(moves[state]) < NOTICEABLE:
        return NodeMark()
    caption = f"{node.states[state]} {points(float(moves[state]))}"
    return NodeMark(caption=caption, baseline=tuple(then))


def _mark_of_mean(then: Marginal, now: Marginal) -> NodeMark:
    before, after = (summary_of(each).text(each.mean) for each in (then, now))
    return NodeMark(caption=f"mean was {before}" * (before != after))
