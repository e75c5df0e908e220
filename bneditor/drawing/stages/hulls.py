"""Cliques as outlines round their variables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from bneditor.drawing.arcs import Route
from bneditor.drawing.colours import Colours
from bneditor.drawing.shapes import Box, Path, Shape, mix
from bneditor.drawing.stages.layout import Layout
from bneditor.drawing.stages.links import tag
from bneditor.model.node import Point
from bneditor.teaching.material import clique_name
from bneditor.teaching.steps import Hull, Mark

if TYPE_CHECKING:
    from shapely import Polygon
    from shapely.geometry.base import BaseGeometry

_ARC_STEPS = 6
_CLEARANCE = 6.0
_ROUNDING = 30.0
_AMPLE_ROOM = 90.0
_MOST_JOINED_IN_PAIRS = 8


def hull_polygons(hull: Hull, layout: Layout) -> list[Polygon]:
    """The area round the hull's variables, which covers no other node.

    It is convex if it can be. Otherwise it follows the edges between them.
    """
    import shapely  # The window opens without it.

    # Neighbouring cliques share nodes, so their outlines keep different distances.
    margin = 7.0 if hull.clique is None else 11.0 + 4 * (hull.clique % 4)
    members = _pills((layout.boxes[variable] for variable in hull.variables), margin)
    near = Box.union(layout.boxes[variable] for variable in hull.variables).grown(200)
    boxes = {**layout.behind, **layout.boxes}
    outside = [box for node, box in boxes.items() if node not in hull.variables]
    others = _pills((box for box in outside if box.overlaps(near)), _CLEARANCE)
    area = members.convex_hull
    if area.intersects(others):
        first, *rest = hull.variables
        few = len(rest) < _MOST_JOINED_IN_PAIRS
        pairs = combinations(hull.variables, 2) if few else ((first, other) for other in rest)
        edges = shapely.MultiLineString([layout.route(*pair) for pair in pairs])
        area = members.union(edges.buffer(margin, _ARC_STEPS))
        area = area.buffer(_ROUNDING, _ARC_STEPS).buffer(-_ROUNDING, _ARC_STEPS)
        # Gaps between the edges are filled, unless another node lies there.
        gaps = [
            shapely.Polygon(ring) for part in shapely.get_parts(area) for ring in part.interiors
        ]
        area = shapely.union_all([area, *(gap for gap in gaps if not gap.intersects(others))])
        cores = _pills((layout.boxes[variable] for variable in hull.variables), 2)
        area = area.difference(others).union(cores)
    return [part for part in shapely.get_parts(area) if isinstance(part, shapely.Polygon)]


def hull_rings(polygon: Polygon) -> list[Route]:
    """The outline, then that of each hole. Each ends where it starts."""
    rings = polygon.exterior, *polygon.interiors
    return [tuple((point[0], point[1]) for point in ring.coords) for ring in rings]


def hull_shapes(
    hulls: Sequence[Hull], layout: Layout, colours: Colours, weight: float
) -> Iterator[Shape]:
    for hull in hulls:
        colour = _colour(hull, colours)
        strength = {Mark.CURRENT: 1.0, Mark.INVOLVED: 0.7}.get(hull.mark, 0.3)
        for rings in map(hull_rings, hull_polygons(hull, layout)):
            # One polygon reaches each hole along a seam of no width.
            seamed = tuple(point for ring in rings for point in (*ring, rings[0][0]))
            yield Path(seamed, True, fill=colour, opacity=0.15 * strength)
            for ring in rings:
                yield Path(ring, True, stroke=colour, stroke_width=1.8 * weight, opacity=strength)


def hull_names(hulls: Sequence[Hull], layout: Layout, colours: Colours) -> Iterator[Shape]:
    for hull, name, at in name_points(hulls, layout):
        colour = _colour(hull, colours)
        yield from tag(name, at, mix(colours.surface, colour, 0.25), colour, colours.text)


def name_points(hulls: Sequence[Hull], layout: Layout) -> Iterator[tuple[Hull, str, Point]]:
    """Each on its outline: outside the other hulls if it can be, and clear of nodes and names."""
    import shapely

    named = {hull: hull.clique for hull in hulls if hull.clique is not None}
    areas = [max(hull_polygons(hull, layout), key=shapely.area) for hull in named]
    taken = [shapely.box(box.x, box.y, box.right, box.bottom) for box in layout.boxes.values()]
    for (hull, clique), area in zip(named.items(), areas, strict=True):
        points = np.asarray(shapely.points(area.exterior.segmentize(20).coords))
        room = shapely.distance(points, shapely.GeometryCollection(taken)).clip(max=_AMPLE_ROOM)
        inside = sum(shapely.contains(other, points) for other in areas if other is not area)
        best = points[(room / (1 + 0.5 * inside)).argmax()]
        taken.append(best.buffer(10))
        yield hull, clique_name(clique), (best.x, best.y)


def _colour(hull: Hull, colours: Colours) -> str:
    return colours.accent if hull.clique is None else colours.series[hull.clique % 6]


def _pills(boxes: Iterable[Box], margin: float) -> BaseGeometry:
    """The area within `margin` of boxes whose ends are rounded."""
    import shapely

    pills = []
    for box in boxes:
        radius, y = box.height / 2, box.centre[1]
        spine = shapely.LineString([(box.x + radius, y), (box.right - radius, y)])
        pills.append(spine.buffer(radius + margin, _ARC_STEPS))
    return shapely.union_all(pills)
