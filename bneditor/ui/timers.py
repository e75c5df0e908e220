"""Timers for work that should happen once, however many changes ask for it."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Slot


class Soon(QTimer):
    """Runs a while after the first `request`. Further requests neither delay nor repeat it."""

    def __init__(self, parent: QObject, delay_ms: int, run: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setSingleShot(True)
        self.setInterval(delay_ms)
        self.timeout.connect(run)

    @Slot()
    def request(self) -> None:
        if not self.isActive():
            self.start()
