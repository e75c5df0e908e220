"""A scene as shapes: which part to show, and how its action stays legible on a large graph."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from bneditor.drawing.arcs import Route
from bneditor.drawing.colours import LIGHT, Colours
from bneditor.drawing.picture import Picture
from bneditor.drawing.shapes import Box, Group, Path, Rectangle, Shape, Text
from bneditor.drawing.spatial_index import SpatialIndex
from bneditor.drawing.stages.geometry import along, fitting_scale, length, window_on
from bneditor.drawing.stages.hulls import hull_names, hull_shapes
from bneditor.drawing.stages.labels import (
    HEADING,
    HEADING_SIZE,
    NAME_SIZE,
    SMALL_LINE,
    SMALL_SIZE,
    table_lines,
    tag_lines,
)
from bneditor.drawing.stages.layout import Layout, Layouts, centred
from bneditor.drawing.stages.links import label_shapes, line_shapes, message_shapes, tag
from bneditor.model.node import Point
from bneditor.teaching.material import Material
from bneditor.teaching.steps import Added, Link, Mark, Message, Scene

_LEAST_SCALE_FOR_TEXT = 0.28
_LABEL_SHARES = (0.5, 0.36, 0.64, 0.24, 0.76)
_LAYERS = {Mark.FAINT: 0, Mark.PLAIN: 1, Mark.INVOLVED: 2, Mark.CURRENT: 3}


@dataclass(frozen=True)
class SceneShapes:
    """The part of a scene that lies in `window`, in as much detail as `scale` can show."""

    scene: Scene
    material: Material
    layout: Layout
    colours: Colours
    selected: Collection[int]
    window: Box
    scale: float = 1.0

    @property
    def _weight(self) -> float:
        """Lines thicken as the scale falls, so that they stay visible."""
        return max(1.0, (0.22 if self.layout.crowded else 0.4) / self.scale)

    def shapes(self) -> Iterator[Shape]:
        scene, layout, colours, weight = self.scene, self.layout, self.colours, self._weight
        nodes = sorted(layout.spatial_index.overlapping(self.window.grown(40)))
        links = sorted(scene.links, key=lambda link: _LAYERS[link.mark])
        routes = [(link, layout.route(*link[:2])) for link in links if self._in_sight(*link[:2])]
        yield from hull_shapes(scene.hulls, layout, colours, weight)
        for link, route in routes:
            if scene.of_cliques and link.mark is not Mark.FAINT and self._carries(*link[:2]):
                yield Path(route, stroke=colours.finding_soft, stroke_width=10 * weight)
            yield from line_shapes(link, route, colours, weight)
        for node in self._lit().intersection(nodes):
            halo = layout.boxes[node].grown(6 * weight)
            radius = 14 if scene.of_cliques else halo.height
            yield Rectangle(halo, radius, fill=colours.finding_soft)
        yield from map(self._body, nodes)
        if self.scale < _LEAST_SCALE_FOR_TEXT and layout.crowded:
            return
        yield from self._labels(routes)
        for message in scene.messages:
            if self._in_sight(*message[:2]):
                route = layout.route(*message[:2])
                yield from message_shapes(message, route, self._message_share(message), colours)
        for node in nodes:
            yield from self._writing(node)
            yield from self._tags(node)
        yield from hull_names(scene.hulls, layout, colours)

    def _labels(self, routes: list[tuple[Link, Route]]) -> Iterator[Shape]:
        """Each as near the middle of its edge as nodes and more important labels allow."""
        taken = SpatialIndex()
        for link, route in reversed(routes):
            if link.label or (link.added is Added.FILL_IN and link.mark is not Mark.FAINT):
                yield from self._label(link, route, taken)

    def _label(self, link: Link, route: Route, taken: SpatialIndex) -> list[Shape]:
        # An edge bends to pass a node, and halfway it crosses that node's own edges.
        shares = _LABEL_SHARES[1:] if len(route) > 2 else _LABEL_SHARES
        spots = [along(route, length(route) * share) for share in shares]
        for spot in spots[: 1 if self.layout.crowded else None]:
            shapes = label_shapes(link, spot, self.colours)
            box = Box.union(shape.box for shape in shapes)
            if not (
                taken.overlapping(box.grown(2))
                or self.layout.spatial_index.overlapping(box.grown(-5))
            ):
                taken.put(len(taken.boxes), box)
                return shapes
        spare = self.layout.crowded or (self.layout.tight and link.label)
        return [] if spare else label_shapes(link, spots[0], self.colours)

    def _in_sight(self, start: int, end: int) -> bool:
        boxes, (x, y, width, height) = self.layout.boxes, self.window
        if start not in boxes or end not in boxes:
            return False
        (x1, y1, w1, h1), (x2, y2, w2, h2) = boxes[start], boxes[end]
        return (min(x1, x2) < x + width and max(x1 + w1, x2 + w2) > x) and (
            min(y1, y2) < y + height and max(y1 + h1, y2 + h2) > y
        )

    def _message_share(self, message: Message) -> float:
        """In a tree the separator is midway, so messages go where fewer edges meet."""
        if not self.scene.of_cliques:
            return 0.45
        tree, (sender, receiver) = self.material.tree, message[:2]
        return float((len(tree[sender]), sender) > (len(tree[receiver]), receiver))

    def _lit(self) -> set[int]:
        if not self.scene.of_cliques:
            return set() if self.scene.vertices else set(self.selected)
        return {c for variable in self.selected for c in self.material.cliques_of[variable]}

    def _carries(self, clique: int, other: int) -> bool:
        material = self.material
        return bool(self.selected) and any(
            v in self.selected for v in material.shared(clique, other)
        )

    def _body(self, node: int) -> Rectangle:
        colours, box, of_cliques = self.colours, self.layout.boxes[node], self.scene.of_cliques
        vertices = self.scene.vertices
        fill, stroke, width = {
            Mark.PLAIN: (colours.surface, colours.arc, 1.3),
            Mark.FAINT: (colours.canvas, colours.border, 1.3),
            Mark.INVOLVED: (colours.accent_soft, colours.accent, 1.8),
            Mark.CURRENT: (colours.accent, colours.accent, 1.8),
        }[self._mark(node)]
        return Rectangle(
            box,
            9 if of_cliques else 3 if vertices and vertices[node].boxed else box.height / 2,
            fill=fill,
            stroke=stroke,
            stroke_width=width * self._weight * (3 if self._weight > 1 and width > 1.5 else 1),
            dashed=not (of_cliques or vertices) and node >= len(self.material.network),
        )

    def _writing(self, node: int) -> Iterator[Shape]:
        colours, box, label = self.colours, self.layout.boxes[node], self.layout.labels[node]
        ink, small_ink = {
            Mark.CURRENT: (colours.on_accent, colours.on_accent),
            Mark.FAINT: (colours.arc, colours.arc),
        }.get(self._mark(node), (colours.text, colours.muted))
        middle, tables = box.centre[0], table_lines(self.scene.tables.get(node, ()), box.width)
        tables = tables[: label.table_lines]
        # Until a clique has its tables, what it does show sits in its middle.
        top = box.y + (label.table_lines - len(tables)) * SMALL_LINE / 2
        if label.heading:
            yield Text(
                label.heading,
                (middle, top + HEADING * 0.58),
                small_ink,
                HEADING_SIZE,
                anchor="middle",
            )
        for word in label.words:
            area, lit = (
                word.box.moved(box.x, top),
                label.of_clique and word.variable in self.selected,
            )
            if lit:
                yield Rectangle(area, 4, fill=colours.finding_soft)
            yield Text(
                word.text, area.centre, colours.text if lit else ink, NAME_SIZE, True, "middle"
            )
        for row, name in enumerate(tables):
            at = middle, top + label.words[-1].box.bottom + (row + 0.55) * SMALL_LINE
            yield Text(name, at, small_ink, SMALL_SIZE, anchor="middle")

    def _tags(self, node: int) -> Iterator[Shape]:
        colours, box = self.colours, self.layout.boxes[node]
        if score := self.scene.scores.get(node):
            at = box.right - 4, box.y - 3
            yield from tag(score, at, colours.track, colours.arc, colours.text)
        if finding := self.scene.findings.get(node):
            at = box.centre[0], box.bottom + len(tag_lines(finding)) * SMALL_LINE / 2 - 1
            yield from tag(finding, at, colours.finding_soft, colours.finding, colours.text)

    def _mark(self, node: int) -> Mark:
        return self.scene.marks.get(node, Mark.PLAIN)


_LEGIBLE_SCALE = 0.5
_CLOSE_UP_SCALE = 0.75
_CLOSE_UP_MARGIN = 30.0
_MOST_MAGNIFIED = 16
_MOST_MOVEMENTS = 100


class Magnifier(NamedTuple):
    """The nodes that a step is about, at their positions but larger than the rest."""

    layout: Layout
    power: float
    """Its layout is drawn this many times larger than the whole one."""


def scene_picture(
    scene: Scene, layouts: Layouts, colours: Colours = LIGHT, selected: Collection[int] = ()
) -> Picture:
    """The whole graph, alone."""
    layout = layouts.of(scene)
    shapes = SceneShapes(scene, layouts.material, layout, colours, selected, layout.bounds).shapes()
    return Picture(tuple(shapes), layout.bounds, colours.surface, layouts.model.name)


def whole(layout: Layout, size: Point, most_scale: float) -> Box:
    return window_on(
        layout.bounds.centre, min(fitting_scale(layout.bounds, size), most_scale), size
    )


def framing(scene: Scene, layout: Layout, size: Point, most_scale: float) -> Box:
    """All of the layout if that is legible, or else the part where the step happens."""
    if fitting_scale(layout.bounds, size) >= _LEGIBLE_SCALE or not scene.focus:
        return whole(layout, size, most_scale)
    boxes = [layout.boxes[node] for node in scene.focus]
    action = Box.around(box.centre for box in boxes)
    # The outermost nodes need room at the size at which they will be drawn.
    width, height = (
        max(side - (max(box[axis] for box in boxes) + 60) * _CLOSE_UP_SCALE, side / 3)
        for axis, side in enumerate(size, 2)
    )
    window = window_on(
        action.centre, min(fitting_scale(action, (width, height)), _CLOSE_UP_SCALE), size
    )
    # Near the graph's edge, slide inwards rather than show empty paper.
    (left, top, _, _), bounds = window, layout.bounds.grown(_CLOSE_UP_MARGIN)
    x = sorted([left, bounds.x, bounds.right - window.width])[1]
    y = sorted([top, bounds.y, bounds.bottom - window.height])[1]
    return window.moved(x - left, y - top) if not layout.crowded else window


def magnifier_for(scene: Scene, layout: Layout, scale: float) -> Magnifier | None:
    """None where the nodes are legible as they are, or are too many to magnify."""
    focus = scene.focus
    if not 0 < len(focus) <= _MOST_MAGNIFIED or (scale >= _LEGIBLE_SCALE and not layout.crowded):
        return None
    power, spatial_index = (
        max((0.6 if len(focus) > 4 else _CLOSE_UP_SCALE) / scale, 1.0),
        SpatialIndex(),
    )
    for node in sorted(focus, key=lambda node: scene.marks[node] is not Mark.CURRENT):
        x, y = layout.boxes[node].centre
        wanted = centred((x / power, y / power), layout.labels[node])
        spatial_index.put(node, _free_near(spatial_index, wanted) if power > 1 else wanted)
    behind = {node: Box(*(side / power for side in box)) for node, box in layout.boxes.items()}
    return Magnifier(Layout(layout.labels, spatial_index.boxes, behind), power)


def _free_near(spatial_index: SpatialIndex, wanted: Box) -> Box:
    """Names are wide and low, so it is up or down that a free spot is nearest."""
    steps = sorted(range(-4 * _MOST_MAGNIFIED, 4 * _MOST_MAGNIFIED), key=abs)
    spots = (wanted.moved(0, step * wanted.height / 2) for step in steps)
    return next((box for box in spots if not spatial_index.overlapping(box.grown(12))), wanted)


def magnified(drawing: SceneShapes, paper: str) -> Iterator[Shape]:
    """Under a magnifier, the rest of the graph fades into the `paper`."""
    scene, window = drawing.scene, drawing.window
    magnifier = magnifier_for(scene, drawing.layout, drawing.scale)
    if magnifier is None:
        yield from drawing.shapes()
        return
    links = [link for link in scene.links if link.mark not in (Mark.CURRENT, Mark.INVOLVED)]
    yield from replace(drawing, scene=replace(scene, links=links, hulls=())).shapes()
    yield Rectangle(window.grown(window.width), fill=paper, opacity=0.62)
    hulls = [hull for hull in scene.hulls if set(hull.variables) <= magnifier.layout.boxes.keys()]
    close_up = replace(
        drawing,
        scene=replace(scene, hulls=hulls),
        layout=magnifier.layout,
        window=magnifier.layout.bounds,
        scale=1.0,
    )
    yield Group(tuple(close_up.shapes()), scale=magnifier.power)


def movements(scene: Scene, layout: Layout) -> list[Route]:
    """The ways along which something happens in this step: its message, or else its new edges."""
    sent = [message[:2] for message in scene.messages if message.mark is Mark.CURRENT]
    pairs = sent or [link[:2] for link in scene.links if link.mark is Mark.CURRENT]
    return [layout.route(*pair) for pair in pairs[:_MOST_MOVEMENTS]]


def picked(
    scene: Scene, layout: Layout, scale: float, point: Point
) -> tuple[int | None, int | None]:
    """The node that is drawn at a point, and the variable whose name is there."""
    if magnifier := magnifier_for(scene, layout, scale):
        within = point[0] / magnifier.power, point[1] / magnifier.power
        if magnifier.layout.node_at(within) is not None:
            layout, point = magnifier.layout, within
    return layout.node_at(point), layout.variable_at(point)
