"""Asks for a file. No dialog runs an event loop of its own: each calls back with the answer."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

Chosen = Callable[[Path], object]


def choose_existing_file(
    parent: QWidget, title: str, folder: Path, filters: Iterable[str], chosen: Chosen
) -> None:
    dialog = QFileDialog(parent, title, str(folder), ";;".join([*filters, "All files (*)"]))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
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
