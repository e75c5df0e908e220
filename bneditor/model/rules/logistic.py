"""Logistic, multinomial and ordinal regression: each parent adds to the node's log odds."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from bneditor.arrays import Floats
from bneditor.model.family_changes import (
    Change,
    Family,
    ParentAdded,
    ParentRemoved,
    ParentsReordered,
    VariableChanged,
    family_after,
    moves_numbers,
    same_states,
    state_weights,
)
from bneditor.model.rule import Rule
from bneditor.model.rules.formula import Formula
from bneditor.model.rules.formula.parser import written_name, written_state
from bneditor.model.rules.formula.scales import scale_of
from bneditor.model.rules.parameters import checked_order, items, misfit, number
from bneditor.model.state_order import Order, likely_order, likely_orders, order_after, ranks
from bneditor.model.variable import Variable

MAX_COEFFICIENT = 1e30


@dataclass(frozen=True)
class Logistic(Rule):
    """The log odds are the intercepts, plus an effect for the state of each parent."""

    kind: ClassVar[str] = "logistic"

    intercepts: tuple[float, ...]
    """For each of the node's states, its log weight where all effects are 0."""
    effects: tuple[tuple[tuple[float, ...], ...], ...]
    """For each state of each parent, what it adds to each log weight. A quantity's is per unit.

    If the rule is ordinal, it is one number: what it adds to the log odds of any higher state.
    """
    order: Order | None = None
    """The node's states, lowest first, if the rule is ordinal."""
    errors: tuple[tuple[tuple[float, ...], ...], ...] | None = None
    """While it is as fitted, each effect's standard error, against the states that have none."""

    @classmethod
    def of(cls, intercepts: Any, effects: Any, order: Order | None = None) -> Self:
        """Make one from arrays, or lists."""
        rows = (tuple(map(tuple, np.asarray(each, float).tolist())) for each in effects)
        return cls(tuple(np.asarray(intercepts, float).tolist()), tuple(rows), order)

    @classmethod
    def blank(cls, family: Family, order: Order | None = None) -> Self:
        """An example in which no parent has any effect, to be fitted or filled in."""
        count = len(family[-1].states)
        effects = [np.zeros((len(each.states), 1 if order else count)) for each in family[:-1]]
        return replace(cls.of(np.zeros(count), effects, order), is_example=True)

    @property
    def width(self) -> int:
        """How many numbers an effect has."""
        return 1 if self.order else len(self.intercepts)

    def chances(self, scores: Floats) -> Floats:
        """Return the probabilities of the states, from sums of effects along the last axis."""
        if self.order is None:
            return np.exp(log_chances(np.array(self.intercepts), scores, False))
        rising = log_chances(np.take(self.intercepts, self.order), scores, True)
        return np.exp(rising).take(ranks(self.order), axis=-1)

    def expand(self, family: Family) -> Floats:
        scores = np.zeros(self.width)
        for effect in self.effects:
            scores = scores[..., None, :] + np.array(effect)
        return self.chances(scores)

    def is_computed(self, family: Family) -> bool:
        return any(family[axis].is_quantity for axis in self.used_axes(family))

    def used_axes(self, family: Family) -> tuple[int, ...]:
        return tuple(axis for axis, effect in enumerate(self.effects) if np.any(effect))

    def as_formula(self, family: Family) -> Formula:
        def score(column: int, constant: float) -> str:
            terms = [repr(float(constant))]
            for parent, effect in zip(family, self.effects, strict=False):
                name = written_name(parent.name)
                for state, row in zip(parent.states, effect, strict=True):
                    read = name if parent.is_quantity else f"({name} == {written_state(state)})"
                    terms += [f"{row[column]!r}*{read}"] * bool(row[column])
            return f"Sum({', '.join(terms)})"

        if self.order is None:
            scores = (score(*each) for each in enumerate(self.intercepts))
            weights = [f"Exp(Clip({each}, -600, 600))" for each in scores]
        else:
            cuts = cut_points(np.take(self.intercepts, self.order))
            above = ["1", *(f"Logistic({score(0, -cut)})" for cut in cuts), "0"]
            weights = [f"Max({above[rank]} - {above[rank + 1]}, 0)" for rank in ranks(self.order)]
        states = ", ".join(map(written_state, family[-1].states))
        text = f"Choose(Categorical({', '.join(weights)}), {states})"
        return Formula(text, likely_orders(family))

    def shifted(self, effect: Floats) -> Self:
        """Add an effect to the intercepts."""
        if self.order is None:
            intercepts = self.intercepts + effect
        else:
            rising = log_chances(np.take(self.intercepts, self.order), effect, True)
            intercepts = rising.take(ranks(self.order))
        return replace(self, intercepts=tuple(intercepts.tolist()))

    def with_effects(self, effects: Any) -> Self:
        return replace(self, effects=self.of((), effects).effects, errors=None)

    def follow(self, family: Family, change: Change) -> "Logistic | None":
        rule = self._with_effects_after(family, change)
        is_reordered = not (isinstance(change, ParentAdded) or moves_numbers(family, change))
        if rule and self.errors and is_reordered:
            errors = replace(self, effects=self.errors)._with_effects_after(family, change)
            return replace(rule, errors=errors.effects if errors else None)
        return rule

    def _with_effects_after(self, family: Family, change: Change) -> "Logistic | None":
        effects = [np.array(effect) for effect in self.effects]
        if family_after(family, change)[-1].is_quantity:
            return None
        match change:
            case VariableChanged(axis, new, shares=None) if (
                change.sources == same_states(len(family[axis].states))
                and new.bounds == family[axis].bounds
            ):
                return self
            case ParentAdded(parent):
                effects.append(np.zeros((len(parent.states), self.width)))
            case ParentsReordered(order):
                effects = [effects[axis] for axis in order]
            case ParentRemoved(axis, weights):
                gone = effects.pop(axis) * (not family[axis].is_quantity)
                return self.with_effects(effects).shifted(
                    state_weights(weights, axis, len(gone)) @ gone
                )
            case VariableChanged(axis) if axis == len(effects):
                return self._with_own_states(change)
            case VariableChanged(axis, new, _, weights):
                old, effect = family[axis], effects[axis]
                if old.is_quantity and not new.is_quantity:
                    effects[axis] = np.outer(middles(new), effect)
                elif new.is_quantity and not old.is_quantity:
                    slope, level = np.polyfit(middles(old), effect, 1)
                    effects[axis] = slope[None] * effect.any()
                    return self.with_effects(effects).shifted(level)
                else:
                    shares = state_weights(weights, axis, len(effect)) + 1e-12
                    totals = np.maximum(change.regrouped(shares), 1e-300)
                    effects[axis] = change.regrouped(effect.T * shares).T / totals[:, None]
                    for state, sources in enumerate(change.sources):
                        if len(sources) == 1:
                            effects[axis][state] = effect[sources[0]]
        return self.with_effects(effects)

    def _with_own_states(self, change: VariableChanged) -> "Logistic":
        """Merged states add up their weights, and a new one starts all but impossible."""
        with np.errstate(divide="ignore"):
            parts = np.log(change.regrouped(np.eye(len(self.intercepts)))).T + self.intercepts
        totals = np.logaddexp.reduce(parts, axis=1)
        totals[np.isinf(totals)] = min(self.intercepts) - 10
        rule = replace(self, intercepts=tuple(totals.tolist()), errors=None)
        if self.order:
            return replace(rule, order=order_after(self.order, change.sources))
        return rule.with_effects(each @ np.exp(parts.T - totals) for each in self.effects)

    def recomputes(self, family: Family, change: Change) -> bool:
        return self.is_computed(family)

    def state_orders(self, family: Family) -> dict[int, Order]:
        return {len(self.effects): self.order} if self.order else {}

    def reordered(self, axis: int, order: Order) -> Self:
        return replace(super().reordered(axis, order), order=order, errors=None)

    def parameters(self) -> dict[str, Any]:
        data = {name: getattr(self, name) for name in ("intercepts", "effects", "order", "errors")}
        return {key: _as_lists(value) for key, value in data.items() if value is not None}

    @classmethod
    def from_parameters(cls, data: dict[str, Any], family: Family) -> Self:
        def numbers(given: Any, count: int) -> tuple[float, ...]:
            listed = items(given, count, family, "coefficients")
            row = tuple(number(each, family, "each coefficient") for each in listed)
            if max(map(abs, row)) > MAX_COEFFICIENT:
                raise misfit(family, f"coefficients no larger than {MAX_COEFFICIENT:g}")
            return row

        (*parents, own), order = family, data.get("order")
        order = checked_order(order, own, family) if "order" in data else None
        effects, *errors = (
            tuple(
                tuple(
                    numbers(row, 1 if order else len(own.states))
                    for row in items(rows, len(parent.states), family, f"{key} of “{parent.name}”")
                )
                for rows, parent in zip(
                    items(data.get(key), len(parents), family, key), parents, strict=True
                )
            )
            for key in ["effects", *["errors"] * ("errors" in data)]
        )
        return cls(numbers(data.get("intercepts"), len(own.states)), effects, order, *errors)


