"""Fits logistic and noisy-MAX rules, and shrinks a table's sparse rows towards a simpler model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.editing.tables.default_rules import first_logistic, first_noisy_max, first_ordinal
from bneditor.editing.tables.rules import cpd_with_rule
from bneditor.errors import ModelError
from bneditor.formats.cases.table import Cases
from bneditor.job import Job
from bneditor.learning.cases.sequences import Recording
from bneditor.learning.parameters.estimator import NO_DATA, Estimator, Priors, is_locked
from bneditor.learning.parameters.glm import Link, fit_glm, spans_of
from bneditor.learning.parameters.moments import standard_of
from bneditor.model.cpd import CPD
from bneditor.model.family_changes import Family
from bneditor.model.limits import table_fits
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import FEW_CASES, Origin, normalised
from bneditor.model.rule import Rule
from bneditor.model.rules import Logistic, NoisyMax
from bneditor.model.rules.logistic import middles
from bneditor.model.state_order import Order, likely_order, ranks
from bneditor.model.variable import Kind

FIRST_RULES = {
    "logistic": first_logistic,
    "ordinal": first_ordinal,
    "noisy-or": first_noisy_max,
    "noisy-max": first_noisy_max,
}
_SPARSE_SHARE = 0.03
"""With more of its cases in sparse rows, a table is worth the time that a regression takes."""
_MOST_COEFFICIENTS = 600
_RENEWALS = (1, 4)
"""The steps of EM at which a prior is worked out. It must then rest, for EM to converge."""
_STRENGTHS = 2.0 ** np.arange(-1, 9)


def is_fittable(rule: Rule | None) -> bool:
    """Whether learning replaces its numbers. A noisy-MAX that somebody typed is kept."""
    return isinstance(rule, Logistic) or (
        isinstance(rule, NoisyMax) and (rule.is_fitted or rule.is_example)
    )


def with_rules(network: Network, kinds: Mapping[str, str]) -> Network:
    """Give each of the nodes a rule of its kind, to be fitted."""
    for name, kind in kinds.items():
        if kind not in FIRST_RULES:
            raise ModelError(f"The rules to fit are {', '.join(FIRST_RULES)}, and not “{kind}”.")
        node = network[name]
        if node.kind is not Kind.CHANCE or node.variable.is_quantity:
            raise ModelError(f"Only a chance node with states takes such a rule, and not “{name}”.")
        first, *later = (_to_fit(cpd, FIRST_RULES[kind](cpd)) for cpd in node.cpds)
        network = network.replacing([replace(node, cpd=first, later=tuple(later))])
    return network


def _to_fit(cpd: CPD, rule: Rule) -> CPD:
    """A rule that is of the same kind stays, with its order of states."""
    old = cpd.rule
    if old and type(old) is type(rule):
        is_alike = old.state_orders(cpd.family).keys() == rule.state_orders(cpd.family).keys()
        rule = replace(old, is_fitted=True) if is_alike else rule
    if isinstance(rule, NoisyMax) and any(parent.is_quantity for parent in cpd.family):
        raise ModelError(
            f"A noisy-MAX can't depend on a quantity, as “{cpd.family[-1].name}” does."
        )
    return cpd_with_rule(cpd, rule)


def fit_logistic(
    family: Family,
    parents: Sequence[NDArray[Any]],
    counts: Floats,
    *,
    order: Order | None = None,
    penalty: float | None = None,
    job: Job | None = None,
) -> Logistic:
    """Fit a logistic rule, or with `order` an ordinal one, to cases without gaps.

    `parents` has each parent's states, or a quantity's numbers. `counts` has a row for each case,
    with its weight under the node's state. The effects of intervals are shrunk towards a line.
    """
    weights, codings, columns = counts.sum(axis=1), [], [np.empty((len(counts), 0))]
    for parent, values in zip(family, parents, strict=False):
        coding = np.eye(len(parent.states))
        if parent.is_quantity:
            coding /= standard_of(values, weights).sd
        elif parent.bounds is not None and len(coding) > 2 and penalty != 0:
            mean, sd = standard_of(middles(parent)[values], weights)
            coding = np.column_stack([coding / 2, (middles(parent) - mean) / sd])
        codings.append(coding)
        columns.append(values[:, None] * coding if parent.is_quantity else coding[values])
    rising = counts if order is None else counts[:, order]
    link: Link = "logit" if order is None else "ordinal"
    found = fit_glm(np.hstack(columns), rising, link=link, penalty=penalty, job=job)
    blocks = spans_of(coding.shape[1] for coding in codings)
    effects = [coding @ found.coefficients[at] for coding, at in zip(codings, blocks, strict=True)]
    intercepts = found.intercepts if order is None else found.intercepts[ranks(order)]
    rule = replace(Logistic.of(intercepts, effects, order), is_fitted=True)
    if found.covariance is None:
        return rule
    errors = []
    for parent, coding, at in zip(family, codings, blocks, strict=False):
        # Each effect is taken against the lowest state, of the parent and of the node.
        rows = coding - coding[likely_order(parent)[0]] * (not parent.is_quantity)
        own = np.eye(rule.width) - (order is None) * np.eye(rule.width)[likely_order(family[-1])[0]]
        block = found.covariance[at, :, at, :]
        variances = np.einsum("si,ka,iajb,sj,kb->sk", rows, own, block, rows, own, optimize=True)
        errors.append(np.sqrt(np.maximum(variances, 0)))
    return replace(rule, errors=Logistic.of((), errors).effects)


def fit_noisy_max(
    rule: NoisyMax, parents: Sequence[NDArray[Any]], counts: Floats, prior: float
) -> NoisyMax:
    """Fit a noisy-MAX, as `fit_logistic` does. Each parent's weakest state has no effect.

    Whether a case that is at most of some severity reaches it is a noisy-OR of its own, whose
    likelihood is concave in the hazards. `prior` cases of each outcome keep both possible.
    """
    from scipy.optimize import minimize  # It is slow to import.

    sizes = [1, *map(len, rule.effects)]
    codes = [np.zeros(len(counts), int), *parents]
    x = np.hstack([np.eye(size)[values] for size, values in zip(sizes, codes, strict=True)])
    rising, is_leak = counts[:, rule.severity[::-1]], np.eye(1, sum(sizes))
    hazards = np.zeros((sum(sizes), len(rule.severity)))
    x, total = np.vstack([x, is_leak]), counts.sum()
    for level in range(1, len(rule.severity)):
        reached = np.append(rising[:, level], prior)
        spared = rising[:, :level].sum(axis=1) @ x[:-1] + prior

        def loss(at: Floats, reached: Floats = reached, spared: Floats = spared) -> Any:
            chances = -np.expm1(-(x @ at) - 1e-12)
            slope = spared - (reached * (1 - chances) / chances) @ x
            return (spared @ at - reached @ np.log(chances)) / total, slope / total

        start, bounds = (spared > 0) / (1.0 + len(sizes)), [(0, 30)] * len(hazards)
        options = {"ftol": 1e-14, "gtol": 1e-9}
        found = minimize(loss, start, jac=True, bounds=bounds, options=options)
        hazards[:, level - 1] = found.x
    leak, *effects = np.split(hazards, np.cumsum(sizes)[:-1])
    leak = leak + sum(effect.min(axis=0) for effect in effects)

    def chances_of(rows: Floats) -> tuple[tuple[float, ...], ...]:
        at_most = np.exp(-rows[:, ::-1].cumsum(axis=1)[:, ::-1])
        listed = np.diff(at_most, prepend=0)[:, ranks(rule.severity[::-1])]
        return tuple(map(tuple, listed.tolist()))

    alone = tuple(chances_of(effect - effect.min(axis=0)) for effect in effects)
    return replace(rule.accepted(), effects=alone, leak=chances_of(leak)[0], is_fitted=True)


def _refitted(
    cpd: CPD, parents: Sequence[NDArray[Any]], counts: Floats, priors: Priors, job: Job
) -> CPD:
    """Rows that override the rule stay, and their cases don't count."""
    old, is_used = cpd.rule, counts.sum(axis=1) > NO_DATA
    if cpd.stored is not None and not any(each.is_quantity for each in cpd.family):
        is_used &= cpd.stored.origins[tuple(parents)] < Origin.LEARNED
    if not is_used.any():
        return cpd
    parents, counts = [values[is_used] for values in parents], counts[is_used]
    if isinstance(old, NoisyMax):
        prior = 0.5 if priors.count is None else priors.count
        return cpd_with_rule(cpd, fit_noisy_max(old, parents, counts, prior))
    assert isinstance(old, Logistic)
    rule = fit_logistic(cpd.family, parents, counts, order=old.order, penalty=priors.count, job=job)
    return cpd_with_rule(cpd, replace(rule, guessed=old.guessed))


