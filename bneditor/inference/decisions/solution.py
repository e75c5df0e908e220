"""A solved diagram: the best policy, and what it is worth."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from bneditor.errors import ModelError, TooLarge, Unsolvable
from bneditor.inference.decisions.policy import Policy
from bneditor.job import Job
from bneditor.model.network import Network

if TYPE_CHECKING:
    from bneditor.inference.decisions.solver import Solver

_FEW_FIXED = 4


class Solution:
    """`options` and `utilities` are worked out when they are first read, or by `prepare`."""

    def __init__(self, solver: Solver, job: Job) -> None:
        self.solver, problem = solver, solver.problem
        self.diagram = problem.diagram
        self.expected_utility, best = solver.best(job)
        """Of the total or, with an attitude to risk, of the utility function of the total."""
        if attitude := self.diagram.risk_attitude:
            words, certain = ("total, as a certainty equivalent",), attitude.certainty_equivalents
            best = {
                name: replace(each, values=certain(each.values), utilities=words)
                if each.utilities
                else each
                for name, each in best.items()
            }
        self.policies: Mapping[str, Policy] = {**problem.fixed_policies, **problem.made, **best}
        self.made = tuple(problem.made)
        """The decisions that are taken as made, since a finding follows from them."""
        self._options: dict[str, Mapping[str, float]] = {}
        self._sweeps: set[bool] = set()
        """For each sweep that has been tried, whether it took in the fixed decisions."""
        self._utilities: Mapping[str, float] | None = None

    @property
    def made_text(self) -> str:
        return " ".join(
            f"A finding follows from “{name}”, so that is taken as made, by its best policy."
            for name in self.made[-1:]
        )

    @property
    def is_local(self) -> bool:
        """Whether limited memory leaves the policies only locally best."""
        return any(policy.is_local for policy in self.policies.values())

    @property
    def local_text(self) -> str:
        return self.is_local * (
            "With limited memory there are too many policies to try, so this one is only locally "
            "best: no decision can do better alone, but several together might."
        )

    @property
    def caveats(self) -> str:
        return f"{self.made_text} {self.local_text}".strip()

    @cached_property
    def network(self) -> Network:
        """The plain network in which each decision is a chance node that acts by its policy.

        It holds the findings and interventions on the other nodes.
        """
        return self.solver.problem.under(self.policies)

    @property
    def options(self) -> Mapping[str, Mapping[str, float]]:
        """The expected utility if a decision is fixed at an option, and the others adapt.

        A decision that a finding follows from has no options left, and is left out.
        """
        self._weigh(self.diagram.decisions, Job())
        found = {name: self.options_of(name) for name in self.diagram.decisions}
        return {name: options for name, options in found.items() if options is not None}

    def options_of(self, decision: str, job: Job | None = None) -> Mapping[str, float] | None:
        if not self._has_options(decision):
            return None
        self._weigh([decision], job or Job())
        if decision not in self._options:
            states = enumerate(self.diagram[decision].states)
            self._options[decision] = {s: self._worth(decision, i, job or Job()) for i, s in states}
        return self._options[decision]

    @property
    def utilities(self) -> Mapping[str, float]:
        """The expectation of each utility node, times its weight, in its criterion's unit."""
        return self._utilities_within(Job())

    def by_criterion(self, job: Job | None = None) -> dict[str, float]:
        """Give the expected amount of each criterion, in its own unit, under the best policy."""
        amounts = {criterion.name: 0.0 for criterion in self.diagram.used_criteria}
        for name, amount in self._utilities_within(job or Job()).items():
            if (criterion := self.diagram[name].criterion) in amounts:
                amounts[criterion] += amount
        return amounts

    @property
    def expected_total(self) -> float:
        """The mean of the total, whatever the attitude to risk."""
        if not self.diagram.risk_attitude:
            return self.expected_utility
        amounts = self.by_criterion().items()
        return sum(self.diagram.criterion(name).factor * amount for name, amount in amounts)

    @property
    def certainty_equivalent(self) -> float:
        """The sure total that is as good as the best policy."""
        return self.certain(self.expected_utility)

    def certain(self, expected_utility: float) -> float:
        """Give the certainty equivalent of an expected utility, such as an option's."""
        if not (attitude := self.diagram.risk_attitude):
            return expected_utility
        return float(attitude.certainty_equivalents(np.array(expected_utility)))

    @property
    def measure(self) -> str:
        """What `certain` gives, in words."""
        if self.diagram.risk_attitude:
            return "certainty equivalent"
        return "expected net benefit" if self.diagram.used_criteria[1:] else "expected utility"

    def options_by_criterion(
        self, decision: str, job: Job | None = None
    ) -> dict[str, dict[str, float]]:
        """As `by_criterion`, for each option if it is always taken and other decisions adapt."""
        states = self.diagram[decision].states
        return {s: self.taking(decision, s, job).by_criterion(job) for s in states}

    def taking(self, decision: str, option: str, job: Job | None = None) -> Solution:
        """Solve again with a decision fixed at an option."""
        if decision not in self.diagram.decisions:
            raise ModelError(f"“{decision}” is no decision.")
        if not self._has_options(decision):
            raise ModelError(f"A finding follows from “{decision}”, so it has no options left.")
        index = self.diagram[decision].variable.index(option)
        return self.varied(job or Job(), options={**self.solver.problem.options, decision: [index]})

    def varied(self, job: Job, **changes: Any) -> Solution:
        """With some fields of the problem changed. Decisions that are made stay as they are."""
        return Solution(self.solver.varied(**changes), job)

    def prepare(self, decisions: Sequence[str], job: Job) -> None:
        """Work out these decisions' options, and the utilities, so that reading them is quick."""
        self._weigh(decisions, job)
        for done, name in enumerate(decisions):
            job.report("Weighing the options", done, len(decisions))
            self.options_of(name, job)
        self._utilities_within(job)

    def _utilities_within(self, job: Job) -> Mapping[str, float]:
        if self._utilities is None:
            bare = self.diagram.neutral
            bare = replace(bare, criteria=()) if bare.criteria else bare
            self._utilities = self.solver.varied(made=self.policies, diagram=bare).utilities(job)
        return self._utilities

    def _has_options(self, decision: str) -> bool:
        return not (
            decision in self.solver.problem.made or self.solver.lies_above_a_finding(decision)
        )

    def _weigh(self, decisions: Sequence[str], job: Job) -> None:
        """Find all the options' values that one sweep gives. Others take a solution each."""
        if self.diagram.risk_attitude:
            return  # Its utilities can differ by more digits than a sum of changes keeps.
        solver, options = self.solver, self.solver.problem.options
        wanted = [
            name for name in decisions if name not in self._options and self._has_options(name)
        ]
        fixed = [name for name in wanted if len(options[name]) == 1]
        opens = len(fixed) > _FEW_FIXED
        if opens in self._sweeps or not (opens or len(fixed) < len(wanted)):
            return
        with suppress(TooLarge, Unsolvable):
            if opens:
                every = {name: [*range(len(self.diagram[name].states))] for name in fixed}
                solver = solver.varied(options={**options, **every})
            for name, changes in solver.option_changes(options, job).items():
                values = (self.expected_utility + changes).tolist()
                self._options[name] = dict(zip(self.diagram[name].states, values, strict=True))
        self._sweeps.add(opens)

    def _worth(self, decision: str, option: int, job: Job) -> float:
        solver, options = self.solver, {**self.solver.problem.options, decision: [option]}
        if decision not in solver.order:
            solver = solver.varied(options=options)
        return solver.best(job, options).expected_utility

    def __repr__(self) -> str:
        return f"<Solution with the expected utility {self.expected_utility:g}>"
