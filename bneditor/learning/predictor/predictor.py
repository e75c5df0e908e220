"""A network that is learned to predict one outcome.

An outcome with states is the parent of every input, and its odds given all of them are those of a
logistic regression, unless training with dropout finds better. A quantity is their child, by a
linear regression. Either way, arcs among the inputs let known ones speak for missing ones.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import ModelError, TooLarge
from bneditor.formats.cases.table import Cases, Column
from bneditor.job import Job
from bneditor.learning.predictor.arcs import (
    MOST_OUTCOME_SETTINGS,
    MOST_PARENTS,
    Parents,
    input_arcs,
    within_settings,
)
from bneditor.learning.predictor.cpds import fit_inputs, linear_cpd
from bneditor.learning.predictor.design import Design
from bneditor.learning.predictor.dropout import trained_with_dropout
from bneditor.learning.predictor.effects import (
    Effects,
    fit_effects,
    fit_line,
    in_intervals,
    with_cuts,
)
from bneditor.learning.structure.constraints import column_index
from bneditor.learning.structure.options import Arc, StructureOptions
from bneditor.model.cpd import CPD
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Origin, Rows
from bneditor.text import with_commas

MAX_TERMS = 2500
"""The inputs' states, with one for each quantity."""
MAX_OUTCOME_STATES = 100
_MOST_CELLS = 20_000_000
"""Of the design. Past that, a sample of the rows is used."""
_OTHERWISE = "Choose the method “search”."


@dataclass(frozen=True, eq=False)
class Predictor:
    outcome: Column
    design: Design
    options: StructureOptions
    linked: list[int]
    """The inputs that share an arc with the outcome."""
    parents: Parents
    """Each input's, among the inputs."""
    notices: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, cases: Cases, options: StructureOptions, free: Collection[str], seed: int, job: Job
    ) -> "Predictor":
        """Choose the cuts and the arcs. The quantities that are named in `free` may be cut."""
        target = cases.names[column_index(str(options.target), cases.names)]
        for name in (name for arc in options.forbidden for name in arc):
            column_index(name, cases.names)
        cases, notices = _usable(cases, target, seed)
        outcome, weights = cases[target], cases.weights
        design = Design.of([cases[n] for n in sorted(cases.names) if n != target], weights, job)
        linked = list(range(len(design.columns)))
        if outcome.variable.is_quantity:
            linked = _regressors(design, outcome.row_numbers, job)
            if idle := [each.name for at, each in enumerate(design.columns) if at not in linked]:
                notices.append(f"“{target}” has no room for these as parents: {with_commas(idle)}.")
        elif free and (cut := with_cuts(design, _counts(outcome, weights), free, job)):
            design = Design.of([cut.get(each.name, each) for each in design.columns], weights, job)
            notices.append(f"Discretised for the predictor: {with_commas(cut)}.")
        return cls(outcome, design, options, linked, {}, tuple(notices))._with_input_arcs(job)

    @property
    def arcs(self) -> list[Arc]:
        names = [column.name for column in self.design.columns]
        among = [(names[at], names[child]) for child, own in self.parents.items() for at in own]
        if self.outcome.variable.is_quantity:
            return [(names[at], self.outcome.name) for at in self.linked] + among
        return [(self.outcome.name, names[at]) for at in self.linked] + among

    def read(self, column: Column) -> Column:
        """Return a column of the cases in the variable that was chosen for it."""
        own = next((each for each in self.design.columns if each.name == column.name), column)
        return column if own.variable == column.variable else in_intervals(column, own.variable)

    def resampled(self, random: np.random.Generator, job: Job) -> "Predictor":
        """Choose the arcs among the inputs again, on as many cases drawn with replacement."""
        total = self.design.weights.sum()
        draws = int(np.clip(total.round(), 1, 2**53))
        weights = random.multinomial(draws, self.design.weights / total) * (total / draws)
        design = Design.of(self.design.columns, weights, job)
        return replace(self, design=design)._with_input_arcs(job)

    def with_arcs(self, arcs: Iterable[Arc]) -> "Predictor | None":
        """Take these arcs, or return None if they aren't those of a predictor.

        The outcome's must be the same, and an input with states may have one other parent.
        """
        arcs, target, columns = set(arcs), self.outcome.name, self.design.columns
        if any(target in arc for arc in arcs ^ set(self.arcs)):
            return None
        indices = {column.name: index for index, column in enumerate(columns)}
        parents: Parents = {index: [] for index in indices.values()}
        for parent, child in sorted(arc for arc in arcs if target not in arc):
            parents[indices[child]].append(indices[parent])
        if any(
            len(own) > 1 and not columns[at].variable.is_quantity for at, own in parents.items()
        ):
            return None
        order = TopologicalSorter(parents).static_order()
        return replace(self, parents={index: parents[index] for index in order})

    def network(self, job: Job) -> Network:
        """Fit the CPDs of the outcome and of every input."""
        return Network(tuple(Node(at, cpd) for at, cpd in enumerate(self._cpds(job))))

    def _cpds(self, job: Job) -> list[CPD]:
        design, variable = self.design, self.outcome.variable
        counts = _counts(self.outcome, design.weights)
        # A state that no case has stays possible.
        totals = np.where(counts.any(axis=0), counts.sum(axis=0), 0.5)
        shares, outcome = totals / totals.sum(), None if variable.is_quantity else variable
        if outcome is None:
            slopes, mean, sd = fit_line(design, self.outcome.row_numbers, self.linked, job)
            found = [linear_cpd(design, variable, self.linked, slopes, np.array([mean]), sd)]
            effects = Effects(np.zeros((len(slopes), 1)), {})
        else:
            found = [CPD((variable,), _learned(shares, np.asarray(counts.sum())))]
            labelled = (at for at in self.parents if not design.columns[at].variable.is_quantity)
            pairs = [(parent, child) for child in labelled for parent in self.parents[child]]
            effects = fit_effects(design, counts, pairs, job)
        tables, equations = fit_inputs(design, self.parents, effects, counts, shares, job)
        if len(tables) == len(design.columns) and len(shares) > 1:
            tables = trained_with_dropout(design, self.parents, tables, counts, job)
        for index, parents in self.parents.items():
            own, at = design.columns[index].variable, design.spans[index].start
            if own.is_quantity:
                mean, scale = design.standards[index]
                slopes, sd = equations.slopes[at] * scale, equations.variances[at] ** 0.5 * scale
                means = mean + scale * (design.means[at] + equations.shifts[at])
                found.append(linear_cpd(design, own, parents, slopes, means, float(sd), outcome))
            else:
                above = [design.columns[each].variable for each in parents]
                family = (*filter(None, [outcome]), *above, own)
                shape = [len(member.states) for member in family]
                seen = counts.T @ design.block(parents[0]) if parents else counts.sum(axis=0)
                rows = _learned(tables[index].reshape(shape), seen.clip(0).reshape(shape[:-1]))
                found.append(CPD(family, rows))
        return found

    def _with_input_arcs(self, job: Job) -> "Predictor":
        design, limit = self.design, self.options.max_parents
        spare = MOST_PARENTS if limit is None else limit - (not self.outcome.variable.is_quantity)
        if spare < 0 or (self.outcome.variable.is_quantity and len(self.linked) > (limit or 1e9)):
            raise ModelError(f"A predictor needs more parents than the limit of {limit}.")
        indices = {column.name: index for index, column in enumerate(design.columns)}
        barred = np.zeros((len(indices),) * 2, bool)
        for parent, child in self.options.forbidden:
            barred[indices[parent], indices[child]] = True
        counts = _counts(self.outcome, design.weights)
        parents = input_arcs(design, counts, self.linked, barred | barred.T, spare, job)
        return replace(self, parents=parents)


