"""What a line chart shows. `drawing/line_chart.py` lays it out, for the window and for exports."""

from collections.abc import Sequence
from typing import NamedTuple

from bneditor.arrays import Floats

Span = tuple[float, float]
Numbers = Sequence[float] | Floats

REFERENCE = -1
"""The series of a curve or a bar that is only there to compare with. It is thin and grey."""


class Axis(NamedTuple):
    title: str = ""
    span: Span | None = None
    """Its ends, where they shouldn't follow from the curves."""
    percent: bool = False
    whole: bool = False
    """Ticks fall on whole numbers only."""
    ticks: Sequence[tuple[float, str]] | None = None
    """Values with their labels, instead of round numbers."""
    short: bool = False
    """Large ticks are written as 250k or 1.5M."""


class Curve(NamedTuple):
    name: str
    """For the legend, which leaves out a curve that has none."""
    xs: Numbers
    """In ascending order, except for `dots`."""
    ys: Numbers
    series: int = 0
    """Picks the colour."""
    dashed: bool = False
    floor: Numbers | float | None = None
    """Fill the area down to this level, or the band down to these values."""
    bars: bool = False
    """It is a histogram: `xs` are the edges of the bars, one more than `ys`."""
    spikes: bool = False
    """It is point masses: a stem at each of `xs`."""
    labels: Sequence[str] = ()
    """Written beside the spikes or dots."""
    dots: bool = False
    """It is a scatter: a dot at each point. Many are drawn small and faint."""
    strips: float = 0.0
    """It is a region of a map: a strip this wide at each of `xs`, from `floor` up to `ys`."""


class Plot(NamedTuple):
    title: str = ""
    curves: Sequence[Curve] = ()
    """The first lies in front."""
    x: Axis = Axis()
    y: Axis = Axis()
    points: bool = False
    """Mark each point of the curves, where there is room."""
    diagonal: bool = False
    origin: bool = False
    """Keep the origin in view, with a line through it along each axis."""
    shaded: Sequence[Span] = ()
    """Parts of the x axis."""
    markers: Sequence[float] = ()
    """Dashed lines at these values of x."""
    thresholds: Sequence[float] = ()
    """Lines at these values of x, which can be dragged in the window."""
