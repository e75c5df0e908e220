"""Cutset conditioning (Pearl, 1986), which trades time for memory and stays exact.

Fixing a variable takes it out of every clique. So a few are chosen that make the tree fit, the
smaller tree is solved for each combination of their states, and the answers are added up by
their weights (Shachter, Andersen and Szolovits, 1994).
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats, Ints
from bneditor.inference.compilation import Compilation
from bneditor.inference.elimination import HOPELESS_CELLS
from bneditor.inference.factors import Factors, flatten
from bneditor.inference.propagation import NEVER_MAXIMISE
from bneditor.inference.tree import Observations, Tree
from bneditor.inference.tree_plan import plan
from bneditor.job import Job

MOST_WORK = 2e10
"""The cells of all the trees that one question may condition over: about a minute's work."""
_CELLS_PER_TREE, _CELLS_PER_VARIABLE = 100_000, 1_000
"""What a tree costs besides its cells."""
_COST_OF_MAXIMISING = 10
"""A tree that maximises builds every clique, and works in logs."""
_MOST_GAIN_FROM_NEW_ORDER = 4
_PASSES_PER_TREE = 3
_NO_STATES = np.empty(0, np.int64)


class Solved(NamedTuple):
    log_weight: float
    posteriors: Floats
    """Of each variable and then of the joint, end to end."""
    best: Ints
    """The best state of each variable, if some were maximised."""


class Problem:
    """Factors, compiled for one question. No table is allocated until it is solved.

    It gives the joint posterior of `joint`, and takes the maximum over `maximised` if given.
    """

    def __init__(
        self, factors: Factors, joint: Sequence[int], maximised: Sequence[int] | None, job: Job
    ) -> None:
        self.factors, self.joint, self.maximised = factors, joint, maximised
        self.joint_cells = int(factors.sizes[list(joint)].prod()) if joint else 0
        phases = None
        if maximised is not None:
            phases = np.zeros(len(factors.sizes), np.int64)
            phases[list(maximised)] = 1
        self.compilation = Compilation.of(factors, job, None, phases, [joint] if joint else ())
        self.plan = plan(self.compilation, [joint] if joint else ())

    @property
    def work(self) -> float:
        """The time that solving takes, counted in cells."""
        overhead = _CELLS_PER_TREE + _CELLS_PER_VARIABLE * len(self.factors.sizes)
        cost = 1 if self.maximised is None else _COST_OF_MAXIMISING
        return min(self.compilation.cells, HOPELESS_CELLS) * cost + overhead

    def solve(
        self, tables: Floats, soft: Observations, distribute: bool, limit: int | None, job: Job
    ) -> Solved:
        """Solve it with these numbers in its tables. Raises `TooLarge` past `limit` bytes."""
        maximises, factors = self.maximised is not None, replace(self.factors, tables=tables)
        phase = 1 if maximises else NEVER_MAXIMISE
        tree = Tree(self.compilation, self.plan, factors, limit, job, phase)
        log_weight, posteriors = tree.propagate(soft, job, distribute)
        has_best = maximises and log_weight > -math.inf
        return Solved(log_weight, posteriors, tree.best_states() if has_best else _NO_STATES)


