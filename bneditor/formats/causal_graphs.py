"""Formats that hold a graph alone: DAGitty's text, and bnlearn's model strings."""

import math
import re
from itertools import combinations, product

import numpy as np

from bneditor.errors import FileError
from bneditor.formats.dialect import tame
from bneditor.formats.draft import Draft, NodeDraft
from bneditor.formats.export import centre_of, parents_first
from bneditor.formats.format import Format, Reading, Written
from bneditor.formats.identifiers import distinct
from bneditor.model.edits import DEFAULT_STATES
from bneditor.model.graph import cycles
from bneditor.model.network import Network
from bneditor.model.node import CausalRole, Node, Point
from bneditor.model.rules import NoisyMax
from bneditor.model.unrolling import unroll
from bneditor.model.variable import unused_name
from bneditor.text import quoted_list

MAX_NESTING = 50
MAX_ARCS = 200_000
_MOST_TABLED_PARENTS = 18
_CARD_PITCH = (220.0, 130.0)
_PIXELS_IN_A_UNIT = 200

_TOKEN = re.compile(
    r'(?:\s|#[^\n]*|//[^\n]*)*+("(?:[^"\\]|\\.)*+"|[\w.]+|<->|[<@]?-[->@]?@?|.|\Z)', re.S
)
_WORD = re.compile(r'[\w.]+|".*"', re.S)
_ROLES = {
    **dict.fromkeys(("exposure", "source", "e"), CausalRole.EXPOSURE),
    **dict.fromkeys(("outcome", "target", "o"), CausalRole.OUTCOME),
}
_LATENT = ("latent", "unobserved", "l", "u")


class _Graph:
    """Nodes with the usual states and tables yet to fill in, and their arcs."""

    def __init__(self, text: str) -> None:
        self.draft = Draft(text)
        self.parents: dict[str, dict[str, None]] = {}

    def node(self, name: str, at: int) -> NodeDraft:
        if name not in self.parents:
            self.parents[name] = {}
            self.draft.declare(name, DEFAULT_STATES, [], at)
        return self.draft.named[name]

    def add_arc(self, parent: str, child: str, at: int) -> None:
        if parent == child:
            raise self.draft.error(f"“{child}” has an arc to itself.", at)
        self.parents[child][parent] = None

    def finished(self) -> Draft:
        draft = self.draft
        for node in draft.nodes:
            draft.attach(node.name, parents := list(self.parents[node.name]), node.at)
            if len(parents) <= _MOST_TABLED_PARENTS:
                draft.reserve(node)
            else:
                # A table would have millions of rows, and this stands in for it in little room.
                effects = (((0.5, 0.5), (0.0, 1.0)),) * len(parents)
                rule = NoisyMax(effects, (0.0, 1.0), (0, 1), is_example=True)
                node.rule = {"kind": rule.kind, "parameters": rule.to_data()}
        for node in (each for each in draft.nodes if each.shape):
            node.values = np.full(node.shape, 1 / len(node.states))
            node.untouched = np.ones(node.shape[:-1], bool)
        draft.notices.append(
            "The file holds a graph alone. Every node has the states "
            f"{' and '.join(DEFAULT_STATES)}, and a table yet to fill in or learn."
        )
        return draft


