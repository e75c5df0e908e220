"""The strength of each arc: the distance between rows (Koiter, 2006), or mutual information
(Nicholson and Jitnah, 1998).
"""

from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np

from bneditor.analysis.overlay import ArcMark, Overlay
from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.results import (
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    Unit,
    number,
    points,
)
from bneditor.analysis.variations import NOISE, clash
from bneditor.arrays import Floats
from bneditor.errors import ModelError, TooLarge
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import normalised
from bneditor.model.variable import Kind
from bneditor.text import counted

Measure = Literal["average", "largest", "information"]
Arc = tuple[str, str]

MOST_COMPARISONS = 10**10
_WORDS = {
    "average": (
        "Average shift in the table",
        "Changing {parent} shifts {figure} of {child}'s probability, on average.",
    ),
    "largest": (
        "Largest shift in the table",
        "Changing {parent} shifts up to {figure} of {child}'s probability.",
    ),
    "information": (
        "Information, given the findings",
        "Knowing {parent} tells {figure} about {child}, and the other way round.",
    ),
}


class ArcStrengths(dict[Arc, float], Reportable):
    """By parent and child, the strongest first."""

    def __init__(self, query: Query, measure: Measure, strengths: Mapping[Arc, float]) -> None:
        super().__init__(sorted(strengths.items(), key=lambda arc: -arc[1]))
        self.query, self.measure = query, measure

    @of_query
    def result(self) -> Result:
        network, in_bits = self.query.network, self.measure == "information"
        title, rows = _WORDS[self.measure][0], [*map(self._row, self)]
        words = [f"The strongest arc is {rows[0].label}. {rows[0].sentence}"] if rows else []
        widest = (max(self.values(), default=0) or 1) if in_bits else 1
        marks = {arc: ArcMark(each / widest) for arc, each in self.items() if arc[0] in network}
        if not (in_bits or network.entered.is_empty):
            words.append("This measure doesn't depend on the findings.")
        shown = (name for name in network if name not in self.query.owners)
        arcs = ((parent, name) for name in shown for parent in self.query.parents(name))
        unmeasured = [arc for arc in arcs if arc not in self]
        faulty = [arc for arc in unmeasured if self.query.is_chance(arc[1])]
        if self.query.model.decisions or self.query.model.utilities:
            words.append("Arcs into decisions and utilities aren't measured.")
        if faulty:
            marks |= dict.fromkeys(faulty, ArcMark(tone="warning", dashed=True))
            words.append(
                f"Left out, and dashed: {counted(len(faulty), 'arc')} into a table that has an "
                "error or is too large to hold."
            )
        last = Column("Bits") if in_bits else Column("Shift", Unit.PERCENT)
        table = Table(
            title,
            [Column("Parent"), Column("Child"), last],
            rows,
            span=(0, widest),
            axis=Axis(last.title, percent=last.unit is Unit.PERCENT),
        )
        overlay = Overlay(f"Arc width: {title.lower()}.", {}, marks, in_bits)
        sentence = " ".join(words) or "There are no arcs."
        return Result("Strength of influence", sentence, [table], overlay)

    def _row(self, arc: Arc) -> Row:
        strength, (parent, child) = self[arc], map(self.query.network.label_of, arc)
        figure = points(strength).removeprefix("+")
        if self.measure == "information":
            figure = f"{number(strength)} bits"
        sentence = _WORDS[self.measure][1].format(figure=figure, parent=parent, child=child)
        label, network = f"{parent} → {child}", self.query.network
        nodes = tuple(name for name in reversed(arc) if name in network)
        return Row((*arc, strength), label, figure, [Bar(strength)], sentence, nodes)


def strength_of_influence(
    model: Model, measure: Measure = "average", evidence: Question = None, job: Job | None = None
) -> ArcStrengths:
    """Measure the arcs by `arc_information` or by `arc_strengths`."""
    if measure == "information":
        return arc_information(model, evidence, job=job)
    return arc_strengths(Engine.of(model).network, measure, job)


