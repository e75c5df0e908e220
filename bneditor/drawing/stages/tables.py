"""A step's tables as shapes, packed into the room beside its graph."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, combinations, pairwise

from bneditor.analysis.plots import Plot
from bneditor.drawing.colours import Colours
from bneditor.drawing.line_chart import line_chart
from bneditor.drawing.shapes import Box, Group, Path, Rectangle, Shape, Text
from bneditor.drawing.stages.geometry import fitting_scale
from bneditor.drawing.text import text_width, wrap
from bneditor.teaching.steps import Stage, Step, Table

_SIZE = 13.0
_NOTE_SIZE = 11.0
_ROW = 19.0
_LINE = 15.0
_CAPTION = 22.0
_PADDING = 7.0
_GAP = 12.0
_WIDEST_CELL = 280.0
_WIDEST_STATE = 130.0
_MOST_COLUMNS = 3
_SHARES: dict[str, float] = {Stage.TRIANGULATED: 0.33, Stage.CLIQUES: 0.33, Stage.ELIMINATION: 0.46}
_PLOT_SIZE = 380, 220


def table_share(step: Step) -> float:
    """How much of the width the tables get. It is steady through a stage, so the graph is too."""
    if step.stage in (Stage.NETWORK, Stage.MORAL, Stage.TREE):
        return 0.45 if step.tables else 0.0
    return _SHARES.get(step.stage, 0.5)


def packed_tables(
    tables: Sequence[Table | Plot], room: Box, colours: Colours, most_scale: float
) -> Group:
    """In reading order, in as many columns as lets them be largest."""
    blocks = [Group(tuple(_block_shapes(table, colours))) for table in tables]
    boxes = [block.box for block in blocks]
    splits = (
        (0, *breaks, len(blocks))
        for count in range(_MOST_COLUMNS)
        for breaks in combinations(range(1, len(blocks)), count)
    )

    def scale_of(placed: list[Box]) -> float:
        return min(fitting_scale(Box.union(placed), room[2:]), most_scale)

    layouts = [_in_columns(boxes, split) for split in splits]
    best = max(layouts, key=lambda placed: (scale_of(placed), -Box.union(placed).height))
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


def _block_shapes(block: Table | Plot, colours: Colours) -> Iterable[Shape]:
    if isinstance(block, Table):
        return _table_shapes(block, colours)
    paper = Rectangle(Box(0, 0, *_PLOT_SIZE), fill=colours.surface)
    return [paper, *line_chart(block, *_PLOT_SIZE, colours).shapes]


def _table_shapes(table: Table, colours: Colours) -> Iterator[Shape]:
    rows = [[_lines(cell, table) for cell in row] for row in (table.headings, *table.rows)]
    widths = [
        max(text_width(line, _SIZE, True) for cell in column for line in cell) + 2 * _PADDING
        for column in zip(*rows, strict=True)
    ]
    edges = list(accumulate(widths, initial=0.0))
    heights = [_ROW + _LINE * (max(map(len, row)) - 1) for row in rows]
    caption = wrap(table.title, max(edges[-1], _WIDEST_CELL), _SIZE, True)
    tops = list(accumulate(heights, initial=_CAPTION + _LINE * (len(caption) - 1)))
    grid = Box(0, tops[0], edges[-1], sum(heights))
    for line, text in enumerate(caption):
        yield Text(text, (1, _CAPTION * 0.45 + line * _LINE), colours.text, _SIZE, True)
    yield Rectangle(grid, fill=colours.surface)
    for number, row in enumerate(rows):
        top, stressed = tops[number], number - 1 in table.stressed
        if stressed or not number:
            fill = colours.accent_soft if stressed else colours.track
            yield Rectangle(Box(0, top, grid.width, heights[number]), fill=fill)
        elif max(heights) > _ROW:
            yield Path(((0, top), (grid.width, top)), stroke=colours.track)
        for column, cell in enumerate(row):
            ink = colours.muted if not number or cell == ["0"] else colours.text
            named = column < table.labels
            x = edges[column] + _PADDING if named else edges[column + 1] - _PADDING
            for line, text in enumerate(cell):
                at = x, top + _ROW / 2 + line * _LINE
                yield Text(text, at, ink, _SIZE, stressed, "start" if named else "end")
    if 0 < table.labels < len(widths):
        x = edges[table.labels]
        yield Path(((x, grid.y), (x, grid.bottom)), stroke=colours.border)
    yield Rectangle(grid, stroke=colours.border)
    for line, text in enumerate(wrap(table.note, max(grid.width, 160), _NOTE_SIZE)):
        yield Text(text, (1, grid.bottom + 11 + line * 14), colours.muted, _NOTE_SIZE)


def _lines(cell: str, table: Table) -> list[str]:
    width = _WIDEST_STATE if len(table.headings) > 4 else _WIDEST_CELL
    return wrap(" ".join(cell.split()), width, _SIZE, True) or [""]
