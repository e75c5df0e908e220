"""The Time tab: findings on a timeline, and beliefs plotted over it."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedLayout, QWidget

from bneditor.analysis.courses import View
from bneditor.inference.beliefs import Estimate
from bneditor.model.evidence import MAX_STEPS
from bneditor.ui.commands import Command
from bneditor.ui.session import Session
from bneditor.ui.theme.style import styled
from bneditor.ui.time.exchange import Exchange
from bneditor.ui.time.figures import LiveFigures
from bneditor.ui.time.grid import ROW_HEIGHT, TimeGrid
from bneditor.ui.time.plot_stack import PlotStack
from bneditor.ui.time.step_bar import has_time, set_step_count
from bneditor.ui.widgets.basics import STRETCH, button, column, label, paragraph, row
from bneditor.ui.widgets.fields import Options, whole_number
from bneditor.ui.widgets.popups import menu_button

_NO_TIME = (
    "This network is about one moment.\n\n"
    "To let it run over time, draw one slice on the Network tab and add arcs from earlier steps:\n"
    "use the temporal arc tool, or select a node and press O for a loop from its own past.\n"
    "The example “Machine wear” shows how it looks."
)
_HOW = "Type a state in a cell, or right-click. Click a node's name to plot it."
_MOST_ROWS_IN_VIEW = 8


class TimeTab(QWidget):
    wanted = Signal()
    """A command needs the tab in front."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.figures = LiveFigures(session, self)
        self.exchange = Exchange(session, self.figures, self)
        self.grid, self.plots = TimeGrid(session, self.figures), PlotStack(session, self.figures)
        self.steps = whole_number("Steps", 1, MAX_STEPS, 1)
        self.steps.setKeyboardTracking(False)
        self.steps.setToolTip("Steps past the last finding are predicted.")
        self.view = Options("Beliefs", {view.value: view for view in View})
        self.view.setMinimumContentsLength(16)
        self.sentence = paragraph()
        self._pages = QStackedLayout(self)
        self._pages.addWidget(hint := label(_NO_TIME, "muted"))
        self._pages.addWidget(self._lay_out())
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        hint.setWordWrap(True)
        self.setFocusProxy(self.grid)
        self.steps.valueChanged.connect(partial(set_step_count, session))
        self.view.currentIndexChanged.connect(lambda: self.figures.choose(self.view.value))
        self.grid.cells.modelReset.connect(self._fit_grid)
        session.changed.connect(self._follow)
        self.figures.changed.connect(self._follow)

    def commands(self) -> list[Command]:
        session, exchange = self._session, self.exchange
        timed = partial(
            Command,
            "Analyse/Over time",
            enabled=partial(has_time, session),
            needs="a dynamic network",
        )
        export = partial(
            timed, group="export", enabled=self._can_export, needs="plots on the Time tab"
        )
        return [
            *(timed(view.value, partial(self._open, view), group="views") for view in View),
            timed("Load a sequence…", self._load, icon="ph.folder-open", group="files"),
            timed("Unroll into a new window", exchange.unroll, group="files"),
            export("Export the figures as CSV…", exchange.save_table),
            export("Export the plots as a picture…", exchange.save_picture),
            *self.grid.commands(),
        ]

    def showEvent(self, event: QShowEvent) -> None:
        self.figures.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.figures.watch(False)

    def _lay_out(self) -> QWidget:
        exchange = self.exchange
        exports = {
            "The figures as CSV…": exchange.save_table,
            "The plots as a picture…": exchange.save_picture,
        }
        self._export = menu_button("Export", exports.items())
        load, unroll = button("Load a sequence…", self._load), button("Unroll", exchange.unroll)
        unroll.setToolTip("Open all the steps as a plain network, in a new window")
        controls = row(label("Steps"), self.steps, self.view, STRETCH, load, unroll, self._export)
        above, below, page = QWidget(), QWidget(), QWidget()
        above.setLayout(column(self.grid, paragraph(_HOW, "muted"), spacing=2))
        below.setLayout(column(self.sentence, self.plots, spacing=0))
        below.setContentsMargins(0, 6, 0, 0)
        self._splitter = QSplitter(Qt.Orientation.Vertical)
        self._splitter.setChildrenCollapsible(False)
        self._splitter.addWidget(above)
        self._splitter.addWidget(below)
        self._splitter.setStretchFactor(1, 1)
        layout = column(controls, self._splitter, margin=8)
        layout.setStretch(1, 1)
        page.setLayout(layout)
        return page

    def _can_export(self) -> bool:
        return self.isVisible() and self.figures.current

    def _open(self, view: View) -> None:
        self.view.choose(view)
        self.wanted.emit()

    def _load(self) -> None:
        self.wanted.emit()
        self.exchange.choose_sequence()

    @Slot()
    def _fit_grid(self) -> None:
        height = ROW_HEIGHT * (min(self.grid.cells.rowCount(), _MOST_ROWS_IN_VIEW) + 2) + 16
        self._splitter.setSizes([height, max(self.height() - height, 1)])

    @Slot()
    def _follow(self) -> None:
        network, figures = self._session.network, self.figures
        self._pages.setCurrentIndex(has_time(self._session))
        if self.steps.value() != network.steps:
            with QSignalBlocker(self.steps):
                self.steps.setValue(network.steps)
        self._export.setEnabled(figures.current)
        if figures.figures is not None and figures.current:
            styled(self.sentence, "").setText(figures.figures.sentence)
        elif isinstance(self._session.live.answer.beliefs, Estimate):
            styled(self.sentence, "muted").setText("Only the cards show estimates. See Network.")
        elif figures.failure is not None and not self._session.live.stale:
            styled(self.sentence, "error").setText(str(figures.failure))
        else:
            styled(self.sentence, "muted").setText("Working. The plots are not up to date.")
