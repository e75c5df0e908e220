"""A node: its definition, and how it is described and shown."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from bneditor.errors import ModelError
from bneditor.model.changes import Floats
from bneditor.model.definition import Definition
from bneditor.model.variable import Kind, Variable

Point = tuple[float, float]


class Role(StrEnum):
    HYPOTHESIS = "hypothesis"
    RISK_FACTOR = "risk factor"
    SYMPTOM = "symptom"


class Display(StrEnum):
    BARS = "bars"
    PIE = "pie"
    NAME = "name"


@dataclass(frozen=True, slots=True, repr=False)
class Node:
    id: int = field(compare=False)
    """Unique in its network, and kept through every edit. Files don't hold it."""
    definition: Definition
    title: str = ""
    note: str = ""
    position: Point | None = None
    """The card's top left corner, with y downward."""
    colour: str = ""
    """As #rrggbb, or empty for none."""
    role: Role | None = None
    display: Display = Display.BARS
    shows_table: bool = False
    duplicate_names: tuple[str, ...] = ()
    """Names that a file gave twice, to this node or its states. An error until it is cleared."""
    properties: tuple[str, ...] = ()
    """Other programs' properties of the variable, kept to be written back."""
    table_properties: tuple[str, ...] = ()
    observing_cost: float | None = None
    """What it costs to find out its state. None if it is no test that can be made."""
    repair_cost: float | None = None
    faults: tuple[str, ...] = ()
    """The states in which it is at fault."""
    weight: float = 1.0
    """What a utility is multiplied by in the total."""

    def __post_init__(self) -> None:
        for cost in (self.observing_cost, self.repair_cost):
            if cost is not None and not 0 <= cost < math.inf:
                raise ModelError(f"A cost of “{self.name}” must be a number, 0 or more.")
        if not math.isfinite(self.weight):
            raise ModelError(f"The weight of “{self.name}” must be a finite number.")
        if self.faults != ():
            given = [self.faults] if isinstance(self.faults, str) else self.faults
            object.__setattr__(self, "faults", tuple(sorted(set(given), key=self.variable.index)))

    @property
    def variable(self) -> Variable:
        return self.definition.family[-1]

    @property
    def name(self) -> str:
        return self.definition.family[-1].name

    @property
    def kind(self) -> Kind:
        return self.definition.family[-1].kind

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def states(self) -> tuple[str, ...]:
        return self.definition.family[-1].states

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple([parent.name for parent in self.definition.family[:-1]])

    @property
    def table(self) -> Floats:
        """Read-only, with the parents' axes in order and then the node's. May raise `TooLarge`."""
        return self.definition.rows.values

    def __repr__(self) -> str:
        return f"Node({self.name!r}, states={self.states}, parents={self.parents})"
