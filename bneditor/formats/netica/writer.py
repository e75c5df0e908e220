"""Writing Netica's DNET."""

from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np

from bneditor.formats.dialect import Dialect, Time, tame
from bneditor.formats.export import Outgoing, centre_of, on_the_page, outcomes_of, parents_first
from bneditor.formats.expressions.exporter import Outbound
from bneditor.formats.expressions.languages import NETICA
from bneditor.formats.expressions.state_numbers import state_numbers
from bneditor.formats.expressions.terms import (
    Apply,
    Name,
    State,
    Term,
    Untranslatable,
    chain,
    is_draw,
    is_random,
    results,
    with_results,
)
from bneditor.formats.format import Written
from bneditor.formats.identifiers import words_for
from bneditor.formats.netica.strings import quoted
from bneditor.formats.numbers import lines_of, nested
from bneditor.formats.properties import Pair, keyed
from bneditor.model.cpd import CPD
from bneditor.model.findings import Finding, Readings, likelihoods
from bneditor.model.network import Network
from bneditor.model.node import Node, Point
from bneditor.model.variable import Kind, Range

LONGEST_NAME = 30

_KINDS = {Kind.CHANCE: "NATURE", Kind.DECISION: "DECISION", Kind.UTILITY: "UTILITY"}
_DIALECT = Dialect(
    "Netica",
    lambda names: words_for(names, "n", LONGEST_NAME),
    lambda states: words_for(states, "s", LONGEST_NAME),
    frozenset({"position", "title", "note", "colour", "bounds", "confidence", "canvas notes"}),
    numbers=state_numbers,
    names_constants=True,
)


def write(network: Network) -> Written:
    out = Outgoing(on_the_page(network), _DIALECT)
    # Findings in time belong to a step, which the first slices may not reach.
    findings = {} if out.time is Time.SLICES else out.network.findings
    if any(out.stands_in(n) or isinstance(f, Range | Readings) for n, f in findings.items()):
        findings = {}
    network, title = out.network, tame(network.name)
    name = words_for([title or "unknown"], "n", LONGEST_NAME)[0]
    body = [*_texts(title=title, comment=network.note)]
    body += _user(out.network_pairs(title, ["findings"] if findings else []))
    colours: dict[str, list[str]] = {}
    for node in network.nodes:
        if node.colour:
            colours.setdefault(node.colour[1:], []).append(out.names[node.name])
    styles = [f"NodeSet Colour_{colour} {{Color = 0x{colour};}};" for colour in colours]
    body += _block("visual V1", ["defdispform = BELIEFBARS;", "nodelabeling = TITLE;", *styles])
    for constant in out.constants:
        fields = ["kind = CONSTANT;", "discrete = FALSE;", "parents = ();"]
        body += _block(f"node {constant}", [*fields, f"value = {network.constants[constant]!r};"])
    for node in map(network.__getitem__, parents_first(network)):
        body += _block(f"node {out.names[node.name]}", _node(out, node, findings.get(node.name)))
    taken = {*out.names.values(), *out.constants}
    free = (name for number in count(1) if (name := f"NOTE{number}") not in taken)
    for note in out.notes():
        fields = ["kind = CONSTANT;", "discrete = FALSE;", "parents = ();"]
        fields += [*_texts(title=note.text), *_visual(note.position)]
        body += _block(f"node {next(free)}", fields)
    body += [f"NodeSet Colour_{c} {{Nodes = {_list(names)};}};" for c, names in colours.items()]
    return out.written(["// ~->[DNET-1]->~", "", f"bnet {name} {{", *body, "};"])


