"""How one column is read: its use, and the state that each of its texts stands for."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.editing.paste.headers import Labels
from bneditor.formats.cases.numbers import limits_in, numbers_in
from bneditor.formats.cases.table import MISSING, Column, code_type, recoded
from bneditor.learning.cases.bin_labels import Bin, bin_of
from bneditor.learning.cases.choices import DOUBTFUL_MARKS, MISSING_MARKS, Choices
from bneditor.learning.cases.discretise import Spread
from bneditor.learning.cases.spelling import INITIALS, folded, name_key, truth_of
from bneditor.model.intervals import holds_upper_bound
from bneditor.model.limits import MAX_STATES
from bneditor.model.variable import Variable
from bneditor.text import with_commas

UNKNOWN = -2
_FEW_TEXTS, _MOST_TEXTS_TO_NAME = 50, 2 * MAX_STATES
_ERRORS = ("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
"""A spreadsheet's failed formulas, which are gaps in a CSV file as they are in its workbook."""

_NUMBER_START = re.compile(r"-?(\d|inf)")

Lookup = NDArray[np.int16]


class Use(Enum):
    STATES = "states"
    INTERVALS = "intervals"
    QUANTITY = "quantity"
    COUNTS = "counts"
    LEFT_OUT = "left out"


@dataclass(frozen=True, eq=False)
class ColumnSpec:
    column: Column
    use: Use
    variable: Variable | None = None
    lookup: Lookup | None = None
    """For each of the column's texts: a state's index, `MISSING` or `UNKNOWN`."""
    counts: Floats | None = None
    """For a column of counts, each row's."""
    notices: tuple[str, ...] = ()
    numbers: Floats | None = None
    """For a numeric node, the number of each of the column's texts, or NaN."""
    unseen: tuple[int, ...] = ()
    """The indices of texts that count as missing only because the node has no such state."""

    @cached_property
    def coded(self) -> Column:
        """The column in its variable's states. Unknown values are gaps in it."""
        assert self.variable is not None and self.lookup is not None
        if self.use is Use.QUANTITY:
            column = replace(self.column, numbers=self.numbers, stored_as=None)
            if (self.lookup < 0).any():
                column = column.keeping(self.lookup == 0)
            return replace(column, name=self.variable.name, declared=self.variable)
        if self.column.declared == self.variable and (self.lookup == range(len(self.lookup))).all():
            return self.column
        known = np.maximum(self.lookup, MISSING).astype(code_type(len(self.variable.states)))
        return Column.of_states(self.variable, recoded(self.column.codes, known))

    @property
    def row_numbers(self) -> Floats:
        """For a numeric node, each row's number, or NaN."""
        assert self.numbers is not None
        return np.append(self.numbers, np.nan)[self.column.codes]

    @cached_property
    def unknown_rows(self) -> NDArray[np.intp]:
        if self.counts is not None:
            return np.flatnonzero(~(self.counts >= 0))
        if self.lookup is None or UNKNOWN not in self.lookup:
            return np.empty(0, np.intp)
        return np.flatnonzero(recoded(self.column.codes, self.lookup) == UNKNOWN)

    @property
    def summary(self) -> str:
        if self.variable is None or self.use is Use.QUANTITY:
            return self.use.value
        count = len(self.variable.states)
        return f"{count:,} {self.use.value.removesuffix('s' * (count == 1))}"

    def state_at(self, row: int) -> int | None:
        """The row's entry in `lookup`. None for a valid count, and in a column that is left out."""
        if self.counts is not None:
            return None if self.counts[row] >= 0 else UNKNOWN
        if self.lookup is None:
            return None
        code = self.column.codes[row]
        return MISSING if code == MISSING else int(self.lookup[code])

    def complaint(self, row: int) -> str:
        """Why the row's value is unknown."""
        text, variable = self.column.text(row)[:60], self.variable
        start = f"“{text}” in the column “{self.column.name}” is"
        if variable is None:
            return f"{start} not a count."
        if variable.bounds is None:
            return f"{start} not a state of “{variable.name}”, which has {variable.states_text}."
        if text.startswith(tuple("<>≤≥")) and not variable.is_quantity:
            return f"{start} not within one interval."
        low, high = variable.bounds[0], variable.bounds[-1]
        limits = f" from {low:g} to {high:g}" if np.isfinite([low, high]).any() else ""
        return f"{start} not a number{limits}."


