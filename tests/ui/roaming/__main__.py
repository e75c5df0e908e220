"""Drives the real window at random: `python -m tests.ui.roaming SEED COUNT`.

It is offscreen unless QT_QPA_PLATFORM says otherwise. A seed always makes the same choices, but
timers and workers keep their own pace, so a fault that hangs on timing may take several replays.
"""

import argparse
import faulthandler
import importlib
import json
import os
import pkgutil
import sys
import tempfile
import traceback
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

import bneditor
from bneditor.ui.runtime.application import start_application
from bneditor.ui.window.main_window import windows
from tests.ui.roaming.checks import PATIENCE, Footprint, listen
from tests.ui.roaming.materials import Materials
from tests.ui.roaming.roamer import Roamer

LONG_RUN = 4000
"""Actions. By half of these most kernels have loaded, and memory should grow no further."""


class Run:
    def __init__(self, seed, folder):
        self.seed, self.folder, self.number = seed, folder, 0
        self.faults = {}
        self._log = (folder / "actions.txt").open("w", buffering=1, encoding="utf-8")
        self.roamer = Roamer(Materials(folder), self._say)

    def go(self, count, keep_going):
        listen(self._report)
        start, halfway = self._footprint("at the start"), None
        for self.number in range(count):
            faulthandler.dump_traceback_later(2 * PATIENCE, exit=True)
            self._try(self.roamer.act, self.seed, self.number)
            if self.faults and not keep_going:
                return
            if count >= LONG_RUN and self.number == count // 2:
                halfway = self._footprint("halfway")
        end = self._footprint("at the end")
        self._try(end.check_nothing_is_left, start)
        if halfway:
            self._try(end.check_growth, halfway)

    def summary(self):
        roamer = self.roamer
        in_bar = {name for name in roamer.offered if name.startswith("/")}
        self._say(f"never chosen: {sorted(in_bar - roamer.chosen.keys())}")
        self._say(f"controls used: {sorted(roamer.handled)}")
        return (
            f"Seed {self.seed}: {self.number + 1} actions, {len(self.faults)} faults. "
            f"{roamer.interrupted} actions met work under way. Cards compared {roamer.compared} "
            f"times, documents reopened {roamer.reopened} times. "
            f"Chose {len(in_bar & roamer.chosen.keys())} of {len(in_bar)} menu commands."
        )

    def _footprint(self, when):
        self.roamer.close_all()
        footprint = Footprint.now()
        print(f"With no window, {when}: {footprint}", flush=True)
        return footprint

    def _say(self, text):
        print(self.number, text, file=self._log)

    def _try(self, step, *arguments):
        try:
            step(*arguments)
        except Exception:
            self._report(traceback.format_exc())

    def _report(self, fault):
        frames = [line for line in fault.splitlines() if line.startswith("  File")]
        kind = (*frames[-1:], fault.splitlines()[-1][:25])
        if kind in self.faults:
            return
        self.faults[kind] = fault
        last = (self.folder / "actions.txt").read_text(encoding="utf-8").splitlines()[-6:]
        replay = f"python -m tests.ui.roaming {self.seed} {self.number + 1}"
        print("\nFAULT after", *last, fault, f"Replay: {replay}", sep="\n", flush=True)
        if windows:
            network = windows[-1].session.network
            self._try(bneditor.save, network, self.folder / f"fault-{self.number}.bif")


class _Desktop(QObject):
    @Slot(QUrl)
    def ignore(self, _):
        """No browser or editor may start."""


def _isolate(folder):
    """Settings, recent files and recovery copies all go in the scratch folder."""
    import platformdirs

    platformdirs.user_config_path = lambda *_, **__: folder / "config"
    platformdirs.user_state_path = lambda *_, **__: folder / "state"
    if os.environ.get("QT_QPA_PLATFORM", "offscreen") == "offscreen":
        screens = [{"name": "desk", "width": 1920, "height": 1080}]
        (folder / "screens.json").write_text(json.dumps({"screens": screens}))
        os.environ["QT_QPA_PLATFORM"] = "offscreen:configfile=screens.json"
    os.environ["CUPS_SERVER"] = str(folder / "no printers")
    os.chdir(folder)
    QApplication.setAttribute(Qt.AA_DontUseNativeDialogs)


def _import_everything():
    """So that what loads on first use doesn't count as growth."""
    for module in pkgutil.walk_packages(bneditor.__path__, "bneditor."):
        if not module.name.endswith("__main__") and ".exchange." not in module.name:
            importlib.import_module(module.name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--keep-going", action="store_true", help="report each kind of fault once")
    parser.add_argument("--folder", type=Path, help="an empty one, for the files and the log")
    arguments = parser.parse_args()
    folder = (arguments.folder or Path(tempfile.mkdtemp(prefix="roaming-"))).resolve()
    print(f"Seed {arguments.seed}. Each action is logged in {folder / 'actions.txt'}", flush=True)
    _isolate(folder)
    application = start_application()
    desktop = _Desktop(application)
    for scheme in ("file", "http", "https", "mailto"):
        QDesktopServices.setUrlHandler(scheme, desktop, "ignore")
    if arguments.count >= LONG_RUN:
        _import_everything()
    run = Run(arguments.seed, folder)
    run.go(arguments.count, arguments.keep_going)
    print(run.summary(), flush=True)
    run.roamer.close_all()
    # Offscreen, Qt frees the clipboard's data after Python has ended, and crashes.
    application.clipboard().clear()
    return 1 if run.faults else 0


if __name__ == "__main__":
    sys.exit(main())
