"""Counting cases by the states of a few columns, which is where learning arcs spends its time."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from bneditor.arrays import Floats, Ints
from bneditor.inference.jit import Indices, subkernel

Codes = NDArray[np.int16]
"""A row for each column of the cases, with the index of each case's state, or -1 for a gap."""
Flags = NDArray[np.bool_]
"""As a graph, by child and then parent."""
Words = NDArray[np.uint64]

MAX_BIT_STATES = 32
"""Columns with more states get no bits, which would take more room than their codes."""
MAX_BIT_CELLS = 192
"""Past this many cells, one pass over the cases is quicker than a pass over bits for each cell."""
_MAX_DEPTH = MAX_BIT_CELLS.bit_length()
_EVERY_CASE = -1
_BLOCK = 2048
_LINE = 64


class Tally(NamedTuple):
    """Cases laid out for counting, with room to work in: each is for one thread."""

    codes: Codes
    sizes: Ints
    weights: Floats
    """Each case's count. If there is only one, they all have it."""
    bits: Words
    """Masks with a bit for each case: one for each depth of the walk, then each column's states."""
    ones: Ints
    """How many cases each mask holds."""
    first_bits: Ints
    """Each column's first row in `bits`, or -1."""
    commonest: Ints
    """Each column's most common state, or -1 if it has gaps."""
    uncommon: Indices
    """For each row of `bits` in turn, the cases in that state, unless it is the most common."""
    uncommon_ends: Ints
    path: Ints
    masks: Ints
    """For each depth of the walk, the row of `bits` that holds the cases that reach it."""
    cells: NDArray[np.int32]

    @property
    def total(self) -> float:
        return float(np.broadcast_to(self.weights, self.codes.shape[1]).sum())


