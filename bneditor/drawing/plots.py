"""Plots as shapes, side by side, for pictures and reports."""

from collections.abc import Iterator, Sequence

from bneditor.analysis.plots import Plot
from bneditor.drawing.colours import Colours
from bneditor.drawing.shapes import Box, Ellipse, Group, Path, Rectangle, Shape, Text
from bneditor.drawing.text import elide
from bneditor.model.node import Point

_LEFT, _TOP, _RIGHT, _LINE, _DOT = 40, 46, 20, 17, 3
_TICKS = (0, 0.25, 0.5, 0.75, 1)


def plots_group(plots: Sequence[Plot], width: float, colours: Colours) -> Group:
    """Its top left corner is the origin."""
    each = width / len(plots)
    side = each - _LEFT - _RIGHT
    shapes: list[Shape] = []
    for place, plot in enumerate(plots):
        frame = Box(place * each + _LEFT, _TOP, side, side)
        shapes += [*_axes(plot, frame, colours), *_curves(plot, frame, colours)]
    return Group(tuple(shapes))


def _at(frame: Box, x: float, y: float) -> Point:
    return frame.x + x * frame.width, frame.bottom - y * frame.height


def _axes(plot: Plot, frame: Box, colours: Colours) -> Iterator[Shape]:
    left, room = frame.x - _LEFT + 4, frame.width + _LEFT
    yield Text(elide(plot.title, room, 12, True), (left, 10), colours.text, bold=True)
    yield Text(elide(plot.up, room, 11), (left, _TOP - _LINE), colours.muted, 11)
    under = frame.centre[0], frame.bottom + 1.7 * _LINE
    yield Text(elide(plot.across, frame.width, 11), under, colours.muted, 11, anchor="middle")
    yield Rectangle(frame, stroke=colours.border)
    yield Path((_at(frame, 0, 0), _at(frame, 1, 1)), stroke=colours.border)
    for tick in _TICKS:
        (x, y), text = _at(frame, tick, tick), f"{tick:.0%}"
        yield Text(text, (x, frame.bottom + 11), colours.muted, 10, anchor="middle")
        yield Text(text, (frame.x - 5, y), colours.muted, 10, anchor="end")


def _curves(plot: Plot, frame: Box, colours: Colours) -> Iterator[Shape]:
    for place, curve in enumerate(plot.curves):
        colour = colours.series[place] if place else colours.accent
        y = frame.bottom + (3 + place) * _LINE
        points = tuple(_at(frame, *point) for point in zip(curve.xs, curve.ys, strict=True))
        for line in (points, ((frame.x, y), (frame.x + 22, y))):
            yield Path(line, stroke=colour, stroke_width=2, dashed=place > 0)
        yield Text(elide(curve.name, frame.width - 28, 11), (frame.x + 28, y), colours.text, 11)
        for point in points if plot.dotted else ():
            yield Ellipse(Box(*point, 0, 0).grown(_DOT), fill=colour)
