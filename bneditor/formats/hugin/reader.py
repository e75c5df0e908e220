"""Reading Hugin's nodes and potentials."""

import re
from functools import reduce
from typing import NamedTuple

import numpy as np

from bneditor.errors import FileError
from bneditor.formats.bif import stand_ins
from bneditor.formats.blocks import Block, Grammar, parse_blocks
from bneditor.formats.draft import Draft, NodeDraft
from bneditor.formats.expressions.state_numbers import keep_numbers
from bneditor.formats.hugin import classes, metadata
from bneditor.formats.hugin.clones import fold_clones
from bneditor.formats.hugin.expressions import read_gaussian, read_model
from bneditor.formats.limited_memory import read_memory
from bneditor.formats.network_builder import build
from bneditor.formats.other_comments import keep_block_comments
from bneditor.model.group import MAX_DEPTH
from bneditor.model.network import Network
from bneditor.model.rows import ERROR_TOLERANCE
from bneditor.model.variable import ANY_NUMBER, Kind
from bneditor.text import quoted_list

GRAMMAR = Grammar(r"%[^\n]*+", "%")

_NODE = re.compile(
    r"(?:(discrete|continuous)\s++)?(node|decision|utility|function|temporal)(?:\s++node)?"
    r"\s++([^\s:]++)(?:\s*+:\s*+(\S++))?"
)
_POTENTIAL = re.compile(r"potential\s*+\(\s*+([^\s|()]++)\s*+(?:\|([^|()]*+))?\)")
_KINDS = {"node": Kind.CHANCE, "decision": Kind.DECISION, "utility": Kind.UTILITY}
_OF_POTENTIALS = {"data", "experience", "model_data", "model_nodes", "samples_per_interval"}
_OLDER_PROGRAMS = ("HRUNTIME_", "UnBBayes")
"""How their settings begin. Today's Hugin keeps such settings, but adds its own."""
_ROW_COMMENT = re.compile(r"%([^\n]*)")


class _Potential(NamedTuple):
    parents: list[str]
    block: Block


def read(text: str) -> Draft:
    draft = Draft(classes.parsable(text))
    top = parse_blocks(draft, GRAMMAR)
    named = {b.header.split()[-1]: b for b in top.blocks if b.header.split()[:1] == ["class"]}
    users = {
        instance.class_name: name
        for name, outer in named.items()
        for block in outer.blocks
        if (instance := classes.instance_of(block))
    }
    if named and users.keys() >= named.keys():
        name = reduce(lambda name, _: users[name], named, next(iter(named)))
        raise draft.error(f"The class “{name}” can't lie inside itself.", named[name].at)
    # The network is the class that no other uses.
    used = {("class", name) for name in users}
    top.blocks = [block for block in top.blocks if tuple(block.header.split()) not in used]
    net, blocks = _net_of(draft, top)
    with_instances = _read(draft, net, blocks, _Library(draft, named)).complete
    draft.complete = lambda built: _settle_memory(draft, net, with_instances(built))
    return draft


class _Library:
    """Reads each class of a file when it is first used."""

    def __init__(self, draft: Draft, blocks: dict[str, Block]) -> None:
        self._draft, self._blocks = draft, blocks
        self._open: list[str] = []
        self.classes: dict[str, classes.Class] = {}

    def class_of(self, instance: classes.Instance) -> classes.Class:
        name, at = instance.class_name, instance.block.at
        if name not in self._blocks:
            raise self._draft.error(
                f"“{instance.name}” is an instance of the class “{name}”, which is neither in "
                f"this file nor in “{name}.oobn” beside it.",
                at,
            )
        if name in self._open:
            raise self._draft.error(f"The class “{name}” can't lie inside itself.", at)
        if len(self._open) == MAX_DEPTH:
            raise self._draft.error(f"Classes nest more than {MAX_DEPTH} deep, the limit.", at)
        if name not in self.classes:
            self._open.append(name)
            block = self._blocks[name]
            try:
                draft = _read(Draft(self._draft.text), block, block.blocks, self)
                network = build(draft, "Hugin")
            except FileError as error:
                raise FileError(f"In the class “{name}”: {error.cause}") from None
            self._draft.adopt(draft)
            ports = ([n for n in block.items(key) if n in network] for key in ("inputs", "outputs"))
            self.classes[self._open.pop()] = classes.Class(network, draft, *ports)
        return self.classes[name]


