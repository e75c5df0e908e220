"""Asking for the files that hold cases."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from bneditor.ui.widgets.file_dialogs import choose_existing_file, choose_new_file

TABLE_ENDINGS = (
    *(".csv", ".tsv", ".tab", ".csv.gz", ".tsv.gz", ".parquet", ".cas", ".dat"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
)
_SAVED = {
    "Tables (*.csv *.tsv)": ".csv",
    "Gzipped tables (*.csv.gz *.tsv.gz)": ".csv.gz",
    "Parquet (*.parquet)": ".parquet",
}


def is_table(path: Path) -> bool:
    return path.name.lower().endswith(TABLE_ENDINGS)


def named_after(source: Path, word: str) -> Path:
    """Name a CSV file beside `source`, such as “patients scored.csv”."""
    return source.with_name(f"{Path(source.name.removesuffix('.gz')).stem} {word}.csv")


def choose_table(parent: QWidget, folder: Path, chosen: Callable[[Path], object]) -> None:
    patterns = " ".join(f"*{ending}" for ending in (*TABLE_ENDINGS, ".txt"))
    choose_existing_file(parent, "Open cases", folder, [f"Tables ({patterns})"], chosen)


def choose_table_to_save(
    parent: QWidget, suggested: Path, chosen: Callable[[Path], object]
) -> None:
    choose_new_file(parent, "Save cases", suggested, _SAVED, chosen)
