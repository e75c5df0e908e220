"""The inference panel: the evidence, the scenarios, and the three compiled graphs."""

from functools import partial

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QScrollArea, QWidget

from bneditor.model.evidence import retract
from bneditor.ui.analyses.report_command import report_commands
from bneditor.ui.commands import Command
from bneditor.ui.compile.thumbnails import StageThumbnails
from bneditor.ui.inference.findings import Findings
from bneditor.ui.inference.inference_status import InferenceStatus
from bneditor.ui.inference.memory import MemoryDialog, memory_limit
from bneditor.ui.inference.scenario_list import ScenarioList
from bneditor.ui.runtime.settings import settings
from bneditor.ui.session import Session
from bneditor.ui.theme.icons import icon
from bneditor.ui.widgets.basics import STRETCH, button, column


class InferencePanel(QScrollArea):
    wanted = Signal()
    """A command needs the panel in view."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.status = InferenceStatus(session, self._adjust_memory)
        """For the inspector to show, under either of its tabs."""
        self.findings = Findings(session, self._retract_all)
        self.scenarios = ScenarioList(session)
        self.thumbnails = StageThumbnails(session)
        self.fold = button("Compiled graphs", self._fold, "fold")
        sections = column(
            # Above the findings, whose number would move the next scenario from under the pointer.
            self.scenarios,
            self.findings,
            STRETCH,
            self.fold,
            self.thumbnails,
            margin=10,
            spacing=8,
        )
        page = QWidget()
        page.setLayout(sections)
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(230)
        session.live.set_memory_limit(memory_limit())
        self.scenarios.wanted.connect(self.wanted)
        self._folded = bool(settings().value("graphs_folded", False, bool))
        session.changed.connect(self._show_graphs)
        self._show_graphs()

    def commands(self) -> list[Command]:
        session, command = self._session, partial(Command, "Evidence")
        return [
            command(
                "Retract all evidence",
                self._retract_all,
                ("Ctrl+Shift+R",),
                "ph.eraser",
                "findings",
                lambda: not session.network.entered.is_empty,
                needs="evidence to retract",
            ),
            *self.scenarios.commands(),
            *report_commands(self, session),
            Command("Compile", "Memory limit…", self._adjust_memory, icon="ph.cpu", group="engine"),
        ]

    def _fold(self) -> None:
        self._folded = not self._folded
        settings().setValue("graphs_folded", self._folded)
        self._show_graphs()

    @Slot()
    def _show_graphs(self) -> None:
        drawn = bool(self._session.network)
        self.fold.setVisible(drawn)
        self.fold.setIcon(icon("ph.caret-right" if self._folded else "ph.caret-down"))
        self.fold.setAccessibleDescription("Folded" if self._folded else "Unfolded")
        self.thumbnails.setVisible(drawn and not self._folded)

    def _retract_all(self) -> None:
        self._session.edit("Retract all evidence", retract)

    def _adjust_memory(self) -> None:
        MemoryDialog(self, self._session).show()
