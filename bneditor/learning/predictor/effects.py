"""The regression of the outcome on the inputs, and the cuts that it calls for.

It starts as a straight line in each input. Further terms come in blocks: the steps of an input, or
the joint states of two. A block is taken, with a penalty of its own, where that raises the
marginal likelihood (Tipping and Faul 2003).
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats
from bneditor.formats.cases.table import MISSING, Column
from bneditor.job import Job
from bneditor.learning.cases.discretise import Spread, interval_variable
from bneditor.learning.parameters.glm import fit_glm, spans_of
from bneditor.learning.parameters.moments import standard_of
from bneditor.learning.parameters.regression import LEAST_VARIANCE
from bneditor.learning.predictor.design import Design
from bneditor.model.variable import Variable

_PENALTIES = 2.0 ** np.arange(-5, 9)
_GAIN_TO_CUT, _GAIN_FOR_ONE, _GAIN_FOR_PAIR = 1.5, 0.5, 2.0
"""The least gains in log marginal likelihood that are worth having."""
_MOST_INTERVALS = 12
_MOST_TO_RETUNE = 400


class Effects(NamedTuple):
    """What each value adds to the log weight of each of the outcome's states: the last axis."""

    single: Floats
    """A row for each column of the design."""
    paired: Mapping[tuple[int, int], Floats]
    """For some pairs of inputs, with an axis for each one's states."""


class LinearFit:
    """A logistic regression, which can tell what further terms would gain."""

    def __init__(self, terms: Floats, outcomes: Floats, job: Job) -> None:
        """`outcomes` has a row for each case, with its weight under its state."""
        self.glm, weights = fit_glm(terms, outcomes, job=job), outcomes.sum(axis=1, keepdims=True)
        chances, states = self.glm.predict(terms), outcomes.shape[1]
        self.residuals = outcomes - weights * chances
        self.spreads = weights * chances * (1 - chances)
        # Each state is judged against the rest, and two states are one comparison.
        self._states = range(states == 2, states)
        self._share = 1 if states == 2 else (states - 1) / states
        self._terms = np.column_stack([terms, np.ones(len(terms))])
        ridge = np.diag([*[self.glm.penalty] * terms.shape[1], 1e-6])
        self._inverses = [
            np.linalg.inv(self._terms.T * self.spreads[:, k] @ self._terms + ridge)
            for k in self._states
        ]

    def gain(self, block: Floats) -> tuple[float, float]:
        """Estimate the block's gain in log marginal likelihood, and the penalty that gives it."""
        gains = np.zeros(len(_PENALTIES))
        for state, inverse in zip(self._states, self._inverses, strict=True):
            weighted = block.T * self.spreads[:, state]
            shared = weighted @ self._terms
            sizes, axes = np.linalg.eigh(weighted @ block - shared @ inverse @ shared.T)
            totals = np.maximum(sizes, 0) + _PENALTIES[:, None]
            pulls = self.residuals[:, state] @ block @ axes
            gains += (pulls**2 / totals - np.log(totals / _PENALTIES[:, None])).sum(axis=1) / 2
        return gains.max() * self._share, _PENALTIES[gains.argmax()]

    def loss(self, term: int, errors: Floats) -> float:
        """Estimate the log-likelihood that is lost if a term is read with these errors."""
        slopes = self.glm.coefficients[term]
        return float(errors**2 @ self.spreads @ slopes**2) / 2


def with_cuts(
    design: Design, outcomes: Floats, free: Collection[str], job: Job
) -> dict[str, Column]:
    """Cut those of the `free` quantities that predict better as intervals, or aren't normal."""
    lines = [_line(design, index) for index in range(len(design.columns))]
    terms = [design.block(index) @ line for index, line in enumerate(lines)]
    fit, spans = LinearFit(np.hstack(terms), outcomes, job), spans_of([t.shape[1] for t in terms])
    columns, weights = {}, design.weights
    intervals = int(np.clip(1.25 * weights.sum() ** (1 / 3), 3, _MOST_INTERVALS))
    for index, column in enumerate(design.columns):
        job.report("Choosing the cuts", index, len(terms))
        if column.name in free and np.ptp(terms[index]) > 1e-9:
            cut = _cut(column, weights, intervals)
            known, numbers = cut.codes >= 0, terms[index][:, 0]
            above = cut.codes[:, None] > np.arange(len(cut.variable.states) - 1)
            steps = np.where(known[:, None], above, above[known].mean(axis=0))
            rounded = (cut.row_numbers - design.standards[index].mean) / design.standards[index].sd
            loss = fit.loss(spans[index].start, np.where(known, numbers - rounded, 0))
            if _is_abnormal(column, weights) or fit.gain(steps)[0] - loss > _GAIN_TO_CUT:
                columns[column.name] = cut
    return columns


