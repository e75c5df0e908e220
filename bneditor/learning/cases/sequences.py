"""Reads a table of cases as sequences: a row for each step, or a row for each sequence."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from frozendict import frozendict
from numpy.typing import NDArray

from bneditor.arrays import Ints
from bneditor.errors import ModelError
from bneditor.formats.cases.reader import CaseSource, read_cases
from bneditor.formats.cases.table import MISSING, Cases
from bneditor.inference.case_propagation import States
from bneditor.inference.time.trees import require_room
from bneditor.job import Job
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.decision_columns import chance_network
from bneditor.learning.cases.panel_columns import panel_of
from bneditor.learning.cases.prepare import is_prepared, match_nodes, states_by_node
from bneditor.learning.cases.records import record_in
from bneditor.learning.cases.spelling import name_key
from bneditor.learning.cases.table_match import Matching, chosen_rows, nodes_of
from bneditor.model.cpd import CPD
from bneditor.model.evidence import checked_steps
from bneditor.model.learning_record import LearningRecord
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.variable import Variable

_FIRST_YEAR = 1000
_STEPPED = re.compile(r"(.+?)(?:[_ ](\d{1,6}|t)| ?\[(\d{1,6})\])")


@dataclass(frozen=True, eq=False)
class Recording:
    """Sequences end to end, in the states of a network's nodes."""

    nodes: tuple[Node, ...]
    names: tuple[str, ...]
    """Of the sequences."""
    steps: Ints
    """Each row's step in its own sequence."""
    states: States
    """A column for each node, with -1 for a gap."""
    notices: tuple[str, ...]
    record: LearningRecord | None = None
    rows: Ints | None = None
    """Where each row of the table lies in `states`. None if each was a whole sequence."""
    lines: Ints | None = None
    """Each row's number in the file, or 0 for a step that the file skips."""

    @property
    def owners(self) -> Ints:
        """Each row's sequence, by its index in `names`."""
        return np.asarray(np.cumsum(self.steps == 0) - 1)

    def take(self, chosen: NDArray[np.bool_]) -> "Recording":
        """Keep some sequences, by a mask over `names`."""
        kept, names = chosen[self.owners], tuple(np.array(self.names)[chosen].tolist())
        return Recording(self.nodes, names, self.steps[kept], self.states[kept], ())

    def length(self, sequence: int = 0) -> int:
        return len(self.steps[self._rows(sequence)])

    def findings(self, sequence: int = 0) -> dict[str, tuple[str | None, ...]]:
        """Return those of one sequence, by its index in `names`."""
        tracks = {
            node.name: tuple(np.array([*node.states, None], object)[column].tolist())
            for node, column in zip(self.nodes, self.states[self._rows(sequence)].T, strict=True)
            if column.max() != MISSING
        }
        once = {node.name for node in self.nodes if not node.variable.repeats}
        return {name: track[:1] if name in once else track for name, track in tracks.items()}

    def _rows(self, sequence: int) -> slice:
        return slice(*[*np.flatnonzero(self.steps == 0).tolist(), None][sequence : sequence + 2])


def read_sequences(
    network: Network,
    cases: CaseSource,
    sequence: str | None = None,
    *,
    job: Job | None = None,
    **choices: Any,
) -> Recording:
    """Read a table as sequences of findings on the network's nodes.

    `sequence` and `time` name the columns that say whose a row is and when, or are "" for none.
    They are needed only where the table doesn't show it. `choices` are the fields of `Choices`.
    """
    job, chosen = job or Job(), Choices.of(**choices)
    chosen = chosen if sequence is None else replace(chosen, sequence=sequence)
    table = read_cases(cases, job=job)
    network = chance_network(network, informed=True)
    where = record_in(network, chosen).where if chosen.where is None else chosen.where
    table, chosen = chosen_rows(table, network, replace(chosen, where=where))
    if not len(table):
        raise ModelError("The table has no rows.")
    for name in (node.name for node in network.nodes if node.variable.is_quantity):
        raise ModelError(
            f"Sequences can't be read for a quantity such as “{name}”. Unroll the network, "
            f"and give a column for each step, such as “{name} [0]”."
        )
    if stepped := stepped_columns(table, network, chosen):
        return _across(network, table, stepped, chosen, job)
    record, used = record_in(network, chosen), nodes_of(table, network, chosen)
    if not used:
        match_nodes(network, table, job, chosen)  # Raises, and names the columns and the nodes.
    spare = [name for name in table.names if name not in used]
    # A remembered answer of "none" holds only for the columns that it was given about.
    known = {*spare, *[""] * (set(spare) <= set(record.leave_out))}
    subject, time = (
        remembered if given is None and remembered in known else given
        for given, remembered in ((chosen.sequence, record.sequence), (chosen.time, record.time))
    )
    panel = panel_of(table, spare, subject, time)
    matching = _matched(
        network, table, replace(chosen, sequence=panel.subject, time=panel.time), job
    )
    steps, states, rows = _end_to_end(
        panel.owners, panel.steps, states_by_node(network, matching.cases).T
    )
    notices = (*matching.cases.notices, *matching.unmatched(), *panel.notices)
    record = matching.record or LearningRecord()
    record = replace(
        record,
        sequence=panel.subject or subject,
        time=panel.time or time,
        where=where,
        leave_out=tuple(spare) if "" in (subject, time) else record.leave_out,
    )
    lines = np.zeros(len(steps), np.int64)
    lines[rows] = np.arange(1, len(table) + 1) if table.lines is None else table.lines
    found = Recording(network.nodes, panel.names, steps, states, notices, record, rows, lines)
    return _with_single_values(found)


