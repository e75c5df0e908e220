"""Scores cases: each one's posterior for a target, given its other values."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.formats.cases.reader import CaseSource, read_cases, stream_cases
from bneditor.formats.cases.table import MISSING, Cases, Column
from bneditor.formats.cases.writer import number_column, require_other_file, write_stream
from bneditor.inference.case_propagation import States
from bneditor.inference.factors import Factors
from bneditor.inference.observations import require_sound
from bneditor.job import Job
from bneditor.learning.best_options import ByCase, OptionPredictions, OptionScorer
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.decision_columns import chance_network, require_decided
from bneditor.learning.cases.prepare import match_nodes, rows_text, states_by_node
from bneditor.learning.cases.sequences import Recording, read_sequences, takes_sequences
from bneditor.learning.cases.table_match import chosen_parts, chosen_rows, nodes_of
from bneditor.learning.cases.unrolled_cases import batches, for_wide_table
from bneditor.learning.numeric_cases import PERCENTILES, numeric_posteriors, values_of
from bneditor.learning.observed_families import inferred_part, observed_families, observed_logs
from bneditor.learning.parallel import EnginePair, distinct_cases
from bneditor.model.graph import ancestral_part
from bneditor.model.network import Network
from bneditor.model.plain import require_chance
from bneditor.model.variable import Variable, unused_name


@dataclass(frozen=True)
class Predictions(ByCase):
    target: str
    states: tuple[str, ...]
    probabilities: Floats
    """A row for each case and a column for each state. An impossible case has NaN."""
    log_evidence: Floats
    """The log of the probability of each case's findings."""
    notices: tuple[str, ...] = ()
    bounds: tuple[float, ...] | None = None

    @property
    def best(self) -> Column:
        """Each case's most probable state."""
        best = np.where(np.isfinite(self.log_evidence), self.probabilities.argmax(axis=1), MISSING)
        return Column.of_states(Variable(f"Predicted {self.target}", self.states), best)

    def columns(self) -> list[Column]:
        names = [f"P({self.target}={state})" for state in self.states]
        return [*map(number_column, names, self.probabilities.T), self.best]

    @property
    def numbers(self) -> "QuantityPredictions | None":
        """Of a target whose intervals all have ends, taking values as even within each."""
        if self.bounds is None or not np.isfinite(self.bounds).all():
            return None
        chances, starts = self.probabilities, np.array(self.bounds[:-1])
        widths = np.diff(self.bounds)
        means = chances @ (middles := starts + widths / 2)
        squares = chances * ((middles - means[:, None]) ** 2 + widths**2 / 12)
        reached, cases, percentiles = chances.cumsum(axis=1), np.arange(len(means)), {}
        for percent in PERCENTILES:
            at = (reached >= percent / 100 - 1e-12).argmax(axis=1)
            beyond = np.maximum(reached[cases, at] - percent / 100, 0) / chances[cases, at]
            percentiles[percent] = starts[at] + widths[at] * (1 - beyond)
        sds = np.sqrt(squares.sum(axis=1))
        return QuantityPredictions(self.target, means, sds, percentiles, self.log_evidence)


@dataclass(frozen=True)
class QuantityPredictions(ByCase):
    """Each array has an entry for each case. An impossible case has NaN."""

    target: str
    means: Floats
    sds: Floats
    percentiles: Mapping[int, Floats]
    """The 5th, the 50th and the 95th."""
    log_evidence: Floats
    """The log of the density of each case's findings."""
    notices: tuple[str, ...] = ()

    def columns(self) -> list[Column]:
        named = {"Mean": self.means, "SD": self.sds}
        named |= {f"P{percent}": own for percent, own in self.percentiles.items()}
        return [number_column(f"{what} of {self.target}", own) for what, own in named.items()]


AnyPredictions = Predictions | QuantityPredictions | OptionPredictions


class Scored(NamedTuple):
    rows: int
    notices: tuple[str, ...]


def predict(
    network: Network, cases: CaseSource, target: str, job: Job | None = None, **choices: Any
) -> AnyPredictions:
    """Compute each case's posterior for `target`, or its options' values, given the other values.

    The target's own column is never evidence, nor are the findings that the network holds.
    Over time, a row is a step, and all its sequence is evidence. `choices` are those of `Choices`.
    """
    job = job or Job()
    table, chosen = chosen_rows(read_cases(cases, job=job), network, Choices.of(**choices))
    return _scorer_for(network, [target], chosen).score(table, job)[0]


