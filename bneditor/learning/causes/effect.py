"""The effect of one node on another, estimated from cases, with a bootstrap interval."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bneditor.analysis.graph.identification import Identification, identify_effect, marked
from bneditor.analysis.query import Model
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import (
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    number,
    percent,
    points,
)
from bneditor.arrays import Floats
from bneditor.errors import ModelError, NotEstimable, UnknownNode
from bneditor.formats.cases.reader import CaseSource
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.prepare import match_nodes
from bneditor.learning.cases.table_match import Matching
from bneditor.learning.causes.columns import NodeColumn, NodeColumns
from bneditor.learning.causes.estimators import Study, Variate
from bneditor.model.network import Network
from bneditor.model.node import CausalRole
from bneditor.model.state_order import likely_order
from bneditor.text import counted, listed, quoted_list

RESAMPLES, MAX_RESAMPLES = 400, 100_000
_LARGEST_RESAMPLE = 20_000
_FEW_CASES = 10


@dataclass(frozen=True)
class CausalEffect(Reportable):
    """What setting the cause to `high`, in place of `low`, does to the effect in all the cases."""

    identification: Identification = field(repr=False)
    low: str | None
    high: str | None
    """Both are None for a quantity, whose effect is for each unit more."""
    state: str | None
    """The effect's state whose chance is measured, or None for its mean."""
    adjusted_for: tuple[str, ...]
    difference: float
    interval: tuple[float, float]
    ratio: float
    """NaN unless both means are positive."""
    ratio_interval: tuple[float, float]
    means: tuple[float, float]
    """Under `low` and under `high`. NaN for a quantity."""
    unadjusted: float
    """The plain difference between the cases, confounding and all."""
    level: float
    cases: float
    notices: tuple[str, ...]

    @property
    def summary(self) -> str:
        cause, effect = self.identification.cause, self.identification.effect
        change = f"Setting {cause} to {self.high}, against {self.low},"
        change = f"Each unit more of {cause}" if self.high is None else change
        what = f"mean of {effect}" if self.state is None else f"chance of {effect} = {self.state}"
        low, high = map(self._text, self.interval)
        return (
            f"{change} changes the {what} by {self._text(self.difference)} "
            f"({100 * self.level:g}% interval: {low} to {high}), "
            f"in {counted(round(self.cases), 'case')}."
        )

    def _text(self, difference: float) -> str:
        return (
            "+" * (difference > 0) + number(difference)
            if self.state is None
            else points(difference)
        )

    def result(self) -> Result:
        bar = Bar(self.difference, interval=self.interval)
        plain = Row(
            ("Unadjusted difference", self.unadjusted, None, None),
            "Unadjusted difference",
            self._text(self.unadjusted),
            [Bar(self.unadjusted, series=1)],
        )
        values = "Causal difference", self.difference, *self.interval
        rows = [Row(values, values[0], self._text(self.difference), [bar]), plain]
        if not math.isnan(self.ratio):
            figure = "{} ({} to {})".format(*map(number, (self.ratio, *self.ratio_interval)))
            rows.append(Row(("Ratio", self.ratio, *self.ratio_interval), "Ratio", figure))
        for state, mean in zip((self.low, self.high), self.means, strict=True):
            title = f"Under do({self.identification.cause} = {state})"
            figure = number(mean) if self.state is None else percent(np.nan_to_num(mean))
            rows += [Row((title, mean, None, None), title, figure)] * (state is not None)
        columns = [*map(Column, ("Measure", "Estimate", "From", "To"))]
        graph = self.identification.result()
        return replace(
            graph,
            sentence="\n".join([self.summary, *self.notices, graph.sentence]),
            tables=[Table("Effect", columns, rows, baseline=0), *graph.tables],
        )


def causal_effect(
    network: Network,
    cases: CaseSource | Matching,
    cause: str,
    effect: str,
    hidden: Iterable[str] = (),
    *,
    adjust_for: Iterable[str] | None = None,
    level: float = 0.95,
    resamples: int = RESAMPLES,
    seed: int = 0,
    job: Job | None = None,
    **choices: Any,
) -> CausalEffect:
    """Estimate from cases the effect of the cause's high state against its low one.

    It is on the effect's mean, or on the chance of its high state. The network gives only the arcs.
    `hidden` adds to the unmeasured nodes, as does a lack of a column. `adjust_for` takes the place
    of a minimal set. `choices` are as for `fit`. Raises `NotEstimable` if cases can't settle it.
    """
    job = job or Job()
    if not (0 < level < 1 and 20 <= resamples <= MAX_RESAMPLES and seed >= 0):
        raise ModelError(
            f"An interval needs a level between 0 and 1, from 20 to {MAX_RESAMPLES:,} resamples, "
            "and no negative seed."
        )
    columns, found = _identified(network, cases, cause, effect, hidden, job, choices)
    return _estimated(columns, found, adjust_for, level, resamples, seed, job)


