"""Results as CSV and as JSON data, with their numbers in full."""

import csv
import io
import math
from typing import Any

from bneditor.analysis.results import Result, Table, Value
from bneditor.formats.spreadsheets import inert


def to_csv(*tables: Table) -> str:
    """An empty line comes between tables. No text can be taken for a spreadsheet's formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for place, table in enumerate(tables):
        if place:
            writer.writerow(())
        writer.writerow(inert(column.title) for column in table.columns)
        for row in table.rows:
            writer.writerow(inert(each) if isinstance(each, str) else each for each in row.values)
    return text.getvalue()


def to_data(result: Result) -> dict[str, Any]:
    tables = [
        {
            "title": table.title,
            "columns": [column.title for column in table.columns],
            "rows": [[_for_json(value) for value in row.values] for row in table.rows],
        }
        for table in result.tables
    ]
    return {"title": result.title, "sentence": result.sentence, "tables": tables}


def _for_json(value: Value) -> Value:
    """JSON has no infinite numbers."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
