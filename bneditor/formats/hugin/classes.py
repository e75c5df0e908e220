"""Hugin's classes. Each instance becomes a group, and one of each class is the others' template."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from frozendict import frozendict

from bneditor.errors import FileError
from bneditor.formats.blocks import Block
from bneditor.formats.draft import Draft
from bneditor.formats.limits import MAX_FILE_BYTES
from bneditor.formats.storage import read_text
from bneditor.model.group import SEPARATOR, Group, checked_path
from bneditor.model.limits import require_nodes_fit
from bneditor.model.network import Network
from bneditor.model.node import Node, Point
from bneditor.model.safeguards import require_cells_fit
from bneditor.model.submodels import image, is_alike
from bneditor.model.variable import Kind, Variable, unused_name

_START = r"\binstance\s++(\w++)\s*+:\s*+(\w++)\s*+\("
_WITH_SEMICOLON = re.compile(rf'({_START}[^();{{}}"]*+);')
_HEADER = re.compile(rf"{_START}([^()|]*+)\|?([^()|]*+)\)")
_CLASS = re.compile(r"(?:^|\})\s*+class\s++(\w++)", re.M)
_USE = re.compile(rf"%[^\n]*+|{_START}")
_BINDING = re.compile(r"\s*+(\w++)\s*+=\s*+(\w++)\s*+")
_ICON = 40.0


class Class(NamedTuple):
    network: Network
    draft: Draft
    inputs: list[str]
    outputs: list[str]


class Instance(NamedTuple):
    name: str
    class_name: str
    inputs: dict[str, str]
    """The node that feeds each input that is bound."""
    outputs: dict[str, str]
    """What the outer class calls each output."""
    block: Block


def with_classes_beside(text: str, path: Path) -> str:
    """Append the classes that a file uses and lacks, from the files named for them beside it."""
    part, known = text, set[str]()
    while "instance" in part:
        known.update(_CLASS.findall(part))
        wanted = [name for _, name in _USE.findall(part) if name and name not in known]
        known.update(wanted)
        part = "".join(_class_text(name, path.parent) for name in dict.fromkeys(wanted))
        if len(text := text + part) > MAX_FILE_BYTES:
            raise FileError(
                f"With its classes it is past the limit of {MAX_FILE_BYTES >> 20:,} MB."
            )
    return text


def _class_text(name: str, folder: Path) -> str:
    # Hugin's users mostly have file systems that ignore case.
    files = (each for each in folder.iterdir() if each.name.lower() == f"{name.lower()}.oobn")
    file = min(files, key=lambda each: each.stem != name, default=None)
    try:
        return "\n" + read_text(file)[0] if file else ""
    except FileError as error:
        raise FileError(f"The class “{name}” can't be read. {error}") from None


def parsable(text: str) -> str:
    """Put a bar for the semicolon between an instance's bindings, which would end its header."""
    return _WITH_SEMICOLON.sub(r"\1|", text) if "instance" in text else text


def instance_of(block: Block) -> Instance | None:
    if not block.header.startswith("instance"):
        return None
    header = _HEADER.fullmatch(block.header)
    sides = [
        [_BINDING.fullmatch(b) for b in (header[i].split(",")) if b.strip()]
        for i in (3, 4)
        if header
    ]
    if header is None or not all(map(all, sides)):
        raise block.unexpected("“instance NAME : CLASS (INPUT = NODE; NODE = OUTPUT)”")
    inputs, outputs = ({each[1]: each[2] for each in side if each} for side in sides)
    return Instance(header[1], header[2], inputs, {b: a for a, b in outputs.items()}, block)


def declare_outputs(draft: Draft, instance: Instance, of: Class) -> None:
    """Declare stand-ins for an instance's outputs, for the outer class's tables to name."""
    for name in (*instance.inputs, *instance.outputs):
        if name not in of.network or name not in of.draft.named:
            cause = f"The class “{instance.class_name}” has no node “{name}”."
            raise draft.error(cause, instance.block.at)
    for name, alias in instance.outputs.items():
        if name in instance.inputs or alias in draft.named:
            cause = f"The output “{alias}” of “{instance.name}” is already another node."
            raise draft.error(cause, instance.block.at)
        inner = of.draft.named[name]
        node = draft.declare(alias, inner.states, [], instance.block.at, inner.kind)
        node.bounds, node.numbers = inner.bounds, inner.numbers
        draft.reserve(node)
        node.values = np.full(node.shape, 1 / len(node.states))


