"""Deals cases into folds: evenly by the target's state (Kohavi 1995), or by whole groups."""

import heapq
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Context, Decimal

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.formats.cases.table import Cases, Column

MAX_FOLDS = 1000


@dataclass(frozen=True, eq=False)
class Folds:
    """Cases without the target are in none."""

    weights: Floats
    starts: NDArray[np.int64]
    """How many units come before each row's. Units go to the folds in turn."""
    units: NDArray[np.int64]
    count: int

    @classmethod
    def of(cls, cases: Cases, target: str, count: int, seed: int) -> "Folds":
        """Split the cases. A row with a whole count is that many units, and any other is one."""
        truths, weights = cases[target].states, cases.weights
        whole = not (weights % 1).any() and weights.sum() < 2**53
        units = ((weights if whole else weights > 0) * (truths >= 0)).astype(np.int64)
        shuffled = np.random.default_rng(seed).permutation(len(cases))
        order = shuffled[np.argsort(truths[shuffled], kind="stable")]
        starts = np.zeros_like(units)
        starts[order] = units[order].cumsum() - units[order]
        return cls(weights, starts, units, count)

    @classmethod
    def of_groups(
        cls, cases: Cases, target: str, groups: NDArray[np.intp], count: int, seed: int
    ) -> "Folds":
        """Give each group, from the largest down, to the fold with the fewest cases so far."""
        truths, weights = cases[target].states, cases.weights
        sizes = np.bincount(groups, weights * (truths >= 0))
        mixes = np.bincount(groups, weights * np.maximum(truths, 0))
        order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), mixes, -sizes))
        order = order[sizes[order] > 0]
        if len(order) < 2:
            raise ModelError(f"Folds by group need at least two groups that have “{target}”.")
        homes, loads = np.zeros(len(sizes), np.int64), [(0.0, fold) for fold in range(count)]
        for group in order.tolist():
            load, homes[group] = loads[0]
            heapq.heapreplace(loads, (load + sizes[group], loads[0][1]))
        units = (sizes[groups] > 0).astype(np.int64)
        return cls(weights, homes[groups], units, min(count, len(order)))

    def require_enough(self, target: str, units: str = "cases") -> None:
        if (known := self.units.sum()) < self.count:
            raise ModelError(
                f"Only {known:,} {units} have “{target}”: too few for {self.count} folds."
            )

    def held_out(self, fold: int) -> Floats:
        """How much of each row's count is kept from learning in this fold."""
        before = self.starts - fold - 1
        dealt = (before + self.units) // self.count - before // self.count
        return np.asarray(dealt * (self.weights / np.maximum(self.units, 1)))


def weighted(cases: Cases, weights: Floats) -> Cases:
    """Keep the rows that have a weight."""
    kept = weights[weights > 0]
    return replace(cases.take(weights > 0), counts=None if (kept == 1).all() else kept)


def groups_in(column: Column) -> NDArray[np.intp]:
    """Number each row's group. Gaps are one, as are texts that differ only in how they look."""

    def plain(text: str) -> str:
        with suppress(ArithmeticError):
            return repr(Decimal(text).normalize(Context(100)))
        return " ".join(text.casefold().split())

    _, numbers = np.unique([*map(plain, column.values), ""], return_inverse=True)
    return numbers[column.codes]
