"""The network's named constants, typed one to a line."""

import re
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QContextMenuEvent

from bneditor.analysis.inputs import Input, InputKind
from bneditor.editing.tables.numbers import read_amount
from bneditor.errors import ModelError
from bneditor.model.constants import remove_constant, rename_constant, set_constant
from bneditor.model.network import Network
from bneditor.text import shortest_text
from bneditor.ui.properties.fields import NoteField
from bneditor.ui.session import Session
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.plain_text import plain_menu_text

_MOST_LINES = 16
_LINE = re.compile(r"(.*?)=([^=~]*)(?:~(.*))?")


class ConstantsField(NoteField):
    """It enters its text when it is left."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self.setAccessibleName("Constants")
        self.setToolTip(
            "Named numbers that any formula can use, one to a line. To say how uncertain one is, "
            "add ~ and a distribution: Risk = 0.2 ~ Beta(2, 8)"
        )
        self.entered.connect(self._enter)
        session.drafts.watch(self, self._enter)
        session.changed.connect(self._follow)
        self._follow()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, line = self.createStandardContextMenu(), self.cursorForPosition(event.pos()).block()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        parts, network = _LINE.fullmatch(line.text()), self._session.network
        if parts and network.decisions and (name := parts[1].strip()) in network.constants:
            show = partial(self._session.threshold_wanted.emit, Input(InputKind.CONSTANT, name))
            menu.addSeparator()
            menu.addAction(plain_menu_text(f"Find the threshold of “{name}”"), show)
        menu.popup(event.globalPos())

    def sizeHint(self) -> QSize:
        """It grows with the constants, of which one with a distribution wraps."""
        network = self._session.network
        lines = min(len(network.constants) + 2 * len(network.distributions), _MOST_LINES)
        return super().sizeHint() + QSize(0, max(lines - 1, 0) * self.fontMetrics().height())

    def _follow(self) -> None:
        self._document, network = self._session.document, self._session.network
        tails = {name: f" ~ {text}" for name, text in network.distributions.items()}
        lines = (
            f"{n} = {shortest_text(x)}{tails.get(n, '')}" for n, x in network.constants.items()
        )
        self.show_value("\n".join(lines))
        self.updateGeometry()
        self.setPlaceholderText("Such as Budget = 500k, or Risk = 0.2 ~ Beta(2, 8)")

    def _enter(self, text: str) -> None:
        if self._document is not self._session.document:
            return
        accepted = self._session.edit("Change constants", partial(with_constants, text=text))
        # Text that is refused stays, to be corrected.
        styled(self, "" if accepted else "error").document().setModified(not accepted)


def with_constants(network: Network, text: str) -> Network:
    """Take the constants in `text`. A new name on an old one's line renames it."""
    typed: dict[str, tuple[float, str]] = {}
    for line in filter(str.strip, text.splitlines()):
        parts = _LINE.fullmatch(line)
        name, value, distribution = map(str.strip, parts.groups("") if parts else ("",) * 3)
        if not name:
            more = ", before the ~" * ("~" in line)
            raise ModelError(f"Write “{line:.40}” as a name, an = and a number{more}.")
        if name in typed:
            raise ModelError(f"The constant “{name}” is given twice.")
        typed[name] = read_amount(value), distribution
    for old, new in zip([*network.constants], typed, strict=False):
        if old not in typed and new not in network.constants:
            network = rename_constant(network, old, new)
    for old in network.constants.keys() - typed.keys():
        network = remove_constant(network, old)
    for name, given in typed.items():
        if (network.constants.get(name), network.distributions.get(name, "")) != given:
            network = set_constant(network, name, *given)
    return network
