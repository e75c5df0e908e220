"""Generalised linear models with a ridge penalty, on weighted cases.

They are fitted by Fisher scoring (Nelder and Wedderburn 1972). The ordinal one is the
proportional odds model of McCullagh (1980). A penalty that isn't given maximises the marginal
likelihood, by the updates of MacKay (1992).
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.job import Job
from bneditor.model.rules.logistic import cut_points, log_chances, log_masses

Link = Literal["logit", "ordinal", "identity"]

MAX_NEWTON_SIZE = 1500
"""With more coefficients, L-BFGS takes over, and a penalty that isn't given is 1."""
_QUICK_WORK = 3e8
_JITTER = 1e-8
"""Keeps coefficients finite and unique where the cases don't."""
_MAX_STEPS = 100

_Slopes = tuple[float, Floats, Callable[[], Floats]]
"""The log-likelihood, its gradient, and a function that gives the Fisher information."""


def spans_of(sizes: Iterable[int]) -> list[slice]:
    """Lay blocks of these sizes end to end."""
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


@dataclass(frozen=True, eq=False)
class GLM:
    link: Link
    intercepts: Floats
    """For each state, its log weight where all inputs are 0. One number for "identity"."""
    coefficients: Floats
    """A row for each input. "logit" has a column for each state, and the others have one."""
    penalty: float
    log_likelihood: float
    """Without the penalty. For "identity", minus half the weighted sum of squared errors."""
    freedom: float
    """The effective number of coefficients, without the intercepts."""
    covariance: Floats | None
    """Of the coefficients, with their two axes twice. None for "identity", or with very many."""

    def predict(self, inputs: Floats) -> Floats:
        """Return the probability of each state in each case, or for "identity" each mean."""
        scores = inputs @ self.coefficients
        if self.link == "identity":
            return np.asarray(scores[:, 0] + self.intercepts[0])
        return np.exp(log_chances(self.intercepts, scores, self.link == "ordinal"))


def fit_glm(
    inputs: Floats,
    outcomes: NDArray[Any],
    weights: Floats | None = None,
    *,
    link: Link = "logit",
    penalty: float | None = None,
    scales: Floats | None = None,
    quick: bool = False,
    job: Job | None = None,
) -> GLM:
    """Fit a logistic or multinomial ("logit"), ordinal or linear ("identity") regression.

    `inputs` has a row for each case, and no column of ones. `outcomes` has a row for each case
    with a count for each state, lowest first; or is a vector of 0 and 1; or for "identity" one of
    numbers. Each squared coefficient costs half of `penalty`, times its input's entry in `scales`.
    With `quick`, L-BFGS also takes over where there are very many cases.
    """
    weights = np.ones(len(inputs)) if weights is None else weights
    if link != "identity":
        counts = outcomes if outcomes.ndim == 2 else np.column_stack([1 - outcomes, outcomes])
        outcomes = counts * weights[:, None]
        weights = outcomes.sum(axis=1)
    if not weights.sum() > 0:
        raise ModelError("There are no cases to fit a regression to.")
    means = weights @ inputs / weights.sum()
    x = np.column_stack([np.ones(len(inputs)), inputs - means])
    if link != "identity" and (unseen := outcomes.sum(axis=0) < 1e-9).any():
        # A state that no case has gets half an average case, so that it stays possible.
        x = np.vstack([x, np.eye(1, x.shape[1])])
        outcomes = np.vstack([outcomes, unseen * (1e-6 if penalty == 0 else 0.5)])
    slopes: Callable[[Floats], _Slopes]
    if link == "identity":
        first, slopes = np.zeros(1), lambda at: _linear(x, outcomes, weights, at)
    elif link == "ordinal" and outcomes.shape[1] > 1:
        first, slopes = cut_points(np.log(outcomes.sum(0))), lambda at: _ordinal(x, outcomes, at)
    else:
        first, slopes = np.log(outcomes.sum(axis=0)), lambda at: _softmax(x, outcomes, at)
        first = first[1:] - first[0] if len(first) == 2 else first
    width = len(first) if link == "logit" else 1
    each = np.ones(len(means)) if scales is None else scales
    costs = np.concatenate([np.zeros(len(first)), np.repeat(each, width)])
    start = np.concatenate([first, np.zeros(len(means) * width)])
    noise = weights.sum() if link == "identity" else 0.0
    job, size = job or Job(), len(start)
    if size > MAX_NEWTON_SIZE or (quick and not noise and len(x) * size**2 > _QUICK_WORK):
        penalty = 1.0 if penalty is None else penalty
        found, freedom, inverse = _descend(slopes, start, penalty * costs, job), float(size), None
    else:
        found, penalty, freedom, inverse = _maximise(slopes, start, costs, penalty, noise, job)
    first, coefficients = found[: len(first)], found[len(first) :].reshape(len(means), width)
    if link == "ordinal" and outcomes.shape[1] > 1:
        intercepts = log_masses(first + means @ coefficients)
    else:
        intercepts = first - means @ coefficients
    if inverse is not None:
        inverse = inverse[len(first) :, len(first) :].reshape(coefficients.shape * 2)
    if link == "logit" and outcomes.shape[1] == 2:
        intercepts, coefficients = np.append(0.0, intercepts), coefficients * [0.0, 1.0] + 0.0
        inverse = None if inverse is None else np.pad(inverse, ((0, 0), (1, 0)) * 2)
    freedom -= 1 if link == "identity" else len(intercepts) - 1
    covariance = None if link == "identity" else inverse
    return GLM(link, intercepts, coefficients, penalty, slopes(found)[0], freedom, covariance)


