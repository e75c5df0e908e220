"""How counts become one node's table: priors, an expert's confidence, and locks."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.model.cpd import CPD
from bneditor.model.node import Node
from bneditor.model.rows import Health, Origin, Rows, normalised

DEFAULT_PRIOR = 1.0
DEFAULT_CONFIDENCE = 10.0
NO_DATA = 1e-9
"""Expected counts below this are rounding."""


@dataclass(frozen=True)
class Priors:
    count: float | None = None
    """Added to every cell. By default 1, but for rows that are updated."""
    update: bool = False
    """Whether rows that are filled in count as so many earlier cases."""
    confidence: float = DEFAULT_CONFIDENCE
    """How many, for a row that doesn't say."""
    shrink: bool = False
    """Whether rows are drawn towards a simpler model, in place of a `count`."""

    def __post_init__(self) -> None:
        if self.shrink and self.count is not None:
            raise ModelError("Shrinking takes the place of a prior count. Give only one of them.")
        for name, number in (("prior", self.count or 0), ("confidence", self.confidence)):
            if not 0 <= number < math.inf:
                raise ModelError(f"The {name} is a number of cases, 0 or more, not {number:g}.")


def is_locked(node: Node) -> bool:
    stored = node.cpd.stored
    return stored is not None and stored.locks is not None and bool(stored.locks.all())


class Estimator:
    def __init__(self, node: Node, priors: Priors) -> None:
        self.node, self._rows = node, node.cpd.rows
        rows, self._sound = self._rows, (node.cpd.health < Health.BAD_SUM)[..., None]
        self.old = normalised(np.where(self._sound, rows.values, 1.0))
        """The table as it was, with uniform rows where it had errors."""
        weights = np.zeros(rows.origins.shape)
        if priors.update:
            stated = rows.filled(rows.confidence)
            default = np.where(rows.origins == Origin.UNTOUCHED, 0, priors.confidence)
            weights = np.where(np.isnan(stated), default, stated)
        weights = weights[..., None] * self._sound
        added = np.where(weights > 0, 0, DEFAULT_PRIOR) if priors.count is None else priors.count
        self.prior_counts: Floats = weights * self.old + added
        self._locks = None if rows.locks is None else rows.locks & self._sound
        self._fills: Any = False
        """The rows that take the prior's numbers even if they have no data."""

    def table(self, counts: Floats) -> Floats:
        return self.counted(counts)

    def counted(self, counts: Floats) -> Floats:
        """The mean of each row's posterior. A row without data stays as it was."""
        totals = counts + self.prior_counts
        if self._locks is not None:
            totals *= ~self._locks
        sums = totals.sum(axis=-1, keepdims=True)
        learns = self._learns(counts)[..., None] & (sums > 0)
        table = totals / np.where(learns, sums, 1)
        if self._locks is not None:
            fixed = self.old * self._locks
            table = fixed + table * np.maximum(1 - fixed.sum(axis=-1, keepdims=True), 0)
        return np.where(learns, table, self.old)

    def _learns(self, counts: Floats) -> NDArray[np.bool_]:
        has_data = counts.sum(axis=-1) > NO_DATA
        return np.asarray(has_data | (self._fills & has_data.any()))

    def log_prior(self, table: Floats) -> float:
        """What EM raises along with the likelihood, up to a constant."""
        return float(np.vdot(self.prior_counts, np.log(np.maximum(table, 1e-300))))

    def learned(self, counts: Floats) -> Node:
        rows, seen, table = self._rows, counts.sum(axis=-1), self.table(counts)
        free = np.True_ if self._locks is None else ~self._locks
        changed = self._learns(counts)[..., None] & free
        learns = changed.any(axis=-1)
        confidence = np.where(seen > NO_DATA, seen + self.prior_counts.sum(axis=-1), np.nan)
        empty = np.asarray(np.isnan(rows.values).all(axis=-1))
        # A row with a typed, locked cell stays typed, so that validation knows to keep that cell.
        typed = (rows.origins == Origin.TYPED) & (self._locks is not None and self._locks.any(-1))
        learned = Rows(
            np.where(changed | empty[..., None], table, rows.values),
            np.where(learns & ~typed, Origin.LEARNED, np.where(empty, 0, rows.origins)),
            rows.locks,
            np.where(learns, confidence, rows.filled(rows.confidence)),
            np.where(seen > NO_DATA, seen, 0.0),
        )
        return replace(self.node, cpd=CPD(self.node.cpd.family, learned))
