"""Threshold analysis: how far an input can move before the best policy changes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bneditor.analysis.batches import Batch, InputVariations
from bneditor.analysis.inputs import Input, InputKind, input_named
from bneditor.analysis.margin import margin_of
from bneditor.analysis.plots import REFERENCE, Axis, Curve, Plot, Span
from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.results import Column, Reportable, Result, Row, Table, Unit, Value
from bneditor.analysis.strategies import strategy_text
from bneditor.analysis.threshold_search import Search, brackets, domain_of, ladder, run, scale_of
from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.network import Network
from bneditor.text import utility_texts

MOST_EACH_WAY = 6
_POINTS = 25
_OPEN = 1000


class Switch(NamedTuple):
    """A value at which the best policy changes."""

    value: float
    error: float
    """0 unless quantities were discretised."""
    policy: str = ""
    """What is best past it, away from the input's present value."""

    def text(self, of: Input) -> str:
        return utility_texts([self.value], self.error)[0] if self.error else of.text(self.value)

    def cell(self, of: Input) -> Value:
        """For a table: the number itself only where it is exact."""
        return self.text(of) if self.error else self.value


class Sweep(NamedTuple):
    """Expected utilities across an input's range."""

    input: Input
    values: Floats
    options: Mapping[str, Floats]
    """Of each option, if it is always taken and the other decisions adapt."""
    best: Floats
    """Of the best policy."""
    measure: str
    """What the figures are. With an attitude to risk, they are certainty equivalents."""

    def plot(self, model: Network, points: Sequence[float]) -> Plot:
        xs, now = self.values, self.input.value(model)
        curves = [Curve(name, xs, ys, n) for n, (name, ys) in enumerate(self.options.items())]
        if not np.allclose(self.best, np.fmax.reduce([*self.options.values()]), 1e-9, 0, True):
            curves.insert(0, Curve("Best policy", xs, self.best, len(curves), dashed=True))
        if xs[0] <= now <= xs[-1]:
            level = float(np.interp(now, xs, self.best))
            curves.insert(0, Curve("Now", [now], [level], REFERENCE, dots=True))
        across = Axis(self.input.label(model), (xs[0], xs[-1]), short=True)
        return Plot("", curves, across, Axis(self.measure.capitalize(), short=True), markers=points)


def sweep(
    variations: InputVariations,
    each: Input,
    span: Span,
    points: Sequence[float],
    decision: str | None = None,
) -> Sweep:
    """Weigh a decision's options across `span`, and at `points`, where the curves may bend."""
    marked = [x for x in (each.value(variations.model), *points) if span[0] < x < span[1]]
    values = np.union1d(np.linspace(*span, _POINTS), marked)
    options = variations.options(decision)
    batch = Batch(variations, {each: values}, "Weighing the options")
    curves = {option: batch.under(policy).total for option, policy in options.items()}
    return Sweep(each, values, curves, batch.best.total, variations.solution.measure)


@dataclass(frozen=True)
class Thresholds(Reportable):
    query: Query
    input: Input
    policy: str
    """What is best now."""
    below: Sequence[Switch]
    above: Sequence[Switch]
    """Like `below`, the nearest first."""
    searched: Span
    sweep: Sweep
    notes: str

    @property
    def points(self) -> list[float]:
        """The values at which the best policy changes, in rising order."""
        return [each.value for each in (*reversed(self.below), *self.above)]

    @of_query
    def result(self) -> Result:
        model, switches = self.query.model, (*self.below[::-1], *self.above)
        # Where the search met no end, the range is left open.
        far = _OPEN * scale_of(self.input, model)
        first, last = (None if abs(end) > far else end for end in self.searched)
        ends = [first, *(switch.cell(self.input) for switch in switches), last]
        policies = [*(s.policy for s in self.below[::-1]), self.policy]
        policies += [each.policy for each in self.above]
        rows = [
            Row((low, high, policy), sentence=policy)
            for (low, high), policy in zip(pairwise(ends), policies, strict=True)
        ]
        columns = [Column(title, Unit.PRICE) for title in ("From", "To")]
        ranges = Table("What is best", [*columns, Column("Best policy")], rows)
        return Result(
            "Threshold", self.sentence, [ranges], plots=[self.sweep.plot(model, self.points)]
        )

    @property
    def sentence(self) -> str:
        model, each = self.query.model, self.input
        sentence = f"With {each.label(model)} at {each.text(each.value(model))}, "
        sentence += f"“{self.policy}” is best."
        for word, switches in ("Above", self.above), ("Below", self.below):
            for switch in switches[:1]:
                within = f" (give or take {each.text(float(f'{switch.error:.1g}'))})"
                sentence += f" {word} {switch.text(each)}{within * bool(switch.error)}, "
                sentence += f"“{switch.policy}” is."
            if len(switches) == MOST_EACH_WAY:
                sentence += f" The search ended after {MOST_EACH_WAY} changes."
        if not self.points:
            sentence += " It stays so from {} to {}.".format(*map(each.text, self.searched))
        return sentence + self.notes


