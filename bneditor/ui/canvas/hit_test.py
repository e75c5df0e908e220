"""What lies under the pointer, and what a tooltip says about it."""

import math
from typing import NamedTuple

from bneditor.drawing.annotations import annotation_box
from bneditor.drawing.arcs import arc_state
from bneditor.drawing.card_contents import CardContents
from bneditor.drawing.card_shapes import Detail
from bneditor.drawing.cards import row_at
from bneditor.drawing.network_geometry import Arc
from bneditor.drawing.temporal_arcs import time_arc_state
from bneditor.model.node import Point
from bneditor.model.sources import Subject, source_text
from bneditor.model.variable import Kind
from bneditor.text import counted, percent_texts, utility_texts
from bneditor.ui.canvas.handles import HANDLE_DISTANCE, HANDLE_RADIUS, grips, handles
from bneditor.ui.canvas.model import CanvasModel
from bneditor.ui.canvas.view import CanvasView
from bneditor.ui.widgets.plain_text import own_keys

_REACH = 6.0
"""In pixels on the screen."""


class Hit(NamedTuple):
    node: int | None = None
    row: int | None = None
    """The row of the node's card, if the zoom shows its rows."""
    near: int | None = None
    """The node whose handles show."""
    handle: int | None = None
    arc: Arc | None = None
    annotation: int | None = None
    grip: int | None = None
    group: str | None = None
    """The path of a folded group, or of an open one whose title was hit."""

    def is_selected(self, model: CanvasModel) -> bool:
        if self.group is not None:
            return model.nodes.issuperset(model.geometry.members(self.group))
        return self.node in model.nodes or self.annotation in model.annotations

    def select(self, model: CanvasModel) -> None:
        """Select what was hit, and nothing else."""
        nodes, annotations = ([] if key is None else [key] for key in (self.node, self.annotation))
        model.select(
            model.geometry.members(self.group) if self.group else nodes, annotations, self.arc
        )


def hit_at(view: CanvasView, point: Point) -> Hit:
    model, geometry, detail, reach = (
        view.model,
        view.model.geometry,
        view.canvas_scene.detail,
        _REACH / view.zoom,
    )
    if (node := geometry.node_at(point, 0 if detail is not None else reach / 3)) is not None:
        x, y, _, _ = geometry.cards.boxes[node]
        row = row_at(model.node(node), (point[0] - x, point[1] - y))
        near = _with_handles(model, node if detail else None)
        return Hit(node, row if detail is Detail.FULL else None, near)
    near = (
        geometry.node_at(point, (HANDLE_DISTANCE + 2 * HANDLE_RADIUS) / view.zoom)
        if detail
        else None
    )
    if (near := _with_handles(model, near)) is not None:
        handle = _within(handles(geometry.cards.boxes[near], view.zoom), point, 1.4 * reach)
        if handle is not None:
            return Hit(near=near, handle=handle)
    for index in model.annotations:
        corners = grips(annotation_box(geometry.shown.annotations[index]))
        if (grip := _within(corners, point, 1.4 * reach)) is not None:
            return Hit(annotation=index, grip=grip)
    if (group := geometry.group_at(point)) is not None:
        return Hit(group=group)
    if (arc := view.canvas_scene.arc_at(point, reach)) is not None:
        return Hit(near=near, arc=arc)
    return Hit(near=near, annotation=geometry.annotation_at(point, reach))


def tooltip_for(view: CanvasView, hit: Hit) -> str:
    model, network = view.model, view.model.geometry.network
    if hit.handle is not None:
        return "Drag to another node for an arc, or to a free place for a new child.\n" + (
            "With Shift, or back onto this node, the arc comes from the step before."
        )
    if hit.arc is not None:
        parent, child = map(model.node, hit.arc[:2])
        member = parent.variable.lagged(sum(hit.arc[2:]))
        source = source_text(child.sources.get(Subject(parent=member.name)))
        for lag in hit.arc[2:]:
            look = time_arc_state(network, parent.name, child, lag)
            earlier = f"{lag} steps earlier" if lag > 1 else "a step earlier"
            return f"{parent.label}, {earlier} → {child.label}{source}\n{look.value}".strip()
        look = arc_state(network, parent.name, child)
        return f"{parent.label} → {child.label}{source}\n{look.value}".strip()
    if hit.annotation is not None:
        return network.annotations[hit.annotation].text[:600]
    if hit.group is not None:
        size = counted(len(network.members[hit.group]), "node")
        advice = (
            "fold it" if hit.group in model.geometry.shown.outlines else "enter it. W unfolds it"
        )
        return f"{hit.group}: {size}\nDouble-click to {advice}."
    if hit.node is None:
        return ""
    node = model.node(hit.node)
    contents = model.contents(node)
    if hit.row is None:
        source = source_text(node.sources.get(Subject()))
        return f"{model.describe(node.id)}{source}\nDouble-click for its table. F2 renames it."
    if node.variable.is_quantity:
        advice = "Click to type evidence: a number, a range or several readings."
        return f"{model.describe(node.id)}\n{advice}"
    state, *others = contents.rows[hit.row]
    if others:
        return "Click to choose among all the states."
    if node.kind is Kind.DECISION:
        return _about_option(contents, state, model.session.live.stale)
    belief = ""
    if contents.probabilities is not None and not model.session.live.stale:
        chance = contents.probabilities[state]
        belief = (
            f": {chance:.6g}" if chance in (0, 1) or chance < 0.9999 else f": 1 − {1 - chance:.3g}"
        )
        if contents.error:
            belief = f": about {chance:.2g}"
        if contents.errors is not None:
            belief = f": about {chance:.3g}, with a standard error of {contents.errors[state]:.2g}"
    belief += source_text(node.sources.get(Subject(node.states[state])))
    advice = "Click to retract." if contents.fixed_state == state else "Click to set as evidence."
    return f"{node.states[state]}{belief}\n{advice} {own_keys('Shift+click')} rules it out."


def _with_handles(model: CanvasModel, node: int | None) -> int | None:
    """An arc from a utility can lead only to another."""
    is_lone = node is not None and model.geometry.network.utilities == (model.node(node).name,)
    return None if is_lone else node


def _about_option(contents: CardContents, option: int, stale: bool) -> str:
    lines, is_fixed = [contents.variable.states[option]], contents.fixed_state == option
    if contents.utilities is not None and not stale:
        lines.append(
            f"{contents.measure.capitalize()} if always taken: "
            f"{utility_texts(contents.utilities)[option]}"
        )
    if contents.probabilities is not None and contents.fixed_state is None and not stale:
        share = percent_texts(contents.probabilities)[option]
        lines.append(f"The best policy takes it in {share} of cases.")
    advice = "Click to leave it open." if is_fixed else "Click to fix the decision."
    return "\n".join([*lines, own_keys(f"{advice} Shift+click rules it out.")])


def _within(positions: list[Point], point: Point, reach: float) -> int | None:
    return next(
        (i for i, position in enumerate(positions) if math.dist(position, point) <= reach), None
    )
