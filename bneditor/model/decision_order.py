"""The order in which an influence diagram's decisions are made, and what is known at each."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from bneditor.model.graph import reach, topological_order, with_ancestors
from bneditor.model.network import Network
from bneditor.model.variable import Kind

V = TypeVar("V", bound=Hashable)


class Schedule(NamedTuple):
    decisions: list[str]
    """The first to be made comes first. Any that lie on or below a cycle are left out."""
    known_from: dict[str, int]
    """For each node that is ever seen, the index of the first decision that knows it."""
    unordered: list[tuple[str, str]]
    """Decisions that remember, with no path from one to the next. There should be none."""


def schedule_of(network: Network, decisions: Collection[str]) -> Schedule:
    """Put decisions in order, and find what each would know if nothing were forgotten."""
    ordered = [name for name in topological_order(network, network) if name in decisions]
    found = Schedule(ordered, {}, [])
    visited: set[str] = set()
    for index, decision in enumerate(ordered):
        follows = index == 0
        # A path from the last decision to this one runs through none of that one's ancestors.
        fresh = [decision]
        visited.add(decision)
        for name in fresh:
            *parents, variable = network[name].cpd.family
            for parent in parents:
                follows = follows or parent.name == ordered[index - 1]
                if Kind.DECISION in (variable.kind, parent.kind):
                    found.known_from.setdefault(parent.name, index)
                if parent.name not in visited:
                    visited.add(parent.name)
                    fresh.append(parent.name)
        if not follows:
            found.unordered.append((ordered[index - 1], decision))
    if found.unordered:
        remembering = {name for name in ordered if network[name].remembers}
        if len(remembering) < len(ordered):
            left = schedule_of(network, remembering).unordered if len(remembering) > 1 else []
            return found._replace(unordered=left)
    return found


def unordered_text(first: str, second: str) -> str:
    return (
        f"It isn't clear whether “{first}” or “{second}” is decided first. "
        "Draw an arc from the earlier to the later, or let one know only its parents."
    )


def known_at(network: Network, decision: str) -> list[str]:
    """List a decision's parents and, if it remembers, the decisions above it with theirs."""
    known = list(network[decision].parents)
    if network[decision].remembers:
        above = with_ancestors(network, known)
        for earlier in filter(above.__contains__, network.decisions):
            known += *network[earlier].parents, earlier
    return [name for name in dict.fromkeys(known) if name != decision]


class Reduction(NamedTuple, Generic[V]):
    requisite: dict[V, list[V]]
    """For each decision, those of the nodes known to it that can matter."""
    extremal: list[V]
    """Decisions that can be solved one by one in this order, whatever the rest then do.

    If all can, the diagram is soluble.
    """


def minimal_reduction(
    parents: Mapping[V, Sequence[V]],
    decisions: Sequence[V],
    utilities: Collection[V],
    observed: Iterable[V] = (),
) -> Reduction[V]:
    """Remove the arcs into decisions that can't matter (Lauritzen and Nilsson, 2001).

    A decision's `parents` are all that it knows. `decisions` come in topological order, and
    `observed` nodes are known to them all.
    """
    parents, observed = dict(parents), set(observed)
    children: dict[V, set[V]] = {node: set() for node in parents}
    for child, own in parents.items():
        for parent in own:
            children[parent].add(child)
    left, extremal, changed = set(decisions), [], True
    while changed:
        changed = False
        for decision in filter(left.__contains__, reversed(decisions)):
            moved = [node for node in reach([decision], children.__getitem__) if node in utilities]
            seen = {decision, *parents[decision], *observed}
            visited, tables = _bayes_ball(parents, children, seen, moved)
            for parent in set(parents[decision]) - visited:
                children[parent].remove(decision)
                changed = True
            parents[decision] = [parent for parent in parents[decision] if parent in visited]
            if left.isdisjoint(tables):
                left.remove(decision)
                extremal.append(decision)
                changed = True
    return Reduction({decision: list(parents[decision]) for decision in decisions}, extremal)


def _bayes_ball(
    parents: Mapping[V, Sequence[V]], children: Mapping[V, set[V]], seen: set[V], starts: list[V]
) -> tuple[set[V], set[V]]:
    """The nodes d-connected to `starts`, and those whose tables matter (Shachter, 1998)."""
    tables: set[V] = set()
    passed_down: set[V] = set()
    visits = [(node, True) for node in starts]
    for node, from_child in visits:
        if from_child != (node in seen) and node not in tables:
            tables.add(node)
            visits += [(parent, True) for parent in parents[node]]
        if node not in seen and node not in passed_down:
            passed_down.add(node)
            visits += [(child, False) for child in children[node]]
    return {node for node, _ in visits}, tables
