"""Text that has been typed in a field, and not yet entered in the network.

A field whose text edits the network is registered here. Its text then reaches the recovery copy,
and is entered before a save.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import shiboken6
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

Field = QLineEdit | QPlainTextEdit
Enter = Callable[[str], object]
"""Enters a text through `Session.edit`, or raises an `Error`. It changes nothing before that."""


def text_of(field: Field) -> str:
    """The field's text. That of a single line is stripped."""
    return field.text().strip() if isinstance(field, QLineEdit) else field.toPlainText()


def is_modified(field: Field) -> bool:
    return (field if isinstance(field, QLineEdit) else field.document()).isModified()


def set_modified(field: Field, modified: bool) -> None:
    """A field may have closed while a dialog asked about its text."""
    if shiboken6.isValid(field):
        (field if isinstance(field, QLineEdit) else field.document()).setModified(modified)


class Draft(NamedTuple):
    field: Field
    text: str
    enter: Enter


class Drafts(QObject):
    """Iterating gives a draft for each visible field that is marked as modified."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._fields: dict[Field, Enter] = {}

    def watch(self, field: Field, enter: Enter) -> None:
        """Register a field. Its owner clears its modified flag once the text is entered."""
        self._fields = {each: run for each, run in self._fields.items() if shiboken6.isValid(each)}
        self._fields[field] = enter
        field.textChanged.connect(self.changed)
        field.destroyed.connect(self.changed)

    def __iter__(self) -> Iterator[Draft]:
        for field, enter in list(self._fields.items()):
            if shiboken6.isValid(field) and field.isVisible() and is_modified(field):
                yield Draft(field, text_of(field), enter)