class _DagittyReader(_Graph):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._confounded: dict[frozenset[str], int] = {}
        self._points: dict[str, Point] = {}
        self._token, self._at, self._end, self._arcs = "", 0, 0, 0
        self._take()

    def read(self) -> Draft:
        while self._token != "{":
            self.draft.name = self._word()
        if self.draft.name.lower() in ("dag", "pdag", "mag", "pag"):
            self.draft.name = ""
        self._group(0)
        if self._token:
            raise self.draft.error("The file goes on after the graph's closing “}”.", self._at)
        for pair, at in self._confounded.items():
            # An arc with two heads stands for an unmeasured common cause.
            ends = sorted(pair)
            name = unused_name(f"U_{'_'.join(ends)}", self.parents)
            self.node(name, at).details["unmeasured"] = True
            for end in ends:
                self.add_arc(name, end, at)
            if pair <= self._points.keys():
                (x, y), (other_x, other_y) = (self._points[end] for end in ends)
                bend = (other_y - y) / 4, (x - other_x) / 4
                self._points[name] = (x + other_x) / 2 + bend[0], (y + other_y) / 2 + bend[1]
        if self._confounded:
            self.draft.notices.append("Each arc with two heads became an unmeasured common cause.")
        for name, position in _spread_out(self._points).items():
            self.draft.named[name].details["position"] = position
        return self.finished()

    def _take(self) -> str:
        found = _TOKEN.match(self.draft.text, self._end)
        assert found is not None
        taken, self._token, self._at, self._end = self._token, found[1], found.start(1), found.end()
        return taken

    def _word(self) -> str:
        if not _WORD.fullmatch(self._token):
            found = f"“{self._token[:20]}”" if self._token else "the end of the file"
            hint = " A name with signs needs straight double quotes." * bool(self._token)
            raise self.draft.error(f"A name was expected here, and not {found}.{hint}", self._at)
        word = self._take()
        return re.sub(r'\\(["\\])|\\\n', r"\1", word[1:-1]) if word[0] == '"' else word

    def _group(self, depth: int) -> list[str]:
        """Read statements in braces, and give the nodes that they name."""
        if depth > MAX_NESTING:
            raise self.draft.error(f"Braces nest deeper than {MAX_NESTING}, the limit.", self._at)
        names: dict[str, None] = {}
        self._take()
        while self._token != "}":
            if self._token in (";", ","):
                self._take()
            else:
                names |= dict.fromkeys(self._statement(depth))
        self._take()
        return list(names)

    def _operand(self, depth: int) -> list[str]:
        if self._token == "{":
            return self._group(depth + 1)
        at, name = self._at, self._word()
        if self._token == "=":
            self._take()
            self._word()
        elif name == "graph" and self._token == "[":
            self._attributes()
        else:
            return [self.node(name, at).name]
        return []

    def _statement(self, depth: int) -> list[str]:
        names = list(left := self._operand(depth))
        is_edge = "-" in self._token[:2] and self._token[0] != '"'
        while "-" in self._token[:2] and self._token[0] != '"':
            at, sign = self._at, self._take()
            if sign not in ("->", "<-", "<->"):
                cause = f"“{sign}” is no arc with a direction. Write ->, <- or <->"
                raise self.draft.error(f"{cause}, and put a name with a hyphen in quotes.", at)
            names += (right := self._operand(depth))
            self._arcs += len(left) * len(right)
            if self._arcs > MAX_ARCS:
                raise self.draft.error(f"The file has more than {MAX_ARCS:,} arcs, the limit.", at)
            for a, b in product(left, right):
                if sign == "<->" and a != b:
                    self._confounded.setdefault(frozenset((a, b)), at)
                else:
                    self.add_arc(*((a, b) if sign == "->" else (b, a)), at)
            left = right
        at, attributes = self._at, self._attributes()
        if is_edge and attributes:
            self.draft.leave_out("the bends and labels of arcs")
        for name, (key, value) in product([] if is_edge else names, attributes.items()):
            self._set(self.draft.named[name], key, value, at)
        return names

    def _attributes(self) -> dict[str, str]:
        found: dict[str, str] = {}
        while self._token == "[":
            self._take()
            while self._token != "]":
                found[key := self._word().lower()] = ""
                if self._token == "=":
                    self._take()
                    found[key] = (self._take() if self._token == "-" else "") + self._word()
                if self._token in (",", ";"):
                    self._take()
            self._take()
        return found

    def _set(self, node: NodeDraft, key: str, value: str, at: int) -> None:
        if key in _ROLES:
            node.details["causal_role"] = _ROLES[key]
        elif key in _LATENT:
            node.details["unmeasured"] = True
        elif key == "pos":
            self._points[node.name] = self.draft.point(value.split(","), at)
        elif key == "label":
            node.details["title"] = value
        else:
            self.draft.leave_out(f"the mark “{key[:20]}”", node.name)


def _spread_out(points: dict[str, Point]) -> dict[str, Point]:
    """DAGitty stretches a drawing to fill its window. Here it grows until the cards have room."""
    if not points:
        return {}
    spots = np.array(list(points.values()))
    spots = (spots - spots.min(0)) / np.maximum(np.ptp(spots, 0), 1e-9)
    gaps = [np.abs(a - b).max() for a, b in combinations(spots[:100], 2)]
    most = 3 * math.sqrt(len(points))
    spots *= np.multiply(_CARD_PITCH, 1 / max(min(gaps, default=1), 1 / most))
    return {name: (round(x), round(y)) for name, (x, y) in zip(points, spots.tolist(), strict=True)}


