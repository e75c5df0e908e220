"""The Compile tab."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QHideEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QWidget

from bneditor.drawing.stages.tables import table_share
from bneditor.teaching.choices import ENGINE_ORDER
from bneditor.teaching.lessons.registry import JUNCTION_TREE, LESSONS, Lesson
from bneditor.teaching.steps import Stage
from bneditor.ui.commands import Command
from bneditor.ui.compile.controls import Options, Steering
from bneditor.ui.compile.exports import Exports
from bneditor.ui.compile.frames import Frame, Position
from bneditor.ui.compile.graph_view import GraphView
from bneditor.ui.compile.narration import FORMULA_HEIGHT, Narration
from bneditor.ui.compile.player import Player
from bneditor.ui.compile.stage_bar import StageBar
from bneditor.ui.compile.tables_view import TablesView
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import button, column, icon_button, paragraph, row
from bneditor.ui.widgets.popups import menu_button

ZOOM_STEP = 1.25
PRESENTED_TYPE = 1.6
PRESENTED_TABLES = 1.2
"""Most tables fit at this size, so it seldom changes from step to step."""


class CompileTab(QWidget):
    wanted = Signal()
    """A command needs the tab in front."""
    exercising = Signal(bool)
    """Whether questions are being asked, so that other views must not show their answers."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        player = self.player = Player(session, self)
        self._shown: Frame | None = None
        self.exports = Exports(session, player, self)
        steering = Steering(session, player, self)
        self.stages, self.narration = StageBar(player), Narration(player)
        self.graph, self.tables = GraphView(player.worker), TablesView()
        self.options = Options(session, player, steering)
        self.exercise = button("Exercise", player.toggle_exercising)
        self.exercise.setCheckable(True)
        self.exercise.setToolTip("Ask for each step before showing it")
        self.export = menu_button("Export", self._export_choices().items())
        fit = icon_button("ph.corners-out", "Show the whole graph", self.graph.fit)
        for each in fit, self.exercise, self.export:
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._body = row(self.graph, self.tables, spacing=0)
        self._what_is_compiled = paragraph(look="muted")
        self._what_is_compiled.hide()
        head = column(self.stages, self.narration, self._what_is_compiled, margin=8, spacing=2)
        foot = row(self.options, fit, self.exercise, self.export, margin=6)
        foot.setStretch(0, 1)
        self._foot = QWidget()
        self._foot.setLayout(foot)
        layout = column(head, self._body, self._foot, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(self.graph)
        self.graph.clicked.connect(steering.click)
        self.graph.menu_wanted.connect(steering.open_menu)
        self.graph.joined.connect(player.draw)
        player.changed.connect(self._follow)

    @Slot(str)
    def show_stage(self, stage: str) -> None:
        """Go to the step that shows a stage finished, in the engine's order as a thumbnail does."""
        order = {} if stage == Stage.MORAL else {"order": ENGINE_ORDER, "first": ()}
        self.player.steer(Position(stage, None), **order)

    def present(self, presenting: bool) -> None:
        """Hide the options, and enlarge the words and the graph; or go back."""
        self._foot.setVisible(not presenting)
        self.graph.magnification = PRESENTED_TYPE if presenting else 1
        self.tables.magnification = PRESENTED_TABLES if presenting else 1
        size = self.font().pointSizeF() * PRESENTED_TYPE
        words = f"* {{ font-size: {size:.1f}pt }} QLabel[look] {{ font-size: {size * 1.15:.1f}pt }}"
        self.narration.setStyleSheet(words if presenting else "")
        self.narration.formula.setFixedHeight(round(FORMULA_HEIGHT * self.graph.magnification))
        self.stages.setStyleSheet(f"font-size: {size * 0.8:.1f}pt" if presenting else "")
        self.graph.fit()

    def commands(self) -> list[Command]:
        player, keys = self.player, QKeySequence.StandardKey
        step = partial(
            Command,
            "Compile",
            group="steps",
            scope=self,
            enabled=self.isVisible,
            needs="the Compile tab",
        )
        view = partial(Command, "View/Zoom", group="zoom", scope=self, enabled=self.isVisible)
        return [
            *(
                Command(
                    "Compile/Go to stage",
                    title,
                    partial(self._open, Position(stage)),
                    group="stages",
                )
                for stage, title in JUNCTION_TREE.stages.items()
            ),
            *(
                Command(
                    "Compile/Lesson",
                    lesson.title,
                    partial(self._open, Position(next(iter(lesson.stages)))),
                    group="stages",
                    enabled=partial(self._may_fit, lesson),
                    needs=lesson.needs,
                )
                for lesson in LESSONS
            ),
            Command("Compile", "Why is it slow?", self._show_cost),
            # Presenters' remote controls send Page Down and Page Up.
            step("Next step", player.forward, ("Right", "PgDown"), "ph.caret-right"),
            step("Previous step", player.back, ("Left", "PgUp"), "ph.caret-left"),
            step("Next stage", partial(player.turn_stage, 1), ("Ctrl+Right",)),
            step("Previous stage", partial(player.turn_stage, -1), ("Ctrl+Left",)),
            step("Play or pause", player.toggle_playing, ("Space",), "ph.play", scope=self.graph),
            step("Exercise mode", player.toggle_exercising, checked=lambda: player.exercising),
            *(
                Command(
                    "Compile/Export",
                    title,
                    run,
                    group="export",
                    enabled=self.exports.possible,
                    needs="a step on the Compile tab",
                )
                for title, run in self._export_choices().items()
            ),
            Command("Compile", "Mark students’ networks…", self.exports.marks, group="export"),
            view("Zoom in", partial(self.graph.zoom, ZOOM_STEP), (keys.ZoomIn, "Ctrl+=")),
            view("Zoom out", partial(self.graph.zoom, 1 / ZOOM_STEP), (keys.ZoomOut,)),
            view("Zoom to fit", self.graph.fit, ("Ctrl+0",)),
        ]

    def showEvent(self, event: QShowEvent) -> None:
        self.player.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.watch(False)
        self.exercising.emit(False)

    def _may_fit(self, lesson: Lesson) -> bool:
        frame = self.player.frame
        return frame is None or self.player.stale or lesson in frame.timeline.lessons

    def _open(self, position: Position) -> None:
        self.player.go(position)
        self.wanted.emit()

    def _show_cost(self) -> None:
        self.player.show_cost()
        self.wanted.emit()

    def _export_choices(self) -> dict[str, Callable[[], None]]:
        exports = self.exports
        return {
            "Every step as slides…": exports.everything,
            "One slide for each stage…": exports.summary,
            "This stage as slides…": exports.stage,
            "This step as a slide…": exports.step,
            "Chosen steps as slides…": exports.some,
            "This lesson as a web page, with its tables…": exports.lesson_page,
            "This stage as a web page, with its tables…": exports.stage_page,
            "This graph as TikZ or a picture…": exports.graph,
            "Copy this slide": exports.copy,
        }

    @Slot()
    def _follow(self) -> None:
        player, frame = self.player, self.player.frame
        self.exercise.setChecked(player.exercising)
        self.exercising.emit(player.exercising and self.isVisible())
        self.export.setEnabled(self.exports.possible())
        # Numbers that are out of date aren't shown at all.
        if frame and not player.stale:
            self.tables.show_tables(frame.shown.tables, frame.shown.plots)
        else:
            self.tables.show_tables(())
        self.graph.dim(player.stale)
        if frame is not self._shown:
            self._shown = frame
            self._what_is_compiled.setText(frame.timeline.note if frame else "")
            self._what_is_compiled.setVisible(bool(self._what_is_compiled.text()))
            share = table_share(frame.shown) if frame else 0
            self.tables.setVisible(share > 0)
            self._body.setStretch(0, round(100 * (1 - share)))
            self._body.setStretch(1, round(100 * share))
            self.graph.show_frame(frame)
