"""Whether the effect of one node on another can be found from cases, and by what formula.

The arcs are read as causes. Findings and interventions are left aside.
"""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from bneditor.analysis.graph.lowered_graph import LoweredGraph
from bneditor.analysis.overlay import NodeMark, Overlay
from bneditor.analysis.results import Column, Reportable, Result, Row, Table
from bneditor.errors import ModelError
from bneditor.inference.causal_graph import CausalGraph, FrontDoor
from bneditor.model.graph import cycles
from bneditor.model.network import Network
from bneditor.model.node import CausalRole
from bneditor.text import listed

MAX_SETS = 1_000

Method = Literal["back door", "front door", "no effect", "do-calculus", "not identifiable"]


@dataclass(frozen=True)
class Identification(Reportable):
    cause: str
    effect: str
    method: Method
    """"do-calculus" means that a formula exists, but neither door's."""
    sets: tuple[frozenset[str], ...]
    """The minimal adjustment sets, smallest first."""
    chosen: frozenset[str] | None
    """The set that the formula has, if the back door can be closed."""
    front_door: FrontDoor | None
    has_more_sets: bool
    graph: CausalGraph = field(repr=False)
    cards: Mapping[str, str] = field(repr=False)
    """The model's node that each name stands for, such as "Rain" for "Rain [3]"."""

    def listed(self, names: Iterable[str]) -> list[str]:
        """Put names in the network's order."""
        return list(filter(set(names).__contains__, self.graph.parents))

    @property
    def covariates(self) -> list[str]:
        return self.listed(self.front_door.given if self.front_door else self.chosen or ())

    @property
    def mediators(self) -> list[str]:
        return self.listed(self.front_door.mediators if self.front_door else ())

    @property
    def formula(self) -> str:
        """Empty unless one of the doors identifies the effect, or there is none."""
        x, y = self.cause, self.effect
        start = f"P({y} | do({x})) = "
        if self.method == "no effect":
            return f"{start}P({y})"
        m, z = ", ".join(self.mediators), ", ".join(self.covariates)
        if self.sets:
            return start + (f"Σz P({y} | {x}, z) P(z), where z is {z}" if z else f"P({y} | {x})")
        if self.front_door is None:
            return ""
        if not z:
            return f"{start}Σm P(m | {x}) Σx P({y} | x, m) P(x), where m is {m}, and x is {x}"
        return (
            f"{start}Σz P(z) Σm P(m | {x}, z) Σx P({y} | x, m, z) P(x | z), "
            f"where m is {m}; z is {z}; and x is {x}"
        )

    @property
    def verdict(self) -> str:
        x, y, hidden = self.cause, self.effect, self.graph.hidden
        effect = f"the effect of {x} on {y}"
        if self.method == "no effect":
            return f"No directed path leads from {x} to {y}, so by the arcs it has no effect."
        if ends := [name for name in (x, y) if name in hidden]:
            return f"With {listed(ends)} unmeasured, {effect} is not identifiable."
        if self.sets and not self.chosen:
            return f"No back-door path is open, so {effect} needs no adjustment."
        if self.sets:
            return f"The back door identifies {effect}: adjust for {listed(self.covariates)}."
        if self.front_door:
            names = listed(self.mediators)
            return f"No set closes the back door. The front door identifies {effect}, by {names}."
        if self.method == "do-calculus":
            return (
                f"No adjustment set or front door was found, but do-calculus identifies {effect}."
            )
        names = listed(self.listed(hidden & self.graph.ancestors([y])))
        return (
            f"With {names} unmeasured, {effect} is not identifiable: "
            "no number of cases can settle it without further assumptions."
        )

    def result(self) -> Result:
        """Give the verdict, the formula and the minimal sets, with marks for the canvas."""
        rows = []
        for names in map(self.listed, self.sets):
            text = ", ".join(names) or "Nothing (the empty set)"
            nodes = tuple(dict.fromkeys(self.cards[name] for name in names))
            rows.append(Row((text,), text, nodes=nodes))
        title = f"{'Some of the minimal' if self.has_more_sets else 'Minimal'} adjustment sets"
        marks = {self.cause: NodeMark("accent", "cause"), self.effect: NodeMark("accent", "effect")}
        marks |= dict.fromkeys(self.covariates, NodeMark("success", "adjusted for"))
        marks |= dict.fromkeys(self.mediators, NodeMark("finding", "front door"))
        cards = {self.cards[name]: mark for name, mark in marks.items()}
        return Result(
            "Causal effect",
            self.verdict + f"\n{self.formula}." * bool(self.formula),
            [Table(title, [Column("Adjust for")], rows)] * bool(rows),
            Overlay("The ringed nodes are those in the formula.", cards, depends_on_evidence=False),
        )


