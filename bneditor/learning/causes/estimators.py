"""Estimators of a causal effect from arrays, with a weight on each row for the bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.learning.parameters.glm import Link, fit_glm

MOST_PRODUCTS = 40
_ROWS_TO_CHOOSE_FROM = 20_000
_SHORTLIST = 12
_PENALTY = 0.5
"""Just enough ridge to fit a state that few cases have."""
POOR_OVERLAP = 0.1
"""A chance of a state of the cause is poor below this share of the state's frequency."""
_LEAST_CHANCE = 0.02
"""Chances are raised to this share of that frequency, so that no case outweighs the rest."""


class Variate(NamedTuple):
    values: Floats
    """Numbers, or the indices of states. NaN is missing."""
    is_numeric: bool

    def basis(self, weights: Floats) -> Floats:
        """Give standardised columns: indicators, or a natural cubic spline (Harrell, 2015)."""
        values = self.values
        if not self.is_numeric or not np.ptp(values):
            return _standardised(1.0 * (values[:, None] == np.unique(values)[1:]), weights)
        values = _standardised(values[:, None], weights)[:, 0]
        count = 3 + int(np.searchsorted([300, 2_000, 5_000, 10_000], weights.sum()))
        shares = np.linspace(0.05, 0.95, count)
        knots = np.unique(np.quantile(values, shares, weights=weights, method="inverted_cdf"))
        cubes = np.maximum(values[:, None] - knots, 0) ** 3
        bends = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
        columns = np.column_stack([values, bends[:, :-1] - bends[:, -1:]])
        return _standardised(np.linalg.qr(columns - columns.mean(0))[0], weights)


