"""Edits that average rows by how probable they are, with no findings.

Where that can't be computed the rows count evenly, and `notify` is told so.
"""

from collections.abc import Iterable

import numpy as np

from bneditor.editing.merging import merge_nodes
from bneditor.editing.reversal import absorb_node, reverse_arc
from bneditor.editing.weights import Notify, Weigher
from bneditor.job import Job
from bneditor.model.changes import Floats
from bneditor.model.edits import drop_arc, drop_nodes, parent_axis
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.state_edits import join_states
from bneditor.model.variable import unused_name

__all__ = [
    "absorb_node",
    "merge_nodes",
    "merge_states",
    "remove_arc",
    "remove_nodes",
    "reverse_arc",
]


def remove_arc(
    network: Network,
    parent: str,
    child: str,
    keep: str | None = None,
    job: Job | None = None,
    notify: Notify | None = None,
) -> Network:
    """Average the child's rows over the parent's states, or take those of the state `keep`."""
    node = network[child]
    axis = parent_axis(node, parent)
    if keep is not None:
        return drop_arc(network, parent, child, _only(node, axis, keep))
    weigher = Weigher(network, job)
    edited = _without_parents(network, node, {parent}, weigher)
    weigher.report(notify)
    return edited


def remove_nodes(
    network: Network, names: Iterable[str], job: Job | None = None, notify: Notify | None = None
) -> Network:
    """Remove nodes, and average the rows of the children that stay."""
    gone = {network[name].name for name in ([names] if isinstance(names, str) else names)}
    weigher = Weigher(network, job)
    for node in network.nodes:
        if node.name not in gone and not gone.isdisjoint(node.parents):
            network = _without_parents(network, node, gone, weigher)
    weigher.report(notify)
    return drop_nodes(network, gone)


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
    weights = {
        child: found
        for child in network.children[name]
        if len(joined) > 1
        and _has_effect(network[child], name)
        and (found := weigher.rows_of(network[child], name)) is not None
    }
    edited = join_states(network, name, joined, new_state, weights)
    weigher.report(notify)
    return edited


def _without_parents(network: Network, child: Node, gone: set[str], weigher: Weigher) -> Network:
    removed: list[int] = []
    for axis, parent in enumerate(child.parents):
        if parent in gone:
            weights = weigher.rows_of(child, parent) if _has_effect(child, parent) else None
            if weights is not None and child.definition.pieces is None:
                weights = weights.sum(axis=tuple(removed))
            network = drop_arc(network, parent, child.name, weights)
            removed.append(axis)
    return network


def _has_effect(child: Node, parent: str) -> bool:
    return parent_axis(child, parent) not in child.definition.idle_parents


def _only(child: Node, axis: int, state: str) -> Floats:
    """Weights that pick the rows for one state of a parent."""
    parent, shape = child.definition.family[axis], child.definition.shape[:-1]
    chosen = np.zeros(len(parent.states))
    chosen[parent.index(state)] = 1
    if child.definition.pieces is not None:
        return chosen
    return np.broadcast_to(chosen.reshape(-1, *[1] * (len(shape) - axis - 1)), shape)
