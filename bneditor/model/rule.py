"""What every rule that writes a table has in common. The rules themselves are in `rules`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.model.factor import Factor
from bneditor.model.family_changes import (
    Change,
    Family,
    VariableChanged,
    family_after,
    old_axes,
)
from bneditor.model.state_order import Guess, Order, guess_order
from bneditor.model.variable import Variable


@dataclass(frozen=True, kw_only=True)
class Rule(ABC):
    """A rule that writes a table. Subclasses are frozen dataclasses of plain values."""

    kind: ClassVar[str]
    """The name under which files hold it."""
    covers_new_states: ClassVar[bool] = False
    """Whether it writes the rows for a parent's new state, or leaves them to be filled in."""

    is_example: bool = False
    """Its numbers are only a starting point, so its rows count as not yet filled in."""
    is_fitted: bool = False
    """Its numbers were learned from cases."""
    guessed: frozenset[int] = frozenset()
    """The axes whose order of states is a guess that the user has yet to confirm."""

    @abstractmethod
    def expand(self, family: Family) -> Floats:
        """The full table, with NaN in the rows for which the rule gives nothing."""

    @abstractmethod
    def follow(self, family: Family, change: Change) -> "Rule | None":
        """The nearest rule for the changed family, or None if there is none."""

    @abstractmethod
    def parameters(self) -> dict[str, Any]:
        """The subclass's own fields, as JSON can hold them."""

    @classmethod
    @abstractmethod
    def from_parameters(cls, data: dict[str, Any], family: Family) -> Self:
        """The reverse of `parameters`. Raises `ModelError` unless the data fit the family."""

    def is_computed(self, family: Family) -> bool:
        """Whether inference works from the rule, since its table would only be an approximation."""
        return False

    def names_step(self, family: Family) -> bool:
        """Whether it writes another table at each step. `expand` gives the first step's."""
        return False

    def used_axes(self, family: Family) -> tuple[int, ...]:
        """The parents that it reads. Asked only where it `is_computed` or `names_step`."""
        return tuple(range(len(family) - 1))

    def as_formula(self, family: Family) -> "Rule":
        """The same rule as a `Formula`, if it can be one. It must, where it `is_computed`."""
        return self

    def pieces(self, family: Family) -> tuple[Factor[int], ...] | None:
        """Small, sound CPTs whose product stands for the full table, with the node's own last.

        Their variables are axes of the family, and hidden ones that are numbered on from there.
        """
        return None

    def idle_parents(self, family: Family) -> tuple[int, ...]:
        """The axes of the parents that have no effect. Asked only where there are `pieces`."""
        return ()

    def unset_states(self) -> frozenset[tuple[int, int]]:
        """The parents' states, each after its axis, whose rows the user has yet to set."""
        return frozenset()

    def accepted(self) -> Self:
        """The same rule, with all its numbers counted as the user's own."""
        return replace(self, is_example=False)

    def recomputes(self, family: Family, change: Change) -> bool:
        """Whether its new table is better than the old rows would be after the change."""
        return False

    def earlier_table(self, family: Family) -> Floats | None:
        """What it wrote in files of version 1, if it now writes something else."""
        return None

    def state_orders(self, family: Family) -> dict[int, Order]:
        """By axis, the orders of states that its table depends on."""
        return {}

    def reordered(self, axis: int, order: Order) -> Self:
        """Take another order for one of the axes of `state_orders`, as confirmed by the user."""
        return replace(self, guessed=self.guessed - {axis})

    @classmethod
    def guess_order(cls, variable: Variable) -> Guess:
        return guess_order(variable)

    def doubts(self, family: Family) -> dict[int, Order]:
        """Those of `state_orders` that are still a guess."""
        orders = self.state_orders(family) if self.guessed else {}
        return {axis: order for axis, order in orders.items() if axis in self.guessed}

    def to_data(self) -> dict[str, Any]:
        """All of the rule, as JSON can hold it."""
        marks = {
            "example": self.is_example,
            "fitted": self.is_fitted,
            "guessed": sorted(self.guessed),
        }
        return self.parameters() | {key: mark for key, mark in marks.items() if mark}

    @classmethod
    def from_data(cls, data: dict[str, Any], family: Family) -> Self:
        """The reverse of `to_data`. Raises `ModelError` unless the data fit the family."""
        example, guessed = data.get("example", False), data.get("guessed", [])
        axes, fitted = range(len(family)), data.get("fitted", False)
        if not (
            type(example) is type(fitted) is bool
            and type(guessed) is list
            and all(type(axis) is int and axis in axes for axis in guessed)
        ):
            raise ModelError(f"The rule for “{family[-1].name}” is damaged.")
        rule = cls.from_parameters(data, family)
        return replace(rule, is_example=example, is_fitted=fitted, guessed=frozenset(guessed))

    def after(self, family: Family, change: Change) -> "Rule | None":
        """As `follow`, and note which orders of states are in doubt afterwards."""
        if (rule := self.follow(family, change)) is None:
            return None
        members = family_after(family, change)
        guessed = {
            axis
            for axis, old in enumerate(old_axes(family, change))
            if old in self.guessed or (old is None and not self.guess_order(members[axis]).sure)
        }
        if isinstance(change, VariableChanged) and set(change.variable.states) - set(
            family[change.axis].states
        ):
            # New names that contradict the order, as where "yes" becomes "well", need a look.
            guess = self.guess_order(change.variable)
            order = rule.state_orders(members).get(change.axis, guess.order)
            if guess.sure and order == guess.order:
                guessed.discard(change.axis)
            elif guess.sure:
                guessed.add(change.axis)
        return replace(
            rule, is_example=self.is_example, is_fitted=self.is_fitted, guessed=frozenset(guessed)
        )
