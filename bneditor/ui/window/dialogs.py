"""The few questions that must be answered before going on. None runs an event loop of its own."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from bneditor.formats.files import FORMATS
from bneditor.ui.style import styled
from bneditor.ui.widgets import Choice

Role = QMessageBox.ButtonRole


def ask(parent: QWidget, question: str, safe: Choice, risky: Choice) -> None:
    """Enter takes the safe choice, and Esc neither."""
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("bneditor")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    safe_button = styled(box.addButton(safe.title, Role.AcceptRole), "primary")
    risky_button = box.addButton(risky.title, Role.DestructiveRole)
    box.setEscapeButton(box.addButton("Cancel", Role.RejectRole))
    box.setDefaultButton(safe_button)
    choices = {safe_button.text(): safe, risky_button.text(): risky}

    def answered() -> None:
        if (clicked := box.clickedButton()) and clicked.text() in choices:
            choices[clicked.text()].run()

    box.finished.connect(answered)
    box.open()


def choose_file_to_open(parent: QWidget, folder: Path, chosen: Callable[[Path], object]) -> None:
    endings = [ending for known in FORMATS for ending in known.extensions]
    patterns = " ".join(f"*{ending}" for ending in [*endings, ".gz"])
    dialog = QFileDialog(parent, "Open", str(folder), f"Networks ({patterns});;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    show_file_dialog(dialog, chosen)


def choose_file_to_save(parent: QWidget, suggested: Path, chosen: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, "Save as", str(suggested), "BIF networks (*.bif *.bif.gz)")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("bif")
    show_file_dialog(dialog, chosen)


def show_file_dialog(dialog: QFileDialog, chosen: Callable[[Path], object]) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    dialog.open()
