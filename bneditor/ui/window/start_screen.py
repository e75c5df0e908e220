"""What the window offers while no network is open."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt, Signal, Slot
from PySide6.QtGui import QHideEvent, QIcon, QPainter, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QScrollArea, QToolButton, QWidget

from bneditor.analysis.workbench import Workbench
from bneditor.drawing.colours import Colours
from bneditor.drawing.network_picture import network_picture
from bneditor.drawing.shapes import Picture
from bneditor.formats.examples import Example, examples
from bneditor.formats.files import load
from bneditor.job import Job
from bneditor.model.observing import retract
from bneditor.model.unrolling import first_slice
from bneditor.ui.icons import application_icon
from bneditor.ui.painting import paint_picture
from bneditor.ui.plain_text import plain_menu_text, plain_tooltip
from bneditor.ui.session import Session
from bneditor.ui.style import styled
from bneditor.ui.theme import theme
from bneditor.ui.timers import Soon
from bneditor.ui.widgets import STRETCH, button, clear, column, label, paragraph, row
from bneditor.ui.window.recent import recent_files

THUMBNAIL = QSize(208, 128)
SIDE_WIDTH = 250
MARGIN, GAP = 36, 14


class StartScreen(QScrollArea):
    new_wanted = Signal()
    open_wanted = Signal()
    file_chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._recent = column(spacing=0)
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        self.new_button = button("New network", self.new_wanted.emit, "primary")
        side = self._side()
        self.tiles = {example: self._tile(example) for example in examples()}
        gallery = column(label("Examples", "title"), row(self._grid, STRETCH), STRETCH, spacing=GAP)
        page = QWidget()
        page.setLayout(row(side, gallery, margin=MARGIN, spacing=MARGIN))
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setAccessibleName("Start")
        self.setFocusProxy(self.new_button)
        self._redraw = Soon(self, 0, self._draw_thumbnails)
        theme().changed.connect(self._redraw.request)
        session.filing.busy_changed.connect(self._redraw.request)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._list_recent()
        self._redraw.request()

    def hideEvent(self, event: QHideEvent) -> None:
        for drawing in self._drawings():
            self._session.background.drop(drawing)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        room = self.width() - SIDE_WIDTH - 3 * MARGIN
        for place, tile in enumerate(self.tiles.values()):
            self._grid.addWidget(tile, *divmod(place, max(room // (tile.width() + GAP), 1)))

    def _side(self) -> QWidget:
        logo = QLabel()
        logo.setPixmap(application_icon().pixmap(QSize(44, 44), self.devicePixelRatio()))
        side = QWidget()
        side.setFixedWidth(SIDE_WIDTH)
        side.setLayout(
            column(
                row(logo, label("bneditor", "display"), STRETCH, spacing=10),
                paragraph("Draw a Bayesian network, and watch its beliefs follow.", "muted"),
                row(self.new_button, button("Open…", self.open_wanted.emit)),
                self._recent,
                STRETCH,
                paragraph("Drop a file here to open it. Ctrl+K finds any command.", "muted"),
                spacing=18,
            )
        )
        return side

    def _tile(self, example: Example) -> QToolButton:
        tile = styled(QToolButton(), "tile")
        tile.setText(plain_menu_text(example.title))
        tile.setToolTip(plain_tooltip(example.summary))
        tile.setAccessibleDescription(example.summary)
        tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tile.setIconSize(THUMBNAIL)
        tile.setFixedSize(THUMBNAIL + QSize(18, 26 + tile.fontMetrics().height()))
        tile.setCursor(Qt.CursorShape.PointingHandCursor)
        tile.clicked.connect(lambda: self.file_chosen.emit(example.path))
        return tile

    def _list_recent(self) -> None:
        clear(self._recent)
        if paths := recent_files():
            self._recent.addWidget(label("Recent", "heading"))
        for path in paths:
            name = self.fontMetrics().elidedText(
                path.name, Qt.TextElideMode.ElideMiddle, SIDE_WIDTH - 16
            )
            link = button(name, partial(self.file_chosen.emit, path), "link")
            link.setToolTip(plain_tooltip(str(path)))
            self._recent.addWidget(link)

    @Slot()
    def _draw_thumbnails(self) -> None:
        colours = theme().colours
        # While a file is being opened, this screen is about to go.
        if self.isVisible() and not self._session.filing.jobs:
            for example, with_beliefs in self._drawings():
                self._session.background.submit(
                    (example, with_beliefs),
                    partial(_picture, example.path, colours, with_beliefs),
                    partial(_show_on, self.tiles[example]),
                )

    def _drawings(self) -> list[tuple[Example, bool]]:
        """First with empty bars, which is quick. Filling them warms the engine up for the user."""
        return [(example, with_beliefs) for with_beliefs in (False, True) for example in self.tiles]


def _picture(path: Path, colours: Colours, with_beliefs: bool, job: Job) -> Picture:
    job.report("Starting the engine" if with_beliefs else "Drawing the examples")
    network, beliefs = retract(replace(load(path), annotations=())), None
    if with_beliefs:
        # With no findings, step 0 needs nothing of the later ones, nor their kernel.
        beliefs = Workbench(first_slice(network)).engine.query()
    return network_picture(network, beliefs, colours)


def _show_on(tile: QToolButton, picture: Picture) -> None:
    pixmap = QPixmap(THUMBNAIL * tile.devicePixelRatio())
    pixmap.setDevicePixelRatio(tile.devicePixelRatio())
    with QPainter(pixmap) as painter:
        paint_picture(painter, picture, QRectF(0, 0, THUMBNAIL.width(), THUMBNAIL.height()))
    tile.setIcon(QIcon(pixmap))
