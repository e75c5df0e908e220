"""XMLBIF, which Weka, JavaBayes and others use. Versions 0.2 and 0.3 are read, and 0.3 written."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from bneditor.arrays import Floats
from bneditor.formats.bif import stand_ins
from bneditor.formats.dialect import Dialect, tame
from bneditor.formats.draft import Draft, NodeDraft
from bneditor.formats.export import Outgoing
from bneditor.formats.format import Format, Reading, Written
from bneditor.formats.identifiers import distinct
from bneditor.formats.network_builder import UNNAMED
from bneditor.formats.numbers import lines_of
from bneditor.formats.properties import keyed, position_property, texts_of
from bneditor.formats.xml_tree import XmlDraft, escaped, opening_with, text_in, texts_in
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.variable import Kind

# Weka writes an interval as '\'(0-5]\''.
_WEKA_QUOTES = re.compile(r"'(?:\\')?(.+?)(?:\\')?'")
_KINDS = {"decision": Kind.DECISION, "utility": Kind.UTILITY}
_TITLE = "description = "
"""The property in which pyAgrum keeps one."""


def read(text: str) -> Draft:
    draft = XmlDraft(text)
    networks = draft.root.findall("network")
    if len(networks) != 1:
        raise draft.error(f"Expected one NETWORK, but found {len(networks)}.", 0)
    network = networks[0]
    draft.name = text_in(network.find("name"))
    draft.properties = _properties(network)
    for variable in network.findall("variable"):
        _declare(draft, variable)
    tables = {}
    for table in network:
        if table.tag in ("definition", "probability"):
            name = text_in(_only(draft, table, "for"))
            node = draft.attach(name, texts_in(table, "given"), draft.at[table])
            node.table_properties = tuple(_properties(table))
            tables[node] = table
    written = {
        node: table
        for node, table in tables.items()
        if node.kind != Kind.DECISION
        and (text_in(table.find("table")) or table.findall("entry") or table.findall("default"))
    }
    draft.reserve_all(written)
    for node, table in written.items():
        node.values = _values(draft, node, table)
    stand_ins.restore(draft)
    return draft


def _unquoted(state: str) -> str:
    match = _WEKA_QUOTES.fullmatch(state) if state.startswith("'") else None
    return match[1] if match else state


def _declare(draft: XmlDraft, variable: Element) -> None:
    states = texts_in(variable, "outcome") or texts_in(variable, "value")
    kind = next((value for key, value in variable.items() if key.lower() == "type"), "")
    node = draft.declare(
        text_in(_only(draft, variable, "name")),
        tuple(map(_unquoted, states)),
        _properties(variable),
        draft.at[variable],
        _KINDS.get(kind.lower(), Kind.CHANCE),
    )
    if node.properties and node.properties[0].startswith(_TITLE):
        node.details["title"] = node.properties.pop(0).removeprefix(_TITLE)


def _values(draft: XmlDraft, node: NodeDraft, table: Element) -> Floats:
    shape = node.shape
    if table.find("table") is not None:
        flat = _numbers(draft, node, table, math.prod(shape))
        if table.tag == "definition":
            return flat.reshape(shape)
        # In version 0.2 the child's states change slowest.
        return np.ascontiguousarray(flat.reshape(shape[-1], -1).T).reshape(shape)
    values = np.full(shape, np.nan)
    for default in table.findall("default")[-1:]:
        values[...] = _numbers(draft, node, default, shape[-1])
    for entry in table.findall("entry"):
        key = zip(node.parents or (), texts_in(entry, "value"), strict=True)
        try:
            row = tuple(parent.states.index(state) for parent, state in key)
        except ValueError:
            cause = f"This entry doesn't name a state of each parent of “{node.name}”."
            raise draft.error(cause, draft.at[entry]) from None
        values[row] = _numbers(draft, node, entry, shape[-1])
    return values


def _numbers(draft: XmlDraft, node: NodeDraft, holder: Element, count: int) -> Floats:
    table = _only(draft, holder, "table")
    numbers = draft.array(table.text or "", draft.at[table])
    draft.require_count(node, numbers, count, draft.at[table])
    return numbers


def _only(draft: XmlDraft, element: Element, tag: str) -> Element:
    found = element.findall(tag)
    if len(found) != 1:
        cause = f"This {element.tag.upper()} needs one {tag.upper()}, but has {len(found)}."
        raise draft.error(cause, draft.at[element])
    return found[0]


def _properties(element: Element) -> list[str]:
    return [text for text in texts_in(element, "property") if text]


# With the usual DOCTYPE, pyAgrum can't read the file.
_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<BIF VERSION="0.3">\n<NETWORK>'
_TYPES = {Kind.CHANCE: "nature", Kind.DECISION: "decision", Kind.UTILITY: "utility"}


def _spelt(texts: Sequence[str]) -> list[str]:
    """Readers trim and fold white space, and take an opening apostrophe for Weka's quotes."""
    wanted = [" ".join(tame(text).split()).lstrip("' ") or "_" for text in texts]
    return distinct(texts, wanted, str)


_DIALECT = Dialect("XMLBIF", _spelt, _spelt, frozenset({"position"}))


def write(network: Network) -> Written:
    out = Outgoing(network, _DIALECT)
    name = _spelt([network.name or UNNAMED])[0]
    lines = [_HEAD, *_elements("NAME", [name])]
    lines += _elements("PROPERTY", texts_of(keyed(out.network_pairs(name))))
    lines += [line for node in out.network.nodes for line in _variable(out, node)]
    lines += [line for node in out.network.nodes for line in _cpd(out, node)]
    return out.written([*lines, "</NETWORK>", "</BIF>"])


def _variable(out: Outgoing, node: Node) -> Iterator[str]:
    yield f'<VARIABLE TYPE="{_TYPES[node.kind]}">'
    yield from _elements("NAME", [out.names[node.name]])
    yield from _elements("OUTCOME", out.states[node.name])
    if node.position is not None:
        x, y = map(round, node.position)  # Weka takes no fractions.
        yield from _elements("PROPERTY", [position_property((x, y))])
    yield from _elements("PROPERTY", texts_of(keyed(out.node_pairs(node))))
    yield "</VARIABLE>"


def _cpd(out: Outgoing, node: Node) -> Iterator[str]:
    yield "<DEFINITION>"
    yield from _elements("FOR", [out.names[node.name]])
    yield from _elements("GIVEN", [out.names[parent] for parent in node.parents])
    if node.kind != Kind.DECISION:
        yield f"\t<TABLE>{' '.join(lines_of(out.table(node)))}</TABLE>"
    yield "</DEFINITION>"


def _elements(tag: str, texts: Iterable[str]) -> Iterator[str]:
    return (f"\t<{tag}>{escaped(text)}</{tag}>" for text in texts)


XMLBIF = Format(
    "xmlbif",
    "XMLBIF",
    (".xml", ".xmlbif", ".bifxml", ".xbif"),
    write,
    Reading(opening_with("BIF"), read),
)
