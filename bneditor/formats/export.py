"""A network on its way to another program: its names there, and all that the format can't show.

What a format has no words for travels as our properties, so that bneditor gets it all back.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import TypeVar

import numpy as np
from frozendict import frozendict

from bneditor.arrays import Floats
from bneditor.errors import FileError, TooLarge
from bneditor.formats import unrolled_slices
from bneditor.formats.bif.stand_ins import stand_in_properties
from bneditor.formats.dialect import Dialect, Time, lowered, time_for
from bneditor.formats.expressions.exporter import Outbound, Spelling
from bneditor.formats.expressions.terms import Untranslatable
from bneditor.formats.fields import PLURALS
from bneditor.formats.format import Written
from bneditor.formats.limits import require_room
from bneditor.formats.metadata_writer import (
    later_properties,
    mentioned_nodes,
    network_properties,
    node_properties,
)
from bneditor.formats.network_builder import UNNAMED
from bneditor.formats.outside_edits import CHECKS, aspects_of, pending_checks
from bneditor.formats.properties import Pair, data_property, pairs_of
from bneditor.model.annotations import Annotation, AnnotationKind
from bneditor.model.cpd import CPD
from bneditor.model.discretisation import discretised, needs_discretising
from bneditor.model.graph import cycles, reach, topological_order
from bneditor.model.intervals import interval_names
from bneditor.model.limits import require_table_fits
from bneditor.model.network import Network
from bneditor.model.node import Node, Point
from bneditor.model.rules import Formula
from bneditor.model.variable import Kind, Variable
from bneditor.text import itemised, quoted_list

T = TypeVar("T")

HALF_CARD = (76.0, 37.0)
"""From a usual card's corner to its centre, by which Netica and GeNIe place a node."""

EARLIER = "earlier\0"
"""Marks, in an expression, the name of a parent in an earlier slice."""


