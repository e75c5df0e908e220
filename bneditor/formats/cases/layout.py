"""Finds where a table starts among a file's first rows, and whether it has headings."""

import re
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from bneditor.model.variable import made_unique

Row = tuple[str, ...]

ROWS_TO_JUDGE_BY = 100
_FULL_ENOUGH = 0.6
_NUMBER = re.compile(r"[-+−]?[0-9.,]*[0-9]([eE][-+]?[0-9]+)?%?")


class Layout(NamedTuple):
    start: int
    """The table's first row. Any above it are a title."""
    has_header: bool


def find_layout(rows: Sequence[Row], header: bool | None) -> Layout | None:
    """None if every row is empty."""
    filled = [place for place, row in enumerate(rows) if any(row)]
    if not filled:
        return None
    places = _from_first_full_row(rows, filled)
    while len(places) > 1 and _is_title(rows, places):
        places = places[1:]
    first, *below = (rows[place] for place in places)
    if header is None:
        header = _counts_columns(first) or _share_like_data(first, below) <= 0.5
    return Layout(places[0], header)


def column_names(headings: Sequence[str]) -> tuple[str, ...]:
    """A heading that is wrapped over lines, empty or given twice still makes a name."""
    named = [" ".join(text.split()) or f"Column {at}" for at, text in enumerate(headings, 1)]
    return made_unique(named)


def _from_first_full_row(rows: Sequence[Row], filled: list[int]) -> list[int]:
    # The first column doesn't count: a title fills it, and the heading of row numbers doesn't.
    first = min(next(at for at, cell in enumerate(rows[place]) if cell) for place in filled)
    fullness = [_fullness(rows[place][first + 1 :]) for place in filled]
    enough = max(int(_FULL_ENOUGH * median(fullness)), 1)
    return filled[next((at for at, count in enumerate(fullness) if count >= enough), 0) :]


def _is_title(rows: Sequence[Row], places: list[int]) -> bool:
    """Whether the row after the first makes the better header."""
    first, second, *below = (rows[place] for place in places)
    set_apart = places[1] > places[0] + 1 and len(below) > 2
    return (
        (set_apart or _fullness(second) > _fullness(first))
        and _share_like_data(first, [second, *below]) <= 0.5
        and not any(map(_NUMBER.fullmatch, second))
        and _share_like_data(second, below) == 0
        and any(_share_like_data(row, below[at + 1 :]) > 0.5 for at, row in enumerate(below[:5]))
    )


def _share_like_data(row: Row, below: Sequence[Row]) -> float:
    """Of the row's cells, those that come again in their column, or are numbers above numbers."""
    # Files that were joined end to end repeat their header, which doesn't make it data.
    others = [other for other in below if other != row] or below
    alike = sum(
        cell in column or bool(_NUMBER.fullmatch(cell) and any(map(_NUMBER.fullmatch, column)))
        for cell, column in zip(row, zip(*others, strict=True), strict=False)
        if cell
    )
    return alike / _fullness(row)


def _counts_columns(row: Row) -> bool:
    """As pandas heads columns that have no names."""
    cells = [cell for cell in row if cell]
    numbers = [str(number) for number in range(len(cells) + 1)]
    return len(cells) > 2 and cells in (numbers[:-1], numbers[1:])


def _fullness(row: Row) -> int:
    return len(row) - row.count("")
