"""A table of cases. Each column holds its different texts once, and a small code for each row."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.model.learning_record import LearningRecord
from bneditor.model.variable import Variable

Codes = NDArray[np.signedinteger[Any]]
MISSING = -1
COUNTS_NAME = "NumCases"
"""The heading under which files hold counts. It is Netica's."""
ROW_NAMES = "Row name"
"""The name for a first column without a heading, whose cells all differ."""


def code_type(value_count: int) -> np.dtype[Any]:
    # One to spare, so that adding 1 to every code can't overflow.
    return np.min_scalar_type(-value_count - 1)


def recoded(codes: Codes, lookup: Codes) -> Codes:
    """Each code's entry in `lookup`. What was missing stays so."""
    return np.concatenate([lookup, np.full(1, MISSING, lookup.dtype)]).take(codes)


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    name: str
    written: pa.Array | None
    """Its `texts`, or None to write them from `numbers` only when they are needed."""
    codes: Codes
    """For each row an index in `texts`, or `MISSING`."""
    declared: Variable | None = None
    """Given where the texts are a variable's states, and so need no interpreting."""
    numbers: Floats | None = None
    """Each text's number, if it was written from one. A quantity's column always has them."""
    order: tuple[str, ...] = ()
    """The order that its file gives its texts, as value labels and ordered categories do."""
    stored_as: pa.DataType | None = None
    """The type that its texts were written from, which they get back in a Parquet file."""

    @classmethod
    def of_states(cls, variable: Variable, codes: Codes) -> "Column":
        compact = np.ascontiguousarray(codes, code_type(len(variable.states)))
        return cls(variable.name, pa.array(variable.states, pa.string()), compact, variable)

    @classmethod
    def of_texts(cls, name: str, texts: pa.Array, codes: Codes) -> "Column":
        """From `texts` among which some may be the same. Empty ones are missing."""
        distinct = pc.dictionary_encode(pc.if_else(pc.equal(texts, _EMPTY), _NULL, texts))
        lookup = distinct.indices.fill_null(_MISSING).to_numpy()
        compact = lookup.astype(code_type(len(distinct.dictionary)))
        return cls(name, distinct.dictionary, recoded(codes, compact))

    @classmethod
    def joined(cls, parts: Sequence["Column"]) -> "Column":
        """The rows of all the parts, one after another."""
        if len(parts) == 1:
            return parts[0]
        codes, start = [], 0
        for part in parts:
            lookup = np.arange(start, start + part.size, dtype=np.int32)
            codes.append(recoded(part.codes, lookup))
            start += part.size
        if all(part.written is None for part in parts):
            every = np.concatenate([np.asarray(part.numbers) for part in parts])
            numbers, indices = np.unique(every, return_inverse=True)
            merged = recoded(np.concatenate(codes), indices.astype(code_type(len(numbers))))
            return replace(parts[0], codes=merged, numbers=numbers)
        texts = pa.concat_arrays([part.texts for part in parts])
        whole = cls.of_texts(parts[0].name, texts, np.concatenate(codes))
        return replace(whole, order=parts[0].order, stored_as=parts[0].stored_as)

    @cached_property
    def texts(self) -> pa.Array:
        """Arrow strings, since a column of measurements may have a million different ones."""
        return pa.array(self.numbers).cast(pa.string()) if self.written is None else self.written

    @property
    def size(self) -> int:
        """How many different texts it has."""
        return len(self.texts if self.numbers is None else self.numbers)

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(self.texts.to_pylist())

    @property
    def variable(self) -> Variable:
        return self.declared or Variable(self.name, self.values)

    @property
    def row_numbers(self) -> Floats:
        """For a column that has `numbers`, each row's, or NaN."""
        assert self.numbers is not None
        return np.append(self.numbers, np.nan)[self.codes]

    @property
    def states(self) -> Codes:
        """The codes of a declared column. All a quantity's numbers are in its one state."""
        return np.minimum(self.codes, 0) if self.variable.is_quantity else self.codes

    def keeping(self, kept: NDArray[np.bool_]) -> "Column":
        """With only some of its texts. The rows that had another are missing."""
        if kept.all():
            return Column(self.name, self.texts, self.codes.astype(code_type(len(kept))))
        lookup = np.where(kept, np.cumsum(kept) - 1, MISSING).astype(code_type(int(kept.sum())))
        return replace(
            self,
            written=None if self.written is None else self.written.filter(kept),
            codes=recoded(self.codes, lookup),
            declared=None,
            numbers=None if self.numbers is None else self.numbers[kept],
        )

    def tally(self) -> NDArray[np.intp]:
        """How many rows have each of the texts."""
        return np.bincount(self.codes + 1, minlength=self.size + 1)[1:]

    def text(self, row: int) -> str:
        """Empty where the value is missing."""
        code = int(self.codes[row])
        return "" if code == MISSING else str(self.texts[code].as_py())

    def __repr__(self) -> str:
        return f"<Column {self.name!r} with {len(self.texts):,} values>"


