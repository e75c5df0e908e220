"""Counts sequences by family. With EM, this is the Baum-Welch algorithm (Baum et al. 1970)."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.inference.time.interface import InterfaceAlgorithm
from bneditor.inference.time.trees import Sequences
from bneditor.job import Job
from bneditor.learning.cases.prepare import states_by_node
from bneditor.learning.cases.sequences import Recording
from bneditor.learning.cases.unrolled_cases import batches, copy_name
from bneditor.learning.parameters.counts import Counter, Tables
from bneditor.model.cpd import CPD
from bneditor.model.graph import ancestral_part, reach
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Rows
from bneditor.model.rule import Rule
from bneditor.model.unrolling import unrolled_nodes
from bneditor.model.variable import Timing


class SequenceCounter:
    """A table goes by the name of its node at the first step that it serves, such as "Rain [1]".

    Its counts are summed over all the steps that it serves.
    """

    def __init__(self, dynamic: Network, sequences: Recording) -> None:
        if [(n.name, n.states) for n in sequences.nodes] != [
            (n.name, n.states) for n in dynamic.nodes
        ]:
            raise ModelError("These sequences were read for other nodes or states.")
        self._dynamic, self._sequences = dynamic, sequences
        self._steps = 1 + max(node.cpds[-1].lag for node in dynamic.nodes)
        self.network = Network(unrolled_nodes(dynamic, self._steps))
        """The first slices, unrolled."""
        self._owners = {
            copy_name(node, each.lag): (node, each) for node in dynamic.nodes for each in node.cpds
        }
        # One slice serves all steps only if all nodes repeat, with the same tables.
        is_sliced = not (dynamic.unrepeated or dynamic.stepwise)
        self._source = (_Sliced if is_sliced else _Unrolled)(dynamic, sequences)
        known = sequences.states >= 0
        seen = [name for name, index in dynamic.index.items() if known[:, index].any()]
        if not seen:
            raise ModelError("There are no findings to learn from.")
        self._relevant = reach(
            seen, lambda name: [m.node_name for cpd in dynamic[name].cpds for m in cpd.family]
        )
        self.hidden = [name for name in dynamic if name in self._relevant and name not in seen]
        self.is_complete = bool(known[:, [dynamic.index[name] for name in self._relevant]].all())

    def copies(self, names: Iterable[str]) -> list[str]:
        """Name the copies of these nodes in `network`."""
        steps = range(self._steps)
        return list(dict.fromkeys(copy_name(self._dynamic[n], s) for n in names for s in steps))

    def not_to_learn(self) -> list[str]:
        """The copies that only repeat a table, and those on which no finding bears."""
        idle = self.copies(name for name in self._dynamic if name not in self._relevant)
        return [*idle, *(name for name in self.network if name not in self._owners)]

    def observed(self, node: Node) -> Floats:
        """The counts of the steps at which the table's whole family is known."""
        owner, cpd = self._owners[node.name]
        steps, states = self._sequences.steps, self._sequences.states
        stop = next((each.lag for each in owner.later if each.lag > cpd.lag), math.inf)
        if owner.variable.repeats:
            rows = np.flatnonzero((steps >= cpd.lag) & (steps < stop))
        elif owner.variable.timing is Timing.LAST_STEP:
            rows = np.flatnonzero(np.append(steps[1:] == 0, True))
        else:
            rows = np.flatnonzero(steps == 0)
        family = np.array(
            [states[rows - m.lag, self._dynamic.index[m.node_name]] for m in cpd.family]
        )
        cells = np.ravel_multi_index(tuple(family[:, family.min(axis=0) >= 0]), cpd.shape)
        counts = np.bincount(cells, minlength=math.prod(cpd.shape))
        return counts.astype(np.float64).reshape(cpd.shape)

    def expected(self, tables: Tables, job: Job) -> tuple[float, Tables]:
        """The log-likelihood with these tables in place, and their expected counts."""
        return self._source.expected(tables, job)

    def learned(self, copies: list[Node]) -> list[Node]:
        """The dynamic network's nodes, with the tables of these copies of them."""
        network = _with(
            self._dynamic, {node.name: (node.cpd.stored, node.cpd.rule) for node in copies}
        )
        names = dict.fromkeys(self._owners[node.name][0].name for node in copies)
        return [network[name] for name in names]


class _Sliced:
    """Expected counts by forward-backward passes, for sequences of any length."""

    def __init__(self, dynamic: Network, sequences: Recording) -> None:
        self._dynamic, self._engine = dynamic, InterfaceAlgorithm(dynamic)
        self._sequences = Sequences(sequences.steps, sequences.states)

    def expected(self, tables: Tables, job: Job) -> tuple[float, Tables]:
        self._engine.update(_with(self._dynamic, {n: (Rows.of(tables[n]), None) for n in tables}))
        log_likelihood, by_slice = self._engine.expected_counts(self._sequences, job)
        counts = {name: np.zeros_like(tables[name]) for name in tables}
        for part, families in zip(self._engine.slices, by_slice, strict=True):
            for node, family in zip(self._dynamic.nodes, families, strict=True):
                if (name := _table_at(node, part.start)) in counts:
                    counts[name] += family
        return log_likelihood, counts


class _Unrolled:
    """Expected counts from the unrolled network, summed over the copies of each table."""

    def __init__(self, dynamic: Network, sequences: Recording) -> None:
        self._counters: list[tuple[Counter, dict[str, str]]] = []
        for batch in batches(dynamic, sequences):
            part = ancestral_part(batch.network, batch.cases.names)
            counter = Counter(part, states_by_node(part, batch.cases), batch.cases.weights)
            owners = {
                copy: _table_at(node, step)
                for node in dynamic.nodes
                for step, copy in enumerate(batch.copies(node))
                if copy in part
            }
            self._counters.append((counter, owners))

    def expected(self, tables: Tables, job: Job) -> tuple[float, Tables]:
        total, counts = 0.0, {name: np.zeros_like(tables[name]) for name in tables}
        for counter, owners in self._counters:
            copies = {copy: tables[name] for copy, name in owners.items() if name in tables}
            log_likelihood, families = counter.expected(copies, job)
            total += log_likelihood
            for copy, family in families.items():
                counts[owners[copy]] += family
        return total, counts


def _table_at(node: Node, step: int) -> str:
    return copy_name(node, node.definition_at(step).lag)


def _with(dynamic: Network, parts: Mapping[str, tuple[Rows | None, Rule | None]]) -> Network:
    def table(node: Node, old: CPD) -> CPD:
        name = copy_name(node, old.lag)
        return CPD(old.family, *parts[name]) if name in parts else old

    return dynamic.replacing(
        replace(node, cpd=table(node, node.cpd), later=tuple(table(node, c) for c in node.later))
        for node in dynamic.nodes
    )
