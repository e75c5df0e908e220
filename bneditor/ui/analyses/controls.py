"""The controls of an analysis's page, made from its options."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from bneditor.analysis.drivers import final_quantity
from bneditor.analysis.graph.identification import marked
from bneditor.analysis.options import (
    CaseTable,
    Choice,
    Decision,
    Effect,
    Flag,
    Names,
    NodeName,
    Number,
    Option,
    Quantity,
    Target,
)
from bneditor.editing.tables.numbers import read_amount, read_entry
from bneditor.errors import ModelError
from bneditor.model.node import CausalRole, Node, Role
from bneditor.model.variable import Kind
from bneditor.text import PERCENT
from bneditor.ui.properties.fields import LineField
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import column, label, row
from bneditor.ui.widgets.fields import Options
from bneditor.ui.widgets.node_chooser import NodeChooser, has_states


class Controls(QWidget):
    changed = Signal()

    def __init__(self, session: Session, options: Iterable[Option]) -> None:
        super().__init__()
        self._session = session
        self._options = [option for option in options if option.label]
        self.fields: dict[str, Any] = {}
        """The widgets, by their options' keys."""
        self._captions: dict[str, QWidget] = {}
        self.line = row()
        """The lists and tick boxes share it."""
        self.rows = column()
        self.setLayout(self.rows)
        if any(isinstance(each, CaseTable) for each in self._options):
            session.cases_changed.connect(self.changed)
        for option in (each for each in self._options if not isinstance(each, Names | CaseTable)):
            self.fields[option.key] = field = self._add(option)
            field.setToolTip(option.help[0].upper() + option.help[1:])
        if self.line.parent() is None:
            self.rows.addLayout(self.line)

    def values(self) -> dict[str, Any]:
        """Read the options. A `ModelError` says what the user must choose or correct first."""
        for option in self._options:
            if isinstance(option, Decision):
                self._list_decisions(option)
            elif isinstance(option, Effect):
                self._list_criteria(option)
            for other in (each for each in self._options if each.flag in option.excludes):
                self.fields[other.key].setEnabled(self._value(option) is None)
        values = {option.key: self._value(option) for option in self._options}
        for option in self._options:
            if option.required and values[option.key] is None:
                verb = {Names: "Select", Number: "Type"}.get(type(option), "Choose")
                raise ModelError(f"{verb} {option.help}.")
        return {key: value for key, value in values.items() if value is not None}

    def show_number(self, key: str, shown: bool) -> None:
        """Show or hide a field for typing a number. One that is hidden gives no value."""
        for widget in (self._captions[key], self.fields[key]):
            widget.setVisible(shown)

    def _add(self, option: Option) -> QWidget:
        match option:
            case Target() | Quantity():
                chooser = TargetChooser if isinstance(option, Target) else QuantityChooser
                target = chooser(self._session, option.label)
                target.changed.connect(self.changed)
                self.rows.addWidget(target)
                return target
            case NodeName():
                nodes = RoleChooser(self._session, option)
                nodes.chosen.connect(self.changed)
                caption = label(option.label, "muted")
                caption.setMinimumWidth(48)
                self.rows.addLayout(line := row(caption, nodes))
                line.setStretchFactor(nodes, 1)
                return nodes
            case Number(presets=None):
                return self._add_number(option)
            case Flag():
                box = QCheckBox(option.label)
                box.toggled.connect(self.changed)
                return self._share_line(box, 0)
            case Choice(values=values) | Number(presets=values):
                return self._add_list(option, values or {})
        return self._add_list(option, {})

    def _add_list(self, option: Option, values: Mapping[str, object]) -> QWidget:
        choices = Options(option.label, values)
        choices.currentIndexChanged.connect(self.changed)
        return self._share_line(choices, 8 + max(map(len, values), default=0))

    def _add_number(self, option: Number) -> QWidget:
        field = LineField(option.label, "Such as 25%" if option.unit == "probability" else "")
        field.show_value(option.initial)
        field.entered.connect(field.show_value)
        field.entered.connect(self.changed)
        caption = label(option.label, "muted")
        caption.setMinimumWidth(72)
        self._captions[option.key] = caption
        self.rows.addLayout(row(caption, field))
        return field

    def _share_line(self, widget: QWidget, stretch: int) -> QWidget:
        if self.line.parent() is None:
            self.rows.addLayout(self.line)
        self.line.addWidget(widget, stretch)
        return widget

    def _list_decisions(self, option: Decision) -> None:
        field, decisions = self.fields[option.key], self._session.network.decisions
        named = {f"{option.label} before {name}": name for name in decisions}
        field.offer({f"{option.label} as early as can be": None, **named})
        field.setVisible(len(decisions) > 1)

    def _list_criteria(self, option: Effect) -> None:
        field, criteria = self.fields[option.key], self._session.network.used_criteria
        named = {f"{option.label}: {each.label}": each.name for each in criteria}
        field.offer({f"{option.label}: automatic": None, **named})
        field.setVisible(len(criteria) > 2)

    def _value(self, option: Option) -> object:
        field = self.fields.get(option.key)
        match option, field:
            case Names(), _:
                return [node.name for node in self._session.selected] or None
            case CaseTable(), _:
                if isinstance(cases := self._session.cases, str):
                    raise ModelError(f"The table of the Data tab isn't ready. {cases}")
                return cases
            case Flag(value=value), QCheckBox() as box:
                return value if box.isChecked() else None
            case Number(unit=unit), LineField() as typed:
                text = "" if typed.isHidden() else typed.text().strip()
                return _READERS[unit](text) if text else None
        return self.fields[option.key].value


