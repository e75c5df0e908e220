"""Asking for the files that hold cases."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from bneditor.ui.window.dialogs import show_file_dialog

TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods")


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_ENDINGS


def choose_table(parent: QWidget, folder: Path, chosen: Callable[[Path], object]) -> None:
    patterns = " ".join(f"*{ending}" for ending in (*TABLE_ENDINGS, ".txt"))
    dialog = QFileDialog(parent, "Open cases", str(folder), f"Tables ({patterns});;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    show_file_dialog(dialog, chosen)


def choose_table_to_save(
    parent: QWidget, suggested: Path, chosen: Callable[[Path], object]
) -> None:
    dialog = QFileDialog(parent, "Save cases", str(suggested), "Tables (*.csv *.tsv)")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("csv")
    show_file_dialog(dialog, chosen)
