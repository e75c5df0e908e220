"""The checker's counts, the network's size, and what the workers are doing."""

from __future__ import annotations

import math
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Slot
from PySide6.QtWidgets import QStatusBar, QWidget

from bneditor.job import Job
from bneditor.model.evidence import describe_step
from bneditor.model.network import Network
from bneditor.model.variable import Kind
from bneditor.text import counted, figure
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import Soon, button, label, row
from bneditor.ui.widgets.job_bar import PATIENCE_MS, JobBar
from bneditor.ui.window.notices import Notices

if TYPE_CHECKING:
    from bneditor.inference.compilation import Compilation


class StatusBar(QObject):
    def __init__(
        self, session: Session, bar: QStatusBar, notices: Notices, counts: QWidget
    ) -> None:
        super().__init__(bar)
        self._session = session
        self._counted = Network()
        self._tree: Compilation | None = None
        self._network_text = self._tree_text = ""
        self._job: Job | None = None
        self.sizes = notices.idle
        self.activity = label(look="muted")
        self.progress = JobBar(120)
        self.cancel = button("Cancel", self._cancel, "link")
        work = QWidget()
        work.setLayout(row(self.activity, self.progress, self.cancel))
        work.setContentsMargins(0, 0, 8, 0)
        work.setFixedHeight(self.cancel.sizeHint().height())
        bar.insertWidget(0, counts)
        bar.addPermanentWidget(work)
        self._poll = Soon(self, PATIENCE_MS, self._show_work)
        recount = Soon(self, PATIENCE_MS, self._show_sizes)
        session.changed.connect(recount.request)
        session.live.changed.connect(recount.request)
        for worker in session.workers:
            worker.busy_changed.connect(self._poll.request)
        self._show_work()

    @Slot()
    def _show_sizes(self) -> None:
        network, live = self._session.network, self._session.live
        if not network.has_tables_of(self._counted) or network.steps != self._counted.steps:
            self._counted, self._network_text = network, _network_text(network)
        tree = live.answer.compilation if live.answer.network.has_tables_of(network) else None
        if not network or tree is None:
            self._tree = self._tree if network else None  # It goes with its document.
            self.sizes.setText(self._network_text)
        elif self._tree is not None and tree.has_tree_of(self._tree):
            self.sizes.setText(f"{self._network_text}   ·   {self._tree_text}")
        else:
            self.sizes.setText(self._network_text)
            # Counting the cells of thousands of cliques would be felt on the main thread.
            self._session.checking.submit(
                self, lambda _: tree.cells, partial(self._show_tree, tree)
            )

    def _show_tree(self, tree: Compilation, cells: int) -> None:
        cliques = counted(len(tree.links), "clique")
        self._tree, self._tree_text = (
            tree,
            f"junction tree of {cliques} and {counted(cells, 'cell')}",
        )
        self._show_sizes()

    @Slot()
    def _show_work(self) -> None:
        job = self._job = next(
            (job for worker in self._session.workers for job in worker.jobs), None
        )
        self.progress.setVisible(job is not None)
        self.cancel.setVisible(job is not None)
        if job is None:
            self.activity.setText("Ready")
            return
        self.activity.setText(self.progress.show_job(job))
        self._poll.request()

    def _cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()


def _network_text(network: Network) -> str:
    if not network:
        return ""
    shapes = [
        each.shape for node in network.nodes if node.kind is Kind.CHANCE for each in node.cpds
    ]
    arcs = sum(len(node.parents) for node in network.nodes) + len(network.temporal_arcs)
    free = sum(math.prod(shape[:-1]) * (shape[-1] - 1) for shape in shapes)
    sizes = f"{counted(len(network), 'node')}   ·   {counted(arcs, 'arc')}   ·   "
    parts = [counted(len(network.decisions), "decision")] if network.decisions else []
    parts += [counted(network.steps, "step")] * bool(describe_step(network))
    if network.computed:  # A formula's parameters aren't entries of a table.
        return sizes + "   ·   ".join([counted(len(network.computed), "formula"), *parts])
    if parts:
        return sizes + "   ·   ".join([counted(free, "free parameter"), *parts])
    joint = math.prod(states**count for states, count in Counter(s[-1] for s in shapes).items()) - 1
    return f"{sizes}{counted(free, 'free parameter')}, against {figure(joint)} in the full joint"