def thresholds(
    model: Model,
    input: str | Input,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    low: float | None = None,
    high: float | None = None,
    decision: str | None = None,
    job: Job | None = None,
) -> Thresholds:
    """Find the values of an input at which the best policy changes, and chart each option.

    `input` is a label, such as "Price" or "P(Rain = yes)". `low` and `high` end the chart, which
    shows the options of `decision`, by default the first.
    """
    variations = InputVariations(model, evidence, do, job)
    network, each = variations.model, input_named(variations.model, input)
    least, most = domain_of(each, network)
    also = [end for end in (low, high) if end is not None]
    if not all(least <= end <= most and math.isfinite(end) for end in also):
        raise ModelError(f"The range of {each.label(network)} must lie from {least:g} to {most:g}.")
    if len(also) == 2 and each.kind is InputKind.CONSTANT:
        also = np.linspace(also[0], also[1], _POINTS).tolist()
    (nearest,) = brackets(variations, [each], also)
    (below, first), (above, last) = (_switches(variations, search, also) for search in nearest)
    points = [switch.value for switch in (*below, *above)]
    usual = span_for(network, each, points, (first, last))
    low, high = usual[0] if low is None else low, usual[1] if high is None else high
    if not low < high:
        raise ModelError(f"The range must rise, and {each.text(low)} to {each.text(high)} doesn't.")
    policy = strategy_text(variations.query, variations.solution, variations.job)
    curves = sweep(variations, each, (low, high), points, decision)
    found = below, above, (first, last), curves
    return Thresholds(variations.query, each, policy, *found, variations.cut_offs_text)


def _switches(
    variations: InputVariations, search: Search, also: Sequence[float]
) -> tuple[list[Switch], float]:
    """Go on from a search to the further thresholds on its side. Also give how far that went."""
    each, side, job, switches = search.input, search.side, variations.job, list[Switch]()
    while search.found is not None:
        switch, start = switch_of(variations, search), search.beyond
        if switch.error:
            # The next policy is only sure to be best once the error is passed.
            start = side * min(side * start + switch.error, side * search.last_sound)
        query, solution = variations.solved_at({each: start})
        switch = switch._replace(policy=strategy_text(query, solution, job))
        if switch.error and (margin := margin_of(query, solution, job)):
            # Between two options, the quantities' own solver gives a sharper difference.
            sharper = start - side * margin.amount / search.slope, margin.error / search.slope
            is_linear = not variations.shapes_quantities(each)
            if (
                is_linear
                and sharper[1] < switch.error
                and abs(sharper[0] - switch.value) < switch.error
            ):
                switch = Switch(*sharper, switch.policy)
        switches.append(switch)
        if len(switches) == MOST_EACH_WAY:
            return switches, start
        search = Search(each, start, side, ladder(variations, each, side, also))
        run(variations, [search], solution)
    return switches, search.last_sound


def switch_of(variations: InputVariations, search: Search) -> Switch:
    assert search.found is not None
    error = variations.query.utility_error
    return Switch(search.found, error and error / (search.slope or error / abs(search.beyond)))


def span_for(model: Network, each: Input, points: Sequence[float], sound: Span) -> Span:
    """Choose a range that shows the present value and the thresholds that aren't far out."""
    value, scale = each.value(model), scale_of(each, model)
    if each.kind is InputKind.PROBABILITY and max([value, *points]) > 0.1:
        return 0.0, 1.0
    scale = value or 1.0 if each.kind is InputKind.PROBABILITY else scale
    reach = 10 * max(scale, min((abs(x - value) for x in points), default=0))
    ends = [value - scale, value + scale]
    ends += [value + 1.3 * (x - value) for x in points if abs(x - value) <= reach]
    return max(min(ends), sound[0]), min(max(ends), sound[1])
