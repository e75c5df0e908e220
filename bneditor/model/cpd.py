"""A node's conditional probability distribution: a table, or a rule with overridden rows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.model.factor import Factor
from bneditor.model.family_changes import (
    Change,
    Family,
    ParentRemoved,
    VariableChanged,
    by_overlap,
    family_after,
    moves_numbers,
    rows_after,
    shape_of,
)
from bneditor.model.intervals import has_numbered_labels
from bneditor.model.limits import MAX_CHECKED_CELLS, require_table_fits, table_fits
from bneditor.model.rows import Health, Origin, Rows, row_health
from bneditor.model.rule import Rule
from bneditor.model.variable import Kind, Variable


def _changes_inputs(family: Family, change: Change) -> bool:
    """Whether the states change for whose numbers a formula has no better source."""
    if not isinstance(change, VariableChanged) or change.only_shown:
        return False
    return change.axis < len(family) - 1 or family[-1].bounds is None


@dataclass(frozen=True)
class CPD:
    """How a node depends on its parents. It is immutable, and caches what it works out."""

    family: Family
    stored: Rows | None
    """None where the rule writes every row. Otherwise it writes those marked GENERATED."""
    rule: Rule | None = None

    @classmethod
    def blank(cls, family: Family) -> "CPD":
        """Nothing is filled in. A decision has nothing to fill in: its table is never read."""
        shape = shape_of(family)
        require_table_fits(family[-1].name, shape)
        match family[-1].kind:
            case Kind.DECISION:
                return cls(family, Rows.of(np.full(shape, 1 / shape[-1])))
            case Kind.UTILITY:
                return cls(family, Rows.of(np.zeros(shape), Origin.UNTOUCHED))
        return cls(family, Rows.untouched(shape))

    @classmethod
    def certain(cls, variable: Variable, state: int) -> "CPD":
        """The CPD of a chance node without parents that is always in one state."""
        table = np.eye(1, len(variable.states), state)[0]
        return cls((replace(variable, kind=Kind.CHANCE),), Rows.of(table))

    @classmethod
    def watching(cls, parent: Variable, name: str, weights: tuple[float, ...]) -> "CPD":
        """The CPD of a child whose first state, once observed, is soft evidence on its parent."""
        chances = np.array(weights, np.float64) / (max(weights) or 1)
        table = np.column_stack([chances, 1 - chances])
        return cls((parent, Variable(name, ("holds", "fails"))), Rows.of(table))

    @property
    def kind(self) -> Kind:
        return self.family[-1].kind

    @property
    def shape(self) -> tuple[int, ...]:
        return shape_of(self.family)

    @cached_property
    def lag(self) -> int:
        """How far back its parents reach, which is also the first step at which it can hold."""
        return max(member.lag for member in self.family)

    @cached_property
    def is_computed(self) -> bool:
        """Whether beliefs come from its formula. Any table is then only for show and export."""
        if self.rule is None or not self.rule.is_computed(self.family):
            return False
        return self.stored is None or bool(self.follows_rule(self.stored).all())

    @cached_property
    def quantities(self) -> tuple[str, ...]:
        """The members that would need intervals before its formula could write a table."""
        if self.rule is None or not self.rule.is_computed(self.family):
            return ()
        read = (self.family[axis] for axis in (*self.rule.used_axes(self.family), -1))
        return (*self.parts, *(member.name for member in read if member.is_quantity))

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """The utilities that its formula reads."""
        if self.rule is None or self.kind is not Kind.UTILITY:
            return ()
        read = (self.family[axis] for axis in self.rule.used_axes(self.family))
        return tuple(member.name for member in read if member.kind is Kind.UTILITY)

    @property
    def has_table(self) -> bool:
        """Whether `rows` can be read."""
        return not self.quantities and table_fits(self.shape)

    @cached_property
    def rows(self) -> Rows:
        """The full table. Raises `TooLarge` or `ModelError` unless it `has_table`."""
        if self.rule is None:
            assert self.stored is not None
            return self.stored
        if self.parts:
            raise ModelError(
                f"“{self.family[-1].name}” is a formula of utilities, and has no table."
            )
        if self.quantities:
            name, bare = self.family[-1].name, self.quantities[-1]
            raise ModelError(
                f"“{name}” is computed from its formula, and has no table while "
                f"{'it' if bare == name else f'“{bare}”'} has no intervals."
            )
        require_table_fits(self.family[-1].name, self.shape)
        generated = self.rule.expand(self.family)
        if self.stored is None:
            return Rows(generated, self._rule_origins)
        follows = self.follows_rule(self.stored)
        values = np.where(follows[..., None], generated, self.stored.values)
        origins = np.where(follows, self._rule_origins, self.stored.origins)
        return replace(self.stored, values=values, origins=origins)

    @property
    def _rule_origins(self) -> NDArray[np.uint8]:
        assert self.rule is not None
        origin = Origin.UNTOUCHED if self.rule.is_example else Origin.GENERATED
        origins = np.full(self.shape[:-1], origin, np.uint8)
        for axis, state in self.rule.unset_states():
            np.moveaxis(origins, axis, 0)[state] = Origin.UNTOUCHED
        return origins

    def follows_rule(self, rows: Rows) -> NDArray[np.bool_]:
        """Which of these rows its rule writes."""
        return np.asarray((rows.origins == Origin.GENERATED) | (rows.origins == self._rule_origins))

    @cached_property
    def cells(self) -> int:
        """How many numbers inference holds for it."""
        if self.is_computed and self.stored is None:
            return 0
        if self.pieces is None:
            return math.prod(self.shape)
        return sum(piece.values.size for piece in self.pieces)

    @cached_property
    def pieces(self) -> tuple[Factor[int], ...] | None:
        """Small tables to compile instead of `rows`, if the rule has them."""
        if self.rule is None or self.stored is not None:
            return None
        return self.rule.pieces(self.family)

    @cached_property
    def health(self) -> NDArray[np.uint8]:
        """A `Health` for each row."""
        return self.health_of(self.rows.values)

    def health_of(self, values: Floats) -> NDArray[np.uint8]:
        """A `Health` for each of some rows, as it would be in this table."""
        if self.kind == Kind.UTILITY:
            return np.asarray(~np.isfinite(values[..., 0]) * Health.MISSING, np.uint8)
        return row_health(values)

    @cached_property
    def has_errors(self) -> bool:
        if not self.is_tabular:
            return False
        return self.lacks_formula or bool(self.health.max() >= Health.BAD_SUM)

    @property
    def lacks_formula(self) -> bool:
        return self.family[-1].is_quantity and not self.is_computed

    @property
    def is_tabular(self) -> bool:
        """Whether inference reads its full table, and not `pieces` or a formula."""
        return self.pieces is None and not self.is_computed

    @cached_property
    def has_untouched_rows(self) -> bool:
        if self.stored is not None:
            return bool((self.stored.origins == Origin.UNTOUCHED).any())
        return self.rule is not None and (self.rule.is_example or bool(self.rule.unset_states()))

    @property
    def is_blank(self) -> bool:
        if self.stored is not None:
            return bool(self.stored.origins.max() == Origin.UNTOUCHED)
        return self.rule is not None and self.rule.is_example

    @property
    def kept_rows(self) -> int:
        """How many rows still have the numbers that its rule wrote before an edit."""
        if self.rule is None or self.stored is None:
            return 0
        return int(np.count_nonzero(self.stored.origins == Origin.KEPT))

    @property
    def is_too_large_to_check(self) -> bool:
        """Whether it follows edits by its rule alone, with no comparison of the tables."""
        return self.pieces is not None and math.prod(self.shape) > MAX_CHECKED_CELLS

    @cached_property
    def idle_parents(self) -> tuple[int, ...]:
        """The axes of the parents whose state makes no difference."""
        if self.kind == Kind.DECISION:
            return ()
        if self.rule is not None and self.pieces is not None:
            return self.rule.idle_parents(self.family)
        if self.rule is not None and (self.is_computed or self.rule.names_step(self.family)):
            used = set(self.rule.used_axes(self.family))
            return tuple(axis for axis in range(len(self.family) - 1) if axis not in used)
        values = self.rows.values
        return tuple(
            axis for axis in range(values.ndim - 1) if (values == values.take([0], axis)).all()
        )

    def condition(self, row: Iterable[int]) -> str:
        """Such as "Rain = yes, Wind = no", from an index for each parent."""
        pairs = zip(self.family[:-1], row, strict=True)
        return ", ".join(f"{parent.name} = {parent.states[state]}" for parent, state in pairs)

    def after(self, change: Change) -> "CPD":
        """Follow a change of the family, and keep the numbers.

        A rule that can't follow leaves its table behind. One that follows but would write other
        numbers stays, and the rows keep theirs until it is next set.
        """
        family, change = family_after(self.family, change), by_overlap(self.family, change)
        if self.kind == Kind.DECISION:
            return CPD.blank(family)
        rule = self.rule and self.rule.after(self.family, change)
        if rule is not None and self.stored is None:
            followed = CPD(family, None, rule)
            keeps_rows = (
                self.has_table and followed.has_table and _changes_inputs(self.family, change)
            )
            if followed.is_computed and not keeps_rows:
                return followed
            if followed.pieces is None:
                require_table_fits(family[-1].name, followed.shape)
            if not self._may_differ(followed, change):
                return followed
        if rule is None and self.rule is not None and self.is_blank and not family[-1].is_quantity:
            return CPD.blank(family)
        if self.is_computed and not self.has_table:
            changed = self.family[
                change.axis if isinstance(change, ParentRemoved | VariableChanged) else -1
            ]
            raise ModelError(
                f"The formula of “{self.family[-1].name}” needs “{changed.name}” as it is. "
                "Edit the formula first."
            )
        require_table_fits(family[-1].name, shape_of(family))
        rows = rows_after(self.rows, change)
        if self.kind == Kind.UTILITY:
            unfilled = (rows.origins == Origin.UNTOUCHED)[..., None]
            rows = replace(rows, values=np.where(unfilled, 0.0, rows.values))
        if rule is None:
            return CPD(family, rows)
        generated = rule.expand(family)
        has_value = ~np.isnan(generated).any(axis=-1)
        holds = np.isclose(rows.values, generated, 1e-9, 1e-300, equal_nan=True).all(axis=-1)
        holds |= np.isnan(rows.values).any(axis=-1) | rule.recomputes(self.family, change)
        holds |= self.is_computed and isinstance(change, VariableChanged) and change.only_shown
        origins = np.select(
            [
                (rows.origins == Origin.UNTOUCHED) & has_value & rule.covers_new_states,
                np.isin(rows.origins, (Origin.GENERATED, Origin.KEPT)),
            ],
            [Origin.GENERATED, np.where(holds, Origin.GENERATED, Origin.KEPT)],
            rows.origins,
        )
        return CPD.overriding(family, rule, replace(rows, origins=origins))

    def _may_differ(self, followed: "CPD", change: Change) -> bool:
        """Whether the rule of `followed` may write other numbers than this table comes to."""
        assert followed.rule is not None
        if followed.rule.is_example or followed.rule.recomputes(self.family, change):
            return False
        if self.is_too_large_to_check or followed.is_too_large_to_check:
            return False
        # A formula reads numbers from the names of states.
        renames_states = isinstance(change, VariableChanged) and (
            change.variable.states != self.family[change.axis].states
        )
        return moves_numbers(self.family, change) or (renames_states and self.pieces is None)

    @classmethod
    def overriding(cls, family: Family, rule: Rule, rows: Rows) -> "CPD":
        """A rule, with those of `rows` that aren't marked GENERATED in place of its own."""
        overridden = cls(family, rows, rule)
        if rows.locks is None and rows.confidence is None and overridden.follows_rule(rows).all():
            return cls(family, None, rule)
        # Storing the rule's own numbers makes equal CPDs compare equal.
        return cls(family, overridden.rows, rule)

    @classmethod
    def from_file(cls, family: Family, rule: Rule, rows: Rows, version: int) -> tuple["CPD", str]:
        """Join a saved rule and its saved table. Also gives a notice, if they disagree.

        The notice has "{}" where the node's name belongs.
        """

        def agrees(table: Floats) -> NDArray[np.bool_]:
            return np.asarray(np.isclose(rows.values, table, 0, 1e-9, equal_nan=True).all(axis=-1))

        generated, origins, notices = rule.expand(family), rows.origins, []
        differs = cls(family, None, rule).follows_rule(rows) & ~agrees(generated)
        if version == 1:
            differs = differs & ~np.isnan(rows.values).all(axis=-1)  # It may have a value now.
        earlier = rule.earlier_table(family) if version == 1 and differs.any() else None
        if earlier is not None and (outdated := differs & agrees(earlier)).any():
            differs = differs & ~outdated
            # Gaps, or numbers that are mere labels, show that counting from 0 was meant.
            if np.isnan(generated[outdated]).any() or any(
                has_numbered_labels(member.states) for member in family
            ):
                origins = np.where(outdated, Origin.KEPT, origins)
                outcome = "The table keeps its numbers until you change the formula."
            else:
                outcome = "The table was worked out again."
            notices.append(
                f"In the formula of {{}}, a state now counts as the number in its name. {outcome}"
            )
        if differs.any():
            origins = np.where(differs, Origin.TYPED, origins)
            notices.append(
                "The table of {} was changed outside bneditor. Where it differs from its rule, "
                "the file's numbers are kept as overridden rows."
            )
        return cls.overriding(family, rule, replace(rows, origins=origins)), " ".join(notices)

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves the cached tables out.
        return CPD, tuple(getattr(self, field.name) for field in fields(self))
