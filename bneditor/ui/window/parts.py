"""The parts of a window, and where each one goes."""

from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from bneditor.ui.canvas.palette import NodePalette
from bneditor.ui.canvas.part import CanvasPart
from bneditor.ui.checker.part import CheckerPart
from bneditor.ui.commands import Command
from bneditor.ui.compile.part import CompilePart
from bneditor.ui.data.part import DataPart
from bneditor.ui.inference.part import InferencePart
from bneditor.ui.properties.part import PropertiesPart
from bneditor.ui.review.part import ReviewPart
from bneditor.ui.session import Session
from bneditor.ui.table.part import TablePart
from bneditor.ui.time.part import TimePart
from bneditor.ui.window.docks import BOTTOM, LEFT, RIGHT, Panel
from bneditor.ui.window.node_list import NodeList


class Parts:
    def build(self, session: Session) -> Iterator[None]:
        """It pauses after each part."""
        self.canvas = CanvasPart(session)
        yield
        self.compile = CompilePart(session)
        yield
        self.data = DataPart(session)
        yield
        self.time = TimePart(session)
        yield
        self.review = ReviewPart(session)
        yield
        self.palette = NodePalette(session)
        yield
        self.nodes = NodeList(session)
        yield
        self.properties = PropertiesPart(session)
        yield
        self.table = TablePart(session)
        yield
        self.checker = CheckerPart(session)
        yield
        self.inference = InferencePart(session)
        yield

    def tabs(self) -> dict[str, QWidget]:
        return {
            "Network": self.canvas,
            "Compile": self.compile,
            "Data": self.data,
            "Time": self.time,
        }

    def panels(self) -> list[Panel]:
        return [
            Panel("Palette", self.palette, LEFT, 184, 165),
            Panel("Nodes", self.nodes, LEFT, 184, 255),
            Panel("Properties", self.properties, BOTTOM, 290, 232),
            Panel("Table", self.table, BOTTOM, 500, 232),
            Panel("Checker", self.checker, BOTTOM, 280, 232),
            Panel("Inference", self.inference, RIGHT, 290, 660),
        ]

    def commands(self) -> list[Command]:
        parts = (self.canvas, self.table, self.inference, self.checker, self.compile, self.data)
        commands = [command for part in (*parts, self.time) for command in part.commands()]
        # A menu starts with what comes first, and few networks have time.
        return sorted(commands, key=lambda command: command.menu == "Inference/Time")