class Outgoing:
    """A network with its names in another program's format, and what that format can't show.

    `network` is lowered to what the dialect holds. `keeps_rule` tells which nodes are written as
    rules, and so need no table. Formulas that the format can't hold get tables to stand in.
    """

    def __init__(
        self,
        network: Network,
        dialect: Dialect,
        keeps_rule: Callable[[Node], object] = lambda _: False,
    ) -> None:
        if tangles := cycles(network):
            raise FileError(f"{dialect.program} can't take the cycle of {quoted_list(tangles[0])}.")
        self._dialect, self._given = dialect, network
        self.time = time_for(network, dialect)
        """How the network's time is written. None if it has none."""
        self._lower()
        if self.time in (Time.PLATE, Time.CLONES) and self._stand_ins():
            # A quantity needs other intervals at each step.
            self.time = time_for(network, replace(dialect, time=Time.SLICES))
            self._lower()
        self.network = network = self._with_stand_ins()
        tabled = (n for n in network.nodes if n.name not in self.native and not keeps_rule(n))
        _require_tables_fit(list(tabled), dialect)
        self._spell(network)
        self._hidden: dict[str, list[str]] = {}
        self._weighted: list[str] = []
        self._faulty: list[str] = []
        self._mentioned = set(network) if self._copies else mentioned_nodes(self._real)
        self._numbers = count()

    def _lower(self) -> None:
        network, self.notices = lowered(self._given, self._dialect, self.time)
        sliced = self.time is Time.SLICES
        network, self._copies = unrolled_slices.with_copies(network) if sliced else (network, {})
        self._real = network
        self._spell(network)
        self.native = self._native()
        """The nodes that are written as formulas alone."""

    def _spell(self, network: Network) -> None:
        dialect, constants = self._dialect, list(network.constants)
        self.names = dict(zip(network, dialect.node_names(list(network)), strict=True))
        self.states = {node.name: dialect.state_names(node.states) for node in network.nodes}
        fit = dialect.node_names([*network, *constants])[len(network) :] if constants else []
        self.constants = constants if dialect.names_constants and fit == constants else []
        """Those that the file has by name. Formulas have the values of any others."""

    def _native(self) -> set[str]:
        """A quantity and its children go together: all as formulas, or all as tables."""
        network, spell = self._real, self._dialect.native
        if spell is None:
            return set()
        able = {
            node.name
            for node in map(network.__getitem__, network.computed)
            if all(self.expressed(node, spell, cpd.lag) for cpd in node.cpds)
        }
        linked: dict[str, list[str]] = {}
        for node in network.nodes:
            for member in (each for cpd in node.cpds for each in cpd.family if each.is_quantity):
                linked.setdefault(node.name, []).append(member.node_name)
                linked.setdefault(member.node_name, []).append(node.name)
        return able.difference(reach(linked.keys() - able, linked.__getitem__))

    def _stand_ins(self) -> list[Node]:
        others = (node for node in self._real.nodes if node.name not in self.native)
        return [node for node in others if any(map(needs_discretising, node.cpds))]

    def _with_stand_ins(self) -> Network:
        real, program = self._real, self._dialect.program
        if not (needy := self._stand_ins()):
            return real
        # A table is made from a sample of all that lies above it, so all that gets tables too.
        above = reach((node.name for node in needy), lambda name: real[name].parents)
        if any(needs_discretising(real[name].cpd) for name in self.native.intersection(above)):
            self.native = set()
            needy = self._stand_ins()
        nodes = (n for n in real.nodes if n.name in above or not self.native)
        try:
            tables = discretised(replace(real, nodes=tuple(nodes)))
        except TooLarge as error:
            raise FileError(f"{program} needs every table. {error}") from None
        helpers = [node for node in tables.nodes if node.name not in real]
        if cut := [node.name for node in needy if node.is_computed]:
            more = f", with {len(helpers):,} more nodes for long formulas" if helpers else ""
            self.notices.append(
                f"{program} gets {quoted_list(cut)} as tables over intervals{more}, "
                "so its answers are approximate."
            )
        helpers = [replace(each, id=real.next_id + index) for index, each in enumerate(helpers)]
        return replace(real, nodes=(*(tables.get(n.name) or n for n in real.nodes), *helpers))

    def formula(self, node: Node, step: int = 0, overridden: bool = False) -> Outbound | None:
        """Give a node's formula, if it has one with the parents that the file gives it.

        One with overridden rows is given only if `overridden`.
        """
        if node.name not in self._real:
            return None
        cpd, shown = self._real[node.name].definition_at(step), node.definition_at(step)
        if not isinstance(cpd.rule, Formula):
            return None
        if not (overridden or cpd.stored is None or cpd.follows_rule(cpd.stored).all()):
            return None
        used = {cpd.family[axis].name for axis in cpd.rule.used_axes(cpd.family)}
        with suppress(Untranslatable):
            if used <= {member.name for member in shown.family}:
                return Outbound(cpd, list(map(self._spelling, cpd.family)), self.constants)
        return None

    def expressed(
        self,
        node: Node,
        spell: Callable[[Outbound, CPD], T],
        step: int = 0,
        overridden: bool = False,
    ) -> T | None:
        """Give what `spell` makes of a node's `formula`, unless it can't be translated."""
        with suppress(Untranslatable):
            if formula := self.formula(node, step, overridden):
                return spell(formula, node.definition_at(step))
        return None

    def _spelling(self, member: Variable) -> Spelling:
        name = member.node_name
        spelt = EARLIER * bool(member.lag) + self.names[name]
        return Spelling(spelt, self.states[name], self._dialect.numbers(self._real[name]))

    def stands_in(self, name: str) -> bool:
        """Whether a node is written otherwise than it is, for the sake of a quantity."""
        return name not in self._real or self._real[name].cpd is not self.network[name].cpd

    def label(self, node: Node) -> str:
        """A reader takes a label for a title, unless it is the node's name or identifier."""
        name = node.name if self._is_one_line(node.name) else self.names[node.name]
        return self._dialect.tame(node.title) or name

    def table(self, node: Node, step: int = 0, weighted: bool = True) -> Floats:
        """Return a node's numbers. Raises `FileError` if some are missing."""
        table = node.definition_at(step).rows.values
        if node.kind == Kind.UTILITY and node.weight != 1 and weighted:
            self._weighted.append(node.name)
            with np.errstate(over="ignore"):
                table = table * node.weight
        if not np.isfinite(table).all():
            raise FileError(
                f"“{node.name}” has missing numbers, which {self._dialect.program} can't take. "
                "Fill them in, or save as BIF."
            )
        if node.definition_at(step).has_errors:
            self._faulty.append(node.name)
        return table

    def network_pairs(self, name: str, shown: Iterable[str] = ()) -> list[Pair]:
        """List the network's properties. `name` is its name in the file.

        `shown` has the keys that this file shows, beyond those of the dialect.
        """
        network, keys = self._real, {*self._dialect.shown, *shown} - {"name"}
        keys = keys | {"constants"} if self.constants else keys - {"constants"}
        if "canvas notes" in keys:
            frames = tuple(a for a in network.annotations if a.kind == AnnotationKind.FRAME)
            network = replace(network, annotations=frames)
        if "findings" in keys:
            network = replace(network, entered=replace(network.entered, tracks=frozendict()))
        if not self._is_tame(network.note):
            keys.discard("note")
        named = name == network.name != UNNAMED or not network.name
        texts = list(network_properties(network, named))
        texts += data_property(unrolled_slices.KEY, self._copies) if self._copies else ()
        for note in self.notes() if "canvas notes" in keys else ():
            size = None if "sizes of canvas notes" in keys else note.size
            if note.colour or size:
                looks = {"text": self._dialect.tame(note.text), "colour": note.colour, "size": size}
                texts += data_property("note_looks", looks)
        return self._checked(self._unshown(texts, keys, ""))

    def node_pairs(self, node: Node, shown: Iterable[str] = ()) -> list[Pair]:
        """List a node's properties, but for the keys that the dialect or `shown` has."""
        if not self.stands_in(node.name):
            return self._pairs(node, self.states[node.name], set(shown))
        real, pairs = self._real.get(node.name), []
        if real and real.variable.is_quantity:
            pairs = self._pairs(real, real.states, {*shown} - {"states"})
        elif real:
            pairs = self._pairs(real, self.states[node.name], set(shown))
        return [*pairs, *pairs_of(stand_in_properties(node, real, self.names))]

    def _pairs(self, node: Node, spelt: Sequence[str], shown: set[str]) -> list[Pair]:
        name, keys = self.names[node.name], {*self._dialect.shown, *shown, "kind", "weight"}
        if not self._real.criterion(node.criterion).factor:
            keys.discard("weight")  # Times a worth of 0, it can't be read back.
        if not self._is_tame(node.note):
            keys.discard("note")
        if not self._is_one_line(node.title) or node.title in (name, node.name):
            keys.discard("title")
        states = node.states if node.kind == Kind.UTILITY else spelt
        labelled = "title" in keys and self.label(node) == node.name
        texts = list(node_properties(node, name, states, node.name in self._mentioned))
        if node.name not in self.native:
            texts += later_properties(node, with_confidence="confidence" not in keys)
        bounds = node.variable.bounds
        named_for_bounds = "bounds" in keys and bounds and node.states == interval_names(bounds)
        aspects = ("intervals", "states") if named_for_bounds else ()
        pairs = self._unshown(texts, keys, node.name, labelled)
        return self._checked(pairs, [*aspects, *shown & {"expression"}])

    def note_unshown(self, name: str) -> None:
        """Collect the losses of a format that has no properties, and so asks for no pairs."""
        self.network_pairs(name)
        for node in self.network.nodes:
            self.node_pairs(node, ["generator"] if node.name in self.native else [])

    def notes(self) -> list[Annotation]:
        return [each for each in self.network.annotations if each.kind == AnnotationKind.NOTE]

    def written(self, lines: Iterable[str]) -> Written:
        """Join the lines of the file, and word its losses."""
        text, program = "\n".join(lines) + "\n", self._dialect.program
        if self._faulty:
            self.notices.append(
                f"Rows of {quoted_list(dict.fromkeys(self._faulty))} aren't probabilities that sum "
                f"to 1. {program} may refuse them, or scale them."
            )
        if self._weighted:
            self.notices.append(f"The weights of {quoted_list(self._weighted)} are multiplied in.")
        if self._hidden and self._dialect.has_properties:
            self.notices.insert(
                0,
                f"{program} won't show: {itemised(self._hidden)}. The file keeps that in "
                "properties for bneditor alone, which another program may drop.",
            )
        elif self._hidden:
            self.notices.insert(0, f"{program} can't hold: {itemised(self._hidden)}.")
        return Written(text, tuple(dict.fromkeys(self.notices)))

    def _checked(self, pairs: list[Pair], more: Iterable[str] = ()) -> list[Pair]:
        """Add the property by which a later edit in the other program is told."""
        aspects = [*aspects_of(pair.key for pair in pairs if not pair.foreign), *more]
        if aspects:
            pairs.append(Pair(CHECKS, pending_checks(next(self._numbers), aspects)))
        return pairs

    def _is_tame(self, text: str) -> bool:
        return self._dialect.tame(text) == text

    def _is_one_line(self, text: str) -> bool:
        return self._is_tame(text) and "\n" not in text

    def _unshown(
        self, texts: Iterable[str], shown: set[str], owner: str, labelled: bool = False
    ) -> list[Pair]:
        pairs = [pair for pair in pairs_of(texts) if pair.key not in shown]
        for key, _, foreign in pairs:
            words = PLURALS["other" if foreign else key]
            # Titles and notes are shown too, if not to the letter.
            seen = (foreign and self._dialect.has_properties) or (key == "name" and labelled)
            seen |= key in ("title", "note") and key in self._dialect.shown
            seen |= key == "generator" and "expression" in shown
            seen |= key == "bounds" and self._real[owner].variable.is_quantity
            if words and not seen:
                self._hidden.setdefault(words, []).extend([owner] if owner else [])
        return pairs


