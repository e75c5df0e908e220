"""What must hold whatever the user does."""

import faulthandler
import gc
import sys
import threading
import time
import traceback
import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import psutil
from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

import bneditor as bn
from bneditor.drawing.card_contents import CardContents
from bneditor.ui.canvas.model import DIM_AFTER_MS
from bneditor.ui.session import Session
from bneditor.ui.theme.colours import theme
from tests.ui.roaming.hands import breathe

PATIENCE = 180
"""Seconds before it counts as a hang. Kernels may have to compile, on a busy machine."""
_NOT_OURS = (
    "QEventDispatcherWin32Private::registerTimer: Failed to create a precise",
    "This plugin does not support",
    "This plugin supports grabbing",
    "Mouse event at",
)
"""From Wine, the offscreen platform, and QTest when a drag ends outside the window."""


class Fault(AssertionError):
    pass


def listen(report):
    """`report` hears of each exception and warning, from any thread."""

    def raised(fault):
        report("".join(traceback.format_exception(fault)))

    def said(kind, _, message):
        if kind != QtMsgType.QtDebugMsg and not message.startswith(_NOT_OURS):
            report(f"{''.join(traceback.format_stack(limit=7)[:-1])}Qt warns: {message}")

    faulthandler.enable()
    sys.excepthook = lambda _, fault, __: raised(fault)
    threading.excepthook = sys.unraisablehook = lambda told: raised(told.exc_value)
    warnings.showwarning = lambda *told: report(warnings.formatwarning(*told[:4]))
    qInstallMessageHandler(said)


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.001)
        breathe()
    return met


def check_cards(window):
    """Each card on show says what a fresh engine says, unless it is dimmed."""
    session, cards = window.session, window.parts.canvas.view.canvas_scene.cards
    network = session.network

    def readings():
        subjects = [figure.subject or () for figure in cards.values()]
        return [part for subject in subjects for part in subject if isinstance(part, CardContents)]

    if session.live.stale:
        # They may take a moment to dim, so that a quick answer doesn't flicker.
        def dimmed():
            return not session.live.stale or all(reading.stale for reading in readings())

        if not wait_until(dimmed, 20 * DIM_AFTER_MS / 1000):
            raise Fault("The cards show stale beliefs undimmed.")
        return
    shown = [each for each in readings() if each.probabilities or each.utilities]
    if not shown or not session.live.answer.beliefs.exact:
        return
    fresh = _fresh_beliefs(network)
    for reading in shown:
        right = CardContents.of(network, network[reading.variable.name], fresh)
        right = replace(right, notation=theme().notation)
        bare = [
            replace(each, probabilities=None, utilities=None, quantity=None)
            for each in (reading, right)
        ]
        numbers = [_numbers_on(each) for each in (reading, right)]
        if bare[0] != bare[1] or len(numbers[0]) != len(numbers[1]) or not np.allclose(*numbers):
            raise Fault(f"{reading}\n{right}\nA card differs from a fresh engine's answer.")


def _numbers_on(card):
    moments = (card.quantity.mean, card.quantity.sd) if card.quantity else ()
    return (*(card.probabilities or ()), *(card.utilities or ()), *moments)


def _fresh_beliefs(network):
    if network.is_dynamic and network.is_diagram:
        return bn.Engine(network).query(network.entered)
    if network.is_dynamic:
        findings = bn.findings_over_time(network)
        course = bn.TimeEngine(network).query(findings, network.steps, network.interventions)
        return course.at(network.shown_step)
    return bn.Engine(network).query(network.findings, network.interventions)


def check_saving(network):
    reopened = bn.loads(bn.dumps(network))
    for saved, read in zip(network.nodes, reopened.nodes, strict=True):
        if saved != replace(read, id=saved.id):
            raise Fault(f"{saved}\n{read}\nA node reopens otherwise than it was saved.")
    if (rest := replace(reopened, nodes=())) != replace(network, nodes=()):
        raise Fault(f"{vars(network)}\n{vars(rest)}\nThe network reopens otherwise.")


class Footprint(NamedTuple):
    megabytes: int
    """Resident."""
    objects: int
    sessions: int
    widgets: int
    threads: int

    @classmethod
    def now(cls):
        """With time for the application to tidy up, since the driver doesn't do that for it."""
        wait_until(lambda: False, 1)
        resident = psutil.Process().memory_info().rss >> 20
        # An exception in a slot stays here, with its frames, and would be reported twice.
        sys.last_value = sys.last_traceback = None
        gc.unfreeze()
        gc.collect()
        objects = gc.get_objects()
        gc.freeze()
        return cls(
            resident,
            len(objects),
            sum(type(each) is Session for each in objects),
            len(QApplication.allWidgets()),
            threading.active_count(),
        )

    def check_nothing_is_left(self, start):
        if self.sessions or self.widgets > start.widgets or self.threads > start.threads:
            raise Fault(f"From {start} to {self}.\nSomething has outlived its window.")

    def check_growth(self, earlier):
        """The allowance is for caches, and for a kernel that is seldom needed."""
        if self.megabytes > earlier.megabytes + 100 or self.objects > earlier.objects + 50_000:
            raise Fault(f"From {earlier} to {self}.\nMemory has grown.")
