"""The command that exports a report."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from bneditor.analysis.workbench import Workbench
from bneditor.job import Job
from bneditor.model.network import Source
from bneditor.ui.commands import Command
from bneditor.ui.export_dialog import choose_file_to_export
from bneditor.ui.inference.memory import memory_limit
from bneditor.ui.session import Session
from bneditor.ui.window.recent import last_folder

_KINDS = {"Web page (*.html)": ".html", "PDF (*.pdf)": ".pdf"}


def report_command(parent: QWidget, session: Session) -> Command:
    def ask_path() -> None:
        folder = session.document.path.parent if session.document.path else last_folder()
        suggested = folder / f"{_file_name(session)} report"
        choose_file_to_export(parent, "Export report", suggested, _KINDS, partial(_export, session))

    return Command(
        "File",
        "Export report…",
        ask_path,
        icon="ph.file-text",
        group="export",
        enabled=lambda: bool(session.network),
    )


def _export(session: Session, path: Path) -> None:
    # The positions are ours by now, wherever the file came from.
    bench = Workbench(replace(session.network, source=Source()), memory_limit())
    title = session.network.name or _file_name(session)

    def write(job: Job) -> None:
        from bneditor.ui.reports import save_report  # The window opens without it.

        save_report(bench, path, title, job)

    session.background.submit(
        object(), write, lambda _: session.noticed.emit(f"Exported “{path.name}”.")
    )


def _file_name(session: Session) -> str:
    return session.document.title.partition(".")[0]
