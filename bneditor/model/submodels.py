"""How the nodes of an instance stand to those of its template.

The network is always flat: an instance is a group of ordinary nodes, with `links` from the
template's. A table is overridden exactly where it differs from the template's.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from bneditor.errors import ModelError
from bneditor.model.cpd import CPD
from bneditor.model.group import Group, is_within, lineage
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.unrolling import renamed
from bneditor.model.variable import Variable


def instance_around(network: Network, path: str) -> Group | None:
    """Find the outermost instance that the group `path` lies within. Its template rules there."""
    groups = (network.by_path.get(each) for each in lineage(path))
    return next((group for group in groups if group and group.template), None)


def instances_of(network: Network, template: str) -> list[Group]:
    """List a template's instances, but for those inside other instances."""
    linked = (group for group in network.groups if group.template == template)
    return [group for group in linked if instance_around(network, group.parent) is None]


def template_order(network: Network) -> list[str]:
    """List the templates with instances, inner ones first. Raises if one is inside itself."""
    needs: dict[str, set[str]] = {
        group.template: set() for group in network.groups if group.template
    }
    for group in (each for each in network.groups if each.template):
        for outer in needs.keys() & lineage(group.path):
            needs[outer].add(group.template)
    order: list[str] = []
    while needs:
        if not (ready := [path for path, inner in needs.items() if needs.keys().isdisjoint(inner)]):
            raise ModelError(f"The template “{next(iter(needs))}” can't lie inside itself.")
        order += ready
        needs = {path: inner for path, inner in needs.items() if path not in ready}
    return order


def inputs_of(network: Network, template: str) -> list[str]:
    """List what an instance may replace: the template's own inputs, and its parents outside it."""
    group = network.group(template)
    members = network.members[group.path]
    inside = set(members)
    above = (
        each.node_name for name in members for cpd in network[name].cpds for each in cpd.family
    )
    return list(dict.fromkeys([*group.inputs, *(name for name in above if name not in inside)]))


def own_links(network: Network, instance: Group) -> Iterator[tuple[Node, Node]]:
    """Yield each of an instance's own nodes, after the template's that it follows."""
    for name, own in instance.links.items():
        if is_within((node := network[own]).group, instance.path):
            yield network[name], node


def is_alike(first: Variable, second: Variable) -> bool:
    """Whether one can stand for the other as a parent."""
    return (first.states, first.bounds) == (second.states, second.bounds)


def image(node: Node, variables: Mapping[str, Variable]) -> tuple[CPD, ...]:
    """Return a template node's CPDs, with other variables in place of those that are named."""
    members = {each for cpd in node.cpds for each in cpd.family}
    names = {m: variables[m.node_name].lagged(m.lag) for m in members if m.node_name in variables}
    return tuple([renamed(cpd, names) for cpd in node.cpds])


def image_in(network: Network, instance: Group, node: Node) -> tuple[CPD, ...]:
    """Return the CPDs that a template's node gives its copy in an instance."""
    names = {member.node_name for cpd in node.cpds for member in cpd.family} & instance.links.keys()
    return image(node, {name: network[instance.links[name]].variable for name in names})


def original_of(network: Network, name: str) -> tuple[Group, Node] | None:
    """Find the instance that a node is in, and the template's node that it follows."""
    if instance := instance_around(network, network[name].group):
        for original, own in instance.links.items():
            if own == name:
                return instance, network[original]
    return None


def is_overridden(network: Network, name: str) -> bool:
    """Whether the node is in an instance, and has a table or formula of its own."""
    found = original_of(network, name)
    return found is not None and network[name].cpds != image_in(network, *found)


def tied_nodes(network: Network) -> list[list[str]]:
    """List the sets of nodes that share one table: a template's node, and then its copies."""
    roots: dict[str, str] = {}
    network = network.regrouped()  # It may be a part of the model, as in validation.
    for template in template_order(network):
        for instance in instances_of(network, template):
            for original, own in own_links(network, instance):
                if own.cpds == image_in(network, instance, original):
                    roots[own.name] = roots.get(original.name, original.name)
    tied: dict[str, list[str]] = {}
    for name, root in roots.items():
        tied.setdefault(root, [root]).append(name)
    return list(tied.values())


def with_shared_tables(network: Network, tied: Iterable[Sequence[str]]) -> Network:
    """Give the nodes of each set exactly the tables of its first, free of rounding."""
    nodes = []
    for first, *others in ([network[name] for name in names] for names in tied):
        for node in others:
            pairs = zip(first.cpds, node.cpds, strict=True)
            members = (each for a, b in pairs for each in zip(a.family, b.family, strict=True))
            variables = {a.node_name: network[b.node_name].variable for a, b in members}
            nodes.append(node.with_cpds(image(first, variables)))
    return network.replacing(nodes)


def without_misfits(network: Network, notices: list[str]) -> Network:
    """Detach the instances of a file that no longer have their template's nodes and arcs."""
    misfits = [group for group in network.groups if group.template and not _fits(network, group)]
    try:
        template_order(network)
    except ModelError:
        misfits = [group for group in network.groups if group.template]
    notices += [f"“{each.path}” no longer fits its template, and was detached." for each in misfits]
    return network.with_groups(each.detached() for each in misfits) if misfits else network


def _fits(network: Network, instance: Group) -> bool:
    def parents(node: Node, links: Mapping[str, str]) -> list[list[tuple[str, int]]]:
        return [[(links.get(m.node_name, m.node_name), m.lag) for m in c.family] for c in node.cpds]

    links, pairs = instance.links, list(own_links(network, instance))
    return (
        links.keys() >= set(network.members[instance.template])
        and all(is_within(original.group, instance.template) for original, _ in pairs)
        and len(pairs) == len(network.members[instance.path])
        and all(is_alike(network[a].variable, network[b].variable) for a, b in links.items())
        and all(parents(original, links) == parents(own, {}) for original, own in pairs)
    )
