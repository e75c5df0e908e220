"""Where the window starts."""

import sys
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
    return application.exec()
