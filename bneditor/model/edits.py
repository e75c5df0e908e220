"""Edits to nodes, arcs and tables. Each returns a new network, or raises and changes nothing."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from frozendict import frozendict
from numpy.typing import ArrayLike

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.model.cpd import CPD
from bneditor.model.evidence import forget
from bneditor.model.family_changes import (
    Change,
    ParentAdded,
    ParentRemoved,
    ParentsReordered,
    Sources,
    VariableChanged,
    same_states,
    shape_of,
)
from bneditor.model.findings import state_after
from bneditor.model.graph import cycle_closed_by
from bneditor.model.limits import require_nodes_fit, require_table_fits
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Rows
from bneditor.model.rule import Rule
from bneditor.model.rules import Formula
from bneditor.model.safeguards import require_cells_fit, require_growth_fits
from bneditor.model.sources import fitted_sources, joined_sources, sources_after
from bneditor.model.variable import Kind, Timing, Variable

DEFAULT_STATES = ("yes", "no")
_EXISTS = {
    Timing.EVERY_STEP: "is in every step",
    Timing.STATIC: "is static",
    Timing.FIRST_STEP: "comes before the first step",
    Timing.LAST_STEP: "comes after the last step",
}

RowWeights = Mapping[str, Floats]
"""For some children, a weight for each row of the table. The others are averaged evenly.

The node's own entry has a weight for each of its states, and serves the tables of later steps.
"""


def add_node(
    network: Network,
    name: str,
    states: Iterable[str] = DEFAULT_STATES,
    parents: Iterable[str] = (),
    table: ArrayLike | Rule | None = None,
    *,
    bounds: Iterable[float] | None = None,
    kind: Kind = Kind.CHANCE,
    timing: Timing | str | None = None,
    **details: Any,
) -> Network:
    """Add a node. Without a table its rows are uniform, and marked as not yet filled in.

    `details` are further fields of `Node`, such as `title` and `position`.
    """
    _require_free(network, name)
    require_nodes_fit(len(network) + 1)
    edges = None if bounds is None else tuple(map(float, bounds))
    above = [as_parent(network, parent, Kind(kind)) for parent in parents]
    timing = _timing_below(above) if timing is None else timing_named(timing)
    family = (*above, Variable(name, tuple(states), edges, Kind(kind), timing=timing))
    for parent in above:
        require_timely(parent, family[-1], has_loop=False)
    if len({member.name for member in family}) < len(family):
        raise ModelError(f"“{name}” is given the same parent twice.")
    node = Node(network.next_id, _defined(network, family, table)).updated(**details)
    return network.adding(node).regrouped() if node.group else network.adding(node)


def update_nodes(network: Network, names: Iterable[str], **details: Any) -> Network:
    """Set fields of `Node`, such as `title`, `colour` or `position`, on each of the nodes."""
    edited = network.replacing(network[n].updated(**details) for n in network.checked_names(names))
    return edited.regrouped() if "group" in details else edited


def set_table(network: Network, name: str, table: ArrayLike | Rule) -> Network:
    """Replace a table with numbers (by rows, or with an axis for each parent) or a rule."""
    old = network[name].cpd
    if old.family[-1].is_quantity and not isinstance(table, Formula):
        raise ModelError(f"“{name}” is a quantity. Give it a formula, or intervals for a table.")
    cpd = _defined(network, old.family, table, old.cells)
    return update_nodes(network, [name], cpd=cpd)


def rename_node(network: Network, name: str, new_name: str) -> Network:
    node = network[name]
    if new_name == name:
        return network
    _require_free(network, new_name)
    variable = replace(node.variable, name=new_name)
    return change_variable(network, name, variable, same_states(len(node.states)))


def change_variable(
    network: Network,
    name: str,
    variable: Variable,
    sources: Sources,
    weights: RowWeights = frozendict(),
) -> Network:
    """Give a node another name, states or bounds. All that speaks of it follows."""
    old = network[name].variable
    renames_state = variable.is_quantity and variable.states != old.states
    if old.is_quantity and (variable.bounds is None or renames_state):
        raise ModelError(f"“{name}” is a quantity, and has no states. It can be given intervals.")
    variable = replace(variable, kind=old.kind, timing=old.timing)
    return replace_variable(network, name, variable, sources, weights)


def replace_variable(
    network: Network,
    name: str,
    variable: Variable,
    sources: Sources,
    weights: RowWeights = frozendict(),
) -> Network:
    """As `change_variable`, but its kind and timing change too."""
    return replace_variables(network, {name: (variable, sources)}, weights)


def replace_variables(
    network: Network,
    changes: Mapping[str, tuple[Variable, Sources]],
    weights: RowWeights = frozendict(),
) -> Network:
    """As `replace_variable`, for several nodes at once. None may take another's old name."""
    nodes = list(network.nodes)
    entered, scenarios = network.entered, network.scenarios
    expectations, record = network.expectations, network.learning_record
    report = network.report
    for name, (variable, sources) in changes.items():
        old, shares = network[name].variable, weights.get(name)
        only_shown = old.bounds is not None and network[name].is_computed
        touched = {name, *network.successors[name]}
        cpds = [cpd for each in touched for cpd in network[each].cpds]
        require_growth_fits(network, cpds, len(variable.states) / len(old.states))
        for affected in touched:
            node = nodes[network.index[affected]]
            cited = node.sources and sources_after(node.sources, node.name, old, variable, sources)
            for axis, member in enumerate(node.cpd.family):
                if member.name == name:
                    change = VariableChanged(
                        axis, variable, sources, weights.get(affected), None, only_shown
                    )
                    node = _changed(node, change)
            later = (
                _with_variable(c, name, variable, sources, shares, only_shown) for c in node.later
            )
            nodes[network.index[affected]] = replace(node, later=tuple(later), sources=cited)
        spaces = network[name].sample_space, nodes[network.index[name]].sample_space
        entered = entered.after(*spaces, sources)
        scenarios = tuple(each.after(*spaces, sources) for each in scenarios)
        expectations = tuple(each.after(old, variable, sources) for each in expectations)
        record, report = record.after(old, variable, sources), report.after(old, variable, sources)
    names = {name: new.name for name, (new, _) in changes.items() if new.name != name}
    return replace(
        network.entering(entered),
        nodes=tuple(nodes),
        scenarios=scenarios,
        expectations=expectations,
        learning_record=record,
        report=report,
        groups=tuple(each.renaming(names) for each in network.groups) if names else network.groups,
    )


