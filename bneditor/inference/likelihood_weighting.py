"""Likelihood weighting (Fung and Chang, 1989). Without findings it is forward sampling.

Each variable is drawn from its row times its own likelihood, parents first, and the sample is
weighted by what that left out. For estimates, `importance_sampling` does far better.
"""

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.inference.factors import Factors
from bneditor.inference.observations import likelihood_of
from bneditor.inference.tree import Observations
from bneditor.job import Job


def draw(
    factors: Factors, observations: Observations, count: int, random: np.random.Generator, job: Job
) -> tuple[NDArray[np.int16], Floats]:
    """The state of each variable in each of `count` samples, and the samples' log weights."""
    states = np.zeros((len(factors.sizes), count), np.int16)
    log_weights = np.zeros(count)
    for variable in factors.ancestral_order.tolist():
        job.check()
        table, size = factors.table(variable), int(factors.sizes[variable])
        row = np.zeros(count, np.int64)
        for parent in factors.scope(variable)[:-1]:
            row = row * factors.sizes[parent] + states[parent]
        chances = table.reshape(-1, size).T.take(row, axis=1)
        if variable in observations:
            chances *= likelihood_of(observations[variable], size)[:, None]
        running = np.cumsum(chances, axis=0)
        states[variable] = (running[:-1] <= random.random(count) * running[-1]).sum(axis=0)
        if isinstance(found := observations.get(variable), int):
            states[variable] = found  # Even in a sample that rules it out, and has no weight.
        if variable in observations:
            with np.errstate(divide="ignore"):
                log_weights += np.log(running[-1])
    return states, log_weights
