"""A table's columns as an estimator takes them: the cases' own numbers, or else their states."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bneditor.learning.cases.column_spec import UNKNOWN, ColumnProfile, Use
from bneditor.learning.cases.new_variables import inferred_spec
from bneditor.learning.cases.table_match import Matching
from bneditor.learning.causes.estimators import Variate
from bneditor.model.edits import DEFAULT_STATES
from bneditor.model.variable import Variable

_MOST_CATEGORIES = 8
"""States that are all numbers count as numbers if there are more of them."""


class NodeColumn(NamedTuple):
    variable: Variable
    states: Variate
    numbers: Variate | None
    notices: tuple[str, ...]

    @property
    def as_covariate(self) -> Variate:
        is_few = self.variable.bounds is None and len(self.variable.states) <= _MOST_CATEGORIES
        return self.states if self.numbers is None or is_few else self.numbers


class NodeColumns:
    """Only the columns that are read need to make sense."""

    def __init__(self, matching: Matching) -> None:
        self._matching, meanings = matching, matching.meanings
        self.indices = {
            each.variable.name: index
            for index, each in enumerate(meanings)
            if each.variable and each.variable.name in matching.network
        }
        self.weights = matching.table.weights
        for index in (n for n, each in enumerate(meanings) if each.use is Use.COUNTS):
            counts = meanings[index].counts
            assert counts is not None
            self.weights = counts
            for row in meanings[index].unknown_rows[:1].tolist():
                raise matching.error_at(row, index)

    def gaps(self, name: str) -> float:
        """Give the share of rows without a value for a node."""
        if name not in self.indices:
            return 1.0
        meaning = self._matching.meanings[self.indices[name]]
        assert meaning.lookup is not None
        known = (meaning.lookup >= 0) | (meaning.lookup == UNKNOWN)
        return 1 - float(meaning.column.tally() @ known) / max(len(self.weights), 1)

    def read(self, name: str) -> NodeColumn:
        """Read a node's column. Raises `FileError` for a value that has no meaning."""
        matching, index = self._matching, self.indices[name]
        meaning, survey = matching.meanings[index], matching.surveys[index]
        node = matching.network[name]
        if len(meaning.unknown_rows) and node.cpd.is_blank and node.states == DEFAULT_STATES:
            # A graph that is only drawn has states that nobody chose.
            own = inferred_spec(
                ColumnProfile(survey.column, replace(survey.choices, quantities=True)), name
            )
            meaning = meaning if own.variable is None else own
        variable, codes, lookup = meaning.variable, meaning.column.codes, meaning.lookup
        assert variable is not None and lookup is not None
        states = np.append(np.where(lookup >= 0, lookup, np.nan), np.nan)[codes]
        is_outside = (lookup == UNKNOWN) & (variable.bounds is not None)
        numbers = np.append(np.where((lookup >= 0) | is_outside, survey.numbers, np.nan), np.nan)
        numbers = numbers[codes]
        for row in meaning.unknown_rows[np.isnan(numbers[meaning.unknown_rows])][:1].tolist():
            raise matching.error_at(row, index)
        if variable.bounds is not None:
            # Past the node's range, a number is still the case's own.
            beyond = (len(variable.states) - 1) * (numbers > variable.bounds[0])
            states = np.where(np.isnan(states) & ~np.isnan(numbers), beyond, states)
        lacking, notices = np.isnan(numbers) & ~np.isnan(states), meaning.notices
        if variable.bounds is not None and lacking.any() and not np.isnan(numbers).all():
            for state in np.unique(states[lacking]).tolist():
                if len(alike := numbers[(states == state) & ~lacking]):
                    numbers[lacking & (states == state)] = np.median(alike)
            notices += (f"In “{name}”, a range counts as the median number of its interval.",)
        is_numeric = not (np.isnan(numbers) & ~np.isnan(states)).any()
        if variable.bounds is not None and not is_numeric:
            notices = (f"“{name}” has only intervals in the cases, so those were used.",)
        found = Variate(numbers, True) if is_numeric else None
        return NodeColumn(variable, Variate(states, False), found, notices)
