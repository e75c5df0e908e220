"""Deleting, and the edits that rework tables. Those need beliefs, and run in the background."""

from functools import partial

from bneditor.drawing.alignment import without_annotations
from bneditor.drawing.network_geometry import Arc
from bneditor.drawing.shapes import Box
from bneditor.editing.node_merge import merge_nodes
from bneditor.editing.removal import remove_arc, remove_nodes
from bneditor.editing.reversal import absorb_node, reverse_arc
from bneditor.editing.sources import set_source
from bneditor.errors import ModelError
from bneditor.job import Job
from bneditor.model.edits import drop_nodes
from bneditor.model.network import Network
from bneditor.model.sources import Subject
from bneditor.ui.canvas.actions.base import Actions
from bneditor.ui.commands import Command


class Restructuring(Actions):
    def commands(self) -> list[Command]:
        change = partial(self.command, "Node:structure")
        of_arc = partial(self.command, "Node/Arc:structure")
        return [
            self.command(
                "Edit:delete",
                "Delete",
                self.delete,
                "Del",
                "Backspace",
                icon="trash",
                when=lambda: self.has_things() or self._has_arc(),
                needs="a selection",
            ),
            self.command(
                "Edit:select", "Select an arc…", self._ask_arc, "E", when=self.has_one_node
            ),
            of_arc(
                "Reverse arc",
                self._reverse,
                "Shift+R",
                icon="swap",
                when=self._has_plain_arc,
                needs="a selected ordinary arc",
            ),
            of_arc(
                "Remove arc, keeping one state's rows…",
                self._ask_kept,
                when=self._has_arc,
                needs="a selected arc",
            ),
            of_arc(
                "Set source of arc…",
                self._ask_source,
                icon="quotes",
                when=self._has_arc,
                needs="a selected arc",
            ),
            change("Absorb", self._absorb, icon="arrows-in-simple", when=self.has_nodes),
            change(
                "Merge nodes",
                self._merge,
                icon="git-merge",
                when=partial(self.has_nodes, 2),
                needs="two selected nodes",
            ),
        ]

    def delete(self, label: str = "Delete") -> None:
        if self.model.arc is not None:
            self._remove_arc(self.model.arc, None)
            return
        network, names = self.session.network, self.names
        annotations = [network.annotations[index] for index in self.model.annotations]

        def remove(network: Network, job: Job) -> Network:
            left = remove_nodes(network, names, job=job, notify=self.noticed.emit)
            return without_annotations(left, annotations)

        children = {child for name in names for child in network.children[name]}
        children |= {child for parent, child, _ in network.temporal_arcs if parent in names}
        if children.difference(names):
            self.session.edit_in_background(label, remove)
        else:
            self.session.edit(
                label, lambda n: without_annotations(drop_nodes(n, names), annotations)
            )

    def _has_arc(self) -> bool:
        return self.model.arc is not None

    def _has_plain_arc(self) -> bool:
        return len(self.model.arc or ()) == 2

    def _ask_arc(self) -> None:
        network, node = self.session.network, self.node
        arcs: dict[str, Arc] = {
            f"from {name}": (network[name].id, node.id) for name in node.parents
        }
        arcs |= {f"to {name}": (node.id, network[name].id) for name in network.children[node.name]}
        for parent, child, lag in network.temporal_arcs:
            if node.name in (parent, child):
                words = f"from {network[parent].variable.lagged(lag).name} to {child}"
                arcs[words] = network[parent].id, network[child].id, lag

        def accept(text: str) -> None:
            if text not in arcs:
                raise ModelError(f"“{node.name}” has no arc that matches “{text}”.")
            self.model.select(arc=arcs[text])

        self.prompt.choice(self.header_of(node), "Which arc?", list(arcs), accept)

    def _ask_kept(self) -> None:
        assert self.model.arc is not None
        arc = self.model.arc
        parent = self.model.node(arc[0])

        def accept(state: str) -> None:
            parent.variable.index(state)
            self._remove_arc(arc, state)

        self.prompt.choice(self.header_of(parent), "Keep which rows?", parent.states, accept)

    def _ask_source(self) -> None:
        arc = self.model.arc
        assert arc is not None
        parent, child = map(self.model.node, arc[:2])
        member = parent.variable.lagged(sum(arc[2:])).name

        def accept(text: str) -> None:
            edited = set_source(self.session.network, child.name, text, parent=member)
            self.session.edit("Set source", lambda _: edited)

        text, box = child.sources.get(Subject(parent=member), ""), self.header_of(child).grown(60)
        box = Box(box.x, box.centre[1], box.width, 0)
        self.prompt.line(box, f"Source of the arc from {member}", text, accept)

    def _remove_arc(self, arc: Arc, keep: str | None) -> None:
        (parent, child), lag = self.model.names(arc[:2]), sum(arc[2:])
        self.session.edit_in_background(
            "Remove arc",
            lambda net, job: remove_arc(
                net, parent, child, keep, job=job, notify=self.noticed.emit, lag=lag
            ),
        )

    def _reverse(self) -> None:
        assert self.model.arc is not None
        parent, child = self.model.names(self.model.arc)
        change = "Reverse arc"
        self.session.edit_in_background(change, lambda n, job: reverse_arc(n, parent, child, job))

    def _absorb(self) -> None:
        names = self.names

        def absorb(network: Network, job: Job) -> Network:
            for name in names:
                network = absorb_node(network, name, job)
            return network

        self.session.edit_in_background("Absorb", absorb)

    def _merge(self) -> None:
        names = self.names
        self.session.edit_in_background(
            "Merge nodes",
            lambda net, job: merge_nodes(net, names, job=job, notify=self.noticed.emit),
        )
