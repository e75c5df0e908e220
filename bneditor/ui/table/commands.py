"""The table's commands, for the window's menus and its own."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from bneditor.model.variable import Kind
from bneditor.ui.commands import Command
from bneditor.ui.table.cell_actions import CellActions
from bneditor.ui.table.clipboard import Clipboard
from bneditor.ui.table.grid.cells import CellView
from bneditor.ui.table.header_actions import HeaderActions
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.theme.colours import theme
from bneditor.ui.theme.notation import toggle_percent

Keys = QKeySequence.StandardKey


def _maker(table: OpenTable, scope: QWidget, menu: str, group: str) -> Callable[..., Command]:
    return partial(Command, menu, group=group, enabled=_open_as(table, *Kind), scope=scope)


def _open_as(table: OpenTable, *kinds: Kind) -> Callable[[], bool]:
    return lambda: table.sheet is not None and table.sheet.node.kind in kinds


def cell_commands(
    table: OpenTable, view: CellView, set_confidence: Callable[[], None], cite: Callable[[], None]
) -> list[Command]:
    cells, clipboard = CellActions(table, view), Clipboard(table, view)
    readable, writable = _open_as(table, *Kind), _open_as(table, Kind.CHANCE, Kind.UTILITY)
    chance = _open_as(table, Kind.CHANCE)
    edit = partial(_maker(table, view, "Edit", "clipboard"), enabled=writable)
    exchange, fill, rows = (
        partial(_maker(table, view, menu, name), enabled=writable)
        for menu, name in (("Table", "exchange"), ("Table", "fill"), ("Table/Rows", "rows"))
    )

    def cut() -> None:
        if clipboard.copy():
            cells.clear()

    return [
        edit("Cut", cut, (Keys.Cut,), "ph.scissors"),
        edit("Copy", clipboard.copy, (Keys.Copy,), "ph.copy", enabled=readable),
        edit("Paste", clipboard.paste, (Keys.Paste,), "ph.clipboard"),
        edit("Delete", cells.clear, ("Del", "Backspace"), "ph.trash"),
        edit("Select all", view.selectAll, (Keys.SelectAll,), enabled=readable),
        exchange("Copy table with headers", clipboard.copy_table, enabled=readable),
        exchange(
            "Paste with a preview…", partial(clipboard.paste, preview=True), ("Ctrl+Shift+V",)
        ),
        fill("Fill down", cells.fill_from_first, ("Ctrl+D",), "ph.arrow-line-down"),
        fill("Fill rows evenly", cells.fill_evenly, enabled=chance),
        fill("Complement", cells.complement, ("Ctrl+M",), enabled=chance),
        fill("Normalise rows", cells.normalise_rows, ("Ctrl+R",), enabled=chance),
        fill("Normalise table", cells.normalise_table, (), "ph.scales", enabled=chance),
        fill("Read rows as counts", cells.read_counts, enabled=chance),
        rows("Lock cells", cells.toggle_lock, ("Ctrl+L",), checked=cells.is_locked),
        rows(
            "Set confidence of rows", set_confidence, ("Ctrl+E",), "ph.users-three", enabled=chance
        ),
        rows("Set source of rows", cite, (), "ph.quotes"),
        rows("Reset rows", cells.reset_rows, (), "ph.arrow-counter-clockwise"),
        rows("Reset table", cells.reset_table),
        _maker(table, view, "Table", "analyse")(
            "Find this cell's threshold",
            cells.show_threshold,
            enabled=lambda: writable() and bool(table.session.network.decisions),
            needs="a selected table in a network with a decision",
        ),
    ]


def state_commands(
    table: OpenTable, view: CellView, headers: HeaderActions, cite: Callable[[], None]
) -> list[Command]:
    name, change, move = (
        partial(
            _maker(table, view, "Table/States", g),
            enabled=_open_as(table, Kind.CHANCE, Kind.DECISION),
        )
        for g in ("name", "change", "move")
    )

    def selected() -> int:
        return 0 if table.sheet is None else len(headers.selected_states)

    def leaves_one() -> bool:
        return table.sheet is not None and selected() < table.sheet.state_count

    return [
        name("Add state", lambda: headers.add_state(), (), "ph.plus"),
        name("Insert state before", lambda: headers.add_state(view.current[1])),
        name("Rename state", lambda: headers.rename_state(), ("Shift+F2",), "ph.pencil-simple"),
        name("Set source of state", cite, (), "ph.quotes"),
        change(
            "Merge selected states",
            headers.merge_states,
            enabled=lambda: selected() > 1,
            needs="two selected states",
        ),
        change(
            "Remove selected states",
            headers.remove_states,
            enabled=leaves_one,
            needs="a table with a state left unselected",
        ),
        move("Move state earlier", partial(headers.shift_state, -1), ("Alt+Left",)),
        move("Move state later", partial(headers.shift_state, 1), ("Alt+Right",)),
    ]


def view_commands(table: OpenTable, view: CellView, headers: HeaderActions) -> list[Command]:
    look, rows = (_maker(table, view, "Table/Show", group) for group in ("look", "filter"))

    def option(title: str, name: str, icon: str, *kinds: Kind) -> Command:
        toggle, enabled = partial(table.toggle, name), _open_as(table, *kinds)
        return look(title, toggle, icon=icon, enabled=enabled, checked=lambda: table.options[name])

    return [
        look(
            "Show percentages",
            toggle_percent,
            icon="ph.percent",
            enabled=_open_as(table, Kind.CHANCE),
            checked=lambda: theme().notation.percent,
        ),
        option("Transpose", "transposed", "ph.arrows-left-right", *Kind),
        option("Shade by value", "shaded", "ph.chart-bar-horizontal", Kind.CHANCE),
        rows(
            "Filter rows…",
            headers.show_filter_menu,
            icon="ph.funnel",
            enabled=lambda: table.sheet is not None and bool(table.sheet.parents),
            needs="a selected node with parents",
        ),
        rows(
            "Show all rows",
            partial(table.filter, {}),
            enabled=lambda: table.sheet is not None and table.sheet.filtered,
            needs="a filtered table",
        ),
    ]
