"""Splits cases into folds, with each state of the target spread evenly over them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bneditor.formats.cases.table import Cases
from bneditor.model.changes import Floats


@dataclass(frozen=True, eq=False)
class Folds:
    """Cases are dealt out like cards, a state of the target at a time. Those without it never."""

    weights: Floats
    starts: NDArray[np.int64]
    """Each row's first card."""
    cards: NDArray[np.int64]
    count: int

    @classmethod
    def of(cls, cases: Cases, target: str, count: int, seed: int) -> "Folds":
        """A row with a whole count is that many cards, and any other row is one."""
        truths, weights = cases[target].codes, cases.weights
        whole = not (weights % 1).any() and weights.sum() < 2**53
        cards = ((weights if whole else weights > 0) * (truths >= 0)).astype(np.int64)
        shuffled = np.random.default_rng(seed).permutation(len(cases))
        order = shuffled[np.argsort(truths[shuffled], kind="stable")]
        starts = np.zeros_like(cards)
        starts[order] = cards[order].cumsum() - cards[order]
        return cls(weights, starts, cards, count)

    def held_out(self, fold: int) -> Floats:
        """How much of each row's count is tested in this fold."""
        before = self.starts - fold - 1
        dealt = (before + self.cards) // self.count - before // self.count
        return np.asarray(dealt * (self.weights / np.maximum(self.cards, 1)))


def weighted(cases: Cases, weights: Floats) -> Cases:
    """The rows that have a weight."""
    kept = weights[weights > 0]
    return replace(cases.take(weights > 0), counts=None if (kept == 1).all() else kept)
