"""Confidence intervals for measures, from each case's influence on them.

Cases of one group may be alike, so their influences are added up first (Liang and Zeger 1986).
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bneditor.analysis.results import Column, Row, Table, Unit
from bneditor.arrays import Floats

_Z = 1.959964


class Measure(NamedTuple):
    """A measure with its 95% interval. Each is None where the cases can't give it."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    def within(self, least: float = -math.inf, most: float = math.inf) -> "Measure":
        return Measure(*(x if x is None else min(max(x, least), most) for x in self))


class Tested:
    """The cases that were tested. Subclasses hold what was predicted for each."""

    weights: Floats
    groups: NDArray[np.intp] | None
    """Each case's patient, site or sequence, numbered from 0 without a gap."""

    def average(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weights))

    def margin(self, influences: Floats) -> float:
        """Return half the 95% interval of a measure whose error is the mean of `influences`."""
        from scipy.special import stdtrit  # It is slow to import.

        total, parts = self.weights.sum(), self.weights * influences
        if self.groups is None:
            units, squares = total, parts @ influences
        else:
            sums = np.bincount(self.groups, parts).astype(float)
            units, squares = len(sums), sums @ sums
        if units < 2:
            return math.inf
        return float(stdtrit(units - 1, 0.975) * math.sqrt(squares * units / (units - 1)) / total)

    def estimate(self, value: float, influences: Floats) -> Measure:
        if not math.isfinite(value) or math.isinf(margin := self.margin(influences)):
            return Measure(value)
        return Measure(value, value - margin, value + margin)

    def mean(self, values: Floats) -> Measure:
        value = self.average(values)
        return self.estimate(value, values - value) if math.isfinite(value) else Measure(value)

    def proportion(self, value: float, influences: Floats, cases: float) -> Measure:
        """Use Wilson's interval for as many cases as give the same variance, or else `cases`."""
        if math.isinf(margin := self.margin(influences)):
            return Measure(value)
        if margin > 1e-12 and 0 < value < 1:
            return _wilson(value, value * (1 - value) * (_Z / margin) ** 2)
        return _wilson(value, cases if self.groups is None else min(cases, self.groups.max() + 1))

    def share(self, hits: NDArray[np.bool_], among: NDArray[np.bool_] | None = None) -> Measure:
        """Measure the share of `hits` in all cases, or `among` some."""
        among = np.ones(len(hits), bool) if among is None else among
        if not (cases := float(self.weights @ among)):
            return Measure()
        value = float(self.weights @ (hits & among)) / cases
        if self.groups is None:
            return _wilson(value, cases)
        return self.proportion(value, (hits - value) * among * self.weights.sum() / cases, cases)


def _wilson(share: float, cases: float) -> Measure:
    """The score interval of Wilson (1927)."""
    pull = _Z**2 / cases
    middle, half = share + pull / 2, math.sqrt(max(pull * share * (1 - share), 0) + pull**2 / 4)
    return Measure(share, (middle - half) / (1 + pull), (middle + half) / (1 + pull)).within(0, 1)


def estimate_table(
    title: str, models: Mapping[str, Mapping[str, Measure]], unit: Unit = Unit.PLAIN
) -> Table:
    """List each model's measures, with those of the first model on top."""
    figures = [Column(name, unit) for name in ("Estimate", "Low", "High")]
    rows = [
        Row((measure, *each, name)) for name in models for measure, each in models[name].items()
    ]
    return Table(title, [Column("Measure"), *figures, Column("Model")], rows)


def how_tested(tested: Tested, folds: int) -> str:
    cases = f"{tested.weights.sum():,.0f}"
    return f"{cases} unseen cases, over {folds} folds" if folds else f"{cases} cases"