class ColumnProfile:
    """The facts about a column's texts from which its spec is worked out."""

    def __init__(self, column: Column, choices: Choices) -> None:
        self.column, self.choices = column, choices
        self.corrections = choices.states.get(column.name, {})

    @cached_property
    def tally(self) -> NDArray[np.intp]:
        return self.column.tally()

    @cached_property
    def numbers(self) -> Floats:
        return numbers_in(self.column, self.choices.decimal)

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        return limits_in(self.column, self.choices.decimal)

    @cached_property
    def gaps(self) -> NDArray[np.bool_]:
        gaps = self._among([mark.strip().lower() for mark in (*self.choices.missing, *_ERRORS)])
        for text, state in self.corrections.items():
            gaps[self.indices_of(text)] = state is None
        return gaps

    @cached_property
    def doubtful(self) -> NDArray[np.bool_]:
        return self._among([mark.lower() for mark in DOUBTFUL_MARKS]) & ~self.gaps

    @cached_property
    def spread(self) -> Spread:
        return Spread.of(self.numbers, np.where(self.gaps, 0, self.tally))

    def indices_of(self, text: str) -> list[int]:
        index = pc.index(self.column.texts, pa.scalar(text)).as_py()
        return [index] if index >= 0 else []

    def texts(self, chosen: NDArray[np.bool_]) -> list[str]:
        return list(self.column.texts.filter(chosen).to_pylist())

    def _among(self, marks: list[str]) -> NDArray[np.bool_]:
        found = np.zeros(self.column.size, np.bool_)
        may_match = self.column.numbers is None or any(map(_NUMBER_START.match, marks))
        if self.column.declared is None and may_match:
            texts = self.column.texts
            # Most measurements are longer than any mark, and needn't be compared.
            short = pc.utf8_length(texts).to_numpy() <= max(map(len, marks))
            found[short] = np.asarray(pc.is_in(pc.utf8_lower(texts.filter(short)), pa.array(marks)))
        return found


def survey_of(column: Column, choices: Choices) -> ColumnProfile:
    """Survey a column, with its own marks for a gap. A mark that is a number has many spellings."""
    survey, own = ColumnProfile(column, choices), choices.missing_in.get(column.name, ())
    added = [mark for mark in choices.missing if mark not in MISSING_MARKS]
    if not own and not added:
        return survey
    gaps = dict.fromkeys(_spellings(survey, own))
    states = {column.name: {**survey.corrections, **gaps}}
    marks = (*choices.missing, *_spellings(survey, added))
    return ColumnProfile(column, replace(choices, missing=marks, states=states))


def _spellings(survey: ColumnProfile, marks: Collection[str]) -> list[str]:
    """The column's texts that are one of `marks`, or the same number."""
    same = ColumnProfile(survey.column, Choices(missing=tuple(marks))).gaps
    listed = Column("", pa.array(list(marks), pa.string()), np.arange(len(marks)))
    if not np.isnan(numbers := numbers_in(listed, survey.choices.decimal or ".")).all():
        same |= np.isin(survey.numbers, numbers)
    return survey.texts(same)


def spec_for_node(
    profile: ColumnProfile, variable: Variable, notices: tuple[str, ...] = ()
) -> ColumnSpec:
    """Work out which of the variable's states each of a column's texts is."""
    column, numbers = profile.column, None
    if variable.is_quantity:
        return _quantity_spec(profile, variable, notices)
    use = Use.STATES if variable.bounds is None else Use.INTERVALS
    lookup = np.full(len(column.texts), UNKNOWN, np.int16)
    exact = {state: index for index, state in enumerate(variable.states)}
    is_short = len(lookup) <= _MOST_TEXTS_TO_NAME
    if is_short:
        lookup[:] = [exact.get(text, UNKNOWN) for text in column.values]
    if UNKNOWN in lookup:
        lookup[(lookup == UNKNOWN) & profile.gaps] = MISSING
        if variable.bounds is not None:
            numbers = np.where(lookup == UNKNOWN, profile.numbers, np.nan)
            lookup = np.where(lookup == UNKNOWN, _intervals(variable, profile.numbers), lookup)
        _match_loosely(profile, variable, lookup)
        if variable.bounds is not None and UNKNOWN in lookup:
            # A laboratory's <3 is as good as a number, unless a threshold lies below 3.
            lowest, highest = variable.bounds[0], variable.bounds[-1]
            lows, highs = profile.limits
            low = _intervals(variable, np.maximum(lows, lowest))
            high = _intervals(variable, np.minimum(highs, highest))
            lookup = np.where((lookup == UNKNOWN) & (low == high), low, lookup)
        if (doubtful := (lookup == UNKNOWN) & profile.doubtful).any():
            lookup[doubtful] = MISSING
            notices += (f"In “{column.name}”, “{profile.texts(doubtful)[0]}” counts as missing.",)
    for text, state in profile.corrections.items():
        lookup[profile.indices_of(text)] = MISSING if state is None else exact.get(state, UNKNOWN)
        if numbers is not None:
            numbers[profile.indices_of(text)] = np.nan
    return ColumnSpec(column, use, variable, lookup, notices=notices, numbers=numbers)