def _read_model_string(text: str) -> Draft:
    graph, families, end = _Graph(text), [], 0
    for found in re.finditer(r"\[([^\[\]]*)\]|[^\s\"']", text):
        if found[1] is None or found[1].count("|") > 1:
            cause = "A model string has one [node] or [node|parent:parent] after another."
            raise graph.draft.error(cause, found.start())
        if re.match(r"\[1\] +\"", text[found.start() : found.end() + 9]) and not end:
            continue  # R prints this before a string.
        child, _, parents = (part.strip() for part in found[1].partition("|"))
        if child in graph.parents:
            raise graph.draft.error(f"“{child}” is given twice.", found.start())
        families.append((graph.node(child, end := found.start() + 1), parents))
    for node, parents in families:
        for parent in parents.split(":") if parents else ():
            graph.add_arc(graph.draft.find(parent.strip(), node.at).name, node.name, node.at)
    return graph.finished()


def _graph_of(network: Network, program: str, kept: str) -> tuple[Network, list[str]]:
    if tangles := cycles(network):
        raise FileError(f"{program} can't take the cycle of {quoted_list(tangles[0])}.")
    notices = [f"{program} holds the graph alone{kept}. States, tables and all else are left out."]
    if network.temporal_arcs:
        return unroll(network), [*notices, f"It gets {network.steps:,} steps, unrolled."]
    return network, notices


def _spelt(network: Network, unfit: str, notices: list[str]) -> dict[str, str]:
    wanted = [re.sub(unfit, "_", tame(name)) or "_" for name in network]
    names = dict(zip(network, distinct(list(network), wanted, str), strict=True))
    if changed := [name for name in names if names[name] != name]:
        notices.append(f"Signs that it can't take became _ in {quoted_list(changed)}.")
    return names


def _write_dagitty(network: Network) -> Written:
    network, notices = _graph_of(network, "DAGitty's text", ", with positions and causal marks")
    names = {name: _quoted(own) for name, own in _spelt(network, r"[\n\t\\]", notices).items()}
    lines = [names[node.name] + _marks(node) for node in network.nodes]
    lines += [f"{names[parent]} -> {names[child]}" for parent, child in network.arcs()]
    return Written("\n".join(["dag {", *lines, "}\n"]), tuple(notices))


def _marks(node: Node) -> str:
    marks = [*filter(None, [node.causal_role, "latent" * node.is_unmeasured])]
    if node.position is not None:
        x, y = (each / _PIXELS_IN_A_UNIT for each in centre_of(node.position))
        marks.append(f'pos="{x:.3f},{y:.3f}"')
    return f" [{','.join(marks)}]" if marks else ""


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w.]+", name, re.ASCII) else '"' + name.replace('"', '\\"') + '"'


def _write_model_string(network: Network) -> Written:
    network, notices = _graph_of(network, "A model string", "")
    if not network:
        raise FileError("A model string needs at least one node.")
    names = _spelt(network, r'[\[\]{}"|:\n\t]', notices)
    families = (
        names[name]
        + "|" * bool(parents := network[name].parents)
        + ":".join(map(names.__getitem__, parents))
        for name in parents_first(network)
    )
    return Written("".join(f"[{family}]" for family in families) + "\n", tuple(notices))


_DAGITTY = re.compile(
    r'(?:\s|#[^\n]*|//[^\n]*)*+(?:strict\s+)?(?:p?dag|[mp]ag)(?:\s+(?:[\w.]+|"[^"]*"))?\s*\{', re.I
)
_MODEL_STRING = re.compile(r"""\s*(?:\[1\] +)?["']?\[[^\[\]{}\n"]+\](?:\s*\[|["']?\s*\Z)""")

DAGITTY = Format(
    "dagitty",
    "DAGitty",
    (".dagitty", ".dag"),
    _write_dagitty,
    Reading(_DAGITTY, lambda text: _DagittyReader(text).read()),
)
MODEL_STRING = Format(
    "modelstring",
    "bnlearn model string",
    (".modelstring",),
    _write_model_string,
    Reading(_MODEL_STRING, _read_model_string),
)
