"""How a table keeps the user's numbers when its family changes."""

from dataclasses import replace

import numpy as np

from bneditor.model.changes import (
    Change,
    Floats,
    ParentAdded,
    ParentRemoved,
    ParentsReordered,
    Sources,
    VariableChanged,
    same_states,
)
from bneditor.model.rows import Origin, Rows


def rows_after(rows: Rows, change: Change) -> Rows:
    own_axis = rows.values.ndim - 1
    match change:
        case ParentAdded(parent):
            copies = len(parent.states)
            return rows.rearranged(lambda a: np.expand_dims(a, own_axis).repeat(copies, own_axis))
        case ParentRemoved(axis, weights):
            return _averaged(rows, axis, tuple(range(rows.values.shape[axis])), weights)
        case ParentsReordered(order):
            return rows.rearranged(lambda a: a.transpose(*order, *range(own_axis, a.ndim)))
        case VariableChanged(axis, _, sources, weights):
            if sources == same_states(rows.values.shape[axis]):
                return rows
            if axis == own_axis:
                return _with_own_states(rows, sources)
            return _with_parent_states(rows, axis, sources, weights)


def _averaged(rows: Rows, axis: int, states: tuple[int, ...], weights: Floats | None) -> Rows:
    """The mean of the rows for some states of a parent, without that parent's axis."""
    group = rows.rearranged(lambda a: np.moveaxis(a.take(states, axis), axis, 0))
    if len(states) == 1:
        return group.rearranged(lambda a: a[0])
    # A row with gaps must not wipe out the numbers of the others.
    complete = ~np.isnan(group.values).any(axis=-1)
    share = complete * (
        1.0 if weights is None else np.moveaxis(weights.take(states, axis), axis, 0)
    )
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


def _with_parent_states(rows: Rows, axis: int, sources: Sources, weights: Floats | None) -> Rows:
    shape = rows.values.shape[:axis] + rows.values.shape[axis + 1 :]
    slices = [
        _averaged(rows, axis, states, weights) if states else Rows.untouched(shape)
        for states in sources
    ]
    unlocked = np.zeros(shape, bool)
    return Rows(
        np.stack([part.values for part in slices], axis),
        np.stack([part.origins for part in slices], axis),
        np.stack([unlocked if part.locks is None else part.locks for part in slices], axis),
        np.stack([part.filled(part.confidence) for part in slices], axis),
        np.stack([part.filled(part.seen) for part in slices], axis),
    )


def _with_own_states(rows: Rows, sources: Sources) -> Rows:
    values = np.stack([rows.values.take(list(old), -1).sum(axis=-1) for old in sources], -1)
    dropped = sorted(set(range(rows.values.shape[-1])).difference(*sources))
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
