"""Takes cases from a pandas or polars frame, or a dictionary of lists, and imports neither."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from bneditor.errors import ModelError
from bneditor.formats.cases.layout import column_names
from bneditor.formats.cases.limits import require_cases_fit
from bneditor.formats.cases.table import MISSING, Cases, Column
from bneditor.formats.cases.workbooks import cell_text


def cases_of_frame(frame: Any) -> Cases:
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
    names = column_names([str(name).strip() for name, _ in named])
    columns = [_column(series) for _, series in named]
    return Cases(tuple(replace(c, name=name) for c, name in zip(columns, names, strict=True)))


def _column(series: Any) -> Column:
    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        # Numbers and texts in one column. NaN alone differs from itself.
        cells = pa.array([cell_text(cell) if (cell == cell) is True else "" for cell in series])
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if pa.types.is_nested(cells.type):
        raise ModelError("A cell of the cases holds a list or a record, and not one value.")
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    coded = pc.dictionary_encode(cells)
    if pa.types.is_boolean(coded.dictionary.type):
        texts = pc.if_else(coded.dictionary, "True", "False")
    else:
        texts = pc.utf8_trim_whitespace(coded.dictionary.cast(pa.string()))
    return Column.of_texts("", texts, coded.indices.cast(pa.int32()).fill_null(MISSING).to_numpy())
