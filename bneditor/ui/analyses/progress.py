"""How far an analysis has come, with a way to stop it. Quick work is never shown."""

from PySide6.QtWidgets import QProgressBar, QWidget

from bneditor.job import Job
from bneditor.ui.timers import Soon
from bneditor.ui.widgets import button, paragraph, row
from bneditor.ui.window.status_bar import PATIENCE_MS


class Progress(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._job: Job | None = None
        self._stage = paragraph(look="muted")
        self._bar = QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setFixedWidth(70)
        self._bar.setAccessibleName("Progress")
        self.setLayout(row(self._stage, self._bar, button("Cancel", self._cancel, "link")))
        self._poll = Soon(self, PATIENCE_MS, self._show_work)

    def watch(self, job: Job | None) -> None:
        self._job = job
        if job is None:
            self._poll.stop()
            self.hide()
        else:
            self._poll.request()

    def _show_work(self) -> None:
        if job := self._job:
            fraction = job.fraction
            self._stage.setText("Cancelling…" if job.cancelled else f"{job.stage or 'Waiting'}…")
            self._bar.setMaximum(0 if fraction is None else 1000)
            self._bar.setValue(round(1000 * (fraction or 0)))
            self.show()
            self._poll.request()

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()
