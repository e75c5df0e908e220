"""What drives a quantity's mean or percentile: a tornado of conditional statistics."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from bneditor.analysis.marginals import Summary, axis_title, summary_of, with_unit
from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import DOWN, UP, Bar, Column, Reportable, Result, Row, Table, percent
from bneditor.arrays import Floats
from bneditor.errors import ImpossibleEvidence, ModelError
from bneditor.inference.beliefs import Beliefs
from bneditor.inference.engine import Engine
from bneditor.inference.lowering import Lowered, unrolled
from bneditor.inference.quantities.marginal import Marginal, inner_cuts
from bneditor.job import Job
from bneditor.model.edits import change_variable
from bneditor.model.evidence import Question, scenario_of
from bneditor.model.findings import Finding, Interventions, describe_finding
from bneditor.model.graph import reach, with_ancestors
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.variable import Kind, Range
from bneditor.text import listed

TAIL = 0.1
"""A quantity is low or high within this share of its probability from either end."""
MOST_SOLVED = 6
"""With more inputs, the network is discretised once instead of being solved for each case."""
_COARSENESS = 0.01
"""The error that the target's intervals add, as a share of its deviation."""
_WITHIN = (np.arange(48) + 0.5) / 48


class Case(NamedTuple):
    """The target, given that an input is low, high or in one state."""

    condition: str
    chance: float
    value: float
    """The target's mean or percentile."""


class _Answer(NamedTuple):
    value: float
    mean: float
    """The target's."""
    own_mean: float
    """The input's, if it is a quantity."""
    error: float
    settled: bool


class Driver(NamedTuple):
    node: str
    low: Case
    high: Case
    """The cases with the least and the greatest value."""
    blame: float | None
    """How far this input's shift under the outcome's findings moves the target's mean."""

    @property
    def swing(self) -> float:
        return self.high.value - self.low.value


@dataclass(frozen=True)
class Drivers(Reportable):
    lowered: Lowered
    target: str
    percentile: float | None
    value: float
    """The mean or percentile, without the findings on the outcome."""
    drivers: list[Driver]
    """The widest swing first."""
    outcome: dict[str, Finding]
    """The findings on the target and below it, which the inputs are blamed for."""
    held: dict[str, str]
    """The open decisions, each held at its best option."""
    summary: Summary
    """The target's."""
    cases: Summary
    """The same, with the largest error of all the cases."""

    def result(self) -> Result:
        network, text = self.lowered.network, self.summary.text
        node = network[self.target]
        statistic = "mean" if self.percentile is None else f"{100 * self.percentile:g}% point"
        rows = [self._swing_row(each, statistic) for each in self.drivers]
        columns = [*map(Column, ("Input", "Lowest if", "Lowest", "Highest if", "Highest"))]
        axis = Axis(f"The {statistic} of {axis_title(node)}")
        legend = "Raises it", "Lowers it"
        tables = [Table("Drivers", columns, rows, legend, baseline=self.value, axis=axis)]
        words = [f"The {statistic} of {node.label} is {with_unit(text(self.value), node.unit)}."]
        if rows and self.drivers[0].swing:
            words.append(f"{rows[0].label} moves it most.")
        if blamed := [each for each in self.drivers if each.blame is not None]:
            blamed.sort(key=lambda each: -abs(each.blame or 0))
            given = listed(
                describe_finding(network[n].variable, f) for n, f in self.outcome.items()
            )
            rows, columns = [*map(self._blame_row, blamed)], [Column("Input"), Column("Effect")]
            axis = Axis(f"Effect on the mean of {axis_title(node)}")
            title = f"To blame for {given}"
            tables.insert(0, Table(title, columns, rows, legend, baseline=0, axis=axis))
            words = [
                f"Given {given}, {rows[0].label} is most to blame.",
                words[0].replace("The", "Otherwise, the", 1),
            ]
        words += [f"{network[n].label} is held at “{option}”." for n, option in self.held.items()]
        if not self.cases.settled:
            words.append("Some answers have not settled, so the order may be wrong.")
        return Result("Drivers", " ".join(words), [replace(tables[0], ready=True), *tables[1:]])

    def _swing_row(self, driver: Driver, statistic: str) -> Row:
        (name, low, high, _), text = driver, self.cases.text
        cases = (
            f"{text(case.value)} if {case.condition} ({percent(case.chance)} likely)"
            for case in (low, high)
        )
        return Row(
            (name, low.condition, low.value, high.condition, high.value),
            self.lowered.network[name].label,
            f"{text(low.value)} to {text(high.value)}",
            [Bar(c.value, self.value, UP if c.value > self.value else DOWN) for c in (low, high)],
            f"The {statistic} is {', and '.join(cases)}.",
            (self.lowered.origin(name).name,),
        )

    def _blame_row(self, driver: Driver) -> Row:
        label, blame = self.lowered.network[driver.node].label, driver.blame or 0.0
        error = max(self.summary.error, min(self.cases.error, abs(blame) * _COARSENESS))
        size = replace(self.summary, error=error, spikes={}).text(abs(blame))
        return Row(
            (driver.node, blame),
            label,
            size if size == "0" else ("+" if blame > 0 else "−") + size,
            [Bar(blame, series=UP if blame > 0 else DOWN)],
            f"The evidence shifts {label}, which {'raises' if blame > 0 else 'lowers'} the mean "
            f"by {size}.",
            (self.lowered.origin(driver.node).name,),
        )


