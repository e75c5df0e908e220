"""Reading XMLBIF, versions 0.2 and 0.3."""

import math
import re

import numpy as np

from bneditor.errors import FileError
from bneditor.formats.draft import Draft, NodeDraft
from bneditor.formats.format import Format
from bneditor.formats.xml_tree import Element, parse_xml
from bneditor.model.changes import Floats

# Weka writes an interval as '\'(0-5]\''.
_WEKA_QUOTES = re.compile(r"'(?:\\')?(.+?)(?:\\')?'")


def read(text: str) -> Draft:
    draft = Draft(text)
    root = parse_xml(text)
    networks = root.all("NETWORK")
    if len(networks) != 1:
        raise draft.error(f"Expected one NETWORK, but found {len(networks)}.", root.at)
    network = networks[0]
    draft.name = "".join(network.texts("NAME")[:1])
    draft.properties = _properties(network)
    _require_chance_nodes(draft, network)
    for variable in network.all("VARIABLE"):
        states = tuple(map(_unquoted, variable.texts("OUTCOME", "VALUE")))
        draft.declare(_only(draft, variable, "NAME"), states, _properties(variable), variable.at)
    tables = {}
    for table in network.all("DEFINITION", "PROBABILITY"):
        node = draft.attach(_only(draft, table, "FOR"), table.texts("GIVEN"), table.at)
        node.table_properties = tuple(_properties(table))
        tables[node] = table
    written = {
        node: table
        for node, table in tables.items()
        if any(table.texts("TABLE")) or table.all("ENTRY", "DEFAULT")
    }
    draft.reserve_all(written)
    for node, table in written.items():
        node.values = _values(draft, node, table)
    return draft


def _require_chance_nodes(draft: Draft, network: Element) -> None:
    others = [
        variable
        for variable in network.all("VARIABLE")
        if variable.attributes.get("TYPE", "").lower() in ("decision", "utility")
    ]
    if others:
        names = ", ".join(f"“{_only(draft, variable, 'NAME')}”" for variable in others[:10])
        raise draft.error(f"Decision and utility nodes can't be read: {names}.", others[0].at)


def _values(draft: Draft, node: NodeDraft, table: Element) -> Floats:
    shape = node.shape
    if table.all("TABLE"):
        flat = _numbers(draft, node, table, math.prod(shape))
        if table.tag == "DEFINITION":
            return flat.reshape(shape)
        # In version 0.2 the child's states change slowest.
        return np.ascontiguousarray(flat.reshape(shape[-1], -1).T).reshape(shape)
    values = np.full(shape, np.nan)
    for default in table.all("DEFAULT"):
        values[...] = _numbers(draft, node, default, shape[-1])
    for entry in table.all("ENTRY"):
        key = zip(node.parents or (), entry.texts("VALUE"), strict=True)
        try:
            row = tuple(parent.states.index(state) for parent, state in key)
        except ValueError:
            cause = f"This entry doesn't name a state of each parent of “{node.name}”."
            raise draft.error(cause, entry.at) from None
        values[row] = _numbers(draft, node, entry, shape[-1])
    return values


def _numbers(draft: Draft, node: NodeDraft, holder: Element, count: int) -> Floats:
    text = _only(draft, holder, "TABLE")
    at = holder.all("TABLE")[0].at
    try:
        numbers = draft.numbers(text, at)
    except FileError as error:
        # Comments and references shift the text, so only the table's own place is sure.
        raise draft.error(error.cause, at) from None
    if len(numbers) != count:
        cause = f"The table of “{node.name}” needs {count:,} numbers, but has {len(numbers):,}."
        raise draft.error(cause, at)
    return np.array(numbers)


def _only(draft: Draft, element: Element, tag: str) -> str:
    texts = element.texts(tag)
    if len(texts) != 1:
        raise draft.error(f"This {element.tag} needs one {tag}, but has {len(texts)}.", element.at)
    return texts[0]


def _properties(element: Element) -> list[str]:
    return [text for text in element.texts("PROPERTY") if text]


def _unquoted(state: str) -> str:
    match = _WEKA_QUOTES.fullmatch(state)
    return match[1] if match else state


XMLBIF = Format(
    "XMLBIF",
    (".xml", ".xmlbif", ".bifxml", ".xbif"),
    re.compile(r"(?:\s+|<\?[^>]*>|<!--.*?-->)*+<(?:!DOCTYPE\s+|\w+:)?BIF\b", re.S | re.I),
    read,
)
