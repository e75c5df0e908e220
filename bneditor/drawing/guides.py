"""Draws a dragged box into line with its neighbours, or onto the grid."""

from collections.abc import Iterable
from typing import NamedTuple

from bneditor.drawing.cards import snapped
from bneditor.drawing.shapes import Box
from bneditor.model.node import Point

_SHARES = (0.0, 0.5, 1.0)


class Snap(NamedTuple):
    shift: Point
    guides: list[tuple[Point, Point]]
    """A line for each alignment that it found."""


def snap(box: Box, others: Iterable[Box], reach: float) -> Snap:
    """The small shift that lines up a middle or an edge of `box` with the same of another."""
    others = list(others)
    matches = [_match(box, others, axis, reach) for axis in (0, 1)]
    dx, dy = (m[0] if m else snapped(box[axis]) - box[axis] for axis, m in enumerate(matches))
    guides = []
    for axis, match in enumerate(matches):
        if match:
            _, line, other = match
            span = Box.union([box.moved(dx, dy), other]).grown(12)
            ends = ((span.x, line), (span.right, line)), ((line, span.y), (line, span.bottom))
            guides.append(ends[1 - axis])
    return Snap((dx, dy), guides)


def _match(box: Box, others: list[Box], axis: int, reach: float) -> tuple[float, float, Box] | None:
    best = None
    for share in _SHARES:
        own = box[axis] + share * box[axis + 2]
        for other in others:
            line = other[axis] + share * other[axis + 2]
            if abs(line - own) < reach:
                best, reach = (line - own, line, other), abs(line - own)
    return best
