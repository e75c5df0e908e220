"""Risk profiles: the distribution of the total, under the best policy and under each option."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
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
from bneditor.model.findings import Interventions
from bneditor.text import quoted_list

MOST_OUTCOMES = 16
"""More are shown in as many ranges."""
MOST_OPTIONS = 12
"""A decision with more has no profiles for its options."""
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class RiskProfile:
    values: Floats
    """Each total that can occur, from the worst."""
    probabilities: Floats
    certainty_equivalent: float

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
            xs = np.concatenate([[low], np.repeat(each.values.clip(low, high), 2), [high]])
            ys = np.repeat(np.append(0, np.cumsum(each.probabilities)), 2)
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
    undecided = (name for name in solution.policies if name in problem.open)
    name = next(undecided, None) if decision is None else query.name(decision)
    if name is not None:
        states = solution.diagram[name].states
        left = problem.options.get(name, range(len(states)))
        for option in (states[each] for each in left if decision or len(left) <= MOST_OPTIONS):
            options[option] = _profile(query, solution.taking(name, option, job), job)
    best = _profile(query, solution, job)
    return Outcomes(
        best.values, best.probabilities, best.certainty_equivalent, query, name, options
    )


def _profile(query: Query, solution: Solution, job: Job) -> RiskProfile:
    terms, joint = terms_of(solution.diagram), np.ones(1)
    try:
        plain, names, totals = total_of(solution.network, terms, job)
        if names:
            joint = Engine(plain, query.memory_limit).joint(names, plain.entered, None, job)
    except TooLarge:
        totals, joint = total_by_paths(solution.network, terms, job)
    values, indices = distinct(totals)
    chances = np.asarray(np.bincount(indices, joint.ravel()), np.float64)
    return RiskProfile(values[chances > 0], chances[chances > 0], solution.certainty_equivalent)


def _outcome_rows(found: Outcomes) -> Iterator[Row]:
    chances, values = found.probabilities, found.values.tolist()
    labels = utilities(values[: MOST_OUTCOMES + 1])
    if len(values) > MOST_OUTCOMES:
        chances, edges = np.histogram(found.values, MOST_OUTCOMES, weights=chances)
        values = labels = [" to ".join(ends) for ends in pairwise(utilities(edges.tolist()))]
    so_far = np.minimum(np.cumsum(chances), 1).round(14).tolist()
    for value, label, chance, text, worse in zip(
        values, labels, chances.tolist(), percents(chances.tolist()), so_far, strict=True
    ):
        sentence = f"A total of {label} has the chance {text}; that or worse, {percent(worse)}."
        yield Row((value, chance, worse), label, text, [Bar(chance)], sentence)
