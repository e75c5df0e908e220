"""A step's tables as shapes, packed into the room beside its graph."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, combinations, pairwise, product

from bneditor.analysis.plots import Plot
from bneditor.drawing.colours import Colours
from bneditor.drawing.formulas import formula_shapes
from bneditor.drawing.line_chart import line_chart
from bneditor.drawing.shapes import Box, Group, Path, Rectangle, Shape, Text
from bneditor.drawing.stages.geometry import fitting_scale
from bneditor.drawing.text import text_width, wrap
from bneditor.teaching.notation import Term
from bneditor.teaching.steps import Cell, Place, Stage, Step, Table

_SIZE = 13.0
_NOTE_SIZE = 12.0
_ROW = 19.0
_LINE = 15.0
_CAPTION = 22.0
_PADDING = 7.0
_GAP = 12.0
_WIDEST_CELL = 280.0
_WIDEST_CAPTION = 220.0
_WIDEST_STATE = 130.0
_MOST_COLUMNS = 3
_SHARES: dict[str, float] = {Stage.TRIANGULATED: 0.33, Stage.CLIQUES: 0.33}
_OF_GRAPHS = Stage.NETWORK, Stage.MORAL, Stage.TRIANGULATED, Stage.CLIQUES, Stage.TREE
PLOT_SIZE = 380, 220


def table_share(step: Step) -> float:
    """How much of the width the tables get. It is steady through a stage, so the graph is too."""
    if step.stage in (Stage.NETWORK, Stage.MORAL, Stage.TREE):
        return 0.45 if step.tables else 0.0
    return _SHARES.get(step.stage, 0.56)


def has_formula_line(step: Step) -> bool:
    """Whether room is kept for a formula. A stage that has formulas keeps it at every step."""
    return bool(step.formula) or step.stage not in _OF_GRAPHS


class PackedTables:
    """Each table at its `Place`, in as many columns there as lets them be largest."""

    def __init__(
        self, blocks: Sequence[Table | Plot], room: Box, colours: Colours, most_scale: float
    ) -> None:
        drawn = [_drawn(block, colours) for block in blocks]
        places = [block.place if isinstance(block, Table) else Place.LEFT for block in blocks]
        at = {place: [i for i, each in enumerate(places) if each is place] for place in Place}
        at[Place.RIGHT].reverse()  # The result comes last, and goes on top.
        left, right, below = ([drawn[i][0].box for i in at[place]] for place in Place)
        right = _in_columns(right, (0, len(right)))
        side = Box.union(right)

        def extent(layout: tuple[list[Box], list[Box]]) -> Box:
            main, foot = map(Box.union, layout)
            width = max(main.width + side.width + _GAP * bool(right), foot.width)
            height = max(main.height, side.height) + foot.height + _GAP * bool(below)
            return Box(0, 0, width, height)

        def scale_of(layout: tuple[list[Box], list[Box]]) -> float:
            return min(fitting_scale(extent(layout), room[2:]), most_scale)

        feet = reversed(_arrangements(below))
        left, below = best = max(product(_arrangements(left), feet), key=scale_of)
        foot = Box.union(below)
        self.scale = scale = scale_of(best)
        self.height = extent(best).height * scale
        """What the tables need of the room."""
        right = [box._replace(x=room.width / scale - box.width) for box in right]
        x, y = (room.width / scale - foot.width) / 2, room.height / scale - foot.height
        below = [box.moved(x, y) for box in below]
        placed = dict(zip(chain(*at.values()), [*left, *right, *below], strict=True))
        groups = (Group(drawn[index][0].shapes, box[:2]) for index, box in placed.items())
        self.shapes = Group(tuple(groups), room[:2], scale)
        self.cells = {
            Cell(index, *cell): Box(*(n * scale for n in box.moved(x, y))).moved(room.x, room.y)
            for index, (x, y, _, _) in placed.items()
            for cell, box in drawn[index][1].items()
        }


def lit_cells(cells: Mapping[Cell, Box], result: Cell, table: Table, colours: Colours) -> Group:
    """A thick frame round a result, and a tint on each of its sources."""
    sources = [cells[cell] for cell in set(table.sources[result[1:]]) if cell in cells]
    return Group(
        (
            *(Rectangle(box, fill=colours.series[1], opacity=0.28) for box in sources),
            *(Rectangle(box, stroke=colours.finding) for box in sources),
            Rectangle(cells[result], 3, stroke=colours.accent, stroke_width=2.5),
        )
    )


def _arrangements(boxes: list[Box]) -> list[list[Box]]:
    """In reading order, the fewest columns first."""
    return [
        _in_columns(boxes, (0, *breaks, len(boxes)))
        for count in range(_MOST_COLUMNS)
        for breaks in combinations(range(1, len(boxes)), count)
    ]


def _in_columns(boxes: list[Box], split: Sequence[int]) -> list[Box]:
    placed, x = [], 0.0
    for start, stop in pairwise(split):
        y = 0.0
        for box in boxes[start:stop]:
            placed.append(Box(x, y, box.right, box.bottom))
            y += box.bottom + _GAP
        x += max((box.right for box in boxes[start:stop]), default=0) + _GAP
    return placed


def _drawn(block: Table | Plot, colours: Colours) -> tuple[Group, dict[tuple[int, int], Box]]:
    """Its shapes, and the box of each cell by row and column."""
    if not isinstance(block, Table):
        paper = Rectangle(Box(0, 0, *PLOT_SIZE), fill=colours.surface)
        return Group((paper, *line_chart(block, *PLOT_SIZE, colours).shapes)), {}
    head = [_content(heading, block, colours.muted) for heading in block.headings]
    rows = [head] + [
        [
            _content(cell, block, colours.muted if cell == "0" else colours.text, row, column)
            for column, cell in enumerate(cells)
        ]
        for row, cells in enumerate(block.rows)
    ]
    columns = zip(*rows, strict=True)
    widths = [max(cell.box.width for cell in column) + 2 * _PADDING for column in columns]
    heights = [max(_ROW, *(cell.box.height + 3 for cell in row)) for row in rows]
    edges = list(accumulate(widths, initial=0.0))
    caption = wrap(block.title, max(edges[-1], _WIDEST_CAPTION), _SIZE, True)
    tops = list(
        accumulate(heights, initial=bool(caption) * (_CAPTION - _LINE) + _LINE * len(caption))
    )
    grid = Box(0, tops[0], edges[-1], sum(heights))
    shapes: list[Shape] = [Rectangle(grid, fill=colours.surface)]
    for line, text in enumerate(caption):
        shapes.append(Text(text, (1, _CAPTION * 0.45 + line * _LINE), colours.text, _SIZE, True))
    boxes = {}
    for row, (top, height, cells) in enumerate(zip(tops, heights, rows, strict=False), -1):
        if row < 0 or row in block.stressed:
            fill = colours.track if row < 0 else colours.accent_soft
            shapes.append(Rectangle(Box(0, top, grid.width, height), fill=fill))
        elif max(heights[1:]) > _ROW:
            shapes.append(Path(((0, top), (grid.width, top)), stroke=colours.track))
        for column, cell in enumerate(cells):
            box = boxes[row, column] = Box(edges[column], top, widths[column], height)
            x = box.x + _PADDING if column < block.labels else box.right - _PADDING
            x -= cell.box.x if column < block.labels else cell.box.right
            shapes.append(Group((cell,), (x, top + _ROW / 2)))
    if 0 < block.labels < len(widths):
        x = edges[block.labels]
        shapes.append(Path(((x, grid.y), (x, grid.bottom)), stroke=colours.border))
    shapes.append(Rectangle(grid, stroke=colours.border))
    for line, text in enumerate(wrap(block.note, max(grid.width, _WIDEST_CAPTION), _NOTE_SIZE)):
        shapes.append(Text(text, (1, grid.bottom + 11 + line * 14), colours.muted, _NOTE_SIZE))
    return Group(tuple(shapes)), boxes


def _content(cell: Term, table: Table, ink: str, row: int = -1, column: int = 0) -> Group:
    if not isinstance(cell, str):
        return formula_shapes(cell, _SIZE, ink)
    width = _WIDEST_STATE if len(table.headings) > 4 else _WIDEST_CELL
    longest = max((text_width(word, _SIZE, True) + 1 for word in cell.split()), default=0)
    width = min(max(width, longest), _WIDEST_CELL)
    lines = enumerate(wrap(" ".join(cell.split()), width, _SIZE, True))
    bold, named = row in table.stressed, column < table.labels
    return Group(
        tuple(
            Text(text, (0, line * _LINE), ink, _SIZE, bold, "start" if named else "end")
            for line, text in lines
        )
    )
