"""A network with quantities as small steps, each of which is cheap to put on a grid.

A step is a table, or a formula whose only draws are branches of choices, and whose other branches
have at most two quantities. Long formulas are split, with hidden steps for their parts.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bneditor.arrays import Floats
from bneditor.inference.quantities.boxes import CHOICES, branches_of, is_draw, slots_of
from bneditor.inference.quantities.grid import Grid
from bneditor.inference.quantities.prior import Prior, prior_of
from bneditor.inference.quantities.thresholds import COMPARISONS, images, jumps, switches
from bneditor.model.rules.formula.distributions import COUNTS
from bneditor.model.rules.formula.expression import (
    Call,
    Number,
    Parent,
    Tree,
    call,
    is_random,
    value_of,
)

_MAX_ROWS = 40_000
"""The most combinations of parents that a formula is left with, at 64 cells for a quantity."""
_MAX_ENDS = 12
_SHIFTED = ("normal", "cauchy", "laplace", "logisticdist", "gumbel")
"""Distributions whose first parameter is their location."""
_OPPOSITE = {"min": "max", "max": "min"}
_WHOLE_DRAWS = frozenset(name.lower() for name in COUNTS)
_SIGNS = Grid(np.array([-np.inf, 0, np.inf]), np.zeros(1), values=np.array([-1.0, 1, 0, np.nan]))


@dataclass(eq=False)
class Step:
    owner: str
    """The node that it is, or is a part of."""
    parents: tuple[int, ...]
    grid: Grid
    """Where the prior is spread out, its edges are yet to be fitted."""
    prior: Prior
    tree: Tree | None = None
    table: Floats | None = None
    weights: Floats | None = None
    """The likelihood of each cell."""
    observed: list[tuple[Tree, Floats]] = field(default_factory=list)
    """Formulas, each with numbers found on it. Such a step is only a likelihood of its parents."""
    margin: float = 0.0
    """How near to the number found a formula without a draw must come."""
    thresholds: list[float] = field(default_factory=list)
    """Values at which a child or a finding needs an edge."""
    ends: list[float] = field(default_factory=list)
    """Values at which its own density may jump."""
    ties: bool = False
    """It compares two quantities of which one may be the other, so one cell counts as a tie."""


class Steps(list[Step]):
    """Each comes after its parents. In formulas, the slot of a parent is its index here."""

    def __init__(self, reach: float) -> None:
        super().__init__()
        self.reach = reach
        self.owner = ""
        """The node whose steps are being added."""
        self._parts: dict[Tree, Parent] = {}
        self._likelihoods: dict[tuple[int, ...], Step] = {}

    def start(self, owner: str, merged: bool) -> None:
        """Go on to a node. Unless `merged`, its findings share no step with those before."""
        self.owner = owner
        if not merged:
            self._likelihoods.clear()

    def add_table(self, parents: Sequence[int], table: Floats) -> int:
        chances = table
        for parent in parents:
            chances = np.tensordot(self[parent].prior.chances, chances, 1)
        grid = Grid(values=np.arange(table.shape[-1], dtype=float))
        prior = Prior.of_states(chances / chances.sum())
        return self._add(Step(self.owner, tuple(parents), grid, prior, table=table))

    def add_quantity(self, tree: Tree) -> int:
        """Add a formula that has been `split`."""
        parents = slots_of(tree)
        prior = self.prior(tree)
        step = Step(self.owner, parents, prior.grid, prior, tree)
        ends = [prior.ends]
        for slot in self._spread(tree) if prior.is_spread else ():
            above = self[slot]
            marks = np.array([*above.ends, *above.thresholds])
            ends.append(images(tree, marks, slot, self.priors(tree)))
        distinct = np.unique(np.concatenate(ends))
        step.ends = distinct[np.isfinite(distinct)].tolist() if len(distinct) <= _MAX_ENDS else []
        return self._add(step)

    def add_states(self, tree: Tree, cuts: Sequence[float], order: Sequence[int] = ()) -> int:
        """Add the state in which a split formula's value lies. A value on a cut goes up."""
        count = len(cuts) + 1
        grid = Grid(
            np.array([-np.inf, *cuts, np.inf]),
            values=np.arange(count, dtype=float),
            states=np.array(order or range(count)),
        )
        self._mark_jumps(tree)
        prior = Prior.of_states(np.full(count, 1 / count))
        return self._add(Step(self.owner, slots_of(tree), grid, prior, tree))

    def observe(self, tree: Tree, values: Floats) -> None:
        """Add the likelihood of numbers found on independent draws of a formula."""
        count = len(self)
        own = self.split(tree, observed=True)
        drawn = all(map(is_draw, branches_of(own)))
        # Each reading has its own draws, and a margin of its own.
        apart = len(self) > count or any(slots_of(b) for b in branches_of(own) if not is_draw(b))
        for index, some in enumerate(values[:, None] if apart else [values]):
            own = self.split(tree, observed=True) if index else own
            parents = slots_of(own)
            if drawn and parents in self._likelihoods:
                self._mark_jumps(own)
                self._likelihoods[parents].observed.append((own, some))
                continue
            prior = Prior.of_states(np.ones(2) / 2)
            step = Step(
                self.owner, parents, Grid(values=prior.atoms), prior, observed=[(own, some)]
            )
            if drawn:
                self._mark_jumps(own)
                self._likelihoods[parents] = step
            else:
                found = self.prior(own)
                step.margin = _margin(found, float(some[0]))
                step.prior = replace(prior, passed=found.passed)
            self._add(step)

    def split(self, tree: Tree, observed: bool = False) -> Tree:
        """Give a formula that one step can hold, after adding steps for the parts that it can't."""
        if not isinstance(tree, Call):
            return tree
        tree = _shifted(tree)
        if tree.name in CHOICES:
            selector = self._plain(tree.arguments[0])
            selector = self.part(selector) if self._spread(selector)[1:] else selector
            if isinstance(selector, Number) and tree.name == "if" and selector.value in (0, 1):
                return self.split(tree.arguments[2 - int(selector.value)], observed)
            options = [self.split(option, observed) for option in tree.arguments[1:]]
            if not all(_is_whole(branch) for option in options for branch in branches_of(option)):
                options = [self.part(o) if _draws_whole(o) else o for o in options]
            return self._within_limit(tree.name, [selector, *options], 2 + observed)
        if is_draw(tree):
            direct = not any(map(is_random, tree.arguments)) and not self._spread(tree)[3:]
            if observed and direct and self._rows(tree) <= 64 * _MAX_ROWS:
                return tree
            return self._within_limit(tree.name, list(map(self._plain, tree.arguments)), 2)
        if tree.name in ("+", "-", "sum", "mean"):
            return self._paired("+", [self._plain(term) for term in terms_of(tree)])
        arguments = list(tree.arguments)
        if tree.name == "*" and is_draw(arguments[1]):
            # A chance times a cost is a choice, which needs one grid and not two.
            arguments[0] = factor = self._plain(arguments[0])
            if isinstance(factor, Parent) and self._is_yes_or_no(factor.slot):
                return self.split(call("if", factor, arguments[1], Number(0)), observed)
        arguments = list(map(self._plain, arguments))
        if tree.name in ("min", "max"):
            return self._paired(tree.name, arguments)
        return self._joined(tree.name, arguments)

    def part(self, tree: Tree) -> Tree:
        """Give a split formula a step of its own."""
        if not isinstance(tree, Call):
            return tree
        if tree.random:
            return Parent(self.add_quantity(tree))
        if tree not in self._parts:
            self._parts[tree] = Parent(self.add_quantity(tree))
        return self._parts[tree]

    def priors(self, tree: Tree) -> dict[int, Prior]:
        return {slot: self[slot].prior for slot in slots_of(tree)}

    def _add(self, step: Step) -> int:
        self.append(step)
        return len(self) - 1

    def _spread(self, tree: Tree) -> list[int]:
        return [slot for slot in slots_of(tree) if self[slot].prior.is_spread]

    def _is_yes_or_no(self, slot: int) -> bool:
        prior = self[slot].prior
        return not prior.is_spread and prior.atoms.tolist() == [0, 1]

    def _rows(self, tree: Tree) -> int:
        return math.prod(len(p.atoms) + 64 * p.is_spread for p in self.priors(tree).values())

    def _plain(self, tree: Tree) -> Tree:
        """Split a formula, and leave no draw in it."""
        tree = self.split(tree)
        return self.part(tree) if is_random(tree) else tree

    def _joined(self, name: str, arguments: list[Tree]) -> Tree:
        whole = call(name, *arguments)
        if not slots_of(whole):
            return Number(float(value_of(whole, lambda _: np.empty(0))))
        if not self._spread(whole)[1:]:
            return self._within_limit(name, arguments, 2)
        if name in COMPARISONS:
            return call(name, self._sign_of_difference(arguments), Number(0))
        if name not in ("/", "^", "pow") and any(
            switches(call(name, *[Number(0)] * len(arguments)))
        ):
            # A jump or a bend then lies along an edge, or the diagonal of a shared grid.
            arguments = [self.part(each) if self._spread(each) else each for each in arguments]
        return self._within_limit(name, arguments, 2)

    def _sign_of_difference(self, sides: list[Tree]) -> Tree:
        if sides[0] == sides[1]:
            return Number(0)
        sources = {
            side.slot: self._sources(side.slot) for side in sides if isinstance(side, Parent)
        }
        ties = len(sources) == 2 and bool(set.intersection(*sources.values()))
        later = Parent(max(sources, default=0))
        if (
            ties
            and isinstance(extreme := self[later.slot].tree, Call)
            and extreme.name in _OPPOSITE
        ):
            # The least of some is below a number just if one of them is, which shows exact ties.
            signs = [
                self._sign_of_difference([part if side == later else side for side in sides])
                for part in extreme.arguments
            ]
            return call(extreme.name if sides[0] == later else _OPPOSITE[extreme.name], *signs)
        difference = self._within_limit("-", sides, 2)
        self._mark_jumps(difference)
        prior = replace(Prior.of_states(np.ones(3) / 3), atoms=np.array([-1.0, 0, 1]))
        step = Step(self.owner, slots_of(difference), _SIGNS, prior, difference)
        step.ties = ties
        return Parent(self._add(step))

    def _sources(self, slot: int) -> set[int]:
        """The quantities whose very value a step may take."""
        sources, waiting = set(), [slot]
        while waiting:
            sources.add(slot := waiting.pop())
            waiting += set(self[slot].prior.passed) - sources
        return sources

    def _within_limit(self, name: str, arguments: list[Tree], most: int) -> Tree:
        """Make a call, with steps for its largest arguments until it is small enough."""
        rows = _MAX_ROWS * 64 ** (most - 2)
        for index in sorted(range(len(arguments)), key=lambda i: -self._rows(arguments[i])):
            whole = call(name, *arguments)
            if not self._spread(whole)[most:] and self._rows(whole) <= rows:
                break
            if slots_of(arguments[index])[1:]:
                arguments[index] = self.part(arguments[index])
        whole = call(name, *arguments)
        if name == "clip" and self._spread(whole)[2:]:
            return self._paired("min", [self._paired("max", arguments[:2]), arguments[2]])
        return whole

    def _paired(self, name: str, terms: list[Tree]) -> Tree:
        """Join many terms two at a time. A balanced tree of quantities blurs them the least."""
        spread = [term for term in terms if self._spread(term)]
        total: Tree | None = None
        for term in terms:
            if not self._spread(term):
                total = term if total is None else self._joined(name, [total, term])
        while spread[1:]:
            pairs = [spread[index : index + 2] for index in range(0, len(spread), 2)]
            spread = [self._joined(name, pair) if pair[1:] else pair[0] for pair in pairs]
        last = spread + ([] if total is None else [total])
        return self._joined(name, last) if last[1:] else last[0]

    def _mark_jumps(self, tree: Tree) -> dict[int, Floats | None]:
        found = {slot: jumps(tree, slot, self.priors(tree)) for slot in self._spread(tree)}
        for slot, values in found.items():
            self[slot].thresholds += [] if values is None else values.tolist()
        return found

    def prior(self, tree: Tree) -> Prior:
        priors, found = self.priors(tree), self._mark_jumps(tree)
        reached = [np.empty(0)]
        for slot, values in found.items():
            if values is not None and len(values):
                ends = priors[slot].points[[0, -1]]
                values = np.unique(np.clip([*values, *ends], *ends))
                gaps = np.diff(values)
                beside = np.concatenate([values[:-1] + 1e-10 * gaps, values[1:] - 1e-10 * gaps])
                reached.append(images(tree, np.append(values, beside), slot, priors))
                priors[slot] = priors[slot].including(np.append(values, values[1:] - gaps / 2))
        listed = all(values is not None for values in found.values())
        return prior_of(tree, priors, self.reach, listed).reaching(np.concatenate(reached))


