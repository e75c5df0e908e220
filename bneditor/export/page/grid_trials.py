"""Measuring the error of fixed grids: their answers to trial findings, beside the engine's."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats
from bneditor.editing.quantities import add_quantity
from bneditor.errors import ImpossibleEvidence, ModelError
from bneditor.inference.beliefs import Beliefs
from bneditor.inference.decisions.problem import Problem
from bneditor.inference.engine import Engine
from bneditor.inference.quantities.cells import SHARES, Cells, Figures
from bneditor.inference.quantities.fixed_grid import FixedGrid
from bneditor.inference.quantities.marginal import Marginal
from bneditor.job import Job
from bneditor.model.findings import Finding, likelihoods
from bneditor.model.graph import topological_order
from bneditor.model.network import Network
from bneditor.model.rules.formula.rule import Formula
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import Range
from bneditor.text import quoted_list

_SLACK = 1e-3
"""A percentile may be that of a probability this far off, since it leaps across any gap."""
_MOST_OPTIONS = 4


class Trial(NamedTuple):
    entered: Scenario
    beliefs: Beliefs
    is_required: bool
    """The author saved it, so the grids may not turn it down."""


@dataclass
class GridError:
    """The largest differences from the engine, in all the trials."""

    trials: int = 0
    share: float = 0.0
    """Of a mean or a percentile, as a share of the quantity's deviation."""
    probability: float = 0.0
    utility: float = 0.0
    blamed: str = ""
    """The node at which `worst` is."""

    @property
    def worst(self) -> float:
        return max(self.share, self.probability)

    def note(self, name: str, share: float = 0.0, probability: float = 0.0) -> None:
        if max(share, probability) > self.worst:
            self.blamed = name
        self.share, self.probability = max(self.share, share), max(self.probability, probability)


def trials_of(network: Network, saved: Sequence[Scenario], job: Job) -> list[Trial]:
    """Ask the engine with no findings, in the `saved` scenarios, and with some findings more.

    Each trial fixes every decision. Raises `ModelError` if a required answer is in doubt.
    """
    engine, trials = Engine(_without_choices(network)), list[Trial]()
    options = max((len(network[name].states) for name in network.decisions), default=1)

    def ask(scenario: Scenario, turn: int, is_required: bool) -> None:
        job.report("Measuring the grids' error", len(trials))
        states = {name: network[name].states for name in network.decisions}
        fixed = {name: own[turn % len(own)] for name, own in states.items()}
        fixed = {n: each for n, each in fixed.items() if n not in scenario.interventions}
        entered = Scenario("", {**fixed, **scenario.findings}, scenario.interventions)
        with suppress(ImpossibleEvidence):
            beliefs = engine.query(entered, job=job)
            if beliefs.withheld:
                faulty = quoted_list(dict.fromkeys(beliefs.withheld.values()))
                raise ModelError(f"Mend the errors before publishing: see {faulty}.")
            doubted = [name for name, each in beliefs.quantities.items() if not each.settled]
            if is_required and doubted:
                where = f" in “{scenario.name}”" * bool(scenario.name)
                raise ModelError(
                    f"The engine hasn't settled on {quoted_list(doubted)}{where}, "
                    "so the error of a page can't be measured."
                )
            if not doubted:
                trials.append(Trial(entered, beliefs, is_required))

    for turn in range(min(options, _MOST_OPTIONS)):
        ask(Scenario(), turn, True)
    for turn, scenario in enumerate(saved):
        ask(scenario, turn, True)
    for turn, findings in enumerate(_probes(network, trials[0].beliefs)):
        ask(Scenario("", findings), turn, False)
    return trials


def _without_choices(diagram: Network) -> Network:
    """Make decisions chance nodes, and computed utilities quantities, for a finer answer."""
    plain = replace(diagram, nodes=Problem.of(diagram.entering(Scenario())).under({}).nodes)
    for node in (diagram[name] for name in diagram.utilities):
        if node.is_computed and isinstance(rule := node.cpd.rule, Formula):
            plain = add_quantity(plain, node.name, rule.text, node.parents)
    return plain


