"""Keeps whatever came from all the cases out of a fold: rows, arcs, thresholds and states."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bneditor.formats.cases.table import Cases, Column
from bneditor.job import Job
from bneditor.learning.cases.column_spec import Use, survey_of
from bneditor.learning.cases.discretise import DEFAULT_INTERVALS
from bneditor.learning.cases.table_match import Matching, match
from bneditor.learning.structure.merge import keeps_parents
from bneditor.model.cpd import CPD
from bneditor.model.edits import change_variable
from bneditor.model.network import Network
from bneditor.model.rows import Health, Origin, Rows
from bneditor.model.rules import Logistic


def without_learned_rows(network: Network) -> Network:
    """Reset every number that was learned, since it may come from the cases to be held out."""
    return network.replacing(
        replace(node, cpd=_unlearned(node.cpd), later=tuple(map(_unlearned, node.later)))
        for node in network.nodes
    )


def _unlearned(cpd: CPD) -> CPD:
    rows = cpd.stored
    if rows is None:
        return cpd
    if cpd.rule is not None and cpd.rule.is_fitted:
        # Locking a rule's rows makes them count as typed.
        written = np.isclose(rows.values, cpd.rule.expand(cpd.family), 0, 1e-9).all(axis=-1)
        rows = replace(rows, origins=np.where(written, Origin.LEARNED, rows.origins))
    learned = rows.origins == Origin.LEARNED
    locks = np.zeros(cpd.shape, np.bool_) if rows.locks is None else rows.locks
    if learned.any():
        # A lock on a learned table would also show which rows no case reached.
        locks = locks & ~(learned | (rows.origins == Origin.UNTOUCHED))[..., None]
    # A row that was learned and then edited keeps only its locked cells.
    reset = (learned | (rows.filled(rows.seen) > 0)) & ~locks.all(axis=-1)
    reset |= (cpd.health >= Health.BAD_SUM) & ~locks.any(axis=-1)
    if not reset.any():
        return cpd
    fixed = np.where(locks, rows.values, 0)
    share = (1 - fixed.sum(axis=-1)) / np.maximum((~locks).sum(axis=-1), 1)
    values = np.where(reset[..., None] & ~locks, share[..., None], rows.values)
    blank = Origin.UNTOUCHED if cpd.rule is None else Origin.GENERATED
    origins = np.where(reset & ~locks.any(axis=-1), blank, rows.origins)
    return CPD(cpd.family, Rows(values, origins, locks), cpd.rule)


def without_fitted_rules(network: Network) -> tuple[Network, dict[str, str]]:
    """Free the parents of nodes with fitted rules, and give the kind of rule that each had."""
    kinds = {
        node.name: "ordinal" if isinstance(rule, Logistic) and rule.order else rule.kind
        for node in network.nodes
        if (rule := node.cpd.rule) and rule.is_fitted and node.cpd.has_table
        if node.cpd.follows_rule(node.cpd.rows).all()
    }
    blank = (replace(network[name], cpd=CPD.blank(network[name].cpd.family)) for name in kinds)
    return network.replacing(blank), kinds


def was_shrunk(network: Network) -> bool:
    """Whether its tables were shrunk, as learning arcs does. Only that fills rows with no cases."""
    stored = (cpd.stored for node in network.nodes for cpd in node.cpds if cpd.stored)
    return network.learning_record.search is not None or any(
        ((rows.origins == Origin.LEARNED) & (rows.filled(rows.seen) == 0)).any() for rows in stored
    )


def locked_and_learned(network: Network) -> list[str]:
    """Name the nodes whose locks `without_learned_rows` takes off."""
    return [
        node.name
        for node in network.nodes
        if any(
            rows.locks is not None and rows.locks[rows.origins == Origin.LEARNED].any()
            for rows in (cpd.stored for cpd in node.cpds)
            if rows is not None
        )
    ]


def remembered_options(network: Network, columns: Collection[str]) -> dict[str, Any]:
    """Return the options that found the network's arcs, with later edits by hand as constraints."""
    search = network.learning_record.search
    assert search is not None
    search = search.renamed(lambda name: name if name in columns else None)
    arcs = [arc for arc in network.arcs() if all(name in columns for name in arc)]
    present, found = set(arcs), set(search.found) - set(search.required)
    required = [arc for arc in arcs if arc not in found]
    removed = [arc for arc in search.found if arc not in present]
    levels = {name: level for level, tier in enumerate(search.tiers) for name in tier}
    against = any(
        levels.get(parent, 0) > levels.get(child, len(levels)) for parent, child in required
    )
    options: dict[str, Any] = dict(search.options)
    if "max_parents" in options:
        drawn = Counter(child for _, child in required).values()
        options["max_parents"] = max([options["max_parents"], *drawn])
    return {
        **options,
        "required": required,
        "forbidden": [arc for arc in (*search.forbidden, *removed) if arc not in present],
        "tiers": () if against else search.tiers,
        **({"target": search.target} if search.target else {}),
    }


