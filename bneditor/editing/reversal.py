"""Reversing an arc and absorbing a node, by Bayes' rule. The joint distribution is kept.

The operations are those of Shachter (1986).
"""

from dataclasses import replace

import numpy as np

from bneditor.editing.families import (
    family_of,
    require_families_fit,
    require_no_time,
    sound_rows,
    spread,
    with_rows,
)
from bneditor.editing.sources import set_source
from bneditor.errors import ModelError
from bneditor.job import Job
from bneditor.model.edits import add_arc, drop_arc, drop_nodes, parent_axis
from bneditor.model.family_changes import Family, ParentRemoved, rows_after
from bneditor.model.graph import reach, topological_order, with_descendants
from bneditor.model.network import Network
from bneditor.model.plain import require_chance
from bneditor.model.safeguards import Notify, reports_dropped_rules
from bneditor.model.sources import Subject


@reports_dropped_rules
def reverse_arc(
    network: Network, parent: str, child: str, job: Job | None = None, notify: Notify | None = None
) -> Network:
    """Turn an arc round. Each of its two nodes gains the other's parents.

    If the child's table is not filled in, only the arrow turns. `notify` is told of dropped rules.
    """
    parent_axis(network[child], parent)
    if not (is_sketch := all(cpd.is_blank for cpd in network[child].cpds)):
        require_no_time(network, [parent, child], "Reversing an arc")
        require_chance(network, [parent, child], "Reversing an arc")
    others = [name for name in network[child].parents if name != parent]
    came_from = reach(others, lambda name: network[name].parents)
    if parent in came_from or child in network[parent].parents:
        step = came_from.get(parent)
        through = f", through “{step}”" if step else ""
        raise ModelError(
            f"Reversing this arc would close a cycle: another path joins “{parent}” and "
            f"“{child}”{through}."
        )
    if job:
        job.check()
    if is_sketch:
        turned = add_arc(drop_arc(network, parent, child), child, parent)
    else:
        _require_room(network, parent, [child])
        turned = _reversed(network, parent, child)
    source = network[child].sources.get(Subject(parent=parent))
    return set_source(turned, parent, source, parent=child) if source else turned


@reports_dropped_rules
def absorb_node(
    network: Network, name: str, job: Job | None = None, notify: Notify | None = None
) -> Network:
    """Remove a node, and keep the joint distribution of the rest. Its finding is retracted.

    Its children gain its parents, and arcs between themselves.
    """
    children = set(network.children[network[name].name])
    require_no_time(network, [name, *children], "Absorbing a node")
    require_chance(network, [name, *sorted(children)], "Absorbing a node")
    ordered = topological_order(network, with_descendants(network, [name]))
    if not children.issubset(ordered):
        raise ModelError(f"“{name}” lies on or above a cycle. Break that first.")
    # In this order, no other path leads from the node to the child whose turn it is.
    in_turn = [each for each in ordered if each in children]
    _require_room(network, name, in_turn)
    for done, child in enumerate(in_turn):
        if job:
            job.report("Absorbing the node", done, len(children))
        network = _reversed(network, name, child)
    return drop_nodes(network, [name])


def _require_room(network: Network, parent: str, children: list[str]) -> None:
    """Size the tables that reversing the arcs to these children in turn would make."""
    parents, variable = network[parent].parents, network[parent].variable
    families: list[Family] = []
    for child in children:
        parents = tuple(n for n in (*network[child].parents, *parents, child) if n != parent)
        families.append(family_of(network, parents))
        require_families_fit(network, [*families, (*families[-1], variable)], [parent, *children])


def _reversed(network: Network, parent: str, child: str) -> Network:
    above, below = network[parent], network[child]
    shared = family_of(network, [n for n in (*below.parents, *above.parents) if n != parent])
    prior = spread(sound_rows(above), above.parents, shared)
    given = spread(sound_rows(below), below.parents, (*shared, above.variable))
    marginal = rows_after(given, ParentRemoved(len(shared), prior.values))

    joint = (prior.values[..., None] * given.values).swapaxes(-1, -2)
    total = joint.sum(axis=-1, keepdims=True)
    before = spread(prior, tuple(each.name for each in shared), (*shared, below.variable))
    # A row that can never occur, or in which the child says nothing, keeps the parent's numbers.
    telling = (given.values != given.values[..., :1, :]).any(axis=-2)[..., None] & (total > 0)
    values = np.divide(joint, total, out=before.values.copy(), where=telling)
    origins = np.maximum(before.origins, marginal.origins[..., None] * telling[..., 0])
    # Each new row is made of both tables, and is no surer than the less sure of them.
    confidence = np.fmin(
        before.filled(before.confidence), marginal.filled(marginal.confidence)[..., None]
    )
    return network.replacing(
        [
            with_rows(below, (*shared, below.variable), marginal),
            with_rows(
                above,
                (*shared, below.variable, above.variable),
                replace(before, values=values, origins=origins, confidence=confidence),
            ),
        ]
    )
