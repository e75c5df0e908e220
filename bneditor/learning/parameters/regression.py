"""How moments become a quantity's formula: least squares, for each state of labelled parents."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import TooLarge
from bneditor.inference.quantities.linear_form import (
    LinearGaussian,
    NotLinear,
    linear_gaussian,
    switched_expression,
)
from bneditor.learning.cases.prepare import is_unlearned
from bneditor.learning.parameters.estimator import Priors
from bneditor.model.cpd import CPD
from bneditor.model.factor import align
from bneditor.model.family_changes import shape_of
from bneditor.model.node import Node
from bneditor.model.rules import Formula
from bneditor.model.rules.formula.parser import MAX_LENGTH, written_name, written_state
from bneditor.model.variable import Variable

LEAST_VARIANCE = 1e-12
"""As a share of the column's. An exact fit would find every rounded case impossible."""
SPARE_CASES = 2
"""A regression needs so many more cases than it has coefficients."""
_DIGITS = 7
"""A formula's numbers are rounded where that moves it by under 10 ** -7 deviations."""


class Standard(NamedTuple):
    """A column's mean and deviation. The deviation is never 0."""

    mean: float = 0.0
    sd: float = 1.0


def as_regression(node: Node) -> LinearGaussian | None:
    """Give a quantity's formula as a regression on all its parents, if it is linear Gaussian."""
    family = node.cpd.family[:-1]
    parents = tuple(member.name for member in family if member.is_quantity)
    switches = [member for member in family if not member.is_quantity]
    if not isinstance(node.cpd.rule, Formula):
        return None
    shape = shape_of(tuple(switches))
    if math.prod(shape) > MAX_LENGTH:
        raise TooLarge(f"“{node.name}” has too many labelled parents to be learned from cases.")
    names, table = tuple(each.name for each in switches), np.zeros((*shape, len(parents) + 2))
    if is_unlearned(node):
        table[..., -1] = 1
        return LinearGaussian(parents, names, table)
    try:
        own = linear_gaussian(switched_expression(node.cpd, parents), {})
    except NotLinear:
        return None
    columns = [0, *(1 + parents.index(parent) for parent in own.parents), -1]
    table[..., columns] = align(own.table, own.switches, names)
    return LinearGaussian(parents, names, table) if own.is_valid else None


def is_learnable(node: Node) -> bool:
    """Whether `fit` may replace a quantity's formula: a plain number, or linear with noise."""
    rule, cpd = node.cpd.rule, as_regression(node)
    if cpd is None or not isinstance(rule, Formula) or rule.constants:
        return False
    return bool(cpd.table[..., -1].any()) or not rule.used_axes(node.cpd.family)