class FoldVariables:
    """Works out again, from a fold's training rows, the variables that came from the cases."""

    def __init__(self, whole: Matching, network: Network, target: str) -> None:
        self._whole = whole
        self._intervals: dict[int, int] = {}
        """How many each column is cut into, by the column's index."""
        self._listed: list[str] = []
        """The variables whose states are just the values that their columns hold."""
        for index, meaning in enumerate(whole.meanings):
            variable, column = meaning.variable, meaning.column
            if variable is None or variable.name == target or column.declared is not None:
                continue
            if meaning.use is Use.STATES and variable.name not in network:
                self._listed.append(variable.name)
            if meaning.use is not Use.INTERVALS or not _may_change(network, variable.name):
                continue
            # Thresholds that equal counts would give are taken to have come from them.
            for count in (
                whole.choices.cut.get(column.name, DEFAULT_INTERVALS),
                len(variable.states),
            ):
                if isinstance(count, int) and variable.bounds is not None:
                    thresholds = whole.surveys[index].spread.equal_counts(count)
                    if thresholds == variable.bounds[1:-1]:
                        self._intervals.setdefault(index, count)
                else:
                    break

    @property
    def names(self) -> list[str]:
        return [self._whole.meanings[index].coded.name for index in self._intervals]

    def from_training(
        self, network: Network, training: NDArray[np.bool_], job: Job
    ) -> tuple[Network, Cases]:
        """Return the network and all the cases, in the variables that `training` rows give."""
        cases = self._whole.cases
        columns = list(cases.columns)
        for index, name in zip(self._intervals, self.names, strict=True):
            column = self._cut(index, training, job)
            variable = replace(column.variable, name=name)
            columns[cases.index[name]] = replace(column, name=name, declared=variable)
            if name in network:
                network = change_variable(network, name, variable, ((),) * len(variable.states))
        for name in self._listed:
            seen = replace(cases[name], codes=cases[name].codes[training]).tally() > 0
            if seen.any() and not seen.all():
                kept = cases[name].keeping(seen)
                columns[cases.index[name]] = replace(kept, declared=kept.variable)
        return network, replace(cases, columns=tuple(columns), record=None)

    def _cut(self, index: int, rows: NDArray[np.bool_], job: Job) -> Column:
        column, choices = self._whole.table.columns[index], self._whole.questions[index][0]
        spread = survey_of(replace(column, codes=column.codes[rows]), choices).spread
        cut = replace(choices, cut={column.name: spread.equal_counts(self._intervals[index])})
        return match(Cases((column,)), Network(), cut, job).cases.columns[0]


def _may_change(network: Network, name: str) -> bool:
    if name not in network:
        return True
    family = [network[each] for each in (name, *network.children[name])]
    return not any(
        node.cpd.rule or keeps_parents(node) or Origin.TYPED in node.cpd.rows.origins
        for node in family
    )
