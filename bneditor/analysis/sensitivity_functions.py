"""A posterior as an exact function of each table entry (Coupé and van der Gaag, 2002).

As an entry changes, the rest of its row keeps its proportions. P(state, findings) and P(findings)
are then linear in the entry, and the posterior is their ratio. The slopes of all entries follow
from the families' posteriors under the state and under its opposite (Darwiche, 2003).

A table that serves several steps makes both polynomials (Charitos and van der Gaag, 2006). Its
derivatives are the sums over those steps, and each value of its functions takes a propagation.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bneditor.analysis.inputs import Input, InputKind, covaried
from bneditor.analysis.query import Model, Query, TableKey
from bneditor.analysis.variations import NOISE, EvidenceVariations, TableVariations, clash
from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.cpd import CPD
from bneditor.model.node import Node
from bneditor.model.rows import Rows
from bneditor.model.rules.formula.steps import names_step

Indices = NDArray[np.intp]

MOST_EXPANDED = 100_000
"""A noisy-MAX table with more cells than this is left out."""
NEGLIGIBLE = 1e-22
"""Zeros are raised to this share of the least probability, so that they have slopes."""
_SMALLEST = 1e-300


class SensitivityFunction(NamedTuple):
    """Called with a value for the entry, it gives the belief."""

    node: str
    cell: tuple[int, ...]
    value: float
    """Of the entry, as it is now."""
    belief: float
    numerator_slope: float
    denominator_slope: float
    step: int
    """The first at which the entry's table holds."""
    propagate: Callable[[float], float] | None = None
    """Given where the table serves several steps. Otherwise the belief is (ax + b) / (cx + d)."""

    def __call__(self, value: float) -> float:
        if self.propagate:
            return self.propagate(value)
        slopes = self.numerator_slope, self.denominator_slope
        return float(beliefs_after(value - self.value, self.belief, *slopes))

    @property
    def input(self) -> Input:
        return Input(InputKind.PROBABILITY, self.node, self.cell, self.step)

    @property
    def derivative(self) -> float:
        return self.numerator_slope - self.belief * self.denominator_slope


class SensitivityFunctions:
    """Those of one belief. The arrays have an item for each entry of `tables`, end to end."""

    def __init__(
        self,
        model: Model,
        query: Query,
        target: str,
        index: int,
        certainties: bool,
        job: Job | None,
    ) -> None:
        batch = EvidenceVariations(model, query, [target], job)
        batch.require_open(target)
        self.query, self.target, self.certainties, self.job = query, target, certainties, batch.job
        self.state, self._index = query.network[target].states[index], index
        served = query.tables(batch.part)
        self.tables = {key: each for key, each in served.items() if _fits(query.cpd(key))}
        """Those that can matter: of the target, the findings and their ancestors."""
        self.names = list(dict.fromkeys(key.node for key in self.tables))
        self.left_out = list(dict.fromkeys(key.node for key in served if key not in self.tables))
        """The nodes whose tables can matter, but are too large to write out."""
        nodes = [batch.part[name] for names in self.tables.values() for name in names]
        exact, floor = _floor(batch, target, index, nodes) if certainties else (None, 0.0)
        self._part = batch.part.replacing(_written_out(node, floor) for node in nodes)
        self._found = {name: self._part[name].states[n] for name, n in batch.observed.items()}
        belief, sides = self._family_posteriors(batch.engine)
        self.belief = belief if exact is None else exact
        rows = _FlatRows([self._part[names[0]].table for names in self.tables.values()])
        self.starts, self.values = (
            rows.table_starts,
            np.where(rows.values > 2 * floor, rows.values, 0.0),
        )
        self.known = rows.free
        """False for the entries of 0 and 1, unless they were asked for."""
        several = np.array([len(names) > 1 for names in self.tables.values()], bool)
        self.shared = several.repeat(np.diff(self.starts))
        """True for the entries that serve several steps."""
        self.numerator_slopes, others = map(rows.slopes, sides)
        self.denominator_slopes = self.numerator_slopes + others

    def function(
        self, name: str, cell: Sequence[int], step: int | None = None
    ) -> SensitivityFunction:
        """Give the belief as a function of the entry at `cell` of a node's table.

        Over time, it is the table that holds at `step`, or else the last that `cell` fits.
        """
        node = self.query.model[name]
        cpds = node.cpds if step is None else [node.definition_at(step)]
        cpd = next((each for each in reversed(cpds) if len(each.shape) == len(cell)), None)
        if cpd is None or not all(0 <= n < s for n, s in zip(cell, cpd.shape, strict=True)):
            raise ModelError(f"The table of “{name}” has no cell {tuple(cell)}.")
        if names_step(cpd):
            raise ModelError(f"The formula of “{name}” gives another table at each step.")
        if name in self.left_out and not _fits(cpd):
            raise ModelError(f"The table of “{name}” is too large to be analysed entry by entry.")
        if (key := TableKey(name, cpd.lag)) not in self.tables:
            row = cpd.rows.values[tuple(cell[:-1])]
            value = float(row[cell[-1]] / row.sum())
            return SensitivityFunction(name, tuple(cell), value, self.belief, 0.0, 0.0, key.step)
        index = self.starts[list(self.tables).index(key)] + np.ravel_multi_index(cell, cpd.shape)
        if not self.known[index]:
            raise ModelError("This entry is 0 or 1. Ask for those with `certainties=True`.")
        return self.functions_at(np.array([index]))[0]

    def functions_at(self, indices: Indices) -> list[SensitivityFunction]:
        keys, tables = list(self.tables), np.searchsorted(self.starts, indices, "right") - 1
        shapes = {n: self.query.cpd(keys[n]).shape for n in set(tables.tolist())}
        arrays = self.shared, self.values, self.numerator_slopes, self.denominator_slopes
        columns = tables, indices - self.starts[tables], *(array[indices] for array in arrays)
        return [
            SensitivityFunction(
                keys[n].node,
                _cell(at, shapes[n]),
                value,
                self.belief,
                numerator,
                denominator,
                keys[n].step,
                partial(self._propagate, keys[n], at) if shared else None,
            )
            for n, at, shared, value, numerator, denominator in zip(
                *(each.tolist() for each in columns), strict=True
            )
        ]

    def _family_posteriors(self, engine: Engine) -> tuple[float, list[Floats]]:
        """Give the belief, and P(family, side | findings) for the state and for the others."""
        cases, index, logs = engine.case_engine(self._part), self._part.index, []
        chosen = np.arange(len(self._part[self.target].states)) == self._index
        sides: list[Floats] = []
        for side in (chosen, ~chosen):
            self.job.report("Propagating", len(sides), 2)
            log_weight, families = cases.families(
                {**self._found, self.target: side.tolist()}, self.job
            )
            logs.append(log_weight)
            sums = (
                reduce(add, (families[index[n]] for n in names)) for names in self.tables.values()
            )
            sides.append(np.concatenate([np.empty(0), *sums], axis=None))
        if max(logs) == -math.inf:
            raise clash(self.query, self.job)
        shares = np.exp(np.array(logs) - np.logaddexp.reduce(logs)).tolist()
        return shares[0], [side * share for side, share in zip(sides, shares, strict=True)]

    @cached_property
    def _variations(self) -> TableVariations:
        limit = self.query.memory_limit
        return TableVariations(self._part, self._found, [self.target], limit, self.job)

    def _propagate(self, key: TableKey, entry: int, value: float) -> float:
        self.job.check()
        variations, width = self._variations, self.query.cpd(key).shape[-1]
        tables, state = variations.tables.copy(), entry % width
        starts = np.array([variations.start(name) + entry - state for name in self.tables[key]])
        rows = starts[:, None] + np.arange(width)
        # Where 0 or 1 makes the findings impossible, the limit is taken.
        for tried in (value, min(max(value, NOISE), 1 - NOISE)):
            tables[rows] = covaried(variations.tables[rows[0]], state, tried)
            if (beliefs := variations.beliefs(tables)) is not None:
                return float(beliefs[self._index])
        return self.belief


