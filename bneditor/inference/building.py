"""The kernel that fills a planned tree with numbers, and keeps only the cells that can occur.

Each station ends up with the distribution of its own variables given its row, with no findings.
A branch without findings therefore sends nothing but ones, and need never be collected from.

It passes over the tree twice. Going up, it sums each row and counts its non-zero cells. Going
down, it visits only the rows that the parent can reach, and writes for each non-zero cell its
weight, its row, and the row that it belongs to in each child.
"""

import math

import numpy as np

from bneditor.inference.arithmetic import (
    CANCELLED,
    FINISHED,
    LEAST_SAFE,
    OVER_LIMIT,
    UNDERFLOW,
    add_logs,
)
from bneditor.inference.jit import Indices, Ints, Records, kernel, subkernel
from bneditor.inference.planning import BYTES_PER_CELL, BYTES_PER_LINK, BYTES_PER_LIVE_ROW
from bneditor.job import DONE, STOP
from bneditor.model.changes import Floats

_BLOCK = 1024
_FEWEST_IN_BLOCK = 48


@subkernel
def _address(
    axes: Ints,
    at: int,
    variables: Ints,
    outer: int,
    sizes: Ints,
    stride_of: Ints,
    strides: Ints,
    offsets: Indices,
) -> None:
    """How to find a table over `axes`, lying at `at`, from the cells of a station.

    A station is walked block by block. `strides` gets the step for each of the `outer` variables
    that pick the block, then the place of the first; `offsets` that of each cell within a block.
    """
    stride = 1
    for place in range(len(axes) - 1, -1, -1):
        stride_of[axes[place]] += stride
        stride *= sizes[axes[place]]
    offsets[0], filled = 0, 1
    for place in range(len(variables) - 1, outer - 1, -1):
        size, stride = sizes[variables[place]], stride_of[variables[place]]
        for state in range(1, size):
            copy = offsets[state * filled : (state + 1) * filled]
            for cell in range(filled):
                copy[cell] = offsets[cell] + state * stride
        filled *= size
    for place in range(outer):
        strides[place] = stride_of[variables[place]]
    strides[outer] = at
    for axis in axes:
        stride_of[axis] = 0


@subkernel
def _multiply(
    products: Floats, alive: Indices, count: int, table: Floats, offsets: Indices, logs: bool
) -> int:
    """Multiply the living cells of a block by a table, and keep those that are still not zero."""
    kept = np.uint64(0)
    if logs:
        for place in range(count):
            cell = alive[place]
            product = products[place] + table[offsets[cell]]
            products[kept], alive[kept] = product, cell
            kept += np.uint64(product > -math.inf)
    else:
        for place in range(count):
            cell = alive[place]
            number = table[offsets[cell]]
            products[kept], alive[kept] = products[place] * number, cell
            # Judged by the table, so that a product that underflows stays, and is noticed.
            kept += np.uint64(number > 0)
    return np.int64(kept)  # type: ignore[return-value]


@subkernel
def _number_rows(
    stations: Records,
    child: int,
    probe: bool,
    sums: Floats,
    tallies: Indices,
    used: Ints,
    logs: bool,
) -> None:
    """Number the child's rows that can occur, and turn their sums into what divides by them."""
    own = stations[child]
    start, stop = own["dense_at"], own["dense_at"] + int(own["dense_rows"])
    rows = cells = 0
    row_sums, row_tallies = sums[start:stop], tallies[start:stop]
    for row in range(stop - start):
        reached = probe or row_tallies[row] >= _REACHED
        cells += (row_tallies[row] & ~_REACHED) * reached
        row_tallies[row] = rows
        rows += reached
        if logs:
            row_sums[row] = -row_sums[row] if reached else -math.inf
        else:
            row_sums[row] = 1 / row_sums[row] if reached else 0.0
    own["rows"], own["cells"] = rows, cells
    if not probe:
        own["messages_at"] = used[_ROWS]
        used[_ROWS] += rows


_REACHED = 1 << 31
_CELLS, _INDICES, _ROWS = range(3)


