"""Gives nodes their positions."""

import math
from dataclasses import replace
from statistics import fmean

from bneditor.drawing.annotations import annotation_box, framing, with_box
from bneditor.drawing.board import Board
from bneditor.drawing.cards import card_box, card_size
from bneditor.drawing.layers import layered
from bneditor.drawing.shapes import Box
from bneditor.model.annotations import AnnotationKind
from bneditor.model.network import Network
from bneditor.model.node import Node, Point

_ROOM = 24.0
"""Between cards, so that arcs can pass."""
_ARC_LENGTH = 56.0


def lay_out(network: Network) -> Network:
    """Arrange all nodes in layers. Frames follow their nodes, and notes go to the side."""
    edges = [(network.index[parent], network.index[child]) for parent, child in network.arcs()]
    boxes = layered([card_size(node) for node in network.nodes], edges)
    nodes = tuple(_placed(node, boxes[key][:2]) for key, node in enumerate(network.nodes))
    side, y, annotations = Box.union(boxes.values()).right + 2 * _ARC_LENGTH, 0.0, []
    for annotation in network.annotations:
        box = annotation_box(annotation)
        members = [
            boxes[key]
            for key, node in enumerate(
                network.nodes if annotation.kind is AnnotationKind.FRAME else ()
            )
            if node.position is not None and box.encloses(card_box(node))
        ]
        if members:
            box = framing(members)
        else:
            box, y = box._replace(x=side, y=y), y + box.height + _ROOM
        annotations.append(with_box(annotation, box))
    return replace(network, nodes=nodes, annotations=tuple(annotations))


def with_positions(network: Network) -> Network:
    """A network just read, made fit to draw. Positions that we saved ourselves stay as they are."""
    positions = [node.position for node in network.nodes if node.position is not None]
    if len(positions) > 1 and len(set(positions)) == 1:
        return lay_out(network)
    return with_all_placed(_spread(network) if network.source.foreign and positions else network)


def with_all_placed(network: Network) -> Network:
    """Nodes without a position get one near their relatives. No other node moves."""
    unplaced = [node for node in network.nodes if node.position is None]
    if not unplaced:
        return network
    if len(unplaced) == len(network):
        return replace(lay_out(network), annotations=network.annotations)
    board = Board({node.id: card_box(node) for node in network.nodes if node.position is not None})
    if len(unplaced) > len(board.boxes):
        below = Box.union(board.boxes.values()).bottom + _ARC_LENGTH
        arranged = lay_out(network)
        boxes = [card_box(arranged[node.name]).moved(0, below) for node in unplaced]
        return network.replacing(map(_placed, unplaced, (box[:2] for box in boxes)))
    for node in unplaced:
        parents, children = (
            [box for name in names if (box := board.boxes.get(network[name].id))]
            for names in (node.parents, network.children[node.name])
        )
        size = card_size(node)
        board.put(node.id, Box(*place_among(board, size, parents, children), *size))
    return network.replacing(_placed(node, board.boxes[node.id][:2]) for node in unplaced)


def place_among(board: Board, size: Point, parents: list[Box], children: list[Box]) -> Point:
    """A free place for a card: under its parents, or else over its children."""
    x = fmean([box.centre[0] for box in parents or children] or [0]) - size[0] / 2
    if parents:
        y = max(box.bottom for box in parents) + _ARC_LENGTH
    else:
        y = min((box.y for box in children), default=0) - size[1] - _ARC_LENGTH
    return board.free_place(Box(x, y, *size), _ROOM + 8)


def _spread(network: Network) -> Network:
    """Scale a drawing made for smaller nodes until few cards touch, then move those aside."""
    nodes = [node for node in network.nodes if node.position is not None]
    boxes = {node.id: card_box(node) for node in nodes}
    if not _crowded(boxes, 0, 0):
        return network
    # Nodes on one spot stay together at any scale.
    distinct = dict({box[:2]: (key, box) for key, box in boxes.items()}.values())
    extent = Box.around(box[:2] for box in boxes.values())
    scale = max(1.0, 100 * math.sqrt(len(distinct)) / max(extent.width, extent.height, 1e-9))
    for _ in range(16):
        if not _crowded(_scaled(distinct, scale), _ROOM, len(distinct) // 12):
            break
        scale *= 1.12
    board = Board()
    for key, box in _scaled(boxes, scale).items():
        board.put(key, Box(*board.free_place(box, _ROOM / 2), box.width, box.height))
    annotations = tuple(
        with_box(each, _scaled_annotation(annotation_box(each), each.kind, scale))
        for each in network.annotations
    )
    spread = network.replacing(_placed(node, board.boxes[node.id][:2]) for node in nodes)
    return replace(spread, annotations=annotations)


def _scaled_annotation(box: Box, kind: AnnotationKind, scale: float) -> Box:
    growth = scale if kind is AnnotationKind.FRAME else 1
    return Box(box.x * scale, box.y * scale, box.width * growth, box.height * growth)


def _scaled(boxes: dict[int, Box], scale: float) -> dict[int, Box]:
    return {key: box._replace(x=box.x * scale, y=box.y * scale) for key, box in boxes.items()}


def _crowded(boxes: dict[int, Box], gap: float, allowed: int) -> bool:
    """Whether more than `allowed` boxes come within `gap` of another."""
    board = Board()
    for key, box in boxes.items():
        if not board.overlapping(box.grown(gap)):
            board.put(key, box)
        elif (allowed := allowed - 1) < 0:
            return True
    return False


def _placed(node: Node, position: tuple[float, ...]) -> Node:
    return replace(node, position=(float(round(position[0])), float(round(position[1]))))
