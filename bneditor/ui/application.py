"""Sets the process up for a window that has Python threads working behind it."""

import gc
import os
import signal
import sys

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from bneditor.ui.faults import faults
from bneditor.ui.icons import application_icon
from bneditor.ui.style import install_style
from bneditor.ui.system_needs import NO_DISPLAY

SWITCH_INTERVAL = 0.0002
"""Each call from Qt into Python waits this many seconds for a busy worker to yield the GIL."""
COLLECT_EVERY_MS = 250


def start_application() -> QApplication:
    sys.setswitchinterval(SWITCH_INTERVAL)
    # Python's own handler would turn Ctrl+C in the terminal into an exception in some slot.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    qInstallMessageHandler(_explain_failure_to_start)
    application = QApplication(["bneditor"])
    qInstallMessageHandler(None)
    application.setApplicationName("bneditor")
    application.setDesktopFileName("bneditor")
    application.setWindowIcon(application_icon())
    install_style()
    faults().install()
    # Left to itself, the collector could destroy a Qt object on a worker thread.
    gc.disable()
    collector = QTimer(application)
    collector.timeout.connect(_collect_garbage)
    collector.start(COLLECT_EVERY_MS)
    return application


def _collect_garbage() -> None:
    due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    # A full collection would be felt in the middle of a drag.
    if due[2] and not QApplication.mouseButtons():
        gc.collect(2)
    elif due[0]:
        gc.collect(1 if due[1] else 0)


def _explain_failure_to_start(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        print(NO_DISPLAY, file=sys.stderr, flush=True)
        # Qt would abort on return.
        os._exit(1)
    # Qt blames this library for any failure, but it has been checked.
    if "xcb-cursor0" not in message:
        print(message, file=sys.stderr)
