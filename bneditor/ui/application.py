"""Sets the process up for a window that has Python threads working behind it."""

import gc
import operator
import os
import signal
import sys

from PySide6.QtCore import (
    QMessageLogContext,
    QObject,
    QTimerEvent,
    QtMsgType,
    qInstallMessageHandler,
)
from PySide6.QtWidgets import QApplication

from bneditor.ui.desktop import Application
from bneditor.ui.faults import faults
from bneditor.ui.icons import application_icon
from bneditor.ui.style import install_style
from bneditor.ui.system_needs import NO_DISPLAY

SWITCH_INTERVAL = 0.0002
"""Each call from Qt into Python waits this many seconds for a busy worker to yield the GIL."""
COLLECT_EVERY_MS = 50
LIBRARY_MODULES = 50
"""This many new modules mean that a large library has been loading."""


def start_application() -> QApplication:
    sys.setswitchinterval(SWITCH_INTERVAL)
    # Python's own handler would turn Ctrl+C in the terminal into an exception in some slot.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    qInstallMessageHandler(_explain_failure_to_start)
    application = Application(["bneditor"])
    qInstallMessageHandler(None)
    application.setApplicationName("bneditor")
    application.setDesktopFileName("bneditor")
    application.setWindowIcon(application_icon())
    install_style()
    faults().install()
    _Collector(application)
    return application


class _Collector(QObject):
    """Left to itself, Python's collector could destroy a Qt object on a worker thread."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._modules = self._blocks = 0
        gc.disable()
        self._set_aside()
        self.startTimer(COLLECT_EVERY_MS)

    def timerEvent(self, event: QTimerEvent) -> None:
        young, middle, old = map(operator.gt, gc.get_count(), gc.get_threshold())
        if len(sys.modules) > self._modules + LIBRARY_MODULES:
            self._set_aside()
        # A full collection can be felt, so it waits for the heap to grow and for a drag to end.
        elif (
            old
            and young
            and sys.getallocatedblocks() > 1.25 * self._blocks
            and not QApplication.mouseButtons()
        ):
            gc.collect()
            self._blocks = sys.getallocatedblocks()
        elif young:
            gc.collect(1 if middle else 0)

    def _set_aside(self) -> None:
        """What has been imported stays for good, and needn't be looked through."""
        gc.freeze()
        # Importing has made a full collection overdue. This one has nothing to look at.
        gc.collect()
        self._modules, self._blocks = len(sys.modules), sys.getallocatedblocks()


def _explain_failure_to_start(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        print(NO_DISPLAY, file=sys.stderr, flush=True)
        # Qt would abort on return.
        os._exit(1)
    # Qt blames this library for any failure, but it has been checked.
    if "xcb-cursor0" not in message:
        print(message, file=sys.stderr)
