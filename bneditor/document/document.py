"""One open network, and the file that it belongs to."""

from pathlib import Path

from bneditor.document.history import History
from bneditor.model.network import Network
from bneditor.model.observing import retract


class Document:
    def __init__(self, network: Network | None = None, path: Path | None = None) -> None:
        self.history = History(Network() if network is None else network)
        self.path = path
        self._saved = self.history.network

    @property
    def modified(self) -> bool:
        """Whether closing would lose work. Findings alone don't count."""
        return retract(self.history.network) != retract(self._saved)
