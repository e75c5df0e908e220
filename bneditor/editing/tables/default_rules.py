"""The rule of each kind that a node starts with, for the user to adjust.

Made-up numbers are marked as an example, and count as not yet filled in.
"""

import math
from dataclasses import replace

import numpy as np

from bneditor.editing.tables.rules import DEFAULT_SPREAD, guess_orders, rest_of
from bneditor.model.cpd import CPD
from bneditor.model.family_changes import Family, shape_of
from bneditor.model.limits import require_table_fits
from bneditor.model.rules import Deterministic, Formula, Logistic, NoisyMax, Ranked
from bneditor.model.rules.formula.parser import written_name
from bneditor.model.rules.formula.scales import scale_of
from bneditor.model.state_order import Order, likely_order, likely_orders, ranks
from bneditor.model.variable import Kind

_FULL_STRENGTH = 0.8


def first_noisy_max(cpd: CPD) -> NoisyMax:
    """The higher a parent's state, the likelier it is to have an effect."""
    (*orders, rising), guessed = guess_orders(NoisyMax, cpd.family)

    def effect(strength: float) -> tuple[float, ...]:
        others = len(rising) - 1
        each = math.floor(strength / max(others, 1) * 1e4 + 1e-9) / 1e4
        rest = rest_of([each] * others)
        return tuple(rest if state == rising[0] else each for state in range(len(rising)))

    effects = tuple(
        tuple(effect(_FULL_STRENGTH * rank / max(len(order) - 1, 1)) for rank in ranks(order))
        for order in orders
    )
    # That a parent's "no" does nothing needs no setting, if it is clear which state that is.
    unset = frozenset(
        (axis, state) for axis, order in enumerate(orders) for state in order[axis not in guessed :]
    )
    return NoisyMax(effects, effect(0.0), rising[::-1], unset, is_example=True, guessed=guessed)


def first_deterministic(cpd: CPD) -> Deterministic:
    """The likeliest state of each row or, if none was filled in, that of the highest parent."""
    if cpd.is_blank:
        return replace(following_parents(cpd.family, highest=True), is_example=True)
    likeliest = np.nan_to_num(cpd.rows.values).argmax(axis=-1)
    return Deterministic(tuple(likeliest.ravel().tolist()))


def following_parents(family: Family, *, highest: bool) -> Deterministic:
    """As high as its highest parent (OR, with two states), or as low as its lowest (AND)."""
    require_table_fits(family[-1].name, shape_of(family))
    *parents, own = likely_orders(family)
    level = np.array(0.0 if highest else 1.0)
    for order in parents:
        levels = np.array(ranks(order)) / max(len(order) - 1, 1)
        level = (np.maximum if highest else np.minimum).outer(level, levels)
    outcomes = np.take(own, np.floor(level * (len(own) - 1) + 0.5).astype(int))
    return Deterministic(tuple(outcomes.ravel().tolist()))


def first_ranked(cpd: CPD) -> Ranked:
    weights = (1.0,) * (len(cpd.family) - 1)
    orders, guessed = guess_orders(Ranked, cpd.family)
    return Ranked(weights, DEFAULT_SPREAD, 0.0, orders, is_example=True, guessed=guessed)


def first_logistic(cpd: CPD) -> Logistic:
    return Logistic.blank(cpd.family)


def first_ordinal(cpd: CPD) -> Logistic:
    orders, guessed = guess_orders(Logistic, cpd.family)
    return replace(Logistic.blank(cpd.family, orders[-1]), guessed=guessed & {len(orders) - 1})


def first_formula(cpd: CPD) -> Formula:
    """An example that fits the node, in its own parents' names."""
    orders, guessed = guess_orders(Formula, cpd.family)
    return Formula(_example(cpd.family, orders[-1]), orders, is_example=True, guessed=guessed)


def _example(family: Family, order: Order) -> str:
    names = [
        written_name(parent.name)
        for parent in family[:-1][:8]
        if not scale_of(parent, likely_order(parent)).unknown
    ]
    if family[-1].kind is Kind.UTILITY:
        return " + ".join(names) or "0"
    if family[-1].is_quantity:
        return f"Normal({' + '.join(names) or 0}, 1)"
    if (
        family[-1].bounds is None
        and len(order) == 2
        and scale_of(family[-1], order).edges[1] == 0.5
    ):
        return f"Bernoulli(Logistic({' + '.join(names)} - 1))" if names else "Bernoulli(0.5)"
    middles = scale_of(family[-1], order).middles
    centre, span = (max(middles) + min(middles)) / 2, max(middles) - min(middles) or 1.0
    mean = f"Mean({', '.join(names)})" if len(names) > 1 else "".join(names) or f"{centre:g}"
    return f"Normal({mean}, {span / 5:.2g})"
