"""Opens and saves a window's document, and asks before any work is dropped."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from bneditor.document.document import (
    ChangedOnDisk,
    Document,
    Stamp,
    has_native_name,
    is_example,
    native_name,
    open_document,
    stamp_of,
)
from bneditor.errors import Cancelled, Error, NeedsConsent
from bneditor.formats.draft import ONLY_SETTINGS
from bneditor.formats.limited_memory import has_other_reading, with_memory
from bneditor.job import Job
from bneditor.ui.commands import Command
from bneditor.ui.data.files import is_table
from bneditor.ui.drafts import set_modified
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import Choice
from bneditor.ui.window.dialogs import ask, choose_file_to_save, confirm
from bneditor.ui.window.network_export import NetworkExport
from bneditor.ui.window.notices import Notices
from bneditor.ui.window.publish_dialog import PublishDialog
from bneditor.ui.window.recent import forget_recent, last_folder, note_recent

Then = Callable[[], object]
Outcome = tuple[str, ...] | Exception
"""The notices from a save, or what stopped it."""


class Saver(QObject):
    saved = Signal()

    def __init__(self, window: QWidget, session: Session, notices: Notices) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._notices = notices
        self._writes = 0
        self._after_writes: Then | None = None

    def save(self, then: Then | None = None) -> None:
        """Save in the background. `then` leaves the document, once all of it is on disk."""
        if path := self._session.document.path:
            self._write(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None) -> None:
        """Ask for a name, and `save` under it."""
        document = self._session.document
        suggested = document.path or last_folder() / native_name(Path(document.title))
        choose_file_to_save(self._window, suggested, partial(self._write_as, then=then))

    def may_leave(self) -> bool:
        """Enter any typed text, and say whether the document could go now with nothing lost."""
        self._session.commit_drafts()
        refused = self._session.preview_drafts()[1]
        return not (self._writes or self._session.document.modified or refused)

    def before_leaving(self, then: Then) -> None:
        """Run `then` once the work is saved, or the user has let it go."""
        if self.may_leave():
            then()
        elif self._writes:
            self._after_writes = then
        elif refused := self._session.preview_drafts()[1]:
            draft, reason = next(iter(refused.items()))

            def discard() -> None:
                set_modified(draft.field, False)
                self.before_leaving(then)

            confirm(
                self._window,
                f"Go on without the text in “{draft.field.accessibleName()}”?",
                f"It can't be entered. {reason}",
                Choice("&Discard the text", discard),
            )
        else:
            ask(
                self._window,
                f"Save the changes to “{self._session.document.title}”?",
                Choice("&Save", partial(self.save, then)),
                Choice("&Discard the changes", then),
            )

    def _write_as(self, path: Path, then: Then | None) -> None:
        if has_native_name(path):
            self._write(path, then)
            return
        # A name such as "model v1.2" gets the ending. The dialog hasn't checked that file.
        path = path.with_name(f"{path.name}.bif")
        if path.exists():
            self._ask_to_overwrite(f"“{path.name}” already exists.", path, then)
        else:
            self._write(path, then)

    def _write(self, path: Path, then: Then | None, overwrite: bool = False) -> None:
        self._session.commit_drafts()
        document, network = self._session.document, self._session.network
        left_out = tuple(
            f"The text in “{draft.field.accessibleName()}” is not saved. {reason}"
            for draft, reason in self._session.preview_drafts()[1].items()
        )

        def write(job: Job) -> Outcome:
            job.report(f"Saving {path.name}")
            try:
                return document.save(network, path, overwrite=overwrite) + left_out
            except Exception as problem:
                # Whatever the exception, the user must be told that nothing was saved.
                return problem

        self._writes += 1
        self._after_writes = then or self._after_writes
        ended = partial(self._ended, path)
        self._session.filing.submit(object(), write, ended, ended)

    def _ended(self, path: Path, outcome: Outcome) -> None:
        self._writes -= 1
        then, self._after_writes = self._after_writes, None
        if isinstance(outcome, tuple):
            note_recent(path)
            # A notice that an earlier save failed is now out of date.
            self._notices.forget_document()
            self.saved.emit()
            if outcome:
                # Leaving at once would take the notices away unread.
                choices = [Choice("Go on", partial(self.before_leaving, then))] if then else []
                self._notices.offer("\n".join(outcome), *choices)
            elif then is not None:
                self.before_leaving(then)
        elif isinstance(outcome, ChangedOnDisk):
            self._ask_to_overwrite(str(outcome), path, then)
        else:
            self._notices.warn(
                f"Not saved, but your work is still open. {outcome}",
                Choice("Save as…", self.save_as),
            )
            if not isinstance(outcome, Error):
                raise outcome

    def _ask_to_overwrite(self, reason: str, path: Path, then: Then | None) -> None:
        ask(
            self._window,
            f"{reason} Overwrite it?",
            Choice("Save &as…", partial(self.save_as, then)),
            Choice("&Overwrite", partial(self._write, path, then, True)),
        )


class Opener:
    """Puts another document in the window. The present one stays until the next is read."""

    def __init__(
        self,
        session: Session,
        saving: Saver,
        notices: Notices,
        open_cases: Callable[[Path], object],
    ) -> None:
        self._open_cases = open_cases
        self._session = session
        self._saving = saving
        self._notices = notices
        self._noticed_stamp: Stamp | None = None

    def new(self) -> None:
        """Start an empty document, after asking about unsaved work."""
        self._saving.before_leaving(partial(self.replace, Document()))

    def open(self, path: Path, accept_changes: bool = False) -> None:
        """Open a file. A table of cases goes to the Data tab, and leaves the document as it is."""
        self._notices.forget_transient()
        if is_table(path):
            self._open_cases(path)
        else:
            read = partial(open_document, path, accept_changes=accept_changes)
            self.read(read, self._opened, partial(self._failed, path))

    def read(
        self,
        read: Callable[[Job], Document],
        done: Callable[[Document], object],
        failed: Callable[[Error], object],
    ) -> None:
        """Read a document off the main thread. `done` gets it once the present one may go."""

        def start() -> None:
            given_up = self._session.network

            def finish(document: Document) -> None:
                self._session.commit_drafts()
                if self._session.network is given_up:
                    done(document)
                else:
                    self._saving.before_leaving(partial(done, document))

            self._session.filing.submit("open", read, finish, failed)

        self._saving.before_leaving(start)

    def replace(self, document: Document) -> None:
        """Show `document` now, without asking about unsaved work."""
        self._session.filing.drop("open")
        self._session.open(document)

    def notice_change_on_disk(self) -> None:
        """Offer to reload the file, once for each change that another program makes to it."""
        document = self._session.document
        if document.path is None or self._session.filing.jobs or not document.changed_on_disk:
            return
        if (stamp := stamp_of(document.path)) != self._noticed_stamp:
            self._noticed_stamp = stamp
            self._notices.offer(
                f"“{document.title}” has changed on disk.",
                Choice("Reload", partial(self.open, document.path)),
            )

    def _opened(self, document: Document) -> None:
        self.replace(document)
        file = document.path or document.origin
        if file is not None and not is_example(file):
            note_recent(file)
        if (notices := self._session.network.source.notices) == ONLY_SETTINGS:
            self._notices.tell(notices[0])
        elif notices:
            self._notices.offer("\n".join(notices), *self._other_reading())

    def _other_reading(self) -> list[Choice]:
        network = self._session.network
        if not has_other_reading(network):
            return []
        remembers = not network[network.decisions[-1]].remembers
        title = "Forget nothing" if remembers else "Use limited memory"
        edit = partial(with_memory, remembers=remembers)
        return [Choice(title, partial(self._session.edit, title, edit))]

    def _failed(self, path: Path, error: Error) -> None:
        if stamp_of(path) is None:
            forget_recent(path)
        if isinstance(error, NeedsConsent):
            confirm(
                self._notices.window().window(),
                f"Open “{path.name}” with changes?",
                f"{error.cause}\n\n{error.changes}\n\nThe file itself stays as it is.",
                Choice("&Open with changes", partial(self.open, path, True)),
            )
        elif not isinstance(error, Cancelled):
            self._notices.warn(f"“{path.name}” can't be opened: {error}")


Key = QKeySequence.StandardKey


def document_commands(
    window: QWidget, session: Session, saving: Saver, notices: Notices
) -> list[Command]:
    """Save, export, undo and redo."""
    file = partial(Command, "File", group="save")
    step = partial(Command, "Edit", group="history")

    def undo() -> None:
        session.commit_drafts(only_focused=True)
        session.undo()

    return [
        file("Save", saving.save, (Key.Save,), "ph.floppy-disk"),
        file("Save as…", saving.save_as, ("Ctrl+Shift+S",)),
        Command(
            "File",
            "Export network…",
            NetworkExport(window, session, notices).choose,
            icon="ph.export",
            group="export",
            enabled=lambda: bool(session.network),
            needs="a network with nodes",
        ),
        Command(
            "File",
            "Publish…",
            lambda: PublishDialog(window, session).open(),
            icon="ph.globe",
            group="export",
            enabled=lambda: bool(session.network),
            needs="a network with nodes",
        ),
        step(
            "Undo",
            undo,
            ("Ctrl+Z",),
            "ph.arrow-u-up-left",
            enabled=lambda: session.document.history.undo_label is not None,
            suffix=lambda: session.document.history.undo_label,
            needs="an edit to undo",
        ),
        step(
            "Redo",
            session.redo,
            ("Ctrl+Shift+Z", "Ctrl+Y"),
            "ph.arrow-u-up-right",
            enabled=lambda: session.document.history.redo_label is not None,
            suffix=lambda: session.document.history.redo_label,
            needs="an edit that was undone",
        ),
    ]
