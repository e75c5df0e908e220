"""Writing GeNIe's XDSL."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from bneditor.arrays import Floats
from bneditor.formats.dialect import Dialect, Time, tame
from bneditor.formats.export import Outgoing, centre_of, on_the_page, outcomes_of, parents_first
from bneditor.formats.expressions.exporter import Outbound
from bneditor.formats.expressions.languages import GENIE
from bneditor.formats.expressions.state_numbers import kept_numbers
from bneditor.formats.expressions.terms import State, Term, Untranslatable, with_results
from bneditor.formats.format import Written
from bneditor.formats.identifiers import words_for
from bneditor.formats.numbers import lines_of
from bneditor.formats.properties import Pair, keyed
from bneditor.formats.xdsl.metadata import FLAG_PREFIX, LABELLED, USUAL_COLOUR
from bneditor.formats.xdsl.plate import TEMPORAL_TYPES
from bneditor.formats.xdsl.utilities import TOTALS, can_join, expression
from bneditor.formats.xml_tree import escaped
from bneditor.model.cpd import CPD
from bneditor.model.group import Group
from bneditor.model.intervals import interval_names
from bneditor.model.network import Network
from bneditor.model.node import Node, Point, Role
from bneditor.model.variable import Kind, Timing
from bneditor.text import quoted_list

if TYPE_CHECKING:
    from bneditor.model.rules import NoisyMax

_ROLES = {Role.HYPOTHESIS: "target", Role.SYMPTOM: "observation", Role.RISK_FACTOR: "observation"}
_FLAGS = {
    (FLAG_PREFIX + flag, value)
    for flag, value in (("target", "true"), ("mandatory", "true"), ("ranked", "false"))
}
_LATER_TAGS = {
    Kind.CHANCE: ("cpt", "probabilities"),
    Kind.DECISION: ("decision", ""),
    Kind.UTILITY: ("utility", "utilities"),
}
_FONT = '<font color="000000" name="Arial" size="8" />'
_DIALECT = Dialect(
    "GeNIe",
    lambda names: words_for(names, "n", reserved=TOTALS.values(), any_script=True),
    lambda states: words_for(states, "s", any_script=True),
    frozenset(
        {
            "position",
            "group",
            "title",
            "note",
            "canvas notes",
            "sizes of canvas notes",
            "bounds",
            "observing_cost",
        }
    ),
    time=Time.PLATE,
    has_weights=True,
)


def write(network: Network, with_rules: bool = False) -> Written:
    out = Outgoing(
        on_the_page(network),
        replace(
            _DIALECT,
            native=partial(_equation, with_intervals=with_rules),
            joins_utilities=can_join(network),
        ),
        keeps_rule=lambda node: with_rules and _noisy_max(node),
    )
    network, title = out.network, " ".join(tame(network.name).split())
    lines = ['<?xml version="1.0" encoding="UTF-8"?>']
    lines.append(f'<smile version="1.0" id="{words_for([title or "unknown"], "n")[0]}">')
    lines += ["<properties>", *_properties(out.network_pairs(title)), "</properties>", "<nodes>"]
    # A node is static by lying outside the plate, so without one only our property can say so.
    has_plate = bool(_plate_nodes(out))
    for name in parents_first(network):
        lines += _node(out, network[name], with_rules, has_plate)
    lines += [*_totals(out), "</nodes>", *_later_tables(out), *_costs(out), "<extensions>"]
    lines.append(f'<genie version="1.0" app="bneditor" name="{escaped(title)}">')
    lines += [
        *_text("comment", network.note),
        *_icons(out),
        "</genie>",
        "</extensions>",
        "</smile>",
    ]
    ruled = [node.name for node in network.nodes if outcomes_of(node) or _noisy_max(node)]
    if ruled and not with_rules:
        out.notices.append(
            f"For GeNIe to get the rules of {quoted_list(ruled)} as well as their numbers, choose "
            "the format “GeNIe with rules” (xdsl-rules). pgmpy and pyAgrum can't read it."
        )
    if equations := [name for name in network if name in out.native and not with_rules]:
        out.notices.append(
            f"GeNIe gets the equations of {quoted_list(equations)}, which pgmpy and pyAgrum would "
            "drop. Give those programs BIF."
        )
    tabled = (node for node in network.nodes if node.name not in out.native)
    if single := [n.name for n in tabled if n.kind != Kind.UTILITY and not n.states[1:]]:
        out.notices.append(f"GeNIe wants two states or more, which {quoted_list(single)} lack.")
    return out.written(lines)


def _equation(formula: Outbound, cpd: CPD, with_intervals: bool = True) -> str:
    """A labelled node's equation gives the index of its state."""
    if cpd.parts:
        return expression(formula, cpd)
    is_needed = with_intervals or any(member.is_quantity for member in cpd.family)
    in_time = cpd.lag or any(member.timing is not Timing.EVERY_STEP for member in cpd.family)
    if cpd.kind != Kind.CHANCE or in_time or not is_needed:
        raise Untranslatable("no equation node")

    def index(result: Term) -> Term:
        return float(formula.own.states.index(result.text)) if isinstance(result, State) else result

    term = formula.by_numbers(with_results(formula.term, index))
    return f"{formula.own.name}={formula.text(term, GENIE)}"


