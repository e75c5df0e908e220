"""What a decision tree shows. `drawing/tree_chart.py` lays it out."""

from collections.abc import Container, Iterator
from typing import NamedTuple

Route = tuple[int, ...]
"""The index of the branch taken at each fork from the root."""


class Branch(NamedTuple):
    """An option or an outcome, with all that follows from it. The root has no label."""

    value: float
    """The expected total utility from here on. At a leaf it is the payoff."""
    branches: tuple["Branch", ...] = ()
    node: str = ""
    state: str = ""
    probability: float | None = None
    """Given all that comes before it. An option has none."""
    is_best: bool = False

    @property
    def label(self) -> str:
        return f"{self.node} = {self.state}" if self.node else "Start"

    @property
    def is_option(self) -> bool:
        return bool(self.node) and self.probability is None

    def walk(
        self, folded: Container[Route] = (), at: Route = ()
    ) -> Iterator[tuple[Route, "Branch"]]:
        """Yield this branch and then those after it, but for any within a `folded` one."""
        yield at, self
        for index, branch in enumerate(() if at in folded else self.branches):
            yield from branch.walk(folded, (*at, index))