def _descend(slopes: Callable[[Floats], _Slopes], start: Floats, ridge: Floats, job: Job) -> Floats:
    from scipy.optimize import minimize  # It is slow to import.

    def loss(at: Floats) -> tuple[float, Floats]:
        job.check()
        value, gradient, _ = slopes(at)
        return float(ridge @ at**2) / 2 - value, ridge * at - gradient

    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-7).x)


def _maximise(
    slopes: Callable[[Floats], _Slopes],
    at: Floats,
    costs: Floats,
    given: float | None,
    cases: float,
    job: Job,
) -> tuple[Floats, float, float, Floats]:
    """Return the best parameters, the penalty, how many are determined, and their covariance.

    `cases` is their number where the noise has a variance to estimate, and otherwise 0.
    """
    penalty = 1.0 if given is None else given
    value, gradient, information = slopes(at)
    for step in range(_MAX_STEPS):
        job.check()
        fisher, before = information(), penalty
        floor = _JITTER * np.maximum(np.diag(fisher) * 1e-3, 1)
        inverse = np.linalg.inv(fisher + np.diag(penalty * costs + floor))
        shrunk = penalty * costs @ np.diag(inverse)
        if given is None and step and costs.any():
            variance = -2 * value / max(cases - len(at) + shrunk, 1) if cases else 1.0
            # The two constants are a weak prior, without which it may drift to 0 or infinity.
            size = costs @ at**2 / max(variance, 1e-300)
            penalty = max((np.count_nonzero(costs) - shrunk + 1) / (size + 0.05), 1e-3)
            inverse = np.linalg.inv(fisher + np.diag(penalty * costs + floor))
        ridge = penalty * costs
        move = inverse @ (gradient - ridge * at)
        gain, height = move @ (gradient - ridge * at), value - ridge @ at**2 / 2
        for _ in range(40):
            trial = slopes(at + move)
            if trial[0] - ridge @ (at + move) ** 2 / 2 >= height - 1e-12 * abs(height):
                at, (value, gradient, information) = at + move, trial
                break
            move = move / 2
        if (
            step
            and gain < (1e-3 if given is None else 1e-9)
            and abs(penalty - before) <= before / 100
        ):
            break
    return at, float(penalty), float(np.vdot(inverse, fisher)), np.asarray(inverse, float)


def _linear(x: Floats, numbers: Floats, weights: Floats, at: Floats) -> _Slopes:
    errors = numbers - x @ at
    return -float(weights @ errors**2) / 2, (weights * errors) @ x, lambda: x.T * weights @ x


def _softmax(x: Floats, counts: Floats, at: Floats) -> _Slopes:
    """With two states, the first has no parameters."""
    scores, totals = x @ at.reshape(x.shape[1], -1), counts @ np.ones(counts.shape[1])
    width = scores.shape[1]
    if counts.shape[1] == 2:
        # This is several times as quick as `logaddexp`.
        logs = np.minimum(scores, 0) - np.log1p(np.exp(-np.abs(scores)))
        value = totals @ logs[:, 0] - counts[:, 0] @ scores[:, 0]
    else:
        value = np.vdot(counts, logs := log_chances(np.zeros(width), scores, False))
    chances = np.exp(logs)

    def information() -> Floats:
        blocks = np.empty((x.shape[1], width) * 2)
        for a, b in zip(*np.triu_indices(width), strict=True):
            spread = totals * chances[:, a] * ((a == b) - chances[:, b])
            blocks[:, a, :, b] = blocks[:, b, :, a] = x.T * spread @ x
        return blocks.reshape(len(at), -1)

    gradient = x.T @ (counts[:, -width:] - totals[:, None] * chances)
    return float(value), gradient.ravel(), information


def _ordinal(x: Floats, counts: Floats, at: Floats) -> _Slopes:
    """The parameters are the cut points, and then the coefficients."""
    cuts, x = at[: counts.shape[1] - 1], x[:, 1:]
    if (np.diff(cuts) <= 0).any():
        return -np.inf, at, lambda: at
    margins = cuts - (x @ at[len(cuts) :])[:, None]
    logs = log_masses(margins)
    density = -np.logaddexp(0, margins) - np.logaddexp(0, -margins)
    below, above = np.exp(density - logs[:, :-1]), np.exp(density - logs[:, 1:])
    pulls = counts[:, :-1] * below - counts[:, 1:] * above

    def information() -> Floats:
        scaled = counts.sum(axis=1, keepdims=True) * np.exp(density)
        own, beside = scaled * (below + above), -scaled[:, 1:] * above[:, :-1]
        sums = own + np.pad(beside, ((0, 0), (1, 0))) + np.pad(beside, ((0, 0), (0, 1)))
        of_cuts = np.diag(own.sum(0)) + np.diag(beside.sum(0), 1) + np.diag(beside.sum(0), -1)
        return np.block([[of_cuts, -sums.T @ x], [-x.T @ sums, x.T * sums.sum(axis=1) @ x]])

    gradient = np.concatenate([pulls.sum(axis=0), -pulls.sum(axis=1) @ x])
    return float(np.vdot(counts, logs)), gradient, information
