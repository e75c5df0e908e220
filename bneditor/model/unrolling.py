"""Other forms of a dynamic network: its first slice, and its steps side by side."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from bneditor.errors import ModelError, TooLarge
from bneditor.model.cpd import CPD
from bneditor.model.evidence import checked_steps
from bneditor.model.family_changes import ParentAdded, VariableChanged, same_states
from bneditor.model.graph import topological_order
from bneditor.model.limits import MAX_NODES
from bneditor.model.network import Network
from bneditor.model.node import Counted, Node
from bneditor.model.rows import Rows
from bneditor.model.rules import Formula
from bneditor.model.rules.formula.parser import MAX_LENGTH, written_name
from bneditor.model.rules.formula.steps import (
    NUMBERED,
    UNCHANGED,
    at_step,
    names_step,
    respeller,
    tables_over,
)
from bneditor.model.scenarios import Scenario
from bneditor.model.sources import copied_sources
from bneditor.model.variable import Kind, Timing, Variable

_SLICE_GAP = 300.0
"""From the left edge of one slice's last card to the next slice: a wide card, and room for arcs."""


def first_slice(network: Network) -> Network:
    """The network as it is at step 0, without time."""
    if not network.is_dynamic:
        return network
    return network.replacing(
        replace(node, cpd=_timeless(at_step(node.cpd, 0)), later=()) for node in network.nodes
    )


def name_at(name: str, step: int) -> str:
    return f"{name} [{step}]"


def copy_names(network: Network, steps: int) -> dict[str, tuple[str, ...]]:
    """Name the copies of each node that repeats, at each step."""
    repeating = (node.name for node in network.nodes if node.variable.repeats)
    return {name: tuple([name_at(name, step) for step in range(steps)]) for name in repeating}


def unroll(network: Network, steps: int | None = None) -> Network:
    """Lay the steps side by side, as a network with nodes such as "Rain [3]" and their findings.

    Static, first-step and last-step nodes keep their names. Decisions get arcs to remember by.
    """
    steps = checked_steps(network.steps if steps is None else steps)
    flat = Network(
        unrolled_nodes(network, steps),
        network.name,
        network.note,
        unrolled_scenario(network, network.entered, steps),
        scenarios=tuple(unrolled_scenario(network, each, steps) for each in network.scenarios),
        constants=network.constants,
        distributions=network.distributions,
        risk_attitude=network.risk_attitude,
        criteria=tuple(replace(each, discount=0.0) for each in network.criteria),
    )
    cited = []
    for node in (each for each in network.nodes if each.sources):
        for step in range(steps if node.variable.repeats else 1):
            copy = flat[name_at(node.name, step) if node.variable.repeats else node.name]
            sources = copied_sources(node.sources, [node.definition_at(step)], copy.cpds)
            cited.append(replace(copy, sources=sources))
    return (flat.replacing(cited) if cited else flat).regrouped()


def phases(network: Network) -> list[list[Node]]:
    """Sort the nodes into those before the steps, those in them, and those after them."""
    return [[n for n in network.nodes if n.variable.timing.phase == phase] for phase in range(3)]


def unrolled_nodes(network: Network, steps: int) -> tuple[Node, ...]:
    """As `slice_copies`, and with arcs by which a decision remembers those of earlier steps."""
    slices = slice_copies(network, steps, name_at)
    names = {node.name for nodes in slices for node in nodes}
    if len(names) < sum(map(len, slices)):
        raise ModelError("A node that exists once has the name of another's step. Rename it.")
    if taken := names.intersection(network.constants):
        raise ModelError(f"The constant “{min(taken)}” has the name of a node's step. Rename it.")
    order = {name: index for index, name in enumerate(topological_order(network, network))}
    groups = phases(network)
    earlier: list[Variable] = []  # The last decision that remembers, and those since.
    for nodes, own in zip(slices, [groups[0], *[groups[1]] * steps, groups[2]], strict=True):
        decisions = [index for index, node in enumerate(own) if node.kind is Kind.DECISION]
        decisions.sort(key=lambda index: order.get(own[index].name, 0))
        for index in [index for index in decisions if own[index].remembers][:1]:
            for previous in (each for each in earlier if each not in nodes[index].cpd.family):
                cpd = nodes[index].cpd.after(ParentAdded(previous))
                nodes[index] = replace(nodes[index], cpd=cpd)
            earlier = []
        made = [nodes[index] for index in decisions]
        earlier += [node.variable for node in made if node.remembers][-1:]
        earlier += [node.variable for node in made if not node.remembers]
    return tuple([node for nodes in slices for node in nodes])


