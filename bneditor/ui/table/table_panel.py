"""The part of the window in which the selected node's table is filled in."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from bneditor.model.limits import table_fits
from bneditor.model.rules import Formula
from bneditor.ui.commands import Command
from bneditor.ui.session import Session
from bneditor.ui.table.commands import cell_commands, state_commands, view_commands
from bneditor.ui.table.confidence import ConfidenceTyping
from bneditor.ui.table.grid.widget import TableGrid
from bneditor.ui.table.header_actions import HeaderActions
from bneditor.ui.table.keyboard import Typing
from bneditor.ui.table.open_table import OpenTable, is_formula_only
from bneditor.ui.table.rules.panel import KindChooser, RulePanel
from bneditor.ui.table.rules.prompt import RulePrompt
from bneditor.ui.table.sources import SourceTyping
from bneditor.ui.table.step_tabs import StepTabs
from bneditor.ui.table.toolbar import Toolbar
from bneditor.ui.theme.colours import theme
from bneditor.ui.widgets.basics import column, paragraph
from bneditor.ui.widgets.popups import command_menu


class TablePanel(QWidget):
    wanted = Signal()
    """A command needs the panel in view."""
    closed = Signal()
    maximise_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.table = OpenTable(session, self)
        self.grid = TableGrid()
        self.rules = RulePanel(self.table)
        self.prompt = RulePrompt(self.table)
        self.typing = Typing(self.table, self.grid)
        self.headers = HeaderActions(self.table, self.grid)
        self.confidence = ConfidenceTyping(self.table, self.grid)
        self.sources = SourceTyping(self.table, self.grid)
        self._chooser = KindChooser(self.table)
        self._shows_rule = True
        self._cell_commands = cell_commands(
            self.table, self.grid.view, self.confidence.start, self.sources.of_rows
        )
        self._state_commands = state_commands(
            self.table, self.grid.view, self.headers, self.sources.of_state
        )
        self._commands = self.typing.commands = [
            *self._own_commands(),
            *self._cell_commands,
            *self._state_commands,
            *view_commands(self.table, self.grid.view, self.headers),
        ]
        self.toolbar = Toolbar(self.table, self._chooser, self._commands, self.closed.emit)
        self.steps = StepTabs(self.table)
        self.message = paragraph(look="muted")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(8)
        self._lay_out()
        self.setFocusProxy(self.grid)

        self.table.changed.connect(self._refresh)
        session.revealed.connect(self._reveal)
        session.table_wanted.connect(self._take_focus)
        theme().changed.connect(self.grid.update)
        self.grid.view.customContextMenuRequested.connect(self._show_cell_menu)
        self.grid.states.menu_wanted.connect(self._show_state_menu)
        self._refresh()

    def commands(self) -> list[Command]:
        return list(map(self._in_view, [*self._commands, *self._chooser.commands()]))

    def showEvent(self, event: QShowEvent) -> None:
        self.table.keep_open(True)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.table.keep_open(False)

    def _in_view(self, command: Command) -> Command:
        """The same command, but it opens the panel first: no table is changed unseen."""

        def run() -> None:
            self.wanted.emit()
            command.run()

        return replace(command, run=run, needs=command.needs or "a selected node with a table")

    def _own_commands(self) -> list[Command]:
        command = partial(Command, "Table", group="open", enabled=lambda: bool(self.table.node))
        return [
            command("Edit CPT", self._take_focus, ("Ctrl+T",), "ph.table"),
            command(
                "Maximise the table", self._maximise, ("Ctrl+Shift+T",), "ph.arrows-out-simple"
            ),
            Command(
                "Table/Show",
                "Show the rule",
                self._toggle_rule,
                icon="ph.sliders-horizontal",
                group="look",
                enabled=lambda: self.table.sheet is not None and self._has_rule(),
                checked=lambda: self._shows_rule and self._has_rule(),
                needs="a table that a rule writes",
            ),
        ]

    def _maximise(self) -> None:
        self.grid.setFocus()
        self.maximise_wanted.emit()

    def _lay_out(self) -> None:
        self._pages = QStackedWidget()
        self._pages.addWidget(self.grid)
        self._pages.addWidget(self.message)
        splitter = QSplitter()
        splitter.setChildrenCollapsible(False)
        splitter.addWidget(self.rules)
        splitter.addWidget(self._pages)
        splitter.setStretchFactor(0, 1)
        splitter.setStretchFactor(1, 4)
        layout = column(self.toolbar, self.steps, spacing=0)
        layout.addWidget(splitter, 1)
        layout.addWidget(self.prompt)
        layout.setContentsMargins(10, 4, 6, 2)
        self.setLayout(layout)

    def _has_rule(self) -> bool:
        return self.table.node is not None and self.table.node.cpd.rule is not None

    def _toggle_rule(self) -> None:
        self._shows_rule = not self._shows_rule
        self._refresh()

    def _take_focus(self) -> None:
        if self.table.node is not None:
            self.wanted.emit()
            rule = self.table.node.cpd.rule
            is_new = isinstance(rule, Formula) and rule.is_example and self._shows_rule
            editor = self.rules.editor if is_new or is_formula_only(self.table.node) else None
            (editor or self.grid).setFocus()

    def _refresh(self) -> None:
        node, sheet = self.table.node, self.table.sheet
        self.rules.setVisible(self._has_rule() and (self._shows_rule or sheet is None))
        self.grid.view.shaded = self.table.options["shaded"]
        self.grid.show_sheet(sheet)
        self._pages.setCurrentWidget(self.message if sheet is None else self.grid)
        self._pages.setVisible(node is None or not is_formula_only(node))
        self.toolbar.refresh()
        if node is None:
            self.closed.emit()
        elif table_fits(node.cpd.shape):
            self.message.setText("Working out the table…")
        else:
            self.message.setText(
                f"With {len(node.parents)} parents the table is too large to show. "
                "Beliefs come straight from the rule, and are exact."
            )

    def _reveal(self, node_id: int, cell: tuple[int, ...] | None) -> None:
        # Each of a node's tables has more axes than the one before.
        for each in self.table.whole.cpds if self.table.whole and cell else ():
            if len(each.family) == len(cell or ()) and each.lag != self.table.step:
                self.table.go_to_step(each.lag)
        sheet = self.table.sheet
        if cell is None or sheet is None or sheet.node.id != node_id:
            return
        if sheet.line_of(cell[:-1]) is None:
            self.table.filter({})
        assert self.table.sheet is not None
        self.grid.view.go_to(self.table.sheet.line_of(cell[:-1]) or 0, cell[-1])
        self._take_focus()

    def _show_cell_menu(self, at: QPoint) -> None:
        command_menu(self.grid, self._cell_commands).popup(
            self.grid.view.viewport().mapToGlobal(at)
        )

    def _show_state_menu(self, state: int, at: QPoint) -> None:
        view = self.grid.view
        if not any(state in states for _, states in view.blocks):
            view.go_to(view.current[0], state)
        command_menu(self.grid, self._state_commands).popup(at)
