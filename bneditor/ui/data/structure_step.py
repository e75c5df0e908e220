"""The step that learns arcs, under the user's constraints. Its proposal goes to the canvas."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QCheckBox, QFormLayout, QListWidget, QWidget

from bneditor.drawing.proposals import staged
from bneditor.job import Job
from bneditor.learning.structure.learn import propose_arcs
from bneditor.learning.structure.options import (
    EFFORTS,
    MAX_RESAMPLES,
    METHODS,
    SCORES,
    TARGETED,
    Arc,
)
from bneditor.learning.structure.proposal import Proposal
from bneditor.learning.structure.scores import MAX_PARENTS
from bneditor.model.network import Network
from bneditor.model.variable import unused_name
from bneditor.ui.data.open_cases import OpenCases
from bneditor.ui.data.work import Work
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import STRETCH, Choice, button, column, label, paragraph, row
from bneditor.ui.widgets.entry_list import Entry, EntryList
from bneditor.ui.widgets.fields import MAX_SEED, Options, form, number, whole_number

_MOST_ROWS = 5
_MOST_TIERS = 99


class KnownArcs(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self._required: dict[Arc, bool] = {}
        """False for those that are forbidden. Arcs of columns out of use wait here for them."""
        self.start, self.end = Options("Parent"), Options("Child")
        self.require = button("Require", partial(self._add, True))
        self.forbid = button("Forbid", partial(self._add, False))
        self.list = EntryList("Required and forbidden arcs")
        line = row(self.start, label("→"), self.end, self.require, self.forbid)
        for chooser in (self.start, self.end):
            line.setStretchFactor(chooser, 1)
            chooser.currentIndexChanged.connect(self._enable)
        self.setLayout(column(line, self.list))

    def arcs(self, required: bool) -> list[Arc]:
        return [arc for arc in self._in_use() if self._required[arc] == required]

    def offer(self, names: Sequence[str]) -> None:
        self._names = names
        for chooser in (self.start, self.end):
            chooser.offer({name: name for name in names})
        if self.start.value == self.end.value and len(names) > 1:
            self.end.setCurrentIndex((self.start.currentIndex() + 1) % len(names))
        self._enable()
        self._list()

    def _in_use(self) -> list[Arc]:
        return [arc for arc in self._required if all(name in self._names for name in arc)]

    def _add(self, required: bool) -> None:
        self._required[self.start.value, self.end.value] = required
        self._list()

    def _remove(self, arc: Arc) -> None:
        del self._required[arc]
        self._list()

    @Slot()
    def _enable(self) -> None:
        for each in (self.require, self.forbid):
            each.setEnabled(self.start.value != self.end.value)

    def _list(self) -> None:
        entries = []
        for arc in self._in_use():
            word, icon, tone = (
                ("Required", "ph.check", "success")
                if self._required[arc]
                else ("Forbidden", "ph.prohibit", "error")
            )
            remove = Choice("Remove", partial(self._remove, arc))
            entries.append(Entry(f"{word}: {' → '.join(arc)}", icon, tone, remove=remove))
        self.list.fill(entries)
        self.list.fit_rows(min(len(entries), _MOST_ROWS))
        self.changed.emit()


class Tiers(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self._levels: dict[str, int] = {}
        self.columns = QListWidget()
        self.columns.setAccessibleName("Columns and their tiers")
        self.columns.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.columns.setFixedHeight(_MOST_ROWS * (self.fontMetrics().height() + 6))
        self.level = whole_number("Tier", 1, _MOST_TIERS, 1)
        self.put = button("Put in tier", lambda: self._put_in_tier(self.level.value()))
        self.free = button("In no tier", lambda: self._put_in_tier(0))
        self.setLayout(row(self.columns, column(row(self.put, self.level), self.free, STRETCH)))
        self.columns.itemSelectionChanged.connect(self._enable)
        self._enable()

    @property
    def tiers(self) -> list[list[str]]:
        levels = {name: self._levels[name] for name in self._names if self._levels.get(name)}
        return [[n for n in levels if levels[n] == level] for level in sorted({*levels.values()})]

    def offer(self, names: Sequence[str]) -> None:
        if names != self._names:
            self._names = names
            self.columns.clear()
            self.columns.addItems(list(names))
            self._write()

    def _put_in_tier(self, level: int) -> None:
        for index in self.columns.selectedIndexes():
            self._levels[self._names[index.row()]] = level
        self._write()

    def _write(self) -> None:
        for index, name in enumerate(self._names):
            level = self._levels.get(name)
            self.columns.item(index).setText(f"{name}  ·  tier {level}" if level else name)
        self.changed.emit()

    @Slot()
    def _enable(self) -> None:
        for each in (self.put, self.free):
            each.setEnabled(bool(self.columns.selectedIndexes()))


RESAMPLES = 50
_ABOUT_PREDICTOR = (
    "Chooses cuts, arcs and tables to predict the outcome, whichever inputs are missing. "
    "Numbers that you haven't cut yourself may stay numbers. The arcs are not causes."
)


class StructureStep(QWidget):
    def __init__(self, session: Session, data: OpenCases) -> None:
        super().__init__()
        self._session, self._data = session, data
        self.known, self.tiers = KnownArcs(), Tiers()
        self.keep = QCheckBox("Require the arcs that the network has")
        self.learn = button("Learn the arcs", self._start, "primary")
        self.work, self._hint = Work(session.learning), paragraph("", "muted")
        self._options, self._rules = QWidget(), QWidget()
        self._about = paragraph(_ABOUT_PREDICTOR, "muted")
        self._rules.setLayout(
            column(
                label("Required and forbidden arcs", "heading"),
                self.known,
                self.keep,
                label("Tiers: no arc leads to an earlier one", "heading"),
                self.tiers,
                paragraph("With a single tier, the other columns come after it.", "muted"),
            )
        )
        self._options.setLayout(column(self._build_form(), self._about, self._rules))
        parts = (self._options, row(self.learn, STRETCH), self._hint, self.work)
        self.setLayout(column(*parts, STRETCH, margin=12, spacing=8))
        self._follow_cases()
        self.target.currentIndexChanged.connect(self._follow_outcome)
        self.method.currentIndexChanged.connect(self._follow_method)
        for signal in (
            *(
                box.currentIndexChanged
                for box in (self.method, self.score, self.effort, self.target)
            ),
            *(box.valueChanged for box in (self.equivalent_cases, self.significance, self.most)),
            *(self.known.changed, self.tiers.changed, self.keep.toggled),
            *(self.work.busy_changed, session.changed),
        ):
            signal.connect(self._refresh)
        data.changed.connect(self._follow_cases)
        data.replaced.connect(self.work.cancel)
        session.opened.connect(self.work.cancel)

    def _build_form(self) -> QFormLayout:
        self.method, self.score = _options("Method", METHODS), _options("Score", SCORES)
        self.effort, self.target = _options("Effort", EFFORTS), Options("Outcome")
        self.effort.choose("normal")
        self.target.setToolTip("The column to predict. With none, all columns count alike.")
        self.equivalent_cases = number("Equivalent cases", 0.01, 1e6, 1)
        self.equivalent_cases.setToolTip("The weight of BDeu's prior. More gives more arcs.")
        self.significance = number("Significance", 0, 0.5, 0.01)
        self.significance.setDecimals(4)
        self.significance.setMinimum(0.0001)
        self.significance.setSingleStep(0.01)
        self.most = whole_number("Most parents", 0, MAX_PARENTS, 0)
        self.most.setSpecialValueText("No limit")
        self.resamples = whole_number("Resamples", 0, MAX_RESAMPLES, RESAMPLES)
        self.resamples.setSpecialValueText("None")
        self.resamples.setToolTip("An arc's strength is the share of resamples that have it too.")
        self.seed = whole_number("Seed", 0, MAX_SEED, 0)
        self._search = row(self.score, self.effort)
        self._form = form(
            ("Outcome", self.target),
            ("Method", self.method),
            ("Score, effort", self._search),
            ("Equivalent cases", self.equivalent_cases),
            ("Significance", self.significance),
            ("Most parents", self.most),
            ("Resamples", self.resamples),
            ("Seed", self.seed),
        )
        return self._form

    def _chosen(self) -> dict[str, Any]:
        cases = self._data.cases
        had = self._session.network.arcs() if self.keep.isChecked() and cases else ()
        kept = [arc for arc in had if cases and all(name in cases for name in arc)]
        method, score = self.method.value, self.score.value
        search = {"score": score, "effort": self.effort.value}
        if score == "bdeu":
            search["equivalent_cases"] = self.equivalent_cases.value()
        rules = {
            "required": [*self.known.arcs(required=True), *kept],
            "forbidden": self.known.arcs(required=False),
            "tiers": self.tiers.tiers,
        }
        return {
            "method": method,
            **(search if method == "search" else {}),
            **({"significance": self.significance.value()} if method == "pc" else {}),
            **({} if method == "predictor" else rules),
            "max_parents": self.most.value() or None,
            "target": self.target.value,
        }

    def _start(self) -> None:
        network, cases = self._session.network, self._data.cases
        assert cases is not None
        options, seed, source = self._chosen(), self.seed.value(), cases
        if options["method"] == "predictor":
            # It chooses its own cuts, so it needs the numbers as they were read.
            assert self._data.table is not None
            source, options["choices"] = self._data.table, self._data.choices

        def work(job: Job) -> tuple[Proposal, Network]:
            proposal = propose_arcs(source, seed, network=network, job=job, **options)
            return proposal, staged(proposal, network)

        def done(result: tuple[Proposal, Network]) -> None:
            if self._session.network is not network or self._data.cases is not cases:
                self._start_again()
            else:
                self._data.proposed.emit(*result, self.resamples.value())

        self.work.start(work, done)

    def _start_again(self) -> None:
        if self._data.cases is None:
            self.work.tell("The network or the cases changed. Learn again.", "warning")
        else:
            self._start()

    @Slot()
    def _follow_cases(self) -> None:
        if (cases := self._data.cases) is not None:
            named = {name: name for name in cases.names}
            self.target.offer({unused_name("None", named): None, **named})
            self._follow_outcome()
            self.known.offer(cases.names)
            self.tiers.offer(cases.names)
        self._refresh()

    @Slot()
    def _follow_outcome(self) -> None:
        if (self.target.value is not None) != (self.method.value in TARGETED):
            self.method.choose("search" if self.target.value is None else "predictor")

    @Slot()
    def _follow_method(self) -> None:
        if self.method.value not in TARGETED:
            self.target.choose(None)
        elif self.target.value is None:
            self.target.setCurrentIndex(self.target.count() - 1)

    @Slot()
    def _refresh(self) -> None:
        method, problem = self.method.value, self._data.problem
        self._form.setRowVisible(self._search, method == "search")
        self._form.setRowVisible(
            self.equivalent_cases, method == "search" and self.score.value == "bdeu"
        )
        self._form.setRowVisible(self.significance, method == "pc")
        self._about.setVisible(method == "predictor")
        self._rules.setVisible(method != "predictor")
        self._hint.setText(problem)
        self._hint.setVisible(bool(problem))
        self.learn.setEnabled(not problem and not self.work.busy)
        self._options.setEnabled(not self.work.busy)
        if not problem:
            self._data.set_structure(self._chosen())


def _options(name: str, titles: Mapping[str, str]) -> Options:
    return Options(name, {title: value for value, title in titles.items()})
