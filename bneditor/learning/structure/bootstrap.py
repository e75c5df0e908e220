"""The bootstrap of a search, and its averaged network (Friedman, Goldszmidt and Wyner 1999)."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from bneditor.arrays import Floats
from bneditor.job import Job
from bneditor.learning.parallel import run_in_parallel
from bneditor.learning.structure.coded import Coded
from bneditor.learning.structure.constraints import Constraints
from bneditor.learning.structure.cpdag import PDAG
from bneditor.learning.structure.graphs import Learned, learn_graph
from bneditor.learning.structure.options import StructureOptions
from bneditor.learning.structure.scores import MAX_SEARCHED_CELLS

AVERAGED_RESAMPLES = 100

Resampler = Callable[[np.random.Generator, Job], Learned]
"""Learns from one resample of the cases."""


def resampler(coded: Coded, constraints: Constraints, options: StructureOptions) -> Resampler:
    method = "search" if options.method == "averaged" else options.method
    quick = replace(options, method=method, effort="quick")
    return lambda random, job: learn_graph(coded.resampled(random), constraints, quick, random, job)


def arc_votes(learn: Resampler, coded: Coded, seed: int, resamples: int, job: Job) -> Floats:
    """Count the resamples with each arc, by child and parent. An undecided one is half each way."""

    def halves(number: int, job: Job) -> Any:
        graph, decided, _ = learn(np.random.default_rng([seed, number + 1]), job)
        return np.append(np.flatnonzero((graph | graph.T) & ~decided.T), np.flatnonzero(decided))

    found = run_in_parallel(
        halves, resamples, coded.codes.size, "Weighing the arcs on resamples", job
    )
    nodes = len(coded.names)
    votes = np.bincount(np.concatenate(found), minlength=nodes**2) / 2
    return np.asarray(votes.reshape(nodes, nodes), float)


def averaged_graph(
    coded: Coded, constraints: Constraints, options: StructureOptions, seed: int, job: Job
) -> Learned:
    """Keep the links that most resamples have, each in the direction that they clearly favour."""
    votes = arc_votes(resampler(coded, constraints, options), coded, seed, AVERAGED_RESAMPLES, job)
    linked, (allowed, required, most) = votes + votes.T, constraints
    links = linked > AVERAGED_RESAMPLES / 2
    pdag = PDAG(links)
    favoured = np.argwhere(links & allowed & (votes > 2 * votes.T)).tolist()
    favoured.sort(key=lambda a: (not required[*a], allowed[*a[::-1]], -votes[*a]))
    for child, parent in favoured:
        if pdag.can_direct(parent, child):
            pdag.direct(parent, child)
        elif not allowed[parent, child]:
            pdag.unlink(parent, child)
    pdag.propagate()
    graph, sizes = pdag.graph(), [len(variable.states) for variable in coded.variables]
    for child, parents in enumerate(graph):
        for weakest in sorted(np.flatnonzero(parents & ~required[child]), key=linked[child].item):
            cells = math.prod(sizes[each] for each in (child, *np.flatnonzero(parents)))
            parents[weakest] = parents.sum() <= most and cells <= MAX_SEARCHED_CELLS
    return Learned(graph, pdag.decided() & graph)
