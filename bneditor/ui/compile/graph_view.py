"""Shows a step's graph: it fades from step to step, follows the action, and zooms and pans."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import (
    QEasingCurve,
    QPoint,
    QPointF,
    QRectF,
    Qt,
    QVariantAnimation,
    Signal,
    Slot,
)
from PySide6.QtGui import (
    QContextMenuEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from bneditor.drawing.arcs import Route
from bneditor.drawing.colours import Colours
from bneditor.drawing.picture import Picture
from bneditor.drawing.shapes import Box, Ellipse, Group, Path
from bneditor.drawing.stages.geometry import along, fitting_scale, length, window_on
from bneditor.drawing.stages.links import legend_shapes
from bneditor.drawing.stages.scenes import SceneShapes, framing, magnified, movements, picked
from bneditor.export.painter import brush, paint_picture, paint_shape
from bneditor.job import Job
from bneditor.model.node import Point
from bneditor.teaching.questions import EdgeQuestion
from bneditor.ui.compile.frames import Frame
from bneditor.ui.theme.colours import theme
from bneditor.ui.widgets.basics import Soon
from bneditor.ui.widgets.plain_text import plain_tooltip
from bneditor.ui.worker import Worker


class Rendering(NamedTuple):
    """A frame's graph as an image, painted off the main thread."""

    frame: Frame
    window: Box
    """The part of the layout that the image shows."""
    image: QImage
    movements: list[Route]