def predict_file(
    network: Network,
    source: CaseSource,
    destination: str | PathLike[str],
    targets: Sequence[str] | str,
    job: Job | None = None,
    **choices: Any,
) -> Scored:
    """Save the cases with columns added for the targets. A file of any length is streamed.

    `source` may also be what `stream_cases` returns.
    """
    job = job or Job()
    if isinstance(source, str | PathLike):
        require_other_file(source, destination)
        source = stream_cases(source, job=job)
    tables = _read_ahead(source) if isinstance(source, Iterator) else [read_cases(source)]
    targets = [targets] if isinstance(targets, str) else list(dict.fromkeys(targets))
    chosen = Choices.of(**choices)
    scorer, rows = _scorer_for(network, targets, replace(chosen, where="")), 0
    notices: dict[str, None] = {}

    def parts() -> Iterator[Cases]:
        nonlocal rows
        for part in scorer.parts(chosen_parts(tables, network, chosen)):
            predictions = scorer.score(part, job)
            rows += len(part)
            notices.update(dict.fromkeys(said for each in predictions for said in each.notices))
            numbers = (each.numbers for each in predictions if isinstance(each, Predictions))
            every = [*predictions, *filter(None, numbers)]
            added = [column for each in every for column in each.columns()]
            named = [replace(column, name=unused_name(column.name, part)) for column in added]
            yield Cases((*part.columns, *named), part.counts)

    write_stream(parts(), destination)
    return Scored(rows, tuple(notices))


def _read_ahead(parts: Iterator[Cases]) -> Iterator[Cases]:
    """The next part is read on another thread, while this one is scored and written."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = reader.submit(next, parts, None)
            yield part


def _scorer_for(
    network: Network, targets: list[str], choices: Choices
) -> "_Scorer | _SequenceScorer":
    if not targets:
        raise ModelError("Name a node to predict.")
    return (_SequenceScorer if takes_sequences(network) else _Scorer)(network, targets, choices)


def predict_steps(network: Network, recording: Recording, target: str, job: Job) -> Predictions:
    """Compute the posterior at each row of the recording, given its sequence's other nodes."""
    node = network[target]
    require_chance(network, [target], "Scoring cases")
    column = [each.name for each in recording.nodes].index(target)
    withheld = replace(recording, states=recording.states.copy())
    withheld.states[:, column] = MISSING
    logs = np.empty(len(recording.steps))
    probabilities = np.empty((len(logs), len(node.states)))
    for batch in batches(network, withheld):
        copies = batch.copies(node)
        names = list(dict.fromkeys(copies))
        scored = _Scorer(batch.network, names, Choices()).of_variables(batch.cases, job)
        by_name = dict(zip(names, scored, strict=True))
        for rows, name in zip(batch.rows.T, copies, strict=True):
            own = by_name[name]
            assert isinstance(own, Predictions)
            probabilities[rows], logs[rows] = own.probabilities, own.log_evidence
    return Predictions(target, node.states, probabilities, logs, (), node.variable.bounds)


@dataclass(frozen=True)
class _SequenceScorer:
    network: Network
    targets: Sequence[str]
    choices: Choices

    def parts(self, tables: Iterable[Cases]) -> Iterable[Cases]:
        """A sequence's rows may lie anywhere in the file, so it is scored whole."""
        if len(parts := list(tables)) < 2:
            return parts
        columns = tuple(map(Column.joined, zip(*(part.columns for part in parts), strict=True)))
        lines = [part.lines for part in parts if part.lines is not None]
        return [replace(parts[0], columns=columns, lines=np.concatenate(lines) if lines else None)]

    def score(self, table: Cases, job: Job) -> Sequence[AnyPredictions]:
        if wide := for_wide_table(self.network, table, self.choices):
            unrolled, choices = wide
            # A node that repeats is asked about at the last step, unless a step is named.
            last = {name.rpartition(" [")[0]: name for name in unrolled}
            names = [choices.nodes.get(name) or last.get(name, name) for name in self.targets]
            return _Scorer(unrolled, names, choices).score(table, job)
        recording = read_sequences(self.network, table, job=job, choices=self.choices)
        found = []
        for target in self.targets:
            steps = predict_steps(self.network, recording, target, job)
            own, logs = steps.probabilities[recording.rows], steps.log_evidence[recording.rows]
            notices = (*recording.notices, *_impossible_notice(table, logs))
            found.append(Predictions(target, steps.states, own, logs, notices, steps.bounds))
        return found


def _impossible_notice(cases: Cases, logs: Floats) -> list[str]:
    rows = np.flatnonzero(np.isinf(logs))
    notice = f"Impossible in this network, and not scored: {rows_text(cases, rows)}."
    return [notice] if len(rows) else []


