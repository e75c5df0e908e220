"""Selecting with a rubber band."""

from bneditor.drawing.annotations import annotation_box
from bneditor.drawing.shapes import Box, Rectangle
from bneditor.ui.canvas.gestures.gesture import Gesture, Touch
from bneditor.ui.theme import theme


class Banding(Gesture):
    def click(self) -> None:
        if not self._adds():
            self.model.select()

    def begin(self) -> None:
        self._kept = self.model.session.selection if self._adds() else ()
        self._kept_annotations = self.model.annotations if self._adds() else frozenset()

    def drag(self, touch: Touch) -> None:
        self._band = band = Box.around([self.start.point, touch.point])
        accent, width = theme().colours.accent, 1 / self.view.zoom
        fill = Rectangle(band, fill=accent, opacity=0.08)
        self.scene.overlay("gesture", [fill, Rectangle(band, stroke=accent, stroke_width=width)])
        if self.scene.detail is not None:
            self.model.preview(self.model.plan.board.overlapping(band).union(self._kept))

    def clear(self) -> None:
        super().clear()
        self.model.preview(self.model.session.selection)

    def drop(self) -> None:
        plan, band = self.model.plan, self._band
        boxes = enumerate(map(annotation_box, plan.network.annotations))
        enclosed = {index for index, box in boxes if band.encloses(box)}
        nodes = [*self._kept, *sorted(plan.board.overlapping(band))]
        self.model.select(nodes, enclosed | self._kept_annotations)

    def _adds(self) -> bool:
        return self.start.control or self.start.shift
