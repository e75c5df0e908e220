"""How soon the window opens, and the longest that its event loop is held up.

    xvfb-run python benchmarks/responsiveness.py [NETWORK ...]

Each figure comes from a fresh process. The networks default to alarm and munin from ../shared.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

NETWORKS = Path(__file__).resolve().parents[2] / "shared" / "networks"
CLICKS = 10

BARE = """
from PySide6.QtWidgets import QApplication, QMainWindow
application = QApplication([]); window = QMainWindow(); window.resize(1366, 768); window.show()
"""
OURS = """
from bneditor.ui.application import start_application
from bneditor.ui.window.main_window import open_window
application = start_application(); window = open_window()
"""
UNTIL_PAINTED = """
import os
while not window.windowHandle().isExposed():
    application.processEvents()
os._exit(0)
"""


def seconds_to_open(script):
    def once():
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", script + UNTIL_PAINTED], check=True)
        return time.perf_counter() - started

    return min(once() for _ in range(5))


def watch(label, act, finished):
    """Runs the event loop from `act` until `finished`, with a timer that should tick every 2 ms."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, timer, ticks = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer), []

    def tick():
        ticks.append(time.perf_counter())
        if len(ticks) == 1:
            act()
        elif finished():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start(2)
    loop.exec()
    timer.stop()
    stall = max(later - earlier for earlier, later in pairwise(ticks))
    print(f"  {label:32} {ticks[-1] - ticks[0]:6.2f} s, longest stall {1000 * stall:4.0f} ms")


def use(path):
    import bneditor
    from bneditor.ui.application import start_application
    from bneditor.ui.window.main_window import open_window

    application = start_application()
    window = open_window()
    session = window.session

    def idle():
        return window.parts.checker.check.current and not any(lane.jobs for lane in session.lanes)

    def click():
        node = session.network.nodes[-1 - len(session.network.findings) * 3]
        belief = session.live.answer.beliefs[node.name]
        state = max(belief, key=belief.get)
        session.edit("Finding", lambda network: bneditor.set_finding(network, node.name, state))

    def keep_clicking():
        if idle() and len(session.network.findings) < CLICKS:
            click()
        return idle()

    window.opening.open(Path(path))
    watch("read, lay out and draw", application.processEvents, lambda: window.centre.editing)
    application.processEvents()
    watch("first beliefs and check", bool, idle)
    watch(
        "select a node, load the charts", lambda: session.reveal(next(iter(session.network))), idle
    )
    watch(f"{CLICKS} findings", click, keep_clicking)
    window.close_without_asking()


def main(paths):
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_STATE_HOME=home)
        bare, ours = seconds_to_open(BARE), seconds_to_open(OURS)
        print(f"Opening: {ours:.2f} s, against {bare:.2f} s for a bare window: {ours / bare:.1f}x")
        os.environ["NUMBA_CACHE_DIR"] = home
        for place, path in enumerate([paths[0], *paths]):
            print(
                Path(path).name,
                "" if place else "(the very first run: kernels compile)",
                flush=True,
            )
            subprocess.run([sys.executable, __file__, "--use", path], check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--use"]:
        use(sys.argv[2])
    else:
        main(sys.argv[1:] or [NETWORKS / "alarm.bif.gz", NETWORKS / "munin.bif.gz"])
