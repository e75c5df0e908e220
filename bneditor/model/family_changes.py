"""How a table keeps the user's numbers when its family changes."""

from dataclasses import dataclass, replace

import numpy as np

from bneditor.arrays import Floats
from bneditor.model.intervals import overlap_shares
from bneditor.model.rows import Origin, Rows
from bneditor.model.variable import Variable

Family = tuple[Variable, ...]
"""The parents in order, then the node itself: the axes of its table."""

Sources = tuple[tuple[int, ...], ...]
"""For each new state, the old ones that it is made of: none if it is new, several if merged."""


@dataclass(frozen=True)
class ParentAdded:
    """The parent becomes the last."""

    parent: Variable


@dataclass(frozen=True, eq=False)
class ParentRemoved:
    """The rows are averaged along `axis`, by `weights`, or evenly without them.

    There is a weight for each row, or one for each of the parent's states.
    """

    axis: int
    weights: Floats | None = None


@dataclass(frozen=True)
class ParentsReordered:
    order: tuple[int, ...]
    """The old axis of each parent, in the new order."""


@dataclass(frozen=True, eq=False)
class VariableChanged:
    """A parent or the node was renamed, or got other states or bounds.

    Where a parent's states merge, their rows are averaged as in `ParentRemoved`.
    """

    axis: int
    variable: Variable
    sources: Sources
    weights: Floats | None = None
    shares: tuple[tuple[float, ...], ...] | None = None
    """Where intervals are cut anew, how much of each of its sources a new state takes."""
    only_shown: bool = False
    """The variable is computed from a formula, so new bounds leave its numbers as they are."""

    def shares_of(self, state: int) -> Floats:
        return np.array(self.shares[state] if self.shares else [1.0] * len(self.sources[state]))

    def regrouped(self, values: Floats) -> Floats:
        """Add up probabilities of the old states, along the last axis, into those of the new."""
        parts = (
            values.take(list(old), -1) * self.shares_of(new) for new, old in enumerate(self.sources)
        )
        return np.stack([part.sum(axis=-1) for part in parts], -1)

    def lost_states(self, count: int) -> list[int]:
        """Those of the `count` old states that aren't wholly in the new ones."""
        kept = np.zeros(count)
        for new, old in enumerate(self.sources):
            kept[list(old)] += self.shares_of(new)
        return [state for state in range(count) if kept[state] < 1 - 1e-12]


Change = ParentAdded | ParentRemoved | ParentsReordered | VariableChanged


def shape_of(family: Family) -> tuple[int, ...]:
    return tuple([len(member.states) for member in family])


def same_states(count: int) -> Sources:
    return tuple((index,) for index in range(count))


def family_after(family: Family, change: Change) -> Family:
    match change:
        case ParentAdded(parent):
            return (*family[:-1], parent, family[-1])
        case ParentRemoved(axis):
            return family[:axis] + family[axis + 1 :]
        case ParentsReordered(order):
            return (*(family[axis] for axis in order), family[-1])
        case VariableChanged(axis, variable):
            return (*family[:axis], variable, *family[axis + 1 :])


def old_axes(family: Family, change: Change) -> list[int | None]:
    """For each member of the changed family, its axis before. A new parent has None."""
    *parents, own = axes = range(len(family))
    match change:
        case ParentAdded():
            return [*parents, None, own]
        case ParentRemoved(removed):
            return [axis for axis in axes if axis != removed]
        case ParentsReordered(order):
            return [*order, own]
        case VariableChanged():
            return list(axes)


def by_overlap(family: Family, change: Change) -> Change:
    """Where a numeric variable gets other bounds, make each interval of those that it overlaps."""
    if not isinstance(change, VariableChanged):
        return change
    old, new = family[change.axis].bounds, change.variable.bounds
    if old is None or new is None or old == new or not any(parts := overlap_shares(old, new)):
        return change
    shares = tuple(tuple(part.values()) for part in parts)
    return replace(change, sources=tuple(map(tuple, parts)), shares=shares)


def moves_numbers(family: Family, change: Change) -> bool:
    """Whether rows are averaged, added or rescaled, and not only copied or put in another order."""
    if isinstance(change, VariableChanged):
        unchanged = same_states(len(family[change.axis].states))
        return change.shares is not None or tuple(sorted(change.sources)) != unchanged
    return isinstance(change, ParentRemoved)


def state_weights(weights: Floats | None, axis: int, count: int) -> Floats:
    """Add up the weights of a change for each of a parent's states. They are even without any."""
    if weights is None or not weights.any():
        return np.full(count, 1 / count)
    totals = np.moveaxis(weights, axis if weights.ndim > 1 else 0, 0).reshape(count, -1).sum(axis=1)
    return np.asarray(totals / totals.sum())


