"""Sensitivity to findings: each node's mutual information with a target (Pearl, 1988)."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query, of_query, state_label
from bneditor.analysis.results import Bar, Column, Reportable, Result, Row, Table, Unit, percent
from bneditor.analysis.variations import NOISE, EvidenceVariations
from bneditor.arrays import Floats
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions


class Observation(NamedTuple):
    """What finding out one node's state may bring."""

    node: str
    information: float
    """Expected, in bits."""
    cost: float | None
    chances: dict[str, float]
    """Of each result that is possible."""
    beliefs: dict[str, float]
    """In the state that is asked about, after each of those results."""

    @property
    def per_cost(self) -> float | None:
        if self.cost is None:
            return None
        return self.information / self.cost if self.cost else math.inf if self.information else 0.0

    def reach(self, subject: str) -> str:
        """Say in a sentence how far it can move the belief."""
        if not self.information:
            return "As things stand, it would tell nothing."
        low, *_, high = sorted([*self.beliefs] * 2, key=self.beliefs.__getitem__)
        return (
            f"“{high}” ({percent(self.chances[high])} likely) would take {subject} to "
            f"{percent(self.beliefs[high])}, and “{low}” ({percent(self.chances[low])} likely) "
            f"to {percent(self.beliefs[low])}."
        )


@dataclass(frozen=True)
class FindingSensitivity(Reportable):
    query: Query
    target: str
    state: str
    belief: float
    entropy: float
    """Of the target, in bits: the most that any finding could tell."""
    observations: list[Observation]
    """The most informative first."""

    @of_query
    def result(self) -> Result:
        subject = state_label(self.query.network[self.target], self.state)
        rows = [self._row(each, subject) for each in self.observations]
        sentence = f"{subject} is at {percent(self.belief)}. "
        if rows and self.observations[0].information:
            sentence += f"A finding on {rows[0].label} would tell most about it."
        else:
            sentence += "No single further finding could move it."
        columns = [
            Column("Node"),
            Column("Information (bits)"),
            *(Column(title, Unit.PERCENT) for title in ("Share", "Lowest", "Highest")),
        ]
        axis = Axis(
            f"Share of the entropy of {self.query.network[self.target].label}", percent=True
        )
        table = Table("What a finding would tell", columns, rows, ready=True, axis=axis)
        sentence += open_decisions_note(self.query)
        return Result("Sensitivity to findings", sentence, [table])

    def _row(self, each: Observation, subject: str) -> Row:
        label = self.query.network[each.node].label
        low, high = min(each.beliefs.values()), max(each.beliefs.values())
        share = min(each.information / self.entropy, 1.0) if each.information else 0.0
        removes = f" It would remove {percent(share)} of the uncertainty, on average." * bool(share)
        return Row(
            (label, each.information, share, low, high),
            label,
            f"{percent(share)} · moves it {percent(low)} to {percent(high)}",
            [Bar(share)],
            f"{label}: {each.reach(subject)}{removes}",
            (each.node,),
            actions=partial(self.query.results_of, each.node),
        )


def finding_sensitivity(
    model: Model,
    target: str,
    state: str | None = None,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    candidates: Iterable[str] | None = None,
    job: Job | None = None,
) -> FindingSensitivity:
    """Rank the unobserved nodes by their mutual information with `target`.

    Each also gets the belief in `state`, by default the first, that each finding on it would give.
    `candidates` limits the nodes.
    """
    query = Query.of(model, evidence, do, job)
    target = (node := query.node(target)).name
    index = 0 if state is None else node.variable.index(state)
    names = query.answerable if candidates is None else query.names(candidates)
    batch = EvidenceVariations(model, query, [target, *names], job)
    batch.require_open(target)
    names = [name for name in names if name != target and not batch.is_settled(name)]
    log_weight, beliefs = batch.beliefs([target])
    conditions = [{target: each} for each in range(len(node.states))]
    joint = batch.joint(conditions, names, log_weight)
    found = observations(batch, names, information(batch, names, joint), joint, index)
    found.sort(key=lambda each: -each.information)
    possible = beliefs[beliefs > 0]
    entropy = abs(float(possible @ np.log2(possible)))
    return FindingSensitivity(
        query, target, node.states[index], float(beliefs[index]), entropy, found
    )


def open_decisions_note(query: Query) -> str:
    below = [child for name in query.by_policy for child in query.network.children[name]]
    return " Nodes that follow from an open decision are left out." * any(
        map(query.is_chance, below)
    )


def information(batch: EvidenceVariations, names: Sequence[str], joint: Floats) -> Floats:
    """Give each node's mutual information, in bits, with which one of `joint`'s rows holds."""
    starts = batch.starts(names)
    if not names or not joint.any():
        return np.zeros(len(names))
    joint = joint / joint[:, : starts[1]].sum()
    rows, columns = np.nonzero(joint)
    chances = joint[rows, columns]
    surprise = np.log2(chances / joint.sum(axis=0)[columns])
    surprise -= np.log2(joint[:, : starts[1]].sum(axis=1)[rows])
    bits = np.add.reduceat(np.bincount(columns, chances * surprise, starts[-1]), starts[:-1])
    return np.where(bits > NOISE, bits, 0.0)


def observations(
    batch: EvidenceVariations, names: Sequence[str], bits: Floats, joint: Floats, watched: int
) -> list[Observation]:
    """Describe each node's results. `joint` has a row for each state, and `watched` is one."""
    totals = joint.sum(axis=0)
    chances = np.minimum(totals, 1).tolist()
    beliefs = (joint[watched] / np.where(totals > 0, totals, 1)).tolist()
    found = []
    for name, start, told in zip(names, batch.starts(names).tolist(), bits.tolist(), strict=False):
        node = batch.query.network[name]
        possible = [(state, at) for at, state in enumerate(node.states, start) if chances[at]]
        found.append(
            Observation(
                name,
                told,
                node.observing_cost,
                {state: chances[at] for state, at in possible},
                {state: beliefs[at] for state, at in possible},
            )
        )
    return found
