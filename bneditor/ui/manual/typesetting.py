"""Qt's own rendering of Markdown is cramped, and gives headings no anchors. This finishes it."""

from PySide6.QtGui import (
    QColor,
    QFont,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)

from bneditor.drawing.colours import Colours
from bneditor.ui.manual.pages import anchor_of

_PROPORTIONAL = 1
"""Qt takes this kind of line height only as a number."""


def typeset(document: QTextDocument, colours: Colours) -> None:
    whole = QTextCursor(document)
    whole.beginEditBlock()
    block = document.begin()
    while block.isValid():
        _set_block(block, colours)
        block = block.next()
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            _set_table(frame, colours)
    whole.endEditBlock()


def _set_block(block: QTextBlock, colours: Colours) -> None:
    cursor, look = QTextCursor(block), block.blockFormat()
    cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
    if level := look.headingLevel():
        look.setTopMargin(0 if level == 1 else 24)
        look.setBottomMargin(8)
        words = QTextCharFormat()
        words.setFontWeight(QFont.Weight.DemiBold)
        words.setAnchor(True)
        words.setAnchorNames([anchor_of(block.text())])
        cursor.mergeCharFormat(words)
    elif look.hasProperty(QTextFormat.Property.BlockCodeFence):
        look.setBackground(QColor(colours.track))
        look.setNonBreakableLines(False)
    elif cursor.currentTable() is None and block.text().strip("\ufffc"):
        look.setLineHeight(125, _PROPORTIONAL)
    cursor.setBlockFormat(look)


def _set_table(table: QTextTable, colours: Colours) -> None:
    look = table.format()
    look.setBorderCollapse(True)
    look.setBorder(1)
    look.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    look.setBorderBrush(QColor(colours.border))
    look.setCellPadding(5)
    look.setTopMargin(6)
    look.setBottomMargin(10)
    table.setFormat(look)
    for place in range(table.columns()):
        cell = table.cellAt(0, place)
        heading = cell.format()
        heading.setBackground(QColor(colours.track))
        cell.setFormat(heading)
