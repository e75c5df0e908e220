"""The options of analyses, as data. The window's controls and the commands are made from them."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Option:
    key: str
    """The keyword under which the analysis takes it."""
    help: str
    _: KW_ONLY
    flag: str = ""
    """On the command line. One without dashes is positional, and an empty one is not offered."""
    label: str = ""
    """In the window. With an empty one it is not offered there."""
    required: bool = False
    of_result: bool = False
    """It goes to the answer's `result`, and not to the analysis."""
    excludes: tuple[str, ...] = ()
    """The flags with which it can't be combined."""


@dataclass(frozen=True)
class Target(Option):
    """A node and a state. Under the key "target" they are passed as `target` and `state`."""


@dataclass(frozen=True)
class Quantity(Option):
    """The name of a node whose number comes from a formula."""


@dataclass(frozen=True)
class NodeName(Option):
    """The name of any node."""

    role: str
    """By default it is the node with this causal role."""


@dataclass(frozen=True)
class CaseTable(Option):
    """A table of cases, passed with how to read it. In the window it is that of the Data tab."""


@dataclass(frozen=True)
class Names(Option):
    """Any number of names. In the window they are those of the selected nodes."""


@dataclass(frozen=True)
class Decision(Option):
    """The name of a decision, or None."""


@dataclass(frozen=True)
class Effect(Option):
    """The name of a criterion, or None."""


@dataclass(frozen=True)
class OtherFile(Option):
    """A second network. The name of its file is passed too, as `key` + "_name"."""


@dataclass(frozen=True)
class Flag(Option):
    value: object = True
    """What is passed when it is on."""


@dataclass(frozen=True)
class Choice(Option):
    values: Mapping[str, object] = field(hash=False)
    """By their titles in the window. The first is the default."""


@dataclass(frozen=True)
class Number(Option):
    unit: Literal["probability", "utility", "whole", "real"]
    presets: Mapping[str, float | None] | None = field(default=None, hash=False)
    """If given, the window offers these by their titles, in place of a field to type in."""
    initial: str = ""
    """What the field holds at first."""
