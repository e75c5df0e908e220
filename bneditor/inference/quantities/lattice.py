"""Sums on a lattice: evenly spaced points, on which adding two terms only adds their indices."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from bneditor.arrays import Floats
from bneditor.inference.quantities.boxes import Boxes, slots_of
from bneditor.inference.quantities.convolution import Scope, Table
from bneditor.inference.quantities.grid import Grid
from bneditor.inference.quantities.kernels import deposit
from bneditor.inference.quantities.prior import Prior
from bneditor.inference.quantities.steps import Steps, terms_of
from bneditor.model.rules.formula.expression import Parent, Tree, is_random

_REACH = np.array([-5.0, 5.0])
"""How far a lattice follows each term, on the probit scale. Its ends take in the rest."""
_MOST_POINTS = 16_000
_RARE_MASS = 1e-3
"""A lattice blurs point masses, so it suits only sums in which they are rarer than this."""
_FEW_TERMS = 4


@dataclass(frozen=True)
class Sum:
    """A step that adds up terms, each of which reads at most one quantity."""

    terms: tuple[Tree, ...]
    spans: Floats
    """The least and the greatest value of each term."""
    parts: frozenset[int]
    """The steps of its partial sums, which the lattice replaces."""
    unit: float
    """The terms' values lie whole multiples of it apart. 0 if there is no such number."""
    keeps_least: bool
    """The least total is a point mass, which has the first point to itself."""
    priors: tuple[Prior, ...]

    def spacing(self, products: float) -> float:
        """Choose the distance between points at which the convolutions take so many products."""
        widths = np.ptp(self.spans, axis=1).tolist()
        pairs = sum(a * b for a, b in combinations(widths, 2))
        least = max(math.sqrt(pairs / products), sum(widths) / _MOST_POINTS)
        return self.unit * math.ceil(least / self.unit) if self.unit else least

    def term_table(
        self, index: int, grids: Sequence[Grid], spacing: float
    ) -> tuple[Scope, int, Table]:
        """Give the steps that a term reads, its count of points, and its table from those to these.

        A value is shared between the points on either side, which keeps the mean.
        """
        term, (low, high) = self.terms[index], self.spans[index]
        count = math.ceil((high - low) / spacing - 1e-9) + 1
        boxes = Boxes.of({slot: grids[slot].ends for slot in slots_of(term)})
        at = np.nan_to_num((boxes.value(term, boxes.corners(term)) - low) / spacing)
        at = np.broadcast_to(at, (4, len(boxes.rows)))
        if self.keeps_least:
            at = np.where(at.max(axis=0) > 1e-9, np.maximum(at, 1), 0)
        corners = at.clip(0, count - 1) + (0.5 - 1e-9) * np.array([[-1], [1], [-1], [1]])
        return slots_of(term), count, _table(corners, Grid(np.arange(count + 1) - 0.5))

    def total_table(self, count: int, spacing: float, grid: Grid) -> Table:
        """Make the table that takes the total from `count` points to the cells of its own grid."""
        above = spacing * np.arange(count)
        half = np.full(count, 0 if spacing == self.unit else spacing / 2)
        if self.keeps_least and spacing != self.unit:
            above = np.maximum(above - self._excess(spacing), above / 2)
            half = np.minimum(half, above)
        points = self.spans[:, 0].sum() + above
        return _table(points + half * np.array([[-1], [-1], [1], [1]]), grid)

    def _excess(self, spacing: float) -> float:
        """What a total above the least gains, on average, as small terms go to the second point."""
        excess, all_least = 0.0, 1.0
        for prior, low in zip(self.priors, self.spans[:, 0], strict=True):
            values, _, weights = prior.cells(thin=False)
            is_above = values - low > 1e-9 * spacing
            excess += weights @ (np.maximum(spacing - (values - low), 0) * is_above) / weights.sum()
            all_least *= 1 - weights @ is_above / weights.sum()
        return excess / ((1 - all_least) or 1)


def sums_of(steps: Steps, shown: Iterable[int]) -> Mapping[int, Sum]:
    """Find the steps that are best convolved. Those that are `shown` are no part of another."""
    readers = Counter([*shown, *(parent for step in steps for parent in step.parents)])
    added = {
        index: step.tree
        for index, step in enumerate(steps)
        if step.tree and not is_random(step.tree) and step.grid.values is None
        if len(list(terms_of(step.tree))) > 1
    }

    def flattened(tree: Tree, parts: set[int]) -> list[Tree]:
        found = []
        for term in terms_of(tree):
            if isinstance(term, Parent) and readers[term.slot] == 1 and term.slot in added:
                parts.add(term.slot)
                found += flattened(added[term.slot], parts)
            else:
                found.append(term)
        return found

    sums: dict[int, Sum] = {}
    replaced: set[int] = set()
    for index, tree in reversed(added.items()):
        parts: set[int] = set()
        if index not in replaced and (found := _sum(steps, index, flattened(tree, parts), parts)):
            sums[index] = found
            replaced |= parts
    return sums


def _sum(steps: Steps, index: int, terms: list[Tree], parts: set[int]) -> Sum | None:
    wide = [sum(steps[slot].prior.is_spread for slot in slots_of(term)) for term in terms]
    if max(wide) > 1 or (sum(wide) < 2 and len(terms) <= _FEW_TERMS):
        return None
    priors, total = [steps.prior(term) for term in terms], steps[index].prior
    values = [
        np.append(each.atoms, np.interp(_REACH, each.z, each.points) if each.is_spread else [])
        for each in priors
    ]
    if total.whole:
        values = [np.round(each) for each in values]
    spans, unit = np.array([(each.min(), each.max()) for each in values]), float(total.whole)
    gaps = np.concatenate([each - each.min() for each in values])
    if not any(wide) and (gaps % 1 == 0).all() and gaps.max() < 2**52:
        unit = float(np.gcd.reduce(gaps.astype(np.int64)))
    is_least = np.isclose(total.atoms, spans[:, 0].sum(), 1e-12, 0)
    blurs = total.chances[~is_least].max(initial=0) > _RARE_MASS or not total.is_spread
    widths = np.ptp(spans, axis=1)
    if np.count_nonzero(widths) < 2 or (blurs and widths.sum() >= unit * _MOST_POINTS):
        return None
    return Sum(tuple(terms), spans, frozenset(parts), unit, bool(is_least.any()), tuple(priors))


def _table(corners: Floats, grid: Grid) -> Table:
    rows, cells, masses = deposit(np.ascontiguousarray(corners), grid.edges, grid.atoms)
    return Table((), masses, rows * grid.size + cells)
