"""A utility's expectation over what is unknown at a stage, from the few tables that matter."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, dropwhile, pairwise

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import TooLarge, Unsolvable
from bneditor.inference.compilation import Compilation
from bneditor.inference.decisions.problem import Problem
from bneditor.inference.factors import Factors, flatten
from bneditor.inference.observations import interventions_of, observations_of
from bneditor.inference.tree import Tree
from bneditor.inference.tree_plan import plan
from bneditor.job import Job
from bneditor.model.factor import Factor, sum_product
from bneditor.model.limits import MAX_TABLE_CELLS, table_fits

START = -1
"""The stage before the first decision, at which only the findings are known."""
NEVER = 1 << 62

_ONE_CLIQUE_CELLS, _ONE_CLIQUE_TABLES = 2_000, 16
_IN_TURN = 25
"""Up to this many times the cells, tables are multiplied one by one, still without a tree."""
_LEAST_SPLIT = 500
_LEAST_SHARING, _MOST_SHARED_CELLS, _FEW_TABLES = 12, 100_000, 5
_SAFE_FROM_UNDERFLOW = 1e-200

Scope = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Term(Factor[int]):
    """A part of the total utility."""

    utilities: tuple[str, ...] = ()
    """The nodes that have gone into it."""


class Expectations:
    """Variables are indices into `factors`. Those with a hard finding are in no scope."""

    def __init__(
        self, problem: Problem, known_from: Mapping[str, int], memory_limit: int | None
    ) -> None:
        self.network = network = problem.under(problem.made)
        self.factors = factors = Factors.of(network)
        self.sizes: list[int] = factors.sizes.tolist()
        self.memory_limit, index = memory_limit, network.index
        found = observations_of(network, {n: problem.evidence[n] for n in problem.informative})
        self.forced = interventions_of(network, problem.do)
        self.forced |= {index[name]: option for name, option in problem.fixed.items()}
        self._soft = {v: given for v, given in found.items() if isinstance(given, tuple)}
        self.hard = {v: 0 for v, size in enumerate(self.sizes) if size == 1}
        self.hard |= {
            v: given for v, given in found.items() if isinstance(given, int)
        } | self.forced
        starts, members = factors.scope_starts.tolist(), factors.scopes.tolist()
        self.parents: list[list[int]] = [
            [] if v in self.forced else members[starts[v] : starts[v + 1] - 1]
            for v in range(len(self.sizes))
        ]
        self.found = list(found)
        self._tables: dict[int, Term] = {}
        self._know(known_from)

    def knowing(self, known_from: Mapping[str, int]) -> "Expectations":
        """For the same tables, with the nodes seen at other stages."""
        other = copy(self)
        other._know(known_from)
        return other

    def _know(self, known_from: Mapping[str, int]) -> None:
        self._known_from = {self.network.index[name]: stage for name, stage in known_from.items()}
        self._children = defaultdict[int, list[int]](list)
        """Those that are known at some stage or have a descendant that is."""
        self.matters_from: dict[int, int] = {}
        """The first stage at which a variable or one of its descendants is known."""
        for variable in self.found:
            self._mark_ancestry(variable, START)
        for variable in sorted(self._known_from, key=self._known_from.__getitem__):
            self._mark_ancestry(variable, self._known_from[variable])
        self._conditionals: dict[tuple[Scope, int], Factor[int]] = {}

    def _mark_ancestry(self, start: int, stage: int) -> None:
        waiting = [start]
        for variable in waiting:
            if variable not in self.matters_from:
                self.matters_from[variable] = stage
                waiting += self.parents[variable]
                for parent in self.parents[variable]:
                    self._children[parent].append(variable)

    def term(self, scope: Sequence[int], values: Floats, utilities: tuple[str, ...] = ()) -> Term:
        """A table with the hard findings sliced out."""
        if not self.hard.keys().isdisjoint(scope):
            values = np.asarray(values[tuple(self.hard.get(v, slice(None)) for v in scope)])
        return Term(tuple([v for v in scope if v not in self.hard]), values, utilities)

    def unknown(self, scope: Scope, stage: int) -> Scope:
        return tuple([v for v in scope if self._known_from.get(v, NEVER) > stage])

    def all_expected(self, terms: Sequence[Term], stage: int, job: Job) -> list[Term]:
        """As `expected` for each. Many share one propagation, as a cohort's steps do."""
        if len(terms) >= _LEAST_SHARING:
            unknowns = dict.fromkeys(self.unknown(term.scope, stage) for term in terms)
            new = [each for each in unknowns if each and (each, stage) not in self._conditionals]
            whole = (each for each in new if not self._may_split(each))
            # Those that need only a few tables are quicker one by one.
            deep = dropwhile(lambda each: len(self._requisite(each, stage)[0]) < _FEW_TABLES, whole)
            self._share(list(deep), stage, job)
        return [self.expected(term, stage, job) for term in terms]

    def _share(self, unknowns: list[Scope], stage: int, job: Job) -> None:
        """Find all their conditionals at once, unless that needs much larger tables."""
        if len(unknowns) < _LEAST_SHARING:
            return
        tables, given = self._requisite(tuple({v: 0 for each in unknowns for v in each}), stage)
        if math.prod([self.sizes[variable] for variable in given]) <= _LEAST_SPLIT:
            wanted = [given + each for each in unknowns]
            with suppress(TooLarge):
                joints = self._joints(tables, wanted, job, _MOST_SHARED_CELLS * len(wanted))
                for unknown, joint in zip(unknowns, joints, strict=False):
                    self._conditionals[unknown, stage] = _given(given, unknown, joint)

    def expected(self, term: Term, stage: int, job: Job) -> Term:
        """Its expectation given all that is known at `stage`. NaN in a case that can't occur."""
        if not (unknown := self.unknown(term.scope, stage)):
            return term
        if addends := self._addends(term, unknown):
            first, second = (self.expected(each, stage, job) for each in addends)
            self.require_room(scope := tuple(dict.fromkeys(first.scope + second.scope)))
            return Term(scope, first.aligned(scope) + second.aligned(scope), term.utilities)
        chances = self.conditional(unknown, stage, job)
        given = chances.scope[: -len(unknown)]
        scope = (*given, *[v for v in term.scope if v not in unknown and v not in given])
        self.require_room(scope)
        values = sum_product([chances, term], scope).values
        return Term(scope, values, term.utilities)

    def scope_after(self, scope: Scope, stage: int) -> set[int]:
        """The variables that a term's expectation at `stage` depends on."""
        unknown = self.unknown(scope, stage)
        return {*scope, *self._requisite(unknown, stage)[1]}.difference(unknown)

    def _may_split(self, unknown: Scope) -> bool:
        return len(unknown) > 1 and math.prod([self.sizes[v] for v in unknown]) > _LEAST_SPLIT

    def _addends(self, term: Term, unknown: Scope) -> tuple[Term, Term] | None:
        """Split a large term that is a sum over its unknowns, whose joint is then not needed."""
        if not self._may_split(unknown):
            return None

        def without(whole: Term, left_out: Sequence[int]) -> Term:
            at = [self.sizes[v] // 2 if v in left_out else slice(None) for v in whole.scope]
            return Term(tuple([v for v in whole.scope if v not in left_out]), whole.values[*at])

        for variable in unknown:
            own, rest = (
                without(term, [v for v in unknown if v != variable]),
                without(term, [variable]),
            )
            own = Term(own.scope, own.values - without(own, [variable]).aligned(own.scope))
            parts = own.aligned(term.scope), rest.aligned(term.scope)
            rounding = 1e-13 * (np.abs(parts[0]) + np.abs(parts[1]) + np.abs(rest.values).mean())
            if (np.abs(term.values - parts[0] - parts[1]) <= rounding).all():
                return own, rest
        return None

    def require_room(self, scope: Scope) -> None:
        shape = [self.sizes[variable] for variable in scope]
        if not table_fits(shape):
            nodes = tuple([self.factors.names[variable] for variable in scope])
            raise TooLarge(
                f"Solving needs a table over {len(scope)} nodes, “{nodes[-1]}” among them, since "
                f"nothing seen is forgotten. The limit is {MAX_TABLE_CELLS:,} cells.",
                math.prod(shape),
                nodes,
            )

    def conditional(self, unknown: Scope, stage: int, job: Job) -> Factor[int]:
        """The distribution of `unknown`, given the known variables that bear on it."""
        if (unknown, stage) not in self._conditionals:
            tables, given = self._requisite(unknown, stage)
            if len(tables) == 1 and unknown[0] not in self._soft:
                found: Factor[int] = tables[unknown[0]]  # Its own CPT is the answer.
            else:
                self.require_room(given + unknown)
                found = _given(given, unknown, self._joint(tables, given + unknown, job))
            self._conditionals[unknown, stage] = found
        return self._conditionals[unknown, stage]

    def _requisite(self, unknown: Scope, stage: int) -> tuple[dict[int, Term], Scope]:
        """The tables that reach `unknown` without passing through a variable that is known."""
        tables: dict[int, Term] = {}
        hidden, met, given = list(unknown), set(unknown), list[int]()
        for variable in hidden:
            children = [c for c in self._children[variable] if self.matters_from[c] <= stage]
            for owner in (variable, *children):
                if owner not in tables:
                    tables[owner] = self._tables.get(owner) or self.table(owner)
                    for member in tables[owner].scope:
                        if member not in met:
                            met.add(member)
                            known = self._known_from.get(member, NEVER) <= stage
                            (given if known else hidden).append(member)
        return tables, tuple(given)

    def table(self, variable: int) -> Term:
        factors = self.factors
        if variable in factors.unsound:
            name = factors.names[factors.owner(variable)]
            raise Unsolvable(f"The diagram can't be solved, since “{name}” has an error.", name)
        scope = [*self.parents[variable], variable]
        flat = factors.tables[factors.table_starts[variable] : factors.table_starts[variable + 1]]
        table = flat.reshape([self.sizes[member] for member in scope])
        if weights := self._soft.get(variable):
            table = table * np.divide(weights, max(weights) or 1)
        return self._tables.setdefault(variable, self.term(scope, table))

    def _joint(self, tables: dict[int, Term], wanted: Scope, job: Job) -> Floats:
        """The product of the tables summed down to `wanted`, up to a constant."""
        variables = {member for table in tables.values() for member in table.scope}
        cells = math.prod([self.sizes[variable] for variable in variables])
        # So few cells are one clique, and a tree would cost more than it saves.
        if cells <= _IN_TURN * _ONE_CLIQUE_CELLS and len(tables) <= _ONE_CLIQUE_TABLES:
            parts = tables.values() if cells <= _ONE_CLIQUE_CELLS else self._in_turn(tables, wanted)
            joint = sum_product(parts, wanted).values
            if joint.max() > _SAFE_FROM_UNDERFLOW:
                return joint
        return self._joints(tables, [wanted], job)[0]

    def _in_turn(self, tables: dict[int, Term], wanted: Scope) -> list[Factor[int]]:
        """Multiply from the roots down, summing each variable out once no table is left for it."""
        ordered = [tables[owner] for owner in sorted(tables, key=self._ranks.__getitem__)]
        last = {v: index for index, table in enumerate(ordered) for v in table.scope}
        product: Factor[int] = ordered[0]
        for index, table in enumerate(ordered[1:-1], 1):
            scope = dict.fromkeys(product.scope + table.scope)
            kept = [v for v in scope if v in wanted or last[v] > index]
            product = sum_product([product, table], kept)
        return [product, *ordered[1:][-1:]]

    def _joints(
        self, tables: dict[int, Term], wanted: list[Scope], job: Job, most_cells: float = math.inf
    ) -> list[Floats]:
        """As `_joint` for each of `wanted`, from one junction tree of up to `most_cells`."""
        variables = {*tables, *(member for table in tables.values() for member in table.scope)}
        kept = sorted(variables, key=self._ranks.__getitem__)
        index = {variable: number for number, variable in enumerate(kept)}
        factors, asked = self._factors_of(index, tables), [[index[v] for v in w] for w in wanted]
        compilation = Compilation.of(factors, job, together=asked)
        if most_cells < math.inf and compilation.cells > most_cells:
            return []
        tree = Tree(compilation, plan(compilation, asked), factors, self.memory_limit, job)
        log_weight, posteriors = tree.propagate({}, job)
        flat = posteriors[factors.sizes.sum() :]
        flat = flat if log_weight > -math.inf else np.zeros_like(flat)
        shapes = [[self.sizes[variable] for variable in scope] for scope in wanted]
        spans = pairwise(accumulate(map(math.prod, shapes), initial=0))
        return [flat[a:b].reshape(shape) for (a, b), shape in zip(spans, shapes, strict=True)]

    @cached_property
    def _ranks(self) -> list[int]:
        return [*self.factors.ancestral_order.argsort().tolist()]

    def _factors_of(self, kept: dict[int, int], tables: dict[int, Term]) -> Factors:
        """A known variable whose own table doesn't matter gets a constant one."""
        sizes = [1 if variable in self.hard else self.sizes[variable] for variable in kept]
        scopes, numbers = [], []
        for variable, size in zip(kept, sizes, strict=True):
            table = tables.get(variable) or Term((variable,), np.ones(size))
            scopes.append([kept[member] for member in dict.fromkeys((*table.scope, variable))])
            numbers.append(table.values)
        return Factors(
            [self.factors.names[self.factors.owner(variable)] for variable in kept],
            [],
            np.array(sizes, np.int64),
            *flatten(scopes),
            np.array([0, *accumulate(values.size for values in numbers)], np.int64),
            np.concatenate(numbers, axis=None),
            (),
            np.arange(len(kept)),
        )


def _given(given: Scope, unknown: Scope, joint: Floats) -> Factor[int]:
    totals = joint.sum(axis=tuple(range(len(given), joint.ndim)), keepdims=True)
    return Factor(given + unknown, joint / totals)
