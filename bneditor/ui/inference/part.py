"""The panel as a whole. The analyses share one place in it, and only the one in front runs."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QScrollArea, QStackedWidget, QWidget

from bneditor.model.observing import retract
from bneditor.ui.commands import Command
from bneditor.ui.compile.thumbnails import StageThumbnails
from bneditor.ui.inference.analysis import Analysis
from bneditor.ui.inference.explanations import MostProbable, MostProbableOfSelected
from bneditor.ui.inference.findings import Findings
from bneditor.ui.inference.joint import Joint
from bneditor.ui.inference.memory import MemoryDialog, memory_limit
from bneditor.ui.inference.posteriors import Posteriors
from bneditor.ui.inference.trouble import Trouble
from bneditor.ui.session import Session
from bneditor.ui.widgets import column

ANALYSES: tuple[type[Analysis], ...] = (Posteriors, Joint, MostProbable, MostProbableOfSelected)


class InferencePart(QScrollArea):
    wanted = Signal()
    """A command needs the panel in view."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.trouble = Trouble(session, self._adjust_memory)
        self.findings = Findings(session, self._retract_all)
        self.chooser = QComboBox()
        self.chooser.setAccessibleName("Analysis")
        self.chooser.setMinimumWidth(120)
        self.analyses = QStackedWidget()
        for kind in ANALYSES:
            self.chooser.addItem(kind.title)
            self.analyses.addWidget(kind(session))
        self.chooser.currentIndexChanged.connect(self.analyses.setCurrentIndex)
        self.thumbnails = StageThumbnails(session)
        sections = column(
            self.trouble,
            self.findings,
            self.chooser,
            self.analyses,
            self.thumbnails,
            margin=8,
            spacing=8,
        )
        sections.setStretchFactor(self.analyses, 1)
        page = QWidget()
        page.setLayout(sections)
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(230)
        session.live.set_memory_limit(memory_limit())
        session.opened.connect(partial(self.chooser.setCurrentIndex, 0))

    def commands(self) -> list[Command]:
        session, command = self._session, partial(Command, "Inference")
        return [
            command(
                "Retract all findings",
                self._retract_all,
                ("Ctrl+Shift+R",),
                "ph.eraser",
                "findings",
                lambda: bool(session.network.findings or session.network.interventions),
                on_toolbar=True,
            ),
            *(
                command(kind.title, partial(self._show, place), kind.shortcuts, group="analyses")
                for place, kind in enumerate(ANALYSES)
            ),
            command("Memory limit…", self._adjust_memory, icon="ph.cpu", group="engine"),
        ]

    def _show(self, place: int) -> None:
        self.chooser.setCurrentIndex(place)
        self.wanted.emit()

    def _retract_all(self) -> None:
        self._session.edit("Retract all findings", retract)

    def _adjust_memory(self) -> None:
        MemoryDialog(self, self._session).show()
