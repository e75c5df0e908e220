"""One diagram solved for many values of its inputs at once.

A chance node is added whose states are the draws, and the varied tables and formulas depend on it.
Every decision sees it, so one run of the solver finds the best policy of each draw.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bneditor.analysis.inputs import Input, InputKind
from bneditor.analysis.query import Model, Query
from bneditor.arrays import Floats
from bneditor.errors import ImpossibleEvidence, ModelError, TooLarge
from bneditor.inference.decisions.policy import Policy
from bneditor.inference.decisions.problem import Problem
from bneditor.inference.decisions.solution import Solution
from bneditor.inference.engine import PASSES, Engine
from bneditor.inference.lowering import Lowered
from bneditor.job import Job
from bneditor.model.constants import users_of
from bneditor.model.cpd import CPD
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.graph import with_ancestors
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Health, Origin, Rows
from bneditor.model.rules import Formula
from bneditor.model.rules.formula.parser import MAX_LENGTH, written_name
from bneditor.model.submodels import tied_nodes
from bneditor.model.variable import Kind, Timing, Variable, unused_name
from bneditor.text import quoted_list

Columns = Mapping[Input, Floats]
"""Each input's value in each draw. NaN leaves it as it is."""
Policies = Mapping[str, Policy]

ROUNDING = 1e-11
"""Expected utilities that differ by less than this share of their size are equal."""
_CELLS_AT_ONCE = 2_000_000
_AT_ONCE, _IN_FORMULAS, _IN_QUANTITIES = 500, 125, 25


