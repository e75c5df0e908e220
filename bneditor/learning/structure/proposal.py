"""Arcs that learning proposes, and the user's review of them: which are taken, and which way."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from bneditor.analysis.overlay import ArcMark, Overlay
from bneditor.analysis.results import Bar, Column, Reportable, Result, Row, Table, Unit, percent
from bneditor.formats.cases.table import Cases
from bneditor.learning.structure.cpdag import PDAG
from bneditor.learning.structure.options import SCORES, Arc, StructureOptions, require_no_cycle
from bneditor.model.learning_record import SearchRecord
from bneditor.model.network import Network

if TYPE_CHECKING:
    from bneditor.learning.predictor.predictor import Predictor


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
    predicts: bool = False
    """Whether it joins a predictor's outcome to an input."""

    @property
    def ends(self) -> Arc:
        return self.parent, self.child

    def __str__(self) -> str:
        return f"{self.parent} {'→' if self.decided else '—'} {self.child}"


@dataclass(frozen=True, eq=False)
class Proposal(Reportable):
    arcs: tuple[ProposedArc, ...]
    cases: Cases = field(repr=False)
    options: StructureOptions = field(repr=False)
    seed: int = field(repr=False)
    score: float | None = None
    """BIC or BDeu, as the options say; higher is better. None where the cases have gaps."""
    resamples: int = 0
    warnings: tuple[str, ...] = ()
    record: SearchRecord | None = field(default=None, repr=False)
    predictor: "Predictor | None" = field(default=None, repr=False)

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


_CYCLE = "That would close a cycle"


@dataclass(frozen=True)
class ArcChoice:
    ends: Arc
    """As the user has it, which may be the other way round from the proposal."""
    taken: bool
    proposed: ProposedArc | None = None
    """None for an arc of the network that the proposal lacks."""
    turned_by_hand: bool = False

    @property
    def directed(self) -> bool:
        return self.proposed is None or self.proposed.decided or self.turned_by_hand

    def __str__(self) -> str:
        return f" {'→' if self.directed else '—'} ".join(self.ends)

    @property
    def figure(self) -> str:
        if self.proposed is None:
            return "old"
        return "" if self.proposed.strength is None else f"{self.proposed.strength:.0%}"

    @property
    def sentence(self) -> str:
        arc = self.proposed
        if arc is None:
            return "The network has this arc, but learning didn't choose it. Tick it to keep it."
        if arc.predicts:
            return f"{arc} is part of the regression. Without it, the tables are only counted."
        if arc.required:
            return f"{arc} was required."
        said = []
        if arc.strength is not None:
            said.append(f"{arc.strength:.0%} of resamples have this link.")
        if not arc.decided:
            said.append(f"The cases can't tell its direction. It goes {' → '.join(self.ends)}.")
        elif arc.agreement is None:
            said.append(f"The cases and your rules favour {arc}.")
        else:
            said.append(f"{arc.agreement:.0%} of those favour {arc}.")
        return " ".join(said)


@dataclass(frozen=True)
class Review:
    choices: tuple[ArcChoice, ...]

    @classmethod
    def of(cls, proposal: Proposal, network: Network) -> "Review":
        """All that is proposed is taken. The network's other arcs between columns would go."""
        links = {frozenset(arc.ends) for arc in proposal.arcs}
        dropped = [arc for arc in _among(network, proposal) if frozenset(arc) not in links]
        return cls(
            (
                *(ArcChoice(arc.ends, True, arc) for arc in proposal.arcs),
                *(ArcChoice(arc, False) for arc in dropped),
            )
        )

    @property
    def arcs(self) -> list[Arc]:
        return [choice.ends for choice in self.choices if choice.taken]

    def following(self, proposal: Proposal, network: Network) -> "Review":
        """With the same verdicts, once the strengths have come or the network's arcs changed."""
        given = {frozenset(choice.ends): choice for choice in self.choices}
        return Review(
            tuple(
                replace(given.get(frozenset(new.ends), new), proposed=new.proposed)
                for new in Review.of(proposal, network).choices
            )
        )

    def taking(self, index: int, taken: bool) -> "Review":
        choices = list(self.choices)
        choices[index] = replace(choices[index], taken=taken)
        return Review(tuple(choices))._checked()

    def turning(self, index: int) -> "Review":
        """Undecided arcs turn along with it, where that keeps the network's independences."""
        choices = list(self.choices)
        parent, child = choices[index].ends
        choices[index] = replace(
            choices[index], ends=(child, parent), taken=True, turned_by_hand=True
        )
        require_no_cycle((v.ends for v in choices if v.taken and v.directed), _CYCLE)
        arcs = _directed([choice for choice in choices if choice.taken])
        for at, choice in enumerate(choices):
            if (turned := (choice.ends[1], choice.ends[0])) in arcs:
                choices[at] = replace(choice, ends=turned)
        return Review(tuple(choices))

    def at_least(self, strength: float) -> "Review":
        """Take the proposed arcs that are this strong, and leave the others."""
        choices = []
        for choice in self.choices:
            if choice.proposed is not None and choice.proposed.strength is not None:
                choice = replace(choice, taken=choice.proposed.strength >= strength)
            choices.append(choice)
        return Review(tuple(choices))._checked()

    def overlay(self, proposal: Proposal, network: Network, picked: int | None) -> Overlay:
        marks = dict.fromkeys(_among(network, proposal), ArcMark(tone="error", dashed=True))
        for index, choice in enumerate(self.choices):
            strength = choice.proposed.strength if choice.proposed else None
            tone = "finding" if index == picked else "accent" if choice.proposed else ""
            if choice.taken or index == picked:
                marks[choice.ends] = ArcMark(strength, tone, not choice.taken, choice.directed)
        legend = [
            "Proposed arcs.",
            "Wider: stronger." * bool(proposal.resamples),
            "No head: direction undecided." * any(not mark.directed for mark in marks.values()),
            "Dashed: left out." * any(mark.dashed for mark in marks.values()),
        ]
        return Overlay(" ".join(filter(None, legend)), arcs=marks, depends_on_evidence=False)

    def _checked(self) -> "Review":
        require_no_cycle(self.arcs, _CYCLE)
        return self


def _directed(choices: list[ArcChoice]) -> set[Arc]:
    names = sorted({name for choice in choices for name in choice.ends})
    indices = {name: index for index, name in enumerate(names)}
    ends = [(indices[parent], indices[child]) for parent, child in (each.ends for each in choices)]
    links = np.zeros((len(names), len(names)), bool)
    links[tuple(zip(*ends, strict=True))] = True
    pdag = PDAG(links)
    for choice, arc in zip(choices, ends, strict=True):
        if choice.directed:
            pdag.direct(*arc)
    return {(names[parent], names[child]) for child, parent in np.argwhere(pdag.graph())}


def _among(network: Network, proposal: Proposal) -> list[Arc]:
    return [arc for arc in network.arcs() if all(name in proposal.cases for name in arc)]
