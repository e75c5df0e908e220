"""Writes cases as Parquet, or as CSV that is safe in a spreadsheet and reads back the same."""

import codecs
import gzip
from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bneditor.arrays import Floats
from bneditor.errors import FileError
from bneditor.formats.cases.parquet import parquet_pieces
from bneditor.formats.cases.table import COUNTS_NAME, MISSING, Cases, Codes, Column
from bneditor.formats.spreadsheets import FORMULA_START
from bneditor.formats.storage import write_atomically
from bneditor.job import Job
from bneditor.model.variable import Variable

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": ","}
_CELLS_PER_PIECE, _CELLS_PER_TEXT = 2**21, 2**20
_MOST_COMBINATIONS = 2048
_GAP = pa.array([""])
_PLAIN_NUMBER = r"^[-+]?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?$"
# Whatever a reader might take for a separator or a quote.
_NEEDS_QUOTES = "[,;|\t\r\n\"' ]"
_BLANK_CASE = "?"
"""Readers skip an empty row, so a case of which nothing is known says so."""


def write_cases(cases: Cases, path: str | PathLike[str], job: Job | None = None) -> None:
    """Save as CSV or TSV, gzipped or not, or as Parquet, by the extension."""
    job = job or Job()

    def parts() -> Iterator[Cases]:
        step = max(_CELLS_PER_PIECE // max(len(cases.columns), 1), 1)
        for start in range(0, max(len(cases), 1), step):
            job.report("Writing the cases", start, len(cases))
            yield cases.take(slice(start, start + step))

    write_stream(parts(), path)


def write_stream(parts: Iterable[Cases], path: str | PathLike[str]) -> None:
    """Parts with the same columns, one after another. If one fails, an older file stays whole."""
    path = Path(path)
    name, tables = path.name.lower(), map(_columns, parts)
    if name.endswith(".parquet"):
        pieces = parquet_pieces(tables)
    elif separator := _SEPARATORS.get(Path(name.removesuffix(".gz")).suffix):
        pieces = _pieces(tables, separator)
    else:
        raise FileError(
            f"“{path}” can't be saved: end its name in .csv or .tsv, perhaps with .gz, "
            "or in .parquet."
        )
    if name.endswith(".gz"):
        pieces = (gzip.compress(piece, 6, mtime=0) for piece in pieces)
    write_atomically(path, pieces)


def require_other_file(source: str | PathLike[str], destination: str | PathLike[str]) -> None:
    if Path(destination).exists() and Path(source).exists() and Path(destination).samefile(source):
        raise FileError("The result would replace the cases that it comes from. Give another name.")


def number_column(name: str, numbers: Floats) -> Column:
    """Each number as the shortest text that reads back the same. NaN is missing."""
    coded = pc.dictionary_encode(pa.array(numbers + 0.0, mask=np.isnan(numbers)))
    known = coded.dictionary.to_numpy()
    order = np.argsort(known)
    ranks = np.full(len(known) + 1, MISSING, np.int32)
    ranks[order] = np.arange(len(known))
    return Column(name, None, ranks[coded.indices.fill_null(MISSING)], numbers=known[order])


def quantity_column(variable: Variable, numbers: Floats) -> Column:
    return replace(number_column(variable.name, numbers), declared=variable)


def _columns(part: Cases) -> list[Column]:
    if not part.columns:
        raise FileError("There are no columns to save.")
    counts = [] if part.counts is None else [number_column(COUNTS_NAME, part.counts)]
    return [*part.columns, *counts]


def _pieces(parts: Iterable[list[Column]], separator: str) -> Iterator[bytes]:
    for number, columns in enumerate(piece for part in parts for piece in _in_pieces(part)):
        text = _rows_text(columns, separator)
        if not number:
            names = _escaped(pa.array([column.name for column in columns])).to_pylist()
            text = f"{separator.join(names)}\n".encode() + text
            # Excel needs the mark to see UTF-8, and other programs are better off without it.
            text = text if text.isascii() else codecs.BOM_UTF8 + text
        yield text


def _in_pieces(columns: list[Column]) -> Iterator[list[Column]]:
    """A piece's text is held several times over on its way out."""
    step = max(_CELLS_PER_TEXT // len(columns), 1)
    for start in range(0, max(len(columns[0].codes), 1), step):
        yield [
            replace(each, written=each.texts, codes=each.codes[start : start + step])
            for each in columns
        ]


def _rows_text(columns: list[Column], separator: str) -> bytes:
    cells = [texts.take(codes) for texts, codes in _runs(columns, separator)]
    blank = np.logical_and.reduce([column.codes == MISSING for column in columns])
    if blank.any():
        cells[0] = pc.if_else(
            blank, pc.binary_join_element_wise(_BLANK_CASE, cells[0], ""), cells[0]
        )
    rows = pc.binary_join_element_wise(*cells, separator)
    text = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")[0]
    return bytes(text.as_buffer()) + b"\n" if len(rows) else b""


def _runs(columns: list[Column], separator: str) -> list[tuple[pa.Array, Codes]]:
    """Texts, and each row's index among them. Neighbours with few values are joined in advance,
    since the time goes by the number of pieces in a row.
    """
    runs: list[tuple[pa.Array, Codes]] = []
    for column in columns:
        if len(column.texts) > len(column.codes):
            column = column.keeping(column.tally() > 0)
        texts = pa.concat_arrays([_GAP, _escaped(column.texts)])
        codes = column.codes.astype(np.int32) + 1
        if runs and len(runs[-1][0]) * len(texts) <= _MOST_COMBINATIONS:
            before, their_codes = runs.pop()
            left, right = np.divmod(np.arange(len(before) * len(texts)), len(texts))
            codes += their_codes * len(texts)
            texts = pc.binary_join_element_wise(before.take(left), texts.take(right), separator)
        runs.append((texts, codes))
    return runs


def _escaped(texts: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(texts, f"^{FORMULA_START}|{_NEEDS_QUOTES}")
    if not pc.any(risky).as_py():
        return texts
    runs = pc.and_not(
        pc.match_substring_regex(texts, f"^{FORMULA_START}"),
        pc.match_substring_regex(texts, _PLAIN_NUMBER),
    )
    texts = pc.if_else(runs, pc.binary_join_element_wise("'", texts, ""), texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, _NEEDS_QUOTES), quoted, texts)
