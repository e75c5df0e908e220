"""A network with quantities as plain tables, on grids that are fitted to the question."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import TooLarge
from bneditor.inference.lowering import Lowered
from bneditor.inference.quantities.adaptive import Grids, Level
from bneditor.inference.quantities.boxes import GAUSS, Boxes, slots_of
from bneditor.inference.quantities.extrapolation import (
    SETTLED_ERROR,
    Undefined,
    extrapolated,
    levels_of,
    posteriors,
)
from bneditor.inference.quantities.grid import REACH, Grid
from bneditor.inference.quantities.histogram import Histogram
from bneditor.inference.quantities.marginal import Marginal
from bneditor.inference.quantities.solver import QuantitySolver, without_interventions
from bneditor.inference.quantities.translation import Translation, is_quantity
from bneditor.job import Job
from bneditor.model.cpd import CPD
from bneditor.model.findings import Finding, Readings
from bneditor.model.intervals import interval_names, number_names
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Rows
from bneditor.model.rules.formula.distribution import quietly, special
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import Kind, Variable, made_unique, unused_name

_QUICK_CELLS = 4e6
_MOST_CELLS = 5e7
_MOST_LEVELS = 4
_NEGLIGIBLE = 1e-60
"""Smaller probabilities would only make the junction tree work in logs."""
_SHOWN_AT = np.linspace(-2.9, 2.9, 30)
"""Where, on the probit scale, a quantity without intervals is cut."""


def discretised(above: Lowered, solver: QuantitySolver, job: Job) -> Lowered:
    """Replace the computed nodes with tables.

    Each quantity keeps its name, as a node with its own intervals or else with some that suit its
    posterior. The finer cells, and the parts of long formulas, are hidden nodes.
    """
    network, undefined = without_interventions(above.network), list[str]()
    while True:
        sound, withheld = solver.sound_part(network, undefined)
        plain = _Plain(network)
        try:
            for part in solver.parts(sound):
                if part.computed or any(isinstance(f, Readings) for f in part.findings.values()):
                    plain.add(part, job)
            break
        except Undefined as error:
            undefined.append(error.args[0])
    for name, cause in withheld.items():
        plain.withhold(name, cause)
    kept = {
        name: to
        for name, to in above.network.interventions.items()
        if plain.nodes[name].variable == network[name].variable
    }
    entered = Scenario("", plain.findings, kept)
    nodes, criteria = tuple(plain.nodes.values()), above.network.criteria
    lowered = Network(nodes, network.name, "", entered, criteria=criteria)
    return replace(
        above,
        network=lowered,
        owners=plain.owners,
        error=plain.error,
        utility_error=plain.error * plain.utility_spread,
        settled=plain.settled,
        deviations=plain.deviations,
    )


class _Plain:
    """The plain network, as it is put together."""

    def __init__(self, network: Network) -> None:
        self.nodes = dict(network.items())
        self.findings: dict[str, Finding] = dict(network.findings)
        self.owners: dict[str, str] = {}
        self.deviations: dict[str, Floats] = {}
        self.error, self.settled = 0.0, True
        self.utility_spread = 0.0
        """About how far the utilities that rest on grids lie from their means."""
        self._network = network

    def withhold(self, name: str, cause: str) -> None:
        """Give a node a table with an error, or make it hang on the node that has one."""
        own = self._network[name].variable
        family = (own,) if name == cause else (self._network[cause].variable, own)
        if own.kind is Kind.DECISION or name != cause:
            cpd = CPD.blank(family)
        else:
            cpd = CPD(family, Rows.of(np.full(len(own.states), np.nan)))
        self.nodes[name] = replace(self.nodes[name], cpd=cpd)

    @quietly
    def add(self, part: Network, job: Job) -> None:
        job.report("Discretising")
        model, solver, level, marginals, levels = self._fitted(part, job)
        steps = model.steps
        variables = {index: part[name].variable for name, index in model.states.items()}
        for index, step in enumerate(steps):
            number = part.findings.get(step.owner)
            if step.observed and isinstance(number, float):
                variables[index] = Variable(step.owner, (*number_names([number]), "any other"))
                self.findings[step.owner] = variables[index].states[0]
        for name in model.quantities:
            own = part[name].variable
            shown = with_intervals(own, marginals[name]) if own.is_quantity else own
            variables[model.state(shown)] = shown
            if not isinstance(self.findings.get(name), str | tuple) or own.is_quantity:
                self.findings.pop(name, None)
        grids = [*level.grids, *(step.grid for step in steps[len(level.grids) :])]
        tables = solver.tables(grids)[0]
        for index, (step, table) in enumerate(zip(steps, tables, strict=True)):
            node = part[step.owner]
            if node.kind is Kind.DECISION and index in variables:
                continue
            if index not in variables:
                variables[index] = self._hidden(step.owner, grids[index])
                weights = (1.0, 0.0) if step.observed else step.weights
                if weights is not None and (
                    not is_quantity(node) or step.owner not in self.findings
                ):
                    self.findings[variables[index].name] = tuple(map(float, weights))
            values = table.dense([grid.size for grid in grids]).reshape(-1, grids[index].size)
            if step.observed:
                fits = np.minimum(values.sum(axis=1), 1)
                values = np.column_stack([fits, 1 - fits])
            elif steps.reach == REACH:
                values = values * (values > _NEGLIGIBLE)
            values = values + (values.sum(axis=1, keepdims=True) == 0)
            family = tuple(variables[each] for each in table.scope)
            self._set(family, values / values.sum(axis=1, keepdims=True))
        for name, node in part.items():
            if isinstance(self.findings.get(name), Readings):
                del self.findings[name]
            if node.kind is not Kind.CHANCE:
                self._add_decision_or_utility(node, model, variables, partial(_ends, level, levels))
        chances = {
            variables[index].name: marginal
            for index, marginal in enumerate(level.marginals)
            if variables[index].kind is Kind.CHANCE
        }
        for name in part.utilities if solver.groups else ():
            weight = abs(self._network.weight_of(name))
            self.utility_spread += weight * _spread(self.nodes[name], chances)

    def _fitted(
        self, part: Network, job: Job
    ) -> tuple[Translation, Grids, Level, dict[str, Marginal], list[Level]]:
        """Choose the finest grids whose full tables are quick to use, and note their error."""
        for solved in levels_of(part, job, merged=False):
            model, solver, levels = solved
            cells = [solver.cells(levels[0].grids, level) for level in range(_MOST_LEVELS + 1)]
            wanted = max(
                sum(count <= _QUICK_CELLS for count in cells[:-1]), 1 + (cells[1] < _MOST_CELLS / 2)
            )
            if cells[0] > _MOST_CELLS:
                raise TooLarge(
                    "On grids, the quantities need tables that are too large.", int(cells[0])
                )
            if len(levels) >= max(wanted, 3):
                break
        level, best = levels[:wanted][-1], posteriors(model, solver, levels, {})
        marginals = {n: m for n, m in best.marginals.items() if isinstance(m, Marginal)}
        gaps = [0.0] + [
            found.distance(Histogram(level.grids[index], level.marginals[index]))
            for name, index in model.quantities.items()
            if isinstance(found := marginals[name], Histogram) and best.error
        ]
        self.error = max(self.error, best.error + max(gaps))
        self.settled &= best.settled and self.error < 5 * SETTLED_ERROR
        return model, solver, level, marginals, levels

    def _add_decision_or_utility(
        self,
        node: Node,
        model: Translation,
        variables: dict[int, Variable],
        ends: Callable[[int], tuple[Floats, Floats]],
    ) -> None:
        own = node.variable
        if node.name in model.numbers:
            tree = model.numbers[node.name]
            boxes = Boxes.of({slot: ends(slot) for slot in slots_of(tree)})
            values = boxes.value(tree, boxes.gauss_points(tree))
            mean, deviation = np.nan_to_num([values.mean(axis=0), (values - values[0]).std(axis=0)])
            self._set((*(variables[slot] for slot in slots_of(tree)), own), mean)
            self.deviations[node.name] = deviation.reshape(self.nodes[node.name].cpd.shape[:-1])
        elif node.kind is Kind.UTILITY:
            if any(is_quantity(self._network[name]) for name in node.parents):
                family = (variables[model.state(parent)] for parent in node.cpd.family[:-1])
                self._set((*family, own), node.cpd.rows.values)
        else:
            seen = (self.nodes[name].variable for name in node.parents)
            self.nodes[node.name] = replace(node, cpd=CPD.blank((*seen, own)))

    def _hidden(self, owner: str, grid: Grid) -> Variable:
        name = unused_name(f"{owner}·{Counter(self.owners.values())[owner] + 1}", self.nodes)
        self.owners[name] = owner
        ends = zip(*(each.tolist() for each in grid.ends), strict=True)
        states = [f"{low:.4g} to {high:.4g}" if low < high else f"{low:.6g}" for low, high in ends]
        return Variable(name, made_unique(states))

    def _set(self, family: tuple[Variable, ...], values: Floats) -> None:
        name = family[-1].name
        cpd = CPD(family, Rows.of(values.reshape([len(member.states) for member in family])))
        old = self.nodes.get(name)
        new_id = self._network.next_id + len(self.owners)
        self.nodes[name] = replace(old, cpd=cpd) if old else Node(new_id, cpd)


def _spread(utility: Node, chances: dict[str, Floats]) -> float:
    """Give a utility's mean distance from its mean, under the options where that is largest.

    Its parents are taken as independent, which does for the scale of an error.
    """

    def mean(values: Floats) -> Floats:
        for axis, name in enumerate(utility.parents):
            if name in chances:
                values = np.average(values, axis, chances[name], keepdims=True)
        return values

    values = np.nan_to_num(utility.cpd.rows.values)
    return float(mean(np.abs(values - mean(values))).max())


def _ends(level: Level, levels: list[Level], index: int) -> tuple[Floats, Floats]:
    """Give the ends of a step's cells, moved so that they follow its extrapolated marginal.

    A utility that reads them is then rid of most of the error of the one level that is kept.
    """
    grid, finest = level.grids[index], levels[-1].grids[index]
    low, high = (each.copy() for each in grid.snapped_ends)
    if grid.values is not None or grid.whole or not grid.has_width or not levels[1:]:
        return low, high
    masses = level.marginals[index][: grid.intervals] * ~grid.is_point
    better = extrapolated(levels[-2], levels[-1], index)[: finest.intervals] * ~finest.is_point
    best, below = Histogram(Grid(finest.edges), better), np.cumsum(masses) - masses
    for cell in np.flatnonzero(masses > 1e-9).tolist():
        shares = (below[cell] + masses[cell] * np.array([GAUSS, 1 - GAUSS])) / masses.sum()
        first, second = map(best.quantile, shares.tolist())
        beyond = (second - first) * GAUSS / (1 - 2 * GAUSS)
        low[cell], high[cell] = first - beyond, second + beyond
    return low, high


def with_intervals(quantity: Variable, marginal: Marginal) -> Variable:
    """Give a quantity intervals with round ends, which are narrower where it is likelier."""
    masses = list(islice(marginal.masses, len(_SHOWN_AT)))
    if math.isclose(sum(marginal.masses[value] for value in masses), 1):
        bounds = (-math.inf, *masses[1:], math.inf)
        return replace(quantity, states=made_unique(number_names(masses)), bounds=bounds)
    cuts = np.unique([marginal.quantile(share) for share in special().ndtr(_SHOWN_AT).tolist()])
    gaps = np.gradient(cuts) if len(cuts) > 1 else np.abs(cuts) + 1e-300
    digits = (-np.floor(np.log10(gaps))).astype(int).tolist()
    rounded = sorted({round(cut, n) + 0.0 for cut, n in zip(cuts.tolist(), digits, strict=True)})
    bounds = (-math.inf, *rounded, math.inf)
    return replace(quantity, states=made_unique(interval_names(bounds)), bounds=bounds)
