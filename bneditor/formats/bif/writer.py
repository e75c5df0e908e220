"""Writing the file that we save: plain BIF for every program, and all else in properties."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import TooLarge
from bneditor.formats import unrolled_slices
from bneditor.formats.bif.comments import by_row, comment_lines
from bneditor.formats.bif.identifiers import network_identifier, node_identifiers, state_identifiers
from bneditor.formats.bif.stand_ins import stand_in_properties
from bneditor.formats.draft import NodeDraft
from bneditor.formats.format import Written
from bneditor.formats.limits import require_room
from bneditor.formats.metadata_writer import mentioned_nodes, network_properties, node_properties
from bneditor.formats.network_builder import UNNAMED
from bneditor.formats.numbers import PIECE_CELLS, row_texts
from bneditor.formats.outside_edits import CHECKS, aspects_of, checks_text, checksum
from bneditor.formats.properties import data_property, key_of, text_property
from bneditor.model.comments import Anchor, Comment
from bneditor.model.discretisation import discretised, needs_discretising
from bneditor.model.graph import topological_order
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.variable import Kind
from bneditor.text import quoted_list

MAX_GENERATED_CELLS = 2**20
"""A larger table that a rule writes alone is left to the rule."""
MAX_KEY_LETTERS = 2**26
"""Where the rows' keys would be longer together, the numbers are written as one flat list."""


class _Spelling(NamedTuple):
    name: str
    states: list[str]


def write(network: Network, with_stand_ins: bool = True) -> Written:
    """Without stand-ins it is quicker, but only bneditor can read its quantities."""
    network, copies = unrolled_slices.with_copies(network)
    shown = network
    with suppress(TooLarge):  # The formulas are then left without tables.
        shown = discretised(network) if with_stand_ins else network
    _require_room(shown)
    comments = _comments_by_node(network, copies)
    mentioned = set(network) if copies else mentioned_nodes(network)
    identifiers = dict(zip(shown, node_identifiers(list(shown)), strict=True))
    spellings = _spellings(network, identifiers)
    shown_spellings = spellings if shown is network else _spellings(shown, identifiers)
    parts = list(_network(network, copies, spellings))
    tables: list[str] = []
    for node in shown.nodes:
        if node.kind is not Kind.UTILITY:
            real, remarks = network.get(node.name), comments.get(node.name, ())
            properties = _properties(real, spellings, node.name in mentioned) if real else []
            if real is None or real.cpd is not node.cpd:
                properties += stand_in_properties(node, real, identifiers)
            family = [shown_spellings[member.name] for member in node.cpd.family]
            parts += _variable(family[-1], properties, remarks)
            tables += _probability(node, family, remarks)
    parts += [*tables, *comment_lines(network.comments, Anchor.END_OF_FILE)]
    return Written("".join(parts), tuple(_notices(network, shown)))


def _spellings(network: Network, identifiers: dict[str, str]) -> dict[str, _Spelling]:
    return {
        n.name: _Spelling(identifiers[n.name], state_identifiers(n.states)) for n in network.nodes
    }


def _comments_by_node(network: Network, copies: unrolled_slices.Copies) -> dict[str, list[Comment]]:
    """A comment on a later slice goes to the node's copy there."""
    comments: dict[str, list[Comment]] = {}
    for node in network.nodes:
        for comment in node.comments:
            names = [node.name, *copies.get(node.name, ())]
            name = names[comment.step] if 0 <= comment.step < len(names) else node.name
            comments.setdefault(name, []).append(comment)
    return comments


def _is_formula_alone(node: Node) -> bool:
    return node.cpd.is_computed and node.cpd.stored is None


def _is_left_to_rule(node: Node) -> bool:
    if node.cpd.stored is not None:
        return False
    shape = node.cpd.shape
    return (
        math.prod(shape) > MAX_GENERATED_CELLS
        or not node.cpd.has_table
        or (node.cpd.is_computed and needs_discretising(node.cpd))
    )


def _require_room(network: Network) -> None:
    cells = sum(
        math.prod(node.cpd.shape)
        for node in network.nodes
        if not _is_left_to_rule(node) or node.cpd.is_tabular
    )
    require_room(cells)


def _notices(network: Network, shown: Network) -> Iterator[str]:
    chance = [node for node in shown.nodes if node.kind is Kind.CHANCE]
    computed = set(network.computed)
    if cut := [n.name for n in chance if n.name in computed and not n.is_computed]:
        helpers = len(shown) - len(network)
        extra = f", and {helpers:,} more node{'s' * (helpers > 1)} for long formulas" * (
            helpers > 0
        )
        yield (
            f"Other programs see {quoted_list(cut, 5)} as approximate tables{extra}. "
            "bneditor reads the formulas."
        )
    if left := [node.name for node in chance if _is_left_to_rule(node)]:
        yield (
            f"Only bneditor can read this file: it holds the rule for {quoted_list(left, 5)}, "
            "but not the table, which is too large to write out."
        )


