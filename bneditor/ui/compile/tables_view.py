"""A step's tables, beside its graph. Pointing at a result shows how it is made."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt, Slot
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from bneditor.analysis.plots import Plot
from bneditor.drawing.shapes import Box, Rectangle, Text
from bneditor.drawing.stages.tables import PackedTables, lit_cells
from bneditor.drawing.text import text_width, wrap
from bneditor.export.painter import brush, paint_shape
from bneditor.teaching.steps import Cell, Table
from bneditor.teaching.tables import arithmetic_text
from bneditor.ui.theme.colours import theme

MOST_SCALE = 1.25
LEAST_SCALE = 0.85
"""Tables that would be smaller than this scroll instead."""
_MARGIN = 10
_LINE = 26
_HINT = "Point at a result to see how it is worked out."
_KEYS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}


class TablesView(QAbstractScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.tables: Sequence[Table] = ()
        self.plots: Sequence[Plot] = ()
        self.magnification = 1.0
        self.pointed: Cell | None = None
        self.packed = PackedTables((), Box(0, 0, 1, 1), theme().colours, 1)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.viewport().setMouseTracking(True)
        self.verticalScrollBar().setSingleStep(20)
        theme().changed.connect(self._pack)
        self._point(None)

    @property
    def arithmetic(self) -> str:
        return arithmetic_text(self.tables, self.pointed) if self.pointed else ""

    def show_tables(self, tables: Sequence[Table], plots: Sequence[Plot] = ()) -> None:
        if tables is not self.tables or plots is not self.plots:
            self.tables, self.plots = tables, plots
            self.setAccessibleDescription("\n\n".join(map(str, tables)))
            self.verticalScrollBar().setValue(0)
            self._point(None)
            self._pack()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pack()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().x(), event.position().y() + self.verticalScrollBar().value()
        self._point(next((c for c in self._results() if self.packed.cells[c].holds(at)), None))

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _KEYS or not (results := self._results()):
            super().keyPressEvent(event)
            return
        index = results.index(self.pointed) + _KEYS[event.key()] if self.pointed else 0
        self._point(cell := results[index % len(results)])
        self.verticalScrollBar().setValue(round(self.packed.cells[cell].y - self.height() / 2))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme().colours
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), brush(colours.canvas))
            painter.translate(0, -self.verticalScrollBar().value())
            paint_shape(painter, self.packed.shapes)
            if cell := self.pointed:
                table = self.tables[cell.table]
                paint_shape(painter, lit_cells(self.packed.cells, cell, table, colours))
            painter.translate(0, self.verticalScrollBar().value())
            if self._results():
                self._paint_arithmetic(painter)

    def _paint_arithmetic(self, painter: QPainter) -> None:
        colours, width, height = theme().colours, self.viewport().width(), self.height()
        text, room = self.arithmetic or _HINT, width - 2 * _MARGIN
        size = max(min(18 if self.pointed else 13, int(room / text_width(text, 1))), 13)
        fill, ink = colours.canvas, colours.muted
        if self.pointed:
            fill, ink = colours.accent_soft, colours.text
        for line, words in enumerate(reversed(wrap(text, room, size)), 1):
            box = Box(0, height - line * _LINE, width, _LINE)
            paint_shape(painter, Rectangle(box, fill=fill))
            paint_shape(painter, Text(words, box.centre, ink, size, anchor="middle"))

    def _results(self) -> list[Cell]:
        cells = (Cell(at, *cell) for at, table in enumerate(self.tables) for cell in table.sources)
        return [cell for cell in cells if cell in self.packed.cells]

    def _point(self, cell: Cell | None) -> None:
        self.pointed = cell
        self.setAccessibleName(self.arithmetic or "The tables of this step")
        self.viewport().update()

    @Slot()
    def _pack(self) -> None:
        colours = theme().colours
        blocks: list[Table | Plot] = [*self.tables, *self.plots]
        foot = _LINE - _MARGIN / 2 if any(table.sources for table in self.tables) else 0
        width, height = self.viewport().width() - 2 * _MARGIN, self.height() - 2 * _MARGIN - foot
        room = Box(_MARGIN, _MARGIN, max(width, 1), max(height, 1))
        packed, overflow = PackedTables(blocks, room, colours, MOST_SCALE * self.magnification), 0.0
        if packed.scale < LEAST_SCALE:
            tall = PackedTables(blocks, room._replace(height=1e4), colours, LEAST_SCALE).height
            overflow = max(tall - room.height, 0)
            tall_room = room._replace(height=room.height + overflow)
            packed = PackedTables(blocks, tall_room, colours, LEAST_SCALE)
        self.packed = packed
        self.verticalScrollBar().setRange(0, round(overflow))
        self.verticalScrollBar().setPageStep(self.height())
        self.viewport().update()
