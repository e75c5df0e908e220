"""BIC (Schwarz 1978) and BDeu (Heckerman, Geiger and Chickering 1995), cached by family."""

import math
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats, Ints
from bneditor.inference.jit import Record, Records, kernel, subkernel
from bneditor.learning.structure.coded import Coded
from bneditor.learning.structure.counts import (
    Flags,
    Tally,
    count,
    is_quicker_to_split,
    locate,
    split,
)
from bneditor.learning.structure.gaussian_score import Moments, gaussian_score, moments_of
from bneditor.learning.structure.options import StructureOptions

MAX_PARENTS = 24
MAX_SEARCHED_CELLS = 2**16
"""No arc is learned that would make a table larger than this."""
NOBODY = -1
number = cast(Callable[[int], int], np.int64)
"""Wraps a constant argument, for which numba would compile a subkernel all over again."""

FAMILY = np.dtype(
    [
        ("score", np.float64),
        ("key", np.int64),
        ("child", np.int32),
        ("count", np.int32),
        ("parents", np.int32, MAX_PARENTS),
    ],
    align=True,
)
_CACHED = np.dtype([("key", np.int64), ("score", np.float64)])
_MOST_KEPT_CELLS, _MOST_KEPT_CASES = 4096, 2**23
_WAYS = 8
"""A family may lie in any of so many slots. When all are full, it takes another's."""


class Scorer(NamedTuple):
    tally: Tally
    penalty: float
    """What BIC charges for a free parameter."""
    equivalent_cases: float
    """BDeu's equivalent sample size, or 0 for BIC."""
    times_log: Floats
    """n log n for the first whole numbers."""
    keys: Ints
    """Random numbers for each column as a parent, then as a child. A family's key is their XOR."""
    cache: Records
    columns: Ints
    counts: Floats
    kept_keys: Ints
    """By child, the family that was last tried with a further parent. Children may share a slot."""
    kept_counts: Floats
    kept_cells: NDArray[np.uint16]
    """Each case's cell in that family's table."""
    moments: Moments


