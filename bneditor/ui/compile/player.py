"""Where on the timeline the user is, and how they have steered it."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from bneditor.errors import Error
from bneditor.teaching.choices import ENGINE_ORDER, Choices
from bneditor.teaching.lessons.registry import LESSON_OF
from bneditor.teaching.steps import Question, Stage, Verdict
from bneditor.teaching.trees import Pair
from bneditor.ui.compile.frames import Frame, FrameBuilder, Position, Request, number_of
from bneditor.ui.session import Session
from bneditor.ui.worker import Worker

STEP_MS = 2_200


class Player(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.frame: Frame | None = None
        self.failure = ""
        """Why there is no frame."""
        self.position = Position(Stage.NETWORK)
        self.choices = Choices()
        self.exercising = False
        self.verdict: Verdict | None = None
        """On the answer to this step's question, if it was answered."""
        self.drawn: tuple[Pair, ...] = ()
        """The edges drawn so far in answer to the open question."""
        self.answers: list[bool] = []
        self._asking = self._in_sight = False
        self._builder = FrameBuilder()
        self._sent: Request | None = None
        # A worker of its own, so that a step never queues behind an analysis or an export.
        self.worker = Worker("steps")
        self.destroyed.connect(partial(Worker.close, self.worker))
        self.clock = QTimer(self, interval=STEP_MS)
        self.clock.timeout.connect(self._play_on)
        session.opened.connect(self._start_again)
        for signal in session.changed, session.selection_changed, session.live.changed:
            signal.connect(self._follow)

    @property
    def stale(self) -> bool:
        """The frame is about other tables, findings or choices than those of now."""
        return self.frame is not None and not (
            self.frame.request.choices == self.choices
            and self.frame.request.answer.holds_for(self._session.network)
        )

    @property
    def question(self) -> Question | None:
        """The one that waits for an answer."""
        frame = self.frame
        if frame and frame.asking and self._asking and not self.stale:
            return frame.step.question if frame.request.position == self.position else None
        return None

    @property
    def playing(self) -> bool:
        return self.clock.isActive()

    @property
    def number(self) -> int:
        """Of the step that is wanted, which may still be on its way."""
        return number_of(self.frame.timeline, self.position) if self.frame else 0

    @property
    def at_end(self) -> bool:
        return self.frame is None or self.number == len(self.frame.timeline) - 1

    def watch(self, in_sight: bool) -> None:
        """Nothing is worked out while the tab is hidden."""
        self._in_sight = in_sight
        if not in_sight:
            self.clock.stop()
            self._withdraw()
        self._follow()

    def go(self, position: Position, asking: bool = False) -> None:
        self.position, self._asking, self.verdict, self.drawn = position, asking, None, ()
        self.choices = replace(self.choices, lesson=LESSON_OF[position.stage].name)
        self._follow()

    def go_to_number(self, number: int, asking: bool = False) -> None:
        if self.frame and 0 <= number < len(self.frame.timeline):
            self.go(Position(*self.frame.timeline.locate(number)), asking)

    def forward(self) -> None:
        if self.frame and self.frame.asking and self._asking:
            self.go(self.position)
        else:
            self.go_to_number(self.number + 1, self.exercising)

    def back(self) -> None:
        self.go_to_number(self.number - 1)

    def turn_stage(self, by: int) -> None:
        stages = list(LESSON_OF[self.position.stage].stages)
        self.go(
            Position(stages[min(max(stages.index(self.position.stage) + by, 0), len(stages) - 1)])
        )

    def steer(self, position: Position, **choices: Any) -> None:
        self.choices = replace(self.choices, **choices)
        self.go(position)

    def show_cost(self) -> None:
        """Go to where the cost lies in the engine's own tree, since that is what takes time."""
        self.steer(Position(Stage.TREE, -1), order=ENGINE_ORDER, first=())

    def toggle_playing(self) -> None:
        if self.playing:
            self.clock.stop()
            self.changed.emit()
        else:
            self.clock.start()
            self.go_to_number(0) if self.at_end else self.forward()

    def toggle_exercising(self) -> None:
        self.exercising, self.answers = not self.exercising, []
        self.go(self.position)

    def answer(self, verdict: Verdict) -> None:
        if self.question:
            self._asking, self.verdict, self.drawn = False, verdict, ()
            self.answers.append(verdict.right)
            self._follow()

    @Slot(int, int)
    def draw(self, one: int, other: int) -> None:
        """Add an edge to the answer, or take it away if it is there."""
        if self.question and one != other:
            self.drawn = tuple(sorted({*self.drawn} ^ {(min(one, other), max(one, other))}))
            self._follow()

    @Slot()
    def _play_on(self) -> None:
        if self.at_end:
            self.toggle_playing()
        elif self.frame and not (self.frame.asking or self.stale or self.worker.jobs):
            self.forward()

    @Slot()
    def _start_again(self) -> None:
        self.clock.stop()
        self._withdraw()
        self.frame, self.choices, self._builder, self.answers = None, Choices(), FrameBuilder(), []
        self.go(Position(Stage.NETWORK))

    @Slot()
    def _follow(self) -> None:
        if not self._in_sight:
            return
        network, answer = self._session.network, self._session.live.answer
        if not network:
            self._give_up("Add some nodes on the Network tab, and see here how they compile.")
        elif not answer.holds_for(network):
            self._withdraw()
            self.failure, self.drawn = "", ()
            self.changed.emit()
        elif answer.compilation is None:
            self._give_up(f"The network is not compiled. {answer.failure or ''}")
        else:
            selected = tuple(node.name for node in self._session.selected)
            request = Request(
                answer, network, self.choices, self.position, selected, self._asking, self.drawn
            )
            if not (self._sent and request.repeats(self._sent)):
                self._sent = request
                work = partial(self._builder.frame, request)
                self.worker.submit("frame", work, self._show, self._give_up)
            self.changed.emit()

    def _withdraw(self) -> None:
        self.worker.drop("frame")
        self._sent = None

    def _show(self, frame: Frame) -> None:
        self.frame, self.failure = frame, ""
        if self.position.stage in frame.timeline.spans or frame.request.position != self.position:
            self.changed.emit()
        else:
            self.go(Position(frame.step.stage))  # The lesson doesn't fit this network.

    def _give_up(self, reason: Error | str) -> None:
        self._withdraw()
        self.clock.stop()
        self.frame, self.failure = None, str(reason)
        self.changed.emit()
