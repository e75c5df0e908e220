"""Completes the names of nodes, constants and functions as a formula is typed."""

import re

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QPlainTextEdit

from bneditor.model.rules.formula.functions import FUNCTIONS
from bneditor.model.rules.formula.parser import STEP, written_name
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.time.step_bar import has_time

_BEGUN = re.compile(r"\[[^\[\]]*$|(?<![\w.])[^\W\d]\w*$")
_TAKING = (Qt.Key.Key_Tab, Qt.Key.Key_Return, Qt.Key.Key_Enter)
MOST_OFFERS = 50


class Completion(QCompleter):
    def __init__(self, field: QPlainTextEdit, table: OpenTable) -> None:
        super().__init__(field)
        self._field, self._table = field, table
        self._list = QStringListModel(self)
        self._offers: dict[str, str] = {}
        """The text to insert, by its line in the list."""
        self._begun = ""
        self.setModel(self._list)
        self.setWidget(field)
        self.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.activated.connect(self._insert)
        field.textChanged.connect(self._offer)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if pressed and isinstance(event, QKeyEvent) and (popup := self.popup()) is watched:
            if popup and event.key() in _TAKING:
                self._insert(popup.currentIndex().data() or next(iter(self._offers)))
                return True
            if popup and event.key() == Qt.Key.Key_Escape:
                popup.hide()
                return True
        return super().eventFilter(watched, event)

    @Slot()
    def _offer(self) -> None:
        cursor, popup = self._field.textCursor(), self.popup()
        assert popup is not None
        cursor.movePosition(cursor.MoveOperation.Start, cursor.MoveMode.KeepAnchor)
        before = cursor.selectedText()
        begun = None if before.count('"') % 2 else _BEGUN.search(before[-200:])
        self._begun = begun[0] if begun else ""
        self._offers = self._matches(self._begun.removeprefix("[").casefold()) if begun else {}
        if not (self._offers and self._field.hasFocus()) or self._begun in self._offers.values():
            popup.hide()
            return
        self._list.setStringList([*self._offers])
        place = self._field.cursorRect().translated(0, 8)
        place.setWidth(popup.sizeHintForColumn(0) + 32)
        self.complete(place)
        popup.setCurrentIndex(self.completionModel().index(0, 0))

    def _matches(self, begun: str) -> dict[str, str]:
        session, own = self._table.session, self._table.node
        network = session.network
        barred = () if own and own.name in network.utilities else network.utilities
        names = (
            name
            for name in (*network.constants, *network, *[STEP] * has_time(session))
            if name not in barred
        )
        offers = {name: written_name(name) for name in names if not own or name != own.name}
        if not self._begun.startswith("["):
            signatures = (each.signature for each in FUNCTIONS.values())
            offers |= {each: each.partition("(")[0] + "(" for each in signatures if "(" in each}
        if begun in ("and", "or", "not"):
            return {}
        matching = [line for line in offers if line.casefold().startswith(begun)]
        return {line: offers[line] for line in matching[:MOST_OFFERS]}

    @Slot(str)
    def _insert(self, line: str) -> None:
        cursor, text = self._field.textCursor(), self._offers[line]
        cursor.setPosition(
            cursor.position() - len(self._begun.encode("utf-16-le")) // 2,
            cursor.MoveMode.KeepAnchor,
        )
        cursor.insertText(text)
        self._field.setTextCursor(cursor)
        if popup := self.popup():
            popup.hide()
