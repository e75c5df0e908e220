"""The lowering pass for decisions: each becomes a chance node that follows its best policy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import ImpossibleEvidence, TooLarge, Unsolvable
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
        self._errors: dict[Solution, float] = {}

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
        if solution and solution not in self._errors:
            self._errors = {solution: cut_off_error(solution, above, job)}
        return replace(
            above,
            utility_error=above.utility_error + (self._errors[solution] if solution else 0),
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


def joints_under(solution: Solution, job: Job) -> Callable[[Sequence[str]], Floats]:
    """Make what gives the joint posterior of some nodes, when the best policy is followed."""
    from bneditor.inference.junction_tree import JunctionTree  # It loads numba.

    plain = solution.network
    tree = cache(partial(JunctionTree, plain, solution.solver.memory_limit))
    return lambda names: tree().joint(names, plain.findings, plain.interventions, job)


def cut_off_error(solution: Solution, lowered: Lowered, job: Job) -> float:
    """Estimate the most that a policy loses by reading quantities in intervals.

    Its choice changes at an interval's end, where the best cut-off may be in the middle. With a
    regret that is linear there, that loses an eighth of the interval's chance times the rise.
    A sixth allows for uneven intervals.
    """
    if not lowered.error:
        return 0.0
    error, joint = 0.0, joints_under(solution, job)
    for decision in solution.solver.order:
        policy = solution.policies[decision]
        values, choices = policy.values, policy.choices[..., None]
        regrets = np.take_along_axis(values, choices, -1) - values
        for axis, name in enumerate(policy.parents):
            source = lowered.model.get(lowered.origin(name).name)
            if source and source.variable.is_quantity and np.diff(choices, axis=axis).any():
                with suppress(ImpossibleEvidence, TooLarge):
                    p = np.moveaxis(joint(policy.parents), axis, 0)
                    lost, chosen = np.moveaxis(regrets, axis, 0), np.moveaxis(choices, axis, 0)
                    rises = np.take_along_axis(lost[1:], chosen[:-1], -1)
                    rises += np.take_along_axis(lost[:-1], chosen[1:], -1)
                    error += float(np.nansum(rises[..., 0] * np.maximum(p[1:], p[:-1]))) / 6
    return error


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
