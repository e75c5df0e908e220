"""Lays the cells, their headers and the scroll bars out, as tightly as the room demands."""

import itertools
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from bneditor.editing.tables.sheet import Sheet
from bneditor.model.variable import Kind
from bneditor.ui.table.grid.cells import CellView
from bneditor.ui.table.grid.line_strips import SIGN_WIDTH, CasesStrip, ConditionStrip, SumStrip
from bneditor.ui.table.grid.model import same_layout
from bneditor.ui.table.grid.name_strips import ParentStrip, StateStrip, StripTitle

_PADDING = 14
_MEASURED_NAMES = 200
_LAST_COLUMNS = {
    Kind.CHANCE: ("Sum", "Each row's sum, and where its numbers came from"),
    Kind.DECISION: ("Choose", "The option that the policy takes in each case"),
    Kind.UTILITY: ("", "Where each number came from"),
}


class TableGrid(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view = CellView(self)
        self.conditions = ConditionStrip(self.view, self)
        self.parents = ParentStrip(self.view, self.conditions, self)
        self.states = StateStrip(self.view, self)
        self.sums = SumStrip(self.view, self)
        self.cases = CasesStrip(self.view, self)
        self._sum_title = StripTitle(self.view, self, *_LAST_COLUMNS[Kind.CHANCE])
        self._cases_title = StripTitle(
            self.view, self, "Cases", "Confidence: how many cases' worth each row is"
        )
        self._across = self._mirror(self.view.horizontalScrollBar())
        self._down = self._mirror(self.view.verticalScrollBar())
        self.setFocusProxy(self.view)

    @property
    def sheet(self) -> Sheet | None:
        return self.view.sheet_model.sheet

    def show_sheet(self, sheet: Sheet | None) -> None:
        before, (line, state) = self.sheet, self.view.current
        self.view.sheet_model.show(sheet)
        if sheet is not None:
            self._sum_title.title, self._sum_title.tip = _LAST_COLUMNS[sheet.node.kind]
            had_cases = self.cases.isVisibleTo(self)
            kept = had_cases and before is not None and before.node.id == sheet.node.id
            with_cases = kept or sheet.node.cpd.rows.confidence is not None
            self.cases.setVisible(with_cases)
            self._cases_title.setVisible(with_cases)
            if (
                before is None
                or with_cases != had_cases
                or not same_layout(sheet, before)
                or _headers(sheet) != _headers(before)
            ):
                self._arrange(sheet)
            if not same_layout(sheet, before):
                if before is None or before.node.id != sheet.node.id:
                    line = state = 0
                self.view.go_to(min(line, sheet.line_count - 1), min(state, sheet.state_count - 1))
        self.view.viewport().update()
        self.update()

    def show_cases(self) -> None:
        """Even though no row has a confidence, until another node is opened."""
        self.cases.show()
        self._cases_title.show()
        if self.sheet is not None:
            self._arrange(self.sheet)

    def sizeHint(self) -> QSize:
        return QSize(400, 160)

    def minimumSizeHint(self) -> QSize:
        return QSize(140, 60)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.sheet is not None:
            self._arrange(self.sheet)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and self.sheet is not None:
            self._arrange(self.sheet)

    def _mirror(self, inner: QScrollBar) -> QScrollBar:
        """The view's own bars would come between the cells and their sums."""
        outer = QScrollBar(inner.orientation(), self)
        inner.rangeChanged.connect(outer.setRange)
        inner.valueChanged.connect(outer.setValue)
        outer.valueChanged.connect(inner.setValue)
        return outer

    def _width_of(self, names: Iterable[str]) -> int:
        metrics, some = self.fontMetrics(), itertools.islice(names, _MEASURED_NAMES)
        widest = max((metrics.horizontalAdvance(name[:80]) for name in some), default=0)
        return min(round(widest * 1.05), metrics.averageCharWidth() * 48) + _PADDING

    def _arrange(self, sheet: Sheet) -> None:
        row, bar = max(self.fontMetrics().height() + 6, 24), self._down.sizeHint().width()
        sample = "0.0000" if sheet.has_probabilities else "−0,000,000"
        narrowest, room = self._width_of([sample]) - 4, self.width() - bar
        model, cases = self.view.sheet_model, QSize(0, 0)
        if self.cases.isVisibleTo(self):
            cases = QSize(0, row) if sheet.transposed else QSize(narrowest, 0)
        room -= cases.width()
        if sheet.transposed:
            wanted = self._width_of(sheet.parents[-1].states if sheet.parents else [])
            left = min(
                self._width_of([*sheet.node.parents, *sheet.node.states, "Cases"]), room // 3
            )
            levels = _shared(
                [row] * len(sheet.parents), self.height() - 2 * row - bar - cases.height()
            )
            top, right, bottom = sum(levels), 0, row
        else:
            wanted, right = self._width_of(sheet.node.states), narrowest + 8
            right = {Kind.UTILITY: SIGN_WIDTH, Kind.DECISION: wanted + 16}.get(
                sheet.node.kind, right
            )
            columns = zip(sheet.headings, sheet.parents, strict=True)
            widths = [self._width_of([heading, *parent.states]) for heading, parent in columns]
            # All the states are shown if the parents stay legible beside them, else a few.
            all_fit = narrowest * (sheet.state_count + len(widths) * 0.75) + SIGN_WIDTH <= room
            room_for_parents = room - narrowest * min(sheet.state_count, 6 if all_fit else 3)
            if sheet.node.cpd.rule and sum(widths) + right > room_for_parents:
                right = SIGN_WIDTH  # A rule's sums are all 1.
            levels = _shared(widths, room_for_parents - right)
            left, top, bottom = sum(levels), row, 0
        self.conditions.levels = [
            range(*ends) for ends in itertools.pairwise(itertools.accumulate(levels, initial=0))
        ]
        room -= left + right
        fitting = room // model.columnCount()
        column = min(fitting, max(wanted, narrowest + 40)) if fitting >= narrowest else None
        column = column or max(narrowest, min(wanted, room // 3))
        full = QSize(column * model.columnCount(), row * model.rowCount())
        height = self.height() - top - bottom - cases.height() - (bar if full.width() > room else 0)
        cells = QRect(left, top, min(full.width(), room), min(full.height(), height))
        self.view.horizontalHeader().setDefaultSectionSize(column)
        self.view.verticalHeader().setDefaultSectionSize(row)
        self.view.setGeometry(cells)
        self.view.updateGeometries()
        self._place_strips(cells, QSize(right, bottom), cases, transposed=sheet.transposed)
        end = cells.adjusted(0, 0, right + cases.width(), bottom + cases.height())
        self._place_bar(self._down, QRect(end.right() + 1, top, bar, cells.height()))
        self._place_bar(self._across, QRect(left, end.bottom() + 1, cells.width(), bar))

    def _place_strips(self, cells: QRect, sums: QSize, cases: QSize, *, transposed: bool) -> None:
        above = QRect(cells.left(), 0, cells.width(), cells.top())
        beside = QRect(0, cells.top(), cells.left(), cells.height())
        self.parents.setGeometry(0, 0, cells.left(), cells.top())
        self.conditions.setGeometry(above if transposed else beside)
        self.states.setGeometry(beside if transposed else above)
        at = cells.bottom() + 1 if transposed else cells.right() + 1
        for strip, title, size in (
            (self.sums, self._sum_title, sums),
            (self.cases, self._cases_title, cases),
        ):
            if transposed:
                strip.setGeometry(cells.left(), at, cells.width(), size.height())
                title.setGeometry(0, at, cells.left(), size.height())
            else:
                strip.setGeometry(at, cells.top(), size.width(), cells.height())
                title.setGeometry(at, 0, size.width(), cells.top())
            at += size.height() if transposed else size.width()

    def _place_bar(self, bar: QScrollBar, rect: QRect) -> None:
        across = bar.orientation() == Qt.Orientation.Horizontal
        header = self.view.horizontalHeader() if across else self.view.verticalHeader()
        page = rect.width() if across else rect.height()
        bar.setGeometry(rect)
        bar.setPageStep(page)
        bar.setSingleStep(header.defaultSectionSize())
        bar.setVisible(header.length() > page)


def _headers(sheet: Sheet) -> object:
    return sheet.node.cpd.family, sheet.node.cpd.rule is None


def _shared(wanted: list[int], room: int) -> list[int]:
    """If they don't all fit, the largest give way first."""
    cap = max(wanted, default=0)
    while cap > 3 and sum(min(size, cap) for size in wanted) > room:
        cap -= 1
    return [min(size, cap) for size in wanted]
