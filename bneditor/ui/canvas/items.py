"""Shapes as stock graphics items, which Qt paints without ever waiting for Python."""

from collections.abc import Sequence

from PySide6.QtWidgets import (
    QGraphicsItem,
    QGraphicsPathItem,
    QGraphicsRectItem,
    QGraphicsScene,
    QGraphicsSimpleTextItem,
)

from bneditor.drawing.shapes import Box, Group, Shape, Text
from bneditor.drawing.text import BASELINE
from bneditor.export.painter import brush, font, metrics, outline, pen

_Item = QGraphicsPathItem | QGraphicsSimpleTextItem
_Flag = QGraphicsItem.GraphicsItemFlag


class ShapeItems:
    """A list of shapes in a scene. Showing another list touches only the items that differ."""

    def __init__(self, scene: QGraphicsScene, depth: float) -> None:
        self.subject: object = None
        """What the shapes were made from, for the owner to tell whether they are up to date."""
        self.root = QGraphicsRectItem()
        self.root.setFlags(_Flag.ItemHasNoContents)
        self.root.setZValue(depth)
        self.shapes: Sequence[Shape] = ()
        self._items: list[_Item] = []
        self._scene = scene
        scene.addItem(self.root)

    def show(self, shapes: Sequence[Shape], within: Box | None = None) -> None:
        """Show `shapes`. If they lie `within` a box, Qt skips them while that is out of view."""
        if within is not None:
            self.root.setRect(*within)
            self.root.setFlag(_Flag.ItemContainsChildrenInShape)
            # After a scroll Qt repaints the wrong area for an item, which leaves old digits.
            self._scene.update(self.root.sceneBoundingRect())
        old, items = self.shapes, self._items
        while len(items) > len(shapes):
            self._scene.removeItem(items.pop())
        for index, shape in enumerate(shapes):
            if index == len(items):
                items.append(self._new_item(shape, index))
            elif old[index] == shape:
                continue
            elif isinstance(old[index], Text) != isinstance(shape, Text):
                self._scene.removeItem(items[index])
                items[index] = self._new_item(shape, index)
            _apply(items[index], shape)
        self.shapes = shapes

    def remove(self) -> None:
        self._scene.removeItem(self.root)

    def _new_item(self, shape: Shape, depth: int) -> _Item:
        item = (QGraphicsSimpleTextItem if isinstance(shape, Text) else QGraphicsPathItem)(
            self.root
        )
        item.setZValue(depth)
        return item


def _apply(item: _Item, shape: Shape) -> None:
    assert not isinstance(shape, Group)
    item.setOpacity(shape.opacity)
    if isinstance(shape, Text):
        assert isinstance(item, QGraphicsSimpleTextItem)
        item.setFont(font(shape.size, shape.bold))
        item.setText(shape.text)
        item.setBrush(brush(shape.colour))
        (x, y), sizes = shape.at, metrics(shape.size, shape.bold)
        if shape.share_before:
            x -= shape.share_before * sizes.horizontalAdvance(shape.text)
        item.setPos(x, y + shape.size * BASELINE - sizes.ascent())
    else:
        assert isinstance(item, QGraphicsPathItem)
        item.setPen(pen(shape.stroke, shape.stroke_width, shape.dashed))
        item.setBrush(brush(shape.fill))
        item.setPath(outline(shape))
