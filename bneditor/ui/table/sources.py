"""Typing the source of some rows, or of a state."""

from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from bneditor.editing.sources import MAX_CITED_ROWS, set_source
from bneditor.errors import ModelError
from bneditor.model.node import Node
from bneditor.model.sources import Subject, row_given, row_sources
from bneditor.ui.table.grid.widget import TableGrid
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.widgets.inline_editor import InlineEditor


class SourceTyping(QObject):
    def __init__(self, table: OpenTable, grid: TableGrid) -> None:
        super().__init__(grid)
        self._table, self._grid = table, grid
        self.editor = InlineEditor(table.session, grid, grid.view)
        table.leaving.connect(self.editor.finish)

    def of_rows(self) -> None:
        """For all the rows that are selected."""
        if (sheet := self._table.sheet) is None:
            return
        node, view = sheet.node, self._grid.view
        lines = [line for block, _ in view.blocks for line in block[: MAX_CITED_ROWS + 1]]
        given = [row_given(node.cpd, row) for row in sheet.rows(lines).tolist()]
        texts = row_sources(node.cited, node.cpd, sheet.row(view.current[0]))
        text = "; ".join(texts) if sheet.parents else node.cited.get(Subject(), "")
        self._open(node, "Source of the selected rows", text, given=given, step=node.cpd.lag)

    def of_state(self) -> None:
        if (node := self._table.node) is not None:
            state = node.states[self._grid.view.current[1]]
            self._open(
                node, f"Source of “{state}”", node.cited.get(Subject(state), ""), state=state
            )

    def _open(self, node: Node, title: str, text: str, **subject: Any) -> None:
        view = self._grid.view
        rect = view.visualRect(view.currentIndex()).translated(view.pos())
        rect.setWidth(min(420, self._grid.width()))
        rect.moveRight(min(rect.right(), self._grid.width() - 1))
        field = self.editor.open_cell(rect, title, text, partial(self._enter, node, subject))
        field.setPlaceholderText(title)
        # Enter alone then gives the other selected rows this one's source.
        field.setModified(bool(text))

    def _enter(self, node: Node, subject: dict[str, Any], text: str) -> None:
        if (latest := self._table.latest(node)) is None:
            raise ModelError(f"The node was removed while “{text}” was being typed.")
        edited = set_source(self._table.session.network, latest.name, text, **subject)
        self._table.session.edit("Set source", lambda _: edited)
