"""The order of checks and repairs that finds a single fault at the least expected cost.

A component is either repaired on suspicion, or checked first and repaired only if it is at fault.
Once that is chosen for each, the best order is by falling probability per cost of the try
(Heckerman, Breese and Rommelse, 1995).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import (
    Action,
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
from bneditor.analysis.variations import FAILS, HOLDS, EvidenceVariations
from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import Question, set_finding
from bneditor.model.findings import Interventions, likelihoods
from bneditor.model.network import Network
from bneditor.model.node import Node

Flags = NDArray[np.bool_]

MOST_CHOICES = 10
"""With more components that are worth checking, not every combination is tried."""


class Order(NamedTuple):
    components: list[int]
    """Those that may be at fault, in the order of trying."""
    checked: list[bool]
    """For each component, in the order given."""
    cost: float
    optimal: bool


def best_order(chances: Floats, checks: Floats, repairs: Floats) -> Order:
    """Find the cheapest order. `chances` add up to 1, and NaN in `checks` means no check."""
    choices = np.flatnonzero((checks < repairs) & (chances > 0))
    optimal = len(choices) <= MOST_CHOICES
    if optimal:
        ways = np.zeros((2 ** len(choices), len(chances)), bool)
        ways[:, choices] = np.arange(len(ways))[:, None] >> np.arange(len(choices)) & 1
    else:
        ways = _improved(choices, chances, checks, repairs)[None]
    orders, costs = _costs(ways, chances, checks, repairs)
    best = int(costs.argmin())
    components = [each for each in orders[best].tolist() if chances[each] > 0]
    return Order(components, ways[best].tolist(), float(costs[best]), optimal)


def _improved(choices: NDArray[np.intp], chances: Floats, checks: Floats, repairs: Floats) -> Flags:
    """From checking all, change the one choice that saves most, until none saves anything."""
    way = np.zeros(len(chances), bool)
    way[choices] = True
    while True:
        ways = np.tile(way, (len(choices) + 1, 1))
        ways[np.arange(1, len(ways)), choices] ^= True
        costs = _costs(ways, chances, checks, repairs)[1]
        if costs.min() >= costs[0] * (1 - 1e-12):
            return way
        way = ways[costs.argmin()]


def _costs(
    ways: Flags, chances: Floats, checks: Floats, repairs: Floats
) -> tuple[NDArray[np.intp], Floats]:
    """For each way of choosing which to check: the best order, and its expected cost."""
    tries = np.where(ways, checks, repairs)
    orders = np.argsort(tries / np.maximum(chances, 1e-250), axis=1, kind="stable")
    reached = np.cumsum(chances[orders][:, ::-1], axis=1)[:, ::-1]
    trying = (np.take_along_axis(tries, orders, axis=1) * reached).sum(axis=1)
    return orders, trying + (ways * (chances * repairs)).sum(axis=1)


class Step(NamedTuple):
    node: str
    check_first: bool
    """It is repaired only if the check shows it at fault. Otherwise it is repaired on suspicion."""
    chance: float
    """That this is the fault."""
    cost: float
    """Of the check if there is one, or else of the repair."""


class Inquiry(NamedTuple):
    """An observation that repairs nothing, but may lead to a cheaper order."""

    node: str
    cost: float
    saving: float
    """Expected, after its own cost. It is worth making first if this is positive."""


@dataclass(frozen=True)
class RepairPlan(Reportable):
    query: Query
    steps: list[Step]
    expected_cost: float
    """Of following the steps until the fault is repaired."""
    inquiries: list[Inquiry]
    """The greatest saving first."""
    single_fault: float
    """The probability, given the findings, that exactly one component is at fault."""
    optimal: bool

    @of_query
    def result(self) -> Result:
        steps = [self._step_row(index, step) for index, step in enumerate(self.steps, 1)]
        asks = [self._inquiry_row(each) for each in self.inquiries if each.saving > 0]
        first, cost = self.steps[0], number(self.expected_cost)
        label = self.query.network[first.node].label
        start = f"{'check' if first.check_first else 'repair'} {label}"
        sentence = f"Next, {start}. The expected cost to the end is {cost}."
        if len(steps) == 1:
            sentence = f"The fault lies in {label}. Its repair costs {cost}."
        elif asks:
            sentence = (
                f"Next, find out {asks[0].label}: that should save "
                f"{number(self.inquiries[0].saving)} of the expected cost of {cost}."
            )
        if self.single_fault < 0.9:
            sentence += (
                f" This assumes one fault, which is only {percent(self.single_fault)} likely."
            )
        if not self.optimal:
            sentence += " A slightly cheaper order may exist."
        columns = [*map(Column, ("Step", "Action", "Component", "Cost"))]
        order = Table(
            "Order of tries",
            [*columns, Column("Chance", Unit.PERCENT)],
            steps,
            span=(0, 1),
            ready=True,
            axis=Axis("Probability that it is the fault", percent=True),
        )
        columns = [*map(Column, ("Node", "Cost", "Saving"))]
        before = Table(
            "Worth finding out first", columns, asks, ready=True, axis=Axis("Expected saving")
        )
        return Result("Troubleshooting", sentence, [before, order])

    def _step_row(self, index: int, step: Step) -> Row:
        node, action = self.query.network[step.node], "Check" if step.check_first else "Repair"
        then = f", and if it is at fault repair it for {number(node.repair_cost or 0)}"
        return Row(
            (index, action, node.label, step.cost, step.chance),
            f"{index}. {action} {node.label}",
            f"{percent(step.chance)} · cost {number(step.cost)}",
            [Bar(step.chance)],
            f"{action} {node.label} for {number(step.cost)}{then * step.check_first}. "
            f"It is {percent(step.chance)} likely to be the fault.",
            (step.node,),
            actions=partial(self._outcomes, step),
        )

    def _outcomes(self, step: Step) -> list[Action]:
        titles = (
            ("It is fine", "It is at fault") if step.check_first else ("No better", "That fixed it")
        )
        record = partial(record_try, name=self.query.source(step.node))
        return [
            Action(title, f"Try {step.node}", partial(record, at_fault=at_fault))
            for title, at_fault in zip(titles, (False, True), strict=True)
            if step.chance < 1
        ]

    def _inquiry_row(self, each: Inquiry) -> Row:
        label = self.query.network[each.node].label
        return Row(
            (label, each.cost, each.saving),
            label,
            f"saves {number(each.saving)} · cost {number(each.cost)}",
            [Bar(each.saving)],
            f"Finding out {label} costs {number(each.cost)}. Even so, it should save "
            f"{number(each.saving)} through a better order.",
            (each.node,),
            actions=partial(self.query.results_of, each.node),
        )


def troubleshoot(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    job: Job | None = None,
) -> RepairPlan:
    """Plan the cheapest order of checks and repairs, assuming that exactly one is at fault.

    Components are the nodes with `faults` and a `repair_cost`, at the step on show.
    """
    nodes = Engine.of(model).network.nodes
    components = [node.name for node in nodes if node.faults and node.repair_cost is not None]
    if not components:
        raise NotApplicable("Give each component its faulty states and its cost to repair.")
    query = Query.of(model, evidence, do, job)
    parts = [*map(query.node, components)]
    costs = {node.name: node.observing_cost for node in query.on_show}
    names = [node.name for node in parts]
    askable = [n for n in query.answerable if costs.get(n) is not None and n not in names]
    batch = EvidenceVariations(model, query, [*names, *askable], job)
    askable = [name for name in askable if not batch.is_settled(name)]
    chances, single_fault, outcomes = _single_faults(batch, parts, askable)
    checks = np.array([node.observing_cost for node in parts], np.float64)
    repairs = np.array([node.repair_cost for node in parts], np.float64)

    def order_for(weights: Floats) -> Order:
        return best_order(weights / weights.sum(), checks, repairs)

    order = order_for(chances)
    inquiries: list[Inquiry] = []
    for name, (start, stop) in zip(askable, pairwise(batch.starts(askable)), strict=True):
        batch.job.report("Weighing what to find out", len(inquiries), len(askable))
        joint, cost = outcomes[:, start:stop].T * chances, costs[name] or 0.0
        after = sum(float(each.sum()) * order_for(each).cost for each in joint if each.any())
        gain = 0.0 if math.isclose(order.cost, after) else order.cost - after
        inquiries.append(Inquiry(name, cost, gain - cost))
    inquiries.sort(key=lambda each: -each.saving)
    tries = np.where(order.checked, checks, repairs).tolist()
    steps = [
        Step(names[n], order.checked[n], float(chances[n]), tries[n]) for n in order.components
    ]
    return RepairPlan(query, steps, order.cost, inquiries, single_fault, order.optimal)


def record_try(network: Network, name: str, at_fault: bool) -> Network:
    """Enter as a finding what a check showed. A repair that didn't help clears its component."""
    node = network[name]
    before = likelihoods(node.variable, network.findings.get(name, (1.0,) * len(node.states)))
    weights = [
        w * ((s in node.faults) == at_fault) for s, w in zip(node.states, before, strict=True)
    ]
    left = [state for state, weight in zip(node.states, weights, strict=True) if weight]
    if not left:
        raise ModelError(f"That leaves “{name}” no possible state.")
    return set_finding(network, name, left[0] if len(left) == 1 else weights)


def _single_faults(
    batch: EvidenceVariations, parts: Sequence[Node], askable: Sequence[str]
) -> tuple[Floats, float, Floats]:
    """Give each part's chance given one fault, the chance of one, and the beliefs under each."""
    faulty = [batch.add_indicator(n.name, [float(s in n.faults) for s in n.states]) for n in parts]
    log_weight, _ = batch.beliefs([])
    sound = dict.fromkeys(faulty, FAILS)
    logs, outcomes = batch.vary([sound | {each: HOLDS} for each in faulty], askable)
    total = float(np.logaddexp.reduce(logs))
    if total == -math.inf:
        raise ModelError("No single fault fits the findings: there is none, or more than one.")
    return np.exp(logs - total), min(math.exp(total - log_weight), 1.0), outcomes
