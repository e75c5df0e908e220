"""The sizes past which a table of cases is refused."""

from bneditor.errors import TooLarge

MAX_COLUMNS = 20_000
MAX_CELLS = 2**28
"""Of a table that is held whole. One that is scored in a stream may have any number."""
MAX_TEXT_BYTES = 2**31 - 1
"""Of all the different texts in a table that is held whole."""
MAX_LINE_LENGTH = 2**22
MAX_BLOCK_CELLS = 2**25
"""Of the rows that are parsed at once. Only very uneven rows, once padded, come to so many."""
MAX_SHEET_CELLS = 2**26
MAX_UNPACKED_BYTES = 2**31


def require_cases_fit(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise TooLarge(f"A table of cases can't have more than {MAX_COLUMNS:,} columns.")
    if rows * columns > MAX_CELLS:
        raise TooLarge(f"A table of cases can't have more than {MAX_CELLS:,} cells.")


def require_block_fits(rows: int, columns: int) -> None:
    require_cases_fit(0, columns)
    if rows * columns > MAX_BLOCK_CELLS:
        raise TooLarge(
            f"The rows are too uneven: a few have {columns:,} cells, and most far fewer."
        )
