"""What the engine answers with. None of it shares memory with the engine."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from frozendict import frozendict

from bneditor.arrays import Floats
from bneditor.errors import ModelError, UnknownNode, Withheld
from bneditor.inference.decisions.policy import Policy
from bneditor.inference.identifiability import Unidentified
from bneditor.inference.lowering import Lowered
from bneditor.inference.quantities.marginal import Marginal, Posteriors
from bneditor.model.evidence import Question, require_step
from bneditor.model.findings import Interventions
from bneditor.model.network import Network
from bneditor.model.variable import Variable
from bneditor.notebook import Pictured, data_frame

if TYPE_CHECKING:
    from bneditor.inference.decisions.solution import Solution

Layout = Mapping[str, tuple[tuple[str, ...], int]]
"""For each name, its states and where their numbers start in a flat list."""

FEW_EFFECTIVE_SAMPLES = 100


def layout_of(network: Network, names: Iterable[str]) -> Layout:
    index, nodes = network.index, network.nodes
    layout, start = {}, 0
    for name in names:
        states = nodes[index[name]].cpd.family[-1].states
        layout[name] = states, start
        start += len(states)
    return layout


class Beliefs(Mapping[str, Mapping[str, float]], Pictured):
    """Each node's probabilities by state, in state order.

    Reading a node in `withheld` raises `ModelError`. It is still listed among the keys.
    """

    __slots__ = ("__dict__", "_layout", "_log_evidence", "_values", "asked", "lowered", "withheld")
    exact = True
    settled = True
    """Whether `error` can be trusted."""
    method = "junction tree"
    error = 0.0
    """The largest error of any answer: relative to a quantity's `sd`, or to a probability."""
    quantities: Mapping[str, Marginal] = frozendict()
    """The marginals of the nodes that are quantities."""
    unidentified: Unidentified = frozendict()
    """The nodes whose beliefs under the interventions the cases that were learned from can't
    settle, each with the hidden nodes to blame. With any, the beliefs are not `exact`."""
    _is_solved = False

    def __init__(
        self,
        layout: Layout,
        values: list[float],
        log_evidence: float | None,
        withheld: Mapping[str, str],
    ) -> None:
        self._layout = layout
        self._values = values
        self._log_evidence = log_evidence
        self.withheld = withheld
        """For each node that has no belief, the node whose error is the cause."""
        self.asked: tuple[Network, Question, Interventions | None] | None = None
        """The network, evidence and interventions, where an `Engine` gave these beliefs."""
        self.lowered: Lowered | None = None
        """The plain network that they come from, where the model had to be lowered."""

    @property
    def solution(self) -> "Solution | None":
        """In an influence diagram, the best policy, under which the beliefs hold."""
        return self.lowered.solution if self.lowered else None

    @property
    def unsolved(self) -> str:
        """Why there is no best policy. The decisions and all below them are then `withheld`."""
        return str(self.lowered.unsolved or "") if self.lowered else ""

    def policy_of(self, decision: Variable) -> Policy | None:
        """Give the best policy of the model's decision at the step on show, if it has one."""
        lowered, name = self.lowered, decision.name
        if not (lowered and lowered.solution and name in lowered.model.decisions):
            return None
        policy = lowered.solution.policies[lowered.name(name)]
        fits = lowered.model[name].variable == decision
        return replace(policy, family=(*policy.family[:-1], decision)) if fits else None

    def lifted(self, lowered: Lowered, names: Iterable[str] | None = None) -> Self:
        """Give a lowered network's beliefs the model's names: `names`, or all that have states."""
        own = {name: lowered.name(name) for name in (lowered.model if names is None else names)}
        lifted = copy(self)
        lifted._layout = {name: self._layout[own[name]] for name in own if own[name] in self}
        lifted.withheld = {
            name: lowered.blame(self.withheld[own[name]])
            for name in own
            if own[name] in self.withheld
        }
        lifted.lowered = lowered
        return lifted

    def doubting(self, unidentified: Unidentified) -> Self:
        """Mark some beliefs as not identifiable, in place."""
        if unidentified and not self.unidentified:
            self.unidentified, self._is_solved = unidentified, self.settled
            self.exact = self.settled = False
            for name in unidentified.keys() & self.quantities.keys():
                self.quantities[name].settled = False
        return self

    def error_of(self, name: str) -> float:
        """Give the error of one node's belief, which is infinite where it can't be trusted."""
        is_sound = self.settled or (self._is_solved and name not in self.unidentified)
        return self.error if is_sound else math.inf

    def values_of(self, names: Iterable[str]) -> list[float]:
        """Give some nodes' probabilities end to end. Those of a withheld node mean nothing."""
        spans = map(self._layout.__getitem__, names)
        return [value for states, at in spans for value in self._values[at : at + len(states)]]

    @property
    def log_evidence(self) -> float:
        """The natural log of P(evidence). Raises `ModelError` if an error withholds it."""
        if self._log_evidence is None:
            raise ModelError("P(evidence) is withheld: a finding depends on a node with an error.")
        return self._log_evidence

    def vector(self, name: str) -> list[float]:
        """The node's probabilities alone, in state order."""
        return list(self[name].values())

    def to_frame(self) -> Any:
        """Give pandas a row for each state of each node. Withheld nodes are left out."""
        known = (name for name in self if name not in self.withheld)
        rows = [(name, *each) for name in known for each in self[name].items()]
        return data_frame(rows, columns=["Node", "State", "Probability"])

    def __getitem__(self, name: str) -> Mapping[str, float]:
        try:
            states, at = self._layout[name]
        except KeyError:
            raise UnknownNode(name) from None
        if name in self.withheld:
            raise Withheld(name, self.withheld[name])
        values = self._values
        # On a small network, reading the answer costs more than finding it, and a literal is
        # four times as quick as `zip`.
        if len(states) == 2:
            return {states[0]: values[at], states[1]: values[at + 1]}
        if len(states) == 3:
            return {states[0]: values[at], states[1]: values[at + 1], states[2]: values[at + 2]}
        return dict(zip(states, values[at : at + len(states)]))  # noqa: B905 (as is `strict`)

    def __contains__(self, name: object) -> bool:
        return name in self._layout

    def __iter__(self) -> Iterator[str]:
        return iter(self._layout)

    def __len__(self) -> int:
        return len(self._layout)

    def __repr__(self) -> str:
        shown = {name: None if name in self.withheld else self[name] for name in self}
        return f"{type(self).__name__}({shown})"


