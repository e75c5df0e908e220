"""A node that rises with a weighted mean of its parents, all on one scale from 0 to 1.

These are the ranked nodes of Fenton, Neil and Caballero (2007).
"""

import math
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
)
from bneditor.model.rule import Rule
from bneditor.model.rules.formula.continuous import Normal
from bneditor.model.rules.formula.distribution import masses_between
from bneditor.model.rules.parameters import checked_orders, items, misfit, number, with_item
from bneditor.model.state_order import Order, orders_after, ranks

MIN_SPREAD, MAX_SPREAD = 0.01, 10.0
MAX_WEIGHT = 1e6


@dataclass(frozen=True)
class Ranked(Rule):
    """States share the scale equally. The node is normal around the mean, cut off at the ends."""

    kind: ClassVar[str] = "ranked"

    weights: tuple[float, ...]
    """One for each parent. With a negative weight, more of the parent means less of the node."""
    spread: float
    """The standard deviation, as a share of the scale."""
    lean: float
    """Moves the mean towards the lowest parent (at -1) or the highest (at 1)."""
    orders: tuple[Order, ...]

    def expand(self, family: Family) -> Floats:
        shape = tuple(map(len, self.orders))
        edges = np.linspace(0, 1, shape[-1] + 1)
        masses = masses_between(*Normal(self._means()[..., None], self.spread).tails(edges))
        masses /= masses.sum(axis=-1, keepdims=True)
        return np.broadcast_to(masses.take(ranks(self.orders[-1]), axis=-1), shape).copy()

    def _means(self) -> Floats:
        total = math.fsum(map(abs, self.weights))
        if not total:
            return np.array(0.5)
        mean, extreme = np.array(0.0), np.array(float(self.lean < 0))
        for axis, weight in enumerate(self.weights):
            if weight:
                order = self.orders[axis] if weight > 0 else self.orders[axis][::-1]
                levels = (np.array(ranks(order)) + 0.5) / len(order)
                levels = levels.reshape(-1, *[1] * (len(self.weights) - axis - 1))
                mean = mean + levels * abs(weight) / total
                extreme = (np.minimum if self.lean < 0 else np.maximum)(extreme, levels)
        return np.asarray(mean + abs(self.lean) * (extreme - mean))

    def follow(self, family: Family, change: Change) -> "Ranked":
        weights = self.weights
        match change:
            case ParentAdded():
                weights = (*weights, 0.0)
            case ParentRemoved(axis):
                weights = weights[:axis] + weights[axis + 1 :]
            case ParentsReordered(order):
                weights = tuple(weights[axis] for axis in order)
        return replace(self, weights=weights, orders=orders_after(self.orders, family, change))

    def state_orders(self, family: Family) -> dict[int, Order]:
        counted = (*self.weights, True)
        return {axis: order for axis, order in enumerate(self.orders) if counted[axis]}

    def reordered(self, axis: int, order: Order) -> Self:
        return replace(super().reordered(axis, order), orders=with_item(self.orders, axis, order))

    def parameters(self) -> dict[str, Any]:
        return {
            "weights": list(self.weights),
            "spread": self.spread,
            "lean": self.lean,
            "orders": [list(order) for order in self.orders],
        }

    @classmethod
    def from_parameters(cls, data: dict[str, Any], family: Family) -> Self:
        given = items(data.get("weights"), len(family) - 1, family, "weights, one for each parent")
        weights = tuple(number(weight, family, "each weight") for weight in given)
        spread = number(data.get("spread"), family, "its spread")
        lean = number(data.get("lean"), family, "its lean")
        if any(abs(weight) > MAX_WEIGHT for weight in weights):
            raise misfit(family, f"weights from −{MAX_WEIGHT:,.0f} to {MAX_WEIGHT:,.0f}")
        if not MIN_SPREAD <= spread <= MAX_SPREAD:
            raise misfit(family, f"a spread from {MIN_SPREAD:g} to {MAX_SPREAD:g}")
        if abs(lean) > 1:
            raise misfit(family, "a lean from −1 to 1")
        return cls(weights, spread, lean, checked_orders(data.get("orders"), family))
