"""A report as a file: HTML, or a PDF on A4 pages. Neither needs a display."""

import os
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QIODevice, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter, QTextCursor, QTextDocument, QTextOption

from bneditor.drawing.colours import LIGHT
from bneditor.drawing.picture import Picture
from bneditor.drawing.report.contents import Report, report_of
from bneditor.drawing.report.markup import STYLE, Block, paragraph
from bneditor.drawing.report.page import to_html
from bneditor.drawing.text import elide
from bneditor.errors import FileError
from bneditor.export.images import page_size_for, start_qt
from bneditor.export.painter import font, paint_picture
from bneditor.formats.storage import write_atomically
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.network import Network

_DOTS_PER_INCH = 96
"""As on a screen, so that the sizes in the style mean the same."""
_MARGIN, _GAP, _TEXT_SIZE = 56.0, 6.0, 11.0
_ABOVE = {"<h2": 18, "<h3": 8}
"""Qt drops the margin above a heading that starts a text."""
_CELL_TOP = 3
"""From the line above a cell to its text."""
_MOST_NARROWING = 1.4
_LEAST_SCALE = 0.45
"""A picture that would have to shrink further also gets a page of its own size."""
_GRID = f"table {{ background-color: {LIGHT.border}; }} tr {{ background-color: {LIGHT.surface}; }}"
"""The table shows between its cells. Qt takes over twice as long to draw real borders."""


def save_report(
    model: Network | Engine,
    path: str | os.PathLike[str],
    title: str = "",
    job: Job | None = None,
) -> None:
    """Write the model's report, in the format that the extension names: .html or .pdf."""
    path, job = Path(path), job or Job()
    if path.suffix.lower() not in (".html", ".htm", ".pdf"):
        raise FileError(f"The name “{path.name}” must end in .html or .pdf.")
    report = report_of(model, title, job)
    as_pdf = path.suffix.lower() == ".pdf"
    write_atomically(path, _to_pdf(report, job) if as_pdf else to_html(report).encode())


def _to_pdf(report: Report, job: Job) -> bytes:
    start_qt()
    # Laying out text starts timers, and this gives a worker thread what those need.
    QEventLoop()
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("bneditor")
    writer.setTitle(report.title)
    writer.setResolution(_DOTS_PER_INCH)
    writer.setPageSize(QPageSize.PageSizeId.A4)
    writer.setPageMargins(QMarginsF())
    blocks = [block for section in report.sections.values() for block in section]
    with QPainter(writer) as painter:
        pages = _Pages(writer, painter, report.title)
        pages.write([report.opening])
        for done, block in enumerate(blocks):
            job.report("Laying out pages", done, len(blocks))
            pages.write(block)
        for picture in pages.large:
            writer.setPageSize(page_size_for(picture))
            writer.newPage()
            paint_picture(painter, picture, QRectF(0, 0, writer.width(), writer.height()))
    return bytes(buffer.data().data())


