"""Propagation in a junction tree whose cliques are never built, and whose tables may be sparse.

The table of a sum of two quantities on grids of n cells has n³ entries, but only about 2n² that
aren't zero. Passing a message through those alone is a convolution, and a message back is a
correlation. Tables change with every grid, so nothing is kept but the shape of the tree.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats, Ints
from bneditor.inference.quantities.kernels import accumulate
from bneditor.inference.triangulation import Graph, triangulate
from bneditor.job import Job

Scope = tuple[int, ...]
_ENTRIES_PER_ROW = 3


class Table(NamedTuple):
    scope: Scope
    values: Floats
    """Flat, with the last variable of the scope changing fastest."""
    entries: Ints | None = None
    """The index of each value in the full table, if those that are zero are left out."""

    def dense(self, sizes: Sequence[int]) -> Floats:
        if self.entries is None:
            return self.values
        return np.bincount(self.entries, self.values, _cells(self.scope, sizes)).astype(float)


@dataclass
class Clique:
    own: list[int]
    """The variables that are summed out here."""
    separator: Scope
    tables: list[int] = field(default_factory=list)
    children: list["Clique"] = field(default_factory=list)


class CliqueTree:
    """Serves any tables that have the `scopes` given. `sizes` only guide its shape."""

    def __init__(self, scopes: Sequence[Scope], sizes: Sequence[int], job: Job) -> None:
        self._scopes = scopes
        starts = np.cumsum([0, *map(len, scopes)])
        members = np.array([each for scope in scopes for each in scope], np.int64)
        found = triangulate(Graph(np.array(sizes, np.int64), starts, members), None, None, job)
        steps, first, last = (found.vertices[key].tolist() for key in ("step", "start", "stop"))
        home: dict[int, Clique] = {}
        self.cliques: list[Clique] = []
        """Each comes before its children."""
        for variable in sorted(range(len(sizes)), key=steps.__getitem__, reverse=True):
            near = found.neighbours[first[variable] : last[variable]].tolist()
            parent = home[min(near, key=steps.__getitem__)] if near else None
            if parent and len(near) == len(parent.own) + len(parent.separator):
                parent.own.append(variable)
                home[variable] = parent
                continue
            home[variable] = Clique([variable], tuple(near))
            self.cliques.append(home[variable])
            if parent:
                parent.children.append(home[variable])
        for index, scope in enumerate(scopes):
            home[min(scope, key=steps.__getitem__)].tables.append(index)

    def work(self, sizes: Sequence[int], sparse: Sequence[bool]) -> float:
        """Estimate the entries that a propagation visits or stores, if some tables are `sparse`."""
        total = 0.0
        for clique in self.cliques:
            scopes = [self._scopes[index] for index in clique.tables if sparse[index]]
            scopes.sort(key=lambda scope: _cells(scope, sizes))
            saving = max(sizes[scopes.pop()[-1]] / _ENTRIES_PER_ROW, 1) if scopes else 1
            total += min(_cells((*clique.own, *clique.separator), sizes), 10**30) / saving
            total += sum(min(_cells(each, sizes), 10**30) for each in (*scopes, clique.separator))
        return total

    def propagate(
        self, tables: Sequence[Table], sizes: Sequence[int], job: Job
    ) -> tuple[float, list[Floats]]:
        """Compute the log of the sum of the tables' product, and each variable's marginal."""
        messages: dict[int, Floats] = {}
        log_total = 0.0
        for clique in reversed(self.cliques):
            job.check()
            [message] = _marginals(
                self._gather(clique, tables, messages), [clique.separator], sizes
            )
            if not (peak := message.max()) > 0:
                return -math.inf, []
            messages[id(clique)] = message / peak
            log_total += math.log(peak)
        marginals: list[Floats] = [np.empty(0)] * len(sizes)
        ratios: dict[int, Floats] = {}
        for clique in self.cliques:
            job.check()
            inputs = self._gather(clique, tables, messages)
            if clique.separator:
                inputs.append(Table(clique.separator, ratios.pop(id(clique))))
            wanted = [(each,) for each in clique.own] + [c.separator for c in clique.children]
            found = _marginals(inputs, wanted, sizes)
            total = found[0].sum()
            for variable, marginal in zip(clique.own, found, strict=False):
                marginals[variable] = marginal / total
            for child, marginal in zip(clique.children, found[len(clique.own) :], strict=True):
                ratios[id(child)] = marginal / total / np.maximum(messages[id(child)], 1e-300)
        return log_total, marginals

    @staticmethod
    def _gather(
        clique: Clique, tables: Sequence[Table], messages: dict[int, Floats]
    ) -> list[Table]:
        incoming = [Table(child.separator, messages[id(child)]) for child in clique.children]
        return [tables[index] for index in clique.tables] + incoming


def _cells(scope: Scope, sizes: Sequence[int]) -> int:
    return math.prod([sizes[variable] for variable in scope])


def _marginals(inputs: list[Table], wanted: list[Scope], sizes: Sequence[int]) -> list[Floats]:
    """Sum the product of some tables down to each of some scopes."""
    sparse = [table for table in inputs if table.entries is not None]
    guide = max(sparse, key=lambda table: _cells(table.scope, sizes), default=None)
    dense = [table for table in inputs if table is not guide]
    scopes = [table.scope for table in dense] + wanted
    first = guide.scope if guide else max(scopes, key=len)
    axes = list(dict.fromkeys([*first, *(variable for scope in scopes for variable in scope)]))
    if guide and guide.entries is not None:
        leading, entries, values = len(first), guide.entries, guide.values
    else:
        leading = len(axes) // 2
        entries = np.arange(_cells(tuple(axes[:leading]), sizes))
        values = np.ones(len(entries))
    layout, starts = [], [0]
    for scope in scopes:
        row, stride = [0] * len(axes) + starts[-1:], 1
        for variable in reversed(scope):
            row[axes.index(variable)] = stride
            stride *= sizes[variable]
        layout.append(row)
        starts.append(starts[-1] + stride)
    outputs = starts[len(dense) :]
    pool = np.concatenate([*(t.dense(sizes) for t in dense), np.zeros(outputs[-1] - outputs[0])])
    shape = np.array([sizes[variable] for variable in axes], np.int64)
    accumulate(pool, np.array(layout, np.int64), len(dense), shape, leading, entries, values)
    return [pool[outputs[index] : outputs[index + 1]] for index in range(len(wanted))]