class SkippedRow(NamedTuple):
    """A row of a file that is not taken as a case."""

    line: int
    cells: tuple[str, ...]
    reason: str
    """What it is skipped as, such as "a note"."""
    doubt: str = ""
    """The question for the user, if it may be a case after all."""


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    columns: tuple[Column, ...]
    counts: Floats | None = None
    """How many cases each row stands for, if not one."""
    lines: NDArray[np.int64] | None = None
    """Each row's number in the file that it came from."""
    notices: tuple[str, ...] = ()
    """What was assumed or left out on the way here."""
    first_line: int | None = None
    """The number of the file's row below the headings, even if that row is empty."""
    skipped: tuple[SkippedRow, ...] = ()
    record: LearningRecord | None = None
    """How the columns were made into variables, if they were."""

    @classmethod
    def of_states(
        cls, variables: Sequence[Variable], states: Codes, counts: Floats | None = None
    ) -> "Cases":
        """From a row for each case, with the index of each variable's state or `MISSING`."""
        return cls(tuple(map(Column.of_states, variables, states.T)), counts)

    @cached_property
    def index(self) -> Mapping[str, int]:
        return {column.name: index for index, column in enumerate(self.columns)}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.index)

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(column.variable for column in self.columns)

    @property
    def weights(self) -> Floats:
        return np.ones(len(self)) if self.counts is None else self.counts

    def matrix(self) -> NDArray[np.int16]:
        """The codes of columns that are variables, with a row for each case."""
        return np.ascontiguousarray(np.array([each.states for each in self.columns], np.int16).T)

    def line(self, row: int) -> int:
        """The row's number as the user knows it."""
        return row + 1 if self.lines is None else int(self.lines[row])

    def row(self, row: int) -> dict[str, str]:
        """One case's texts, without those that are missing."""
        return {column.name: text for column in self.columns if (text := column.text(row))}

    def take(self, rows: NDArray[Any] | slice) -> "Cases":
        """Some rows, by their indices or by a mask."""
        return Cases(
            tuple(replace(column, codes=column.codes[rows]) for column in self.columns),
            None if self.counts is None else self.counts[rows],
            None if self.lines is None else self.lines[rows],
            self.notices,
            record=self.record,
        )

    def keeping(self, kept: NDArray[np.bool_]) -> "Cases":
        """Some rows, which keep their numbers, without the texts that only the others had."""
        if kept.all():
            return self
        part = self.take(kept)
        columns = (c if c.declared else c.keeping(c.tally() > 0) for c in part.columns)
        lines = np.flatnonzero(kept) + 1 if part.lines is None else part.lines
        return replace(self, columns=tuple(columns), counts=part.counts, lines=lines)

    def select(self, names: Iterable[str]) -> "Cases":
        return replace(self, columns=tuple(self[name] for name in names))

    def to_dict(self) -> dict[str, list[str | None]]:
        """Each column's texts, with None for gaps: what pandas and polars make a frame from."""
        return {
            column.name: np.array([*column.values, None], object)[column.codes].tolist()
            for column in self.columns
        }

    def __getitem__(self, name: str) -> Column:
        if name not in self.index:
            raise ModelError(f"The cases have no column named “{name}”.")
        return self.columns[self.index[name]]

    def __contains__(self, name: object) -> bool:
        return name in self.index

    def __len__(self) -> int:
        return len(self.columns[0].codes) if self.columns else 0

    def __repr__(self) -> str:
        return f"<Cases: {len(self):,} rows, {len(self.columns):,} columns>"


# Making these anew would take longer than coding a short column.
_EMPTY, _NULL = pa.scalar(""), pa.scalar(None, pa.string())
_MISSING = pa.scalar(MISSING, pa.int32())
