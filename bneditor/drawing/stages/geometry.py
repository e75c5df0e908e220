"""Points along a route, outlines round boxes, and which part of a sheet to show."""

import cmath
from collections.abc import Iterable
from itertools import pairwise

from bneditor.drawing.arcs import Route
from bneditor.drawing.shapes import Box
from bneditor.drawing.stages.sheets import Sheet
from bneditor.model.node import Point
from bneditor.teaching.steps import Mark, Scene

LEAST_LEGIBLE_SCALE = 0.5
_CLOSE_UP_SCALE = 0.8
_CORNER_STEPS = 6


def length(route: Route) -> float:
    return sum(abs(complex(*end) - complex(*start)) for start, end in pairwise(route))


def along(route: Route, distance: float, aside: float = 0.0) -> Point:
    """The point so far along the route, and so far to the right of it."""
    legs = list(pairwise(complex(*point) for point in route))
    for start, end in legs:
        if distance <= abs(end - start) or (start, end) == legs[-1]:
            break
        distance -= abs(end - start)
    point = start + cmath.rect(1, cmath.phase(end - start)) * complex(distance, aside)
    return point.real, point.imag


def midpoint(route: Route) -> Point:
    return along(route, length(route) / 2)


def hull(boxes: Iterable[Box], margin: float) -> Route:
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


def fitting_scale(box: Box, size: Point) -> float:
    return min(size[0] / max(box.width, 1), size[1] / max(box.height, 1))


def window_on(centre: Point, scale: float, size: Point) -> Box:
    """The part of the plane that fills `size` at this scale."""
    width, height = size[0] / scale, size[1] / scale
    return Box(centre[0] - width / 2, centre[1] - height / 2, width, height)


def whole(sheet: Sheet, size: Point, most_scale: float) -> Box:
    return window_on(sheet.bounds.centre, min(fitting_scale(sheet.bounds, size), most_scale), size)


def framing(scene: Scene, sheet: Sheet, size: Point, most_scale: float) -> Box:
    """All of the sheet if that is legible, or else the part where the step happens."""
    if fitting_scale(sheet.bounds, size) >= LEAST_LEGIBLE_SCALE or not scene.focus:
        return whole(sheet, size, most_scale)
    action = Box.union(sheet.boxes[node] for node in scene.focus).grown(50)
    scale = min(fitting_scale(action, size), _CLOSE_UP_SCALE)
    current = [node for node, mark in scene.marks.items() if mark is Mark.CURRENT]
    if scale < LEAST_LEGIBLE_SCALE and current:
        return window_on(sheet.boxes[current[0]].centre, LEAST_LEGIBLE_SCALE, size)
    return window_on(action.centre, scale, size)