def is_refitted(node: Node, priors: Priors) -> bool:
    return is_fittable(node.cpd.rule) and not priors.update and not is_locked(node)


def lacks_counts(node: Node) -> bool:
    return not table_fits(node.cpd.shape) or any(each.is_quantity for each in node.cpd.family)


def fit_rules_apart(
    network: Network, cases: Cases | Recording, kept: list[str], priors: Priors, job: Job
) -> tuple[list[Node], tuple[str, ...]]:
    """Fit the rules that read a quantity, or are too large for a table of counts."""
    nodes, notices = [], []
    for node in network.nodes if isinstance(cases, Cases) else ():
        if node.name not in kept and is_refitted(node, priors) and lacks_counts(node):
            assert isinstance(cases, Cases)
            fitted, lacking = _fit_without_table(node, cases, priors, job)
            nodes.append(fitted)
            if lacking:
                notices.append(
                    f"The rule of “{node.name}” was fitted without the {lacking:,.0f} cases "
                    "that lack it or a parent."
                )
    return nodes, tuple(notices)


def _fit_without_table(node: Node, cases: Cases, priors: Priors, job: Job) -> tuple[Node, float]:
    """Fit a node's rule to the cases that have all its family. Also give how many lack some."""
    *parents, own = family = node.cpd.family
    known = cases.weights > 0
    for member in family:
        known &= member.name in cases and cases[member.name].codes >= 0
    if not known.any():
        raise ModelError(
            f"The rule of “{node.name}” has no table for EM to fill in, and no case has the node "
            "and all its parents. Add the columns, or lock the node."
        )
    columns = [cases[each.name] for each in parents]
    values = [(c.row_numbers if c.variable.is_quantity else c.codes)[known] for c in columns]
    counts = np.eye(len(own.states))[cases[own.name].codes[known]] * cases.weights[known, None]
    cpd = _refitted(node.cpd, values, counts, priors, job)
    return replace(node, cpd=cpd), float(cases.weights[~known].sum())


