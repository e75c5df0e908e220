"""The kinds of table, and the panel of a rule's editor. A new rule is one entry in `KINDS`."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QScrollArea

from bneditor.editing.tables import default_rules
from bneditor.editing.tables.rules import remove_rule, set_rule
from bneditor.model.cpd import CPD
from bneditor.model.edits import update_nodes
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rule import Rule
from bneditor.model.rules import Deterministic, Formula, Logistic, NoisyMax, Ranked
from bneditor.ui.commands import Command
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.table.rules.deterministic import DeterministicEditor
from bneditor.ui.table.rules.editor import RuleEditor
from bneditor.ui.table.rules.formula import FormulaEditor
from bneditor.ui.table.rules.logistic import LogisticEditor
from bneditor.ui.table.rules.noisy_max import NoisyMaxEditor
from bneditor.ui.table.rules.ranked import RankedEditor


class TableKind(NamedTuple):
    title: str
    rule: type[Rule] | None = None
    first: Callable[[CPD], Rule] | None = None
    editor: Callable[[OpenTable], RuleEditor[Any]] | None = None

    def suits(self, node: Node | None) -> bool:
        if node is None or node.kind == "decision":
            return False
        if node.variable.is_quantity:
            return self.rule is Formula
        return node.kind == "chance" or self.rule in (None, Formula)


KINDS = (
    TableKind("Probabilities"),
    TableKind("Noisy-OR/MAX", NoisyMax, default_rules.first_noisy_max, NoisyMaxEditor),
    TableKind("Weighted", Ranked, default_rules.first_ranked, RankedEditor),
    TableKind(
        "Deterministic", Deterministic, default_rules.first_deterministic, DeterministicEditor
    ),
    TableKind("Formula", Formula, default_rules.first_formula, FormulaEditor),
    TableKind("Logistic", Logistic, default_rules.first_logistic, LogisticEditor),
)


def kind_of(node: Node) -> TableKind:
    rule = node.cpd.rule
    return next(kind for kind in KINDS if kind.rule is (type(rule) if rule else None))


class KindChooser:
    """Trying another kind loses nothing: going back finds the table as it was left."""

    def __init__(self, table: OpenTable) -> None:
        self._table = table
        self._left: dict[tuple[int, int, TableKind], CPD] = {}
        """By node and step, the table under each kind that it was switched from."""
        table.abandoned.connect(self._left.clear)

    def choose(self, kind: TableKind) -> None:
        self._table.leaving.emit()
        node = self._table.node
        if node is None or kind == kind_of(node) or not kind.suits(node):
            return
        old = node.cpd
        typed = old.rule is None and bool(old.rows.origins.any())
        if not self._table.edit(
            f"Make the table {kind.title.lower()}", partial(self._switched, kind)
        ):
            return
        if kind.rule is Formula:
            self._table.session.table_wanted.emit()  # What is typed next is the formula.
        if typed or old.rule is not None:
            self._left[node.id, old.lag, kind_of(node)] = old
        if typed:
            self._table.session.noticed.emit(
                "The rule now writes this table. Choose Probabilities to get your numbers back."
            )

    def freeze(self) -> None:
        self._table.edit("Turn the rule into numbers", remove_rule)

    def commands(self) -> list[Command]:
        command = partial(Command, "Table/Kind of table")
        table = self._table
        return [
            *(
                command(
                    kind.title,
                    partial(self.choose, kind),
                    enabled=partial(self._suits, kind),
                    checked=partial(self._is_open, kind),
                )
                for kind in KINDS
            ),
            command(
                "Turn the rule into numbers",
                self.freeze,
                group="freeze",
                enabled=lambda: table.sheet is not None and not self._is_open(KINDS[0]),
                needs="a table that a rule writes",
            ),
        ]

    def _suits(self, kind: TableKind) -> bool:
        return kind.suits(self._table.node)

    def _is_open(self, kind: TableKind) -> bool:
        return self._table.node is not None and kind_of(self._table.node) == kind

    def _switched(self, kind: TableKind, network: Network, name: str) -> Network:
        cpd = network[name].cpd
        left = self._left.get((network[name].id, cpd.lag, kind))
        if left is not None and left.family == cpd.family:
            return update_nodes(network, [name], cpd=left)
        if kind.first is None:
            return remove_rule(network, name)
        return set_rule(network, name, kind.first(cpd))


class RulePanel(QScrollArea):
    def __init__(self, table: OpenTable) -> None:
        super().__init__()
        self._table = table
        self.editor: RuleEditor[Any] | None = None
        self.setWidgetResizable(True)
        self.setViewportMargins(0, 0, 12, 0)
        self.setMinimumWidth(260)
        table.leaving.connect(self._finish)
        table.changed.connect(self._follow)
        self._follow()

    def sizeHint(self) -> QSize:
        return QSize(380, 100)

    def _finish(self) -> None:
        if self.editor is not None:
            self.editor.finish()

    def _follow(self) -> None:
        node = self._table.node
        if self.editor is not None and not self.editor.suits(node):
            # Later, since it may be one of its own signals that led here.
            self.editor = None
            self.takeWidget().deleteLater()
        if node is None or (make := kind_of(node).editor) is None:
            return
        if self.editor is None:
            self.editor = make(self._table)
            self.setWidget(self.editor)
            self.setMinimumWidth(max(self.editor.minimumWidth() + 12, 300))
        self.editor.node = node
        self.editor.refresh()
