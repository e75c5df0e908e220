"""The step that cross-validates. A result goes as soon as what it was about changes."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtWidgets import QWidget

from bneditor.analysis.results import Result
from bneditor.job import Job
from bneditor.learning.cases.sequences import takes_sequences
from bneditor.learning.validation.errors import QuantityValidation
from bneditor.learning.validation.evaluation import cross_validate, validate
from bneditor.learning.validation.folds import MAX_FOLDS
from bneditor.learning.validation.summary import (
    DEFAULT_THRESHOLD,
    Validation,
    describe_validation,
    rarest_state,
    threshold_table,
)
from bneditor.model.network import Network
from bneditor.model.node import Role
from bneditor.ui.analyses.export_button import ExportButton
from bneditor.ui.analyses.section import Section
from bneditor.ui.data.open_cases import OpenCases
from bneditor.ui.data.sequence_columns import SequenceColumns
from bneditor.ui.data.work import Work
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import STRETCH, button, column, label, paragraph, row
from bneditor.ui.widgets.charts import LineChartView
from bneditor.ui.widgets.fields import MAX_SEED, Options, form, number, whole_number

_PLOT_HEIGHT = 240
_MOST_TABLE_HEIGHT = 360


class ValidationView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.validation: Validation | QuantityValidation | None = None
        self.sentence, self._notices = paragraph(), paragraph("", "muted")
        self.state = Options("Curves for the state")
        self.plots = roc, calibration, rates = [LineChartView(_PLOT_HEIGHT) for _ in range(3)]
        rates.setToolTip("Drag the line, or click, to set the threshold.")
        self.threshold = number("Threshold", 0, 100, 100 * DEFAULT_THRESHOLD)
        self.threshold.setDecimals(1)
        self.threshold.setSuffix("%")
        self.sections = [Section() for _ in range(5)]
        scores, confusion, by_state, intervals, at_threshold = self.sections
        for section in self.sections:
            section.fit(_MOST_TABLE_HEIGHT)
        top = row(self.sentence, export := ExportButton(session, self._exported))
        top.setAlignment(export, Qt.AlignmentFlag.AlignTop)
        options = form(("Curves for the state", self.state), ("Threshold", self.threshold))
        self._of_states = [QWidget(), QWidget()]
        self._of_states[0].setLayout(
            column(row(roc, calibration), options, rates, at_threshold, spacing=8)
        )
        self._of_states[1].setLayout(column(confusion, by_state, spacing=8))
        curves, counts = self._of_states
        self.setLayout(column(top, scores, curves, intervals, counts, self._notices, spacing=8))
        self.state.activated.connect(self._describe)
        self.threshold.valueChanged.connect(self._show_threshold)
        rates.clicked.connect(self._set_threshold)
        rates.threshold_dragged.connect(self._drag_threshold)
        rates.threshold_moved.connect(self._drop_threshold)
        self.hide()

    def show_validation(self, validation: Validation | QuantityValidation | None) -> None:
        self.validation = validation
        self.setVisible(validation is not None)
        for part in self._of_states:
            part.setVisible(isinstance(validation, Validation))
        if isinstance(validation, Validation):
            self.state.offer({state: state for state in validation.target.states})
            self.state.setCurrentIndex(rarest_state(validation))
        if validation is not None:
            self._notices.setText("\n".join(validation.notices))
            self._describe()

    def _exported(self) -> Result | None:
        threshold = self.threshold.value() / 100
        if self.validation is None:
            return None
        return describe_validation(self.validation, self.state.value, threshold)

    @Slot()
    def _describe(self) -> None:
        result = self._exported()
        assert result is not None
        self.sentence.setText(result.sentence)
        for view, plot in zip(self.plots, result.plots, strict=False):
            view.show_plot(plot)
        # Tables 3 and 4 hold the curves' points, for export.
        shown = (0, 1, 2, 5, 6) if result.plots else (0, None, None, 1, None)
        for section, index in zip(self.sections, shown, strict=True):
            if index is not None:
                section.show_table(result.tables[index], 0, as_figures=True)

    @Slot(float)
    def _set_threshold(self, threshold: float) -> None:
        self.threshold.setValue(100 * threshold)

    @Slot(float)
    def _drag_threshold(self, threshold: float) -> None:
        """The chart moves its own line. A new plot would end the drag."""
        with QSignalBlocker(self.threshold):
            self._set_threshold(threshold)
        self._show_rates()

    @Slot(int, float)
    def _drop_threshold(self, _: int, threshold: float) -> None:
        self._drag_threshold(threshold)
        self._show_threshold()

    @Slot()
    def _show_threshold(self) -> None:
        rates = self.plots[-1]
        rates.show_plot(rates.plot._replace(thresholds=(self.threshold.value() / 100,)))
        self._show_rates()

    def _show_rates(self) -> None:
        if isinstance(self.validation, Validation):
            state, threshold = self.state.currentIndex(), self.threshold.value() / 100
            table = threshold_table(self.validation, state, threshold)
            self.sections[-1].show_table(table, 0, as_figures=True)


_FROZEN, _ROWS = "frozen", "(single rows)"
_ARCS = {
    "Learn them in each fold, as under Structure": True,
    "The network's; any learned are learned again": None,
    "Learn nothing: test the network on new cases": _FROZEN,
}


class ValidateStep(QWidget):
    def __init__(self, session: Session, data: OpenCases) -> None:
        super().__init__()
        self._session, self._data = session, data
        self._asked: tuple[Network, object] | None = None
        self._target_chosen = False
        self.target, self.arcs = Options("Predict"), Options("Arcs", _ARCS)
        self.folds = whole_number("Folds", 2, MAX_FOLDS, 10)
        self.prior = number("Prior count", -1, 1000, -1)
        self.prior.setSpecialValueText("Auto")
        self.prior.setToolTip("Added to every cell. Auto does as learning the arcs does.")
        self.groups = Options("Hold out by", {_ROWS: None})
        self.groups.setToolTip("The rows of one patient or site are held out together.")
        self.seed = whole_number("Seed", 0, MAX_SEED, 0)
        self.seed.setMinimumWidth(60)
        self.validate = button("Validate", self._start, "primary")
        self.work, self._hint = Work(session.learning), paragraph("", "muted")
        self.view = ValidationView(session)
        first = row(self.target, self.validate)
        first.setStretchFactor(self.target, 1)
        numbers = row(self.folds, label("Prior"), self.prior, label("Seed"), self.seed)
        options = form(
            ("Predict", first),
            ("Arcs", self.arcs),
            ("Hold out by", self.groups),
            ("Folds", numbers),
        )
        self.sequences = SequenceColumns(options)
        self.sequences.write_to(data)
        parts = (options, self._hint, self.work, self.view)
        self.setLayout(column(*parts, STRETCH, margin=12, spacing=8))
        self.target.currentIndexChanged.connect(self._keep_target)
        for signal in (
            *(box.currentIndexChanged for box in (self.target, self.arcs, self.groups)),
            *(box.valueChanged for box in (self.folds, self.prior, self.seed)),
            *(session.changed, data.changed, data.structure_changed, self.work.busy_changed),
        ):
            signal.connect(self._refresh)
        data.structure_changed.connect(self._follow_class)
        self._refresh()

    def _question(self) -> tuple[object, ...]:
        data, boxes = self._data, (self.folds, self.prior, self.seed)
        structure = data.structure if self.arcs.value is True else None
        chosen = [box.value for box in (self.target, self.arcs, self.groups)]
        return data.table, data.choices, structure, chosen, [box.value() for box in boxes]

    def _start(self) -> None:
        data, network = self._data, self._session.network
        assert data.table is not None
        self.view.show_validation(None)
        self._asked, self._target_chosen = (network, self._question()), True
        data.set_outcome(self.target.value)
        options: dict[str, Any] = {**data.structure} if self.arcs.value is True else {}
        options |= {"target": self.target.value, "groups": self.groups.value, "network": network}
        options |= {"cases": replace(data.table, notices=()), "choices": data.choices}
        if self.arcs.value != _FROZEN:
            options |= {
                "folds": self.folds.value(),
                "seed": self.seed.value(),
                "learn_arcs": self.arcs.value,
                "prior": None if self.prior.value() < 0 else self.prior.value(),
            }
        test = validate if self.arcs.value == _FROZEN else cross_validate

        def work(job: Job) -> Validation | QuantityValidation:
            found = test(job=job, **options)
            found.result()  # Its slow parts are kept, so the window needn't wait for them.
            return found

        self.work.start(work, self.view.show_validation)

    @Slot()
    def _follow_class(self) -> None:
        if (name := self._data.structure["target"]) is not None:
            self._keep_target()
            self.target.choose(name)

    @Slot()
    def _keep_target(self) -> None:
        self._target_chosen = True

    @Slot()
    def _refresh(self) -> None:
        network, cases, hint = self._session.network, self._data.cases, self._data.problem
        over_time = takes_sequences(network)
        self.sequences.follow(self._data, over_time)
        self.arcs.offer(dict([*_ARCS.items()][over_time:]))
        columns = self._data.table.names if self._data.table is not None and not over_time else ()
        self.groups.offer({_ROWS: None} | {name: name for name in columns})
        for box in (self.folds, self.prior, self.seed):
            box.setEnabled(self.arcs.value != _FROZEN)
        if cases is not None:
            self.target.offer({name: name for name in (network if over_time else cases.names)})
            if not self._target_chosen and (likely := _likely_target(network, cases.names)):
                with QSignalBlocker(self.target):
                    self.target.choose(likely)
            if self.arcs.value is not True and self.target.value not in network:
                hint = "The network has no node for that column, so its arcs must be learned."
        asked = self._asked
        if asked and not (network.has_tables_of(asked[0]) and self._question() == asked[1]):
            self._asked = None
            self.work.cancel()
            self.work.tell("The network, the cases or the options changed. Validate again.")
            self.view.show_validation(None)
        self._hint.setText(hint)
        self._hint.setVisible(bool(hint))
        self.validate.setEnabled(not hint and not self.work.busy)


def _likely_target(network: Network, columns: tuple[str, ...]) -> str | None:
    """A hypothesis, or else a node with an arc to most of the others, as a class has."""
    nodes = [network[name] for name in columns if name in network]
    hypotheses = [node for node in nodes if node.role is Role.HYPOTHESIS]
    hubs = [node for node in nodes if 2 * len(network.children[node.name]) > len(nodes)]
    return next((node.name for node in hypotheses + hubs), None)
