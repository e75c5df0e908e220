"""Lowering: passes that turn any kind of model into a plain discrete network and a map of names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

from bneditor.arrays import Floats
from bneditor.errors import UnknownNode, Unsolvable
from bneditor.job import Job
from bneditor.model.graph import with_ancestors
from bneditor.model.network import Network
from bneditor.model.unrolling import copy_names, unrolled_nodes, unrolled_scenario
from bneditor.model.variable import Timing

if TYPE_CHECKING:
    from bneditor.inference.decisions.solution import Solution


class Origin(NamedTuple):
    """The model's node that a lowered one stands for."""

    name: str
    step: int | None = None
    """None for a node that exists only once."""


@dataclass(frozen=True)
class Lowered:
    """A model with a question, and the network that stands for both."""

    model: Network
    """As the user drew it. It holds the findings and interventions that were asked about."""
    network: Network
    """After all passes it is plain: discrete chance nodes alone. It holds the same evidence."""
    copies: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The names at each step, of the model's nodes that repeat. The others keep their names."""
    solution: "Solution | None" = None
    """The best policy, which the decisions of `network` follow."""
    unsolved: Unsolvable | None = None
    """Why there is no best policy. The open decisions then have errors for tables."""
    open_decisions: frozenset[str] = frozenset()
    """The nodes of `network` whose policy other findings or other numbers could change."""
    owners: Mapping[str, str] = field(default_factory=dict)
    """For each hidden node of `network`, such as a quantity's cells, the one it is a part of."""
    error: float = 0.0
    """How far answers from `network` may be from the model's, in the sense of `Beliefs.error`."""
    utility_error: float = 0.0
    """How far an expected utility may be from the model's, in units of utility."""
    settled: bool = True
    deviations: Mapping[str, Floats] = field(default_factory=dict)
    """For each utility on grids, its standard deviation about each of its table's entries."""

    def name(self, name: str, step: int | None = None) -> str:
        """Give the lowered name of a model's node, at `step` or the one on show.

        A name that is lowered already, such as "Rain [3]", stays.
        """
        if name in self.copies:
            return self.copies[name][self.model.shown_step if step is None else step]
        if name not in self.model and name not in self.origins and name not in self.owners:
            raise UnknownNode(name)
        return name

    def names(self, names: Iterable[str]) -> list[str]:
        """As `name`, for nodes that must have states."""
        listed = [names] if isinstance(names, str) else list(names)
        for name in listed:
            self.model[self.origin(name).name].variable.require_states()
        return [self.name(name) for name in listed]

    @cached_property
    def origins(self) -> Mapping[str, Origin]:
        return {
            copy: Origin(name, step)
            for name, copies in self.copies.items()
            for step, copy in enumerate(copies)
        }

    def origin(self, name: str) -> Origin:
        name = self.owners.get(name, name)
        return self.origins.get(name) or Origin(name)

    def step_of(self, name: str) -> int:
        """Give the step at which a lowered node's finding becomes known."""
        origin = self.origin(name)
        is_last = self.model[origin.name].variable.timing is Timing.LAST_STEP
        return self.model.steps - 1 if is_last else origin.step or 0

    def blame(self, cause: str) -> str:
        """Give the model's node that has the error, for a lowered node that withholds beliefs."""
        if self.unsolved and cause in self.open_decisions:
            cause = self.unsolved.node
        return self.origin(cause).name

    def require_policy_for(self, names: Iterable[str]) -> None:
        """Raise if these lowered nodes depend on a decision that has no best policy."""
        if self.unsolved and self.open_decision_above(names):
            raise self.unsolved

    def open_decision_above(self, names: Iterable[str]) -> str | None:
        """Find an open decision that can move any of these lowered nodes."""
        above = with_ancestors(self.network, names) if self.open_decisions else set()
        return min(above & self.open_decisions, default=None)


class Pass(Protocol):
    """Removes one feature of a model. It may keep work from one question to the next."""

    @staticmethod
    def applies(network: Network) -> bool: ...

    def __call__(self, above: Lowered, memory_limit: int | None, job: Job) -> Lowered: ...


class Unroll:
    """Removes time, by laying the steps side by side."""

    def __init__(self) -> None:
        self._last: tuple[Network, Network] | None = None

    @staticmethod
    def applies(network: Network) -> bool:
        return network.is_dynamic

    def __call__(self, above: Lowered, memory_limit: int | None, job: Job) -> Lowered:
        dynamic, (old, plain) = above.network, self._last or (Network(), Network())
        is_same = old.nodes is dynamic.nodes and old.criteria == dynamic.criteria
        if not is_same or old.steps != dynamic.steps:
            job.report("Unrolling")
            nodes = unrolled_nodes(dynamic, dynamic.steps)
            if old.has_tables_of(dynamic) and old.steps == dynamic.steps:
                # The very same CPDs let the junction tree stay.
                nodes = tuple(
                    replace(a, cpd=b.cpd) for a, b in zip(nodes, plain.nodes, strict=True)
                )
            plain = Network(nodes, dynamic.name, criteria=dynamic.criteria)
            self._last = dynamic, plain
        entered = unrolled_scenario(dynamic, dynamic.entered, dynamic.steps)
        copies = copy_names(dynamic, dynamic.steps)
        return replace(above, network=plain.entering(entered), copies=copies)


def unrolled(model: Network, job: Job | None = None) -> Lowered:
    """Lower a model's time alone. Its quantities, decisions and utilities stay."""
    lowered = Lowered(model, model)
    return Unroll()(lowered, None, job or Job()) if Unroll.applies(model) else lowered
