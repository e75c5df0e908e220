"""A graph set in rows, like justified text, so that its names stay legible on one screen."""

import math
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from bneditor.drawing.shapes import Box
from bneditor.model.node import Point
from bneditor.teaching.trees import Pair, adjacency

Rows = list[list[int]]

_ROUNDS = 30
_SWAP_ROUNDS = 3
_ALIKE = 30.0
"""Boxes change rows only if their widths are this near, so that the rows stay even."""


def rows_for(boxes: Sequence[Box], edges: Sequence[Pair], gaps: Point, aspect: float) -> Rows:
    """Start from the boxes' arrangement, and move each towards its neighbours while that helps.

    This is the barycentre heuristic of Sugiyama, Tagawa and Toda (1981), in both directions.
    """
    sizes, neighbours = [box[2:] for box in boxes], adjacency(len(boxes), edges)
    widths = [width + gaps[0] for width, _ in sizes]
    area = sum(width * (box.height + gaps[1]) for width, box in zip(widths, boxes, strict=True))
    count = max(round(sum(widths) / math.sqrt(area * aspect)), 1)
    wanted, tried = [box.centre for box in boxes], []
    for _ in range(_ROUNDS):
        rows = _dealt(wanted, widths, count)
        at = [box.centre for box in row_boxes(rows, sizes, gaps)]
        tried.append((sum(math.dist(at[one], at[other]) for one, other in edges), rows))
        wanted = [
            (
                fmean(at[each][0] for each in (node, *near)),
                fmean(at[each][1] for each in (node, *near)),
            )
            for node, near in enumerate(neighbours)
        ]
    rows = min(tried)[1]
    for _ in range(_SWAP_ROUNDS):
        rows = _swapped(rows, row_boxes(rows, sizes, gaps), neighbours)
    return rows


def _swapped(rows: Rows, boxes: Sequence[Box], neighbours: Sequence[Sequence[int]]) -> Rows:
    """Exchange every two boxes whose edges that shortens."""
    at, rows = [box.centre for box in boxes], [list(row) for row in rows]

    def reach(*nodes: int) -> float:
        return sum(math.dist(at[node], at[near]) for node in nodes for near in neighbours[node])

    slots = [(row, index) for row in rows for index in range(len(row))]
    for (row, index), (other_row, other_index) in combinations(slots, 2):
        one, other = row[index], other_row[other_index]
        if row is other_row or abs(boxes[one].width - boxes[other].width) <= _ALIKE:
            before = reach(one, other)
            at[one], at[other] = at[other], at[one]
            if reach(one, other) < before - 1:
                row[index], other_row[other_index] = other, one
            else:
                at[one], at[other] = at[other], at[one]
    return rows


def row_boxes(
    rows: Rows, sizes: Sequence[Point], gaps: Point, aspect: float = math.inf
) -> list[Box]:
    """Spread each row over the width of the longest, and the rows down to fill `aspect`."""
    filled = [sum(sizes[node][0] for node in row) for row in rows]
    width = max(used + gaps[0] * len(row) for used, row in zip(filled, rows, strict=True))
    heights = [max(sizes[node][1] for node in row) for row in rows]
    leading = max(gaps[1], (width / aspect - sum(heights)) / len(rows))
    boxes, y = {}, 0.0
    for row, used, height in zip(rows, filled, heights, strict=True):
        gap = (width - used) / len(row)
        x = gap / 2
        for node in row:
            boxes[node] = Box(x, y + (height - sizes[node][1]) / 2, *sizes[node])
            x += sizes[node][0] + gap
        y += height + leading
    return [boxes[node] for node in range(len(sizes))]


def _dealt(wanted: Sequence[Point], widths: Sequence[float], count: int) -> Rows:
    """Rows of about equal width, from the top down, and each from left to right."""
    rows: Rows = [[] for _ in range(count)]
    used, total = 0.0, sum(widths)
    for node in sorted(range(len(wanted)), key=lambda node: wanted[node][1]):
        rows[int((used + widths[node] / 2) / total * count)].append(node)
        used += widths[node]
    return [sorted(row, key=lambda node: wanted[node][0]) for row in rows if row]