def final_quantity(network: Network) -> Node | None:
    """Find the quantity that depends on the most nodes, which is usually a total."""
    quantities = [n for n in network.nodes if n.variable.is_quantity and n.kind is Kind.CHANCE]
    feeding = {parent for node in quantities for parent in node.parents}
    last = (node for node in quantities if node.name not in feeding)
    return max(last, key=lambda node: len(with_ancestors(network, [node.name])), default=None)


def find_drivers(
    model: Model,
    quantity: str | None = None,
    percentile: float | None = None,
    evidence: Question = None,
    do: Interventions | None = None,
    job: Job | None = None,
) -> Drivers:
    """Rank a quantity's ancestors by how far they move its mean or a `percentile`, such as 0.95.

    Each is taken in each of its states, or in its lowest and highest tenth. Findings on the
    quantity or below it are left out of that ranking, and each input gets its blame for them.
    """
    source, job = Engine.of(model), job or Job()
    lowered = unrolled(source.network.entering(scenario_of(source.network, evidence, do)), job)
    network = lowered.network
    node = final_quantity(network) if quantity is None else network[lowered.name(quantity)]
    if node is None or not (node.is_computed and node.variable.bounds and node.parents):
        raise NotApplicable("This needs a quantity whose formula names other nodes.")
    target, forced = node.name, network.interventions
    below = reach([target], network.children.__getitem__)
    outcome = {name: finding for name, finding in network.findings.items() if name in below}
    given = {name: finding for name, finding in network.findings.items() if name not in below}
    above = reach([target], lambda name: () if name in forced else network[name].parents)
    inputs = [n for n in network if n in above and n != target and n not in {*given, *forced}]
    engine = Engine(network, source.memory_limit)
    base = engine.query(given, forced, [target, *inputs], job)
    held = {name: _best_option(base, name) for name in inputs if name in network.decisions}
    inputs, given = [name for name in inputs if name not in held], given | held
    after = engine.query(given | outcome, forced, inputs, job) if outcome else None
    start = _answer(base, target, target, percentile)
    if not math.isfinite(start.value):
        raise ModelError(f"“{target}” has no finite mean. Ask about a percentile.")

    def solved(name: str, finding: Finding) -> _Answer:
        beliefs = engine.query({**given, name: finding}, forced, [target, name], job)
        return _answer(beliefs, target, name, percentile)

    ask: Callable[[str, Finding], _Answer] = solved
    if len(inputs) > MOST_SOLVED:
        engine.update(reduce(partial(_cut_at_tails, base), inputs, network))
        plain = _Discretised(engine.lower(given, forced, job), base, engine.memory_limit, job)
        ask = partial(plain.answer, target, percentile)
    drivers, answers = [], [start]
    for done, name in enumerate(inputs):
        job.report("Varying each input", done, len(inputs))
        cases, found = [], {}
        for finding, condition, chance in _conditions(network[name], base):
            with suppress(ImpossibleEvidence):
                found[finding] = ask(name, finding)
                cases.append(Case(condition, chance, found[finding].value))
        if cases:
            low, *_, high = sorted(cases * 2, key=lambda case: case.value)
            blame = None if after is None else _blame(name, target, base, after, found)
            drivers.append(Driver(name, low, high, blame))
        answers += found.values()
    drivers.sort(key=lambda each: -each.swing)
    summary = summary_of(_marginal(base, target))
    rough = replace(
        summary,
        error=max(summary.error, summary.spread * max(each.error for each in answers)),
        settled=all(each.settled for each in answers) and (after is None or after.settled),
    )
    return Drivers(lowered, target, percentile, start.value, drivers, outcome, held, summary, rough)


