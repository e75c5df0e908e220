"""A window with the list of the manual's pages, a search, and the page that is open."""

import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, QUrl, Slot
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from bneditor.drawing.colours import Colours
from bneditor.ui.theme.colours import theme
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import column, icon_button, label, row
from bneditor.ui.window.search import SearchField

FOLDER = Path(import_module("bneditor.manual").__path__[0])

_READING_ORDER = (
    *("first-network", "window", "canvas", "tables", "quantities", "groups", "checking"),
    *("findings", "analyses", "scenarios", "decisions", "time", "causes", "data", "learning"),
    *("structure", "validation", "compilation", "lessons", "publishing", "formats"),
    *("command-line", "python", "limits", "install", "bif"),
)
"""Any other pages come after these."""


class Page(NamedTuple):
    path: Path
    text: str

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0].lstrip("# ")


def pages() -> list[Page]:
    paths = [*(FOLDER / f"{name}.md" for name in _READING_ORDER), *sorted(FOLDER.glob("*.md"))]
    return [Page(path, path.read_text("utf-8")) for path in dict.fromkeys(paths)]


def anchor_of(heading: str) -> str:
    """What a link calls a heading, here as on GitHub."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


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
    for index in range(table.columns()):
        cell = table.cellAt(0, index)
        heading = cell.format()
        heading.setBackground(QColor(colours.track))
        cell.setFormat(heading)


_WIDTH, _HEIGHT, _LIST_WIDTH, _PICTURE_WIDTH = 1100, 760, 230, 750


def show_manual(parent: QWidget) -> None:
    manual = parent.findChild(Manual) or Manual(parent)
    manual.show()
    manual.activateWindow()


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Manual")
        self._pages = pages()
        self.contents = styled(QListWidget(), "flat")
        self.contents.setAccessibleName("Pages")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems([page.title for page in self._pages])
        self.search, self.text = SearchField("Search", self.contents), _Text()
        self._found = label("", "muted")
        back = icon_button("ph.caret-left", "Back", self.text.backward)
        side = QWidget()
        side.setFixedWidth(_LIST_WIDTH)
        side.setLayout(column(row(self.search, back), self.contents, self._found))
        self.setLayout(row(side, self.text, margin=10, spacing=10))
        self.resize(_WIDTH, min(_HEIGHT, parent.height() - 40))
        self.contents.currentRowChanged.connect(self._open)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.text.backwardAvailable.connect(back.setEnabled)
        self.text.sourceChanged.connect(self._mark_open_page)
        self.contents.setCurrentRow(0)

    @Slot(int)
    def _open(self, index: int) -> None:
        self.text.setSource(QUrl.fromLocalFile(self._pages[index].path))
        self._find_next()

    @Slot(QUrl)
    def _mark_open_page(self, source: QUrl) -> None:
        names = [page.path.name for page in self._pages]
        if (name := Path(source.path()).name) in names:
            with QSignalBlocker(self.contents):
                self.contents.setCurrentRow(names.index(name))

    @Slot(str)
    def _filter(self, words: str) -> None:
        found = [
            index
            for index, page in enumerate(self._pages)
            if words.casefold() in " ".join(page.text.casefold().split())
        ]
        for index in range(len(self._pages)):
            self.contents.setRowHidden(index, index not in found)
        verdict = "Enter finds the next on this page." if found else "No page has those words."
        self._found.setText(verdict if words else "")
        if found and self.contents.currentRow() not in found:
            self.contents.setCurrentRow(found[0])
        elif words:
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self._find_next()

    @Slot()
    def _find_next(self) -> None:
        if (words := self.search.text()) and not self.text.find(words):
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(words)


class _Text(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Page")
        self.setOpenExternalLinks(True)
        self.setSearchPaths([str(FOLDER)])
        self.document().setDocumentMargin(18)
        self.sourceChanged.connect(self._finish_page)
        theme().changed.connect(self.reload)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Qt would show a screenshot at its full size, or shrink it coarsely."""
        if not (path := QUrl(name).path()).endswith(".png"):
            return super().loadResource(kind, name)
        image = QImage(FOLDER / "images" / Path(path).name)
        width = min(image.width(), _PICTURE_WIDTH)
        pixels = min(image.width(), round(width * self.devicePixelRatioF()))
        image = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(pixels / max(width, 1))
        return image

    @Slot(QUrl)
    def _finish_page(self, source: QUrl) -> None:
        typeset(self.document(), theme().colours)
        if source.hasFragment():
            self.scrollToAnchor(source.fragment())
