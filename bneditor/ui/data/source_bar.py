"""Names the open table, and sets how it is read, what is missing, and which rows are used."""

from collections.abc import Callable

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPushButton, QWidget

from bneditor.errors import ModelError
from bneditor.formats.spreadsheets import read_row_numbers, row_numbers_text
from bneditor.ui.data.open_cases import OpenCases
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import column, icon_button, label, paragraph, row
from bneditor.ui.widgets.fields import Options, form

_FOUND = {"Automatic": None}
_OPTIONS: dict[str, tuple[str, dict[str, object]]] = {
    "header": ("First row", {"Headings": True, "A case": False}),
    "separator": (
        "Separator",
        {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|", "Colon": ":", "Space": " "},
    ),
    "encoding": (
        "Encoding",
        {
            "UTF-8": "utf-8",
            "UTF-16": "utf-16",
            "Western": "cp1252",
            "Western (Mac)": "mac_roman",
            "Central European": "cp1250",
            "Cyrillic": "cp1251",
            "Greek": "cp1253",
            "Turkish": "cp1254",
            "Japanese": "cp932",
            "Chinese, simplified": "gb18030",
            "Chinese, traditional": "big5",
            "Korean": "cp949",
        },
    ),
    "sheet": ("Sheet", {}),
}


def marks_in(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


class SourceBar(QWidget):
    def __init__(self, data: OpenCases, choose: Callable[[], object]) -> None:
        super().__init__()
        self._data = data
        self._title, self._size = paragraph("", "heading"), label("", "muted")
        self.missing = QLineEdit(placeholderText="Only empty cells")
        self.missing.setAccessibleName("Marks for a missing value")
        self.missing.setToolTip("Besides empty cells. Separate the marks with commas.")
        self.missing.editingFinished.connect(self._set_missing)
        self.where = QLineEdit(placeholderText='All. Or such as  Age >= 18 and Site != "pilot"')
        self.where.setAccessibleName("Rows to use")
        self.where.setToolTip('A formula. Put odd headings in [brackets]. Age = "" finds gaps.')
        self.where.editingFinished.connect(self._set_filter)
        self.decimal = Options("Decimal mark", {**_FOUND, "Point": ".", "Comma": ","})
        self.decimal.activated.connect(lambda: data.choose(decimal=self.decimal.value))
        self.options = {
            key: Options(title, {**_FOUND, **values}) for key, (title, values) in _OPTIONS.items()
        }
        self._labels = {key: label(title, "muted") for key, (title, _) in _OPTIONS.items()}
        self.skipped = QLineEdit(placeholderText="Such as 2, 50-52")
        self.skipped.setAccessibleName("Rows to skip")
        self.skipped.setToolTip("Besides those that are found to be no cases.")
        self.skipped.editingFinished.connect(self._set_skipped)
        self._skipped_label = label("Skip rows", "muted")
        self._more = self._reading_options()
        toggle = self._toggle = QPushButton("Reading options")
        toggle.setCheckable(True)
        toggle.toggled.connect(self._more.setVisible)
        opener = icon_button("ph.folder-open", "Open other cases", choose)
        closer = icon_button("ph.x", "Close the table", lambda: data.show(None))
        top = row(self._title, self._size, opener, closer)
        fields = form(("Missing", row(self.missing, toggle)), ("Rows", self.where))
        self.setLayout(column(top, fields, self._more))
        data.replaced.connect(self._show)
        data.changed.connect(self._follow_matching)
        self._show()

    def _reading_options(self) -> QWidget:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        grid.addWidget(label("Decimal mark", "muted"), 0, 0)
        grid.addWidget(self.decimal, 1, 0)
        for index, (key, options) in enumerate(self.options.items(), 1):
            grid.addWidget(self._labels[key], 0, index)
            grid.addWidget(options, 1, index)
            options.activated.connect(self._read_again)
        grid.addWidget(self._skipped_label, 2, 0)
        grid.addWidget(self.skipped, 3, 0, 1, -1)
        more = QWidget()
        more.setLayout(grid)
        more.hide()
        return more

    @Slot()
    def _show(self) -> None:
        data = self._data
        if data.table is None:
            return
        self._title.setText(data.title)
        styled(self.skipped, "").setText(row_numbers_text(data.reading.get("skip_rows", ())))
        for each in (self._skipped_label, self.skipped):
            each.setVisible(data.path is not None)
        self.missing.setText(", ".join(data.missing))
        self.decimal.choose(data.choices.decimal)
        self.options["sheet"].offer({**_FOUND, **{name: name for name in data.sheets}})
        apt = ("header", "sheet") if data.sheets else ("header", "separator", "encoding")
        for key, options in self.options.items():
            options.choose(data.reading.get(key))
            for widget in (options, self._labels[key]):
                widget.setVisible(data.path is not None and key in apt)

    @Slot()
    def _follow_matching(self) -> None:
        data, table = self._data, self._data.table
        if table is None:
            return
        used = len(data.matching.table if data.matching else table)
        size = f"{used:,} of " * (used < len(table)) + f"{len(table):,} rows"
        skipped = f", {len(table.skipped):,} skipped" * bool(table.skipped)
        self._size.setText(f"{size} × {len(table.columns):,} columns{skipped}")
        if not self.where.isModified():
            self.where.setText(data.where)
        # Where the table can't be matched at all, the remedy is usually among the options.
        if data.matching is None and not data.settling and not data.where:
            self._toggle.setChecked(True)

    @Slot()
    def _set_filter(self) -> None:
        self.where.setModified(False)
        if self.where.text().strip() != self._data.where:
            self._data.choose(where=self.where.text())

    @Slot()
    def _set_missing(self) -> None:
        marks = marks_in(self.missing.text())
        if marks != self._data.missing:
            self._data.set_missing(marks)

    @Slot()
    def _set_skipped(self) -> None:
        if not self.skipped.isModified():
            return
        try:
            rows = read_row_numbers(self.skipped.text())
        except ModelError as error:
            styled(self.skipped, "error")
            self._data.reader.tell(str(error), "error")
        else:
            self.skipped.setModified(False)
            kept = set(self._data.reading.get("keep_rows", ())) - set(rows)
            self._data.read_again(skip_rows=rows, keep_rows=sorted(kept))

    @Slot()
    def _read_again(self) -> None:
        changes = {key: options.value for key, options in self.options.items()}
        if changes["sheet"] != self._data.reading.get("sheet"):
            changes |= {"skip_rows": None, "keep_rows": None}
        self._data.read_again(**changes)