@dataclass(frozen=True)
class _Unestimated(Reportable):
    identification: Identification
    reason: str

    def result(self) -> Result:
        graph = self.identification.result()
        return replace(graph, sentence=f"{graph.sentence}\n{self.reason}".rstrip())


def analyse_effect(
    model: Model,
    cause: str | None = None,
    effect: str | None = None,
    cases: CaseSource | Matching | None = None,
    hidden: Iterable[str] = (),
    adjust_for: Iterable[str] | None = None,
    seed: int = 0,
    job: Job | None = None,
    **choices: Any,
) -> CausalEffect | _Unestimated:
    """Say as much of an effect as the arcs, and any cases, allow."""
    network, job = Engine.of(model).network, job or Job()
    cause = cause or marked(network, CausalRole.EXPOSURE)
    effect = effect or marked(network, CausalRole.OUTCOME)
    if cause is None or effect is None:
        raise NotApplicable("Name the cause and the effect, or mark an exposure and an outcome.")
    found = identify_effect(network, cause, effect, hidden)
    if cases is None:
        is_estimable = found.method in ("back door", "front door")
        return _Unestimated(found, "With a table of cases it can be estimated." * is_estimable)
    try:
        columns, found = _identified(network, cases, cause, effect, hidden, job, choices)
        return _estimated(columns, found, adjust_for, 0.95, RESAMPLES, seed, job)
    except NotEstimable as error:
        return _Unestimated(found, str(error).removeprefix(found.verdict).strip())


def _identified(
    network: Network,
    cases: CaseSource | Matching,
    cause: str,
    effect: str,
    hidden: Iterable[str],
    job: Job,
    choices: dict[str, Any],
) -> tuple[NodeColumns, Identification]:
    if network.temporal_arcs:
        raise NotEstimable("Effects over time can't be estimated. Unroll the network first.")
    if not isinstance(cases, Matching):
        cases = match_nodes(network, cases, job, Choices.of(**choices))
    columns = NodeColumns(cases)
    absent = [name for name in network if columns.gaps(name) == 1]
    if lacking := [name for name in (cause, effect) if name in absent]:
        raise NotEstimable(f"The cases have no values for {quoted_list(lacking)}.")
    named = [hidden] if isinstance(hidden, str) else hidden
    return columns, identify_effect(network, cause, effect, [*named, *absent])


def _estimated(
    columns: NodeColumns,
    found: Identification,
    adjust_for: Iterable[str] | None,
    level: float,
    resamples: int,
    seed: int,
    job: Job,
) -> CausalEffect:
    found = _with_chosen_set(found, columns, adjust_for)
    mediators, covariates = found.mediators, found.covariates
    read = {n: columns.read(n) for n in (found.cause, found.effect, *covariates, *mediators)}
    notices = [notice for column in read.values() for notice in column.notices]
    cause, contrast = _as_cause(read[found.cause])
    effect, state = _as_effect(read[found.effect])
    variates = {name: read[name].as_covariate for name in (*covariates, *mediators)}
    gaps = {name: np.isnan(each.values) for name, each in variates.items()}
    ends = {found.cause: np.isnan(cause.values), found.effect: np.isnan(effect.values)}
    # A case without the cause or the effect still tells who the population is.
    lost = np.any([columns.weights <= 0, *gaps.values(), *([] if contrast else ends.values())], 0)
    partial = np.any([*gaps.values(), *ends.values()], 0)
    if count := round(columns.weights @ partial):
        names = quoted_list(name for name, each in (ends | gaps).items() if each.any())
        notices.append(
            f"Left out of the regressions: {counted(count, 'case')} with gaps in {names}. "
            "That is a bias if the gaps depend on the effect."
        )
    if (lost | partial).all():
        raise NotEstimable(f"No case has all of {listed(read)}.")
    # Equal rows are worked on once.
    table = np.column_stack([each.values for each in (cause, effect, *variates.values())])[~lost]
    table, rows = np.unique(np.where(np.isnan(table), np.inf, table), return_inverse=True, axis=0)
    weights = np.bincount(rows.ravel(), columns.weights[~lost]).astype(float)
    pairs = zip(
        np.where(np.isinf(table), np.nan, table).T, (cause, effect, *variates.values()), strict=True
    )
    cause, effect, *rest = (Variate(values, old.is_numeric) for values, old in pairs)
    study = Study(
        cause, effect, rest[: len(covariates)], rest[len(covariates) :], tuple(contrast), weights
    )
    # On a busy machine, BLAS's threads make these many small fits twenty times as slow.
    with threadpool_limits(1):
        notices += _checked(study, found, contrast)
        means = study.means(weights)
        differences, ratios = _bootstrap(study, means, level, resamples, seed, job)
    low, high = contrast.values() or (None, None)
    plain = replace(study, covariates=(), mediators=()).means(weights)
    return CausalEffect(
        *(found, low, high, state, tuple(covariates), *differences, *ratios),
        means=means if contrast else (math.nan, math.nan),
        unadjusted=plain[1] - plain[0],
        level=level,
        cases=float(weights.sum()),
        notices=tuple(notices),
    )


