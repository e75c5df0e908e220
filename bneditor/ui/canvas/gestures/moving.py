"""Clicking and dragging cards, notes and frames."""

from collections.abc import Callable

from PySide6.QtCore import Qt

from bneditor.drawing.annotations import annotation_box
from bneditor.drawing.arranging import move
from bneditor.drawing.guides import snap
from bneditor.drawing.shapes import Path, Rectangle, Shape
from bneditor.model.node import Point
from bneditor.ui.canvas.actions.arranging import snapping
from bneditor.ui.canvas.gestures.gesture import Gesture, Touch
from bneditor.ui.canvas.hits import Hit
from bneditor.ui.canvas.view import CanvasView
from bneditor.ui.theme import theme

_SNAP_PIXELS = 6
_MAX_OUTLINES = 200
"""From afar, a drag of more cards than this shows only the box round them."""


class Moving(Gesture):
    cursor = Qt.CursorShape.ClosedHandCursor

    def __init__(
        self, view: CanvasView, start: Touch, hit: Hit, on_click: Callable[[], object] | None = None
    ) -> None:
        """A click selects, unless there is `on_click`."""
        super().__init__(view, start)
        self._hit, self._on_click = hit, on_click
        self._offset: Point = (0.0, 0.0)

    def click(self) -> None:
        if self._on_click is not None:
            self._on_click()
        else:
            self._select(adding=self.start.control or self.start.shift)

    def begin(self) -> None:
        model, hit = self.model, self._hit
        if hit.node not in model.nodes and hit.annotation not in model.annotations:
            self._select(adding=self.start.control)
        self._nodes, self._annotations = model.carried()
        if hit.node is not None:
            self._box = model.plan.board.boxes[hit.node]
        else:
            self._box = annotation_box(model.plan.network.annotations[hit.annotation or 0])
        self._extent, self._snaps = model.selection_box(), snapping()

    def drag(self, touch: Touch) -> None:
        dx, dy = (now - then for now, then in zip(touch.point, self.start.point, strict=True))
        colours, boxes, zoom = theme().colours, self.model.plan.board.boxes, self.view.zoom
        shapes: list[Shape] = []
        if self._snaps and not touch.alt:
            others = (boxes[key] for key in self.scene.cards if key not in self._nodes)
            shift, guides = snap(self._box.moved(dx, dy), others, _SNAP_PIXELS / zoom)
            dx, dy = dx + shift[0], dy + shift[1]
            shapes += [
                Path(line, stroke=colours.series[3], stroke_width=1 / zoom) for line in guides
            ]
        if self.scene.detail is None:
            few = len(self._nodes) <= _MAX_OUTLINES
            outlines = [boxes[key] for key in self._nodes] if few else [self._extent]
            shapes += [
                Rectangle(b.moved(dx, dy), fill=colours.accent, opacity=0.4) for b in outlines
            ]
        self._offset = dx, dy
        self.scene.lift(self._nodes, self._annotations, self._offset)
        self.scene.overlay("gesture", shapes)

    def clear(self) -> None:
        super().clear()
        self.scene.lift((), (), (0.0, 0.0))

    def drop(self) -> None:
        if any(self._offset):
            names = self.model.names(self._nodes)
            self.model.session.edit(
                "Move", lambda n: move(n, names, self._offset, self._annotations)
            )

    def _select(self, adding: bool) -> None:
        """Adding what is already selected takes it out."""
        nodes = list(self.model.session.selection) if adding else []
        annotations = set(self.model.annotations) if adding else set()
        if self._hit.annotation is not None:
            annotations ^= {self._hit.annotation}
        elif self._hit.node in nodes:
            nodes.remove(self._hit.node)
        elif self._hit.node is not None:
            nodes.append(self._hit.node)
        self.model.select(nodes, annotations)
