"""Parts of a network as text, to paste into the same network or another.

The text is a BIF file. Parents that weren't copied go along as bare stand-ins, so that the
copies keep their tables wherever those parents exist.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from frozendict import frozendict

from bneditor.errors import ModelError
from bneditor.formats.bif.writer import write
from bneditor.formats.files import loads
from bneditor.model.annotations import Annotation
from bneditor.model.constants import rename_constant, with_named_constants
from bneditor.model.cpd import CPD
from bneditor.model.edits import drop_arc, drop_nodes
from bneditor.model.group import moved_paths
from bneditor.model.learning_record import LearningRecord
from bneditor.model.limits import require_nodes_fit
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.safeguards import require_cells_fit
from bneditor.model.sources import copied_sources
from bneditor.model.submodels import image
from bneditor.model.time_edits import stranded_arcs
from bneditor.model.variable import Variable, made_unique, unused_name

_STAND_IN = "bneditor: a parent that was not copied"


class Pasted(NamedTuple):
    network: Network
    names: tuple[str, ...]
    """Of the new nodes. New notes and frames are the last of the network's."""
    lost_parents: tuple[str, ...]
    """Parents whose arcs couldn't come along. The rows were averaged evenly over their states."""


def clip(
    network: Network, names: Collection[str], annotations: Iterable[Annotation] = ()
) -> Network:
    """Make a network of some nodes and stand-ins for their other parents, without findings.

    The groups whose nodes are all copied go along.
    """
    copied = set(network.checked_names(names))
    whole = {path for path, members in network.members.items() if copied.issuperset(members)}
    paths = _clipped_paths(network, whole)
    nodes = [replace(n, group=paths.get(n.group, "")) for n in network.nodes if n.name in copied]
    members = (member.node_name for node in nodes for cpd in node.cpds for member in cpd.family)
    outside = dict.fromkeys(name for name in members if name not in copied)
    stand_ins = [_stand_in(network[name]) for name in outside]
    record = LearningRecord().adopting(network.learning_record, copied)
    clipping = Network((*stand_ins, *nodes), annotations=tuple(annotations), learning_record=record)
    groups = tuple(group.moved(paths) for group in network.groups if group.path in whole)
    criteria = tuple(c for c in network.criteria if any(n.criterion == c.name != "" for n in nodes))
    clipping = with_named_constants(replace(clipping, groups=groups, criteria=criteria).regrouped())
    named = {n: text for n, text in network.distributions.items() if n in clipping.constants}
    return replace(clipping, distributions=frozendict(named))


def _clipped_paths(network: Network, whole: set[str]) -> dict[str, str]:
    outermost = [g for g in network.groups if g.path in whole and g.parent not in whole]
    titles = made_unique([group.title for group in outermost])
    return moved_paths(whole, {g.path: title for g, title in zip(outermost, titles, strict=True)})


def copy_nodes(network: Network, names: Collection[str]) -> str:
    """Return some nodes as text for `paste_nodes`."""
    return clipping_text(clip(network, names))


def clipping_text(clipping: Network) -> str:
    return write(clipping, with_stand_ins=False).text


def paste_nodes(network: Network, text: str) -> Pasted:
    """Add the nodes of `text`, from `copy_nodes` or any network file. Taken names get a number."""
    return paste(network, loads(text))


def copied_nodes(clipping: Network) -> list[Node]:
    """List the nodes of a clipping that are no stand-ins."""
    return [node for node in clipping.nodes if node.note != _STAND_IN]


def paste(network: Network, clipping: Network) -> Pasted:
    """As `paste_nodes`, from a network."""
    lost = tuple(
        node.name
        for node in clipping.nodes
        if node.note == _STAND_IN
        and (node.name not in network or network[node.name].variable != node.variable)
    )
    _require_formulas_whole(clipping, lost)
    kept = drop_nodes(clipping, lost)
    kept = _with_own_constants(kept, network)
    for parent, child in stranded_arcs(kept):
        kept, lost = drop_arc(kept, parent, child), tuple(dict.fromkeys((*lost, parent)))
    nodes = copied_nodes(kept)
    require_nodes_fit(len(network) + len(nodes))
    require_cells_fit(network, sum(cpd.cells for node in nodes for cpd in node.cpds))
    taken, renamed = {*network, *clipping, *network.constants}, {}
    for node in nodes:
        if node.name in network or node.name in network.constants:
            name = unused_name(node.name, taken)
            renamed[node.name] = replace(node.variable, name=name)
            taken.add(name)
    added = [_copy(node, new_id, renamed) for new_id, node in enumerate(nodes, network.next_id)]
    titles, used = {}, {*network.members, *kept.members}
    for title in (group.path for group in kept.groups if not group.parent):
        titles[title] = unused_name(title, used) if title in network.members else title
        used.add(titles[title])
    paths = moved_paths(kept.members, titles)
    added = [replace(node, group=paths[node.group]) if node.group else node for node in added]
    new_names = {name: variable.name for name, variable in renamed.items()}
    groups = (group.moved(paths).renaming(new_names) for group in kept.groups)
    annotations = network.annotations + clipping.annotations
    same = {node.name for node in nodes} - renamed.keys()
    record = network.learning_record.adopting(clipping.learning_record, same)
    known = {each.name for each in (*network.criteria, *network.used_criteria)}
    grown = replace(
        network,
        nodes=(*network.nodes, *added),
        annotations=annotations,
        learning_record=record,
        constants=network.constants | kept.constants,
        distributions=network.distributions
        | {n: text for n, text in kept.distributions.items() if n not in network.constants},
        criteria=(*network.criteria, *(c for c in clipping.criteria if c.name not in known)),
        groups=(*network.groups, *groups),
    )
    return Pasted(grown, tuple(node.name for node in added), lost)


def _require_formulas_whole(clipping: Network, lost: Collection[str]) -> None:
    for cpd in (cpd for node in clipping.nodes for cpd in node.cpds):
        if cpd.rule and cpd.is_computed and not cpd.has_table:
            for parent in (cpd.family[axis].node_name for axis in cpd.rule.used_axes(cpd.family)):
                if parent in lost:
                    raise ModelError(
                        f"The formula of “{cpd.family[-1].name}” needs “{parent}”. Copy that too."
                    )


def _with_own_constants(clipping: Network, network: Network) -> Network:
    """Number each constant whose name means something else in the network."""
    taken = {*network, *network.constants, *clipping, *clipping.constants}
    folded = {name.casefold() for name in (*network, *network.constants)}
    for name, value in clipping.constants.items():
        if name.casefold() in folded and network.constants.get(name) != value:
            clipping = rename_constant(clipping, name, unused_name(name, taken))
    return clipping


def _stand_in(node: Node) -> Node:
    cpd = CPD.blank((node.variable,))
    return Node(node.id, cpd, note=_STAND_IN, position=node.position)


def _copy(node: Node, new_id: int, names: dict[str, Variable]) -> Node:
    # A formula stays as it was typed, unless its family changes.
    pairs = zip(node.cpds, image(node, names), strict=True)
    copy = node.with_cpds([old if old.family == new.family else new for old, new in pairs])
    # The card shows the title, so that takes the name's number too.
    title = node.title and node.title + copy.name.removeprefix(node.name)
    if node.group and copy.name != node.name:
        title = node.caption  # Its group tells it from the original.
    cited = node.sources and copied_sources(node.sources, node.cpds, copy.cpds)
    return replace(copy, id=new_id, title=title, sources=cited)