def _with_chosen_set(
    found: Identification, columns: NodeColumns, adjust_for: Iterable[str] | None
) -> Identification:
    """Choose the set with the fewest gaps, and then the nearest to the effect, for precision."""
    graph, sets = found.graph, found.sets
    if not (sets or found.front_door):
        more = " bneditor can't estimate it." * (found.method == "do-calculus")
        raise NotEstimable(found.verdict + more)
    if adjust_for is None:
        gaps = {name: columns.gaps(name) for name in frozenset[str]().union(*sets)}
        near = set(graph.parents[found.effect])
        ranked = sorted(
            sets, key=lambda s: (round(sum(map(gaps.__getitem__, s)), 9), len(s - near))
        )
        return replace(found, chosen=ranked[0]) if ranked else found
    chosen = frozenset([adjust_for] if isinstance(adjust_for, str) else adjust_for)
    if unknown := chosen.difference(graph.parents):
        raise UnknownNode(min(unknown))
    if not graph.closes_back_doors(found.cause, found.effect, chosen):
        raise ModelError(
            "That set doesn't meet the back-door criterion. It must block every back-door path, "
            f"with no node that is unmeasured or below “{found.cause}”."
        )
    return replace(found, chosen=chosen)


def _as_cause(column: NodeColumn) -> tuple[Variate, dict[int, str]]:
    """Also give the names of the lowest and the highest state that occur, by their indices."""
    variable, (values, _) = column.variable, column.states
    names, order = variable.states, likely_order(variable)
    if variable.is_quantity and column.numbers:
        numbers = column.numbers.values
        if len(levels := np.unique(numbers[~np.isnan(numbers)])) > 2:
            return column.numbers, {}
        values = np.where(np.isnan(numbers), np.nan, levels.searchsorted(numbers))
        names, order = tuple(f"{each:g}" for each in levels), (0, 1)
    if len(seen := [state for state in order if (values == state).any()]) < 2:
        raise NotEstimable(f"“{variable.name}” is the same in every case.")
    return Variate(values, False), {state: names[state] for state in (seen[0], seen[-1])}


def _as_effect(column: NodeColumn) -> tuple[Variate, str | None]:
    variable, (states, _) = column.variable, column.states
    if column.numbers and (variable.bounds is not None or len(variable.states) > 2):
        return column.numbers, None
    high = likely_order(variable)[-1]
    return Variate(np.where(np.isnan(states), np.nan, states == high), False), variable.states[high]


def _checked(study: Study, found: Identification, contrast: dict[int, str]) -> list[str]:
    """Give notices of thin evidence, and raise where there is none."""
    cause, notices = found.cause, []
    arms = {
        f" with {cause} = {name}": study.known & (study.cause.values == state)
        for state, name in contrast.items()
    }
    for words, arm in (arms or {"": study.known}).items():
        if (count := round(study.weights @ arm)) < _FEW_CASES:
            raise NotEstimable(f"The table has {counted(count, 'usable case')}{words}: too few.")
        if not np.ptp(study.effect.values[arm]):
            notices.append(
                f"All cases{words} have the same {found.effect}, so the interval is too narrow."
            )
    if (poor := study.poor_overlap()) > 0.9:
        raise NotEstimable(
            f"The cases have no overlap: the other nodes all but decide “{cause}”, "
            "so no like cases can be compared."
        )
    if poor > 0.02:
        notices.append(
            f"Poor overlap: for {poor:.0%} of the cases, hardly any like them had "
            f"one of these states of {cause}. There the estimate is extrapolated, and may be off "
            "by more than its interval."
        )
    return notices


def _bootstrap(
    study: Study, means: Sequence[float], level: float, resamples: int, seed: int, job: Job
) -> list[tuple[float, tuple[float, float]]]:
    """Give the difference and the ratio, each with a normal interval (Efron and Tibshirani, 1993).

    A large table is resampled at a smaller size, and the spread scaled (Bickel and others, 1997).
    """
    random, weights, total = np.random.default_rng(seed), study.weights, study.weights.sum()
    size = _LARGEST_RESAMPLE if len(weights) > _LARGEST_RESAMPLE < total else round(total)
    draws = [tuple(means)]
    for done in range(resamples):
        job.report("Resampling the cases", done, resamples)
        draws.append(study.means(random.multinomial(size, weights / total).astype(float)))
    low, high = np.array(draws).T
    reach = NormalDist().inv_cdf((1 + level) / 2) * math.sqrt(size / total)

    def spanned(values: Floats) -> Floats:
        half = reach * np.nanstd(values[1:], ddof=1)
        return np.array([values[0], values[0] - half, values[0] + half])

    has_ratio = not (np.minimum(low, high) <= 0).any()
    ratios = np.exp(spanned(np.log(high / low))) if has_ratio else np.full(3, np.nan)
    return [
        (at, (start, end)) for at, start, end in (spanned(high - low).tolist(), ratios.tolist())
    ]
