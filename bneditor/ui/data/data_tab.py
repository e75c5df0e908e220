"""The Data tab. Until a table is open it is an invitation, and loads none of learning."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QStackedWidget, QWidget

from bneditor.formats.examples import examples
from bneditor.ui.commands import Command
from bneditor.ui.data.files import choose_table
from bneditor.ui.data.open_cases import OpenCases
from bneditor.ui.data.sample_dialog import SampleDialog
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import STRETCH, button, column, label, row

if TYPE_CHECKING:
    from bneditor.ui.data.workbench import Workbench

_TASKS = {
    "Columns": "Discretise and match columns",
    "Structure": "Learn the structure",
    "Tables": "Learn the parameters (EM)",
    "Clusters": "Find clusters",
    "Validate": "Cross-validate",
    "Use": "Predict or score cases",
    "Recipe": "Learn again by the recipe",
}
"""The menu's name for each step."""


class DataTab(QWidget):
    wanted = Signal()
    """The tab should come to the front."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.data = OpenCases(session, self)
        self.workbench: Workbench | None = None
        self._pages = QStackedWidget()
        self._pages.addWidget(self._invitation())
        self.data.reader.setContentsMargins(12, 8, 12, 8)
        layout = column(self.data.reader, self._pages, spacing=0)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)
        self.data.replaced.connect(self._show_table)
        self.data.changed.connect(self._share_cases)

    def commands(self) -> list[Command]:
        return [
            *(
                Command("Learn", title, partial(self._show_step, step), group="steps")
                for step, title in _TASKS.items()
            ),
            Command(
                "Learn",
                "Sample cases…",
                self.sample,
                icon="ph.dice-five",
                group="cases",
                enabled=lambda: bool(self._session.network),
                needs="a network with nodes",
            ),
        ]

    @Slot()
    def _share_cases(self) -> None:
        data = self.data
        # An unknown value matters only to an analysis that reads its column.
        is_ready = data.matching is not None and not data.settling and data.unclear_row is None
        cases = data.matching if is_ready else data.problem
        self._session.cases = None if data.table is None else cases
        self._session.cases_changed.emit()

    def choose(self) -> None:
        choose_table(self.window(), self.data.folder, self.open)

    def open(self, path: Path) -> None:
        self.wanted.emit()
        self.data.open(path)

    def sample(self) -> None:
        SampleDialog(self.window(), self._session, self.data).open()

    def _show_step(self, step: str) -> None:
        self.wanted.emit()
        if self.workbench is not None:
            self.workbench.show_step(step)

    def _invitation(self) -> QWidget:
        opener = button("Open cases…", self.choose, "primary")
        links = [
            button(each.title, partial(self.open, each.cases), "link")
            for each in examples()
            if each.cases is not None
        ]
        words = [
            label("Learn from cases", "title"),
            label("Open or drop a table: CSV, Excel, Parquet, SPSS, Stata, SAS and more.", "muted"),
            label("It has a row for each case and a column for each variable.", "muted"),
        ]
        for each in words:
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(STRETCH, opener, button("Sample from the network…", self.sample), STRETCH)
        tries = row(STRETCH, label("Example tables:", "muted"), *links, STRETCH)
        page = QWidget()
        page.setLayout(column(STRETCH, *words, buttons, tries, STRETCH, margin=12, spacing=10))
        return page

    @Slot()
    def _show_table(self) -> None:
        if self.data.table is None:
            self._pages.setCurrentIndex(0)
            return
        if self.workbench is None:
            from bneditor.ui.data.workbench import Workbench

            self.workbench = Workbench(self._session, self.data, self.choose)
            self._pages.addWidget(self.workbench)
        self._pages.setCurrentWidget(self.workbench)
        if self.data.path is None:
            self.wanted.emit()