def _cell(index: int, shape: tuple[int, ...]) -> tuple[int, ...]:
    """As `numpy.unravel_index`, which is slow for one index at a time."""
    cell = []
    for size in reversed(shape):
        index, state = divmod(index, size)
        cell.append(state)
    return tuple(cell[::-1])


def beliefs_after(
    steps: ArrayLike, belief: float, numerator_slopes: ArrayLike, denominator_slopes: ArrayLike
) -> Floats:
    """Give the belief once entries have moved by `steps`.

    If a step makes the findings impossible, the belief is constant up to it, and is given.
    """
    totals = 1 + np.multiply(steps, denominator_slopes)
    possible = totals > 1e-12
    moved = (belief + np.multiply(steps, numerator_slopes)) / np.where(possible, totals, 1)
    return np.where(possible, np.clip(moved, 0, 1), belief)


class _FlatRows:
    """All rows of some tables, end to end, each divided by its sum."""

    def __init__(self, tables: Sequence[Floats]) -> None:
        self.table_starts = np.cumsum([0, *(table.size for table in tables)])
        widths = np.array([table.shape[-1] for table in tables], np.intp)
        widths = np.repeat(widths, np.diff(self.table_starts) // widths)
        rows = np.repeat(np.arange(len(widths)), widths)
        typed = np.concatenate([np.empty(0), *tables], axis=None)
        self.values = typed / np.bincount(rows, typed)[rows]
        # An entry above a half is summed apart: subtracting it would lose the others' digits.
        self._sides = 2 * rows + (self.values > 0.5)
        self._opposites, self._count = self._sides ^ 1, 2 * len(widths)
        self._rest = self._others(self.values)
        self.free = (self.values > 0) & (self._rest > 0)

    def slopes(self, weights: Floats) -> Floats:
        """Give a probability's slope in each entry, from its shares in the families' cells."""
        with np.errstate(divide="ignore", invalid="ignore"):
            slopes = weights / self.values - self._others(weights) / self._rest
        return np.where(self.free, slopes, 0.0)

    def _others(self, numbers: Floats) -> Floats:
        """For each entry, the sum of the rest of its row."""
        sums = np.bincount(self._sides, numbers, self._count)
        return np.asarray(sums[self._sides] - numbers + sums[self._opposites], np.float64)


def _fits(cpd: CPD) -> bool:
    return cpd.pieces is None or math.prod(cpd.shape) <= MOST_EXPANDED


def _floor(
    batch: EvidenceVariations, target: str, index: int, nodes: Sequence[Node]
) -> tuple[float, float]:
    """Give the exact belief, and a number that is negligible beside all others."""
    log_weight, beliefs = batch.beliefs([target])
    sides = np.array([beliefs[index], np.delete(beliefs, index).sum()])
    least_entry = min(node.table[node.table > 0].min() for node in nodes) if nodes else 1
    floor = NEGLIGIBLE * min(math.exp(log_weight) * sides[sides > 0].min(), least_entry)
    if floor < _SMALLEST:
        raise ModelError("The probabilities are too small to weigh the entries of 0 and 1.")
    return float(beliefs[index]), float(floor)


def _written_out(node: Node, floor: float) -> Node:
    """With a plain table, in which no entry is below `floor`."""
    cpd = node.cpd
    if cpd.pieces is None and not floor:
        return node
    table = np.where(node.table == 0, floor, node.table)
    return replace(node, cpd=CPD(cpd.family, Rows.of(table)))
