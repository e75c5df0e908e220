"""Learns a network's tables from cases: by counting, or by EM where values are missing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bneditor.errors import ModelError
from bneditor.formats.cases.reader import CaseSource
from bneditor.formats.cases.table import Cases
from bneditor.job import Job
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.decision_columns import chance_network, require_decided
from bneditor.learning.cases.hidden_nodes import with_hidden_marked
from bneditor.learning.cases.prepare import rows_text, states_by_node
from bneditor.learning.cases.records import given_options, remember, with_recipe
from bneditor.learning.cases.sequences import Recording, read_training
from bneditor.learning.parameters.counts import Counter, CountSource, counter_for
from bneditor.learning.parameters.em import EMRun, EMStarts, Learner, run_em
from bneditor.learning.parameters.estimator import DEFAULT_CONFIDENCE, Estimator, Priors, is_locked
from bneditor.learning.parameters.moments import MomentCounter, with_stand_ins
from bneditor.learning.parameters.pooled_counts import PooledCounter
from bneditor.learning.parameters.regression import Regression, is_learnable
from bneditor.learning.parameters.rules import (
    RuleEstimator,
    ShrunkEstimator,
    fit_rules_apart,
    is_fittable,
    is_refitted,
    lacks_counts,
    with_rules,
)
from bneditor.learning.parameters.sequence_counts import SequenceCounter
from bneditor.learning.predictor.learn import is_predictor, refitted
from bneditor.model.cpd import CPD
from bneditor.model.graph import ancestral_part, cycles
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import FEW_CASES, Origin
from bneditor.model.submodels import tied_nodes, with_shared_tables
from bneditor.text import counted, with_commas

STARTS_FOR_HIDDEN_NODES = 5

Watcher = Callable[[int, float], object]
"""Called after each iteration, with the number of the start and the log-likelihood."""


class _EMOptions(NamedTuple):
    seed: int
    max_iterations: int
    restarts: int | None
    watch: Watcher | None
    job: Job
    decisions: tuple[str, ...]
    """Their tables are learned only to help EM, and are then dropped."""
    tied: list[list[str]]
    """The sets of nodes that share a table."""


@dataclass(frozen=True)
class Fit:
    network: Network
    log_likelihoods: tuple[float, ...]
    """Of the cases, after each iteration from the best start. The last is that of `network`."""
    learned: tuple[str, ...]
    """The nodes whose tables were learned."""
    used_em: bool
    converged: bool
    notices: tuple[str, ...]
    mostly_empty: tuple[str, ...] = ()
    """The nodes in whose tables most rows had no cases, and were left as they were."""

    @property
    def summary(self) -> str:
        steps = counted(len(self.log_likelihoods), "iteration")
        how = f"EM took {steps}" if self.used_em else "Counted"
        return f"{how}. The log-likelihood is {self.log_likelihoods[-1]:,.4f}."


def fit(
    network: Network,
    cases: CaseSource | Recording,
    prior: float | None = None,
    seed: int = 0,
    max_iterations: int = 100,
    restarts: int | None = None,
    *,
    update: bool = False,
    confidence: float = DEFAULT_CONFIDENCE,
    locked: Iterable[str] = (),
    rules: Mapping[str, str] | None = None,
    shrink: bool = False,
    watch: Watcher | None = None,
    job: Job | None = None,
    **choices: Any,
) -> Fit:
    """Learn the network's tables from cases, by counting or by EM.

    `prior` is added to every cell's count: 1 by default, and 0 for maximum likelihood.
    With `update`, each row that is filled in counts as its confidence in cases, or as `confidence`
    if it has none. `restarts` is how many starts EM makes. Tables that are locked or are named in
    `locked` stay as they are. `shrink` draws sparse rows towards a simpler model. `rules` gives
    nodes a "logistic", "ordinal" or "noisy-or" rule to fit. Logistic rules, fitted ones and linear
    Gaussian formulas are fitted again, and other rules stay. `choices` are the fields of `Choices`,
    which the result remembers. A dynamic network reads the cases as sequences. With no option, a
    predictor keeps its cuts and arcs, and its regression is fitted again.
    """
    job, chosen = job or Job(), Choices.of(**choices)
    priors, network = Priors(prior, update, confidence, shrink), with_rules(network, rules or {})
    if update and rules:
        raise ModelError("A rule is fitted to the cases alone, and can't be updated.")
    if max_iterations < 1 or (restarts or 0) < 0 or seed < 0:
        raise ModelError("EM needs at least one iteration, and no negative seed or restarts.")
    tied = tied_nodes(network)
    search = _EMOptions(seed, max_iterations, restarts, watch, job, network.decisions, tied)
    plain = chance_network(network, informed=True)
    named = [network[name].name for name in ([locked] if isinstance(locked, str) else locked)]
    kept = [name for name in named if name in plain and name not in network.decisions]
    source = read_training(plain, cases, chosen, job)
    as_is = prior is None and not (update or named or rules or shrink)
    predictor = refitted(network, source, seed, job) if as_is and isinstance(source, Cases) else ()
    apart, notices = (
        (predictor, ()) if predictor else fit_rules_apart(plain, source, kept, priors, job)
    )
    if not predictor and is_predictor(network):
        notices += ("With its tables learned one by one, this is no longer a predictor.",)
    plain, kept = plain.replacing(apart), [*kept, *(node.name for node in apart)]
    if isinstance(source, Recording):
        found = _fit_over_time(plain, source, kept, priors, search)
    elif any(node.variable.is_quantity for node in plain.nodes):
        found = _fit_quantities(plain, source, kept, priors, search)
    else:
        found = _fit_cases(plain, source, kept, priors, search)
    learned = tuple(name for name in found.learned if name not in network.decisions)
    learned += tuple(node.name for node in apart)
    nodes = (_with_rows(network[name], found.network[name]) for name in learned)
    notices = found.notices + notices
    if confidence != DEFAULT_CONFIDENCE and not update:
        notices += ("The confidence counts only in updating, and had no effect.",)
    fitted = remember(network.replacing(nodes), source.record, update)
    if not predictor:
        fitted = with_recipe(fitted, tables=given_options(fit, locals() | {"locked": named}))
    elif not choices:
        fitted = with_recipe(fitted, choices=network.learning_record.choices)
    fitted = with_hidden_marked(fitted, source, update)
    for name in rules or ():
        if name not in learned or fitted[name].cpds[-1].is_blank:
            raise ModelError(f"No rule can be fitted for “{name}”: it is locked, or has no cases.")
    # An instance on which no case bears takes what the others learned.
    unlearned = set(network).difference(learned)
    free = (
        sorted((n for n in names if n not in named), key=unlearned.__contains__) for names in tied
    )
    if pools := [pool for pool in free if len(pool) > 1 and pool[0] not in unlearned]:
        fitted = with_shared_tables(fitted, pools)
        notices += (f"Pooled over the instances: {with_commas([pool[0] for pool in pools])}.",)
    return replace(found, network=fitted, learned=learned, notices=notices)


def _with_rows(node: Node, learned: Node) -> Node:
    """The node keeps its own family, in which a decision is still a decision."""
    first, *later = (
        new if new.family == old.family else CPD(old.family, new.stored, new.rule)
        for old, new in zip(node.cpds, learned.cpds, strict=True)
    )
    return replace(node, cpd=first, later=tuple(later))


def _fit_cases(
    network: Network, cases: Cases, locked: Iterable[str], priors: Priors, search: _EMOptions
) -> Fit:
    _require_decisions(network, cases, search)
    notices = list(cases.notices)
    estimators = _estimators(network, locked, priors, notices, search.job)
    counter, hidden = _counter(network, cases, estimators, notices, search.job)
    return _fit(network, estimators, counter, hidden, notices, search)


def _require_decisions(network: Network, cases: Cases, search: _EMOptions) -> None:
    """EM can fill a decision's gaps from the cases that have it, but not if none has."""
    unseen = [n for n in search.decisions if n not in cases or cases[n].codes.max(initial=-1) < 0]
    require_decided(network, unseen, cases)


