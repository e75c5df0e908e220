"""What the analyses have in common: they run only while in view, and never show an old result."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from bneditor.document.answers import Answer
from bneditor.errors import Cancelled, Error
from bneditor.job import Job
from bneditor.ui.commands import Shortcut
from bneditor.ui.inference.memory import memory_limit
from bneditor.ui.plain_table import PlainTable, Table
from bneditor.ui.session import Session
from bneditor.ui.widgets import button, column, paragraph

if TYPE_CHECKING:
    from bneditor.inference.engine import Engine


class Analysis(QWidget):
    """A page of the panel: a sentence, and under it a result. List a new one in `ANALYSES`."""

    title: ClassVar[str]
    shortcuts: ClassVar[tuple[Shortcut, ...]] = ()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.sentence = paragraph(look="muted")
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.contents = column(self.sentence)
        self.contents.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(self.contents)
        session.changed.connect(self._follow)
        session.selection_changed.connect(self._follow)
        session.live.changed.connect(self._follow)

    @abstractmethod
    def refresh(self) -> None:
        """Bring the page up to date. It is called for changes of every kind."""

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    @Slot()
    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()


class Result(NamedTuple):
    sentence: str
    table: Table


class Question(Analysis):
    """An analysis that asks an engine of its own, in the background, and answers with a table."""

    about_selection: ClassVar[str] = ""
    """If it is about the selected nodes, what to say while there are none."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._asked: tuple[Answer, tuple[str, ...], int | None] | None = None
        self.table = PlainTable(self.title)
        self.again = button("Try again", self._ask_again)
        self.contents.addWidget(self.again)
        self.contents.addWidget(self.table, 1)

    @staticmethod
    @abstractmethod
    def answer(engine: Engine, names: tuple[str, ...], job: Job) -> Result:
        """Runs on a worker. The findings are those of the engine's network."""

    def refresh(self) -> None:
        network, limit = self.session.network, memory_limit()
        names = tuple(node.name for node in self.session.selected) if self.about_selection else ()
        if self._asked and self._asked[0].holds_for(network) and self._asked[1:] == (names, limit):
            return
        self._asked = Answer(network), names, limit
        if not network or (self.about_selection and not names):
            self.session.background.drop(self)
            self._say(self.about_selection or "The network has no nodes.")
            return

        def work(job: Job) -> Result:
            job.report(self.title)
            # Imported here, so that the window opens before numba loads.
            from bneditor.inference.engine import Engine

            return self.answer(Engine(network, limit), names, job)

        self._say("Working…")
        self.session.background.submit(self, work, self._show, self._fail)

    def hideEvent(self, event: QHideEvent) -> None:
        self._asked = None
        self.session.background.drop(self)

    def _ask_again(self) -> None:
        self._asked = None
        self.refresh()

    def _say(self, sentence: str) -> None:
        self.sentence.setText(sentence)
        self.table.hide()
        self.again.hide()

    def _show(self, result: Result) -> None:
        self.sentence.setText(result.sentence)
        self.table.fill(result.table)
        self.table.show()

    def _fail(self, error: Error) -> None:
        self._say(str(error))
        self.again.setVisible(isinstance(error, Cancelled))
