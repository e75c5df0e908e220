"""The rows of the properties form that say how the selected utilities count."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

from PySide6.QtCore import QObject, QStringListModel, Qt, Signal
from PySide6.QtWidgets import QCompleter, QFormLayout, QWidget

from bneditor.editing.tables.numbers import exact_text, read_amount
from bneditor.model.criteria import Criterion
from bneditor.model.decision_edits import set_criterion, set_risk_attitude
from bneditor.model.edits import update_nodes
from bneditor.model.network import Network
from bneditor.model.node import Counted, Node
from bneditor.text import shortest_text
from bneditor.ui.properties.fields import LineField, common
from bneditor.ui.widgets.fields import Options

Change = Callable[[Network, list[str]], Network]
"""An edit of the utilities with these names."""


class UtilityFields(QObject):
    """A criterion's rows change it for all its utilities, and the risk row is the network's."""

    chosen = Signal(str, object)
    """An undo label, and a `Change`."""

    def __init__(self) -> None:
        super().__init__()
        self.weight = LineField("Weight")
        self.criterion = LineField("Criterion", "Such as Cost")
        self.unit = LineField("Unit of the criterion", "Such as GBP")
        self.better = Options("Better", {"More is better": True, "Less is better": False})
        self.worth = LineField("Worth")
        self.discount = LineField("Discount", "None, or such as 3.5%")
        self.counted = Options("Counted", {each.capitalize(): each for each in Counted})
        self.risk = LineField("Risk", "Neutral, or a tolerance")
        self._names = QStringListModel(self)
        self.criterion.setCompleter(completer := QCompleter(self._names, self))
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
        tips = {
            "Weight": (self.weight, "What this utility is multiplied by"),
            "Criterion": (self.criterion, "What it measures. Those with one name are added up."),
            "Unit": (self.unit, "The criterion's unit"),
            "Aim": (self.better, "With “Less is better”, type a cost as a positive number"),
            "Worth": (self.worth, "The willingness to pay for a unit of the criterion"),
            "Discount": (self.discount, "The criterion's discount rate for each step"),
            "Counted": (self.counted, "The steps at which this utility counts"),
            "Risk": (
                self.risk,
                "For the total of all utilities: a risk tolerance, such as 50k, or a utility "
                "function, such as ln(Total + 1000)",
            ),
        }
        self.rows: dict[str, QWidget] = {title: field for title, (field, _) in tips.items()}
        for field, tip in tips.values():
            field.setToolTip(tip)
        self.edits: dict[LineField, tuple[str, Callable[[str, Network, list[str]], Network]]] = {
            self.weight: ("Change weight", _with_weight),
            self.criterion: ("Change criterion", _with_criterion),
            self.unit: ("Change unit", partial(_described, "unit", str)),
            self.worth: ("Change worth", partial(_described, "worth", _read_worth)),
            self.discount: ("Change discount", partial(_described, "discount", _read_rate)),
            self.risk: ("Change risk attitude", _with_risk),
        }
        """For each typed field: its undo label, and the edit that its text makes."""
        self.better.activated.connect(self._choose_better)
        self.counted.activated.connect(self._choose_counted)

    def show_nodes(self, form: QFormLayout, network: Network, nodes: list[Node]) -> None:
        """Show the rows that apply to these utilities. A part of another utility has none."""
        nodes = [] if any(node.name in network.parts for node in nodes) else nodes
        criterion = common(network.criterion(node.criterion) for node in nodes)
        is_named = bool(criterion and (criterion.name or criterion.factor != 1 or criterion.unit))
        is_timed = bool(nodes) and network.is_dynamic
        shown = {
            **dict.fromkeys((self.unit, self.better, self.worth), is_named),
            self.discount: is_timed and criterion is not None,
            self.counted: is_timed and all(node.variable.repeats for node in nodes),
        }
        for field in self.rows.values():
            form.setRowVisible(field, shown.get(field, bool(nodes)))
        if not nodes:
            return
        weight, attitude = common(node.weight for node in nodes), network.risk_attitude
        self.weight.show_value(None if weight is None else exact_text(float(weight)))
        self.criterion.show_value(None if criterion is None else criterion.name)
        self._names.setStringList([each.name for each in network.used_criteria if each.name])
        self.counted.choose(counted := common(node.counted for node in nodes))
        if counted is None:
            self.counted.setCurrentIndex(-1)
        tolerance = attitude.tolerance
        self.risk.show_value(shortest_text(tolerance) if tolerance else attitude.formula)
        if criterion is not None:
            self.unit.show_value(criterion.unit)
            self.better.choose(criterion.more_is_better)
            self.worth.show_value(shortest_text(criterion.worth))
            self.discount.show_value(f"{100 * criterion.discount:.12g}%" * bool(criterion.discount))

    def _choose_better(self) -> None:
        change = partial(_described, "more_is_better", lambda _: self.better.value, "")
        self.chosen.emit("Change criterion", change)

    def _choose_counted(self) -> None:
        self.chosen.emit("Change counted steps", partial(update_nodes, counted=self.counted.value))


def _with_weight(text: str, network: Network, names: list[str]) -> Network:
    return update_nodes(network, names, weight=read_amount(text or "1"))


def _with_criterion(text: str, network: Network, names: list[str]) -> Network:
    """A new name on all of a criterion's utilities renames it. Letter case makes no new one."""
    known = {
        each.name.casefold(): each.name for each in (*network.criteria, *network.used_criteria)
    }
    old = network.criterion(network[names[0]].criterion)
    members = {name for name in network.utilities if network[name].criterion == old.name}
    if members == set(names) and text and known.get(text.casefold(), old.name) == old.name:
        network = replace(network, criteria=tuple(c for c in network.criteria if c != old))
        details = dict(asdict(old).items() - asdict(Criterion(old.name)).items())
        return set_criterion(network, text, names, **details)
    return set_criterion(network, known.get(text.casefold(), text), names)


def _described(
    field: str, read: Callable[[str], object], text: str, network: Network, names: list[str]
) -> Network:
    return set_criterion(network, network[names[0]].criterion, (), **{field: read(text)})


def _read_worth(text: str) -> float:
    return read_amount(text or "1")


def _read_rate(text: str) -> float:
    """A bare number from 1 up is a percentage, since nobody discounts by 100% a step."""
    number = read_amount(text.removesuffix("%").strip() or "0")
    return float(f"{number / 100:.14g}") if text.endswith("%") or number >= 1 else number


def _with_risk(text: str, network: Network, _: list[str]) -> Network:
    if "total" in text.casefold():
        return set_risk_attitude(network, formula=text)
    return set_risk_attitude(
        network, None if text.casefold() in ("", "neutral") else read_amount(text)
    )
