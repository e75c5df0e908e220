"""Expectation maximisation, from one start."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bneditor.job import Job
from bneditor.learning.parameters.counting import Counting, Tables
from bneditor.learning.parameters.estimating import Estimator

TOLERANCE = 1e-6
"""EM stops when an iteration changes the log-likelihood by less than this share of it."""


class Climb(NamedTuple):
    counts: Tables
    """Those that give the last tables."""
    log_likelihoods: tuple[float, ...]
    height: float
    """The last log-likelihood, with the log of the prior."""
    converged: bool


def climb(
    estimators: Sequence[Estimator],
    counter: Counting,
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
        counts, before = expected, (height, log_likelihood)
        tables = {each.node.name: each.table(counts[each.node.name]) for each in estimators}
        log_likelihood, expected = counter.expected(tables, job)
        height = height_of(tables, log_likelihood)
        curve.append(log_likelihood)
        watch(log_likelihood)
        # Near the top the height is flat, while the likelihood may still be moving.
        change = max(abs(height - before[0]), abs(log_likelihood - before[1]))
        converged = change <= TOLERANCE * max(abs(log_likelihood), 1e-3)
        if converged or len(curve) >= max_iterations:
            return Climb(counts, tuple(curve), height, converged)
