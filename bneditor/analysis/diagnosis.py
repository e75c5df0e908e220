"""The differential diagnosis, and the best next test by myopic value of information
(Ben-Bassat, 1978).
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from bneditor.analysis.finding_sensitivity import (
    Observation,
    information,
    observations,
    open_decisions_note,
)
from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query, of_query, state_label
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import (
    PROBABILITY,
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    Unit,
    number,
    percent,
)
from bneditor.analysis.variations import EvidenceVariations
from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.node import Node, Role
from bneditor.model.state_order import ABSENT

Goal = Literal["all", "leaders", "leader"] | tuple[str, str]
"""To learn about all, to tell the two leaders apart, or to confirm the leader or a node's state."""

_HEALTHY = (ABSENT | {"0"}) - {"off", "inactive", "never", "zero", "f", "n"}
"""Among several hypothesis nodes, states with these names aren't ranked unless marked as faults."""
_ALMOST_CERTAIN = math.nextafter(1, 0)


class Hypothesis(NamedTuple):
    node: str
    state: str
    belief: float


@dataclass(frozen=True)
class Diagnosis(Reportable):
    query: Query
    hypotheses: list[Hypothesis]
    """The most probable first."""
    tests: list[Observation]
    """The best first. Their `beliefs` are in the first of `focus`."""
    focus: list[Hypothesis]
    """The one to confirm, or else the two leaders that are still open."""
    goal: Goal
    per_cost: bool

    @of_query
    def result(self) -> Result:
        several = len({each.node for each in self.hypotheses}) > 1
        ranked = [self._hypothesis_row(each, several) for each in self.hypotheses]
        tests = [self._test_row(each) for each in self.tests]
        sentence = f"{self._label(self.hypotheses[0])} leads, at {ranked[0].figure}. "
        if tests and self.tests[0].information:
            sentence += f"{self._purpose()} is {tests[0].label}."
        else:
            sentence += "No single test that is left would tell more."
        beliefs = [Column("Node"), Column("State"), Column("Belief", Unit.PERCENT)]
        worth = [*map(Column, ("Test", "Information (bits)", "Cost", "Bits per cost"))]
        title = "Tests (summed over the hypotheses)" if several and self.goal == "all" else "Tests"
        tables = [
            Table("Hypotheses", beliefs, ranked, span=(0, 1), axis=PROBABILITY),
            Table(
                title,
                worth,
                tests,
                ready=True,
                axis=Axis("Bits per cost" if self.per_cost else "Expected information (bits)"),
            ),
        ]
        sentence += open_decisions_note(self.query)
        return Result("Diagnosis", sentence, tables)

    def _label(self, hypothesis: Hypothesis) -> str:
        return state_label(self.query.network[hypothesis.node], hypothesis.state)

    def _purpose(self) -> str:
        best = "best test for its cost" if self.per_cost else "best next test"
        if self.goal == "all":
            return f"The {best}"
        if self.goal == "leaders" and len(self.focus) == 2:
            return f"To tell {' from '.join(map(self._label, self.focus))}, the {best}"
        return f"To confirm or rule out {self._label(self.focus[0])}, the {best}"

    def _hypothesis_row(self, each: Hypothesis, several: bool) -> Row:
        return Row(
            (self.query.network[each.node].label, each.state, each.belief),
            self._label(each) if several else each.state,
            percent(each.belief),
            [Bar(each.belief)],
            f"Given the findings, {self._label(each)} is at {percent(each.belief)}.",
            (each.node,),
            subject=each,
        )

    def _test_row(self, each: Observation) -> Row:
        label = self.query.network[each.node].label
        cost = "" if each.cost is None else f" · cost {number(each.cost)}"
        worth = (each.per_cost or 0) if self.per_cost else each.information
        return Row(
            (label, each.information, each.cost, each.per_cost),
            label,
            f"{number(each.information)} bits{cost}",
            [Bar(worth)],
            f"{label}: {each.reach(self._label(self.focus[0]))}",
            (each.node,),
            actions=partial(self.query.results_of, each.node),
        )


