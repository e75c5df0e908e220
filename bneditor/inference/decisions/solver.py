"""Backward induction (Shachter, 1986): from the last decision back, average and take the best.

The total utility is kept as separate terms. Each waits at the last decision that can move it.
Where that would need something that a decision has forgotten, single policy updating takes over.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import ModelError, Unsolvable
from bneditor.inference.decisions.expected_utility import START, Expectations, Scope, Term
from bneditor.inference.decisions.options import option_changes
from bneditor.inference.decisions.policy import Policy, as_good_as
from bneditor.inference.decisions.policy_updating import PolicyUpdater
from bneditor.inference.decisions.problem import Problem
from bneditor.job import Job
from bneditor.model.decision_order import known_at, schedule_of, unordered_text
from bneditor.model.edits import add_arc
from bneditor.model.family_changes import Family
from bneditor.model.graph import reach, with_ancestors


class Best(NamedTuple):
    expected_utility: float
    policies: dict[str, Policy]
    """Of the open decisions, in the order in which they are made."""


class Round(NamedTuple):
    """The terms that waited for one stage, their expectations there, and the choice made."""

    stage: int
    terms: list[Term]
    expected: list[Term]
    policy: Policy | None = None
    worth: Term | None = None


class Solver:
    """Raises `Unsolvable` where the diagram has an error that matters."""

    def __init__(self, problem: Problem, memory_limit: int | None) -> None:
        self.problem, self.memory_limit = problem, memory_limit
        self.order, self.known_from = _schedule(problem)
        """The open decisions, and the stage from which each node is known if none forgets."""
        self.is_limited = not all(problem.diagram[name].remembers for name in self.order)
        self._known = {d: known_at(problem.diagram, d) for d in self.order if self.is_limited}
        self._updater: PolicyUpdater | None = None
        self.expectations = expectations = Expectations(problem, self.known_from, memory_limit)
        self._index = index = expectations.network.index
        self._last = last = [START] * len(expectations.sizes)
        """For each variable, the stage of the last open decision that can move it."""
        for stage, name in enumerate(self.order):
            last[index[name]] = stage
        for variable in expectations.factors.ancestral_order.tolist():
            for parent in expectations.parents[variable]:
                last[variable] = max(last[variable], last[parent])
        self._terms = [self._term_of(name) for name in problem.diagram.utilities]

    def _term_of(self, name: str) -> Term:
        node = self.problem.diagram[name]
        values = node.table[..., 0]
        if not np.isfinite(values).all():
            raise Unsolvable(f"The diagram can't be solved, since “{name}” has an error.", name)
        scope = [self._index[parent] for parent in node.parents]
        return self.expectations.term(scope, values * self.problem.diagram.weight_of(name), (name,))

    def varied(self, **changes: Any) -> "Solver":
        return Solver(replace(self.problem, **changes), self.memory_limit)

    def seeing(self, name: str, decision: str | None) -> "Solver":
        """With a chance node first seen at another decision than the arcs say, or never."""
        if self.is_limited and decision is not None:
            return self.varied(diagram=add_arc(self.problem.diagram, name, decision))
        other = copy(self)
        vars(other).pop("by_induction", None)
        other._known = {d: [n for n in known if n != name] for d, known in self._known.items()}
        other._updater = None
        other.known_from = {each: stage for each, stage in self.known_from.items() if each != name}
        if decision is not None:
            other.known_from[name] = self.order.index(decision)
        other.expectations = self.expectations.knowing(other.known_from)
        return other

    def knows(self, decision: str, name: str) -> bool:
        if self.is_limited:
            return name in self._known[decision]
        return name in self.known_from and self.known_from[name] <= self.order.index(decision)

    def could_know(self, name: str) -> list[str]:
        """List the open decisions that a node doesn't follow from."""
        if not self.is_limited:
            return self.order[self.last_to_move(name) + 1 :]
        above = with_ancestors(self.problem.diagram, [name])
        return [decision for decision in self.order if decision not in above]

    def earliest_past(self, names: Iterable[str]) -> list[str]:
        """List the open decisions that must have been made before the first of these nodes."""
        if not self.is_limited:
            return self.order[: min(map(self.last_to_move, names)) + 1]
        pasts = []
        for name in names:
            above = reach([self._index[name]], self.expectations.parents.__getitem__)
            movers = [decision for decision in self.order if self._index[decision] in above]
            pasts.append(with_ancestors(self.problem.diagram, movers).intersection(self.order))
        first = set[str]().union(*(own for own in pasts if not any(p < own for p in pasts)))
        return [decision for decision in self.order if decision in first]

    def last_to_move(self, name: str) -> int:
        """The index in `order` of the last decision on which the node depends, or `START`."""
        return self._last[self._index[name]]

    def lies_above_a_finding(self, name: str) -> bool:
        return self.expectations.matters_from.get(self._index[name]) == START

    @cached_property
    def by_induction(self) -> bool:
        """Whether backward induction needs nothing that a decision has forgotten."""
        if not self.is_limited:
            return True
        waiting: dict[int, list[Scope]] = {}
        for term in self._terms:
            waiting.setdefault(self._stage_of(term.scope), []).append(term.scope)
        for stage, name in reversed(list(enumerate(self.order))):
            scopes = (self.expectations.scope_after(s, stage) for s in waiting.pop(stage, ()))
            needed = set[int]().union(*scopes) - {self._index[name]}
            if not needed.issubset(map(self._index.__getitem__, self._known[name])):
                return False
            waiting.setdefault(self._stage_of(needed), []).append(tuple(needed))
        return True

    @np.errstate(invalid="ignore", over="ignore", divide="ignore")
    def best(self, job: Job, options: Mapping[str, list[int]] | None = None) -> Best:
        """`options` leave the open decisions other ones than the problem does."""
        solve = self._by_induction if self.by_induction else self._by_updating
        total, policies = solve(options or self.problem.options, job)
        if math.isinf(total):
            raise ModelError("The utilities add up to more than a number can hold.")
        return Best(total + 0.0, {name: policies[name] for name in self.order})

    def _by_updating(self, options: Mapping[str, list[int]], job: Job) -> Best:
        index, diagram = self._index, self.problem.diagram
        if self._updater is None:
            known = {index[d]: [index[name] for name in own] for d, own in self._known.items()}
            self._updater = PolicyUpdater(self.expectations, self._terms, known, job)
        total, found = self._updater.best({index[d]: options[d] for d in self.order}, job)
        policies = {}
        for name in self.order:
            scope, choices, values, is_local = found[index[name]]
            policies[name] = Policy(
                self._family(scope), choices, values, diagram.utilities, is_local
            )
        return Best(total, policies)

    def _by_induction(self, options: Mapping[str, list[int]], job: Job) -> Best:
        policies = {}
        for each in self.rounds(options, job):
            if each.policy:
                policies[each.policy.decision] = each.policy
        return Best(sum(float(term.values) for term in each.expected), policies)

    def rounds(self, options: Mapping[str, list[int]], job: Job) -> Iterator[Round]:
        """Trace backward induction: a round for each open decision from the last, then `START`."""
        waiting: dict[int, list[Term]] = {}
        for term in self._terms:
            waiting.setdefault(self._stage_of(term.scope), []).append(term)
        for stage, name in reversed(list(enumerate(self.order))):
            job.check()
            terms = waiting.pop(stage, [])
            expected = self.expectations.all_expected(terms, stage, job)
            policy, worth = self._decide(name, expected, options[name])
            if terms:
                waiting.setdefault(self._stage_of(worth.scope), []).append(worth)
            yield Round(stage, terms, expected, policy, worth)
        terms = waiting.get(START, [])
        yield Round(START, terms, self.expectations.all_expected(terms, START, job))

    @np.errstate(invalid="ignore")
    def utilities(self, job: Job) -> dict[str, float]:
        """The expectation of each, times its weight, once no decision is open."""
        expected = self.expectations.all_expected(self._terms, START, job)
        return {term.utilities[0]: float(term.values) for term in expected}

    def option_changes(self, options: Mapping[str, list[int]], job: Job) -> dict[str, Floats]:
        """Give what fixing each option of each open decision adds, if one sweep can tell."""
        stages = [(self._index[name], options[name]) for name in self.order]
        sweep = partial(option_changes, self.expectations, self._terms, stages, self._stage_of)
        found = self.by_induction and sweep(job)
        return {name: found[self._index[name]] for name in self.order} if found else {}

    def _stage_of(self, scope: Iterable[int]) -> int:
        return max([self._last[variable] for variable in scope], default=START)

    def _family(self, scope: Scope) -> Family:
        names, diagram = self.expectations.factors.names, self.problem.diagram
        return tuple([diagram[names[variable]].variable for variable in scope])

    def _decide(self, name: str, terms: list[Term], options: list[int]) -> tuple[Policy, Term]:
        """The policy, and what the terms are worth under it."""
        decision, sizes = self._index[name], self.expectations.sizes
        given = tuple(sorted({v for term in terms for v in term.scope} - {decision}))
        scope = (*given, decision)
        self.expectations.require_room(scope)
        values = np.zeros([sizes[variable] for variable in scope])
        for term in terms:
            values += term.aligned(scope)
        if len(options) < sizes[decision]:
            values[..., np.setdiff1d(range(sizes[decision]), options)] = np.nan
        worth = np.fmax.reduce(values, axis=-1)
        choices = as_good_as(values, worth).argmax(axis=-1)
        # A case that can't occur is never weighed, but must not spread its NaN.
        if (impossible := np.isnan(worth)).any():
            worth, choices = (
                np.where(impossible, 0, worth),
                np.where(impossible, options[0], choices),
            )
        family = self._family(scope)
        utilities = tuple(chain.from_iterable([term.utilities for term in terms]))
        return Policy(family, np.asarray(choices), values, utilities), Term(given, worth, utilities)


def _schedule(problem: Problem) -> tuple[list[str], dict[str, int]]:
    """The open decisions in order, and the stage from which each node is known."""
    undecided = problem.open
    order, known_from, unordered = schedule_of(problem.diagram, undecided)
    if len(order) < len(undecided):
        name = min(undecided.difference(order))
        raise Unsolvable(
            f"The diagram can't be solved: arcs form a cycle at or above “{name}”.", name
        )
    if unordered:
        raise Unsolvable(unordered_text(*unordered[0]), unordered[0][1])
    return order, known_from | {name: stage for stage, name in enumerate(order)}