def with_instances(
    network: Network,
    instances: Sequence[Instance],
    classes: Mapping[str, Class],
    positions: Mapping[str, Point],
) -> Network:
    """Put the instances' nodes in place of the stand-ins for their outputs."""
    used = [classes[each.class_name].network for each in instances]
    require_nodes_fit(len(network) + sum(map(len, used)))
    require_cells_fit(network, sum(node.cpd.cells for inner in used for node in inner.nodes))
    outer = {name: node.variable for name, node in network.items()}
    aliases = {alias for each in instances for alias in each.outputs.values()}
    nodes = [node for node in network.nodes if node.name not in aliases]
    groups, taken, templates = [], set(network), dict[str, tuple[str, dict[str, str]]]()
    # The instance with the fewest inputs bound has the most of its class's nodes.
    for instance in sorted(instances, key=lambda each: len(each.inputs)):
        of = classes[instance.class_name]
        variables = _variables(instance, of.network, outer, taken)
        nodes += _nodes(instance, of.network, variables, positions.get(instance.name))
        names = {name: variable.name for name, variable in variables.items()}
        path, first = templates.setdefault(instance.class_name, (instance.name, names))
        group = Group(instance.name, tuple(of.outputs), folded=True, inputs=tuple(of.inputs))
        paths = {each: _within(instance, each) for each in of.network.members}
        inner = [each.moved(paths).renaming(names) for each in of.network.groups]
        if first is names:
            groups += [replace(group.renaming(names), is_template=True), *inner]
        else:
            links = frozendict({first[n]: names[n] for n in names if first[n] != names[n]})
            groups.append(replace(group.renaming(names), inputs=(), template=path, links=links))
            groups += [replace(each.detached(), is_template=False, inputs=()) for each in inner]
    numbered = tuple([replace(node, id=index) for index, node in enumerate(nodes)])
    return replace(network, nodes=numbered, groups=tuple(groups))


def _within(instance: Instance, path: str) -> str:
    return checked_path(instance.name + SEPARATOR + path) if path else instance.name


def _variables(
    instance: Instance, inner: Network, outer: Mapping[str, Variable], taken: set[str]
) -> dict[str, Variable]:
    variables = {}
    for name, node in inner.items():
        if name in instance.inputs:
            given = outer.get(instance.inputs[name])
            if given is None or given.kind is Kind.UTILITY or not is_alike(given, node.variable):
                raise FileError(
                    f"The input “{name}” of “{instance.name}” needs a node with its states "
                    f"({node.variable.states_text}), which “{instance.inputs[name]}” is not."
                )
            variables[name] = given
        else:
            own = instance.outputs.get(name) or unused_name(f"{instance.name}.{name}", taken)
            variables[name] = replace(node.variable, name=own)
            taken.add(own)
    if len({variables[name].name for name in instance.inputs}) < len(instance.inputs):
        for node in inner.nodes:
            if len({variables[parent].name for parent in node.parents}) < len(node.parents):
                raise FileError(f"One node feeds two inputs of “{node.name}” in “{instance.name}”.")
    return variables


def _nodes(
    instance: Instance, inner: Network, variables: Mapping[str, Variable], at: Point | None
) -> list[Node]:
    """Its drawing is shrunk onto the instance's icon, and spread when it is opened."""
    xs, ys = zip(*[n.position for n in inner.nodes if n.position] or [(0.0, 0.0)], strict=True)
    left, top = min(xs), min(ys)
    scale = _ICON / max(max(xs) - left, max(ys) - top, 1.0)

    def shrunk(point: Point | None) -> Point | None:
        return (
            at and point and (at[0] + (point[0] - left) * scale, at[1] + (point[1] - top) * scale)
        )

    return [
        replace(
            node.with_cpds(image(node, variables)),
            title=node.caption,
            position=shrunk(node.position),
            group=_within(instance, node.group),
        )
        for node in inner.nodes
        if node.name not in instance.inputs
    ]
