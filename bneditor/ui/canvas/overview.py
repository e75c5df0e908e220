"""The whole network from afar, painted in a few calls: for the lowest zooms and the minimap."""

from collections import defaultdict
from functools import cached_property

from PySide6.QtCore import QLineF, QObject, QRectF, Signal, Slot
from PySide6.QtGui import QPainter

from bneditor.drawing.shapes import mix
from bneditor.ui.canvas.model import CanvasModel
from bneditor.ui.painting import brush, pen
from bneditor.ui.theme import theme


class Overview(QObject):
    changed = Signal()

    def __init__(self, model: CanvasModel) -> None:
        super().__init__(model)
        self._model = model
        model.rearranged.connect(self._forget_places)
        model.marked.connect(self._forget_colours)
        theme().changed.connect(self._forget_colours)

    def paint(self, painter: QPainter, *, arcs: bool) -> None:
        colours, emphasis = theme().colours, self._model.emphasis
        if arcs:
            painter.setPen(pen(mix(colours.canvas, colours.arc, 0.2 if emphasis else 0.4), 0))
            painter.drawLines(self._lines)
            lit = emphasis.arcs if emphasis else {}
            for arc, line in zip(self._model.plan.arcs if lit else (), self._lines, strict=False):
                if arc in lit:
                    painter.setPen(pen(getattr(colours, lit[arc]), 0))
                    painter.drawLine(line)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for colour, rectangles in self._by_colour.items():
            painter.setPen(pen(colour, 0))
            painter.setBrush(brush(mix(colour, colours.surface, 0.6)))
            painter.drawRects(rectangles)
        painter.restore()

    @cached_property
    def _lines(self) -> list[QLineF]:
        return [QLineF(*segment) for segment in self._model.plan.segments.tolist()]

    @cached_property
    def _rectangles(self) -> dict[int, QRectF]:
        return {key: QRectF(*box) for key, box in self._model.plan.board.boxes.items()}

    @cached_property
    def _by_colour(self) -> dict[str, list[QRectF]]:
        model, colours, network = self._model, theme().colours, self._model.plan.network
        plain = mix(colours.canvas, colours.arc, 0.3 if model.emphasis else 0.8)
        special = {node.id: node.colour for node in network.nodes if node.colour}
        special |= {network[name].id: colours.finding for name in network.findings}
        special |= {network[name].id: colours.success for name in network.interventions}
        if model.emphasis:
            special = {key: getattr(colours, t or "arc") for key, t in model.emphasis.nodes.items()}
        special |= dict.fromkeys(model.nodes, colours.accent)
        grouped: dict[str, list[QRectF]] = defaultdict(list, {plain: []})
        for key, rectangle in self._rectangles.items():
            grouped[special.get(key, plain)].append(rectangle)
        return grouped

    @Slot()
    def _forget_places(self) -> None:
        vars(self).pop("_lines", None)
        vars(self).pop("_rectangles", None)
        self._forget_colours()

    @Slot()
    def _forget_colours(self) -> None:
        vars(self).pop("_by_colour", None)
        self.changed.emit()
