"""A short table of what each cause brings about alone, in place of the full one."""

from dataclasses import replace

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHeaderView,
)

from bneditor.editing.tables.numbers import (
    cell_text,
    exact_text,
    read_entry,
)
from bneditor.editing.tables.rules import rest_of
from bneditor.errors import ModelError
from bneditor.model.rules import NoisyMax
from bneditor.model.rules.noisy_max import Distribution
from bneditor.model.rules.parameters import with_item
from bneditor.ui.table.grid.cells import NUMBER_ALIGNMENT
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.table.rules.editor import TermsEditor
from bneditor.ui.theme.colours import theme
from bneditor.ui.widgets.plain_table import ROOT, Index, Role
from bneditor.ui.widgets.plain_text import plain_tooltip


class NoisyMaxEditor(TermsEditor[NoisyMax]):
    def __init__(self, table: OpenTable) -> None:
        super().__init__(table, "What each cause brings about alone")
        self.view.setModel(_Causes(self))
        header = self.view.horizontalHeader()
        header.setMinimumSectionSize(self.fontMetrics().horizontalAdvance("0.0000") + 10)
        widest = max(map(self.fontMetrics().horizontalAdvance, self.node.states)) + 16
        header.setDefaultSectionSize(max(header.minimumSectionSize() + 6, min(widest, 100)))
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        causes = (f"{each.name} = {max(each.states, key=len)}" for each in self.family[:-1])
        names = max(map(self.fontMetrics().horizontalAdvance, ("Cause alone", *causes))) + 44
        self.setMinimumWidth(
            min(names + header.defaultSectionSize() * (len(self.node.states) - 1), 700)
        )

    def refresh(self) -> None:
        self.hint.setText(f"“{self.node.states[self.rule.severity[-1]]}” gets the rest.")
        self.view.viewport().update()
        self.view.horizontalHeader().viewport().update()


class _Causes(QAbstractTableModel):
    """The leak, then each state of each parent. The first column names the cause."""

    def __init__(self, editor: NoisyMaxEditor) -> None:
        super().__init__(editor)
        self._editor = editor
        shape = editor.node.cpd.shape[:-1]
        self._causes = [
            None,
            *((axis, s) for axis, count in enumerate(shape) for s in range(count)),
        ]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._causes)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._editor.node.states)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flag = Qt.ItemFlag
        number = flag.ItemIsEnabled | flag.ItemIsSelectable | flag.ItemIsEditable
        return number if index.column() else flag.ItemIsEnabled

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> str | None:
        if role != Role.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        return self._editor.node.states[self._state(section)] if section else "Cause alone"

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        row, notation = self._row(index), theme().notation
        if role == Role.ForegroundRole and self._causes[index.row()] in self._editor.rule.unset:
            return QColor(theme().colours.muted)
        if role == Role.ToolTipRole:
            cause = self._name(index) if index.row() else "causes that are not in the network"
            return plain_tooltip(f"The chance of each effect from nothing but {cause}")
        if not index.column():
            return self._name(index) if role == Role.DisplayRole else None
        if role in (Role.DisplayRole, Role.EditRole):
            chance = row[self._state(index.column())]
            exact = exact_text(chance, percent=notation.percent)
            return cell_text(chance, notation) if role == Role.DisplayRole else exact
        return NUMBER_ALIGNMENT if role == Role.TextAlignmentRole else None

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        editor, rule = self._editor, replace(self._editor.rule, is_example=False)
        row = self._row_with(index, str(value))
        if (cause := self._causes[index.row()]) is None:
            return editor.apply("Change leak", replace(rule, leak=row))
        axis, state = cause
        effects = with_item(rule.effects, axis, with_item(rule.effects[axis], state, row))
        return editor.apply(
            "Change effect", replace(rule, effects=effects, unset=rule.unset - {cause})
        )

    def _row_with(self, index: Index, text: str) -> Distribution:
        chance = read_entry(text or "0", theme().notation)
        off = self._editor.rule.severity[-1]
        row = with_item(with_item(self._row(index), self._state(index.column()), chance), off, 0.0)
        if rest_of(row) < 0:
            raise ModelError(
                f"With {text}, the chances for {self._name(index)} come to more than 1."
            )
        return with_item(row, off, rest_of(row))

    def _state(self, column: int) -> int:
        return self._editor.rule.severity[-1 - column]

    def _row(self, index: Index) -> Distribution:
        cause, rule = self._causes[index.row()], self._editor.rule
        return rule.leak if cause is None else rule.effects[cause[0]][cause[1]]

    def _name(self, index: Index) -> str:
        if (cause := self._causes[index.row()]) is None:
            return "Leak"
        parent = self._editor.family[cause[0]]
        return f"{parent.name} = {parent.states[cause[1]]}"
