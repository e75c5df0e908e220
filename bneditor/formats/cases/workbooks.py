"""Reads a sheet of an Excel or OpenDocument workbook, a block at a time."""

import datetime
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import cast
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bneditor.errors import FileError, TooLarge
from bneditor.formats.cases.blocks import UNCALCULATED, Block
from bneditor.formats.cases.layout import ROWS_TO_JUDGE_BY
from bneditor.formats.cases.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES
from bneditor.formats.cases.sheet_markup import (
    Cell,
    Markup,
    is_opendocument,
    ods_merged_ranges,
    xlsx_markup,
)
from bneditor.job import Job

_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CELLS_PER_BLOCK = 200_000
_DAMAGED = "The file looks like a workbook, but is damaged, locked or of another kind."


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _MARKS


def sheet_names(path: Path) -> list[str]:
    """The visible sheets of cells. A text file has none."""
    return _visible(_opened(path)) if is_workbook(path) else []


def workbook_blocks(path: Path, name: str | None, notices: list[str], job: Job) -> Iterator[Block]:
    job.report("Opening the workbook")
    workbook = _opened(path)
    is_ods = is_opendocument(path)
    # calamine reads the merged cells of every format but OpenDocument.
    sheet = _chosen(workbook, name, with_merged_cells=not is_ods)
    if name is None and len(workbook.sheet_names) > 1:
        notices.append(f"The workbook has several sheets. “{sheet.name}” was read.")
    if sheet.height * sheet.width > MAX_SHEET_CELLS:
        raise TooLarge(f"A sheet can't have more than {MAX_SHEET_CELLS:,} cells. Save it as CSV.")
    try:
        markup = xlsx_markup(path, sheet.name)
        merged = ods_merged_ranges(path, sheet.name) if is_ods else sheet.merged_cell_ranges
    except (ParseError, KeyError, ValueError, StopIteration, zipfile.BadZipFile, zlib.error):
        raise FileError(_DAMAGED) from None
    rows, done = _with_merged_cells_filled(_texts(sheet, markup), merged), 0
    while taken := list(islice(rows, max(_CELLS_PER_BLOCK // max(sheet.width, 1), 200))):
        job.report("Reading the cases", done, sheet.height)
        formulas = (markup.uncalculated.get(row, ()) for row in range(done, done + len(taken)))
        yield Block.of_rows(taken)._replace(uncalculated=frozenset(chain.from_iterable(formulas)))
        done += len(taken)


def _texts(sheet: CalamineSheet, markup: Markup) -> Iterator[list[str]]:
    """Each row's cells, from the sheet's first row and column on."""
    for index, values in enumerate(sheet.iter_rows() if sheet.height else ()):
        # calamine leaves out the empty columns on the left.
        margin = sheet.total_width + 1 - len(values)
        cells = [""] * margin + list(map(cell_text, values))
        for at in markup.percentages.get(index, ()):
            if margin <= at < len(cells) and type(value := values[at - margin]) in (int, float):
                cells[at] = f"{cast(float, value) * 100:.15g}%"
        for at in markup.uncalculated.get(index, ()):
            cells += [""] * (at + 1 - len(cells))
            cells[at] = UNCALCULATED
        yield cells


def _with_merged_cells_filled(
    rows: Iterator[list[str]], merged: list[tuple[Cell, Cell]]
) -> Iterator[list[str]]:
    starting = defaultdict(list)
    for (top, left), (bottom, right) in merged:
        starting[top].append((left, right, bottom))
    active: list[tuple[int, int, int, str]] = []
    for index, cells in enumerate(rows):
        for left, right, bottom in starting.get(index, ()):
            # A title or a note that is merged across the table stays one cell.
            if left < len(cells) and (left == right or len(cells) - cells.count("") > 1):
                active.append((left, min(right + 1, len(cells)), bottom, cells[left]))
        if active:
            for left, end, _, text in active:
                cells[left:end] = [text] * (end - left)
            active = [each for each in active if each[2] > index]
        yield cells


def cell_text(value: object) -> str:
    """A value as a spreadsheet shows it: 1 and not 1.0, 0.3 and not 0.30000000000000004."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return "" if value is None else str(value)


def _opened(path: Path) -> CalamineWorkbook:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(entry.file_size for entry in archive.infolist())
            if unpacked > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES >> 30
                raise TooLarge(f"The workbook unpacks to more than {limit} GB. Save it as CSV.")
        with path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file)
    except (CalamineError, zipfile.BadZipFile):
        raise FileError(_DAMAGED) from None


def _visible(workbook: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def _chosen(workbook: CalamineWorkbook, name: str | None, with_merged_cells: bool) -> CalamineSheet:
    """The named sheet, or else the fullest, since notes and keys are smaller than the data."""
    names = _visible(workbook) if name is None else [name]
    if not names or names[0] not in workbook.sheet_names:
        raise FileError(f"The workbook has no such sheet. It has {', '.join(_visible(workbook))}.")
    try:
        sheets = (
            workbook.get_sheet_by_name(each, load_merged_cells=with_merged_cells) for each in names
        )
        return max(sheets, key=_filled_cells) if len(names) > 1 else next(sheets)
    except CalamineError as error:
        raise FileError(f"A sheet can't be read: {error}. Try saving it as CSV.") from None


def _filled_cells(sheet: CalamineSheet) -> float:
    """An estimate, from the first rows."""
    rows = list(islice(sheet.iter_rows(), ROWS_TO_JUDGE_BY)) if sheet.height else [[]]
    return sum(len(row) - row.count("") for row in rows) * max(sheet.height / len(rows), 1)
