"""The headers that name the node's states and its parents. Dragging a name reorders them."""

from abc import abstractmethod
from collections.abc import Iterator

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from bneditor.editing.tables.sheet import Sheet
from bneditor.model.sources import Subject, source_text
from bneditor.model.variable import Kind
from bneditor.ui.table.grid.cells import CellView
from bneditor.ui.table.grid.line_strips import SIGN_WIDTH, ConditionStrip
from bneditor.ui.table.grid.strip import Strip, Tile
from bneditor.ui.theme.colours import theme


class _NameStrip(Strip):
    moved = Signal(int, int)
    """A tile was dragged from one index to another."""
    menu_wanted = Signal(int, QPoint)

    _pressed: Tile | None = None
    _target: Tile | None = None

    @abstractmethod
    def clicked(self, tile: Tile, event: QMouseEvent) -> None:
        """For a press and release on one tile, which is no drag."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.view.setFocus()
            self._pressed = self._target = self.tile_at(event.position().toPoint())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            self._target = self.tile_at(event.position().toPoint())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, target = self._pressed, self.tile_at(event.position().toPoint())
        self._pressed = self._target = None
        self.update()
        if pressed is not None and target is not None:
            if target.covers == pressed.covers:
                self.clicked(target, event)
            else:
                self.moved.emit(pressed.covers.start, target.covers.start)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if tile := self.tile_at(event.pos()):
            self.menu_wanted.emit(tile.covers.start, event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._pressed and self._target and self._pressed.covers != self._target.covers:
            with QPainter(self) as painter:
                painter.setPen(QPen(QColor(theme().colours.accent), 2, Qt.PenStyle.DashLine))
                painter.drawRect(self._target.rect.adjusted(1, 1, -2, -2))


class StateStrip(_NameStrip):
    rename_wanted = Signal(int)

    def tiles_of(self, sheet: Sheet) -> Iterator[Tile]:
        header, visible = self.sections(across=not sheet.transposed)
        current = self.view.current[1]
        for state in visible:
            name, covers = sheet.node.states[state], range(state, state + 1)
            source = source_text(sheet.node.sources.get(Subject(name)))
            yield Tile(
                self.box(header, covers),
                name,
                "What each case is worth. Costs are negative."
                if sheet.node.kind is Kind.UTILITY
                else f"{sheet.node.name} = {name}{source}\n"
                "Double-click to rename it, or drag to move it.",
                covers,
                fill="accent_soft" if state == current else "track",
                icon="ph.quotes-fill" * bool(source),
                bold=True,
                alignment=Qt.AlignmentFlag.AlignLeft
                if sheet.transposed
                else Qt.AlignmentFlag.AlignRight,
            )

    def clicked(self, tile: Tile, event: QMouseEvent) -> None:
        sheet, states = self.view.sheet_model.sheet, tile.covers
        assert sheet is not None
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            ends = states.start, self.view.current[1]
            states = range(min(ends), max(ends) + 1)
        adding = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        self.view.select_block((sheet.whole[0], states), adding=adding)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if tile := self.tile_at(event.position().toPoint()):
            self.rename_wanted.emit(tile.covers.start)


class ParentStrip(_NameStrip):
    def __init__(self, view: CellView, conditions: ConditionStrip, parent: QWidget) -> None:
        super().__init__(view, parent)
        self._conditions = conditions
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def tiles_of(self, sheet: Sheet) -> Iterator[Tile]:
        for axis, parent in enumerate(sheet.parents):
            level = self._conditions.levels[axis]
            filtered = len(sheet.shown[axis]) < len(parent.states)
            source = source_text(sheet.node.sources.get(Subject(parent=parent.name)))
            yield Tile(
                QRect(0, level.start, self.width(), len(level))
                if sheet.transposed
                else QRect(level.start, 0, len(level), self.height()),
                sheet.headings[axis],
                f"{parent.name}{source}\nClick to filter by its state, or drag to move it.",
                range(axis, axis + 1),
                tone="accent" if filtered else "muted",
                fill="window",
                icon="ph.funnel-fill" if filtered else "",
                bold=filtered,
            )

    def clicked(self, tile: Tile, event: QMouseEvent) -> None:
        self.menu_wanted.emit(tile.covers.start, self.mapToGlobal(tile.rect.bottomLeft()))


class StripTitle(Strip):
    def __init__(self, view: CellView, parent: QWidget, title: str, tip: str) -> None:
        super().__init__(view, parent)
        self.title, self.tip = title, tip

    def tiles_of(self, sheet: Sheet) -> Iterator[Tile]:
        side = Qt.AlignmentFlag.AlignLeft if sheet.transposed else Qt.AlignmentFlag.AlignRight
        title = self.title if self.width() > SIGN_WIDTH else ""
        yield Tile(self.rect(), title, self.tip, range(1), "muted", "window", alignment=side)
