"""Works out a variable for a column that has no node, or finds that it makes none."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from bneditor.editing.tables.numbers import exact_text
from bneditor.errors import ModelError, TooLarge
from bneditor.formats.cases.table import MISSING, ROW_NAMES
from bneditor.learning.cases.bin_labels import binned_variable
from bneditor.learning.cases.column_spec import ColumnProfile, ColumnSpec, Use, spec_for_node
from bneditor.learning.cases.discretise import DEFAULT_INTERVALS, interval_variable
from bneditor.learning.cases.oddities import holds_dates, spike_notice, spikes_in
from bneditor.learning.cases.spelling import (
    are_codes,
    in_natural_order,
    is_scale,
    likely_slips,
    merged_spellings,
)
from bneditor.model.limits import MAX_STATES
from bneditor.model.variable import Variable, quantity_variable

MOST_NUMBERS_AS_STATES = 12
MOST_TEXTS_AS_STATES = 100
_FEWEST_TEXTS_AS_IDS = 10
_NUMERIC_SHARE = 0.9
_ID_HEADING = re.compile(
    r"""(?ix: (^|[\W_]) (id|idnum) \.?$
    | ^( (patient|case|subject|participant|respondent|record|row|sample|serial|study|hospital|order
          |account|invoice|customer|client|ticket|phone|animal|plot|tag) [\W_]* )?
       (no|nr|num|number|index) \.?$ )|[a-z](Id|ID)$"""
)
_NUMBER_HEADING = re.compile(r"[\W_](no|nr|number)\.?$", re.I)
"""A reference number or a measure, such as a copy number."""


def inferred_spec(profile: ColumnProfile, name: str) -> ColumnSpec:
    """Work out how to read a column as a new variable called `name`."""
    spec = _inferred(profile, name)
    if spec.variable and profile.column.declared is None and (spikes := spikes_in(profile.spread)):
        notice = f"In “{profile.column.name}”, {spike_notice(spikes)}"
        return replace(spec, notices=(*spec.notices, notice))
    return spec


def _inferred(profile: ColumnProfile, name: str) -> ColumnSpec:
    column, choices = profile.column, profile.choices
    if column.name in choices.named_quantities:
        if column.name in (*choices.cut, *choices.keep):
            raise ModelError(
                f"“{column.name}” can't be a quantity, and also be cut or kept as states."
            )
        return spec_for_node(profile, quantity_variable(name))
    if column.name in choices.cut:
        has_numbers = len(profile.spread.numbers) or not isinstance(choices.cut[column.name], int)
        if has_numbers or not _binned(profile, name):
            return _discretised(profile, name)
    if column.declared is not None:
        return spec_for_node(
            profile, Variable(name, column.declared.states, column.declared.bounds)
        )
    present = (profile.tally > 0) & ~profile.gaps
    if not present.any():
        return _left_out(profile, "is empty")
    if column.name in choices.keep:
        return _as_states(profile, name)
    if column.name in (ROW_NAMES, "IDnum"):
        return _left_out(profile, "looks like an id")
    if variable := _binned(profile, name):
        return spec_for_node(profile, variable, (f"“{column.name}” holds ranges, and is numeric.",))
    rows, values = profile.tally[present & ~profile.doubtful].sum(), present.sum()
    numeric_rows = profile.tally[present & ~np.isnan(profile.numbers)].sum()
    if 0 < numeric_rows < rows:
        numeric_rows += profile.tally[present & ~np.isnan(profile.limits[0])].sum()
    if numeric_rows and numeric_rows >= _NUMERIC_SHARE * rows:
        if _numbers_the_rows(profile):
            return _left_out(profile, "looks like an id")
        if len(profile.spread.numbers) > MOST_NUMBERS_AS_STATES:
            if choices.quantities is True:
                return spec_for_node(profile, quantity_variable(name))
            return _discretised(profile, name)
    elif values > MOST_TEXTS_AS_STATES or (
        values >= _FEWEST_TEXTS_AS_IDS and values > rows * (0.5 if values > 20 else 0.9)
    ):
        reason = "holds dates" if holds_dates(profile) else "looks like an id or free text"
        return _left_out(profile, reason)
    return _as_states(profile, name)


def _binned(profile: ColumnProfile, name: str) -> Variable | None:
    chosen = (profile.tally > 0) & ~profile.gaps & ~profile.doubtful
    if chosen.sum() > MOST_TEXTS_AS_STATES:
        return None
    labels = [profile.corrections.get(text) or text for text in profile.texts(chosen)]
    commonest = np.argsort(-profile.tally[chosen], kind="stable")
    return binned_variable(name, [labels[index] for index in commonest], profile.choices.decimal)


def _left_out(profile: ColumnProfile, reason: str) -> ColumnSpec:
    notice = f"“{profile.column.name}” {reason}, and is left out."
    return ColumnSpec(profile.column, Use.LEFT_OUT, notices=(notice,))


def _numbers_the_rows(profile: ColumnProfile) -> bool:
    numbers, rows = profile.spread
    if (numbers % 1).any():
        return False
    if _ID_HEADING.search(profile.column.name):
        return len(numbers) > MOST_NUMBERS_AS_STATES or (len(numbers) > 3 and rows.max() == 1)
    if _NUMBER_HEADING.search(profile.column.name) and len(numbers) > 20 and rows.max() == 1:
        return True
    in_a_run = numbers[-1] - numbers[0] < 1.2 * len(numbers)
    return bool(len(numbers) >= _FEWEST_TEXTS_AS_IDS and rows.max() == 1 and in_a_run)


def _discretised(profile: ColumnProfile, name: str) -> ColumnSpec:
    asked = profile.choices.cut.get(profile.column.name)
    rule = DEFAULT_INTERVALS if asked is None else asked
    thresholds = profile.spread.equal_counts(rule) if isinstance(rule, int) else rule
    where = ", ".join(exact_text(float(threshold)) for threshold in thresholds)
    notices = (f"“{profile.column.name}” is discretised at {where}.",) if asked is None else ()
    return spec_for_node(profile, interval_variable(name, thresholds), notices)


def _as_states(profile: ColumnProfile, name: str) -> ColumnSpec:
    column = profile.column
    present = (profile.tally > 0) & ~profile.gaps
    if present.sum() > MAX_STATES:
        raise TooLarge(f"“{column.name}” has more than {MAX_STATES:,} values: too many for states.")
    is_number = present & ~np.isnan(profile.numbers)
    numeric = is_number.any() and (is_number | profile.doubtful)[present].all()
    numeric &= not any(map(profile.corrections.get, profile.texts(present & profile.doubtful)))
    chosen, notices = is_number.copy() if numeric else present.copy(), []
    words = profile.texts(present & ~profile.doubtful)
    for index in np.flatnonzero(present & profile.doubtful):
        mark = column.texts[index].as_py()
        corrected = mark in profile.corrections
        chosen[index] = not numeric and (corrected or _is_state(mark, words))
        role = "is a state, unless you list it as missing" if chosen[index] else "counts as missing"
        notices += [f"In “{column.name}”, “{mark}” {role}."] * (not corrected)
    texts = profile.texts(chosen)
    if numeric:
        spelt = _merged_numbers(texts, profile.numbers[chosen].tolist())
    else:
        spelt = _merged_words(profile, chosen)
    meant = {text: profile.corrections.get(text) or state for text, state in spelt.items()}
    states = list(dict.fromkeys(meant.values()))
    if column.order:
        states = list(dict.fromkeys([*(meant[t] for t in column.order if t in meant), *states]))
    elif not numeric:
        states = in_natural_order(states)
    indices = {state: at for at, state in enumerate(states)}
    lookup = np.full(len(column.texts), MISSING, np.int16)
    lookup[chosen] = [indices[meant[text]] for text in texts]
    merged = [text for text in texts if text != spelt[text] == meant[text] and meant[text] in spelt]
    if merged:
        example = f"“{merged[0]}” is “{spelt[merged[0]]}”"
        notices.append(f"In “{column.name}”, spellings are merged: {example}.")
    rows = np.bincount(lookup[chosen], profile.tally[chosen]).astype(int).tolist()
    for slip, word in likely_slips(dict(zip(indices, rows, strict=True))):
        notices.append(f"In “{column.name}”, “{slip}” is a state. Is it a slip for “{word}”?")
    variable = Variable(name, tuple(indices))
    return ColumnSpec(column, Use.STATES, variable, lookup, notices=tuple(notices))


def _is_state(mark: str, words: list[str]) -> bool:
    """Whether NA, a dash or a point is a state among these words, and not a gap."""
    if not words:
        return True
    if mark.upper() == "NA":
        return mark == "Na" or are_codes(words)
    return mark != "." and not is_scale(words)


def _merged_words(profile: ColumnProfile, chosen: NDArray[np.bool_]) -> dict[str, str]:
    """A dash or NA is left aside, so that the other words can be recognised as yes and no."""
    words = chosen & ~profile.doubtful
    spelt = merged_spellings(dict(zip(profile.texts(words), profile.tally[words], strict=True)))
    return {text: spelt.get(text, text) for text in profile.texts(chosen)}


def _merged_numbers(texts: list[str], numbers: list[float]) -> dict[str, str]:
    """For each text, the shortest spelling of its number, with a point. They come in order."""
    shortest: dict[float, str] = {}
    ordered = sorted(zip(numbers, texts, strict=True), key=lambda pair: (pair[0], len(pair[1])))
    for number, text in ordered:
        shortest.setdefault(number, exact_text(number) if re.search(r"[,\s'’]", text) else text)
    return {text: shortest[number] for number, text in ordered}