def render(
    frame: Frame, window: Box, scale: float, ratio: float, colours: Colours, job: Job
) -> Rendering:
    """`ratio` is the screen's pixels to a logical pixel."""
    selected = frame.timeline.variables(frame.selected)
    material = frame.timeline.material
    drawing = SceneShapes(frame.scene, material, frame.layout, colours, selected, window, scale)
    shapes = tuple(magnified(drawing, colours.canvas))
    job.check()
    width, height = (max(round(side * scale * ratio), 1) for side in window[2:])
    image = QImage(width, height, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        paint_picture(painter, Picture(shapes, window, colours.canvas), QRectF(image.rect()))
    return Rendering(frame, window, image, movements(frame.scene, frame.layout))


ANIMATION_MS = 450
MOST_FITTED_SCALE = 1.5
MOST_SCALE = 4.0
LEGEND_HEIGHT = 24


class GraphView(QWidget):
    clicked = Signal(object, object, bool)
    """The node and the variable under the pointer, or None for either, and whether Ctrl is down."""
    menu_wanted = Signal(int, QPoint)
    """For a variable, at a point on the screen."""
    joined = Signal(int, int)
    """An edge was drawn between two variables, in answer to a question."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.magnification = 1.0
        """How much larger than usual a small graph may be shown."""
        self._worker = worker
        self._frame: Frame | None = None
        self.rendering: Rendering | None = None
        self._earlier: Rendering | None = None
        self._window = self._earlier_window = Box(0, 0, 1, 1)
        self._overview = self._steered = False
        """The user has zoomed or panned, so the view no longer fits itself."""
        self._pressed: QPointF | None = None
        self._anchor: tuple[int, Point] | None = None
        """The node from which an edge is being drawn, and where it was pressed."""
        self._pointer = QPointF()
        self._panning = self._dimmed = False
        self._render_soon = Soon(self, 40, self._render)
        self._animation = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._animation.setDuration(ANIMATION_MS)
        self._animation.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self._animation.valueChanged.connect(self.update)
        self.setAccessibleName("The graph of this step")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(160, 120)
        theme().changed.connect(self._render)

    def show_frame(self, frame: Frame | None) -> None:
        if frame is None:
            self._worker.drop("graph")
            self.rendering = self._earlier = None
        elif self._overview or self._frame is None or frame.layout is not self._frame.layout:
            self._steered = False
        self._frame, self._anchor = frame, None
        self._render()
        self.update()

    def dim(self, dimmed: bool) -> None:
        self._dimmed = dimmed
        self.update()

    def fit(self) -> None:
        """Show the whole graph, until the next step."""
        if frame := self._frame:
            self._move_to(self._framed(replace(frame, scene=replace(frame.scene, marks={}))))
            self._overview = True

    def zoom(self, factor: float, at: QPointF | None = None) -> None:
        if self.rendering:
            least = min(fitting_scale(self.rendering.frame.layout.bounds, self._size) / 2, 0.5)
            scale = min(max(self._scale * factor, least), MOST_SCALE)
            at = at or QRectF(self.rect()).center()
            (x, y), (width, height) = self._in_layout(at), self._size
            self._move_to(
                Box(x - at.x() / scale, y - at.y() / scale, width / scale, height / scale)
            )

    def on_screen(self, point: Point) -> QPointF:
        return QPointF(point[0] - self._window.x, point[1] - self._window.y) * self._scale

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme().colours
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), brush(colours.canvas))
            if self.rendering is None:
                return
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            self._paint_rendering(painter, self.rendering)
            if self._anchor:
                ends = tuple(
                    (p.x(), p.y()) for p in (self.on_screen(self._anchor[1]), self._pointer)
                )
                paint_shape(painter, Path(ends, stroke=colours.accent, stroke_width=3, dashed=True))
            legend = tuple(legend_shapes(self.rendering.frame.scene, colours))
            if legend:
                corner = Group(legend, (12, self.height() - LEGEND_HEIGHT * 0.6))
                painter.fillRect(QRectF(*corner.box.grown(6)), brush(colours.canvas))
                paint_shape(painter, corner)
            if self._dimmed:
                painter.setOpacity(0.75)
                painter.fillRect(self.rect(), brush(colours.canvas))

    def resizeEvent(self, event: QResizeEvent) -> None:
        scale = event.oldSize().width() / self._window.width
        if scale > 0:
            self._window = window_on(self._window.centre, scale, self._size)
        self._render_soon.request()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._anchor:
            self._anchor = None
            self.update()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, frame = event.position(), self._frame
        if event.button() == Qt.MouseButton.RightButton:
            return
        drawing = frame and frame.asking and isinstance(frame.step.question, EdgeQuestion)
        node = self._under(at)[0] if drawing else None
        if node is None:
            self._pressed, self._panning, self._anchor = at, False, None
        elif self._anchor is None:
            self._anchor, self._pointer = (node, self._in_layout(at)), at
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor:
            self._pointer = event.position()
            self.update()
        if self._pressed is None:
            self._hover(event.position())
            return
        moved = self._pressed - event.position()
        if self._panning or moved.manhattanLength() >= QApplication.startDragDistance():
            self._pressed, self._panning = event.position(), True
            self._move_to(self._window.moved(moved.x() / self._scale, moved.y() / self._scale))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        # Let go on its own node, the edge waits for a click on the other.
        if self._anchor and (node := self._under(event.position())[0]) != self._anchor[0]:
            start, self._anchor = self._anchor[0], None
            self.update()
            if node is not None:
                self.joined.emit(start, node)
        elif (
            self._pressed is not None
            and not self._panning
            and event.button() == Qt.MouseButton.LeftButton
        ):
            control = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self.clicked.emit(*self._under(event.position()), control)
        self._pressed = None

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (variable := self._under(QPointF(event.pos()))[1]) is not None:
            self.menu_wanted.emit(variable, event.globalPos())

    @property
    def _size(self) -> Point:
        return max(self.width(), 1), max(self.height(), 1)

    @property
    def _scale(self) -> float:
        return self._size[0] / self._window.width

    def _in_layout(self, at: QPointF) -> Point:
        return self._window.x + at.x() / self._scale, self._window.y + at.y() / self._scale

    def _under(self, at: QPointF) -> tuple[int | None, int | None]:
        # Until the image of a new frame is there, what is on show can't be picked.
        if (
            self.rendering is None
            or self._frame is None
            or self.rendering.frame.layout is not self._frame.layout
        ):
            return None, None
        return picked(self._frame.scene, self._frame.layout, self._scale, self._in_layout(at))

    def _hover(self, at: QPointF) -> None:
        node, tip = self._under(at)[0], ""
        if self._frame and node is not None and not self._frame.scene.vertices:
            material = self._frame.timeline.material
            members = material.cliques[node] if self._frame.scene.of_cliques else [node]
            tip = "\n".join(map(material.described, members[:40]))
        self.setToolTip(plain_tooltip(tip))
        self.setCursor(Qt.CursorShape.PointingHandCursor if tip else Qt.CursorShape.ArrowCursor)

    def _move_to(self, window: Box) -> None:
        self._animation.stop()
        self._window, self._steered, self._overview = window, True, False
        self._render_soon.request()
        self.update()

    def _framed(self, frame: Frame) -> Box:
        width, height = self._size
        room = width, max(height - LEGEND_HEIGHT, 1)
        window = framing(frame.scene, frame.layout, room, MOST_FITTED_SCALE * self.magnification)
        return window._replace(height=window.width * height / width)

    def _window_for(self, frame: Frame) -> Box:
        """A view that the user has set stays, and moves only to keep a new step in sight."""
        if not self._steered:
            return self._framed(frame)
        if self.rendering and self.rendering.frame.number != frame.number and frame.scene.focus:
            action = Box.union(frame.layout.boxes[node] for node in frame.scene.focus)
            if not self._window.encloses(action):
                return window_on(action.centre, self._scale, self._size)
        return self._window

    @Slot()
    def _render(self) -> None:
        if frame := self._frame:
            window = self._window_for(frame)
            scale, ratio = self._size[0] / window.width, self.devicePixelRatioF()
            work = partial(render, frame, window, scale, ratio, theme().colours)
            self._worker.submit("graph", work, self._show)

    def _show(self, rendering: Rendering) -> None:
        earlier, self.rendering = self.rendering, rendering
        if earlier and earlier.frame is rendering.frame:
            self._window = self._window if self._steered else rendering.window
        else:
            self._earlier, self._earlier_window, self._window = (
                earlier,
                self._window,
                rendering.window,
            )
            self._animation.stop()
            self._animation.start()
        self.update()

    def _paint_rendering(self, painter: QPainter, rendering: Rendering) -> None:
        earlier, window = self._earlier, self._window
        if earlier is None or self._animation.state() != QVariantAnimation.State.Running:
            self._paint_image(painter, rendering, window)
            return
        share = float(self._animation.currentValue())
        if earlier.frame.layout is rendering.frame.layout:
            pairs = zip(self._earlier_window, window, strict=True)
            window = Box(*(start + (end - start) * share for start, end in pairs))
            self._paint_image(painter, earlier, window)
        else:
            self._paint_image(painter, earlier, self._earlier_window)
        painter.setOpacity(min(share * 1.5, 1))
        self._paint_image(painter, rendering, window)
        if earlier.frame.number != rendering.frame.number:
            scale, colours = self._size[0] / window.width, theme().colours
            for route in rendering.movements:
                x, y = along(route, length(route) * share)
                dot = Box((x - window.x) * scale, (y - window.y) * scale, 0, 0).grown(6)
                paint_shape(painter, Ellipse(dot, fill=colours.accent, stroke=colours.surface))
        painter.setOpacity(1)

    def _paint_image(self, painter: QPainter, rendering: Rendering, window: Box) -> None:
        scale, target = self._size[0] / window.width, rendering.window.moved(-window.x, -window.y)
        painter.drawImage(QRectF(*(side * scale for side in target)), rendering.image)
