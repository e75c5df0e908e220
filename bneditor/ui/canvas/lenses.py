"""Ways of looking at the graph: what each says about the selected nodes, and brings out."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from bneditor.analysis.graph.d_separation import (
    MAX_TRAILS,
    Trail,
    back_door_trails,
    influenced_by,
    markov_blanket,
    trails,
)
from bneditor.analysis.graph.factorisation import count_text, factorise
from bneditor.analysis.graph.identification import identify_effect, marked
from bneditor.analysis.graph.lowered_graph import LoweredGraph
from bneditor.drawing.network_geometry import Arc
from bneditor.model.network import Network
from bneditor.model.node import CausalRole
from bneditor.text import counted, listed
from bneditor.ui.canvas.model import Emphasis

MAX_LINES = 2_000
BACK_DOORS = "Back-door paths"
_SETS_SHOWN = 20
_FULLY_SEARCHED_NODES = 100
_MAX_STEPS = 30
_OF_DECISIONS = " This holds while the policies stay as they are. A decision forgets nothing."


class Line(NamedTuple):
    text: str
    tone: str = "text"
    emphasis: Emphasis | None = None
    """What to bring out while this line is the current one."""


class Reading(NamedTuple):
    verdict: str
    lines: Sequence[Line] = ()
    emphasis: Emphasis | None = None


Lens = Callable[[LoweredGraph, Sequence[str]], Reading]
"""It is given the lowered names of the selected nodes."""


def read(lens: str, network: Network, names: Sequence[str]) -> Reading:
    graph = LoweredGraph(network)
    return LENSES[lens](graph, [graph.lowered.name(name) for name in names])


def _separation(graph: LoweredGraph, names: Sequence[str]) -> Reading:
    if len(names) == 1:
        return _influence(graph, names[0])
    if len(names) != 2:
        return Reading(
            "Click a node's name to see all that it can influence. "
            "Ctrl+click a second node to see the paths between the two."
        )
    first, second = names
    found = trails(graph, first, second)
    if any(trail.open for trail in found):
        verdict = f"{first} and {second} are d-connected: a finding on one can move the other."
    elif found:
        verdict = f"{first} and {second} are d-separated: every path is blocked."
    else:
        verdict = f"{first} and {second} are d-separated: no path joins them."
    verdict += _provisos(graph, names)
    if len(found) == MAX_TRAILS or (found and len(graph.network) > _FULLY_SEARCHED_NODES):
        verdict += " There may be more paths than these."
    lines = [_trail_line(graph, trail) for trail in found]
    return Reading(verdict, lines, _along(graph, names, found))


def _blanket(graph: LoweredGraph, names: Sequence[str]) -> Reading:
    if len(names) != 1:
        return Reading("Click a node's name to see its Markov blanket.")
    name, children = names[0], graph.children[names[0]]
    kinds = dict.fromkeys(sorted(markov_blanket(graph, name)), "co-parent")
    kinds |= dict.fromkeys(graph.parents[name], "parent") | dict.fromkeys(children, "child")
    arcs = {
        (parent, child): "success" for child in (name, *children) for parent in graph.parents[child]
    }
    emphasis = _on_canvas(graph, dict.fromkeys(kinds, "success") | {name: "accent"}, arcs, kinds)
    verdict = f"Once these are observed, no other node can tell you more about {name}."
    verdict += _OF_DECISIONS * bool(graph.network.decisions)
    lines = [Line(f"{other}  ·  {kind}") for other, kind in kinds.items()]
    return Reading(verdict if kinds else f"{name} has no arcs.", _capped(lines), emphasis)


def _factors(graph: LoweredGraph, _: Sequence[str]) -> Reading:
    product, lines = factorise(graph), []
    for term in product.terms[:MAX_LINES]:
        family = dict.fromkeys(term.parents, "") | {term.name: "accent"}
        arcs = {(parent, term.name): "accent" for parent in term.parents}
        repeats = not term.parameters and len(graph.network[term.name].states) > 1
        count = "as at the step before" if repeats else counted(term.parameters, "free parameter")
        lines.append(Line(f"{term}\n{count}", emphasis=_on_canvas(graph, family, arcs, {})))
    given = ", given the decisions," * bool(graph.network.decisions)
    return Reading(
        f"The joint{given} is the product of these tables. Free parameters: "
        f"{count_text(product.parameters)}, against {count_text(product.joint_parameters)} "
        "for one table over all the nodes.",
        _capped(lines, len(product.terms)),
    )


def _back_doors(graph: LoweredGraph, names: Sequence[str]) -> Reading:
    if len(names) != 2:
        roles = (marked(graph.lowered.model, role) for role in CausalRole)
        names = [graph.lowered.name(name) for name in roles if name]
    if len(names) != 2:
        return Reading("Click the cause's name, then Ctrl+click the effect's.")
    cause, effect = names
    found = identify_effect(graph, cause, effect, limit=_SETS_SHOWN)
    paths = back_door_trails(graph, cause, effect)
    open_paths = [path for path in paths if path.open]

    def marking(
        ways: list[Trail], chosen: list[str], caption: str, tone: str = "warning"
    ) -> Emphasis:
        nodes = dict.fromkeys((name for way in ways for name in way.names), "")
        arcs = dict.fromkeys((arc for way in ways for arc in way.arcs), tone)
        nodes |= dict.fromkeys(chosen, "success") | dict.fromkeys(names, "accent")
        captions = dict.fromkeys(chosen, caption) | {cause: "cause", effect: "effect"}
        return _on_canvas(graph, nodes, arcs, captions)

    lines = [Line(found.formula.replace(" = ", " =\n", 1).replace(", where", "\nwhere", 1))] * bool(
        found.formula
    )
    for chosen in filter(None, map(found.listed, found.sets)):
        shown = marking(open_paths, chosen, "adjusted for", "muted")
        lines.append(Line(f"Minimal set: {', '.join(chosen)}", "success", shown))
    lines += [Line("There are more minimal sets.", "muted")] * found.has_more_sets
    # An open back door is the fault here, and a blocked one is harmless.
    for path in paths:
        line = _trail_line(graph, path)._replace(tone="text")
        shown = marking([path], [], "")
        lines.append(Line(line.text.partition("\n")[0], "warning", shown) if path.open else line)
    if len(paths) == MAX_TRAILS or (paths and len(graph.network) > _FULLY_SEARCHED_NODES):
        lines.append(Line("There may be more paths than these.", "muted"))
    return Reading(found.verdict, lines, marking(open_paths, found.mediators, "front door"))


LENSES: dict[str, Lens] = {
    "D-separation": _separation,
    "Markov blanket": _blanket,
    "Factorisation": _factors,
    BACK_DOORS: _back_doors,
}


def _influence(graph: LoweredGraph, name: str) -> Reading:
    reached = sorted(influenced_by(graph, name), key=graph.network.index.__getitem__)
    count = "no other node" if not reached else f"{len(reached):,} of the other nodes"
    return Reading(
        f"A finding on {name} can move {count}.{_provisos(graph, [name])} "
        "Ctrl+click a second node to see the paths.",
        _capped([Line(other) for other in reached]),
        _on_canvas(graph, dict.fromkeys(reached, "success") | {name: "accent"}, {}, {}),
    )


def _capped(lines: list[Line], count: int = 0) -> list[Line]:
    more = (count or len(lines)) - MAX_LINES
    return lines[:MAX_LINES] + [Line(f"and {more:,} more", "muted")] * (more > 0)


def _provisos(graph: LoweredGraph, names: Sequence[str]) -> str:
    network, text = graph.network, _OF_DECISIONS * bool(graph.network.decisions)
    if forced := graph.lowered.model.interventions:
        text += f" The arcs into {listed(forced)} are cut by intervention."
    if known := [n for n in names if n in network.findings or n in network.interventions]:
        text += f" The state given to {listed(known)} is left aside."
    return text


def _trail_line(graph: LoweredGraph, trail: Trail) -> Line:
    steps = [
        f"{'✓' if each.open else '✕'} {each.name} ({each.kind}): {each.reason}"
        for each in trail.connections
    ]
    way = str(trail)
    if len(steps) > _MAX_STEPS:
        way = f"a path of {len(trail.forward):,} arcs"
        steps = [step for step in steps if step.startswith("✕")][:_MAX_STEPS]
    text = "\n".join([f"{'Open' if trail.open else 'Blocked'}: {way}", *steps])
    ends = trail.names[0], trail.names[-1]
    return Line(text, "success" if trail.open else "error", _along(graph, ends, [trail]))


def _along(graph: LoweredGraph, ends: Sequence[str], found: list[Trail]) -> Emphasis:
    """A node may play several parts. It is captioned with its part in the first trail."""
    nodes, arcs, captions = dict[str, str](), dict[tuple[str, str], str](), dict[str, str]()
    # A finding that opens a converging connection from below belongs in the picture too.
    for way in (way for trail in found for way in trail.to_findings):
        nodes = dict.fromkeys(way, "") | nodes | {way[-1]: "finding"}
        arcs |= dict.fromkeys(pairwise(way), "finding")
        captions[way[-1]] = f"opens {way[0]}"
    for trail in reversed(found):
        arcs |= dict.fromkeys(trail.arcs, "success" if trail.open else "error")
        for each in trail.connections:
            nodes[each.name] = "success" if each.open else "error"
            captions[each.name] = f"{each.kind}, {'open' if each.open else 'blocked'}"
    return _on_canvas(graph, nodes | dict.fromkeys(ends, "accent"), arcs, captions)


def _on_canvas(
    graph: LoweredGraph,
    nodes: Mapping[str, str],
    arcs: Mapping[tuple[str, str], str],
    captions: Mapping[str, str],
) -> Emphasis:
    """Move tones and captions from lowered nodes to their cards. The step on show wins."""
    model, origin = graph.lowered.model, graph.lowered.origin

    def card(name: str) -> int:
        return model[origin(name).name].id

    def elsewhere(name: str) -> bool:
        return origin(name).step not in (None, model.shown_step)

    def drawn(parent: str, child: str) -> Arc:
        start, end = origin(parent).step, origin(child).step
        lag = 0 if start is None or end is None else end - start
        return (card(parent), card(child), lag) if lag else (card(parent), card(child))

    return Emphasis(
        {card(name): nodes[name] for name in sorted(nodes, key=elsewhere, reverse=True)},
        {drawn(*arc): tone for arc, tone in arcs.items()},
        {card(name): text for name, text in captions.items() if not elsewhere(name)},
    )