def _read(draft: Draft, net: Block, blocks: list[Block], library: _Library) -> Draft:
    instances = [instance for block in blocks if (instance := classes.instance_of(block))]
    blocks = [block for block in blocks if not block.header.startswith("instance")]
    nodes, potentials = _sorted(draft, blocks)
    gone = _unreadable(draft, nodes, potentials)
    nodes = [(header, block) for header, block in nodes if header[3] not in gone]
    potentials = [(name, potential) for name, potential in potentials if name not in gone]
    metadata.describe_network(draft, net)
    blocks_of = {_declare(draft, header, block): block for header, block in nodes if not header[4]}
    for instance in instances:
        classes.declare_outputs(draft, instance, library.class_of(instance))
    outputs = set(draft.nodes) - blocks_of.keys()
    clones = dict(_clone(draft, header, block) for header, block in nodes if header[4])
    attached = {draft.attach(name, each.parents, each.block.at): each for name, each in potentials}
    by_agrum = "aGrUM" in net.text("software")
    for node in draft.nodes:
        if node.bounds != ANY_NUMBER:
            draft.reserve(node)
    for node in outputs & attached.keys():
        raise draft.error(
            f"“{node.name}” is an instance's output, and has its table there.", node.at
        )
    for node in (each for each in draft.nodes if each not in outputs):
        potential = attached.get(node)
        if node.bounds == ANY_NUMBER and not blocks_of.get(node, net).text("subtype"):
            read_gaussian(draft, node, potential.block if potential else None)
        elif node.kind != Kind.DECISION:
            _fill(draft, node, potential, by_agrum)
        elif potential and potential.block.fields:
            draft.leave_out("saved policies, which are solved again", node.name)
    owned = [*blocks_of.items(), *((node, each.block) for node, each in attached.items())]
    keep_block_comments(draft, GRAMMAR, [(net, None), *((block, node) for node, block in owned)])
    _normalise(draft)
    icons = {each.name: metadata.icon_of(draft, each.block) for each in instances}
    if len(icons) < len(instances):
        raise draft.error("Two instances have the same name.", instances[-1].block.at)
    if not any(key.startswith("UnBBayes") for key in net.fields):
        metadata.turn_over([*(node.details for node in draft.nodes), *icons.values()])
    if instances:
        at = {name: icon["position"] for name, icon in icons.items() if icon}
        draft.complete = lambda built: classes.with_instances(built, instances, library.classes, at)
    fold_clones(draft, clones)
    stand_ins.restore(draft)
    return draft


def _net_of(draft: Draft, top: Block) -> tuple[Block, list[Block]]:
    """The block of the network's own fields, and all the others."""
    nets = [block for block in top.blocks if block.header.split()[:1] in (["net"], ["class"])]
    if len(nets) > 1:
        raise draft.error("A second network begins here. A file can hold only one.", nets[1].at)
    net = nets[0] if nets else top
    draft.name = "".join(net.header.split()[1:2])
    inner = net.blocks if nets else []
    return net, [*inner, *(block for block in top.blocks if block is not net)]


def _sorted(
    draft: Draft, blocks: list[Block]
) -> tuple[list[tuple[re.Match[str], Block]], list[tuple[str, _Potential]]]:
    nodes, potentials = [], []
    for block in blocks:
        if block.blocks:
            raise draft.error(f"“{block.header[:40]}” lacks its “}}”.", block.at)
        if header := _POTENTIAL.fullmatch(block.header):
            potentials.append((header[1], _Potential((header[2] or "").split(), block)))
        elif (header := _NODE.fullmatch(block.header)) and (header[2] == "temporal") == bool(
            header[4]
        ):
            nodes.append((header, block))
        else:
            raise block.unexpected("“node NAME” or “potential (CHILD | PARENTS)”")
    return nodes, potentials


