"""The joint posterior of a few nodes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np

from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.results import (
    PROBABILITY,
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    Unit,
    percents,
)
from bneditor.arrays import Floats
from bneditor.errors import TooLarge
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.node import Node

MAX_COMBINATIONS = 10_000


@dataclass(frozen=True, eq=False)
class JointPosterior(Reportable):
    query: Query
    nodes: list[Node]
    probabilities: Floats
    """With an axis for each node."""

    @of_query
    def result(self) -> Result:
        beliefs = self.probabilities.ravel().tolist()
        states, texts = list(product(*(node.states for node in self.nodes))), percents(beliefs)
        rows = [
            Row((beliefs[n], *states[n]), ", ".join(states[n]), texts[n], [Bar(beliefs[n])])
            for n in np.argsort(-self.probabilities, None, kind="stable").tolist()
        ]
        labels = [node.label for node in self.nodes]
        columns = [Column("Belief", Unit.PERCENT), *map(Column, labels)]
        return Result(
            "Joint posterior",
            f"Given the findings, the most probable is {rows[0].label}, at {rows[0].figure}.",
            [Table(", ".join(labels), columns, rows, span=(0, 1), axis=PROBABILITY)],
        )


def joint_posterior(
    model: Model,
    names: Iterable[str],
    evidence: Question = None,
    do: Interventions | None = None,
    job: Job | None = None,
) -> JointPosterior:
    """Compute how probable each combination of some nodes' states is.

    Decisions that are open follow the best policy.
    """
    query = Query.of(engine := Engine.of(model), evidence, do, job)
    names = query.names(names)
    nodes = [query.network[name] for name in names]
    if math.prod(len(node.states) for node in nodes) > MAX_COMBINATIONS:
        raise TooLarge(f"These nodes have over {MAX_COMBINATIONS:,} combinations. Select fewer.")
    return JointPosterior(query, nodes, engine.joint(names, evidence, do, job))
