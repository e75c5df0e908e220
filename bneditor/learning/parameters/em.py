"""Expectation maximisation (Dempster, Laird and Rubin 1977), from one start."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats
from bneditor.job import Job
from bneditor.learning.parameters.counts import CountSource, Tables
from bneditor.learning.parameters.estimator import Estimator
from bneditor.learning.parameters.regression import Regression
from bneditor.model.network import Network
from bneditor.model.rows import normalised

Learner = Estimator | Regression

_NUDGE, _SHAKE = 0.02, 0.5
_OUTWEIGHING_PRIORS = 1e3


def is_described(network: Network, hidden: str) -> bool:
    """Whether some child's table already tells the hidden node's states apart."""
    return any(
        network[child].parents.index(hidden) not in network[child].cpd.idle_parents
        for child in network.children[hidden]
    )


class EMStarts:
    def __init__(
        self,
        estimators: Sequence[Learner],
        counter: CountSource,
        hidden: Collection[str],
        seed: int,
    ) -> None:
        self._estimators, self._hidden = estimators, set(hidden)
        self._random = np.random.default_rng(seed)
        self._observed = [counter.observed(each.node) for each in estimators]
        self.unidentified = {name for name in hidden if not is_described(counter.network, name)}
        """The hidden nodes whose states no table tells apart yet."""

    def tables(self, number: int) -> Tables:
        """Return one start's tables. The first keeps what hidden states mean; others are random."""
        return {
            estimator.node.name: self._table(estimator, observed, number)
            for estimator, observed in zip(self._estimators, self._observed, strict=True)
        }

    def _table(self, estimator: Learner, observed: Floats, number: int) -> Floats:
        if isinstance(estimator, Estimator):
            return estimator.counted(self._counts(estimator, observed, number))
        family = {estimator.node.name, *estimator.node.parents}
        fresh = number or family & self.unidentified or not family & self._hidden
        return estimator.start(observed, self._hidden, bool(fresh), self._random)

    def _counts(self, estimator: Estimator, observed: Floats, number: int) -> Floats:
        family = {estimator.node.name, *estimator.node.parents}
        if observed.any() and (not number or self._hidden):
            return observed + 1
        if number or family & self.unidentified or not family & self._hidden:
            base, share = normalised(observed + 1), _SHAKE
        else:
            base, share = estimator.old, _NUDGE
        noise = self._random.dirichlet(np.ones(base.shape[-1]), base.shape[:-1])
        return ((1 - share) * base + share * noise) * _OUTWEIGHING_PRIORS


TOLERANCE = 1e-6
"""EM stops when an iteration changes the log-likelihood by less than this share of it."""


class EMRun(NamedTuple):
    counts: Tables
    """The expected counts that give the last tables."""
    log_likelihoods: tuple[float, ...]
    objective: float
    """The last log-likelihood, with the log of the prior."""
    converged: bool


def run_em(
    estimators: Sequence[Learner],
    counter: CountSource,
    start: Tables,
    max_iterations: int,
    watch: Callable[[float], object],
    job: Job,
) -> EMRun:
    def objective_of(tables: Tables, log_likelihood: float) -> float:
        return log_likelihood + sum(each.log_prior(tables[each.node.name]) for each in estimators)

    log_likelihood, expected = counter.expected(start, job)
    objective, curve = objective_of(start, log_likelihood), []
    while True:
        counts, before = expected, (objective, log_likelihood)
        tables = {each.node.name: each.table(counts[each.node.name]) for each in estimators}
        log_likelihood, expected = counter.expected(tables, job)
        objective = objective_of(tables, log_likelihood)
        curve.append(log_likelihood)
        watch(log_likelihood)
        # Near the optimum the objective is flat, while the likelihood may still be moving.
        change = max(abs(objective - before[0]), abs(log_likelihood - before[1]))
        converged = change <= TOLERANCE * max(abs(log_likelihood), 1e-3)
        if converged or len(curve) >= max_iterations:
            return EMRun(counts, tuple(curve), objective, converged)
