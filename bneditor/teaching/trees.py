"""Walks over graphs whose nodes are numbered from 0."""

from collections import deque
from collections.abc import Iterable, Sequence

Pair = tuple[int, int]


def adjacency(count: int, edges: Iterable[Pair]) -> list[list[int]]:
    neighbours: list[list[int]] = [[] for _ in range(count)]
    for one, other in edges:
        neighbours[one].append(other)
        neighbours[other].append(one)
    return neighbours


def hang(neighbours: Sequence[Iterable[int]], roots: Iterable[int]) -> dict[int, int | None]:
    """Each node's parent, breadth first from each of `roots` that hasn't been reached yet."""
    parents: dict[int, int | None] = {}
    for root in roots:
        if root in parents:
            continue
        parents[root] = None
        frontier = deque([root])
        while frontier:
            node = frontier.popleft()
            for neighbour in neighbours[node]:
                if neighbour not in parents:
                    parents[neighbour] = node
                    frontier.append(neighbour)
    return parents


def path_to_root(parents: dict[int, int | None], node: int) -> list[int]:
    path = [node]
    while (parent := parents[path[-1]]) is not None:
        path.append(parent)
    return path


def two_passes(parents: dict[int, int | None]) -> list[Pair]:
    """(sender, receiver) for a message each way on every edge: inward first, then outward."""
    outward = [(parent, node) for node, parent in parents.items() if parent is not None]
    return [(node, parent) for parent, node in reversed(outward)] + outward


def centre(neighbours: Sequence[Iterable[int]], member: int) -> int:
    """The middle of the longest path in the tree that holds `member`."""
    one_end = next(reversed(hang(neighbours, [member])))
    parents = hang(neighbours, [one_end])
    longest = path_to_root(parents, next(reversed(parents)))
    return longest[len(longest) // 2]


def centres(neighbours: Sequence[Iterable[int]]) -> list[int]:
    """One for each tree of a forest."""
    parents = hang(neighbours, range(len(neighbours)))
    return [centre(neighbours, node) for node, parent in parents.items() if parent is None]
