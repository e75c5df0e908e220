"""Chooses the arcs among a predictor's inputs, by which a missing one is inferred from the rest."""

import math
from collections.abc import Sequence

import numpy as np

from bneditor.arrays import Floats
from bneditor.job import Job
from bneditor.learning.predictor.design import Design
from bneditor.learning.structure.counts import Flags

MOST_PARENTS = 4
"""Of a quantity, besides the outcome."""
MOST_SETTINGS = 256
"""Of the labelled parents of all quantities together, which inference goes through one by one."""
MOST_OUTCOME_SETTINGS = 2048
"""The same, where they are the parents of an outcome that is a quantity."""

Parents = dict[int, list[int]]
"""By the inputs' indices. Parents come before their children."""


def input_arcs(
    design: Design, outcomes: Floats, linked: Sequence[int], barred: Flags, most: int, job: Job
) -> Parents:
    """Give each input at most `most` parents, that tell most of it given the outcome.

    Only the `linked` inputs may be parents of quantities, and no `barred` pair is joined.
    """
    shares = outcomes / outcomes.sum()
    sums = design.centred.T @ shares
    within = design.covariance - sums / np.maximum(shares.sum(axis=0), 1e-300) @ sums.T
    labelled = [at for at, each in enumerate(design.columns) if not each.variable.is_quantity]
    parents = (
        _tree(design, outcomes, labelled, barred, job) if most else {at: [] for at in labelled}
    )
    most = min(most, MOST_PARENTS)
    order = _order(design, within, [at for at in range(len(design.columns)) if at not in parents])

    def gains(switches: list[int]) -> list[dict[int, float]]:
        found = []
        for at, child in enumerate(order):
            candidates = [each for each in (*switches, *order[:at]) if not barred[child, each]]
            found.append(_best_parents(design, within, child, candidates, most, job))
        return found

    found = gains([at for at in labelled if at in linked])
    totals = {at: sum(each.get(at, 0) for each in found) for at in labelled}
    switches = within_settings(design, totals, max(MOST_SETTINGS // outcomes.shape[1], 4))
    return parents | dict(zip(order, map(list, gains(switches)), strict=True))


def within_settings(design: Design, gains: dict[int, float], most: int) -> list[int]:
    """Take the labelled inputs that gain most for their size, with at most `most` joint states."""
    taken, sizes = [], {at: design.columns[at].size for at in gains if gains[at] > 0}
    for index in sorted(sizes, key=lambda at: -gains[at] / math.log(max(sizes[at], 2))):
        if sizes[index] <= most:
            taken.append(index)
            most //= sizes[index]
    return taken


def _best_parents(
    design: Design, covariance: Floats, child: int, candidates: Sequence[int], most: int, job: Job
) -> dict[int, float]:
    """Select a quantity's parents one at a time, by BIC. Each comes with its gain."""
    job.report("Choosing the arcs")
    cases, own = design.weights.sum(), design.spans[child].start
    starts = np.array([span.start for span in design.spans])
    terms = np.maximum(np.diff([*starts, len(design.means)]) - 1, 1)
    costs = np.full(len(starts), np.inf)
    costs[list(candidates)] = terms[list(candidates)] * math.log(cases) / 2
    chosen: dict[int, float] = {}
    while len(chosen) < most:
        used = design.indices(list(chosen))
        solved = np.linalg.solve(
            covariance[np.ix_(used, used)] + 1e-9 * np.eye(len(used)), covariance[used]
        )
        shared = covariance[own] - covariance[own, used] @ solved
        left = np.diag(covariance) - (covariance[used] * solved).sum(axis=0)
        # The indicators of one input overlap, for which one less their share makes up.
        parts = shared**2 / (np.maximum(left, 0) + 1e-6) * np.clip(1 - design.means, 0, 1)
        explained = np.add.reduceat(parts, starts) / (abs(left[own]) + 1e-6)
        gains = -cases / 2 * np.log1p(-np.minimum(explained, 1 - 1e-6)) - costs
        if gains.max() <= 0:
            break
        best = int(gains.argmax())
        chosen[best], costs[best] = gains[best], np.inf
    return chosen


def _order(design: Design, covariance: Floats, quantities: list[int]) -> list[int]:
    """Last comes the one that the others tell least of, and so on backwards."""
    at = design.indices(quantities)
    precision = np.linalg.inv(covariance[np.ix_(at, at)] + 1e-4 * np.eye(len(at)))
    order: list[int] = []
    for _ in quantities:
        keys = np.diag(precision).copy()
        keys[order] = np.inf
        order.append(last := int(keys.argmin()))
        precision -= np.outer(precision[last], precision[last]) / precision[last, last]
    return [quantities[each] for each in reversed(order)]


def _tree(
    design: Design, outcomes: Floats, labelled: list[int], barred: Flags, job: Job
) -> Parents:
    """The forest with the most mutual information given the outcome, less what chance gives."""
    if not labelled:
        return {}
    at = design.indices(labelled)
    sizes = np.array([design.columns[each].size for each in labelled])
    starts, present = np.cumsum([0, *sizes[:-1]]), np.zeros((len(outcomes), len(at)))
    for index, start in zip(labelled, starts, strict=True):
        codes = design.columns[index].codes
        present[codes >= 0, start + codes[codes >= 0]] = 1
    gains = -1.0 * np.outer(sizes - 1, sizes - 1)
    for weights in outcomes.T:
        job.report("Choosing the arcs")
        counts = present[weights > 0].T * weights[weights > 0] @ present[weights > 0]
        # Each pair has its own margins, from the cases that have both.
        margins = np.add.reduceat(counts, starts, axis=1)
        totals = np.add.reduceat(margins, starts)
        cells, rows = (np.add.reduceat(_x_log_x(each), starts) for each in (counts, margins))
        gains += np.add.reduceat(cells, starts, axis=1) - rows - rows.T + _x_log_x(totals)
        filled = np.add.reduceat(margins > 0, starts, dtype=int) - 1
        gains -= np.maximum(filled, 0) * np.maximum(filled.T, 0) / 2
    gains[barred[np.ix_(labelled, labelled)]] = 0
    parents: Parents = {}
    sources: dict[int, int] = {}
    np.fill_diagonal(gains, 0)
    # A new tree starts at the input that tells most of the others.
    best = np.maximum(gains, 0).sum(axis=0) * 1e-12
    for _ in labelled:
        node = int(best.argmax())
        parents[labelled[node]] = [sources[node]] if node in sources else []
        best[node] = -np.inf
        for other in np.flatnonzero((gains[node] > best) & (best >= 0)).tolist():
            best[other], sources[other] = gains[node, other], labelled[node]
    return parents


def _x_log_x(counts: Floats) -> Floats:
    return np.asarray(counts * np.log(np.maximum(counts, 1e-300)))
