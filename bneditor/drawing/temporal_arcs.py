"""Arcs from earlier slices: bowed, so that they lie beside the plain ones, and labelled."""

import cmath
import math

from bneditor.drawing.arcs import ArcState, Route, arc_shapes, edge_point, plain_state
from bneditor.drawing.colours import Colours
from bneditor.drawing.overlay import pill
from bneditor.drawing.shapes import Box, Shape
from bneditor.drawing.spatial_index import SpatialIndex
from bneditor.model.network import Network
from bneditor.model.node import Node, Point

_POINTS = 24
_LOOP, _FURTHER = 26.0, 20.0
"""The radius of a loop, and how much further out each longer arc of the same two nodes lies."""
_BOW = 44.0


def rank_of(parent: str, child: Node, lag: int) -> int:
    """How many shorter arcs join the same two nodes."""
    return sum(name == parent and other < lag for name, other in child.earlier_parents)


def time_arc_state(network: Network, parent: str, child: Node, lag: int) -> ArcState:
    if child.name in network.interventions:
        return ArcState.CUT
    earlier = network[parent].variable.lagged(lag)
    tables = (each for each in child.later if each.lag >= lag)
    idle = all(each.family.index(earlier) in each.idle_parents for each in tables)
    return ArcState.IDLE if idle else plain_state(child, earlier.name)


def time_route(spatial_index: SpatialIndex, tail: int, head: int, rank: int) -> Route:
    """Bowed to the right, or if a card lies there, as little further or otherwise as clears it."""
    source, target = spatial_index.boxes[tail], spatial_index.boxes[head]
    ways = (bowed_route(source, target, rank, bow) for bow in (1, -1.5, 2.5, -3, 4.5, -5))
    for way in ways if tail != head else ():
        corners = way[::4]
        hits = map(
            lambda a, b: spatial_index.first_hit(a, b, 4, (tail, head)), corners, corners[1:]
        )
        if all(hit is None for hit in hits):
            return way
    return bowed_route(source, target, rank)


def bowed_route(source: Box, target: Box, rank: int = 0, bow: float = 1.0) -> Route:
    shares = [step / _POINTS for step in range(_POINTS + 1)]
    if source.centre == target.centre:
        # Round the top right corner, from the top edge to the right one.
        corner, radius = complex(source.right, source.y), _LOOP + rank * _FURTHER
        squeezed = min(radius, source.height - 12) / radius
        turns = (cmath.rect(radius, math.pi * (1 + 1.5 * share)) for share in shares)
        points = [corner + complex(t.real, t.imag * (squeezed if t.imag > 0 else 1)) for t in turns]
    else:
        start, end = complex(*source.centre), complex(*target.centre)
        aside = (end - start) / abs(end - start) * 1j * math.copysign(1, bow)
        bend = (start + end) / 2 + aside * (_BOW * abs(bow) + 3.5 * rank * _FURTHER + 24)
        start, end = (complex(*edge_point(box, _xy(bend))) for box in (source, target))
        points = [start * (1 - t) ** 2 + bend * 2 * t * (1 - t) + end * t**2 for t in shares]
    return tuple(map(_xy, points))


def time_arc_shapes(
    route: Route, lag: int, state: ArcState, colours: Colours, colour: str = "", weight: float = 1
) -> list[Shape]:
    colour = colour or colours.time
    line = arc_shapes(route, state, colours, colour, weight)
    return [
        *line,
        *pill(
            f"t-{lag}",
            route[len(route) // (3 if _is_loop(route) else 2)],
            colour,
            colours.surface,
            0.85,
        ),
    ]


def _is_loop(route: Route) -> bool:
    """Its label goes on top, where those of longer loops don't cover it."""
    return math.dist(route[0], route[-1]) < math.dist(route[0], route[len(route) // 2])


def _xy(point: complex) -> Point:
    return point.real, point.imag
