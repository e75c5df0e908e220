"""The sentence about the row that is picked, and the buttons that act on it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QMenu, QPushButton, QSizePolicy

from bneditor.ui.plain_text import plain_menu_text, plain_tooltip
from bneditor.ui.style import styled
from bneditor.ui.widgets import Choice, button, clear, column, paragraph

MOST_BUTTONS = 6
"""More offers go in a menu."""
_BUTTON_PADDING = 34


class Detail(QFrame):
    def __init__(self) -> None:
        super().__init__()
        styled(self, "card")
        self.sentence = paragraph()
        self._buttons = QGridLayout()
        self._buttons.setSpacing(4)
        self.setLayout(column(self.sentence, self._buttons, margin=7))

    def tell(self, sentence: str, offers: Sequence[Choice]) -> None:
        had_focus = self.isAncestorOf(self.window().focusWidget() or self.window())
        self.sentence.setText(sentence)
        clear(self._buttons)
        made = [self._menu(offers)] if len(offers) > MOST_BUTTONS else [*map(_button, offers)]
        widest = max((each.sizeHint().width() + 4 for each in made), default=1)
        room = (self.parentWidget() or self).width() - 16
        across = max(room // widest, min(2, len(made) // 2), 1)
        for place, each in enumerate(made):
            fitting = room // min(across, len(made)) - _BUTTON_PADDING + 8
            each.setText(
                self.fontMetrics().elidedText(each.text(), Qt.TextElideMode.ElideMiddle, fitting)
            )
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._buttons.addWidget(each, *divmod(place, across))
        self.setVisible(bool(sentence or offers))
        if made and had_focus:
            made[0].show()
            made[0].setFocus()

    def _menu(self, offers: Sequence[Choice]) -> QPushButton:
        opener = QPushButton("Choose")
        menu = QMenu(opener)
        for title, run in offers:
            menu.addAction(plain_menu_text(title), run)
        opener.setMenu(menu)
        return opener


def _button(offer: Choice) -> QPushButton:
    made = button(*offer)
    made.setToolTip(plain_tooltip(offer.title))
    return made