def design(covariates: Sequence[Variate], targets: Sequence[Floats], weights: Floats) -> Floats:
    """Give the covariates' bases, with those products of them that help to predict any target.

    Products grow one factor at a time (Friedman, 1991), while they pay the extended BIC's price
    (Chen and Chen, 2008). A target is NaN in the rows that don't count for it.
    """
    bases = [each.basis(weights) for each in covariates]
    main = np.hstack([np.empty((len(weights), 0)), *bases])
    owners = np.repeat(np.arange(len(bases)), [each.shape[1] for each in bases])
    found: set[tuple[int, ...]] = set()
    for target in targets if len(set(owners.tolist())) > 1 else ():
        rows = np.flatnonzero(~np.isnan(target))
        rows = rows[:: len(rows) // _ROWS_TO_CHOOSE_FROM + 1]
        found.update(_products(main[rows], owners, target[rows], weights[rows]))
    products = [main[:, term].prod(1) for term in sorted(found)]
    return _standardised(np.column_stack([main, *products]), weights)


def _products(
    main: Floats, owners: NDArray[np.intp], target: Floats, weights: Floats
) -> list[tuple[int, ...]]:
    root, count, width = np.sqrt(weights), weights.sum(), main.shape[1]
    terms: list[tuple[int, ...]] = [(index,) for index in range(width)]
    if count < 5 * width or len(target) <= width + 1:
        return []
    columns = main * root[:, None]
    span = np.linalg.qr(np.column_stack([root, columns]))[0]
    rest = target * root - span @ (span.T @ (target * root))
    while len(terms) < width + MOST_PRODUCTS and rest @ rest > 1e-12 * (target**2 @ weights):
        gains = ((columns.T * rest) @ main) ** 2 / ((columns**2).T @ main**2 + 1e-9)
        gains[[np.isin(owners, owners[list(term)]) for term in terms]] = 0
        old, new = np.unravel_index(np.argsort(-gains, None)[:_SHORTLIST], gains.shape)
        tried = columns[:, old] * main[:, new] * (gains[old, new] > 0)
        tried -= span @ (span.T @ tried)
        tried /= np.linalg.norm(tried, axis=0) + 1e-6
        best = int(np.abs(rest @ tried).argmax())
        after = rest - tried[:, best] * (rest @ tried[:, best])
        if after @ after > (rest @ rest) * (count * gains.size) ** (-1 / count):
            break
        terms.append(tuple(sorted((*terms[old[best]], int(new[best])))))
        columns = np.column_stack([columns, columns[:, old[best]] * main[:, new[best]]])
        span, rest = np.column_stack([span, tried[:, best]]), after
    return terms[width:]


def _standardised(columns: Floats, weights: Floats) -> Floats:
    centred = columns - np.average(columns, 0, weights)
    spread = np.sqrt(np.average(centred**2, 0, weights))
    varies = np.ptp(columns, 0) > 0
    scaled: Floats = centred[:, varies] / spread[varies]
    return scaled


def _predicted(inputs: Floats, target: Floats, weights: Floats, is_chance: bool) -> Floats:
    """Regress on the rows that have a weight, and predict for all."""
    rows = weights > 0
    if not inputs.shape[1] or not np.ptp(target[rows]):
        return np.full(len(inputs), np.average(target[rows], weights=weights[rows]))
    outcomes = np.column_stack([1 - target, target]) if is_chance else target
    link: Link = "logit" if is_chance else "identity"
    penalty = _PENALTY if is_chance else _PENALTY / 100
    model = fit_glm(inputs[rows], outcomes[rows], weights[rows], link=link, penalty=penalty)
    return model.predict(inputs)[:, 1] if is_chance else model.predict(inputs)


@dataclass(frozen=True)
class Study:
    """The rows of a table whose covariates and mediators are all known."""

    cause: Variate
    effect: Variate
    """Unless it is numeric, 1 for the state of interest and 0 for the others."""
    covariates: Sequence[Variate]
    mediators: Sequence[Variate]
    contrast: tuple[int, ...]
    """The cause's low and high state. Empty if it is numeric."""
    weights: Floats

    @cached_property
    def known(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.cause.values + self.effect.values)

    @cached_property
    def arms(self) -> dict[int, NDArray[np.bool_]]:
        """For each state of the cause that counts, its cases with a known effect."""
        values = self.cause.values
        states = np.unique(values[self.known]).tolist() if self.mediators else self.contrast
        return {int(state): self.known & (values == state) for state in states}

    def _design(self, covariates: Sequence[Variate]) -> Floats:
        # What predicts either the cause or the effect is kept (Belloni and others, 2014).
        cause, effect = self.cause.values, self.effect.values
        if not self.contrast:
            return design(covariates, [cause, effect], self.weights)
        arms = [self.arms[state] for state in self.contrast]
        targets = [arm.astype(float) for arm in arms] + [
            np.where(arm, effect, np.nan) for arm in arms
        ]
        return design(covariates, [*targets, effect], self.weights)

    @cached_property
    def inputs(self) -> Floats:
        return self._design(self.covariates)

    @cached_property
    def with_mediators(self) -> Floats:
        return self._design([*self.covariates, *self.mediators])

    def poor_overlap(self) -> float:
        """Give the share of cases like which hardly any has one of the contrasted states."""
        inputs, weights = self.with_mediators if self.mediators else self.inputs, self.weights
        if not self.contrast:
            rest = self._residuals(inputs, self.cause.values, weights)
            spread = self._residuals(inputs[:, :0], self.cause.values, weights)
            return float(rest**2 @ weights < 1e-4 * (spread**2 @ weights))
        poor = np.zeros(len(weights), np.bool_)
        for arm in (self.arms[state].astype(float) for state in self.contrast):
            usual = np.average(arm, weights=weights)
            poor |= _predicted(inputs, arm, weights, True) < POOR_OVERLAP * usual
        return float(np.average(poor, weights=weights))

    def means(self, weights: Floats) -> tuple[float, float]:
        """Estimate the effect's mean under the low and the high state, or 0 and the slope.

        Each mean is from a regression weighted by inverse propensity, so it is consistent if
        either model is right (Robins and others, 2007). NaN if a state has no weight.
        """
        rows = weights > 0
        if not self.contrast:
            return 0.0, self._slope(rows, weights[rows])
        if not all(arm[rows].any() for arm in self.arms.values()):
            return np.nan, np.nan
        inputs, effect, weights = self.inputs[rows], self.effect.values[rows], weights[rows]
        arms = {state: arm[rows].astype(float) for state, arm in self.arms.items()}
        chances: dict[int, Floats] = {}
        for state, arm in arms.items():
            # Where the states take in every case, the last one's chance is what the others leave.
            is_rest = len(chances) == len(arms) - 1 and np.any([*arms.values()], 0).all()
            chances[state] = (
                np.ones(len(arm)) - sum(chances.values())
                if is_rest
                else _predicted(inputs, arm, weights, True)
            )
        is_chance = not self.effect.is_numeric
        if self.mediators:
            # The front door is the back door for what the mediators alone would make of the effect.
            wider, positive = self.with_mediators[rows], np.maximum([*chances.values()], 1e-9)
            fits = [_predicted(wider, effect, weights * arm, is_chance) for arm in arms.values()]
            effect = np.average(fits, 0, positive).clip(*(0, 1) if is_chance else (-np.inf, None))
        means = []
        for state in self.contrast:
            least = _LEAST_CHANCE * (usual := np.average(arms[state], weights=weights))
            inverse = weights * arms[state] * usual / np.maximum(chances[state], least)
            means.append(np.average(_predicted(inputs, effect, inverse, is_chance), 0, weights))
        return float(means[0]), float(means[1])

    def _slope(self, rows: NDArray[np.bool_], weights: Floats) -> float:
        """The coefficient of a partially linear model (Robinson, 1988)."""
        inputs, cause, effect = self.inputs[rows], self.cause.values[rows], self.effect.values[rows]
        if self.mediators:
            # Given the mediators, what the cause still predicts is the confounders' doing.
            rest = self._residuals(self.with_mediators[rows], cause, weights)
            effect = effect - cause * _ratio(rest * effect, rest * cause, weights)
        rest = self._residuals(inputs, cause, weights)
        return _ratio(rest * effect, rest * cause, weights)

    def _residuals(self, inputs: Floats, target: Floats, weights: Floats) -> Floats:
        return target - _predicted(inputs, target, weights, False)


def _ratio(above: Floats, below: Floats, weights: Floats) -> float:
    return float(above @ weights / total) if (total := below @ weights) else np.nan
