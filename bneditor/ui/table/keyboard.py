"""The keys of a spreadsheet: type to replace, F2 to edit, and Enter and Tab to move on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from bneditor.editing.tables import cells as cell_edits
from bneditor.editing.tables.cells import Cells
from bneditor.editing.tables.numbers import read_amount, read_entry
from bneditor.editing.tables.sheet import Sheet
from bneditor.errors import ModelError
from bneditor.model.rules import Deterministic
from bneditor.ui.commands import Command
from bneditor.ui.table.grid.widget import TableGrid
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.widgets.inline_editor import InlineEditor

Key, Modifier = Qt.Key, Qt.KeyboardModifier
_ENTER = (Key.Key_Return, Key.Key_Enter)
_ARROWS = (Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down)
_THE_REST = ("*", "=")


class Typing(QObject):
    def __init__(self, table: OpenTable, grid: TableGrid) -> None:
        super().__init__(grid)
        self._table, self._grid, self._view = table, grid, grid.view
        self.commands: list[Command] = []
        """Their shortcuts work in the grid, in whichever window it is."""
        self._tabbed: tuple[int, tuple[int, int]] | None = None
        """The column in which a run of tabs began, and the cell that it has reached."""
        self.editor = InlineEditor(table.session, grid, grid.view)
        self.editor.left.connect(self._move_on)
        table.leaving.connect(self.editor.finish)
        grid.view.doubleClicked.connect(self._activate)
        grid.view.installEventFilter(self)
        for bar in (grid.view.horizontalScrollBar(), grid.view.verticalScrollBar()):
            bar.valueChanged.connect(self.editor.finish)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        action = self._action_for(event)
        if action is None:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            action()
        return True

    def open_editor(self, typed: str | None = None) -> None:
        sheet, index = self._grid.sheet, self._view.currentIndex()
        if sheet is None or not index.isValid():
            return
        if sheet.policy is not None:
            self._table.session.noticed.emit(
                "The policy is worked out, not typed. To fix an option, click it on the card."
            )
            return
        self._view.scrollTo(index)
        rect = self._view.visualRect(index).translated(self._view.pos())
        line, state = self._view.current
        here = Cells.block([sheet.row(line)], [state])
        selected = partial(sheet.cells, self._view.blocks)
        text = index.data(Qt.ItemDataRole.EditRole) if typed is None else typed
        enter = partial(self._enter, sheet, here, selected)
        name = "Probability" if sheet.has_probabilities else "Utility"
        field = self.editor.open_cell(rect, name, text, enter, typed=typed is not None)
        field.setAlignment(Qt.AlignmentFlag.AlignRight)

    def _action_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        pressed = QKeySequence(event.keyCombination())
        for command in self.commands:
            if any(
                QKeySequence(keys) == pressed if isinstance(keys, str) else event.matches(keys)
                for keys in command.shortcuts
            ):
                return partial(_run_if_enabled, command)
        # AltGr, which some keyboards need for signs, arrives as Ctrl and Alt together.
        held = event.modifiers() & (Modifier.ControlModifier | Modifier.AltModifier)
        if held in (Modifier.ControlModifier, Modifier.AltModifier) or self._grid.sheet is None:
            return None
        if event.key() == Key.Key_F2:
            return self.open_editor
        if event.key() == Key.Key_Space:
            return self._activate
        if event.key() in (*_ENTER, Key.Key_Tab, Key.Key_Backtab):
            return partial(self._move_on, event)
        if event.key() in _ARROWS:
            return partial(self._view.keyPressEvent, event)
        if event.text() and event.text().isprintable():
            return partial(self.open_editor, event.text())
        return None

    def _activate(self) -> None:
        sheet = self._grid.sheet
        if sheet is not None and isinstance(sheet.node.cpd.rule, Deterministic):
            state = self._view.current[1]
            cells = sheet.cells((lines, range(state, state + 1)) for lines, _ in self._view.blocks)
            self._table.edit("Choose outcome", partial(cell_edits.set_cells, cells=cells, values=1))
        else:
            self.open_editor()

    def _enter(self, sheet: Sheet, here: Cells, selected: Callable[[], Cells], text: str) -> None:
        """Into the table as it was when typing began, whatever has been selected since."""
        session = self._table.session
        node = self._table.latest(sheet.node)
        if node is None or node.cpd.family != sheet.node.cpd.family:
            raise ModelError(f"The table changed while “{text}” was being typed.")
        cells = selected() if self.editor.modifiers & Modifier.ControlModifier else here
        if not text:
            change = partial(cell_edits.clear_cells, cells=cells)
        elif not sheet.has_probabilities:
            change = partial(cell_edits.set_cells, cells=cells, values=read_amount(text))
        elif text in _THE_REST:
            change = partial(cell_edits.complement, cells=cells)
        else:
            value = read_entry(text, sheet.notation)
            change = partial(cell_edits.set_cells, cells=cells, values=value)
        edited = self._table.edited(node, change)
        session.edit("Type in table", lambda _: edited)

    def _move_on(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS:
            self._view.keyPressEvent(event)
        elif not event.modifiers() & Modifier.ControlModifier:
            backward = event.key() == Key.Key_Backtab or event.modifiers() & Modifier.ShiftModifier
            self._step(-1 if backward else 1, down=event.key() in _ENTER)

    def _step(self, step: int, *, down: bool) -> None:
        """Both wrap round. After some tabs, Enter goes back to the column where they began."""
        model, index = self._view.sheet_model, self._view.currentIndex()
        row, column = index.row(), index.column()
        began = self._tabbed[0] if self._tabbed and self._tabbed[1] == (row, column) else column
        if down:
            column, row = divmod(began * model.rowCount() + row + step, model.rowCount())
        else:
            row, column = divmod(row * model.columnCount() + column + step, model.columnCount())
        self._tabbed = None if down or row != index.row() else (began, (row, column))
        if model.hasIndex(row, column):
            self._view.go_to(*model.cell_of(model.index(row, column)))
        elif not down and self.sender() is not self.editor:
            # Past the last cell, so that the keyboard is never trapped in the grid.
            self._grid.focusNextPrevChild(step > 0)


def _run_if_enabled(command: Command) -> None:
    if command.enabled():
        command.run()
