"""Curves in the unit square, where the diagonal means something: ROC and calibration."""

from collections.abc import Sequence
from typing import NamedTuple


class Curve(NamedTuple):
    name: str
    xs: Sequence[float]
    ys: Sequence[float]


class Plot(NamedTuple):
    title: str
    across: str
    up: str
    curves: Sequence[Curve]
    """The first is solid and the others are dashed, so that colour is not the only signal."""
    dotted: bool = False
    """Each point is marked."""
