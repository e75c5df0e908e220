"""Edits that make templates, and place, connect and detach their instances."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count as counting
from itertools import islice

from frozendict import frozendict

from bneditor.editing.instances import carried, follow_template
from bneditor.errors import ModelError
from bneditor.model.group import Group, is_within, path_in
from bneditor.model.group_edits import own_nodes, update_group
from bneditor.model.limits import require_nodes_fit
from bneditor.model.network import Network
from bneditor.model.node import Point
from bneditor.model.submodels import (
    image_in,
    inputs_of,
    instance_around,
    instances_of,
    is_alike,
    original_of,
    template_order,
)
from bneditor.model.variable import Kind

_ROOM = 300.0, 240.0
"""For the last card of a row or column, and a gap."""


def make_template(
    network: Network,
    group: str,
    inputs: Iterable[str] | None = None,
    outputs: Iterable[str] | None = None,
) -> Network:
    """Make a group the template for instances, or choose a template's inputs and outputs anew.

    It stays part of the model. An instance may take another node in place of each of the `inputs`,
    by default its nodes without parents, and in place of each parent outside the group.
    """
    path = network.group(group).path
    if around := instance_around(network, path):
        raise ModelError(f"“{path}” follows the template “{around.template}”. Detach it first.")
    roots = (name for name in network.members[path] if not network[name].parents)
    chosen = own_nodes(network, path, roots if inputs is None else inputs)
    for instance in instances_of(network, path):
        for name in (each for each in network.group(path).inputs if each not in chosen):
            if not is_within(
                (feed := network[instance.links.get(name, name)]).group, instance.path
            ):
                raise ModelError(
                    f"“{name}” must stay an input: “{feed.label}” feeds it in “{instance.path}”."
                )
    network = update_group(network, path, outputs=outputs)
    return network.with_groups([replace(network.group(path), is_template=True, inputs=chosen)])


def possible_chains(network: Network, template: str) -> list[tuple[str, str]]:
    """List each input of a template with each of its outputs that could feed it."""
    outputs = [n for n in network.group(template).outputs if network[n].kind is not Kind.UTILITY]
    return [
        (name, output)
        for name in inputs_of(network, template)
        for output in outputs
        if name != output and is_alike(network[name].variable, network[output].variable)
    ]


def add_instances(
    network: Network,
    template: str,
    count: int = 1,
    chain: Mapping[str, str] | None = None,
    inputs: Mapping[str, str] | None = None,
    within: str | None = None,
) -> Network:
    """Add instances of a template, numbered on from it, beside it or `within` another group.

    `chain` maps an input to the node of the template that feeds it, from each instance to the next.
    The first is fed by the last that there is already. `inputs` maps an input to a node for all.
    """
    if not network.group(template).is_template:
        network = make_template(network, template)
    source, chain, inputs = network.group(template), chain or {}, inputs or {}
    if count < 1:
        raise ModelError(f"The number of instances must be 1 or more, not {count}.")
    require_nodes_fit(len(network) + count * len(network.members[source.path]))
    _require_inputs(network, source, [*chain, *inputs])
    own_nodes(network, source.path, chain.values())
    parent = source.parent if within is None else within and network.group(within).path
    if around := instance_around(network, parent):
        raise ModelError(f"“{parent}” follows “{around.template}”. Add the instance there.")
    siblings = [g for g in network.groups if g.template == source.path and g.parent == parent]
    stem = re.sub(r" \d+$", "", source.title)
    paths = (path_in(parent, f"{stem} {number}") for number in counting(2))
    free = list(islice((path for path in paths if path not in network.members), count))
    given = {name: network[node].name for name, node in inputs.items()}
    new = [Group(path, folded=source.folded, template=source.path) for path in free]
    template_order(network.with_groups(new))
    shifts = _shifts(network, source, free)
    # An instance can be fed only by nodes that exist, so all are placed before they are chained.
    new = [replace(group, colour=source.colour, links=frozendict(given)) for group in new]
    placed = follow_template(network, network, source.path, new, shifts)
    feeding, chained = siblings[-1].links if siblings else {}, []
    for group in map(placed.group, free) if chain else ():
        fed = {name: feeding.get(output, output) for name, output in chain.items()}
        chained.append(replace(group, links=frozendict({**group.links, **fed})))
        feeding = chained[-1].links
    return carried(network, follow_template(placed, placed, source.path, chained))


def bind_input(network: Network, instance: str, name: str, node: str | None) -> Network:
    """Feed an instance's input `name` from `node`. With None it is as in the template again."""
    group = _instance(network, instance)
    _require_inputs(network, network.group(group.template), [name])
    links = dict(group.links)
    if node is not None:
        if is_within(network[node].group, group.path):
            raise ModelError(f"“{node}” is in “{group.path}”, and so can't be its input.")
        links[name] = node
    elif name in links and not is_within(network[links[name]].group, group.path):
        del links[name]
    return carried(network, network.with_groups([replace(group, links=frozendict(links))]))


def detach_instance(network: Network, instance: str) -> Network:
    """Make an instance a plain group, which no longer follows its template."""
    return network.with_groups([_instance(network, instance).detached()])


def revert_override(network: Network, name: str) -> Network:
    """Give a node of an instance its template's table again."""
    if (found := original_of(network, name)) is None:
        raise ModelError(f"“{name}” is in no instance, so it overrides nothing.")
    return carried(network, network.replacing([network[name].with_cpds(image_in(network, *found))]))


def _instance(network: Network, name: str) -> Group:
    group = network.group(name)
    if (around := instance_around(network, group.path)) is None:
        raise ModelError(f"“{group.path}” is no instance of a template.")
    if around is not group:
        raise ModelError(f"“{group.path}” is part of “{around.path}”. Detach that first.")
    return group


def _require_inputs(network: Network, template: Group, names: Iterable[str]) -> None:
    known = inputs_of(network, template.path)
    for name in names:
        if name not in known:
            listed = f"Its inputs are {', '.join(known)}." if known else "It has none."
            raise ModelError(f"“{name}” is no input of “{template.path}”. {listed}")


def _shifts(network: Network, template: Group, paths: list[str]) -> dict[str, Point]:
    """Lay copies of the template's box in rows, from the template on, where no node lies."""
    points = [at for name in network.members[template.path] if (at := network[name].position)]
    if not points:
        return {}
    xs, ys = zip(*points, strict=True)
    width, height = max(xs) - min(xs) + _ROOM[0], max(ys) - min(ys) + _ROOM[1]
    taken = {
        ((at[0] + dx - min(xs)) // width, (at[1] + dy - min(ys)) // height)
        for node in network.nodes
        if (at := node.position)
        for dx, dy in ((1, 1), (_ROOM[0] * 0.7, _ROOM[1] * 0.6))
    }
    total = len(paths) + 1 + sum(group.template == template.path for group in network.groups)
    columns = max(math.ceil(math.sqrt(total)), 3)
    cells = ((index % columns, index // columns) for index in counting())
    free = (cell for cell in cells if cell not in taken)
    return {path: (x * width, y * height) for path, (x, y) in zip(paths, free, strict=False)}
