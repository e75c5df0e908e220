"""Why a belief is what it is: each finding's impact (Suermondt, 1992), and whether the findings
conflict (Jensen, Chamberlain, Nordahl and Jensen, 1990).
"""

import math
import sys
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bneditor.analysis.graph.d_separation import Trail, trails
from bneditor.analysis.overlay import ArcMark, Overlay
from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query, of_query, state_label
from bneditor.analysis.results import (
    DOWN,
    UP,
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    Unit,
    number,
    percent,
    points,
)
from bneditor.analysis.variations import FAILS, HOLDS, NOISE, UNKNOWN, EvidenceVariations
from bneditor.arrays import Floats
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.network import Network
from bneditor.model.scenarios import Scenario

SUSPECT_BITS = 1.0
"""A finding is named as a misfit once the others make it half as likely as it would be alone."""
MOST_TRACED = 12
"""The findings whose paths a result shows."""
TRAILS_TRIED = 6
MOST_NAMED = 4
"""Of a longer path, a sentence leaves out the middle."""


class Contribution(NamedTuple):
    node: str
    without: float
    """The belief given all the other findings."""
    alone: float
    """The belief given this finding only."""
    change: float
    """What this finding adds to the belief, on top of the others."""
    weight: float
    """The same, as the change in the odds, in bits."""
    conflict: float
    """In bits, how much less likely the others make this finding. Positive if it doesn't fit."""


@dataclass(frozen=True)
class EvidenceImpact(Reportable):
    query: Query
    network: Network
    """The part that bears on the target, with the findings and interventions entered."""
    target: str
    state: str
    prior: float
    """Under the interventions, without findings."""
    belief: float
    contributions: list[Contribution]
    """The largest change first."""
    conflict: float
    """log2(P(e1) ⋯ P(en) / P(e1, …, en)). Positive if the findings are at odds."""
    job: Job = field(compare=False, repr=False)
    """It follows the tracing of paths, which waits for `result`."""

    @property
    def misfit(self) -> str | None:
        """The node whose finding fits the rest worst, if it fits badly."""
        worst = max(self.contributions, key=lambda each: each.conflict, default=None)
        return worst.node if worst and worst.conflict >= SUSPECT_BITS else None

    def paths(self, name: str) -> list[Trail]:
        """List the shortest open paths from a finding to the target."""
        name = self.query.name(name)
        if name == self.target:
            return []
        found = trails(self.network, name, self.target, limit=TRAILS_TRIED)
        return [trail for trail in found if trail.open]

    @of_query
    def result(self) -> Result:
        subject, title = state_label(self.network[self.target], self.state), "Evidence impact"
        if not self.contributions:
            return Result(
                title, f"With no findings, {subject} has its prior of {percent(self.prior)}."
            )
        traced: dict[str, list[Trail]] = {}
        for each in self.contributions[:MOST_TRACED]:
            self.job.report("Tracing the paths", len(traced), MOST_TRACED)
            traced[each.node] = self.paths(each.node)
        moves = [self._move_row(each, traced.get(each.node)) for each in self.contributions]
        sentence = (
            f"The findings take {subject} from {percent(self.prior)} to {percent(self.belief)}."
        )
        if self.contributions[0].change:
            sentence += f" {moves[0].label} counts most."
        columns = [
            Column("Finding"),
            Column("Change", Unit.POINTS),
            *(Column(each, Unit.PERCENT) for each in ("Without it", "By itself")),
            *map(Column, ("Weight (bits)", "Paths")),
        ]
        reach = abs(self.contributions[0].change) or 1
        tables = [
            Table(
                "What each finding adds to the rest",
                columns,
                moves,
                ("Raises it", "Lowers it"),
                span=(-reach, reach),
                baseline=0,
                ready=True,
                axis=Axis(f"Change in P({subject})", percent=True),
            )
        ]
        if len(moves) > 1:
            worst = sorted(self.contributions, key=lambda each: -each.conflict)
            columns = [Column("Finding"), Column("Conflict (bits)")]
            heading = f"Conflict with the rest ({number(self.conflict)} bits in all)"
            fits, axis = [*map(self._fit_row, worst)], Axis("Conflict (bits)")
            legend = "The rest make it likelier", "The rest make it less likely"
            tables.append(Table(heading, columns, fits, legend, baseline=0, axis=axis))
            sentence += f" {self._verdict()}"
        return Result(title, sentence, tables, self._overlay(traced))

    def _route(self, trail: Trail, most: float = math.inf) -> str:
        # The hidden parts of a node count as the node.
        names = [self.query.owners.get(name, name) for name in trail.names]
        kept = [index for index, (a, b) in enumerate(pairwise(names)) if a != b]
        labels = [self.query.network[names[index]].label for index in (*kept, -1)]
        forward = tuple(trail.forward[index] for index in kept)
        if len(labels) > most:
            labels, forward = [*labels[:2], "…", labels[-1]], (*forward[:2], forward[-1])
        return str(trail._replace(names=tuple(labels), forward=forward))

    def _verdict(self) -> str:
        if self.misfit is None:
            return "No finding is at odds with the rest."
        if len(self.contributions) == 2:
            return "The two findings are at odds: check them."
        return f"{self.query.finding_text(self.misfit)} doesn't fit the rest: check it."

    def _move_row(self, each: Contribution, paths: list[Trail] | None) -> Row:
        label, routes = self.query.finding_text(each.node), "; ".join(map(self._route, paths or ()))
        sentence = (
            f"Without {label} the belief would be {percent(each.without)}, "
            f"and with nothing else {percent(each.alone)}."
        )
        if paths is not None and each.node != self.target:
            sentence += (
                f" It acts along {self._route(paths[0], MOST_NAMED)}"
                if paths
                else " Every path from it is blocked"
            )
            sentence += ", among other paths." if len(paths) > 1 else "."
        return Row(
            (label, each.change, each.without, each.alone, each.weight, routes),
            label,
            points(each.change),
            [Bar(each.change, series=UP if each.change > 0 else DOWN)],
            sentence,
            paths[0].names if paths else (each.node,),
        )

    def _fit_row(self, each: Contribution) -> Row:
        label, times = (
            self.query.finding_text(each.node),
            number(2 ** min(abs(each.conflict), 1000)),
        )
        effect = f"{times} times {'less' if each.conflict > 0 else 'more'} likely"
        if times.lstrip("≈") == "1":
            effect = "about as likely"
        return Row(
            (label, each.conflict),
            label,
            effect,
            [Bar(each.conflict, series=DOWN if each.conflict > 0 else UP)],
            f"Given the other findings, {label} is {effect} "
            f"{'as' if effect == 'about as likely' else 'than'} it would be by itself.",
            (each.node,),
        )

    def _overlay(self, traced: dict[str, list[Trail]]) -> Overlay | None:
        largest, arcs = abs(self.contributions[0].change), {}
        for each in reversed(self.contributions):
            for trail in traced.get(each.node, ()) if each.change else ():
                tone = "accent" if each.change > 0 else "finding"
                arcs.update(dict.fromkeys(trail.arcs, ArcMark(abs(each.change) / largest, tone)))
        legend = "Paths from the findings: blue ones raise the belief, and orange ones lower it."
        return Overlay(legend, arcs=arcs) if arcs else None


