"""Where the variables and the cliques lie. Positions stay the same from step to step."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from statistics import fmean

from frozendict import frozendict

from bneditor.drawing.arc_routes import route
from bneditor.drawing.arcs import Route, straight_route
from bneditor.drawing.cards import card_box
from bneditor.drawing.layered_layout import layered
from bneditor.drawing.layout import with_positions
from bneditor.drawing.shapes import Box
from bneditor.drawing.spatial_index import SpatialIndex
from bneditor.drawing.stages.geometry import fitting_scale
from bneditor.drawing.stages.labels import (
    SMALL_LINE,
    TAG_WIDTH,
    Label,
    clique_label,
    name_label,
    tag_lines,
)
from bneditor.drawing.stages.rows import row_boxes, rows_for
from bneditor.model.network import Network
from bneditor.model.node import Node, Point
from bneditor.teaching.chapters.chapter import MOST_IN_FULL, moral_links
from bneditor.teaching.material import Material
from bneditor.teaching.steps import Scene, Vertex
from bneditor.teaching.trees import centres, spanning_forest

MOST_ROUTED = 120
"""With more nodes, edges run straight, behind whatever is in their way."""
_MARGIN = 30.0
_ROOM = (44.0, 56.0)
"""The least gap across or down between variables, for edges, messages and findings."""
_SLICE_GAPS = (300.0, 170.0)
_SCALES = (0.6, 0.7, 0.8, 0.9, 1.0, 1.15)
_SPREAD = (1.1, 1.4)
_SCREEN = (1000.0, 430.0)
"""What a laptop has for a graph."""
_LEGIBLE_SCALE = 0.55
_TIGHT = (28.0, 34.0)
_ROOMY = (TAG_WIDTH + 40, 120.0)
"""The gaps in rows, without and with room for separators and messages."""


class Layout:
    def __init__(
        self,
        labels: list[Label],
        boxes: dict[int, Box],
        behind: Mapping[int, Box] = frozendict(),
        tight: bool = False,
    ) -> None:
        """`behind` are other nodes that show through, which hulls must keep clear of."""
        self.behind, self.tight = behind, tight
        """Whether it was set in close rows, to fit the screen."""
        self.labels, self.boxes = labels, boxes
        self.spatial_index = SpatialIndex(boxes)
        self.bounds = Box.union(boxes.values()).grown(_MARGIN)
        self.crowded = len(boxes) > MOST_ROUTED
        self._routes: dict[tuple[int, int], Route] = {}

    def route(self, start: int, end: int) -> Route:
        if start > end:
            return self.route(end, start)[::-1]
        if (start, end) not in self._routes:
            self._routes[start, end] = self._find_route(start, end)
        return self._routes[start, end]

    def _find_route(self, start: int, end: int) -> Route:
        if self.crowded:
            return straight_route(self.boxes[start], self.boxes[end])
        points = list(route(self.spatial_index, start, end))
        if not self.labels[start].of_clique:
            points[0] = _onto_pill(self.boxes[start], points[0])
            points[-1] = _onto_pill(self.boxes[end], points[-1])
        return tuple(points)

    def node_at(self, point: Point) -> int | None:
        return max(self.spatial_index.overlapping(Box(*point, 0, 0)), default=None)

    def variable_at(self, point: Point) -> int | None:
        """The variable whose node is there, or whose name is there in a clique."""
        if (node := self.node_at(point)) is None:
            return None
        words, (x, y, _, _) = self.labels[node].words, self.boxes[node]
        return next((word.variable for word in words if word.box.moved(x, y).holds(point)), None)


class Layouts:
    def __init__(
        self, material: Material, model: Network | None = None, earlier: "Layouts | None" = None
    ) -> None:
        """`model` has the positions, if nodes have moved since the material was made.

        Whatever still holds of the `earlier` layouts is not laid out again.
        """
        self.material, self.model = material, material.model if model is None else model
        self._of_variables: Layout | None = None
        self._of_cliques: tuple[Layout, Layout] | None = None
        """For an overview, and for a close look. They differ only for a large tree."""
        self._among: tuple[tuple[Vertex, ...], Layout, Layout] | None = (
            earlier._among if earlier else None
        )
        self._of_vertices: dict[tuple[Vertex, ...], Layout] = (
            earlier._of_vertices if earlier else {}
        )
        if (
            earlier
            and earlier.model.nodes is self.model.nodes
            and earlier.material.names == material.names
        ):
            self._of_variables = earlier._of_variables
        if earlier and earlier._of_cliques and material.has_cliques_of(earlier.material):
            self._of_cliques = earlier._of_cliques

    def of(self, scene: Scene) -> Layout:
        if (vertices := scene.vertices) and vertices[0].among:
            return self._among_variables(vertices)
        if vertices:
            if vertices not in self._of_vertices:
                labels = [name_label(vertex.label) for vertex in vertices]
                boxes = _drawn_together([vertex.at for vertex in vertices], labels)
                self._of_vertices = {vertices: Layout(labels, dict(enumerate(boxes)))}
            return self._of_vertices[vertices]
        if scene.of_cliques:
            self._of_cliques = self._of_cliques or self._cliques()
            return self._of_cliques[bool(scene.tables and scene.focus)]
        self._of_variables = self._of_variables or self._variables()
        return self._of_variables

    def _among_variables(self, vertices: tuple[Vertex, ...]) -> Layout:
        """The network's own arrangement, spread out to make room for more nodes."""
        variables = self.of(Scene(()))
        if self._among is None or self._among[0] != vertices or self._among[1] is not variables:
            labels, spatial_index = [name_label(each.label) for each in vertices], SpatialIndex()
            for node, (vertex, label) in enumerate(zip(vertices, labels, strict=True)):
                xs, ys = zip(*(variables.boxes[v].centre for v in vertex.among), strict=True)
                at = fmean(xs) * _SPREAD[0] + vertex.at[0], fmean(ys) * _SPREAD[1] + vertex.at[1]
                free = spatial_index.free_position(centred(at, label), 14)
                spatial_index.put(node, Box(*free, *label.size))
            self._among = vertices, variables, Layout(labels, spatial_index.boxes)
        return self._among[2]

    def _cliques(self) -> tuple[Layout, Layout]:
        material, cliques = self.material, range(len(self.material.cliques))
        labels = [clique_label(material, clique) for clique in cliques]
        boxes = tree_boxes(material, [label.size for label in labels])
        if len(material.names) <= MOST_IN_FULL or not _wants_rows(boxes):
            return (Layout(labels, dict(enumerate(boxes))),) * 2
        brief = [clique_label(material, clique, brief=True) for clique in cliques]
        small = [centred(box.centre, label) for box, label in zip(boxes, brief, strict=True)]
        rows = rows_for(small, material.tree_edges, _TIGHT, 3.1)
        overview = row_boxes(rows, [label.size for label in brief], _TIGHT, 2.6)
        close = row_boxes(rows, [label.size for label in labels], _ROOMY)
        return Layout(brief, dict(enumerate(overview)), tight=True), Layout(
            labels, dict(enumerate(close))
        )

    def _variables(self) -> Layout:
        material = self.material
        labels = [name_label(name, variable) for variable, name in enumerate(material.names)]
        placed = with_positions(_as_on_canvas(material.network, self.model))
        centres = [card_box(node).centre for node in placed.nodes]
        spatial_index = SpatialIndex(dict(enumerate(_drawn_together(centres, labels))))
        for hidden in range(len(centres), len(labels)):
            owner = material.compilation.factors.owner(hidden)
            near = [
                spatial_index.boxes[v].centre
                for v in (*material.scopes[hidden][:-1], owner)
                if v < hidden
            ]
            wanted = centred((fmean(x for x, _ in near), fmean(y for _, y in near)), labels[hidden])
            spatial_index.put(
                hidden, Box(*spatial_index.free_position(wanted), *labels[hidden].size)
            )
        boxes = list(spatial_index.boxes.values())
        # In a small network, or one unrolled in time, the arrangement means more than size does.
        if not (MOST_IN_FULL < len(centres) <= len(self.model) and _wants_rows(boxes)):
            return Layout(labels, spatial_index.boxes)
        rows = rows_for(boxes, [link[:2] for link in moral_links(material)], _TIGHT, 1.9)
        boxes = row_boxes(rows, [label.size for label in labels], _TIGHT, 2.0)
        return Layout(labels, dict(enumerate(boxes)), tight=True)


