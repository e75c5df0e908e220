"""Reads the data files of SPSS, Stata and SAS, with their value labels, through pyreadstat."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from bneditor.errors import FileError, TooLarge
from bneditor.formats.cases.frames import headed, typed_column
from bneditor.formats.cases.limits import MAX_SHEET_CELLS, require_cases_fit
from bneditor.formats.cases.table import Cases, Column
from bneditor.formats.cases.workbooks import cell_text
from bneditor.job import Job

PACKAGES = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
"""By a file's ending, the program that writes it and pyreadstat's reader."""
_MOST_UNLABELLED = 12
"""With more values than these that have no label, a column holds measurements."""


def statistics_cases(path: Path, encoding: str | None, job: Job) -> Cases:
    """Read a file whole. Declared missing values are gaps, and labels replace their codes."""
    job.report("Reading the cases")
    series, described, labels = _read(path, encoding)
    columns, notices = [], []
    for index, name in enumerate(described.column_names):
        job.report("Reading the cases", index, len(described.column_names))
        cells = series.pop(name)
        if described.readstat_variable_types[name] == "float":
            cells = pa.array(cells, pa.float32(), from_pandas=True)
        column = typed_column(cells)
        own = labels.get(described.variable_to_label.get(name), {})
        named = {cell_text(code): str(label).strip() for code, label in own.items()}
        named = {code: label for code, label in named.items() if label}
        values = _values(column) if named else []
        labelled = [value for value in values if value in named]
        if len(values) - len(labelled) > _MOST_UNLABELLED and column.numbers is not None:
            notices += [
                f"In “{name}”, {code} is labelled “{named[code]}”, but is read as a number."
                for code in labelled
            ]
        elif labelled:
            column = _labelled(column, named)
        columns.append(column)
    cases = headed(described.column_names, columns)
    return replace(cases, lines=1 + np.arange(len(cases)), notices=tuple(notices))


def _read(path: Path, encoding: str | None) -> tuple[dict[str, Any], Any, dict[str, Any]]:
    """Give the columns, their description, and the sets of value labels."""
    program, reader = PACKAGES[path.suffix.lower()]
    try:
        import pyreadstat
    except ImportError:
        raise FileError(
            f"{program} files are read by pyreadstat, which isn't installed. "
            'Run pip install "bneditor[readstat]", or save the table as CSV.'
        ) from None
    read, options = getattr(pyreadstat, reader), {"output_format": "dict"}
    options |= {"encoding": encoding} if encoding and reader != "read_por" else {}
    too_large = f"A file from {program} can't have over {MAX_SHEET_CELLS:,} cells. Save it as CSV."
    try:
        described = read(path, metadataonly=True, **options)[1]
        require_cases_fit(0, described.number_columns)
        most = MAX_SHEET_CELLS // max(described.number_columns, 1)
        if (described.number_rows or 0) > most:
            raise TooLarge(too_large)
        # Some files don't say how many rows they have.
        series, described = read(
            path, row_limit=0 if described.number_rows else most + 1, **options
        )
        labels = dict(described.value_labels)
        # SAS keeps its labels in a file of their own.
        catalogues = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        for catalogue in [each for each in catalogues if program == "SAS" and each.is_file()][:1]:
            labels = pyreadstat.read_sas7bcat(catalogue, output_format="dict")[1].value_labels
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
    ) as error:
        raise FileError(f"It isn't a sound {program} file: {str(error).rstrip('.')}.") from None
    if not series:
        raise FileError("The file is empty.")
    if (described.number_rows or 0) > most:
        raise TooLarge(too_large)
    return series, described, labels


def _values(column: Column) -> list[str]:
    return list(
        column.values if column.numbers is None else map(cell_text, column.numbers.tolist())
    )


def _labelled(column: Column, labels: Mapping[str, str]) -> Column:
    """Give the column its labels. They come in the order of their codes, if those are numbers."""
    texts = [labels.get(value, value) for value in _values(column)]
    ranks = column.numbers
    if ranks is None and column.stored_as is not None:
        ranks = column.texts.cast(pa.float64()).to_numpy()
    order = () if ranks is None else tuple(texts[index] for index in np.argsort(ranks))
    return replace(Column.of_texts("", pa.array(texts, pa.string()), column.codes), order=order)
