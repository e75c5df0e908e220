"""What every option of every decision is worth, from one backward sweep.

Fixing a decision leaves all later ones as they are. So the sweep carries, beside the best policy's
worth, what each fixed option has lost, and lets the earlier decisions make up for what they can.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats, Ints
from bneditor.inference.decisions.expected_utility import START, Expectations, Scope, Term
from bneditor.job import Job
from bneditor.model.factor import Factor, align, sum_product

_MOST_CELLS = 2**22
_SETTLED = 1e-13
_OPTION = -1
"""In a scope, the axis that runs over fixed options."""


class _Changes(NamedTuple):
    """How a term would change under each of some fixed options."""

    options: Ints
    scope: Scope
    values: Floats
    """With the options as a last axis."""


@np.errstate(invalid="ignore", over="ignore", divide="ignore")
def option_changes(
    expectations: Expectations,
    terms: Iterable[Term],
    stages: Sequence[tuple[int, list[int]]],
    stage_of: Callable[[Scope], int],
    job: Job,
) -> Mapping[int, Floats] | None:
    """Give, by decision, what fixing each option adds to the best policy's expected utility.

    `stages` has the decisions in order, each with the options that it may take unless it is the
    one that is fixed. None means that the tables are too large to carry for all options at once.
    """
    sizes = expectations.sizes
    starts = np.cumsum([0, *(sizes[decision] for decision, _ in stages)])
    found = np.zeros(starts[-1])
    waiting, carried = defaultdict[int, list[Term]](list), defaultdict[int, list[_Changes]](list)
    for term in terms:
        waiting[stage_of(term.scope)].append(term)
    for stage, (decision, allowed) in reversed([*enumerate(stages)]):
        job.check()
        own = expectations.all_expected(waiting.pop(stage, []), stage, job)
        later = [_expected(expectations, each, stage, job) for each in carried.pop(stage, ())]
        scopes = [*(term.scope for term in own), *(each.scope for each in later)]
        given = tuple({v: 0 for each in scopes for v in each if v != decision})
        scope, shape = (*given, decision), [sizes[v] for v in (*given, decision)]
        options = [np.arange(starts[stage], starts[stage + 1]), *(each.options for each in later)]
        if math.prod(shape) * sum(map(len, options)) > _MOST_CELLS:
            return None
        values = sum((term.aligned(scope) for term in own), np.zeros(shape))
        worth = np.fmax.reduce(values[..., allowed], axis=-1)
        regrets = values - worth[..., None]
        adapted = (regrets[..., None] + align(each.values, each.scope, scope) for each in later)
        parts = [regrets, *(np.fmax.reduce(each[..., allowed, :], axis=-2) for each in adapted)]
        changes, moved = np.concatenate(parts, axis=-1), np.concatenate(options)
        # A change that is the same in every case can sway no earlier decision, and is final.
        flat, worth = changes.reshape(-1, len(moved)), np.where(np.isnan(worth), 0, worth)
        highest = np.fmax.reduce(flat)
        sways = highest - np.fmin.reduce(flat) > _SETTLED * np.abs(worth).max()
        found[moved] = highest
        waiting[stage_of(given)].append(Term(given, worth))
        if sways.any():
            changes = changes[..., sways]
            changes[np.isnan(changes)] = 0
            carried[stage_of(given)].append(_Changes(moved[sways], given, changes))
    for each in carried[START]:
        found[each.options] = _expected(expectations, each, START, job).values
    return {d: found[starts[stage] : starts[stage + 1]] for stage, (d, _) in enumerate(stages)}


def _expected(expectations: Expectations, changes: _Changes, stage: int, job: Job) -> _Changes:
    if not (unknown := expectations.unknown(changes.scope, stage)):
        return changes
    chances = expectations.conditional(unknown, stage, job)
    scope = tuple({v: 0 for v in (*chances.scope, *changes.scope) if v not in unknown})
    expectations.require_room(scope)
    factors = chances, Factor((*changes.scope, _OPTION), changes.values)
    return _Changes(changes.options, scope, sum_product(factors, (*scope, _OPTION)).values)
