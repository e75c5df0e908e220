"""Asks where a picture, a table or a report should go, and writes it in the background."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from bneditor.job import Job
from bneditor.ui.session import Session
from bneditor.ui.window.recent import last_folder

Chosen = Callable[[Path], object]


def choose_existing_file(
    parent: QWidget, title: str, folder: Path, filters: Iterable[str], chosen: Chosen
) -> None:
    dialog = QFileDialog(parent, title, str(folder), ";;".join([*filters, "All files (*)"]))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _show(dialog, chosen)


def choose_folder(parent: QWidget, title: str, folder: Path, chosen: Chosen) -> None:
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    _show(dialog, chosen)


def choose_new_file(
    parent: QWidget,
    title: str,
    suggested: Path,
    kinds: Mapping[str, str],
    chosen: Chosen,
    first: str = "",
) -> QFileDialog:
    """`kinds` gives each filter's ending, which a name without one gets. `first` is a filter."""
    dialog = QFileDialog(parent, title, str(suggested.parent), ";;".join(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    first = first or next(iter(kinds))
    dialog.selectNameFilter(first)
    dialog.setDefaultSuffix(kinds[first])
    dialog.selectFile(suggested.name)
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
    _show(dialog, chosen)
    return dialog


def _show(dialog: QFileDialog, chosen: Chosen) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    dialog.open()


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
