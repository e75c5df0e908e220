"""The timeline's cells: a finding where there is one, and otherwise what is believed."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Slot
from PySide6.QtGui import QColor, QFont

from bneditor.analysis.courses import Figures
from bneditor.drawing.text import elide
from bneditor.editing.typed_findings import finding_text, read_finding
from bneditor.model.evidence import set_finding_at
from bneditor.model.findings import Finding
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.scenarios import Track
from bneditor.model.variable import Kind
from bneditor.text import percent_texts, utility_text
from bneditor.ui.session import Session
from bneditor.ui.theme.colours import theme
from bneditor.ui.time.figures import LiveFigures
from bneditor.ui.time.step_bar import has_time
from bneditor.ui.widgets.plain_table import ROOT, Index, Role
from bneditor.ui.widgets.plain_text import plain_tooltip

_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_MOST_STATES_TOLD = 12


class GridModel(QAbstractTableModel):
    def __init__(self, session: Session, figures: LiveFigures) -> None:
        super().__init__(figures)
        self._session, self._figures = session, figures
        self.network = Network()
        self._steps = 0
        self._bold = QFont()
        self._bold.setBold(True)
        session.changed.connect(self.follow)
        figures.changed.connect(self.follow)

    @Slot()
    def follow(self) -> None:
        network = self._session.network
        network, steps = (network, network.steps) if has_time(self._session) else (Network(), 0)
        if steps != self._steps or list(network.by_id) != list(self.network.by_id):
            self.beginResetModel()
            self.network, self._steps = network, steps
            self.endResetModel()
        self.network = network

    def finding(self, node: Node, step: int) -> Finding | None:
        # A node that exists once has the same finding at every step.
        return self.network.entered.tracks.get(node.name, Track()).at(step * node.variable.repeats)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.network)

    def columnCount(self, parent: Index = ROOT) -> int:
        return self._steps

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_utility = self.network.nodes[index.row()].kind is Kind.UTILITY
        return Qt.ItemFlag.ItemIsEnabled if is_utility else _FLAGS

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            label = " ".join(self.network.nodes[section].label.split())
            return elide(label, 150, 13) if role == Role.DisplayRole else None
        if role == Role.DisplayRole:
            return f"▾ {section:,}" if section == self.network.shown_step else f"{section:,}"
        return "Click to show this step on the cards." if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        node, step, colours = self.network.nodes[index.row()], index.column(), theme().colours
        finding, forced = self.finding(node, step), self.network.interventions.get(node.name)
        match role:
            case Role.EditRole:
                return finding_text(finding)
            case Role.DisplayRole if forced:
                return f"do({forced})"
            case Role.DisplayRole:
                return self._belief(node, step) if finding is None else finding_text(finding)
            case Role.TextAlignmentRole:
                return Qt.AlignmentFlag.AlignCenter
            case Role.ForegroundRole:
                return QColor(colours.muted if finding is None else colours.text)
            case Role.BackgroundRole if finding is not None:
                return QColor(colours.finding_soft)
            case Role.FontRole if finding is not None:
                return self._bold
            case Role.ToolTipRole:
                chances = zip(
                    node.states[:_MOST_STATES_TOLD], self._chances(node, step), strict=False
                )
                lines = [f"{node.label} at step {step:,}", *(f"{s}: {p}" for s, p in chances)]
                return plain_tooltip("\n".join(lines))
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        node = self.network.nodes[index.row()]
        if value == self.data(index, Role.EditRole):
            return True
        at = partial(set_finding_at, name=node.name, step=index.column())
        return self._session.edit(
            "Set evidence", lambda network: at(network, finding=read_finding(node.variable, value))
        )

    def _belief(self, node: Node, step: int) -> str:
        if node.kind is Kind.UTILITY:
            return self._expectation(node, step)
        if (figures := self._current(node)) is None:
            return ""
        if figures.path is not None:
            return figures.path.states[node.name][step]
        if node.variable.is_quantity:
            return f"mean {utility_text(figures.marginal(node.name, step).mean)}"
        best = int(figures.beliefs(node.name)[step].argmax())
        return f"{elide(node.states[best], 50, 12)} {self._chances(node, step)[best]}"

    def _expectation(self, utility: Node, step: int) -> str:
        beliefs = self._session.live.answer.beliefs
        if beliefs is None or not (beliefs.lowered and beliefs.solution and self._figures.current):
            return ""
        name = beliefs.lowered.name(utility.name, step)
        return (
            utility_text(beliefs.solution.utilities[name])
            if beliefs.lowered.step_of(name) == step
            else ""
        )

    def _chances(self, node: Node, step: int) -> list[str]:
        if (figures := self._current(node)) is None or node.variable.is_quantity:
            return []
        return percent_texts(figures.beliefs(node.name)[step].tolist())

    def _current(self, node: Node) -> Figures | None:
        """Numbers that are out of date aren't shown at all."""
        figures = self._figures.figures
        return (
            figures
            if figures and self._figures.current and figures.has_beliefs(node.name)
            else None
        )
