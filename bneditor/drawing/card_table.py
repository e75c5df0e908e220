"""A node's table as its card shows it: the first rows and columns, beside the beliefs."""

import math
from itertools import islice, product

from bneditor.drawing.colours import Colours
from bneditor.drawing.shapes import Box, Path, Rectangle, Shape, Text, mix
from bneditor.drawing.text import elide
from bneditor.editing.tables.numbers import cell_text
from bneditor.model.limits import table_fits
from bneditor.model.node import Node, Point
from bneditor.model.variable import Kind
from bneditor.text import Notation, utility_text

MAX_ROWS = 16
MAX_PARENTS = 5
MAX_STATES = 6
_COLUMN, _ROW, _TOP, _MARGIN, _SIZE = 60.0, 19.0, 11.0, 8.0, 10.0


def table_size(node: Node) -> Point:
    shape = node.cpd.shape
    if not _can_show(node):
        return 2 * _COLUMN + 2 * _MARGIN, _TOP + _ROW + _MARGIN
    columns = len(shape) - 1 + min(shape[-1], MAX_STATES)
    rows = 1 + min(math.prod(shape[:-1]), MAX_ROWS) + bool(_left_out(node))
    return columns * _COLUMN + 2 * _MARGIN, _TOP + rows * _ROW + _MARGIN - 2


def table_shapes(
    node: Node, left: float, height: float, colours: Colours, notation: Notation
) -> list[Shape]:
    shapes: list[Shape] = [Path(((left, 0), (left, height)), stroke=colours.border)]

    def cell(row: int, column: int) -> Box:
        return Box(left + _MARGIN + column * _COLUMN, _TOP + row * _ROW, _COLUMN, _ROW)

    def write(row: int, column: int, text: str, colour: str, bold: bool = False) -> None:
        shown = elide(text, _COLUMN - 4, _SIZE, bold)
        shapes.append(Text(shown, cell(row, column).centre, colour, _SIZE, bold, "middle"))

    def remark(row: int, text: str) -> None:
        box = cell(row, 0)
        shapes.append(Text(text, (box.x, box.centre[1]), colours.muted, _SIZE))

    if not _can_show(node):
        wanted = "policy" if node.kind is Kind.DECISION else "formula" * node.is_computed
        remark(0, f"Select it for its {wanted}" if wanted else "Too large to show here")
        return shapes
    parents = node.cpd.family[:-1]
    # A narrow column would show only the "Site 2." with which an instance's names begin.
    names = [n.rpartition(".")[2] if node.group and "." in node.name else n for n in node.parents]
    for column, heading in enumerate((*names, *node.states[:MAX_STATES])):
        write(0, column, heading, colours.muted if column < len(parents) else colours.text, True)
    values = node.table.reshape(-1, len(node.states))[:MAX_ROWS, :MAX_STATES].tolist()
    cases = islice(product(*(parent.states for parent in parents)), MAX_ROWS)
    for row, (case, numbers) in enumerate(zip(cases, values, strict=True), 1):
        for column, state in enumerate(case):
            write(row, column, state, colours.muted)
        for column, number in enumerate(numbers, len(case)):
            if node.kind is Kind.UTILITY and math.isfinite(number):
                write(row, column, utility_text(number), colours.text)
                continue
            sound = 0 <= number <= 1
            fill = mix(colours.track, colours.bar, number) if sound else colours.error_soft
            shapes.append(Rectangle(cell(row, column).grown(-1), 3, fill=fill))
            write(row, column, cell_text(number, notation) or "?", colours.text)
    if left_out := _left_out(node):
        remark(len(values) + 1, left_out)
    return shapes


def _can_show(node: Node) -> bool:
    shape = node.cpd.shape
    if node.kind is Kind.DECISION or node.variable.is_quantity or not node.cpd.has_table:
        return False
    return len(shape) - 1 <= MAX_PARENTS and table_fits(shape)


def _left_out(node: Node) -> str:
    *parents, states = node.cpd.shape
    counts = {"row": math.prod(parents) - MAX_ROWS, "state": states - MAX_STATES}
    return ", ".join(f"{n:,} more {what}{'s' * (n > 1)}" for what, n in counts.items() if n > 0)
