"""What the menus do to the selected cells."""

from collections.abc import Callable
from functools import partial

import numpy as np

from bneditor.analysis.inputs import Input
from bneditor.editing.tables import cells as cell_edits
from bneditor.editing.tables.cells import Cells
from bneditor.editing.tables.sheet import Sheet
from bneditor.model.network import Network
from bneditor.ui.table.grid.cells import CellView
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.theme.colours import theme


class CellActions:
    def __init__(self, table: OpenTable, view: CellView) -> None:
        self._table, self._view = table, view

    def clear(self) -> None:
        self._apply("Clear cells", cell_edits.clear_cells)

    def complement(self) -> None:
        self._apply("Complement", cell_edits.complement)

    def normalise_rows(self) -> None:
        self._apply("Normalise rows", cell_edits.normalise)

    def normalise_table(self) -> None:
        before, values = self._table.session.network, self._sheet.values
        if self._table.edit("Normalise table", cell_edits.normalise):
            self._say_if_unchanged(before, "Every row adds up to 1 already, or is locked.")
            if (values > 1).any():
                hint = "To keep counts as confidence, undo and use Table > Read rows as counts."
                self._table.session.noticed.emit(hint)

    def read_counts(self) -> None:
        """The counts are the numbers as they are shown, with or without a percent sign."""
        percent, values = theme().notation.percent, self._sheet.values
        is_unclear = percent and ((values == 1).any(axis=1) & (values.sum(axis=1) > 1)).any()
        read = partial(cell_edits.from_counts, unit=0.01 if percent else 1)
        if self._table.edit("Read rows as counts", read) and is_unclear:
            self._table.session.noticed.emit(
                "A cell that showed 100% was read as 100 cases. For one case, type 1%."
            )

    def reset_rows(self) -> None:
        self._apply("Reset rows", cell_edits.reset_rows)

    def reset_table(self) -> None:
        self._table.edit("Reset table", cell_edits.reset_rows)

    def show_threshold(self) -> None:
        table, (line, state) = self._table, self._view.current
        if table.sheet is not None and table.whole is not None:
            shape = table.whole.definition_at(table.step).shape
            cell = np.unravel_index(table.sheet.row(line) * shape[-1] + state, shape)
            wanted = Input.at(table.whole, tuple(map(int, cell)), table.step)
            table.session.threshold_wanted.emit(wanted)

    def toggle_lock(self) -> None:
        locked = not self.is_locked()
        label = "Lock cells" if locked else "Unlock cells"
        self._apply(label, partial(cell_edits.lock_cells, locked=locked))

    def is_locked(self) -> bool:
        sheet, (line, state) = self._view.sheet_model.sheet, self._view.current
        return (
            sheet is not None
            and sheet.locks is not None
            and bool(sheet.locks[sheet.row(line), state])
        )

    def fill_evenly(self) -> None:
        sheet = self._sheet
        cells = sheet.cells((lines, sheet.whole[1]) for lines, _ in self._view.blocks)
        self._table.edit("Fill evenly", partial(cell_edits.complement, cells=cells))

    def fill_from_first(self) -> None:
        """From the first selected row or, if only one is selected, from the row before it."""
        sheet, blocks = self._sheet, self._view.blocks
        first = min(lines.start for lines, _ in blocks)
        if all(lines == range(first, first + 1) for lines, _ in blocks):
            first = max(first - 1, 0)
        cells = sheet.cells(blocks)
        others = cells.rows != sheet.row(first)
        cells = Cells(cells.rows[others], cells.states[others])
        values = np.take(sheet.values[sheet.row(first)], cells.states)
        self._table.edit("Fill down", partial(cell_edits.set_cells, cells=cells, values=values))

    @property
    def _sheet(self) -> Sheet:
        assert self._table.sheet is not None
        return self._table.sheet

    def _apply(self, label: str, edit: Callable[[Network, str, Cells], Network]) -> None:
        cells = self._sheet.cells(self._view.blocks)
        self._table.edit(label, lambda network, name: edit(network, name, cells))

    def _say_if_unchanged(self, before: Network, text: str) -> None:
        if self._table.session.network is before:
            self._table.session.noticed.emit(text)
