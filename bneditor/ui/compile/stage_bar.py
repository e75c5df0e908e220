"""The stages as a row of buttons, over one track that runs through all their steps."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Slot
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractSlider, QComboBox, QSizePolicy, QToolButton, QWidget

from bneditor.export.painter import brush, pen
from bneditor.teaching.lessons.registry import LESSON_OF, Lesson
from bneditor.ui.compile.frames import Position
from bneditor.ui.compile.player import Player
from bneditor.ui.theme.colours import theme
from bneditor.ui.widgets.basics import column, row

_KNOB = 6.0


class StageBar(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self.lesson = QComboBox()
        self.lesson.setAccessibleName("Lesson")
        self.lesson.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.lesson.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.lesson.activated.connect(lambda: self._jump(self.lesson.currentData()))
        self.buttons = {stage: QToolButton() for stage in LESSON_OF}
        titles = row(self.lesson, spacing=4)
        for stage, button in self.buttons.items():
            button.setText(LESSON_OF[stage].stages[stage])
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(partial(self._jump, stage))
            titles.addWidget(button, len(button.text()) + 6)
        self.scrubber = Scrubber(self.buttons)
        self.scrubber.valueChanged.connect(player.go_to_number)
        self.setLayout(column(titles, self.scrubber, spacing=0))
        self._offered: list[Lesson] = []
        player.changed.connect(self._follow)
        self._follow()

    def _jump(self, stage: str, _: bool = False) -> None:
        self._player.go(Position(stage))

    @Slot()
    def _follow(self) -> None:
        player, frame = self._player, self._player.frame
        lesson = LESSON_OF[player.position.stage]
        if (offered := frame.timeline.lessons if frame else [lesson]) != self._offered:
            self._offered = offered
            self.lesson.clear()
            for each in offered:
                self.lesson.addItem(each.title, str(next(iter(each.stages))))
        self.lesson.setCurrentText(lesson.title)
        for stage, button in self.buttons.items():
            button.setVisible(stage in lesson.stages)
        self.buttons[player.position.stage].setChecked(True)
        spans = frame.timeline.spans if frame and frame.timeline.lesson is lesson else {}
        self.scrubber.show_step(spans, player.number)


class Scrubber(QAbstractSlider):
    """Each stage has the stretch under its button, however many steps it has."""

    def __init__(self, buttons: Mapping[str, QWidget]) -> None:
        super().__init__()
        self._buttons = buttons
        self._spans: Mapping[str, range] = {}
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setAccessibleName("Timeline")
        self.setFixedHeight(24)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_step(self, spans: Mapping[str, range], number: int) -> None:
        self._spans = spans
        self.blockSignals(True)
        self.setMaximum(max((span[-1] for span in spans.values()), default=0))
        self.setValue(number)
        self.blockSignals(False)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, middle = theme().colours, self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(""))
            for stage, span in self._spans.items():
                button = self._buttons[stage]
                track = QRectF(button.x(), middle - 2, button.width(), 4)
                painter.setBrush(
                    brush(colours.accent if self.value() > span[-1] else colours.border)
                )
                painter.drawRoundedRect(track, 2, 2)
                if self.value() in span:
                    share = (span.index(self.value()) + 0.5) / len(span)
                    track.setWidth(_KNOB + share * (track.width() - 2 * _KNOB))
                    painter.setBrush(brush(colours.accent))
                    painter.drawRoundedRect(track, 2, 2)
                    painter.drawEllipse(QPointF(track.right(), middle), _KNOB, _KNOB)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        for stage, span in reversed(list(self._spans.items())):
            button = self._buttons[stage]
            if x >= button.x() or not span.start:
                share = (x - button.x() - _KNOB) / max(button.width() - 2 * _KNOB, 1)
                self.setValue(span[min(max(int(share * len(span)), 0), len(span) - 1)])
                return
