"""The commands that prepare and export a report."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from bneditor.analysis.report_choices import SECTIONS, describe_request, set_report
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.network import Source
from bneditor.model.variable import Kind
from bneditor.ui.commands import Command
from bneditor.ui.inference.memory import memory_limit
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import STRETCH, button, column, label, paragraph, row
from bneditor.ui.widgets.file_dialogs import ask_and_export, document_name

_KINDS = {"Web page (*.html)": ".html", "PDF (*.pdf)": ".pdf"}
_HINTS = {
    "title": "By default the network's name",
    "question": "What the report answers, in your words",
    "prepared_by": "",
    "checked_by": "",
}


def report_commands(parent: QWidget, session: Session) -> list[Command]:
    command = partial(
        Command,
        "File",
        group="export",
        enabled=lambda: bool(session.network),
        needs="a network with nodes",
    )
    return [
        command(
            "Prepare report…",
            lambda: ReportDialog(parent, session).open(),
            icon="ph.clipboard-text",
        ),
        command("Export report…", partial(_export, parent, session), icon="ph.file-text"),
    ]


class Ticks(QListWidget):
    """A list of things to tick. Each is given as its value, its title, and whether it is ticked."""

    def __init__(self, name: str, things: Iterable[tuple[Any, str, bool]]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setWordWrap(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._values = []
        for value, title, ticked in things:
            self._values.append(value)
            item = QListWidgetItem(title, self)
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)

    def values(self, ticked: bool = True) -> list[Any]:
        states = (self.item(n).checkState() == Qt.CheckState.Checked for n in range(self.count()))
        return [value for value, state in zip(self._values, states, strict=True) if state == ticked]


class ReportDialog(QDialog):
    """What the report holds. The choices are one edit, and are saved with the network."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session, self._host = session, parent
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Prepare report")
        network, plan, form = session.network, session.network.report, QFormLayout()
        self.texts = {key: QLineEdit(getattr(plan, key)) for key in _HINTS}
        for key, field in self.texts.items():
            field.setPlaceholderText(_HINTS[key])
            field.setAccessibleName(title := key.replace("_", " ").capitalize())
            form.addRow(label(title, "muted"), field)
        nodes = (node for node in network.nodes if node.kind is not Kind.UTILITY)
        names = (each.name for each in network.scenarios)
        lists: dict[str, list[tuple[Any, str, bool]]] = {
            "The answer is about": [(n.name, n.label, n.name in plan.targets) for n in nodes],
            "Scenarios": [(n, n, plan.scenarios is None or n in plan.scenarios) for n in names],
            "Sections, where they apply": [
                (k, t, k not in plan.leave_out) for k, t in SECTIONS.items()
            ],
            "Added analyses": [(a, describe_request(network, a), True) for a in plan.analyses],
        }
        ticks = [Ticks(*each) for each in lists.items()]
        self.targets, self.scenarios, self.sections, self.analyses = ticks
        about, scenarios, sections, added = (
            column(label(title, "muted"), each) for title, each in zip(lists, ticks, strict=True)
        )
        hint = paragraph(
            "With no node ticked, the report chooses. To add an analysis with its options, open it "
            "from Analyse and choose Add to the report, in its Export menu.",
            "muted",
        )
        export = button("Export…", partial(self._finish, export=True), "primary")
        export.setDefault(True)
        buttons = row(STRETCH, button("Cancel", self.reject), button("Keep", self._finish), export)
        middle = row(about, sections, column(scenarios, added), spacing=10)
        self.setLayout(column(form, middle, hint, buttons, margin=14, spacing=10))
        self.resize(860, 600)
        self.texts["question"].setFocus()

    def _finish(self, export: bool = False) -> None:
        texts: dict[str, Any] = {key: field.text().strip() for key, field in self.texts.items()}
        choose = partial(
            set_report,
            **texts,
            targets=self.targets.values(),
            scenarios=self.scenarios.values() if self.scenarios.values(ticked=False) else None,
            leave_out=self.sections.values(ticked=False),
            analyses=self.analyses.values(),
        )
        if self._session.edit("Prepare report", choose):
            self.accept()
            if export:
                _export(self._host, self._session)


def _export(parent: QWidget, session: Session) -> None:
    # The positions are ours by now, wherever the file came from.
    network = replace(session.network, source=Source())
    engine = Engine(network, memory_limit())
    title = network.report.title or network.name or document_name(session)

    def write(path: Path, job: Job) -> None:
        from bneditor.export.report import save_report  # The window opens without it.

        save_report(engine, path, title, job)

    ask_and_export(parent, session, f"{document_name(session)} report", _KINDS, write)
