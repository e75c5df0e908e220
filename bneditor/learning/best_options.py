"""What each option of a decision is worth in each case."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import ImpossibleEvidence, ModelError
from bneditor.formats.cases.table import MISSING, Cases, Column
from bneditor.formats.cases.writer import number_column
from bneditor.inference.decisions.policy import TIE
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.learning.cases.decision_columns import chance_network
from bneditor.learning.cases.prepare import states_by_node
from bneditor.learning.numeric_cases import distinct_findings, values_of
from bneditor.model.cpd import CPD
from bneditor.model.graph import with_descendants
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Rows
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import Variable
from bneditor.notebook import data_frame
from bneditor.text import listed

Posteriors = Callable[[Cases, Job], tuple[Floats, Sequence[Floats]]]
"""Gives each case's log probability, and each target's posteriors."""

_MOST_REMEMBERED = 2**16
_APPROXIMATE = "The options' values are approximate."


class ByCase(ABC):
    """Predictions, which have a row for each case."""

    @abstractmethod
    def columns(self) -> list[Column]: ...

    def to_frame(self) -> Any:
        """Give pandas the columns that `predict_file` writes."""
        numbers = {c.name: c.row_numbers for c in self.columns() if c.declared is None}
        states = (c for c in self.columns() if c.name not in numbers)
        return data_frame(numbers | {c.name: np.array([*c.values, None])[c.codes] for c in states})


@dataclass(frozen=True)
class OptionPredictions(ByCase):
    target: str
    options: tuple[str, ...]
    values: Floats
    """A row for each case, with each option's expected utility or, where the diagram has an
    attitude to risk, its certainty equivalent. An impossible case has NaN."""
    log_evidence: Floats
    notices: tuple[str, ...] = ()

    @property
    def best(self) -> Column:
        """Each case's best option. Of equally good ones, it is the first."""
        most = self.values.max(axis=1, keepdims=True)
        ties = self.values >= most - TIE * np.abs(self.values).max(axis=1, keepdims=True)
        best = np.where(ties.any(axis=1), ties.argmax(axis=1), MISSING)
        return Column.of_states(Variable(f"Best {self.target}", self.options), best)

    def columns(self) -> list[Column]:
        names = [f"Value({self.target}={option})" for option in self.options]
        return [*map(number_column, names, self.values.T), self.best]


class OptionScorer:
    def __init__(
        self, diagram: Network, decision: str, scorer: Callable[[Network, list[str]], Posteriors]
    ) -> None:
        """`scorer` makes what gives the posteriors of some nodes of a plain network."""
        self._diagram, self._decision = diagram, diagram[decision].variable
        self._chance = chance_network(diagram)
        self._later = with_descendants(diagram, [decision])
        self._solved = lru_cache(_MOST_REMEMBERED)(self._solve)
        self._engine, self._job, self._doubts = Engine(diagram), Job(), dict[str, None]()
        self._posteriors: Posteriors | None = None
        utilities = [diagram[name] for name in diagram.utilities]
        is_plain = diagram.is_additive and not (diagram.decisions[1:] or diagram.computed)
        if utilities and is_plain and self._engine.query(Scenario()).solution:
            self._spans, network = [], self._chance
            for node in utilities:
                amounts = node.table * node.weight * diagram.criterion(node.criterion).factor
                self._spans.append((amounts.min(), amounts.max()))
                network = network.adding(_as_chance(node, amounts, network))
            self._posteriors = scorer(network, list(diagram.utilities))

    def score(self, cases: Cases, numbers: Mapping[str, Floats], job: Job) -> OptionPredictions:
        """What follows from the decision can't be known when it is made, and is left out."""
        decision, unknown = self._decision, [name for name in cases.names if name in self._later]
        later = listed(name for name in unknown if name != decision.name)
        notices = [f"“{decision.name}” comes before {later}, and is scored without."] * bool(later)
        known = [column for column in cases.columns if column.name not in unknown]
        if self._posteriors is None:
            logs, values = self._one_by_one(cases, unknown, numbers, job)
            notices += filter(None, self._doubts)
        else:
            values = np.zeros((len(cases), len(decision.states)))
            for option, worth in enumerate(values.T):
                taken = Column.of_states(decision, np.full(len(cases), option))
                logs, found = self._posteriors(replace(cases, columns=(*known, taken)), job)
                for (low, high), chances in zip(self._spans, found, strict=True):
                    worth += chances[:, 0] * high + chances[:, 1] * low
            logs = logs + np.log(len(decision.states))
        return OptionPredictions(decision.name, decision.states, values, logs, tuple(notices))

    def _one_by_one(
        self, cases: Cases, unknown: list[str], numbers: Mapping[str, Floats], job: Job
    ) -> tuple[Floats, Floats]:
        network, self._job = self._chance, job
        values = values_of(network, states_by_node(network, cases).T, numbers)
        values.states[:, [network.index[name] for name in unknown]] = MISSING
        distinct, inverse = distinct_findings(network, values, job)
        found = np.array([self._solved(tuple(findings.items())) for findings in distinct])
        found = found.reshape(-1, 1 + len(self._decision.states))[inverse]
        return found[:, 0], found[:, 1:]

    def _solve(self, findings: tuple[tuple[str, str | float], ...]) -> list[float]:
        """Give a case's log probability, and then each option's value."""
        name, options = self._decision.name, self._decision.states
        with suppress(ImpossibleEvidence):
            beliefs = self._engine.query(Scenario("", dict(findings)), None, [name], self._job)
            solution = beliefs.solution
            if solution is None or (worth := solution.options_of(name, self._job)) is None:
                raise ModelError(beliefs.unsolved or f"“{name}” has no options to compare.")
            self._doubts[solution.local_text or _APPROXIMATE * (not beliefs.exact)] = None
            return [beliefs.log_evidence, *(solution.certain(worth[each]) for each in options)]
        return [-np.inf, *[np.nan] * len(options)]


def _as_chance(utility: Node, amounts: Floats, network: Network) -> Node:
    """A node that is as likely to be high as the utility is high in its range (Cooper 1988).

    A lone decision's expected utilities are then posteriors, of which the engine gives millions.
    """
    high = (amounts[..., 0] - amounts.min()) / (np.ptp(amounts) or 1)
    parents = [network[name].variable for name in utility.parents]
    family = (*parents, Variable(utility.name, ("high", "low")))
    return Node(network.next_id, CPD(family, Rows.of(np.stack([high, 1 - high], axis=-1))))
