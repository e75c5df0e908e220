"""Says which step the beliefs are about, and goes to another."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSlider

from bneditor.model.evidence import MAX_STEPS, set_steps, show_step
from bneditor.model.variable import Timing
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import icon_button, label, row
from bneditor.ui.widgets.fields import whole_number

TIMINGS = {
    Timing.EVERY_STEP: "In every step",
    Timing.STATIC: "Static: once, for all steps",
    Timing.FIRST_STEP: "Once, before the first step",
    Timing.LAST_STEP: "Once, after the last step",
}


def has_time(session: Session) -> bool:
    return session.network.is_dynamic


def go_to_step(session: Session, step: int) -> None:
    """Moves in a row are undone as one."""
    step = min(max(step, 0), session.network.steps - 1)
    session.edit("Show another step", partial(show_step, step=step), go_to_step)


def set_step_count(session: Session, steps: int) -> None:
    """Changes in a row are undone as one."""
    tracks = session.network.entered.tracks.values()
    session.edit("Set the number of steps", partial(set_steps, steps=steps), set_step_count)
    if any(len(track) > steps for track in tracks):
        session.noticed.emit("Findings past the last step were retracted. Undo restores them.")


def step_by(session: Session, steps: int) -> None:
    go_to_step(session, session.network.shown_step + steps)


class StepBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.number = whole_number("Step on show", 0, 0, 0)
        self.number.setKeyboardTracking(False)
        self.number.setMinimumWidth(64)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Step on show")
        self.last = whole_number("Last step", 0, MAX_STEPS - 1, 0)
        self.last.setKeyboardTracking(False)
        self.last.setToolTip("The last step. Step 0 is the start, so this is the number of moves.")
        self.last.valueChanged.connect(lambda last: set_step_count(session, last + 1))
        self.last.setMinimumWidth(76)
        self._given = label("given the findings at all steps", "muted")
        self._given.setMinimumWidth(1)  # Or it would keep analyses from opening side by side.
        layout = row(
            label("Cards show step", "heading"),
            self.number,
            icon_button("ph.caret-left", "Previous step (,)", partial(step_by, session, -1)),
            self.slider,
            icon_button("ph.caret-right", "Next step (.)", partial(step_by, session, 1)),
            label("of 0 to", "muted"),
            self.last,
            self._given,
            margin=4,
        )
        layout.setContentsMargins(10, 3, 10, 3)
        layout.setStretchFactor(self.slider, 1)
        self.setLayout(layout)
        for control in (self.number, self.slider):
            control.valueChanged.connect(partial(go_to_step, session))
        session.changed.connect(self._follow)
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._given.setVisible(self.width() > 4 * self._given.sizeHint().width())

    @Slot()
    def _follow(self) -> None:
        network = self._session.network
        self.setVisible(has_time(self._session))
        for control in (self.number, self.slider):
            with QSignalBlocker(control):
                control.setMaximum(network.steps - 1)
                control.setValue(network.shown_step)
        self.slider.setPageStep(max(network.steps // 10, 1))
        if self.last.value() != network.steps - 1:
            with QSignalBlocker(self.last):
                self.last.setValue(network.steps - 1)
