"""Cost-effectiveness: dominance, the frontier of strategies, and their incremental ratios."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product, starmap
from typing import NamedTuple

from bneditor.analysis.plots import REFERENCE, Axis, Curve, Plot
from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import Column, Reportable, Result, Row, Table, Unit, Value
from bneditor.analysis.strategies import strategy_text
from bneditor.errors import ModelError
from bneditor.inference.decisions.solution import Solution
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.criteria import Criterion
from bneditor.model.decision_edits import set_criterion
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.network import Network
from bneditor.text import utility_text, utility_texts

MOST_FIXED = 64
"""How many combinations of options are compared, whether they are on the frontier or not."""
MOST_FOUND = 64
"""How many further strategies the search of the frontier may find."""
FRONTIER, DOMINATED, EXTENDED = "on the frontier", "dominated", "extendedly dominated"
_ROUNDING = 1e-10
_LONGEST_NAME, _LONGEST_IN_SENTENCE, _MOST_LABELS = 28, 120, 8


class Axes(NamedTuple):
    """The two sides of an appraisal. The cost is all criteria but the effect, at their worth."""

    effect: Criterion
    others: tuple[Criterion, ...]

    def cost_of(self, amounts: Mapping[str, float]) -> float:
        return 0.0 - sum(each.factor * amounts[each.name] for each in self.others)

    @property
    def cost_title(self) -> str:
        only = self.others[0]
        return only.title if len(self.others) == 1 and only.factor == -1 else "Net cost"


def axes_of(network: Network, effect: str | None = None) -> Axes:
    """Choose the effect: by default a criterion with a worth of its own, or else a benefit."""
    used = network.used_criteria
    if len(used) < 2:
        raise NotApplicable(
            "This needs two criteria, such as cost and life-years. Select a utility, and name its "
            "criterion in the properties."
        )
    if effect is None:
        chosen = max(used[::-1], key=lambda c: (c.worth != 1, c.more_is_better, bool(c.name)))
    elif (chosen := network.criterion(effect)) not in used:
        known = ", ".join(f"“{each.name}”" for each in used)
        raise ModelError(f"There is no criterion “{effect}”. There are {known}.")
    return Axes(chosen, tuple(each for each in used if each != chosen))


@dataclass(frozen=True)
class Strategy:
    description: str
    solution: Solution
    """Its `policies` say what is done in each case."""
    amounts: Mapping[str, float]
    """The expectation of each criterion, in its own unit."""
    cost: float
    effect: float
    """The amount of the effect, negated if less of it is better."""
    status: str = FRONTIER
    icer: float | None = None
    """The extra cost of each extra unit of effect, over the frontier's next cheaper strategy."""

    def net_benefit(self, willingness_to_pay: float) -> float:
        return willingness_to_pay * self.effect - self.cost


