"""How an arc meets its cards, and how it looks."""

import math
from collections.abc import Sequence
from enum import Enum
from itertools import pairwise

from bneditor.drawing.colours import Colours
from bneditor.drawing.shapes import Box, Path
from bneditor.model.network import Network
from bneditor.model.node import Node, Point
from bneditor.model.sources import Subject
from bneditor.model.variable import Kind

Route = tuple[Point, ...]

ARROW_LENGTH = 10.0
ARC_WIDTH = 1.5


class ArcState(Enum):
    """Each value is the sentence that explains the arc's look."""

    PLAIN = ""
    IDLE = "Dashed: it has no effect yet. Edit the child's table or formula to give it one."
    CITED = "The diamond says that it has a source."
    CUT = "Faded: an intervention cuts it."
    INFORMATION = "Dashed: this is known when the decision is made, and at all later ones."


def arc_state(network: Network, parent: str, child: Node) -> ArcState:
    """How the arc from `parent` should look. One that is only proposed is plain."""
    if parent not in child.parents:
        return ArcState.PLAIN
    if child.name in network.interventions:
        return ArcState.CUT
    if child.kind is Kind.DECISION:
        return ArcState.INFORMATION
    member = child.cpd.family[child.parents.index(parent)]
    tables = (each for each in child.cpds if member in each.family)
    idle = all(each.family.index(member) in each.idle_parents for each in tables)
    return ArcState.IDLE if idle else plain_state(child, parent)


def plain_state(child: Node, parent: str) -> ArcState:
    return ArcState.CITED if Subject(parent=parent) in child.sources else ArcState.PLAIN


def edge_point(box: Box, towards: Point) -> Point:
    """Where the line from the middle of `box` to a point crosses its edge."""
    x, y = box.centre
    dx, dy = towards[0] - x, towards[1] - y
    reach = max(abs(dx) / (box.width / 2 or 1e-9), abs(dy) / (box.height / 2 or 1e-9))
    return (x + dx / reach, y + dy / reach) if reach else (x, y)


def straight_route(tail: Box, head: Box) -> Route:
    if tail == head:
        x, y = tail.right, tail.centre[1]
        turns = (math.pi * (step / 8 - 1) * 0.8 for step in range(17))
        return tuple((x + 13 + 16 * math.cos(t), y + 16 * math.sin(t)) for t in turns)
    return edge_point(tail, head.centre), edge_point(head, tail.centre)


def arrow_head(points: Sequence[Point], length: float = ARROW_LENGTH) -> Route:
    """The triangle whose tip is the last point: a wing, the tip, the other wing."""
    tip = x, y = points[-1]
    before = next((p for p in reversed(points) if math.dist(p, tip) >= length), points[0])
    scale = length / (math.dist(before, tip) or 1)
    dx, dy = (before[0] - x) * scale, (before[1] - y) * scale
    return (x + dx - 0.4 * dy, y + dy + 0.4 * dx), tip, (x + dx + 0.4 * dy, y + dy - 0.4 * dx)


def arc_shapes(
    route: Route, state: ArcState, colours: Colours, colour: str = "", weight: float = 1.0
) -> list[Path]:
    """The line, the arrow head, and any mark of a source. `weight` thickens the first two."""
    colour = colour or (colours.decision if state is ArcState.INFORMATION else colours.arc)
    opacity = 0.3 if state is ArcState.CUT else 1.0
    length = ARROW_LENGTH * math.sqrt(weight)
    head = (x1, y1), tip, (x2, y2) = arrow_head(route, length)
    line = [route[0], *(p for p in route[1:] if math.dist(p, tip) >= length)]
    line.append(((x1 + x2) / 2, (y1 + y2) / 2))
    width, dashed = ARC_WIDTH * weight, state in (ArcState.IDLE, ArcState.INFORMATION)
    shapes = [
        Path(tuple(line), stroke=colour, stroke_width=width, dashed=dashed, opacity=opacity),
        Path(head, True, fill=colour, opacity=opacity),
    ]
    if state is ArcState.CITED:
        start, end = (complex(*route[(len(route) - n) // 2]) for n in (2, 0))
        corners = ((start + end) / 2 + 5 * 1j**turn for turn in range(4))
        shapes.append(Path(tuple((at.real, at.imag) for at in corners), True, fill=colour))
    return shapes


def distance_to(route: Route, point: Point) -> float:
    def to_segment(start: complex, end: complex) -> float:
        along = min(max((-start / (end - start)).real, 0), 1) if end != start else 0
        return abs(start + along * (end - start))

    corners = [complex(*corner) - complex(*point) for corner in route]
    return min(to_segment(start, end) for start, end in pairwise(corners))