def diagnose(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    hypotheses: Iterable[str] | None = None,
    tests: Iterable[str] | None = None,
    goal: Goal = "all",
    per_cost: bool = False,
    job: Job | None = None,
) -> Diagnosis:
    """Rank the hypotheses by their posteriors, and the tests by what they would tell.

    Without `hypotheses` or `tests`, the nodes marked as such count, at the step on show.
    `per_cost` divides a test's information by its cost.
    """
    if hypotheses is None:
        nodes = Engine.of(model).network.nodes
        hypotheses = [node.name for node in nodes if node.role is Role.HYPOTHESIS]
    if not (hypotheses := list(hypotheses)):
        raise NotApplicable("No node is marked as a hypothesis. Choose the diseases or faults.")
    query = Query.of(model, evidence, do, job)
    network, names = query.network, query.names(hypotheses)
    if isinstance(goal, tuple):
        goal = query.name(goal[0]), goal[1]
    offered = _default_tests(query, names) if tests is None else query.names(tests)
    batch = EvidenceVariations(model, query, [*names, *offered], job)
    offered = [name for name in offered if not batch.is_settled(name)]
    log_weight, beliefs = batch.beliefs(names)
    ranked = _ranked([network[name] for name in names], beliefs)
    focus = _focus(batch, ranked, goal)
    found: list[Observation] = []
    if focus and offered:
        found = _weigh(batch, names, offered, goal, focus, log_weight)
    per_cost = per_cost and any(each.cost is not None for each in found)
    found.sort(key=lambda each: (-(each.per_cost or 0) if per_cost else 0, -each.information))
    return Diagnosis(query, ranked, found, focus, goal, per_cost)


def _default_tests(query: Query, hypotheses: list[str]) -> list[str]:
    nodes, roles = query.on_show, (Role.SYMPTOM, Role.RISK_FACTOR)
    marked = [node.name for node in nodes if node.observing_cost is not None or node.role in roles]
    tests = marked or [node.name for node in nodes if node.name not in hypotheses]
    return list(filter(set(query.answerable).__contains__, tests))


def _ranked(nodes: Sequence[Node], beliefs: Floats) -> list[Hypothesis]:
    values, ranked = iter(beliefs.tolist()), []
    for node in nodes:
        unhealthy = [state for state in node.states if state.casefold() not in _HEALTHY]
        listed = node.faults or (len(nodes) > 1 and unhealthy) or node.states
        own = [Hypothesis(node.name, state, next(values)) for state in node.states]
        if sum(each.belief > 0 for each in own) > 1:
            own = [each._replace(belief=min(each.belief, _ALMOST_CERTAIN)) for each in own]
        ranked += [each for each in own if each.state in listed]
    return sorted(ranked, key=lambda each: -each.belief)


def _focus(batch: EvidenceVariations, ranked: list[Hypothesis], goal: Goal) -> list[Hypothesis]:
    unsettled = [each for each in ranked if not batch.is_settled(each.node)]
    if goal in ("all", "leaders", "leader"):
        return unsettled[:2]
    if not isinstance(goal, tuple) or goal not in (each[:2] for each in ranked):
        named = " = ".join(goal) if isinstance(goal, tuple) else goal
        raise ModelError(f"“{named}” is not one of the hypotheses.")
    return [each for each in unsettled if each[:2] == goal]


def _weigh(
    batch: EvidenceVariations,
    hypotheses: list[str],
    tests: list[str],
    goal: Goal,
    focus: list[Hypothesis],
    log_weight: float,
) -> list[Observation]:
    network, first = batch.query.network, focus[0]
    names = [n for n in hypotheses if not batch.is_settled(n)] if goal == "all" else [first.node]
    conditions = [{name: state} for name in names for state in range(len(network[name].states))]
    whole = batch.joint(conditions, tests, log_weight)
    joints = dict(zip(names, np.split(whole, batch.starts(names)[1:-1]), strict=True))
    own, watched = joints[first.node], network[first.node].variable.index(first.state)
    if goal == "all":
        questions = list(joints.values())
    elif goal == "leaders" and len(focus) == 2:
        questions = [_one_without_the_other(batch, focus, tests, log_weight)]
    else:
        questions = [np.stack([own[watched], np.delete(own, watched, axis=0).sum(axis=0)])]
    bits = np.sum([information(batch, tests, joint) for joint in questions], axis=0)
    return observations(batch, tests, bits, own, watched)


def _one_without_the_other(
    batch: EvidenceVariations, leaders: list[Hypothesis], tests: list[str], log_weight: float
) -> Floats:
    rows = []
    for holding, failing in (leaders, leaders[::-1]):
        state = batch.query.network[holding.node].variable.index(holding.state)
        others = enumerate(batch.query.network[failing.node].states)
        conditions = [{holding.node: state}]
        if holding.node != failing.node:
            conditions = [
                {holding.node: state, failing.node: n} for n, s in others if s != failing.state
            ]
        rows.append(batch.joint(conditions, tests, log_weight).sum(axis=0))
    return np.stack(rows)
