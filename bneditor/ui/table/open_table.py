"""Which node's table is open and how it is shown. The pieces of the table's part share this."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QObject, Signal

from bneditor.editing.tables.sheet import Sheet
from bneditor.model.limits import table_fits
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.ui.session import Session
from bneditor.ui.settings import settings

# A rule's table of more cells than this is worked out off the main thread.
_QUICK_CELLS = 2**18
_DEFAULTS = {"transposed": False, "percent": False, "shaded": True}


class OpenTable(QObject):
    leaving = Signal()
    """Another node is about to be opened. Whatever is half typed must be entered now."""
    abandoned = Signal()
    """Another document was opened. Whatever is half typed must be dropped."""
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self._document = session.document
        self.node: Node | None = None
        self.sheet: Sheet | None = None
        """None if there is no node, or its table is too large or still being worked out."""
        stored = settings()
        self.options = {
            option: bool(stored.value(f"table/{option}", default, bool))
            for option, default in _DEFAULTS.items()
        }
        self.drafts: dict[int, str] = {}
        """By node, the text of a formula that is not yet fit to enter."""
        self._filters: dict[int, Mapping[str, str]] = {}
        session.opened.connect(self._forget)
        session.changed.connect(self._follow_network)
        session.selection_changed.connect(self._follow_selection)
        self._follow_selection()

    @property
    def only(self) -> Mapping[str, str]:
        return self._filters.get(self.node.id, {}) if self.node else {}

    def latest(self, node: Node) -> Node | None:
        """The node as it is now. The same id in another document is another node."""
        same_document = self._document is self.session.document
        return self.session.network.by_id.get(node.id) if same_document else None

    def edit(
        self, label: str, change: Callable[[Network, str], Network], group: object = None
    ) -> bool:
        """Apply `change`, which is given the network and the node's name."""
        if self.node is None or self.latest(self.node) is None:
            return False
        name = self.node.name
        return self.session.edit(label, lambda network: change(network, name), group)

    def toggle(self, option: str) -> None:
        self.leaving.emit()
        self.options[option] = not self.options[option]
        settings().setValue(f"table/{option}", self.options[option])
        self._open(self.node)

    def filter(self, only: Mapping[str, str]) -> None:
        if self.node is not None:
            self.leaving.emit()
            self._filters[self.node.id] = only
            self._open(self.node)

    def _forget(self) -> None:
        self.abandoned.emit()
        self._filters.clear()
        self.drafts.clear()
        self._open(None)
        self._document = self.session.document

    def _follow_network(self) -> None:
        node = self.latest(self.node) if self.node else None
        if node is not self.node:
            self._open(node)

    def _follow_selection(self) -> None:
        wanted = self.session.selection[-1] if self.session.selection else None
        if wanted != (self.node.id if self.node else None):
            self.leaving.emit()
            self._open(None if wanted is None else self.session.network.by_id.get(wanted))

    def _open(self, node: Node | None) -> None:
        self.node, self.sheet = node, None
        self.session.background.drop(self)
        if node is not None and table_fits(node.definition.shape):
            sheet = Sheet(node, self.only, self.options["transposed"], self.options["percent"])
            if _is_at_hand(node):
                self.sheet = sheet
            else:
                self.session.background.submit(
                    self, lambda _: node.definition.rows, lambda _: self._open(node)
                )
        self.changed.emit()


def _is_at_hand(node: Node) -> bool:
    definition, whole = node.definition, Sheet(node)
    return (
        definition.generator is None
        or definition.stored is not None
        or "rows" in vars(definition)
        or whole.line_count * whole.state_count <= _QUICK_CELLS
    )
