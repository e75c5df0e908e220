"""How much each row of a table counts, when rows must be averaged."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from bneditor.errors import ModelError, TooLarge
from bneditor.inference.decisions.problem import Problem
from bneditor.job import Job
from bneditor.model.changes import Floats
from bneditor.model.graph import reach
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.unrolling import first_slice
from bneditor.model.wording import quoted_list

if TYPE_CHECKING:
    from bneditor.inference.engine import Engine

Notify = Callable[[str], object]
"""Takes a sentence for the user."""


def tell(notify: Notify | None, notice: str) -> None:
    """With nobody to tell, Python warns."""
    if notify is None:
        warnings.warn(notice, stacklevel=4)
    else:
        notify(notice)


class Weigher:
    def __init__(self, network: Network, job: Job | None) -> None:
        self._network = network
        self._job = job
        self._known: dict[tuple[str, ...], Floats] = {}
        self._failures: dict[str, str] = {}
        self._evenly: dict[str, None] = {}
        """The decisions whose options had to be averaged over."""

    @cached_property
    def _engine(self) -> "Engine":
        from bneditor.inference.engine import Engine  # It loads numba, which many edits can spare.

        # Under the best policy, the rows of an option that is never taken would have no weights.
        return Engine(Problem.of(first_slice(self._network), None, None).under({}))

    def rows_of(self, child: Node, parent: str) -> Floats | None:
        """The probability of each row with no findings, or None if that can't be computed.

        A rule in pieces takes the parent's own probabilities instead.
        """
        self._evenly |= dict.fromkeys(self._decisions_above(parent, child))
        return self._joint(
            child, (parent,) if child.definition.pieces is not None else child.parents
        )

    def states_of(self, child: Node, parent: str) -> Floats | None:
        """The probabilities of a parent in an earlier slice, as they are at step 0."""
        return self._joint(child, (parent,))

    def _decisions_above(self, parent: str, child: Node) -> list[str]:
        """Those that move the parent, and that the child's rows won't tell apart."""
        network, kept = self._network, set(child.parents) - {parent}
        if not network.decisions:
            return []
        stops = {*network.decisions, *kept}
        above = reach([parent], lambda name: () if name in stops else network[name].parents)
        return [name for name in network.decisions if name in above and name not in kept]

    def _joint(self, child: Node, names: tuple[str, ...]) -> Floats | None:
        try:
            if names not in self._known:
                self._known[names] = self._engine.joint(names, job=self._job)
        except (ModelError, TooLarge) as error:
            self._failures[child.name] = str(error)
        return self._known.get(names)

    def report(self, notify: Notify | None) -> None:
        """Say which tables had to do without weights."""
        if self._evenly:
            decisions = quoted_list(list(self._evenly))
            tell(notify, f"In averaging the rows, all options of {decisions} counted alike.")
        if not self._failures:
            return
        notice = (
            f"The rows of {quoted_list(list(self._failures))} were averaged evenly, since their "
            f"probabilities couldn't be computed. {next(iter(self._failures.values()))}"
        )
        tell(notify, notice)
