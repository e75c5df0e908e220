"""Works out what pasted text means for a table, and says where that is in doubt."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from bneditor.editing.tables import headers
from bneditor.editing.tables.cells import Cells, normalise, set_cells
from bneditor.editing.tables.labels import Labels
from bneditor.editing.tables.numbers import is_bare, read_number, read_probability
from bneditor.editing.tables.pasted_grid import Grid, split_cells, transpose
from bneditor.editing.tables.sheet import Block, Sheet
from bneditor.errors import ModelError
from bneditor.model.changes import Floats
from bneditor.model.limits import require_table_fits
from bneditor.model.network import Network

_NEAR = 0.025


class Unit(StrEnum):
    """What numbers without a % sign are."""

    PROBABILITY = "probabilities"
    PERCENT = "percentages"
    COUNT = "counts"


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to take pasted text. An empty text leaves its cell as it is."""

    title: str
    cells: Cells
    texts: list[str]
    doubts: tuple[str, ...] = ()
    unit: Unit = Unit.PROBABILITY
    adds_up: bool = False
    """It holds whole rows, and they add up to 1."""

    @property
    def summary(self) -> str:
        return f"{sum(map(bool, self.texts)):,} {self.unit}, {self.title.lower()}"

    def values(self) -> Floats:
        percent = self.unit is Unit.PERCENT
        numbers = {text: read_probability(text, percent=percent) for text in set(self.texts) - {""}}
        return np.array([numbers.get(text, np.nan) for text in self.texts])

    def apply(self, network: Network, name: str) -> Network:
        values = self.values()
        given = ~np.isnan(values)
        cells = Cells(self.cells.rows[given], self.cells.states[given])
        pasted = set_cells(network, name, cells, values[given])
        return normalise(pasted, name, cells) if self.unit is Unit.COUNT else pasted


def paste_table(network: Network, name: str, text: str, unit: str | None = None) -> Network:
    """Fill a table from text that a spreadsheet copied or saved. Refuses it if in doubt.

    `unit` is "probabilities", "percentages" or "counts", for rows whose sums don't tell.
    """
    sheet = Sheet(network[name])
    reading = readings(network, sheet, text, sheet.whole, None if unit is None else Unit(unit))[0]
    if reading.doubts:
        raise ModelError(f"Nothing was pasted into “{name}”. {' '.join(reading.doubts)}")
    return reading.apply(network, name)


def readings(
    network: Network, sheet: Sheet, text: str, selection: Block, unit: Unit | None = None
) -> list[Reading]:
    """The likeliest comes first. If it has no doubts, there is no need to ask."""
    require_table_fits(sheet.node.name, sheet.node.definition.shape)
    grid = split_cells(text)
    only_numbers = all(not cell or read_number(cell) is not None for row in grid for cell in row)
    found = [] if only_numbers else list(_by_headers(network, sheet, grid, selection))
    found = found or list(_by_position(sheet, _number_block(grid), selection))
    found = [_with_unit(reading, sheet, unit) for reading in found]
    if only_numbers and found[0].doubts and not found[0].adds_up:
        found += _by_numeric_headers(network, sheet, grid, selection, unit)
    best = min(found, key=lambda reading: not reading.adds_up)
    others = [reading for reading in found if reading is not best]
    if best is not found[0] and not found[0].doubts and not best.doubts:
        best = replace(best, doubts=("The numbers add up only when they are turned round.",))
    return [best, *others]


def _by_numeric_headers(
    network: Network, sheet: Sheet, grid: Grid, selection: Block, unit: Unit | None
) -> list[Reading]:
    """States may be named by numbers, and then headers look like any other cells."""
    try:
        found = [
            _with_unit(each, sheet, unit) for each in _by_headers(network, sheet, grid, selection)
        ]
    except ModelError:
        return []
    return [reading for reading in found if reading.adds_up]


def _by_headers(network: Network, sheet: Sheet, grid: Grid, selection: Block) -> Iterator[Reading]:
    family = [Labels(network[name]) for name in (*sheet.node.parents, sheet.node.name)]
    layouts, problems = [], []
    for turned in (grid, transpose(grid)):
        try:
            if layout := headers.find_layout(turned, family):
                layouts.append((turned, layout))
        except ModelError as problem:
            problems.append(problem)
    if not layouts:
        if problems:
            raise problems[0]
        return
    grid, layout = max(layouts, key=lambda pair: pair[1].evidence)
    rows = headers.data_rows(grid, layout)
    if not layout.labels and sheet.parents:
        yield _under_state_headers(sheet, grid, layout, rows, selection)
        return
    doubts = layout.doubts + tuple(
        f"No header is for “{parent.name}”, so all its states get the same numbers."
        for axis, parent in enumerate(family[:-1])
        if axis not in layout.labels and parent.count > 1
    )
    yield Reading("Matched by headers", *headers.labelled_cells(grid, layout, family, rows), doubts)


def _under_state_headers(
    sheet: Sheet, grid: Grid, layout: headers.Layout, rows: list[int], selection: Block
) -> Reading:
    start = 0 if len(rows) == sheet.line_count else selection[0].start
    lines = range(start, min(start + len(rows), sheet.line_count))
    doubts = layout.doubts
    if len(lines) < len(rows):
        doubts += (f"Only {len(lines):,} of the {len(rows):,} pasted rows fit.",)
    if any(text for row in rows for c, text in enumerate(grid[row]) if c < min(layout.numbers)):
        doubts += ("The labels are not the parents' states, so the rows are taken in order.",)
    cells = Cells.block(sheet.rows(lines), list(layout.numbers.values()))
    texts = [grid[row][column] for row in rows[: len(lines)] for column in layout.numbers]
    return Reading("Matched by states", cells, texts, doubts)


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


def _by_position(sheet: Sheet, found: tuple[Grid, bool], selection: Block) -> Iterator[Reading]:
    block, had_text = found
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
    if len(lines) < sizes[0] or len(states) < sizes[1]:
        doubts += (f"Only {len(lines) * len(states):,} of the {sizes[0] * sizes[1]:,} cells fit.",)
    texts = [
        block[line % sizes[0]][state % sizes[1]]
        for line in range(len(lines))
        for state in range(len(states))
    ]
    return Reading(title, sheet.cells([(lines, states)]), texts, doubts)


def _with_unit(reading: Reading, sheet: Sheet, unit: Unit | None) -> Reading:
    """The sums of whole rows tell probabilities from percentages."""
    options = (
        [Unit.PERCENT, Unit.PROBABILITY] if sheet.percent else [Unit.PROBABILITY, Unit.PERCENT]
    )
    _, places, counts = np.unique(reading.cells.rows, return_inverse=True, return_counts=True)
    whole = counts == sheet.state_count
    fitting = []
    for option in options if unit is None else [unit]:
        values = replace(reading, unit=option).values()
        sums = np.bincount(places, np.nan_to_num(values))
        # One slip among many rows is for the grid to show, and says nothing of the unit.
        if whole.any() and (np.abs(sums[whole] - 1) < _NEAR).mean() > 0.5:
            return replace(reading, unit=option, adds_up=True)
        if not (values > 1).any():
            fitting.append(option)
    if unit is not None or fitting[:1] == options[:1] or not any(map(is_bare, reading.texts)):
        return replace(reading, unit=unit or options[0])
    doubt = "The numbers don't add up to 1 or 100. Are they percentages or counts?"
    guess = Unit.COUNT if whole.all() else Unit.PERCENT
    return replace(reading, unit=guess, doubts=(*reading.doubts, doubt))