def _fit_quantities(
    network: Network, cases: Cases, locked: Iterable[str], priors: Priors, search: _EMOptions
) -> Fit:
    _require_decisions(network, cases, search)
    notices = list(cases.notices)
    cases, part, hidden = _seen_part(network, cases, notices, search.job)
    part, stand_ins = with_stand_ins(part)
    for name in (name for name in stand_ins if name in hidden):
        raise ModelError(
            f"“{name}” has no column, and EM can fill in only tables and linear Gaussian formulas. "
            "Add the column, or change the node."
        )
    if others := [name for name in stand_ins if not is_fittable(network[name].cpd.rule)]:
        notices.append(f"Kept, as neither tables nor linear Gaussian: {with_commas(others)}.")
    if stand_ins:
        notices.append(
            f"A table or a regression stood in for {with_commas(stand_ins)} in the "
            "log-likelihood, and in any gaps."
        )
    quantities = [node for node in part.nodes if node.variable.is_quantity]
    kept = set(locked) - set(stand_ins)
    if fixed := [n.name for n in quantities if n.name not in kept and not is_learnable(n)]:
        notices.append(
            f"Formulas without noise, or with constants, are kept: {with_commas(fixed)}."
        )
    tables = _estimators(
        part, kept | {node.name for node in quantities}, priors, notices, search.job
    )
    free = [node.name for node in quantities if node.name not in {*kept, *fixed}]
    if not quantities:
        counter: CountSource = _counter(part, cases, tables, [], search.job)[0]
        estimators: list[Learner] = [*tables]
    else:
        counter = moments = MomentCounter(part, cases, priors)
        loosest = {each.node.name: each.counted(np.ones_like(each.old)) for each in tables}
        loosest |= {name: np.ones_like(moments.regressions[name].old) for name in free}
        if (barred := moments.impossible(loosest, search.job)).any():
            counter = moments = MomentCounter(part, _without(cases, barred, notices), priors)
        estimators = [*tables, *(moments.regressions[name] for name in free)]
    found = _fit(part, estimators, counter, hidden, notices, search)
    learned = tuple(name for name in part if name in found.learned and name not in stand_ins)
    return replace(
        found, network=network.replacing(found.network[n] for n in learned), learned=learned
    )


