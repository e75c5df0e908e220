"""The rule that holds a formula, and keeps its text up to date as names change."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from frozendict import frozendict

from bneditor.arrays import Floats
from bneditor.errors import Error
from bneditor.model.cpd import CPD
from bneditor.model.family_changes import (
    Change,
    Family,
    ParentRemoved,
    VariableChanged,
    family_after,
    shape_of,
)
from bneditor.model.rule import Rule
from bneditor.model.rules.formula.discretise import discretise, require_quick, row_means
from bneditor.model.rules.formula.expression import (
    Call,
    Number,
    Parent,
    Tree,
    call,
    has_closed_form,
    is_random,
    numeric_slots,
)
from bneditor.model.rules.formula.parser import (
    STEP,
    Mention,
    Parsed,
    parse,
    written_name,
    written_state,
)
from bneditor.model.rules.formula.scales import Scale, counts_by_rank, point_scale, scale_of
from bneditor.model.rules.formula.terms import without_term
from bneditor.model.rules.parameters import checked_orders, misfit, with_item
from bneditor.model.state_order import Order, orders_after, ranks
from bneditor.model.variable import Kind, Variable


class Expression(NamedTuple):
    """A formula as inference takes it, with numbers in place of its constants and states."""

    tree: Tree
    parents: tuple[Variable, ...]
    """The parent in each slot. Those that the formula doesn't name have none."""
    scales: tuple[Scale, ...]
    """For each slot, what the parent's states count as."""
    own: Scale
    """For a labelled node, which results fall in which state."""


def expression_of(cpd: CPD) -> Expression:
    """Give the expression of a CPD whose rule is a formula."""
    rule = cpd.rule and cpd.rule.as_formula(cpd.family)
    assert isinstance(rule, Formula)
    parsed, scales, own = rule.parsed(cpd.family)
    parents = tuple(cpd.family[axis] for axis in parsed.axes)
    return Expression(_by_number(parsed.tree, parents, scales), parents, scales, own)


@dataclass(frozen=True)
class Formula(Rule):
    kind: ClassVar[str] = "formula"
    covers_new_states: ClassVar[bool] = True

    text: str
    orders: tuple[Order, ...]
    """A state whose name holds no number stands for its rank in these, counted from 0."""
    constants: frozendict[str, float] = frozendict()
    """Those of the network that it names."""

    def is_computed(self, family: Family) -> bool:
        (parsed, _, scale), own = self.parsed(family), family[-1]
        return not _has_no_target(parsed, family, scale) and (
            own.bounds is not None
            or any(family[parsed.axes[slot]].bounds for slot in numeric_slots(parsed.tree))
            or not has_closed_form(parsed.tree)
            or (own.kind is Kind.UTILITY and is_random(parsed.tree))
            or any(family[axis].kind is Kind.UTILITY for axis in parsed.axes)
        )

    def names_step(self, family: Family) -> bool:
        return STEP in self.text.casefold() and bool(self.parsed(family)[0].steps)

    def used_axes(self, family: Family) -> tuple[int, ...]:
        return self.parsed(family)[0].axes

    def scales(self, family: Family) -> tuple[Scale, ...]:
        return tuple(map(scale_of, family, self.orders))

    def expand(self, family: Family) -> Floats:
        return self._table(family, self.scales(family))

    def earlier_table(self, family: Family) -> Floats:
        """Version 1 read numbers from names only where each name was a bare number."""
        scales = list(self.scales(family))
        for axis, member in enumerate(family):
            bare = all(re.fullmatch(r"[-+]?[0-9]{1,15}(\.[0-9]+)?", s) for s in member.states)
            if member.bounds is None and (not bare or scales[axis].unknown):
                scales[axis] = point_scale(ranks(self.orders[axis]))
        return self._table(family, tuple(scales))

    def numeric_axes(self, family: Family) -> list[int]:
        """The members of the family whose states it uses as numbers, or compares by size."""
        parsed, own = self.parsed(family)[0], len(family) - 1
        axes = sorted(parsed.axes[slot] for slot in numeric_slots(parsed.tree))
        return axes + [own] * (not _names_own_state(parsed, family))

    def state_orders(self, family: Family) -> dict[int, Order]:
        ranked = (axis for axis in self.numeric_axes(family) if counts_by_rank(family[axis]))
        return {axis: self.orders[axis] for axis in ranked}

    def reordered(self, axis: int, order: Order) -> Self:
        return replace(super().reordered(axis, order), orders=with_item(self.orders, axis, order))

    def recomputes(self, family: Family, change: Change) -> bool:
        """With new bounds, the formula knows better than the old rows how they divide."""
        return isinstance(change, VariableChanged) and not set(change.variable.bounds or ()) <= set(
            family[change.axis].bounds or ()
        )

    def _table(self, family: Family, scales: tuple[Scale, ...]) -> Floats:
        parsed, parents, own = self.parsed(family, scales)
        if family[-1].kind is Kind.UTILITY:
            table = row_means(parsed.tree, parents)
        else:
            table = discretise(parsed.tree, parents, own).table
        if _has_no_target(parsed, family, own):
            table = np.full_like(table, np.nan)
        table = table.transpose(*np.argsort(parsed.axes).tolist(), len(parents))
        unused = [axis for axis in range(len(family) - 1) if axis not in parsed.axes]
        shape = shape_of(family)
        return np.broadcast_to(np.expand_dims(table, unused), shape).copy()

    def outside(self, family: Family) -> float:
        """The most probability that a row has beyond the bounds, and gives to the end states."""
        parsed, parents, own = self.parsed(family)
        return discretise(parsed.tree, parents, own).outside

    def follow(self, family: Family, change: Change) -> "Formula | None":
        parsed = self.parsed(family)[0]
        if isinstance(change, ParentRemoved) and change.axis in parsed.axes:
            # A table can be averaged over the parent. A total that has none loses its term.
            shorter = (
                None if CPD(family, None, self).has_table else self._without(family, change.axis)
            )
            return shorter and shorter.follow(family, change)
        if (
            isinstance(change, VariableChanged)
            and change.axis in (*parsed.axes, len(family) - 1)
            and family[change.axis].bounds is not None
            and change.variable.bounds is None
        ):
            return None
        text = self.text
        for mention in sorted(parsed.mentions, key=lambda each: -each.token.start):
            written = _written(mention, family, change)
            if written is None:
                return None
            text = text[: mention.token.start] + written + text[mention.token.end :]
        followed = Formula(text, orders_after(self.orders, family, change), self.constants)
        try:
            followed = followed._checked(after := family_after(family, change))
            # A parent that comes to be named "step" must not take the step's place.
            return followed if followed.names_step(after) == bool(parsed.steps) else None
        except Error:
            return None  # It has outgrown a limit.

    def _without(self, family: Family, axis: int) -> "Formula | None":
        """Without the first term that names a parent, unless others would go with it."""
        parsed = self.parsed(family)[0]
        token = next(each.token for each in parsed.mentions if each.axis == axis)
        if (text := without_term(self.text, token)) is None:
            return None
        shorter = replace(self, text=text)
        return shorter if {*shorter.used_axes(family), axis} == {*parsed.axes} else None

    def renaming_constant(self, family: Family, name: str, new_name: str) -> "Formula":
        text = self.text
        for token, named in reversed(self.parsed(family)[0].constants):
            if named == name:
                text = text[: token.start] + written_name(new_name) + text[token.end :]
        constants = self.constants.delete(name).set(new_name, self.constants[name])
        return replace(self, text=text, constants=constants)

    def parameters(self) -> dict[str, Any]:
        named = {"constants": dict(self.constants)} if self.constants else {}
        return {"text": self.text, "orders": [list(order) for order in self.orders], **named}

    @classmethod
    def from_parameters(cls, data: dict[str, Any], family: Family) -> Self:
        text = data.get("text")
        if not isinstance(text, str):
            raise misfit(family, "a formula, as text")
        constants = data.get("constants", {})
        if not isinstance(constants, dict) or not all(
            type(value) in (int, float) and abs(value) < 1e308 for value in constants.values()
        ):
            raise misfit(family, "a number for each constant")
        orders = checked_orders(data.get("orders"), family)
        return cls(text, orders, frozendict(constants))._checked(family)

    def _checked(self, family: Family) -> Self:
        """Raise unless it parses and, where its table is needed, that is quick to work out."""
        parsed, parents, own = self.parsed(family)
        if not self.is_computed(family):
            require_quick(parsed.tree, parents, own)
        named = {name: float(self.constants[name]) for _, name in parsed.constants}
        return replace(self, constants=frozendict(named))

    def parsed(
        self, family: Family, scales: tuple[Scale, ...] = ()
    ) -> tuple[Parsed, tuple[Scale, ...], Scale]:
        """Its tree, the scale of the parent in each slot, and the node's own."""
        return _parsed(self, family, scales)