def _with_variable(
    cpd: CPD,
    name: str,
    variable: Variable,
    sources: Sources,
    shares: Floats | None,
    only_shown: bool,
) -> CPD:
    """With `variable` in place of the node `name`, in whichever slices the family has it."""
    for axis, member in enumerate(cpd.family):
        if member.node_name == name:
            is_parent = axis < len(cpd.family) - 1
            weights = shares if is_parent else None
            change = VariableChanged(
                axis, variable.lagged(member.lag), sources, weights, None, only_shown
            )
            cpd = cpd.after(change)
    return cpd


def add_arc(network: Network, parent: str, child: str) -> Network:
    """The child's rows are copied for each state of the parent, so no belief moves."""
    change = ParentAdded(as_parent(network, parent, network[child].kind))
    if parent in network[child].parents:
        raise ModelError(f"There is already an arc from “{parent}” to “{child}”.")
    if path := cycle_closed_by(network, parent, child):
        raise ModelError(f"That arc would close a cycle: {' → '.join([*path, child])}.")
    node = network[child]
    require_growth_fits(network, node.cpds, len(change.parent.states))
    require_timely(change.parent, node.variable, node.definition_at(1) is not node.cpd)
    only_first = change.parent.timing is Timing.FIRST_STEP
    later = node.later if only_first else tuple(each.after(change) for each in node.later)
    return network.replacing([replace(_changed(node, change), later=later)])


def drop_arc(
    network: Network,
    parent: str,
    child: str,
    weights: Floats | None = None,
    shares: Floats | None = None,
) -> Network:
    """Remove an arc, and average the child's rows by `weights` (one a row) or evenly.

    The tables of later steps are averaged by `shares`, one for each of the parent's states.
    """
    node = network[child]
    changed = _changed(node, ParentRemoved(parent_axis(node, parent), weights))
    return network.replacing([without_parent(changed, parent, shares)])


def without_parent(node: Node, parent: str, shares: Floats | None = None) -> Node:
    """Take a parent, such as "Rain (t-1)", out of each table that has it.

    Rows are averaged by `shares`, one for each of its states, or evenly. A later table that is left
    with the parents of the one before it goes, unless that one was never filled in.
    """
    kept: list[CPD] = []
    steps = {}
    for cpd in node.cpds:
        names, step = [member.name for member in cpd.family[:-1]], cpd.lag
        if parent in names:
            axis = names.index(parent)
            lag = max(member.lag for member in cpd.family if member.name != parent)
            if kept and lag <= kept[-1].lag and not kept[-1].is_blank:
                continue
            cpd = cpd.after(ParentRemoved(axis, shares))
        if not kept or kept[-1].lag < cpd.lag:
            kept.append(cpd)
        elif kept[-1].is_blank and len(kept[-1].family) == len(cpd.family):
            kept[-1] = cpd
        steps[step] = cpd.lag
    cited = joined_sources(
        (each._replace(step=steps.get(each.step, -1)), text) for each, text in node.sources.items()
    )
    return replace(node.with_cpds(kept), sources=fitted_sources(cited, kept))


