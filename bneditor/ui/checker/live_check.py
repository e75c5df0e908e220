"""Runs the checker in the background after each edit that could change what it finds."""

from functools import partial

from PySide6.QtCore import QObject, Signal, Slot

from bneditor.editing.checker import check
from bneditor.editing.problems import Problem
from bneditor.errors import Error
from bneditor.model.network import Network
from bneditor.ui.session import Session
from bneditor.ui.timers import Soon

WAIT_FOR_PRIOR_MS = 500
"""The engine is working out the prior anyway, and the checker can use it."""


class LiveCheck(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.network = Network()
        """The snapshot in which `problems` were found."""
        self.problems: list[Problem] = []
        self.failure: Error | None = None
        self._asked = self.network
        self._due = Soon(self, WAIT_FOR_PRIOR_MS, self.run)
        session.opened.connect(self._forget)
        session.changed.connect(self._follow_network)
        session.live.changed.connect(self._run_if_ready)

    @property
    def current(self) -> bool:
        return self.failure is None and self.network is self._asked

    @Slot()
    def run(self) -> None:
        self._due.stop()
        network, answer = self._asked, self._session.live.answer
        prior = answer.prior if answer.network.has_tables_of(network) else None
        work = partial(check, network, prior)
        self._session.checking.submit(self, work, partial(self._show, network), self._fail)

    @Slot()
    def _follow_network(self) -> None:
        network, asked = self._session.network, self._asked
        if not network.has_tables_of(asked) or network.expectations != asked.expectations:
            self._asked, self.failure = network, None
            self._session.checking.drop(self)
            self._due.request()
            self._run_if_ready()
            self.changed.emit()

    @Slot()
    def _run_if_ready(self) -> None:
        live = self._session.live
        if self._due.isActive() and not live.stale and self._asked is self._session.network:
            self.run()

    @Slot()
    def _forget(self) -> None:
        self._due.stop()
        self._session.checking.drop(self)
        self._asked = Network()
        self._show(self._asked, [])

    def _show(self, network: Network, problems: list[Problem]) -> None:
        self.network, self.problems, self.failure = network, problems, None
        self.changed.emit()

    def _fail(self, failure: Error) -> None:
        self.failure = failure
        self.changed.emit()