def _equation_node(out: Outgoing, node: Node) -> list[str]:
    """Its intervals, if it has any, are what the tables of its children go by."""
    bounds = node.variable.bounds or [index - 0.5 for index in range(len(node.states) + 1)]
    ends = {"lower": bounds[0], "upper": bounds[-1]}
    limits = _attributes({key: repr(end) for key, end in ends.items() if math.isfinite(end)})
    lines = [f"<definition{limits}>{escaped(out.expressed(node, _equation) or '')}</definition>"]
    if not node.variable.is_quantity:
        named = zip(out.states[node.name], bounds[1:], strict=True)
        intervals = (f'<interval id="{state}" upper="{upper!r}" />' for state, upper in named)
        lines.append(f"<discretization>{''.join(intervals)}</discretization>")
    return lines


def _node(out: Outgoing, node: Node, with_rules: bool, has_plate: bool) -> Iterator[str]:
    tag, content = _table(out, node, with_rules)
    shown = ["generator"] if tag in ("noisymax", "deterministic") else []
    is_equation = tag == "equation"
    shown += ["expression"] if tag in ("equation", "maux") else []
    shown += ["colour"] if node.colour != f"#{USUAL_COLOUR}" else []
    attributes = {"id": out.names[node.name], "dynamic": _temporal_type(out, node)}
    shown += ["timing"] if has_plate else []
    if node.role is not None and node.kind == Kind.CHANCE:
        # GeNIe's diagnosis lists only the faults and tests that are ranked.
        attributes |= {"diagtype": _ROLES[node.role], "ranked": "true"}
        shown += ["role"] if node.role != Role.RISK_FACTOR else []
        shown += ["faults"] if node.role == Role.HYPOTHESIS and not is_equation else []
    bounds = node.variable.bounds
    unnamed = (
        bool(bounds)
        and node.states == interval_names(bounds or ())
        and tag not in ("deterministic", "equation")
    )
    pairs = out.node_pairs(node, [*shown, "states"] if unnamed else shown)
    flags = [pair for pair in pairs if (pair.key, pair.value) in _FLAGS]
    attributes |= {flag.key.removeprefix(FLAG_PREFIX): flag.value for flag in flags}
    yield f"<{tag}{_attributes(attributes)}>"
    for state, spelt in zip(node.states, out.states[node.name], strict=True):
        label = "" if unnamed or state == spelt else " ".join(tame(state).split())
        fault = "true" if "faults" in shown and state in node.faults else ""
        fields = _attributes({"id": "" if unnamed else spelt, "label": label, "fault": fault})
        yield from [] if node.kind == Kind.UTILITY or is_equation else [f"\t<state{fields} />"]
    if is_equation:
        pairs += [] if bounds else [Pair(LABELLED, "true", foreign=True)]
    elif numbers := kept_numbers(node):
        yield "\t" + _numbers("pointvalues", np.array(numbers))
    elif bounds:
        yield f"\t<intervals>{' '.join(map(repr, bounds))}</intervals>"
    if node.parents:
        yield f"\t<parents>{' '.join(out.names[parent] for parent in node.parents)}</parents>"
    content += _properties([pair for pair in pairs if pair not in flags])
    yield from (f"\t{line}" for line in content)
    yield f"</{tag}>"


