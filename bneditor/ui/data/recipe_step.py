"""The step that shows how the network was learned, and learns it again from the open table."""

from dataclasses import replace

from PySide6.QtCore import Slot
from PySide6.QtGui import QFontDatabase, QGuiApplication, QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from bneditor.errors import ModelError
from bneditor.learning.recipe import recipe_script, relearn
from bneditor.model.network import Network
from bneditor.ui.data.open_cases import OpenCases
from bneditor.ui.data.work import Work
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import STRETCH, button, column, paragraph, row

_ABOUT = "How this network was learned. It is saved with the network, without cases or paths."


class RecipeStep(QWidget):
    def __init__(self, session: Session, data: OpenCases) -> None:
        super().__init__()
        self._session, self._data = session, data
        self._about = paragraph("", "muted")
        self.script = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.script.setAccessibleName("The recipe, as Python")
        self.script.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.work = Work(session.learning)
        self._again = button("Learn again from this table", self._start, "primary")
        self._copy = button("Copy as Python", self._copy_python)
        buttons = row(self._again, self._copy, STRETCH)
        layout = column(self._about, self.script, buttons, self.work, STRETCH, margin=12, spacing=8)
        layout.setStretchFactor(self.script, 100)
        self.setLayout(layout)
        for signal in (session.changed, data.changed, self.work.busy_changed):
            signal.connect(self._refresh)
        for signal in (session.opened, data.replaced):
            signal.connect(self.work.cancel)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        if not self.isVisible():
            return
        data, saved = self._data, self._session.document.path
        files = data.path or "cases.csv", saved or "network.bif"
        try:
            script, about = recipe_script(self._session.network, *files, **data.reading), _ABOUT
        except ModelError as error:
            script, about = "", f"{error} Learn its arcs, tables or clusters first."
        self._about.setText(about)
        self.script.setPlainText(script)
        for each in (self.script, self._again, self._copy):
            each.setVisible(bool(script))
        self._again.setEnabled(not self.work.busy and data.unclear_row is None)

    def _copy_python(self) -> None:
        self._refresh()
        QGuiApplication.clipboard().setText(script := self.script.toPlainText())
        opens = " The script opens the network's file, so save that first."
        self.work.tell("Copied." + opens * ("\nnetwork = bneditor.load(" in script))

    def _start(self) -> None:
        before, table = self._session.network, self._data.table
        changes = self._data.choices.as_arguments()

        def done(learned: Network) -> None:
            if self._session.network is not before:
                self.work.tell("The network changed meanwhile. Learn again.", "warning")
                return
            self._session.edit("Learn again", lambda _: replace(learned, source=before.source))
            old, new = set(before.arcs()), set(learned.arcs())
            arcs = f"Arcs: {len(new - old):,} new, {len(old - new):,} gone."
            said = [f"Learned again. {arcs} Undo takes it back.", *learned.source.notices]
            self.work.tell("\n".join(said), "")

        self.work.start(lambda job: relearn(before, table, job=job, **changes), done)
