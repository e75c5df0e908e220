"""The panel beside the canvas that shows one of the lenses, live."""

import math

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRect, QSize, Qt, Slot
from PySide6.QtGui import QPainter, QStaticText, QTextOption
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from bneditor.ui.canvas.lenses import Reading, read
from bneditor.ui.canvas.model import CanvasModel
from bneditor.ui.theme.icons import icon
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import STRETCH, column, icon_button, row
from bneditor.ui.widgets.plain_text import own_keys, plain_label

_ICONS = {
    "success": "ph.check-circle-fill",
    "error": "ph.x-circle-fill",
    "warning": "ph.warning-fill",
}
_WIDTH, _PADDING, _ICON_SIZE = 272, 4, 16
_Index = QModelIndex | QPersistentModelIndex


class _WrappedLines(QStyledItemDelegate):
    """Measures and paints the same text layout. Qt's own leaves out the padding, and cuts lines."""

    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(0, math.ceil(self._text(index)[0].size().height()) + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        view, corner = self._view, option.rect.topLeft() + QPoint(_PADDING, _PADDING)
        view.style().drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, view
        )
        view.item(index.row()).icon().paint(painter, QRect(corner, QSize(_ICON_SIZE, _ICON_SIZE)))
        text, indent = self._text(index)
        painter.setPen(option.palette.text().color())
        painter.drawStaticText(corner + QPoint(indent, 0), text)

    def _text(self, index: _Index) -> tuple[QStaticText, int]:
        item, wrapping = self._view.item(index.row()), QTextOption()
        indent = 0 if item.icon().isNull() else _ICON_SIZE + _PADDING
        wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        text = QStaticText(item.text().replace("\n", "\N{LINE SEPARATOR}"))
        text.setTextFormat(Qt.TextFormat.PlainText)
        text.setTextOption(wrapping)
        # Room is kept for a scroll bar, so that lines don't wrap anew when one appears.
        text.setTextWidth(_WIDTH - 48 - indent)
        text.prepare(font=self._view.font())
        return text, indent


class LensPanel(QFrame):
    def __init__(self, model: CanvasModel, parent: QWidget) -> None:
        super().__init__(parent)
        self.lens: str | None = None
        self._model, self._reading = model, Reading("")
        self._worker = model.session.background
        self._title = styled(plain_label(), "heading")
        self.verdict = plain_label(wrap=True)
        self.lines = styled(QListWidget(), "flat")
        self.lines.setItemDelegate(_WrappedLines(self.lines))
        self.lines.setSpacing(2)
        self.lines.setAccessibleName("Details")
        self.lines.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lines.currentRowChanged.connect(self._bring_out)
        heading = row(self._title, STRETCH, icon_button("ph.x", "Close", lambda: self.toggle(None)))
        self.setLayout(column(heading, self.verdict, self.lines, margin=10))
        self.setFixedWidth(_WIDTH)
        self.hide()
        model.session.changed.connect(self._ask)
        model.session.selection_changed.connect(self._ask)

    def toggle(self, lens: str | None) -> None:
        self.lens = None if lens == self.lens else lens
        self._title.setText(self.lens or "")
        self.setAccessibleName(self.lens or "")
        self._worker.drop(self)
        self._show(Reading(""))
        self.setVisible(self.lens is not None)
        self._ask()

    @Slot()
    def _ask(self) -> None:
        if self.lens is None:
            return
        session, lens = self._model.session, self.lens
        network, names = session.network, self._model.names(session.selection[:3])
        # Until the answer comes, the last one is no longer true.
        self.verdict.setEnabled(False)
        self.lines.setEnabled(False)
        self._worker.submit(
            self,
            lambda _: read(lens, network, names),
            self._show,
            lambda e: self._show(Reading(str(e))),
        )

    def _show(self, reading: Reading) -> None:
        self.lines.clear()
        self._reading = reading
        self.verdict.setText(own_keys(reading.verdict))
        self.verdict.setEnabled(True)
        self.lines.setEnabled(True)
        for line in reading.lines:
            item = QListWidgetItem(line.text, self.lines)
            if line.tone in _ICONS:
                item.setIcon(icon(_ICONS[line.tone], line.tone))
        self._model.emphasise(reading.emphasis)

    @Slot(int)
    def _bring_out(self, index: int) -> None:
        if index >= 0 and self.lines.isEnabled():
            self._model.emphasise(self._reading.lines[index].emphasis or self._reading.emphasis)