def _temporal_type(out: Outgoing, node: Node) -> str:
    return TEMPORAL_TYPES[node.variable.timing] if out.time is Time.PLATE else ""


def _plate_nodes(out: Outgoing) -> list[Node]:
    return [node for node in out.network.nodes if _temporal_type(out, node)]


def _totals(out: Outgoing) -> Iterator[str]:
    """GeNIe adds up all nodes without children, so each timing can have a sum of its own."""
    for timing, name in TOTALS.items():
        utilities = map(out.network.__getitem__, out.network.utilities)
        terms = [
            n for n in utilities if n.variable.timing is timing and n.name not in out.network.parts
        ]
        weights = np.array([out.network.weight_of(node.name) for node in terms], float)
        if (weights != 1).any():
            yield f"<mau{_attributes({'id': name, 'dynamic': _temporal_type(out, terms[0])})}>"
            yield f"\t<parents>{' '.join(out.names[node.name] for node in terms)}</parents>"
            yield "\t" + _numbers("weights", weights)
            yield "</mau>"


def _costs(out: Outgoing) -> list[str]:
    costs = [
        f'\t<node id="{out.names[node.name]}"><cost>{node.observing_cost!r}</cost></node>'
        for node in out.network.nodes
        if node.observing_cost is not None
    ]
    return ["<observationcost>", *costs, "</observationcost>"] if costs else []


def _table(out: Outgoing, node: Node, with_rules: bool) -> tuple[str, list[str]]:
    """The name of the node's element, and the elements that define it."""
    if node.cpd.parts:
        return "maux", [f"<expression>{escaped(out.expressed(node, _equation) or '')}</expression>"]
    if node.name in out.native:
        return "equation", _equation_node(out, node)
    if node.kind == Kind.DECISION:
        return "decision", []
    if node.kind == Kind.UTILITY:
        return "utility", [_numbers("utilities", out.table(node, weighted=False))]
    if with_rules and not node.later and (outcomes := outcomes_of(node)):
        states = " ".join(out.states[node.name][outcome] for outcome in outcomes)
        return "deterministic", [f"<resultingstates>{states}</resultingstates>"]
    if with_rules and (rule := _noisy_max(node)):
        orders = [_off_last(effect, rule.no_effect) for effect in rule.effects]
        rows = [
            effect[s] for effect, order in zip(rule.effects, orders, strict=True) for s in order
        ]
        strengths = " ".join(str(state) for order in orders for state in order)
        parameters = _numbers("parameters", np.array([*rows, rule.leak]))
        return "noisymax", [f"<strengths>{strengths}</strengths>", parameters]
    return "cpt", [_numbers("probabilities", out.table(node))]


def _noisy_max(node: Node) -> "NoisyMax | None":
    """The rule, if its states run from the most severe and each parent has one with no effect."""
    from bneditor.model.rules import NoisyMax  # Most networks have no need of rules.

    rule = node.cpd.rule
    if isinstance(rule, NoisyMax) and node.cpd.stored is None and not node.later:
        in_order = rule.severity == tuple(range(len(node.states)))
        if in_order and all(rule.no_effect in effect for effect in rule.effects):
            return rule
    return None


def _off_last(effect: tuple[tuple[float, ...], ...], off: tuple[float, ...]) -> list[int]:
    return sorted(range(len(effect)), key=lambda state: effect[state] == off)


