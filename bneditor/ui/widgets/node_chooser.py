"""A drop-down list of the network's nodes that have states, or that pass another test."""

import re
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Signal, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox

from bneditor.errors import ModelError
from bneditor.model.node import Node
from bneditor.model.variable import Kind, Variable
from bneditor.ui.session import Session


def has_states(node: Node) -> bool:
    return node.kind is not Kind.UTILITY and not node.variable.is_quantity


class NodeChooser(QComboBox):
    """It keeps its node through renaming, and says when that node's states change."""

    chosen = Signal()

    def __init__(
        self,
        session: Session,
        name: str,
        node_id: int | None,
        offers: Callable[[Node], bool] = has_states,
    ) -> None:
        super().__init__()
        self._session, self._offers = session, offers
        self._nodes: tuple[Node, ...] = ()
        self._listed: dict[int, str] = {}
        self.variable: Variable | None = None
        self.setAccessibleName(name)
        self.setPlaceholderText("Choose a node")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self.currentIndexChanged.connect(self._announce)
        session.changed.connect(self._follow)
        self._list()
        self.setCurrentIndex(self.findData(node_id))

    @property
    def name(self) -> str:
        if self.variable is None:
            raise ModelError("Choose a node.")
        return self.variable.name

    def choose(self, name: str) -> None:
        self._list()
        node = self._session.network.get(name)
        self.setCurrentIndex(self.findData(node.id) if node else -1)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._list()

    @Slot()
    def _follow(self) -> None:
        # Listing a large network takes time, which a chooser that is out of sight needn't spend.
        if self.isVisible():
            self._list()
        self._announce()

    def _list(self) -> None:
        if self._nodes is self._session.network.nodes:
            return
        self._nodes = self._session.network.nodes
        listed = {node.id: node.full_label for node in self._nodes if self._offers(node)}
        if listed != self._listed:
            self._listed, kept = listed, self.currentData()
            with QSignalBlocker(self):
                self.clear()
                for node_id in sorted(listed, key=lambda each: _in_number_order(listed[each])):
                    self.addItem(listed[node_id], node_id)
                self.setCurrentIndex(self.findData(kept))
        self._announce()

    @Slot()
    def _announce(self) -> None:
        node = self._session.network.by_id.get(self.currentData())
        if self.variable != (variable := node.variable if node else None):
            self.variable = variable
            self.chosen.emit()


def _in_number_order(text: str) -> str:
    """A key by which Site 2 comes before Site 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), text.casefold())
