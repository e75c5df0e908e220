"""Posteriors and fillings for cases, where formulas make their very numbers matter.

A conditional linear Gaussian network takes all the cases at once. Any other is asked case by case.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats, Ints
from bneditor.errors import ImpossibleEvidence, Withheld
from bneditor.formats.cases.table import MISSING
from bneditor.inference.case_propagation import States
from bneditor.inference.engine import Engine
from bneditor.inference.quantities.gaussian_model import GaussianModel, Unsuited
from bneditor.inference.quantities.marginal import inner_cuts
from bneditor.job import Job
from bneditor.learning.cases.prepare import reads_number
from bneditor.learning.gaussian_cases import GaussianCases, Weighed
from bneditor.model.graph import cycles, topological_order
from bneditor.model.network import Network
from bneditor.model.rules.formula.distribution import certain, masses_between, quietly, special
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import Variable

PERCENTILES = (5, 50, 95)
_HALVINGS = 52


class Values(NamedTuple):
    """Each has a row for each case, and a column for each node."""

    states: States
    numbers: Floats
    """NaN where no number is known."""


def require_no_errors(network: Network) -> None:
    faulty = [node.name for node in network.nodes if node.cpd.has_errors]
    for name in (*faulty, *(cycle[0] for cycle in cycles(network))):
        raise Withheld(name, name)


def states_holding(variable: Variable, numbers: Floats) -> States:
    """Give each number's interval. The end ones take in the tails."""
    states = np.where(np.isnan(numbers), MISSING, inner_cuts(variable).searchsorted(numbers))
    return states.astype(np.int16)


def as_gaussian(network: Network, values: Values) -> GaussianCases | None:
    """Give None unless the network is conditional linear Gaussian, and no value is a range."""
    require_no_errors(network)
    try:
        model = GaussianModel(network)
    except Unsuited:
        return None
    columns = [network.index[name] for name in model.expressions]
    numbers, labelled = values.numbers[:, columns], Network(tuple(model.labelled))
    if not model.is_linear or (np.isnan(numbers) & (values.states[:, columns] >= 0)).any():
        return None
    if any(parent not in labelled for node in labelled.nodes for parent in node.parents):
        return None
    states = values.states[:, [network.index[name] for name in labelled]]
    cpds = {name: model.linear[name] for name in model.expressions}
    return GaussianCases(labelled, cpds, states, numbers)


def numeric_posteriors(
    network: Network, values: Values, targets: Sequence[str], job: Job
) -> tuple[Floats, list[Floats], list[str]]:
    """Give each case's log density, an array for each target with a row for each case, and notices.

    A quantity's row has its mean, its deviation and `PERCENTILES`. Others have probabilities.
    """
    if len(values.states) and (runs := as_gaussian(network, values)):
        numeric = [name for name in targets if name in runs.index]
        weighed = runs.weigh(job, numeric)
        found = [
            _of_mixtures(network[name].variable, runs, weighed, numeric.index(name))
            if name in numeric
            else runs.probabilities(name, weighed.shares, job)
            for name in targets
        ]
        for own in found:
            own[np.isinf(weighed.logs)] = np.nan
        return weighed.logs, found, []
    return _one_by_one(network, values, targets, job)


def filled(
    network: Network, values: Values, best: bool, random: np.random.Generator, job: Job
) -> Values:
    """Fill each case's gaps with a joint draw, or the `best` values. Impossible ones stay."""
    if runs := as_gaussian(network, values):
        whole = gathered(
            network, runs, *runs.complete(np.arange(len(values.states)), best, random, job)
        )
        known = values.states >= 0
        states = np.where(known, values.states, whole.states)
        return Values(states, np.where(known, values.numbers, whole.numbers))
    engine, states, numbers = Engine(network), values.states.copy(), values.numbers.copy()
    for case, findings in _findings(network, values, range(len(states)), job):
        with suppress(ImpossibleEvidence):
            for name in topological_order(network, set(network) - set(findings)):
                node, at = network[name], (case, network.index[name])
                beliefs = engine.query(Scenario("", findings), targets=[name])
                if node.is_computed and node.variable.bounds is not None:
                    share = 0.5 if best else random.uniform(1e-12, 1)
                    findings[name] = numbers[at] = beliefs.quantities[name].quantile(share)
                    states[at] = states_holding(node.variable, numbers[at])
                else:
                    chances = np.array(beliefs.vector(name))
                    drawn = random.choice(len(chances), p=chances / chances.sum())
                    states[at] = chances.argmax() if best else drawn
                    findings[name] = node.states[states[at]]
    return Values(states, numbers)


