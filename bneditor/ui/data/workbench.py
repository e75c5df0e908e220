"""An open table: its preview on the left, and the steps on the right."""

from collections.abc import Callable

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QScrollArea, QSplitter, QTabWidget, QWidget

from bneditor.ui.data.open_cases import OpenCases
from bneditor.ui.data.preview import Preview
from bneditor.ui.data.source_bar import SourceBar
from bneditor.ui.data.steps import STEPS
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import column

STEP_WIDTH = 520


class Workbench(QSplitter):
    def __init__(self, session: Session, data: OpenCases, choose: Callable[[], object]) -> None:
        super().__init__()
        self.source = SourceBar(data, choose)
        self.preview = Preview(session, data)
        self.steps = {title: build(session, data) for title, build in STEPS.items()}
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Steps")
        for title, step in self.steps.items():
            area = QScrollArea(widgetResizable=True)
            area.setWidget(step)
            self.tabs.addTab(area, title)
        left = QWidget()
        layout = column(self.source, self.preview, margin=10, spacing=8)
        layout.setStretchFactor(self.preview, 1)
        left.setLayout(layout)
        self.addWidget(left)
        self.addWidget(self.tabs)
        self.setChildrenCollapsible(False)
        self.setStretchFactor(0, 1)
        self.setSizes([STEP_WIDTH, STEP_WIDTH])
        self.preview.column_chosen.connect(self._show_columns)
        data.replaced.connect(self._show_columns)

    def show_step(self, title: str) -> QWidget:
        self.tabs.setCurrentIndex(list(self.steps).index(title))
        return self.steps[title]

    @Slot()
    def _show_columns(self) -> None:
        self.show_step("Columns")