def _answer(beliefs: Beliefs, target: str, name: str, percentile: float | None) -> _Answer:
    found, own = _marginal(beliefs, target), beliefs.quantities.get(name)
    value = found.mean if percentile is None else found.quantile(percentile)
    return _Answer(value, found.mean, 0.0 if own is None else own.mean, found.error, found.settled)


def _cut_at_tails(beliefs: Beliefs, network: Network, name: str) -> Network:
    """Give a quantity intervals of which its tails are the first and the last."""
    node = network[name]
    if not node.variable.is_quantity:
        return network
    margin, cuts = 1e-6 * summary_of(_marginal(beliefs, name)).spread, set()
    for tail, _, _ in _conditions(node, beliefs):
        assert isinstance(tail, Range)
        is_lower = math.isinf(tail.low)
        is_above = not tail.high_open if is_lower else tail.low_open
        cuts.add((tail.high if is_lower else tail.low) + (margin if is_above else -margin))
    states = ("first", "second", "third")[: len(cuts) + 1]
    variable = replace(node.variable, states=states, bounds=(-math.inf, *sorted(cuts), math.inf))
    return change_variable(network, name, variable, ((0,),) * len(states)) if cuts else network


class _Discretised:
    """Answers from the lowered network. Within an interval, a quantity keeps its true shape."""

    def __init__(self, lowered: Lowered, base: Beliefs, memory_limit: int | None, job: Job) -> None:
        self._lowered, self._base, self._job = lowered, base, job
        self._engine, plain = Engine(lowered.network, memory_limit), lowered.network
        self._start = self._engine.query(plain.findings, plain.interventions, job=job)
        self._means: dict[str, Floats] = {}

    def answer(self, target: str, percentile: float | None, name: str, finding: Finding) -> _Answer:
        plain = self._lowered.network
        entered = self._weights(name, finding) if isinstance(finding, Range) else finding
        beliefs = self._engine.query(
            {**plain.findings, name: entered}, plain.interventions, job=self._job
        )
        shift = np.subtract(beliefs.vector(target), self._start.vector(target))
        value = mean = _marginal(self._base, target).mean + float(shift @ self._means_of(target))
        if percentile is not None:
            now, before = (np.cumsum([0, *b.vector(target)]) for b in (beliefs, self._start))
            level = float(np.interp(percentile, now, before))
            value = _marginal(self._base, target).quantile(min(level, 1))
        own = (
            float(self._means_of(name) @ beliefs.vector(name))
            if isinstance(finding, Range)
            else 0.0
        )
        return _Answer(value, mean, own, self._lowered.error + _COARSENESS, self._lowered.settled)

    def _levels(self, name: str) -> Floats:
        """The cumulative probability at each bound."""
        cuts = inner_cuts(self._lowered.network[name].variable)
        return np.array([0, *_marginal(self._base, name).below(cuts), 1])

    def _weights(self, name: str, tail: Range) -> tuple[float, ...]:
        """The share of each interval's probability that lies in the tail."""
        marginal, levels = _marginal(self._base, name), self._levels(name)
        chance = _chance(marginal, tail)
        ends = (0, chance) if math.isinf(tail.low) else (1 - chance, 1)
        shares = np.diff(levels.clip(*ends)) / np.maximum(np.diff(levels), 1e-300)
        return tuple(shares.clip(0, 1).tolist())

    def _means_of(self, name: str) -> Floats:
        """The mean within each interval."""
        marginal = _marginal(self._base, name)
        if name not in self._means:
            levels = self._levels(name)
            within = (levels[:-1, None] + np.diff(levels)[:, None] * _WITHIN).clip(1e-12, 1 - 1e-12)
            self._means[name] = np.vectorize(marginal.quantile)(within).mean(axis=1)
        return self._means[name]


