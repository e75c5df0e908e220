"""What the arcs alone say about independence: d-separation and the Markov blanket (Pearl, 1988).

`given` names the observed nodes. Without it, the network's own findings and interventions count:
a likelihood acts as an observed child of its node, and an intervention cuts the incoming arcs.
Findings on the nodes that are asked about are left aside. In a dynamic network a name means that
node at the step on show, and the answers name nodes as in "Rain [3]".
"""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import islice, pairwise
from typing import NamedTuple

from bneditor.analysis.graph.lowered_graph import LoweredGraph
from bneditor.errors import ModelError
from bneditor.inference.causal_graph import CausalGraph, Visit
from bneditor.model.findings import Readings, likelihoods
from bneditor.model.graph import path_back, reach
from bneditor.model.network import Network

MAX_TRAILS = 20
_SEARCH_BUDGET = 2_000_000


class ConnectionType(StrEnum):
    SERIAL = "serial"
    DIVERGING = "diverging"
    CONVERGING = "converging"


class Connection(NamedTuple):
    """How a trail passes through one node."""

    name: str
    kind: ConnectionType
    open: bool
    reason: str


class Trail(NamedTuple):
    """A path that may run with the arcs or against them."""

    names: tuple[str, ...]
    forward: tuple[bool, ...]
    """For each step, whether it runs with its arc."""
    connections: tuple[Connection, ...]
    to_findings: tuple[tuple[str, ...], ...] = ()
    """From each converging node that a descendant's finding opens, down to that finding."""

    @property
    def open(self) -> bool:
        return all(connection.open for connection in self.connections)

    @property
    def arcs(self) -> list[tuple[str, str]]:
        steps = zip(pairwise(self.names), self.forward, strict=True)
        return [(a, b) if forward else (b, a) for (a, b), forward in steps]

    def __str__(self) -> str:
        steps = zip(self.forward, self.names[1:], strict=True)
        return self.names[0] + "".join(f" {'→' if on else '←'} {name}" for on, name in steps)


def d_separated(
    network: Network | LoweredGraph, first: str, second: str, given: Iterable[str] | None = None
) -> bool:
    """Tell whether every trail between two nodes is blocked."""
    search = _BayesBall(network, given, first, second)
    return not search.shortest_open_path(*search.asked)


def influenced_by(
    network: Network | LoweredGraph, name: str, given: Iterable[str] | None = None
) -> set[str]:
    """Find the unobserved nodes whose beliefs a finding on `name` could move."""
    search = _BayesBall(network, given, name)
    return (
        {reached for reached, _ in search.walk(*search.asked)} - search.observed - {*search.asked}
    )


def markov_blanket(network: Network | LoweredGraph, name: str) -> set[str]:
    """Find the node's parents, its children, and their other parents."""
    graph = LoweredGraph.of(network)
    name = graph.lowered.name(name)
    parents, children = graph.parents[name], graph.children[name]
    return {*parents, *children}.union(*(graph.parents[child] for child in children)) - {name}


def trails(
    network: Network | LoweredGraph,
    first: str,
    second: str,
    given: Iterable[str] | None = None,
    limit: int = MAX_TRAILS,
) -> list[Trail]:
    """Find the `limit` shortest trails, the open ones first. If any is open, one of these is.

    Nodes that lie far apart in a network of hundreds or more may get fewer.
    """
    return _shortest_trails(_BayesBall(network, given, first, second), limit)


def back_door_trails(
    network: Network | LoweredGraph, cause: str, effect: str, given: Iterable[str] = ()
) -> list[Trail]:
    """Find the shortest of the `trails` that start with an arc into the cause."""
    return _shortest_trails(_BayesBall(network, given, cause, effect, back_doors=True), MAX_TRAILS)


