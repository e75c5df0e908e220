"""Cliques as outlines round their variables."""

import cmath
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from bneditor.drawing.arcs import Route
from bneditor.drawing.colours import Colours
from bneditor.drawing.shapes import Box, Path, Shape, mix
from bneditor.drawing.stages.links import tag
from bneditor.drawing.stages.sheets import Sheet
from bneditor.model.node import Point
from bneditor.teaching.lesson import clique_name
from bneditor.teaching.steps import Hull, Mark

_CORNER_STEPS = 6
_AMPLE_ROOM = 90.0


def hull_outline(hull: Hull, sheet: Sheet) -> Route:
    # Neighbouring cliques share nodes, so their outlines keep different distances.
    margin = 7.0 if hull.clique is None else 11.0 + 4 * (hull.clique % 4)
    return _convex_hull((sheet.boxes[variable] for variable in hull.variables), margin)


def hull_shapes(
    hulls: Sequence[Hull], sheet: Sheet, colours: Colours, weight: float
) -> Iterator[Shape]:
    for hull in hulls:
        outline, colour = hull_outline(hull, sheet), _colour(hull, colours)
        strength = {Mark.CURRENT: 1.0, Mark.INVOLVED: 0.7}.get(hull.mark, 0.3)
        yield Path(outline, True, fill=colour, opacity=0.15 * strength)
        yield Path(outline, True, stroke=colour, stroke_width=1.8 * weight, opacity=strength)


def hull_names(hulls: Sequence[Hull], sheet: Sheet, colours: Colours) -> Iterator[Shape]:
    for hull, name, at in name_places(hulls, sheet):
        colour = _colour(hull, colours)
        yield from tag(name, at, mix(colours.surface, colour, 0.25), colour, colours.text)


def name_places(hulls: Sequence[Hull], sheet: Sheet) -> Iterator[tuple[Hull, str, Point]]:
    """Each on its outline: outside the other hulls if it can be, and clear of nodes and names."""
    sides = [_sides(hull_outline(hull, sheet)) for hull in hulls]
    taken = [complex(*sheet.boxes[node].centre) for hull in hulls for node in hull.variables]

    def merit(place: complex) -> float:
        room = min(abs(place - other) for other in taken)
        return min(room, _AMPLE_ROOM) / (1 + 0.5 * sum(_encloses(each, place) for each in sides))

    for hull, own in zip(hulls, sides, strict=True):
        if hull.clique is not None:
            place = max(((start + end) / 2 for start, end in own), key=merit)
            taken.append(place)
            yield hull, clique_name(hull.clique), (place.real, place.imag)


def _sides(outline: Route) -> list[tuple[complex, complex]]:
    return list(pairwise(complex(*point) for point in (*outline, outline[0])))


def _encloses(sides: list[tuple[complex, complex]], point: complex) -> bool:
    """Whether the point is inside a convex outline, and not on it."""
    return all(((end - start).conjugate() * (point - start)).imag > 1e-6 for start, end in sides)


def _colour(hull: Hull, colours: Colours) -> str:
    return colours.accent if hull.clique is None else colours.series[hull.clique % 6]


def _convex_hull(boxes: Iterable[Box], margin: float) -> Route:
    """The convex outline round pills, `margin` away from them."""
    turns = [cmath.rect(1, cmath.pi * n / (2 * _CORNER_STEPS)) for n in range(4 * _CORNER_STEPS)]
    points: set[Point] = set()
    for box in boxes:
        radius, y = box.height / 2, box.centre[1]
        for x in box.x + radius, box.right - radius:
            circle = (complex(x, y) + turn * (radius + margin) for turn in turns)
            points.update((point.real, point.imag) for point in circle)
    ordered = sorted(points)
    return (*_half_hull(ordered), *_half_hull(ordered[::-1]))


def _half_hull(points: list[Point]) -> list[Point]:
    """One chain of Andrew's method."""
    chain: list[Point] = []
    for x, y in points:
        while len(chain) > 1:
            (x0, y0), (x1, y1) = chain[-2:]
            if (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0):
                break
            chain.pop()
        chain.append((x, y))
    return chain[:-1]
