"""Credible intervals of posteriors, given how many cases each row of a table is worth.

A row that is worth n cases has the Dirichlet distribution n × its numbers. Intervals come from
drawing the rows many times. Each row's part of the variance is found to first order (Van Allen,
Singh, Greiner and Hooper, 2008).
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bneditor.analysis.overlay import NodeMark, Overlay
from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query, TableKey, cell_to_open, of_query, state_label
from bneditor.analysis.results import (
    PROBABILITY,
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
from bneditor.analysis.sensitivity_functions import Indices
from bneditor.analysis.variations import TableVariations, clash
from bneditor.arrays import Floats
from bneditor.editing.tables.cells import MIN_CONFIDENCE
from bneditor.errors import ModelError, TooLarge, Withheld
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.cpd import CPD
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions, likelihoods, observed_state
from bneditor.model.network import Network
from bneditor.model.rows import normalised
from bneditor.model.time_edits import steps_text
from bneditor.model.variable import Kind
from bneditor.text import listed

FEWEST_DRAWS, ENOUGH_DRAWS, USUAL_DRAWS, MOST_DRAWS = 100, 500, 2_000, 100_000
MOST_ROWS = 200
_CELLS_IN_ALL_DRAWS = _MOST_KEPT = 100_000_000
_NUMBERS_AT_A_TIME = 1_000_000
_LEAST_DRAWN = 1e-30
"""No draw makes a possible state impossible, or the findings might become so."""
_ROUNDING = 1e-24
"""A smaller variance is rounding in a derivative that is really zero."""
_NONE_UNCERTAIN = (
    "No row that bears on this belief has a confidence, so its uncertainty is unknown. Give rows "
    "a number of cases, or say what the rows without one are worth."
)


class _Dirichlets(NamedTuple):
    names: list[str]
    """The nodes that the table serves."""
    counts: Floats
    """Each row's parameters, or zeros for a row that needn't be drawn."""
    originals: Indices


@dataclass(frozen=True)
class Interval:
    belief: float
    """Exact, from the tables as they are."""
    low: float
    high: float
    """Like `low`, a quantile of the draws, and so approximate."""


@dataclass(frozen=True)
class UncertainRow:
    node: str
    step: int
    """The first at which the row's table holds."""
    row: tuple[int, ...]
    """The state of each parent, as an index."""
    confidence: float
    deviation: float
    """The standard deviation that this row alone gives the belief, to first order."""
    share: float
    """Of the belief's variance."""


@dataclass(frozen=True)
class CredibleIntervals(Reportable):
    query: Query
    nodes: Mapping[str, Mapping[str, Interval]]
    level: float
    draws: int
    """0 if no row is uncertain. Then each interval is just the belief."""
    uncertain_rows: int
    exact: Sequence[str]
    """The nodes that bear on the beliefs and have rows that were taken as exact."""
    subject: tuple[str, str] | None = None
    """The node and state that `rows` are about."""
    rows: Sequence[UncertainRow] = ()

    @of_query
    def result(self) -> Result:
        if not self.draws:
            return Result("Credible intervals", _NONE_UNCERTAIN)
        first = next(iter(self.nodes))
        name, state = self.subject or (first, next(iter(self.nodes[first])))
        subject = state_label(self.query.node(name), state)
        sentence = self._sentence(subject, self.nodes[name][state])
        sentence += f" The interval is approximate, from {self.draws:,} draws of the tables."
        if self.exact:
            nodes = listed(
                [
                    *map(self.query.model.label_of, self.exact[:3]),
                    *["others"] * (len(self.exact) > 3),
                ]
            )
            sentence += f" It takes rows of {nodes} as exact."
        if self.subject:
            tables = [self._table(name, state), _rows_table(self.query.model, self.rows, subject)]
        else:
            tables = [self._table(each) for each in self.nodes]
        return Result("Credible intervals", sentence, tables, self._overlay())

    def _sentence(self, subject: str, interval: Interval) -> str:
        return (
            f"{subject} has {percent(interval.belief)}, and with {100 * self.level:g}% credibility "
            f"lies between about {percent(interval.low)} and {percent(interval.high)}."
        )

    def _table(self, name: str, first: str = "") -> Table:
        node, intervals = self.query.node(name), self.nodes[name].items()
        rows = [
            Row(
                (state, each.belief, each.low, each.high),
                state,
                f"{percent(each.belief)} (about {percent(each.low)} to {percent(each.high)})",
                [Bar(each.belief, interval=(each.low, each.high))],
                self._sentence(state_label(node, state), each),
                (node.name,),
            )
            for state, each in sorted(intervals, key=lambda i: (i[0] != first, -i[1].belief))
        ]
        titles = "Belief", "From (approximate)", "To (approximate)"
        columns = [Column("State"), *(Column(title, Unit.PERCENT) for title in titles)]
        return Table(
            f"{node.label}: {100 * self.level:g}% intervals",
            columns,
            rows,
            span=(0, 1),
            axis=PROBABILITY,
        )

    def _overlay(self) -> Overlay:
        marks = {
            self.query.name(name): NodeMark(intervals=tuple((i.low, i.high) for i in each.values()))
            for name, each in self.nodes.items()
        }
        legend = f"≈ {100 * self.level:g}% credible intervals, from {self.draws:,} draws"
        if len(marks) == 1 < len(self.query.model):
            legend += f", on {self.query.node(*marks).label} only"
        return Overlay(f"{legend}.", marks)