def gathered(network: Network, runs: GaussianCases, states: States, numbers: Floats) -> Values:
    """Put what `GaussianCases.complete` gives in the network's order."""
    shape = len(states), len(network)
    values = Values(np.empty(shape, np.int16), np.full(shape, np.nan))
    values.states[:, [network.index[name] for name in runs.labelled]] = states
    for name, own in zip(runs.index, numbers.T, strict=True):
        values.numbers[:, network.index[name]] = own
        values.states[:, network.index[name]] = states_holding(network[name].variable, own)
    return values


@quietly
def _of_mixtures(variable: Variable, runs: GaussianCases, weighed: Weighed, column: int) -> Floats:
    shares, means, sds = weighed.shares, weighed.means[:, column], weighed.sds[:, column]

    def tail(values: Floats, side: int) -> Floats:
        normal = special().ndtr(side * (values - means[:, None]) / sds[:, None])
        point = certain(means[:, None], values)[side < 0]
        return runs.summed(np.where(sds[:, None] > 0, normal, point) * shares[:, None])

    if not variable.is_quantity:
        cuts = np.concatenate([[-np.inf], inner_cuts(variable), [np.inf]])
        return masses_between(tail(cuts, 1), tail(cuts, -1))
    mean = runs.summed(shares * means)
    sd = np.sqrt(runs.summed(shares * ((means - mean[runs.owners]) ** 2 + sds**2)))
    chances = np.array(PERCENTILES) / 100
    own = means[:, None] + sds[:, None] * special().ndtri(chances)
    own[shares == 0] = np.nan
    low, high = np.fmin.reduceat(own, runs.starts), np.fmax.reduceat(own, runs.starts)
    for _ in range(_HALVINGS if (low < high).any() else 0):
        middle = (low + high) / 2
        is_past = tail(middle[runs.owners], 1) >= chances
        low, high = np.where(is_past, low, middle), np.where(is_past, middle, high)
    return np.column_stack([mean, sd, high])


def _one_by_one(
    network: Network, values: Values, targets: Sequence[str], job: Job
) -> tuple[Floats, list[Floats], list[str]]:
    distinct, inverse = distinct_findings(network, values, job)
    count = inverse.max(initial=-1) + 1
    variables, engine = [network[name].variable for name in targets], Engine(network)
    widths = [2 + len(PERCENTILES) if each.is_quantity else len(each.states) for each in variables]
    logs, found = np.full(count, -np.inf), [np.full((count, n), np.nan) for n in widths]
    error, unsettled = 0.0, False
    for case, findings in enumerate(distinct):
        with suppress(ImpossibleEvidence):
            beliefs = engine.query(Scenario("", findings), targets=targets)
            for variable, rows in zip(variables, found, strict=True):
                if (
                    variable.is_quantity
                    and (own := beliefs.quantities.get(variable.name)) is not None
                ):
                    rows[case] = own.mean, own.sd, *(own.quantile(p / 100) for p in PERCENTILES)
                else:
                    rows[case] = beliefs.vector(variable.name)
            logs[case] = beliefs.log_evidence
            error, unsettled = max(error, beliefs.error), unsettled or not beliefs.settled
    notices = [f"The figures are approximate, to within about {error:.0e}."] * bool(error)
    if unsettled:
        notices = ["The figures are approximate, and for some cases they did not settle."]
    return logs[inverse], [own[inverse] for own in found], notices


def distinct_findings(
    network: Network, values: Values, job: Job
) -> tuple[Iterator[dict[str, str | float]], Ints]:
    """Give the findings of each different case once, and each case's index among them."""
    keys = np.hstack([values.states, np.nan_to_num(values.numbers, nan=np.inf)])
    rows = np.ascontiguousarray(keys).view(f"V{keys.shape[1] * keys.itemsize}").ravel()
    _, firsts, inverse = np.unique(rows, return_index=True, return_inverse=True)
    return (each for _, each in _findings(network, values, firsts.tolist(), job)), inverse


def _findings(
    network: Network, values: Values, cases: Sequence[int], job: Job
) -> Iterator[tuple[int, dict[str, str | float]]]:
    stage = job.stage
    for done, case in enumerate(cases):
        job.report(stage, done, len(cases))
        row = zip(network.nodes, *(each[case].tolist() for each in values), strict=True)
        yield (
            case,
            {
                node.name: node.states[state] if math.isnan(number) else number
                for node, state, number in row
                if state >= 0
            },
        )


def values_of(network: Network, states: States, numbers: Mapping[str, Floats]) -> Values:
    """Take the `numbers` of those nodes whose very numbers a formula makes matter."""
    values = Values(states, np.full(states.shape, np.nan))
    for name in numbers.keys() & network.keys():
        if reads_number(network, name):
            values.numbers[:, network.index[name]] = numbers[name]
    return values
