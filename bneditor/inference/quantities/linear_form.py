"""Recognises a formula as a normal distribution whose mean is linear in its parents."""

import math
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats
from bneditor.inference.quantities.switches import Scope
from bneditor.model.cpd import CPD
from bneditor.model.factor import Factor
from bneditor.model.rules.formula.continuous import Normal
from bneditor.model.rules.formula.distribution import Values, provided, quietly
from bneditor.model.rules.formula.distributions import DISTRIBUTIONS
from bneditor.model.rules.formula.expression import Number, Parent, Tree, numeric_slots
from bneditor.model.rules.formula.functions import FUNCTIONS, OPERATORS
from bneditor.model.rules.formula.rule import Expression, Formula, expression_of

MAX_SETTINGS = 2**18
"""Of all the switches of one formula together."""

Given = Mapping[str, Factor[Hashable]]
"""Nodes whose numbers are known once some switches are set."""


class NotLinear(Exception):
    """Any one of the `remedies`, a set of slots, would help if it were given. There may be none."""

    def __init__(self, *remedies: set[int]) -> None:
        self.remedies = remedies


class LinearGaussian(NamedTuple):
    """A conditional linear Gaussian CPD (Lauritzen and Wermuth 1989)."""

    parents: tuple[str, ...]
    switches: Scope
    table: Floats
    """An axis for each switch, then the intercept, a weight for each parent, and the variance."""

    @property
    def is_valid(self) -> bool:
        return bool(np.isfinite(self.table).all())


class _Form(NamedTuple):
    constant: Values
    weights: Mapping[int, Values] = {}
    variance: Values = None

    @property
    def is_number(self) -> bool:
        return not self.weights and self.variance is None


def switched_expression(cpd: CPD, quantities: Collection[str]) -> Expression:
    """Give a formula's expression, with all parents but `quantities` as labelled ones.

    Raises `NotLinear` if it reads the number of another numeric parent, and not just its interval.
    """
    rule = cpd.rule and cpd.rule.as_formula(cpd.family)
    assert isinstance(rule, Formula)
    expression = expression_of(cpd)
    parents, scales = list(expression.parents), list(expression.scales)
    for slot, parent in enumerate(expression.parents):
        if parent.bounds is not None and parent.name not in quantities:
            if slot in numeric_slots(rule.parsed(cpd.family)[0].tree):
                raise NotLinear
            parents[slot] = replace(parent, bounds=None)
            scales[slot] = replace(scales[slot], widths=())
    return expression._replace(parents=tuple(parents), scales=tuple(scales))


@quietly
def linear_gaussian(expression: Expression, given: Given) -> LinearGaussian:
    """Read a formula as linear Gaussian in its parents that aren't `given`, or raise `NotLinear`.

    The table has NaN where the formula has no value.
    """
    switches, shape, inputs = inputs_of(expression, given)
    form = _form(expression.tree, inputs)
    columns = form.constant, *form.weights.values(), 0 if form.variance is None else form.variance
    table = np.empty((*shape, len(columns)))
    for index, column in enumerate(columns):
        table[..., index] = column
    parents = tuple(expression.parents[slot].name for slot in form.weights)
    return LinearGaussian(parents, switches, table)


def inputs_of(
    expression: Expression, given: Given
) -> tuple[Scope, tuple[int, ...], dict[int, Floats]]:
    """Give a formula's switches, their sizes, and over them the numbers in the slots that have any.

    A labelled parent is its own switch, unless it is `given`.
    """
    factors: dict[int, Factor[Hashable]] = {}
    for slot, (parent, scale) in enumerate(zip(expression.parents, expression.scales, strict=True)):
        if parent.bounds is None:
            if (any(scale.widths) or scale.unknown) and slot in numeric_slots(expression.tree):
                raise NotLinear
            own = Factor[Hashable]((parent.name,), np.array(scale.middles, float))
            is_known = parent.name in given
            factors[slot] = own.reduce(
                {parent.name: int(given[parent.name].values)} if is_known else {}
            )
        elif parent.name in given:
            factors[slot] = given[parent.name]
    sizes = {
        switch: size
        for factor in factors.values()
        for switch, size in zip(factor.scope, factor.values.shape, strict=True)
    }
    if math.prod(sizes.values()) > MAX_SETTINGS:
        raise NotLinear
    scope = tuple(sizes)
    return scope, tuple(sizes.values()), {at: each.aligned(scope) for at, each in factors.items()}


def function_named(name: str) -> Callable[..., Values]:
    return OPERATORS[name] if name in OPERATORS else FUNCTIONS[name].compute


def _form(tree: Tree, inputs: Mapping[int, Floats]) -> _Form:
    if isinstance(tree, Number):
        return _Form(np.float64(tree.value))
    if isinstance(tree, Parent):
        return _Form(inputs[tree.slot]) if tree.slot in inputs else _Form(0.0, {tree.slot: 1.0})
    forms = [_form(argument, inputs) for argument in tree.arguments]
    match tree.name:
        case "normal":
            (deviation,) = _numbers(forms[1])
            return _plus(forms[0], _Form(0.0, {}, provided(deviation >= 0, deviation**2)))
        case name if name in DISTRIBUTIONS:
            drawn = DISTRIBUTIONS[name](*_numbers(*forms))
            if type(drawn) is not Normal:
                raise NotLinear
            return _Form(drawn.mean, {}, drawn.sd**2)
        case name if all(form.is_number for form in forms):
            return _Form(function_named(name)(*_numbers(*forms)))
        case "+" | "sum":
            return reduce(_plus, forms)
        case "mean":
            return _times(reduce(_plus, forms), 1 / len(forms))
        case "-":
            return _plus(forms[0], _times(forms[1], -1.0))
        case "/":
            return _times(forms[0], OPERATORS["/"](1.0, *_numbers(forms[1])))
        case "*":
            number, other = sorted(forms, key=lambda form: not form.is_number)
            if not number.is_number:
                raise NotLinear(*(set(form.weights) for form in forms if form.variance is None))
            return _times(other, number.constant)
        case "if" | "choose":
            return _chosen(function_named(tree.name), *_numbers(forms[0]), *forms[1:])
    return _Form(function_named(tree.name)(*_numbers(*forms)))


def _numbers(*forms: _Form) -> list[Values]:
    if any(form.variance is not None for form in forms):
        raise NotLinear
    if unknown := {slot for form in forms for slot in form.weights}:
        raise NotLinear(unknown)
    return [form.constant for form in forms]


def _plus(a: _Form, b: _Form) -> _Form:
    shared = {slot: a.weights[slot] + b.weights[slot] for slot in b.weights if slot in a.weights}
    variances = [each.variance for each in (a, b) if each.variance is not None]
    variance = sum(variances) if variances else None
    return _Form(a.constant + b.constant, {**a.weights, **b.weights, **shared}, variance)


def _times(form: _Form, factor: Values) -> _Form:
    weights = {slot: weight * factor for slot, weight in form.weights.items()}
    variance = None if form.variance is None else form.variance * factor**2
    return _Form(form.constant * factor, weights, variance)


def _chosen(choose: Callable[..., Values], selector: Values, *options: _Form) -> _Form:
    slots = dict.fromkeys(slot for option in options for slot in option.weights)
    variances = [0.0 if option.variance is None else option.variance for option in options]
    is_random = any(option.variance is not None for option in options)
    return _Form(
        choose(selector, *(option.constant for option in options)),
        {
            at: choose(selector, *(option.weights.get(at, 0.0) for option in options))
            for at in slots
        },
        choose(selector, *variances) if is_random else None,
    )