def _wants_rows(boxes: Sequence[Box]) -> bool:
    """Whether the graph is too spread out to read whole, and small enough for rows to mend that."""
    scale = fitting_scale(Box.union(boxes), _SCREEN)
    return len(boxes) <= MOST_ROUTED and scale < _LEGIBLE_SCALE


def _as_on_canvas(lowered: Network, model: Network) -> Network:
    """Give nodes the positions of their cards. An earlier slice lies to the left, or above."""
    extent = Box.around(node.position for node in model.nodes if node.position)
    # The slices follow one another along their shorter side, so that arcs stay short.
    across, down = (
        (extent.width + _SLICE_GAPS[0], 0.0)
        if extent.width < extent.height
        else (0.0, extent.height + _SLICE_GAPS[1])
    )

    def moved(node: Node) -> Node:
        card, lag = model.get(node.variable.node_name), node.variable.lag
        if card is None or card.position is None or (card.position == node.position and not lag):
            return node
        x, y = card.position
        return replace(node, position=(x - lag * across, y - lag * down))

    return replace(lowered, nodes=tuple(map(moved, lowered.nodes)))


def _drawn_together(centres: list[Point], labels: list[Label]) -> list[Box]:
    """The canvas's arrangement, as much closer as names are smaller than cards."""
    for scale in _SCALES if len(centres) <= MOST_ROUTED else (1.0,):
        placed = zip(centres, labels, strict=False)
        boxes = [centred((x * scale, y * scale), label) for (x, y), label in placed]
        spatial_index, (across, down) = SpatialIndex(dict(enumerate(boxes))), _ROOM
        spaces = (Box(x - across, y - down, w + 2 * across, h + 2 * down) for x, y, w, h in boxes)
        if all(len(spatial_index.overlapping(space)) == 1 for space in spaces):
            break
    return boxes


