"""Inference as data: a list of steps that a page's script runs without knowing of any network.

A plan has numbered flat tables. Some are given, and each of the others is written by one step:

    {"shape": [2, 3], "views": [[7, 0, 1, 0], [4, 0, 3, 1], [5, 0, 0, 1]]}

The views are of the result and of two operands, each as `[table, start, a stride for each axis]`.
For every index into `shape`, the script adds the operands' product to the result. So a stride of 0
in the result sums an axis out, and a stride of 1 on two axes is a convolution.

The steps eliminate the variables, and then run backward to give the total's derivative by each
table. That by a variable's likelihoods, times those, is its marginal (Darwiche, 2003).
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bneditor.arrays import Floats
from bneditor.inference.factors import flatten
from bneditor.inference.quantities.convolution import CliqueTree
from bneditor.inference.triangulation import Graph, triangulate
from bneditor.job import Job

Scope = tuple[int, ...]


class Table(NamedTuple):
    number: int
    scope: Scope
    """Its variables. The last varies fastest."""


class Step(NamedTuple):
    shape: list[int]
    views: list[list[int]]


class Plan:
    """Builds the steps. It allocates none of the tables that they write."""

    def __init__(self, sizes: Iterable[int]) -> None:
        self.sizes = list(sizes)
        """The number of states of each variable."""
        self.cells: list[int] = []
        self.given: dict[int, Floats] = {}
        self.steps: list[Step] = []
        self.largest: Scope = ()
        """The scope of the largest table."""
        self._one = self.table((), 1.0)

    def table(self, scope: Iterable[int], values: ArrayLike | None = None) -> Table:
        """Add a table. The script takes one that nothing gives or writes as all ones."""
        table = Table(len(self.cells), tuple(scope))
        self.cells.append(self.cells_of(table.scope))
        self.largest = max(self.largest, table.scope, key=self.cells_of)
        if values is not None:
            self.given[table.number] = np.asarray(values, float).ravel()
        return table

    def cells_of(self, scope: Iterable[int]) -> int:
        return math.prod([self.sizes[variable] for variable in scope])

    def view(self, table: Table, axes: Sequence[int]) -> list[int]:
        strides = {v: self.cells_of(table.scope[i + 1 :]) for i, v in enumerate(table.scope)}
        return [table.number, 0, *(strides.get(variable, 0) for variable in axes)]

    def product(self, first: Table, second: Table, summed: Collection[int] = ()) -> Table:
        """Multiply two tables, and sum some variables out."""
        first, second = sorted((first, second), key=lambda table: -self.cells[table.number])
        axes = [v for v in second.scope if v not in first.scope] + list(first.scope)
        result = self.table(v for v in axes if v not in summed)
        views = [self.view(table, axes) for table in (result, first, second)]
        self.steps.append(Step([self.sizes[variable] for variable in axes], views))
        return result

    def eliminate(self, tables: Sequence[Table], job: Job) -> Table:
        """Multiply all the tables and sum every variable out, in the engine's order."""
        graph = Graph(np.array(self.sizes, np.int64), *flatten([each.scope for each in tables]))
        ranks = triangulate(graph, None, None, job).vertices["step"].tolist()
        buckets = defaultdict[int, list[Table]](list)

        def put(table: Table) -> None:
            buckets[min([ranks[v] for v in table.scope], default=len(ranks))].append(table)

        for table in tables:
            put(table)
        for variable in sorted(range(len(ranks)), key=ranks.__getitem__):
            job.check()
            if bucket := buckets.pop(ranks[variable], None):
                put(self._contract(bucket, [variable]))
        return self._contract(buckets[len(ranks)], [])

    def eliminate_with_sums(
        self, tables: Sequence[Table], sums: Sequence[Scope], job: Job
    ) -> Table:
        """As `eliminate`. In each of `sums`, the third variable's index is the sum of the others'.

        It goes a clique at a time, so that no table over two parts of a sum is made.
        """
        scopes = [*(table.scope for table in tables), *sums]
        sent: dict[int, tuple[list[Table], list[Scope], list[int]]] = {}
        for clique in reversed(CliqueTree(scopes, self.sizes, job).cliques):
            bucket = [tables[index] for index in clique.tables if index < len(tables)]
            waiting = [scopes[index] for index in clique.tables if index >= len(tables)]
            summed, kept = list(clique.own), set(clique.separator)
            for more, triples, variables in (sent.pop(id(child)) for child in clique.children):
                bucket, waiting, summed = bucket + more, waiting + triples, summed + variables
            # A message over two parts of a sum would be large, so the parent takes the work on.
            if not any(len(kept.intersection(triple)) > 1 for triple in waiting):
                while waiting:
                    bucket = self._convolve(bucket, waiting.pop(), kept.union(*waiting))
                bucket, summed = [self._contract(bucket, summed)], []
            sent[id(clique)] = bucket, waiting, summed
        return self._contract([table for bucket, _, _ in sent.values() for table in bucket], [])

    def _convolve(self, tables: list[Table], triple: Scope, kept: set[int]) -> list[Table]:
        """Replace the tables over two of a sum's variables with one over the third."""
        one, other, _ = sorted(triple, key=kept.__contains__)
        first = [table for table in tables if one in table.scope]
        second = [table for table in tables if other in table.scope and table not in first]
        rest = [table for table in tables if table not in first + second]
        operands = [self._contract(each or [self._one], []) for each in (first, second)]
        kept = kept.union(*(table.scope for table in rest))
        scope = [*dict.fromkeys(v for t in operands for v in t.scope if v not in triple), *triple]
        result = self.table(v for v in scope if v in kept)
        views = [self.view(table, scope) for table in (result, *operands)]
        # The total is no axis: a step along either part is a step along it too.
        views = [[*view, a + c, b + c] for *view, a, b, c in views]
        self.steps.append(Step([self.sizes[variable] for variable in scope[:-1]], views))
        return [*rest, result]

    def _contract(self, tables: list[Table], summed: list[int]) -> Table:
        """Multiply from the smallest up, so that few products are as large as the clique."""
        *others, largest = sorted(tables, key=lambda table: self.cells[table.number])
        product = others[0] if others else self._one
        for table in others[1:]:
            product = self.product(product, table)
        return self.product(product, largest, summed)

    def differentiate(self, total: Table, wanted: Iterable[Table]) -> dict[int, int]:
        """Add the backward steps. Returns, for each table's number, that of its derivative.

        Each table that leads from `wanted` to `total` must be an operand of only one step.
        """
        needed, forward = {table.number for table in wanted}, list(self.steps)
        for _, (result, *operands) in forward:
            if any(operand[0] in needed for operand in operands):
                needed.add(result[0])
        derivatives = {total.number: self._one.number}
        for shape, (result, first, second) in reversed(forward):
            for own, other in ((first, second), (second, first)):
                if own[0] in needed:
                    derivatives[own[0]] = len(self.cells)
                    self.cells.append(self.cells[own[0]])
                    views = [[derivatives[view[0]], *view[1:]] for view in (own, result)]
                    self.steps.append(Step(shape, [*views, other]))
        return derivatives

    @property
    def work(self) -> int:
        """The multiplications of one run."""
        return sum(math.prod(step.shape) for step in self.steps)

    def data(self) -> dict[str, Any]:
        """Give the plan as the script reads it."""
        return {
            "cells": self.cells,
            "given": [[number, _runs(values)] for number, values in self.given.items()],
            "steps": [step._asdict() for step in self.steps],
        }


def _runs(values: Floats) -> list[float]:
    """The values, with -n in place of each run of n zeros. None of them is negative."""
    is_zero = values == 0
    kept = np.flatnonzero(~is_zero | np.append(True, ~is_zero[:-1]))
    listed = np.where(is_zero[kept], -np.diff(kept, append=len(values)), values[kept]).tolist()
    return [int(value) if value.is_integer() and value <= 1 else value for value in listed]
