"""A quantity on a fixed grid: a finding as a likelihood of its cells, and figures from them.

A published page's `quantities.js` does the same sums, and the tests hold the two together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats
from bneditor.inference.quantities.grid import Grid
from bneditor.model.variable import Range

_FAR = 1e-5
"""The share of the prior, at either end, where the cells are too wide to go by."""
_MOST_FAR = 0.02
_MOST_BLUR = 0.6
"""The widest cells, as a share of the deviation, that still show a distribution's shape."""


class Figures(NamedTuple):
    mean: float
    sd: float
    percentiles: Floats
    """The 5th, the 50th and the 95th."""
    blur: float
    """The root mean square of the cells' widths."""

    @property
    def is_resolved(self) -> bool:
        return self.blur <= _MOST_BLUR * self.sd


SHARES = np.array([0.05, 0.5, 0.95])


@dataclass(frozen=True)
class Cells:
    """Rising intervals, each taken as even, and then the point masses."""

    low: Floats
    high: Floats
    whole: bool
    breaks: Sequence[int]
    """The intervals at whose start something jumps, so that no likelihood may spill across."""
    limits: tuple[float, float]
    """Intervals beyond them are too far out to trust."""
    spacing: float
    """That of the lattice on which it was added up, or 0."""

    @classmethod
    def of(cls, grid: Grid, prior: Floats, breaks: Sequence[float], spacing: float) -> "Cells":
        """Describe a grid. A last cell for cases without a number is left out."""
        count = grid.size - grid.undefined
        low, high = (each[:count] for each in grid.ends)
        starts = grid.edges[:-1, None]
        marks = np.flatnonzero(np.isclose(starts, breaks, 1e-10, 0).any(axis=1)).tolist()
        masses, limits = prior[:count] * (low < high), (float(low.min()), float(high.max()))
        if masses.any():
            shares = np.cumsum(masses) / masses.sum()
            first, last = np.searchsorted(shares, [_FAR, 1 - _FAR])
            limits = float(low[first]), float(high[last])
        return cls(low, high, grid.whole, marks, limits, spacing)

    def weights(self, finding: float | Range) -> Floats:
        """Give each cell's likelihood. That of a number between point masses is a density."""
        low, high = self.low, self.high
        if isinstance(finding, Range) or self.whole:
            span = finding if isinstance(finding, Range) else Range(finding, finding)
            start, stop = self._clipped(span)
            shares = (stop - start) / np.where(low < high, high - low, 1)
            return np.where(low < high, shares, span.holds(low))
        weights = 1.0 * ((low == high) & np.isclose(low, finding, 1e-12, 0))
        within = np.flatnonzero((low < high) & (low <= finding) & (finding <= high))
        if weights.any() or not len(within):
            return np.asarray(weights)
        # The density runs straight from the middle of one cell to that of the next.
        own, middles = within[-1], (low + high) / 2
        near = own + (1 if finding > middles[own] else -1)
        share = 0.0
        if 0 <= near < len(low) and low[near] < high[near] and max(own, near) not in self.breaks:
            share = (finding - middles[own]) / (middles[near] - middles[own])
            weights[near] = share / (high[near] - low[near])
        weights[own] = (1 - share) / (high[own] - low[own])
        return np.asarray(weights)

    def figures(self, marginal: Floats, span: Range) -> Figures:
        """Sum up a posterior, which a finding has confined to `span`."""
        (low, high), chances = self._clipped(span), marginal[: len(self.low)]
        chances, widths = chances / chances.sum(), high - low
        mean = float(chances @ (low + high) / 2)
        sd = math.sqrt(chances @ (((low + high) / 2 - mean) ** 2 + widths**2 / 12))
        blur = math.sqrt(chances @ np.where(widths > 0, np.maximum(widths, self.spacing), 0) ** 2)
        start, stop = np.full(3, low.min()), np.full(3, high.max())
        for _ in range(60):
            middle = (start + stop)[:, None] / 2
            parts = np.clip((middle - low) / np.where(widths > 0, widths, 1), 0, 1)
            reached = np.where(widths > 0, parts, low <= middle) @ chances >= SHARES - 1e-9
            start, stop = np.where(reached, [start, middle[:, 0]], [middle[:, 0], stop])
        return Figures(mean, sd, np.round(stop) if self.whole else stop, blur)

    def is_far_out(self, marginal: Floats) -> bool:
        beyond = (self.high <= self.limits[0]) | (self.low >= self.limits[1])
        return bool(marginal[: len(self.low)] @ (beyond & (self.low < self.high)) > _MOST_FAR)

    def _clipped(self, span: Range) -> tuple[Floats, Floats]:
        start, stop = span.low, span.high
        if self.whole:
            start = (np.floor(start) + 1 if span.low_open else np.ceil(start)) - 0.5
            stop = (np.ceil(stop) - 1 if span.high_open else np.floor(stop)) + 0.5
        return self.low.clip(start, stop), self.high.clip(start, stop)
