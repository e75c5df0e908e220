"""Cases from columns that have types: those of data frames, Parquet and statistics packages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bneditor.errors import ModelError
from bneditor.formats.cases.layout import column_names
from bneditor.formats.cases.limits import require_cases_fit
from bneditor.formats.cases.table import MISSING, Cases, Column, code_type
from bneditor.formats.cases.workbooks import cell_text

_TICKS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
"""In a second, which is what durations are read in."""


def cases_of_frame(frame: Any) -> Cases:
    """Take a pandas or polars frame, or a dictionary of lists, without importing either."""
    if isinstance(frame, Mapping) or hasattr(frame, "iloc"):
        named = list(frame.items())
    elif hasattr(frame, "get_columns"):
        named = [(series.name, series.to_arrow()) for series in frame.get_columns()]
    else:
        raise ModelError("Cases come from a file, a pandas or polars frame, or a dict of lists.")
    lengths = {len(series) for _, series in named}
    if len(lengths) != 1:
        raise ModelError("The cases need at least one column, and all columns the same length.")
    require_cases_fit(lengths.pop(), len(named))
    return headed([str(name) for name, _ in named], [typed_column(series) for _, series in named])


def headed(headings: Sequence[str], columns: Sequence[Column]) -> Cases:
    names = column_names([heading.strip() for heading in headings])
    return Cases(tuple(replace(c, name=name) for c, name in zip(columns, names, strict=True)))


def typed_column(series: Any) -> Column:
    """Code a series, a list or an Arrow array. Ordered categories keep their order."""
    is_arrow = isinstance(series, pa.Array | pa.ChunkedArray)
    try:
        return _coded(series if is_arrow else pa.array(series, from_pandas=True))
    except (pa.ArrowException, TypeError, OverflowError):
        # Such as numbers among texts, or intervals. They are read as they print.
        if hasattr(series, "cat"):
            return _coded(pa.array(series.map(cell_text, na_action="ignore"), from_pandas=True))
        cells = series.to_pylist() if is_arrow else series
        return _coded(pa.array(list(map(_text_of, cells)), pa.string()))


def _text_of(cell: object) -> str:
    # NaN differs from itself, and pandas' NA won't say whether it does.
    return cell_text(cell) if isinstance(same := cell == cell, bool | np.bool_) and same else ""


def _coded(cells: pa.Array | pa.ChunkedArray) -> Column:
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    kind = cells.type
    if pa.types.is_nested(kind):
        raise ModelError("A cell of the cases holds a list or a record, and not one value.")
    if pa.types.is_float16(kind) or pa.types.is_float32(kind) or pa.types.is_decimal(kind):
        # By way of text, so that 0.1 stays on a threshold of 0.1.
        cells = cells.cast(pa.string()).cast(pa.float64())
    if pa.types.is_duration(kind):
        cells = pc.divide(cells.cast(pa.int64()).cast(pa.float64(), safe=False), _TICKS[kind.unit])
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    coded = pc.dictionary_encode(cells)
    codes, values = coded.indices.cast(pa.int32()).fill_null(MISSING).to_numpy(), coded.dictionary
    if pa.types.is_float64(cells.type):
        return Column("", None, codes.astype(code_type(len(values))), numbers=values.to_numpy())
    if pa.types.is_boolean(values.type):
        texts = pc.if_else(values, "True", "False")
    else:
        texts = pc.utf8_trim_whitespace(values.cast(pa.string()))
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        # The same moment reads the same, however finely it was stored.
        texts = pc.replace_substring_regex(texts, r"( 00:00:00)(\.0+)?$|\.0+([Z+-]|$)", r"\3")
    is_exact = pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_date32(kind)
    return replace(
        Column.of_texts("", texts, codes),
        order=tuple(texts.to_pylist()) if coded.type.ordered else (),
        stored_as=kind if is_exact else None,
    )
