"""The table's own menus and buttons, made from its commands."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from bneditor.ui.commands import Command
from bneditor.ui.icons import icon
from bneditor.ui.popups import passing_menu


def command_menu(parent: QWidget, commands: Iterable[Command]) -> QMenu:
    menu, group = passing_menu(parent), None
    for command in commands:
        if group not in (None, command.group):
            menu.addSeparator()
        group = command.group
        action = menu.addAction(command.title, command.run)
        action.setEnabled(command.enabled())
        if command.checked is not None:
            action.setCheckable(True)
            action.setChecked(command.checked())
        elif command.icon:
            action.setIcon(icon(command.icon))
        if command.shortcuts:
            action.setShortcut(QKeySequence(command.shortcuts[0]))
            action.setShortcutVisibleInContextMenu(True)
    return menu


def small_button(title: str, icon_name: str) -> QToolButton:
    button = QToolButton()
    button.setIcon(icon(icon_name))
    button.setIconSize(QSize(16, 16))
    button.setToolTip(title)
    button.setAccessibleName(title)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button
