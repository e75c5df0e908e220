"""Fills the gaps in a table of cases."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from bneditor.arrays import Floats
from bneditor.formats.cases.reader import CaseSource, read_cases
from bneditor.formats.cases.table import MISSING, Cases, Column
from bneditor.formats.cases.writer import quantity_column
from bneditor.inference.case_engine import CaseEngine
from bneditor.inference.case_propagation import States
from bneditor.job import Job
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.column_spec import ColumnSpec
from bneditor.learning.cases.decision_columns import chance_network, require_decided
from bneditor.learning.cases.prepare import match_nodes, rows_text, states_for
from bneditor.learning.cases.sequences import read_sequences, takes_sequences
from bneditor.learning.cases.table_match import Matching, chosen_rows
from bneditor.learning.cases.unrolled_cases import batches, for_wide_table
from bneditor.learning.numeric_cases import Values, filled, values_of
from bneditor.learning.structure.options import require_seed
from bneditor.model.graph import ancestral_part, with_descendants
from bneditor.model.network import Network
from bneditor.model.variable import Variable, unused_name
from bneditor.text import with_commas


def complete_cases(
    network: Network,
    cases: CaseSource,
    best: bool = False,
    seed: int = 0,
    job: Job | None = None,
    **choices: Any,
) -> Cases:
    """Fill each case's gaps with one draw from their joint posterior, or with the `best` states.

    Every other cell stays as it is. A node without a column gets one.
    `choices` are the fields of `Choices`.
    """
    job = job or Job()
    require_seed(seed)
    table, chosen = chosen_rows(read_cases(cases, job=job), network, Choices.of(**choices))
    if takes_sequences(network):
        network, chosen = for_wide_table(network, table, chosen) or (network, chosen)
    if takes_sequences(network):
        matching, states, notices = _complete_steps(network, table, chosen, best, seed, job)
        numbers = np.empty((0, states.shape[1]))
    else:
        matching = match_nodes(chance_network(network), table, job, chosen)
        given = matching.numbers() if network.computed else {}
        (states, numbers), notices = _complete(network, matching.cases, given, best, seed, job)
        notices = (*matching.cases.notices, *matching.unmatched(), *notices)
    network = matching.network

    def whole(name: str) -> Column:
        variable, index = network[name].variable, network.index[name]
        if variable.is_quantity:
            return quantity_column(variable, numbers[:, index])
        return Column.of_states(Variable(name, variable.states, variable.bounds), states[:, index])

    columns = [
        meaning.column
        if meaning.variable is None
        else _filled(meaning, whole(meaning.variable.name))
        for meaning in matching.meanings
    ]
    for name in (name for name in network if name not in matching.cases):
        column, heading = whole(name), unused_name(name, table)
        columns.append(
            replace(column, name=heading, declared=replace(column.variable, name=heading))
        )
    return Cases(tuple(columns), table.counts, table.lines, notices)


def _complete_steps(
    network: Network, table: Cases, choices: Choices, best: bool, seed: int, job: Job
) -> tuple[Matching, States, tuple[str, ...]]:
    """Each row is a step, and a whole sequence is filled in at once."""
    recording = read_sequences(network, table, job=job, choices=choices)
    states, notices = recording.states.copy(), dict.fromkeys(recording.notices)
    for batch in batches(network, recording):
        (found, _), said = _complete(
            batch.network, batch.cases, {}, best, seed + batch.rows.shape[1], job
        )
        plain, notices = chance_network(batch.network), notices | dict.fromkeys(said)
        for index, node in enumerate(recording.nodes):
            states[batch.rows, index] = found[:, [plain.index[n] for n in batch.copies(node)]]
    matching = match_nodes(chance_network(network), table, job, choices)
    return matching, states[recording.rows], tuple(notices)


def _complete(
    model: Network, cases: Cases, given: Mapping[str, Floats], best: bool, seed: int, job: Job
) -> tuple[Values, tuple[str, ...]]:
    """Return a column for each chance node and decision, and notices of what stays empty."""
    decisions, network = model.decisions, chance_network(model)
    require_decided(network, decisions, cases)
    states = states_for(network, cases)
    numbers = values_of(network, states, given).numbers if network.computed else np.empty((0, 0))
    job.report("Filling the gaps")
    gapped = np.flatnonzero(states.min(axis=1) == MISSING)
    undecided = states[gapped][:, [network.index[name] for name in decisions]] == MISSING
    patterns, groups = np.unique(undecided, axis=0, return_inverse=True)
    impossible, unknowable = np.zeros(len(states), np.bool_), set[str]()
    for group, pattern in enumerate(patterns):
        skipped = with_descendants(network, compress(decisions, pattern))
        unknowable |= skipped
        if part := ancestral_part(network, set(network) - skipped):
            rows = gapped[groups.ravel() == group]
            cells = np.ix_(rows, [network.index[name] for name in part])
            if part.computed:
                values = Values(states[cells], numbers[cells])
                random = np.random.default_rng(seed + group)
                states[cells], numbers[cells] = filled(part, values, best, random, job)
            else:
                states[cells] = CaseEngine(part).complete(
                    states[cells], best=best, seed=seed + group, job=job
                )
            impossible[rows] = states[cells].min(axis=1) == MISSING
    notices = []
    if len(rows := np.flatnonzero(impossible)):
        notices.append(f"Impossible in this network, and not filled: {rows_text(cases, rows)}.")
    if names := [name for name in network if name in unknowable]:
        notices.append(f"Left empty where a decision isn't given: {with_commas(names)}.")
    return Values(states, numbers), tuple(notices)


def _filled(meaning: ColumnSpec, whole: Column) -> Column:
    column, coded = meaning.column, meaning.coded
    if coded is column:
        return replace(whole, declared=coded.variable)
    fills = (coded.codes == MISSING) & (whole.codes != MISSING)
    fills &= ~np.isin(column.codes, meaning.unseen)
    codes = np.where(fills, whole.codes.astype(np.int32) + column.size, column.codes)
    return Column.of_texts(column.name, pa.concat_arrays([column.texts, whole.texts]), codes)