def tally(codes: Codes, sizes: Ints, weights: Floats) -> Tally:
    codes, cases = np.require(codes, np.int16, ["C", "W"]), codes.shape[1]
    even = bool((weights == weights[0]).all())
    has_bits = even & (sizes > 1) & (sizes <= MAX_BIT_STATES)
    ends = _MAX_DEPTH + np.cumsum(sizes * has_bits)
    bits, commonest = _empty_bits(ends[-1], cases), np.zeros(len(sizes), np.int64)
    ones, lengths = np.zeros((2, ends[-1]), np.int64)
    uncommon = [np.zeros(0, np.uint32)]
    for column in np.flatnonzero(has_bits):
        rows = slice(ends[column] - sizes[column], ends[column])
        states = np.arange(sizes[column], dtype=np.int16)[:, None]
        flags = codes[column] == states
        bits[rows, : -(-cases // 8)] = np.packbits(flags, axis=1)
        ones[rows] = np.bitwise_count(bits[rows].view(np.uint64)).sum(axis=1)
        commonest[column] = ones[rows].argmax()
        for state in np.flatnonzero(states != commonest[column]):
            uncommon.append(np.flatnonzero(flags[state]).astype(np.uint32))
            lengths[rows.start + state] = len(uncommon[-1])
    return Tally(
        codes,
        sizes,
        np.array(weights[:1] if even else weights, np.float64),
        bits.view(np.uint64),
        ones,
        np.where(has_bits, ends - sizes, -1),
        np.where(codes.min(axis=1) >= 0, commonest, -1),
        np.concatenate(uncommon),
        np.cumsum(lengths),
        np.zeros(_MAX_DEPTH, np.int64),
        np.full(_MAX_DEPTH, _EVERY_CASE, np.int64),
        np.zeros(_BLOCK, np.int32),
    )


def _empty_bits(rows: int, cases: int) -> NDArray[np.uint8]:
    """Each row starts on a cache line, which makes counting nearly twice as quick."""
    width = -(-cases // (8 * _LINE)) * _LINE
    room = np.zeros(rows * width + _LINE, np.uint8)
    return room[-room.ctypes.data % _LINE :][: rows * width].reshape(rows, width)


@intrinsic  # type: ignore[untyped-decorator]
def _ones(typing_context: Any, word: Any) -> Any:
    """The processor's count of the bits that are set, which numba has no name for."""
    return types.int64(types.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@subkernel
def _count_bits(tally: Tally, columns: Ints, counts: Floats) -> None:
    """Walk the tree of states, narrowing a mask of cases, and skip the branches with none.

    A column's most common state stands for any state here, which needs no narrowing and leaves
    more branches empty (Moore and Lee 1998). The other states are then taken from it.
    """
    last, path, masks, ones = len(columns) - 1, tally.path, tally.masks, tally.ones
    depth, row = 0, 0
    path[0] = -1
    while depth >= 0:
        column, mask = columns[depth], masks[depth]
        path[depth] += 1
        if path[depth] == tally.sizes[column]:
            depth -= 1
            row //= tally.sizes[columns[depth]]
            continue
        state, cell = (
            tally.first_bits[column] + path[depth],
            row * tally.sizes[column] + path[depth],
        )
        if path[depth] != tally.commonest[column]:
            if mask != _EVERY_CASE:
                above, own, below, found = tally.bits[mask], tally.bits[state], tally.bits[depth], 0
                if depth == last:
                    for word in range(len(own)):
                        found += _ones(above[word] & own[word])
                else:
                    for word in range(len(own)):
                        both = below[word] = above[word] & own[word]
                        found += _ones(both)
                state, ones[depth] = depth, found
            mask = state
        found = tally.codes.shape[1] if mask == _EVERY_CASE else ones[mask]
        if depth == last:
            counts[cell] = found
        elif found:
            row, depth = cell, depth + 1
            path[depth], masks[depth] = -1, mask
    stride = len(counts)
    for column in columns:
        span, stride, common = stride, stride // tally.sizes[column], tally.commonest[column]
        for start in range(0, len(counts) if common >= 0 else 0, span):
            for state in range(tally.sizes[column]):
                for at in range(start, start + stride * (state != common)):
                    counts[at + common * stride] -= counts[at + state * stride]


@subkernel
def _count_cases(tally: Tally, columns: Ints, counts: Floats) -> None:
    # Whole numbers add up several times quicker, so the table holds them until the end.
    whole, even = counts.view(np.int64), len(tally.weights) == 1
    for start in range(0, tally.codes.shape[1], _BLOCK):
        cells = tally.cells[: min(_BLOCK, tally.codes.shape[1] - start)]
        for case in range(len(cells)):
            cells[case] = 0
        has_gaps = False
        for column in columns:
            codes, size = tally.codes[column][start:], np.int32(tally.sizes[column])
            has_gaps |= tally.commonest[column] < 0
            for case in range(len(cells)):
                cell, code = cells[case], codes[case]
                cells[case] = -1 if has_gaps and (cell | code) < 0 else cell * size + code
        if even and not has_gaps:
            for case in range(len(cells)):
                whole[np.uint32(cells[case])] += 1
            continue
        for case in range(len(cells)):
            if cells[case] >= 0 and even:
                whole[cells[case]] += 1
            elif cells[case] >= 0:
                counts[cells[case]] += tally.weights[start + case]
    for cell in range(len(counts) if even else 0):
        counts[cell] = whole[cell]


@subkernel
def count(tally: Tally, columns: Ints, counts: Floats) -> None:
    """Fill a table whose last column is the fastest, from the cases that have all the columns."""
    for cell in range(len(counts)):
        counts[cell] = 0
    by_bits = len(counts) <= MAX_BIT_CELLS
    for column in columns:
        by_bits &= tally.first_bits[column] >= 0
    if by_bits:
        _count_bits(tally, columns, counts)
    else:
        _count_cases(tally, columns, counts)
    for cell in range(len(counts) if len(tally.weights) == 1 else 0):
        counts[cell] *= tally.weights[0]


@subkernel
def locate(tally: Tally, columns: Ints, cells: NDArray[np.uint16]) -> None:
    """Give each case's cell in the table of some columns without gaps."""
    for case in range(len(cells)):
        cells[case] = 0
    for column in columns:
        codes, size = tally.codes[column], np.uint16(tally.sizes[column])
        for case in range(len(cells)):
            cells[case] = cells[case] * size + codes[case]


@subkernel
def is_quicker_to_split(tally: Tally, column: int, cells: int) -> bool:
    """Whether `split` would fill a table of so many cells sooner than `count`."""
    first, ends = tally.first_bits[column], tally.uncommon_ends
    if first < 0:
        return False
    visited: int = ends[first + tally.sizes[column] - 1] - ends[first - 1]
    return bool(visited * MAX_BIT_CELLS < cells * tally.codes.shape[1])


@subkernel
def split(
    tally: Tally, column: int, cells: NDArray[np.uint16], unsplit: Floats, counts: Floats
) -> None:
    """Split a table by one more column, as its slowest, given each case's cell in it.

    Only the cases outside the column's most common state are visited.
    """
    size, common, ends = len(unsplit), tally.commonest[column], tally.uncommon_ends
    rest = counts[common * size : (common + 1) * size]
    for cell in range(size):
        rest[cell] = unsplit[cell]
    for state in range(tally.sizes[column]):
        if state != common:
            part, row = counts[state * size : (state + 1) * size], tally.first_bits[column] + state
            whole, cases = part.view(np.int64), tally.uncommon[ends[row - 1] : ends[row]]
            for cell in range(size):
                whole[cell] = 0
            for at in range(len(cases)):
                whole[cells[cases[at]]] += 1
            for cell in range(size):
                part[cell] = whole[cell] * tally.weights[0]
                rest[cell] = max(rest[cell] - part[cell], 0.0)  # Rounding may go below.
