"""The Network tab: the canvas's parts put together, its commands and its context menu."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPoint, QPointF, Qt, Slot
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QContextMenuEvent,
    QKeyEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QGridLayout, QMenu, QWidget

from bneditor.analysis.registry import CAUSAL_EFFECT
from bneditor.model.group import Group
from bneditor.ui.canvas.actions.add import Building
from bneditor.ui.canvas.actions.arrange import DIRECTIONS, Arranging
from bneditor.ui.canvas.actions.clipboard import Clipboard
from bneditor.ui.canvas.actions.evidence import Observing
from bneditor.ui.canvas.actions.export import Exporting
from bneditor.ui.canvas.actions.focus import Focusing
from bneditor.ui.canvas.actions.groups import Grouping
from bneditor.ui.canvas.actions.structure import Restructuring
from bneditor.ui.canvas.actions.style import Styling
from bneditor.ui.canvas.actions.submodels import Submodels
from bneditor.ui.canvas.actions.temporal_arcs import TimeActions
from bneditor.ui.canvas.breadcrumb import Breadcrumb
from bneditor.ui.canvas.floating_controls import ZOOM_STEP, FloatingControls
from bneditor.ui.canvas.gestures.dispatch import GestureDispatcher
from bneditor.ui.canvas.hit_test import hit_at
from bneditor.ui.canvas.lens_panel import LensPanel
from bneditor.ui.canvas.lenses import BACK_DOORS, LENSES
from bneditor.ui.canvas.loupe import Loupe
from bneditor.ui.canvas.model import CanvasModel
from bneditor.ui.canvas.pointer import Pointer
from bneditor.ui.canvas.prompt import Prompt
from bneditor.ui.canvas.tool_strip import DropTarget, ToolStrip
from bneditor.ui.canvas.tools import Tools, numbered_piece
from bneditor.ui.canvas.view import CanvasView
from bneditor.ui.commands import Command
from bneditor.ui.session import Session
from bneditor.ui.time.step_bar import StepBar, has_time, step_by
from bneditor.ui.widgets.basics import column
from bneditor.ui.widgets.plain_text import plain_menu_text
from bneditor.ui.widgets.popups import passing_menu
from bneditor.ui.window.menus import MenuItem

_ARROWS = {Qt.Key[f"Key_{name}"].value: direction for name, direction in DIRECTIONS.items()}
_GROUPS_FOR_THINGS = (
    "link",
    "look",
    "focus",
    "grouping",
    "group",
    "submodel",
    "structure",
    "align",
    "clipboard",
    "delete",
)
_JOINED = ("structure", "grouping", "delete")  # With no line above, so that menus fit 768 pixels.
_GROUPS_FOR_NOTHING = ("add", "clipboard", "layout", "whole", "folds", "picture", "export")


class CanvasTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.model = CanvasModel(session, self)
        self.view = view = CanvasView(self.model, self)
        self.prompt = prompt = Prompt(view, self)
        self.lenses = LensPanel(self.model, self)
        self._grouping = Grouping(view, prompt)
        self.breadcrumb = Breadcrumb(self.model, self._grouping.suggest, self)
        grid = QGridLayout()
        self.setLayout(whole := column(self.breadcrumb, spacing=0))
        whole.addLayout(grid, 1)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(view, 0, 0)
        grid.addWidget(self.lenses, 0, 1)
        self.step_bar = StepBar(session)
        grid.addWidget(self.step_bar, 1, 0, 1, 2)
        self.strip = ToolStrip(session)
        self.controls = FloatingControls(view, self, grid, self.strip)
        self.zoom_bar = self.controls.zoom_bar
        """For the toolbar to show."""
        self.exporting = Exporting(view, prompt)
        self._building, self._observing = Building(view, prompt), Observing(view, prompt)
        self._arranging, self._tools = Arranging(view, prompt), Tools.of(session)
        self._commands = self._all_commands()
        self.setFocusProxy(view)
        view.installEventFilter(self)
        view.viewport().installEventFilter(self)
        dispatcher = GestureDispatcher(self._building, self._observing, self._grouping)
        Pointer(view, dispatcher)
        self.loupe = Loupe(view, self, dispatcher.click_row)
        DropTarget(self._building)
        prompt.tabbed.connect(self._building.add_relative)
        self._tools.piece_wanted.connect(self._add_piece)
        self._tools.changed.connect(view.setFocus)
        session.revealed.connect(self._reveal)
        session.selection_changed.connect(self._describe)
        session.live.changed.connect(self._describe)

    def commands(self) -> list[Command]:
        return self._commands

    def present(self, presenting: bool) -> None:
        self.strip.setVisible(not presenting)
        self.view.presenting = presenting
        self.view.fit()

    def keep_selection_in_sight(self) -> None:
        """Call it once a panel has taken some of the room."""
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        if self._observing.has_one_node():
            box = self.model.geometry.box_of(self._observing.node.id)
            if not self.view.area.encloses(box):
                self.view.reveal(box)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QContextMenuEvent):
            self._open_menu(event)
            return True
        return (
            isinstance(event, QKeyEvent)
            and event.type() == event.Type.KeyPress
            and self._key(event)
        )

    def _all_commands(self) -> list[Command]:
        restructuring = Restructuring(self.view, self.prompt)
        return [
            *self._building.commands(),
            *TimeActions(self.view, self.prompt).commands(),
            *self._observing.commands(),
            *Styling(self.view, self.prompt).commands(),
            *Clipboard(self.view, self.prompt).commands(restructuring.delete),
            *self.exporting.commands(),
            *restructuring.commands(),
            *self._arranging.commands(),
            *self._grouping.commands(),
            *Submodels(self.view, self.prompt).commands(),
            *Focusing(self.view, self.prompt).commands(),
            *self._view_commands(),
        ]

    def _view_commands(self) -> list[Command]:
        view, tools, minimap = self.view, self._tools, self.controls.minimap
        command, key = self._arranging.command, QKeySequence.StandardKey
        zoom, tool = partial(command, "View/Zoom:zoom"), partial(command, "Edit/Tool:select")
        session = self.model.session
        step = partial(
            command,
            "Analyse/Over time:time",
            when=partial(has_time, session),
            needs="a dynamic network",
        )
        return [
            tool("Select tool", partial(tools.draw_arcs, False), "V", icon="cursor"),
            tool("Arc tool", partial(tools.draw_arcs, True), "A", icon="arrow-up-right"),
            tool(
                "Temporal arc tool", partial(tools.draw_arcs, True, True), "Shift+A", icon="clock"
            ),
            step("Show the next step", partial(step_by, session, 1), "."),
            step("Show the previous step", partial(step_by, session, -1), ","),
            zoom("Zoom in", partial(view.zoom_by, ZOOM_STEP), key.ZoomIn, "Ctrl+=", icon="plus"),
            zoom("Zoom out", partial(view.zoom_by, 1 / ZOOM_STEP), key.ZoomOut, icon="minus"),
            zoom("Zoom to fit", view.fit, "Ctrl+0", icon="corners-out"),
            zoom(
                "Zoom to selection",
                lambda: view.frame(self.model.selection_box()),
                "Z",
                when=self._arranging.has_things,
            ),
            zoom("Zoom to 100%", lambda: view.zoom_by(1 / view.zoom)),
            zoom("Minimap", minimap.toggle, "M", checked=minimap.isVisible),
            *map(self._lens_command, LENSES, ("D", "B", "J", "Shift+B")),
        ]

    def _lens_command(self, lens: str, key: str) -> Command:
        run = partial(self.lenses.toggle, lens)
        group = CAUSAL_EFFECT.group if lens == BACK_DOORS else "What is independent?"
        return self._arranging.command(
            f"Analyse/{group}:analyses",
            lens,
            run,
            key,
            checked=lambda: self.lenses.lens == lens,
        )

    def _key(self, event: QKeyEvent) -> bool:
        key, digit = event.key(), event.key() - Qt.Key.Key_1
        if self.view.in_gesture:
            return True
        if key in _ARROWS:
            fine = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._arranging.arrow_key(_ARROWS[key], fine)
        elif 0 <= digit < 9 and self._observing.has_one_node():
            node = self._observing.node
            rows = self.model.contents(node).rows
            if digit < len(rows):
                self._observing.toggle(node, rows[digit][0])
        elif key != Qt.Key.Key_Escape or self.view.presenting:
            return False
        elif self._tools.drawing_arcs:
            self._tools.draw_arcs(False)
        elif self._arranging.has_things() or self.model.arc is not None:
            self.model.select()
        elif self.lenses.lens is not None:
            self.lenses.toggle(None)
        elif self.model.focus or self.model.geometry.view.entered:
            self.model.enter(Group(self.model.geometry.view.entered).parent)
        else:
            return False
        return True

    def _open_menu(self, event: QContextMenuEvent) -> None:
        model, position = self.model, event.globalPos()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self._select_for_menu(self.view.mapFromGlobal(position))
        elif self._arranging.has_things():
            position = self.view.mapToGlobal(self.view.to_screen(model.selection_box()).center())
        if model.arc is not None:
            offered = [replace(each, menu="Arc") for each in self._in_groups("structure", "delete")]
        elif self._arranging.has_things():
            table = self.model.session.table_wanted.emit
            edit = self._arranging.command(
                "Table:open", "Edit CPT", table, icon="table", when=self._arranging.has_one_node
            )
            offered = [
                edit,
                *self._observing.menu_commands(),
                *self._in_groups(*_GROUPS_FOR_THINGS),
            ]
        else:
            offered = self._in_groups(*_GROUPS_FOR_NOTHING, "analyses")
        context_menu(offered, self).popup(position)

    def _in_groups(self, *groups: str) -> list[Command]:
        return [command for group in groups for command in self._commands if command.group == group]

    def _select_for_menu(self, at: QPoint) -> None:
        model, hit = self.model, hit_at(self.view, self.view.to_canvas(QPointF(at)))
        if not hit.is_selected(model):
            hit.select(model)

    @Slot(int)
    def _add_piece(self, number: int) -> None:
        self._building.add(numbered_piece(number))

    @Slot(int, object)
    def _reveal(self, node_id: int, _: object) -> None:
        self.model.uncover(node_id)
        self.view.reveal(self.model.geometry.box_of(node_id))

    @Slot()
    def _describe(self) -> None:
        selection = self.model.session.selection
        description = f"{len(selection)} nodes selected"
        if len(selection) == 1 and selection[0] in self.model.geometry.network.by_id:
            description = self.model.describe(selection[0])
        if description != self.view.accessibleDescription():
            self.view.setAccessibleDescription(description)
            if self.view.hasFocus():
                QAccessible.updateAccessibility(
                    QAccessibleAnnouncementEvent(self.view, description)
                )


def context_menu(commands: Iterable[Command], parent: QWidget) -> QMenu:
    """Those of the commands that can run now, with their groups and submenus."""
    menu = passing_menu(parent)
    submenus, group = {"": menu}, None
    for command in commands:
        if not command.enabled():
            continue
        if command.group != group and command.group not in _JOINED:
            menu.addSeparator()
            group = command.group
        title = command.menu.partition("/")[2]
        if title not in submenus:
            submenus[title] = QMenu(plain_menu_text(title), menu)
            menu.addMenu(submenus[title])
        item = MenuItem([command], menu)
        item.setShortcutVisibleInContextMenu(True)
        submenus[title].addAction(item)
    return menu