class _Pages:
    """Each block is laid out alone, which keeps it whole and lets other threads run in between."""

    def __init__(self, writer: QPdfWriter, painter: QPainter, title: str) -> None:
        self._writer, self._painter, self._title = writer, painter, " ".join(title.split())
        self._width, self._height = writer.width() - 2 * _MARGIN, writer.height() - 2 * _MARGIN
        self._used, self._number = 0.0, 0
        self.large: list[Picture] = []
        """Those that can't be read at the size of a page."""
        self._start_page()

    def write(self, block: Block) -> None:
        parts = list(self._parts(block))
        needed = sum(self._size(part).height() + _GAP for part in parts) - _GAP
        # A long table breaks between its rows, rather than leave half a page empty.
        breaks = needed > self._height / 2 and len(parts) == 1
        breaks = breaks and isinstance(parts[0], QTextDocument)
        if self._used + (self._height / 6 if breaks else needed) > self._height and self._used:
            self._start_page()
        for part in parts:
            if isinstance(part, Picture):
                if self._used + (size := self._size(part)).height() > self._height:
                    self._start_page()
                left = _MARGIN + (self._width - size.width()) / 2
                paint_picture(
                    self._painter, part, QRectF(QPointF(left, _MARGIN + self._used), size)
                )
                self._used += size.height() + _GAP
            else:
                self._flow(part)

    def _parts(self, block: Block) -> Iterator[QTextDocument | Picture]:
        html = ""
        for piece in block:
            if isinstance(piece, str):
                html += piece
                continue
            if self._size(piece).width() < _LEAST_SCALE * piece.box.width:
                self.large.append(piece)
                html += paragraph("This picture is also at the end, at its full size.", "muted")
            if html:
                yield self._text(html)
            yield piece
            html = ""
        if html:
            yield self._text(html)

    def _text(self, html: str) -> QTextDocument:
        text = QTextDocument()
        text.setDefaultFont(font(_TEXT_SIZE, False))
        text.setDefaultStyleSheet(f"body {{ color: {LIGHT.text}; }} {STYLE} {_GRID}")
        text.setDocumentMargin(0)
        # Left to itself, Qt would break a number in two to narrow its column.
        html = html.replace('<td align="right"', '<td style="white-space: nowrap" align="right"')
        text.setHtml(f"<body>{html}</body>")
        # A table that is a little too wide is narrowed when painted, and keeps its words whole.
        for mode in (
            QTextOption.WrapMode.WordWrap,
            QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere,
        ):
            option = QTextOption()
            option.setWrapMode(mode)
            text.setDefaultTextOption(option)
            text.setTextWidth(self._width)
            if text.size().width() < _MOST_NARROWING * self._width:
                break
        root = text.rootFrame().frameFormat()
        root.setTopMargin(_ABOVE.get(html[:3], 0))
        text.rootFrame().setFrameFormat(root)
        return text

    def _size(self, part: QTextDocument | Picture) -> QSizeF:
        if isinstance(part, QTextDocument):
            return part.size()
        width, height = max(part.box.width, 1), max(part.box.height, 1)
        return QSizeF(width, height) * min(1, self._width / width, 0.8 * self._height / height)

    def _flow(self, text: QTextDocument) -> None:
        """Break pages between lines or rows. A table's head is repeated."""
        top, end = 0.0, text.size().height()
        breaks = dict(_breaks(text)) if self._used + end > self._height else {}
        while end - top > (room := self._height - self._used):
            cut = max((at for at in breaks if top < at <= top + room), default=top + room)
            self._paint(text, top, cut)
            self._start_page()
            top, (head_top, head_end) = cut, breaks.get(cut, (0, 0))
            if 0 < head_end - head_top < self._height / 2:
                self._paint(text, head_top, head_end)
        self._paint(text, top, end)
        self._used += _GAP

    def _paint(self, text: QTextDocument, top: float, end: float) -> None:
        self._painter.save()
        self._painter.translate(_MARGIN, _MARGIN + self._used - top)
        self._painter.scale(min(self._width / text.size().width(), 1), 1)
        text.drawContents(self._painter, QRectF(-1, top, text.size().width() + 2, end - top + 1))
        self._painter.restore()
        self._used += end - top

    def _start_page(self) -> None:
        if self._number:
            self._writer.newPage()
        self._used, self._number = 0.0, self._number + 1
        foot = QRectF(_MARGIN, _MARGIN + self._height, self._width, _MARGIN)
        self._painter.setFont(font(_TEXT_SIZE - 1, False))
        self._painter.setPen(LIGHT.muted)
        middle, side = Qt.AlignmentFlag.AlignVCenter, Qt.AlignmentFlag.AlignRight
        self._painter.drawText(foot, middle, elide(self._title, self._width - 60, _TEXT_SIZE))
        self._painter.drawText(foot, middle | side, str(self._number))


def _breaks(text: QTextDocument) -> Iterator[tuple[float, tuple[float, float]]]:
    """Yield each height at which a page may end, with the top and end of the head to repeat."""
    layout, block = text.documentLayout(), text.begin()
    while block.isValid():
        top, lines = layout.blockBoundingRect(block).top(), block.layout()
        if table := QTextCursor(block).currentTable():
            cells = (table.cellAt(row, 0).firstCursorPosition() for row in range(table.rows()))
            tops = [layout.blockBoundingRect(each.block()).top() - _CELL_TOP for each in cells]
            yield from ((at, (tops[0], tops[1])) for at in tops[3:-1])
            block = table.lastCursorPosition().block()
        else:
            yield from ((top + lines.lineAt(n).y(), (0, 0)) for n in range(lines.lineCount()))
        block = block.next()
