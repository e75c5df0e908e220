"""Asks where a picture, a table or a report should go, and writes it in the background."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtWidgets import QWidget

from bneditor.job import Job
from bneditor.ui.file_dialogs import Chosen, choose_new_file
from bneditor.ui.session import Session
from bneditor.ui.window.recent import last_folder

PICTURES = {"SVG (*.svg)": ".svg", "PDF (*.pdf)": ".pdf", "PNG (*.png)": ".png"}
CSV = {"CSV (*.csv)": ".csv"}

Writer = Callable[[Path, Job], str | None]
"""It may return a sentence for the user, in place of the usual one."""


def ask_and_export(
    parent: QWidget, session: Session, name: str, kinds: Mapping[str, str], write: Writer
) -> None:
    ask_where(parent, session, name, kinds, lambda path: export(session, path, write))


def ask_where(
    parent: QWidget, session: Session, name: str, kinds: Mapping[str, str], chosen: Chosen
) -> None:
    folder = session.document.export_folder or document_folder(session)
    choose_new_file(parent, "Export", folder / name, kinds, chosen)


def export(session: Session, path: Path, write: Writer) -> None:
    session.document.export_folder = path.parent
    session.exporting.submit(
        object(),
        lambda job: write(path, job) or f"Exported “{path.name}”.",
        session.noticed.emit,
    )


def document_folder(session: Session) -> Path:
    path = session.document.path
    return path.parent if path else last_folder()


def document_name(session: Session) -> str:
    return session.document.title.partition(".")[0] or "network"
