"""A node: its CPD, and how it is described and shown."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial, reduce
from operator import attrgetter
from typing import Any, ClassVar

from frozendict import frozendict

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.model.comments import Comment
from bneditor.model.cpd import CPD
from bneditor.model.group import SEPARATOR, path_in
from bneditor.model.sources import Citations, fitted_sources
from bneditor.model.variable import Kind, Variable

Point = tuple[float, float]


class Role(StrEnum):
    HYPOTHESIS = "hypothesis"
    RISK_FACTOR = "risk factor"
    SYMPTOM = "symptom"


class CausalRole(StrEnum):
    EXPOSURE = "exposure"
    OUTCOME = "outcome"


class Display(StrEnum):
    BARS = "bars"
    PIE = "pie"
    NAME = "name"


class Counted(StrEnum):
    """The steps at which a utility that repeats counts."""

    EVERY_STEP = "every step"
    FROM_STEP_1 = "from step 1"
    """The state after each move."""
    BUT_THE_LAST = "all but the last step"
    """The state before each move."""
    HALF_CYCLE = "half at both ends"
    """The mean of those two, which is the half-cycle correction."""

    def share(self, step: int, steps: int) -> float:
        after, before = step > 0, step < steps - 1
        if self is Counted.HALF_CYCLE:
            return (after + before) / 2
        return float({Counted.FROM_STEP_1: after, Counted.BUT_THE_LAST: before}.get(self, True))


@dataclass(frozen=True, slots=True)
class Looks:
    """How a node's card is drawn."""

    colour: str = ""
    """As #rrggbb, or empty for none."""
    display: Display = Display.BARS
    shows_table: bool = False


@dataclass(frozen=True, slots=True)
class Diagnostics:
    """The part that a node plays in diagnosis and troubleshooting."""

    role: Role | None = None
    observing_cost: float | None = None
    """What it costs to find out its state. None if it is no test that can be made."""
    repair_cost: float | None = None
    faults: tuple[str, ...] = ()
    """The states in which it is at fault, in the states' order."""


@dataclass(frozen=True, slots=True)
class Causality:
    """The part that a node plays in a study of causes."""

    causal_role: CausalRole | None = None
    had_no_column: bool = field(default=False, compare=False)
    """The cases last learned from had no values for it. It is history, so equality ignores it."""


@dataclass(frozen=True, slots=True)
class Leftovers:
    """What a file said of a node that is no part of the model. It is written back on saving."""

    duplicate_names: tuple[str, ...] = ()
    """Names that the file gave twice, to this node or its states. An error until it is cleared."""
    properties: tuple[str, ...] = ()
    """Other programs' properties of the variable."""
    table_properties: tuple[str, ...] = ()
    comments: tuple[Comment, ...] = ()


def _property(path: str) -> Any:
    return property(attrgetter(path))