def _shortest_trails(search: "_BayesBall", limit: int) -> list[Trail]:
    import networkx as nx  # It is slow to import, and the window opens without it.

    first, second = search.asked
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from([first, second])
    graph.add_edges_from(
        (parent, name) for name in search.graph.parents for parent in search.parents(name)
    )
    if not nx.has_path(graph, first, second):
        return []
    # Each further path costs a search of the graph for each step of the last.
    steps = nx.shortest_path_length(graph, first, second) * graph.number_of_edges()
    count = min(limit, max(int(_SEARCH_BUDGET // steps), 1))
    paths = list(islice(nx.shortest_simple_paths(graph, first, second), count))
    found = [search.trail(path) for path in paths]
    if not any(trail.open for trail in found) and (
        path := search.shortest_open_path(first, second)
    ):
        found[-1:] = [search.trail(path)]
    return sorted(found, key=lambda trail: not trail.open)


class _BayesBall:
    """The search for open trails. With `back_doors`, no arc leaves the first node."""

    def __init__(
        self,
        model: Network | LoweredGraph,
        given: Iterable[str] | None,
        *asked: str,
        back_doors: bool = False,
    ) -> None:
        self.graph = graph = LoweredGraph.of(model)
        self.asked = [graph.lowered.name(name) for name in asked]
        if len(set(self.asked)) < len(asked):
            raise ModelError("Choose two different nodes.")
        network, self._cut = graph.network, set[str]()
        if given is None:
            certain = {name for name in network.findings if _is_certain(network, name)}
            # Choosing an option is an intervention, and says nothing of the decision's parents.
            self._cut = {*network.interventions, *certain.intersection(network.decisions)}
            observed, informed = self._cut | certain, set(network.findings) - {*network.decisions}
        else:
            names = [given] if isinstance(given, str) else given
            observed = informed = set(map(graph.lowered.name, names))
        self.observed = observed.difference(self.asked)
        self._informed = informed.difference(self.asked)
        self._arcs = CausalGraph(graph.parents).cut(self._cut, self.asked[:back_doors])
        self._above_findings = reach(sorted(self._informed), self.parents)

    def parents(self, name: str) -> Sequence[str]:
        return self._arcs.parents[name]

    def walk(self, start: str) -> dict[Visit, Visit | None]:
        return self._arcs.walk(start, self.observed, self._above_findings)

    def shortest_open_path(self, first: str, second: str) -> list[str]:
        came_from = self.walk(first)
        end = next((visit for visit in came_from if visit[0] == second), None)
        return [name for name, _ in reversed(path_back(came_from, end))] if end else []

    def trail(self, path: list[str]) -> Trail:
        forward = tuple(a in self.parents(b) for a, b in pairwise(path))
        turns = zip(path[1:], pairwise(forward), strict=False)
        connections = tuple(self._connection(name, *turn) for name, turn in turns)
        opened = (c.name for c in connections if c.open and c.kind is ConnectionType.CONVERGING)
        descents = (tuple(path_back(self._above_findings, name)) for name in opened)
        return Trail(tuple(path), forward, connections, tuple(way for way in descents if way[1:]))

    def _connection(self, name: str, enters: bool, leaves: bool) -> Connection:
        if enters == leaves or leaves:
            kind = ConnectionType.SERIAL if enters == leaves else ConnectionType.DIVERGING
            if name in self.observed:
                reason = "an intervention sets it" if name in self._cut else "it is observed"
                return Connection(name, kind, False, reason)
            reason = "its finding leaves it uncertain" if name in self._informed else "not observed"
            return Connection(name, kind, True, reason)
        if name not in self._above_findings:
            return Connection(
                name, ConnectionType.CONVERGING, False, "no finding on it or below it"
            )
        below = path_back(self._above_findings, name)[-1]
        reason = "it has a finding" if below == name else f"{below}, below it, has a finding"
        return Connection(name, ConnectionType.CONVERGING, True, reason)


def _is_certain(network: Network, name: str) -> bool:
    """A likelihood that leaves one state is as good as an observation. A range is not."""
    node, finding = network[name], network.findings[name]
    if isinstance(finding, Readings) or (node.is_computed and node.variable.bounds):
        return isinstance(finding, float)
    return sum(weight > 0 for weight in likelihoods(node.variable, finding)) == 1
