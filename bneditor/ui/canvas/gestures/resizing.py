"""Dragging a corner of a note or a frame."""

import math

from PySide6.QtCore import Qt

from bneditor.drawing.annotations import LEAST_SIZE, annotation_box, with_box
from bneditor.drawing.arranging import with_annotation
from bneditor.drawing.cards import snapped
from bneditor.drawing.shapes import Box
from bneditor.ui.canvas.actions.arranging import snapping
from bneditor.ui.canvas.adornments import grip_shapes, grips
from bneditor.ui.canvas.gestures.gesture import Gesture, Touch
from bneditor.ui.canvas.view import CanvasView


class Resizing(Gesture):
    cursor = Qt.CursorShape.SizeAllCursor

    def __init__(self, view: CanvasView, start: Touch, index: int, grip: int) -> None:
        super().__init__(view, start)
        self._index, self._annotation = index, view.model.plan.network.annotations[index]
        self._box = annotation_box(self._annotation)
        self._held, self._fixed = grips(self._box)[grip], grips(self._box)[~grip]
        self._snaps = snapping()

    def drag(self, touch: Touch) -> None:
        def along(axis: int) -> float:
            fixed, to = self._fixed[axis], touch.point[axis]
            to = snapped(to) if self._snaps and not touch.alt else to
            outward = math.copysign(1, self._held[axis] - fixed)
            return fixed + outward * max((to - fixed) * outward, LEAST_SIZE[axis])

        self._box = Box.around([self._fixed, (along(0), along(1))])
        self.scene.overlay("gesture", grip_shapes(self._box, 1 / self.view.zoom))

    def drop(self) -> None:
        resized = with_box(self._annotation, self._box)
        self.model.session.edit("Resize", lambda net: with_annotation(net, self._index, resized))