def _margin(prior: Prior, value: float) -> float:
    if prior.whole or not prior.is_spread:
        return 0.5 * prior.whole * value.is_integer()
    return max(1e-8 * min(prior.width, abs(value) or math.inf), 2e-11 * abs(value))


def terms_of(tree: Tree) -> Iterable[Tree]:
    """Give what a sum adds up."""
    match tree:
        case Call("+" | "sum", arguments):
            return [term for argument in arguments for term in terms_of(argument)]
        case Call("-", (first, second)):
            return [*terms_of(first), *(call("*", Number(-1), term) for term in terms_of(second))]
        case Call("mean", arguments):
            return [call("/", term, Number(len(arguments))) for term in arguments]
    return [tree]


def _shifted(tree: Call) -> Call:
    """Write a number plus noise as one draw, which has a density."""
    if tree.name not in ("+", "sum") or not tree.random:
        return tree
    terms = list(terms_of(tree))
    [noise, *others] = [term for term in terms if is_random(term)]
    if others or not isinstance(noise, Call) or noise.name not in _SHIFTED:
        return tree
    location = call("sum", noise.arguments[0], *(term for term in terms if term is not noise))
    return call(noise.name, location, *noise.arguments[1:])


def _draws_whole(tree: Tree) -> bool:
    return any(isinstance(b, Call) and b.name in _WHOLE_DRAWS for b in branches_of(tree))


def _is_whole(branch: Tree) -> bool:
    return _draws_whole(branch) or (isinstance(branch, Number) and branch.value % 1 == 0)
