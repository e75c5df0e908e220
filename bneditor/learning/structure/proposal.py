"""Arcs that learning proposes, with how far the cases bear each out."""

from dataclasses import dataclass, field

from bneditor.analysis.results import Bar, Column, Result, Row, Table, Unit, percent
from bneditor.formats.cases.table import Cases
from bneditor.learning.structure.options import SCORES, Arc, StructureOptions


@dataclass(frozen=True)
class ProposedArc:
    parent: str
    child: str
    decided: bool
    """If not, the cases fit the other direction just as well, and this one is arbitrary."""
    required: bool = False
    strength: float | None = None
    """The share of resamples in which the two were linked, either way."""
    agreement: float | None = None
    """Of those, the share with this direction. One that left it undecided counts half."""

    @property
    def ends(self) -> Arc:
        return self.parent, self.child

    def __str__(self) -> str:
        return f"{self.parent} {'→' if self.decided else '—'} {self.child}"


@dataclass(frozen=True, eq=False)
class Proposal:
    arcs: tuple[ProposedArc, ...]
    cases: Cases = field(repr=False)
    options: StructureOptions = field(repr=False)
    seed: int = field(repr=False)
    score: float | None = None
    """BIC or BDeu, as the options say; higher is better. None where the cases have gaps."""
    resamples: int = 0
    warnings: tuple[str, ...] = ()

    @property
    def notices(self) -> tuple[str, ...]:
        return *self.cases.notices, *self.warnings

    def summary(self) -> str:
        undecided = sum(not arc.decided for arc in self.arcs)
        arcs = f"{len(self.arcs):,} arc{'s' * (len(self.arcs) != 1)}"
        text = f"{arcs} from {self.cases.weights.sum():,.0f} cases"
        text += f"; the direction of {undecided:,} is undecided." if undecided else "."
        if self.score is not None:
            text += f" {SCORES[self.options.score]} {self.score:,.1f}.".replace("-", "−")
        return text

    def result(self) -> Result:
        columns = [Column("Parent"), Column("Child"), Column("Direction")]
        if self.resamples:
            columns += [Column("Strength", Unit.PERCENT), Column("This way", Unit.PERCENT)]
        rows = [_row(arc, len(columns)) for arc in self.arcs]
        return Result("Proposed arcs", self.summary(), [Table("Arcs", columns, rows, span=(0, 1))])


def _row(arc: ProposedArc, columns: int) -> Row:
    direction = "required" if arc.required else "decided" if arc.decided else "undecided"
    values = (*arc.ends, direction, arc.strength, arc.agreement)[:columns]
    if arc.strength is None:
        return Row(values)
    return Row(values, str(arc), percent(arc.strength), [Bar(arc.strength)])
