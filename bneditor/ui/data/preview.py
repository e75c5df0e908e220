"""The table as it was read, with what each column and cell is taken to mean."""

from bisect import bisect_left
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPoint, Qt, Signal, Slot
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QTableView, QWidget

from bneditor.formats.cases.table import MISSING, Cases, SkippedRow
from bneditor.learning.cases.column_spec import UNKNOWN, ColumnSpec, Use
from bneditor.learning.cases.prepare import enter_case
from bneditor.model.node import Role as NodeRole
from bneditor.ui.data.open_cases import OpenCases
from bneditor.ui.session import Session
from bneditor.ui.theme.colours import theme
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import STRETCH, button, column, label, paragraph, row
from bneditor.ui.widgets.fields import Options
from bneditor.ui.widgets.plain_table import ROOT, Index, Role, show_as_rows
from bneditor.ui.widgets.plain_text import plain_tooltip
from bneditor.ui.widgets.popups import passing_menu

_LONGEST_CELL = 300
_NARROWEST, _WIDEST = 98, 170


class Preview(QWidget):
    column_chosen = Signal()

    def __init__(self, session: Session, data: OpenCases) -> None:
        super().__init__()
        self._session, self._data = session, data
        view = self.view = QTableView()
        self._model = _Model(session, data, view)
        view.setModel(self._model)
        show_as_rows(view, "Cases")
        view.setCornerButtonEnabled(False)
        view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        header = view.horizontalHeader()
        for each in (header, view.verticalHeader()):
            each.setResizeContentsPrecision(20)
        self.withheld = Options("The node that a row leaves unobserved")
        self.withheld.setMinimumContentsLength(20)
        self._footer = QWidget()
        hint = label("Click a row to enter it as findings, except", "muted")
        self._footer.setLayout(row(hint, self.withheld, STRETCH))
        self._path: Path | None = None
        self.question, self._asking = paragraph(), styled(QFrame(), "alert")
        answers = (
            button("Skip it", partial(self._answer, skip=True)),
            button("It is a case", partial(self._answer, skip=False)),
        )
        self._asking.setLayout(row(self.question, *answers, margin=8))
        self.setLayout(column(self._asking, view, self._footer))
        for part in (view, view.verticalHeader()):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(self._offer_row_menu)
        header.sectionClicked.connect(self._choose_column)
        view.clicked.connect(self._enter_current)
        view.activated.connect(self._enter_current)
        view.verticalHeader().sectionClicked.connect(self._enter_current)
        self.withheld.activated.connect(self._enter_current)
        data.replaced.connect(self._show_table)
        data.changed.connect(self._show_matching)
        data.outcome_changed.connect(self._show_matching)
        data.cell_wanted.connect(self._scroll_to)
        self._show_table()

    @Slot()
    def _show_table(self) -> None:
        top = max(self.view.rowAt(0), 0) if self._data.path == self._path else 0
        self._path, unclear = self._data.path, self._data.unclear_row
        self._model.reset()
        self.view.scrollTo(self._model.index(top, 0), QTableView.ScrollHint.PositionAtTop)
        self._asking.setVisible(unclear is not None)
        if unclear is not None:
            self.question.setText(unclear.doubt)
            cell = self._model.index(self._model.row_of_skipped(unclear), 0)
            self.view.scrollTo(cell, QTableView.ScrollHint.PositionAtCenter)
        metrics, table = self.fontMetrics(), self._model.table
        for index, each in enumerate(table.columns):
            texts = [f"→ {each.name}", *(text[:40] for text in each.texts[:8].to_pylist())]
            width = max(map(metrics.horizontalAdvance, texts)) + 18
            self.view.setColumnWidth(index, min(max(width, _NARROWEST), _WIDEST))

    @Slot()
    def _show_matching(self) -> None:
        matching, network = self._data.matching, self._session.network
        if (matching.table if matching else self._data.table) is not self._model.table:
            self._show_table()
        variables = [each.variable for each in matching.meanings] if matching else []
        names = [each.name for each in variables if each and each.name in network]
        usual = "any hypothesis"
        if (outcome := self._data.outcome) and self._unobserved() == [outcome]:
            usual = f"the outcome, {outcome}"
        self.withheld.offer({usual: None, **{name: name for name in names}})
        self._footer.setVisible(bool(names))
        self._model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, max(len(variables) - 1, 0))
        self.view.viewport().update()

    def _unobserved(self) -> list[str]:
        """What a row leaves unobserved unless the user chooses: hypotheses, or else the outcome."""
        nodes, outcome = self._session.network.nodes, self._data.outcome
        hypotheses = [node.name for node in nodes if node.role is NodeRole.HYPOTHESIS]
        return hypotheses or ([outcome] if outcome else [])

    def _answer(self, skip: bool) -> None:
        if (unclear := self._data.unclear_row) is not None:
            self._choose_row(unclear.line, skip)

    def _choose_row(self, line: int, skip: bool) -> None:
        self._data.choose_rows(skip=[line] if skip else [], keep=[] if skip else [line])

    @Slot(QPoint)
    def _offer_row_menu(self, point: QPoint) -> None:
        at = self.view.rowAt(point.y())
        if at < 0 or self._data.path is None:
            return
        line, menu = self._model.line(at), passing_menu(self)
        is_case = isinstance(self._model.content(at), int)
        title = f"Skip row {line}" if is_case else f"Keep row {line}"
        menu.addAction(title, partial(self._choose_row, line, is_case))
        source = self.sender()
        header = self.view.verticalHeader()
        menu.popup((header if source is header else self.view.viewport()).mapToGlobal(point))

    @Slot(int)
    def _choose_column(self, index: int) -> None:
        self._data.cell_wanted.emit(index, -1)
        self.column_chosen.emit()

    @Slot(int, int)
    def _scroll_to(self, index: int, at: int) -> None:
        cell = self._model.index(
            self._model.row_of_case(at) if at >= 0 else max(self.view.rowAt(0), 0), index
        )
        if at >= 0:
            self.view.setCurrentIndex(cell)
        self.view.scrollTo(cell)

    @Slot()
    def _enter_current(self) -> None:
        matching, at = self._data.matching, self._model.content(self.view.currentIndex().row())
        if matching is None or self._data.settling or self._footer.isHidden():
            return
        if isinstance(at, SkippedRow) or at < 0:
            return
        withheld = [self.withheld.value] if self.withheld.value else self._unobserved()
        # The inference panel shows the beliefs of the selected nodes.
        if withheld:
            self._session.select(self._session.network[name].id for name in withheld)
        self._session.edit(
            "Enter a case", lambda network: enter_case(network, matching, at, withheld), self
        )


