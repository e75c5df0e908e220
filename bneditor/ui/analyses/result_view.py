"""Shows any `Result`: its sentence, its tables, and what there is to say and do about one row."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from bneditor.analysis.results import Result, Row
from bneditor.drawing.card_shapes import STALE_OPACITY
from bneditor.export.painter import brush
from bneditor.ui.analyses.detail import Detail
from bneditor.ui.analyses.export_button import ExportButton
from bneditor.ui.analyses.section import Section
from bneditor.ui.analyses.tree_view import TreeView
from bneditor.ui.session import Session
from bneditor.ui.theme.colours import theme
from bneditor.ui.widgets.basics import STRETCH, Choice, clear, column, icon_button, paragraph, row
from bneditor.ui.widgets.charts import LineChartView

_PLOT_HEIGHT, _LONE_PLOT_HEIGHT = 190, 250
ROWS_AT_FIRST = 20
FEW_ROWS = 4
"""Of a table that has others under it."""


class ResultView(QWidget):
    def __init__(self, session: Session, offers: Callable[[Row], Sequence[Choice]]) -> None:
        super().__init__()
        self._session, self._offers = session, offers
        self.result: Result | None = None
        """None while what is shown is out of date. It is then dimmed, and does nothing."""
        self.sections: list[Section] = []
        self.sentence = paragraph()
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.as_figures = icon_button("ph.table", "Show the figures", self._fill)
        self.as_figures.setCheckable(True)
        self.export = ExportButton(session, lambda: self.result)
        self.detail = Detail()
        self._stack = column(spacing=8)
        self._plots = column(spacing=8)
        self.tree = TreeView()
        self.tree.moved.connect(self._follow_tree)
        page = QWidget()
        page.setLayout(column(self.tree, self._plots, self._stack, STRETCH))
        self._area = QScrollArea()
        self._area.setWidget(page)
        self._area.setWidgetResizable(True)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setMinimumHeight(120)
        # Or the panel would grow to show every row, and scroll as a whole.
        self._area.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        tools = column(row(self.as_figures, self.export, spacing=0), STRETCH, spacing=0)
        layout = column(row(self.sentence, tools), self._area, self.detail)
        layout.setStretchFactor(self._area, 1)
        self.setLayout(layout)
        self.veil = _Veil(self)
        self._area.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            for section in self.sections:
                section.fit(self._area.height())
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.veil.resize(event.size())

    def outdate(self) -> None:
        self.result = None
        self.veil.show()

    def show_result(self, result: Result) -> None:
        self.result = result
        self.veil.hide()
        self.sentence.setText(result.sentence)
        self.as_figures.setVisible(result.charted)
        self._fill()
        clear(self._plots)
        for plot in result.plots:
            self._plots.addWidget(
                chart := LineChartView(_PLOT_HEIGHT if result.plots[1:] else _LONE_PLOT_HEIGHT)
            )
            chart.show_plot(plot)
        self._area.verticalScrollBar().setValue(0)

    def _fill(self) -> None:
        if self.result is None:
            return
        tables = [table for table in self.result.tables if table.rows]
        self.tree.setVisible(self.result.tree is not None and not self.as_figures.isChecked())
        if self.result.tree is not None and not self.as_figures.isChecked():
            self.tree.show_tree(self.result.tree, self.result.accuracy)
            tables = []
        while len(self.sections) < len(tables):
            self.sections.append(section := Section())
            section.picked.connect(partial(self._pick, section))
            section.fit(self._area.height())
            self._stack.addWidget(section)
        for index, section in enumerate(self.sections):
            section.setVisible(index < len(tables))
            if index < len(tables):
                few = ROWS_AT_FIRST if index == len(tables) - 1 else FEW_ROWS
                section.show_table(tables[index], few, self.as_figures.isChecked())
        shown = self.sections[: len(tables)]
        self._describe(next((each for each in shown if each.table.ready), None), 0)

    def _describe(self, section: Section | None, index: int) -> None:
        for each in self.sections:
            each.chart.mark(index if each is section else None)
        picked = section.table.rows[index] if section else Row(())
        offers = self._offers(picked) if section else ()
        guarded = [Choice(title, partial(self._if_current, run)) for title, run in offers]
        self.detail.tell(picked.sentence, guarded)

    def _follow_tree(self, height: int) -> None:
        self._area.ensureVisible(0, self.tree.y() + height, 0, 20)

    def _if_current(self, run: Callable[[], object]) -> None:
        if self.result is not None:
            run()

    def _pick(self, section: Section, index: int) -> None:
        if self.result is None:
            return
        self._describe(section, index)
        if section.chart.isVisible():
            middle = section.chart.y() + section.y() + section.chart.rows[index].centre[1]
            self._area.ensureVisible(0, round(middle), 0, 20)
        picked, network = section.table.rows[index], self._session.network
        if names := [name for name in picked.nodes if name in network]:
            self._session.reveal(names[0], picked.cell)
            self._session.select(network[name].id for name in names)


class _Veil(QWidget):
    """Dims what lies under it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setOpacity(1 - STALE_OPACITY)
            painter.fillRect(self.rect(), brush(theme().colours.window))
