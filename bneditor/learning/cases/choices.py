"""What the user says about a table, where the guesses won't do."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

from bneditor.errors import ModelError
from bneditor.text import shortest_text

MISSING_MARKS = ("?", "*", "N/A", "#N/A", "NaN", "NULL")
DOUBTFUL_MARKS = ("NA", "-", "–", ".")
"""These can be states. They are missing among numbers, and for a node without such a state."""

_BY_COLUMN = ("missing_in", "nodes", "cut", "states")


@dataclass(frozen=True)
class Choices:
    """How to read a table of cases. Columns go by their names in the table."""

    missing: Sequence[str] = MISSING_MARKS
    """What means a gap, as an empty cell does, in any letter case. A node's state never does.

    A mapping from columns to their marks is moved to `missing_in`."""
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
    quantities: Collection[str] | bool = ()
    """Numeric columns that become quantities, or True for all that would be discretised unasked."""
    states: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)
    """For a column, the state that some of its values mean, or None for a gap."""
    missing_in: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Further marks for a gap, in single columns."""
    sequence: str | None = None
    """The column that says whose sequence a row belongs to, or "" if all rows are one."""
    time: str | None = None
    """The column that says when a row was, or "" if the rows are in order."""
    only: Collection[str] | None = None
    """The columns to use, or their nodes. All others are left out."""
    where: str | None = None
    """A formula that picks the rows to use, or "" for all, whatever the network remembers."""
    remembered: bool = True
    """Whether what the network remembers of its cases fills in what isn't said here."""

    def __post_init__(self) -> None:
        given = dict(vars(self))
        for name in _BY_COLUMN:
            _require_mapping(given[name], name, "columns")
        if isinstance(self.missing, Mapping):
            given |= {"missing": MISSING_MARKS, "missing_in": {**self.missing_in, **self.missing}}
        for name in ("missing", "leave_out", "keep"):
            given[name] = _texts(given[name])
        given["only"] = None if self.only is None else _texts(self.only)
        if not isinstance(self.where, str | None):
            raise ModelError('Give the filter as a text, such as where="Age >= 18".')
        given["where"] = self.where and self.where.strip()
        given["quantities"] = self.quantities is True or _texts(self.quantities or ())
        given["missing_in"] = {name: _texts(marks) for name, marks in given["missing_in"].items()}
        given["cut"] = {name: _checked_cut(name, cut) for name, cut in self.cut.items()}
        given["states"] = {name: _checked_states(name, each) for name, each in self.states.items()}
        vars(self).update(given)

    @classmethod
    def of(cls, choices: "Choices | Mapping[str, Any] | None" = None, **more: Any) -> "Choices":
        """Gather choices that come as an object, a dictionary, keywords or several of these."""
        if isinstance(choices, Choices):
            choices = vars(choices)
        _require_mapping(choices or {}, "choices", "options")
        given = {**(choices or {}), **more}
        require_known(given, CHOICE_NAMES)
        return cls(**given)

    def among(self, columns: Collection[str]) -> "Choices":
        """Drop what is said of other columns, or of the table as a whole."""
        kept: dict[str, Any] = {
            name: {column: value for column, value in vars(self)[name].items() if column in columns}
            for name in _BY_COLUMN
        }
        for name in ("counts", "sequence", "time"):
            kept[name] = column if not (column := vars(self)[name]) or column in columns else None
        for name in ("leave_out", "keep"):
            kept[name] = [column for column in vars(self)[name] if column in columns]
        kept["quantities"] = self.quantities is True or [
            n for n in self.named_quantities if n in columns
        ]
        return replace(self, only=None, where=None, **kept)

    @property
    def named_quantities(self) -> Collection[str]:
        return () if isinstance(self.quantities, bool) else self.quantities

    def marks_with(self, remembered: Sequence[str] | None) -> tuple[str, ...]:
        """Marks that add to the usual ones add to those `remembered`. Others replace them."""
        if remembered is None or not set(self.missing) >= set(MISSING_MARKS):
            return tuple(self.missing)
        added = (mark for mark in self.missing if mark not in MISSING_MARKS)
        return tuple(dict.fromkeys([*remembered, *added]))

    def as_arguments(self) -> dict[str, Any]:
        """Return those that aren't the defaults, as keyword arguments."""
        defaults = asdict(Choices())
        return {key: value for key, value in asdict(self).items() if value != defaults[key]}

    def columns_named(self) -> list[str]:
        single = filter(None, (self.counts, self.sequence, self.time))
        keyed = (column for name in _BY_COLUMN for column in vars(self)[name])
        return [*single, *self.leave_out, *self.keep, *self.named_quantities, *keyed]


CHOICE_NAMES = ("choices", *(each.name for each in fields(Choices)))


def require_known(given: Iterable[str], known: Sequence[str]) -> None:
    """Refuse a misspelt option, and name the likely one."""
    for name in given:
        if name not in known:
            close = get_close_matches(str(name), known, 1)
            hint = f"Did you mean “{close[0]}”?" if close else f"There are {', '.join(known)}."
            raise ModelError(f"There is no option “{name}”. {hint}")


def _require_mapping(given: object, name: str, keys: str) -> None:
    if not isinstance(given, Mapping):
        raise ModelError(f"Give {name} as a dictionary whose keys are {keys}, not {given!r:.40}.")


def _text(value: object) -> str:
    return shortest_text(value) if isinstance(value, float) else str(value)


def _texts(given: object) -> tuple[str, ...]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return () if given is None else (_text(given),)
    return tuple(map(_text, given))


def _checked_cut(column: str, cut: object) -> Sequence[float] | int:
    if isinstance(cut, Integral):
        return int(cut)
    if isinstance(cut, Iterable):
        thresholds = list(cut)
        if all(isinstance(each, Real) for each in thresholds):
            return [float(each) for each in thresholds if abs(each) != math.inf]
    raise ModelError(f"Cut “{column}” at a list of numbers, or into a whole number of intervals.")


def _checked_states(column: str, states: Mapping[str, str | None]) -> dict[str, str | None]:
    _require_mapping(states, f"the states of “{column}”", "its values")
    return {_text(text): None if state is None else _text(state) for text, state in states.items()}
