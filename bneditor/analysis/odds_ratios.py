"""A logistic rule's coefficients as people read them: odds ratios against reference states."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bneditor.analysis.results import Column, Result, Row, Table
from bneditor.errors import ModelError
from bneditor.model.family_changes import Family
from bneditor.model.network import Network
from bneditor.model.rules.logistic import Logistic, cut_points, log_masses
from bneditor.model.state_order import likely_order, ranks

_MOST_LOG = 700


class Term(NamedTuple):
    label: str
    axis: int | None
    """None for the baseline odds, where parents are in their reference states, or are 0."""
    state: int
    column: int
    log: float
    error: float | None = None

    @property
    def ratio(self) -> float:
        return math.exp(min(self.log, _MOST_LOG))

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        """Wald's, at 95%."""
        if self.error is None:
            return None, None
        low, high = (math.exp(min(self.log + z * self.error, _MOST_LOG)) for z in (-1.96, 1.96))
        return low, high


def odds_ratios(network: Network, name: str) -> Result:
    """List the odds ratios of a node's logistic rule, with 95% intervals while it is as fitted."""
    cpd = network[name].cpd
    if not isinstance(cpd.rule, Logistic):
        raise ModelError(f"“{name}” has no logistic rule.")
    columns = [*map(Column, ("Term", "Odds ratio", "Low", "High", "Coefficient"))]
    found = terms(cpd.rule, cpd.family)
    rows = [Row((term.label, term.ratio, *term.interval, term.log)) for term in found]
    table = Table("Odds ratios", columns, rows)
    return Result(f"Odds ratios for {name}", odds_text(cpd.rule, cpd.family), [table])


def odds_text(rule: Logistic, family: Family) -> str:
    """Say which odds the ratios multiply."""
    own, reference = family[-1], _references(rule, family)[-1]
    if rule.order:
        return f"The odds of a higher state of {own.name}."
    other = f"“{own.states[1 - reference]}”" if len(own.states) == 2 else "each state"
    return f"The odds of {other} against “{own.states[reference]}”."


def _references(rule: Logistic, family: Family) -> list[int]:
    """The lowest state of each member, or that which was lowest when the errors were found."""
    if not rule.errors:
        return [likely_order(member)[0] for member in family]
    errors = [np.array(each) for each in rule.errors]
    own = np.vstack(errors).sum(axis=0).argmin()
    return [*(int(each.sum(axis=1).argmin()) for each in errors), int(own)]


def terms(rule: Logistic, family: Family) -> Iterator[Term]:
    """Yield the baseline odds, and then each parent's odds ratios."""
    *references, lowest = _references(rule, family)
    own, effects, base = family[-1].states, [np.array(each) for each in rule.effects], rule
    for axis, reference in enumerate(references):
        if not family[axis].is_quantity:
            base = base.shifted(effects[axis][reference])
            effects[axis] = effects[axis] - effects[axis][reference]
    if rule.order:
        columns = {0: ""}
        for rank, cut in enumerate(cut_points(np.take(base.intercepts, rule.order)).tolist()):
            yield Term(f"Baseline: {own[rule.order[rank + 1]]} or higher", None, 0, rank, -cut)
    else:
        columns = {k: f": {state}" * (len(own) > 2) for k, state in enumerate(own) if k != lowest}
        effects = [each - each[:, [lowest]] for each in effects]
        for column, end in columns.items():
            log = base.intercepts[column] - base.intercepts[lowest]
            yield Term(f"Baseline{end}", None, 0, column, log)
    for column, end in columns.items():
        for axis, (parent, reference) in enumerate(zip(family, references, strict=False)):
            for state, name in enumerate(parent.states):
                if parent.is_quantity or state != reference:
                    what = "+ 1" if parent.is_quantity else f"{name} vs {parent.states[reference]}"
                    error = rule.errors[axis][state][column] if rule.errors else None
                    log = float(effects[axis][state, column])
                    label = (
                        f"{parent.name} {what}" if parent.is_quantity else f"{parent.name} = {what}"
                    )
                    yield Term(label + end, axis, state, column, log, error)


def with_ratio(rule: Logistic, term: Term, ratio: float) -> Logistic:
    """Give a term another odds ratio, or other odds."""
    if not ratio > 0:
        raise ModelError("Odds, and their ratios, are above 0.")
    move, effects = math.log(ratio) - term.log, [np.array(each) for each in rule.effects]
    intercepts = np.array(rule.intercepts)
    if term.axis is not None:
        effects[term.axis][term.state, term.column] += move
    elif rule.order is None:
        intercepts[term.column] += move
    else:
        cuts = cut_points(intercepts.take(rule.order))
        cuts[term.column] -= move
        if (np.diff(cuts) <= 0).any():
            raise ModelError("The baseline odds must fall from each state to the next.")
        intercepts = log_masses(cuts).take(ranks(rule.order))
    return replace(rule.accepted().with_effects(effects), intercepts=tuple(intercepts.tolist()))
