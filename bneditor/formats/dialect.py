"""What another program's format has words for, and a network lowered to that."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from bneditor.formats.expressions.exporter import Outbound
from bneditor.formats.fields import changed_fields
from bneditor.formats.limited_memory import memory_losses, with_memory_arcs
from bneditor.model.cpd import CPD
from bneditor.model.edits import drop_nodes
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.plain import require_chance
from bneditor.model.rules import Formula
from bneditor.model.unrolling import unroll
from bneditor.model.utility_formulas import flattened
from bneditor.model.variable import Timing
from bneditor.text import quoted_list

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


def time_for(network: Network, dialect: Dialect) -> Time | None:
    """Choose how the network's time is written. None if it has none."""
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


def lowered(network: Network, dialect: Dialect, time: Time | None) -> tuple[Network, list[str]]:
    """Give the network that has the same answers in the other program, and what that took."""
    notices = []
    if dialect.decisions is Decisions.REFUSED:
        require_chance(network, network.decisions + network.utilities, dialect.program)
    if time is Time.UNROLLED:
        notices.append(
            f"{dialect.program} gets {network.steps:,} steps, unrolled: "
            "a plain network, which no longer repeats in time."
        )
        whole, network = network, unroll(network)
        # Discounts are not lost: they go into the weights.
        if lost := [f.plural for f in changed_fields(whole, network) if f.name != "criteria"]:
            notices.append(f"That leaves out: {'; '.join(lost)}.")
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
