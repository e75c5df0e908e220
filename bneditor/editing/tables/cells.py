"""Edits to the cells of a table. They leave locked cells alone.

Under a rule, a row that is edited overrides the rule until it is reset.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bneditor.arrays import Floats
from bneditor.editing.tables.draft import Cells as Cells
from bneditor.editing.tables.draft import Draft, require_room, require_rows
from bneditor.errors import ModelError
from bneditor.model.edits import parent_axis
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Origin
from bneditor.model.rules.deterministic import Deterministic

MIN_CONFIDENCE, MAX_CONFIDENCE = 0.01, 1e12


def cells_of(node: Node, given: Mapping[str, str] | None = None, state: str | None = None) -> Cells:
    """Pick the cells in the rows where the parents are as `given`: all, or those of one state."""
    require_rows(node)
    *parents, count = node.cpd.shape
    index: list[int | slice] = [slice(None)] * len(parents)
    for parent, parent_state in (given or {}).items():
        axis = parent_axis(node, parent)
        index[axis] = node.cpd.family[axis].index(parent_state)
    rows = np.arange(np.prod(parents, dtype=int)).reshape(parents)[tuple(index)]
    return Cells.block(
        rows.ravel(), range(count) if state is None else [node.variable.index(state)]
    )


def set_row(
    network: Network, name: str, given: Mapping[str, str], probabilities: Sequence[float]
) -> Network:
    """Set the rows where the parents are as `given`. Under a rule, this overrides them."""
    node = network[name]
    if len(probabilities) != len(node.states):
        raise ModelError(f"A row of “{name}” needs {len(node.states)} probabilities.")
    require_room(network, name)
    cells = cells_of(node, given)
    return set_cells(network, name, cells, np.take(probabilities, cells.states))


def set_cells(network: Network, name: str, cells: Cells, values: ArrayLike) -> Network:
    """Set cells. If that leaves one free cell in a row, as with two states, it gets the rest."""
    draft = Draft(network, name, cells)
    given = draft.values.copy()
    given[draft.indices, cells.states] = values
    free = ~draft.chosen & ~draft.locks
    draft.write(draft.unlocked(), given)
    if isinstance(draft.cpd.rule, Deterministic):
        draft.write(free & (draft.chosen & (given == 1)).any(axis=1, keepdims=True), 0.0)
    rest = _rest(draft.values, free)
    draft.write(free & (free.sum(axis=1, keepdims=True) == 1) & (rest >= 0), rest)
    return draft.finished()


def complement(network: Network, name: str, cells: Cells) -> Network:
    """Give the cells equal shares of what the others in their row leave."""
    network[name].variable.require_states()
    draft = Draft(network, name, cells)
    chosen = draft.unlocked()
    rest = _rest(draft.values, chosen)
    if not (rest >= 0)[chosen.any(axis=1)].all():
        raise ModelError("The other cells of the row must be filled in, and add up to 1 or less.")
    draft.write(chosen, rest / np.maximum(chosen.sum(axis=1, keepdims=True), 1))
    return draft.finished()


def normalise(network: Network, name: str, cells: Cells | None = None) -> Network:
    """Scale the rows that hold the cells, or all rows, to add up to 1. A gap counts as 0."""
    network[name].variable.require_states()
    draft = _draft(network, name, cells)
    if (draft.values < 0).any():
        raise ModelError("A row with a negative number can't be normalised. Correct it first.")
    free = ~draft.locks & ~(np.abs(draft.values.sum(axis=1, keepdims=True) - 1) < 1e-12)
    rest = _rest(draft.values, free)
    if not (rest >= 0)[free.any(axis=1)].all():
        raise ModelError("The locked cells of a row must be filled in, and add up to 1 or less.")
    shares = np.where(free, np.nan_to_num(draft.values), 0)
    shares = np.where(shares.any(axis=1, keepdims=True), shares, free)
    totals = shares.sum(axis=1, keepdims=True)
    draft.write(free, shares * rest / np.where(totals > 0, totals, 1))
    return draft.finished()


def clear_cells(network: Network, name: str, cells: Cells) -> Network:
    """Leave the cells empty. A row that is cleared whole is reset."""
    draft = Draft(network, name, cells)
    chosen = draft.unlocked()
    draft.write(chosen, np.nan)
    draft.reset(chosen.all(axis=1))
    return draft.finished()


def reset_rows(network: Network, name: str, cells: Cells | None = None) -> Network:
    """Hand rows back to the rule or, without one, mark them as not yet filled in."""
    draft = _draft(network, name, cells)
    unlocked = ~draft.locks.any(axis=1)
    if not unlocked.any():
        raise ModelError("A row with a locked cell can't be reset. Unlock it first.")
    draft.reset(unlocked)
    return draft.finished()


def lock_cells(network: Network, name: str, cells: Cells, locked: bool = True) -> Network:
    """Lock cells against typing, pasting, normalising and learning, or unlock them."""
    draft = Draft(network, name, cells)
    draft.locks[draft.chosen] = locked
    if locked and draft.cpd.rule is not None:
        draft.origins[draft.origins < Origin.LEARNED] = Origin.TYPED
    return draft.finished()


def set_confidence(
    network: Network, name: str, cases: float | None, cells: Cells | None = None
) -> Network:
    """Say how many cases' worth some rows are, or all. With None, they count as exact again."""
    network[name].variable.require_states()
    if cases is not None and not MIN_CONFIDENCE <= cases <= MAX_CONFIDENCE:
        raise ModelError(
            f"Confidence is a number of cases, from {MIN_CONFIDENCE:g} to {MAX_CONFIDENCE:,.0f}."
        )
    draft = _draft(network, name, cells)
    draft.confidence[:] = np.nan if cases is None else cases
    return draft.finished()


def from_counts(network: Network, name: str, unit: float = 1.0) -> Network:
    """Take the rows that don't add up to 1 as counts: normalise them, and keep their totals as
    their confidence. `unit` is what one case was entered as, such as 0.01 among percentages.
    """
    network[name].variable.require_states()
    draft = _draft(network, name, None)
    counts = np.nan_to_num(draft.values) / unit
    totals = counts.sum(axis=1).round(6)
    chosen = ~np.isclose(totals * unit, 1) & (totals > 0)
    if not chosen.any():
        raise ModelError("No row holds counts. Type them in place of its probabilities first.")
    if draft.locks[chosen].any() or not np.allclose(counts[chosen], np.abs(counts[chosen].round())):
        raise ModelError("Counts must be whole numbers, 0 or more, in rows with no locked cell.")
    draft.confidence[chosen] = np.minimum(totals[chosen], MAX_CONFIDENCE)
    shares = counts / np.where(chosen, counts.sum(axis=1), 1)[:, None]
    draft.write(np.broadcast_to(chosen[:, None], counts.shape), shares)
    return draft.finished()


def _draft(network: Network, name: str, cells: Cells | None) -> Draft:
    """A draft of some cells, or of all."""
    require_room(network, name)
    return Draft(network, name, cells_of(network[name]) if cells is None else cells)


def _rest(values: Floats, left_out: NDArray[np.bool_]) -> Floats:
    """What the other cells of each row leave. For 0.7 that is 0.3, free of rounding."""
    rest = 1 - np.where(left_out, 0, values).sum(axis=1, keepdims=True)
    tidy = np.round(np.maximum(rest, -1), 12) + 0.0
    return np.asarray(np.where(np.abs(tidy - rest) < 5e-16, tidy, rest))