def fit_effects(
    design: Design, outcomes: Floats, pairs: Sequence[tuple[int, int]], job: Job
) -> Effects:
    """Regress the outcome on all the inputs, and on those `pairs` that act together."""
    count = len(design.columns)
    bases: list[tuple[tuple[int, ...], Floats]] = [
        ((index,), _line(design, index)) for index in range(count)
    ]
    terms = [design.block(members[0]) @ line for members, line in bases]
    fit = LinearFit(np.hstack(terms), outcomes, job)
    penalties = [fit.glm.penalty] * count
    singles = [(at,) for at in range(count) if not design.columns[at].variable.is_quantity]
    for members in (*singles, *pairs):
        job.report("Choosing the terms")
        values = design.block(members[0])
        if len(members) == 1:
            basis = _detail(design.columns[members[0]])
        else:
            values = (values[:, :, None] * design.block(members[1])[:, None]).reshape(
                len(values), -1
            )
            basis = np.asarray(np.kron(*(_contrasts(design, each) for each in members)), float)
        if not basis.size:
            continue
        gain, penalty = fit.gain(values @ basis)
        if gain > (_GAIN_FOR_ONE if len(members) == 1 else _GAIN_FOR_PAIR):
            bases.append((members, basis))
            terms.append(values @ basis)
            penalties.append(penalty)
    sizes = [basis.shape[1] for _, basis in bases]
    scales = np.repeat(penalties, sizes)
    # Tuning the penalties once more, all together, is slow where there are many coefficients.
    factor = None if len(scales) * outcomes.shape[1] <= _MOST_TO_RETUNE else 1.0
    glm = fit_glm(np.hstack(terms), outcomes, penalty=factor, scales=scales, job=job)
    single, paired = np.zeros((len(design.means), outcomes.shape[1])), {}
    for (members, basis), span in zip(bases, spans_of(sizes), strict=True):
        effects = basis @ glm.coefficients[span]
        if len(members) == 1:
            single[design.spans[members[0]]] += effects
        else:
            shape = (len(design.columns[each].variable.states) for each in members)
            paired[members[0], members[1]] = effects.reshape(*shape, -1)
    return Effects(single, paired)


def fit_line(
    design: Design, numbers: Floats, inputs: Sequence[int], job: Job
) -> tuple[Floats, float, float]:
    """Fit a ridge regression on some inputs. Return each column's slope, the mean and the noise."""
    weights, (mean, scale) = design.weights, standard_of(numbers, design.weights)
    bases = [np.zeros((len(design.means), 0))]
    for index in inputs:
        column, basis = design.columns[index], _line(design, index)
        if column.size > 2 and not column.variable.is_quantity and _positions(column) is not None:
            basis = np.hstack([basis, _detail(column) / 2])
        bases.append(np.zeros((len(design.means), basis.shape[1])))
        bases[-1][design.spans[index]] = basis
    basis, values = np.hstack(bases), (numbers - mean) / scale
    glm = fit_glm(design.centred @ basis, values, weights, link="identity", job=job)
    slopes, cases = basis @ glm.coefficients[:, 0], weights.sum()
    fitted = design.centred @ slopes
    spare = max(cases - glm.freedom - 1, 1)
    variance = weights @ (values - fitted) ** 2 / spare * (1 + (glm.freedom + 1) / cases)
    # What the gaps hid is no part of the noise, since inference adds it where a case has gaps.
    hidden = slopes @ design.covariance @ slopes - weights @ fitted**2 / cases
    variance = max(variance - hidden, variance / 4, LEAST_VARIANCE)
    return slopes * scale, float(mean), float(variance**0.5 * scale)


def _is_abnormal(column: Column, weights: Floats) -> bool:
    """Whether most cases share one of a few numbers, or a normal curve gives 10% the wrong sign."""
    known, (mean, sd) = column.codes >= 0, standard_of(column.row_numbers, weights)
    if np.ptp(np.sign(column.row_numbers[known])) < 2 and abs(mean) < 1.28 * sd:
        return True
    counts = np.bincount(
        np.unique(column.row_numbers[known], return_inverse=True)[1], weights[known]
    )
    return len(counts) <= _MOST_INTERVALS and bool(counts.max() > counts.sum() / 2)


def _cut(column: Column, weights: Floats, intervals: int) -> Column:
    """Cut a quantity by equal counts. The result's `numbers` are the intervals' means."""
    numbers = column.row_numbers
    known = column.codes >= 0
    distinct, indices = np.unique(numbers[known], return_inverse=True)
    thresholds = Spread(distinct, np.bincount(indices, weights[known]).astype(float)).equal_counts(
        intervals
    )
    cut = in_intervals(column, interval_variable(column.name, thresholds))
    sums, counts = (np.bincount(cut.codes[known], w[known]) for w in (weights * numbers, weights))
    return replace(cut, numbers=sums / counts)


def in_intervals(column: Column, variable: Variable) -> Column:
    """Read a quantity's column in the intervals of a variable."""
    assert variable.bounds is not None
    codes = np.searchsorted(variable.bounds[1:-1], column.row_numbers, "right")
    return Column.of_states(variable, np.where(column.codes < 0, MISSING, codes))


def _positions(column: Column) -> Floats | None:
    """Return a number for each state, if the states are numbers or intervals."""
    if column.numbers is not None and column.variable.bounds is not None:
        return column.numbers
    if column.variable.bounds is not None:
        return np.arange(column.size, dtype=float)
    try:
        numbers = np.array(column.variable.states, float)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _line(design: Design, index: int) -> Floats:
    """The terms that every input has, from its columns in the design."""
    column = design.columns[index]
    if column.variable.is_quantity:
        return np.ones((1, 1))
    if column.size == 2:
        return np.array([[-1.0], [1.0]])
    if (numbers := _positions(column)) is None:
        return np.eye(column.size)
    mean, sd = standard_of(numbers, design.means[design.spans[index]])
    return (numbers[:, None] - mean) / sd


def _detail(column: Column) -> Floats:
    """Further terms for an input with states: a step at each if they have an order."""
    if (numbers := _positions(column)) is None:
        return np.eye(column.size)
    return np.asarray(numbers[:, None] > np.sort(numbers)[:-1], float)


def _contrasts(design: Design, index: int) -> Floats:
    detail = _detail(design.columns[index])
    return detail - design.means[design.spans[index]] @ detail
