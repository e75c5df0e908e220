"""The commands that belong to the window itself, and to none of its parts."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from bneditor.formats.examples import examples
from bneditor.ui.commands import Command
from bneditor.ui.style import Appearance, appearance, choose_appearance
from bneditor.ui.window.dialogs import choose_file_to_import
from bneditor.ui.window.exporting import Exporting
from bneditor.ui.window.help import show_about, show_shortcuts
from bneditor.ui.window.recent import last_folder, recent_files

if TYPE_CHECKING:
    from bneditor.ui.window.main_window import MainWindow

Key = QKeySequence.StandardKey


def opening_commands(window: MainWindow) -> list[Command]:
    file, opening = partial(Command, "File", group="open"), window.opening

    def import_file() -> None:
        choose_file_to_import(window, last_folder(), opening.open)

    return [
        file("New", opening.new, (Key.New,), "ph.file-plus", on_toolbar=True),
        file("New window", window.open_another, ("Ctrl+Shift+N",), "ph.app-window"),
        file("Open…", window.choose_file, (Key.Open,), "ph.folder-open", on_toolbar=True),
        file("Import…", import_file, ("Ctrl+I",), "ph.download-simple"),
        file("Open cases…", window.parts.data.choose, ("Ctrl+Shift+O",), "ph.table"),
        *(
            Command("File/Examples", each.title, partial(opening.open, each.path), group="open")
            for each in examples()
        ),
    ]


def recent_commands(window: MainWindow) -> list[Command]:
    return [
        Command(
            "File/Open recent", f"{path.name}  ({path.parent})", partial(window.opening.open, path)
        )
        for path in recent_files()
    ]


def document_commands(window: MainWindow) -> list[Command]:
    file, session = partial(Command, "File", group="save"), window.session
    step = partial(Command, "Edit", group="history", on_toolbar=True)

    def undo() -> None:
        window.saving.commit_typing()
        session.undo()

    return [
        file("Save", window.saving.save, (Key.Save,), "ph.floppy-disk", on_toolbar=True),
        file("Save as…", window.saving.save_as, ("Ctrl+Shift+S",)),
        Command(
            "File",
            "Export network…",
            Exporting(window, session, window.saving, window.notices).choose,
            icon="ph.export",
            group="export",
            enabled=lambda: bool(session.network),
        ),
        step(
            "Undo",
            undo,
            ("Ctrl+Z",),
            "ph.arrow-u-up-left",
            enabled=lambda: session.document.history.undo_label is not None,
            suffix=lambda: session.document.history.undo_label,
        ),
        step(
            "Redo",
            session.redo,
            ("Ctrl+Shift+Z", "Ctrl+Y"),
            "ph.arrow-u-up-right",
            enabled=lambda: session.document.history.redo_label is not None,
            suffix=lambda: session.document.history.redo_label,
        ),
    ]


def general_commands(window: MainWindow) -> list[Command]:
    def shortcuts() -> None:
        show_shortcuts(window, [item.command for item in window.menus.items])

    themes = {
        "As the system": Appearance.SYSTEM,
        "Light": Appearance.LIGHT,
        "Dark": Appearance.DARK,
    }
    return [
        Command("File", "Close", window.close_document, ("Ctrl+W",), group="close"),
        Command("File", "Quit", window.quit, ("Ctrl+Q",), group="close"),
        *(
            Command(
                "View/Theme",
                title,
                partial(choose_appearance, choice),
                group="theme",
                checked=partial(_is_chosen, choice),
            )
            for title, choice in themes.items()
        ),
        Command(
            "Help", "Find a command or a node…", window.open_palette, ("Ctrl+K",), "ph.command"
        ),
        Command("Help", "Shortcuts and gestures", shortcuts, ("F1",), "ph.keyboard"),
        Command("Help", "About bneditor", partial(show_about, window), icon="ph.info"),
    ]


def _is_chosen(choice: Appearance) -> bool:
    return appearance() == choice
