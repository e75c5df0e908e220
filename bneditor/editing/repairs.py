"""The checker's one-click repairs. Those of a table touch only the rows with that one fault."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from bneditor.editing.expectations import remove_expectation
from bneditor.editing.problems import Repair
from bneditor.errors import ModelError
from bneditor.model.changes import Floats
from bneditor.model.definition import Definition
from bneditor.model.edits import update_nodes
from bneditor.model.expectations import BeliefExpectation, Expectation
from bneditor.model.network import Network
from bneditor.model.rows import Health, Origin, Rows
from bneditor.model.state_edits import remove_state


def normalise(network: Network, name: str, health: Health) -> Network:
    return _mended(network, name, health, lambda values: values)


def drop_negatives(network: Network, name: str) -> Network:
    return _mended(network, name, Health.NEGATIVE, lambda values: np.maximum(values, 0))


def fill_gaps(network: Network, name: str) -> Network:
    """The gaps in a row share what its numbers leave over."""

    def filled(values: Floats) -> Floats:
        gaps = np.isnan(values)
        left = np.maximum(1 - np.nansum(values, axis=-1, keepdims=True), 0)
        shared = np.where(gaps, left / gaps.sum(axis=-1, keepdims=True), np.maximum(values, 0))
        return np.where(gaps.all(axis=-1, keepdims=True), 0, shared)

    return _mended(network, name, Health.MISSING, filled)


def accept_untouched(network: Network, name: str) -> Network:
    rows = network[name].definition.rows
    origins = np.where(rows.origins == Origin.UNTOUCHED, Origin.TYPED, rows.origins)
    return _with_rows(network, name, replace(rows, origins=origins))


def remove_states(network: Network, name: str, states: Iterable[str]) -> Network:
    for state in states:
        network = remove_state(network, name, state)
    return network


def for_expectation(network: Network, expectation: Expectation) -> Repair | None:
    """Only one that speaks of something that is gone has a repair. Others need thought."""
    if isinstance(expectation, BeliefExpectation):
        fits = expectation.node in network and expectation.state in network[expectation.node].states
    else:
        ranked = {
            expectation.cause: expectation.cause_order,
            expectation.effect: expectation.effect_order,
        }
        fits = all(n in network and set(network[n].states) == set(ranked[n]) for n in ranked)
    if fits and all(name in network for name in expectation.findings):
        return None
    return Repair("Remove the expectation", partial(remove_expectation, which=expectation))


def _mended(
    network: Network, name: str, health: Health, mend: Callable[[Floats], Floats]
) -> Network:
    """Mend and normalise the rows. One left with nothing is marked as not yet filled in."""
    definition = network[name].definition
    rows, faulty = definition.rows, definition.health == health
    mended = mend(rows.values[faulty])
    if not np.isfinite(mended).all():
        raise ModelError(f"“{name}” has an infinite number. Type another in its place.")
    locked = np.zeros(mended.shape, bool) if rows.locks is None else rows.locks[faulty]
    values, origins = rows.values.copy(), rows.origins.copy()
    values[faulty] = _normalised(name, mended, locked)
    origins[faulty] = np.where(mended.any(axis=-1), Origin.TYPED, Origin.UNTOUCHED)
    return _with_rows(network, name, Rows(values, origins, rows.locks))


def _normalised(name: str, values: Floats, locked: NDArray[np.bool_]) -> Floats:
    room = 1 - (values * locked).sum(axis=-1, keepdims=True)
    if ((room < -1e-12) | (locked.all(axis=-1, keepdims=True) & (room > 1e-12))).any():
        raise ModelError(f"Locked cells keep a row of “{name}” from summing to 1. Unlock them.")
    free = values * ~locked
    free = np.where(free.any(axis=-1, keepdims=True), free, ~locked)
    total = free.sum(axis=-1, keepdims=True)
    return np.where(locked, values, free * np.maximum(room, 0) / np.where(total > 0, total, 1))


def _with_rows(network: Network, name: str, rows: Rows) -> Network:
    old = network[name].definition
    if old.generator is None:
        return update_nodes(network, [name], definition=Definition(old.family, rows))
    definition = Definition.overriding(old.family, old.generator, rows)
    return update_nodes(network, [name], definition=definition)
