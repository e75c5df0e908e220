"""Reads and writes Parquet files, a batch of rows at a time."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from bneditor.errors import FileError, TooLarge
from bneditor.formats.cases.frames import headed, typed_column
from bneditor.formats.cases.limits import MAX_UNPACKED_BYTES, require_cases_fit
from bneditor.formats.cases.table import MISSING, Cases, Column
from bneditor.job import Job
from bneditor.text import with_commas

PARQUET_MARK = b"PAR1"
_CELLS_PER_BATCH = 2**22
_PANDAS_INDEX = "__index_level_"


def parquet_cases(path: Path, whole: bool, job: Job) -> Iterator[Cases]:
    """Yield the file's rows in parts. `whole` says that they are all to be held at once."""
    try:
        with path.open("rb") as file:
            layout, schema = parquet.read_metadata(file), parquet.read_schema(file)
            require_cases_fit(layout.num_rows * whole, len(schema))
            groups = map(layout.row_group, range(layout.num_row_groups))
            if any(group.total_byte_size > MAX_UNPACKED_BYTES for group in groups):
                raise TooLarge("A Parquet file's group of rows can't unpack to more than 2 GB.")
            odd = [each.name for each in schema if not _holds_single_values(each.type)]
            names = [n for n in schema.names if n not in odd and not n.startswith(_PANDAS_INDEX)]
            if not names:
                raise FileError("The file has no column of numbers, texts or dates.")
            notices = (f"Skipped, as lists, records or bytes: {with_commas(odd)}.",) * bool(odd)
            # As dictionaries, long texts that repeat are held only once.
            texts = [each.name for each in schema if each.type in (pa.string(), pa.large_string())]
            reader, done = parquet.ParquetFile(file, read_dictionary=texts), 0
            batches = reader.iter_batches(max(_CELLS_PER_BATCH // len(names), 1), columns=names)
            for batch in batches if layout.num_rows else [schema.empty_table().select(names)]:
                job.report("Reading the cases", done, layout.num_rows)
                part = headed(batch.schema.names, list(map(typed_column, batch.columns)))
                yield replace(part, lines=done + 1 + np.arange(len(part)), notices=notices)
                done += len(part)
    except (pa.ArrowException, OSError, ValueError):
        raise FileError("The file looks like Parquet, but is damaged or encrypted.") from None


def parquet_pieces(parts: Iterable[list[Column]]) -> Iterator[bytes]:
    """Yield a file's bytes. Columns keep the types that they came with, and others are text."""
    sink, writer = io.BytesIO(), None
    for columns in parts:
        table = pa.table(list(map(_array, columns)), [column.name for column in columns])
        writer = writer or parquet.ParquetWriter(sink, table.schema)
        writer.write_table(table)
        yield sink.getvalue()
        sink.truncate(sink.seek(0))
    if writer is not None:
        writer.close()
        yield sink.getvalue()


def _holds_single_values(kind: pa.DataType) -> bool:
    is_bytes = "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType)
    return not (is_bytes or pa.types.is_nested(kind))


def _array(column: Column) -> pa.Array:
    values = column.texts if column.numbers is None else pa.array(column.numbers)
    cells = values.take(pa.array(column.codes, mask=column.codes == MISSING))
    return cells if column.stored_as is None else cells.cast(column.stored_as)
