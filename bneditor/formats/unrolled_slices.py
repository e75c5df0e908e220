"""A dynamic network in our file: its first slices unrolled, which every program can read.

The nodes of step 0 are the network's own. Their copies at later steps hold the later tables.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bneditor.formats.records import UNFIT
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rules.formula.steps import SHIFTED, unshifted
from bneditor.model.time_edits import MAX_LAG
from bneditor.model.unrolling import copy_names, renamed, slice_copies
from bneditor.model.variable import Timing, unused_name

KEY = "slices"

Copies = Mapping[str, Sequence[str]]
"""For each node, the names of its copies from step 1 on, if it repeats."""


def with_copies(network: Network) -> tuple[Network, Copies]:
    """A network with no later tables, and as many slices as it takes to hold each of them."""
    if not network.temporal_arcs:
        return network, {}
    steps = 1 + max(lag for _, _, lag in network.temporal_arcs)
    names = {
        n: [n, *(unused_name(c, network) for c in each[1:])]
        for n, each in copy_names(network, steps).items()
    }
    slices = slice_copies(network, steps, lambda name, step: names[name][step], SHIFTED)
    bare = (
        Node(network.next_id + node.id, node.cpd, position=node.position)
        for nodes in slices[2:-1]
        for node in nodes
    )
    first = (replace(node, later=()) for node in network.nodes)
    return replace(network, nodes=(*first, *bare)), {n: names.get(n, [n])[1:] for n in network}


def folded(network: Network, copies: Copies, notices: list[str]) -> Network:
    """The reverse of `with_copies`, unless the copies no longer agree with each other."""
    try:
        return _folded(network, copies) if copies else network
    except UNFIT:
        notices.append(
            "The time slices were changed outside bneditor, and no longer repeat. "
            "The file is opened as the plain network that it holds."
        )
        return network


def _folded(network: Network, copies: Copies) -> Network:
    places = {
        copy: (name, step) for name in copies for step, copy in enumerate([name, *copies[name]])
    }
    (depth,) = {len(copies[name]) for name in copies if network[name].variable.repeats}
    count = len(copies) + depth * (len(copies) - len(network.unrepeated))
    if places.keys() != set(network) or len(places) != count or depth > MAX_LAG:
        raise ValueError("each node once expected")
    nodes = []
    for node in network.nodes:
        if node.name in copies:
            if not set(node.parents) <= copies.keys():
                raise ValueError("no arc from a later slice expected")
            for step, copy in enumerate(copies[node.name], 1):
                node = _with_table_of(network, node, network[copy], step, places)
            nodes.append(node)
    return replace(network, nodes=tuple(nodes))


def _with_table_of(
    network: Network, node: Node, copy: Node, step: int, places: Mapping[str, tuple[str, int]]
) -> Node:
    names = {}
    for member in copy.cpd.family:
        name, at = places[member.name]
        if at > step or replace(member, name=name) != network[name].variable:
            raise ValueError("the same states, and no arc from a later slice, expected")
        names[member] = network[name].variable.lagged((step - at) * member.repeats)
    cpd, before = renamed(unshifted(copy.cpd, step), names), node.cpds[-1]
    # Renaming respells a formula, as from 'yes' to "yes", and the copy has been through that.
    if cpd == renamed(before, {}):
        return node
    kept = {member for member in before.family if member.timing is not Timing.FIRST_STEP}
    # A table starts with the arcs that reach back to step 0, and keeps all others.
    if cpd.lag != step or kept != {m for m in cpd.family if m.lag < step}:
        raise ValueError("the same table expected")
    return replace(node, later=(*node.later, cpd))