@dataclass(frozen=True)
class CostEffectiveness(Reportable):
    query: Query
    axes: Axes
    strategies: tuple[Strategy, ...]
    """From the cheapest."""
    complete: bool
    """False if the frontier may have more strategies than the search was allowed to find."""

    @property
    def frontier(self) -> list[Strategy]:
        return [each for each in self.strategies if each.status == FRONTIER]

    @property
    def best(self) -> Strategy:
        """The one with the highest net benefit at the effect's worth."""
        return max(self.frontier, key=lambda each: each.net_benefit(self.axes.effect.worth))

    @of_query
    def result(self) -> Result:
        steps = {"ICER": self._unit, "Extra cost": Unit.UTILITY, "Extra effect": self._unit}
        tables = [self._table("Frontier", self.frontier, [*starmap(Column, steps.items())])]
        if others := [each for each in self.strategies if each.status != FRONTIER]:
            tables.append(self._table("Off the frontier", others, [Column("Why")]))
        tables += self.key(self.strategies)
        return Result("Cost-effectiveness", self._sentence(), tables, plots=[self._plot()])

    @cached_property
    def _numbered(self) -> list[Strategy]:
        """Those whose descriptions are too long for a name, or don't tell them apart."""
        counts = Counter(each.description for each in self.strategies)
        return [
            each
            for each in self.strategies
            if len(self._choices(each)) > _LONGEST_NAME or counts[each.description] > 1
        ]

    def _choices(self, strategy: Strategy) -> str:
        model = self.query.model
        prefix = f"{model.label_of(model.decisions[0])} = " * (len(model.decisions) == 1)
        return strategy.description.removeprefix(prefix)

    def name_of(self, strategy: Strategy) -> str:
        """Give a short name, for tables and charts. `key` explains those that are numbers."""
        if strategy in self._numbered:
            return f"Strategy {self._numbered.index(strategy) + 1}"
        return self._choices(strategy)

    def words_for(self, strategy: Strategy) -> str:
        """Name a strategy in a sentence, with what it does if that is not too long."""
        name, choices = self.name_of(strategy), self._choices(strategy)
        return name + f" ({choices})" * (name != choices and len(choices) < _LONGEST_IN_SENTENCE)

    def key(self, strategies: Sequence[Strategy]) -> list[Table]:
        """Give a table of what the numbered ones among some strategies do, if there are any."""
        numbered = (each for each in strategies if each in self._numbered)
        rows = [Row((self.name_of(s), s.description), sentence=s.description) for s in numbered]
        return [Table("What they do", [Column("Strategy"), Column("Choices")], rows)] * bool(rows)

    def ratio(self, cheaper: Strategy, dearer: Strategy) -> tuple[float, str]:
        """Give an ICER and its text, with the digits that the errors of its differences leave."""
        icer, gain = dearer.icer or 0.0, dearer.effect - cheaper.effect
        if error := self.query.utility_error * (1 + icer / (self.axes.effect.worth or 1)) / gain:
            return round(icer, -round(math.log10(error))), utility_texts([icer], error)[0]
        return icer, f"{icer:,.2f}".removesuffix(".00") if 100 <= icer < 1e9 else utility_text(icer)

    def _sentence(self) -> str:
        effect, frontier, best = self.axes.effect, self.frontier, self.best
        per = f"for each unit of {effect.label} {'gained' if effect.more_is_better else 'averted'}"
        if len(frontier) == 1:
            only = "is the only strategy" if len(self.strategies) == 1 else "dominates the others"
            return f"“{self.words_for(best)}” {only}, so it is best at any willingness to pay."
        index = max(frontier.index(best), 1)
        cheaper, dearer = frontier[index - 1 : index + 1]
        winner = self.name_of(best) if best in self._numbered else best.description
        return (
            f"“{self.words_for(dearer)}” costs {self.ratio(cheaper, dearer)[1]} {per}, compared "
            f"with “{self.words_for(cheaper)}”. At a willingness to pay of "
            f"{utility_text(effect.worth, 9)}, the highest net benefit is that of “{winner}”."
            + " The frontier may have more strategies, between these."
            * (not self.complete)
        )

    def _table(self, title: str, strategies: Sequence[Strategy], more: list[Column]) -> Table:
        """`more` heads the increments on the frontier, and otherwise the status."""
        axes, rows = self.axes, []
        parts = axes.others if len(axes.others) > 1 else ()
        for before, each in pairwise([strategies[0], *strategies]):
            name, sentence = self.name_of(each), f"{each.description}."
            extras: list[Value] = [None] * 3 if each.status == FRONTIER else [each.status]
            if each.icer is not None:
                icer, text = self.ratio(before, each)
                extras = [icer, each.cost - before.cost, each.effect - before.effect]
                sentence += f" It beats “{self.name_of(before)}” if a unit is worth over {text}."
            values = (name, each.cost, each.amounts[axes.effect.name], *extras)
            others = (each.net_benefit(axes.effect.worth), *(each.amounts[p.name] for p in parts))
            rows.append(Row((*values, *others), sentence=sentence))
        columns = [Column("Strategy"), Column(axes.cost_title, Unit.UTILITY)]
        columns += [Column(axes.effect.label, self._unit), *more]
        columns += [
            Column("Net benefit", Unit.UTILITY),
            *(Column(p.title, self._unit) for p in parts),
        ]
        return Table(title, columns, rows)

    @property
    def _unit(self) -> Unit:
        """For figures that are not costs, since the error of a utility is in units of cost."""
        return Unit.PLAIN if self.query.utility_error else Unit.UTILITY

    def _plot(self) -> Plot:
        effect = self.axes.effect

        def curve(name: str, strategies: Sequence[Strategy], series: int) -> Curve:
            rising = sorted(strategies, key=lambda each: each.amounts[effect.name])
            xs, ys = [each.amounts[effect.name] for each in rising], [each.cost for each in rising]
            # A dominated strategy often lies close to its better, where names would overlap.
            is_named = series != REFERENCE and len(rising) <= _MOST_LABELS
            labels = [self.name_of(each) for each in rising if is_named]
            return Curve(name, xs, ys, series, dots=True, labels=labels)

        frontier = curve("", self.frontier, 0)
        curves = [frontier, frontier._replace(name="Frontier", dots=False, labels=())]
        if others := [each for each in self.strategies if each.status != FRONTIER]:
            curves.append(curve("Dominated", others, REFERENCE))
        return Plot("", curves, Axis(effect.title), Axis(self.axes.cost_title, short=True))


