"""Turns the columns of a table into variables, states of nodes, new nodes or findings."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bneditor.editing.tables.rules import guess_orders
from bneditor.errors import ModelError
from bneditor.formats.cases.reader import CaseSource, read_cases
from bneditor.formats.cases.table import MISSING, Cases, Column
from bneditor.job import Job
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.column_spec import UNKNOWN
from bneditor.learning.cases.records import remember
from bneditor.learning.cases.table_match import Matching, match
from bneditor.model.cpd import CPD
from bneditor.model.edits import add_node
from bneditor.model.evidence import retract, set_finding
from bneditor.model.family_changes import Family
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rules import Formula
from bneditor.model.variable import Variable
from bneditor.text import MOST_LISTED, with_commas

_UNLEARNED = "Normal(0, 1)"


def prepare_cases(
    cases: CaseSource, network: Network | None = None, *, job: Job | None = None, **choices: Any
) -> Cases:
    """Make every column a variable: that of its node in `network`, or a new one.

    `choices` are the fields of `Choices`. An unknown value raises `FileError`, with its row.
    """
    table, network = read_cases(cases, job=job), network or Network()
    if not choices and all(_is_ready(column, network) for column in table.columns):
        return table
    return match(table, network, Choices.of(**choices), job or Job()).cases


def match_nodes(network: Network, cases: CaseSource, job: Job, choices: Choices) -> Matching:
    """Match those columns that have a node. Raises `ModelError` if none has."""
    matching = match(read_cases(cases, job=job), network, choices, job, only_nodes=True)
    if all(meaning.variable is None for meaning in matching.meanings):
        raise ModelError(
            f"No column is named like a node. The columns are {with_commas(matching.table.names)}; "
            f"the nodes are {with_commas(network) or 'none'}."
        )
    return matching


def states_for(network: Network, cases: CaseSource) -> NDArray[np.int16]:
    """Return a row for each case and a column for each node, as the engine takes them."""
    return np.ascontiguousarray(states_by_node(network, cases).T)


def states_by_node(network: Network, cases: CaseSource) -> NDArray[np.int16]:
    """Return a row for each node and a column for each case."""
    table = read_cases(cases)
    states = np.full((len(network), len(table)), MISSING, np.int16)
    if not all(_is_ready(column, network) for column in table.columns):
        table = match(table, network, Choices(), Job(), only_nodes=True).cases
    for column in table.columns:
        if column.name in network:
            states[network.index[column.name]] = column.states
    return states


def add_columns(network: Network, cases: CaseSource) -> Network:
    """Add a node without parents for each column that has none, but for ids and free text."""
    table = read_cases(cases)
    if not all(column.declared for column in table.columns):
        table = prepare_cases(table, network)
    new = [variable for variable in table.variables if variable.name not in network]
    for variable in new:
        network = add_variable(network, variable)
    return remember(network, table.record) if new else network


def add_variable(network: Network, variable: Variable, parents: Sequence[str] = ()) -> Network:
    """Add a node that is yet to be learned."""
    name, states = variable.name, variable.states
    if not variable.is_quantity:
        return add_node(network, name, states, parents, bounds=variable.bounds)
    rule = unlearned((*(network[parent].variable for parent in parents), variable)).rule
    return add_node(network, name, states, parents, rule, bounds=variable.bounds)


def unlearned(family: Family) -> CPD:
    """Give the CPD that a node has until it is learned: uniform, or the standard normal."""
    if not family[-1].is_quantity:
        return CPD.blank(family)
    return CPD(family, None, Formula(_UNLEARNED, guess_orders(Formula, family)[0]))


def is_unlearned(node: Node) -> bool:
    return isinstance(node.cpd.rule, Formula) and node.cpd.rule.text == _UNLEARNED


def rows_text(cases: Cases, rows: NDArray[np.intp]) -> str:
    """Such as "2 cases (rows 4, 17)"."""
    lines = [str(cases.line(row)) for row in rows[:MOST_LISTED].tolist()]
    lines += ["…"] * (len(rows) > len(lines))
    if len(rows) == 1:
        return f"1 case (row {lines[0]})"
    return f"{len(rows):,} cases (rows {', '.join(lines)})"


def is_prepared(network: Network, cases: Cases) -> bool:
    """Whether the cases have a column for each node, in its variable, and no other."""
    is_whole = bool(network) and set(cases.names) == set(network)
    return is_whole and all(_is_ready(column, network) for column in cases.columns)


def _is_ready(column: Column, network: Network) -> bool:
    if column.name in network:
        return column.declared == network[column.name].variable
    return column.declared is not None and not network


def reads_number(network: Network, name: str) -> bool:
    """Whether a formula makes a numeric node's very number matter, and not just its interval."""
    return any(network[each].is_computed for each in (name, *network.children[name]))


def enter_case(
    network: Network, matching: Matching, row: int, withheld: Collection[str] = ()
) -> Network:
    """Replace all findings with the row's values. Interventions on other nodes stay."""
    network = retract(network, network.findings)
    for index, meaning in enumerate(matching.meanings):
        variable, state = meaning.variable, meaning.state_at(row)
        if variable is None or variable.name not in network or variable.name in withheld:
            continue
        if state == UNKNOWN:
            raise matching.error_at(row, index)
        if state is not None and state >= 0:
            number = (
                math.nan if meaning.numbers is None else meaning.numbers[meaning.column.codes[row]]
            )
            is_exact = not math.isnan(number) and reads_number(network, variable.name)
            finding = float(number) if is_exact else variable.states[state]
            network = set_finding(network, variable.name, finding)
    return network