class Regression:
    """The counterpart of `Estimator`. Its counts are moments over 1, the parents and the node."""

    def __init__(
        self, node: Node, cpd: LinearGaussian, standards: Mapping[str, Standard], priors: Priors
    ) -> None:
        self.node, self.old, self._cpd = node, cpd.table, cpd
        self.means, self._sds = np.array([standards[n] for n in (*cpd.parents, node.name)]).T
        is_stated = priors.update and not is_unlearned(node)
        self._confidence = priors.confidence if is_stated else 0.0

    def table(self, counts: Floats) -> Floats:
        """The maximum likelihood fit. States with too few cases take the fit to all the cases."""
        units = np.append(1, self._sds)
        pooled = counts.reshape(-1, *counts.shape[-2:]).sum(axis=0)
        if pooled[0, 0] < 2:
            return self.old
        counts = counts + self._prior_counts(pooled)
        counts = np.where(self._is_sparse(counts)[..., None, None], pooled, counts)
        moments = counts / counts[..., :1, :1] / np.outer(units, units)
        means = moments[..., 0, 1:]
        covariances = moments[..., 1:, 1:] - means[..., None] * means[..., None, :]
        weights = _solved(covariances[..., :-1, :-1], covariances[..., :-1, -1])
        variance = covariances[..., -1, -1] - (weights * covariances[..., :-1, -1]).sum(axis=-1)
        means, weights = self.means + means * self._sds, weights * self._sds[-1] / self._sds[:-1]
        intercept = means[..., -1] - (weights * means[..., :-1]).sum(axis=-1)
        variance = np.maximum(variance, LEAST_VARIANCE) * self._sds[-1] ** 2
        return np.concatenate([intercept[..., None], weights, variance[..., None]], axis=-1)

    def start(
        self, observed: Floats, hidden: Collection[str], fresh: bool, random: np.random.Generator
    ) -> Floats:
        """Give EM a first table. With a hidden member, that is the old one, unless `fresh`."""
        if observed[..., 0, 0].sum() >= observed.shape[-1] + SPARE_CASES:
            return self.table(observed)
        if not fresh and self.old[..., -1].any():
            return self.old
        table, (*_, mean), (*_, sd) = np.zeros_like(self.old), self.means, self._sds
        table[..., 0], table[..., -1] = mean, sd**2
        if any(switch in hidden for switch in self._cpd.switches):
            table[..., 0] += sd * random.standard_normal(table.shape[:-1])
        for column, parent in enumerate(self._cpd.parents, 1):
            table[..., column] = sd * random.uniform(0.2, 0.8) * (parent in hidden)
        return table

    def log_prior(self, table: Floats) -> float:
        return 0.0

    def log_likelihood(self, table: Floats, counts: Floats) -> float:
        """Of complete cases. A variance of 0 gives them the probability 1."""
        residual, spread = self._residual(table), table[..., -1] > 0
        squares = np.einsum("...i,...ij,...j", residual, counts, residual)[spread]
        variances, cases = table[..., -1][spread], counts[..., 0, 0][spread]
        return float(-(squares / variances + cases * np.log(math.tau * variances)).sum() / 2)

    def sparse(self, counts: Floats) -> bool:
        return not self._confidence and bool(self._is_sparse(counts).any())

    def learned(self, counts: Floats) -> Node:
        if (table := self.table(counts)) is self.old:
            return self.node
        family = self.node.cpd.family
        text = self._text(table, [member for member in family[:-1] if not member.is_quantity])
        require_short(text, self.node.name)
        old = self.node.cpd.rule
        assert isinstance(old, Formula)
        return replace(self.node, cpd=CPD(family, None, Formula(text, old.orders)))

    def _is_sparse(self, counts: Floats) -> Floats:
        return np.asarray(counts[..., 0, 0] < counts.shape[-1] - 1 + SPARE_CASES - 1e-9)

    def _residual(self, table: Floats) -> Floats:
        """The weights on 1, the parents and the node, about their means, that leave the noise."""
        weights = np.concatenate([-table[..., :-1], np.ones_like(table[..., :1])], axis=-1)
        weights[..., 0] += weights[..., 1:] @ self.means
        return weights

    def _prior_counts(self, pooled: Floats) -> Floats | float:
        """Cases that follow the old formula, with parents spread as those of the real cases are."""
        if not self._confidence:
            return 0.0
        size = len(pooled)
        onto = np.zeros((*self.old.shape, size - 1))
        onto[..., :-1, :], onto[..., -1, :] = np.eye(size - 1), -self._residual(self.old)[..., :-1]
        moments = onto @ (pooled[:-1, :-1] / pooled[0, 0]) @ onto.swapaxes(-1, -2)
        moments[..., -1, -1] += self.old[..., -1]
        return np.asarray(moments * self._confidence)

    def _text(self, table: Floats, switches: Sequence[Variable]) -> str:
        if switches:
            options = [self._text(each, switches[1:]) for each in table]
            return by_state(written_name(switches[0].name), switches[0].states, options)
        intercept, *weights, variance = table.tolist()
        sd, sizes = math.sqrt(variance), (np.abs(self.means) + self._sds).tolist()
        terms = map(slope_text, self._cpd.parents, weights, (sd / size for size in sizes))
        return normal_text([rounded_text(intercept, sd), *terms], sd)


def _solved(covariances: Floats, products: Floats) -> Floats:
    """Parents that are constant, or follow from the others, get the least weights that fit."""
    if not products.size:
        return products
    spreads, axes = np.linalg.eigh(covariances)
    inverses = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > LEAST_VARIANCE)
    return np.asarray(np.einsum("...ij,...j,...kj,...k->...i", axes, inverses, axes, products))


def by_state(name: str, states: Sequence[str], options: Sequence[str]) -> str:
    """Write a formula that picks a state's option. Many are halved, as it may not nest deeply."""
    if len(options) == 1:
        return options[0]
    half = 1 if len(options) < 16 else len(options) // 2
    test = " or ".join(f"{name} == {written_state(state)}" for state in states[:half])
    first, rest = (
        by_state(name, states[at], options[at]) for at in (slice(half), slice(half, None))
    )
    return f"If({test}, {first}, {rest})"


def slope_text(parent: str, slope: float, scale: float) -> str:
    return f"{'+-'[slope < 0]} {rounded_text(abs(slope), scale)}*{written_name(parent)}"


def normal_text(terms: Sequence[str], sd: float) -> str:
    return f"Normal({' '.join(terms)}, {rounded_text(sd, sd)})"


def require_short(formula: str, name: str) -> None:
    if len(formula) > MAX_LENGTH:
        raise TooLarge(f"“{name}” has too many parents for its formula to be learned.")


def rounded_text(number: float, scale: float) -> str:
    """Write a number for a formula, without the digits that are negligible beside `scale`."""
    return repr(round(number, _DIGITS - math.floor(math.log10(scale))) + 0.0).removesuffix(".0")
