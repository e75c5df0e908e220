"""Loopy belief propagation (Pearl, 1988; Murphy, Weiss and Jordan, 1999), on the factor graph.

It is exact on a polytree. Elsewhere it gives quick beliefs with no bound on their error, so the
engine uses them only to guide sampling.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats, Ints
from bneditor.inference.factors import Factors
from bneditor.inference.jit import kernel, subkernel
from bneditor.inference.observations import likelihood_of
from bneditor.inference.tree import Observations


class Iteration(NamedTuple):
    log_beliefs: Floats
    """Of each variable's states, end to end, and not normalised."""
    log_messages: Floats
    """From each table to each of its variables, end to end in the order of `Factors.scopes`."""
    change: float
    """The most that an entry of a message moved. Each message has a largest entry of 1."""

    def beliefs(self, factors: Factors) -> list[Floats]:
        """Each variable's approximate posterior. It is NaN if every state is ruled out."""
        split = np.split(self.log_beliefs, np.cumsum(factors.sizes)[:-1])
        with np.errstate(invalid="ignore"):
            return [np.exp(logs - np.logaddexp.reduce(logs)) for logs in split]


def iterations(
    factors: Factors, observations: Observations, damping: float = 0.0, least: float = 1e-300
) -> Iterator[Iteration]:
    """Yield the state after each pass up the network and down again, without end.

    A message keeps the share `damping` of its last value, and no entry of it falls below `least`.
    """
    down = factors.ancestral_order
    schedule = np.concatenate([down[::-1], down])
    # The first pass starts from the priors, and has no earlier messages to keep a share of.
    first = np.concatenate([down, schedule]), 0.0
    return passes(factors, observations, chain([first], repeat((schedule, damping))), least)


def passes(
    factors: Factors,
    observations: Observations,
    schedules: Iterable[tuple[Ints, float]],
    least: float = 1e-300,
) -> Iterator[Iteration]:
    """Yield the state after each schedule: the tables that send in turn, and their damping."""
    starts, message_starts = offsets(factors.sizes), offsets(factors.sizes[factors.scopes])
    log_beliefs, log_messages = np.zeros(starts[-1]), np.zeros(message_starts[-1])
    for variable, finding in observations.items():
        own = log_beliefs[starts[variable] : starts[variable + 1]]
        with np.errstate(divide="ignore"):
            own[:] = np.log(likelihood_of(finding, len(own)))
    graph = (factors.scope_starts, factors.scopes, factors.table_starts, factors.tables)
    for tables, damping in schedules:
        state = (starts, log_beliefs, message_starts, log_messages)
        change = _send_all(tables, *graph, *state, damping, least)
        yield Iteration(log_beliefs.copy(), log_messages.copy(), change)


def offsets(lengths: Ints) -> Ints:
    """Where each run starts if they lie end to end, and then where the last ends."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])


@subkernel
def _sum_out(table: Floats, edges: Ints, incoming: Floats, sums: Floats, entries: Ints) -> None:
    """For each axis, sum the table times the messages on the others. `edges` bound the axes."""
    axes = len(edges) - 1
    for axis in range(axes):
        entries[axis] = edges[axis]
    for value in table:
        if value > 0:
            for axis in range(axes):
                product = value
                for other in range(axes):
                    product *= incoming[entries[other]] if other != axis else 1.0
                sums[entries[axis]] += product
        for axis in range(axes - 1, -1, -1):
            entries[axis] += 1
            if entries[axis] < edges[axis + 1]:
                break
            entries[axis] = edges[axis]


@subkernel
def _largest(numbers: Floats) -> float:
    largest = -math.inf
    for number in numbers:
        largest = max(largest, number)
    return largest


@kernel
def _send_all(
    schedule: Ints,
    scope_starts: Ints,
    scopes: Ints,
    table_starts: Ints,
    tables: Floats,
    starts: Ints,
    log_beliefs: Floats,
    message_starts: Ints,
    log_messages: Floats,
    damping: float,
    least: float,
) -> float:
    """Have each table of `schedule` in turn send its messages. Returns the largest change."""
    incoming, sums = np.empty(len(log_messages)), np.empty(len(log_messages))
    entries = np.empty(len(scopes), np.int64)
    change = 0.0
    for table in schedule:
        first, last = scope_starts[table], scope_starts[table + 1]
        for edge in range(first, last):
            start, stop = message_starts[edge], message_starts[edge + 1]
            belief = log_beliefs[starts[scopes[edge]] :]
            for entry in range(start, stop):
                incoming[entry], sums[entry] = belief[entry - start] - log_messages[entry], 0.0
            peak = _largest(incoming[start:stop])
            for entry in range(start, stop):
                incoming[entry] = math.exp(incoming[entry] - peak) if peak > -math.inf else 0.0
        numbers = tables[table_starts[table] : table_starts[table + 1]]
        _sum_out(numbers, message_starts[first : last + 1], incoming, sums, entries)
        for edge in range(first, last):
            start, stop = message_starts[edge], message_starts[edge + 1]
            belief, peak = log_beliefs[starts[scopes[edge]] :], _largest(sums[start:stop])
            for entry in range(start, stop if peak > 0 else start):
                old = math.exp(log_messages[entry])
                new = max(damping * old + (1 - damping) * sums[entry] / peak, least)
                change = max(change, abs(new - old))
                belief[entry - start] += math.log(new) - log_messages[entry]
                log_messages[entry] = math.log(new)
    return change