def _marginal(beliefs: Beliefs, name: str) -> Marginal:
    """Unlike `quantities`, this raises where an error withholds it."""
    marginal = beliefs[name]
    assert isinstance(marginal, Marginal)
    return marginal


def _best_option(beliefs: Beliefs, decision: str) -> str:
    """Left open, a decision would react to each input as if it could see it."""
    taken = [option for option, share in beliefs[decision].items() if share > 0]
    if len(taken) > 1:
        raise ModelError(f"The best option of “{decision}” varies. Choose one first.")
    return taken[0]


def _conditions(node: Node, beliefs: Beliefs) -> Iterator[tuple[Finding, str, float]]:
    """Give the findings to try on an input, each with its words and its probability."""
    if not isinstance(belief := beliefs[node.name], Marginal):
        yield from ((s, f"{node.label} = {s}", p) for s, p in belief.items() if 0 < p < 1)
        return
    text, low, high = summary_of(belief).text, belief.quantile(TAIL), belief.quantile(1 - TAIL)
    # A point mass at the very top, such as a cap, is itself the high case.
    capped = belief.sf(high) < 1e-12
    lower, upper = Range(high=low), Range(high, low_open=not capped)
    if capped and low == high:
        lower = Range(high=low, high_open=True)
    for tail, sign, end in ((lower, "≤<"[lower.high_open], low), (upper, ">≥"[capped], high)):
        if 1e-12 < (chance := _chance(belief, tail)) < 1 - 1e-12:
            yield tail, f"{node.label} {sign} {text(end)}", chance


def _chance(marginal: Marginal, tail: Range) -> float:
    if math.isinf(tail.low):
        return marginal.cdf(tail.high) - marginal.probability(tail.high) * tail.high_open
    return marginal.sf(tail.low) + marginal.probability(tail.low) * (not tail.low_open)


def _blame(
    name: str, target: str, before: Beliefs, after: Beliefs, cases: dict[Finding, _Answer]
) -> float | None:
    """The input's shift, times its effect on the target's mean. For a sum, the shift itself."""
    means = {finding: each.mean for finding, each in cases.items()}
    if name not in before.quantities:
        shifts = {state: after[name][state] - before[name][state] for state in before[name]}
        blame = sum(shift * means.get(state, 0) for state, shift in shifts.items())
    else:
        low, high, *_ = *cases.values(), _answer(before, target, name, None)
        rise, run = high.mean - low.mean, high.own_mean - low.own_mean
        shift = _marginal(after, name).mean - _marginal(before, name).mean
        blame = shift * rise / run if run else 0.0
    return blame if math.isfinite(blame) else None
