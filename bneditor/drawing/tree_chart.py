"""A decision tree: from left to right where there is room, and otherwise as an outline."""

import math
from collections.abc import Container, Iterator
from itertools import accumulate

from bneditor.analysis.accuracy import Accuracy
from bneditor.analysis.branches import Branch, Route
from bneditor.analysis.results import percent, utility
from bneditor.drawing.charts import MARGIN, TEXT_SIZE, Chart
from bneditor.drawing.colours import Colours
from bneditor.drawing.shapes import Box, Ellipse, Path, Rectangle, Shape, Text
from bneditor.drawing.text import elide, text_width
from bneditor.model.node import Point

MOST_ENDS = 40
"""A tree with more ends than this starts partly folded."""
_RADIUS, _SMALL, _WIDEST = 6, 11.0, 200
_TREE_ROW, _OUTLINE_ROW, _INDENT = 36, 21, 16


def first_folded(root: Branch) -> set[Route]:
    """Choose the forks to fold. Those of the best policy are opened first, nearest first."""
    folded, waiting, ends = set[Route](), [(False, 0, Route(), root)], 1
    while waiting:
        waiting.sort(key=lambda each: each[:3], reverse=True)
        rejected, depth, route, fork = waiting.pop()
        if route and ends + len(fork.branches) - 1 > MOST_ENDS:
            folded.add(route)
        else:
            ends += len(fork.branches) - 1
        waiting += [
            (rejected or _is_rejected(each), depth + 1, (*route, index), each)
            for index, each in enumerate(fork.branches)
            if each.branches
        ]
    return folded


def tree_chart(
    root: Branch,
    accuracy: Accuracy,
    colours: Colours,
    width: float = math.inf,
    folded: Container[Route] | None = None,
) -> Chart:
    """Lay out a tree. The chart's rows are the branches of `root.walk(folded)`."""
    folded = first_folded(root) if folded is None else folded
    shown = dict(root.walk(folded))
    with accuracy.applied():
        texts = {
            route: ("" if b.probability is None else percent(b.probability), utility(b.value))
            for route, b in shown.items()
        }
    rooms = [0.0] * (max(map(len, shown)) + 1)
    for route, branch in shown.items():
        label = min(text_width(branch.label, TEXT_SIZE, True), _WIDEST)
        room = max(label, text_width("   ".join(texts[route]), _SMALL)) + 2 * _RADIUS + 26
        rooms[len(route)] = max(rooms[len(route)], room)
    # Folding must not switch between the two looks, so the whole tree's depth decides.
    depth = max(len(route) for route, _ in root.walk())
    is_wide = rooms[0] + depth * (_WIDEST * 0.7) <= width and sum(rooms) + 2 * MARGIN <= width
    rows = _tree_rows(shown, rooms) if is_wide else _outline_rows(shown, width)
    points = {
        route: (box.right if is_wide else MARGIN + _RADIUS + _INDENT * len(route), box.centre[1])
        for route, box in rows.items()
    }
    shapes: list[Shape] = []
    # The best branches come last, to lie on top where lines are shared.
    for route, branch in sorted(shown.items(), key=lambda each: each[1].is_best):
        end = points[route]
        x, y = points[route[:-1]] if route else (end[0] - rooms[0] * is_wide, end[1])
        colour, weight = (colours.accent, 2.5) if branch.is_best else (colours.arc, 1)
        shapes.append(Path(((x, y), (x, end[1]), end), stroke=colour, stroke_width=weight))
    for route, branch in shown.items():
        shapes += _fork(branch, points[route], route in folded, colours)
        write = _over_and_under if is_wide else _in_line
        shapes += write(branch, *texts[route], rows[route], points[route], colours)
    # A click on a fork's sign belongs to the branch that leads to it.
    boxes = [box.moved((_RADIUS + 2) * is_wide, 0) for box in rows.values()]
    return Chart(shapes, max(box.bottom for box in boxes), rows=boxes)


def _is_rejected(branch: Branch) -> bool:
    return branch.is_option and not branch.is_best


def _tree_rows(shown: dict[Route, Branch], rooms: list[float]) -> dict[Route, Box]:
    """Each end has a line of its own, and a fork lies midway between its outer branches."""
    ends = [route for route in shown if (*route, 0) not in shown]
    tops = {route: float(index * _TREE_ROW) for index, route in enumerate(ends)}
    for route, branch in reversed(shown.items()):
        if route not in tops:
            tops[route] = (tops[*route, 0] + tops[*route, len(branch.branches) - 1]) / 2
    lefts = list(accumulate(rooms, initial=MARGIN - _RADIUS))
    return {r: Box(lefts[len(r)], tops[r], rooms[len(r)], _TREE_ROW) for r in shown}


def _outline_rows(shown: dict[Route, Branch], width: float) -> dict[Route, Box]:
    return {r: Box(0, index * _OUTLINE_ROW, width, _OUTLINE_ROW) for index, r in enumerate(shown)}


def _fork(branch: Branch, at: Point, is_folded: bool, colours: Colours) -> Iterator[Shape]:
    """A square for a decision, a circle for chance and a triangle for a payoff."""
    (x, y), size = at, _RADIUS
    box = Box(x - size, y - size, 2 * size, 2 * size)
    if not branch.branches:
        corners = (x - size + 1, y), (x + size - 2, y - size + 1), (x + size - 2, y + size - 1)
        yield Path(corners, closed=True, fill=colours.utility)
    elif branch.branches[0].is_option:
        yield Rectangle(box, 1, fill=colours.surface, stroke=colours.decision, stroke_width=1.5)
    else:
        yield Ellipse(box, fill=colours.surface, stroke=colours.muted, stroke_width=1.5)
    if branch.branches:
        yield Path(((x - 3, y), (x + 3, y)), stroke=colours.text if is_folded else colours.arc)
    if is_folded:
        yield Path(((x, y - 3), (x, y + 3)), stroke=colours.text)


def _label(branch: Branch, at: Point, room: float, colours: Colours) -> Text:
    colour = colours.muted if _is_rejected(branch) else colours.text
    text = elide(branch.label, room, TEXT_SIZE, branch.is_best)
    return Text(text, at, colour, TEXT_SIZE, branch.is_best)


def _over_and_under(
    branch: Branch, chance: str, value: str, row: Box, end: Point, colours: Colours
) -> Iterator[Shape]:
    left, right, y = row.x + _RADIUS + 6, end[0] - _RADIUS - 4, end[1]
    yield _label(branch, (left, y - 9), right - left, colours)
    yield Text(chance, (left, y + 9), colours.muted, _SMALL)
    yield Text(value, (right, y + 9), colours.text, _SMALL, branch.is_best, "end")


def _in_line(
    branch: Branch, chance: str, value: str, row: Box, end: Point, colours: Colours
) -> Iterator[Shape]:
    left, y = end[0] + _RADIUS + 5, end[1]
    worth = Text(value, (row.right - MARGIN, y), colours.text, TEXT_SIZE, branch.is_best, "end")
    right = min(worth.box.x - 8, row.right - 56)
    note = Text(
        "best" if branch.is_best else chance, (right, y), colours.muted, _SMALL, anchor="end"
    )
    yield from (_label(branch, (left, y), note.box.x - 6 - left, colours), note, worth)
