"""Text fields that enter what was typed when they are left, and lose none of it to a refresh."""

from collections.abc import Iterable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy

from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import ValueField

MIXED = "Various"

Value = TypeVar("Value")


def common(values: Iterable[Value]) -> Value | None:
    """The one value that they all have, or None."""
    others = iter(values)
    first = next(others, None)
    return first if all(value == first for value in others) else None


class LineField(ValueField):
    entered = Signal(str)

    def __init__(self, title: str, hint: str = "") -> None:
        super().__init__()
        self._hint, self._value = hint, ""
        self.setAccessibleName(title)
        self.setMaxLength(2**24)
        self.editingFinished.connect(self.finish)

    def show_value(self, value: str | None) -> None:
        """None stands for several values."""
        self._value = value or ""
        self.setPlaceholderText(MIXED if value is None else self._hint)
        if not self.isModified() and (self.text() != self._value or self.property("look")):
            self.discard()

    def finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text().strip())

    def discard(self) -> None:
        styled(self, "").setText(self._value)
        self.setCursorPosition(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.discard()
        else:
            super().keyPressEvent(event)
            if self.completer() and event.text().isprintable() and self.text() != self._value:
                self.setModified(True)  # Qt takes a completed text for one that wasn't typed.


class NoteField(QPlainTextEdit):
    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._value = ""
        self.setAccessibleName("Note")
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + 18)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def show_value(self, value: str | None) -> None:
        self._value = value or ""
        self.setPlaceholderText(MIXED if value is None else "Meaning, sources, assumptions")
        if not self.document().isModified() and self.toPlainText() != self._value:
            self.discard()

    def finish(self) -> None:
        if self.document().isModified():
            self.document().setModified(False)
            self.entered.emit(self.toPlainText())

    def discard(self) -> None:
        self.setPlainText(self._value)
        self.document().setModified(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.finish()
