"""Noisy-MAX: each parent acts alone, and the most severe effect wins. Noisy-OR has two states.

The model is that of Díez (1993), and the chain of small tables that of Heckerman (1993).
"""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from bneditor.arrays import Floats
from bneditor.model.factor import Factor
from bneditor.model.family_changes import (
    Change,
    Family,
    ParentAdded,
    ParentRemoved,
    ParentsReordered,
    VariableChanged,
    old_axes,
    state_weights,
)
from bneditor.model.limits import MAX_TABLE_CELLS
from bneditor.model.rows import ERROR_TOLERANCE, normalised
from bneditor.model.rule import Rule
from bneditor.model.rules.parameters import checked_order, items, misfit, number
from bneditor.model.state_order import Guess, Order, guess_order, order_after, ranks
from bneditor.model.variable import Variable

Distribution = tuple[float, ...]
"""A probability for each of the node's states, as they are listed."""


@dataclass(frozen=True)
class NoisyMax(Rule):
    kind: ClassVar[str] = "noisy-max"
    covers_new_states: ClassVar[bool] = True

    effects: tuple[tuple[Distribution, ...], ...]
    """For each state of each parent, what it would cause alone, without the leak."""
    leak: Distribution
    """What happens through causes that are not in the network."""
    severity: tuple[int, ...]
    """The node's states, from the most severe to "off"."""
    unset: frozenset[tuple[int, int]] = frozenset()
    """The causes, each a parent's axis and a state, whose effects the user has yet to give."""

    @property
    def no_effect(self) -> Distribution:
        return tuple(float(state == self.severity[-1]) for state in range(len(self.severity)))

    def expand(self, family: Family) -> Floats:
        table = self._rising(self.leak)
        for effect in self.effects:
            table = _maximum(table[..., None, :], self._rising(effect))
        return self._listed(table)

    def pieces(self, family: Family) -> tuple[Factor[int], ...] | None:
        """A chain, in which each hidden variable is the most severe effect so far."""
        count = len(self.severity)
        if len(self.effects) < 2 or count**2 * sum(map(len, self.effects)) > MAX_TABLE_CELLS:
            return None
        first, *others = map(self._rising, self.effects)
        own = len(self.effects)
        chain = [Factor((0, own + 1), self._listed(_maximum(self._rising(self.leak), first)))]
        so_far = self._rising(np.eye(count))[:, None, :]
        for axis, effect in enumerate(others, 1):
            result = own + axis + 1 if axis < own - 1 else own
            chain.append(Factor((own + axis, axis, result), self._listed(_maximum(so_far, effect))))
        return tuple(chain)

    def idle_parents(self, family: Family) -> tuple[int, ...]:
        return tuple(axis for axis, effect in enumerate(self.effects) if len(set(effect)) == 1)

    def unset_states(self) -> frozenset[tuple[int, int]]:
        return self.unset

    def accepted(self) -> Self:
        return replace(super().accepted(), unset=frozenset())

    @classmethod
    def guess_order(cls, variable: Variable) -> Guess:
        return guess_order(variable, severity=True)

    def state_orders(self, family: Family) -> dict[int, Order]:
        return {len(self.effects): self.severity[::-1]}

    def reordered(self, axis: int, order: Order) -> Self:
        """The strengths stay, and go to the states that are now as severe."""
        severity = order[::-1]

        def moved(row: Distribution) -> Distribution:
            return tuple(row[self.severity[rank]] for rank in ranks(severity))

        effects = tuple(tuple(map(moved, effect)) for effect in self.effects)
        confirmed = super().reordered(axis, order)
        return replace(confirmed, effects=effects, leak=moved(self.leak), severity=severity)

    def follow(self, family: Family, change: Change) -> "NoisyMax | None":
        if (rule := self._with_effects_after(change)) is None:
            return None
        axes = {old: new for new, old in enumerate(old_axes(family, change))}
        unset = {(axes[axis], state) for axis, state in self.unset if axis in axes}
        if isinstance(change, VariableChanged) and change.axis < len(self.effects):
            axis = change.axis
            unset = {cause for cause in unset if cause[0] != axis} | {
                (axis, new)
                for new, old in enumerate(change.sources)
                if all((axis, state) in self.unset for state in old)
            }
        return replace(rule, unset=frozenset(unset))

    def _with_effects_after(self, change: Change) -> "NoisyMax | None":
        match change:
            case ParentAdded(parent):
                idle = (self.no_effect,) * len(parent.states)
                return replace(self, effects=(*self.effects, idle))
            case ParentRemoved(axis, weights):
                # A cause that leaves the network is from now on part of the leak.
                effect = self._mean_effect(axis, tuple(range(len(self.effects[axis]))), weights)
                others = self.effects[:axis] + self.effects[axis + 1 :]
                if effect == self.no_effect or self.is_example:
                    return replace(self, effects=others)
                leak = self._listed(_maximum(self._rising(self.leak), self._rising(effect)))
                return replace(self, effects=others, leak=tuple(leak.tolist()))
            case ParentsReordered(order):
                return replace(self, effects=tuple(self.effects[axis] for axis in order))
            case VariableChanged(axis, _, sources, weights):
                if axis == len(self.effects):
                    return self._with_own_states(change)
                effects = list(self.effects)
                effects[axis] = tuple(
                    self._mean_effect(axis, old, weights, change.shares_of(new))
                    for new, old in enumerate(sources)
                )
                return replace(self, effects=tuple(effects))

    def parameters(self) -> dict[str, Any]:
        return {
            "effects": [[list(row) for row in effect] for effect in self.effects],
            "leak": list(self.leak),
            "severity": list(self.severity),
        } | ({"unset": sorted(map(list, self.unset))} if self.unset else {})

    @classmethod
    def from_parameters(cls, data: dict[str, Any], family: Family) -> Self:
        given = items(data.get("effects"), len(family) - 1, family, "effects, one for each parent")
        effects = []
        for effect, parent in zip(given, family[:-1], strict=True):
            rows = items(effect, len(parent.states), family, f"effects of “{parent.name}”")
            effects.append(
                tuple(
                    _checked(row, family, f"“{parent.name}” = {state}")
                    for row, state in zip(rows, parent.states, strict=True)
                )
            )
        leak = _checked(data.get("leak"), family, "the leak")
        severity, unset = checked_order(data.get("severity"), family[-1], family), data.get("unset")
        causes = [[axis, s] for axis, effect in enumerate(effects) for s in range(len(effect))]
        if "unset" in data and not (
            type(unset) is list and unset and all(each in causes for each in unset)
        ):
            raise misfit(family, "a parent and a state as each cause that is not set")
        return cls(
            tuple(effects),
            leak,
            severity,
            frozenset((int(axis), int(state)) for axis, state in unset or ()),
        )

    def _rising(self, distributions: Any) -> Floats:
        """Normalised, and with the states from "off" upward."""
        values = np.array(distributions, np.float64)[..., self.severity[::-1]]
        return normalised(values)

    def _listed(self, rising: Floats) -> Floats:
        return rising.take(ranks(self.severity[::-1]), axis=-1)

    def _mean_effect(
        self,
        axis: int,
        states: tuple[int, ...],
        weights: Floats | None,
        parts: Floats | None = None,
    ) -> Distribution:
        rows = [self.effects[axis][state] for state in states]
        if len(set(rows)) < 2:
            return rows[0] if rows else self.no_effect
        totals = state_weights(weights, axis, len(self.effects[axis])).take(states)
        shares = (1 if parts is None else parts) * (totals if totals.any() else totals + 1)
        return tuple(np.average(rows, axis=0, weights=shares).tolist())

    def _with_own_states(self, change: VariableChanged) -> "NoisyMax | None":
        sources, levels = change.sources, ranks(self.severity)
        for old in filter(None, sources):
            if max(levels[i] for i in old) - min(levels[i] for i in old) >= len(old):
                return None  # The merged states have another between them in severity.
        severity = list(order_after(self.severity, sources))
        # A new state must not take over as "off".
        off = next((state for state in reversed(severity) if sources[state]), severity[-1])
        severity.sort(key=lambda state: state == off)
        dropped = change.lost_states(len(levels))

        def regrouped(row: Distribution) -> Distribution:
            sums = change.regrouped(np.array(row)).tolist()
            if not any(sums):
                sums[off] = 1.0
            total = math.fsum(sums) if any(row[i] for i in dropped) else 1.0
            return tuple(value / total for value in sums)

        effects = tuple(tuple(map(regrouped, effect)) for effect in self.effects)
        return NoisyMax(effects, regrouped(self.leak), tuple(severity))


def _maximum(first: Floats, second: Floats) -> Floats:
    """The distribution of the greater of two. Nothing is subtracted, so tiny values survive."""
    below = np.zeros_like(first)
    below[..., 1:] = first.cumsum(axis=-1)[..., :-1]
    return np.asarray(first * second.cumsum(axis=-1) + below * second)


def _checked(data: Any, family: Family, cause: str) -> Distribution:
    given = items(data, len(family[-1].states), family, f"probabilities for {cause}")
    row = tuple(number(value, family, f"each probability for {cause}") for value in given)
    if min(row) < 0 or abs(sum(row) - 1) > ERROR_TOLERANCE:
        raise misfit(family, f"probabilities from 0 to 1 that add up to 1 for {cause}")
    return row