@lru_cache(maxsize=4096)
def _parsed(
    rule: Formula, family: Family, scales: tuple[Scale, ...]
) -> tuple[Parsed, tuple[Scale, ...], Scale]:
    scales = scales or rule.scales(family)
    parsed = parse(rule.text, family, scales, rule.constants)
    return parsed, tuple(scales[axis] for axis in parsed.axes), scales[-1]


def _by_number(tree: Tree, parents: tuple[Variable, ...], scales: tuple[Scale, ...]) -> Tree:
    """Rewrite each comparison of a numeric parent with one of its intervals, to one of numbers."""
    if not isinstance(tree, Call):
        return tree
    for side, parent in enumerate(tree.arguments):
        if isinstance(parent, Parent) and parent.whole_state and parents[parent.slot].bounds:
            named = tree.arguments[1 - side]
            assert isinstance(named, Number)
            state = scales[parent.slot].middles.index(named.value)
            span, value = parents[parent.slot].range_of(state), Parent(parent.slot)
            # -1 below the interval, 0 in it and 1 above it.
            past = call(">=" if span.high_open else ">", value, Number(span.high))
            short = call("<=" if span.low_open else "<", value, Number(span.low))
            pair = call("-", past, short), Number(0.0)
            return call(tree.name, *pair[:: -1 if side else 1])
    return call(tree.name, *(_by_number(each, parents, scales) for each in tree.arguments))


def _has_no_target(parsed: Parsed, family: Family, own: Scale) -> bool:
    """Whether no number says which of the node's states a result is."""
    return len(own.unknown) == len(own.middles) and not _names_own_state(parsed, family)


def _names_own_state(parsed: Parsed, family: Family) -> bool:
    return any(mention.axis == len(family) - 1 for mention in parsed.mentions)


def _written(mention: Mention, family: Family, change: Change) -> str | None:
    """What the mention becomes, or None if it names a state that was removed, merged or split."""
    variable, state = family[mention.axis], mention.state
    if isinstance(change, VariableChanged) and change.axis == mention.axis:
        variable = change.variable
        if state is not None:
            name = family[mention.axis].states[state]
            heirs = [new for new, old in enumerate(change.sources) if state in old]
            if change.shares is not None and name in variable.states:
                state = variable.states.index(name)
            elif len(heirs) == 1 and len(change.sources[heirs[0]]) == 1:
                state = heirs[0]
            else:
                return None
    return written_name(variable.name) if state is None else written_state(variable.states[state])