def _lines(properties: Iterable[str]) -> Iterator[str]:
    return (f"  property {text};\n" for text in properties)


def _network(
    network: Network, copies: unrolled_slices.Copies, spellings: dict[str, _Spelling]
) -> Iterator[str]:
    identifier = network_identifier(network.name) if network.name else UNNAMED
    named = identifier == network.name != UNNAMED or not network.name
    yield from comment_lines(network.comments, Anchor.BEFORE_BLOCK)
    yield f"network {identifier} {{\n"
    yield from comment_lines(network.comments, Anchor.IN_BLOCK, "  ")
    yield from _lines(network_properties(replace(network, comments=()), named))
    if not named:
        yield from _lines(text_property(CHECKS, f"name {checksum(identifier)}"))
    yield from _lines(data_property(unrolled_slices.KEY, copies) if copies else ())
    # As properties of the network, utilities are hidden from programs that know of none.
    for name in topological_order(network, network.utilities):
        node = network[name]
        *parents, identifier = (spellings[member.name].name for member in node.cpd.family)
        data = {
            "name": identifier,
            "place": network.index[name],
            "parents": parents,
            **({} if _is_formula_alone(node) else {"values": node.table.ravel().tolist()}),
            "properties": list(node_properties(node, identifier, node.states)),
        }
        yield from _lines(data_property("utility", data))
    yield "}\n"


def _properties(node: Node, spellings: dict[str, _Spelling], is_mentioned: bool) -> list[str]:
    family = [spellings[member.name] for member in node.cpd.family]
    bare = node.updated(comments=()) if node.comments else node
    properties = list(node_properties(bare, *family[-1], is_mentioned))
    if aspects := aspects_of(map(key_of, properties)):
        *parents, shown = (NodeDraft(each.name, tuple(each.states), [], 0) for each in family)
        shown.parents, shown.values = tuple(parents), node.table if node.cpd.stored else None
        if checks := checks_text(shown, aspects):
            properties += text_property(CHECKS, checks)
    return properties


def _variable(own: _Spelling, properties: list[str], comments: Sequence[Comment]) -> Iterator[str]:
    yield from comment_lines(comments, Anchor.BEFORE_BLOCK)
    yield f"variable {own.name} {{\n"
    yield from comment_lines(comments, Anchor.IN_BLOCK, "  ")
    yield f"  type discrete [ {len(own.states)} ] {{ {', '.join(own.states)} }};\n"
    yield from _lines(properties)
    yield "}\n"


def _probability(node: Node, family: list[_Spelling], comments: Sequence[Comment]) -> Iterator[str]:
    *parents, child = family
    given = f" | {', '.join(parent.name for parent in parents)}" if parents else ""
    yield from comment_lines(comments, Anchor.BEFORE_TABLE)
    yield f"probability ( {child.name}{given} ) {{\n"
    rows = None if _is_left_to_rule(node) else node.table.reshape(-1, len(child.states))
    key_letters = sum(max(map(len, parent.states)) + 2 for parent in parents)
    is_keyed = rows is not None and 0 < key_letters * len(rows) <= MAX_KEY_LETTERS
    remarks = by_row(comments, node.cpd.family, is_keyed)
    yield from (f"  {line}\n" for line in remarks.pop((), ()))
    if rows is not None and is_keyed:
        shape = node.cpd.shape[:-1]
        flat = {int(np.ravel_multi_index(row, shape)): lines for row, lines in remarks.items()}
        yield from _keyed_rows(rows, [parent.states for parent in parents], flat)
    elif rows is not None:
        yield from _flat_table(rows)
    yield "}\n"


def _keyed_rows(
    rows: Floats, states: list[list[str]], comments: dict[int, list[str]]
) -> Iterator[str]:
    """A row's one comment ends its line. Several stand above it."""
    keys = map(", ".join, product(*states))
    step = max(PIECE_CELLS // rows.shape[1], 1)
    for start in range(0, len(rows), step):
        texts = row_texts(rows[start : start + step])
        keyed = zip(islice(keys, len(texts)), texts, strict=True)
        lines = [f"  ({key}) {text};\n" for key, text in keyed]
        for index, said in comments.items():
            if 0 <= (at := index - start) < len(lines):
                above = "".join(f"  {comment}\n" for comment in said)
                lines[at] = above + lines[at] if len(said) > 1 else f"{lines[at][:-1]} {said[0]}\n"
        yield "".join(lines)


def _flat_table(rows: Floats) -> Iterator[str]:
    """The child's states change slowest."""
    flat = rows.T.reshape(1, -1)
    for start in range(0, flat.size, PIECE_CELLS):
        yield ",\n    " if start else "  table "
        yield row_texts(flat[:, start : start + PIECE_CELLS])[0]
    yield ";\n"