def _read_share(text: str) -> float:
    """A bare number is a percentage if it is over 1."""
    return read_entry(text, PERCENT)


_READERS: dict[str, Callable[[str], float]] = {"probability": _read_share, "utility": read_amount}


class TargetChooser(QWidget):
    """On coming into view it takes the last target, or else the selected node or a hypothesis."""

    changed = Signal()

    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self._session = session
        self.node = NodeChooser(session, "Target", None)
        self.states = QComboBox()
        self.states.setAccessibleName("State of the target")
        self.states.setSizeAdjustPolicy(self.node.sizeAdjustPolicy())
        self.states.setMinimumContentsLength(5)
        caption = label(title, "muted")
        layout = row(caption, self.node, self.states)
        layout.setStretchFactor(self.node, 3)
        layout.setStretchFactor(self.states, 2)
        self.setLayout(layout)
        self.node.chosen.connect(self._list_states)
        self.states.currentIndexChanged.connect(self.changed)
        self.changed.connect(self._remember)

    @property
    def value(self) -> tuple[str, str] | None:
        """The node's name and the state."""
        node = self._session.network.by_id.get(self.node.currentData())
        if node is None:
            return None
        # A page may hear of an edit before this widget does.
        state = self.states.currentText()
        return node.name, state if state in node.states else node.states[0]

    def showEvent(self, event: QShowEvent) -> None:
        network, (node_id, state) = self._session.network, self._session.target or (-1, "")
        if (last := network.by_id.get(node_id)) and has_states(last):
            self.node.choose(last.name)
            self.states.setCurrentText(state)
            return
        entered = {*network.findings, *network.interventions}
        candidates = [*filter(has_states, self._session.selected[:1])]
        if self.value is None:
            candidates += [node for node in network.nodes if node.role is Role.HYPOTHESIS]
        if node := next(
            (each for each in candidates if each.name not in entered and each.kind is Kind.CHANCE),
            None,
        ):
            self.node.choose(node.name)

    @Slot()
    def _remember(self) -> None:
        if self.isVisible() and (value := self.value):
            self._session.target = self.node.currentData(), value[1]

    @Slot()
    def _list_states(self) -> None:
        kept, variable = self.states.currentText(), self.node.variable
        with QSignalBlocker(self.states):
            self.states.clear()
            self.states.addItems(variable.states if variable else ())
            if variable and kept not in variable.states:
                kept = self._of_interest(self._session.network[variable.name])
            self.states.setCurrentText(kept)
        self.changed.emit()

    def _of_interest(self, node: Node) -> str:
        """Of its faults, or else of three states or more, the likeliest. Otherwise the first."""
        states = node.faults or (node.states if len(node.states) > 2 else node.states[:1])
        beliefs = self._session.live.answer.beliefs
        if beliefs is None or node.name not in beliefs or node.name in beliefs.withheld:
            return states[0]
        belief = beliefs[node.name]
        return max(states, key=lambda state: belief.get(state, 0))


class QuantityChooser(QWidget):
    """On coming into view it takes the last target, or else the selected node or the total."""

    changed = Signal()

    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self._session = session
        self.node = NodeChooser(session, "Target", None, _has_inputs)
        self.setLayout(layout := row(label(title, "muted"), self.node))
        layout.setStretchFactor(self.node, 1)
        self.node.chosen.connect(self.changed)
        self.node.activated.connect(self._remember)

    @property
    def value(self) -> str | None:
        node = self._session.network.by_id.get(self.node.currentData())
        return node.name if node else None

    def showEvent(self, event: QShowEvent) -> None:
        network, (node_id, _) = self._session.network, self._session.target or (-1, "")
        candidates = network.by_id.get(node_id), *self._session.selected, final_quantity(network)
        if node := next((each for each in candidates if each and _has_inputs(each)), None):
            self.node.choose(node.name)

    @Slot()
    def _remember(self) -> None:
        self._session.target = self.node.currentData(), ""


class RoleChooser(NodeChooser):
    """On coming into view it takes one of two selected nodes, or else the one with its role."""

    def __init__(self, session: Session, option: NodeName) -> None:
        super().__init__(session, option.label, None, lambda _: True)
        self._option = option

    @property
    def value(self) -> str:
        node = self._session.network.by_id.get(self.currentData())
        if node is None:
            raise ModelError(f"Choose {self._option.help}.")
        return node.name

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        role, selected = CausalRole(self._option.role), self._session.selected
        if len(selected) == 2:
            self.choose(selected[role is CausalRole.OUTCOME].name)
        elif self.variable is None and (name := marked(self._session.network, role)):
            self.choose(name)


def _has_inputs(node: Node) -> bool:
    return bool(node.is_computed and node.variable.bounds and node.parents)
