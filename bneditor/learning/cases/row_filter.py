"""Picks the rows of a table by a formula, such as `Age >= 18 and Site != "pilot"`."""

import operator
from collections.abc import Callable
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import FileError, ModelError
from bneditor.formats.cases.table import Cases
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.column_spec import ColumnProfile, survey_of
from bneditor.learning.cases.oddities import ISO_DATE
from bneditor.learning.cases.spelling import merged_spellings, name_key
from bneditor.model.rules.formula.expression import Call, Number, Parent, Tree, is_random, value_of
from bneditor.model.rules.formula.parser import Token, parse, tokens, written_name
from bneditor.model.rules.formula.scales import point_scale
from bneditor.model.variable import Variable
from bneditor.text import counted

_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRROR = str.maketrans("<>", "><")
_LOGICAL = (*_COMPARISONS, "and", "or", "not", "if")


class AbsentColumn(ModelError):
    """A filter names a column that the table lacks."""


def passing_rows(table: Cases, choices: Choices) -> tuple[NDArray[np.bool_], tuple[str, ...]]:
    """Mark the rows for which `choices.where` is true, and say how many that leaves out."""
    if not choices.where:
        return np.ones(len(table), np.bool_), ()
    found = _Filter(table, choices)
    # A laboratory's <3 counts where both ends of its range give the same answer.
    low, high = found.answers(0), found.answers(1)
    passing, unsettled = (low == 1) & (high == 1), int((low != high).sum())
    said = f"The filter {choices.where} keeps {passing.sum():,} of {counted(len(table), 'row')}."
    if unsettled:
        said += f" It leaves out {unsettled:,} that a missing or inexact value leaves open."
    return passing, (said, *found.notices)


class _Filter:
    """The formula's parents are the columns that it names. Their states are its quoted texts."""

    def __init__(self, table: Cases, choices: Choices) -> None:
        self._table, text = table, choices.where or ""
        self.notices: list[str] = []
        words = list(tokens(text))
        names = {word.text: _column_named(table, word) for word in words if word.kind == "name"}
        self._quoted = list(dict.fromkeys(word.text for word in words if word.kind == "state"))
        # A state can't be empty or padded, as a text can, so each stands as its index.
        for word in reversed([word for word in words if word.kind == "state"]):
            index = f'"{self._quoted.index(word.text)}"'.ljust(word.end - word.start)
            text = text[: word.start] + index + text[word.end :]
        states = tuple(map(str, range(len(self._quoted) or 1)))
        family = (*(Variable(name, states) for name in names), Variable("filter", states))
        parsed = parse(text, family, (point_scale(range(len(states))),) * len(family), {})
        for mention in (each for each in parsed.mentions if each.axis == len(names)):
            raise mention.token.error('Compare a text in quotes with a column: Sex = "male".')
        if is_random(parsed.tree) or getattr(parsed.tree, "name", "") not in _LOGICAL:
            raise ModelError("A filter is a comparison without chance, such as Age >= 18.")
        columns = [table[list(names.values())[axis]] for axis in parsed.axes]
        self._profiles = [survey_of(each, choices.among([each.name])) for each in columns]
        self._matches: list[Floats] = []
        self._tree = self._with_texts_compared(parsed.tree)

    def answers(self, end: int) -> Floats:
        """Give each row 1, 0, or NaN where a gap leaves the answer open."""

        def inputs(parent: Parent) -> Floats:
            if parent.whole_state:
                return self._matches[parent.slot]
            return self._numbers(self._profiles[parent.slot], end)

        with np.errstate(all="ignore"):
            truth = np.abs(np.sign(value_of(self._tree, inputs)))
        return np.broadcast_to(truth, len(self._table))

    def _with_texts_compared(self, tree: Tree) -> Tree:
        """Replace each comparison with a text by an input that holds its answers."""
        if not isinstance(tree, Call):
            return tree
        for step in (1, -1) if len(tree.arguments) == 2 else ():
            parent, text = tree.arguments[::step]
            if isinstance(parent, Parent) and parent.whole_state and isinstance(text, Number):
                sign = tree.name if step == 1 else tree.name.translate(_MIRROR)
                profile, quoted = self._profiles[parent.slot], self._quoted[int(text.value)]
                self._matches.append(self._compared(profile, sign, quoted))
                return Parent(len(self._matches) - 1, whole_state=True)
        arguments = tuple(map(self._with_texts_compared, tree.arguments))
        return Call(tree.name, arguments, tree.random, tree.depth)

    def _compared(self, profile: ColumnProfile, sign: str, quoted: str) -> Floats:
        column, compare = profile.column, _COMPARISONS[sign]
        texts = [profile.corrections.get(text) or text for text in column.values]
        gaps = (profile.gaps | profile.doubtful) & np.array(
            [each != quoted for each in texts], bool
        )
        if ISO_DATE.match(quoted):
            is_date = np.array([bool(ISO_DATE.match(text)) for text in texts], bool)
            self._require(profile, is_date | gaps, "a date such as 2024-12-31")
            answers = [compare(text[: len(quoted)], quoted) for text in texts]
        elif sign not in ("==", "!="):
            raise ModelError(f'Only numbers and dates, such as "2024-12-31", take {sign}.')
        elif not quoted:
            return np.where(np.append(gaps, True)[column.codes] == (sign == "=="), 1.0, 0.0)
        else:
            present = [text for text, gap in zip(texts, gaps, strict=True) if not gap]
            spelt = merged_spellings(dict.fromkeys([*present, quoted], 1))
            answers = [compare(spelt.get(text, text), spelt[quoted]) for text in texts]
            if spelt[quoted] not in map(spelt.get, present):
                self.notices.append(f"No row of “{column.name}” is “{quoted}”.")
        return np.append(np.where(gaps, np.nan, answers), np.nan)[column.codes]

    def _numbers(self, profile: ColumnProfile, end: int) -> Floats:
        numbers, gaps = profile.numbers, profile.gaps | profile.doubtful
        if np.isnan(numbers[~gaps]).any():
            numbers = np.where(np.isnan(numbers), profile.limits[end], numbers)
            # Comparisons take near numbers for equal, and <3 is not 3.
            numbers *= 1 + np.isnan(profile.numbers) * np.sign(numbers) * (1e-9, -1e-9)[end]
            self._require(profile, ~np.isnan(numbers) | gaps, "a number")
        return np.append(np.where(gaps, np.nan, numbers), np.nan)[profile.column.codes]

    def _require(self, profile: ColumnProfile, fits: NDArray[np.bool_], wanted: str) -> None:
        column = profile.column
        for row in np.flatnonzero(~np.append(fits, True)[column.codes])[:1].tolist():
            cause = f"“{column.text(row)[:60]}” in the column “{column.name}” is not {wanted}"
            cell = self._table.line(row), self._table.index[column.name] + 1
            raise FileError(f"{cause}, as the filter needs.", *cell)


def _column_named(table: Cases, word: Token) -> str:
    alike = [name for name in table.names if name_key(name) == name_key(word.text)]
    if word.text in table or len(alike) == 1:
        return word.text if word.text in table else alike[0]
    near = get_close_matches(word.text, table.names, 1)
    hint = f"Did you mean {written_name(near[0])}?" if near else "Put a value in quotes."
    raise AbsentColumn(f"The filter names “{word.text}”, which is no column. {hint}")
