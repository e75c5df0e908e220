"""The state of propagation through a tree, in one arithmetic: plain numbers or logs."""

from collections.abc import Mapping

import numpy as np

from bneditor.inference.jit import Records
from bneditor.inference.propagation import LIKELIHOOD, NO_FINDING
from bneditor.model.changes import Floats

Observations = Mapping[int, int | tuple[float, ...]]
"""For some variables, the index of the state observed, or a likelihood for each state."""

_UNKNOWN = -3


class Messages:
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
