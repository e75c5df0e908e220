"""Shapes in Qt's terms: fonts, pens, brushes and outlines, and painting with them."""

from functools import cache, lru_cache
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from bneditor.drawing.picture import Picture
from bneditor.drawing.shapes import Ellipse, Group, Path, Rectangle, Shape, Text
from bneditor.drawing.text import BASELINE, FONT_FAMILIES, text_width

_SAMPLE = "Lung cancer, Smoking 38.5%"
_MANY_POINTS = 64
_OVERRUN = 0.2
"""In font sizes: what a text may take of the space after it."""


@cache
def font(size: float, bold: bool = False) -> QFont:
    """The cards' font, made smaller if this machine has only one that is wider than we measure."""
    chosen = QFont(list(FONT_FAMILIES))
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    # Hinted widths don't scale with the zoom.
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    chosen.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    chosen.setPixelSize(100)
    fit = text_width(_SAMPLE, 100, bold) / QFontMetricsF(chosen).horizontalAdvance(_SAMPLE)
    chosen.setPixelSize(max(round(size * min(fit, 1)), 1))
    return chosen


@cache
def metrics(size: float, bold: bool = False) -> QFontMetricsF:
    return QFontMetricsF(font(size, bold))


@lru_cache(maxsize=1024)
def brush(colour: str) -> QBrush:
    return QBrush(QColor(colour)) if colour else QBrush()


@lru_cache(maxsize=1024)
def pen(colour: str, width: float = 1.0, dashed: bool = False) -> QPen:
    if not colour:
        return QPen(Qt.PenStyle.NoPen)
    made = QPen(brush(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    if dashed:
        made.setDashPattern([3, 3])
    return made


def outline(shape: Rectangle | Ellipse | Path) -> QPainterPath:
    path = QPainterPath()
    if isinstance(shape, Rectangle):
        radius = min(shape.radius, shape.box.width / 2, shape.box.height / 2)
        path.addRoundedRect(*shape.box, radius, radius)
    elif isinstance(shape, Ellipse):
        path.addEllipse(*shape.box)
    elif shape.points:
        path.moveTo(*shape.points[0])
        for x, y in shape.points[1:]:
            path.lineTo(x, y)
        if shape.closed:
            path.closeSubpath()
    return path


def paint_picture(painter: QPainter, picture: Picture, target: QRectF) -> None:
    """Paint a picture as large as fits in `target`, and centred there."""
    box = picture.box
    scale = min(target.width() / max(box.width, 1), target.height() / max(box.height, 1))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(target, brush(picture.background))
    painter.translate(target.center())
    painter.scale(scale, scale)
    painter.translate(-QPointF(*box.centre))
    for shape in picture.shapes:
        paint_shape(painter, shape)
    painter.restore()


def paint_shape(painter: QPainter, shape: Shape) -> None:
    if isinstance(shape, Group):
        painter.save()
        painter.translate(*shape.offset)
        painter.scale(shape.scale, shape.scale)
        for member in shape.shapes:
            paint_shape(painter, member)
        painter.restore()
        return
    painter.setOpacity(shape.opacity)
    if isinstance(shape, Text):
        painter.setFont(font(shape.size, shape.bold))
        painter.setPen(pen(shape.colour))
        _paint_text(painter, shape)
    elif isinstance(shape, Path) and _is_long_hairline(shape):
        # On a dense screen, Qt takes seconds to stroke a long zigzag as one path.
        painter.setPen(QPen(brush(shape.stroke), shape.stroke_width))
        painter.drawLines([QLineF(*start, *end) for start, end in pairwise(shape.points)])
    else:
        painter.setPen(pen(shape.stroke, shape.stroke_width, shape.dashed))
        painter.setBrush(brush(shape.fill))
        painter.drawPath(outline(shape))


def _paint_text(painter: QPainter, text: Text) -> None:
    """Where this machine's font would overrun the measured room, the text is narrowed."""
    room = text_width(text.text, text.size, text.bold) + _OVERRUN * text.size
    width = metrics(text.size, text.bold).horizontalAdvance(text.text)
    painter.save()
    painter.translate(text.at[0], 0)
    painter.scale(room / max(width, room), 1)
    painter.drawText(
        QPointF(-text.share_before * width, text.at[1] + text.size * BASELINE), text.text
    )
    painter.restore()


def _is_long_hairline(path: Path) -> bool:
    """Whether it looks the same when drawn as separate segments."""
    plain = path.opacity == 1 and not (path.dashed or path.closed or path.fill)
    return plain and path.stroke_width <= 1 and len(path.points) > _MANY_POINTS
