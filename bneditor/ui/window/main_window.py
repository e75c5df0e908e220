"""One window: it wires the parts together, and does little else."""

from dataclasses import replace
from functools import partial
from itertools import filterfalse
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QSize, Qt, QUrl, Slot
from PySide6.QtGui import QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from bneditor.document.document import Document
from bneditor.model.network import Network
from bneditor.ui.commands import Command
from bneditor.ui.data.files import is_table
from bneditor.ui.faults import faults, log_path
from bneditor.ui.session import Session
from bneditor.ui.settings import settings
from bneditor.ui.timers import Soon
from bneditor.ui.widgets import Choice
from bneditor.ui.window import window_commands
from bneditor.ui.window.autosave import Autosave
from bneditor.ui.window.centre import Centre
from bneditor.ui.window.command_palette import CommandPalette
from bneditor.ui.window.dialogs import choose_file_to_open
from bneditor.ui.window.docks import Docks, passing_dock
from bneditor.ui.window.menus import Menus
from bneditor.ui.window.notices import Notices
from bneditor.ui.window.opening import Opening
from bneditor.ui.window.parts import Parts
from bneditor.ui.window.recent import last_folder
from bneditor.ui.window.saving import Saving
from bneditor.ui.window.start_screen import StartScreen
from bneditor.ui.window.status_bar import StatusBar
from bneditor.ui.window.toolbar import Toolbar

ROOMY = QSize(1600, 960)

windows: list["MainWindow"] = []
"""Those that are open, oldest first. Nothing else keeps them alive."""


def open_window() -> "MainWindow":
    window = MainWindow()
    windows.append(window)
    window.show()
    return window


