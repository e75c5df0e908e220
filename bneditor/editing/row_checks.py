"""The checker's problems with the rows of one table, and their repairs.

A repair touches only the rows with that one fault.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.editing.problems import Problem, Repair, Severity
from bneditor.editing.tables.cells import Cells, normalise, reset_rows, set_cells
from bneditor.editing.tables.rules import change_rule_marks, confirm_order, guess_text
from bneditor.errors import ModelError
from bneditor.model.edits import update_nodes
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Health, Origin
from bneditor.model.variable import Kind
from bneditor.text import listed


def normalise_rows(network: Network, name: str, health: Health) -> Network:
    return _mended(network, name, health, lambda values: values)


@np.errstate(all="ignore")
def percentages_meant(values: Floats) -> Floats:
    """Read each row's large numbers as percentages. Gives NaN where they look like counts.

    Its small numbers are left from before, and share what the percentages leave.
    """
    large = values >= 1.5
    total, small = (
        np.where(part, values, 0).sum(axis=-1, keepdims=True) for part in (large, ~large)
    )
    leftovers = np.where(large, 0, np.where(small > 0, values, 1))
    shares = leftovers / leftovers.sum(axis=-1, keepdims=True)
    meant = np.where(large, values / 100, shares * (100 - total) / 100).round(14)
    # Beside whole numbers, as in 3 and 1, only a lone number of two digits is no count.
    lone = (large.sum(axis=-1, keepdims=True) == 1) & (total >= 10)
    fractions = (~large & (values % 1 != 0) & (values < 1)).any(axis=-1, keepdims=True)
    plausible = (total > 0) & (total <= 100) & (lone | fractions) & (small <= 1 + 1e-9)
    return np.where(
        abs(total + small - 100) < 1e-9, values / 100, np.where(plausible, meant, np.nan)
    )


def read_as_percentages(network: Network, name: str) -> Network:
    """Repair the rows with a bad sum whose numbers look like percentages."""
    cpd = network[name].cpd
    count = cpd.shape[-1]
    rows = np.flatnonzero(cpd.health == Health.BAD_SUM)
    values = cpd.rows.values.reshape(-1, count)[rows]
    meant = percentages_meant(values)
    found = ~np.isnan(meant).any(axis=-1)
    return set_cells(network, name, Cells.block(rows[found], range(count)), meant[found].ravel())


def drop_negatives(network: Network, name: str) -> Network:
    return _mended(network, name, Health.NEGATIVE, lambda values: np.maximum(values, 0))


def fill_gaps(network: Network, name: str) -> Network:
    """Give the gaps in a row equal shares of what its numbers, or percentages, leave over."""

    def filled(values: Floats) -> Floats:
        gaps, given = np.isnan(values), np.fmax(values, 0)
        given = np.where(given.max(axis=-1, keepdims=True) >= 1.5, given / 100, given)
        left = np.maximum(1 - given.sum(axis=-1, keepdims=True), 0)
        partial_gaps = gaps & ~gaps.all(axis=-1, keepdims=True)
        return np.where(partial_gaps, left / gaps.sum(axis=-1, keepdims=True), given)

    return _mended(network, name, Health.MISSING, filled)


def zero_gaps(network: Network, name: str) -> Network:
    """Set a utility's missing numbers to 0."""
    rows = np.flatnonzero(network[name].cpd.health)
    return set_cells(network, name, Cells.block(rows, [0]), 0.0)


def accept_untouched(network: Network, name: str) -> Network:
    network = change_rule_marks(network, name, lambda rule: rule.accepted())
    cpd = network[name].cpd
    if not cpd.has_untouched_rows:
        return network
    rows = cpd.rows
    origins = np.where(rows.origins == Origin.UNTOUCHED, Origin.TYPED, rows.origins)
    accepted = replace(cpd, stored=replace(rows, origins=origins))
    return update_nodes(network, [name], cpd=accepted)


def _mended(
    network: Network, name: str, health: Health, mend: Callable[[Floats], Floats]
) -> Network:
    """Mend and normalise the rows. One left with nothing is marked as not yet filled in."""
    cpd = network[name].cpd
    rows, states = np.flatnonzero(cpd.health == health), range(cpd.shape[-1])
    mended = mend(cpd.rows.values.reshape(-1, len(states))[rows])
    if not np.isfinite(mended).all():
        raise ModelError(f"“{name}” has an infinite number. Type another in its place.")
    cells = Cells.block(rows, states)
    network = normalise(set_cells(network, name, cells, mended.ravel()), name, cells)
    # Under a rule, resetting would only bring the rule's own gap back.
    if cpd.rule is None and (empty := ~mended.any(axis=-1)).any():
        return reset_rows(network, name, Cells.block(rows[empty], states))
    return network


