"""Writes a regression on the columns of a design as a quantity's CPD."""

from collections.abc import Sequence

from bneditor.arrays import Floats
from bneditor.editing.tables.rules import guess_orders
from bneditor.learning.parameters.regression import (
    by_state,
    normal_text,
    require_short,
    rounded_text,
    slope_text,
)
from bneditor.learning.predictor.design import Design
from bneditor.model.cpd import CPD
from bneditor.model.rules import Formula
from bneditor.model.rules.formula.parser import written_name
from bneditor.model.variable import Variable


def linear_cpd(
    design: Design,
    variable: Variable,
    parents: Sequence[int],
    slopes: Floats,
    means: Floats,
    sd: float,
    outcome: Variable | None = None,
) -> CPD:
    """Make a normal CPD with a slope for each column of the design, in the variable's units.

    `means` are its own where the inputs have theirs: one for each state of any `outcome`.
    """
    intercepts, terms = means - slopes @ design.means, []
    for index in parents:
        parent, own = design.columns[index].variable, slopes[design.spans[index]]
        if parent.is_quantity:
            centre, spread = design.standards[index]
            slope = float(own[0] / spread)
            intercepts -= slope * centre
            terms.append(slope_text(parent.name, slope, sd / (abs(centre) + spread)))
        else:
            intercepts += own[0]
            terms.append(f"+ {_by_state(parent, own - own[0], sd)}")
    start = _by_state(outcome, intercepts, sd) if outcome else rounded_text(intercepts.item(), sd)
    require_short(text := normal_text([start, *terms], sd), variable.name)
    family = (*filter(None, [outcome]), *(design.columns[at].variable for at in parents), variable)
    return CPD(family, None, Formula(text, guess_orders(Formula, family)[0]))


def _by_state(variable: Variable, numbers: Floats, sd: float) -> str:
    options = [rounded_text(number, sd) for number in numbers.tolist()]
    return by_state(written_name(variable.name), variable.states, options)
