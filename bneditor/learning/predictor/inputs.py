"""Which columns a predictor may read as numbers or as intervals, as it finds best."""

import math
from dataclasses import replace

import numpy as np

from bneditor.learning.cases.column_spec import ColumnProfile, ColumnSpec, Use, spec_for_node
from bneditor.learning.cases.table_match import Matching
from bneditor.learning.predictor.arcs import MOST_OUTCOME_SETTINGS
from bneditor.model.variable import quantity_variable

_MOST_STATES = 5
_RARE = 3
"""Where a number has fewer cases, new cases will bring others, which states couldn't take."""


def with_numeric_outcome(matching: Matching, target: str) -> Matching:
    """Read the outcome as a quantity, if it has no node and would be discretised unasked."""
    meanings = list(matching.meanings)
    for index, (meaning, survey) in enumerate(zip(meanings, matching.surveys, strict=True)):
        is_cut = meaning.use is Use.INTERVALS and meaning.coded.name == target
        if is_cut and target not in matching.network and _is_free(meaning, survey, _MOST_STATES):
            notice = f"“{target}” is predicted as a number. To predict intervals, discretise it."
            numeric = spec_for_node(survey, quantity_variable(target), (notice,))
            meanings[index] = meaning if len(numeric.unknown_rows) else numeric
    return replace(matching, meanings=tuple(meanings))


def with_numbers(
    matching: Matching, target: str, *, afresh: bool = False
) -> tuple[Matching, list[str]]:
    """Read as quantities the numeric inputs of which the user has said nothing, and name them.

    A column that has a node stays as that node is, unless it is to be read `afresh`.
    """
    meanings, free = list(matching.meanings), []
    pairs = zip(meanings, matching.surveys, strict=True)
    sizes = (
        len(meaning.variable.states)
        for meaning, survey in pairs
        if meaning.variable and not _is_free(meaning, survey, _MOST_STATES)
    )
    is_numeric = any(each.use is Use.QUANTITY and each.coded.name == target for each in meanings)
    is_crowded = is_numeric and math.prod(sizes) > MOST_OUTCOME_SETTINGS
    for index, (meaning, survey) in enumerate(zip(meanings, matching.surveys, strict=True)):
        name = meaning.variable.name if meaning.variable else target
        if name == target or (name in matching.network and not afresh):
            continue
        if _is_free(meaning, survey, 2 if is_crowded else _MOST_STATES):
            numeric = spec_for_node(survey, quantity_variable(name))
            if not len(numeric.unknown_rows):
                meanings[index] = numeric
                free.append(name)
    return replace(matching, meanings=tuple(meanings)), free


def _is_free(meaning: ColumnSpec, survey: ColumnProfile, most_states: int) -> bool:
    choices, column, rows = survey.choices, meaning.column, survey.spread.rows
    is_chosen = choices.cut or choices.keep or choices.named_quantities
    if is_chosen or column.declared is not None or any(survey.corrections.values()):
        return False
    if meaning.use is Use.QUANTITY and choices.quantities is True:
        return False
    return len(rows) > most_states or (len(rows) > 2 and bool(np.min(rows) < _RARE))
