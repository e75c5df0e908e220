"""A solved diagram: the best policy, and what it is worth."""

from __future__ import annotations

from collections.abc import Container, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bneditor.inference.beliefs import Beliefs
from bneditor.inference.decisions.policy import Policy
from bneditor.inference.decisions.problem import Unsolvable
from bneditor.job import Job
from bneditor.model.findings import Evidence, Interventions
from bneditor.model.network import Network

if TYPE_CHECKING:
    from bneditor.inference.decisions.solver import Solver


class Solution:
    """`options` and `utilities` are worked out when they are first read, or by `complete`."""

    def __init__(self, solver: Solver, job: Job) -> None:
        self.solver, problem = solver, solver.problem
        self.diagram = problem.diagram
        self.expected_utility, best = solver.best(job)
        """Of all utilities together, each times its weight."""
        fixed = {
            name: Policy.always(self.diagram[name].variable, option)
            for name, option in problem.fixed.items()
        }
        self.policies: Mapping[str, Policy] = {**fixed, **problem.made, **best}
        self.made = tuple(problem.made)
        """The decisions that are taken as made, since a finding follows from them."""
        self._job = Job()

    @property
    def made_text(self) -> str:
        return " ".join(
            f"A finding follows from “{name}”, so that is taken as made, by its best policy."
            for name in self.made[-1:]
        )

    @cached_property
    def network(self) -> Network:
        """The plain network in which each decision is a chance node that acts by its policy.

        It holds the findings and interventions on the other nodes.
        """
        return self.solver.problem.under(self.policies)

    @cached_property
    def options(self) -> Mapping[str, Mapping[str, float]]:
        """The expected utility if a decision is fixed at an option, and the others adapt.

        A decision that a finding follows from has no options left, and is left out.
        """
        found = {}
        for done, name in enumerate(self.diagram.decisions):
            self._job.report("Weighing the options", done, len(self.policies))
            if name not in self.made and not self.solver.lies_above_a_finding(name):
                states = enumerate(self.diagram[name].states)
                found[name] = {state: self._worth(name, option) for option, state in states}
        return found

    @cached_property
    def utilities(self) -> Mapping[str, float]:
        """The expectation of each utility node, times its weight."""
        return self.solver.varied(made=self.policies).utilities(self._job)

    def varied(self, job: Job, **changes: Any) -> Solution:
        """With some fields of the problem changed. Decisions that are made stay as they are."""
        return Solution(self.solver.varied(**changes), job)

    def complete(self, job: Job) -> None:
        self._job = job
        try:
            _ = self.options, self.utilities
        finally:
            self._job = Job()

    def _worth(self, decision: str, option: int) -> float:
        solver, options = self.solver, {**self.solver.problem.options, decision: [option]}
        if decision not in solver.order:
            solver = solver.varied(options=options)
        return solver.best(self._job, options).expected_utility

    def __repr__(self) -> str:
        return f"<Solution with the expected utility {self.expected_utility:g}>"


class DiagramBeliefs(Beliefs):
    """Of the chance nodes and the decisions, under the best policy. Utilities have none."""

    __slots__ = ("solution", "unsolved")
    solution: Solution | None
    unsolved: str
    """Why there is no solution. The decisions and all below them are then `withheld`."""

    @classmethod
    def under(cls, plain: Beliefs, solution: Solution) -> DiagramBeliefs:
        beliefs = cls(plain._layout, plain._values, plain._log_evidence, plain.withheld)
        beliefs.solution, beliefs.unsolved = solution, ""
        return beliefs

    @classmethod
    def without_policy(
        cls, plain: Beliefs, error: Unsolvable, undecided: Container[str]
    ) -> DiagramBeliefs:
        blame = {
            n: error.node if cause in undecided else cause for n, cause in plain.withheld.items()
        }
        beliefs = cls(plain._layout, plain._values, plain._log_evidence, blame)
        beliefs.solution, beliefs.unsolved = None, str(error)
        return beliefs


def solve(
    diagram: Network,
    evidence: Evidence | None = None,
    do: Interventions | None = None,
    memory_limit: int | None = None,
    job: Job | None = None,
) -> Solution:
    """The best policy. A finding or an intervention on a decision fixes it.

    Raises `ModelError` if the diagram can't be solved, and otherwise what `Engine.query` does.
    """
    from bneditor.inference.decisions.engine import DiagramEngine  # It loads numba.

    return DiagramEngine(diagram, memory_limit).solve(evidence, do, job)
