"""The kernel that eliminates variables greedily, keeping every score current as it goes."""

import math

import numpy as np

from bneditor.arrays import Ints
from bneditor.inference.jit import Records, kernel, subkernel

MIN_FILL, MIN_DEGREE, MIN_WEIGHT, WEIGHTED_MIN_FILL, SIMPLICIAL_THEN_WEIGHT = range(5)

HOPELESS_CELLS = 1e30
"""At a clique this large, all that remains becomes one clique: no order would make it fit."""

VERTEX = np.dtype(
    [
        # Given by the caller. A lower phase goes first; the bias multiplies the score.
        ("size", np.int64),
        ("phase", np.int64),
        ("bias", np.float64),
        # Sums over the neighbours, from which each score follows at once. A vertex's mass is
        # its size when fill-ins are weighted, else 1.
        ("mass", np.float64),
        ("degree", np.int64),
        ("mass_sum", np.float64),
        ("mass_squares", np.float64),
        ("joined_mass", np.float64),
        ("bits", np.int64),
        ("clique_bits", np.int64),
        ("score", np.float64),
        ("first_edge", np.int64),
        ("touched", np.int64),
        ("last_degree", np.int64),  # Of the neighbour that went last.
        # The result: when it went, the fill-in that took, and where its neighbours then are listed.
        ("step", np.int64),
        ("fill", np.float64),
        ("start", np.int64),
        ("stop", np.int64),
    ]
)
EDGE = np.dtype([("target", np.int32), ("next", np.int32)])

# Logs of sizes are held as whole numbers, so that adding and taking away leaves ties exact.
BIT = 1 << 40
_REMAINS = -1
_SWALLOWED = 0.9
"""Nearly all of it: a clique that sums out more variables takes more products."""
_OUT_OF_ROOM = -1.0
_EDGES, _TOUCHED, _WORK = range(3)


@subkernel
def _slot(keys: Ints, a: int, b: int) -> tuple[int, int]:
    """Where the edge is in the hash table, or would go; and its key."""
    key = (a << 32) + b if a < b else (b << 32) + a
    # These multipliers are small enough that nothing overflows.
    slot = (((key >> 32) * 0x1E3779B1 + (key & 0xFFFFFFFF) * 0x2C1B3C6D) >> 6) & (len(keys) - 1)
    while keys[slot] != 0 and keys[slot] != key:
        slot = (slot + 1) & (len(keys) - 1)
    return slot, key


@subkernel
def _list_neighbours(vertices: Records, edges: Records, vertex: int, into: Ints) -> int:
    """Also unlinks the edges to eliminated vertices, so that each is passed only once."""
    found, previous, edge = 0, -1, vertices[vertex]["first_edge"]
    while edge >= 0:
        following = edges[edge]["next"]
        if vertices[edges[edge]["target"]]["step"] == _REMAINS:
            into[found] = edges[edge]["target"]
            found += 1
            previous = edge
        elif previous < 0:
            vertices[vertex]["first_edge"] = following
        else:
            edges[previous]["next"] = following
        edge = following
    return found


@subkernel
def _count_neighbour(vertices: Records, vertex: int, neighbour: int, sign: int) -> None:
    own, mass = vertices[vertex], vertices[neighbour]["mass"]
    own["degree"] += sign
    own["mass_sum"] += sign * mass
    own["mass_squares"] += sign * mass * mass
    own["clique_bits"] += sign * vertices[neighbour]["bits"]


@subkernel
def _touch(vertices: Records, vertex: int, touched: Ints, counts: Ints) -> None:
    if not vertices[vertex]["touched"]:
        vertices[vertex]["touched"] = 1
        touched[counts[_TOUCHED]] = vertex
        counts[_TOUCHED] += 1


@subkernel
def _join_all(
    members: Ints,
    vertices: Records,
    edges: Records,
    keys: Ints,
    scratch: Ints,
    touched: Ints,
    counts: Ints,
) -> bool:
    """Add the edges that `members` lack among themselves. False if there is no room for them."""
    for position in range(len(members)):
        for earlier in range(position):
            a, b = members[position], members[earlier]
            slot, key = _slot(keys, a, b)
            counts[_WORK] += 1
            if a == b or keys[slot] != 0:
                continue
            if counts[_EDGES] + 2 > len(edges):
                return False
            keys[slot] = key
            if vertices[a]["degree"] > vertices[b]["degree"]:
                a, b = b, a
            mass_a, mass_b = vertices[a]["mass"], vertices[b]["mass"]
            for listed in range(_list_neighbours(vertices, edges, a, scratch)):
                common = scratch[listed]
                counts[_WORK] += 1
                if keys[_slot(keys, common, b)[0]] != 0:
                    vertices[common]["joined_mass"] += mass_a * mass_b
                    vertices[a]["joined_mass"] += mass_b * vertices[common]["mass"]
                    vertices[b]["joined_mass"] += mass_a * vertices[common]["mass"]
                    _touch(vertices, common, touched, counts)
            for source, target in ((a, b), (b, a)):
                edge = edges[counts[_EDGES]]
                edge["target"], edge["next"] = target, vertices[source]["first_edge"]
                vertices[source]["first_edge"] = counts[_EDGES]
                counts[_EDGES] += 1
                _count_neighbour(vertices, source, target, 1)
    return True


@subkernel
def _fill(vertices: Records, vertex: int) -> float:
    own = vertices[vertex]
    return float((own["mass_sum"] * own["mass_sum"] - own["mass_squares"]) / 2 - own["joined_mass"])