def _open_unsaved(network: Network) -> None:
    document = Document(network)
    document.mark_unsaved()
    open_window().session.open(document)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self._may_close = False
        session = self.session = Session(self)
        self.parts = Parts(session)
        self.start = StartScreen(session)
        self.centre = Centre(self.start, self.parts.tabs())
        self.notices = Notices(self.centre)
        self.saving = Saving(self, session, self.notices)
        self.opening = Opening(session, self.saving, self.notices, self.parts.data.open)
        self.autosave = Autosave(session, self.opening, self.notices)
        self.status = StatusBar(session)
        self.setCentralWidget(self.centre)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._restore_size()
        self.docks = Docks(self, self.parts.panels())
        self.review = passing_dock(self, "Proposed arcs", self.parts.review)
        self.menus = self._build_menus()
        self.toolbar = Toolbar(self.menus, self.centre.tabs, self.open_palette)
        self.addToolBar(self.toolbar)
        self._connect()
        self._follow_page()

    def choose_file(self) -> None:
        choose_file_to_open(self, last_folder(), self.opening.open)

    def open_another(self) -> None:
        open_window()

    def open_palette(self) -> None:
        CommandPalette(self, self.session, self.menus.commands()).show()

    def close_document(self) -> None:
        if self.centre.editing and len(windows) == 1:
            self.saving.before_leaving(self._return_to_start)
        else:
            self.close()

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def quit(self) -> None:
        def close_and_go_on() -> None:
            self.close_without_asking()
            if windows:
                windows[-1].quit()

        self.activateWindow()
        self.saving.before_leaving(close_and_go_on)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and not self.saving.may_leave():
            event.ignore()
            self.saving.before_leaving(self.close_without_asking)
        elif self in windows:
            windows.remove(self)
            settings().setValue("geometry", self.saveGeometry())
            self.docks.remember()
            self.autosave.close()
            self.session.close()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.opening.notice_change_on_disk()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _files_in(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        # Were a move accepted, the file manager would delete the file.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        files = _files_in(event.mimeData())
        # This window takes a network and a table. Any more get windows of their own.
        for kind in (filterfalse(is_table, files), filter(is_table, files)):
            for place, path in enumerate(kind):
                (open_window() if place else self).opening.open(path)

    def _restore_size(self) -> None:
        geometry = settings().value("geometry")
        if not isinstance(geometry, QByteArray) or not self.restoreGeometry(geometry):
            self.resize(ROOMY.boundedTo(self.screen().availableSize()))
            if self.size() != ROOMY:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def _build_menus(self) -> Menus:
        find = Command(
            "Edit", "Find a node", self._find, ("Ctrl+F",), "ph.magnifying-glass", "find"
        )
        on_a_document = [
            *window_commands.document_commands(self),
            *self.centre.commands(),
            *self.parts.commands(),
            find,
            *self.docks.commands(),
        ]
        menus = Menus(self)
        menus.add(window_commands.opening_commands(self))
        menus.add_list("File/Open recent", partial(window_commands.recent_commands, self))
        menus.add(map(self._while_editing, on_a_document))
        menus.add(window_commands.general_commands(self))
        return menus

    def _while_editing(self, command: Command) -> Command:
        return replace(command, enabled=lambda: self.centre.editing and command.enabled())

    def _connect(self) -> None:
        session, parts = self.session, self.parts
        refresh = Soon(self, 0, self._refresh)
        for signal in (session.changed, session.selection_changed, session.live.changed):
            signal.connect(refresh.request)
        session.opened.connect(self._show_canvas)
        session.noticed.connect(self.notices.tell)
        session.revealed.connect(self._show_revealed)
        self.saving.saved.connect(self._refresh)
        self.saving.saved.connect(self.autosave.copy_now)
        self.centre.turned.connect(self._follow_page)
        self.start.new_wanted.connect(self.opening.new)
        self.start.open_wanted.connect(self.choose_file)
        self.start.file_chosen.connect(self.opening.open)
        parts.data.wanted.connect(partial(self.centre.show_page, parts.data))
        parts.data.data.canvas_wanted.connect(self._show_canvas)
        parts.data.data.canvas_wanted.connect(parts.canvas.view.fit)
        parts.data.data.proposed.connect(parts.review.begin)
        parts.time.wanted.connect(partial(self.centre.show_page, parts.time))
        parts.time.exchange.unrolled.connect(_open_unsaved)
        parts.review.turned.connect(self._follow_review)
        parts.compile.wanted.connect(self._show_compile)
        parts.inference.thumbnails.chosen.connect(self._show_compile)
        parts.inference.thumbnails.chosen.connect(parts.compile.show_stage)
        parts.inference.wanted.connect(partial(self.docks.show, "Inference"))
        parts.inference.width_wanted.connect(partial(self.docks.set_width, "Inference"))
        parts.checker.wanted.connect(partial(self.docks.show, "Checker"))
        faults().happened.connect(self._show_fault)

    @Slot()
    def _refresh(self) -> None:
        document = self.session.document
        # Qt reads [*] as the place of the mark for unsaved changes, and [*][*] as those signs.
        name = document.title.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – bneditor" if self.centre.editing else "bneditor[*]")
        self.setWindowModified(document.modified)
        self.menus.refresh()

    @Slot()
    def _follow_page(self) -> None:
        on_canvas = self.centre.currentWidget() is self.parts.canvas
        reviewing = on_canvas and self.parts.review.proposal is not None
        kept = ["Inference"] if self.centre.editing and not reviewing else []
        self.review.setVisible(reviewing)
        self.docks.keep_only(None if on_canvas and not reviewing else kept)
        self.toolbar.setVisible(self.centre.editing)
        self.notices.arrange()
        self._refresh()

    @Slot()
    def _follow_review(self) -> None:
        if self.parts.review.proposal is not None:
            self._show_canvas()
            self.parts.canvas.view.fit()
        self._follow_page()

    @Slot()
    def _show_canvas(self) -> None:
        self.centre.show_page(self.parts.canvas)

    @Slot()
    def _show_compile(self) -> None:
        self.centre.show_page(self.parts.compile)

    @Slot(int, object)
    def _show_revealed(self, _: int, cell: tuple[int, ...] | None) -> None:
        if cell is not None:
            self.docks.show("Table")

    def _find(self) -> None:
        self.docks.show("Nodes")
        self.parts.nodes.search.setFocus()
        self.parts.nodes.search.selectAll()

    def _return_to_start(self) -> None:
        self.opening.replace(Document())
        self.centre.show_page(self.start)

    @Slot(object)
    def _show_fault(self, fault: BaseException) -> None:
        text = f"Something went wrong. Your work is still open. {type(fault).__name__}: {fault}"
        # If painting is what fails, showing the notice afresh would set the fault off again.
        if self not in windows or any(notice.text == text for notice in self.notices.current):
            return
        self.autosave.copy_now()
        if self is next((each for each in windows if each.isActiveWindow()), windows[-1]):
            open_log = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(log_path()))
            self.notices.warn(text, Choice("Open the log", open_log))


def _files_in(dropped: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]
