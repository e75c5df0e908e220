"""The lowering pass for decisions: each becomes a chance node that follows its best policy."""

from __future__ import annotations

from dataclasses import replace

from bneditor.errors import Unsolvable
from bneditor.inference.decisions.policy import Policy
from bneditor.inference.decisions.problem import Problem
from bneditor.inference.decisions.solution import Solution
from bneditor.inference.lowering import Lowered
from bneditor.job import Job
from bneditor.model.network import Network
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import Kind


class FollowBestPolicy:
    """Removes decisions and utilities. A decision that is fixed becomes an intervention."""

    def __init__(self) -> None:
        self._last: tuple[Problem, Solution | Unsolvable] | None = None

    @staticmethod
    def applies(network: Network) -> bool:
        return network.is_diagram

    def __call__(self, above: Lowered, memory_limit: int | None, job: Job) -> Lowered:
        problem, found = self.solved(above.network, memory_limit, job)
        solution, unsolved = (None, found) if isinstance(found, Unsolvable) else (found, None)
        policies = (
            solution.policies
            if solution
            else problem.fixed_policies
            | {name: Policy.always(problem.diagram[name].variable, None) for name in problem.open}
        )
        plain = problem.under(policies)
        forced = {name: policy.choose() for name, policy in problem.fixed_policies.items()}
        return replace(
            above,
            network=plain.entering(replace(plain.entered, interventions=problem.do | forced)),
            solution=solution,
            unsolved=unsolved,
            open_decisions=frozenset(problem.open),
        )

    def solved(
        self, diagram: Network, memory_limit: int | None, job: Job
    ) -> tuple[Problem, Solution | Unsolvable]:
        """Give a diagram's problem, with its solution or the reason why it has none."""
        from bneditor.inference.decisions.past import solution_of  # It loads numba.

        problem = Problem.of(diagram)
        if self._last is None or not self._last[0].says_the_same_as(problem):
            try:
                job.report("Solving")
                self._last = problem, solution_of(problem, memory_limit, job)
            except Unsolvable as error:
                self._last = problem, error
        return problem, self._last[1]


def following_policy(diagram: Network, lowered: Network) -> Network:
    """Give a diagram without its utilities, and with the decisions of its lowered network.

    Its quantities stay, and a policy reads them by the intervals that they were given.
    """
    nodes = [
        lowered[node.name] if node.kind is Kind.DECISION else node
        for node in diagram.nodes
        if node.kind is not Kind.UTILITY
    ]
    findings = {n: each for n, each in diagram.findings.items() if n not in diagram.decisions}
    forced = {n: to for n, to in diagram.interventions.items() if n not in diagram.decisions}
    return Network(tuple(nodes), diagram.name, "", Scenario("", findings, forced))