def _with_single_values(recording: Recording) -> Recording:
    """A node that exists once has one value in a sequence, whichever of the rows give it."""
    owners, starts = recording.owners, np.flatnonzero(recording.steps == 0)
    for node, column in zip(recording.nodes, recording.states.T, strict=True):
        if not node.variable.repeats:
            single = np.maximum.reduceat(column, starts)[owners]
            for row in np.flatnonzero((column != MISSING) & (column != single))[:1].tolist():
                raise ModelError(
                    f"“{node.name}” exists only once, but is both {node.states[column[row]]} and "
                    f"{node.states[single[row]]} in the sequence “{recording.names[owners[row]]}”."
                )
            column[:] = single
    return recording


def takes_sequences(network: Network) -> bool:
    """Whether the network's cases are sequences. This is learning's one test of a model's kind."""
    return network.is_dynamic


def read_training(
    network: Network, cases: CaseSource | Recording, choices: Choices, job: Job
) -> Cases | Recording:
    """Read a table in the states of the nodes: as sequences, if the network takes those."""
    if isinstance(cases, Recording):
        if choices != Choices():
            raise ModelError("These sequences are read already. Give read_sequences the choices.")
        return cases
    if takes_sequences(network):
        return read_sequences(network, cases, job=job, choices=choices)
    if choices == Choices() and isinstance(cases, Cases) and is_prepared(network, cases):
        return cases
    matching = match_nodes(network, cases, job, choices)
    return replace(matching.cases, notices=(*matching.cases.notices, *matching.unmatched()))


def _matched(network: Network, table: Cases, choices: Choices, job: Job) -> Matching:
    matching = match_nodes(network, table, job, choices)
    if (matching.cases.weights != 1).any():
        raise ModelError("Rows that stand for several cases can't be read as sequences.")
    return matching


def _end_to_end(owners: Ints, steps: Ints, states: States) -> tuple[Ints, States, Ints]:
    lengths = np.zeros(owners.max() + 1, np.int64)
    np.maximum.at(lengths, owners, steps + 1)
    checked_steps(int(lengths.max()))
    require_room(total := int(lengths.sum()), 16 + 2 * states.shape[1], None)
    starts = lengths.cumsum() - lengths
    rows = starts[owners] + steps
    laid = np.full((total, states.shape[1]), MISSING, np.int16)
    laid[rows] = states
    return np.arange(total) - starts.repeat(lengths), laid, rows


def stepped_columns(
    table: Cases, network: Network, choices: Choices
) -> dict[str, tuple[Node, int]]:
    """Find the node and step of columns such as "Rain_0", if each row is a whole sequence.

    Beside step 0, pyAgrum calls the next one "Rain_t". Years count from the first.
    """
    whole = nodes_of(table, network, choices)
    if any(name in network and network[name].variable.repeats for name in whole.values()):
        return {}
    nodes = {name_key(node.name): node for node in network.nodes if node.variable.repeats}
    stepped = {
        name: (nodes[name_key(found[1])], int((found[2] or found[3]).replace("t", "1")))
        for name in table.names
        if (found := _STEPPED.fullmatch(name)) and name_key(found[1]) in nodes
    }
    steps = np.array([step for _, step in stepped.values()], np.int64)
    if stepped and steps.min() >= _FIRST_YEAR:
        steps = (steps - steps.min()) // max(np.gcd.reduce(steps - steps.min()), 1)
    pairs = zip(stepped.items(), steps.tolist(), strict=True)
    once = {column: (network[name], 0) for column, name in whole.items() if name in network}
    return {name: (node, step) for (name, (node, _)), step in pairs} | (once if stepped else {})


def _across(
    network: Network, table: Cases, stepped: dict[str, tuple[Node, int]], choices: Choices, job: Job
) -> Recording:
    if len({(node.id, step) for node, step in stepped.values()}) < len(stepped):
        raise ModelError("Two columns are for the same node at the same step.")
    if choices.time:
        raise ModelError("Each row is a whole sequence, so no column gives its time.")
    variables = (
        Variable(name, node.states, node.variable.bounds) for name, (node, _) in stepped.items()
    )
    flat = Network(tuple(Node(at, CPD.blank((each,))) for at, each in enumerate(variables)))
    flat = replace(flat, learning_record=replace(network.learning_record, columns=frozendict()))
    matching = _matched(flat, table, choices, job)
    length = 1 + max(step for _, step in stepped.values())
    require_room(len(table) * length, 16 + 2 * len(network), None)
    states = np.full((len(table), length, len(network)), MISSING, np.int16)
    for (node, step), codes in zip(
        stepped.values(), states_by_node(flat, matching.cases), strict=True
    ):
        states[:, step, network.index[node.name]] = codes
    found = Recording(
        network.nodes,
        tuple(
            table[choices.sequence].text(row) if choices.sequence else f"row {table.line(row)}"
            for row in range(len(table))
        ),
        np.tile(np.arange(length), len(table)),
        states.reshape(-1, len(network)),
        (
            f"Each row is a sequence of {length:,} steps.",
            *matching.cases.notices,
            *matching.unmatched(),
        ),
        matching.record and replace(matching.record, columns=frozendict()),
    )
    return _with_single_values(found)
