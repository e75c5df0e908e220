"""Reads CSV, TSV and the case files of Netica and Hugin, gzipped or not, a block at a time."""

import csv
import gzip
import io
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa
from clevercsv import Detector
from pyarrow import csv as arrow_csv

from bneditor.errors import FileError
from bneditor.formats.cases.blocks import Block, column_of
from bneditor.formats.cases.limits import MAX_LINE_LENGTH, require_block_fits
from bneditor.formats.cases.table import COUNTS_NAME
from bneditor.formats.encoding import encoding_of
from bneditor.formats.storage import GZIP_MARK, unpacked_pieces
from bneditor.job import Job

BLOCK_LENGTH = 2**23
_SHARE_LENGTH = 2**20
"""What one thread parses at a time."""
_SAMPLE_LINES, _SAMPLE_LENGTH = 30, 2**13
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_EXCEL_HINT = "sep="
_NETICA, _HUGIN = ".cas", ".dat"
_NETICA_MARK = re.compile(r"(.*\n){0,2}// ~.>\[CASE")
_COMMENTS = {
    _NETICA: re.compile(r"(?<!\S)(//.*|/\*(?s:.*?)\*/)"),
    _HUGIN: re.compile(r'^[ \t]*%.*|[ \t]%[ \t]*\w[^",\n]*$', re.M),
}
_HUGIN_COUNTS = re.compile(r"\A(\s*)#(?=[\s,;])")


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'
    escape: str | None = None
    aligned: bool = False
    """Whether any run of spaces and tabs is one separator."""


def delimited_blocks(
    file: io.BufferedReader,
    suffix: str,
    encoding: str | None,
    separator: str | None,
    notices: list[str],
    job: Job,
) -> Iterator[Block]:
    if separator is not None and not (len(separator) == 1 and separator.isascii()):
        raise FileError(f"The separator must be one plain character, not “{separator}”.")
    size, dialect = os.fstat(file.fileno()).st_size, None
    if file.peek(2).startswith(GZIP_MARK):
        packed, size = size, 0
        # Measured first, so that a file that is too large or cut short is refused before any work.
        for piece in unpacked_pieces(file, packed):
            job.report("Unpacking the cases", file.tell(), packed)
            size += len(piece)
        file.seek(0)
        file = cast(io.BufferedReader, gzip.GzipFile(fileobj=file))
    if encoding is None:
        encoding, guess = encoding_of(file)
        notices += guess
    try:
        with io.TextIOWrapper(file, encoding) as stream:
            while text := _whole_rows(stream):
                job.report("Reading the cases", file.tell(), size)
                if "\0" in text:
                    raise FileError("The file holds NUL characters: it is damaged, or isn't text.")
                if dialect is None:
                    text = text.removeprefix("\ufeff")
                    suffix = _NETICA if _NETICA_MARK.match(text) else suffix.lower()
                if suffix in _COMMENTS:
                    text = _COMMENTS[suffix].sub(lambda found: "\n" * found[0].count("\n"), text)
                if dialect is None:
                    if suffix == _HUGIN:
                        text = _HUGIN_COUNTS.sub(rf"\1{COUNTS_NAME}", text)
                    dialect = Dialect(separator) if separator else _dialect_of(text, suffix)
                    if text.startswith(_EXCEL_HINT):
                        text = text[len(text.partition("\n")[0]) :]
                yield _parsed(text, dialect)
    except (UnicodeError, LookupError):
        raise FileError(
            f"The file isn't text in {encoding} throughout. Save it as CSV in UTF-8."
        ) from None
    except csv.Error as error:
        raise FileError(f"A cell is too long, or a quote is never closed: {error}.") from None


