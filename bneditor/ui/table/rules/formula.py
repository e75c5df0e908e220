"""A formula, checked as it is typed. The table or the density follows as soon as it makes sense."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import shiboken6
from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Slot
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import (
    QApplication,
    QGraphicsOpacityEffect,
    QMenu,
    QPlainTextEdit,
    QSizePolicy,
    QTextEdit,
    QVBoxLayout,
)

from bneditor.analysis.marginals import marginal_plots, summary_of
from bneditor.drawing.card_shapes import STALE_OPACITY
from bneditor.editing.quantities import missing_parents, set_formula
from bneditor.errors import Error
from bneditor.model.cpd import CPD
from bneditor.model.family_changes import Family
from bneditor.model.rules.formula import Formula, FormulaError, UnknownName
from bneditor.model.rules.formula.functions import FUNCTIONS
from bneditor.model.rules.formula.parser import STEP, written_name, written_state
from bneditor.model.rules.formula.scales import counts_by_rank
from bneditor.text import listed, quoted_list
from bneditor.ui.properties.constants import ConstantsField
from bneditor.ui.table.open_table import OpenTable, is_formula_only
from bneditor.ui.table.rules.completion import Completion
from bneditor.ui.table.rules.editor import RuleEditor
from bneditor.ui.theme.colours import theme
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import button, column, label, row, small_button
from bneditor.ui.widgets.charts import LineChartView
from bneditor.ui.widgets.plain_text import plain_label, plain_menu_text
from bneditor.ui.widgets.popups import passing_menu

_PAUSE_MS = 350
_LEAST_WIDTH = 600
_NOTABLE_MASS = 0.001
_LISTED_STATES = 50


class FormulaEditor(RuleEditor[Formula]):
    def __init__(self, table: OpenTable) -> None:
        super().__init__(table)
        self._shown: Formula | None = None
        self.field = QPlainTextEdit()
        self.field.setAccessibleName("Formula")
        self.field.setTabChangesFocus(True)
        self.field.setMinimumHeight(46)
        self.field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.field.installEventFilter(self)
        self.completion = Completion(self.field, table)
        self.setFocusProxy(self.field)
        self.message = plain_label(wrap=True)
        self.link = button("", self._link, "primary")
        self.link.hide()
        self.density = LineChartView(100)
        self.density.setAccessibleName("Preview of the distribution")
        self._dimming = QGraphicsOpacityEffect(opacity=0)
        self.density.setGraphicsEffect(self._dimming)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._preview)
        self.field.textChanged.connect(self._keep_draft)
        table.session.drafts.watch(self.field, self._enter)
        self._insert = small_button("Insert a parent, a state or a function", "ph.math-operations")
        self._insert.clicked.connect(self._show_insertions)

        buttons = QVBoxLayout()
        buttons.addWidget(self._insert)
        buttons.addWidget(self.order_button())
        buttons.addStretch()
        editor = column(row(self.field, buttons), row(self.message, self.link), spacing=2)
        editor.setStretch(0, 1)
        self.message.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        layout = row(editor, margin=2, spacing=12)
        layout.setStretch(0, 5)
        self.constants = ConstantsField(table.session)
        constants = column(label("Constants", "muted"), spacing=2)
        constants.addWidget(self.constants, 1)
        self.constants.setSizePolicy(self.field.sizePolicy())
        layout.addLayout(constants, 2 if is_formula_only(self.node) else 3)
        self.setMinimumWidth(_LEAST_WIDTH)
        if self.node.variable.is_quantity:
            layout.addWidget(self.density, 4)
        self.setLayout(layout)
        table.session.live.changed.connect(self._plot)
        table.session.changed.connect(self._follow_constants)
        self._constants = table.session.network.constants
        self._plot()

    @Slot()
    def _plot(self) -> None:
        """Without the findings, since it is a preview of the formula."""
        live = self.table.session.live
        prior = None if live.stale else live.answer.prior
        if prior is not None and (marginal := prior.quantities.get(self.node.name)) is not None:
            known = summary_of(marginal)
            title = f"Prior: {known.mean_text(self.node.unit)} · {known.interval_text}"
            plot = marginal_plots(self.node, {"": marginal})[0]
            self.density.show_plot(plot._replace(title=title, y=plot.y._replace(title="")))
            self._dimming.setOpacity(1)
        else:
            self._dimming.setOpacity(
                STALE_OPACITY * bool(self.density.plot.curves and prior is None)
            )

    @Slot()
    def _follow_constants(self) -> None:
        """A new constant may be just what the typed text was missing."""
        before, self._constants = self._constants, self.table.session.network.constants
        if before != self._constants and self._draft_key in self.table.drafts:
            self._pause.start()

    def _missing(self) -> list[str]:
        """The nodes that the typed text names, and that are no parents yet."""
        with suppress(Error):
            network, text = self.table.session.network, self.field.toPlainText()
            return [name for name, _ in missing_parents(network, self.node.name, text)]
        return []

    def _link(self) -> None:
        """Draw the missing arcs and take the formula, as one step."""
        table, key, text = self.table, self._draft_key, self.field.toPlainText()
        change = partial(
            set_formula,
            name=self.node.name,
            formula=text,
            add_arcs=True,
            step=self.node.cpd.lag,
            notify=table.session.noticed.emit,
        )
        table.drafts.pop(key, None)
        self.field.document().setModified(False)
        if table.session.edit("Change formula", change):
            table.session.table_wanted.emit()
        else:
            table.drafts[key] = text
            self.field.document().setModified(True)

    @property
    def _draft_key(self) -> tuple[int, int]:
        return self.node.id, self.node.cpd.lag

    def refresh(self) -> None:
        if self.rule == self._shown:
            return
        if self._shown is not None and self.rule.text != self._shown.text:
            self.table.drafts.pop(self._draft_key, None)
        self._shown = self.rule
        text = self.table.drafts.get(self._draft_key, self.rule.text)
        if text != self.field.toPlainText():
            with QSignalBlocker(self.field):
                self.field.setPlainText(text)
            self.field.document().setModified(text != self.rule.text)
            self.field.moveCursor(QTextCursor.MoveOperation.End)
            if self.rule.is_example and text == self.rule.text:
                self.field.selectAll()
        self._preview()

    def finish(self) -> None:
        if self._draft_key not in self.table.drafts or not self.suits(self.table.node):
            return
        self._pause.stop()
        if (rule := self._typed_rule()) is not None:
            self._take(rule)
        else:
            self.table.session.noticed.emit(
                f"The new formula of “{self.node.name}” has a mistake, so the last one still holds."
            )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        entered = (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        )
        # The buttons, the constants and the list of completions all help to finish the text.
        left = isinstance(event, QFocusEvent) and event.lostFocus()
        left = left and not self.isAncestorOf(QApplication.focusWidget() or self.window())
        if entered and self._missing():
            self._link()
        elif entered or (left and not self._insert.underMouse()):
            self.finish()
        return entered

    def _keep_draft(self) -> None:
        self.table.drafts[self._draft_key] = self.field.toPlainText()
        self._pause.start()

    def _with_text(self, text: str) -> Formula:
        if text == self.rule.text:
            return self.rule
        return replace(self.rule.accepted(), text=text, constants=self._constants)

    def _typed_rule(self) -> Formula | None:
        """None, with the mistake shown, if the text is no formula."""
        typed = self._with_text(self.field.toPlainText())
        self.field.setExtraSelections([])
        self.link.hide()
        try:
            return Formula.from_data(typed.to_data(), self.family)
        except Error as problem:
            if isinstance(problem, UnknownName) and (missing := self._missing()):
                self._say(f"It names {quoted_list(missing)}, with no arc yet.", "muted")
                self.link.setText(f"Add the arc{'s' * (len(missing) > 1)} (Enter)")
                self.link.show()
                return None
            if isinstance(problem, UnknownName) and problem.cause.endswith("from it first."):
                problem.cause = f"No node or constant is named “{problem.name}”."
            self._say(problem.cause if isinstance(problem, FormulaError) else str(problem), "error")
            if isinstance(problem, FormulaError):
                self._underline(problem.start, problem.end)
            return None

    def _preview(self) -> None:
        """The table is worked out off the main thread first, and is then at hand for the edit."""
        rule, family = self._typed_rule(), self.family
        if rule is not None:
            self.table.session.background.submit(
                FormulaEditor, lambda _: _remark(rule, family), partial(self._previewed, rule)
            )

    def _previewed(self, rule: Formula, remark: tuple[str, str]) -> None:
        if shiboken6.isValid(self) and rule.text == self.field.toPlainText():
            self._say(*remark)
            if (typed := self._typed_rule()) is not None:
                self._take(typed)

    def _enter(self, text: str) -> None:
        self._take(Formula.from_data(self._with_text(text).to_data(), self.family))

    def _take(self, rule: Formula) -> None:
        if self.apply("Change formula", rule, "formula"):
            self.table.drafts.pop(self._draft_key, None)
            self.field.document().setModified(False)

    def _say(self, text: str, look: str) -> None:
        styled(self.message, look).setText(text)
        styled(self.field, "error" if look == "error" else "")

    def _underline(self, start: int, end: int) -> None:
        text, mark = self.field.toPlainText(), QTextEdit.ExtraSelection()
        cursor, look = self.field.textCursor(), QTextCharFormat()
        # Qt counts in UTF-16, where some characters take two places.
        first, last = (len(text[:at].encode("utf-16-le")) // 2 for at in (start, end))
        cursor.setPosition(max(min(first, last - 1), 0))
        cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(QColor(theme().colours.error))
        look.setBackground(QColor(theme().colours.error_soft))
        mark.cursor, mark.format = cursor, look
        self.field.setExtraSelections([mark])

    def _show_insertions(self) -> None:
        menu = passing_menu(self)
        for variable, scale in zip(self.family, self.rule.scales(self.family), strict=True):
            name, own = written_name(variable.name), variable is self.family[-1]
            choices = menu.addMenu(plain_menu_text(variable.name))
            if not own:
                self._offer(choices, name, name)
            for index, state in enumerate(
                variable.states[: _LISTED_STATES * (not variable.is_quantity)]
            ):
                text = written_state(state) if own else f"{name} == {written_state(state)}"
                self._offer(
                    choices,
                    text if variable.bounds else f"{text}\tcounts as {scale.text(index)}",
                    text,
                )
        self._offer(menu, f"{STEP}\tthe step's number, from 0", STEP)
        menu.addSeparator()
        groups = {True: menu.addMenu("Distributions"), False: menu.addMenu("Functions")}
        for function in FUNCTIONS.values():
            opening = function.signature.partition("(")[0] + "("
            self._offer(groups[function.random], function.signature, opening)
        menu.popup(self._insert.mapToGlobal(self._insert.rect().bottomLeft()))

    def _offer(self, menu: QMenu, title: str, text: str) -> None:
        def insert() -> None:
            self.field.insertPlainText(text)
            self.field.setFocus()

        menu.addAction(plain_menu_text(title), insert)


def _remark(rule: Formula, family: Family) -> tuple[str, str]:
    """What the user should know of the formula's table, and the look for it."""
    cpd = CPD(family, None, rule)
    tabular = cpd.has_table and not family[-1].is_quantity
    undefined = int(np.isnan(rule.expand(family)[..., 0]).sum()) if tabular else 0
    scales = rule.scales(family)
    named = [
        (family[axis], scales[axis])
        for axis in rule.numeric_axes(family)
        if family[axis].bounds is None
        and family[axis].kind != "utility"
        and not counts_by_rank(family[axis])
    ]
    for variable, scale in named:
        if undefined and scale.unknown:
            states = listed((f"“{variable.states[state]}”" for state in scale.unknown), 3)
            return f"No number can be read for {states}. Use states in quotes.", "warning"
    if undefined:
        rows = "1 row" if undefined == 1 else f"{undefined:,} rows"
        return f"It has no value in {rows}. Look for a division by 0, or a range.", "warning"
    has_range = tabular and family[-1].kind != "utility"
    if has_range and (outside := rule.outside(family)) >= _NOTABLE_MASS:
        return (
            f"Up to {outside:.1%} falls outside the range, and goes to the end states.",
            "warning",
        )
    readings = [
        f"“{state}” counts as {scale.text(index)}"
        for variable, scale in named
        for index, state in enumerate(variable.states)
        if state != scale.text(index)
    ]
    if rule.is_example and family[-1].is_quantity:
        return (
            "Type a formula, such as PERT(10, 20, 50), Poisson(3) or the sum of other nodes.",
            "muted",
        )
    shown = f"It depends on the step. The table is that of step {cpd.lag}. "
    shown *= tabular and rule.names_step(family)
    return (shown + listed(readings, 3) + "." * bool(readings)).strip(), "muted"
