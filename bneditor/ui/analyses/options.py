"""The drop-down lists with which a page is set."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox


class Option(QComboBox):
    """Its `currentData()` is the value of the words that are chosen."""

    def __init__(
        self, name: str, values: Mapping[str, object], changed: Callable[[], object]
    ) -> None:
        super().__init__()
        self._values: Mapping[str, object] = {}
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.offer(values)
        self.currentIndexChanged.connect(changed)

    def offer(self, values: Mapping[str, object]) -> None:
        """The choice stays if it is still on offer, and otherwise goes to the first."""
        if values != self._values:
            self._values, kept = values, self.currentText()
            with QSignalBlocker(self):
                self.clear()
                for words, value in values.items():
                    self.addItem(words, value)
                self.setCurrentText(kept)
