"""Decisions that lie in the past, since there is a finding on something that follows from them."""

from collections.abc import Mapping
from dataclasses import replace

from frozendict import frozendict

from bneditor.errors import ImpossibleEvidence
from bneditor.inference.decisions.expected_utility import START
from bneditor.inference.decisions.policy import Policy
from bneditor.inference.decisions.problem import Problem
from bneditor.inference.decisions.solution import Solution
from bneditor.inference.decisions.solver import Solver
from bneditor.inference.junction_tree import JunctionTree
from bneditor.job import Job
from bneditor.model.decision_order import schedule_of
from bneditor.model.graph import with_descendants


def solution_of(problem: Problem, memory_limit: int | None, job: Job) -> Solution:
    """Solve the decisions that are still open. Those in the past are taken as made."""
    while True:
        solver = Solver(problem, memory_limit)
        late = {name for name in problem.informative if solver.last_to_move(name) != START}
        if not late:
            return Solution(solver, job)
        past = solver.earliest_past(late)
        problem = replace(problem, made={**problem.made, **_made(solver, late, past, job)})


def _made(solver: Solver, late: set[str], past: list[str], job: Job) -> dict[str, Policy]:
    """The policies that were best before the `late` findings, of those that could lead to them."""
    problem, before = solver.problem, _before(solver, late)
    while True:
        best = before.fixed_policies | Solver(before, solver.memory_limit).best(job).policies
        # Policies that see each finding anyway need no solution for each, as along a timeline.
        for names in filter(None, (_seen_past(solver, late, before), past)):
            made = {name: best[name] for name in names}
            if _possible_options(solver, made, before, job) is not None:
                return made
        left = _possible_options(solver, {}, before, job)
        free = [name for name in past if len(before.options[name]) > 1]
        if left is None or not free:
            return made  # No policy leads to the findings, and the engine will name the clash.
        narrowed = {name: left[name] for name in past}
        if all(narrowed[name] == before.options[name] for name in past):
            # Each option fits alone, but not as the policies combine them.
            usual = int(made[free[0]].choices.flat[0])
            narrowed[free[0]] = [usual]
        before = replace(before, options={**problem.options, **before.options, **narrowed})


def _seen_past(solver: Solver, late: set[str], before: Problem) -> list[str]:
    """All the decisions in the past, if each finding is a state that the next decision sees."""
    problem, stages = solver.problem, {name: solver.last_to_move(name) + 1 for name in late}
    last = max(stages.values())
    is_seen = all(
        isinstance(problem.evidence[name], str) and solver.known_from.get(name, last) <= stage
        for name, stage in stages.items()
    )
    is_alike = not solver.is_limited and before.options == problem.options
    return solver.order[:last] if is_seen and is_alike and min(stages.values()) < last else []


def _before(solver: Solver, late: set[str]) -> Problem:
    """Without the `late` findings, or the options that were chosen on seeing them.

    An option that is ruled out was never there to choose, and stays out.
    """
    problem, diagram = solver.problem, solver.problem.diagram
    evidence = frozendict({n: each for n, each in problem.evidence.items() if n not in late})
    options = dict(problem.options)
    if not schedule_of(diagram, options).unordered:
        for name in with_descendants(diagram, late) & problem.chosen:
            if not solver.lies_above_a_finding(name):
                options[name] = list(range(len(diagram[name].states)))
    return replace(problem, evidence=evidence, options=options)


def _possible_options(
    solver: Solver, policies: Mapping[str, Policy], before: Problem, job: Job
) -> dict[str, list[int]] | None:
    """The options that fit all the findings, or None if the findings are impossible.

    Decisions follow `policies`, and any without one may take each option that `before` leaves.
    """
    problem = solver.problem
    policies = {**problem.fixed_policies, **problem.made, **policies}
    allowed = {
        name: [float(option in before.options[name]) for option in range(len(node.states))]
        for name, node in problem.diagram.items()
        if name in problem.options and name not in policies
    }
    tree = JunctionTree(problem.under(policies), solver.memory_limit)
    try:
        beliefs = tree.query({**problem.evidence, **allowed}, problem.do, allowed, job)
    except ImpossibleEvidence:
        return None
    return {name: [i for i, p in enumerate(beliefs.vector(name)) if p] for name in allowed}
