"""Draws cases from a network with formulas: from the Gaussian posterior, or by rejection."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Ints
from bneditor.errors import TooLarge
from bneditor.inference.decisions.best_policy import FollowBestPolicy, following_policy
from bneditor.inference.engine import Engine
from bneditor.inference.lowering import unrolled
from bneditor.inference.quantities.solver import without_interventions
from bneditor.job import Job
from bneditor.learning.numeric_cases import (
    Values,
    as_gaussian,
    gathered,
    require_no_errors,
    states_holding,
)
from bneditor.model.findings import Finding, Readings
from bneditor.model.network import Network
from bneditor.model.prior_sample import PriorSample
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import Range

MAX_TRIED_CELLS = 2e9
"""In the cases that are drawn, to find enough that fit the findings."""
_CELLS_PER_BATCH = 2_000_000
_MOST_EMPTY_BATCHES = 10


def without_time_or_decisions(model: Network, job: Job) -> Network:
    """Lower a model that holds its question, but keep its formulas."""
    network = without_interventions(unrolled(model, job).network)
    if not FollowBestPolicy.applies(network):
        return network
    lowered = Engine(model).lower(model.entered, None, job)
    lowered.require_policy_for(lowered.network)
    return following_policy(network, lowered.network)


def drawn(network: Network, rows: int, random: np.random.Generator, job: Job) -> Values:
    """Draw independent cases exactly, given the network's findings."""
    require_no_errors(network)
    findings = dict(network.findings)
    if (case := _as_case(network, findings)) and (runs := as_gaussian(network, case)):
        return gathered(network, runs, *runs.complete(np.zeros(rows, np.int64), False, random, job))
    roots = {
        name: found
        for name, found in findings.items()
        if isinstance(found, float) and network[name].is_computed and not network[name].parents
    }
    network = without_interventions(network.entering(Scenario("", {}, roots)))
    most = max(_CELLS_PER_BATCH // len(network), 1)
    count, parts = most if findings else min(max(rows, 1), most), list[Values]()
    kept = 0
    while kept < rows or not parts:
        job.report(job.stage, kept, rows)
        cells = rows / (kept + 1) * len(parts) * count * len(network)
        if cells > MAX_TRIED_CELLS or (not kept and len(parts) > _MOST_EMPTY_BATCHES):
            raise _too_rare()
        batch = PriorSample(network, network, count=count, random=random)
        fits = np.ones(count, np.bool_)
        for name, finding in findings.items():
            fits &= _fits(network, batch, name, finding, random)
        parts.append(_values_in(network, batch, np.flatnonzero(fits)[: rows - kept]))
        kept += len(parts[-1].states)
    return Values(*map(np.concatenate, zip(*parts, strict=True)))


def _values_in(network: Network, batch: PriorSample, rows: Ints) -> Values:
    shape = len(rows), len(network)
    values = Values(np.empty(shape, np.int16), np.full(shape, np.nan))
    for index, node in enumerate(network.nodes):
        values.states[:, index] = batch.states[node.name][rows]
        if node.is_computed and node.variable.bounds is not None:
            values.numbers[:, index] = own = batch.numbers[node.name][rows]
            values.states[:, index] = states_holding(node.variable, own)
    return values


def _as_case(network: Network, findings: Mapping[str, Finding]) -> Values | None:
    if not findings or not all(isinstance(each, str | float) for each in findings.values()):
        return None
    case = Values(np.full((1, len(network)), -1, np.int16), np.full((1, len(network)), math.nan))
    for name, found in findings.items():
        at, variable = (0, network.index[name]), network[name].variable
        if isinstance(found, float):
            case.numbers[at], case.states[at] = found, states_holding(variable, np.array(found))
        else:
            case.states[at] = variable.index(str(found))
    return case


def _fits(
    network: Network, batch: PriorSample, name: str, finding: Finding, random: np.random.Generator
) -> NDArray[np.bool_]:
    variable, states = network[name].variable, batch.states[name]
    if isinstance(finding, Readings):
        raise _too_rare()
    if isinstance(finding, Range):
        return np.asarray(finding.holds(batch.numbers[name]))
    if isinstance(finding, str):
        return np.asarray(states == variable.index(finding))
    if isinstance(finding, tuple):
        return np.asarray(random.random(len(states)) * max(finding) < np.take(finding, states))
    return np.isclose(batch.numbers[name], finding, 1e-12, 0)


def _too_rare() -> TooLarge:
    return TooLarge(
        "Too few drawn cases fit the findings. Unless the network is linear Gaussian, give a "
        "range in place of a number or readings, or ask for fewer cases."
    )