def arc_strengths(
    network: Network, measure: Measure = "average", job: Job | None = None
) -> ArcStrengths:
    """Measure how much probability shifts between two rows that differ only in one parent.

    That is their total variation distance, from 0 to 1: its average over all such pairs of rows,
    or the largest. Over time, it is read from the table on show, or else the first with the arc.
    Arcs into decisions, utilities and tables with an error or too large to hold are left out.
    """
    if measure not in ("average", "largest"):
        raise ModelError(f"The measure is “average” or “largest”, not “{measure}”.")
    job, strengths = job or Job(), dict[Arc, float]()
    for done, node in enumerate(network.nodes):
        job.report("Comparing rows", done, len(network))
        for cpd in (node.definition_at(network.shown_step), *node.later):
            if node.kind is not Kind.CHANCE or not cpd.has_table or cpd.has_errors:
                continue
            table = normalised(cpd.rows.values)
            for axis, parent in enumerate(cpd.family[:-1]):
                rows = np.moveaxis(table, axis, 0).reshape(table.shape[axis], -1, table.shape[-1])
                shift = _average_shift(rows) if measure == "average" else _largest_shift(rows, job)
                strengths.setdefault((parent.name, node.name), min(shift, 1.0))
    # The tables are read as they are, so nothing is lowered.
    return ArcStrengths(Query(network, network), measure, strengths)


def arc_information(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    job: Job | None = None,
) -> ArcStrengths:
    """Measure the mutual information between the ends of each arc, given the findings, in bits.

    Decisions that are open follow the best policy.
    """
    query, job = Query.of(model, evidence, do, job), job or Job()
    chance = [node for node in query.network.nodes if query.is_chance(node.name)]
    part = query.part([node.name for node in chance], keeping_policy=True)
    log_evidence, families = Engine.of(model).case_engine(part).families(query.findings, job)
    if log_evidence == -np.inf:
        raise clash(query, job)
    joints: dict[Arc, Floats] = {}
    engine = Engine(part, query.memory_limit)
    for node in (each for each in chance if each.name not in query.owners):
        parents = query.parents(node.name)
        if node.name in query.do:
            joints |= {(parent, node.name): np.ones((1, 1)) for parent in parents}
        elif node.cpd.pieces is None and set(parents) == set(node.parents):
            joints.update(_pairs(node, families[part.index[node.name]]))
        else:
            for arc in ((parent, node.name) for parent in parents):
                joints[arc] = engine.joint(arc, query.findings, None, job)
    bits = dict(zip(joints, _bits(list(joints.values())), strict=True))
    return ArcStrengths(query, "information", bits)


def _average_shift(rows: Floats) -> float:
    """Sum over all pairs by sorting: each gap between neighbours lies in a known number of them."""
    count, contexts, _ = rows.shape
    if count < 2:
        return 0.0
    gaps = np.diff(np.sort(rows, axis=0), axis=0).sum(axis=(1, 2))
    below = np.arange(1, count)
    return float(gaps @ (below * (count - below)) / (count * (count - 1) * contexts))


def _largest_shift(rows: Floats, job: Job) -> float:
    if len(rows) * rows.size > MOST_COMPARISONS:
        raise TooLarge("A table has too many pairs of rows to search. Use the average instead.")
    largest = 0.0
    for state in range(1, len(rows)):
        job.check()
        largest = max(largest, float(abs(rows[:state] - rows[state]).sum(axis=-1).max()) / 2)
    return largest


def _pairs(node: Node, family: Floats) -> Iterator[tuple[Arc, Floats]]:
    axes = range(family.ndim - 1)
    for axis, parent in enumerate(node.parents):
        yield (parent, node.name), family.sum(axis=tuple(other for other in axes if other != axis))


def _bits(joints: list[Floats]) -> list[float]:
    """Give each joint table's mutual information. One pass is faster, as they are small."""
    if not joints:
        return []
    both = np.concatenate(joints, axis=None)
    rows = np.concatenate([j.sum(axis=1).repeat(j.shape[1]) for j in joints])
    columns = np.concatenate([j.sum(axis=0, keepdims=True).repeat(len(j), 0) for j in joints], None)
    possible, terms = both > 0, np.zeros_like(both)
    both, rows, columns = both[possible], rows[possible], columns[possible]
    terms[possible] = both * (np.log2(both / rows) - np.log2(columns))
    bits = np.add.reduceat(terms, np.cumsum([0, *(j.size for j in joints[:-1])]))
    return [each if each > NOISE else 0.0 for each in bits.tolist()]