def credible_intervals(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    targets: Iterable[str] | None = None,
    *,
    level: float = 0.9,
    otherwise: float | None = None,
    draws: int | None = None,
    seed: int = 0,
    job: Job | None = None,
) -> CredibleIntervals:
    """Find the range that holds each belief with probability `level`, with equal tails.

    Rows without a confidence are exact, or worth `otherwise` cases. By default there are 2,000
    draws, and fewer where the junction tree is large. Open decisions keep the policy that is best
    under the tables as they are.
    """
    if not 0 < level < 1:
        raise ModelError("The level of an interval lies between 0 and 1, such as 0.9.")
    if draws is not None and not FEWEST_DRAWS <= draws <= MOST_DRAWS:
        raise ModelError(f"Ask for {FEWEST_DRAWS} to {MOST_DRAWS:,} draws.")
    query, job = Query.of(model, evidence, do, job), job or Job()
    if targets is None:
        targets = [node.name for node in query.model.nodes if node.kind is not Kind.UTILITY]
    names = {
        name: query.node(name).name for name in ([targets] if isinstance(targets, str) else targets)
    }
    part = query.part(names.values(), keeping_policy=True)
    variations = TableVariations(part, query.findings, names.values(), query.memory_limit, job)
    beliefs = variations.engine.query(query.findings, job=job)
    for name, cause in beliefs.withheld.items():
        raise Withheld(name, cause)
    exact = np.array([belief for name in names.values() for belief in beliefs[name].values()])
    tables, ends = query.tables(part), np.stack([exact, exact])
    worth = worth_of_rows(query, tables, otherwise)
    draws = (draws or _affordable_draws(variations.cells)) if worth and names else 0
    if draws * len(exact) > _MOST_KEPT:
        raise TooLarge("That is too many beliefs to keep. Ask for fewer draws, or fewer nodes.")
    if draws:
        counts = [_counts(query, key, tables[key], worth[key]) for key in worth]
        drawn = np.empty((draws, len(exact)))
        for done, each in enumerate(_drawn_tables(variations, counts, draws, seed)):
            job.report("Drawing tables", done, draws)
            drawn[done] = variations.beliefs(each)
        ends = np.quantile(drawn, [(1 - level) / 2, (1 + level) / 2], axis=0)
    intervals = map(Interval, exact.tolist(), *ends.tolist())
    return CredibleIntervals(
        query,
        {name: {state: next(intervals) for state in part[names[name]].states} for name in names},
        level,
        draws,
        sum(int(np.count_nonzero(cases > 0)) for cases in worth.values()),
        _taken_as_exact(query, tables, worth),
    )


def belief_interval(
    model: Model, target: str, state: str, evidence: Question = None, *, job: Job, **options: Any
) -> CredibleIntervals:
    """Find one belief's credible interval, and the rows to refine.

    The other nodes get intervals too, unless the whole tree would allow few draws.
    """
    otherwise = options.get("otherwise")
    rows = rows_to_refine(
        model, target, state, evidence, otherwise=otherwise, most=MOST_ROWS, job=job
    )
    query = Query.of(model, evidence, None, job)
    part = partial(query.part, keeping_policy=True)
    own = query.tables(part([query.name(target)]))
    cards = list(filter({node.name for node in query.on_show}.__contains__, query.answerable))
    whole = Engine(part([query.name(target), *cards])).compile(job)
    targets = [target]
    if _affordable_draws(whole.cells) >= ENOUGH_DRAWS:
        targets += [query.source(name) for name in cards if name != query.name(target)]
    worth = worth_of_rows(query, own, otherwise)
    found = credible_intervals(
        model, evidence, None, targets if worth else [target], job=job, **options
    )
    exact = _taken_as_exact(query, own, worth)
    return replace(found, subject=(target, state), rows=rows, exact=exact)


