"""Which node's table is open and how it is shown. The pieces of the table's part share this."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from PySide6.QtCore import QObject, Signal, Slot

from bneditor.editing.tables.sheet import Sheet
from bneditor.model.limits import table_fits
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.time_edits import as_at_step, edit_at_step
from bneditor.model.variable import Kind
from bneditor.ui.runtime.settings import settings
from bneditor.ui.session import Session
from bneditor.ui.theme.colours import theme

# A rule's table of more cells than this is worked out off the main thread.
_QUICK_CELLS = 2**18
_DEFAULTS = {"transposed": False, "shaded": True}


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
        self.whole: Node | None = None
        self.step = 0
        """Of a node with several tables, the one that holds at this step is open."""
        self.node: Node | None = None
        """`whole` with just the table that is open."""
        self.sheet: Sheet | None = None
        """None if there is no node, or its table is too large or still being worked out."""
        stored = settings()
        self.options = {
            option: bool(stored.value(f"table/{option}", default, bool))
            for option, default in _DEFAULTS.items()
        }
        self.drafts: dict[tuple[int, int], str] = {}
        """By node and step, the text of a formula that is not yet fit to enter."""
        self._kept_open = False
        self._filters: dict[int, Mapping[str, str]] = {}
        theme().changed.connect(self._follow_notation)
        session.opened.connect(self._forget)
        session.changed.connect(self._follow_network)
        session.live.changed.connect(self._follow_policy)
        session.selection_changed.connect(self._follow_selection)
        self._follow_selection()

    @property
    def only(self) -> Mapping[str, str]:
        return self._filters.get(self.node.id, {}) if self.node else {}

    def latest(self, node: Node) -> Node | None:
        """The node as it is now. The same id in another document is another node."""
        whole = self._latest_whole(node)
        return whole and as_at_step(whole, node.cpd.lag)

    def edited(self, node: Node, change: Callable[[Network, str], Network]) -> Network:
        """The network with `change` made to the table that `node`, which is the latest, has."""
        step, name = node.cpd.lag, node.name
        return edit_at_step(self.session.network, name, step, lambda view: change(view, name))

    def edit(
        self, label: str, change: Callable[[Network, str], Network], group: object = None
    ) -> bool:
        """Apply `change`, which is given the network and the node's name."""
        if (node := self.node) is None or self.latest(node) is None:
            return False
        return self.session.edit(label, lambda _: self.edited(node, change), group)

    def edit_states(self, label: str, change: Callable[[Network, str], Network]) -> bool:
        """As `edit`, for a change that all the node's tables follow."""
        if (node := self.node) is None or self.latest(node) is None:
            return False
        return self.session.edit(label, lambda network: change(network, node.name))

    def keep_open(self, kept: bool) -> None:
        """Stay on the last node while nothing is selected, or follow the selection again."""
        self._kept_open = kept
        if not kept:
            self.leaving.emit()
            self._follow_selection()

    def go_to_step(self, step: int) -> None:
        self.leaving.emit()
        self.step = step
        self._open(self.whole)

    def toggle(self, option: str) -> None:
        self.leaving.emit()
        self.options[option] = not self.options[option]
        settings().setValue(f"table/{option}", self.options[option])
        self._open(self.whole)

    def filter(self, only: Mapping[str, str]) -> None:
        if self.node is not None:
            self.leaving.emit()
            self._filters[self.node.id] = only
            self._open(self.whole)

    def _forget(self) -> None:
        self.abandoned.emit()
        self._filters.clear()
        self.drafts.clear()
        self._open(None)
        self._document = self.session.document

    @Slot()
    def _follow_notation(self) -> None:
        self.leaving.emit()
        self._open(self.whole)

    def _follow_network(self) -> None:
        whole = self.whole and self._latest_whole(self.whole)
        sheet, network = self.sheet, self.session.network
        if whole is not self.whole or (
            sheet and sheet.headings != network.parent_headings(sheet.node)
        ):
            self._open(whole)

    def _latest_whole(self, node: Node) -> Node | None:
        same_document = self._document is self.session.document
        return self.session.network.by_id.get(node.id) if same_document else None

    def _follow_policy(self) -> None:
        if self.node is not None and self.node.kind is Kind.DECISION:
            self._open(self._latest_whole(self.node))

    def _policy_sheet(self, node: Node) -> Sheet:
        live = self.session.live
        policy = (
            None if (beliefs := live.answer.beliefs) is None else beliefs.policy_of(node.variable)
        )
        return replace(Sheet.of_decision(node, policy), stale=live.stale)

    def _follow_selection(self) -> None:
        wanted = self.session.selection[-1] if self.session.selection else None
        if wanted is None and self._kept_open:
            return
        if wanted != (self.node.id if self.node else None):
            self.leaving.emit()
            self._open(None if wanted is None else self.session.network.by_id.get(wanted))

    def _open(self, whole: Node | None) -> None:
        before = self.whole and (self.whole.id, self.whole.earlier_parents)
        if whole is not None and before != (whole.id, whole.earlier_parents):
            self.step = whole.cpds[-1].lag
        node = whole and as_at_step(whole, self.step)
        self.whole, self.node, self.sheet = whole, node, None
        self.session.background.drop(self)
        transposed = self.options["transposed"]
        if node is not None and node.kind is Kind.DECISION:
            self.sheet = replace(self._policy_sheet(node), only=self.only, transposed=transposed)
        elif node is not None and table_fits(node.cpd.shape) and not is_formula_only(node):
            sheet = Sheet(node, self.only, transposed, theme().notation)
            if _is_at_hand(node):
                self.sheet = sheet
            else:
                self.session.background.submit(
                    self, lambda _: node.cpd.rows, lambda _: self._open(whole)
                )
        if self.sheet is not None:
            headings = self.session.network.parent_headings(self.sheet.node)
            self.sheet = replace(self.sheet, headings=headings)
        self.changed.emit()


def is_formula_only(node: Node) -> bool:
    """Whether it has a formula, and no table that would mean anything."""
    return node.variable.is_quantity or (node.is_computed and not node.cpd.has_table)


def _is_at_hand(node: Node) -> bool:
    cpd, whole = node.cpd, Sheet(node)
    return (
        cpd.rule is None
        or cpd.stored is not None
        or "rows" in vars(cpd)
        or whole.line_count * whole.state_count <= _QUICK_CELLS
    )