class _Model(QAbstractTableModel):
    """The cases, with the skipped rows among them in the file's order."""

    def __init__(self, session: Session, data: OpenCases, view: QTableView) -> None:
        super().__init__()
        self._view = view
        self._session, self._data, self.table = session, data, Cases(())
        self._skipped_at: list[int] = []

    def reset(self) -> None:
        self.beginResetModel()
        table = self._data.matching.table if self._data.matching else self._data.table
        self.table = Cases(()) if table is None else table
        lines = () if self.table.lines is None else self.table.lines
        self._skipped_at = [
            bisect_left(lines, each.line) + count for count, each in enumerate(self.table.skipped)
        ]
        self.endResetModel()

    def content(self, row: int) -> SkippedRow | int:
        """The skipped row that is shown there, or the index of the case."""
        before = bisect_left(self._skipped_at, row)
        is_skipped = self._skipped_at[before : before + 1] == [row]
        return self.table.skipped[before] if is_skipped else row - before

    def line(self, row: int) -> int:
        content = self.content(row)
        return content.line if isinstance(content, SkippedRow) else self.table.line(content)

    def row_of_case(self, case: int) -> int:
        return case + bisect_left(self.table.skipped, self.table.line(case), key=lambda it: it.line)

    def row_of_skipped(self, skipped: SkippedRow) -> int:
        return self._skipped_at[self.table.skipped.index(skipped)]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table) + len(self._skipped_at)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _CELL_ROLES:
            return None
        case = self.content(index.row())
        if isinstance(case, SkippedRow):
            return self._skipped_data(case, index.column(), role)
        if role == Role.FontRole:
            return None
        cells, spec = self.table.columns[index.column()], self._spec(index.column())
        state, colours = spec.state_at(case) if spec else None, theme().colours
        if role == Role.BackgroundRole:
            shade = {UNKNOWN: colours.error_soft, MISSING: colours.track}.get(state or 0)
            return QColor(shade) if shade else None
        if role == Role.ForegroundRole:
            unused = state == MISSING or (spec is not None and spec.use is Use.LEFT_OUT)
            return QColor(colours.muted) if unused else None
        text = cells.text(case)[:_LONGEST_CELL]
        if role == Role.DisplayRole:
            return f"{text} ?" if state == UNKNOWN else text
        if spec is not None and state == UNKNOWN:
            return plain_tooltip(spec.complaint(case))
        if spec is None or spec.variable is None or state is None:
            return plain_tooltip(text)
        said = "missing" if state == MISSING else spec.variable.states[state]
        said = "this very number" if spec.variable.is_quantity and state == 0 else said
        return plain_tooltip(f"{spec.variable.name}: {said}")

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            shown = role == Role.DisplayRole and section < self.rowCount()
            return str(self.line(section)) if shown else None
        if section >= len(self.table.columns):
            return None
        spec = self._spec(section)
        lines = self.table.columns[section].name, self._summary(spec) if spec else ""
        if role == Role.ForegroundRole and spec is not None and len(spec.unknown_rows):
            return QColor(theme().colours.error)
        if role == Role.ToolTipRole:
            return plain_tooltip("\n".join(lines))
        if role != Role.DisplayRole:
            return None
        # The header would elide both lines as one.
        metrics, room = self._view.fontMetrics(), self._view.columnWidth(section) - 14
        return "\n".join(metrics.elidedText(x, Qt.TextElideMode.ElideRight, room) for x in lines)

    def _skipped_data(self, skipped: SkippedRow, index: int, role: int) -> Any:
        colours = theme().colours
        if role == Role.FontRole:
            font = self._view.font()
            font.setStrikeOut(not skipped.doubt)
            return font
        if role == Role.BackgroundRole:
            return QColor(colours.error_soft) if skipped.doubt else None
        if role == Role.ForegroundRole:
            return None if skipped.doubt else QColor(colours.muted)
        if role == Role.DisplayRole:
            return skipped.cells[index][:_LONGEST_CELL]
        return plain_tooltip(
            skipped.doubt or f"Skipped, as {skipped.reason}. Right-click to keep it."
        )

    def _spec(self, index: int) -> ColumnSpec | None:
        matching = self._data.matching
        return matching.meanings[index] if matching and matching.table is self.table else None

    def _summary(self, spec: ColumnSpec) -> str:
        if len(spec.unknown_rows):
            return f"{len(spec.unknown_rows):,} unknown"
        if spec.variable is not None and spec.variable.name in self._session.network:
            return f"→ {spec.variable.name}"
        return spec.summary


_CELL_ROLES = {
    Role.DisplayRole,
    Role.ToolTipRole,
    Role.BackgroundRole,
    Role.ForegroundRole,
    Role.FontRole,
}
