"""The ways in which a node's family can change. Tables and generators each follow them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bneditor.model.variable import Variable

Floats = NDArray[np.float64]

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
    """The rows are averaged along `axis`, by `weights` (one a row), or evenly without them."""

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