def scorer_for(coded: Coded, options: StructureOptions, graph: Flags) -> Scorer:
    """It has room for the families of `graph`, even if they are larger than those searched."""
    tally = coded.tally()
    columns = len(tally.sizes)
    cells = (np.where(graph, tally.sizes, 1).prod(axis=1) * tally.sizes).max()
    slots = 1 << min(22, (32 * columns * min(columns, 128)).bit_length())
    cases = tally.codes.shape[1]
    kept = min(columns, 2 + _MOST_KEPT_CASES // cases)
    whole = np.arange(min(cases, 2**15) + 1.0)
    return Scorer(
        tally,
        math.log(max(tally.total, 2)) / 2,
        float(options.equivalent_cases) if options.score == "bdeu" else 0.0,
        whole * np.log(np.maximum(whole, 1)),
        np.random.default_rng(0).integers(1, 2**63, 2 * columns),
        np.zeros(slots, _CACHED),
        np.zeros(MAX_PARENTS + 2, np.int64),
        np.zeros(max(cells, MAX_SEARCHED_CELLS)),
        np.zeros(kept, np.int64),
        np.zeros((kept, 0 if coded.has_gaps else _MOST_KEPT_CELLS)),
        np.zeros((kept, cases), np.uint16),
        moments_of(coded, graph),
    )


def families_of(scorer: Scorer, graph: Flags) -> Records:
    """Each node with its parents in `graph`, and its score."""
    nodes = len(graph)
    families = np.zeros(nodes, FAMILY)
    families["child"], families["count"] = np.arange(nodes), graph.sum(axis=1)
    families["key"] = scorer.keys[nodes:] ^ np.bitwise_xor.reduce(graph * scorer.keys[:nodes], 1)
    for family, flags in zip(families, graph, strict=True):
        family["parents"][: family["count"]] = np.flatnonzero(flags)
        family["score"] = scores_with(scorer, family, np.array([NOBODY]))[0]
    return families


def scores_with(scorer: Scorer, family: Record, candidates: Ints) -> Floats:
    """The family's score with each of `candidates` in turn as a further parent."""
    scores = np.zeros(len(candidates))
    _score_each(scorer, family, candidates, scores)
    return scores


@subkernel
def _times_log(looked_up: Floats, cases: float) -> float:
    if cases < len(looked_up) and cases == int(cases):
        return looked_up[np.uint64(cases)]  # type: ignore[no-any-return]
    return cases * math.log(cases)


@subkernel
def _bic(counts: Floats, states: int, penalty: float, looked_up: Floats) -> float:
    score = -penalty * (len(counts) // states) * (states - 1)
    for start in range(0, len(counts), states):
        total = likelihood = 0.0
        for cases in counts[start : start + states]:
            total += cases
            likelihood += _times_log(looked_up, cases)
        score += likelihood - _times_log(looked_up, total)
    return score


@subkernel
def _bdeu(counts: Floats, states: int, equivalent_cases: float) -> float:
    in_cell, score = equivalent_cases / len(counts), 0.0
    for start in range(0, len(counts), states):
        total = 0.0
        for cases in counts[start : start + states]:
            if cases > 0:
                total += cases
                score += math.lgamma(cases + in_cell) - math.lgamma(in_cell)
        if total > 0:
            score -= math.lgamma(total + in_cell * states) - math.lgamma(in_cell * states)
    return score


@subkernel
def _members(scorer: Scorer, family: Record, added: int, dropped: int) -> tuple[Ints, int]:
    """List the changed family's columns, with the child last, and count its table's cells."""
    columns, members, cells = scorer.columns, 0, scorer.tally.sizes[family["child"]]
    for index in range(family["count"] + 1):
        parent = family["parents"][index] if index < family["count"] else added
        if parent != dropped and parent != NOBODY:
            columns[members] = parent
            members += 1
            cells *= scorer.tally.sizes[parent]
    columns[members] = family["child"]
    return columns[: members + 1], cells


@subkernel
def _count_by_splitting(scorer: Scorer, family: Record, added: int, counts: Floats) -> None:
    """A search tries many further parents for the same family, so its table is kept."""
    slot = family["child"] % len(scorer.kept_keys)
    cells = scorer.kept_cells[slot]
    unsplit = scorer.kept_counts[slot][: len(counts) // scorer.tally.sizes[added]]
    if scorer.kept_keys[slot] != family["key"]:
        columns, _ = _members(scorer, family, number(NOBODY), number(NOBODY))
        locate(scorer.tally, columns, cells)
        count(scorer.tally, columns, unsplit)
        scorer.kept_keys[slot] = family["key"]
    split(scorer.tally, added, cells, unsplit, counts)


@subkernel
def _fresh_score(scorer: Scorer, family: Record, added: int, dropped: int) -> float:
    (columns, cells), sizes = _members(scorer, family, added, dropped), scorer.tally.sizes
    if scorer.moments.rows[family["child"]] >= 0:
        return gaussian_score(
            scorer.tally, scorer.moments, scorer.keys, columns, scorer.penalty, added != NOBODY
        )
    if added != NOBODY and cells > MAX_SEARCHED_CELLS:
        return -math.inf
    counts = scorer.counts[:cells]
    if (
        added != NOBODY
        and dropped == NOBODY
        and cells <= scorer.kept_counts.shape[1]
        and is_quicker_to_split(scorer.tally, added, cells)
    ):
        _count_by_splitting(scorer, family, added, counts)
    else:
        count(scorer.tally, columns, counts)
    states = sizes[family["child"]]
    if scorer.equivalent_cases:
        return _bdeu(counts, states, scorer.equivalent_cases)
    return _bic(counts, states, scorer.penalty, scorer.times_log)


@subkernel
def _key(keys: Ints, family: Record, added: int, dropped: int) -> int:
    key: int = family["key"] ^ (keys[added] if added != NOBODY else 0)
    return key ^ (keys[dropped] if dropped != NOBODY else 0)


@subkernel
def score_with(scorer: Scorer, family: Record, added: int, dropped: int) -> float:
    """The family's score with a parent more, one fewer, or both. Either may be NOBODY."""
    key = _key(scorer.keys, family, added, dropped)
    first = key & (len(scorer.cache) - _WAYS)
    chosen = first + (key >> 40) % _WAYS
    for way in range(first, first + _WAYS):
        if scorer.cache[way]["key"] == key or scorer.cache[way]["key"] == 0:
            chosen = way
            break
    slot = scorer.cache[chosen]
    if slot["key"] != key:
        slot["key"], slot["score"] = key, _fresh_score(scorer, family, added, dropped)
    score: float = slot["score"]
    return score


@subkernel
def change(scorer: Scorer, family: Record, added: int, dropped: int) -> None:
    family["score"] = score_with(scorer, family, added, dropped)
    family["key"] = _key(scorer.keys, family, added, dropped)
    parents = family["parents"]
    for index in range(family["count"]):
        if parents[index] == dropped:
            family["count"] -= 1
            parents[index] = parents[family["count"]]
            break
    if added != NOBODY:
        parents[family["count"]] = added
        family["count"] += 1


@subkernel
def has_parent(family: Record, column: int) -> bool:
    found = False
    for index in range(family["count"]):
        found |= family["parents"][index] == column
    return found


@kernel
def _score_each(scorer: Scorer, family: Record, candidates: Ints, scores: Floats) -> None:
    for index in range(len(candidates)):
        scores[index] = score_with(scorer, family, candidates[index], number(NOBODY))
