"""A search field from which the arrow keys move through the results."""

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QLineEdit

from bneditor.ui.icons import icon

_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class SearchField(QLineEdit):
    def __init__(self, prompt: str, results: QAbstractItemView) -> None:
        super().__init__()
        self._results = results
        self.setPlaceholderText(prompt)
        self.setAccessibleName(prompt)
        self.addAction(icon("ph.magnifying-glass", "muted"), self.ActionPosition.LeadingPosition)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MOVES:
            QCoreApplication.sendEvent(self._results, event)
            event.accept()
        else:
            if event.key() == Qt.Key.Key_Escape:
                self.clear()
            super().keyPressEvent(event)
