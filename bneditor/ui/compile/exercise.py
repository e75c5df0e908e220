"""Where an exercise's question is answered, and a wrong answer explained."""

from functools import partial

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from bneditor.errors import ModelError
from bneditor.teaching.questions import EdgeQuestion, NumberQuestion
from bneditor.teaching.steps import MultipleChoice, Question
from bneditor.ui.compile.player import Player
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import STRETCH, button, clear, column, label, paragraph, row


class _End(QComboBox):
    """One end of an edge, for those who draw it by keyboard."""

    entered = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        else:
            super().keyPressEvent(event)


class Exercise(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self._question: Question | None = None
        self._options = QGridLayout()
        self._options.setSpacing(4)
        self.number = QLineEdit()
        self.number.setAccessibleName("Your answer")
        self.number.setFixedWidth(190)
        self.number.returnPressed.connect(self._check_number)
        self.refusal = label(look="error")
        self.ends = _End(), _End()
        for end, name in zip(self.ends, ("One end", "The other end"), strict=True):
            end.setAccessibleName(name)
            end.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            end.entered.connect(self._join)
        self.drawn = paragraph(look="muted")
        self._typing, self._drawing = QWidget(), QWidget()
        check = button("Check", self._check_number)
        self._typing.setLayout(row(self.number, check, self.refusal, STRETCH))
        edges = row(*self.ends, button("Join", self._join), button("Check", self._check_edges))
        edges.addWidget(self.drawn, 1)
        self._drawing.setLayout(edges)
        self.verdict = paragraph()
        parts = row(self._options, STRETCH), self._typing, self._drawing, self.verdict
        self.setLayout(column(*parts, spacing=0))
        player.changed.connect(self._follow)
        self._follow()

    @Slot()
    def _follow(self) -> None:
        player, question = self._player, self._player.question
        if (verdict := player.verdict) is not None:
            score = f"{sum(player.answers)} of {len(player.answers)} right so far."
            said = "✓ Right." if verdict.right else "✗ Not quite.", verdict.explanation, score
            self.verdict.setText(" ".join(filter(None, said)))
            styled(self.verdict, "success" if verdict.right else "error")
        self.verdict.setVisible(verdict is not None)
        if question != self._question:
            self._question = question
            self._offer(question)
        self._typing.setVisible(isinstance(question, NumberQuestion))
        self._drawing.setVisible(isinstance(question, EdgeQuestion))
        self.setVisible(question is not None or verdict is not None)
        if isinstance(question, EdgeQuestion):
            edges = ", ".join("–".join(question.names[v] for v in pair) for pair in player.drawn)
            self.drawn.setText(
                f"{edges}. Draw one again to take it away."
                if edges
                else "Drag from node to node, or click one and then the other."
            )

    def _offer(self, question: Question | None) -> None:
        # The arrow keys go on stepping once the field that had them is gone.
        if self.isAncestorOf(self.window().focusWidget() or self.window()):
            tab = self.parentWidget()
            while tab and not tab.focusProxy():
                tab = tab.parentWidget()
            (tab or self).setFocus()
        clear(self._options)
        if isinstance(question, MultipleChoice):
            self._offer_options(question)
        elif isinstance(question, NumberQuestion):
            self.number.clear()
            self.refusal.clear()
            self.number.setPlaceholderText("A number" if question.count else "As 0.25, 25% or 1/4")
            self._typing.show()
            self.show()
            self.number.setFocus()
        elif isinstance(question, EdgeQuestion):
            for end in self.ends:
                end.clear()
                for name in sorted(question.names, key=str.casefold):
                    end.addItem(name)

    def _offer_options(self, question: MultipleChoice) -> None:
        offers = [button(each, partial(self._choose, question, each)) for each in question.options]
        # Long options take more rows, so that none is cut short.
        widest = max(offer.sizeHint().width() for offer in offers) + self._options.spacing() + 1
        columns = max((self.parentWidget() or self).width() // widest, 1)
        for index, offer in enumerate(offers):
            offer.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            offer.setMinimumWidth(48)
            self._options.addWidget(offer, *divmod(index, columns))

    def _choose(self, question: MultipleChoice, option: str) -> None:
        self._player.answer(question.mark(option))

    def _check_number(self) -> None:
        if isinstance(self._question, NumberQuestion):
            try:
                self._player.answer(self._question.mark(self.number.text()))
            except ModelError as error:
                self.refusal.setText(str(error))

    def _join(self) -> None:
        if isinstance(question := self._question, EdgeQuestion):
            self._player.draw(*(question.names.index(end.currentText()) for end in self.ends))

    def _check_edges(self) -> None:
        if isinstance(self._question, EdgeQuestion):
            self._player.answer(self._question.mark(self._player.drawn))