def slice_copies(
    network: Network,
    steps: int,
    naming: Callable[[str, int], str],
    spelling: str = NUMBERED,
) -> list[list[Node]]:
    """Copy the nodes: those before time, each step's to the right of the last, and those after.

    `spelling` is how a formula that names the step is written in its copies.
    """
    groups = phases(network)
    if (count := len(network) + (steps - 1) * len(groups[1])) > MAX_NODES:
        raise TooLarge(
            f"Unrolled over {steps:,} steps, the network would have {count:,} nodes. "
            f"The limit is {MAX_NODES:,}."
        )
    width, ids = _slice_width(groups[1]), iter(range(count))
    variables = {}
    for node in network.nodes:
        own = node.variable
        names = [naming(own.name, step) for step in range(steps)] if own.repeats else [own.name]
        copies = [Variable(name, own.states, own.bounds, own.kind) for name in names]
        variables[own.name] = copies if own.repeats else copies * steps
    copiers = {id(cpd): _copier(cpd, variables, spelling) for n in network.nodes for cpd in n.cpds}

    def copy(node: Node, step: int) -> Node:
        return replace(
            node,
            id=next(ids),
            cpd=copiers[id(node.definition_at(step))](step),
            later=(),
            title=name_at(node.title, step) if node.title and node.variable.repeats else node.title,
            position=node.position and (node.position[0] + step * width, node.position[1]),
            weight=weight_at(network, node, step, steps) if node.kind is Kind.UTILITY else 1.0,
            counted=Counted.EVERY_STEP,
        )

    placed = [(groups[0], 0), *((groups[1], step) for step in range(steps)), (groups[2], steps - 1)]
    return [[copy(node, step) for node in nodes] for nodes, step in placed]


def weight_at(network: Network, utility: Node, step: int, steps: int) -> float:
    """Give a utility's weight at one of the steps, with its share and its criterion's discount."""
    share = utility.counted.share(step, steps) if utility.variable.repeats else 1.0
    rate = network.criterion(utility.criterion).discount
    return utility.weight * share * math.pow(1 + rate, -step)


def _copier(
    cpd: CPD, variables: Mapping[str, list[Variable]], spelling: str
) -> Callable[[int], CPD]:
    """Make the function that copies a CPD to a step. Its rule is worked out once for all."""
    members, rule = [(variables[member.node_name], member.lag) for member in cpd.family], cpd.rule
    respell = respeller(rule, cpd.family, spelling) if isinstance(rule, Formula) else None
    known: dict[str, object] = {"is_computed": cpd.is_computed, "pieces": cpd.pieces}
    tables = None
    if rule is not None and cpd.is_tabular and cpd.has_table:
        known["rows"] = cpd.rows
        tables = tables_over(cpd, len(members[-1][0])) if names_step(cpd) else None

    def copy(step: int) -> CPD:
        family = tuple([copies[step - lag] for copies, lag in members])
        made = CPD(family, cpd.stored, respell(family, step) if respell else rule)
        if isinstance(made.rule, Formula) and len(made.rule.text) > MAX_LENGTH:
            return renamed(at_step(cpd, step), dict(zip(cpd.family, family, strict=True)))
        vars(made).update(known)
        if tables is not None:
            vars(made)["rows"] = replace(cpd.rows, values=tables[step])
        return made

    return copy


def unrolled_scenario(network: Network, scenario: Scenario, steps: int) -> Scenario:
    def named(name: str, step: int) -> str:
        return name_at(name, step) if network[name].variable.repeats else name

    findings = {
        named(name, step): finding
        for name, track in scenario.tracks.items()
        for step, finding in enumerate(track[:steps])
        if finding is not None
    }
    forced = {
        named(n, step): to for n, to in scenario.interventions.items() for step in range(steps)
    }
    return Scenario(scenario.name, findings, forced)


def repeated(network: Network) -> Network:
    """Make every node repeat, so that one slice serves all steps, and keep their beliefs.

    A node that exists once, and that later steps depend on, gets a loop that keeps its state.
    The other such nodes' copies stand for nothing, except at the first step or the last.
    """
    if not network.unrepeated:
        return network
    carried = {
        parent.name
        for node in network.nodes
        if node.variable.timing.phase > 0
        for parent in node.definition_at(1).family[:-1]
        if parent.timing.phase == 0
    }
    nodes = []
    for node in network.nodes:
        cpd, *later = map(_timeless, node.cpds)
        if node.name in carried:
            own = cpd.family[-1]
            later = [CPD((own.lagged(1), own), Rows.of(np.eye(len(own.states))))]
            if own.bounds is not None and cpd.is_computed:
                orders = (tuple(range(len(own.states))),) * 2
                same = Formula(written_name(own.lagged(1).name), orders)
                later = [CPD((own.lagged(1), own), None, same)]
        nodes.append(node.with_cpds([cpd, *later]))
    return network.replacing(nodes)


def renamed(cpd: CPD, names: Mapping[Variable, Variable]) -> CPD:
    """Put other variables of the same states in place of some members. They may swap names."""
    family = tuple([names.get(member, member) for member in cpd.family])
    if not isinstance(cpd.rule, Formula):
        return CPD(family, cpd.stored, cpd.rule)
    rule = respeller(cpd.rule, cpd.family, UNCHANGED)(family, 0)
    if len(rule.text) <= MAX_LENGTH:
        return CPD(family, cpd.stored, rule)
    # A formula's text follows one name at a time, so no two may be alike on the way.
    passing = [replace(member, name=f"\0{axis}", lag=0) for axis, member in enumerate(family)]
    for stage in (passing, family):
        for axis, member in enumerate(stage):
            change = VariableChanged(axis, member, same_states(len(member.states)))
            cpd = cpd.after(change)
    return cpd


def _timeless(cpd: CPD) -> CPD:
    family = tuple(replace(member, timing=Timing.EVERY_STEP) for member in cpd.family)
    return cpd if family == cpd.family else replace(cpd, family=family)


def _slice_width(nodes: list[Node]) -> float:
    lefts = [node.position[0] for node in nodes if node.position is not None]
    return max(lefts, default=0) - min(lefts, default=0) + _SLICE_GAP
