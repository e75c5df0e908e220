"""Risk profiles: the distribution of the total, under the best policy and under each option."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from bneditor.analysis.plots import Axis, Curve, Plot
from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import (
    PROBABILITY,
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    Unit,
    percent,
    percents,
    utilities,
    utility,
)
from bneditor.arrays import Floats
from bneditor.errors import TooLarge
from bneditor.inference.decisions.solution import Solution
from bneditor.inference.decisions.totals import distinct, terms_of, total_by_paths, total_of
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.factor import Factor
from bneditor.model.findings import Interventions
from bneditor.text import quoted_list, utility_texts

MOST_OUTCOMES = 16
"""More are shown in up to as many ranges."""
MOST_OPTIONS = 12
"""A decision with more has no profiles for its options."""
_ROUNDING = 1e-12
_TAIL = 0.002
"""The ranges reach this near to either end of the distribution. The outer two are open."""
_POINTS_IN_A_CELL, _MOST_POINTS = 64, 2**18
_MOST_STEPS = 800
"""In a chart's curve."""


@dataclass(frozen=True, eq=False)
class RiskProfile:
    values: Floats
    """Each total that can occur, from the worst."""
    probabilities: Floats
    certainty_equivalent: float
    errors: tuple[float, float]
    """Of a probability and of a quantile, from not knowing the shape within the grids' cells."""

    @property
    def mean(self) -> float:
        return float(self.values @ self.probabilities)

    @property
    def deviation(self) -> float:
        return math.hypot(*((self.values - self.mean) * np.sqrt(self.probabilities)))

    def chance_below(self, level: float) -> float:
        return float(self.probabilities[self.values < level].sum())

    def quantile(self, share: float) -> float:
        """Give the lowest total of which the chance of that or worse is at least `share`."""
        return float(
            self.values[np.cumsum(self.probabilities)[:-1].searchsorted(share - _ROUNDING)]
        )

    def dominates(self, other: "RiskProfile") -> bool:
        """Whether it is never likelier to fall short of a level, and sometimes less likely."""
        levels, indices = distinct(np.concatenate([other.values, self.values]))
        gaps = np.concatenate([other.probabilities, -self.probabilities])
        leads = np.cumsum(np.bincount(indices, gaps, len(levels)))
        return bool(leads.min() > -_ROUNDING and leads.max() > _ROUNDING)


@dataclass(frozen=True, eq=False)
class Outcomes(RiskProfile, Reportable):
    """The best policy's profile."""

    query: Query
    decision: str | None
    options: Mapping[str, RiskProfile]
    """That of each option of `decision`, if it is always taken and the other decisions adapt."""

    @of_query
    def result(self) -> Result:
        worst, best, mean = utilities([self.values[0], self.values[-1], self.mean])
        sentence = f"Under the best policy the total utility is certain to be {mean}."
        if len(self.values) > 1:
            # The ends of a grid are not those of a quantity.
            span = "has" if self.query.utility_error else f"runs from {worst} to {best}, with"
            sentence = (
                f"Under the best policy the total utility {span} a "
                f"mean of {mean} and a standard deviation of {utility(self.deviation, 4)}."
            )
        if self.values[0] < 0 <= self.values[-1]:
            sentence += f" The chance of a loss is {percent(self.chance_below(0))}."
        if attitude := self.query.model.risk_attitude:
            (certain,) = utilities([self.certainty_equivalent])
            sentence += f" With {attitude}, it is as good as a sure {certain}."
        columns = [
            Column("Total utility", Unit.UTILITY),
            Column("Probability", Unit.PERCENT),
            Column("This or worse", Unit.PERCENT),
        ]
        tables = [Table("Outcomes", columns, [*_outcome_rows(self)], axis=PROBABILITY)]
        if not self.options:
            return Result("Outcome distribution", sentence, tables)
        # On grids, two profiles are too rough in their tails to say that they never cross.
        for option, each in ({} if self.query.utility_error else self.options).items():
            if better := [name for name, other in self.options.items() if other.dominates(each)]:
                sentence += f" “{option}” is stochastically dominated by {quoted_list(better)}."
        tables.append(self._option_table())
        return Result("Outcome distribution", sentence, tables, plots=[self._plot()])

    def _option_table(self) -> Table:
        titles = ["Mean", "Deviation", "5% point", "95% point"]
        titles += ["Certainty equivalent"] * bool(self.query.model.risk_attitude)
        rows = []
        for option, each in self.options.items():
            figures = [each.mean, each.deviation, *map(each.quantile, (0.05, 0.95))]
            figures = [*figures, each.certainty_equivalent][: len(titles)]
            values: list[str | float] = [option, *figures, each.chance_below(0)]
            rows.append(Row(values, nodes=(self.decision or "",)))
        columns = [Column("Option")]
        columns += [*(Column(t, Unit.UTILITY) for t in titles), Column("Loss", Unit.PERCENT)]
        return Table(f"Options of {self.decision}", columns, rows)

    def _plot(self) -> Plot:
        profiles = self.options.values()
        low, high = min(each.values[0] for each in profiles), max(e.values[-1] for e in profiles)
        if self.query.utility_error:
            low = min(each.quantile(0.001) for each in profiles)
            high = max(each.quantile(0.999) for each in profiles)
        margin = (high - low) * 0.03 or 1.0
        low, high = float(low - margin), float(high + margin)
        curves = []
        for series, (option, each) in enumerate(self.options.items()):
            totals = each.values.clip(low, high)
            steps = totals if len(totals) <= _MOST_STEPS else np.linspace(low, high, _MOST_STEPS)
            reached = totals.searchsorted([-math.inf, *steps], "right")
            so_far = np.append(0, np.cumsum(each.probabilities))[reached]
            xs, ys = np.concatenate([[low], np.repeat(steps, 2), [high]]), np.repeat(so_far, 2)
            curves.append(Curve(option, xs, ys, series))
        chance = Axis("Chance of this total or worse", (0, 1), percent=True)
        return Plot("", curves, Axis("Total utility", short=True), chance)


