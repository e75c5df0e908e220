"""Tables of plain numbers for a lesson, in which each number knows the ones that make it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bneditor.teaching.notation import Term
from bneditor.teaching.questions import NumberQuestion
from bneditor.teaching.steps import Arithmetic, Cell, Place, Table
from bneditor.teaching.tables import shown_value
from bneditor.text import utility_text


@dataclass(frozen=True, eq=False)
class Number:
    """With `terms`, it is made as an `Arithmetic` is. Otherwise it may come from `inputs`."""

    value: float
    terms: Sequence[Sequence[Number]] = ()
    divisor: Sequence[Number] = ()
    largest: bool = False
    inputs: Sequence[Number] = ()
    decimals: int | None = None
    """By default it is written with five significant digits."""

    @property
    def sources(self) -> list[Number]:
        return [*(each for term in self.terms for each in term), *self.divisor, *self.inputs]

    def gives_away(self, other: Number) -> bool:
        """Whether it is made from `other`, or is another share of the same whole."""
        is_fellow = bool(self.divisor) and self.divisor == other.divisor
        return self is other or is_fellow or any(each.gives_away(other) for each in self.sources)

    def __str__(self) -> str:
        if self.decimals is not None:
            return utility_text(round(float(self.value), self.decimals), 12)
        # What is left where terms cancel is rounding.
        terms = (abs(math.prod(each.value for each in term)) for term in self.terms)
        noise = 0 if self.divisor or self.largest else 1e-12 * max(terms, default=0)
        return utility_text(float(self.value) if abs(self.value) > noise else 0.0)


class Probability(Number):
    """One that may be all but 0, and then needs no digits."""

    def __str__(self) -> str:
        return "<1e-06" if 0 < self.value < 1e-6 else super().__str__()


Row = Sequence[str | Number]


def total(terms: Iterable[Sequence[Number]]) -> Number:
    """Add up products."""
    listed = list(terms)
    return Number(sum(math.prod(each.value for each in term) for term in listed), listed)


def quotient(top: Number, bottom: Number) -> Number:
    return Number(top.value / bottom.value, [[top]], [bottom])


def difference(first: Number, second: Number, decimals: int | None = None) -> Number:
    """Subtract them as they are written, so that the digits on show agree."""
    gap = shown_value(str(first)) - shown_value(str(second))
    return Number(float(gap), inputs=[first, second], decimals=decimals)


def distance(first: Number, second: Number) -> Number:
    return difference(first, second) if first.value > second.value else difference(second, first)


def split_rows(entries: Sequence[int], most: int) -> tuple[list[int], list[int]]:
    """Split entries into those that get a row each, and those that share the last of `most`."""
    count = len(entries) if len(entries) <= most else most - 1
    return list(entries[:count]), list(entries[count:])


class Grid(NamedTuple):
    """A `Table` whose cells may be `Number`s."""

    title: str
    headings: Sequence[Term]
    rows: Sequence[Row]
    labels: int = 1
    stressed: Iterable[int] = ()
    note: str = ""
    place: Place = Place.LEFT


def written(grids: Sequence[Grid], unknown: Number | None = None) -> list[Table]:
    """Write a step's tables. `unknown`, and all that would give it away, reads "?"."""
    grids = [_without_blank_labels(grid) for grid in grids]
    cells = {
        Cell(table, row, column): number
        for table, grid in enumerate(grids)
        for row, entries in enumerate(grid.rows)
        for column, number in enumerate(entries)
        if isinstance(number, Number) and not (unknown and number.gives_away(unknown))
    }
    homes = {number: cell for cell, number in reversed(cells.items())}

    def found(numbers: Iterable[Number]) -> list[Cell]:
        return [homes[each] for each in numbers]

    sources: list[dict[tuple[int, int], Arithmetic | Sequence[Cell]]] = [{} for _ in grids]
    for cell, number in cells.items():
        if number.sources and all(each in homes for each in number.sources):
            made = Arithmetic([*map(found, number.terms)], found(number.divisor), number.largest)
            sources[cell.table][cell[1:]] = made if number.terms else found(number.inputs)
    return [
        Table(
            grid.title,
            grid.headings,
            [
                [str(each) if isinstance(each, str) or each in homes else "?" for each in row]
                for row in grid.rows
            ],
            grid.labels,
            frozenset(grid.stressed),
            grid.note,
            own,
            grid.place,
        )
        for grid, own in zip(grids, sources, strict=True)
    ]


def _without_blank_labels(grid: Grid) -> Grid:
    if grid.headings[0] or any(row[0] for row in grid.rows):
        return grid
    return grid._replace(headings=grid.headings[1:], rows=[row[1:] for row in grid.rows], labels=0)


def ask(
    prompt: str, number: Number, grids: Sequence[Grid], *slips: tuple[float, str]
) -> NumberQuestion:
    """Ask for a number of these tables. A slip is a usual wrong answer, with what is wrong."""
    working = " + ".join(" × ".join(map(str, term)) for term in number.terms)
    if below := " + ".join(map(str, number.divisor)):
        working += f" / ({below})" if number.divisor[1:] else f" / {below}"
    return NumberQuestion(prompt, number.value, working, slips, tables=written(grids, number))
