"""A junction tree with its numbers and its last messages: what answers one question after another."""

import math
from collections.abc import Mapping

import numpy as np

from bneditor.inference.arithmetic import FINISHED, OVER_LIMIT
from bneditor.inference.building import build
from bneditor.inference.compilation import Compilation
from bneditor.inference.factors import Factors
from bneditor.inference.jit import Records, copy_records
from bneditor.inference.memory import allowance, too_large
from bneditor.inference.planning import (
    BYTES_PER_INDEX,
    BYTES_PER_LIVE_ROW,
    BYTES_PER_ROW,
    BYTES_PER_WEIGHT,
    Plan,
)
from bneditor.inference.propagation import LIKELIHOOD, NEVER_MAXIMISE, NO_FINDING, UP, propagate
from bneditor.job import Job
from bneditor.model.changes import Floats

Observations = Mapping[int, int | tuple[float, ...]]
"""For some variables, the index of the state observed, or a likelihood for each state."""

_BEST_COMPRESSION = 40
"""Zeros are not expected to shrink a tree further than this, so a larger one isn't even counted."""
_NO_WEIGHTS, _NO_INDICES = np.empty(0), np.empty(0, np.uint32)
_UNKNOWN = -3


class _Messages:
    """The state of propagation in one arithmetic."""

    __slots__ = (
        "findings",
        "given",
        "logs",
        "messages",
        "observed",
        "posteriors",
        "probes",
        "stations",
        "weights",
    )

    def __init__(
        self, stations: Records, weights: Floats, logs: bool, probes: int, states: int, rows: int
    ) -> None:
        self.stations, self.weights, self.logs = stations, weights, logs
        self.messages = np.zeros((3, rows))
        self.findings = np.empty((2, probes), np.int64)
        self.findings.fill(NO_FINDING)
        self.observed = self.findings[0]
        self.probes = np.empty((2, states))
        self.posteriors = self.probes[1]
        self.given: dict[int, tuple[float, ...]] = {}

    def observe(self, observations: Observations) -> None:
        observed = self.observed
        observed.fill(NO_FINDING)
        for variable, finding in observations.items():
            if not isinstance(finding, tuple):
                observed[variable] = finding
                continue
            observed[variable] = LIKELIHOOD
            if self.given.get(variable) != finding:
                self.given[variable] = finding
                start = self.stations["messages_at"][variable]
                self.probes[0, start : start + len(finding)] = finding
                self.findings[1, variable] = _UNKNOWN


