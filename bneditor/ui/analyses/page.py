"""The page of an analysis. It runs only while in view, and never shows an old result as current."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from bneditor.analysis.options import OtherFile
from bneditor.analysis.registry import Analysis
from bneditor.analysis.report_choices import add_to_report
from bneditor.analysis.results import Action, Result, Row
from bneditor.drawing.layout import with_all_placed
from bneditor.errors import Cancelled, Error, ModelError
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.network import Network
from bneditor.ui.analyses.controls import Controls
from bneditor.ui.analyses.progress import Progress
from bneditor.ui.analyses.result_view import ResultView
from bneditor.ui.inference.memory import memory_limit
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import Choice, button, column, paragraph


class Page(QWidget):
    """A sentence, and whatever a subclass adds to `contents`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.sentence = paragraph(look="muted")
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.contents = column(self.sentence)
        self.contents.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(self.contents)
        session.changed.connect(self.follow)
        session.selection_changed.connect(self.follow)
        session.live.changed.connect(self.follow)

    @abstractmethod
    def refresh(self) -> None:
        """Bring the page up to date. It is called for changes of every kind."""

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    @Slot()
    def follow(self) -> None:
        """Refresh the page if it is in view. Connect the signals of controls to this."""
        if self.isVisible():
            self.refresh()


class AnalysisPage(Page):
    """The controls of an analysis, and its result, which is worked out in the background."""

    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__(session)
        self.analysis = analysis
        self._asked: tuple[Network, dict[str, Any] | str, int | None] | None = None
        self._engine: Engine | None = None
        self.controls = Controls(session, analysis.options)
        self.again = button("Try again", self._ask_again)
        self.progress = Progress()
        self.view = ResultView(session, self.offers)
        if not any(isinstance(each, OtherFile) for each in analysis.options):
            self.view.export.choices.append(Choice("Add to the report", self._add_to_report))
        self.contents.insertWidget(0, self.controls)
        for widget in (self.again, self.progress):
            self.contents.addWidget(widget)
        self.contents.addWidget(self.view, 1)
        self.contents.addStretch()
        self._say("")
        self.controls.changed.connect(self.follow)

    def options(self) -> dict[str, Any]:
        """Read the controls. A `ModelError` says what the user must do first."""
        return self.controls.values()

    def result(self, engine: Engine, job: Job, options: dict[str, Any]) -> Result:
        """Run the analysis. This is called on a worker."""
        return self.analysis.result(engine, job, **options)

    def offers(self, row: Row) -> Sequence[Choice]:
        """List what the user may do about a row, once it is picked."""
        return [Choice(each.title, partial(self._act, each)) for each in row.actions()]

    def _add_to_report(self) -> None:
        def add(network: Network) -> Network:
            keys = {each.key for each in self.analysis.options}
            options = {key: each for key, each in self.options().items() if key in keys}
            return add_to_report(network, self.analysis, **options)

        if self.session.edit("Add to the report", add):
            self.session.noticed.emit("Added. File > Prepare report lists what the report holds.")

    def _act(self, action: Action) -> None:
        self.session.edit(action.undo_label, lambda network: with_all_placed(action.edit(network)))

    def refresh(self) -> None:
        network, limit = self.session.network, memory_limit()
        try:
            asked = self.options() if network else "The network has no nodes."
        except ModelError as missing:
            asked = str(missing)
        before, self._asked = self._asked, (network, asked, limit)
        if before and before[1:] == (asked, limit) and _same_but_for_layout(before[0], network):
            return
        if isinstance(asked, str):
            self.session.background.drop(self)
            self._say(asked)
            return
        if self._engine is None or self._engine.memory_limit != limit:
            self._engine = Engine(network, limit)
        engine, options = self._engine, asked

        def work(job: Job) -> Result:
            job.report(self.analysis.title)
            engine.update(network)
            return self.result(engine, job, options)

        self.again.hide()
        self.sentence.setText("Working…")
        self._outdate()
        show = partial(self._show, network)
        self.progress.watch(self.session.background.submit(self, work, show, self._fail))

    def hideEvent(self, event: QHideEvent) -> None:
        self._asked = self._engine = None
        self.session.background.drop(self)
        self._say("")

    def _ask_again(self) -> None:
        self._asked = None
        self.refresh()

    def _say(self, sentence: str) -> None:
        self.sentence.setText(sentence)
        self.sentence.show()
        self._outdate()
        self.view.hide()
        self.again.hide()
        self.progress.watch(None)

    def _outdate(self) -> None:
        self.view.outdate()
        self.session.overlays.lift(self)

    def _show(self, network: Network, result: Result) -> None:
        if result.overlay:
            self.session.overlays.lay(self, result.overlay, network)
        self.progress.watch(None)
        self.sentence.hide()
        self.view.show_result(result)
        self.view.show()

    def _fail(self, error: Error) -> None:
        self._say(str(error))
        self.again.setVisible(isinstance(error, Cancelled))


def _same_but_for_layout(old: Network, new: Network) -> bool:
    if old is new:
        return True
    rest = replace(old, nodes=new.nodes, annotations=new.annotations, report=new.report)
    return (len(old) == len(new) and rest == new) and all(
        ours is theirs
        or (
            replace(ours, position=theirs.position) == theirs
            and ours.had_no_column == theirs.had_no_column
        )
        for ours, theirs in zip(old.nodes, new.nodes, strict=True)
    )