def rows_to_refine(
    model: Model,
    target: str,
    state: str,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    otherwise: float | None = None,
    most: int = 20,
    job: Job | None = None,
) -> list[UncertainRow]:
    """List the rows that add most to the variance of the belief in a state, the worst first."""
    query, job = Query.of(model, evidence, do, job), job or Job()
    target = query.node(target).name
    part, findings = query.part([target], keeping_policy=True), query.findings
    variable, tables = part[target].variable, query.tables(part)
    worth, engine = worth_of_rows(query, tables, otherwise), Engine.of(model).case_engine(part)
    log_evidence, plain = engine.families(findings, job)
    if log_evidence == -math.inf:
        raise clash(query, job)
    found = likelihoods(variable, findings.get(target, (1.0,) * len(variable.states)))
    also = np.multiply(found, likelihoods(variable, variable.states[variable.index(state)]))
    if not worth or not also.any():
        return []
    log_joint, given_state = engine.families({**findings, target: also.tolist()}, job)
    belief, variances = math.exp(log_joint - log_evidence), {}
    for key, cases in worth.items():
        moves = [given_state[part.index[name]] - plain[part.index[name]] for name in tables[key]]
        variances[key] = _variances(query.cpd(key), belief * np.sum(moves, 0), cases)
    return _worst(query, variances, worth, most)


def worth_of_rows(
    query: Query, tables: Iterable[TableKey], otherwise: float | None
) -> dict[TableKey, Floats]:
    """Give each row's worth in cases, for the tables with an uncertain row. NaN means exact.

    `otherwise` stands in where a row has no confidence. A rule that is compiled in pieces has no
    rows to vary.
    """
    if otherwise is not None and not MIN_CONFIDENCE <= otherwise < math.inf:
        raise ModelError(f"A row must be worth at least {MIN_CONFIDENCE:g} cases.")
    worth = {}
    for key in (key for key in tables if query.cpd(key).pieces is None):
        rows = query.cpd(key).rows
        if rows.confidence is not None or rows.seen is not None or otherwise is not None:
            given = rows.filled(rows.confidence)
            # A row that no case reached is a flat Dirichlet, and no surer than any other row.
            least = np.min(given, where=given > 0, initial=rows.values.shape[-1])
            given = np.where((rows.filled(rows.seen) == 0) & ~(given > 0), least, given)
            cases = np.where(given > 0, given, otherwise or np.nan)
            cases[np.count_nonzero(rows.values, axis=-1) < 2] = np.nan
            if not np.isnan(cases).all():
                worth[key] = cases.reshape(-1)
    return worth


def _taken_as_exact(
    query: Query, tables: Iterable[TableKey], worth: Mapping[TableKey, Floats]
) -> list[str]:
    def has_exact_rows(key: TableKey) -> bool:
        if (cpd := query.cpd(key)).pieces is not None:
            return True
        varied = np.count_nonzero(cpd.rows.values, axis=-1).ravel() > 1
        return bool((varied & np.isnan(worth.get(key, np.nan))).any())

    return list(dict.fromkeys(key.node for key in tables if has_exact_rows(key)))


def _affordable_draws(cells: int) -> int:
    hundreds = _CELLS_IN_ALL_DRAWS // max(cells, 1) // 100
    return min(max(100 * hundreds, FEWEST_DRAWS), USUAL_DRAWS)


def originals_of(cpd: CPD, cases: Floats) -> Indices:
    """Give each row the index of the row that it copies, or its own.

    Across a parent that has no effect the rows are one estimate, and so vary together.
    """
    worth = np.nan_to_num(cases).reshape(cpd.shape[:-1])
    rows = np.arange(len(cases)).reshape(worth.shape)
    for axis in cpd.idle_parents:
        if (worth == worth.take([0], axis)).all():
            rows = np.broadcast_to(rows.take([0], axis), worth.shape)
    return rows.ravel()


def _counts(query: Query, key: TableKey, names: list[str], cases: Floats) -> _Dirichlets:
    cpd = query.cpd(key)
    counts: Floats = (
        normalised(cpd.rows.values).reshape(len(cases), -1) * np.nan_to_num(cases)[:, None]
    )
    finding = query.findings.get(names[0]) if len(names) == 1 else None
    if finding is not None and (state := observed_state(cpd.family[-1], finding)) is not None:
        # Only the observed state counts. Merging the others leaves its distribution as it is.
        found, others = counts[:, state].copy(), np.delete(counts, state, axis=1).sum(axis=1)
        counts[:] = 0
        counts[:, state - 1], counts[:, state] = others, found
    originals = originals_of(cpd, cases)
    counts[originals != np.arange(len(cases))] = 0
    return _Dirichlets(names, counts, originals)


