"""Writing Hugin's NET language."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bneditor.formats.blocks import quoted
from bneditor.formats.dialect import Decisions, Dialect, Time, tame
from bneditor.formats.export import EARLIER, Outgoing
from bneditor.formats.expressions.exporter import Outbound
from bneditor.formats.expressions.languages import HUGIN
from bneditor.formats.expressions.state_numbers import state_numbers
from bneditor.formats.expressions.terms import Apply, Untranslatable, apply, linear_terms
from bneditor.formats.format import Written
from bneditor.formats.identifiers import distinct, words_for
from bneditor.formats.numbers import lines_of, nested
from bneditor.formats.properties import LONGEST_VALUE, Pair, keyed
from bneditor.model.cpd import CPD
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rules import Formula
from bneditor.model.variable import Kind
from bneditor.text import quoted_list

_FIELDS = "data states label position subtype state_values experience name id color software tree"
_KEYWORDS = "net node potential discrete continuous decision utility function class instance"
RESERVED = {*f"{_FIELDS} {_KEYWORDS} temporal normal node_size inputs outputs infinity".split()}
# pyAgrum drops all but ASCII. bnlearn ends a state at a percent sign or a closing bracket.
_UNUSUAL = re.compile(r"[^ -~]|[%)]")
_BLOCKS = {Kind.CHANCE: "node", Kind.DECISION: "decision", Kind.UTILITY: "utility"}


def _state_names(states: Sequence[str]) -> list[str]:
    return distinct(states, [" ".join(tame_text(state).split()) or "s" for state in states], str)


def _node_names(names: Sequence[str]) -> list[str]:
    # R's bnlearn takes the first "states" in a block for the field.
    words = words_for(names, "n", reserved=RESERVED)
    return distinct(names, [word.replace("states", "States") for word in words], str)


def tame_text(text: str) -> str:
    """Not every reader knows a way to escape a quote, or survives a long string."""
    return tame(tame(text)[:LONGEST_VALUE]).replace('"', "'")


def _numbers(node: Node) -> tuple[float, ...]:
    """Hugin's numbers must rise."""
    numbers = state_numbers(node)
    return numbers if list(numbers) == sorted(set(numbers)) else ()


def _normals(formula: Outbound, cpd: CPD) -> str:
    """A continuous node is linear in those above it, for each combination of other parents."""
    if not cpd.family[-1].is_quantity or any(each.kind != Kind.CHANCE for each in cpd.family):
        raise Untranslatable("no continuous node")
    *parents, _ = cpd.family
    axes = [axis for axis, parent in enumerate(parents) if not parent.is_quantity]
    names = {formula.name_of(axis) for axis, each in enumerate(parents) if each.is_quantity}
    texts = []
    for case in formula.cases(axes):
        is_normal = isinstance(case, Apply) and case.name == "Normal"
        mean, sd = case.arguments if isinstance(case, Apply) and is_normal else (case, 0.0)
        slopes, variance = linear_terms(mean), linear_terms(apply("^", sd, 2.0))[""]
        if not (slopes.keys() <= {"", *names} and np.isfinite([variance, *slopes.values()]).all()):
            raise Untranslatable("not linear Gaussian")
        terms = (f"{'-+'[slope >= 0]} {abs(slope)!r} * {n}" for n, slope in slopes.items() if n)
        texts.append(f"normal ( {' '.join([repr(slopes['']), *terms])}, {variance:.15g} )")
    return nested(texts, tuple(cpd.shape[axis] for axis in axes), "\n    ")


def _model(formula: Outbound, cpd: CPD) -> str:
    """Hugin makes the table again from this, and refuses it if the intervals leave out a tail."""
    if cpd.family[-1].is_quantity:
        raise Untranslatable("a continuous node")
    ends = (bounds[0], bounds[-1]) if (bounds := cpd.family[-1].bounds) else ()
    rule = cpd.rule
    if any(map(math.isfinite, ends)) and (
        not isinstance(rule, Formula) or rule.outside(cpd.family)
    ):
        raise Untranslatable("tails beyond the intervals")
    return formula.text(formula.by_numbers(formula.term), HUGIN)


_SHOWN = frozenset({"position", "title", "note", "bounds", "confidence"})
_DIALECT = Dialect(
    "Hugin",
    _node_names,
    _state_names,
    _SHOWN,
    tame=tame_text,
    time=Time.CLONES,
    decisions=Decisions.LIMITED_MEMORY,
    native=_normals,
    numbers=_numbers,
)


def outgoing(network: Network) -> Outgoing:
    # Hugin solves no diagram that has continuous nodes.
    return Outgoing(network, replace(_DIALECT, native=None) if network.utilities else _DIALECT)


def write(network: Network, with_rules: bool = False) -> Written:
    out = outgoing(network)
    if unusual := [name for name, states in out.states.items() if _UNUSUAL.search("".join(states))]:
        out.notices.append(
            f"Hugin takes the states of {quoted_list(unusual)} as they are, but pyAgrum or bnlearn "
            "would misread them. Give those programs BIF."
        )
    if not with_rules and (
        ruled := [n.name for n in out.network.nodes if out.expressed(n, _model)]
    ):
        out.notices.append(
            f"For Hugin to get the formulas of {quoted_list(ruled)} as well as their numbers, "
            "choose the format “Hugin with rules” (net-rules). pyAgrum can't read it."
        )
    return Writer(out, with_rules).written()