class _Scorer:
    def __init__(self, network: Network, targets: Sequence[str], choices: Choices) -> None:
        self._order = targets
        self._options = [
            OptionScorer(network, name, lambda net, own: _Scorer(net, own, Choices()).probabilities)
            for name in targets
            if name in network.decisions
        ]
        targets = [name for name in targets if name not in network.decisions]
        require_chance(network, targets, "Scoring cases")
        self._network, self._choices = chance_network(network), choices
        self._decisions = network.decisions
        self._targets = [network[target].variable for target in targets]
        self._observed: set[str] | None = None

    def parts(self, tables: Iterable[Cases]) -> Iterable[Cases]:
        return tables

    def score(self, table: Cases, job: Job) -> Sequence[AnyPredictions]:
        """Every table must have the columns of the first."""
        names = list(self._order)
        nodes = nodes_of(table, self._network, self._choices)
        # Other targets may depend on the option that was taken.
        withheld = set(names) - set(self._decisions if names[1:] else ())
        answers = [column for column, node in nodes.items() if node in withheld]
        if answers and len(answers) == len(nodes):
            raise ModelError(f"No other column has a node, to predict “{names[0]}” from.")
        choices = replace(self._choices, leave_out=(*self._choices.leave_out, *answers))
        matching = match_nodes(self._network, table, job, choices)
        notices = (*matching.cases.notices, *matching.unmatched(names))
        numbers = matching.numbers() if self._network.computed else {}
        cases, found = replace(matching.cases, notices=notices), list[AnyPredictions]()
        found += self.of_variables(cases, job, numbers) if self._targets else ()
        for scorer in self._options:
            own = scorer.score(cases, numbers, job)
            impossible = _impossible_notice(cases, own.log_evidence)
            found.append(replace(own, notices=(*notices, *own.notices, *impossible)))
        return sorted(found, key=lambda each: names.index(each.target))

    def probabilities(self, cases: Cases, job: Job) -> tuple[Floats, list[Floats]]:
        found = [each for each in self.of_variables(cases, job) if isinstance(each, Predictions)]
        return found[0].log_evidence, [each.probabilities for each in found]

    def of_variables(
        self, cases: Cases, job: Job, numbers: Mapping[str, Floats] | None = None
    ) -> Sequence[Predictions | QuantityPredictions]:
        """Score cases whose columns are the variables of nodes. Formulas read their `numbers`."""
        names = [target.name for target in self._targets]
        require_decided(self._network, self._decisions, cases, names)
        job.report("Scoring the cases")
        network, said = ancestral_part(self._network, [*cases.names, *names]), list[str]()
        states = states_by_node(network, cases)
        if network.computed:
            values = values_of(network, states.T, numbers or {})
            logs, found, said = numeric_posteriors(network, values, names, job)
        else:
            logs, posteriors = self._posteriors(network, states, names, job)
            found = np.hsplit(posteriors, np.cumsum([len(t.states) for t in self._targets])[:-1])
        for name in set(self._decisions) & set(cases.names):
            # The option is given, so its stand-in probability is no part of the evidence.
            logs += (cases[name].codes != MISSING) * math.log(len(self._network[name].states))
        notices = (*cases.notices, *said, *_impossible_notice(cases, logs))
        return [
            QuantityPredictions(
                target.name,
                own[:, 0],
                own[:, 1],
                dict(zip(PERCENTILES, own.T[2:], strict=True)),
                logs,
                notices,
            )
            if target.is_quantity
            else Predictions(target.name, target.states, own, logs, notices, target.bounds)
            for target, own in zip(self._targets, found, strict=True)
        ]

    def _posteriors(
        self, network: Network, states: States, names: list[str], job: Job
    ) -> tuple[Floats, Floats]:
        """Each case's log probability, and the targets' posteriors end to end."""
        observed = observed_families(network, states, names)
        if observed != self._observed:
            require_sound(Factors.of(network), {})
            self._observed, self._part = observed, inferred_part(network, observed)
            self._engines = EnginePair(self._part)
        distinct, inverse = distinct_cases(states[[network.index[name] for name in self._part]].T)
        shares = self._engines.share(
            len(distinct), lambda engine, at: engine.posteriors(distinct[at], names, job)
        )
        logs, posteriors = (np.concatenate(halves)[inverse] for halves in zip(*shares, strict=True))
        logs += observed_logs(network, states, observed, self._part)
        posteriors[np.isinf(logs)] = np.nan
        return logs, posteriors
