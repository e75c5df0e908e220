"""The pages that do more than their analyses' options declare."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu, QPushButton

from bneditor.analysis import registry
from bneditor.analysis.diagnosis import Hypothesis
from bneditor.analysis.registry import Analysis
from bneditor.analysis.results import Result, Row
from bneditor.analysis.scenario_comparison import comparable_scenarios
from bneditor.document.document import Stamp, stamp_of
from bneditor.errors import FileError, ModelError
from bneditor.formats.files import load
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.edits import update_nodes
from bneditor.model.network import Network
from bneditor.model.node import Role
from bneditor.ui.analyses.page import AnalysisPage
from bneditor.ui.analyses.roles_dialog import roles_button
from bneditor.ui.analyses.threshold_pages import MapPage, OptionsPage, ThresholdPage, TornadoPage
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import STRETCH, Choice, button, paragraph, row
from bneditor.ui.widgets.fields import Options
from bneditor.ui.widgets.popups import add_tick
from bneditor.ui.window.dialogs import choose_file_to_open
from bneditor.ui.window.recent import last_folder

_ACCURACY = {"sensitivity", "specificity"}


class DiagnosisPage(AnalysisPage):
    """It marks nodes as hypotheses, and takes the one to confirm from the ranking."""

    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__(session, analysis)
        self._to_confirm: tuple[int, str] = (-1, "")
        self.mark = button("Mark the selected nodes as hypotheses", self._mark)
        self.controls.line.addWidget(roles_button(self, session))
        self.contents.insertWidget(2, self.mark)

    def options(self) -> dict[str, Any]:
        network, options = self.session.network, super().options()
        self.mark.setVisible(all(node.role is not Role.HYPOTHESIS for node in network.nodes))
        self.mark.setEnabled(bool(self.session.selection))
        has_costs = any(node.observing_cost is not None for node in network.nodes)
        self.controls.fields["per_cost"].setEnabled(has_costs)
        node, state = network.by_id.get(self._to_confirm[0]), self._to_confirm[1]
        ranked = node and node.role is Role.HYPOTHESIS and state in (node.faults or node.states)
        if node and ranked and options["goal"] == "leader":
            options["goal"] = node.name, state
        return options

    def offers(self, row: Row) -> Sequence[Choice]:
        if isinstance(row.subject, Hypothesis):
            confirm = partial(self._confirm, row.nodes[0], row.subject.state)
            return [Choice("Find the best test for this", confirm)]
        return super().offers(row)

    def _confirm(self, name: str, state: str) -> None:
        self._to_confirm = self.session.network[name].id, state
        self.controls.fields["goal"].choose("leader")
        self.follow()

    def _mark(self) -> None:
        names = [node.name for node in self.session.selected]
        self.session.edit(
            "Mark as hypotheses", lambda network: update_nodes(network, names, role=Role.HYPOTHESIS)
        )


class TroubleshootingPage(AnalysisPage):
    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__(session, analysis)
        self.controls.rows.addLayout(row(roles_button(self, session), STRETCH))


class ValueOfTestPage(AnalysisPage):
    """It asks for a test's accuracy only if the test is not drawn."""

    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__(session, analysis)
        self._is_settled = False
        kinds = {"The node is the test": False, "A new test for a state of the node": True}
        self.is_new = Options("Kind of test", kinds)
        self.is_new.activated.connect(self._settle)
        self.controls.rows.insertWidget(0, self.is_new)

    def _settle(self) -> None:
        self._is_settled = True
        self.follow()

    def options(self) -> dict[str, Any]:
        target = self.controls.fields["target"]
        if target.value and not self._is_settled:
            # Until the user says, a node is taken for a test if it has parents to measure.
            self.is_new.choose(not self.session.network[target.value[0]].parents)
        target.states.setVisible(self.is_new.value)
        for key in _ACCURACY:
            self.controls.show_number(key, self.is_new.value)
        options = super().options()
        if self.is_new.value and not options.keys() >= _ACCURACY:
            raise ModelError("Type the test's sensitivity and specificity.")
        return options


