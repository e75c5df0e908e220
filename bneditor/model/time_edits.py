"""Edits to the arcs from earlier slices, and to the tables of later slices."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from bneditor.errors import ModelError, TooLarge
from bneditor.model.changes import Floats, ParentAdded
from bneditor.model.definition import Generator
from bneditor.model.edits import reorder_parents, set_table, without_parent
from bneditor.model.network import Network
from bneditor.model.node import Node

MAX_LAG = 50


def add_temporal_arc(network: Network, parent: str, child: str, lag: int = 1) -> Network:
    """An arc from `parent` as it was `lag` steps earlier. Rows are copied, so no belief moves.

    The child gains a table for the steps from `lag` on, unless one starts there already.
    """
    node = network[child]
    if not isinstance(lag, int) or lag < 1:
        raise ModelError("An arc from an earlier slice reaches back a whole number of steps.")
    if lag > MAX_LAG:
        raise TooLarge(f"An arc can't reach back more than {MAX_LAG} steps.")
    if network.is_diagram:
        raise ModelError("A network can have decisions or arcs from earlier slices, but not both.")
    earlier = network[parent].variable.lagged(lag)
    if (parent, lag) in node.earlier_parents:
        raise ModelError(f"There is already an arc from “{earlier.name}” to “{child}”.")
    grown = [node.definition_at(lag), *(each for each in node.later if each.lag > lag)]
    later = (
        *(each for each in node.later if each.lag < lag),
        *(each.after(ParentAdded(earlier)) for each in grown),
    )
    return network.replacing([replace(node, later=later)])


def drop_temporal_arc(
    network: Network, parent: str, child: str, lag: int = 1, shares: Floats | None = None
) -> Network:
    """The child's rows are averaged by `shares`, one for each state of the parent, or evenly."""
    node, earlier = network[child], network[parent].variable.lagged(lag)
    if (parent, lag) not in node.earlier_parents:
        raise ModelError(f"There is no arc from “{earlier.name}” to “{child}”.")
    return network.replacing([without_parent(node, earlier.name, shares)])


def set_transition(
    network: Network,
    name: str,
    table: ArrayLike | Generator,
    lag: int | None = None,
    parents: Sequence[tuple[str, int]] | None = None,
) -> Network:
    """As `set_table`, for the table that starts at step `lag`: by default, the last one.

    `parents` puts its parents, each with its lag, in another order first.
    """
    starts = [each.lag for each in network[name].later]
    if not starts or lag not in (None, *starts):
        back = "" if lag is None else f" that reaches back {lag}"
        raise ModelError(f"“{name}” has no arc from an earlier slice{back}.")

    def change(view: Network) -> Network:
        if parents is not None:
            order = [view[parent].variable.lagged(back).name for parent, back in parents]
            view = reorder_parents(view, name, order)
        return set_table(view, name, table)

    return edit_at_step(network, name, lag or starts[-1], change)


def as_at_step(node: Node, step: int) -> Node:
    """As a plain node with the table of that step. Its earlier parents are no network's nodes."""
    return replace(node, definition=node.definition_at(step), later=()) if node.later else node


def edit_at_step(
    network: Network, name: str, step: int, change: Callable[[Network], Network]
) -> Network:
    """Apply an edit to a node's table, such as `set_row`, to the table that it has at `step`."""
    node = network[name]
    old = node.definition_at(step)
    if not node.later:
        return change(network)
    new = change(network.replacing([as_at_step(node, step)]))[name].definition
    if new is old:
        return network
    if set(new.family) != set(old.family):
        raise ModelError("States and arcs are the same at every step. Change them on the network.")
    first, *later = (new if each is old else each for each in node.definitions)
    return network.replacing([replace(node, definition=first, later=tuple(later))])
