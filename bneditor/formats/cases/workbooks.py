"""Reads a sheet of an Excel or OpenDocument workbook, a block at a time."""

import datetime
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bneditor.errors import FileError, TooLarge
from bneditor.formats.cases.blocks import Block
from bneditor.formats.cases.limits import MAX_SHEET_CELLS, MAX_UNPACKED_WORKBOOK_BYTES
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
    sheet = _chosen(workbook, name)
    if name is None and len(workbook.sheet_names) > 1:
        notices.append(f"The workbook has several sheets. “{sheet.name}” was read.")
    if sheet.height * sheet.width > MAX_SHEET_CELLS:
        raise TooLarge(f"A sheet can't have more than {MAX_SHEET_CELLS:,} cells. Save it as CSV.")
    rows, done = iter(sheet.iter_rows() if sheet.height else ()), 0
    while taken := list(islice(rows, max(_CELLS_PER_BLOCK // max(sheet.width, 1), 200))):
        job.report("Reading the cases", done, sheet.height)
        done += len(taken)
        yield Block.of_rows([list(map(cell_text, row)) for row in taken])


def cell_text(value: object) -> str:
    """As a spreadsheet shows it: 1 and not 1.0, 0.3 and not 0.30000000000000004."""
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
            if unpacked > MAX_UNPACKED_WORKBOOK_BYTES:
                limit = MAX_UNPACKED_WORKBOOK_BYTES >> 30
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


def _chosen(workbook: CalamineWorkbook, name: str | None) -> CalamineSheet:
    """Without a name, the sheet with the most cells: notes and keys are smaller than the data."""
    names = _visible(workbook) if name is None else [name]
    if not names or names[0] not in workbook.sheet_names:
        raise FileError(f"The workbook has no such sheet. It has {', '.join(_visible(workbook))}.")
    try:
        sheets = (workbook.get_sheet_by_name(each, load_merged_cells=False) for each in names)
        return max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except CalamineError as error:
        raise FileError(f"A sheet can't be read: {error}. Try saving it as CSV.") from None
