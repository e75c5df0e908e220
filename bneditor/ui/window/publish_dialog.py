"""File > Publish: asks what goes on the interactive page, and writes it."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QRadioButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from bneditor.export.page import TABLES_NOTICE
from bneditor.job import Job
from bneditor.model.network import Source
from bneditor.model.node import Role
from bneditor.model.variable import Kind
from bneditor.text import counted, listed
from bneditor.ui.data.work import Work
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import STRETCH, button, column, paragraph, row
from bneditor.ui.widgets.fields import form
from bneditor.ui.widgets.file_dialogs import ask_where, document_name
from bneditor.ui.window.search import SearchField, node_text, ranked

NODE, INPUT, OUTPUT = range(3)
_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class PublishDialog(QDialog):
    """It stays open if the network is refused, so that the choices are not lost."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        session.commit_drafts()
        # The positions are ours by now, wherever the file came from.
        self._session, self._network = session, replace(session.network, source=Source())
        self.setWindowTitle("Publish")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.title = QLineEdit(self._network.name or document_name(session))
        self.title.setAccessibleName("Title")
        as_cards = QRadioButton("The whole network, as on the canvas")
        self.as_form = QRadioButton("A form of chosen inputs and outputs")
        as_cards.setChecked(True)
        self.nodes = self._node_list()
        search = SearchField("Find a node", self.nodes)
        search.textChanged.connect(self._find)
        for widget in (search, self.nodes):
            widget.hide()
            self.as_form.toggled.connect(widget.setVisible)
        self.as_form.toggled.connect(self._fit)
        self.notes = QCheckBox("Include notes: the network's, the nodes' and those on the canvas")
        self.work = Work(session.exporting)
        self.finished.connect(self.work.cancel)
        publish = button("Publish…", self._choose_file, "primary")
        self.setLayout(
            column(
                paragraph("One HTML file that anyone can click, in a browser, offline.", "muted"),
                form(("Title", self.title)),
                *(as_cards, self.as_form, search, self.nodes, self.notes),
                paragraph(self._what_goes()),
                self.work,
                row(STRETCH, button("Close", self.reject), publish),
                margin=14,
                spacing=8,
            )
        )
        publish.setDefault(True)
        self._fit(False)

    @Slot(bool)
    def _fit(self, is_form: bool) -> None:
        if layout := self.layout():
            layout.activate()
        centre = self.geometry().center()
        self.resize(540, 560 if is_form else self.heightForWidth(540))
        if self.isVisible():
            self.move(self.pos() + centre - self.geometry().center())

    def _what_goes(self) -> str:
        entered, scenarios = self._network.entered, self._network.scenarios
        more = ["the evidence that is entered"] * (not entered.is_empty)
        more += [counted(len(scenarios), "scenario")] * bool(scenarios)
        return TABLES_NOTICE + f" It also holds {listed(more)}." * bool(more)

    def _node_list(self) -> QTreeWidget:
        nodes, entered = QTreeWidget(), self._network.entered
        nodes.setAccessibleName("Inputs and outputs")
        nodes.setHeaderLabels(["Node", "Input", "Output"])
        nodes.setRootIsDecorated(False)
        nodes.setUniformRowHeights(True)
        nodes.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        nodes.header().setStretchLastSection(False)
        nodes.header().setSectionResizeMode(NODE, QHeaderView.ResizeMode.Stretch)
        for name, node in self._network.items():
            item = QTreeWidgetItem(nodes, [node.full_label])
            item.setSizeHint(NODE, QSize(0, self.fontMetrics().height() + 10))
            is_output = node.role is Role.HYPOTHESIS or node.kind is not Kind.CHANCE
            is_input = node.role in (Role.SYMPTOM, Role.RISK_FACTOR)
            item.setCheckState(OUTPUT, _TICKS[is_output])
            if node.kind is not Kind.UTILITY:
                is_input |= name in entered.tracks or name in entered.interventions
                item.setCheckState(INPUT, _TICKS[is_input])
        return nodes

    def _items(self) -> list[QTreeWidgetItem]:
        items = map(self.nodes.topLevelItem, range(len(self._network)))
        return [item for item in items if item is not None]

    @Slot(str)
    def _find(self, query: str) -> None:
        found = set(ranked(query, [node_text(node) for node in self._network.nodes]))
        for index, item in enumerate(self._items()):
            item.setHidden(index not in found)

    def _ticked(self, side: int) -> list[str] | None:
        items = zip(self._network, self._items(), strict=True)
        names = [name for name, item in items if item.checkState(side) == _TICKS[True]]
        return names if self.as_form.isChecked() else None

    def _choose_file(self) -> None:
        if [] in (self._ticked(INPUT), self._ticked(OUTPUT)):
            self.work.tell("Tick at least one input and one output.", "error")
            return
        name = document_name(self._session)
        ask_where(self, self._session, name, {"Web page (*.html)": ".html"}, self._publish)

    def _publish(self, path: Path) -> None:
        self._session.document.export_folder = path.parent
        network, title, notes = self._network, self.title.text().strip(), self.notes.isChecked()
        inputs, outputs = self._ticked(INPUT), self._ticked(OUTPUT)

        def work(job: Job) -> list[str]:
            from bneditor.export.page.publish import save_page  # The window opens without numba.

            return save_page(
                network, path, title, notes=notes, inputs=inputs, outputs=outputs, job=job
            )

        def done(left_out: list[str]) -> None:
            self.accept()
            self._session.noticed.emit(" ".join([f"Published “{path.name}”.", *left_out]))

        self.work.start(work, done)
