"""Expectation maximisation, from one start."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bneditor.job import Job
from bneditor.learning.parameters.counting import Counter, Tables
from bneditor.learning.parameters.estimating import Estimator

TOLERANCE = 1e-6
"""EM stops when an iteration gains less than this share of the log-likelihood."""


class Climb(NamedTuple):
    counts: Tables
    """Those that give the last tables."""
    log_likelihoods: tuple[float, ...]
    height: float
    """The last log-likelihood, with the log of the prior."""
    converged: bool


def climb(
    estimators: Sequence[Estimator],
    counter: Counter,
    start: Tables,
    max_iterations: int,
    watch: Callable[[float], object],
    job: Job,
) -> Climb:
    def height_of(tables: Tables, log_likelihood: float) -> float:
        return log_likelihood + sum(each.log_prior(tables[each.node.name]) for each in estimators)

    log_likelihood, expected = counter.expected(start, job)
    height, curve = height_of(start, log_likelihood), []
    while True:
        counts, before = expected, height
        tables = {each.node.name: each.table(counts[each.node.name]) for each in estimators}
        log_likelihood, expected = counter.expected(tables, job)
        height = height_of(tables, log_likelihood)
        curve.append(log_likelihood)
        watch(log_likelihood)
        converged = abs(height - before) <= TOLERANCE * max(abs(log_likelihood), 1e-3)
        if converged or len(curve) >= max_iterations:
            return Climb(counts, tuple(curve), height, converged)