def _usable(cases: Cases, target: str, seed: int) -> tuple[Cases, list[str]]:
    """Keep the rows that have the outcome, and refuse what is too large."""
    terms = sum(len(each.states) for each in cases.variables if each.name != target)
    if not terms:
        raise ModelError(f"No other column is in use, to predict “{target}” from.")
    if terms > MAX_TERMS:
        raise TooLarge(
            f"A predictor's inputs have at most {MAX_TERMS:,} states in all. {_OTHERWISE}"
        )
    if len(cases[target].variable.states) > MAX_OUTCOME_STATES:
        raise TooLarge(f"An outcome has at most {MAX_OUTCOME_STATES} states. {_OTHERWISE}")
    rows, notices = np.flatnonzero((cases[target].codes >= 0) & (cases.weights > 0)), []
    if not len(rows):
        raise ModelError(f"There are no cases with “{target}” to learn from.")
    if unknown := cases.weights[cases[target].codes < 0].sum():
        notices.append(f"“{target}” is missing in {unknown:,.0f} of the cases, which aren't used.")
    if len(rows) > (most := _MOST_CELLS // terms):
        rows = np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))
        notices.append(f"The predictor is learned from {most:,} of the rows, drawn at random.")
    return cases.take(rows), notices


def _regressors(design: Design, numbers: Floats, job: Job) -> list[int]:
    """All the quantities, and as many of the other inputs as inference can go through."""
    every = range(len(design.columns))
    slopes = fit_line(design, numbers, every, job)[0]
    gains = {
        index: float(slopes[at] @ design.covariance[at, at] @ slopes[at])
        for index, at in enumerate(design.spans)
        if not design.columns[index].variable.is_quantity
    }
    taken = within_settings(design, gains, MOST_OUTCOME_SETTINGS)
    return [index for index in every if index in taken or gains.get(index, 0) <= 0]


def _counts(outcome: Column, weights: Floats) -> Floats:
    """A row for each case, with its weight under its state. A quantity has one state."""
    states = np.arange(len(outcome.variable.states))
    return np.asarray((outcome.states[:, None] == states) * weights[:, None])


def _learned(table: Floats, seen: Floats) -> Rows:
    return Rows(table, np.full(seen.shape, Origin.LEARNED, np.uint8), None, seen + 1, seen)
