"""A network compiled to a junction tree, with the trace of how it came about."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from weakref import WeakValueDictionary

import numpy as np

from bneditor.arrays import Floats, Ints
from bneditor.inference.elimination import BIT
from bneditor.inference.factors import Factors, flatten
from bneditor.inference.jit import Records, kernel
from bneditor.inference.triangulation import Graph, Heuristic, Triangulation, triangulate
from bneditor.job import Job

CLIQUE = np.dtype([("first", np.int64), ("last", np.int64), ("parent", np.int64)])
"""The first and the last variable that are eliminated from a clique, and its parent or -1."""


@dataclass
class _Found:
    triangulation: Triangulation
    links: Records
    clique_of: Ints


_IN_USE = WeakValueDictionary[tuple[object, ...], _Found]()
"""Engines on the same graph share its tree, and search for it once, for as long as one has it."""


@dataclass
class Compilation:
    """Variables are indices into `factors`. Cliques are numbered in the order they formed."""

    factors: Factors
    heuristic: Heuristic | None
    graph: Graph
    triangulation: Triangulation
    links: Records
    clique_of: Ints
    """For each variable, the clique that holds it and its neighbours when it was eliminated."""
    _shared: _Found | None = None

    @classmethod
    def of(
        cls,
        factors: Factors,
        job: Job,
        heuristic: Heuristic | None = None,
        phases: Ints | None = None,
        together: Sequence[Sequence[int]] = (),
    ) -> "Compilation":
        """No clique eliminates variables of two `phases`. Each of `together` lies in a clique."""
        graph = Graph(factors.sizes, factors.scope_starts, factors.scopes)
        if together:
            starts, members = flatten(together)
            starts = np.append(graph.scope_starts, starts[1:] + len(graph.scopes))
            graph = Graph(graph.sizes, starts, np.append(graph.scopes, members))
        key = (heuristic, *[each.tobytes() for each in graph], phases is None or phases.tobytes())
        if (found := _IN_USE.get(key)) is None:
            order = triangulate(graph, heuristic, phases, job)
            found = _IN_USE[key] = _Found(order, *_link(order.vertices, order.neighbours))
        return cls(
            factors, heuristic, graph, found.triangulation, found.links, found.clique_of, found
        )

    @classmethod
    def steered(
        cls, factors: Factors, job: Job, heuristic: Heuristic | None, first: Ints
    ) -> "Compilation":
        """With the variables `first` eliminated first, in that order."""
        phases = np.full(len(factors.names), len(first))
        phases[first] = np.arange(len(first))
        graph = Graph(factors.sizes, factors.scope_starts, factors.scopes)
        found = triangulate(graph, heuristic, phases, job)
        # These phases only steered the order. They must not keep cliques from merging.
        found.vertices["phase"] = 0
        return cls(factors, heuristic, graph, found, *_link(found.vertices, found.neighbours))

    def with_tables(self, factors: Factors) -> "Compilation":
        """The same tree, for factors with the same graph."""
        return replace(self, factors=factors)

    def has_tree_of(self, other: "Compilation") -> bool:
        return self.triangulation is other.triangulation

    @cached_property
    def marriages(self) -> tuple[tuple[int, int, int], ...]:
        """The edges that moralising adds, as (parent, parent, the child that causes it)."""
        scopes = [self.factors.scope(variable) for variable in range(len(self.factors.names))]
        joined = {frozenset((parent, scope[-1])) for scope in scopes for parent in scope[:-1]}
        marriages = []
        for *parents, child in scopes:
            for a, b in combinations(parents, 2):
                if a != b and (edge := frozenset((a, b))) not in joined:
                    joined.add(edge)
                    marriages.append((a, b, child))
        return tuple(marriages)

    @cached_property
    def order(self) -> tuple[int, ...]:
        return tuple(self.triangulation.vertices["step"].argsort().tolist())

    def neighbours(self, step: int) -> tuple[int, ...]:
        """Those of the variable that `step` eliminates, at that time."""
        vertex = self.triangulation.vertices[self.order[step]]
        return tuple(
            sorted(self.triangulation.neighbours[vertex["start"] : vertex["stop"]].tolist())
        )

    def fill_ins(self, step: int) -> tuple[tuple[int, int], ...]:
        return self._fill_ins.get(step, ())

    @cached_property
    def _fill_ins(self) -> dict[int, tuple[tuple[int, int], ...]]:
        scopes = map(self.factors.scope, range(len(self.factors.names)))
        joined = {edge for scope in scopes for edge in combinations(sorted(scope), 2)}
        added = {}
        # Only a step that forms a new clique can add edges.
        for step in self.formed_at:
            added[step] = tuple(
                e for e in combinations(self.neighbours(step), 2) if e not in joined
            )
            joined.update(added[step])
        return added

    def candidates(self, step: int) -> dict[int, float]:
        """The score of each variable that is left before `step`. The lowest is the best.

        The engine's own search biases these scores, so it may take another.
        """
        return self.triangulation.scores(self.graph, step)

    @cached_property
    def formed_at(self) -> tuple[int, ...]:
        return tuple(self.triangulation.vertices["step"][self.links["first"]].tolist())

    @cached_property
    def cliques(self) -> tuple[tuple[int, ...], ...]:
        return tuple(
            tuple(sorted((self.order[step], *self.neighbours(step)))) for step in self.formed_at
        )

    def absorbed_by(self, step: int) -> int | None:
        """The earlier clique that contains this step's, or None if this step's is maximal."""
        clique = int(self.clique_of[self.order[step]])
        return None if self.formed_at[clique] == step else clique

    @cached_property
    def parents(self) -> tuple[int, ...]:
        return tuple(self.links["parent"].tolist())

    def separator(self, clique: int) -> tuple[int, ...]:
        """What the clique shares with its parent."""
        return self.neighbours(self.triangulation.vertices["step"][self.links["last"][clique]])

    @cached_property
    def homes(self) -> tuple[int, ...]:
        """The clique that takes each variable's table."""
        steps = self.triangulation.vertices["step"].tolist()
        scopes = map(self.factors.scope, range(len(steps)))
        return tuple(int(self.clique_of[min(scope, key=steps.__getitem__)]) for scope in scopes)

    @cached_property
    def clique_cells(self) -> tuple[int, ...]:
        firsts = self.triangulation.vertices[["size", "start", "stop"]][self.links["first"]]
        around = self.factors.sizes[self.triangulation.neighbours].tolist()
        return tuple([size * math.prod(around[a:b]) for size, a, b in firsts.tolist()])

    @cached_property
    def cells(self) -> int:
        return sum(self.clique_cells)

    def share_left(self, observed: list[int]) -> float:
        """Give the share of the cells that is left when some variables are sliced out."""
        firsts, starts, stops, cells = self._spans
        logs = np.zeros(len(self.factors.sizes))
        logs[observed] = np.log(self.factors.sizes[observed])
        before = np.append(0, logs[self.triangulation.neighbours].cumsum())
        return float(cells @ np.exp(before[starts] - before[stops] - logs[firsts]) / cells.sum())

    @cached_property
    def _spans(self) -> tuple[Ints, Ints, Ints, Floats]:
        """Each clique's first variable, where its neighbours are listed, and its cells."""
        firsts, vertices = self.links["first"], self.triangulation.vertices
        cells = np.exp2(vertices["clique_bits"][firsts] / BIT)
        return firsts, vertices["start"][firsts], vertices["stop"][firsts], cells

    def costliest_nodes(self, count: int) -> tuple[str, ...]:
        """The nodes that multiply the most cells."""
        factors, blame = self.factors, Counter[str]()
        for clique, cells in zip(self.cliques, self.clique_cells, strict=True):
            for variable in clique:
                saved = cells - cells // int(factors.sizes[variable])
                blame[factors.names[factors.owner(variable)]] += saved
        return tuple(name for name, saved in blame.most_common(count) if saved)