def without_unseen(spec: ColumnSpec, profile: ColumnProfile) -> ColumnSpec:
    """Where all the states are numbers, as those of a count are, take any other number as a gap."""
    if spec.use is not Use.STATES or spec.variable is None or spec.lookup is None:
        return spec
    unseen = (spec.lookup == UNKNOWN) & ~np.isnan(profile.numbers)
    if not unseen.any() or not all(map(_NUMBER_START.match, spec.variable.states)):
        return spec
    values = with_commas(profile.texts(unseen & (profile.tally > 0)))
    notice = f"In “{spec.column.name}”, numbers that weren't learned from count as missing"
    return replace(
        spec,
        lookup=np.where(unseen, MISSING, spec.lookup).astype(np.int16),
        notices=spec.notices + (f"{notice}: {values}.",) * bool(values),
        unseen=tuple(np.flatnonzero(unseen).tolist()),
    )


def _quantity_spec(
    profile: ColumnProfile, variable: Variable, notices: tuple[str, ...]
) -> ColumnSpec:
    column, numbers = profile.column, profile.numbers
    lookup = np.where(np.isnan(numbers), UNKNOWN, 0).astype(np.int16)
    lookup[profile.gaps] = MISSING
    if UNKNOWN in lookup and (doubtful := profile.doubtful).any():
        lookup[doubtful] = MISSING
        notices += (f"In “{column.name}”, “{profile.texts(doubtful)[0]}” counts as missing.",)
    numbers = np.where(lookup == 0, numbers, np.nan)
    return ColumnSpec(column, Use.QUANTITY, variable, lookup, notices=notices, numbers=numbers)


def _intervals(variable: Variable, numbers: Floats) -> Lookup:
    """Do as `Variable.interval_of` does, for many numbers at once."""
    assert variable.bounds is not None
    low, *inner, high = variable.bounds
    closed = [holds_upper_bound(*pair) for pair in pairwise(variable.states)]
    states = np.searchsorted(np.where(closed, np.nextafter(inner, np.inf), inner), numbers, "right")
    return np.where((numbers >= low) & (numbers <= high), states, UNKNOWN).astype(np.int16)


def _match_loosely(profile: ColumnProfile, variable: Variable, lookup: Lookup) -> None:
    unknown = lookup == UNKNOWN
    if unknown.sum() > _FEW_TEXTS and not any(map(str.isdigit, "".join(variable.states))):
        unknown &= np.isnan(profile.numbers)  # Measurements name no such state.
    indices = np.flatnonzero(unknown)[:_MOST_TEXTS_TO_NAME]
    labels = Labels(variable)
    truths = [truth_of(state) for state in variable.states]
    keys = [_word_key(state) for state in variable.states]
    bins = [bin_of(state, profile.choices.decimal) for state in variable.states]
    for index, text in zip(indices, profile.column.texts.take(indices).to_pylist(), strict=True):
        state = labels.state(text)
        if state is None and truth_of(text) is not None and set(truths) == {True, False}:
            state = truths.index(truth_of(text)) if len(truths) == 2 else None
        if state is None and keys.count(word := INITIALS.get(folded(text), "?")) == 1:
            state = keys.index(word)
        if state is None and (key := _word_key(text)) and keys.count(key) == 1:
            state = keys.index(key)
        if state is None and text[0] in "<>≤≥":
            # Whether the end is included matters here, so only the spaces may differ.
            unspaced = [each.replace(" ", "") for each in variable.states]
            state = unspaced.index(same) if (same := text.replace(" ", "")) in unspaced else None
        elif state is None and (found := bin_of(text, profile.choices.decimal)):
            state = _state_holding(found, variable, bins)
        lookup[index] = UNKNOWN if state is None else state


def _state_holding(found: Bin, variable: Variable, bins: list[Bin | None]) -> int | None:
    """The state that names the same range, or the one interval that holds it."""
    if found.low == found.high:
        return None
    same = [index for index, each in enumerate(bins) if each and each[:3] == found[:3]]
    if len(same) == 1:
        return same[0]
    if variable.bounds is None or found.unit:
        return None
    holding = (
        index
        for index, (low, high) in enumerate(pairwise(variable.bounds))
        if low <= found.low and found.high <= high
    )
    return next(holding, None)


def _word_key(text: str) -> str:
    """Joins `non-smoker` and `NonSmoker`. Next to a digit, a point or a dash means something."""
    return "" if any(map(str.isdigit, text)) or text.endswith("-") else name_key(text)
