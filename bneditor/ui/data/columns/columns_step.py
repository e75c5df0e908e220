"""Shows what the columns are taken to mean, and lets the user correct one or many."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from bneditor.drawing.layout import with_all_placed
from bneditor.editing.tables.intervals import set_intervals
from bneditor.job import Job
from bneditor.learning.cases.column_spec import ColumnProfile, ColumnSpec, Use
from bneditor.learning.cases.discretise import DEFAULT_INTERVALS
from bneditor.learning.cases.overview import ColumnSummary
from bneditor.learning.cases.prepare import add_columns
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.variable import unused_name
from bneditor.text import shortest_text
from bneditor.ui.data.columns.column_list import FLAG, ColumnList
from bneditor.ui.data.columns.discretiser import Discretiser
from bneditor.ui.data.columns.value_table import ValueTable
from bneditor.ui.data.open_cases import OpenCases
from bneditor.ui.data.source_bar import marks_in
from bneditor.ui.session import Session
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import STRETCH, button, column, paragraph, row
from bneditor.ui.widgets.fields import Options, form, whole_number

_USES = {
    "States": Use.STATES,
    "Numbers, discretised": Use.INTERVALS,
    "Numbers, as a quantity": Use.QUANTITY,
    "How many cases each row is": Use.COUNTS,
    "Left out": Use.LEFT_OUT,
}
_MOST_NOTES = 30
_FIND = "Find columns by name or kind"


class ColumnsStep(QWidget):
    def __init__(self, session: Session, data: OpenCases) -> None:
        super().__init__()
        self._session, self._data = session, data
        self._shown: ColumnSpec | None = None
        self._has_numbers = False
        self.columns, self.search = (
            ColumnList(),
            QLineEdit(placeholderText=_FIND, clearButtonEnabled=True),
        )
        self.search.setAccessibleName("Find columns")
        self.use, self.node = Options("Use", _USES), Options("Node")
        self.use.setPlaceholderText("Various")
        self.missing = QLineEdit(placeholderText="Codes for a gap here alone, such as 99, -1")
        self.missing.setAccessibleName("Marks for a missing value in these columns")
        self._title, self._remark = paragraph("", "heading"), paragraph("", "warning")
        self._flagged = button("", self._show_flagged)
        self._spikes = button("Take as missing", self._drop_spikes)
        self.discretiser, self.values = Discretiser(), ValueTable()
        self.problem, self.notes = paragraph(), paragraph("", "muted")
        self._find = button("Show", self._show_unknown)
        self._alert = styled(QFrame(), "alert")
        self._alert.setLayout(row(self.problem, self._find, margin=8))
        self._make = button("", self._make_nodes, "primary")
        self._all = button("Keep all measurements as quantities", self._keep_measurements, "link")
        self._all.setToolTip("They get linear Gaussian formulas, in place of intervals and tables.")
        self.intervals = whole_number("Intervals for each", 2, 100, DEFAULT_INTERVALS)
        self._bulk = row(self.intervals, button("Equal counts for each", self._cut_all), STRETCH)
        self._form = form(
            ("Holds", self.use),
            ("Missing", self.missing),
            ("Node", self.node),
            ("Intervals", self._bulk),
        )
        parts = (
            row(self.search, self._flagged, button("Select all", self.columns.selectAll)),
            self.columns,
            self._title,
            row(self._remark, self._spikes),
            self._form,
            self.discretiser,
            self.values,
            row(self._make, STRETCH),
            row(self._all, STRETCH),
            self.notes,
        )
        self.setLayout(column(self._alert, *parts, STRETCH, margin=12, spacing=8))
        self.columns.chosen.connect(self._follow_selection)
        self.search.textChanged.connect(self.columns.narrow)
        self.missing.editingFinished.connect(self._set_missing)
        data.replaced.connect(self.search.clear)
        self.use.activated.connect(self._set_use)
        self.node.activated.connect(self._set_node)
        self.discretiser.chosen.connect(self._discretise)
        self.values.corrected.connect(self._correct)
        data.cell_wanted.connect(self._choose)
        data.changed.connect(self._refresh)

    @property
    def _node(self) -> Node | None:
        variable = self._shown.variable if self._shown else None
        return self._session.network.get(variable.name) if variable else None

    @property
    def _selected(self) -> list[ColumnSpec]:
        matching = self._data.matching
        return [matching.meanings[index] for index in self.columns.indices] if matching else []

    @property
    def _names(self) -> list[str]:
        return [spec.column.name for spec in self._selected]

    @Slot(int, int)
    def _choose(self, index: int, _: int) -> None:
        if self.columns.indices != [index]:
            self.search.clear()
            self.columns.choose([index])

    @Slot()
    def _follow_selection(self) -> None:
        self._show()
        if len(indices := self.columns.indices) == 1:
            self._data.cell_wanted.emit(indices[0], -1)

    def _show_flagged(self) -> None:
        self.search.setText(FLAG)
        self.columns.selectAll()

    def _show_unknown(self) -> None:
        if self._data.matching is not None and (cell := self._data.matching.first_unknown):
            self._data.cell_wanted.emit(cell[1], cell[0])

    @Slot()
    def _refresh(self) -> None:
        data, network = self._data, self._session.network
        self._make.setEnabled(data.cases is not None)
        if data.table is None or (data.settling and data.matching is not None):
            return
        self.columns.setVisible(data.matching is not None)
        if data.matching is not None:
            self.columns.show_columns(data.summaries)
        flagged = sum(bool(each.remark) for each in data.summaries)
        self._flagged.setText(f"{FLAG} {flagged:,} to check")
        self._flagged.setVisible(flagged > 0)
        self.problem.setText(data.problem)
        self._alert.setVisible(bool(data.problem) and not data.settling and not data.unclear_row)
        self._find.setVisible(data.matching is not None)
        meanings = data.matching.meanings if data.matching else ()
        new = sum(
            each.variable is not None and each.variable.name not in network for each in meanings
        )
        self._make.setText(f"Make {new:,} nodes from the columns" if new > 1 else "Make 1 node")
        self._make.setVisible(new > 0)
        self._all.setVisible(bool(self._measurements()))
        notes = list((data.matching or data.table).notices)
        self.notes.setText("\n".join(notes[:_MOST_NOTES] + ["…"] * (len(notes) > _MOST_NOTES)))
        self._show()

    def _show(self) -> None:
        selected, matching = self._selected, self._data.matching
        spec, uses = selected[0] if len(selected) == 1 else None, {each.use for each in selected}
        self._title.setText(spec.column.name if spec else f"{len(selected):,} columns selected")
        self._title.setVisible(bool(selected))
        self._show_remark()
        own = matching.choices.missing_in if matching else {}
        marks = {", ".join(own.get(name, ())) for name in self._names}
        if not self.missing.isModified():
            self.missing.setText(marks.pop() if len(marks) == 1 else "")
        for each in (self.use, self.missing):
            self._form.setRowVisible(each, bool(selected))
        self._form.setRowVisible(self._bulk, spec is None and uses == {Use.INTERVALS})
        changed, self._shown = spec is not self._shown, spec
        variable, node = spec.variable if spec else None, self._node
        self.use.setCurrentIndex(list(_USES.values()).index(uses.pop()) if len(uses) == 1 else -1)
        self.node.offer({"A new node": None, **{name: name for name in self._session.network}})
        self.node.choose(node.name if node else None)
        self._form.setRowVisible(self.node, variable is not None and bool(self._session.network))
        if spec is None or variable is None:
            self.values.hide()
        elif changed:
            profile = self._profile()
            self.values.show_values(spec, profile, is_new=node is None)
            if spec.use is Use.INTERVALS:
                self.discretiser.show_intervals(profile.spread, spec.coded)
            self._has_numbers = spec.use is Use.INTERVALS and len(profile.spread.numbers) > 0
        # Labels of ranges are intervals already.
        self.discretiser.setVisible(variable is not None and self._has_numbers)

    def _summaries(self) -> list[ColumnSummary]:
        return [self._data.summaries[at] for at in self.columns.indices if self._data.matching]

    def _show_remark(self) -> None:
        chosen = self._summaries()
        spiked = sum(bool(each.spikes) for each in chosen)
        several = f"In {spiked:,} of them, some numbers may mean missing." * bool(spiked)
        self._remark.setText(chosen[0].remark if len(chosen) == 1 else several)
        self._remark.setVisible(bool(self._remark.text()))
        self._spikes.setVisible(bool(spiked))

    def _drop_spikes(self) -> None:
        own = self._data.matching.choices.missing_in if self._data.matching else {}
        marks = {
            each.name: (*own.get(each.name, ()), *map(shortest_text, each.spikes))
            for each in self._summaries()
            if each.spikes
        }
        self._data.choose(missing_in={**self._data.choices.missing_in, **marks})

    @Slot()
    def _set_missing(self) -> None:
        if self.missing.isModified():
            self.missing.setModified(False)
            marks = dict.fromkeys(self._names, marks_in(self.missing.text()))
            self._data.choose(missing_in={**self._data.choices.missing_in, **marks})

    def _measurements(self) -> list[str]:
        """The columns without nodes that were discretised unasked."""
        matching, asked = self._data.matching, self._data.choices.cut
        return [
            spec.column.name
            for spec in (matching.meanings if matching else ())
            if spec.use is Use.INTERVALS
            and spec.numbers is not None
            and spec.column.name not in asked
            if spec.coded.name not in self._session.network and not np.isnan(spec.numbers).all()
        ]

    def _keep_measurements(self) -> None:
        self._data.choose(quantities=[*self._data.choices.named_quantities, *self._measurements()])

    def _profile(self) -> ColumnProfile:
        assert self._data.matching is not None
        return self._data.matching.surveys[self.columns.indices[0]]

    @Slot()
    def _set_use(self) -> None:
        names, use, node = self._names, self.use.value, self._node
        if use is Use.COUNTS and len(names) > 1:
            self._session.noticed.emit("Only one column can hold the counts.")
            self._show()
            return
        if use in (Use.INTERVALS, Use.QUANTITY) and len(names) > 1:
            names = [each.name for each in self._summaries() if each.kind == "numbers"]
        assert self._data.table is not None
        choices = self._data.choices
        others = choices.among(set(self._data.table.names) - set(names))
        cut = {name: choices.cut.get(name, DEFAULT_INTERVALS) for name in names}
        self._data.choose(
            counts=names[0] if use is Use.COUNTS else others.counts,
            leave_out=[*others.leave_out, *names * (use is Use.LEFT_OUT)],
            keep=[*others.keep, *names * (use is Use.STATES)],
            quantities=[*others.named_quantities, *names * (use is Use.QUANTITY)],
            cut={**others.cut, **cut} if use is Use.INTERVALS else others.cut,
        )
        if node is not None and use is Use.INTERVALS and node.variable.bounds is None:
            self._discretise(len(node.states))
        elif node is not None and use is Use.INTERVALS and node.variable.is_quantity:
            self._discretise(DEFAULT_INTERVALS)
        elif node is not None and use is Use.QUANTITY and not node.variable.is_quantity:
            self._session.noticed.emit(
                f"“{node.name}” has states. Delete it, to make a quantity of its column."
            )
        elif node is not None and use is Use.STATES and node.variable.bounds is not None:
            self._session.noticed.emit(f"“{node.name}” is numeric, so its column holds numbers.")

    @Slot()
    def _set_node(self) -> None:
        name = self._names[0]
        node = self.node.value or unused_name(name, self._session.network)
        others = {other: its for other, its in self._data.choices.nodes.items() if its != node}
        self._data.choose(nodes={**others, name: node})

    def _cut_all(self) -> None:
        cut = dict.fromkeys(self._names, self.intervals.value())
        self._data.choose(cut={**self._data.choices.cut, **cut})

    @Slot(object)
    def _discretise(self, rule: Sequence[float] | int) -> None:
        """A node keeps its own thresholds, so that its file scores new cases in the same way."""
        node = self._node
        if node is None:
            self._data.choose(cut={**self._data.choices.cut, self._names[0]: rule})
            return
        inner = self._profile().spread.equal_counts(rule) if isinstance(rule, int) else rule
        low, *_, high = node.variable.bounds or (-math.inf, math.inf)
        bounds = (low, *(each for each in inner if low < each < high), high)
        self._session.edit(
            f"Discretise {node.name}", lambda network: set_intervals(network, node.name, bounds)
        )

    @Slot(str, object)
    def _correct(self, text: str, state: str | None) -> None:
        states, name = self._data.choices.states, self._names[0]
        self._data.choose(states={**states, name: {**states.get(name, {}), text: state}})

    def _make_nodes(self) -> None:
        cases = self._data.cases
        assert cases is not None

        def make(network: Network, job: Job) -> Network:
            job.report("Making the nodes")
            return with_all_placed(add_columns(network, cases))

        self._session.edit_in_background(
            "Make nodes from columns", make, self._data.canvas_wanted.emit
        )