def explain_belief(
    model: Model,
    target: str,
    state: str | None = None,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    job: Job | None = None,
) -> EvidenceImpact:
    """Measure what each finding did to the belief in `state`, by default the target's first."""
    query = Query.of(model, evidence, do, job)
    target = (node := query.node(target)).name
    index = 0 if state is None else node.variable.index(state)
    batch = EvidenceVariations(model, query, [target], job)
    batch.require_open(target)
    holds = batch.add_indicator(target, [float(each == index) for each in range(len(node.states))])
    log_weight, _ = batch.beliefs([])
    carriers = list(batch.carriers.values())
    logs, sides = batch.vary([{}, *({each: UNKNOWN} for each in carriers)], [holds])
    now, *without = sides[:, HOLDS].tolist()
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = np.log2(sides[:, HOLDS]) - np.log2(sides[:, FAILS])
        weights = np.where(odds[0] == odds[1:], 0, odds[0] - odds[1:]).tolist()
    prior, log_alone, alone = _each_alone(batch, holds, carriers)
    conflicts = ((logs[1:] + log_alone - log_weight) / math.log(2)).tolist()
    contributions = [
        Contribution(
            name,
            without[n],
            alone[n],
            _tidy(now - without[n]),
            _tidy(weights[n]),
            _tidy(conflicts[n]),
        )
        for n, name in enumerate(batch.carriers)
    ]
    contributions.sort(key=lambda each: (-abs(each.change), -abs(each.weight)))
    part = query.part([target])
    forced = {name: state for name, state in query.do.items() if name in part}
    asked = part.entering(Scenario("", query.findings, forced))
    conflict = _tidy(float(log_alone.sum() - log_weight) / math.log(2))
    state = node.states[index]
    return EvidenceImpact(
        query, asked, target, state, prior, now, contributions, conflict, batch.job
    )


def _each_alone(
    batch: EvidenceVariations, holds: str, carriers: list[str]
) -> tuple[float, Floats, list[float]]:
    """Give the prior and, for each finding by itself, its log probability and the posterior."""
    nothing = dict.fromkeys(carriers, UNKNOWN)
    logs, beliefs = batch.vary([nothing | {holds: side} for side in (HOLDS, FAILS)], carriers)
    found = batch.starts(carriers)[:-1] + np.array([batch.observed[c] for c in carriers], int)
    joint = beliefs[:, found] * np.exp(logs)[:, None]
    chances = np.maximum(joint.sum(axis=0), sys.float_info.min)
    return min(math.exp(logs[HOLDS]), 1.0), np.log(chances), (joint[HOLDS] / chances).tolist()


def _tidy(value: float) -> float:
    return value if abs(value) > NOISE else 0.0
