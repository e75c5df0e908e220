"""The pages that vary a diagram's inputs, and the list from which an input is chosen."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter

from bneditor.analysis.inputs import Input, InputKind, inputs_of
from bneditor.analysis.registry import Analysis
from bneditor.analysis.results import Result, Row
from bneditor.errors import ModelError
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.network import Network
from bneditor.ui.analyses.page import AnalysisPage
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import Choice, label, row
from bneditor.ui.widgets.fields import Options

_MOST_LISTED = 2_000


class InputChooser(Options):
    """A list of the model's inputs, which typing any part of a label searches."""

    def __init__(self, page: AnalysisPage, title: str, position: int) -> None:
        super().__init__(title, changed=page.follow)
        self._session, self._listed, self._position = page.session, Network(), position
        self.setEditable(True)
        self.setInsertPolicy(Options.InsertPolicy.NoInsert)
        completer = self.completer()
        assert completer is not None
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        caption = label(title, "muted")
        caption.setMinimumWidth(72)
        page.controls.rows.insertLayout(position, line := row(caption, self))
        line.setStretchFactor(self, 1)

    @property
    def value(self) -> Input | None:
        """The input that was chosen, whatever has been typed since."""
        chosen = self._values.get(self.itemText(self.currentIndex()))
        return chosen if isinstance(chosen, Input) else None

    def chosen(self, network: Network, wanted: Input | None = None) -> Input:
        """List the inputs anew if the network has changed, and give the one that is chosen."""
        if wanted and wanted not in inputs_of(network):
            raise ModelError(
                "A cell that a formula writes has no threshold of its own, nor has one that is "
                "empty or in a very large table. In a formula, name a constant and vary that."
            )
        if wanted or network is not self._listed:
            self._listed, kept = network, wanted or self.value
            inputs = list(islice(inputs_of(network), _MOST_LISTED))
            if kept and len(inputs) == _MOST_LISTED:
                inputs += (each for each in inputs_of(network) if each == kept)
            if not inputs:
                raise ModelError("The network has no number to vary.")
            labels: dict[str, object] = {}
            for each in dict.fromkeys(inputs):
                text = each.label(network)
                labels[f"{text} ({each.name})" if text in labels else text] = each
            self.blockSignals(True)
            self.offer(labels)
            self.choose(kept if kept in inputs else self._first(network, inputs))
            self.blockSignals(False)
        if self.value is None:
            raise ModelError("The network has no number to vary.")
        return self.value

    def _first(self, network: Network, inputs: list[Input]) -> Input:
        """Start with a number that the user typed, and in a selected node if there is one."""
        selected = {node.name for node in self._session.selected}

        def rank(each: Input) -> tuple[bool, ...]:
            return each.kind is InputKind.WEIGHT, each.name not in selected, not each.value(network)

        return sorted(inputs, key=rank)[min(self._position, len(inputs) - 1)]


class InputsPage(AnalysisPage):
    """Each of its rows leads to the threshold of its input."""

    def offers(self, row: Row) -> Sequence[Choice]:
        if not isinstance(row.subject, Input) or row.subject.kind is InputKind.ROW:
            return []
        show = partial(self.session.threshold_wanted.emit, row.subject)
        return [Choice("Show its threshold", show)]


class TornadoPage(InputsPage):
    def result(self, engine: Engine, job: Job, options: dict[str, Any]) -> Result:
        # The nearest input's chart is a click away, and would push the ranking out of view.
        return replace(super().result(engine, job, options), plots=())


class OptionsPage(InputsPage):
    """Where there are several decisions, it asks whose options to show."""

    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__(session, analysis)
        self.decision = Options("Decision", {}, self.follow)
        self.controls.rows.addWidget(self.decision)

    def options(self) -> dict[str, Any]:
        network = self.session.network
        named = {f"Options of {network.label_of(name)}": name for name in network.decisions}
        self.decision.offer({"Options of the first decision": None, **named})
        self.decision.setVisible(len(named) > 1)
        return super().options() | {"decision": self.decision.value}


class ThresholdPage(OptionsPage):
    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__(session, analysis)
        self.input = InputChooser(self, "Input", 0)
        self._ranged: Input | None = None

    def options(self) -> dict[str, Any]:
        chosen = self.input.chosen(self.session.network)
        if chosen != self._ranged:
            self._ranged = chosen
            for key in ("low", "high"):
                self.controls.fields[key].show_value("")
        return super().options() | {"input": chosen}


class MapPage(AnalysisPage):
    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__(session, analysis)
        self.inputs = {
            "input": InputChooser(self, "Across", 0),
            "against": InputChooser(self, "Up", 1),
        }

    def options(self) -> dict[str, Any]:
        return {key: each.chosen(self.session.network) for key, each in self.inputs.items()}