@kernel
def build(
    stations: Records,
    members: Ints,
    downward: Ints,
    next_factor: Ints,
    sizes: Ints,
    scope_starts: Ints,
    scopes: Ints,
    table_starts: Ints,
    numbers: Floats,
    tallies: Indices,
    weights: Floats,
    indices: Indices,
    logs: bool,
    byte_limit: float,
    signals: Ints,
) -> tuple[int, int, int, int]:
    """Go up if there are no `weights` yet, else down.

    `numbers` holds a place for each dense row and then the tables; `tallies` is zero at first.
    Returns a status, and how many weights, indices and rows are needed (up) or were used (down).
    """
    going_up, root = len(weights) == 0, downward[0]
    zero, one = (-math.inf, 0.0) if logs else (0.0, 1.0)
    used = np.zeros(3, np.int64)
    # Rows of probes come first and in order, so that findings and posteriors lie side by side.
    at = 0
    for index in range(len(stations)):
        own = stations[index]
        own["dense_at"] = own["messages_at"] = at
        at += int(own["dense_rows"])
    used[_ROWS] = stations[root]["dense_at"]
    if going_up:
        numbers[: len(tallies)] = zero
    else:
        tallies[stations[root]["dense_at"]] |= _REACHED
        _number_rows(stations, root, root < 0, numbers, tallies, used, logs)

    longest = _BLOCK
    for size in sizes:
        longest = max(longest, size * _FEWEST_IN_BLOCK)
    products = np.empty(longest, np.float64)
    alive = np.empty(longest, np.uint32)
    stride_of = np.zeros(len(sizes), np.int64)
    states = np.zeros(64, np.int64)
    strides = np.empty((8, 64), np.int64)
    offsets = np.empty((8, _BLOCK), np.uint32)
    children = np.empty(len(stations), np.int64)

    for turn in range(len(downward)):
        index = downward[len(downward) - 1 - turn if going_up else turn]
        own = stations[index]
        variables = members[own["start"] : own["stop"]]
        outer, block = len(variables), 1
        while outer and (block < _FEWEST_IN_BLOCK or block * sizes[variables[outer - 1]] <= _BLOCK):
            outer -= 1
            block *= sizes[variables[outer]]

        # The operands are the station's own rows, its factors, and its children's rows.
        factors, factor = 0, own["first_factor"]
        while factor >= 0:
            factors, factor = factors + 1, next_factor[factor]
        child_count, child = 0, own["first_child"]
        while child >= 0:
            children[child_count] = child
            child_count, child = child_count + 1, stations[child]["next_sibling"]
        operands = 1 + factors + child_count
        if operands > len(strides) or block > offsets.shape[1]:
            strides = np.empty((operands + 8, 64), np.int64)
            offsets = np.empty((operands + 8, block), np.uint32)
        factor = own["first_factor"]
        for operand in range(operands):
            if 0 < operand <= factors:
                axes = scopes[scope_starts[factor] : scope_starts[factor + 1]]
                at, factor = len(tallies) + table_starts[factor], next_factor[factor]
            else:
                other = stations[children[operand - factors - 1] if operand else index]
                axes, at = members[other["start"] : other["split"]], other["dense_at"]
            _address(
                axes, at, variables, outer, sizes, stride_of, strides[operand], offsets[operand]
            )

        cells, written, least = own["cells"], 0, one
        own["weights_at"], own["rows_at"] = used[_CELLS], used[_INDICES]
        for _ in range(int(own["dense_cells"]) // block):
            if signals[STOP]:
                return CANCELLED, 0, 0, 0
            signals[DONE] += block
            count = block
            for cell in range(block):
                products[cell], alive[cell] = one, cell
            for operand in range(going_up, operands):
                if count and (operand <= factors or children[operand - factors - 1] > root):
                    table = numbers[strides[operand, outer] :]
                    count = _multiply(products, alive, count, table, offsets[operand], logs)
            for cell in range(count):
                least = min(least, products[cell])

            sums, tally, rows = (
                numbers[strides[0, outer] :],
                tallies[strides[0, outer] :],
                offsets[0],
            )
            if going_up:
                for cell in range(count):
                    row = rows[alive[cell]]
                    sums[row] = (
                        add_logs(sums[row], products[cell]) if logs else sums[row] + products[cell]
                    )
                    tally[row] += 1
            else:
                kept, links = weights[used[_CELLS] + written :], indices[used[_INDICES] + written :]
                for cell in range(count):
                    kept[cell], links[cell] = products[cell], tally[rows[alive[cell]]]
                for operand in range(factors + 1, operands):
                    links = links[cells:]
                    at, rows = strides[operand, outer], offsets[operand]
                    for cell in range(count):
                        links[cell] = at + rows[alive[cell]]
                        tallies[links[cell]] |= _REACHED
            written += count
            size = (used[_CELLS] + written) * (BYTES_PER_CELL - BYTES_PER_LINK)
            size += (used[_INDICES] + written * (1 + child_count)) * BYTES_PER_LINK
            if size + used[_ROWS] * BYTES_PER_LIVE_ROW > byte_limit:
                return OVER_LIMIT, 0, 0, 0

            for place in range(outer - 1, -1, -1):
                size = sizes[variables[place]]
                states[place] += 1
                steps = 1 if states[place] < size else 1 - size
                for operand in range(operands):
                    strides[operand, outer] += steps * strides[operand, place]
                if steps == 1:
                    break
                states[place] = 0

        if not logs and least < LEAST_SAFE:
            return UNDERFLOW, 0, 0, 0
        own["log_least_weight"] = least if logs else math.log(least)
        used[_CELLS] += written
        used[_INDICES] += written
        if going_up:
            used[_INDICES] += written * child_count
            used[_ROWS] += min(written, int(own["dense_rows"]))
            continue
        for child in children[:child_count]:
            _number_rows(stations, child, child < root, numbers, tallies, used, logs)
            stations[child]["link_at"] = used[_INDICES]
            links = indices[used[_INDICES] : used[_INDICES] + written]
            for cell in range(written):
                links[cell] = tallies[links[cell]]
            used[_INDICES] += written
    return FINISHED, used[_CELLS], used[_INDICES], used[_ROWS]
