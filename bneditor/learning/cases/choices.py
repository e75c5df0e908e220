"""What the user says about a table, where the guesses won't do."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

MISSING_MARKS = ("?", "*", "N/A", "#N/A", "NaN", "NULL")
DOUBTFUL_MARKS = ("NA", "-", "–", ".")
"""These can be states. They are missing among numbers, and for a node without such a state."""


@dataclass(frozen=True)
class Choices:
    """Columns go by their names in the table."""

    missing: Sequence[str] = MISSING_MARKS
    """What means a gap, as an empty cell does, in any letter case. A node's state never does."""
    decimal: str | None = None
    """The decimal mark, for numbers that don't show it."""
    counts: str | None = None
    """The column that says how many cases each row stands for."""
    nodes: Mapping[str, str] = field(default_factory=dict)
    """The node that a column belongs to."""
    leave_out: Collection[str] = ()
    keep: Collection[str] = ()
    """Columns whose values are states, though they look like ids, free text or measurements."""
    cut: Mapping[str, Sequence[float] | int] = field(default_factory=dict)
    """A numeric column's thresholds, or a number of intervals with equal counts."""
    states: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)
    """For a column, the state that some of its values mean, or None for a gap."""

    def __post_init__(self) -> None:
        for name in ("missing", "leave_out", "keep"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))

    def among(self, columns: Collection[str]) -> "Choices":
        """Without what is said of other columns."""
        return replace(
            self,
            counts=self.counts if self.counts in columns else None,
            nodes={name: self.nodes[name] for name in columns if name in self.nodes},
            leave_out=[name for name in columns if name in self.leave_out],
            keep=[name for name in columns if name in self.keep],
            cut={name: self.cut[name] for name in columns if name in self.cut},
            states={name: self.states[name] for name in columns if name in self.states},
        )

    def as_arguments(self) -> dict[str, Any]:
        """Those that aren't the defaults, as keyword arguments."""
        defaults = asdict(Choices())
        return {key: value for key, value in asdict(self).items() if value != defaults[key]}

    def columns_named(self) -> list[str]:
        counts = [] if self.counts is None else [self.counts]
        return [*counts, *self.nodes, *self.leave_out, *self.keep, *self.cut, *self.states]
