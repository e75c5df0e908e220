"""The graph of any kind of model, for questions that the arcs alone can answer."""

from bneditor.inference.causal_graph import CausalGraph
from bneditor.inference.lowering import unrolled
from bneditor.model.decision_order import known_at
from bneditor.model.network import Network


class LoweredGraph:
    """A model's arcs, with any time unrolled and each decision joined to all that it knows.

    Its quantities, decisions and utilities stay, and what is said of it holds under any one policy.
    """

    def __init__(self, model: Network) -> None:
        self.lowered = unrolled(model)
        self.network = self.lowered.network
        self.parents = {node.name: node.parents for node in self.network.nodes}
        self.parents |= {d: tuple(known_at(self.network, d)) for d in self.network.decisions}
        self.children = CausalGraph(self.parents).children

    @classmethod
    def of(cls, model: "Network | LoweredGraph") -> "LoweredGraph":
        return model if isinstance(model, LoweredGraph) else cls(model)
