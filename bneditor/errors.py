"""Everything that bneditor raises on purpose. Each message is fit to show to a user."""

from collections.abc import Sequence


class Error(Exception):
    """The base of bneditor's errors."""


class FileError(Error):
    """A file can't be read or written. `line` and `column` count from 1, where they are known."""

    def __init__(self, cause: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(cause, line, column)
        self.cause = cause
        self.line = line
        self.column = column

    def __str__(self) -> str:
        if self.line is None:
            return self.cause
        return f"line {self.line}, column {self.column}: {self.cause}"


class NeedsConsent(FileError):
    """A file opens only with changes to its model. `changes` says what they would be."""

    changes = ""


class ModelError(Error):
    """An edit or a question doesn't fit the network, or an error in it withholds the answer."""


class UnknownNode(ModelError, KeyError):
    """No node has this name. It is a `KeyError` too, as a mapping's users expect."""

    def __str__(self) -> str:
        return f"There is no node named “{self.args[0]}”."


class UnclearSequences(ModelError):
    """A table doesn't show which of `columns` give the subject and the time. `doubt` says why."""

    def __init__(self, doubt: str, columns: Sequence[str] = ()) -> None:
        super().__init__(doubt)
        self.doubt, self.columns = doubt, tuple(columns)

    def __str__(self) -> str:
        return (
            f"{self.doubt} Which columns give the subject and the time? Choose each from "
            f"{', '.join(self.columns[:20])}, or none."
        )


class Withheld(ModelError):
    """A node has no belief. The arguments are its name, and that of the node with the error."""

    def __str__(self) -> str:
        name, cause = self.args
        return (
            f"“{name}” has no belief, since {'it' if cause == name else f'“{cause}”'} has an error."
        )


class NotEstimable(ModelError):
    """The arcs or the cases allow no estimate of a causal effect."""


class Unsolvable(ModelError):
    """An influence diagram has an error that leaves no best policy. `node` is the one to blame."""

    def __init__(self, message: str, node: str) -> None:
        super().__init__(message)
        self.node = node


class ImpossibleEvidence(Error):
    """The findings have probability zero. `findings` names a minimal set of them that clash."""

    def __init__(self, message: str, findings: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.findings = findings


class TooLarge(Error):
    """The job is past a limit, and was refused before allocating. `nodes` are those to blame."""

    def __init__(self, message: str, cells: int = 0, nodes: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.cells = cells
        self.nodes = nodes


class Cancelled(Error):
    """Long work was stopped through its `Job`."""


class NotIdentifiable(UserWarning):
    """The cases that a model was learned from can't settle an intervention's effect."""