def cost_effectiveness(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    job: Job | None = None,
    *,
    effect: str | None = None,
    willingness_to_pay: float | None = None,
) -> CostEffectiveness:
    """Compare strategies by their expected cost and effect, and find the frontier.

    `effect` names a criterion, and `willingness_to_pay` takes the place of its worth.
    """
    engine, job = Engine.of(model), job or Job()
    network = engine.network.neutral
    if not network.decisions:
        raise NotApplicable("This needs a decision, whose options are compared.")
    name = axes_of(network, effect).effect.name
    if willingness_to_pay is not None:
        network = set_criterion(network, name, worth=willingness_to_pay)
    if not network.has_tables_of(engine.network):
        engine = Engine(network, engine.memory_limit)
    query, solution = Query.solved(engine, evidence, do, job)
    search = _Search(query, solution, axes_of(network, name), job)
    fixed = list(search.fixed())
    found, complete = search.frontier()
    kept = [*fixed, *(each for each in found if not any(_same(each, other) for other in fixed))]
    strategies = [
        replace(each, description=strategy_text(query, each.solution, job))
        for each in _ranked(kept)
        if each.status == FRONTIER or any(each.solution is other.solution for other in fixed)
    ]
    return CostEffectiveness(query, search.axes, tuple(strategies), complete)


@dataclass(frozen=True)
class _Search:
    query: Query
    solution: Solution
    axes: Axes
    job: Job

    def fixed(self) -> Iterator[Strategy]:
        """Always take one option, at all steps. Decisions past `MOST_FIXED` combinations adapt."""
        problem, copies = self.solution.solver.problem, dict[str, list[str]]()
        for name in self.solution.solver.order:
            copies.setdefault(self.query.source(name), []).append(name)
        choices: list[list[dict[str, list[int]]]] = []
        for names in copies.values():
            left = sorted(set.intersection(*(set(problem.options[name]) for name in names)))
            if choices and math.prod(map(len, choices)) * len(left) > MOST_FIXED:
                break
            choices.append([{name: [option] for name in names} for option in left] or [{}])
        for chosen in product(*choices):
            options = dict(problem.options) | {n: o for each in chosen for n, o in each.items()}
            yield self._strategy(self.solution.varied(self.job, options=options))

    def frontier(self) -> tuple[list[Strategy], bool]:
        """Solve at the ratio between two neighbours, for any strategy that lies below their line.

        The method is Eisner and Severance's (1976). Also say whether the search ran to its end.
        """
        found = [self._best(1, 0), self._best(0, 1)]
        gaps = [(found[0], found[1])]
        while gaps and len(found) < MOST_FOUND:
            self.job.report("Finding the frontier", len(found), len(found) + len(gaps))
            left, right = gaps.pop(0)
            if right.cost > left.cost and right.effect > left.effect:
                middle = self._best(right.effect - left.effect, right.cost - left.cost)
                if _lies_below(middle, left, right):
                    found.append(middle)
                    gaps += [(left, middle), (middle, right)]
        return [self._strategy(self.solution), *found], not gaps

    def _best(self, cost_weight: float, effect_weight: float) -> Strategy:
        diagram = self.solution.diagram
        for each in self.axes.others:
            diagram = set_criterion(diagram, each.name, worth=each.worth * cost_weight)
        diagram = set_criterion(diagram, self.axes.effect.name, worth=effect_weight)
        return self._strategy(self.solution.varied(self.job, diagram=diagram))

    def _strategy(self, solution: Solution) -> Strategy:
        amounts, effect = solution.by_criterion(self.job), self.axes.effect
        gain = effect.sign * amounts[effect.name]
        return Strategy("", solution, amounts, self.axes.cost_of(amounts), gain)


def _close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_ROUNDING, abs_tol=1e-13)


def _same(first: Strategy, second: Strategy) -> bool:
    return _close(first.cost, second.cost) and _close(first.effect, second.effect)


def _lies_below(middle: Strategy, left: Strategy, right: Strategy) -> bool:
    """Whether it costs less than the mixture of two others that has the same effect."""
    share = (middle.effect - left.effect) / (right.effect - left.effect)
    mixed = left.cost + share * (right.cost - left.cost)
    return middle.cost < mixed - _ROUNDING * max(abs(left.cost), abs(right.cost))


def _ranked(strategies: Sequence[Strategy]) -> list[Strategy]:
    """Sort by cost, and give each its status and its ICER."""

    def dominates(first: Strategy, second: Strategy) -> bool:
        no_dearer = first.cost < second.cost or _close(first.cost, second.cost)
        no_worse = first.effect > second.effect or _close(first.effect, second.effect)
        return no_dearer and no_worse and not _same(first, second)

    statuses: dict[int, str] = {}
    for index, each in enumerate(strategies):
        if any(dominates(other, each) for other in strategies):
            statuses[index] = DOMINATED
        elif any(_same(other, each) for other in strategies[:index]):
            statuses[index] = "as good as another"
    order, hull = sorted(range(len(strategies)), key=lambda i: strategies[i].cost), list[int]()
    for index in (each for each in order if each not in statuses):
        while hull[1:] and not _lies_below(*(strategies[i] for i in (hull[-1], hull[-2], index))):
            statuses[hull.pop()] = EXTENDED
        hull.append(index)
    icers = {
        b: (strategies[b].cost - strategies[a].cost) / (strategies[b].effect - strategies[a].effect)
        for a, b in pairwise(hull)
    }
    return [
        replace(strategies[i], status=statuses.get(i, FRONTIER), icer=icers.get(i)) for i in order
    ]