class Estimate(Beliefs):
    """Beliefs from importance sampling. They are approximate, and so is `log_evidence`."""

    __slots__ = ("effective_samples", "errors", "samples")
    exact = False
    method = "likelihood weighting"
    errors: Beliefs
    """The standard error of each probability."""
    samples: int
    effective_samples: float

    def lifted(self, lowered: Lowered, names: Iterable[str] | None = None) -> Self:
        lifted = super().lifted(lowered, names)
        lifted.errors = self.errors.lifted(lowered, names)
        return lifted

    @property
    def unreliable(self) -> bool:
        """So few samples carry the weight that even the errors can't be trusted."""
        return self.effective_samples < FEW_EFFECTIVE_SAMPLES


class QuantityBeliefs(Beliefs):
    """Beliefs about a model with quantities. That of a quantity is its `Marginal`."""

    def __init__(
        self, found: Posteriors, lowered: Lowered, names: Iterable[str], step: int | None = None
    ) -> None:
        """`names` are the model's, at `step` or the one on show. `found` has the lowered ones."""
        own = {name: lowered.name(name, step) for name in names}
        blamed = {n: lowered.blame(found.withheld[own[n]]) for n in own if own[n] in found.withheld}
        known = not math.isnan(found.log_evidence)
        super().__init__(
            dict.fromkeys(own, ((), 0)), [], found.log_evidence if known else None, blamed
        )
        self.lowered, self._own, self._found = lowered, own, found
        self.method, self.error = found.method, max(found.error, lowered.error)
        self.exact, self.settled = not self.error, found.settled and lowered.settled
        self._read: dict[str, Mapping[str, float]] = {}

    @cached_property
    def quantities(self) -> Mapping[str, Marginal]:  # type: ignore[override]
        found = ((name, self[name]) for name in self if name not in self.withheld)
        return {name: each for name, each in found if isinstance(each, Marginal)}

    def values_of(self, names: Iterable[str]) -> list[float]:
        return [
            value
            for name in names
            for value in (
                [0.0] * len(self._variable(name).states)
                if name in self.withheld
                else self.vector(name)
            )
        ]

    def _variable(self, name: str) -> Variable:
        assert self.lowered
        model = self.lowered.model
        index = model.index[name if name in model.index else self.lowered.origin(name).name]
        return model.nodes[index].cpd.family[-1]

    def __getitem__(self, name: str) -> Mapping[str, float]:
        if name not in self._read:
            if name not in self._own:
                raise UnknownNode(name)
            if name in self.withheld:
                raise Withheld(name, self.withheld[name])
            found, variable = self._found.marginals[self._own[name]], self._variable(name)
            self._read[name] = (
                found.shown_as(variable)
                if isinstance(found, Marginal)
                else dict(zip(variable.states, found.tolist(), strict=True))
            )
        return self._read[name]


