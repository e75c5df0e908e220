"""How the marks of an overlay look, on the canvas and in pictures."""

from collections.abc import Iterator
from dataclasses import replace

from bneditor.analysis.overlay import ArcMark, NodeMark
from bneditor.drawing.arcs import ArcState, Route, arc_shapes
from bneditor.drawing.card_contents import CardContents
from bneditor.drawing.cards import RADIUS, row_boxes
from bneditor.drawing.colours import Colours
from bneditor.drawing.shapes import Box, Path, Rectangle, Shape, Text, mix
from bneditor.drawing.text import elide
from bneditor.model.node import Node, Point

_THINNEST, _THICKEST = 0.4, 6.0
"""In usual widths of an arc."""


def ring(box: Box, colour: str, weight: float = 1.0, radius: float = RADIUS) -> Rectangle:
    return Rectangle(
        box.grown(2 * weight), radius + 2 * weight, stroke=colour, stroke_width=2 * weight
    )


def pill(text: str, at: Point, fill: str, ink: str, scale: float = 1.0) -> list[Shape]:
    """A label on a rounded background, centred on `at`."""
    size = round(11 * scale)
    label = Text(elide(text, 44 * size, size, True), at, ink, size, True, "middle")
    x, y, width, height = label.box.grown(3 * scale)
    return [Rectangle(Box(x - size / 2, y, width + size, height), size, fill=fill), label]


def shapes_round_card(
    card: Box, mark: NodeMark, colours: Colours, weight: float = 1.0
) -> list[Shape]:
    colour = getattr(colours, mark.tone or "muted")
    shapes: list[Shape] = [ring(card, colour, weight)] if mark.tone else []
    if mark.caption:
        # At the foot, where it hides no arrow head.
        at = card.centre[0], card.bottom + 4 * weight
        shapes += pill(mark.caption, at, colour, colours.surface, weight)
    return shapes


def shapes_on_bars(
    node: Node, contents: CardContents, mark: NodeMark, colours: Colours
) -> Iterator[Shape]:
    """The changes and intervals that go over a card's bars, under their text."""
    if contents.probabilities is None or contents.stale:
        return
    for states, (x, y, width, height) in zip(contents.rows, row_boxes(node), strict=False):
        if mark.baseline:
            then = sum(mark.baseline[state] for state in states)
            now = sum(contents.probabilities[state] for state in states)
            fill = mix(colours.surface, colours.success if now > then else colours.error, 0.4)
            moved = Box(x + width * min(then, now), y + 1, width * abs(now - then), height - 2)
            yield Rectangle(moved, 2, fill=fill)
        if mark.intervals and len(states) == 1:
            low, high = (x + width * end for end in mark.intervals[states[0]])
            foot = y + height - 1.5
            if high - low > 1e-6:
                band = Box(low, y + 1, high - low, height - 2)
                yield Rectangle(band, fill=colours.accent, opacity=0.16)
                points = (low, foot - 3), (low, foot), (high, foot), (high, foot - 3)
                yield Path(points, stroke=colours.accent, stroke_width=1.5)


def arc_weight(mark: ArcMark) -> float:
    return 1.0 if mark.strength is None else _THINNEST + (_THICKEST - _THINNEST) * mark.strength


def marked_arc_shapes(
    route: Route,
    state: ArcState,
    mark: ArcMark,
    colours: Colours,
    tone: str = "",
    weight: float = 1,
) -> list[Path]:
    """An arc as its mark says. `tone` colours it if the mark doesn't."""
    tone = mark.tone or tone
    colour = getattr(colours, tone) if tone else ""
    line, *head = arc_shapes(route, state, colours, colour, weight * arc_weight(mark))
    line = replace(line, dashed=line.dashed or mark.dashed)
    return [line, *head] if mark.directed else [replace(line, points=route)]
