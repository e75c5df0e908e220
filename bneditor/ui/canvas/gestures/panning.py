"""Dragging the canvas itself."""

from PySide6.QtCore import Qt

from bneditor.ui.canvas.gestures.gesture import Gesture, Touch


class Panning(Gesture):
    cursor = Qt.CursorShape.ClosedHandCursor
    scrolls = False

    def drag(self, touch: Touch) -> None:
        (x, y), (to_x, to_y), zoom = touch.point, self.start.point, self.view.zoom
        self.view.pan((to_x - x) * zoom, (to_y - y) * zoom)
