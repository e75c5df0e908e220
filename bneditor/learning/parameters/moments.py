"""The sufficient statistics of a network with quantities: counts, and moments."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.formats.cases.table import MISSING, Cases
from bneditor.job import Job
from bneditor.learning.cases.prepare import unlearned
from bneditor.learning.gaussian_cases import GaussianCases
from bneditor.learning.parameters.counts import Counter, Tables, with_tables
from bneditor.learning.parameters.estimator import Priors
from bneditor.learning.parameters.regression import Regression, Standard, as_regression
from bneditor.model.cpd import CPD
from bneditor.model.network import Network
from bneditor.model.node import Node


def with_stand_ins(network: Network) -> tuple[Network, list[str]]:
    """Make a network conditional linear Gaussian, and name the nodes that had to be replaced.

    A stand-in is learned only so that its node's values can be used, and is then dropped.
    """
    stand_ins = []
    for node in network.nodes:
        *parents, own = family = node.cpd.family
        if own.is_quantity and as_regression(node) is None:
            stand_ins.append(replace(node, cpd=unlearned(family)))
        elif not own.is_quantity and (node.is_computed or any(p.is_quantity for p in parents)):
            labelled = tuple(member for member in family if not member.is_quantity)
            stand_ins.append(replace(node, cpd=CPD.blank(labelled)))
    return network.replacing(stand_ins), [node.name for node in stand_ins]


def standard_of(numbers: Floats, weights: Floats) -> Standard:
    """Return the weighted mean and deviation of the numbers that aren't NaN."""
    if not (known := ~np.isnan(numbers) & (weights > 0)).all():
        numbers, weights = numbers[known], weights[known]
    if not len(numbers):
        return Standard()
    shares = weights / weights.sum()
    mean = float(numbers[0] + shares @ (numbers - numbers[0]))
    return Standard(mean, math.sqrt(shares @ (numbers - mean) ** 2) or abs(mean) or 1.0)


class MomentCounter:
    """The `CountSource` of a conditional linear Gaussian network."""

    def __init__(self, network: Network, cases: Cases, priors: Priors) -> None:
        self.network, self._weights = network, cases.weights
        quantities = [node for node in network.nodes if node.variable.is_quantity]
        self._cpds = {node.name: cpd for node in quantities if (cpd := as_regression(node))}
        self._labelled = Network(tuple(n for n in network.nodes if n.name not in self._cpds))
        self._states = np.full((len(self._labelled), len(cases)), MISSING, np.int16)
        for name in self._labelled.keys() & cases.names:
            self._states[self._labelled.index[name]] = cases[name].codes
        gaps = np.full(len(cases), np.nan)
        self._numbers = {n: cases[n].row_numbers if n in cases else gaps for n in self._cpds}
        self._standards = {n: standard_of(own, self._weights) for n, own in self._numbers.items()}
        self.regressions = {
            name: Regression(network[name], cpd, self._standards, priors)
            for name, cpd in self._cpds.items()
        }
        self._counter = (
            Counter(self._labelled, self._states, self._weights) if self._labelled else None
        )
        self._observed: dict[str, Floats] = {}
        self._runs: GaussianCases | None = None
        if (self._states < 0).any() or any(np.isnan(own).any() for own in self._numbers.values()):
            numbers = np.column_stack(list(self._numbers.values()))
            self._runs = GaussianCases(self._labelled, self._cpds, self._states.T, numbers)

    @property
    def is_complete(self) -> bool:
        return self._runs is None

    def observed(self, node: Node) -> Floats:
        """The counts or moments of the cases in which the node's whole family is known."""
        if node.name not in self._cpds:
            assert self._counter is not None
            return self._counter.observed(node)
        if node.name not in self._observed:
            self._observed[node.name] = self._moments(node.name)
        return self._observed[node.name]

    def expected(self, tables: Tables, job: Job) -> tuple[float, Tables]:
        """The log-likelihood with these tables in place, and their nodes' expected statistics."""
        if self._runs is not None:
            logs, shares, *_ = self._with(tables).weigh(job)
            origin = np.array([standard.mean for standard in self._standards.values()])
            found = self._runs.expected(shares * self._weights[self._runs.owners], origin, job)
            return float(logs @ self._weights), {name: found[name] for name in tables}
        total = self._counter.expected(self._of_labelled(tables), job)[0] if self._counter else 0.0
        for name, each in self.regressions.items():
            total += each.log_likelihood(tables.get(name, each.old), self.observed(each.node))
        return total, {name: self.observed(self.network[name]) for name in tables}

    def impossible(self, tables: Tables, job: Job) -> NDArray[np.bool_]:
        """Which cases have probability zero with these tables in place."""
        if self._runs is not None:
            return np.isinf(self._with(tables).weigh(job).logs)
        if self._counter is None:
            return np.zeros(len(self._weights), np.bool_)
        return self._counter.impossible(self._of_labelled(tables), job)

    def _with(self, tables: Tables) -> GaussianCases:
        assert self._runs is not None
        self._runs.system.set_tables([tables.get(n, cpd.table) for n, cpd in self._cpds.items()])
        if self._runs.engine is not None:
            self._runs.engine.update(with_tables(self._labelled, self._of_labelled(tables)))
        return self._runs

    def _of_labelled(self, tables: Tables) -> Mapping[str, Floats]:
        return {name: table for name, table in tables.items() if name in self._labelled}

    def _moments(self, name: str) -> Floats:
        parents, switches, table = self._cpds[name]
        centred = (self._numbers[each] - self._standards[each].mean for each in (*parents, name))
        rows = np.array([np.ones(len(self._weights)), *centred])
        states = self._states[[self._labelled.index[str(switch)] for switch in switches]]
        known = ~np.isnan(rows).any(axis=0) & (states >= 0).all(axis=0)
        settings = np.ravel_multi_index(tuple(states), table.shape[:-1], "clip") if switches else 0
        moments = np.empty((table[..., 0].size, len(rows), len(rows)))
        for setting in range(len(moments)):
            cases = known & (settings == setting)
            own, weights = (
                (rows, self._weights) if cases.all() else (rows[:, cases], self._weights[cases])
            )
            moments[setting] = own * weights @ own.T
        return moments.reshape(*table.shape, len(rows))