class InputVariations:
    """A solved diagram whose inputs are to be varied.

    A table that a template shares with its instances is one table, and varies in all of them.
    Decisions that lie in the past stay as they were made.
    """

    def __init__(
        self, model: Model, evidence: Question, do: Interventions | None, job: Job | None
    ) -> None:
        self.job = job or Job()
        self.query, self.solution = Query.undecided(model, evidence, do, job)
        self.model, self.problem = self.query.model, self.solution.solver.problem
        self.open = self.solution.solver.order
        if self.solution.is_local:
            raise ModelError("The policy is only locally best, so no threshold of it is certain.")
        diagram = self.problem.diagram
        ends = [*diagram.utilities, *diagram.decisions, *diagram.findings]
        self.bearing = set(map(self.query.source, with_ancestors(diagram, ends)))
        """The model's nodes that can matter to the decisions."""
        self.tied = {name: names for names in tied_nodes(self.model) for name in names}
        self.draw = unused_name("Draw·", {*self.model, *self.model.constants})

    @property
    def is_one_choice(self) -> bool:
        """Whether there is one decision and it sees nothing, so its options are all policies."""
        first, *others = self.open
        return not (others or self.problem.diagram[first].parents or self.problem.made)

    @cached_property
    def cut_offs(self) -> list[str]:
        """The open decisions that act on a quantity's number. Any change moves their policies."""
        numbers = {node.name for node in self.model.nodes if node.variable.is_quantity}
        read = {name: self.solution.policies[name].parents for name in self.open}
        return [name for name in read if numbers.intersection(map(self.query.source, read[name]))]

    @property
    def cut_offs_text(self) -> str:
        names = quoted_list(list(dict.fromkeys(map(self.query.source, self.cut_offs))))
        text = f" The cut-off of {names} moves with any input, and that doesn't count as a change."
        return text if self.cut_offs else ""

    def held(self, solution: Solution) -> Policies:
        """Give the policies whose change counts. The others adapt."""
        return {name: each for name, each in solution.policies.items() if name not in self.cut_offs}

    def options(self, decision: str | None = None) -> dict[str, Policies]:
        """Give a policy for each option of a decision, by default the first that is open."""
        name = self.open[0]
        if decision is not None:
            copies = (each for each in self.open if decision in (each, self.query.source(each)))
            if not (name := next(copies, "")):
                raise ModelError(f"“{decision}” is not a decision that is open.")
        variable = self.problem.diagram[name].variable
        left = self.problem.options[name]
        return {variable.states[n]: {name: Policy.always(variable, n)} for n in left}

    def solved_at(self, values: Mapping[Input, float | Floats]) -> tuple[Query, Solution]:
        """Solve with other values of some inputs."""
        model = self.varied({each: np.array([value]) for each, value in values.items()}, 1)
        engine = Engine(model, self.query.memory_limit)
        query, solution = Query.solved(engine, model.entered, None, self.job)
        if self.problem.made:
            solution = solution.varied(self.job, made=_fitted(self.problem.made, solution.diagram))
        return query, solution

    def shapes_quantities(self, each: Input) -> bool:
        """Whether it is a constant in a quantity, so that its values must share a grid."""
        users = users_of(self.model, each.name) if each.kind is InputKind.CONSTANT else ()
        return any(n in self.model.computed and n not in self.model.utilities for n in users)

    def at_once(self, each: Input) -> int:
        """How many of its values one diagram can hold."""
        if not self.solution.solver.by_induction:
            return 1  # The policies to compare would multiply.
        if each.in_table:
            cells = math.prod(each.cpd(self.model).shape) * self.model.steps
            return min(max(_CELLS_AT_ONCE // cells, 1), _AT_ONCE)
        if each.kind is not InputKind.CONSTANT:
            return 1 if self.model.joins_utilities else _IN_FORMULAS
        return _IN_QUANTITIES if self.shapes_quantities(each) else _IN_FORMULAS

    def lowered(self, model: Network) -> Network:
        """Run the passes on a varied model, but for the last, which would solve it."""
        base, typed = self.problem.diagram, self.model
        changed = [model[name] for name in typed if model[name] is not typed[name]]
        if typed.is_additive and all(
            node.kind is Kind.UTILITY and base.get(node.name) is typed[node.name]
            for node in changed
        ):
            # No pass touches these utilities, so the slow grids of any quantities can stay.
            diagram = replace(base.replacing(changed), criteria=model.criteria)
            if self.draw not in model:
                return diagram
            return diagram.adding(replace(model[self.draw], id=base.next_id))
        lowered = Lowered(model, model)
        for kind in (each for each in PASSES[:-1] if each.applies(model)):
            lowered = kind()(lowered, self.query.memory_limit, self.job)
        return lowered.network

    def varied(self, columns: Columns, count: int) -> Network:
        """Give the model with a node for the draws. A single draw needs none."""
        model, cells = self.model, dict[tuple[str, int], dict[Input, Floats]]()
        constants, factors = dict[str, Floats](), dict[str, Floats]()
        for each, values in columns.items():
            names = self.tied.get(each.name, [each.name])
            if each.in_table:
                for name in names:
                    cells.setdefault((name, each.step), {})[each] = values
                continue
            values = np.where(np.isnan(values), each.value(self.model), values)
            if each.kind is InputKind.CONSTANT and count > 1:
                constants[each.name] = values
                continue
            for name in names if each.kind is InputKind.WEIGHT else [each.name]:
                model = replace(each, name=name).set(model, 1.0 if count > 1 else float(values[0]))
            if each.kind is InputKind.WORTH:
                names = [n for n in model.utilities if model[n].criterion == each.name]
            if count > 1:
                factors |= {name: values * factors.get(name, 1.0) for name in names}
        timing = Timing.STATIC if self.query.copies else Timing.EVERY_STEP
        draw = Variable(self.draw, tuple(map(str, range(count))), timing=timing)
        changed = {*factors, *(name for name, _ in cells)}
        nodes = []
        for name in changed.union(*(users_of(model, each) for each in constants)):
            first, *later = (
                _varied(cpd, draw, cells.get((name, cpd.lag), {}), constants, factors.get(name))
                for cpd in model[name].cpds
            )
            nodes.append(replace(model[name], cpd=first, later=tuple(later)))
        model = model.replacing(nodes)
        if count == 1:
            return model
        return model.adding(Node(model.next_id, CPD((draw,), Rows.of(np.full(count, 1 / count)))))


def _varied(
    cpd: CPD,
    draw: Variable,
    cells: Columns,
    constants: Mapping[str, Floats],
    factors: Floats | None,
) -> CPD:
    """Give a CPD the draws as its first parent. `factors` multiply a utility."""
    rule, count = cpd.rule if isinstance(cpd.rule, Formula) else None, len(draw.states)
    stored = cpd.rows if cells or not rule else cpd.stored
    if stored is not None:
        values = np.repeat(stored.values[None], count, 0)
        origins = np.repeat(stored.origins[None], count, 0)
        for each, column in cells.items():
            row = each.cell if each.kind is InputKind.ROW else each.cell[:-1]
            given = np.flatnonzero(~np.isnan(column.reshape(count, -1)[:, 0]))
            at: tuple[Any, ...] = (given, *row)
            values[at], origins[at] = each.rows(stored.values[row], column[given]), Origin.TYPED
        if factors is not None:
            values *= factors.reshape(-1, *[1] * len(cpd.shape))
        stored = Rows(values, origins) if count > 1 else Rows(values[0], origins[0])
    if count == 1:
        return CPD(cpd.family, stored, rule)
    if rule is not None:

        def chosen(numbers: Floats) -> str:
            return f"Choose({written_name(draw.name)},{','.join(map(repr, numbers.tolist()))})"

        text = rule.text
        for token, name in reversed(rule.parsed(cpd.family)[0].constants):
            if name in constants:
                text = text[: token.start] + chosen(constants[name]) + text[token.end :]
        text = text if factors is None else f"({text}) * {chosen(factors)}"
        if len(text) > MAX_LENGTH:
            raise TooLarge("The draws don't fit in a formula.")
        rule = Formula(text, (tuple(range(count)), *rule.orders), rule.constants)
    return CPD((draw, *cpd.family), stored, rule)


class Worth(NamedTuple):
    """What a policy is worth in each draw. NaN where the model is in error at those values."""

    total: Floats
    """The expected utility or, with an attitude to risk, the certainty equivalent."""
    noise: Floats
    """How far rounding may have moved the total."""
    amounts: Mapping[str, Floats]
    """Of each criterion, in its own unit."""


class Batch:
    """The diagram at each of some draws."""

    def __init__(self, variations: InputVariations, columns: Columns, stage: str) -> None:
        self.variations, self.columns, self._stage = variations, columns, stage
        self.count = len(next(iter(columns.values())))
        self._known: dict[object, Worth] = {}
        base = variations.problem.diagram
        self._faulty = {node.name for node in base.nodes if node.cpd.has_errors}
        limits = np.full(self.count, _AT_ONCE)
        for each, values in columns.items():
            given = ~np.isnan(values.reshape(self.count, -1)[:, 0])
            limits[given] = np.minimum(limits[given], variations.at_once(each))
        self._parts: list[tuple[np.ndarray, Problem]] = []
        done = 0
        for limit in np.unique(limits):
            alike = np.flatnonzero(limits == limit)
            for draws in np.array_split(alike, math.ceil(len(alike) / limit)):
                variations.job.report(stage, done, self.count)
                self._parts += self._lowered(draws)
                done += len(draws)

    def _lowered(self, draws: np.ndarray) -> Iterator[tuple[np.ndarray, Problem]]:
        """Leave out the draws at which the model has an error, by halving if need be."""
        variations, draw, sound = self.variations, self.variations.draw, np.ones(len(draws), bool)
        columns = {n: v[draws] for n, v in self.columns.items() if not np.isnan(v[draws]).all()}
        try:
            diagram = variations.lowered(variations.varied(columns, len(draws)))
        except (ModelError, ImpossibleEvidence, TooLarge) as error:
            if isinstance(error, TooLarge) and len(draws) == 1:
                raise
            sound[:] = False
        else:
            for node in diagram.nodes:
                if node.kind is not Kind.DECISION and node.name not in self._faulty:
                    wrong = node.cpd.has_errors and node.cpd.health >= Health.BAD_SUM
                    by_draw = np.any(wrong) and node.parents[:1] == (draw,)
                    sound &= ~np.any(np.reshape(wrong, (len(draws) if by_draw else 1, -1)), axis=1)
            if sound.all():
                problem = Problem.of(_seeing(diagram, draw))
                yield draws, replace(problem, made=_fitted(variations.problem.made, diagram))
                return
        if len(draws) > 1:
            for part in [draws[sound]] if sound.any() else np.array_split(draws, 2):
                yield from self._lowered(part)

    def under(self, policies: Policies) -> Worth:
        """Follow these policies. Any other open decision does what is best in each draw."""
        own = {name: policies[name] for name in self.variations.open if name in policies}
        key = frozenset((name, p.parents, p.choices.tobytes()) for name, p in own.items())
        if key not in self._known:
            self._known[key] = self._worth(own)
        return self._known[key]

    @cached_property
    def best(self) -> Worth:
        """Follow the best policy of each draw."""
        if not self.variations.is_one_choice:
            return self.under({})
        totals, noises, _ = zip(*map(self.under, self.variations.options().values()), strict=True)
        return Worth(np.fmax.reduce(totals), np.fmax.reduce(noises), {})

    def regret(self, policies: Policies) -> Floats:
        """How much better each draw's best policy is than these, or 0 if only by rounding."""
        loss = self.best.total - self.under(policies).total
        return np.where(loss <= self.best.noise, 0.0, loss)

    def cover(
        self, most: int, kept: Callable[[Solution], Policies]
    ) -> list[tuple[Query, Solution]]:
        """Find up to `most` solutions, the present one first, so that each draw has its best.

        `kept` gives the policies of a solution that are followed in all draws.
        """
        variations = self.variations
        found = [(variations.query, variations.solution)]
        left = np.nan_to_num(self.regret(kept(variations.solution)))
        for _ in range(2 * most):
            if len(found) == most or not left.any():
                break
            worst = int(left.argmax())
            # At the very end of a range a case may be impossible, and the policy there arbitrary.
            given = {n: v for n, v in self.columns.items() if not np.isnan(v[worst]).any()}
            inside = {n: v[worst] + 1e-9 * (np.nanmean(v, 0) - v[worst]) for n, v in given.items()}
            found.append(variations.solved_at(inside))
            regret = np.fmin(left, self.regret(kept(found[-1][1])))
            if regret[worst] >= left[worst]:
                found.pop()  # On another grid, or from another start, the solver chose otherwise.
            left, regret[worst] = regret, 0
        return found

    def _worth(self, policies: Policies) -> Worth:
        from bneditor.inference.decisions.solver import Solver  # It loads numba.

        variations, job = self.variations, self.variations.job
        total, size = np.full((2, self.count), np.nan)
        amounts = {each.name: total.copy() for each in variations.model.used_criteria}
        for done, (draws, problem) in enumerate(self._parts):
            job.report(self._stage, done, len(self._parts))
            diagram, limit = problem.diagram, variations.query.memory_limit
            problem = replace(problem, made={**problem.made, **_fitted(policies, diagram)})
            if problem.open:
                best = Solver(problem, limit).best(job).policies
                problem = replace(problem, made={**problem.made, **best})
            found = _expectations(problem, variations.draw, limit, job)
            terms = [values * diagram.weight_of(name) for name, values in found.items()]
            total[draws], size[draws] = sum(terms), sum(map(np.abs, terms))
            if attitude := diagram.risk_attitude:
                total[draws] = attitude.certainty_equivalents(total[draws])
                size[draws] = np.abs(total[draws]) + abs(attitude.tolerance or attitude.span[1])
            for criterion, amount in amounts.items():
                own = (diagram[name] for name in found if diagram[name].criterion == criterion)
                amount[draws] = sum(found[node.name] * node.weight for node in own)
        return Worth(total, ROUNDING * size, amounts)


def _expectations(
    problem: Problem, draw: str, memory_limit: int | None, job: Job
) -> dict[str, Floats]:
    """Give each utility's expectation in each draw, once no decision is open."""
    from bneditor.inference.decisions.expected_utility import START, Expectations

    known = Expectations(problem, {draw: START} if draw in problem.diagram else {}, memory_limit)
    nodes, index = [problem.diagram[n] for n in problem.diagram.utilities], known.network.index
    terms = [known.term([index[p] for p in node.parents], node.table[..., 0]) for node in nodes]
    with np.errstate(invalid="ignore"):
        found = known.all_expected(terms, START, job)
    return {node.name: term.values for node, term in zip(nodes, found, strict=True)}


def _seeing(diagram: Network, draw: str) -> Network:
    if draw not in diagram:
        return diagram
    seen, decisions = diagram[draw].variable, (diagram[name] for name in diagram.decisions)
    return diagram.replacing(replace(n, cpd=CPD.blank((seen, *n.cpd.family))) for n in decisions)


def _fitted(policies: Policies, diagram: Network) -> dict[str, Policy]:
    """Carry policies over to a diagram in which the quantities that they see have other cells."""
    fitted = dict(policies)
    for name, policy in policies.items():
        family, choices = [diagram[each.name].variable for each in policy.family], policy.choices
        for axis, (old, new) in enumerate(zip(policy.family, family, strict=True)):
            if old.bounds and new.bounds and old.bounds != new.bounds:
                ends = np.clip(new.bounds, -1e300, 1e300)
                cells = np.searchsorted(old.bounds[1:-1], (ends[:-1] + ends[1:]) / 2, "right")
                choices = choices.take(cells, axis)
        if choices is not policy.choices:
            fitted[name] = replace(policy, family=tuple(family), choices=choices)
    return fitted