def outcome_distribution(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    job: Job | None = None,
    *,
    decision: str | None = None,
) -> Outcomes:
    """Compute the distribution of the total under the best policy, and under each option.

    The options are those of `decision`, by default the first that is open. Raises `TooLarge`
    where the utilities add up to too many different totals.
    """
    if not Engine.of(model).network.utilities:
        raise NotApplicable("This needs a utility. Add one, with arcs from what it depends on.")
    (query, solution), job = Query.solved(model, evidence, do, job), job or Job()
    problem, options = solution.solver.problem, {}
    name = next(iter(solution.solver.order), None) if decision is None else query.name(decision)
    if name is not None:
        states = solution.diagram[name].states
        left = problem.options.get(name, range(len(states)))
        for option in (states[each] for each in left if decision or len(left) <= MOST_OPTIONS):
            options[option] = _profile(query, solution.taking(name, option, job), job)
    best = _profile(query, solution, job)
    errors = (each.errors for each in (best, *options.values()))
    error, utility_error = np.max([(query.error, query.utility_error), *errors], axis=0).tolist()
    query = replace(query, error=error, utility_error=utility_error)
    return Outcomes(**vars(best), query=query, decision=name, options=options)


def _profile(query: Query, solution: Solution, job: Job) -> RiskProfile:
    terms, joint = terms_of(solution.diagram), np.ones(1)
    try:
        plain, names, totals = total_of(solution.network, terms, job)
        if names:
            joint = Engine(plain, query.memory_limit).joint(names, plain.entered, None, job)
    except TooLarge:
        (totals, joint), names = total_by_paths(solution.network, terms, job), []
    variance, neutral = np.zeros(totals.shape), solution.diagram.neutral
    for name, deviation in query.deviations.items():
        own = Factor(neutral[name].parents, neutral.weight_of(name) * deviation)
        variance += own.aligned(names) ** 2 if set(own.scope) <= set(names) else 0
    possible, errors = joint.ravel() > 0, (0.0, 0.0)
    totals, joint, deviations = (each.ravel()[possible] for each in (totals, joint, variance**0.5))
    if deviations.any():
        errors = float(joint**2 @ (deviations > 0)) / 4, float(joint @ deviations) / 4
        totals, joint = _spread(totals, joint, deviations)
    values, indices = distinct(totals)
    chances = np.asarray(np.bincount(indices, joint), np.float64)
    return RiskProfile(values, chances, solution.certainty_equivalent, errors)


def _spread(totals: Floats, chances: Floats, deviations: Floats) -> tuple[Floats, Floats]:
    """Spread each total evenly across its cell of the grids. A point mass has no deviation."""
    count = min(max(_MOST_POINTS // len(totals), 1), _POINTS_IN_A_CELL)
    offsets = math.sqrt(12) * ((np.arange(count) + 0.5) / count - 0.5)
    points = totals[:, None] + deviations[:, None] * offsets
    return points.ravel().clip(totals.min(), totals.max()), np.repeat(chances / count, count)


def _ranges(found: RiskProfile) -> tuple[list[str], Floats]:
    """Give ranges with round ends, and their chances. Each includes its lower end."""
    low, high = found.quantile(_TAIL), found.quantile(1 - _TAIL)
    low, high = (low, high) if low < high else found.values[[0, -1]]
    least = (high - low) / (MOST_OUTCOMES - 1)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10, 20) if power * factor >= least)
    edges = step * np.arange(math.floor(low / step) + 1, math.floor(high / step) + 1)
    ends = utility_texts(edges.tolist())
    labels = [f"under {ends[0]}", *map(" to ".join, pairwise(ends)), f"{ends[-1]} or more"]
    indices = edges.searchsorted(found.values + _ROUNDING * (step + np.abs(found.values)))
    return labels, np.asarray(np.bincount(indices, found.probabilities, len(labels)), np.float64)


def _outcome_rows(found: Outcomes) -> Iterator[Row]:
    if len(found.values) > MOST_OUTCOMES:
        labels, chances = _ranges(found)
        values: Sequence[str | float] = labels
    else:
        labels, chances = utilities(found.values.tolist()), found.probabilities
        values = found.values.tolist()
    so_far = np.minimum(np.cumsum(chances), 1).round(14).tolist()
    for value, label, chance, text, worse in zip(
        values, labels, chances.tolist(), percents(chances.tolist()), so_far, strict=True
    ):
        sentence = f"A total of {label} has the chance {text}; that or worse, {percent(worse)}."
        yield Row((value, chance, worse), label, text, [Bar(chance)], sentence)