def _later_tables(out: Outgoing) -> Iterator[str]:
    if out.time is not Time.PLATE:
        return
    yield f'<dynamic numslices="{out.network.steps}">'
    for node in out.network.nodes:
        order = [each for each in node.cpd.family[:-1] if each.timing is not Timing.FIRST_STEP]
        tag, numbers = _LATER_TAGS[node.kind]
        for cpd in node.later:
            added = [member for member in cpd.family if member.lag == cpd.lag]
            order += added
            axes = [*map(cpd.family.index, order), len(order)]
            yield f'<{tag} id="{out.names[node.name]}" order="{cpd.lag}">'
            yield f"\t<parents>{' '.join(out.names[m.node_name] for m in added)}</parents>"
            if numbers:
                table = out.table(node, cpd.lag, weighted=False)
                yield "\t" + _numbers(numbers, table.transpose(axes))
            yield f"</{tag}>"
    yield "</dynamic>"


def _icons(out: Outgoing) -> Iterator[str]:
    if inside := [centre_of(node.position or (0, 0)) for node in _plate_nodes(out)]:
        xs, ys = zip(*inside, strict=True)
        box = max(min(xs) - 80, 0), max(min(ys) - 80, 0), max(xs) + 80, max(ys) + 80
        yield f'<plate leftwidth="0" rightwidth="0">{" ".join(map(str, box))}</plate>'
    yield from _Submodels(out).contents("")
    for note in out.notes():
        (left, top), (width, height) = map(round, note.position), map(round, note.size)
        yield from ("<textbox>", *_text("caption", note.text), f"\t{_FONT}")
        yield f"\t<position>{left} {top} {left + width} {top + height}</position>"
        yield "</textbox>"


class _Submodels:
    def __init__(self, out: Outgoing) -> None:
        self._out = out
        self._network = network = out.network.regrouped()
        self._nodes, self._inner = (
            defaultdict[str, list[Node]](list),
            defaultdict[str, list[Group]](list),
        )
        for node in network.nodes:
            self._nodes[node.group].append(node)
        for group in network.groups:
            self._inner[group.parent].append(group)
        taken = [*out.names.values(), *TOTALS.values()]
        words = words_for(list(network.by_path), "m", reserved=taken, any_script=True)
        self._ids = dict(zip(network.by_path, words, strict=True))

    def contents(self, path: str) -> Iterator[str]:
        for node in self._nodes[path]:
            yield f'<node id="{self._out.names[node.name]}">'
            yield from _icon(self._out.label(node), node.colour, node.position)
            yield from (*_text("comment", node.note), "</node>")
        for group in self._inner[path]:
            network = self._network
            corners = (network[name].position for name in network.members[group.path])
            yield f'<submodel id="{self._ids[group.path]}">'
            yield from _icon(group.title, group.colour, min(filter(None, corners), default=(0, 0)))
            yield from (*self.contents(group.path), "</submodel>")


def _icon(label: str, colour: str, position: Point | None) -> Iterator[str]:
    yield from _text("name", label)
    yield f'\t<interior color="{colour[1:] or USUAL_COLOUR}" />'
    yield f'\t<outline color="000080" />{_FONT}'
    if position is not None:
        x, y = centre_of(position)
        yield f"\t<position>{x - 60} {y - 25} {x + 60} {y + 25}</position>"


def _attributes(values: dict[str, str]) -> str:
    return "".join(f' {key}="{escaped(value)}"' for key, value in values.items() if value)


def _numbers(tag: str, table: Floats) -> str:
    return f"<{tag}>{' '.join(lines_of(table))}</{tag}>"


def _text(tag: str, text: str) -> Iterator[str]:
    if text:
        spelt = escaped(tame(text)).replace("\\", "\\\\").replace("\n", "\\n")
        yield f"\t<{tag}>{spelt}</{tag}>"


def _properties(pairs: list[Pair]) -> list[str]:
    return [f'<property id="{key}">{escaped(value)}</property>' for key, value in keyed(pairs)]
