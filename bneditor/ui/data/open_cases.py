"""The table that is open in the Data tab, with the user's choices, matched to the network."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal, Slot

from bneditor.document.document import is_example
from bneditor.errors import Error, FileError
from bneditor.job import Job
from bneditor.learning.cases.choices import Choices
from bneditor.model.network import Network
from bneditor.ui.data.work import Work
from bneditor.ui.session import Session
from bneditor.ui.window.recent import last_folder

if TYPE_CHECKING:
    from bneditor.formats.cases.table import Cases, SkippedRow
    from bneditor.learning.cases.overview import ColumnSummary
    from bneditor.learning.cases.table_match import Matching


class OpenCases(QObject):
    changed = Signal()
    replaced = Signal()
    """Another table, or none, took the place of the last. It comes just before `changed`."""
    canvas_wanted = Signal()
    cell_wanted = Signal(int, int)
    """Show a column, and unless it is -1 a row."""
    proposed = Signal(object, object, int)
    """Arcs to review: the proposal, the network to show it on, and how often to resample."""
    structure_changed = Signal()
    outcome_changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._network = session, session.network
        self.reader = Work(session.background)
        self.title = ""
        self.path: Path | None = None
        self.reading: dict[str, Any] = {}
        """The options for `read_cases`."""
        self.sheets: list[str] = []
        self.table: Cases | None = None
        """As it was read."""
        self.choices = Choices()
        self.matching: Matching | None = None
        """The latest, which is out of date while `settling`."""
        self.summaries: list[ColumnSummary] = []
        """One for each column of `matching`."""
        self.settling = False
        self.structure: dict[str, Any] = {}
        """The options for learning arcs, which validation follows too."""
        self._failure, self._outcome = "", ""
        session.opened.connect(self._forget_nodes)
        session.changed.connect(self._follow_network)

    @property
    def cases(self) -> Cases | None:
        """In the states of their variables. None while there is a `problem`."""
        return None if self.problem or self.matching is None else self.matching.cases

    @property
    def problem(self) -> str:
        if self.table is None:
            return "Open a table of cases first."
        if self.unclear_row is not None:
            return self.unclear_row.doubt
        if self.settling:
            return "The columns are being matched."
        if self.matching is not None and (unknown := self.matching.unknown):
            return f"Row {unknown.line:,}: {unknown.cause}"
        return self._failure

    @property
    def unclear_row(self) -> SkippedRow | None:
        """The first row of which the user has yet to say whether it is a case."""
        skipped = () if self.table is None else self.table.skipped
        return next((row for row in skipped if row.doubt), None)

    @property
    def folder(self) -> Path:
        """Where to look for, or save, other cases."""
        return last_folder() if self.path is None or is_example(self.path) else self.path.parent

    def open(self, path: Path, **reading: Any) -> None:
        """Read a file with `read_cases`. The present table stays until that is done."""

        def read(job: Job) -> tuple[Cases, list[str]]:
            # Imported here, so that the window neither starts with Arrow nor waits for it.
            from bneditor.formats.cases.reader import read_cases
            from bneditor.formats.cases.workbooks import sheet_names

            try:
                return read_cases(path, ask=False, job=job, **reading), sheet_names(path)
            except FileError as error:
                if isinstance(error.__cause__, OSError):
                    raise  # It names the file already.
                raise FileError(f"“{path.name}” can't be opened: {error}") from None

        def done(result: tuple[Cases, list[str]]) -> None:
            self.path, self.reading, self.sheets = path, reading, result[1]
            self._take(result[0], path.name)

        self.reader.start(read, done)

    def read_again(self, **changes: Any) -> None:
        """Read the same file with other options."""
        if self.path is not None:
            reading = {**self.reading, **changes}
            self.open(self.path, **{key: it for key, it in reading.items() if it not in (None, [])})

    def choose_rows(self, skip: Collection[int] = (), keep: Collection[int] = ()) -> None:
        """Skip some more rows, or keep them as cases. They go by their numbers in the file."""
        self.read_again(
            skip_rows=sorted({*self.reading.get("skip_rows", ()), *skip} - set(keep)),
            keep_rows=sorted({*self.reading.get("keep_rows", ()), *keep} - set(skip)),
        )

    def show(self, table: Cases | None, title: str = "") -> None:
        """Show cases that come from no file. None closes the table."""
        self.path, self.reading, self.sheets = None, {}, []
        self._take(table, title)

    def choose(self, **changes: Any) -> None:
        """Change fields of `choices`."""
        self.choices = replace(self.choices, **changes)
        self._match()

    @property
    def missing(self) -> tuple[str, ...]:
        """The marks for a gap, with those that the network remembers."""
        return self.choices.marks_with(self._network.learning_record.missing)

    @property
    def where(self) -> str:
        """The filter of the rows: as chosen, or else as the network remembers it."""
        chosen = self.choices.where
        return (self._network.learning_record.where or "") if chosen is None else chosen

    def set_missing(self, marks: tuple[str, ...]) -> None:
        """Taking away a mark that the network remembers is an edit of the network."""
        record = self._network.learning_record
        self.choose(missing=marks)
        if self.missing != marks and set(record.missing or ()) - set(marks):
            record = replace(record, missing=marks)
            self._session.edit(
                "Change the marks for gaps", partial(replace, learning_record=record)
            )

    @property
    def outcome(self) -> str | None:
        """The node to predict: as a step last named it, or as the network was learned for."""
        search = self._network.learning_record.search
        named = (self._outcome, search and search.target)
        return next((name for name in named if name and name in self._network), None)

    def set_outcome(self, name: str) -> None:
        self._outcome = name
        self.outcome_changed.emit()

    def set_structure(self, options: dict[str, Any]) -> None:
        if options != self.structure:
            self.structure = options
            self.structure_changed.emit()

    def _take(self, table: Cases | None, title: str) -> None:
        # The next batch of the same study needs the same corrections. Another study doesn't.
        before = () if self.table is None else self.table.names
        shared = [name for name in before if table is not None and name in table]
        kept = replace(self.choices.among(shared), where=self.choices.where)
        self.choices, self.summaries = kept if shared else Choices(), []
        self.table, self.title, self.matching, self._failure = table, title, None, ""
        self.replaced.emit()
        self._match()

    def _match(self) -> None:
        table, network, choices, earlier = self.table, self._network, self.choices, self.matching

        known = dict(zip(earlier.meanings if earlier else (), self.summaries, strict=False))

        def work(job: Job) -> tuple[Matching, list[ColumnSummary]]:
            from bneditor.learning.cases.overview import summaries
            from bneditor.learning.cases.table_match import match

            assert table is not None
            matching = match(table, network, choices, job, earlier=earlier)
            if matching.unknown is None:
                matching.cases  # noqa: B018 (worked out here, off the main thread)
            return matching, summaries(matching, known)

        self.settling = table is not None
        if self.settling:
            self._session.background.submit(self, work, self._matched, self._failed)
        else:
            self._session.background.drop(self)
        self.changed.emit()

    def _matched(self, found: tuple[Matching, list[ColumnSummary]]) -> None:
        (self.matching, self.summaries), self.settling, self._failure = found, False, ""
        self.changed.emit()

    def _failed(self, error: Error) -> None:
        self.matching, self.settling, self._failure = None, False, str(error)
        self.summaries = []
        self.changed.emit()

    @Slot()
    def _forget_nodes(self) -> None:
        self.choices, self._outcome = replace(self.choices, nodes={}), ""
        self._network = self._session.network
        if self.table is not None:
            self._match()

    @Slot()
    def _follow_network(self) -> None:
        before, self._network = self._network, self._session.network
        if self.table is not None and _named(before) != _named(self._network):
            self.choose(nodes={**self.choices.nodes, **self._renamed(before)})

    def _renamed(self, before: Network) -> dict[str, str]:
        """The columns whose nodes were renamed, each with its node's new name."""
        nodes = {}
        for meaning in self.matching.meanings if self.matching else ():
            old = before.get(meaning.variable.name) if meaning.variable else None
            new = self._network.by_id.get(old.id) if old else None
            if old and new and new.name != old.name and new.states == old.states:
                nodes[meaning.column.name] = new.name
        return nodes


def _named(network: Network) -> list[object]:
    return [network.learning_record, *((node.variable, node.title) for node in network.nodes)]