class Tree:
    """Works in plain numbers, and turns to logs for the questions on which those could underflow."""

    def __init__(
        self,
        compilation: Compilation,
        plan: Plan,
        factors: Factors,
        memory_limit: int | None,
        job: Job,
        maximised_phase: int = NEVER_MAXIMISE,
    ) -> None:
        """`factors` have the graph that was compiled. Raises `TooLarge` before passing the limit."""
        self._compilation, self._plan, self._maximised_phase = compilation, plan, maximised_phase
        self._plain: _Messages | None = None
        self._in_logs: _Messages | None = None
        self._allowed = allowed = allowance(memory_limit, plan.dense_bytes)
        if plan.dense_bytes > allowed and (
            plan.dense_bytes > allowed * _BEST_COMPRESSION
            or plan.dense_rows * BYTES_PER_ROW > allowed / 2
            or factors.tables.all()
        ):
            raise too_large(compilation, plan.dense_bytes, allowed)
        # Maxima of thousands of factors underflow as a rule.
        if maximised_phase != NEVER_MAXIMISE or not self._build(factors, False, job):
            self._build(factors, True, job)

    def _build(self, factors: Factors, logs: bool, job: Job) -> bool:
        """False if plain numbers underflow."""
        plan, rows = self._plan, int(self._plan.dense_rows)
        stations, root = copy_records(plan.stations), int(plan.downward[0])
        states = int(stations["dense_at"][root])
        numbers = np.empty(rows + len(factors.tables))
        numbers[rows:] = _logs_of(factors.tables) if logs else factors.tables
        given = (
            *(stations, plan.members, plan.downward, plan.next_factor),
            *(factors.sizes, factors.scope_starts, factors.scopes, factors.table_starts),
            *(numbers, np.zeros(rows, np.uint32)),
        )
        rest = (logs, self._allowed - rows * BYTES_PER_ROW, job.signals)

        job.report("Building the tree", 0, 2 * int(plan.dense_cells))
        status, cells, indices, rows = build(*given, _NO_WEIGHTS, _NO_INDICES, *rest)
        total = float(numbers[states])
        self._log_total = total if logs else math.log(total) if total > 0 else -math.inf
        weights = _NO_WEIGHTS
        if status == FINISHED and self._log_total > -math.inf:
            weights, self._indices = np.empty(cells), np.empty(indices, np.uint32)
            status, cells, indices, rows = build(*given, weights, self._indices, *rest)
        if status == OVER_LIMIT:
            raise too_large(self._compilation, plan.dense_bytes, self._allowed)
        if status != FINISHED:
            job.check()
            return False
        self.cells, self._sizes = cells, (root, states, rows)
        self._room_for_both = (
            2 * (cells * BYTES_PER_WEIGHT + rows * BYTES_PER_LIVE_ROW) + indices * BYTES_PER_INDEX
        ) <= self._allowed
        state = _Messages(stations, weights[:cells], logs, *self._sizes)
        self._plain, self._in_logs = (None, state) if logs else (state, None)
        return True

    def propagate(
        self, observations: Observations, job: Job, distribute: bool = True
    ) -> tuple[float, Floats]:
        """The log of the total weight under the findings, and all probes' posteriors end to end.

        The posteriors mean nothing if the weight is zero, and the next call overwrites them.
        """
        state = self._plain or self._logs()
        if self._log_total == -math.inf:
            return -math.inf, state.posteriors
        while True:
            state.observe(observations)
            status, log_weight = propagate(
                state.stations,
                self._plan.downward,
                state.weights,
                self._indices,
                state.messages,
                state.findings,
                state.probes,
                state.logs,
                self._maximised_phase,
                distribute,
                job.signals,
            )
            if status == FINISHED:
                return log_weight + self._log_total, state.posteriors
            job.check()
            state = self._logs()

    def _logs(self) -> _Messages:
        if self._in_logs is None:
            assert self._plain is not None
            stations, weights = copy_records(self._plain.stations), self._plain.weights
            stations["informed"], stations["must_collect"], stations["must_distribute"] = 0, 1, 1
            if not self._room_for_both:
                self._plain = None
            weights = np.log(weights, out=None if self._room_for_both else weights)
            self._in_logs = _Messages(stations, weights, True, *self._sizes)
        return self._in_logs

    def best_states(self) -> dict[int, int]:
        """After maximising: the state of each maximised variable in the best combination."""
        state = self._logs()
        stations, up = state.stations, state.messages[UP]
        root = int(self._plan.downward[0])
        chosen = {root: 0}
        for index in self._plan.downward.tolist():
            own = stations[index]
            if index not in chosen or own["phase"] < self._maximised_phase:
                continue
            rows = self._indices[own["rows_at"] :][: own["cells"]]
            first, stop = rows.searchsorted(np.array([chosen[index], chosen[index] + 1], np.uint32))
            scores = state.weights[own["weights_at"] :][first:stop].copy()
            links, child = {}, int(own["first_child"])
            while child >= 0:
                other = stations[child]
                links[child] = self._indices[other["link_at"] :][first:stop]
                if other["informed"]:
                    scores += up[other["messages_at"] :][links[child]]
                child = int(other["next_sibling"])
            best = scores.argmax()
            chosen.update({child: int(rows[best]) for child, rows in links.items()})
        return {probe: row for probe, row in chosen.items() if probe < root}


def _logs_of(numbers: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(numbers)
