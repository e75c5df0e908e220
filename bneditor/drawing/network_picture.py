"""A whole network as a picture, as the canvas shows it."""

from bneditor.drawing.annotations import annotation_shapes
from bneditor.drawing.arcs import arc_shapes, arc_state
from bneditor.drawing.board import Board
from bneditor.drawing.card_shapes import card_shapes
from bneditor.drawing.cards import card_box
from bneditor.drawing.colours import LIGHT, Colours
from bneditor.drawing.layout import with_positions
from bneditor.drawing.readings import Reading
from bneditor.drawing.routing import route
from bneditor.drawing.shapes import Group, Picture, Shape
from bneditor.inference.beliefs import Beliefs
from bneditor.model.annotations import AnnotationKind
from bneditor.model.network import Network


def network_picture(
    network: Network, beliefs: Beliefs | None = None, colours: Colours = LIGHT
) -> Picture:
    """Without `beliefs` the bars are empty. The findings that the network holds are marked."""
    network = with_positions(network)
    board = Board({node.id: card_box(node) for node in network.nodes})
    shapes: list[Shape] = [
        Group(tuple(annotation_shapes(annotation, colours)), annotation.position)
        for annotation in sorted(network.annotations, key=lambda a: a.kind is AnnotationKind.NOTE)
    ]
    for node in network.nodes:
        for axis, parent in enumerate(node.parents):
            way = route(board, network[parent].id, node.id)
            shapes += arc_shapes(way, arc_state(network, node, axis), colours)
    for node in network.nodes:
        box, reading = board.boxes[node.id], Reading.of(network, node, beliefs)
        shapes.append(Group(tuple(card_shapes(node, reading, colours)), (box.x, box.y)))
    return Picture.around(shapes, colours.canvas, network.name)