def _as_cases(counts: Floats) -> tuple[list[NDArray[np.intp]], Floats]:
    """The parents' states and the counts, of each row that has cases."""
    seen = counts.sum(axis=-1) > NO_DATA
    return list(np.argwhere(seen).T), counts[seen]


class RuleEstimator(Estimator):
    """Fits a node's rule to counts, which makes it the M step of EM."""

    def __init__(self, node: Node, priors: Priors, job: Job) -> None:
        if node.cpd.stored is not None and node.cpd.has_errors:
            raise ModelError(f"A row of “{node.name}” overrides its rule, but has an error.")
        super().__init__(node, Priors())
        self._priors, self._job = priors, job

    def table(self, counts: Floats) -> Floats:
        return normalised(self.learned(counts).table)

    def log_prior(self, table: Floats) -> float:
        return 0.0

    def learned(self, counts: Floats) -> Node:
        cpd = _refitted(self.node.cpd, *_as_cases(counts), self._priors, self._job)
        return replace(self.node, cpd=cpd)


class ShrunkEstimator(Estimator):
    """Spreads each row's prior counts as a simpler model does, and not evenly.

    That is the node's marginal, or a logistic regression if many cases lie in sparse rows. The
    prior's strength is chosen by the Dirichlet-multinomial likelihood (Good 1965).
    """

    def __init__(self, node: Node, priors: Priors, job: Job) -> None:
        super().__init__(node, replace(priors, count=0, shrink=False))
        self._stated, self._job, self._steps = self.prior_counts, job, 0
        self._is_free = np.asarray(~self._stated.any(axis=-1, keepdims=True))
        origins = node.cpd.rows.origins
        self._fills = self._is_free[..., 0] & np.isin(origins, (Origin.UNTOUCHED, Origin.LEARNED))
        self._counts: Floats | None = None

    def table(self, counts: Floats) -> Floats:
        if counts is not self._counts:
            self._counts, self._steps = counts, self._steps + 1
            if self._steps in _RENEWALS:
                self.prior_counts = self._stated + self._is_free * self._simpler(counts)
        return super().counted(counts)

    def counted(self, counts: Floats) -> Floats:
        """Only a new start of EM asks for this."""
        self._steps, self.prior_counts = 0, self._stated + self._is_free
        return super().counted(counts)

    def learned(self, counts: Floats) -> Node:
        self._steps = 0  # The best start may not have been the last.
        return super().learned(counts)

    def log_prior(self, table: Floats) -> float:
        return 0.0

    def _simpler(self, counts: Floats) -> Floats:
        from scipy.special import gammaln  # It is slow to import.

        (*shape, states), (parents, rows) = counts.shape, _as_cases(counts)
        table, seen = normalised(rows.sum(axis=0) + 1), rows.sum(axis=1)
        if len(rows) < 2:
            return table * float(states)
        is_sparse = seen[seen < FEW_CASES * states / 2].sum() > _SPARSE_SHARE * seen.sum()
        if is_sparse and len(shape) > 1 and sum(shape) * states <= _MOST_COEFFICIENTS:
            family = self.node.cpd.family
            table = fit_logistic(family, parents, rows, job=self._job).expand(family)
        means = np.broadcast_to(table, counts.shape)[tuple(parents)][rows > 0]
        strengths = _STRENGTHS[:, None]
        priors = strengths * np.maximum(means, 1e-300)
        logs = (gammaln(priors + rows[rows > 0]) - gammaln(priors)).sum(axis=1)
        logs -= (gammaln(strengths + seen) - gammaln(strengths)).sum(axis=1)
        return table * float(np.exp(normalised(np.exp(logs - logs.max())) @ np.log(_STRENGTHS)))