def drop_nodes(network: Network, names: Iterable[str]) -> Network:
    """Remove nodes and their findings. Where arcs to the rest remain, rows are averaged evenly."""
    gone = set(network.checked_names(names))
    nodes = []
    for node in network.nodes:
        if node.name not in gone:
            for parent in dict.fromkeys(m for cpd in reversed(node.cpds) for m in cpd.family[:-1]):
                if parent.node_name in gone:
                    node = without_parent(node, parent.name)
            nodes.append(node)
    record = network.learning_record.without(gone)
    return replace(forget(network, gone), nodes=tuple(nodes), learning_record=record).regrouped()


def reorder_parents(network: Network, name: str, parents: Sequence[str]) -> Network:
    node = network[name]
    if sorted(parents) != sorted(node.parents):
        raise ModelError(f"List each parent of “{name}” once: {', '.join(node.parents)}.")
    order = tuple(parent_axis(node, parent) for parent in parents)
    return network.replacing([_changed(node, ParentsReordered(order))])


def parent_axis(node: Node, parent: str) -> int:
    if parent not in node.parents:
        raise ModelError(f"There is no arc from “{parent}” to “{node.name}”.")
    return node.parents.index(parent)


def _changed(node: Node, change: Change) -> Node:
    cpd, faults = node.cpd.after(change), node.faults
    if faults and isinstance(change, VariableChanged) and change.axis == len(node.parents):
        kept = {
            state_after(each, node.variable, change.variable, change.sources) for each in faults
        }
        faults = tuple(state for state in change.variable.states if state in kept)
    return node.updated(cpd=cpd, faults=faults)


def as_parent(network: Network, name: str, child: Kind = Kind.CHANCE) -> Variable:
    if network[name].kind == Kind.UTILITY and child is not Kind.UTILITY:
        raise ModelError(
            f"No arc can leave a utility, such as “{name}”, but to a utility of the same step."
        )
    return network[name].variable


def timing_named(timing: Timing | str) -> Timing:
    try:
        return Timing(str(timing).lower().replace("_", " ").replace("-", " "))
    except ValueError:
        raise ModelError(
            f"A node's timing is one of {', '.join(Timing)}, not {timing!r:.40}."
        ) from None


def require_timely(parent: Variable, child: Variable, has_loop: bool) -> None:
    """Refuse an arc that runs against time. `has_loop` says that step 0 has its own table."""
    if parent.timing.phase > child.timing.phase:
        when = {name: _EXISTS[each.timing] for name, each in (("from", parent), ("to", child))}
        raise ModelError(
            f"An arc can't lead back in time, from “{parent.name}”, which {when['from']}, "
            f"to “{child.name}”, which {when['to']}."
        )
    if parent.timing is Timing.FIRST_STEP and child.repeats and not has_loop:
        raise ModelError(
            f"“{parent.name}” acts on step 0 alone, but “{child.name}” has no table of its own for "
            f"that step. Give it an arc from the step before, or make “{parent.name}” static."
        )


def _timing_below(parents: list[Variable]) -> Timing:
    """A new node repeats, unless a parent leaves it no choice."""
    timings = {parent.timing for parent in parents}
    bound = (each for each in (Timing.LAST_STEP, Timing.FIRST_STEP) if each in timings)
    return next(bound, Timing.EVERY_STEP)


def _require_free(network: Network, name: str) -> None:
    if name in network:
        raise ModelError(f"There is already a node named “{name}”.")
    if any(str(name).casefold() == constant.casefold() for constant in network.constants):
        raise ModelError(f"There is already a constant named “{name}”.")


def _defined(
    network: Network, family: tuple[Variable, ...], table: ArrayLike | Rule | None, freed: int = 0
) -> CPD:
    name, shape = family[-1].name, shape_of(family)
    kind = family[-1].kind
    if not isinstance(table, Rule):
        require_table_fits(name, shape)
        require_cells_fit(network, math.prod(shape) - freed)
    if table is None:
        return CPD.blank(family)
    family[-1].require_table()
    if isinstance(table, Rule):
        if not isinstance(table, Formula):
            family[-1].require_states()
        # The round trip checks that the parameters fit this family.
        cpd = CPD(family, None, table.from_data(table.to_data(), family))
        if cpd.is_tabular:
            require_table_fits(name, shape)
        require_cells_fit(network, cpd.cells - freed)
        return cpd
    try:
        values = np.array(table, np.float64, order="C")
    except (TypeError, ValueError):
        raise ModelError(f"The table of “{name}” must be numbers, in rows of one length.") from None
    if kind == Kind.UTILITY and values.shape in (shape[:-1], (np.prod(shape),)):
        values = values.reshape(shape)
    if values.shape not in (shape, (np.prod(shape[:-1]), shape[-1])):
        raise ModelError(f"The table of “{name}” needs the shape {shape}, not {values.shape}.")
    return CPD(family, Rows.of(values.reshape(shape)))