def _node(out: Outgoing, node: Node, finding: Finding | None) -> Iterator[str]:
    states, bounds = out.states[node.name], node.variable.bounds
    outcomes, shown = outcomes_of(node), []
    yield f"kind = {_KINDS[node.kind]};"
    yield f"discrete = {'FALSE' if bounds or node.kind == Kind.UTILITY else 'TRUE'};"
    if outcomes or node.kind != Kind.CHANCE:
        yield "chance = DETERMIN;"
    if node.kind != Kind.UTILITY:
        yield f"states = {_list(states)};"
        if tuple(states) != node.states == tuple(map(tame, node.states)):
            yield f"statetitles = {_list(map(quoted, node.states))};"
            shown.append("states")
    if levels := bounds or state_numbers(node):
        yield f"levels = {_list(map(repr, levels)).replace('inf', 'INFINITY')};"
    yield f"parents = {_list(out.names[parent] for parent in node.parents)};"
    if outcomes and not bounds:
        shown.append("generator")
        yield f"functable = {_cells([states[o] for o in outcomes], node)};"
    elif node.kind != Kind.DECISION:
        yield from _table(out, node)
    if equation := out.expressed(node, _equation):
        head, body = equation
        parents = ", ".join(out.names[parent] for parent in node.parents)
        shown.append("expression")
        yield f"equation = {quoted(f'{head}{parents}) = {body}')};"
    label = out.label(node)
    yield from _texts(title="" if label == out.names[node.name] else label, comment=node.note)
    if finding is not None:
        yield from _finding(node, states, finding)
    yield from _user(out.node_pairs(node, shown))
    if node.position is not None:
        yield from _visual(node.position)


def _equation(formula: Outbound, cpd: CPD) -> tuple[str, str]:
    """Give what stands before the list of parents, and the right-hand side."""
    own, term = formula.own, formula.by_numbers(formula.term)
    if not is_random(term):
        return f"{own.name} (", formula.text(term, NETICA)
    if cpd.kind == Kind.UTILITY or not all(map(is_draw, results(term))):
        raise Untranslatable("neither a value nor a probability")

    def probability(draw: Term) -> Term:
        if isinstance(draw, Apply) and draw.name == "Categorical":
            return chain(
                Name(own.name), dict(zip(map(State, own.states), draw.arguments, strict=True))
            )
        return draw

    return f"P ({own.name} | ", formula.text(with_results(term, probability), NETICA)


def _table(out: Outgoing, node: Node) -> Iterator[str]:
    table = out.table(node)
    rows = lines_of(table, ", ")
    if node.kind == Kind.UTILITY:
        yield f"functable = {_cells(rows, node)};"
        return
    yield "probs = " + nested([f"({row})" for row in rows], table.shape[:-1], ",\n\t\t") + ";"
    if (counts := node.cpd.rows.confidence) is not None:
        cells = ["@undef" if np.isnan(n) else repr(n) for n in counts.ravel().tolist()]
        yield f"numcases = {_cells(cells, node)};"


def _finding(node: Node, states: list[str], finding: Finding) -> Iterator[str]:
    if isinstance(finding, tuple):
        yield f"likelihood = {_list(map(repr, likelihoods(node.variable, finding)))};"
    elif isinstance(finding, str):
        yield f"evidence = {states[node.states.index(finding)]};"
    elif not isinstance(finding, Range | Readings):
        yield f"evidence = {states[node.sample_space.interval_of(finding)]};"
        yield f"value = {finding!r};".replace("inf", "INFINITY")


def _cells(cells: list[str], node: Node) -> str:
    return nested(cells, node.cpd.shape[:-1], ", ")


def _list(items: Iterable[str]) -> str:
    return f"({', '.join(items)})"


def _texts(**texts: str) -> Iterator[str]:
    return (f"{key} = {quoted(tame(text))};" for key, text in texts.items() if text)


def _user(pairs: list[Pair]) -> list[str]:
    fields = [f"{key} = {quoted(value)};" for key, value in keyed(pairs)]
    return _block("user U1", fields) if fields else []


def _visual(corner: Point) -> list[str]:
    return _block("visual V1", [f"center = {centre_of(corner)};"])


def _block(header: str, lines: Iterable[str]) -> list[str]:
    return [f"{header} {{", *(f"\t{line}" for line in lines), "\t};"]
