"""Parts of a network to look at on their own. Arcs from earlier slices count as arcs."""

import re
from collections import Counter
from collections.abc import Iterable

from bneditor.errors import ModelError
from bneditor.model.graph import reach
from bneditor.model.network import Network
from bneditor.model.variable import unused_name

_LEAST_GROUP = 3


def neighbourhood(network: Network, names: str | Iterable[str], depth: int = 1) -> set[str]:
    """Find these nodes, and all that lie within `depth` arcs of them, in either direction."""
    if depth < 0:
        raise ModelError("The depth of a neighbourhood can't be negative.")
    return set(_distances(network, network.checked_names(names), depth))


def ancestors(network: Network, names: str | Iterable[str]) -> set[str]:
    """Find these nodes and their ancestors."""
    return set(reach(network.checked_names(names), lambda name: network[name].predecessors))


def descendants(network: Network, names: str | Iterable[str]) -> set[str]:
    """Find these nodes and their descendants."""
    return set(reach(network.checked_names(names), network.successors.__getitem__))


def with_blankets(network: Network, names: Iterable[str]) -> set[str]:
    """Find these nodes, their children, and the parents of both."""
    heads = {h for name in network.checked_names(names) for h in (name, *network.successors[name])}
    return heads.union(*(network[head].predecessors for head in heads))


def paths_between(network: Network, first: str, second: str) -> set[str]:
    """Find two nodes and those on the directed paths between them.

    If there is no such path, it gives the nodes on the shortest paths that ignore direction.
    """
    found = descendants(network, first) & ancestors(network, second)
    found |= descendants(network, second) & ancestors(network, first)
    if not found:
        out, back = (_distances(network, [end], len(network)) for end in (first, second))
        found = {name for name in out if name in back and out[name] + back[name] == out[second]}
    return found | {first, second}


def hub(network: Network, names: Iterable[str], most: int = 1 << 30) -> str:
    """Return the node with the most arcs, of those that have no more than `most`."""

    def rank(name: str) -> int:
        arcs = len(network[name].parents) + len(network.children[name])
        return arcs if arcs <= most else -arcs

    return max(names, key=rank)


def suggest_groups(network: Network) -> dict[str, list[str]]:
    """Find closely linked sets among the nodes that are in no group, each under a title.

    They are the communities of the Louvain method (Blondel et al. 2008).
    """
    import networkx as nx  # It is slow to import, and few callers get here.

    graph: nx.Graph[int] = nx.Graph()
    graph.add_nodes_from(index for index, node in enumerate(network.nodes) if not node.group)
    for parent, child in (*network.arcs(), *(arc[:2] for arc in network.temporal_arcs)):
        if (tail := network.index[parent]) in graph and (head := network.index[child]) in graph:
            graph.add_edge(tail, head)
    found: dict[str, list[str]] = {}
    for community in nx.community.louvain_communities(graph, seed=0) if graph.edges else ():
        if _LEAST_GROUP <= len(community) < len(network):
            names = [network.nodes[index].name for index in sorted(community)]
            found[unused_name(_title(network, names), {*found, *network.members})] = names
    return found


def _title(network: Network, names: list[str]) -> str:
    """The stem that most of the captions share, or else that of the node with the most arcs."""
    words = [re.split("[_ ]+", network[name].caption) for name in names]
    stems = Counter(" ".join(each[:count]) for each in words for count in range(1, len(each)))
    if shared := [stem for stem, count in stems.items() if 2 * count > len(names) and stem[2:]]:
        return max(shared, key=len)
    return network[hub(network, names)].caption


def _distances(network: Network, starts: list[str], most: int) -> dict[str, int]:
    distances = dict.fromkeys(starts, 0)
    queue = list(distances)
    for name in queue:
        if distances[name] >= most:
            break
        for other in (*network[name].predecessors, *network.successors[name]):
            if other not in distances:
                distances[other] = distances[name] + 1
                queue.append(other)
    return distances
