"""The step that learns the network's tables. Nothing changes until the result is accepted."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtGui import QMouseEvent, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from bneditor.editing.tables.cells import cells_of, lock_cells
from bneditor.errors import TooLarge
from bneditor.formats.cases.table import Cases
from bneditor.learning.cases.prepare import is_unlearned
from bneditor.learning.cases.sequences import stepped_columns, takes_sequences
from bneditor.learning.parameters.estimator import DEFAULT_CONFIDENCE, DEFAULT_PRIOR, is_locked
from bneditor.learning.parameters.fit import Fit, fit
from bneditor.learning.parameters.regression import is_learnable
from bneditor.learning.parameters.rules import is_fittable
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Origin
from bneditor.model.rules import Logistic, NoisyMax
from bneditor.model.time_edits import steps_text
from bneditor.ui.data.curves import Curves
from bneditor.ui.data.open_cases import OpenCases
from bneditor.ui.data.sequence_columns import SequenceColumns
from bneditor.ui.data.work import Work
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import STRETCH, button, column, label, paragraph, row
from bneditor.ui.widgets.fields import MAX_SEED, Options, form, number, whole_number
from bneditor.ui.widgets.plain_table import PlainTable, Table
from bneditor.ui.widgets.plain_text import plain_tooltip

Check = Qt.CheckState


class LockList(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._listed: list[tuple[str, bool, bool]] = []
        self._ticks: dict[str, bool] = {}
        """What the user chose for formulas and rules, which hold no lock themselves."""
        self.setAccessibleName("Locked tables")
        self.setFixedHeight(6 * (self.fontMetrics().height() + 8))
        self.setUniformItemSizes(True)
        self.itemChanged.connect(self._lock)
        session.changed.connect(self._list)

    def arguments(self) -> dict[str, Any]:
        """What `fit` needs to know of the ticks."""
        nodes = [node for node in self._session.network.nodes if node.name in self._ticks]
        freed = (node for node in nodes if not self._ticks[node.name] and _is_typed_noisy(node))
        return {
            "locked": [node.name for node in nodes if self._ticks[node.name] and node.cpd.rule],
            "rules": {node.name: "noisy-max" for node in freed},
        }

    def _is_ticked(self, node: Node) -> bool:
        is_chosen = self._ticks.get(node.name, _is_typed_noisy(node))
        return is_locked(node) or (is_chosen and node.cpd.rule is not None)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._list()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # Qt leaves the current line alone when the press is on a box.
        super().mousePressEvent(event)
        if item := self.itemAt(event.position().toPoint()):
            self.setCurrentItem(item)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        # A click anywhere on the line ticks it, and not only one on the small box.
        item = self.itemAt(event.position().toPoint())
        if item and item is self.currentItem() and event.button() == Qt.MouseButton.LeftButton:
            ticked = item.checkState() == Check.Checked
            item.setCheckState(Check.Unchecked if ticked else Check.Checked)
        self.setState(QListWidget.State.NoState)

    @Slot()
    def _list(self) -> None:
        if not self.isVisible():
            return
        nodes = self._session.network.nodes
        listed = [(n.name, self._is_ticked(n), _keeps_rule(n)) for n in nodes]
        with QSignalBlocker(self):
            if [each[::2] for each in listed] != [each[::2] for each in self._listed]:
                self.clear()
                for name, _, ruled in listed:
                    item = QListWidgetItem(f"{name} (follows a rule)" if ruled else name, self)
                    item.setToolTip(plain_tooltip(item.text()))
                    if ruled:
                        item.setFlags(Qt.ItemFlag.NoItemFlags)
            for index, (_, locked, ruled) in enumerate(listed):
                self.item(index).setCheckState(
                    Check.Checked if locked or ruled else Check.Unchecked
                )
        self._listed = listed

    @Slot(QListWidgetItem)
    def _lock(self, item: QListWidgetItem) -> None:
        name, locked = self._listed[self.row(item)][0], item.checkState() == Check.Checked
        if (node := self._session.network[name]).cpd.rule is not None:
            self._ticks[name] = locked
            if not is_locked(node):
                return
        self._session.edit(
            f"Lock the table of {name}" if locked else f"Unlock the table of {name}",
            lambda network: lock_cells(network, name, cells_of(network[name]), locked),
        )


def _keeps_rule(node: Node) -> bool:
    if node.variable.is_quantity:
        with suppress(TooLarge):
            return not is_learnable(node)
    return not isinstance(node.cpd.rule, Logistic | NoisyMax | None)


def _is_typed_noisy(node: Node) -> bool:
    return isinstance(node.cpd.rule, NoisyMax) and not is_fittable(node.cpd.rule)


_MOST_CASES = 1e9


class TablesStep(QWidget):
    def __init__(self, session: Session, data: OpenCases) -> None:
        super().__init__()
        self._session, self._data = session, data
        self._asked: tuple[Network, Cases] | None = None
        self._runs: list[tuple[int, float]] = []
        self.result: Fit | None = None
        self._build_options()
        self._learn = button("Learn the tables", lambda: self._start(), "primary")
        self._accept = button("Accept", self._apply, "primary")
        self._discard = button("Discard", self._forget)
        self.work, self.curves = Work(session.learning), Curves("Log-likelihood by iteration")
        self._hint, self.summary = paragraph("", "muted"), paragraph()
        self.changes = PlainTable("Changes to the tables")
        self.changes.setMinimumHeight(280)
        self.use_rules = button("Fit a logistic rule", self._use_rules)
        self.shrink = button("Shrink sparse rows", lambda: self._start(prior=None, shrink=True))
        remedies = row(self.use_rules, self.shrink, STRETCH)
        buttons = row(self._learn, self._accept, self._discard, STRETCH)
        parts = (self._hint, self.work, self.curves, self.summary, remedies, self.changes)
        self.setLayout(column(self._options, buttons, *parts, STRETCH, margin=12, spacing=8))
        for signal in (session.changed, data.changed, self.work.busy_changed):
            signal.connect(self._refresh)
        self.work.ticked.connect(self._draw_runs)
        self._refresh()

    def _build_options(self) -> None:
        self.mode = Options("Present numbers", {"Replace them": False, "Update them": True})
        self.mode.setToolTip("Updating weighs each row by its confidence, as so many cases.")
        self.prior = number("Prior count", 0, _MOST_CASES, DEFAULT_PRIOR)
        self.prior.setToolTip("Added to every cell. With 0, an unseen state becomes impossible.")
        self.confidence = number("Confidence", 0.01, _MOST_CASES, DEFAULT_CONFIDENCE)
        self.confidence.setSuffix(" cases")
        self.confidence.setToolTip("What a row is worth, unless it has a confidence of its own.")
        self.locks = LockList(self._session)
        self.starts = whole_number("Starts", 0, 1000, 0)
        self.starts.setSpecialValueText("Automatic")
        self.iterations = whole_number("Most iterations", 1, 100_000, 100)
        self.seed = whole_number("Seed", 0, MAX_SEED, 0)
        self._form = form(
            ("Present numbers", self.mode),
            ("Prior count", self.prior),
            ("Confidence", self.confidence),
            ("Locked tables", self.locks),
        )
        self.sequences = SequenceColumns(self._form)
        self.sequences.write_to(self._data)
        self._form.addRow(label("EM, for missing values and hidden nodes", "heading"))
        for box in (self.starts, self.iterations, self.seed):
            self._form.addRow(box.accessibleName(), box)
        self._options = QWidget()
        self._options.setLayout(self._form)
        self.mode.currentIndexChanged.connect(self._refresh)

    def _use_rules(self) -> None:
        assert self.result is not None
        rules = self.locks.arguments()["rules"] | dict.fromkeys(
            self.result.mostly_empty, "logistic"
        )
        self._start(rules=rules)

    def _start(self, **remedy: Any) -> None:
        network, cases, update = self._session.network, self._data.cases, self.mode.value
        assert cases is not None
        self._forget()
        # Or the focus would leave the step, as its button is disabled.
        self.setFocus()
        self._asked, runs = (network, cases), self._runs
        learn = partial(
            fit,
            network,
            # The usual count leaves a rule's penalty to the cases.
            prior=None if update or self.prior.value() == DEFAULT_PRIOR else self.prior.value(),
            seed=self.seed.value(),
            max_iterations=self.iterations.value(),
            restarts=self.starts.value() or None,
            update=update,
            confidence=self.confidence.value() if update else DEFAULT_CONFIDENCE,
            watch=lambda start, log_likelihood: runs.append((start, log_likelihood)),
            **self.locks.arguments(),
        )
        table = replace(self._data.table or cases, notices=())
        choices = self._data.choices
        self.work.start(
            lambda job: learn(cases=table, choices=choices, job=job, **remedy), self._show_result
        )

    def _show_result(self, result: Fit) -> None:
        self.result = result
        self.summary.setText("\n".join([result.summary, *result.notices]))
        self.changes.fill(_changes(self._session.network, result))
        self._draw_runs()
        self._refresh()
        self._accept.setFocus()

    def _apply(self) -> None:
        assert self.result is not None
        learned = [self.result.network[name] for name in self.result.learned]
        record = self.result.network.learning_record
        self._forget()
        self._learn.setFocus()
        self._session.edit(
            "Learn the tables",
            lambda network: replace(network, learning_record=record).replacing(
                replace(network[node.name], cpd=node.cpd, later=node.later) for node in learned
            ),
        )
        self.work.tell("The tables are learned. Undo takes them back.", "success")

    def _forget(self) -> None:
        self._asked, self.result, self._runs = None, None, []
        self.work.cancel()
        self.work.tell("")
        self._draw_runs()
        self._refresh()

    @Slot()
    def _draw_runs(self) -> None:
        curves: dict[int, dict[int, float]] = defaultdict(dict)
        for start, log_likelihood in self._runs[:]:
            curves[start][len(curves[start]) + 1] = log_likelihood
        self.curves.show_curves(list(curves.values()))

    @Slot()
    def _refresh(self) -> None:
        network, cases = self._session.network, self._data.cases
        if self._asked and not (network.has_tables_of(self._asked[0]) and cases is self._asked[1]):
            under_way = self.work.busy or self.result is not None
            self._forget()
            if under_way:
                self.work.tell("The network or the cases changed. Learn again.", "warning")
        hint = self._data.problem
        table, choices = self._data.table, self._data.choices
        self.sequences.follow(self._data, takes_sequences(network))
        if (
            table is not None
            and cases is not None
            and not any(name in network for name in cases.names)
            and not (takes_sequences(network) and stepped_columns(table, network, choices))
        ):
            hint = "No column has a node yet. Make nodes under Columns, or learn the structure."
        self._hint.setText(hint)
        self._hint.setVisible(bool(hint))
        self._form.setRowVisible(self.prior, not self.mode.value)
        self._form.setRowVisible(self.confidence, self.mode.value)
        self._learn.setEnabled(not hint and not self.work.busy)
        self._options.setEnabled(not self.work.busy)
        for widget in (self._options, self._learn):
            widget.setVisible(self.result is None)
        for widget in (self._accept, self._discard, self.summary, self.changes):
            widget.setVisible(self.result is not None)
        is_sparse = self.result is not None and bool(self.result.mostly_empty)
        self.shrink.setVisible(is_sparse)
        self.use_rules.setVisible(is_sparse and not self.mode.value)


def _changes(before: Network, result: Fit) -> Table:
    """The tables that moved most come first."""
    found: list[tuple[float, tuple[str, str, str]]] = []
    for node, step in ((before[n], d.lag) for n in result.learned for d in before[n].cpds):
        if node.variable.is_quantity:
            found.append((1.0, (node.name, "new" if is_unlearned(node) else "new formula", "")))
            continue
        if (rule := result.network[node.name].definition_at(step).rule) is not None:
            found.append((1.0, (node.name, f"fitted {rule.kind} rule", "")))
            continue
        old, new = (each.definition_at(step).rows for each in (node, result.network[node.name]))
        name = f"{node.name}, {steps_text(node, step)}" if node.later else node.name
        moved = float(np.abs(np.nan_to_num(new.values - old.values, nan=1)).max())
        text = "new" if (old.origins == Origin.UNTOUCHED).all() and moved else f"{moved:.3f}"
        found.append((moved, (name, text, f"{new.sparse.sum():,} of {new.sparse.size:,}")))
    rows = [cells for _, cells in sorted(found, key=lambda each: -each[0])]
    return Table(("Table", "Largest change", "Rows short of data"), rows)
