"""Taking a result elsewhere: a table as CSV, or the charts as a picture."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu, QToolButton

from bneditor.analysis.results import Result, Table, to_csv
from bneditor.drawing.bar_chart import result_picture
from bneditor.export.images import copy_picture
from bneditor.export.picture_files import save_picture
from bneditor.formats.storage import write_atomically
from bneditor.ui.session import Session
from bneditor.ui.theme.colours import theme
from bneditor.ui.theme.icons import icon
from bneditor.ui.widgets.basics import Choice
from bneditor.ui.widgets.file_dialogs import CSV, PICTURES, Writer, ask_and_export
from bneditor.ui.widgets.plain_text import plain_menu_text


class ExportButton(QToolButton):
    def __init__(self, session: Session, current: Callable[[], Result | None]) -> None:
        super().__init__()
        self._session, self._current = session, current
        self.choices: list[Choice] = []
        """What else its menu offers for a result."""
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._list)
        self.setMenu(self._menu)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setIcon(icon("ph.export"))
        self.setAccessibleName("Export")
        self.setToolTip("Export")

    @Slot()
    def _list(self) -> None:
        menu, result = self._menu, self._current()
        menu.clear()
        if result is None:
            menu.addAction("The result is not ready").setEnabled(False)
            return
        for words, run in self.choices:
            menu.addAction(words, run)
        menu.addSeparator()
        for table in result.tables:
            title = plain_menu_text(f"Save “{table.title}” as CSV…")
            menu.addAction(title, partial(self._save_table, result, table))
        if result.charted:
            menu.addSeparator()
            menu.addAction("Save as picture…", partial(self._save_picture, result))
            menu.addAction(
                "Copy as picture", lambda: copy_picture(result_picture(result, theme().colours))
            )

    def _save_table(self, result: Result, table: Table) -> None:
        # Without the byte order mark, Excel garbles accented letters.
        self._save(
            result,
            CSV,
            lambda path, _: write_atomically(path, to_csv(table).encode("utf-8-sig")),
        )

    def _save_picture(self, result: Result) -> None:
        picture = result_picture(result, theme().colours)
        self._save(result, PICTURES, lambda path, _: save_picture(picture, path))

    def _save(self, result: Result, kinds: dict[str, str], write: Writer) -> None:
        name = "".join(sign for sign in result.title if sign.isalnum() or sign == " ")
        ask_and_export(self, self._session, name, kinds, write)
