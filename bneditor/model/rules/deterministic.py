"""A node whose state is fixed by its parents' states."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from bneditor.arrays import Floats
from bneditor.model.family_changes import Change, Family, family_after, rows_after, shape_of
from bneditor.model.limits import require_table_fits
from bneditor.model.rows import Origin, Rows
from bneditor.model.rule import Rule
from bneditor.model.rules.parameters import items, misfit

UNDECIDED = -1
"""The outcome of a row for which none is chosen. The checker reports it as missing."""


@dataclass(frozen=True)
class Deterministic(Rule):
    kind: ClassVar[str] = "deterministic"

    outcomes: tuple[int, ...]
    """The index of the node's state in each row. The last parent changes fastest."""

    def expand(self, family: Family) -> Floats:
        shape = shape_of(family)
        outcomes = np.array(self.outcomes)[:, None]
        table = np.where(outcomes == UNDECIDED, np.nan, outcomes == np.arange(shape[-1]))
        return table.reshape(shape)

    def follow(self, family: Family, change: Change) -> "Deterministic | None":
        shape = shape_of(family_after(family, change))
        require_table_fits(family[-1].name, shape)
        rows = rows_after(Rows.of(self.expand(family)), change)
        undecided = (rows.origins == Origin.UNTOUCHED) | np.isnan(rows.values).any(axis=-1)
        if not (undecided | (rows.values.max(axis=-1) == 1)).all():
            return None
        outcomes = np.where(undecided, UNDECIDED, rows.values.argmax(axis=-1))
        return Deterministic(tuple(outcomes.ravel().tolist()))

    def parameters(self) -> dict[str, Any]:
        return {"outcomes": list(self.outcomes)}

    @classmethod
    def from_parameters(cls, data: dict[str, Any], family: Family) -> Self:
        *parents, count = shape = shape_of(family)
        require_table_fits(family[-1].name, shape)
        outcomes = items(data.get("outcomes"), math.prod(parents), family, "outcomes")
        if set(map(type, outcomes)) != {int} or min(outcomes) < UNDECIDED or max(outcomes) >= count:
            raise misfit(family, "one of its states as each outcome")
        return cls(outcomes)