def _whole_rows(stream: io.TextIOWrapper) -> str:
    text = stream.read(BLOCK_LENGTH)
    rest = [stream.readline(MAX_LINE_LENGTH)]
    if len(rest[0]) == MAX_LINE_LENGTH:
        raise FileError(f"A line is longer than the limit of {MAX_LINE_LENGTH:,} characters.")
    # A quoted cell may run over several lines. A lone inch sign must not swallow the file.
    quotes, room = _occurrences(text, '"') + rest[0].count('"'), MAX_LINE_LENGTH
    while quotes % 2 and room > 0 and rest[-1]:
        rest.append(stream.readline(MAX_LINE_LENGTH))
        quotes, room = quotes + rest[-1].count('"'), room - len(rest[-1])
    text += "".join(rest)
    return text if text.endswith("\n") or not text else f"{text}\n"


def _occurrences(text: str, sign: str) -> int:
    """Looking is ten times as quick as counting, and most files have no quotes."""
    return text.count(sign) if sign in text else 0


def _dialect_of(text: str, suffix: str) -> Dialect:
    lines = [line for line in text[:_SAMPLE_LENGTH].split("\n")[:_SAMPLE_LINES] if line.strip()]
    if lines and lines[0].startswith(_EXCEL_HINT) and (hint := lines[0][len(_EXCEL_HINT) :][:1]):
        return Dialect(hint if hint in _SEPARATORS else ",")
    sample = "\n".join(lines)
    if suffix in _COMMENTS and lines and not re.search("[,;|]", lines[0]):
        aligned = Dialect(" ", aligned=True)
        even = len({len(row) for row in _rows(sample, aligned)}) == 1
        if even or (suffix == _NETICA and "\t" not in lines[0]):
            return aligned
    found = Detector().detect(sample, delimiters=_SEPARATORS) if lines else None
    if found and found.delimiter:
        # It takes any sign before a quote for an escape, and apostrophes for quotes.
        quote = "'" if found.quotechar == "'" and '"' not in sample else '"'
        escapes = found.escapechar == "\\" and re.search(r'\\"\w', sample)
        dialect = Dialect(found.delimiter, quote, "\\" if escapes else None)
        if sum(len(row) > 1 for row in _rows(sample, dialect)) > 1:
            return dialect
    # Spaces are as likely to lie within the cells of a single column, unless the rows agree.
    for separator in f"{_SEPARATORS} ":
        first, *rest = [len(row) for row in _rows(sample, Dialect(separator))] or [0]
        if first > 1 and len(set(rest)) <= 1 and set(rest) <= {first, first + 1}:
            return Dialect(separator)
    return Dialect(_NO_SEPARATOR)


def _parsed(text: str, dialect: Dialect) -> Block:
    block = _parsed_if_regular(text, dialect) or Block.of_rows(_rows(text, dialect))
    if _occurrences(text, dialect.quote) % 2:
        last = block.columns[max(block.lengths[-1] - 1, 0)].text(-1)
        if "\n" in last and not text.rstrip().endswith(dialect.quote):
            start = last.partition("\n")[0][:40]
            raise FileError(f"The quote before “{start}” is never closed.")
    return block


def _parsed_if_regular(text: str, dialect: Dialect) -> Block | None:
    """Arrow is ten times as quick as `csv`, but takes only rows of one length, without padding."""
    separator, quote, escape, _ = dialect
    if separator == " " or (quote in text and f"{separator} {quote}" in text):
        return None
    width = len(next(csv.reader([text[: text.find("\n")]], delimiter=separator, quotechar=quote)))
    require_block_fits(text.count("\n"), width)
    names, data = [str(index) for index in range(width or 1)], text.encode()
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(column_names=names, block_size=_SHARE_LENGTH),
            arrow_csv.ParseOptions(
                delimiter=separator,
                quote_char=quote,
                escape_char=escape or False,
                newlines_in_values=bool(escape) or quote in text,
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    with ThreadPoolExecutor(min(pa.cpu_count(), 1 + len(data) // _SHARE_LENGTH)) as pool:
        columns = list(pool.map(lambda cells: column_of(cells.combine_chunks()), table.columns))
    return Block(columns, np.full(len(table), len(columns)))


def _rows(text: str, dialect: Dialect) -> list[list[str]]:
    if dialect.aligned:
        text = re.sub(r" +$", "", text.replace("\t", " "), flags=re.M)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=True,
    )
    return list(reader)
