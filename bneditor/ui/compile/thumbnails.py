"""Live pictures of the moral graph, the triangulated graph and the junction tree."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal, Slot
from PySide6.QtGui import QIcon, QImage, QPixmap, QShowEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QWidget

from bneditor.drawing.colours import Colours
from bneditor.drawing.stages.layout import Layouts
from bneditor.drawing.stages.thumbnails import thumbnails
from bneditor.errors import Error
from bneditor.export.images import to_image
from bneditor.job import Job
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.teaching.material import Material
from bneditor.teaching.steps import Stage
from bneditor.ui.session import Session
from bneditor.ui.theme.colours import theme
from bneditor.ui.theme.icons import icon
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import Soon

SIZE = QSize(120, 88)
_TITLES = {Stage.MORAL: "Moral", Stage.TRIANGULATED: "Triangulated", Stage.TREE: "Junction tree"}

Drawn = tuple[Layouts, list[tuple[Stage, QImage, str]]]


class StageThumbnails(QWidget):
    chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._drawn_from = session.network
        self._layouts: Layouts | None = None
        self._nodes: tuple[Node, ...] | None = None
        self._colours: Colours | None = None
        self._images: list[tuple[Stage, QImage, str]] = []
        self._concealed = False
        self.buttons = {stage: self._button(stage) for stage in _TITLES}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for index, each in enumerate(self.buttons.values()):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(each, *divmod(index, 2), 1, 1 + index // 2)
        self._soon = Soon(self, 150, self._draw)
        session.opened.connect(self._clear)
        for signal in session.changed, session.live.changed, theme().changed:
            signal.connect(self._follow)
        self._follow()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    @Slot(bool)
    def conceal(self, concealed: bool) -> None:
        """Blank the pictures, which hold the answers to an exercise."""
        if concealed != self._concealed:
            self._concealed = concealed
            self._show_images(self._images)

    def _button(self, stage: Stage) -> QToolButton:
        made = QToolButton()
        made.setText(_TITLES[stage])
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        made.setIconSize(SIZE)
        styled(made, "graph")
        made.setCursor(Qt.CursorShape.PointingHandCursor)
        made.clicked.connect(lambda: self.chosen.emit(stage.value))
        return made

    @Slot()
    def _follow(self) -> None:
        """They are greyed from an edit until they have caught up with it."""
        network = self._session.network
        self.setEnabled(self._layouts is not None and self._drawn_from.has_tables_of(network))
        if self.isVisible():
            self._soon.request()

    @Slot()
    def _clear(self) -> None:
        """The layouts hold the engine's tree, which must go with its document."""
        self._session.background.drop(self)
        self._layouts = self._nodes = None
        self._show_images([(stage, QImage(), "") for stage in _TITLES])

    def _draw(self) -> None:
        session, colours = self._session, theme().colours
        network, answer = session.network, session.live.answer
        if len(network) == len(network.utilities):
            self._clear()
        elif answer.compilation and answer.network.has_tables_of(network):
            # Findings change none of this, and leave the nodes the very same tuple.
            if self._nodes is network.nodes and self._colours is colours:
                return
            self._nodes, self._colours = network.nodes, colours
            material = partial(
                Material, answer.compiled_of(network), answer.compilation, model=network
            )
            work = partial(_drawn, material, self._layouts, colours, self.devicePixelRatioF())
            session.background.submit(self, work, partial(self._show, network), self._forget)

    def _show(self, network: Network, drawn: Drawn) -> None:
        self._drawn_from = network
        self._layouts, images = drawn
        self._show_images(images)
        self.setEnabled(self._drawn_from.has_tables_of(self._session.network))

    def _forget(self, _: Error) -> None:
        """After Cancel, the next change of any kind draws them again."""
        self._nodes = None

    def _show_images(self, images: list[tuple[Stage, QImage, str]]) -> None:
        self._images = images
        for stage, image, fact in images:
            picture, tip = (
                QIcon(QPixmap.fromImage(image)),
                f"{fact.capitalize()}. Click to see how.",
            )
            if self._concealed:
                picture, tip = icon("ph.question", "muted"), "Hidden during the exercise."
            self.buttons[stage].setIcon(picture)
            self.buttons[stage].setToolTip(fact and tip)


def _drawn(
    material: Callable[[], Material],
    earlier: Layouts | None,
    colours: Colours,
    ratio: float,
    job: Job,
) -> Drawn:
    layouts = Layouts(material(), earlier=earlier)
    small = thumbnails(layouts, (SIZE.width(), SIZE.height()), colours)
    job.check()
    return layouts, [(stage, to_image(picture, ratio), fact) for stage, picture, fact in small]