class ScenariosPage(AnalysisPage):
    """It lists the scenarios to tick, and one to set the canvas against."""

    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__(session, analysis)
        self._left_out: set[str] = set()
        self.which, self.menu = QPushButton(), QMenu(self)
        self.which.setToolTip("The scenarios to compare")
        self.which.setMenu(self.menu)
        self.menu.aboutToShow.connect(self._list)
        self.nodes = Options("Nodes", {"All nodes": False, "Selected": True}, self.follow)
        self.baseline = Options("Differences on the canvas", {}, self.follow)
        self.controls.line.insertWidget(0, self.which)
        self.controls.line.insertWidget(1, self.nodes, 1)
        self.controls.rows.addWidget(self.baseline)

    def options(self) -> dict[str, Any]:
        offered = {each.name: each for each in comparable_scenarios(self.session.network)}
        chosen = [each for name, each in offered.items() if name not in self._left_out]
        self.which.setText(f"{len(chosen)} of {len(offered)}")
        baselines = {f"Canvas: against {name}": name for name in offered}
        self.baseline.offer({"Canvas: no differences": None, **baselines})
        if len(offered) < 2:
            raise ModelError("Enter some findings, and save them as a scenario. Then enter others.")
        if len(chosen) < 2:
            raise ModelError("Tick at least two scenarios.")
        targets = [node.name for node in self.session.selected] if self.nodes.value else None
        if targets == []:
            raise ModelError("Select the nodes to compare.")
        baseline = offered.get(self.baseline.value)
        return {**super().options(), "scenarios": chosen, "targets": targets, "baseline": baseline}

    @Slot()
    def _list(self) -> None:
        self.menu.clear()
        for name in (each.name for each in comparable_scenarios(self.session.network)):
            add_tick(self.menu, name, name not in self._left_out, partial(self._toggle, name))

    def _toggle(self, name: str) -> None:
        self._left_out ^= {name}
        self.follow()


class VersionsPage(AnalysisPage):
    """It compares with the open file as saved, or with one that the user chooses."""

    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__(session, analysis)
        self._other: Path | None = None
        self._against = paragraph(look="muted")
        self.back = button(
            "Compare with this file as saved", partial(self.compare_with, None), "link"
        )
        self.controls.rows.addLayout(row(self._against, button("Other file…", self._ask_file)))
        self.controls.rows.addWidget(self.back)
        session.filing.busy_changed.connect(self.follow)

    def compare_with(self, path: Path | None) -> None:
        """Compare with a file. None means the open one, as it is on disk."""
        self._other = path
        self.follow()

    def options(self) -> dict[str, Any]:
        own = self.session.document.path or self.session.document.origin
        path = self._other or own
        self.back.setVisible(bool(self._other and own))
        self._against.setText(f"Against {self._other.name if self._other else 'the saved file'}")
        if path is None:
            raise ModelError("This network is not saved yet. Choose a file to compare it with.")
        return {"path": path, "stamp": stamp_of(path)}

    def result(self, engine: Engine, job: Job, options: dict[str, Any]) -> Result:
        job.report("Reading the other version")
        old = {"old": _read_version(**options), "old_name": options["path"].name}
        return super().result(engine, job, old)

    def _ask_file(self) -> None:
        path = self._other or self.session.document.path
        choose_file_to_open(self, path.parent if path else last_folder(), self.compare_with)


@lru_cache(maxsize=1)
def _read_version(path: Path, stamp: Stamp | None) -> Network:
    """`stamp` makes the cache miss once the file has changed."""
    try:
        return load(path)
    except FileError as error:
        raise FileError(f"“{path.name}” can't be compared. {error}") from None


CUSTOM_PAGES: dict[Analysis, type[AnalysisPage]] = {
    registry.DIAGNOSIS: DiagnosisPage,
    registry.TROUBLESHOOTING: TroubleshootingPage,
    registry.VALUE_OF_TEST: ValueOfTestPage,
    registry.DECISION_TORNADO: TornadoPage,
    registry.THRESHOLD: ThresholdPage,
    registry.THRESHOLD_MAP: MapPage,
    registry.UNCERTAIN_INPUTS: OptionsPage,
    registry.SCENARIOS: ScenariosPage,
    registry.VERSIONS: VersionsPage,
}