def adjustment_sets(
    network: Network, cause: str, effect: str, hidden: Iterable[str] = (), limit: int = MAX_SETS
) -> list[frozenset[str]]:
    """List the minimal sets that close every back-door path, smallest first.

    `[]` means that no set does, and `[frozenset()]` that no adjustment is needed. `hidden` adds to
    the unmeasured nodes, which no set holds. If there are over `limit` sets, Python warns.
    """
    graph, cause, effect = _question(network, cause, effect, hidden)
    sets, has_more = _minimal_sets(graph, cause, effect, limit)
    if has_more:
        warnings.warn(f"These are only {limit:,} of the sets. Raise the limit.", stacklevel=2)
    return list(sets)


def identify_effect(
    network: Network | LoweredGraph,
    cause: str,
    effect: str,
    hidden: Iterable[str] = (),
    limit: int = MAX_SETS,
) -> Identification:
    """Find whether cases can settle an effect, and how. Arguments are as for `adjustment_sets`."""
    network = LoweredGraph.of(network)
    graph, cause, effect = _question(network, cause, effect, hidden)
    is_measured = graph.hidden.isdisjoint([cause, effect])
    sets, has_more = _minimal_sets(graph, cause, effect, limit) if is_measured else ((), False)
    method: Method = "not identifiable"
    door = None
    if effect not in graph.descendants([cause]):
        method = "no effect"
    elif sets:
        method = "back door"
    elif is_measured and graph.identifies(effect, [cause]):
        method = "front door" if (door := graph.front_door(cause, effect)) else "do-calculus"
    cards = {name: network.lowered.origin(name).name for name in graph.parents}
    chosen = sets[0] if sets else None
    return Identification(cause, effect, method, sets, chosen, door, has_more, graph, cards)


def marked(network: Network, role: CausalRole) -> str | None:
    """Give the first node that is marked as the exposure, or the outcome."""
    return next((node.name for node in network.nodes if node.causal_role is role), None)


def _question(
    network: Network | LoweredGraph, cause: str, effect: str, hidden: Iterable[str]
) -> tuple[CausalGraph, str, str]:
    graph = LoweredGraph.of(network)
    lowered, model = graph.lowered, graph.lowered.model
    for cycle in cycles(model)[:1]:
        raise ModelError(f"The network has a cycle: {' → '.join([*cycle, cycle[0]])}.")
    if (cause := lowered.name(cause)) == (effect := lowered.name(effect)):
        raise ModelError("Choose two different nodes.")
    named = [hidden] if isinstance(hidden, str) else [*hidden]
    named += [node.name for node in model.nodes if node.is_unmeasured]
    copies = (lowered.copies.get(name) or [lowered.name(name)] for name in named)
    return CausalGraph(graph.parents, frozenset[str]().union(*copies)), cause, effect


def _minimal_sets(
    graph: CausalGraph, cause: str, effect: str, limit: int
) -> tuple[tuple[frozenset[str], ...], bool]:
    if limit < 1:
        raise ModelError("The limit must be at least 1.")
    found = list(islice(graph.adjustment_sets(cause, effect), limit + 1))
    return tuple(sorted(found[:limit], key=lambda s: (len(s), sorted(s)))), len(found) > limit
