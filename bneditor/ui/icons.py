"""Icons from the Phosphor set, which change colour with the theme."""

from functools import cache
from importlib.resources import files

import qtawesome
from PySide6.QtGui import QColor, QIcon

from bneditor.ui.theme import theme

ICON_FOLDER = str(files("bneditor.resources") / "icons")


@cache
def icon(name: str, tone: str = "text") -> QIcon:
    """`name` is such as "ph.copy", and `tone` a field of `Colours`, such as "error"."""
    return QIcon(qtawesome.icon(name, color=_ink(tone), color_disabled=_ink("muted", 110)))


def application_icon() -> QIcon:
    return QIcon(f"{ICON_FOLDER}/bneditor.svg")


@cache
def _ink(tone: str, alpha: int = 255) -> QColor:
    """Icons read their colour each time they paint, so changing it in place recolours them all."""
    ink = QColor()

    def follow_theme() -> None:
        ink.setRgb(QColor(getattr(theme().colours, tone)).rgb())
        ink.setAlpha(alpha)

    follow_theme()
    theme().changed.connect(follow_theme)
    return ink
