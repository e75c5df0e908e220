"""A step's title, formula and sentence, or its question, with the buttons to move on."""

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from bneditor.drawing.formulas import fitted_formula
from bneditor.drawing.shapes import Box
from bneditor.drawing.stages.tables import has_formula_line
from bneditor.export.painter import paint_shape
from bneditor.teaching.notation import Term, plain_text
from bneditor.ui.compile.exercise import Exercise
from bneditor.ui.compile.player import Player
from bneditor.ui.theme.colours import theme
from bneditor.ui.theme.icons import icon
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import button, column, label, paragraph, row
from bneditor.ui.widgets.job_bar import PATIENCE_MS

FORMULA_HEIGHT = 54


class FormulaView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.term: Term = ""
        self.setAccessibleName("The formula of this step")
        self.setFixedHeight(FORMULA_HEIGHT)
        theme().changed.connect(self.update)

    def show_formula(self, term: Term) -> None:
        self.term = term
        self.setAccessibleDescription(plain_text(term))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = theme().colours.text if self.isEnabled() else theme().colours.muted
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            room = Box(0, 0, self.width(), self.height())
            paint_shape(painter, fitted_formula(self.term, room, ink))


class Narration(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self.title, self.sentence = paragraph(look="title"), paragraph(look="lead")
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.sentence.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.formula = FormulaView()
        self.count, self.warning = label(look="muted"), paragraph()
        self.back, self.play = button("Back", player.back), button("Play", player.toggle_playing)
        self.next = button("Next", player.forward, "primary")
        for each in self.back, self.play, self.next:
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.exercise = Exercise(player)
        self._alert = styled(QFrame(), "alert")
        self._alert.setLayout(row(self.warning, margin=5))
        heading = row(self.title, self.count, self.back, self.play, self.next)
        words = heading, self.formula, self.sentence
        self.setLayout(column(*words, self.exercise, self._alert, spacing=4))
        self._ticker = QTimer(self, interval=PATIENCE_MS)
        self._ticker.timeout.connect(self._show_progress)
        player.changed.connect(self._follow)
        self._follow()

    @Slot()
    def _follow(self) -> None:
        player, frame = self._player, self._player.frame
        question = frame.step.question if frame and frame.asking else None
        if frame is None:
            title, sentence = "" if player.failure else "Compiling…", player.failure
        elif question:
            title, sentence = "What comes next?", question.prompt
        else:
            title, sentence = frame.step.title, frame.step.sentence
        self.title.setText(title)
        self.sentence.setText(sentence)
        self.formula.show_formula(frame.shown.formula if frame else "")
        self.formula.setVisible(bool(frame and not question and has_formula_line(frame.step)))
        # Room for two lines keeps the graph still from step to step.
        line = self.sentence.fontMetrics().lineSpacing()
        self.sentence.setMinimumHeight(0 if question else 2 * line + 2)
        self.warning.setText(frame.step.warning if frame and not player.stale else "")
        self._alert.setVisible(bool(self.warning.text()))
        for each in self.title, self.formula, self.sentence:
            each.setEnabled(not player.stale)
        self._show_transport(question is not None)

    def _show_transport(self, asking: bool) -> None:
        player, frame = self._player, self._player.frame
        self.back.setEnabled(player.number > 0)
        self.next.setEnabled(asking or not player.at_end)
        self.next.setText("Show" if asking else "Next")
        self.play.setEnabled(frame is not None)
        self.play.setText("Pause" if player.playing else "Play")
        self.play.setIcon(icon("ph.pause" if player.playing else "ph.play"))
        self.count.clear()
        if frame:
            stage, index = frame.timeline.locate(frame.number)
            self.count.setText(f"{index + 1:,} of {len(frame.timeline.spans[stage]):,} ")
        if player.stale or player.worker.jobs:
            self._ticker.start()

    @Slot()
    def _show_progress(self) -> None:
        player = self._player
        if not (player.stale or player.worker.jobs):
            self._ticker.stop()
            self._follow()
            return
        job = next(iter(player.worker.jobs), None)
        done = f" {job.fraction:.0%}" if job and job.fraction else ""
        self.count.setText(f"{(job and job.stage) or 'Working'}…{done} ")
