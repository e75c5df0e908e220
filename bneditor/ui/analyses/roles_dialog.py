"""One list in which to mark hypotheses, tests and faults, and to give their costs."""

import re
from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSortFilterProxyModel, Qt, Slot
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHeaderView,
    QPushButton,
    QWidget,
)

from bneditor.editing.tables.numbers import exact_text, is_bare, read_number
from bneditor.errors import ModelError
from bneditor.model.edits import update_nodes
from bneditor.model.network import Network
from bneditor.model.node import Node, Role
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import STRETCH, button, column, paragraph, row
from bneditor.ui.widgets.inline_editor import InlineTable
from bneditor.ui.widgets.plain_table import ROOT, Index
from bneditor.ui.widgets.popups import add_tick, passing_menu
from bneditor.ui.window.search import SearchField

_HEADERS = ("Node", "Role", "Cost to observe", "Faulty states", "Cost to repair")
NODE, ROLE, OBSERVING, FAULTS, REPAIR = range(len(_HEADERS))
_COSTS = {OBSERVING: "observing_cost", REPAIR: "repair_cost"}
_EXTENDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


def roles_button(page: QWidget, session: Session) -> QPushButton:
    return button("Roles and costs…", lambda: RolesDialog(page, session).open(), "link")


class RolesDialog(QDialog):
    """Each change is an edit at once. A role or a cost goes to all the selected rows."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Roles and costs")
        self._nodes = _Nodes(self, session)
        self._found = QSortFilterProxyModel(self)
        self._found.setSourceModel(self._nodes)
        self._found.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.table = InlineTable(session)
        self.table.set_cell = self._set_cost
        self.table.setAccessibleName("Roles and costs")
        self.table.setModel(self._found)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setSectionResizeMode(NODE, QHeaderView.ResizeMode.Interactive)
        self.table.setColumnWidth(NODE, 220)
        self.table.setWordWrap(False)
        self.table.clicked.connect(self._offer)
        self.table.activated.connect(self._offer)
        search = SearchField("Find a node", self.table)
        search.textChanged.connect(self._found.setFilterFixedString)
        self.problem = paragraph(look="error")
        hint = paragraph(
            "Click a cell to choose a role or a state, or to type a cost. "
            "Diagnosis ranks the faulty states of the hypotheses. Its tests are the symptoms, the "
            "risk factors and whatever has a cost to observe. Troubleshooting tries the nodes that "
            "have faulty states and a cost to repair. Use one unit for all costs.",
            "muted",
        )
        done = button("Done", self.accept, "primary")
        done.setAutoDefault(False)
        self.setLayout(
            column(hint, search, self.table, row(self.problem, STRETCH, done), margin=14)
        )
        self.resize(720, 460)

    def _set_cost(self, shown: Index, text: str) -> None:
        index = self._found.mapToSource(shown)
        try:
            cost = _read_cost(text)
        except ModelError as refusal:
            self.problem.setText(str(refusal))
        else:
            self._set("Set the cost", self._chosen(index), **{_COSTS[index.column()]: cost})

    def _chosen(self, index: Index) -> list[str]:
        rows = {self._found.mapToSource(each).row() for each in self.table.selectedIndexes()}
        nodes = self._nodes.network.nodes
        return [nodes[each].name for each in (rows if index.row() in rows else [index.row()])]

    def _set(self, label: str, names: list[str], **details: object) -> None:
        self.problem.clear()
        self._session.edit(label, lambda network: update_nodes(network, names, **details))

    @Slot(QModelIndex)
    def _offer(self, shown: QModelIndex) -> None:
        index = self._found.mapToSource(shown)
        extending = QApplication.keyboardModifiers() & _EXTENDING
        if index.column() not in (ROLE, FAULTS) or extending:
            return
        node, menu = self._nodes.network.nodes[index.row()], passing_menu(self)
        if index.column() == ROLE:
            for role in (None, *Role):
                choose = partial(self._set, "Set the role", self._chosen(index), role=role)
                menu.addAction((role or "no role").capitalize(), choose)
        else:
            for state in node.states:
                faults = tuple({*node.faults} ^ {state})
                toggle = partial(self._set, "Mark a faulty state", [node.name], faults=faults)
                add_tick(menu, state, state in node.faults, toggle)
        menu.popup(self.table.viewport().mapToGlobal(self.table.visualRect(shown).bottomLeft()))


class _Nodes(QAbstractTableModel):
    def __init__(self, dialog: RolesDialog, session: Session) -> None:
        super().__init__(dialog)
        self._session = session
        self.network: Network = session.network
        session.changed.connect(self._follow)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.network)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADERS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        across = orientation == Qt.Orientation.Horizontal
        return _HEADERS[section] if across and role == Qt.ItemDataRole.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() in _COSTS else flags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return _texts(self.network.nodes[index.row()])[index.column()]
        return None

    @Slot()
    def _follow(self) -> None:
        if len(self.network) == len(self._session.network):
            self.network = self._session.network
            self.dataChanged.emit(self.index(0, ROLE), self.index(len(self.network) - 1, REPAIR))
        else:
            self.beginResetModel()
            self.network = self._session.network
            self.endResetModel()


def _texts(node: Node) -> tuple[str, ...]:
    observing, repair = (
        "" if cost is None else exact_text(cost) for cost in (node.observing_cost, node.repair_cost)
    )
    role = (node.role or "").capitalize()
    return node.full_label, role, observing, ", ".join(node.faults), repair


def _read_cost(text: str) -> float | None:
    text = text.strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise ModelError(f"“{text}” could mean {whole} or {decimal}. Type one of those.")
    cost = read_number(text)
    if text and (cost is None or cost < 0 or not is_bare(text)):
        raise ModelError(f"“{text}” is not a cost. Type a number, 0 or more, without its unit.")
    return cost