MOST_PARENTS_NAMED = 6


def row_problems(network: Network, node: Node) -> Iterator[Problem]:
    cpd = node.cpd
    if cpd.lacks_formula:
        yield Problem(Severity.ERROR, f"The quantity “{node.label}” has no formula.", node.name)
        return
    if cpd.is_tabular and cpd.health.any():
        for health in (Health.MISSING, Health.NEGATIVE, Health.BAD_SUM, Health.ROUNDED):
            if (rows := cpd.health == health).any():
                yield _unhealthy(network, node, health, rows)
    if cpd.has_untouched_rows:
        yield _untouched(network, node)
    for axis, order in cpd.rule.doubts(cpd.family).items() if cpd.rule else ():
        message = f"The rule of “{node.label}” rests on a guess. {guess_text(cpd, axis, order)}"
        repair = _repair("That is right", partial(confirm_order, axis=axis), node)
        yield Problem(Severity.NOTE, message, node.name, repair=repair)


def _unhealthy(network: Network, node: Node, health: Health, rows: NDArray[np.bool_]) -> Problem:
    row = _first(rows)
    values = node.table[row]
    if node.kind is Kind.UTILITY:
        column, fault = 0, "lacks a number"
        repair = _repair("Set to 0", zero_gaps, node)
    elif health == Health.MISSING:
        column = int(np.isnan(values).argmax())
        fault = "has no numbers" if np.isnan(values).all() else "lacks a number"
        repair = _repair("Fill in evenly", fill_gaps, node)
    elif health == Health.NEGATIVE:
        column = int(values.argmin())
        fault = f"has a negative number, {values[column]:g}"
        repair = _repair("Set to 0 and normalise", drop_negatives, node)
    else:
        column, fault = 0, f"sums to {sum(values.tolist()):.6g}, not 1"
        repair = _repair("Normalise", partial(normalise_rows, health=health), node)
        if health == Health.BAD_SUM and not np.isnan(meant := percentages_meant(values)).any():
            column = int(values.argmax())
            typed = listed((f"{value:.4g}%" for value in 100 * meant[values >= 1.5]), 4)
            repair = _repair(f"Read as {typed}", read_as_percentages, node)
    message = f"{_row_text(network, node, row)} {fault}.{_others_text(rows)}"
    if health == Health.ROUNDED:
        message += " That is near enough: each row is divided by its sum."
    severity = Severity.NOTE if health == Health.ROUNDED else Severity.ERROR
    return Problem(severity, message, node.name, (*row, column), repair)


def _untouched(network: Network, node: Node) -> Problem:
    cpd, accept = node.cpd, partial(_repair, apply=accept_untouched, node=node)
    if cpd.rule is not None and (cpd.rule.is_example or cpd.rule.unset_states()):
        causes = (
            f"{cpd.family[axis].name} = {cpd.family[axis].states[state]}"
            for axis, state in sorted(cpd.rule.unset_states())
        )
        detail = (
            "its numbers are only examples"
            if cpd.rule.is_example
            else f"no effect was given for {listed(causes, 4)}"
        )
        message = f"The rule of “{node.label}” is not filled in yet: {detail}."
        return Problem(Severity.NOTE, message, node.name, repair=accept("Accept its numbers"))
    rows = cpd.rows.origins == Origin.UNTOUCHED
    row = _first(rows)
    if rows.all():
        message = f"The table of “{node.label}” is not filled in yet."
    else:
        message = f"{_row_text(network, node, row)} is not filled in yet.{_others_text(rows)}"
    label = "Accept as 0" if node.kind is Kind.UTILITY else "Accept as uniform"
    return Problem(Severity.NOTE, message, node.name, (*row, 0), accept(label))


def _repair(label: str, apply: Callable[..., Network], node: Node) -> Repair:
    return Repair(label, partial(apply, name=node.name))


def _first(rows: NDArray[np.bool_]) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(rows.argmax(), rows.shape)))


def _row_text(network: Network, node: Node, row: tuple[int, ...]) -> str:
    if not row:
        return f"The table of “{node.label}”"
    parents = zip(node.cpd.family, row[:MOST_PARENTS_NAMED], strict=False)
    key = ", ".join(f"{network.label_of(p.name)} = {p.states[state]}" for p, state in parents)
    return f"The row of “{node.label}” for {key}{', …' if len(row) > MOST_PARENTS_NAMED else ''}"


def _others_text(rows: NDArray[np.bool_]) -> str:
    others = np.count_nonzero(rows) - 1
    if others == 1:
        return " There is one more such row."
    return f" There are {others:,} more such rows." if others else ""
