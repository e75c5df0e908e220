"""The step that puts the network to work on cases: scoring, filling gaps and sampling."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from bneditor.formats.cases.reader import stream_cases
from bneditor.formats.cases.writer import write_cases
from bneditor.job import Job
from bneditor.learning.cases.sequences import takes_sequences
from bneditor.learning.imputation import complete_cases
from bneditor.learning.prediction import Scored, predict_file
from bneditor.model.node import Node, Role
from bneditor.model.variable import Kind
from bneditor.ui.data.files import choose_table, choose_table_to_save, named_after
from bneditor.ui.data.open_cases import OpenCases
from bneditor.ui.data.sample_dialog import SampleDialog
from bneditor.ui.data.sequence_columns import SequenceColumns
from bneditor.ui.data.work import Work
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import (
    STRETCH,
    button,
    clear,
    column,
    icon_button,
    label,
    paragraph,
    row,
)
from bneditor.ui.widgets.fields import MAX_SEED, Options, form, whole_number
from bneditor.ui.widgets.node_chooser import NodeChooser

_SCORING = "Saves a copy with each target's posterior or best option, given a case's other values."
_WAYS = {"A draw from the posterior": False, "The most probable values": True}


class UseStep(QWidget):
    def __init__(self, session: Session, data: OpenCases) -> None:
        super().__init__()
        self._session, self._data = session, data
        self._other: tuple[Path, tuple[str, ...]] | None = None
        """The file that was last scored and its columns, unless that was the open table."""
        self.target = NodeChooser(session, "Target", None, _can_be_scored)
        self.more: list[NodeChooser] = []
        """The further targets."""
        self.way = Options("Fill with", _WAYS)
        self.seed = whole_number("Seed", 0, MAX_SEED, 0)
        self.work = Work(session.learning)
        self._score_this = button("Score this table…", lambda: self._ask_where(None), "primary")
        self._score_other = button("Score another file…", self._ask_which)
        self._copy = button("Copy the same as Python", self._copy_python, "link")
        self._complete = button("Fill the gaps and save…", self._ask_where_completed)
        self._sample = button(
            "Sample cases…", lambda: SampleDialog(self.window(), session, data).open()
        )
        self._hint = paragraph("These need a network: open one, or learn one first.", "muted")
        first = row(self.target, icon_button("ph.plus", "Add a target", self._add_target))
        self.sequences = SequenceColumns(fields := form(("Target", first)))
        self._fields = fields
        self.sequences.write_to(data)
        sections = (
            column(
                label("Score cases", "heading"),
                paragraph(_SCORING, "muted"),
                fields,
                row(self._score_this, self._score_other, STRETCH),
                row(self._copy, STRETCH),
            ),
            column(
                label("Complete the table", "heading"),
                form(("Fill with", self.way), ("Seed", self.seed)),
                row(self._complete, STRETCH),
            ),
            column(label("Draw new cases", "heading"), row(self._sample, STRETCH)),
        )
        self.setLayout(column(*sections, self._hint, self.work, STRETCH, margin=12, spacing=16))
        for signal in (session.changed, data.changed, self.target.chosen, self.work.busy_changed):
            signal.connect(self._refresh)
        data.outcome_changed.connect(self._refresh)
        data.replaced.connect(self._forget_other)
        self._refresh()

    @property
    def _targets(self) -> list[str]:
        return [each.name for each in (self.target, *self.more) if each.variable is not None]

    def _add_target(self) -> None:
        chooser = NodeChooser(self._session, "Further target", None, _can_be_scored)
        line = row(chooser, icon_button("ph.x", "Remove this target", lambda: remove()))

        def remove() -> None:
            self.more.remove(chooser)
            self._fields.takeRow(line)
            clear(line)

        self.more.append(chooser)
        self._fields.addRow("", line)
        chooser.setFocus()

    @Slot()
    def _forget_other(self) -> None:
        self._other = None

    def _ask_which(self) -> None:
        choose_table(self.window(), self._data.folder, self._ask_where)

    def _ask_where(self, source: Path | None) -> None:
        beside = source or self._data.folder / self._data.title
        suggested = named_after(beside, "scored")
        choose_table_to_save(self.window(), suggested, partial(self._score, source))

    def _score(self, source: Path | None, destination: Path) -> None:
        network, targets = self._session.network, self._targets
        table, choices = self._data.table, self._data.choices
        assert table is not None

        def work(job: Job) -> tuple[Scored, tuple[str, ...]]:
            # The corrections made here hold for the same columns of another file.
            names = (next(stream_cases(source, job=job)) if source else table).names
            kept = choices.among(names).as_arguments()
            return predict_file(network, source or table, destination, targets, job, **kept), names

        def done(result: tuple[Scored, tuple[str, ...]]) -> None:
            self._other = (source, result[1]) if source else None
            self._tell_saved(destination, result[0])

        self.work.start(work, done)

    def _copy_python(self) -> None:
        data, saved = self._data, self._session.document.path
        source, chosen = data.path, data.choices
        reading = {key: value for key, value in data.reading.items() if value is not None}
        if self._other is not None:
            source, chosen, reading = self._other[0], chosen.among(self._other[1]), {}
        files = [str(saved or "network.bif"), str(source or "cases.csv")]
        # The nodes hold their own thresholds.
        choices = replace(chosen, where=None, cut={}, keep=(), quantities=()).as_arguments()
        scoring = f"scores = bneditor.predict(network, cases, {self.target.name!r}"
        if self._targets[1:]:
            scoring = f"bneditor.predict_file(network, cases, 'scored.csv', {self._targets!r}"
        QGuiApplication.clipboard().setText(
            "import bneditor\n\n"
            f"network = bneditor.load({files[0]!r})\n"
            f"cases = bneditor.read_cases({files[1]!r}{_keywords(reading)})\n"
            f"{scoring}{_keywords(choices)})\n"
        )
        self.work.tell("Copied. The script reads the network from its file, so save that first.")

    def _ask_where_completed(self) -> None:
        suggested = named_after(self._data.folder / self._data.title, "completed")
        choose_table_to_save(self.window(), suggested, self._fill)

    def _fill(self, destination: Path) -> None:
        network, table = self._session.network, self._data.table
        choices = replace(self._data.choices, where=None)
        best, seed = self.way.value, self.seed.value()

        def work(job: Job) -> Scored:
            completed = complete_cases(network, table, best, seed, job, **choices.as_arguments())
            write_cases(completed, destination, job)
            return Scored(len(completed), completed.notices)

        self.work.start(work, partial(self._tell_saved, destination))

    def _tell_saved(self, path: Path, saved: Scored) -> None:
        self.work.tell(
            "\n".join([f"Saved {saved.rows:,} cases as “{path.name}”.", *saved.notices]), ""
        )

    @Slot()
    def _refresh(self) -> None:
        network = self._session.network
        if self.target.variable is None:
            hypotheses = (node.name for node in network.nodes if node.role is Role.HYPOTHESIS)
            if likely := self._data.outcome or next(hypotheses, None):
                self.target.choose(likely)
        self.sequences.follow(self._data, takes_sequences(network))
        ready = bool(network) and not self.work.busy
        has_target = ready and self.target.variable is not None
        self._score_this.setEnabled(has_target)
        self._score_other.setEnabled(has_target)
        self._copy.setEnabled(has_target)
        self._complete.setEnabled(ready)
        self._sample.setEnabled(ready)
        self._hint.setVisible(not network)


def _can_be_scored(node: Node) -> bool:
    return node.kind is not Kind.UTILITY


def _keywords(arguments: dict[str, object]) -> str:
    return "".join(f", {key}={value!r}" for key, value in arguments.items())
