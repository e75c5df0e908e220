"""Finds where a policy stops being best, for many inputs at once.

A policy's regret is 0 until its threshold, and rises from there. Each input is tried at a ladder of
values. Then a secant through the two nearest regrets is followed down to 0, within a bracket that
is also halved (after Dekker, 1969). Where the regret is linear, the first secant is exact.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bneditor.analysis.batches import Batch, InputVariations
from bneditor.analysis.inputs import Input, InputKind
from bneditor.inference.decisions.solution import Solution
from bneditor.model.network import Network

_NEAR, _FAR = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1), (2, 5, 20, 100, 1000)
_MOST_ROUNDS, _ROUNDS_TO_AN_EDGE = 60, 5
_PRECISION = 1e-9


def scale_of(each: Input, network: Network) -> float:
    """Give what a change of an input is set against: as a rule, the input's own size."""
    value = each.value(network)
    if each.kind is InputKind.PROBABILITY:
        return min(value, 1 - value) or 1.0
    if each.kind is InputKind.UTILITY and not value:
        value = float(np.nanmax(np.abs(each.cpd(network).rows.values)))
    return abs(value) or 1.0


def domain_of(each: Input, network: Network) -> tuple[float, float]:
    """Give the values that are searched. A weight keeps its sign."""
    if each.kind is InputKind.WEIGHT and each.value(network):
        return (0, math.inf) if each.value(network) > 0 else (-math.inf, 0)
    known = {InputKind.PROBABILITY: (0, 1), InputKind.WORTH: (0, math.inf)}
    return known.get(each.kind, (-math.inf, math.inf))


def ladder(
    variations: InputVariations, each: Input, side: int, also: Iterable[float] = ()
) -> list[list[float]]:
    """List the values to try on one side of an input, in the stages in which they are tried."""
    model = variations.model
    value, scale, (low, high) = each.value(model), scale_of(each, model), domain_of(each, model)
    size = max(scale, abs(variations.solution.certainty_equivalent))
    reach = 10.0 ** math.ceil(math.log10(2 * _FAR[-1] * size)) - side * value
    repeats = each.in_table and (
        each.name in variations.query.copies or each.name in variations.tied
    )
    if each.kind is InputKind.PROBABILITY:
        room = 1 - value if side > 0 else value
        steps = [room * share for share in (_NEAR if repeats else (0.5, 1))]
    elif each.kind is InputKind.CONSTANT or not model.is_additive:
        steps = [*(scale * share for share in (*_NEAR, *_FAR)), reach]
    else:
        steps = [scale, reach]  # Each policy's worth is linear in it.
    if each.kind is InputKind.UTILITY and (tolerance := model.risk_attitude.tolerance):
        # Further out, the exponential soon overflows.
        most = _FAR[-2] * abs(tolerance / (model.weight_of(each.name) or 1))
        steps = [min(step, most) for step in steps]
    # Many a constant is a probability, which ends at 1.
    values = [value + side * step for step in steps] + [*also] + [1.0] * (0 < value < 1)
    values = sorted({min(max(x, low), high) for x in values}, key=lambda x: side * x)
    values = [x for x in values if side * (x - value) > 0]
    if not variations.shapes_quantities(each):
        return [values]
    near = [x for x in values if abs(x - value) <= scale and not value < 1 < x]
    return [near, *([x] for x in values if x not in near)]


@dataclass
class Search:
    """For the first threshold of an input from `start`, on one side."""

    input: Input
    start: float
    side: int
    stages: list[list[float]]
    found: float | None = None
    slope: float = 0.0
    """How fast the regret rises past the threshold."""
    beyond: float = math.nan
    """A value just past it, at which the next policy is best."""
    tried: dict[float, tuple[float, float]] = field(default_factory=dict)
    """The regret and its noise, at each value."""
    _edge_rounds: int = 0

    @property
    def last_sound(self) -> float:
        """The furthest value at which the model had no error."""
        sound = (x for x, (regret, _) in self.tried.items() if not math.isnan(regret))
        return max(sound, key=lambda x: self.side * x, default=self.start)

    def next_values(self, error: float) -> list[float]:
        """Give the values to try next, or none once it is done. `error` is that of the grids."""
        side, regrets = self.side, {x: regret for x, (regret, _) in self.tried.items()}
        values = sorted(regrets, key=lambda x: side * x)
        first = next((n for n, x in enumerate(values) if regrets[x] != 0), None)
        self.found = None
        if first is None:
            while self.stages:
                if ahead := [x for x in self.stages.pop(0) if side * (x - self.start) > 0]:
                    return ahead
            return []
        inner, outer = values[first - 1] if first else self.start, values[first]
        middle = (inner + outer) / 2
        if math.isnan(regrets[outer]):
            self._edge_rounds += 1
            return [] if inner in (0, 1) or self._edge_rounds > _ROUNDS_TO_AN_EDGE else [middle]
        self.found, self.beyond = middle, outer
        near = _PRECISION * max(abs(inner), abs(outer))
        further = values[min(first + 1, len(values) - 1)]
        if (rise := regrets[further] - regrets[outer]) > 0:
            self.slope = rise / abs(further - outer)
            near = max(near, (2 * self.tried[outer][1] + error / 100) / self.slope)
            guess = outer - side * regrets[outer] / self.slope
            if side * (guess - inner) >= -near:
                self.found = guess if side * (guess - self.start) > near else self.start
                sides = [x for x in (guess - near, guess + near) if (x - inner) * (x - outer) < 0]
                return [*sides, middle] if abs(outer - inner) > 3 * near else []
        return [middle] if abs(outer - inner) > 3 * near and middle not in regrets else []


def run(variations: InputVariations, searches: Sequence[Search], solution: Solution) -> None:
    """Take the searches to their ends together, from a solution that is best where they start."""
    error, policies = variations.query.utility_error, variations.held(solution)
    for _ in range(_MOST_ROUNDS):
        asked = [(search, x) for search in searches for x in search.next_values(error)]
        if not (searches := list({id(search): search for search, _ in asked}.values())):
            return
        columns = {search.input: np.full(len(asked), np.nan) for search in searches}
        for index, (search, x) in enumerate(asked):
            columns[search.input][index] = x
        batch = Batch(variations, columns, "Searching for thresholds")
        regrets = batch.regret(policies).tolist()
        for (search, x), *outcome in zip(asked, regrets, batch.best.noise.tolist(), strict=True):
            search.tried[x] = outcome[0], outcome[1]


class Bracket(NamedTuple):
    """The searches for an input's nearest threshold on each side."""

    down: Search
    up: Search

    @property
    def points(self) -> list[float]:
        return [search.found for search in self if search.found is not None]

    @property
    def sound(self) -> tuple[float, float]:
        return self.down.last_sound, self.up.last_sound


def brackets(
    variations: InputVariations, inputs: Iterable[Input], also: Sequence[float] = ()
) -> list[Bracket]:
    """Search both ways from each input's present value. `also` are further values to try."""

    def search(each: Input, side: int) -> Search:
        stages = ladder(variations, each, side, also)
        return Search(each, each.value(variations.model), side, stages)

    found = [Bracket(search(each, -1), search(each, 1)) for each in inputs]
    run(variations, [each for pair in found for each in pair], variations.solution)
    return found
