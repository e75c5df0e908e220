"""The graph alone, for networkx."""

from typing import TYPE_CHECKING

from bneditor.model.network import Network

if TYPE_CHECKING:
    import networkx


def to_networkx(network: Network) -> "networkx.DiGraph[str]":
    """Nodes have `kind`, `states`, `parents`, `title` and `position`.

    Each edge has `lags`: (0,) for an arc within a slice, and more for arcs from earlier slices.
    """
    import networkx

    graph: networkx.DiGraph[str] = networkx.DiGraph(name=network.name)
    for node in network.nodes:
        graph.add_node(
            node.name,
            kind=node.kind.value,
            states=node.states,
            parents=node.parents,
            title=node.title,
            position=node.position,
        )
    graph.add_edges_from(network.arcs(), lags=(0,))
    for parent, child, lag in network.temporal_arcs:
        lags = graph.get_edge_data(parent, child, {}).get("lags", ())
        graph.add_edge(parent, child, lags=(*lags, lag))
    return graph
