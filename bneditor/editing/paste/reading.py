"""Ways to read pasted text: which cell each number goes to, and in what unit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from bneditor.arrays import Floats
from bneditor.editing.paste.grid import Grid, transpose
from bneditor.editing.tables.cells import Cells, normalise, set_cells
from bneditor.editing.tables.numbers import read_amount, read_number, read_probability
from bneditor.editing.tables.sheet import Block, Sheet
from bneditor.errors import ModelError
from bneditor.model.network import Network


class Unit(StrEnum):
    """What numbers without a % sign are."""

    PROBABILITY = "probabilities"
    PERCENT = "percentages"
    COUNT = "counts"
    UTILITY = "utilities"


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to take pasted text. An empty text leaves its cell as it is."""

    title: str
    cells: Cells
    texts: list[str]
    doubts: tuple[str, ...] = ()
    unit: Unit = Unit.PROBABILITY
    clipped: bool = False
    adds_up: bool = False
    """It holds whole rows, and they add up to 1."""

    @property
    def summary(self) -> str:
        return f"{sum(map(bool, self.texts)):,} {self.unit}, {self.title.lower()}"

    def doubting(self, doubt: str) -> "Reading":
        return replace(self, doubts=(*self.doubts, doubt))

    def differs(self, other: "Reading") -> bool:
        return set(zip(*self.cells, self.texts, strict=True)) != set(
            zip(*other.cells, other.texts, strict=True)
        )

    @cached_property
    def values(self) -> Floats:
        if self.unit is Unit.UTILITY:
            return np.array([read_amount(text) if text else np.nan for text in self.texts])
        percent = self.unit is Unit.PERCENT
        return np.array([read_probability(t, percent=percent) if t else np.nan for t in self.texts])

    def apply(self, network: Network, name: str) -> Network:
        values = self.values
        given = ~np.isnan(values)
        cells = Cells(self.cells.rows[given], self.cells.states[given])
        pasted = set_cells(network, name, cells, values[given])
        return normalise(pasted, name, cells) if self.unit is Unit.COUNT else pasted


def by_position(sheet: Sheet, grid: Grid, selection: Block) -> Iterator[Reading]:
    block, had_text = _number_block(grid)
    doubts: tuple[str, ...] = ()
    if had_text:
        doubts = ("The headers match nothing in this table, and are left out.",)
    as_shown, turned = (transpose(block), block) if sheet.transposed else (block, transpose(block))
    yield _placed(sheet, "As copied", as_shown, selection, doubts)
    flat = [text for row in block for text in row]
    if len(flat) > 1:
        yield _placed(sheet, "Transposed", turned, selection, doubts)
    count = sheet.state_count
    if 1 in (len(block), len(block[0])) and len(flat) == sheet.line_count * count > count:
        doubts += ("The numbers are in one long list, and are taken row by row.",)
        yield Reading("Row by row", sheet.cells([sheet.whole]), flat, doubts)


def _number_block(grid: Grid) -> tuple[Grid, bool]:
    """Without the rows and columns that hold no number, and whether any of those had text."""
    texts = sum(bool(cell) for row in grid for cell in row)
    block = grid
    for _ in range(2):
        block = transpose([r for r in block if any(read_number(cell) is not None for cell in r)])
    if not block:
        first = next(cell for row in grid for cell in row if cell)
        raise ModelError(f"There are no numbers to paste. The text begins with “{first[:40]}”.")
    if sum(bool(cell) for row in block for cell in row) < texts:
        return block, True
    # Gaps between bare numbers hold their places.
    while not any(grid[-1]):
        grid = grid[:-1]
    return grid, False


def _placed(
    sheet: Sheet, title: str, block: Grid, selection: Block, doubts: tuple[str, ...]
) -> Reading:
    """From the selection's corner. As in a spreadsheet, a block repeats to fill a selection."""
    sizes = len(block), len(block[0])
    repeats = all(len(chosen) % size == 0 for chosen, size in zip(selection, sizes, strict=True))
    spans = []
    for size, chosen, whole in zip(sizes, selection, sheet.whole, strict=True):
        if size == len(whole):
            spans.append(whole)
        else:
            fills = repeats or (sizes[1] == sheet.state_count and len(chosen) % size == 0)
            spans.append(chosen if fills else whole[chosen.start : chosen.start + size])
    lines, states = spans
    if clipped := len(lines) < sizes[0] or len(states) < sizes[1]:
        doubts += (f"Only {len(lines) * len(states):,} of the {sizes[0] * sizes[1]:,} cells fit.",)
    texts = [
        block[line % sizes[0]][state % sizes[1]]
        for line in range(len(lines))
        for state in range(len(states))
    ]
    return Reading(title, sheet.cells([(lines, states)]), texts, doubts, clipped=clipped)
