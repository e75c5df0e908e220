"""Adding and naming nodes, arcs, notes and frames."""

from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Slot
from PySide6.QtGui import QGuiApplication

from bneditor.drawing import annotations
from bneditor.drawing.alignment import with_annotation
from bneditor.drawing.annotations import TITLE_BAND, USUAL_SIZES, annotation_box
from bneditor.drawing.cards import USUAL_SIZE, snapped
from bneditor.drawing.layout import position_among
from bneditor.drawing.shapes import Box
from bneditor.editing.quantities import add_quantity, make_quantity
from bneditor.editing.tables.default_rules import first_formula
from bneditor.errors import ModelError
from bneditor.model.annotations import Annotation, AnnotationKind
from bneditor.model.decision_edits import set_kind
from bneditor.model.edits import add_arc, add_node, rename_node, set_table, update_nodes
from bneditor.model.graph import with_ancestors
from bneditor.model.network import Network
from bneditor.model.node import Node, Point
from bneditor.model.presets import DECISION, PRESETS, QUANTITY, UTILITY, Preset
from bneditor.model.variable import Kind, unused_name
from bneditor.ui.canvas.actions.base import Actions
from bneditor.ui.canvas.tools import PaletteItem
from bneditor.ui.commands import Command


class Building(Actions):
    def commands(self) -> list[Command]:
        add, link = partial(self.command, "Add:add"), partial(self.command, "Add:link")
        return [
            add("New node", partial(self.add, PRESETS[0]), "N", icon="plus-circle"),
            add("New quantity", partial(self.add, QUANTITY), "Q", icon="chart-line"),
            add("New decision", partial(self.add, DECISION), "Shift+D", icon="square"),
            add("New utility", self.add_utility, "U", icon="hexagon"),
            add("New note", partial(self.add, AnnotationKind.NOTE), "T", icon="note"),
            add("New frame", self.add_frame, "G", icon="frame-corners"),
            link("New child", self.add_child, "C", icon="arrow-circle-down", when=self.has_nodes),
            link("New parent", self.add_parent, "P", icon="arrow-circle-up", when=self.has_nodes),
            link("Link to…", self.link, "L", icon="arrow-up-right", when=self.has_nodes),
            self.command(
                "Node:link",
                "Rename",
                self.rename,
                "F2",
                "Return",
                icon="pencil-simple",
                when=lambda: self.has_one_node() or len(self.model.annotations) == 1,
                needs="one selected node, note or frame",
            ),
            *(
                self.command(
                    "Node/Kind of node:link",
                    kind.capitalize(),
                    partial(self._change_kind, kind),
                    when=self.has_one_node,
                    checked=partial(self._is, kind),
                )
                for kind in Kind
            ),
            self.command(
                "Node/Kind of node:link",
                "Quantity",
                lambda: self.session.edit(
                    "Make a quantity", partial(make_quantity, name=self.node.name)
                ),
                when=self.has_one_node,
                checked=lambda: self.has_one_node() and self.node.variable.is_quantity,
            ),
        ]

    def add(self, piece: PaletteItem, at: Point | None = None) -> None:
        """With its middle at `at`, or else in a free place beside the selection or in sight."""
        width, height = USUAL_SIZE if isinstance(piece, Preset) else USUAL_SIZES[piece]
        x, y = at or self.view.area.centre
        box = Box(snapped(x - width / 2), snapped(y - height / 2), width, height)
        if at is None:
            if self.has_one_node():
                beside = self.model.geometry.box_of(self.node.id)
                box = box._replace(x=beside.right + 48, y=beside.y)
            box = Box(*self.model.geometry.cards.free_position(box), width, height)
        if isinstance(piece, Preset):
            self.add_node((box.x, box.y), piece)
        else:
            self._add_annotation(piece, box)

    def add_node(
        self,
        position: Point,
        preset: Preset = PRESETS[0],
        parents: tuple[str, ...] = (),
        children: tuple[str, ...] = (),
    ) -> None:
        if not set(parents).isdisjoint(self.session.network.utilities):
            preset = UTILITY
        wanted = "Node" if preset in PRESETS else preset.title
        name, step = unused_name(wanted, self.session.network), object()
        (x, y), geometry = position, self.model.geometry
        middle = Box(x, y, *USUAL_SIZE).centre
        (dx, dy), group = geometry.shown.shift_near(middle), geometry.group_around(middle)
        where: dict[str, Any] = {"position": (x - dx, y - dy), "group": group}

        def grow(network: Network) -> Network:
            if preset is QUANTITY:
                network = add_quantity(network, name, "0", parents, **where)
            else:
                details: dict[str, Any] = {"bounds": preset.bounds, "kind": preset.kind}
                network = add_node(network, name, preset.states, parents, **where, **details)
            # A table has no rows for a quantity or a utility, so a child starts with a formula.
            is_part = not set(parents).isdisjoint(network.utilities)
            if is_part or any(each.is_quantity for each in network[name].cpd.family):
                network = set_table(network, name, first_formula(network[name].cpd))
            for child in children:
                network = add_arc(network, name, child)
            return network

        if self.session.edit("Add node", grow, step):
            self.model.select([self.session.network[name].id])
            self._ask_name(self.node, "Add node", step)

    def add_child(self) -> None:
        """That of quantities alone is a quantity."""
        numeric = all(node.variable.is_quantity for node in self.session.selected)
        preset = QUANTITY if numeric else PRESETS[0]
        self.add_node(self._place_for(child=True), preset, tuple(self.names))

    def add_utility(self) -> None:
        """It depends on the selected nodes. Utilities count only where several are selected."""
        parents = tuple(name for name in self.names if name not in self.session.network.utilities)
        if parents := parents or tuple(self.names) * (len(self.names) > 1):
            self.add_node(self._place_for(child=True), UTILITY, parents)
        else:
            self.add(UTILITY)

    def add_parent(self) -> None:
        self.add_node(self._place_for(child=False), children=tuple(self.names))

    @Slot(bool)
    def add_relative(self, child: bool) -> None:
        (self.add_child if child else self.add_parent)()

    def add_frame(self) -> None:
        if self.has_things():
            box = annotations.framing([self.model.selection_box()])
            self._add_annotation(AnnotationKind.FRAME, box)
        else:
            self.add(AnnotationKind.FRAME)

    def link(self) -> None:
        """Ask for a node, and draw an arc to it from each selected one."""
        network, parents = self.session.network, self.names
        barred = with_ancestors(network, parents)
        free = [n.name for n in network.nodes if n.name not in barred and {*parents} - {*n.parents}]

        def accept(child: str) -> None:
            linked = self.session.network
            for parent in [p for p in parents if p not in linked[child].parents] or parents:
                linked = add_arc(linked, parent, child)
            self.session.edit("Add arc", lambda _: linked)

        self.prompt.choice(self.header_of(self.node), "Link to which node?", free, accept)

    def rename(self) -> None:
        if self.has_one_node():
            self._ask_name(self.node, "Rename")
        else:
            self._ask_text(min(self.model.annotations), "Edit text")

    def _is(self, kind: Kind) -> bool:
        return self.has_one_node() and self.node.kind is kind and not self.node.variable.is_quantity

    def _change_kind(self, kind: Kind) -> None:
        self.session.edit("Change kind of node", partial(set_kind, name=self.node.name, kind=kind))

    def _place_for(self, child: bool) -> Point:
        spatial_index = self.model.geometry.cards
        boxes = [self.model.geometry.box_of(key) for key in self.session.selection]
        return position_among(spatial_index, USUAL_SIZE, *((boxes, []) if child else ([], boxes)))

    def _ask_name(self, node: Node, label: str, step: object = None) -> None:
        """A card shows its title if it has one, and then that is what changes."""

        def accept(text: str) -> None:
            network = self.session.network
            current = network.by_id.get(node.id)
            if step is not None and node.cpd.rule is not None:
                QTimer.singleShot(0, self, partial(self._go_to_formula, node.id))
            if current is None or text == current.caption:
                return
            if current.title:
                named = update_nodes(network, [current.name], title=text)
            elif text:
                named = rename_node(network, current.name, text)
            else:
                raise ModelError("A node needs a name.")
            self.session.edit(label, lambda _: named, step)

        self.prompt.line(self.header_of(node), "Name", node.caption, accept, chains=True)

    def _go_to_formula(self, node_id: int) -> None:
        """Once a new node is named, unless the user has turned to something else."""
        idle = self.view.hasFocus() and not QGuiApplication.mouseButtons()
        if idle and self.session.selection == (node_id,):
            self.session.table_wanted.emit()

    def _add_annotation(self, kind: AnnotationKind, box: Box) -> None:
        if self.model.focus is not None:
            self.session.noticed.emit("A focus shows no notes or frames. Leave it to add one.")
            return
        dx, dy = self.model.geometry.shown.shift_near(box.centre)
        box = box.moved(-dx, -dy)
        index, step, label = len(self.session.network.annotations), object(), f"Add {kind}"
        new = annotations.with_box(Annotation(kind, kind.capitalize(), (0, 0), (0, 0)), box)
        self.session.edit(label, lambda network: with_annotation(network, index, new), step)
        self.model.select(annotations=[index])
        self._ask_text(index, label, step)

    def _ask_text(self, index: int, label: str, step: object = None) -> None:
        old = self.session.network.annotations[index]

        def accept(text: str) -> None:
            if text != old.text and self.session.network.annotations[index : index + 1] == (old,):
                new = annotations.with_text(old, text)
                self.session.edit(label, lambda net: with_annotation(net, index, new), step)

        box = annotation_box(self.model.geometry.shown.annotations.get(index, old))
        if old.kind is AnnotationKind.NOTE:
            self.view.reveal(box)
            self.prompt.lines(box, "Note", old.text, accept)
        else:
            box = Box(box.x + 4, box.y + 3, min(box.width - 8, 280), TITLE_BAND - 6)
            if not self.view.area.encloses(box):
                self.view.reveal(box)
            self.prompt.line(box, "Title of the frame", old.text, accept)
