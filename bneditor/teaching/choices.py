"""How the user steers a timeline."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from bneditor.teaching.lessons.registry import JUNCTION_TREE

ENGINE_ORDER = "engine"
DEFAULT_ORDER = "min-fill"
HEURISTICS = {
    "min-fill": "the number of fill-in edges that it needs",
    "min-degree": "its number of neighbours",
    "min-weight": "the cells of the table over it and its neighbours",
    "weighted-min-fill": "its fill-in edges, each counted as the product of its ends’ states",
}
"""What each scores a variable by. The lowest score goes next."""
SIMPLICIAL_FIRST = "simplicial-first"
"""A rule that only the engine's search uses."""
RULES = {
    **HEURISTICS,
    SIMPLICIAL_FIRST: "0 if it needs no fill-in edge, or else the cells of its clique",
}
ORDERS = (ENGINE_ORDER, *HEURISTICS)
HUGIN = "hugin"
SCHEMES = {HUGIN: "Hugin", "shafer-shenoy": "Shafer-Shenoy"}
"""The ways to propagate in the junction tree, with their titles."""


@dataclass(frozen=True)
class Choices:
    """Variables are given by name."""

    order: str = DEFAULT_ORDER
    """One of `ORDERS`."""
    first: tuple[str, ...] = ()
    """Eliminated by hand, before `order` goes on."""
    root: tuple[str, ...] = ()
    """Messages collect at the first clique that holds most of these, or else in the middle."""
    cutset: tuple[str, ...] = ()
    """Conditioned on first, where Pearl's messages meet loops."""
    query: str = ""
    """What a method is asked about. By default, the last node without a finding."""
    merges: int = 0
    """How many loops to remove, in a copy of the network, by the merges that the steps offer."""
    lesson: str = JUNCTION_TREE.name
    cause: str = ""
    """What the lesson on causes intervenes on."""
    seed: int = 0
    scheme: str = HUGIN
    """One of `SCHEMES`."""

    def among(self, names: Collection[str]) -> "Choices":
        """Without the variables that an edit has taken away."""
        return self.renamed(lambda name: name if name in names else "")

    def renamed(self, rename: Callable[[str], str]) -> "Choices":
        """With other names for the variables. Any that becomes "" is left out."""
        first, root, cutset = (
            tuple(filter(None, map(rename, chosen)))
            for chosen in (self.first, self.root, self.cutset)
        )
        return replace(
            self,
            first=first,
            root=root,
            cutset=cutset,
            query=rename(self.query),
            cause=rename(self.cause),
        )


def order_title(order: str) -> str:
    return (
        "Engine’s own"
        if order == ENGINE_ORDER
        else order.replace("weighted-", "weighted ").capitalize()
    )
