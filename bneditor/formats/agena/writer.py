"""Writing AgenaRisk's JSON."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from bneditor.formats.dialect import Decisions, Dialect, Time, tame
from bneditor.formats.export import Outgoing
from bneditor.formats.expressions.exporter import Outbound
from bneditor.formats.expressions.languages import AGENA
from bneditor.formats.expressions.state_numbers import state_numbers
from bneditor.formats.expressions.terms import Untranslatable, is_draw, is_random, results
from bneditor.formats.format import Written
from bneditor.formats.identifiers import distinct, words_for
from bneditor.model.cpd import CPD
from bneditor.model.findings import Finding, Readings, likelihoods
from bneditor.model.intervals import interval_names
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import Range

_NETWORK = "network"


def _table_of(formula: Outbound, cpd: CPD) -> dict[str, Any]:
    """One expression for each combination of the labelled parents' states."""
    if cpd.family[-1].bounds and not (cpd.family[-1].is_quantity or _is_ranked(cpd)):
        raise Untranslatable("AgenaRisk would cut off the tails")
    axes, texts = formula.switches, []
    for case in formula.cases(axes):
        if is_random(case) and not (is_draw(case) and cpd.family[-1].bounds):
            raise Untranslatable("a distribution must be the whole expression")
        kind = "Arithmetic" if cpd.family[-1].bounds or formula.own.numbers else "Comparative"
        text = formula.text(formula.by_numbers(case), AGENA)
        texts.append(text if is_draw(case) else f"{kind}({text})")
    table = {"type": "Partitioned" if axes else "Expression", "expressions": texts}
    return table | ({"partitions": [formula.name_of(axis) for axis in axes]} if axes else {})


_DIALECT = Dialect(
    "AgenaRisk",
    lambda names: words_for(names, "n"),
    lambda states: distinct(states, [tame(s).replace('"', "'") or "s" for s in states], str),
    frozenset({"title", "note", "bounds", "scenario", "findings", "constants"}),
    has_properties=False,
    time=Time.UNROLLED,
    decisions=Decisions.REFUSED,
    native=_table_of,
    numbers=state_numbers,
    names_constants=True,
)


def write(network: Network) -> Written:
    out = Outgoing(network, _DIALECT)
    network = out.network
    links = [{"parent": out.names[a], "child": out.names[b]} for a, b in _arcs(network)]
    nodes, about = [_node(out, node) for node in network.nodes], network.note
    net = {"id": _NETWORK, "name": network.name, "description": about, "nodes": nodes}
    scenarios = list(network.scenarios)
    if network.findings or not scenarios:
        scenarios.insert(0, replace(network.entered, name="Entered"))
    names = distinct([each.name for each in scenarios], [each.name for each in scenarios], str)
    data_sets = [
        {"id": name, "active": True, "observations": list(_observations(out, scenario))}
        for name, scenario in zip(names, scenarios, strict=True)
    ]
    out.note_unshown(network.name)
    model = {"networks": [net | {"links": links}], "links": [], "dataSets": data_sets}
    return out.written([json.dumps({"model": model}, indent=1)])


def _arcs(network: Network) -> Iterator[tuple[str, str]]:
    return ((parent, node.name) for node in network.nodes for parent in node.parents)


def _is_ranked(cpd: CPD) -> bool:
    bounds, states = cpd.family[-1].bounds or (), cpd.family[-1].states
    is_even = list(bounds) == np.linspace(0, 1, len(states) + 1).tolist()
    return is_even and states != interval_names(bounds)


def _states(out: Outgoing, node: Node) -> list[str]:
    if (bounds := node.variable.bounds) and not _is_ranked(node.cpd):
        return [f"{low!r} - {high!r}".replace("inf", "Infinity") for low, high in pairwise(bounds)]
    return list(map(repr, state_numbers(node))) or out.states[node.name]


def _node(out: Outgoing, node: Node) -> dict[str, Any]:
    settings: dict[str, Any] = {"type": "DiscreteReal" if state_numbers(node) else "Labelled"}
    if node.variable.bounds:
        settings["type"] = "Ranked" if _is_ranked(node.cpd) else "ContinuousInterval"
    if node.variable.is_quantity:
        settings["simulated"] = True
    else:
        settings["states"] = _states(out, node)
    table: dict[str, Any] = {"type": "Manual"}
    # A ranked node is read with its table, which AgenaRisk makes of its expression.
    if node.name in out.native or _is_ranked(node.cpd):
        table = out.expressed(node, _table_of, overridden=True) or table
    if table["type"] != "Manual" and (formula := out.formula(node, overridden=True)):
        constants = out.network.constants
        settings["variables"] = [{"name": c, "value": constants[c]} for c in formula.constants]
        if node.variable.is_quantity and _is_whole(formula):
            settings["type"] = "IntegerInterval"
    if node.name not in out.native:
        columns = out.table(node).reshape(-1, len(node.states)).T.tolist()
        table |= {"probabilities": columns, "nptCompiled": True}
    return {
        "id": out.names[node.name],
        "name": node.label,
        "description": node.note,
        "configuration": settings | {"table": table},
    }


def _is_whole(formula: Outbound) -> bool:
    names = {getattr(result, "name", "") for result in results(formula.term)}
    return names <= {"Binomial", "Bernoulli", "Poisson"}


def _observations(out: Outgoing, scenario: Scenario) -> Iterator[dict[str, Any]]:
    unheld = bool(scenario.interventions) and scenario.name != "Entered"
    for name, finding in scenario.findings.items():
        entries = _entries(out, out.network[name], finding)
        unheld |= not entries
        if entries:
            listed = [{"value": value, "weight": weight} for value, weight in entries.items()]
            yield {"network": _NETWORK, "node": out.names[name], "entries": listed}
    if unheld:
        out.notices.append(
            f"AgenaRisk can't hold the interventions, ranges or readings of “{scenario.name}”."
        )


def _entries(out: Outgoing, node: Node, finding: Finding) -> dict[str, float]:
    if isinstance(finding, Readings) or (isinstance(finding, Range) and node.variable.is_quantity):
        return {}
    if isinstance(finding, float):
        return {repr(finding): 1}
    weights = zip(_states(out, node), likelihoods(node.variable, finding), strict=True)
    return {state: float(weight) for state, weight in weights if weight}