def _fit_over_time(
    network: Network,
    sequences: Recording,
    locked: Iterable[str],
    priors: Priors,
    search: _EMOptions,
) -> Fit:
    counter, notices = SequenceCounter(network, sequences), list(sequences.notices)
    kept = [*counter.copies(locked), *counter.not_to_learn()]
    for name in set(search.decisions) & set(counter.hidden):
        raise ModelError(f"“{name}” is a decision, so it needs a column with the option taken.")
    estimators = _estimators(counter.network, kept, priors, notices, search.job)
    if counter.hidden:
        notices.append(
            f"Hidden, as the sequences have no values for them: {with_commas(counter.hidden)}."
        )
    steps = (zip(*(counter.copies([n]) for n in names), strict=True) for names in search.tied)
    search = search._replace(tied=[list(names) for each in steps for names in each])
    found = _fit(
        counter.network, estimators, counter, counter.copies(counter.hidden), notices, search
    )
    nodes = counter.learned([found.network[name] for name in found.learned])
    empty = tuple(n for n in network if set(counter.copies([n])) & set(found.mostly_empty))
    learned = tuple(node.name for node in nodes)
    return replace(found, network=network.replacing(nodes), learned=learned, mostly_empty=empty)


def _fit(
    network: Network,
    estimators: Sequence[Learner],
    counter: CountSource,
    hidden: list[str],
    notices: list[str],
    search: _EMOptions,
) -> Fit:
    seed, max_iterations, restarts, watch, job, decisions, tied = search
    counter = PooledCounter(counter, estimators, tied)
    active = [each for each in estimators if each.node.name in counter.network]
    if counter.is_complete:
        best = _count(active, counter, job)
    else:
        starts = EMStarts(active, counter, hidden, seed)
        usual = STARTS_FOR_HIDDEN_NODES if starts.unidentified else 1
        count = usual if restarts is None else max(restarts, 1)
        best = _best_run(active, counter, starts, count, max_iterations, watch, job)
    nodes = [
        each.learned(best.counts.get(each.node.name, np.zeros_like(each.old)))
        for each in estimators
    ]
    if not best.converged:
        notices.append(f"EM was still gaining when it stopped, at iteration {max_iterations:,}.")
    tabled = [node for node in nodes if node.cpd.rule is None and node.name not in decisions]
    is_shrunk = any(isinstance(each, ShrunkEstimator) for each in estimators)
    notices += _sparse_rows({n.name: int(n.cpd.rows.sparse.sum()) for n in tabled}, is_shrunk)
    if empty := tuple(node.name for node in tabled if not is_shrunk and _is_mostly_empty(node)):
        notices.append(
            f"Most rows of {with_commas(empty)} have no cases, so beliefs may be far from the "
            "data's. Choose to fit a logistic rule, or to shrink the sparse rows."
        )
    regressions = (each for each in estimators if isinstance(each, Regression))
    if pooled := [r.node.name for r in regressions if r.sparse(best.counts[r.node.name])]:
        notices.append(
            f"Too few cases for a formula, in some states or all: {with_commas(pooled)}. "
            "Such states take the fit to all the cases."
        )
    if faulty := [node.name for node in nodes if node.cpd.has_errors]:
        notices.append(f"Typed rows with no cases keep their errors, in {with_commas(faulty)}.")
    return Fit(
        network.replacing(nodes),
        best.log_likelihoods,
        tuple(node.name for node in nodes),
        not counter.is_complete,
        best.converged,
        tuple(notices),
        empty,
    )


def _is_mostly_empty(node: Node) -> bool:
    rows = node.cpd.rows
    empty = (rows.filled(rows.seen) == 0) & np.isin(
        rows.origins, (Origin.UNTOUCHED, Origin.LEARNED)
    )
    return bool(0.5 < empty.mean() < 1)


