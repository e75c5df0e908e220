"""Holds the editor of the open table's rule."""

from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QScrollArea

from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.table.rules.editor import RuleEditor
from bneditor.ui.table.rules.kinds import kind_of


class RulePanel(QScrollArea):
    def __init__(self, table: OpenTable) -> None:
        super().__init__()
        self._table = table
        self.editor: RuleEditor[Any] | None = None
        self.setWidgetResizable(True)
        self.setMinimumWidth(190)
        table.leaving.connect(self._finish)
        table.changed.connect(self._follow)
        self._follow()

    def sizeHint(self) -> QSize:
        return QSize(220, 100)

    def _finish(self) -> None:
        if self.editor is not None:
            self.editor.finish()

    def _follow(self) -> None:
        node = self._table.node
        if self.editor is not None and not self.editor.suits(node):
            # Later, since it may be one of its own signals that led here.
            self.editor = None
            self.takeWidget().deleteLater()
        if node is None or (make := kind_of(node).editor) is None:
            return
        if self.editor is None:
            self.editor = make(self._table)
            self.setWidget(self.editor)
        self.editor.node = node
        self.editor.refresh()