def _unreadable(
    draft: Draft, nodes: list[tuple[re.Match[str], Block]], potentials: list[tuple[str, _Potential]]
) -> set[str]:
    functions = {header[3]: block for header, block in nodes if header[2] == "function"}
    if not functions:
        return set()
    given = {name: potential.parents for name, potential in potentials}
    parents = {header[3]: [*given.get(header[3], ()), header[4] or ""] for header, _ in nodes}
    at = next(iter(functions.values())).at
    return draft.omit(dict.fromkeys(functions, "function nodes"), parents, at)


def _declare(draft: Draft, header: re.Match[str], block: Block) -> NodeDraft:
    states, values = metadata.states_of(draft, header[3], block)
    is_gaussian = header[1] == "continuous" and header[2] == "node"
    node = draft.declare(
        header[3], ("any",) if is_gaussian else states, [], block.at, _KINDS[header[2]]
    )
    metadata.describe_node(draft, node, block)
    if is_gaussian or len(values) > len(states):
        node.bounds = ANY_NUMBER if is_gaussian else values
    elif values and node.kind != Kind.UTILITY:
        keep_numbers(node, values)
    return node


def _clone(draft: Draft, header: re.Match[str], block: Block) -> tuple[NodeDraft, NodeDraft]:
    master = draft.find(header[4], block.at)
    clone = draft.declare(header[3], master.states, [], block.at, master.kind)
    clone.bounds, clone.numbers = master.bounds, master.numbers
    metadata.describe_node(draft, clone, block)
    return clone, master


def _fill(draft: Draft, node: NodeDraft, potential: _Potential | None, by_agrum: bool) -> None:
    fields = potential.block.fields if potential else {}
    if potential and "data" in fields:
        block = potential.block
        backwards = by_agrum and _lists_first_parent_fastest(potential)
        draft.reserve(node)
        draft.fill(node, block.numbers("data"), block.offset("data"), backwards)
        if "experience" in fields:
            draft.fill_confidence(node, block.numbers("experience"), block.offset("experience"))
    if potential and "model_data" in fields:
        read_model(draft, node, potential.block)
    if node.values is None and node.expression is None:
        draft.reserve(node)
        draft.fill_evenly(node)
    if potential and len(fields) > 1:
        metadata.leave_out_others(draft, potential.block, _OF_POTENTIALS)


def _normalise(draft: Draft) -> None:
    """Hugin divides each row by its sum, so its files often hold counts or percentages."""
    scaled = []
    for node in draft.nodes:
        if node.kind == Kind.CHANCE and node.values is not None:
            with np.errstate(all="ignore"):
                sums = node.values.sum(axis=-1, keepdims=True)
            off = (np.abs(sums - 1) > ERROR_TOLERANCE) & (sums > 0) & (sums < np.inf)
            if off.any() and (off := off & (node.values >= 0).all(axis=-1, keepdims=True)).any():
                node.values = node.values / np.where(off, sums, 1)
                scaled.append(node.name)
    if scaled:
        draft.notices.append(f"Rows of {quoted_list(scaled)} were scaled to sum to 1, as in Hugin.")


def _settle_memory(draft: Draft, net: Block, built: Network) -> Network:
    """Since Hugin 7 a decision sees only its parents. Before that, nothing was forgotten."""
    is_older = "HR_Color_Function" not in net.fields and any(
        key.startswith(_OLDER_PROGRAMS) for key in net.fields
    )
    # We export the arcs that memory needs, so any that are missing were removed in Hugin.
    forgets = None if draft.version > 1 else not (is_older or draft.version)
    network, notices = read_memory(built, "Hugin 7 and later", forgets)
    draft.notices[:0] = notices
    return network


def _lists_first_parent_fastest(potential: _Potential) -> bool:
    """Detect old aGrUM's order from the comment after a row, which names the fastest first."""
    comment = _ROW_COMMENT.search(potential.block.fields["data"][2])
    return bool(
        comment and potential.parents and comment[1].lstrip().startswith(f"{potential.parents[0]}=")
    )
