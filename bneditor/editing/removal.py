"""Edits that average rows by how probable they are, with no findings.

Where that can't be computed the rows count evenly, and `notify` is told so.
"""

from collections.abc import Iterable

import numpy as np

from bneditor.arrays import Floats
from bneditor.editing.row_weights import Weigher, has_effect
from bneditor.job import Job
from bneditor.model.edits import drop_arc, drop_nodes, parent_axis
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.safeguards import Notify, reports_dropped_rules, tell
from bneditor.model.state_edits import join_states
from bneditor.model.time_edits import drop_temporal_arc, stranded_arcs
from bneditor.model.variable import Variable, unused_name


@reports_dropped_rules
def remove_arc(
    network: Network,
    parent: str,
    child: str,
    keep: str | None = None,
    job: Job | None = None,
    notify: Notify | None = None,
    lag: int = 0,
) -> Network:
    """Remove an arc, and average the child's rows over the parent's states.

    With `keep`, the rows for that state are taken instead. With a `lag`, the arc is the one
    from that many steps earlier.
    """
    node, weigher = network[child], Weigher(network, job)
    if lag:
        variable = network[parent].variable
        shares = (
            _certain(variable, keep)
            if keep
            else weigher.states_of(node, parent, lag)
            if node.later
            else None
        )
        weigher.report(notify)
        edited = drop_temporal_arc(network, parent, child, lag, shares)
        return _without_stranded_arcs(edited, job, notify)
    parent_axis(node, parent)
    if keep is not None:
        kept = _certain(network[parent].variable, keep)
        return drop_arc(network, parent, child, kept, kept)
    edited = _without_parents(network, node, {parent}, weigher)
    weigher.report(notify)
    return edited


@reports_dropped_rules
def remove_nodes(
    network: Network, names: Iterable[str], job: Job | None = None, notify: Notify | None = None
) -> Network:
    """Remove nodes, and average the rows of the children that stay."""
    gone = set(network.checked_names(names))
    weigher = Weigher(network, job)
    orphans = [n for n in network.nodes if n.name not in gone and not gone.isdisjoint(n.parents)]
    weigher.expect([n for n in orphans if any(has_effect(n, p) for p in n.parents if p in gone)])
    for node in orphans:
        network = _without_parents(network, node, gone, weigher)
    for parent, child, lag in network.temporal_arcs:
        if parent in gone and child not in gone:
            shares = weigher.states_of(network[child], parent, lag)
            network = drop_temporal_arc(network, parent, child, lag, shares)
    weigher.report(notify)
    return _without_stranded_arcs(drop_nodes(network, gone), job, notify)


@reports_dropped_rules
def merge_states(
    network: Network,
    name: str,
    states: Iterable[str],
    new_state: str | None = None,
    job: Job | None = None,
    notify: Notify | None = None,
) -> Network:
    """Add states up into one, named "a or b" by default. The children's rows are averaged."""
    variable = network[name].variable
    joined = sorted(set(states), key=variable.index)
    if new_state is None:
        new_state = unused_name(" or ".join(joined), variable.states)
    weigher = Weigher(network, job)
    weights = weigher.children_of(name) if len(joined) > 1 else {}
    edited = join_states(network, name, joined, new_state, weights)
    weigher.report(notify)
    return edited


def _without_parents(network: Network, child: Node, gone: set[str], weigher: Weigher) -> Network:
    removed: list[int] = []
    for axis, parent in enumerate(child.parents):
        if parent in gone:
            weights = weigher.rows_of(child, parent) if has_effect(child, parent) else None
            if weights is not None and weights.ndim > 1:
                weights = weights.sum(axis=tuple(removed))
            later = weigher.states_of(child, parent) if child.later else None
            network = drop_arc(network, parent, child.name, weights, later)
            removed.append(axis)
    return network


def _without_stranded_arcs(network: Network, job: Job | None, notify: Notify | None) -> Network:
    """Keep first-step nodes from reaching every step, once a child has lost its later tables."""
    for parent, child in stranded_arcs(network):
        weigher = Weigher(network, job)
        network = _without_parents(network, network[child], {parent}, weigher)
        weigher.report(notify)
        notice = (
            f"The arc from “{parent}” to “{child}” went too. It acted on step 0 alone, and "
            f"“{child}” now has one table for all steps."
        )
        tell(notify, notice)
    return network


def _certain(variable: Variable, state: str) -> Floats:
    return np.eye(1, len(variable.states), variable.index(state)).ravel()
