"""Points along a route, and fitting boxes to a size."""

import cmath
from itertools import pairwise

from bneditor.drawing.arcs import Route
from bneditor.drawing.shapes import Box
from bneditor.model.node import Point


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


def fitting_scale(box: Box, size: Point) -> float:
    return min(size[0] / max(box.width, 1), size[1] / max(box.height, 1))


def window_on(centre: Point, scale: float, size: Point) -> Box:
    """The part of the plane that fills `size` at this scale."""
    width, height = size[0] / scale, size[1] / scale
    return Box(centre[0] - width / 2, centre[1] - height / 2, width, height)
