"""What the tabs and panels of one window share. They talk through this, and never to each other."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSignalBlocker, Signal, Slot
from PySide6.QtWidgets import QApplication

from bneditor.document.document import Document
from bneditor.editing.instances import carried
from bneditor.errors import Error
from bneditor.job import Job
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.safeguards import dropped_rules_text, reporting_dropped_rules
from bneditor.ui.drafts import Draft, Drafts, set_modified
from bneditor.ui.live_beliefs import LiveBeliefs
from bneditor.ui.overlays import Overlays
from bneditor.ui.runtime.garbage_collector import window_closed
from bneditor.ui.worker import Worker

if TYPE_CHECKING:
    from bneditor.learning.cases.table_match import Matching


class _Previewed(BaseException):
    """Stops a draft's `enter` at its edit, while the draft is only being previewed."""


class Session(QObject):
    opened = Signal()
    """Another document was opened. `changed` follows."""
    changed = Signal()
    """`network` is a new value, through an edit, undo, redo or opening."""
    selection_changed = Signal()
    revealed = Signal(int, object)
    """Bring a node into view, by id, and if given a cell: its index on each axis of the table."""
    table_wanted = Signal()
    """Open the selected node's table."""
    threshold_wanted = Signal(object)
    """Open the threshold analysis of an `Input`."""
    noticed = Signal(str)
    """Something to tell the user without interrupting, such as why an edit was refused."""
    cautioned = Signal(str)
    """What the edit that was just made has lost. It is shown with an offer to undo."""
    edit_started = Signal()
    """What was said about earlier edits is out of date."""
    cases_changed = Signal()
    history_moved = Signal()
    """By undo or redo."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = Document()
        self.selection: tuple[int, ...] = ()
        """Node ids, in the order in which they were selected."""
        self.target: tuple[int, str] | None = None
        """The node, by id, and the state that analyses were last asked about."""
        self.cases: Matching | str | None = None
        """The table of the Data tab, if one is open: matched to the network, or why it isn't."""
        self.drafts = Drafts(self)
        self._preview: Network | None = None
        self.live = LiveBeliefs(self)
        self.overlays = Overlays(self)
        self.background = Worker("background", self)
        """For long edits and analyses."""
        self.learning = Worker("learning", self)
        """For work on cases, which may take minutes."""
        self.exporting = Worker("exporting", self)
        self.checking = Worker("checking", self)
        self.filing = Worker("filing", self)
        """Opening and saving, which mustn't queue behind an analysis."""
        self.workers = (
            *(self.filing, self.background, self.live.worker),
            *(self.exporting, self.learning, self.checking),
        )
        """The status bar tells of the first that is busy."""
        for worker in self.workers:
            worker.failed.connect(self.refuse)

    @property
    def network(self) -> Network:
        return self.document.history.network if self._preview is None else self._preview

    @property
    def selected(self) -> list[Node]:
        return [self.network.by_id[node_id] for node_id in self.selection]

    def open(self, document: Document) -> None:
        """Replace the document, without asking about unsaved work."""
        for draft in self.drafts:
            set_modified(draft.field, False)
        self.document = document
        self.selection, self.target = (), None
        self.live.forget()
        self.overlays.clear()
        self.opened.emit()
        self._announce()
        self.selection_changed.emit()

    def edit(self, label: str, change: Callable[[Network], Network], group: object = None) -> bool:
        """Apply `change` as one undo step. If it raises an `Error`, show that and return False.

        Steps in a row with an equal `group` are undone as one.
        """
        if self._preview is not None:
            with reporting_dropped_rules():
                self._preview = carried(self._preview, change(self._preview))
            raise _Previewed
        try:
            with reporting_dropped_rules():
                edited = carried(self.network, change(self.network))
        except Error as refusal:
            self.refuse(refusal)
            return False
        if edited is not self.network:
            self.edit_started.emit()
        self._push(label, edited, group)
        return True

    def edit_in_background(
        self,
        label: str,
        change: Callable[[Network, Job], Network],
        done: Callable[[], object] = lambda: None,
    ) -> None:
        """As `edit`, for a change that may take long. If other edits overtake it, it runs again."""
        if self._preview is not None:
            raise _Previewed
        self.edit_started.emit()
        document, snapshot = self.document, self.network

        def work(job: Job) -> Network:
            with reporting_dropped_rules():
                return carried(snapshot, change(snapshot, job))

        def apply(edited: Network) -> None:
            if self.network is snapshot:
                self._push(label, edited)
                done()
            elif self.document is document:
                self.edit_in_background(label, change, done)

        self.background.submit(object(), work, apply)

    @Slot(object)
    def refuse(self, error: Error) -> None:
        """Tell the user why something was not done."""
        if self._preview is not None:
            raise error
        self.noticed.emit(str(error))

    def preview_drafts(self) -> tuple[Network, dict[Draft, Error]]:
        """The network as it would be with the typed text entered, and the drafts that it refuses.

        Nothing changes, and the user can go on typing.
        """
        self._preview, refused = self.network, {}
        try:
            with QSignalBlocker(self):
                for draft in self.drafts:
                    try:
                        with suppress(_Previewed):
                            draft.enter(draft.text)
                    except Error as refusal:
                        refused[draft] = refusal
            return self._preview, refused
        finally:
            self._preview = None

    def commit_drafts(self, *, only_focused: bool = False) -> None:
        """Enter the typed text of every field. A text that is refused stays in its field."""
        refused = {draft.field for draft in self.preview_drafts()[1]}
        # Most fields, spin boxes too, enter their text when they lose the focus.
        if (focused := QApplication.focusWidget()) and focused not in refused:
            focused.clearFocus()
            if QApplication.focusWidget() is None and focused.isVisible():
                focused.setFocus()
        for draft in self.drafts:
            if draft.field not in refused and not only_focused:
                set_modified(draft.field, False)
                draft.enter(draft.text)

    def undo(self) -> None:
        self.document.history.undo()
        self.history_moved.emit()
        self._announce()

    def redo(self) -> None:
        self.document.history.redo()
        self.history_moved.emit()
        self._announce()

    def select(self, node_ids: Iterable[int]) -> None:
        selection = tuple(dict.fromkeys(node_ids))
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def reveal(self, name: str, cell: tuple[int, ...] | None = None) -> None:
        """Select a node and bring it into view, with one cell of its table if given."""
        node_id = self.network[name].id
        self.select([node_id])
        self.revealed.emit(node_id, cell)

    def close(self) -> None:
        for worker in self.workers:
            worker.close()
        window_closed()

    def _push(self, label: str, edited: Network, group: object = None) -> None:
        if edited is not (before := self.network):
            self.document.history.push(label, edited, group)
            self._announce()
            if lost := dropped_rules_text(before, edited):
                self.cautioned.emit(lost)

    def _announce(self) -> None:
        before = self.selection
        self.selection = tuple(node_id for node_id in before if node_id in self.network.by_id)
        self.live.follow(self.network)
        self.overlays.follow(self.network)
        self.changed.emit()
        if self.selection != before:
            self.selection_changed.emit()
