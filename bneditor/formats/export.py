"""A network on its way to another program: its names there, and all that the format can't show.

What a format has no words for travels as our properties, so that bneditor gets it all back.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import count
from typing import TypeVar

import numpy as np
from frozendict import frozendict

from bneditor.arrays import Floats
from bneditor.errors import FileError, TooLarge
from bneditor.formats import unrolled_slices
from bneditor.formats.bif.stand_ins import stand_in_properties
from bneditor.formats.expressions.exporter import Outbound, Spelling
from bneditor.formats.expressions.terms import Untranslatable
from bneditor.formats.fields import PLURALS
from bneditor.formats.format import Written
from bneditor.formats.limited_memory import memory_losses, with_memory_arcs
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
from bneditor.model.edits import drop_nodes
from bneditor.model.graph import cycles, reach, topological_order
from bneditor.model.intervals import interval_names
from bneditor.model.limits import require_table_fits
from bneditor.model.network import Network
from bneditor.model.node import Node, Point
from bneditor.model.plain import require_chance
from bneditor.model.rules import Formula
from bneditor.model.unrolling import unroll
from bneditor.model.utility_formulas import flattened
from bneditor.model.variable import Kind, Timing, Variable
from bneditor.text import itemised, quoted_list

T = TypeVar("T")

HALF_CARD = (76.0, 37.0)
"""From a usual card's corner to its centre, by which Netica and GeNIe place a node."""

EARLIER = "earlier\0"
"""Marks, in an expression, the name of a parent in an earlier slice."""

_UNFIT_FOR_TEXT = re.compile("[\0-\b\v-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def tame(text: str) -> str:
    """Return as much of a text as every format gives back unchanged."""
    return _UNFIT_FOR_TEXT.sub("", text).strip()


class Time(Enum):
    """How a format holds a dynamic network. One that doesn't fit takes the next way that does."""

    PLATE = auto()
    """Whole."""
    CLONES = auto()
    """As two slices that repeat: for chance nodes that all repeat, with arcs of lag 1."""
    SLICES = auto()
    """As its first slices, which our properties fold again: if they give the same answers."""
    UNROLLED = auto()


class Decisions(Enum):
    """What a format's decisions know."""

    NO_FORGETTING = auto()
    LIMITED_MEMORY = auto()
    REFUSED = auto()


@dataclass(frozen=True)
class Dialect:
    """How a format spells names and text, and what it has words for."""

    program: str
    node_names: Callable[[Sequence[str]], list[str]]
    state_names: Callable[[Sequence[str]], list[str]]
    shown: frozenset[str]
    """The keys of the properties for which the format has words of its own."""
    has_properties: bool = True
    tame: Callable[[str], str] = tame
    time: Time = Time.SLICES
    decisions: Decisions = Decisions.NO_FORGETTING
    native: Callable[[Outbound, CPD], object] | None = None
    """Spells a formula that needs no table there, or raises `Untranslatable`."""
    numbers: Callable[[Node], Sequence[float]] = lambda _: ()
    """What the file says that a node's states stand for."""
    names_constants: bool = False
    has_weights: bool = False
    joins_utilities: bool = False
    """Its utilities can be formulas of others."""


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
        self.time = _time_for(network, dialect)
        """How the network's time is written. None if it has none."""
        self._lower()
        if self.time in (Time.PLATE, Time.CLONES) and self._stand_ins():
            # A quantity needs other intervals at each step.
            self.time = _time_for(network, replace(dialect, time=Time.SLICES))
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
        network, self.notices = _lowered(self._given, self._dialect, self.time)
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
        if not np.isfinite(table).all():
            raise FileError(
                f"“{node.name}” has missing numbers, which {self._dialect.program} can't take. "
                "Fill them in, or save as BIF."
            )
        if node.definition_at(step).has_errors:
            self._faulty.append(node.name)
        if node.kind == Kind.UTILITY and node.weight != 1 and weighted:
            self._weighted.append(node.name)
            return table * node.weight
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


def _time_for(network: Network, dialect: Dialect) -> Time | None:
    if not network.is_dynamic:
        return None
    if not network.is_stationary or network.joins_utilities:
        return Time.UNROLLED
    if dialect.time in (Time.PLATE, Time.UNROLLED):
        return dialect.time
    timings = {node.variable.timing for node in network.nodes}
    # Policies, expected utilities and last-step nodes depend on the number of steps.
    if network.is_diagram or Timing.LAST_STEP in timings:
        return Time.UNROLLED
    is_simple = not network.unrepeated and all(lag == 1 for *_, lag in network.temporal_arcs)
    return dialect.time if is_simple else Time.SLICES


def _lowered(network: Network, dialect: Dialect, time: Time | None) -> tuple[Network, list[str]]:
    """The network with the same answers in the other program, and notices of what that took."""
    notices = []
    if dialect.decisions is Decisions.REFUSED:
        require_chance(network, network.decisions + network.utilities, dialect.program)
    if time is Time.UNROLLED:
        notices.append(
            f"{dialect.program} gets {network.steps:,} steps, unrolled: "
            "a plain network, which no longer repeats in time."
        )
        if network.expectations or network.annotations:
            notices.append("Expectations, frames and notes on the canvas are left out.")
        network = unroll(network)
    network, losses = _with_plain_utilities(network, dialect)
    notices += losses
    if dialect.decisions is Decisions.LIMITED_MEMORY:
        network, added = with_memory_arcs(network, dialect.program)
        notices += added
    else:
        notices += memory_losses(network, dialect.program)
    return network, notices


def _with_plain_utilities(network: Network, dialect: Dialect) -> tuple[Network, list[str]]:
    program, notices = dialect.program, []
    if network.risk_attitude and network.utilities:
        notices.append(
            f"{program} will choose by the expected total, without {network.risk_attitude}, "
            "so its best policy may differ."
        )
    if network.joins_utilities and not dialect.joins_utilities:
        if parts := [name for name in network.utilities if name in network.parts]:
            notices.append(
                f"Formulas of {quoted_list(parts)} are written out, and take their place."
            )
        network = replace(drop_nodes(flattened(network), parts), criteria=network.criteria)
    if not dialect.has_weights:
        nodes = [network[name] for name in network.utilities]
        if any(each.factor != 1 for each in network.used_criteria):
            notices.append(f"{program} gets one total: the criteria are added up at their worth.")
            nodes = [replace(n, weight=network.weight_of(n.name), criterion="") for n in nodes]
            network = replace(network, criteria=())
        network = network.replacing(map(_with_weight_inside, nodes))
    return network, notices


def _with_weight_inside(node: Node) -> Node:
    """A formula must give the same numbers as the table, into which the weight is multiplied."""
    rule = node.cpd.rule
    if node.weight == 1 or not isinstance(rule, Formula) or node.cpd.stored or node.later:
        return node
    rule = replace(rule, text=f"{node.weight!r}*({rule.text})")
    return replace(node, cpd=CPD(node.cpd.family, None, rule), weight=1.0)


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
