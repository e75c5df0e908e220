"""A logistic rule's odds ratios, to read and to type."""

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QHeaderView

from bneditor.analysis.odds_ratios import odds_text, terms, with_ratio
from bneditor.analysis.results import number
from bneditor.editing.tables.default_rules import first_logistic, first_ordinal
from bneditor.editing.tables.numbers import read_number
from bneditor.errors import ModelError
from bneditor.model.rules import Logistic
from bneditor.ui.table.grid.cells import NUMBER_ALIGNMENT
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.table.rules.editor import TermsEditor
from bneditor.ui.theme.colours import theme
from bneditor.ui.widgets.plain_table import ROOT, Index, Role
from bneditor.ui.widgets.plain_text import plain_tooltip

_TITLES = ("Term", "Odds ratio", "95% interval")
_BASELINE = "The odds where each parent is in the state after “vs”, and each quantity is 0."


class LogisticEditor(TermsEditor[Logistic]):
    def __init__(self, table: OpenTable) -> None:
        super().__init__(table, "Odds ratios")
        self._model = _Terms(self)
        self.view.setModel(self._model)
        header = self.view.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        widths = (self.fontMetrics().horizontalAdvance(term.label) for term in self._model.terms)
        self.setMinimumWidth(min(max(widths, default=0) + 230, 520))
        self.view.setMaximumWidth(640)
        self.ordinal = QCheckBox("Ordinal")
        self.ordinal.setToolTip("One odds ratio serves all states. A change starts afresh.")
        self.ordinal.clicked.connect(self._set_ordinal)
        self.footer.insertWidget(1, self.ordinal)

    def refresh(self) -> None:
        self._model.refresh()
        self.hint.setText(odds_text(self.rule, self.family))
        self.ordinal.setChecked(bool(self.rule.order))
        self.ordinal.setVisible(len(self.node.states) > 2 or bool(self.rule.order))
        self.view.setColumnHidden(2, not self.rule.errors)

    def _set_ordinal(self, ordinal: bool) -> None:
        first = first_ordinal if ordinal else first_logistic
        self.apply("Change the kind of regression", first(self.node.cpd))


class _Terms(QAbstractTableModel):
    def __init__(self, editor: LogisticEditor) -> None:
        super().__init__(editor)
        self._editor, self.terms = editor, list(terms(editor.rule, editor.family))

    def refresh(self) -> None:
        found = list(terms(self._editor.rule, self._editor.family))
        if len(found) != len(self.terms):
            self.beginResetModel()
            self.terms = found
            self.endResetModel()
        self.terms = found
        self.dataChanged.emit(self.index(0, 0), self.index(len(found) - 1, 2))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.terms)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(_TITLES)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flag = Qt.ItemFlag
        ratio = flag.ItemIsEnabled | flag.ItemIsSelectable | flag.ItemIsEditable
        return ratio if index.column() == 1 else flag.ItemIsEnabled

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> str | None:
        is_title = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _TITLES[section] if is_title else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        term, column = self.terms[index.row()], index.column()
        if role == Role.DisplayRole:
            # A ratio for each unit of a large quantity may differ from 1 only in its later digits.
            ratio = f"{term.ratio:.6g}" if abs(term.log) < 0.005 else number(term.ratio)
            ends = [number(end) for end in term.interval if end is not None]
            return (term.label, ratio, " to ".join(ends))[column]
        if role == Role.EditRole:
            return f"{term.ratio:.12g}"
        if role == Role.ToolTipRole:
            meaning = _BASELINE if term.axis is None else term.label
            return plain_tooltip(f"{meaning}\nCoefficient {term.log:.6g}")
        if role == Role.ForegroundRole and (
            column == 2 or (column and self._editor.rule.is_example)
        ):
            return QColor(theme().colours.muted)
        return NUMBER_ALIGNMENT if role == Role.TextAlignmentRole and column else None

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        if (ratio := read_number(str(value) or "1")) is None:
            raise ModelError(f"“{value}” is not a number.")
        rule = with_ratio(self._editor.rule, self.terms[index.row()], ratio)
        return self._editor.apply("Change odds ratio", rule)