def _require_tables_fit(nodes: list[Node], dialect: Dialect) -> None:
    """Refuse before any rule is expanded."""
    cpds = [cpd for node in nodes for cpd in node.cpds]
    try:
        for cpd in cpds:
            require_table_fits(cpd.family[-1].name, cpd.shape)
    except TooLarge as error:
        raise FileError(f"{dialect.program} needs every table. {error}") from None
    require_room(sum(math.prod(cpd.shape) for cpd in cpds))


def on_the_page(network: Network) -> Network:
    """Move the drawing clear of negative coordinates, to which some programs can't scroll."""
    corners = [node.position for node in network.nodes if node.position is not None]
    corners += [annotation.position for annotation in network.annotations]
    across, down = (-min([0.0, *(corner[axis] for corner in corners)]) for axis in (0, 1))

    def moved(point: Point) -> Point:
        return point[0] + across, point[1] + down

    placed = (replace(n, position=moved(n.position)) for n in network.nodes if n.position)
    annotations = tuple(replace(a, position=moved(a.position)) for a in network.annotations)
    return replace(network.replacing(placed), annotations=annotations)


def parents_first(network: Network) -> list[str]:
    """List the nodes in a topological order: the network's own, if it is one."""
    index = network.index
    if all(index[parent] < index[child] for parent, child in network.arcs()):
        return list(network)
    return topological_order(network, network)


def outcomes_of(node: Node) -> list[int] | None:
    """The state of a deterministic node in each row, if it has one in every row."""
    cpd = node.cpd
    if cpd.rule and cpd.rule.kind == "deterministic":
        outcomes: list[int] = cpd.rule.to_data()["outcomes"]
        if cpd.stored is None and min(outcomes) >= 0:
            return outcomes
    return None


def centre_of(corner: Point) -> tuple[int, int]:
    return round(corner[0] + HALF_CARD[0]), round(corner[1] + HALF_CARD[1])