def rows_after(rows: Rows, change: Change) -> Rows:
    """The rows of a table once its family has changed."""
    own_axis = rows.values.ndim - 1
    match change:
        case ParentAdded(parent):
            copies = len(parent.states)
            return rows.rearranged(lambda a: np.expand_dims(a, own_axis).repeat(copies, own_axis))
        case ParentRemoved(axis, weights):
            return _averaged(rows, axis, tuple(range(rows.values.shape[axis])), weights)
        case ParentsReordered(order):
            return rows.rearranged(lambda a: a.transpose(*order, *range(own_axis, a.ndim)))
        case VariableChanged(axis, _, sources):
            if change.shares is None and sources == same_states(rows.values.shape[axis]):
                return rows
            return (_with_own_states if axis == own_axis else _with_parent_states)(rows, change)


def _averaged(
    rows: Rows,
    axis: int,
    states: tuple[int, ...],
    weights: Floats | None,
    parts: Floats | None = None,
) -> Rows:
    """The mean of the rows for some states of a parent, without that parent's axis."""
    group = rows.rearranged(lambda a: np.moveaxis(a.take(states, axis), axis, 0))
    if len(states) == 1:
        return group.rearranged(lambda a: a[0])
    # A row with gaps must not wipe out the numbers of the others.
    complete = ~np.isnan(group.values).any(axis=-1)
    along_states = (-1, *[1] * (complete.ndim - 1))
    share = complete * (1.0 if parts is None else parts.reshape(along_states))
    if weights is not None and weights.ndim == 1:
        share = share * weights.take(states).reshape(along_states)
    elif weights is not None:
        share = share * np.moveaxis(weights.take(states, axis), axis, 0)
    share = np.where(share.sum(axis=0) > 0, share, complete)
    mean = _mean(group.values, np.expand_dims(share, -1))
    return Rows(
        np.where(np.expand_dims(share.any(axis=0), -1), mean, group.values[0]),
        np.where(share > 0, group.origins, group.origins.min(axis=0)).max(axis=0),
        None if group.locks is None else np.asarray(group.locks.any(axis=0)),
        *(
            None if counts is None else _mean(counts, share * ~np.isnan(counts))
            for counts in (group.confidence, group.seen)
        ),
    )


def _mean(numbers: Floats, share: Floats) -> Floats:
    """Along the first axis. NaN where nothing has a share."""
    counted = share > 0
    with np.errstate(invalid="ignore"):
        mean = (np.where(counted, numbers, 0) * (share / share.sum(axis=0))).sum(axis=0)
    # Where the rows agree, keep the number as typed, free of rounding.
    lowest = np.where(counted, numbers, np.inf).min(axis=0)
    highest = np.where(counted, numbers, -np.inf).max(axis=0)
    return np.asarray(np.where(lowest == highest, lowest, mean))


def _with_parent_states(rows: Rows, change: VariableChanged) -> Rows:
    axis = change.axis
    shape = rows.values.shape[:axis] + rows.values.shape[axis + 1 :]
    slices = [
        _averaged(rows, axis, old, change.weights, change.shares_of(new))
        if old
        else Rows.untouched(shape)
        for new, old in enumerate(change.sources)
    ]
    unlocked = np.zeros(shape, bool)
    return Rows(
        np.stack([part.values for part in slices], axis),
        np.stack([part.origins for part in slices], axis),
        np.stack([unlocked if part.locks is None else part.locks for part in slices], axis),
        np.stack([part.filled(part.confidence) for part in slices], axis),
        np.stack([part.filled(part.seen) for part in slices], axis),
    )


def _with_own_states(rows: Rows, change: VariableChanged) -> Rows:
    sources, values = change.sources, change.regrouped(rows.values)
    dropped = change.lost_states(rows.values.shape[-1])
    lost = (rows.values.take(dropped, -1) != 0).any(axis=-1)
    left = values.sum(axis=-1)
    values /= np.where(lost & (left > 0), left, 1)[..., None]
    # An unfilled row has no numbers to keep, and stays uniform.
    unfilled = (rows.origins == Origin.UNTOUCHED) | (lost & (values == 0).all(axis=-1))
    values[unfilled] = 1 / len(sources)
    locks = rows.locks
    if locks is not None:
        locks = np.stack([locks.take(list(old), -1).any(axis=-1) for old in sources], -1)
    origins = np.where(unfilled, Origin.UNTOUCHED, rows.origins)
    return replace(rows, values=values, origins=origins, locks=locks)
