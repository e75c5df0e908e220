"""Keeps a diagram's meaning between programs whose decisions remember and those whose don't."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bneditor.errors import TooLarge
from bneditor.model.decision_order import known_at, minimal_reduction, schedule_of
from bneditor.model.edits import add_arc
from bneditor.model.graph import topological_order
from bneditor.model.network import Network
from bneditor.text import quoted_list

Memory = Mapping[str, Sequence[str]]

_TWO_READINGS = "The diagram can be read in two ways."


def with_memory(network: Network, remembers: bool) -> Network:
    """Make every decision remember, or see only its parents."""
    return network.replacing(replace(network[d], remembers=remembers) for d in network.decisions)


def read_memory(network: Network, program: str, forgets: bool | None) -> tuple[Network, list[str]]:
    """Settle what the decisions know in a diagram of a program that has limited memory.

    If `forgets` is None, they forget only where that matters. Also returns the notices.
    """
    if len(network.decisions) < 2:
        return network, []
    if schedule_of(network, network.decisions).unordered:
        return with_memory(network, False), []  # It has no other reading.
    memory = _remembered(network)
    if forgets or (forgets is None and memory):
        network = with_memory(network, False)
        reading = f"As in {program}, a decision sees only its parents. If nothing is forgotten,"
    else:
        reading = f"In {program} a decision sees only its parents. Here, as in the older program "
        reading += "that saved the file, nothing is forgotten:"
    return network, [f"{_TWO_READINGS} {reading} {_text(memory)}."] if memory else []


def has_other_reading(network: Network) -> bool:
    """Whether its file left open what its decisions remember, and that matters."""
    return any(notice.startswith(_TWO_READINGS) for notice in network.source.notices)


def with_memory_arcs(network: Network, program: str) -> tuple[Network, list[str]]:
    """Draw the arcs that give the same solution with limited memory. Also returns the notices."""
    if not (memory := _remembered(network)):
        return network, []
    informed, notice = network, f"In {program} a decision sees only its parents"
    try:
        for decision, names in memory.items():
            for name in names:
                informed = add_arc(informed, name, decision)
    except TooLarge:
        return network, [
            f"{notice}, and arcs from all that it would remember make its table too large. "
            "Its policies may differ from ours, and its expected utility may be lower."
        ]
    return informed, [f"{notice}, so arcs are added by which {_text(memory)}."]


def memory_losses(network: Network, program: str) -> list[str]:
    """Say what changes in a program whose decisions forget nothing."""
    if all(network[name].remembers for name in network.decisions):
        return []
    there, notice = with_memory(network, True), f"{program} has no limited memory"
    if unordered := schedule_of(there, there.decisions).unordered:
        return [f"{notice}, and needs an order for {quoted_list(unordered[0])}, which have none."]
    gained = {
        decision: unknown
        for decision, names in _remembered(there).items()
        if (unknown := [name for name in names if name not in known_at(network, decision)])
    }
    if not gained:
        return []
    return [f"{notice}, so there {_text(gained)}. Its expected utility may be higher than ours."]


def _remembered(network: Network) -> dict[str, list[str]]:
    """For each decision, the nodes that it needs to know and knows only by not forgetting."""
    order = topological_order(network, network) if network.decisions[1:] else []
    if len(order) < len(network):
        return {}
    known = {name: known_at(network, name) for name in network.decisions}
    parents = {node.name: known.get(node.name, node.parents) for node in network.nodes}
    decisions = [name for name in order if name in known]
    requisite = minimal_reduction(parents, decisions, set(network.utilities)).requisite
    return {
        decision: unseen
        for decision, names in requisite.items()
        if (unseen := [name for name in names if name not in network[decision].parents])
    }


def _text(memory: Memory) -> str:
    """Such as: “Evening” also knows “Coin”."""
    parts = [f"“{name}” also knows {quoted_list(known)}" for name, known in memory.items()]
    return "; ".join(parts[:3]) + ("; and so on" if parts[3:] else "")
