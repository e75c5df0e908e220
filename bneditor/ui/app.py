"""Where the window starts."""

import sys
import threading
from pathlib import Path

from bneditor.ui.system_needs import obstacle


def run(path: Path | None = None) -> int:
    """Open the editor, and give the exit status once its last window has closed."""
    if reason := obstacle():
        print(reason, file=sys.stderr)
        return 1
    # Only now is it safe to import Qt.
    from bneditor.ui.application import start_application
    from bneditor.ui.window.main_window import open_window

    application = start_application()
    window = open_window()
    if path is not None:
        window.opening.open(path)
    window.autosave.offer_recovery()
    threading.Thread(target=_warm_up, name="warming", daemon=True).start()
    return application.exec()


def _warm_up() -> None:
    from bneditor.inference.warming import compile_kernels

    compile_kernels()