def _estimators(
    network: Network, locked: Iterable[str], priors: Priors, notices: list[str], job: Job
) -> list[Estimator]:
    for cycle in cycles(network)[:1]:
        raise ModelError(f"The network has a cycle: {' → '.join([*cycle, cycle[0]])}.")
    kept = set(locked)
    kept |= {node.name for node in network.nodes if is_locked(node)}
    fitted = {n.name for n in network.nodes if is_refitted(n, priors) and not lacks_counts(n)}
    if ruled := [n.name for n in network.nodes if n.cpd.rule and n.name not in kept | fitted]:
        notices.append(f"Tables that follow a rule are kept: {with_commas(ruled)}.")
    kept.update(ruled)
    for node in network.nodes:
        if node.name in kept and node.cpd.has_errors:
            raise ModelError(f"The table of “{node.name}” is to be kept, but has an error.")
    plain = partial(ShrunkEstimator, job=job) if priors.shrink else Estimator
    return [
        RuleEstimator(node, priors, job) if node.name in fitted else plain(node, priors)
        for node in network.nodes
        if node.name not in kept
    ]


def _seen_part(
    network: Network, cases: Cases, notices: list[str], job: Job
) -> tuple[Cases, Network, list[str]]:
    """Give the cases that count, the nodes that they bear on, and those of them that are hidden."""
    job.report("Counting the cases")
    if not cases.weights.all():
        cases = cases.take(cases.weights > 0)
    seen = [column.name for column in cases.columns if column.codes.max(initial=-1) >= 0]
    if not seen:
        raise ModelError("There are no cases to learn from.")
    part = ancestral_part(network, seen)
    if hidden := sorted(set(part) - set(seen), key=part.index.__getitem__):
        notices.append(f"Hidden, as the cases have no values for them: {with_commas(hidden)}.")
    return cases, part, hidden


def _counter(
    network: Network, cases: Cases, estimators: list[Estimator], notices: list[str], job: Job
) -> tuple[Counter, list[str]]:
    """Over the cases that can be used and the nodes that they bear on; and the hidden nodes."""
    cases, part, hidden = _seen_part(network, cases, notices, job)
    states = states_by_node(part, cases)
    counter = counter_for(part, states, cases.weights)
    active = [each for each in estimators if each.node.name in part]
    surprising = counter.impossible({each.node.name: each.old for each in active}, job)
    if not surprising.any():
        return counter, hidden
    loosest = {each.node.name: each.counted(np.ones_like(each.old)) for each in active}
    barred = counter.impossible(loosest, job)
    if (surprising & ~barred).any():
        rows = rows_text(cases, np.flatnonzero(surprising & ~barred))
        notices.append(f"Impossible under the old tables, but learned from: {rows}.")
    if not barred.any():
        return counter, hidden
    return counter_for(part, states[:, ~barred], _without(cases, barred, notices).weights), hidden


def _without(cases: Cases, barred: NDArray[np.bool_], notices: list[str]) -> Cases:
    if barred.all():
        raise ModelError("Every case is impossible under the numbers that are locked or kept.")
    rows = rows_text(cases, np.flatnonzero(barred))
    notices.append(f"Left out, as impossible under the numbers that are locked or kept: {rows}.")
    return cases.take(~barred)


def _count(estimators: Sequence[Learner], counter: PooledCounter, job: Job) -> EMRun:
    counts = counter.pooled({each.node.name: counter.observed(each.node) for each in estimators})
    tables = {each.node.name: each.table(counts[each.node.name]) for each in estimators}
    log_likelihood, _ = counter.expected(tables, job)
    return EMRun(counts, (log_likelihood,), log_likelihood, converged=True)


def _best_run(
    estimators: Sequence[Learner],
    counter: CountSource,
    starts: EMStarts,
    count: int,
    max_iterations: int,
    watch: Watcher | None,
    job: Job,
) -> EMRun:
    def run(number: int) -> EMRun:
        job.report(f"Running EM, start {number + 1} of {count}" if count > 1 else "Running EM")
        tell = partial(watch or (lambda *_: None), number)
        return run_em(estimators, counter, starts.tables(number), max_iterations, tell, job)

    return max(map(run, range(count)), key=lambda each: each.objective)


def _sparse_rows(counts: dict[str, int], is_shrunk: bool) -> list[str]:
    names, total = [name for name in counts if counts[name]], sum(counts.values())
    rows = "1 row has" if total == 1 else f"{total:,} rows have"
    notice = f"{rows} fewer than {FEW_CASES:g} cases, in {with_commas(names)}."
    outcome = "They lean on a simpler model." if is_shrunk else "Any with none stay as they were."
    return [f"{notice} {outcome}"] if total else []
