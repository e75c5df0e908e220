"""The analyses that are open, side by side."""

from functools import partial

from PySide6.QtCore import QSize, Signal, Slot
from PySide6.QtWidgets import QSplitter, QWidget

from bneditor.analysis.inputs import Input
from bneditor.analysis.registry import ANALYSES, THRESHOLD, Analysis
from bneditor.errors import ModelError
from bneditor.ui.analyses.custom_pages import CUSTOM_PAGES
from bneditor.ui.analyses.page import AnalysisPage
from bneditor.ui.analyses.threshold_pages import ThresholdPage
from bneditor.ui.commands import Command
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import column, icon_button, paragraph, row

COLUMN_WIDTH = 380
_KEPT_WIDTH = 600
"""Of the window, for the canvas and the inspector."""


class AnalysisPanel(QSplitter):
    """A page is built when it is first opened, and keeps its settings until another file opens."""

    wanted = Signal()
    """The open analyses have changed, and need to be in view."""
    closed = Signal()
    """None is open any more."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._columns: dict[Analysis, QWidget] = {}
        self.pages: dict[Analysis, AnalysisPage] = {}
        self.shown: list[Analysis] = []
        """Those that are open, in the order in which they were last asked for."""
        self.setChildrenCollapsible(False)
        session.opened.connect(self._start_afresh)
        session.threshold_wanted.connect(self._show_threshold)

    @property
    def page(self) -> AnalysisPage:
        """The page that was asked for last."""
        return self.pages[self.shown[-1]]

    def commands(self) -> list[Command]:
        return [
            Command(
                f"Analyse/{each.group}",
                each.title,
                partial(self.open, each),
                (each.shortcut,) if each.shortcut else (),
                group="analyses",
                enabled=lambda: bool(self._session.network),
                needs="a network with nodes",
            )
            for each in ANALYSES
        ]

    def sizeHint(self) -> QSize:
        return QSize(COLUMN_WIDTH * len(self.shown), 0)

    def open(self, analysis: Analysis) -> None:
        """Open an analysis beside the others. If the window is too narrow, the oldest closes."""
        if analysis not in self.pages:
            self._add(analysis)
        most = max((self.window().width() - _KEPT_WIDTH) // COLUMN_WIDTH, 1)
        self._show([*(each for each in self.shown if each is not analysis), analysis][-most:])

    @Slot(object)
    def _show_threshold(self, wanted: Input) -> None:
        if THRESHOLD not in self.pages:
            self._add(THRESHOLD)
        page = self.pages[THRESHOLD]
        assert isinstance(page, ThresholdPage)
        try:
            page.input.chosen(self._session.network, wanted)
        except ModelError as refusal:
            self._session.refuse(refusal)
            return
        self.open(THRESHOLD)
        page.follow()

    def dismiss(self, analysis: Analysis) -> None:
        self._show([each for each in self.shown if each is not analysis])

    def _add(self, analysis: Analysis) -> None:
        page = CUSTOM_PAGES.get(analysis, AnalysisPage)(self._session, analysis)
        close = icon_button("ph.x", f"Close {analysis.title}", partial(self.dismiss, analysis))
        layout = column(row(paragraph(analysis.title, "heading"), close), margin=10)
        layout.setContentsMargins(10, 4, 8, 8)
        layout.addWidget(page, 1)
        holder = QWidget()
        holder.setAccessibleName(analysis.title)
        holder.setLayout(layout)
        holder.setMinimumWidth(270)
        holder.hide()
        self.addWidget(holder)
        self.pages[analysis], self._columns[analysis] = page, holder

    def _show(self, analyses: list[Analysis]) -> None:
        self.shown = analyses
        for analysis in sorted(self._columns, key=analyses.__contains__):
            self._columns[analysis].setVisible(analysis in analyses)
        (self.wanted if analyses else self.closed).emit()
        self.setSizes([COLUMN_WIDTH] * self.count())

    @Slot()
    def _start_afresh(self) -> None:
        self._show([])
        self.pages.clear()
        while self._columns:
            self._columns.popitem()[1].deleteLater()
