"""Reading cases, whole or in a stream. Every cell is read as text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bneditor.errors import FileError, ModelError, TooLarge
from bneditor.formats.cases.case_rows import RowChoices, cases_in
from bneditor.formats.cases.delimited import delimited_blocks
from bneditor.formats.cases.frames import cases_of_frame
from bneditor.formats.cases.limits import MAX_TEXT_BYTES, require_cases_fit
from bneditor.formats.cases.parquet import PARQUET_MARK, parquet_cases
from bneditor.formats.cases.statistics_files import PACKAGES, statistics_cases
from bneditor.formats.cases.table import Cases, Column
from bneditor.formats.cases.workbooks import is_workbook, workbook_blocks
from bneditor.job import Job

CaseSource = Cases | str | PathLike[str] | Any
"""Cases, a file's path, a pandas or polars frame, or a dictionary of lists."""


def read_cases(
    source: CaseSource,
    *,
    header: bool | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    skip_rows: Iterable[int] = (),
    keep_rows: Iterable[int] = (),
    ask: bool = True,
    job: Job | None = None,
) -> Cases:
    """Read a file of any known format, or a frame. What isn't given is found from the content.

    `skip_rows` are never cases, and `keep_rows` are never skipped. They are numbered from 1, as a
    spreadsheet shows them. A row that may or may not be a case raises `FileError`. Without `ask`
    it is among the result's `skipped` rows instead, with its `doubt`.
    """
    if not isinstance(source, str | PathLike):
        if list(skip_rows):
            raise ModelError("Only a file's rows can be skipped. Drop a frame's beforehand.")
        return source if isinstance(source, Cases) else cases_of_frame(source)
    job = job or Job()
    parts = stream_cases(
        source,
        header=header,
        sheet=sheet,
        separator=separator,
        encoding=encoding,
        skip_rows=skip_rows,
        keep_rows=keep_rows,
        ask=ask,
        whole=True,
        job=job,
    )
    pieces: list[list[Column]] = []
    lines, rows, text_bytes = [], 0, 0
    for part in parts:
        rows += len(part)
        text_bytes += sum(column.texts.nbytes for column in part.columns)
        require_cases_fit(rows, len(part.columns))
        if text_bytes > MAX_TEXT_BYTES:
            raise TooLarge("A table of cases can't hold more than 2 GB of different texts.")
        pieces = pieces or [[] for _ in part.columns]
        for pile, column in zip(pieces, part.columns, strict=True):
            pile.append(column)
        lines.append(np.asarray(part.lines))
    columns = []
    for index, pile in enumerate(pieces):
        job.report("Joining the columns", index, len(pieces))
        columns.append(Column.joined(pile))
        pile.clear()
    return replace(part, columns=tuple(columns), lines=np.concatenate(lines))


def stream_cases(
    path: str | PathLike[str],
    *,
    header: bool | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    skip_rows: Iterable[int] = (),
    keep_rows: Iterable[int] = (),
    ask: bool = True,
    whole: bool = False,
    job: Job | None = None,
) -> Iterator[Cases]:
    """Read a file as `read_cases` does, in one or more parts. Each has the notices so far.

    With `whole`, a file that says it is too large to hold is refused at once.
    """
    path, job = Path(path), job or Job()
    choices = RowChoices(header, frozenset(skip_rows), frozenset(keep_rows), ask)
    if both := choices.skip & choices.keep:
        raise ModelError(f"Row {min(both)} can't be both skipped and kept.")
    if min(choices.skip | choices.keep, default=1) < 1:
        raise ModelError("Rows are numbered from 1, as a spreadsheet shows them.")
    notices: list[str] = []
    try:
        with path.open("rb") as file:
            if not file.seekable():
                raise FileError(f"“{path}” can't be read: it isn't an ordinary file.")
            if file.peek(4).startswith(PARQUET_MARK) and file.peek(5)[4:5] < b" ":
                yield from (_without(part, choices) for part in parquet_cases(path, whole, job))
            elif path.suffix.lower() in PACKAGES:
                yield _without(statistics_cases(path, encoding, job), choices)
            elif is_workbook(path):
                yield from cases_in(workbook_blocks(path, sheet, notices, job), choices, notices)
            else:
                suffix = Path(path.name.lower().removesuffix(".gz")).suffix
                blocks = delimited_blocks(file, suffix, encoding, separator, notices, job)
                yield from cases_in(blocks, choices, notices)
    except OSError as error:
        raise FileError(f"“{path}” can't be read: {error.strerror}.") from error


def _without(part: Cases, choices: RowChoices) -> Cases:
    """A file with typed columns has no titles or totals, so only the chosen rows are skipped."""
    assert part.lines is not None
    return part.keeping(~np.isin(part.lines, list(choices.skip)))
