"""Loops in a network, and the two ways round them: merging nodes and conditioning on a cutset."""

import math
from collections import Counter
from collections.abc import Sequence

from bneditor.model.graph import path_back, with_ancestors, with_descendants
from bneditor.teaching.lesson import Lesson
from bneditor.teaching.trees import Pair, adjacency, hang


def tangled(count: int, arcs: Sequence[Pair]) -> list[Pair]:
    """The arcs that remain when loose ends are pruned again and again. None, without loops."""
    neighbours = adjacency(count, arcs)
    degrees = [len(each) for each in neighbours]
    ends = [node for node in range(count) if degrees[node] == 1]
    while ends:
        for neighbour in neighbours[ends.pop()]:
            degrees[neighbour] -= 1
            if degrees[neighbour] == 1:
                ends.append(neighbour)
    return [arc for arc in arcs if degrees[arc[0]] > 1 and degrees[arc[1]] > 1]


def find_loop(count: int, arcs: Sequence[Pair]) -> list[int]:
    """The nodes of a short loop, in order round it, or [] if the network is singly connected."""
    parents = hang(adjacency(count, arcs), range(count))
    for one, other in arcs:
        if parents[one] != other and parents[other] != one:
            rest = adjacency(count, (arc for arc in arcs if arc != (one, other)))
            return path_back(hang(rest, [one]), other)
    return []


def loop_cutset(lesson: Lesson, first: Sequence[int], most_cases: int) -> list[int] | None:
    """Nodes whose outgoing arcs cut every loop, or None if they have too many joint states.

    After `first`, it takes the node that cuts the most arcs for its number of states.
    """
    cutset, arcs = list(first), lesson.live_arcs
    while lesson.cells_of(cutset) <= most_cases:
        arcs = tangled(len(lesson.names), [arc for arc in arcs if arc[0] not in cutset])
        if not arcs:
            return cutset
        outgoing, incoming = Counter(arc[0] for arc in arcs), Counter(arc[1] for arc in arcs)
        # Fixing a node doesn't cut a loop whose arcs both point into it.
        gains = {
            node: (count + (incoming[node] == 1) - 1) / math.log(lesson.sizes[node] + 0.01)
            for node, count in sorted(outgoing.items())
        }
        cutset.append(max(gains, key=gains.__getitem__))
    return None


def nodes_to_merge(lesson: Lesson, loop: Sequence[int]) -> tuple[str, ...]:
    """Two parents at which the loop closes, and any nodes on the way from one to the other."""
    network, arcs = lesson.network, set(lesson.live_arcs)
    for place, node in enumerate(loop):
        sides = loop[place - 1], loop[(place + 1) % len(loop)]
        if all((side, node) in arcs and side < len(network) for side in sides):
            names = [lesson.names[side] for side in sides]
            between = with_ancestors(network, names) & with_descendants(network, names)
            return tuple(sorted(between, key=network.index.__getitem__))
    return ()
