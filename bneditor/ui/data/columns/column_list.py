"""All the columns at a glance, of which one or many can be chosen."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QRectF, Qt, Signal
from PySide6.QtCore import QItemSelectionModel as Selection
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from bneditor.analysis.results import percent
from bneditor.learning.cases.column_spec import Use
from bneditor.learning.cases.overview import MOST_BARS, ColumnSummary
from bneditor.ui.theme.colours import theme
from bneditor.ui.widgets.plain_table import ROOT, Index, Role, show_as_rows
from bneditor.ui.widgets.plain_text import plain_tooltip

FLAG = "⚠"
"""Marks a column that needs a look."""
_TITLES = ("Column", "Kind", "Taken as", "Distinct", "Missing", "Shape")
_WIDEST = ("", "numbers", "10 intervals", "Distinct", "Missing", "Shape  ")
_SHAPE, _FIGURES = 5, (3, 4)
_MOST_ROWS = 8


class ColumnList(QTableView):
    chosen = Signal()
    """Other columns are selected."""

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegateForColumn(_SHAPE, _Shape(self))
        show_as_rows(self, "Columns")
        self.setShowGrid(False)
        self.verticalHeader().hide()
        for index, text in enumerate(_WIDEST):
            self.setColumnWidth(index, self.fontMetrics().horizontalAdvance(text) + 16)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.selectionModel().selectionChanged.connect(self.chosen)

    @property
    def indices(self) -> list[int]:
        """Of the selected columns that show."""
        spans = self.selectionModel().selection().toList()
        rows = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        return sorted(row for row in rows if not self.isRowHidden(row))

    def show_columns(self, columns: Sequence[ColumnSummary]) -> None:
        """The selection stays, if the columns are the same."""
        is_same = [each.name for each in columns] == [each.name for each in self._model.columns]
        if is_same:
            self._model.columns = columns
            self.viewport().update()
            return
        self._model.beginResetModel()
        self._model.columns = columns
        self._model.endResetModel()
        line, top = self.verticalHeader().defaultSectionSize(), self.horizontalHeader().sizeHint()
        self.setFixedHeight(line * min(len(columns), _MOST_ROWS) + top.height() + 4)
        self.choose([0] * bool(columns))

    def choose(self, indices: Sequence[int]) -> None:
        selection, flags = QItemSelection(), Selection.SelectionFlag
        for index in indices:
            selection.select(self._model.index(index, 0), self._model.index(index, _SHAPE))
        for index in indices[:1]:
            self.selectionModel().setCurrentIndex(self._model.index(index, 0), flags.NoUpdate)
        self.selectionModel().select(selection, flags.ClearAndSelect)

    def narrow(self, text: str) -> None:
        """Show only the columns that have `text` in their name, kind, use or flag."""
        found = []
        for index, each in enumerate(self._model.columns):
            words = "\n".join([each.name, each.kind, each.taken_as, FLAG * bool(each.remark)])
            fits = text.strip().casefold() in words.casefold()
            self.setRowHidden(index, not fits)
            found += [index] * fits
        self.choose(found[:1])


class _Model(QAbstractTableModel):
    columns: Sequence[ColumnSummary] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_TITLES)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        each, at, colours = self.columns[index.row()], index.column(), theme().colours
        if role == Role.DisplayRole:
            name, missing = f"{FLAG} " * bool(each.remark) + each.name, percent(each.missing)
            return (name, each.kind, each.taken_as, f"{each.distinct:,}", missing, "")[at]
        if role == Role.ForegroundRole and each.remark and at == 0:
            return QColor(colours.error if each.unknown else colours.warning)
        if role == Role.ForegroundRole and each.taken_as == Use.LEFT_OUT.value:
            return QColor(colours.muted)
        if role == Role.TextAlignmentRole and at in _FIGURES:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ToolTipRole:
            return plain_tooltip(f"{each.name}\n{each.remark}".strip())
        return each.histogram if role == Role.UserRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> str | None:
        is_title = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return _TITLES[section] if is_title else None


class _Shape(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        heights, box = index.data(Role.UserRole), QRectF(option.rect).adjusted(8, 4, -4, -4)
        width, colour = box.width() / max(len(heights), MOST_BARS / 2), theme().colours.accent
        for at, rows in enumerate(heights):
            height = max(box.height() * rows / max(*heights, 1), 1.0 * (rows > 0))
            bar = QRectF(box.left() + at * width, box.bottom() - height, width - 1, height)
            painter.fillRect(bar, QColor(colour))
