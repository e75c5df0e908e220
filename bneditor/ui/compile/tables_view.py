"""A step's tables, beside its graph."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from bneditor.analysis.plots import Plot
from bneditor.drawing.shapes import Box, Group
from bneditor.drawing.stages.tables import packed_tables
from bneditor.export.painter import brush, paint_shape
from bneditor.teaching.steps import Table
from bneditor.ui.theme.colours import theme

MOST_SCALE = 1.2
LEAST_SCALE = 0.85
"""Tables that would be smaller than this scroll instead."""
_MARGIN = 12


class TablesView(QAbstractScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.tables: Sequence[Table] = ()
        self.plots: Sequence[Plot] = ()
        self.magnification = 1.0
        self._packed = Group(())
        self.setAccessibleName("The tables of this step")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.verticalScrollBar().setSingleStep(20)
        theme().changed.connect(self._pack)

    def show_tables(self, tables: Sequence[Table], plots: Sequence[Plot] = ()) -> None:
        if tables is not self.tables or plots is not self.plots:
            self.tables, self.plots = tables, plots
            self.setAccessibleDescription("\n\n".join(map(str, tables)))
            self.verticalScrollBar().setValue(0)
            self._pack()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pack()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), brush(theme().colours.canvas))
            painter.translate(0, -self.verticalScrollBar().value())
            paint_shape(painter, self._packed)

    @Slot()
    def _pack(self) -> None:
        colours, room = theme().colours, Box(0, 0, self.width(), self.height()).grown(-_MARGIN)
        packed, overflow = Group(()), 0
        blocks: list[Table | Plot] = [*self.tables, *self.plots]
        if blocks and min(room[2:]) > 0:
            packed = packed_tables(blocks, room, colours, MOST_SCALE * self.magnification)
            if packed.scale < LEAST_SCALE:
                packed = packed_tables(blocks, room._replace(height=1e4), colours, LEAST_SCALE)
                packed.offset = packed.offset[0], room.y
                overflow = max(round(packed.box.bottom - room.bottom), 0)
        self._packed = packed
        self.verticalScrollBar().setRange(0, overflow)
        self.verticalScrollBar().setPageStep(self.height())
        self.viewport().update()
