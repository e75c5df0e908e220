"""Formulas over time: their copies at each step, and those that name `step` itself."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bneditor.arrays import Floats
from bneditor.model.cpd import CPD
from bneditor.model.family_changes import Family
from bneditor.model.limits import require_table_fits
from bneditor.model.rules.formula.parser import STEP, written_name
from bneditor.model.rules.formula.rule import Formula
from bneditor.model.variable import Variable

NUMBERED, SHIFTED, UNCHANGED = "{1}", "({0} + {1})", "{0}"
"""How a copy spells the step, from the word as it was written and the number."""

_STEPS_AT_ONCE = 500


def names_step(cpd: CPD) -> bool:
    """Whether its formula depends on the step. Its own table is for the first that it serves."""
    return cpd.rule is not None and cpd.rule.names_step(cpd.family)


def respeller(rule: Formula, family: Family, spelling: str) -> Callable[[Family, int], Formula]:
    """Make the function that writes a formula for other names of its members, and for a step."""
    parsed = rule.parsed(family)[0]
    places: list[tuple[int, int, int | None]] = [(t.start, t.end, None) for t in parsed.steps]
    places += [(m.token.start, m.token.end, m.axis) for m in parsed.mentions if m.state is None]
    places.sort(reverse=True)

    def respell(new: Family, step: int) -> Formula:
        text = rule.text
        for start, end, axis in places:
            if axis is None:
                written = spelling.format(text[start:end], step)
            else:
                written = written_name(new[axis].name)
            text = text[:start] + written + text[end:]
        return replace(rule, text=text)

    return respell


def at_step(cpd: CPD, step: int) -> CPD:
    """Give the CPD with the step's number written into its formula."""
    if not (isinstance(cpd.rule, Formula) and names_step(cpd)):
        return cpd
    return CPD(cpd.family, cpd.stored, respeller(cpd.rule, cpd.family, NUMBERED)(cpd.family, step))


def unshifted(cpd: CPD, step: int) -> CPD:
    """Undo the spelling `SHIFTED`."""
    if not (isinstance(cpd.rule, Formula) and names_step(cpd)):
        return cpd
    text = re.sub(rf"(?i)\((\[?{STEP}\]?) \+ {step}\)", r"\1", cpd.rule.text)
    return CPD(cpd.family, cpd.stored, replace(cpd.rule, text=text))


def tables_over(cpd: CPD, steps: int) -> Floats:
    """Work out at once the tables of a CPD that `names_step`, with a first axis for the step."""
    assert isinstance(cpd.rule, Formula)
    require_table_fits(cpd.family[-1].name, (steps, *cpd.shape))
    tables = []
    for first in range(0, steps, _STEPS_AT_ONCE):
        # The step is one more parent, whose states are named by their numbers.
        numbers = range(first, min(first + _STEPS_AT_ONCE, steps))
        rule = replace(cpd.rule, orders=(tuple(range(len(numbers))), *cpd.rule.orders))
        tables.append(rule.expand((Variable(STEP, tuple(map(str, numbers))), *cpd.family)))
    generated = np.concatenate(tables)
    if cpd.stored is None:
        return generated
    return np.where(cpd.follows_rule(cpd.stored)[..., None], generated, cpd.stored.values)
