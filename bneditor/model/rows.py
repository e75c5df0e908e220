"""The numbers of a table, with what is known about each row."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bneditor.model.changes import Floats

ROUNDING_TOLERANCE = 1e-4
"""A row whose sum is this near to 1 is sound."""
ERROR_TOLERANCE = 0.01 + 1e-12
"""A row whose sum is further from 1 is an error. The margin admits 0.33 three times."""


class Origin(IntEnum):
    """Where a row came from. Rows that merge take the highest of their origins."""

    UNTOUCHED = 0
    GENERATED = 1
    LEARNED = 2
    TYPED = 3


class Health(IntEnum):
    """How fit a row is for inference. `BAD_SUM` and above are errors."""

    SOUND = 0
    ROUNDED = 1
    BAD_SUM = 2
    NEGATIVE = 3
    MISSING = 4


@dataclass(frozen=True, eq=False, slots=True)
class Rows:
    """Takes over the arrays that it is given, and makes them read-only."""

    values: Floats
    """One axis for each parent, then the node's own. As typed; NaN where a number is missing."""
    origins: NDArray[np.uint8]
    """An `Origin` for each row: the shape of `values` without its last axis."""
    locks: NDArray[np.bool_] | None = None
    """The cells that filling and normalising leave alone. None if there are none."""

    def __post_init__(self) -> None:
        if self.locks is not None and not self.locks.any():
            object.__setattr__(self, "locks", None)
        # Arithmetic on a root's origins, which have no axes, gives a scalar.
        object.__setattr__(self, "origins", np.asarray(self.origins, np.uint8))
        for array in self.arrays:
            array.setflags(write=False)

    @classmethod
    def of(cls, values: Floats, origin: Origin = Origin.TYPED) -> "Rows":
        return cls(values, np.full(values.shape[:-1], origin, np.uint8))

    @classmethod
    def untouched(cls, shape: tuple[int, ...]) -> "Rows":
        return cls.of(np.full(shape, 1 / shape[-1]), Origin.UNTOUCHED)

    @property
    def arrays(self) -> tuple[NDArray[Any], ...]:
        if self.locks is None:
            return self.values, self.origins
        return self.values, self.origins, self.locks

    def rearranged(self, move: Callable[[NDArray[Any]], NDArray[Any]]) -> "Rows":
        """Apply `move`, which works on parents' axes alone, to all that belongs to a row."""
        return Rows(*(np.asarray(move(array), order="C") for array in self.arrays))

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Rows)
            and len(self.arrays) == len(other.arrays)
            and all(
                np.array_equal(ours, theirs, equal_nan=True)
                for ours, theirs in zip(self.arrays, other.arrays, strict=True)
            )
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, so that unpickled arrays are read-only again.
        return Rows, self.arrays


def row_health(values: Floats) -> NDArray[np.uint8]:
    """A `Health` for each row."""
    with np.errstate(invalid="ignore", over="ignore"):
        distance = np.abs(values.sum(axis=-1) - 1)
    faults = {
        Health.MISSING: np.isnan(values).any(axis=-1),
        Health.NEGATIVE: (values < 0).any(axis=-1),
        Health.BAD_SUM: distance > ERROR_TOLERANCE,
        Health.ROUNDED: distance > ROUNDING_TOLERANCE + 1e-12,
    }
    return np.select(list(faults.values()), list(faults), Health.SOUND).astype(np.uint8)