@dataclass(frozen=True, slots=True, repr=False)
class Node:
    """A variable of a network with its CPD. The fields of its groups read as its own."""

    id: int = field(compare=False)
    """Unique in its network, and kept through every edit. Files don't hold it."""
    cpd: CPD
    title: str = ""
    note: str = ""
    position: Point | None = None
    """The card's top left corner, with y downward."""
    later: tuple[CPD, ...] = ()
    """With arcs from earlier slices, `cpd` is for step 0, and these take over in turn:
    one for each lag, with all the parents that reach back no further."""
    weight: float = 1.0
    """What a utility is multiplied by in its criterion's amount."""
    unit: str = ""
    """What its numbers are measured in, such as "GBP". It is only shown."""
    looks: Looks = Looks()
    diagnostics: Diagnostics = Diagnostics()
    leftovers: Leftovers = Leftovers()
    group: str = ""
    """The path of the innermost group that it is in."""
    unmeasured: bool = False
    """The user says that no study can adjust for it. Instances follow their template in this."""
    causality: Causality = Causality()
    criterion: str = ""
    """The name of the criterion that a utility counts towards."""
    counted: Counted = Counted.EVERY_STEP
    remembers: bool = True
    """A decision knows the earlier decisions and all that they saw, and not only its parents."""
    sources: Citations = frozendict()
    """Where its numbers, states and arcs came from."""

    # These are properties. `ClassVar` gives each its type without making it a field.
    colour: ClassVar[str] = _property("looks.colour")
    display: ClassVar[Display] = _property("looks.display")
    shows_table: ClassVar[bool] = _property("looks.shows_table")
    role: ClassVar[Role | None] = _property("diagnostics.role")
    observing_cost: ClassVar[float | None] = _property("diagnostics.observing_cost")
    repair_cost: ClassVar[float | None] = _property("diagnostics.repair_cost")
    faults: ClassVar[tuple[str, ...]] = _property("diagnostics.faults")
    causal_role: ClassVar[CausalRole | None] = _property("causality.causal_role")
    had_no_column: ClassVar[bool] = _property("causality.had_no_column")
    duplicate_names: ClassVar[tuple[str, ...]] = _property("leftovers.duplicate_names")
    properties: ClassVar[tuple[str, ...]] = _property("leftovers.properties")
    table_properties: ClassVar[tuple[str, ...]] = _property("leftovers.table_properties")
    comments: ClassVar[tuple[Comment, ...]] = _property("leftovers.comments")

    def __post_init__(self) -> None:
        if self.later:
            names = [member.name for member in self.later[-1].family]
            if twice := [name for name in names if names.count(name) > 1]:
                raise ModelError(f"“{twice[0]}” would name both a node and an earlier slice.")
        if self.diagnostics.faults:
            faults = tuple(sorted(set(self.diagnostics.faults), key=self.variable.index))
            object.__setattr__(self, "diagnostics", replace(self.diagnostics, faults=faults))

    def updated(self, **fields: Any) -> "Node":
        """Return the node with these fields set, its own or its groups', such as `colour`.

        Values are checked and coerced, so `role="symptom"` will do. Raises `ModelError`.
        """
        changes: dict[str, Any] = {}
        for name, given in fields.items():
            value = checked_field(name, given, f"“{self.name}”")
            if group := _GROUP_OF.get(name):
                changes[group] = replace(changes.get(group, getattr(self, group)), **{name: value})
            else:
                changes[name] = value
        return replace(self, **changes)

    @property
    def variable(self) -> Variable:
        return self.cpd.family[-1]

    @property
    def is_computed(self) -> bool:
        """Whether its beliefs come from a formula, and not from a table."""
        return self.cpd.is_computed or any(each.is_computed for each in self.later)

    @property
    def sample_space(self) -> Variable:
        """Its variable as findings see it. Under a formula, the end intervals take in the tails."""
        own = self.cpd.family[-1]
        if own.bounds is None or own.is_quantity or not self.is_computed:
            return own
        bounds = own.bounds
        low = bounds[0] if bounds[0] == bounds[1] else -math.inf
        high = bounds[-1] if bounds[-1] == bounds[-2] else math.inf
        return replace(own, bounds=(low, *bounds[1:-1], high))

    @property
    def name(self) -> str:
        return self.cpd.family[-1].name

    @property
    def kind(self) -> Kind:
        return self.cpd.family[-1].kind

    @property
    def caption(self) -> str:
        """What its card says."""
        return self.title or self.name

    @property
    def label(self) -> str:
        """What lists, analyses and reports call it: its caption, after its group."""
        return self.group + SEPARATOR + self.caption if self.group else self.title or self.name

    @property
    def full_label(self) -> str:
        """Its label and then its name, unless that says no more, as "Site 2.Rain" doesn't."""
        dotted = f".{self.label}".replace(SEPARATOR, ".")
        is_plain = self.caption == self.name or dotted.endswith(f".{self.name}")
        return self.label if is_plain else f"{self.label} ({self.name})"

    @property
    def states(self) -> tuple[str, ...]:
        return self.cpd.family[-1].states

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple([parent.name for parent in self.cpd.family[:-1]])

    @property
    def earlier_parents(self) -> tuple[tuple[str, int], ...]:
        """Those in earlier slices, each with its lag."""
        family = self.later[-1].family if self.later else ()
        return tuple([(member.node_name, member.lag) for member in family if member.lag])

    @property
    def predecessors(self) -> tuple[str, ...]:
        """Its parents, in its own slice and in earlier ones."""
        return *self.parents, *(parent for parent, _ in self.earlier_parents)

    @property
    def cited(self) -> Citations:
        """Its `sources`, as they fit the states, parents and tables that it has now."""
        return self.sources and fitted_sources(self.sources, self.cpds)

    @property
    def cpds(self) -> tuple[CPD, ...]:
        return self.cpd, *self.later

    def with_cpds(self, cpds: Iterable[CPD]) -> "Node":
        first, *later = cpds
        return replace(self, cpd=first, later=tuple(later))

    def definition_at(self, step: int) -> CPD:
        return next((each for each in reversed(self.later) if each.lag <= step), self.cpd)

    @property
    def table(self) -> Floats:
        """Read-only, with the parents' axes in order and then the node's. May raise `TooLarge`."""
        return self.cpd.rows.values

    @property
    def is_unmeasured(self) -> bool:
        """Whether it is marked so, or learning found no column for it."""
        return self.unmeasured or self.had_no_column

    def __repr__(self) -> str:
        return f"Node({self.name!r}, states={self.states}, parents={self.parents})"