def _onto_pill(box: Box, point: Point) -> Point:
    """The nearest point of the box's outline once its ends are rounded."""
    radius, y = box.height / 2, box.centre[1]
    x = min(max(point[0], box.x + radius), box.right - radius)
    share = radius / (math.dist(point, (x, y)) or radius)
    return x + (point[0] - x) * share, y + (point[1] - y) * share


def centred(centre: Point, label: Label) -> Box:
    width, height = label.size
    return Box(centre[0] - width / 2, centre[1] - height / 2, width, height)


MOST_TIDY = 60
"""A larger tree would be a ribbon, so its levels are wrapped like those of a network."""
_ASPECT = 1.45
_GAPS = {False: (54.0, 96.0), True: (30.0, TAG_WIDTH + 70)}
"""Between siblings and between levels, where the levels run down and where they run across."""


def tree_boxes(material: Material, sizes: Sequence[Point]) -> list[Box]:
    parents = spanning_forest(material.tree, centres(material.tree))
    if len(sizes) > MOST_TIDY:
        edges = [(parent, clique) for clique, parent in parents.items() if parent is not None]
        roomy = layered([(width + 60, height + 60) for width, height in sizes], edges)
        return [roomy[clique].grown(-30) for clique in range(len(sizes))]
    lines = max((len(tag_lines(text)) for text in material.separator_texts), default=1)
    layouts = [
        _tidy(parents, sizes, sideways, (lines - 1) * SMALL_LINE) for sideways in (False, True)
    ]
    return min(layouts, key=lambda boxes: _extent(Box.union(boxes)))


def _extent(bounds: Box) -> float:
    return max(bounds.width, bounds.height * _ASPECT)


def _tidy(
    parents: dict[int, int | None], sizes: Sequence[Point], sideways: bool, taller: float
) -> list[Box]:
    """Each parent midway over its children, and subtrees as close as their outlines allow.

    After Reingold and Tilford (1981). The separators' tags are `taller` than one line.
    """
    gap, level_gap = _GAPS[sideways]
    level_gap += 0 if sideways else taller
    children: dict[int | None, list[int]] = {}
    for clique, parent in parents.items():
        children.setdefault(parent, []).append(clique)

    def arrange(siblings: list[int]) -> list[dict[int, float]]:
        """For each level from theirs down, the middle of each clique, with theirs around 0."""
        levels: list[dict[int, float]] = []
        for clique in siblings:
            subtree = [{clique: 0.0}, *arrange(children.get(clique, []))]
            pairs = zip(levels, subtree, strict=False)
            shift = max((edge(old, 1) + gap - edge(new, -1) for old, new in pairs), default=0.0)
            levels += [{} for _ in subtree[len(levels) :]]
            for level, added in zip(levels, subtree, strict=False):
                level.update({each: offset + shift for each, offset in added.items()})
        middle = levels[0][siblings[-1]] / 2 if siblings else 0.0
        return [{each: offset - middle for each, offset in level.items()} for level in levels]

    def edge(level: dict[int, float], side: int) -> float:
        return side * max(
            side * offset + sizes[each][sideways] / 2 for each, offset in level.items()
        )

    levels = arrange(children[None])
    depths = [max(sizes[clique][not sideways] for clique in level) for level in levels]
    starts = accumulate((depth + level_gap for depth in depths), initial=0.0)
    boxes = {}
    for level, start, depth in zip(levels, starts, depths, strict=False):
        for clique, offset in level.items():
            x, y = (start + depth / 2, offset) if sideways else (offset, start + depth / 2)
            width, height = sizes[clique]
            boxes[clique] = Box(x - width / 2, y - height / 2, width, height)
    return [boxes[clique] for clique in range(len(sizes))]