@subkernel
def _rescore(vertices: Records, vertex: int, heuristic: int, winners: Ints) -> None:
    """`winners` is a tournament: each entry holds the better of the two below it."""
    own = vertices[vertex]
    score = _fill(vertices, vertex)
    if heuristic == MIN_DEGREE:
        score = own["degree"]
    elif heuristic == MIN_WEIGHT or (heuristic == SIMPLICIAL_THEN_WEIGHT and score > 0):
        score = 2.0 ** (own["clique_bits"] / BIT)
    own["score"] = score * own["bias"]
    own["touched"] = 0
    match = len(vertices) + vertex
    winners[match] = vertex if own["step"] == _REMAINS else -1
    while match > 1:
        match >>= 1
        a, b = winners[2 * match], winners[2 * match + 1]
        if a < 0 or b < 0:
            better = a if b < 0 else b
        elif vertices[a]["phase"] != vertices[b]["phase"]:
            better = a if vertices[a]["phase"] < vertices[b]["phase"] else b
        elif vertices[a]["score"] != vertices[b]["score"]:
            better = a if vertices[a]["score"] < vertices[b]["score"] else b
        elif vertices[a]["clique_bits"] != vertices[b]["clique_bits"]:
            better = a if vertices[a]["clique_bits"] < vertices[b]["clique_bits"] else b
        else:
            better = a if a < b else b
        if better == winners[match] and better != vertex:
            break
        winners[match] = better


@kernel
def _eliminate(
    vertices: Records,
    scope_starts: Ints,
    scopes: Ints,
    heuristic: int,
    steps: int,
    bound: float,
    row_cost: float,
    room: int,
) -> tuple[float, int, Ints]:
    count = len(vertices)
    edges = np.empty(room, EDGE)
    keys = np.empty(2 * room, np.int64)
    neighbours = np.empty(room + count, np.int64)
    winners = np.empty(2 * count + 2, np.int64)
    scratch = np.empty(count, np.int64)
    touched = np.empty(count, np.int64)
    counts = np.empty(3, np.int64)
    keys[:], winners[:], counts[:] = 0, -1, 0
    for vertex in range(count):
        own = vertices[vertex]
        own["mass"] = own["size"] if heuristic == WEIGHTED_MIN_FILL else 1
        own["bits"] = own["clique_bits"] = math.log2(own["size"]) * BIT
        own["degree"] = own["mass_sum"] = own["mass_squares"] = own["joined_mass"] = 0
        own["touched"] = own["score"] = own["fill"] = own["last_degree"] = 0
        own["first_edge"] = own["step"] = _REMAINS
        _touch(vertices, vertex, touched, counts)
    for scope in range(len(scope_starts) - 1):
        members = scopes[scope_starts[scope] : scope_starts[scope + 1]]
        if not _join_all(members, vertices, edges, keys, scratch, touched, counts):
            return _OUT_OF_ROOM, 0, neighbours

    cells, last_rows, listed = 0.0, 0.0, 0
    for step in range(count):
        for position in range(counts[_TOUCHED]):
            _rescore(vertices, touched[position], heuristic, winners)
        counts[_WORK] += 4 * counts[_TOUCHED]
        counts[_TOUCHED] = 0
        if step == steps or cells - last_rows > bound:
            break
        vertex = winners[1]
        own = vertices[vertex]
        size = 2.0 ** (own["clique_bits"] / BIT)
        last_rows = row_cost * size / own["size"]
        # If an earlier clique swallows this one, the message between them is never made.
        swallowed = row_cost > 0 and own["degree"] + 1 == own["last_degree"]
        cells += last_rows + (-row_cost * size * _SWALLOWED if swallowed else size)
        if cells > HOPELESS_CELLS and steps == count:
            for vertex in range(count):
                own = vertices[vertex]
                if own["step"] == _REMAINS:
                    neighbours[listed] = vertex
                    listed += 1
                    own["step"], own["start"], own["stop"] = step, listed, listed + count - step - 1
                    step += 1
            break
        degree = _list_neighbours(vertices, edges, vertex, neighbours[listed:])
        members = neighbours[listed : listed + degree]
        own["fill"] = _fill(vertices, vertex)
        if own["fill"] > 0 and not _join_all(
            members, vertices, edges, keys, scratch, touched, counts
        ):
            return _OUT_OF_ROOM, 0, neighbours
        own["step"], own["start"], own["stop"] = step, listed, listed + degree
        listed += degree
        _touch(vertices, vertex, touched, counts)
        for position in range(degree):
            other = vertices[members[position]]
            other["last_degree"] = degree
            other["joined_mass"] -= own["mass"] * (own["mass_sum"] - other["mass"])
            _count_neighbour(vertices, members[position], vertex, -1)
            _touch(vertices, members[position], touched, counts)
    return cells, counts[_WORK], neighbours[:listed]


def eliminate(
    vertices: Records,
    scope_starts: Ints,
    scopes: Ints,
    heuristic: int,
    steps: int | None = None,
    bound: float = math.inf,
    row_cost: float = 0.0,
) -> tuple[float, int, Ints]:
    """Eliminate from the graph in which each scope is a clique, and fill in `vertices`.

    It stops after `steps`, or once the cost passes `bound`. That is the cells of all the cliques
    formed, and `row_cost` for each entry of a separator. Returns the cost, a count of the work
    done, and the list into which `start` and `stop` point.
    """
    steps = len(vertices) if steps is None else steps
    room = 4 << len(scopes).bit_length()
    while True:
        result = _eliminate(vertices, scope_starts, scopes, heuristic, steps, bound, row_cost, room)
        if result[0] != _OUT_OF_ROOM:
            return result
        room *= 4