def _drawn_tables(
    variations: TableVariations, counts: Sequence[_Dirichlets], draws: int, seed: int
) -> Iterator[Floats]:
    """Draw the uncertain rows afresh each time. The nodes that share a table share its draw."""
    alphas = np.concatenate([rows[rows > 0] for _, rows, _ in counts])
    lengths = np.concatenate([np.count_nonzero(rows, axis=1) for _, rows, _ in counts])
    lengths = lengths[lengths > 0]
    copies, first = [], 0
    for names, rows, originals in counts:
        indices = (first - 1 + np.cumsum(rows > 0)).reshape(rows.shape)[originals].ravel()
        cells = np.flatnonzero(rows[originals])
        copies += [(variations.start(name) + cells, indices[cells]) for name in names]
        first += int(np.count_nonzero(rows))
    written, read = map(np.concatenate, zip(*copies, strict=True))
    random, tables = np.random.default_rng(seed), variations.tables.copy()
    batch = max(_NUMBERS_AT_A_TIME // len(alphas), 1)
    for first in range(0, draws, batch):
        for drawn in drawn_rows(random, alphas, lengths, min(batch, draws - first)):
            tables[written] = drawn[read]
            yield tables


def drawn_rows(
    random: "np.random.Generator", alphas: Floats, lengths: Indices, count: int
) -> Floats:
    """Draw `count` times from Dirichlets of these `lengths`, whose parameters lie end to end."""
    # A draw from Gamma(0.001) is often too small for a float, and a whole row may be.
    numbers = random.standard_gamma(alphas, (count, len(alphas))) + 1e-300
    sums = np.add.reduceat(numbers, np.cumsum(lengths) - lengths, axis=1)
    return np.asarray(np.maximum(numbers / sums.repeat(lengths, axis=1), _LEAST_DRAWN))


def _variances(cpd: CPD, scaled_slopes: Floats, cases: Floats) -> Floats:
    """`scaled_slopes` is each entry times the belief's derivative by it."""
    rows = normalised(cpd.rows.values).reshape(len(cases), -1)
    scaled = np.zeros_like(rows)
    np.add.at(scaled, originals_of(cpd, cases), scaled_slopes.reshape(rows.shape))
    centred = scaled - rows * scaled.sum(axis=1, keepdims=True)
    spread = np.divide(centred**2, rows, out=np.zeros_like(rows), where=rows > 0).sum(axis=1)
    return np.where(cases > 0, spread / (cases + 1), 0.0)


def _worst(
    query: Query, variances: dict[TableKey, Floats], worth: dict[TableKey, Floats], most: int
) -> list[UncertainRow]:
    every, keys = np.concatenate(list(variances.values())), list(variances)
    starts, total = np.cumsum([0, *map(len, variances.values())]), every.sum()
    worst = []
    for index in np.argsort(-every, kind="stable")[:most]:
        if every[index] > _ROUNDING:
            owner = int(starts.searchsorted(index, "right")) - 1
            key, row = keys[owner], index - starts[owner]
            states = tuple(map(int, np.unravel_index(row, query.cpd(key).shape[:-1])))
            sizes = worth[key][row], np.sqrt(every[index]), every[index] / total
            worst.append(UncertainRow(*key, states, *map(float, sizes)))
    return worst


def _rows_table(network: Network, uncertain: Iterable[UncertainRow], subject: str) -> Table:
    rows = []
    for each in uncertain:
        node = network[each.node]
        given = node.definition_at(each.step).condition(each.row)
        where = f"P({node.label} | {given})" if given else f"P({node.label})"
        where += f" at {steps_text(node, each.step)}" * bool(node.later)
        rows.append(
            Row(
                (node.name, given, each.confidence, each.deviation, each.share),
                where,
                f"≈ {percent(each.share)}",
                [Bar(each.share)],
                f"The row for {where} is worth {number(each.confidence)} cases. It causes about "
                f"{percent(each.share)} of the variance of {subject}: alone, a standard deviation "
                f"of {points(each.deviation).removeprefix('+')}.",
                (node.name,),
                cell_to_open(node, each.step, (*each.row, 0)),
            )
        )
    columns = [Column("Node"), Column("Row"), Column("Cases")]
    columns += [Column(f"{title} (first order)", Unit.PERCENT) for title in ("Deviation", "Share")]
    return Table(
        "Rows most worth refining", columns, rows, axis=Axis("Share of the variance", percent=True)
    )
