"""Edits to groups. A group is named by its path or, if no other has it, by its title."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from bneditor.errors import ModelError
from bneditor.model.annotations import Annotation, AnnotationKind
from bneditor.model.edits import update_nodes
from bneditor.model.group import Group, common_path, is_within, moved_paths, path_in
from bneditor.model.network import Network
from bneditor.model.node import checked_field
from bneditor.model.variable import unused_name


def add_group(
    network: Network, title: str, names: Iterable[str], outputs: Iterable[str] | None = None
) -> Network:
    """Put nodes into a new group, which becomes the last of `network.groups`.

    It lies in the innermost group that holds them all, and groups that are wholly among them nest
    in it. The `outputs` are by default the nodes with a child outside, or else those with none.
    """
    chosen = set(network.checked_names(names))
    if not chosen:
        raise ModelError("A group needs at least one node.")
    parent = common_path(network[name].group for name in chosen)
    if parent and len(network.members[parent]) == len(chosen):
        parent = network.group(parent).parent
    whole = {path for path, members in network.members.items() if chosen.issuperset(members)}
    path = path_in(parent, title)
    if path not in whole:
        _require_free(network, path)
    moves: dict[str, str] = {}
    for inner in (g for g in network.groups if g.path in whole and g.parent not in whole):
        moves[inner.path] = unused_name(path_in(path, inner.title), set(moves.values()))
    loose = [network[name] for name in chosen if network[name].group not in whole]
    grouped = _moved(network, moves).replacing(replace(node, group=path) for node in loose)
    grouped = grouped.regrouped()
    others = [group for group in grouped.groups if group.path != path]
    grouped = replace(grouped, groups=(*others, Group(path)))
    return update_group(
        grouped, path, outputs=natural_outputs(grouped, path) if outputs is None else outputs
    )


def group_frame(network: Network, frame: Annotation) -> Network:
    """Replace a frame with a group of the nodes whose top left corners lie in it."""
    if frame not in network.annotations or frame.kind is not AnnotationKind.FRAME:
        raise ModelError("Only one of the network's frames can become a group.")
    (left, top), (width, height) = frame.position, frame.size
    names = [
        node.name
        for node in network.nodes
        if (at := node.position) and left <= at[0] <= left + width and top <= at[1] <= top + height
    ]
    title = path_in("", frame.text.strip("/ \n\t") or "Group")
    grouped = add_group(network, unused_name(title, {g.title for g in network.groups}), names)
    rest = list(network.annotations)
    rest.remove(frame)
    coloured = update_group(grouped, grouped.groups[-1].path, colour=frame.colour)
    return replace(coloured, annotations=tuple(rest))


def ungroup(network: Network, group: str) -> Network:
    """Remove a group. Its nodes and inner groups stay, one level further out."""
    gone = network.group(group)
    rest = replace(network, groups=tuple(each for each in network.groups if each is not gone))
    taken, moves = set(network.members) - {gone.path}, {}
    for inner in (each for each in network.groups if each.parent == gone.path):
        moves[inner.path] = unused_name(path_in(gone.parent, inner.title), taken)
        taken.add(moves[inner.path])
    freed = rest.with_groups(g.detached() for g in rest.groups if g.template == gone.path)
    return _moved(freed, {gone.path: gone.parent} | moves).regrouped()


def rename_group(network: Network, group: str, title: str) -> Network:
    """Give a group another title. Its nodes keep their names."""
    old = network.group(group)
    if (path := path_in(old.parent, title)) == old.path:
        return network
    _require_free(network, path)
    return _moved(network, {old.path: path})


def update_group(
    network: Network,
    group: str,
    *,
    folded: bool | None = None,
    outputs: Iterable[str] | None = None,
    colour: str | None = None,
) -> Network:
    """Fold or unfold a group, choose the nodes that its card shows, or colour it as #rrggbb."""
    new = network.group(group)
    if folded is not None:
        new = replace(new, folded=bool(folded))
    if colour is not None:
        new = replace(new, colour=checked_field("colour", colour, f"“{new.path}”"))
    if outputs is not None:
        new = replace(new, outputs=own_nodes(network, new.path, outputs))
    return network.with_groups([new])


def fold_groups(network: Network, groups: Iterable[str], folded: bool = True) -> Network:
    """Fold or unfold several groups at once."""
    return network.with_groups(replace(network.group(each), folded=folded) for each in groups)


def move_to_group(network: Network, names: Iterable[str], group: str = "") -> Network:
    """Move nodes into a group or, with none, out of all groups. A group that is left empty goes."""
    path = network.group(group).path if group else ""
    return update_nodes(network, names, group=path)


def own_nodes(network: Network, path: str, names: Iterable[str]) -> tuple[str, ...]:
    """Return the names, each once. Raises `ModelError` unless all are in the group."""
    chosen = tuple(dict.fromkeys(network.checked_names(names)))
    for name in chosen:
        if not is_within(network[name].group, path):
            raise ModelError(f"“{name}” is not in the group “{path}”.")
    return chosen


def natural_outputs(network: Network, path: str) -> tuple[str, ...]:
    """Choose a few nodes with a child outside the group, or else with none."""
    members, children = network.members[path], network.children
    inside = set(members)
    feeding = [name for name in members if not inside.issuperset(children[name])]
    return tuple(feeding or [name for name in members if not children[name]])[:3]


def _moved(network: Network, moves: Mapping[str, str]) -> Network:
    paths = moved_paths(network.members, moves)
    nodes = (replace(n, group=paths[n.group]) for n in network.nodes if n.group in paths)
    return replace(network.replacing(nodes), groups=tuple(g.moved(paths) for g in network.groups))


def _require_free(network: Network, path: str) -> None:
    if path in network.members:
        raise ModelError(f"There is already a group “{path}”.")
