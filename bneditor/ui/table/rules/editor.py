"""What the editors of rules have in common."""

from functools import partial
from typing import Generic, TypeVar, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QMenu,
    QSizePolicy,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bneditor.editing.tables.rules import set_rule
from bneditor.model.family_changes import Family
from bneditor.model.node import Node
from bneditor.model.rule import Rule
from bneditor.model.state_order import Order, order_text
from bneditor.ui.session import Session
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import small_button
from bneditor.ui.widgets.inline_editor import ENTER_KEYS, InlineTable
from bneditor.ui.widgets.plain_text import plain_label, plain_menu_text
from bneditor.ui.widgets.popups import add_tick

R = TypeVar("R", bound=Rule)


class RuleEditor(QWidget, Generic[R]):
    """An editor is made for one node and one family, and replaced when either changes."""

    def __init__(self, table: OpenTable) -> None:
        super().__init__()
        assert table.node is not None
        self.table = table
        self.node: Node = table.node

    @property
    def rule(self) -> R:
        return cast(R, self.node.cpd.rule)

    @property
    def family(self) -> Family:
        return self.node.cpd.family

    def refresh(self) -> None:
        """Show `rule`, which may have changed through undo."""

    def finish(self) -> None:
        """Enter whatever is half typed."""

    def suits(self, node: Node | None) -> bool:
        return (
            node is not None
            and node.id == self.node.id
            and node.cpd.family == self.family
            and type(node.cpd.rule) is type(self.rule)
        )

    def apply(self, label: str, rule: R, group: object = None) -> bool:
        """Give the node `rule`. Steps in a row with the same `group` are undone as one."""
        if rule == self.rule or not self.suits(self.table.node):
            return rule == self.rule
        group = None if group is None else (self.node.id, group)
        return self.table.edit(label, partial(set_rule, rule=rule), group)

    def order_button(self) -> QToolButton:
        """A button that shows which way the states run in the family, and changes that."""
        button = small_button("Order of states, from low to high", "ph.sort-ascending")
        menu = QMenu(button)

        def reorder(axis: int, order: Order) -> None:
            self.apply("Change order of states", self.rule.reordered(axis, order))

        def fill() -> None:
            menu.clear()
            for axis, order in self.rule.state_orders(self.family).items():
                text = partial(order_text, self.family[axis])
                choices = menu.addMenu(plain_menu_text(f"{self.family[axis].name}: {text(order)}"))
                listed = tuple(range(len(order)))
                for choice in dict.fromkeys((order, order[::-1], listed, listed[::-1])):
                    add_tick(choices, text(choice), choice == order, partial(reorder, axis, choice))
            if menu.isEmpty():
                menu.addAction("No order of states matters").setEnabled(False)

        menu.aboutToShow.connect(fill)
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return button


class TermsEditor(RuleEditor[R]):
    """A short table of a rule's numbers, over a line with a hint."""

    def __init__(self, table: OpenTable, name: str) -> None:
        super().__init__(table)
        self.view = _TermsView(table.session)
        self.view.setAccessibleName(name)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setMinimumSectionSize(1)
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.view.horizontalHeader().setHighlightSections(False)
        self.hint = styled(plain_label(), "muted")
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.footer = QHBoxLayout()
        self.footer.addWidget(self.hint, 1)
        self.footer.addWidget(self.order_button())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.setSpacing(0)
        layout.addWidget(self.view)
        layout.addLayout(self.footer)

    def finish(self) -> None:
        self.view.editor.finish()


class _TermsView(InlineTable):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter moves down, as in the grid."""
        if event.key() in ENTER_KEYS:
            below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
            if below.isValid():
                self.setCurrentIndex(below)
        else:
            super().keyPressEvent(event)
