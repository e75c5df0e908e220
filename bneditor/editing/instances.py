"""Carrying an edit of a template over to its instances."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from frozendict import frozendict

from bneditor.editing.removal import remove_nodes
from bneditor.errors import ModelError
from bneditor.formats.fields import DEFAULTS, NODE_FIELDS
from bneditor.model.cpd import CPD
from bneditor.model.edits import replace_variables, require_timely
from bneditor.model.family_changes import ParentAdded, ParentRemoved, ParentsReordered, Sources
from bneditor.model.graph import cycles
from bneditor.model.group import Group, is_within, rerooted
from bneditor.model.limits import require_nodes_fit
from bneditor.model.network import Network
from bneditor.model.node import Node, Point
from bneditor.model.safeguards import require_cells_fit
from bneditor.model.submodels import (
    image,
    image_in,
    inputs_of,
    instances_of,
    is_alike,
    own_links,
    template_order,
)
from bneditor.model.unrolling import renamed
from bneditor.model.variable import Kind, Variable, unused_name

_OWN = {"title", "group", "causal_role", "had_no_column", "duplicate_names", "sources", "comments"}
_DETAILS = [field.name for field in NODE_FIELDS if field.name not in _OWN]
"""The fields in which an instance follows its template."""


def carried(before: Network, after: Network) -> Network:
    """Complete an edit, so that every instance follows what it did to their templates.

    A table that was edited in an instance is overridden from then on. Raises `ModelError` if the
    edit changed an instance's nodes, states or arcs, or leaves an input that doesn't match.
    """
    if not any(group.template for group in after.groups):
        return after
    if before.nodes is after.nodes and _unfolded(before) == _unfolded(after):
        return after
    network, variables = after, None
    # An instance that loses a node or gets new states may feed one that was already seen to.
    while variables != (variables := [node.variable for node in network.nodes]):
        for template in template_order(network):
            network = follow_template(before, network, template, instances_of(network, template))
    if network.nodes is not after.nodes and (loops := cycles(network)) and not cycles(before):
        raise ModelError(f"That would close a cycle: {' → '.join([*loops[0], loops[0][0]])}.")
    return network


def follow_template(
    before: Network,
    network: Network,
    template: str,
    instances: Sequence[Group],
    shifts: Mapping[str, Point] = frozendict(),
) -> Network:
    """Bring some instances in line with their template. New ones get nodes, moved by `shifts`."""
    if not instances:
        return network
    network = _with_variables(before, network.with_groups(instances), template, instances)
    update = _Update(before, network, template)
    for instance in instances:
        update.follow(network.by_path[instance.path], shifts.get(instance.path))
    return update.result()


def _unfolded(network: Network) -> list[Group]:
    return [replace(group, folded=False) for group in network.groups]


def _name_in(instance: Group, name: str) -> str:
    return f"{instance.title}.{name}"


def _with_variables(
    before: Network, network: Network, template: str, instances: Sequence[Group]
) -> Network:
    """Give the instances' nodes the new names, states and kinds of the template's."""
    network = _with_chained_states(before, network, instances)
    changes, taken = {}, {*network, *network.constants}
    for original in map(network.__getitem__, network.members[template]):
        old = before.by_id.get(original.id)
        if old is None or old.variable == original.variable:
            continue
        for instance in instances:
            own = network.get(instance.links.get(original.name, ""))
            if own is None or not is_within(own.group, instance.path):
                continue
            name = own.name
            if old.name != original.name and name.endswith(f".{old.name}"):
                name = unused_name(name.removesuffix(old.name) + original.name, taken)
                taken.add(name)
            if (variable := replace(original.variable, name=name)) != own.variable:
                changes[own.name] = variable, _sources(own.variable, variable)
    return replace_variables(network, changes) if changes else network


def _with_chained_states(before: Network, network: Network, instances: Sequence[Group]) -> Network:
    """An output and the input that it feeds in a chain can only change their states together."""
    originals = {own.name: each for i in instances for each, own in own_links(network, i)}
    chains = {
        (name, originals[own].name if own in originals else own)
        for instance in instances
        for name, own in instance.links.items()
        if not is_within(network[own].group, instance.path)
        and (own in originals or is_within(network[own].group, instance.template))
    }
    for pair in sorted(chains) * 2:
        for edited, other in ((network[a], network[b]) for a, b in (pair, pair[::-1])):
            was, other_was = before.by_id.get(edited.id), before.by_id.get(other.id)
            new, old = edited.variable, other.variable
            if was and other_was and is_alike(old, was.variable) and not is_alike(old, new):
                variable = replace(old, states=new.states, bounds=new.bounds)
                network = replace_variables(network, {old.name: (variable, _sources(old, new))})
    return network


def _sources(old: Variable, new: Variable) -> Sources:
    """Tell from their names which states were kept, renamed, merged, added or removed."""
    gone = [index for index, state in enumerate(old.states) if state not in new.states]
    come = [state for state in new.states if state not in old.states]
    heirs: dict[str, tuple[int, ...]] = {
        state: (index,) for state, index in zip(come, gone, strict=False)
    }
    heirs |= {come[0]: tuple(gone)} if len(come) == 1 else {}
    return tuple(
        (old.states.index(state),) if state in old.states else heirs.get(state, ())
        for state in new.states
    )


class _Update:
    """Collects what changes in the instances of one template, to make one new network of it."""

    def __init__(self, before: Network, network: Network, template: str) -> None:
        self._before, self._network, self._template = before, network, network.by_path[template]
        self._originals = [network[name] for name in network.members[template]]
        self._inputs = inputs_of(network, template)
        self._details = {
            node.name: {d: value for d in _DETAILS if (value := getattr(node, d)) != DEFAULTS[d]}
            for node in self._originals
        }
        self._inner = [g for g in network.groups if g.parent and is_within(g.parent, template)]
        self._taken = {*network, *network.constants}
        self._leaving = {
            name
            for instance in instances_of(network, template)
            for name in set(network.members.get(instance.path, ()))
            - {instance.links.get(each.name) for each in self._originals}
        }
        self._changed: list[Node] = []
        self._added: list[Node] = []
        self._dropped: list[str] = []
        self._groups: list[Group] = []

    def follow(self, instance: Group, shift: Point | None) -> None:
        network, old = self._network, self._before.by_path.get(instance.path)
        wanted = {*network.members[self._template.path], *self._inputs}
        links = {a: b for a, b in instance.links.items() if a in wanted and b not in self._leaving}
        variables = {a: network[b].variable for a, b in links.items()}
        own = {each.name: node for each, node in own_links(network, instance) if each.name in links}
        self._drop_others(instance, old, {node.name for node in own.values()})
        new = [each for each in self._originals if each.name not in variables]
        for original in new:
            if old and original.name in old.links and original.name in self._before:
                was = self._before[old.links[original.name]]
                if is_within(was.group, old.path) and was.id not in network.by_id:
                    raise self._refusal(instance)
            name = unused_name(_name_in(instance, original.name), self._taken)
            self._taken.add(name)
            variables[original.name] = replace(original.variable, name=name)
        for name in variables.keys() - own.keys() - {each.name for each in new}:
            self._require_input(instance, old, name, variables[name])
        links = {name: variable.name for name, variable in variables.items()}
        is_rewired = old is None or old.links != links
        for original in self._originals:
            if node := own.get(original.name):
                self._follow_node(instance, original, node, variables, is_rewired)
        if new:
            require_nodes_fit(len(network) + len(self._added) + len(new))
            shift = shift or self._shift(own)
            for original in new:
                self._added.append(self._copy(instance, original, variables, shift))
        self._groups += self._groups_of(replace(instance, links=frozendict(links)))

    def result(self) -> Network:
        network = self._network
        if all(network.by_path.get(group.path) == group for group in self._groups) and not (
            self._changed or self._added or self._dropped
        ):
            return network
        require_cells_fit(network, sum(cpd.cells for node in self._added for cpd in node.cpds))
        if self._changed:
            network = network.replacing(self._changed)
        if self._added:
            network = replace(network, nodes=(*network.nodes, *self._added))
        network = network.with_groups(self._groups).regrouped()
        if self._dropped:
            network = remove_nodes(network, self._dropped, notify=lambda _: None)
        return network

    def _refusal(self, instance: Group) -> ModelError:
        return ModelError(
            f"“{instance.path}” takes its nodes, states and arcs from “{instance.template}”. "
            "Change them there, or detach it."
        )

    def _drop_others(self, instance: Group, old: Group | None, kept: set[str]) -> None:
        """Drop the nodes whose original has left the template, or that an input now replaces."""
        for name in set(self._network.members.get(instance.path, ())) - kept:
            was = self._before.by_id.get(self._network[name].id)
            if old is None or was is None or not is_within(was.group, old.path):
                raise self._refusal(instance)
            self._dropped.append(name)

    def _require_input(
        self, instance: Group, old: Group | None, name: str, given: Variable
    ) -> None:
        wanted = self._network[name].variable
        was_own = old and given.name in self._before.members[old.path]
        if was_own and name not in self._inputs:
            raise self._refusal(instance)
        if given.kind is Kind.UTILITY or not is_alike(wanted, given):
            has, needs = ("a number" if v.is_quantity else v.states_text for v in (given, wanted))
            raise ModelError(
                f"“{given.name}” ({has}) doesn't match the input “{name}” ({needs}) "
                f"of “{instance.path}”."
            )

    def _follow_node(
        self,
        instance: Group,
        original: Node,
        node: Node,
        variables: Mapping[str, Variable],
        is_rewired: bool,
    ) -> None:
        old, was = self._before.by_id.get(original.id), self._before.by_id.get(node.id)
        if is_rewired and not node.later:
            wanted = tuple([variables[p].name if p in variables else p for p in original.parents])
            is_rewired = wanted != node.parents
        if old is original and was is node and not is_rewired:
            return
        if replace(original.variable, name=node.name) != node.variable:
            raise self._refusal(instance)
        if node.kind is Kind.UTILITY and not set(self._network.children[node.name]) <= set(
            self._network.members[instance.path]
        ):
            raise ModelError(f"No arc can leave a utility, as one would leave “{node.name}”.")
        group = rerooted(original.group, self._template.path, instance.path)
        if group != node.group and old and old.group == original.group and was is not node:
            raise self._refusal(instance)
        changed = node.with_cpds(self._tables(instance, original, node, variables))
        changed = replace(changed, group=group)
        if old is not None:
            # What an instance has made its own, such as a note, stays.
            kept = (each for each in _DETAILS if getattr(node, each) == getattr(old, each))
            title = original.caption if node.title == old.caption else node.title
            details = {d: new for d in kept if (new := getattr(original, d)) != getattr(old, d)}
            changed = changed.updated(title=title, **details)
        if changed != node:
            self._changed.append(changed)

    def _tables(
        self, instance: Group, original: Node, node: Node, variables: Mapping[str, Variable]
    ) -> tuple[CPD, ...]:
        before, wanted = self._before, self._image(instance, original, variables)
        old, was = before.by_id.get(original.id), before.by_id.get(node.id)
        fits = _families(wanted) == _families(node.cpds)
        linked = before.by_path.get(instance.path)
        if old is None or was is None or linked is None or not linked.template:
            return node.cpds if fits else wanted
        if old.kind is not original.kind:
            return wanted  # An override's numbers would mean something else.
        is_edited = old.cpds != original.cpds
        is_rebound = any(
            linked.links.get(m.node_name) != (v.name if (v := variables.get(m.node_name)) else None)
            for cpd in original.cpds
            for m in cpd.family
        )
        if not is_edited and not is_rebound:
            if not fits:
                raise self._refusal(instance)
            return node.cpds
        if fits and _families(was.cpds) == _families(node.cpds) and was.cpds != node.cpds:
            return node.cpds  # One edit gave both their own numbers.
        if was.cpds == image_in(before, linked, old):
            return wanted
        if fits:
            return node.cpds
        if len(wanted) != len(node.cpds):
            raise ModelError(
                f"The overridden table of “{node.label}” can't follow. Revert it first."
            )
        heirs = {
            before[own].name: variables.get(now.name, now.variable)
            for name, own in {**{each: each for each in old.parents}, **linked.links}.items()
            if (now := self._network.by_id.get(before[name].id))
        }
        return tuple(map(_refitted, node.cpds, wanted, [heirs] * len(wanted)))

    def _image(
        self, instance: Group, original: Node, variables: Mapping[str, Variable]
    ) -> tuple[CPD, ...]:
        for cpd in original.cpds:
            names = [(variables.get(m.node_name, m).node_name, m.lag) for m in cpd.family]
            if twice := [name for name, lag in names if names.count((name, lag)) > 1]:
                raise ModelError(f"“{twice[0]}” can't be two inputs of “{instance.path}” at once.")
        cpds = image(original, variables)
        for parent in cpds[0].family[:-1]:
            require_timely(parent, cpds[0].family[-1], has_loop=len(cpds) > 1)
        return cpds

    def _shift(self, own: Mapping[str, Node]) -> Point:
        for name, node in own.items():
            if node.position and (start := self._network[name].position):
                return node.position[0] - start[0], node.position[1] - start[1]
        return 0.0, 0.0

    def _copy(
        self, instance: Group, original: Node, variables: Mapping[str, Variable], shift: Point
    ) -> Node:
        cpd, *later = self._image(instance, original, variables)
        at = original.position
        return Node(
            max(self._network.next_id, self._before.next_id) + len(self._added),
            cpd,
            original.caption,
            position=at and (at[0] + shift[0], at[1] + shift[1]),
            later=tuple(later),
            group=rerooted(original.group, self._template.path, instance.path),
        ).updated(**self._details[original.name])

    def _groups_of(self, instance: Group) -> Iterator[Group]:
        """The instance and its inner groups, with the outputs and links that the template has."""
        network, links, template = self._network, instance.links, self._template
        yield replace(instance, outputs=tuple([links[name] for name in template.outputs]))
        for inner in self._inner:
            path = rerooted(inner.path, template.path, instance.path)
            copy = replace(
                network.by_path.get(path) or Group(path, folded=inner.folded, colour=inner.colour),
                outputs=tuple([links[name] for name in inner.outputs]),
            ).detached()
            if source := inner.template or (inner.path if inner.is_template else ""):
                names = (*network.members[source], *inputs_of(network, source))
                pairs = ((name, inner.links.get(name, name)) for name in names)
                composed = {a: links.get(b, b) for a, b in pairs if links.get(b, b) != a}
                copy = replace(copy, template=source, links=frozendict(composed))
            yield copy


def _families(cpds: Sequence[CPD]) -> list[tuple[Variable, ...]]:
    return [cpd.family for cpd in cpds]


def _refitted(cpd: CPD, wanted: CPD, heirs: Mapping[str, Variable]) -> CPD:
    """Give an overridden table the template's parents. `heirs` replace its own, by name."""
    swaps = {m: heirs[m.node_name].lagged(m.lag) for m in cpd.family if m.node_name in heirs}
    swaps = {old: new for old, new in swaps.items() if is_alike(old, new) and new in wanted.family}
    cpd = renamed(cpd, swaps)
    for axis in reversed(range(len(cpd.family) - 1)):
        if cpd.family[axis] not in wanted.family:
            cpd = cpd.after(ParentRemoved(axis))
    for parent in wanted.family[:-1]:
        if parent not in cpd.family:
            cpd = cpd.after(ParentAdded(parent))
    return cpd.after(ParentsReordered(tuple(map(cpd.family.index, wanted.family[:-1]))))
