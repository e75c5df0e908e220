"""A line under the table that asks what its rule needs to know."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QHBoxLayout

from bneditor.editing.row_checks import accept_untouched
from bneditor.editing.tables.rules import confirm_order, guess_text, set_rule
from bneditor.model.cpd import CPD
from bneditor.model.network import Network
from bneditor.model.rules import Logistic, NoisyMax
from bneditor.text import counted
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import button
from bneditor.ui.widgets.plain_text import plain_label, plain_menu_text

_Answers = dict[str, Callable[[Network, str], Network]]


class RulePrompt(QFrame):
    def __init__(self, table: OpenTable) -> None:
        super().__init__()
        styled(self, "hint")
        self._table = table
        self._answers: _Answers = {}
        self.text = plain_label(wrap=True)
        self.buttons = [button("", partial(self._answer, index)) for index in range(2)]
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 2, 4, 2)
        layout.addWidget(self.text, 1)
        for each in self.buttons:
            layout.addWidget(each)
        table.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        node = self._table.node
        text, self._answers = _question(node.cpd) if node else ("", {})
        self.text.setText(text)
        for each, title in zip(self.buttons, [*self._answers, "", ""], strict=False):
            each.setText(plain_menu_text(title))
            each.setVisible(bool(title))
        self.setHidden(not text)

    def _answer(self, index: int) -> None:
        title, change = list(self._answers.items())[index]
        self._table.edit(title, change)


def _question(cpd: CPD) -> tuple[str, _Answers]:
    if (rule := cpd.rule) is None:
        return "", {}
    apply = partial(set_rule, rule=rule)
    if kept := cpd.kept_rows:
        text = f"The rule would now change {counted(kept, 'row')}, kept as before the last edits."
        return f"{text} Changing the rule applies it.", {"Apply the rule": apply}
    for axis, order in rule.doubts(cpd.family).items():
        is_noisy_or = isinstance(rule, NoisyMax) and len(order) == 2
        other = f"No, “{cpd.family[axis].states[order[0]][:20]}”" if is_noisy_or else "Reverse"
        return f"{guess_text(cpd, axis, order)} Is that right?", {
            "Yes": partial(confirm_order, axis=axis),
            other: partial(set_rule, rule=rule.reordered(axis, order[::-1])),
        }
    if cpd.is_computed and not cpd.has_table:
        return "", {}
    if rule.is_example or rule.unset_states():
        text = "The grey numbers are only examples, and count as not filled in. Set your own"
        text += ", or learn the tables." if isinstance(rule, NoisyMax | Logistic) else "."
        return text, {"Accept them": accept_untouched}
    if cpd.has_untouched_rows:
        return "Some rows are not filled in yet.", {"Apply the rule": apply}
    return "", {}