@kernel
def _link(vertices: Records, neighbours: Ints) -> tuple[Records, Ints]:
    """Each step's clique hangs from that of its first neighbour to go, or swallows it."""
    count = len(vertices)
    order = np.empty(count, np.int64)
    clique_of = np.empty(count, np.int64)
    links = np.empty(count, CLIQUE)
    for variable in range(count):
        order[vertices[variable]["step"]] = variable
        clique_of[variable] = -1
    cliques = 0
    for step in range(count):
        variable = order[step]
        own = vertices[variable]
        if clique_of[variable] < 0:
            clique_of[variable] = cliques
            links[cliques]["first"] = variable
            cliques += 1
        following = -1
        for neighbour in neighbours[own["start"] : own["stop"]]:
            if following < 0 or vertices[neighbour]["step"] < vertices[following]["step"]:
                following = int(neighbour)
            if vertices[following]["step"] == step + 1:
                break
        links[clique_of[variable]]["last"] = variable
        links[clique_of[variable]]["parent"] = following
        if following >= 0 and clique_of[following] < 0:
            other = vertices[following]
            contained = own["stop"] - own["start"] == other["stop"] - other["start"] + 1
            if contained and own["phase"] == other["phase"]:
                clique_of[following] = clique_of[variable]
    for clique in range(cliques):
        if links[clique]["parent"] >= 0:
            links[clique]["parent"] = clique_of[links[clique]["parent"]]
    return links[:cliques], clique_of
