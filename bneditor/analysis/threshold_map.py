"""A two-way threshold analysis: the map of what is best as two inputs vary together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bneditor.analysis.batches import Batch, InputVariations
from bneditor.analysis.inputs import Input, input_named
from bneditor.analysis.plots import REFERENCE, Axis, Curve, Plot
from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.results import Column, Reportable, Result, Row, Table
from bneditor.analysis.strategies import strategy_text
from bneditor.analysis.threshold_search import brackets, scale_of
from bneditor.analysis.thresholds import span_for
from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions

MOST_REGIONS = 8
_POINTS, _STRIPS = 21, 161
_REACH, _LONGEST_NAME = 10, 30


@dataclass(frozen=True)
class ThresholdMap(Reportable):
    query: Query
    inputs: tuple[Input, Input]
    xs: Floats
    ys: Floats
    policies: Sequence[str]
    """The present one first."""
    worths: Floats
    """The expected utility of each policy, at each of `xs` and `ys`. NaN where there is none."""
    complete: bool
    """False if yet other policies are best in places."""

    @of_query
    def result(self) -> Result:
        model, size = self.query.model, _STRIPS
        xs, ys = (np.linspace(each[0], each[-1], size) for each in (self.xs, self.ys))
        spread = np.array([np.interp(xs, self.xs, unit) for unit in np.eye(len(self.xs))])
        known = spread.T @ np.isnan(self.worths).any(axis=0) @ spread == 0
        worths = spread.T @ np.nan_to_num(self.worths) @ spread
        best = np.where(known, np.argmax(worths >= worths.max(0) - 1e-11 * abs(worths), 0), -1)
        edges = np.concatenate([ys[:1], (ys[:-1] + ys[1:]) / 2, ys[-1:]])
        values = [each.value(model) for each in self.inputs]
        curves, rows = [Curve("", values[:1], values[1:], REFERENCE, dots=True, labels=["Now"])], []
        for index, policy in enumerate(self.policies):
            steps = np.diff(best == index, prepend=False, append=False)
            (strip, foot), (_, top) = (np.argwhere(steps)[end::2].T for end in (0, 1))
            # The legend may cut a long one short, so it gets a number to be found by.
            name = f"{index + 1}. " * (len(policy) > _LONGEST_NAME) + policy
            region = Curve(name, xs[strip], edges[top], index, floor=edges[foot])
            curves.append(region._replace(strips=xs[1] - xs[0]))
            rows.append(Row((name, f"≈{np.mean(best == index):.0%}"), sentence=policy))
        x, y = (
            Axis(each.label(model), (along[0], along[-1]), short=True)
            for each, along in zip(self.inputs, (xs, ys), strict=True)
        )
        sentence = (
            f"The map shows what is best as {x.title} and {y.title} vary. Its borders are "
            f"interpolated between {len(self.xs)} values of each."
            + f" In places a policy other than these {len(rows)} is better." * (not self.complete)
            + " It is blank where the model has an error." * (not known.all())
        )
        table = Table("What is best", [Column("Policy"), Column("Of the map")], rows)
        return Result("Threshold map", sentence, [table], plots=[Plot("", curves, x, y)])


def threshold_map(
    model: Model,
    input: str | Input,
    against: str | Input,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    job: Job | None = None,
) -> ThresholdMap:
    """Find what is best as two inputs vary together, over ranges that show their thresholds."""
    variations = InputVariations(model, evidence, do, job)
    network = variations.model
    x, y = inputs = input_named(network, input), input_named(network, against)
    if replace(x, cell=x.cell[:-1]) == replace(y, cell=y.cell[:-1]):
        raise ModelError("Choose two inputs that differ, and that aren't in one row of a table.")
    grids = []
    for each, pair in zip(inputs, brackets(variations, inputs), strict=True):
        # A threshold that is far out would leave the present value at the map's edge.
        reach = _REACH * scale_of(each, network)
        points = [point for point in pair.points if abs(point - pair.up.start) <= reach]
        span = span_for(network, each, points, pair.sound)
        if math.isclose(*span):
            raise ModelError(f"The model has an error at any other value of {each.label(network)}.")
        grids.append(np.linspace(*span, _POINTS))
    across, up = np.meshgrid(*grids, indexing="ij")
    batch = Batch(variations, {x: across.ravel(), y: up.ravel()}, "Drawing the map")
    found = batch.cover(MOST_REGIONS, variations.held)
    held = [variations.held(each) for _, each in found]
    worths = np.reshape([batch.under(each).total for each in held], (-1, *across.shape))
    left = np.fmin.reduce([*map(batch.regret, held)])
    policies = [strategy_text(*each, variations.job) for each in found]
    complete = not (left > variations.query.utility_error).any()
    return ThresholdMap(variations.query, inputs, grids[0], grids[1], policies, worths, complete)
