"""Writing all that a format has no words for, as our own properties."""

from collections.abc import Iterator, Sequence

from bneditor.formats import records
from bneditor.formats.fields import DEFAULTS, saved_values
from bneditor.formats.properties import (
    OTHER_OF_TABLE,
    VERSION,
    data_property,
    key_of,
    other_properties,
    position_property,
    text_property,
)
from bneditor.model.cpd import CPD
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Origin
from bneditor.model.variable import Kind


def network_properties(network: Network, named: bool) -> Iterator[str]:
    """Yield the network's properties. `named` says that the file's identifier is its name."""
    yield from text_property("version", str(VERSION))
    if not named:
        yield from text_property("name", network.name)
    if network.source.foreign and any(node.position for node in network.nodes):
        yield from text_property("foreign_positions", "yes")
    for key, data in records.scenario_data(network.entered).items():
        yield from data_property(key, data) if data and key != "name" else ()
    yield from _field_properties(network)
    yield from other_properties(network.properties)


def node_properties(
    node: Node, identifier: str, states: Sequence[str], is_mentioned: bool = False
) -> Iterator[str]:
    """Yield a node's properties, given how the file spells its name and its states.

    `is_mentioned` says that it is among `mentioned_nodes`.
    """
    if node.position is not None:
        yield position_property(node.position)
    if identifier != node.name:
        yield from text_property("name", node.name)
    pairs = zip(states, node.states, strict=True)
    if respelt := {spelt: real for spelt, real in pairs if spelt != real}:
        yield from data_property("states", respelt)
    yield from _field_properties(node)
    yield from _cpd_properties(node.cpd)
    yield from other_properties(node.properties)
    # Not every reader takes a property among the numbers.
    for text in node.table_properties:
        yield from text_property(OTHER_OF_TABLE, text)
    if is_mentioned:
        yield from data_property("known_as", [node.name, *node.states])


def later_properties(node: Node, with_confidence: bool) -> Iterator[str]:
    """Yield what is known of the tables of later steps, for a format that holds time itself."""
    for cpd in node.later:
        texts = [t for t in _cpd_properties(cpd) if with_confidence or key_of(t) != "confidence"]
        if texts:
            family = [member.name for member in cpd.family]
            yield from data_property("later", {"family": family, "properties": texts})


def mentioned_nodes(network: Network) -> set[str]:
    """Find the nodes whose names or states other properties hold, as findings and formulas do.

    Each is saved with `known_as`, so that those properties can follow a renaming elsewhere.
    """
    names = set(_texts_in(records.scenario_data(network.entered)))
    for field, value in saved_values(network):
        for item in value if field.item_key else [value]:
            names.update(_texts_in(field.write(item)) if hasattr(item, "after") else ())
    for node in network.nodes:
        if node.sources:
            names.update(member.node_name for cpd in node.cpds for member in cpd.family)
        elif node.kind is Kind.UTILITY or (node.cpd.rule and node.cpd.rule.kind == "formula"):
            names.update(member.name for member in node.cpd.family)
        elif node.faults:
            names.add(node.name)
    return names.intersection(network).difference(network.utilities)


def _texts_in(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict):
        yield from _texts_in(list(data.items()))
    elif isinstance(data, list | tuple):
        for item in data:
            yield from _texts_in(item)


def _field_properties(owner: Node | Network) -> Iterator[str]:
    for field, value in saved_values(owner):
        if value != DEFAULTS[field.name]:
            yield from field.properties(value)


def _cpd_properties(cpd: CPD) -> Iterator[str]:
    if cpd.rule is not None:
        yield from data_property("generator", records.rule_data(cpd.rule))
    if (rows := cpd.stored) is None:
        return
    if cpd.rule is not None or (rows.origins != Origin.TYPED).any():
        yield from text_property("origins", records.runs_text(rows.origins, records.ORIGIN_WORDS))
    if rows.locks is not None:
        yield from text_property("locks", records.runs_text(rows.locks, records.LOCK_WORDS))
    for key, counts in (("confidence", rows.confidence), ("seen", rows.seen)):
        if counts is not None:
            yield from text_property(key, records.counts_text(counts))