class Cutset(NamedTuple):
    whole: Problem
    variables: list[int]
    rest: Problem
    """The problem with `variables` fixed, so that each has one state left."""

    @classmethod
    def find(cls, whole: Problem, allowed: float, most_work: float, job: Job) -> "Cutset | None":
        """Choose variables until the tree fits `allowed` bytes. None if that is too much work."""
        factors, cutset = whole.factors, cls(whole, [], whole)
        # A sum can't be taken outside a maximum, and a joint's variables stay in one table.
        free = np.zeros(len(factors.sizes), bool)
        free[slice(None) if whole.maximised is None else list(whole.maximised)] = True
        free[list(whole.joint)] = False
        while cutset.work <= most_work:
            if cutset.rest.plan.dense_bytes <= allowed:
                return cutset
            share = allowed / cutset.rest.plan.dense_bytes
            most_growth = _MOST_GAIN_FROM_NEW_ORDER * most_work / cutset.work
            if not (more := _costliest(cutset.rest.compilation, free, share, most_growth)):
                break
            variables = cutset.variables + more
            rest = factors.part(range(len(free)), {}, dict.fromkeys(variables, 0))
            cutset = cls(whole, variables, Problem(rest, whole.joint, whole.maximised, job))
        return None

    @property
    def sizes(self) -> list[int]:
        return [int(self.whole.factors.sizes[variable]) for variable in self.variables]

    @property
    def work(self) -> float:
        return math.prod(self.sizes, start=self.rest.work)

    def solve(self, soft: Observations, distribute: bool, limit: int, job: Job) -> Solved:
        """Solve the rest for each combination of the variables' states, and combine the answers."""
        factors, variables = self.whole.factors, self.variables
        cells, entries = self._cells_of_rest(), self._entries_of_rest()
        soft_rest = {v: found for v, found in soft.items() if v not in variables}
        log_posteriors = np.full(factors.sizes.sum() + self.whole.joint_cells, -math.inf)
        log_weight, best, count = -math.inf, _NO_STATES, math.prod(self.sizes)
        # The kernels add their own progress to ours, in cells.
        unit, inner = _PASSES_PER_TREE * int(self.rest.plan.dense_cells), _Share(job)
        for done, states in enumerate(product(*map(range, self.sizes))):
            job.report(f"Solving in {count:,} pieces, to save memory", done * unit, count * unit)
            tables = factors.tables[cells.at(states)]
            solved = self.rest.solve(tables, soft_rest, distribute, limit, inner)
            weight = solved.log_weight + _log_likelihood(soft, variables, states)
            if self.whole.maximised is not None:
                if weight > log_weight:
                    log_weight, best = weight, solved.best
                    best[variables] = states
            elif weight > -math.inf:
                log_weight = float(np.logaddexp(log_weight, weight))
                if distribute:
                    own = entries.at(states)
                    with np.errstate(divide="ignore"):
                        logs = weight + np.log(solved.posteriors)
                    log_posteriors[own] = np.logaddexp(log_posteriors[own], logs)
        # What is possible stays above zero, however unlikely.
        possible, posteriors = log_posteriors > -math.inf, np.zeros(len(log_posteriors))
        posteriors[possible] = np.exp(log_posteriors[possible] - log_weight).clip(math.ulp(0), 1)
        return Solved(log_weight, posteriors, best)

    def _cells_of_rest(self) -> "_Indices":
        """Find the rest's cells in the whole's tables."""
        whole, rest = self.whole.factors, self.rest.factors
        numbered = replace(whole, tables=np.arange(len(whole.tables), dtype=float))
        first = numbered.part(range(len(whole.sizes)), {}, dict.fromkeys(self.variables, 0))
        strides = np.zeros((len(whole.sizes), len(self.variables)), np.int64)
        for table in range(len(whole.sizes)):
            scope = whole.scope(table)
            for axis, variable in enumerate(scope):
                if variable in self.variables:
                    later = whole.sizes[list(scope[axis + 1 :])]
                    strides[table, self.variables.index(variable)] += later.prod()
        return _Indices(first.tables.astype(np.int64), np.diff(rest.table_starts), strides)

    def _entries_of_rest(self) -> "_Indices":
        """Find the rest's posteriors among the whole's."""
        whole, rest = (
            np.append(each.factors.sizes, each.joint_cells) for each in (self.whole, self.rest)
        )
        skipped = (whole - rest).cumsum() - (whole - rest)
        strides = np.equal.outer(np.arange(len(rest)), self.variables).astype(np.int64)
        return _Indices(np.arange(rest.sum()) + skipped.repeat(rest), rest, strides)


class _Indices(NamedTuple):
    """Runs of indices, each of which moves with the states of the cutset."""

    first: Ints
    lengths: Ints
    strides: Ints
    """A row for each run, and a column for each variable of the cutset."""

    def at(self, states: Sequence[int]) -> Ints:
        return self.first + (self.strides @ np.array(states, np.int64)).repeat(self.lengths)


class _Share(Job):
    """A piece of another job. It stops with it, and leaves its stage and total alone."""

    def __init__(self, whole: Job) -> None:
        super().__init__()
        self.signals = whole.signals

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        self.check()


def _log_likelihood(soft: Observations, variables: list[int], states: Sequence[int]) -> float:
    found = (soft.get(variable) for variable in variables)
    weights = [each[s] for each, s in zip(found, states, strict=True) if isinstance(each, tuple)]
    return sum(map(math.log, weights)) if all(weights) else -math.inf


def _costliest(
    compilation: Compilation, free: NDArray[np.bool_], share: float, most_growth: float
) -> list[int]:
    """Choose `free` variables, each the best value for its states, until the cells fall to `share`.

    None are chosen if that would multiply the work by more than `most_growth`.
    """
    sizes, cells = compilation.factors.sizes.copy(), np.array(compilation.clique_cells, float)
    starts, members = flatten(compilation.cliques)
    cliques = np.arange(len(cells)).repeat(np.diff(starts))
    cells /= cells.sum()
    chosen, combinations = [], 1.0
    while cells.sum() > share:
        saved = np.bincount(members, cells[cliques], len(sizes)) * (1 - 1 / sizes) * free
        left = np.maximum(1 - saved / cells.sum(), 1 / sizes)
        variable = int((np.log(left) / np.log(np.maximum(sizes, 2))).argmin())
        combinations *= sizes[variable]
        cells[cliques[members == variable]] /= sizes[variable]
        if not saved[variable] or combinations * cells.sum() > most_growth:
            return []
        chosen.append(variable)
        sizes[variable] = 1
    return chosen