def checked_field(name: str, value: object, owner: str) -> Any:
    """Return `value` in the type that a node keeps the field `name` in, or raise `ModelError`.

    `owner` is what the message calls the node.
    """
    if name not in _CHECKS:
        known = ", ".join(each for each in _CHECKS if each not in _INTERNAL)
        raise ModelError(f"A node has no field “{name}” to set. The fields are {known}.")
    coerce, wanted = _CHECKS[name]
    try:
        return coerce(value)
    except (TypeError, ValueError, OverflowError):
        field_name = name.replace("_", " ")
        raise ModelError(
            f"The {field_name} of {owner} must be {wanted}, not {value!r:.40}."
        ) from None


def _instance(kind: type, value: object) -> Any:
    if not isinstance(value, kind):
        raise TypeError
    return value


def _each(kind: type, value: Iterable[object]) -> tuple[Any, ...]:
    return tuple([_instance(kind, each) for each in ([value] if isinstance(value, str) else value)])


def _number(value: Any, least: float = -math.inf) -> float:
    if not (math.isfinite(number := float(value)) and number >= least):
        raise ValueError
    return number


def _point(value: Any) -> Point:
    if isinstance(value, str):
        raise TypeError
    x, y = value
    return _number(x), _number(y)


def _colour(value: Any) -> Any:
    if not re.fullmatch("(#[0-9a-fA-F]{6})?", value):
        raise ValueError
    return value


def _path(value: object) -> str:
    return reduce(path_in, _instance(str, value).split(SEPARATOR), "") if value != "" else ""


def _flag(value: object) -> bool:
    if value not in (True, False):
        raise ValueError
    return bool(value)


def _member(kind: type[StrEnum], value: object) -> StrEnum:
    return kind(str(value).lower().replace("_", " "))


def _optional(coerce: Callable[[Any], object]) -> Callable[[Any], object]:
    return lambda value: None if value is None else coerce(value)


_TEXT = partial(_instance, str), "text"
_TEXTS = partial(_each, str), "a list of texts"
_COST = _optional(partial(_number, least=0)), "a number, 0 or more"
_CHECKS: dict[str, tuple[Callable[[Any], object], str]] = {
    "title": _TEXT,
    "note": _TEXT,
    "unit": _TEXT,
    "group": (_path, "the path of a group"),
    "position": (_optional(_point), "two finite numbers"),
    "colour": (_colour, "written as #rrggbb, such as #3366cc"),
    "display": (partial(_member, Display), f"one of {', '.join(Display)}"),
    "shows_table": (_flag, "True or False"),
    "role": (_optional(partial(_member, Role)), f"one of {', '.join(Role)}, or None"),
    "causal_role": (_optional(partial(_member, CausalRole)), "exposure, outcome or None"),
    "unmeasured": (_flag, "True or False"),
    "had_no_column": (_flag, "True or False"),
    "observing_cost": _COST,
    "repair_cost": _COST,
    "faults": _TEXTS,
    "weight": (_number, "a finite number"),
    "criterion": (lambda value: _instance(str, value).strip(), "text"),
    "counted": (partial(_member, Counted), f"one of {', '.join(Counted)}"),
    "remembers": (_flag, "True or False"),
    "duplicate_names": _TEXTS,
    "properties": _TEXTS,
    "table_properties": _TEXTS,
    "comments": (partial(_each, Comment), "a list of comments"),
    "sources": (partial(_instance, frozendict), "as set_source gives them"),
    "cpd": (partial(_instance, CPD), "a CPD"),
    "later": (partial(_each, CPD), "a list of CPDs"),
}
"""For each field that can be set: how a value is coerced, and what a message asks for."""
_GROUP_OF = {
    name: group
    for group, kind in {
        "looks": Looks,
        "diagnostics": Diagnostics,
        "leftovers": Leftovers,
        "causality": Causality,
    }.items()
    for name in kind.__annotations__
}
_INTERNAL = {"cpd", "later", "sources", *Leftovers.__annotations__}
