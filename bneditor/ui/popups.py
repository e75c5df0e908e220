"""Menus that pop up, and their items that show a tick."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from bneditor.ui.plain_text import plain_menu_text


def passing_menu(parent: QWidget) -> QMenu:
    """A menu that is made for one showing."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def add_tick(menu: QMenu, title: str, ticked: bool, run: Callable[[], object]) -> None:
    action = menu.addAction(plain_menu_text(title))
    action.setCheckable(True)
    action.setChecked(ticked)
    action.triggered.connect(lambda: run())
