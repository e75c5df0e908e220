"""Tables as the edits that keep the joint distribution need them: sound, and on common axes."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bneditor.errors import ModelError
from bneditor.model.cpd import CPD
from bneditor.model.factor import align
from bneditor.model.family_changes import Family, shape_of
from bneditor.model.limits import require_table_fits
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Rows
from bneditor.model.safeguards import require_cells_fit


def require_no_time(network: Network, names: Iterable[str], doing: str) -> None:
    """Bayes' rule can rework only tables that are the same at every step."""
    timed = {name for arc in network.temporal_arcs for name in arc[:2]}
    for name in timed.intersection(names):
        raise ModelError(f"{doing} can't be done here, as an arc across time touches “{name}”.")
    for name in set(network.unrepeated).intersection(names):
        raise ModelError(f"{doing} can't be done here, as “{name}” exists only once in time.")
    for name in set(network.stepwise).intersection(names):
        raise ModelError(f"{doing} can't be done here, as “{name}” depends on the step.")


def sound_rows(node: Node) -> Rows:
    """The rows as inference takes them: each divided by its sum."""
    if node.cpd.has_errors or node.name in node.parents:
        raise ModelError(f"“{node.name}” has an error. Put that right first.")
    rows = node.cpd.rows
    sums = rows.values.sum(axis=-1, keepdims=True)
    # Rows that are off only by floating point keep their digits.
    return replace(rows, values=rows.values / np.where(abs(sums - 1) > 1e-14, sums, 1))


def family_of(network: Network, names: Iterable[str]) -> Family:
    return tuple(network[name].variable for name in dict.fromkeys(names))


def require_families_fit(
    network: Network, families: Iterable[Family], replaced: Iterable[str]
) -> None:
    """Raise `TooLarge` unless there is room for these tables in place of those of `replaced`."""
    cells = -sum(network[name].cpd.cells for name in replaced)
    for family in families:
        require_table_fits(family[-1].name, shape_of(family))
        cells += math.prod(shape_of(family))
    require_cells_fit(network, cells)


def spread(rows: Rows, own_parents: tuple[str, ...], parents: Family) -> Rows:
    """The rows under more parents, or the same in another order. The new ones have no effect."""
    names, shape = tuple(parent.name for parent in parents), shape_of(parents)
    return rows.rearranged(
        lambda array: np.broadcast_to(
            align(array, own_parents, names), shape + array.shape[len(own_parents) :]
        )
    )


def with_rows(node: Node, family: Family, rows: Rows) -> Node:
    edited = replace(node, cpd=CPD(family, rows))
    return replace(edited, sources=edited.cited)