class Writer:
    def __init__(self, out: Outgoing, with_rules: bool) -> None:
        self._out, self._with_rules = out, with_rules
        self._network = network = out.network
        heights = [node.position[1] for node in network.nodes if node.position is not None]
        self._middle = min(heights, default=0) + max(heights, default=0)
        names = list(out.names.values())
        wanted = [f"T_{name}" for name in names] if out.time is Time.CLONES else []
        clones = distinct([*names, *[""] * len(wanted)], [*names, *wanted], str)[len(names) :]
        self._clones = dict(zip(network, clones, strict=False))

    def written(self) -> Written:
        network, out = self._network, self._out
        name = " ".join(tame_text(network.name).split()) or "unknown"
        fields = ["node_size = (120 50)", f"name = {quoted(name)}"]
        if network.note:
            fields.append(f"HR_Desc = {quoted(tame_text(network.note))}")
        if self._clones:
            fields.append(f'HR_DBN_Num_Slices = "{network.steps - 1}"')
        fields += _attributes(out.network_pairs(name))
        body = [line for node in network.nodes for line in self._node(node)]
        body += [line for node in network.nodes for line in self._potentials(node)]
        if self._clones:
            header = f"class {words_for([name], 'n', reserved=RESERVED)[0]}"
            return out.written([header, "{", *(f"  {f};" for f in fields), *body, "}"])
        return out.written([*block("net", fields), *body])

    def _node(self, node: Node) -> Iterator[str]:
        out, name = self._out, self._out.names[node.name]
        states = " ".join(map(quoted, out.states[node.name]))
        is_continuous = node.name in out.native
        fields = [] if node.kind == Kind.UTILITY or is_continuous else [f"states = ({states})"]
        fields.append(f"label = {quoted(out.label(node))}")
        if node.position is not None:
            x, y = node.position
            fields.append(f"position = ({round(x)} {round(self._middle - y)})")
        if numbers := _numbers(node):
            fields += ["subtype = number", f"state_values = ({' '.join(map(repr, numbers))})"]
        elif (bounds := node.variable.bounds) and not is_continuous:
            values = " ".join(map(repr, bounds)).replace("inf", "infinity")
            fields += ["subtype = interval", f"state_values = ({values})"]
        if node.note:
            fields.append(f"HR_Desc = {quoted(tame_text(node.note))}")
        shown = ["expression"] if is_continuous or self._model(node) else []
        fields += self._own_attributes(
            node, ["generator"] if self._clones and is_continuous else shown
        )
        yield from block(f"{'continuous ' * is_continuous}{_BLOCKS[node.kind]} {name}", fields)
        if self._clones:
            yield from block(f"temporal {self._clones[node.name]} : {name}", [])

    def _own_attributes(self, node: Node, shown: list[str]) -> list[str]:
        return _attributes(self._out.node_pairs(node, shown))

    def _model(self, node: Node) -> str | None:
        return self._out.expressed(node, _model) if self._with_rules and not self._clones else None

    def _potentials(self, node: Node) -> Iterator[str]:
        names = self._out.names
        if self._clones:
            family = [self._clones[member.name] for member in node.cpd.family]
            yield from self._potential(node, 0, family)
        family = [
            (self._clones if member.lag else names)[member.node_name]
            for member in node.definition_at(1).family
        ]
        yield from self._potential(node, 1, family)

    def _potential(self, node: Node, step: int, family: list[str]) -> Iterator[str]:
        *parents, child = family
        header = (
            f"potential ( {child} | {' '.join(parents)} )" if parents else f"potential ( {child} )"
        )
        fields = []
        if node.name in self._out.native:
            members = zip(node.definition_at(step).family, family, strict=True)
            names = {EARLIER * bool(m.lag) + self._out.names[m.node_name]: n for m, n in members}
            data = self._out.expressed(node, _normals, step) or ""
            fields.append("data = " + re.sub(r"(?<=\* )[\w\0]+", lambda m: names[m[0]], data))
        elif node.kind != Kind.DECISION:
            if model := self._model(node):
                fields += ["model_nodes = ()", f"model_data = ( {model} )"]
            table = self._out.table(node, step)
            rows = lines_of(table)
            if node.kind == Kind.CHANCE or not parents:
                rows = [f"({row})" for row in rows]
            data = nested(rows, table.shape[:-1], "\n    ")
            fields.append(f"data = {data}")
            if (counts := node.definition_at(step).rows.confidence) is not None:
                cells = list(map(repr, np.nan_to_num(counts).ravel().tolist()))
                fields.append(f"experience = {nested(cells, counts.shape or (1,), ' ')}")
        return block(header, fields)


def _attributes(pairs: list[Pair]) -> list[str]:
    return [f"{key} = {quoted(value)}" for key, value in keyed(pairs, RESERVED)]


def block(header: str, fields: list[str]) -> Iterator[str]:
    yield from (header, "{", *(f"  {field};" for field in fields), "}")