def _probes(network: Network, prior: Beliefs) -> Iterator[Mapping[str, Finding]]:
    """Give findings of each kind: on the widest and the deepest quantity, and on states."""
    found = {n: each for n, each in prior.quantities.items() if network[n].variable.is_quantity}
    order = [name for name in topological_order(network, network) if name not in network.utilities]
    if spread := [name for name in order if name in found and found[name].sd > 0]:
        last = spread[-1]
        widest = max(spread[:-1] or spread, key=lambda name: found[name].sd)
        yield {last: found[last].quantile(0.8)}
        yield from ({last: Range(found[last].quantile(share))} for share in (0.9, 0.99))
        yield {widest: found[widest].quantile(0.2)}
        yield {widest: found[widest].quantile(0.97)}
        yield {
            widest: Range(high=found[widest].quantile(0.6)),
            last: Range(found[last].quantile(0.3), found[last].quantile(0.7)),
        }
    labelled = [name for name in order if name not in found and name not in network.decisions]
    for name in dict.fromkeys(labelled[:1] + labelled[-1:]):
        yield {name: min((p, state) for state, p in prior[name].items() if p > 0)[1]}


def cells_of(grid: FixedGrid, job: Job) -> dict[int, Cells]:
    """Describe the cells of each quantity, by its variable."""
    prior = grid.marginals({}, job)
    return {
        v: Cells.of(own, prior[v], grid.breaks[v], grid.spacings.get(grid.owners[v], 0))
        for v, own in grid.grids.items()
    }


def error_of(
    network: Network, grid: FixedGrid, cells: Mapping[int, Cells], trials: list[Trial], job: Job
) -> GridError:
    """Compare all that a page would show. What it would turn down counts only if required."""
    error, names = GridError(), [name for name in network if name not in network.utilities]
    for entered, beliefs, is_required in trials:
        given, weights = entered.findings | entered.interventions, dict[int, Floats]()
        for name, finding in given.items():
            if (v := names.index(name)) in cells:
                assert isinstance(finding, float | Range)
                weights[v] = np.zeros(grid.sizes[v])
                weights[v][: len(cells[v].low)] = cells[v].weights(finding)
            else:
                weights[v] = np.array(likelihoods(network[name].variable, finding))
        asked = grid.without(map(names.index, entered.interventions))
        marginals = asked.marginals(weights, job)
        if far := [names[v] for v in cells if not marginals or cells[v].is_far_out(marginals[v])]:
            error.note(far[0], math.inf if is_required else 0)
            continue
        error.trials += 1
        for v, name in enumerate(names):
            if v not in cells:
                error.note(name, 0, float(np.abs(marginals[v] - beliefs.vector(name)).max()))
            elif not isinstance(span := given.get(name, Range()), float):
                assert isinstance(span, Range)
                found, is_prior = cells[v].figures(marginals[v], span), not entered.findings
                error.note(name, _gap(found, beliefs.quantities[name], is_prior))
        gap = 0.0
        for name, table in grid.utilities.items():
            own = error.probability * float(np.ptp(table.values))
            if (true := beliefs.quantities.get(name)) is not None:
                own = abs(asked.expectation(table, weights, job) - true.mean) + true.error * true.sd
            gap += own * max(abs(network.weight_of(name)), abs(network[name].weight))
        error.utility = max(error.utility, gap)
    return error


def _gap(found: Figures, true: Marginal, must_resolve: bool) -> float:
    """Measure how far the figures that would be shown are off, as a share of the deviation."""
    if not found.is_resolved:
        # Only the mean is shown, to no finer than the cells' width.
        gap = max(abs(found.mean - true.mean) / found.blur - 1, 0)
        return math.inf if must_resolve else gap
    gaps = [abs(found.mean - true.mean)]
    for share, value in zip(SHARES.tolist(), found.percentiles.tolist(), strict=True):
        gaps += [true.quantile(share - _SLACK) - value, value - true.quantile(share + _SLACK)]
    rounding = 1e-9 * abs(true.mean) + 1e-12 * found.sd
    return max(max(gaps) - rounding, 0) / (max(found.sd, true.sd) or 1) + true.error
