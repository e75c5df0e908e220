"""A step's tables, beside its graph."""

from collections.abc import Sequence

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from bneditor.drawing.shapes import Box
from bneditor.drawing.stages.tables import packed_tables
from bneditor.teaching.steps import Table
from bneditor.ui.painting import brush, paint_shape
from bneditor.ui.theme import theme

MOST_SCALE = 1.25


class TablesView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tables: Sequence[Table] = ()
        self.setAccessibleName("The tables of this step")

    def show_tables(self, tables: Sequence[Table]) -> None:
        self.tables = tables
        self.setAccessibleDescription("\n\n".join(map(str, tables)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, room = theme().colours, Box(0, 0, self.width(), self.height()).grown(-10)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), brush(colours.canvas))
            # Numbers that are out of date aren't shown at all.
            if self.tables and self.isEnabled() and room.width > 0:
                paint_shape(painter, packed_tables(self.tables, room, colours, MOST_SCALE))
