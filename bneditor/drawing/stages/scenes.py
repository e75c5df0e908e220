"""A scene as shapes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from bneditor.drawing.arcs import Route
from bneditor.drawing.colours import LIGHT, Colours
from bneditor.drawing.shapes import Box, Path, Picture, Rectangle, Shape, Text, mix
from bneditor.drawing.stages.faces import (
    HEADING,
    MOST_TABLES,
    NAME_SIZE,
    PADDING,
    SMALL_LINE,
    SMALL_SIZE,
)
from bneditor.drawing.stages.geometry import hull
from bneditor.drawing.stages.links import label_shapes, line_shapes, message_shapes, tag
from bneditor.drawing.stages.sheets import Sheet, Sheets
from bneditor.drawing.text import elide
from bneditor.teaching.lesson import clique_name
from bneditor.teaching.steps import Hull, Mark, Message, Scene
from bneditor.teaching.wording import shortened

_LEAST_SCALE_FOR_TEXT = 0.28
_THINNEST_SCALE = 0.4
"""Lines keep the width on the screen that they have at this scale."""
_LAYERS = {Mark.FAINT: 0, Mark.PLAIN: 1, Mark.INVOLVED: 2, Mark.CURRENT: 3}


def scene_picture(
    scene: Scene, sheets: Sheets, colours: Colours = LIGHT, selected: Collection[int] = ()
) -> Picture:
    """The whole graph, alone."""
    bounds = sheets.of(scene).bounds
    shapes = Sketch(scene, sheets, colours, selected, bounds).shapes()
    return Picture(tuple(shapes), bounds, colours.surface, sheets.network.name)


def movements(scene: Scene, sheet: Sheet) -> list[Route]:
    """The ways along which something happens in this step: its message, or else its new edges."""
    sent = [message[:2] for message in scene.messages if message.mark is Mark.CURRENT]
    pairs = sent or [link[:2] for link in scene.links if link.mark is Mark.CURRENT]
    return [sheet.route(*pair) for pair in pairs[:100]]


def hull_outline(each: Hull, sheet: Sheet) -> Route:
    # Neighbouring cliques share nodes, so their outlines keep different distances.
    margin = 7.0 if each.clique is None else 11.0 + 4 * (each.clique % 4)
    return hull((sheet.boxes[variable] for variable in each.variables), margin)


@dataclass(frozen=True)
class Sketch:
    """The part of a scene that lies in `window`, in as much detail as `scale` can show."""

    scene: Scene
    sheets: Sheets
    colours: Colours
    selected: Collection[int]
    window: Box
    scale: float = 1.0

    @property
    def _sheet(self) -> Sheet:
        return self.sheets.of(self.scene)

    @property
    def _weight(self) -> float:
        return max(1.0, _THINNEST_SCALE / self.scale)

    def shapes(self) -> Iterator[Shape]:
        scene, sheet, colours, weight = self.scene, self._sheet, self.colours, self._weight
        nodes = sorted(sheet.board.overlapping(self.window.grown(40)))
        links = sorted(scene.links, key=lambda link: _LAYERS[link.mark])
        routes = [(link, sheet.route(*link[:2])) for link in links if self._in_sight(*link[:2])]
        lit = self._lit()
        for each in scene.hulls:
            yield from self._hull(each)
        for link, route in routes:
            if scene.of_cliques and link.mark is not Mark.FAINT and self._carries(*link[:2]):
                yield Path(route, stroke=colours.finding_soft, stroke_width=10 * weight)
            yield from line_shapes(link, route, colours, weight)
        for node in lit.intersection(nodes):
            halo = sheet.boxes[node].grown(6 * weight)
            yield Rectangle(
                halo, 14 if scene.of_cliques else halo.height, fill=colours.finding_soft
            )
        yield from map(self._body, nodes)
        if self.scale < _LEAST_SCALE_FOR_TEXT:
            return
        for link, route in routes:
            yield from label_shapes(link, route, colours)
        for message in scene.messages:
            if self._in_sight(*message[:2]):
                yield from message_shapes(
                    message, sheet.route(*message[:2]), self._place(message), colours
                )
        for node in nodes:
            yield from self._writing(node)
            yield from self._tags(node)
        yield from self._hull_names()

    def _in_sight(self, start: int, end: int) -> bool:
        (x1, y1, w1, h1), (x2, y2, w2, h2) = self._sheet.boxes[start], self._sheet.boxes[end]
        x, y, width, height = self.window
        return (min(x1, x2) < x + width and max(x1 + w1, x2 + w2) > x) and (
            min(y1, y2) < y + height and max(y1 + h1, y2 + h2) > y
        )

    def _place(self, message: Message) -> float:
        """In a tree the separator is midway, so messages go where fewer edges meet."""
        if not self.scene.of_cliques:
            return 0.45
        tree, (sender, receiver) = self.sheets.lesson.tree, message[:2]
        return float((len(tree[sender]), sender) > (len(tree[receiver]), receiver))

    def _lit(self) -> set[int]:
        if not self.scene.of_cliques:
            return set(self.selected)
        return {c for variable in self.selected for c in self.sheets.lesson.holders[variable]}

    def _carries(self, clique: int, other: int) -> bool:
        lesson = self.sheets.lesson
        return bool(self.selected) and any(v in self.selected for v in lesson.shared(clique, other))

    def _hull_colour(self, each: Hull) -> str:
        colours = self.colours
        return colours.accent if each.clique is None else colours.series[each.clique % 6]

    def _hull(self, each: Hull) -> Iterator[Shape]:
        outline, colour = hull_outline(each, self._sheet), self._hull_colour(each)
        strength = {Mark.CURRENT: 1.0, Mark.INVOLVED: 0.7}.get(each.mark, 0.3)
        yield Path(outline, True, fill=colour, opacity=0.15 * strength)
        yield Path(outline, True, stroke=colour, stroke_width=1.8 * self._weight, opacity=strength)

    def _hull_names(self) -> Iterator[Shape]:
        """Each where its outline is furthest from the nodes and from the other outlines' names."""
        boxes = self._sheet.boxes
        taken: list[complex] = []
        for each in self.scene.hulls:
            if each.clique is not None:
                outline = [complex(*point) for point in hull_outline(each, self._sheet)]
                sides = [
                    (a + b) / 2 for a, b in zip(outline, outline[1:] + outline[:1], strict=True)
                ]
                near = self._sheet.board.overlapping(Box.union(boxes[v] for v in each.variables))
                others = taken + [complex(*boxes[node].centre) for node in near]
                place = max(sides, key=lambda side: min(abs(side - other) for other in others))
                taken.append(place)
                colour, at = self._hull_colour(each), (place.real, place.imag)
                fill = mix(self.colours.surface, colour, 0.25)
                yield from tag(clique_name(each.clique), at, fill, colour, self.colours.text)

    def _body(self, node: int) -> Rectangle:
        colours, box, of_cliques = self.colours, self._sheet.boxes[node], self.scene.of_cliques
        fill, stroke, width = {
            Mark.PLAIN: (colours.surface, colours.arc, 1.3),
            Mark.FAINT: (colours.canvas, colours.border, 1.3),
            Mark.INVOLVED: (colours.accent_soft, colours.accent, 1.8),
            Mark.CURRENT: (colours.accent, colours.accent, 1.8),
        }[self._mark(node)]
        return Rectangle(
            box,
            9 if of_cliques else box.height / 2,
            fill=fill,
            stroke=stroke,
            stroke_width=width * self._weight * (3 if self._weight > 1 and width > 1.5 else 1),
            dashed=not of_cliques and node >= len(self.sheets.network),
        )

    def _writing(self, node: int) -> Iterator[Shape]:
        colours, box, face = self.colours, self._sheet.boxes[node], self._sheet.faces[node]
        ink, small_ink = {
            Mark.CURRENT: (colours.on_accent, colours.on_accent),
            Mark.FAINT: (colours.arc, colours.arc),
        }.get(self._mark(node), (colours.text, colours.muted))
        middle, tables = box.centre[0], shortened(self.scene.tables.get(node, ()), MOST_TABLES)
        # Until a clique has its tables, what it does show sits in its middle.
        top = box.y + (face.table_lines - len(tables)) * SMALL_LINE / 2
        if face.heading:
            yield Text(
                face.heading, (middle, top + HEADING * 0.58), small_ink, SMALL_SIZE, anchor="middle"
            )
        for word in face.words:
            place, lit = word.box.moved(box.x, top), face.heading and word.variable in self.selected
            if lit:
                yield Rectangle(place, 4, fill=colours.finding_soft)
            yield Text(
                word.text, place.centre, colours.text if lit else ink, NAME_SIZE, True, "middle"
            )
        for row, name in enumerate(tables):
            at = middle, top + face.words[-1].box.bottom + (row + 0.55) * SMALL_LINE
            text = elide(name, box.width - PADDING, SMALL_SIZE)
            yield Text(text, at, small_ink, SMALL_SIZE, anchor="middle")

    def _tags(self, node: int) -> Iterator[Shape]:
        colours, box = self.colours, self._sheet.boxes[node]
        if score := self.scene.scores.get(node):
            at = box.right - 4, box.y - 3
            yield from tag(score, at, colours.track, colours.arc, colours.text)
        if finding := self.scene.findings.get(node):
            at = box.centre[0], box.bottom + 5
            yield from tag(finding, at, colours.finding_soft, colours.finding, colours.text)

    def _mark(self, node: int) -> Mark:
        return self.scene.marks.get(node, Mark.PLAIN)
