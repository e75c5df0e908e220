"""Brings a window's editor up behind its start screen, without holding that up."""

from __future__ import annotations

import threading
from collections.abc import Generator
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from bneditor.errors import Error

if TYPE_CHECKING:
    from bneditor.ui.window.editor import Editor
    from bneditor.ui.window.main_window import MainWindow

POLL_MS = 5


class Loading(QObject):
    """A thread imports the modules. The widgets are then built, a step to each turn of the loop."""

    finished = Signal()

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.editor: Editor | None = None
        """None until it is whole."""
        self._window = window
        self._steps = self._load()
        self._importing = threading.Thread(
            target=import_module, args=[f"{__package__}.editor"], name="importing"
        )
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._step)

    @Slot()
    def begin(self) -> None:
        if self.editor is None and self._importing.ident is None:
            self._importing.start()
            self._timer.start(POLL_MS)

    @Slot()
    def finish(self) -> Editor:
        """Do all that is left, now."""
        if self.editor is None:
            if self._importing.is_alive():
                self._importing.join()
            self._timer.stop()
            for _ in self._steps:
                pass
        if self.editor is None:
            raise Error("The editor could not be loaded.")
        return self.editor

    def close(self) -> None:
        self._timer.stop()
        self._steps.close()
        if self.editor is not None:
            self.editor.close()

    @Slot()
    def _step(self) -> None:
        if not self._importing.is_alive():
            self._timer.stop()
            if next(self._steps, False):
                self._timer.start(0)

    def _load(self) -> Generator[bool, None, None]:
        from bneditor.ui.window.editor import Editor

        editor = Editor(self._window)
        try:
            for _ in editor.build():
                yield True
        except GeneratorExit:
            # The window has closed, and the session's threads must end.
            editor.session.close()
            raise
        self.editor = editor
        self.finished.emit()
