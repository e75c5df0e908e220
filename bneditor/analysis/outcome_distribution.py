"""The risk profile: the distribution of the total utility under the best policy."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import (
    PROBABILITY,
    Bar,
    Column,
    Result,
    Row,
    Table,
    Unit,
    percent,
    percents,
    utilities,
    utility,
)
from bneditor.arrays import Floats
from bneditor.errors import TooLarge
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.edits import add_node
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.limits import MAX_STATES, table_fits
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.variable import unused_name

MOST_JOINT_CELLS = 2**20
"""Past this, the utilities are added up one at a time."""
MOST_OUTCOMES = 16
"""More are shown in as many ranges."""
_DIGITS = 12


@dataclass(frozen=True, eq=False)
class Outcomes:
    query: Query
    values: Floats
    """Each total that can occur, from the worst."""
    probabilities: Floats

    @property
    def mean(self) -> float:
        return float(self.values @ self.probabilities)

    @property
    def deviation(self) -> float:
        return math.hypot(*((self.values - self.mean) * np.sqrt(self.probabilities)))

    def chance_below(self, level: float) -> float:
        return float(self.probabilities[self.values < level].sum())

    @of_query
    def result(self) -> Result:
        worst, best, mean = utilities([self.values[0], self.values[-1], self.mean])
        sentence = f"Under the best policy the total utility is certain to be {mean}."
        if len(self.values) > 1:
            # The ends of a grid are not those of a quantity.
            span = "has" if self.query.utility_error else f"runs from {worst} to {best}, with"
            sentence = (
                f"Under the best policy the total utility {span} a "
                f"mean of {mean} and a standard deviation of {utility(self.deviation, 4)}."
            )
        if self.values[0] < 0 <= self.values[-1]:
            sentence += f" The chance of a loss is {percent(self.chance_below(0))}."
        columns = [
            Column("Total utility", Unit.UTILITY),
            Column("Probability", Unit.PERCENT),
            Column("This or worse", Unit.PERCENT),
        ]
        return Result(
            "Outcome distribution",
            sentence,
            [Table("Outcomes", columns, [*_outcome_rows(self)], axis=PROBABILITY)],
        )


def outcome_distribution(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    job: Job | None = None,
) -> Outcomes:
    """Compute the distribution of the total utility under the best policy.

    Raises `TooLarge` where the utilities add up to too many different totals.
    """
    if not Engine.of(model).network.utilities:
        raise NotApplicable("This needs a utility. Add one, with arcs from what it depends on.")
    (query, solution), job = Query.solved(model, evidence, do, job), job or Job()
    plain, diagram = solution.network, solution.diagram
    nodes = [diagram[name].updated(weight=diagram.weight_of(name)) for name in diagram.utilities]
    names = list(dict.fromkeys(parent for node in nodes for parent in node.parents))
    if math.prod(len(plain[name].states) for name in names) <= MOST_JOINT_CELLS:
        totals = _totals(plain, names, nodes)
    else:
        plain, totals = _with_running_totals(plain, nodes, job)
        names = [plain.nodes[-1].name]
    engine = Engine(plain, query.memory_limit)
    joint = engine.joint(names, plain.findings, plain.interventions, job) if names else np.ones(1)
    values, indices = _distinct(totals)
    chances = np.asarray(np.bincount(indices, joint.ravel()), np.float64)
    return Outcomes(query, values[chances > 0], chances[chances > 0])


def _totals(network: Network, names: list[str], nodes: Sequence[Node]) -> Floats:
    """Add up the utilities, with an axis for each of `names`."""
    shape = [len(network[name].states) for name in names]
    states = dict(zip(names, np.indices(shape, sparse=True), strict=True))
    totals = np.zeros(shape)
    for node in nodes:
        totals += node.weight * node.table[(*(states[parent] for parent in node.parents), 0)]
    return totals


def _with_running_totals(
    network: Network, nodes: Sequence[Node], job: Job
) -> tuple[Network, Floats]:
    """Add a chain of nodes whose states are the running sums. Also give the last one's values."""
    sums, earlier = np.zeros(1), list[str]()
    for done, node in enumerate(nodes):
        job.report("Adding up the utilities", done, len(nodes))
        before, cases = len(sums), node.table.size
        if fits := table_fits([before, cases]):
            sums, indices = _distinct(np.add.outer(sums, node.weight * node.table.ravel()))
        if not (fits and len(sums) <= MAX_STATES and table_fits([before, cases, len(sums)])):
            raise TooLarge(
                "The utilities add up to too many different totals for an exact distribution. "
                "Round their values to fewer digits."
            )
        name, states = unused_name("Total", network), map(str, range(len(sums)))
        table = indices[:, None] == np.arange(len(sums))
        network = add_node(network, name, states, [*earlier, *node.parents], table)
        earlier = [name]
    return network, sums


def _distinct(totals: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """Give the totals that differ by more than rounding, and each total's index among them."""
    flat = totals.ravel()
    scaled = np.round(flat / (np.abs(flat).max() or 1), _DIGITS)
    keys, first, indices = np.unique(scaled, return_index=True, return_inverse=True)
    return np.where(keys == 0, 0.0, flat[first]), indices


def _outcome_rows(found: Outcomes) -> Iterator[Row]:
    chances, values = found.probabilities, found.values.tolist()
    labels = utilities(values[: MOST_OUTCOMES + 1])
    if len(values) > MOST_OUTCOMES:
        chances, edges = np.histogram(found.values, MOST_OUTCOMES, weights=chances)
        values = labels = [" to ".join(ends) for ends in pairwise(utilities(edges.tolist()))]
    so_far = np.minimum(np.cumsum(chances), 1).round(14).tolist()
    for value, label, chance, text, worse in zip(
        values, labels, chances.tolist(), percents(chances.tolist()), so_far, strict=True
    ):
        sentence = f"A total of {label} has the chance {text}; that or worse, {percent(worse)}."
        yield Row((value, chance, worse), label, text, [Bar(chance)], sentence)
