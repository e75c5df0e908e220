"""The graph of any kind of model, for questions that the arcs alone can answer."""

from bneditor.inference.decisions.best_policy import FollowBestPolicy
from bneditor.inference.engine import PASSES
from bneditor.inference.lowering import Lowered
from bneditor.inference.quantities.discretisation import Discretise
from bneditor.job import Job
from bneditor.model.decision_order import known_at
from bneditor.model.network import Network


class LoweredGraph:
    """A model after every lowering pass but those that solve it.

    Its quantities, decisions and utilities stay, and what is said of it holds under any one policy.
    """

    def __init__(self, model: Network) -> None:
        lowered = Lowered(model, model)
        for kind in PASSES:
            if kind not in (Discretise, FollowBestPolicy) and kind.applies(model):
                lowered = kind()(lowered, None, Job())
        self.lowered, self.network = lowered, lowered.network
        self.parents = {node.name: node.parents for node in self.network.nodes}
        self.parents |= {d: tuple(known_at(self.network, d)) for d in self.network.decisions}
        self.children: dict[str, list[str]] = {name: [] for name in self.parents}
        for name, parents in self.parents.items():
            for parent in parents:
                self.children[parent].append(name)

    @classmethod
    def of(cls, model: "Network | LoweredGraph") -> "LoweredGraph":
        return model if isinstance(model, LoweredGraph) else cls(model)
