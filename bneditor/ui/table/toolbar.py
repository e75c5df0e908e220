"""The one line above the table: whose it is, its kind, and the commands most often wanted."""

from collections.abc import Callable, Sequence
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QListView,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from bneditor.editing.tables.sheet import Sheet
from bneditor.model.group import SEPARATOR, is_within
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.submodels import is_overridden, original_of
from bneditor.model.variable import Kind
from bneditor.ui.commands import Command
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.table.rules.panel import KINDS, KindChooser, kind_of
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import icon_button, small_button
from bneditor.ui.widgets.plain_text import plain_label, plain_tooltip
from bneditor.ui.widgets.popups import command_menu

_BUTTONS = (
    "Show the rule",
    "Add state",
    "Normalise table",
    "Set confidence of rows",
    "Show percentages",
    "Transpose",
    "Maximise the table",
)
_LABELS = {"Add state": "Add state", "Normalise table": "Normalise"}


class Toolbar(QWidget):
    def __init__(
        self,
        table: OpenTable,
        chooser: KindChooser,
        commands: Sequence[Command],
        close: Callable[[], object],
    ) -> None:
        super().__init__()
        self._table, self._chooser, self._commands = table, chooser, commands
        self.title = styled(plain_label(), "heading")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.kinds = QComboBox()
        self.kinds.setAccessibleName("Kind of table")
        self.kinds.setToolTip("Type the probabilities, or have a rule write them")
        self.kinds.addItems([kind.title for kind in KINDS])
        self.kinds.activated.connect(self._choose)
        self._filtered = styled(QPushButton(), "link")
        self._filtered.setToolTip("The rows are filtered. Click to show them all.")
        self._filtered.clicked.connect(lambda: table.filter({}))
        self._more = small_button("More", "ph.dots-three-bold")
        self._more.clicked.connect(self._show_more)

        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 4)
        layout.setSpacing(3)
        layout.addWidget(self.title, 1)
        layout.addWidget(self._filtered)
        layout.addWidget(self.kinds)
        self._buttons: list[tuple[QToolButton, Command]] = []
        by_title = {command.title: command for command in commands}
        for command in (by_title[title] for title in _BUTTONS if title in by_title):
            button = small_button(command.title, command.icon)
            if command.title in _LABELS:
                button.setText(_LABELS[command.title])
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setCheckable(command.checked is not None)
            button.clicked.connect(lambda _=False, run=command.run: run())
            layout.addWidget(button)
            self._buttons.append((button, command))
        layout.addWidget(self._more)
        layout.addWidget(icon_button("ph.x", "Close the table (Esc)", close))

    def refresh(self) -> None:
        node, sheet = self._table.node, self._table.sheet
        if node is None:
            return
        network = self._table.session.network
        title = _heading(network, node) + (_subject(sheet) if sheet else "") + _reach(network, node)
        self.title.setText(title)
        self.title.setToolTip(plain_tooltip(title))
        self.kinds.setEnabled(node.kind is not Kind.DECISION and not node.variable.is_quantity)
        self.kinds.setItemText(0, "Utilities" if node.kind is Kind.UTILITY else KINDS[0].title)
        for index, kind in enumerate(KINDS):
            cast(QListView, self.kinds.view()).setRowHidden(index, not kind.suits(node))
        self.kinds.setCurrentIndex(KINDS.index(kind_of(node)))
        self._filtered.setVisible(sheet is not None and sheet.filtered)
        if sheet is not None:
            self._filtered.setText(f"{sheet.line_count:,} of {len(sheet.values):,} ×")
        for button, command in self._buttons:
            button.setEnabled(command.enabled())
            button.setChecked(command.checked is not None and command.checked())

    def _choose(self, index: int) -> None:
        self._chooser.choose(KINDS[index])
        self.refresh()

    def _show_more(self) -> None:
        menu = command_menu(
            self,
            (
                each
                for each in self._commands
                if each.menu.startswith("Table") and each.menu != "Table/States"
            ),
        )
        menu.popup(self._more.mapToGlobal(self._more.rect().bottomLeft()))


def _heading(network: Network, node: Node) -> str:
    """Such as P(Alarm | Burglary, Earthquake)."""
    names = [each.name for each in node.cpd.family[:-1]]
    given = ", ".join(network.label_of(name).removeprefix(node.group + SEPARATOR) for name in names)
    family = " ".join((f"{node.label} | {given}" if given else node.label).split())
    return {Kind.UTILITY: f"U({family})", Kind.DECISION: f"Policy for {family}"}.get(
        node.kind, f"P({family})"
    )


def _reach(network: Network, node: Node) -> str:
    """Where an edit goes, if the node is in a template or an instance."""
    if node.name not in network or node.kind is Kind.DECISION:
        return ""
    if found := original_of(network, node.name):
        verb = "overrides" if is_overridden(network, node.name) else "an edit overrides"
        return f" · {verb} the table of {found[0].template}"
    is_followed = any(
        each.template and is_within(node.group, each.template) for each in network.groups
    )
    return " · an edit reaches the instances" * is_followed


def _subject(sheet: Sheet) -> str:
    """What a decision's numbers are. It follows the name."""
    if sheet.policy is None:
        return ""
    if sheet.policy.utilities:
        return f": expected {sheet.policy.utilities_text}"
    if not sheet.best_options(0):
        return ": not solved"
    return ": no utility depends on it" if len(sheet.best_options(0)) > 1 else ": fixed"
