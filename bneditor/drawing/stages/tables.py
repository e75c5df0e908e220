"""A step's tables as shapes, packed into the room beside its graph."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, pairwise

from bneditor.drawing.colours import Colours
from bneditor.drawing.shapes import Box, Group, Path, Rectangle, Shape, Text
from bneditor.drawing.stages.geometry import fitting_scale
from bneditor.drawing.text import elide, text_width, wrap
from bneditor.teaching.steps import Stage, Step, Table

_SIZE = 13.0
_NOTE_SIZE = 11.0
_ROW = 19.0
_CAPTION = 22.0
_PADDING = 7.0
_GAP = 12.0
_WIDEST_CELL = 220.0
_WIDEST_STATE = 84.0
_MOST_COLUMNS = 3
_SHARES = {Stage.PROPAGATION: 0.5, Stage.ELIMINATION: 0.46, Stage.PEARL: 0.38}


def table_share(step: Step) -> float:
    """How much of the width the tables get. It is steady through a stage, so the graph is too."""
    if step.stage in (Stage.NETWORK, Stage.MORAL, Stage.TREE):
        return 0.4 if step.tables else 0.0
    return _SHARES.get(step.stage, 0.33)


def packed_tables(tables: Sequence[Table], room: Box, colours: Colours, most_scale: float) -> Group:
    """In reading order, in as many columns as lets them be largest."""
    blocks = [Group(tuple(_table_shapes(table, colours))) for table in tables]
    boxes = [block.box for block in blocks]
    splits = (
        (0, *breaks, len(blocks))
        for count in range(_MOST_COLUMNS)
        for breaks in combinations(range(1, len(blocks)), count)
    )

    def scale_of(placed: list[Box]) -> float:
        return min(fitting_scale(Box.union(placed), room[2:]), most_scale)

    best = max((_in_columns(boxes, split) for split in splits), key=scale_of)
    scale, extent = scale_of(best), Box.union(best)
    placed = (Group(block.shapes, box[:2]) for block, box in zip(blocks, best, strict=True))
    x, y = room.centre
    return Group(
        tuple(placed), (x - extent.width * scale / 2, y - extent.height * scale / 2), scale
    )


def _in_columns(boxes: list[Box], split: Sequence[int]) -> list[Box]:
    placed, x = [], 0.0
    for start, stop in pairwise(split):
        y = 0.0
        for box in boxes[start:stop]:
            placed.append(Box(x, y, box.right, box.bottom))
            y += box.bottom + _GAP
        x += max((box.right for box in boxes[start:stop]), default=0) + _GAP
    return placed


def _table_shapes(table: Table, colours: Colours) -> Iterator[Shape]:
    lines = [table.headings, *table.rows]
    crowded = table.labels > 2
    widths = [
        min(
            max(text_width(cell, _SIZE, True) for cell in column),
            _WIDEST_STATE if crowded and place < table.labels else _WIDEST_CELL,
        )
        + 2 * _PADDING
        for place, column in enumerate(zip(*lines, strict=True))
    ]
    edges = list(accumulate(widths, initial=0.0))
    width, foot = edges[-1], _CAPTION + len(lines) * _ROW
    caption = elide(table.title, max(width, _WIDEST_CELL), _SIZE, True)
    yield Text(caption, (1, _CAPTION * 0.45), colours.text, _SIZE, True)
    yield Rectangle(Box(0, _CAPTION, width, foot - _CAPTION), fill=colours.surface)
    for row, cells in enumerate(lines):
        top, stressed = _CAPTION + row * _ROW, row - 1 in table.stressed
        if stressed or not row:
            fill = colours.accent_soft if stressed else colours.track
            yield Rectangle(Box(0, top, width, _ROW), fill=fill)
        for column, cell in enumerate(cells):
            text, y = elide(cell, widths[column] - _PADDING, _SIZE, True), top + _ROW / 2
            ink = colours.muted if not row or cell == "0" else colours.text
            if column < table.labels:
                yield Text(text, (edges[column] + _PADDING, y), ink, _SIZE, stressed)
            else:
                yield Text(text, (edges[column + 1] - _PADDING, y), ink, _SIZE, stressed, "end")
    if 0 < table.labels < len(widths):
        yield Path(
            ((edges[table.labels], _CAPTION), (edges[table.labels], foot)), stroke=colours.border
        )
    yield Rectangle(Box(0, _CAPTION, width, foot - _CAPTION), stroke=colours.border)
    for row, line in enumerate(wrap(table.note, max(width, 160), _NOTE_SIZE)):
        yield Text(line, (1, foot + 11 + row * 14), colours.muted, _NOTE_SIZE)