def _as_lists(value: Any) -> Any:
    return list(map(_as_lists, value)) if isinstance(value, tuple) else value


def middles(variable: Variable) -> Floats:
    """The number that each state stands for."""
    return np.array(scale_of(variable, likely_order(variable)).middles)


def log_chances(intercepts: Floats, scores: Floats, ordinal: bool) -> Floats:
    """Return the log probability of each state, lowest first if they are `ordinal`."""
    if ordinal:
        return log_masses(cut_points(intercepts) - scores)
    logs = intercepts + scores
    logs -= logs.max(axis=-1, keepdims=True)
    return np.asarray(logs - np.log(np.exp(logs).sum(axis=-1, keepdims=True)))


def cut_points(log_weights: Floats) -> Floats:
    """Return the log odds of each state or any lower one, for all but the highest."""
    rising, falling = (np.logaddexp.accumulate(log_weights[::step]) for step in (1, -1))
    return np.asarray(rising[:-1] - falling[-2::-1])


def log_masses(cuts: Floats) -> Floats:
    """The reverse of `cut_points`, along the last axis. It keeps tiny probabilities."""
    logs = np.zeros((*cuts.shape[:-1], cuts.shape[-1] + 1))
    logs[..., :-1] -= np.logaddexp(0, -cuts)
    logs[..., 1:] -= np.logaddexp(0, cuts)
    logs[..., 1:-1] += np.log(np.maximum(-np.expm1(-np.diff(cuts)), 1e-300))
    return logs
