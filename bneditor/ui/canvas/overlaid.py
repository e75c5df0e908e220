"""The session's overlay in the canvas's terms, which are ids."""

from collections.abc import Iterator

from bneditor.analysis.overlay import ArcMark, Overlay
from bneditor.drawing.plan import Arc, Plan
from bneditor.drawing.shapes import Box
from bneditor.model.network import Network


class Overlaid:
    def __init__(self, overlay: Overlay | None, network: Network) -> None:
        overlay = overlay or Overlay("")
        self.legend = overlay.legend
        self.nodes = {network[n].id: mark for n, mark in overlay.nodes.items() if n in network}
        known = overlay.arcs_within(network)
        self.arcs: dict[Arc, ArcMark] = {
            (network[tail].id, network[head].id): known[tail, head] for tail, head in known
        }

    def arcs_near(self, plan: Plan, area: Box) -> Iterator[Arc]:
        """The plan knows only of the arcs that the network has."""
        boxes = plan.board.boxes
        for tail, head in self.arcs.keys() - plan.arcs if self.arcs else ():
            if Box.union((boxes[tail], boxes[head])).overlaps(area):
                yield tail, head