class Explanation(NamedTuple):
    """The most probable states, and their probability given the evidence."""

    states: dict[str, str]
    probability: float
    log_probability: float
    """For large networks, where `probability` is too small for a float."""


@dataclass(frozen=True, eq=False)
class TemporalBeliefs:
    """The beliefs at every step. Past the last finding, both kinds are the prediction."""

    layout: Layout
    forward: Floats
    backward: Floats
    """Like `forward`, a row for each step, with the nodes' probabilities end to end."""
    log_evidence: float
    last_finding: int
    """The last step that has a finding, or -1."""
    withheld: Mapping[str, str]
    by_step: Sequence[Beliefs] = ()
    """In a model with quantities, the smoothed beliefs at each step, with their marginals."""

    @property
    def steps(self) -> int:
        return len(self.forward)

    def filtered(self, name: str) -> Floats:
        """A row for each step and a column for each state, given the findings up to that step."""
        if not self.can_filter(name):
            raise ModelError(
                f"“{name}” exists only once, and no later step depends on it directly. "
                "It has one belief, given all the findings: see `smoothed`."
            )
        return self.forward[:, self._columns(name)]

    def can_filter(self, name: str) -> bool:
        return not np.isnan(self.forward[0, self._span(name)[1]])

    def smoothed(self, name: str) -> Floats:
        """As `filtered`, but given the findings at all steps."""
        return self.backward[:, self._columns(name)]

    def at(self, step: int, targets: Iterable[str] | None = None) -> Beliefs:
        """All nodes or some at one step, given the findings at all steps."""
        require_step(step, self.steps)
        if self.by_step:
            return self.by_step[step]
        layout = self.layout if targets is None else {n: self._span(n) for n in targets}
        return Beliefs(layout, self.backward[step].tolist(), self.log_evidence, self.withheld)

    def _span(self, name: str) -> tuple[tuple[str, ...], int]:
        if name not in self.layout:
            raise UnknownNode(name)
        return self.layout[name]

    def _columns(self, name: str) -> slice:
        if name in self.withheld:
            raise Withheld(name, self.withheld[name])
        states, start = self._span(name)
        return slice(start, start + len(states))


class Path(NamedTuple):
    """The likeliest states at all steps together, and their probability given the findings."""

    states: dict[str, list[str]]
    probability: float
    log_probability: float
    """For long sequences, where `probability` is too small for a float."""
