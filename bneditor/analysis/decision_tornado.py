"""A tornado for decisions: all inputs, ranked by how near they are to changing the best policy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from bneditor.analysis.batches import InputVariations
from bneditor.analysis.inputs import Input, InputKind, inputs_of
from bneditor.analysis.plots import Axis, Plot
from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.results import DOWN, UP, Bar, Column, Reportable, Result, Row, Table, Unit
from bneditor.analysis.strategies import strategy_text
from bneditor.analysis.threshold_search import brackets, scale_of
from bneditor.analysis.thresholds import Switch, span_for, sweep, switch_of
from bneditor.job import Job
from bneditor.model.constants import users_of
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions

MOST_INPUTS = 2_000
_WIDEST = 3.0
"""Where the bars end, as a multiple of an input's size."""


class Leeway(NamedTuple):
    """How far an input can move, with the others as they are, before the best policy changes."""

    input: Input
    value: float
    below: Switch | None
    above: Switch | None
    scale: float

    @property
    def change(self) -> float:
        """The least that does it, as a share of `scale`, and with its sign."""
        switches = (each for each in (self.below, self.above) if each)
        return min(((each.value - self.value) / self.scale for each in switches), key=abs)


@dataclass(frozen=True)
class DecisionTornado(Reportable):
    query: Query
    policy: str
    leeways: Sequence[Leeway]
    """Of the inputs that can change the best policy, the nearest first."""
    tried: int
    complete: bool
    """False if the model has more inputs than were tried."""
    plots: Sequence[Plot] = ()
    """The options across the range of the nearest input."""
    notes: str = ""

    @of_query
    def result(self) -> Result:
        rows = [*map(self._row, self.leeways)]
        verdict = "No input changes that on its own."
        if rows:
            verdict = f"Inputs that can change that alone: {len(rows):,} of {self.tried:,}. "
            verdict += f"The nearest is {rows[0].label}, from {rows[0].figure.replace('→', 'to')}."
        verdict += f" Only the first {self.tried:,} were tried." * (not self.complete)
        columns = [Column("Input"), *(Column(t, Unit.PRICE) for t in ("Now", "Below", "Above"))]
        ends = [bar.end for row in rows[:20] for bar in row.bars]
        widest = min(max(map(abs, ends), default=0), _WIDEST) or 1
        table = Table(
            "Inputs nearest to changing it",
            [*columns, Column("Least change", Unit.PLAIN)],
            rows,
            ("Room to rise", "Room to fall"),
            span=(-widest, widest),
            baseline=0,
            ready=True,
            axis=Axis("Change of the input that it takes", percent=True),
        )
        sentence = f"“{self.policy}” is best. {verdict}{self.notes}"
        return Result("Decision tornado", sentence, [table], plots=self.plots)

    def _row(self, leeway: Leeway) -> Row:
        each, value, below, above, scale = leeway
        label = each.label(self.query.model)
        both = (below, "below", DOWN), (above, "above", UP)
        sides = [(switch, word, series) for switch, word, series in both if switch]
        nearest = min((side[0] for side in sides), key=lambda switch: abs(switch.value - value))
        when = " or ".join(f"{word} {switch.text(each)}" for switch, word, _ in sides)
        points = (s and s.cell(each) for s in (below, above))
        return replace(
            each.pointing(self.query.model),
            values=(label, value, *points, leeway.change),
            label=label,
            figure=f"{each.text(value)} → {nearest.text(each)}",
            bars=[Bar((switch.value - value) / scale, 0, series) for switch, _, series in sides],
            sentence=f"{label} is {each.text(value)}. The best policy changes {when}.",
        )


def decision_tornado(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    job: Job | None = None,
) -> DecisionTornado:
    """Find each input's nearest thresholds, and rank the inputs by the change that they take.

    A change counts as a share of the input, or for a probability, of its distance from 0 or 1.
    """
    variations = InputVariations(model, evidence, do, job)
    network, listed = variations.model, _candidates(variations)
    pairs = brackets(variations, islice(listed, MOST_INPUTS))
    leeways = []
    for down, up in pairs:
        below, above = (None if s.found is None else switch_of(variations, s) for s in (down, up))
        if below or above:
            leeways.append(Leeway(up.input, up.start, below, above, scale_of(up.input, network)))
    leeways.sort(key=lambda each: round(abs(each.change), 9))
    policy = strategy_text(variations.query, variations.solution, variations.job)
    plots = []
    for pair in (pair for pair in pairs for top in leeways[:1] if pair.up.input == top.input):
        span = span_for(network, pair.up.input, pair.points, pair.sound)
        plots.append(sweep(variations, pair.up.input, span, pair.points).plot(network, pair.points))
    found = leeways, len(pairs), not any(listed), plots
    return DecisionTornado(variations.query, policy, *found, variations.cut_offs_text)


def _candidates(variations: InputVariations) -> Iterator[Input]:
    """Leave out what bears on no utility, certainties, copies, and the second of a row of two."""
    model, bearing = variations.model, variations.bearing
    for each in inputs_of(model):
        if each.kind is InputKind.CONSTANT:
            if not bearing.isdisjoint(users_of(model, each.name)):
                yield each
        elif each.kind is InputKind.WORTH:
            if model.criterion(each.name).worth != 1:
                yield each
        elif each.name in bearing and variations.tied.get(each.name, [each.name])[0] == each.name:
            mirrors = each.in_table and each.cpd(model).shape[-1] == 2 and each.cell[-1]
            if each.kind is not InputKind.PROBABILITY or (
                0 < each.value(model) < 1 and not mirrors
            ):
                yield each
