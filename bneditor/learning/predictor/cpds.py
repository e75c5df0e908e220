"""The CPDs of a predictor's inputs: the likeliest ones that give the regression's odds.

Multiplying a distribution of the inputs by the exponential of a state's effects leaves a tree of
tables a tree, and moves only the means of normal ones. Bayes' rule then gives the regression back,
whatever that distribution is, so it is free to be fitted to the inputs.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bneditor.arrays import Floats
from bneditor.editing.tables.rules import guess_orders
from bneditor.job import Job
from bneditor.learning.parameters.regression import (
    by_state,
    normal_text,
    require_short,
    rounded_text,
    slope_text,
)
from bneditor.learning.predictor.arcs import Parents
from bneditor.learning.predictor.design import Design
from bneditor.learning.predictor.effects import Effects
from bneditor.model.cpd import CPD
from bneditor.model.rules import Formula
from bneditor.model.rules.formula.parser import written_name
from bneditor.model.variable import Variable

_MOST_SWEEPS, _TOLERANCE = 200, 1e-4
_EQUATION_SWEEPS = 12
_LEAST_VARIANCE = 1e-6
_COST_OF_LEANING = 0.03
"""The weight of the inputs' log-likelihood, beside the outcome's."""


class Equations(NamedTuple):
    """Each has a row for each column of the design. Those of labelled inputs mean nothing."""

    slopes: Floats
    """On each other column, all centred."""
    shifts: Floats
    """The intercept, for each of the outcome's states."""
    variances: Floats


def fit_inputs(
    design: Design, parents: Parents, effects: Effects, outcomes: Floats, shares: Floats, job: Job
) -> tuple[dict[int, Floats], Equations]:
    """Fit the labelled inputs' tables and the quantities' equations, for an outcome's `shares`.

    A table's axes are the outcome, the parent (of one state if there is none) and the input.
    """
    from scipy.optimize import minimize  # It is slow to import.

    single = effects.single - (effects.single @ shares)[:, None]
    equations = _fit_equations(design, parents, single, shares, job)
    labelled = [at for at in parents if not design.columns[at].variable.is_quantity]
    numeric = design.indices([at for at in parents if at not in labelled])
    slopes, shifts, variances = (each[numeric] for each in equations)
    # A labelled parent of quantities also moves the odds through them.
    reach = shifts / variances[:, None]
    direct = single + slopes.T @ reach
    logs = {at: direct[design.spans[at]].T[:, None] for at in labelled}
    for (_, child), paired in effects.paired.items():
        logs[child] = logs[child] + paired.transpose(2, 0, 1)
    logs = _fit_tables(design, parents, logs, shares, job)

    # The network's log odds are now the regression's but for a constant. Any one case shows it.
    case = np.zeros(len(design.means))
    case[[design.spans[at].start for at in labelled]], case[numeric] = 1, design.means[numeric]
    errors = (slopes @ (design.means - case))[:, None] - shifts
    offsets = np.log(shares) - (errors**2 / variances[:, None]).sum(axis=0) / 2 - case @ single
    offsets += sum(each[:, 0, 0] for each in logs.values())
    offsets -= sum(each[0, 0] for each in effects.paired.values())
    scores = (design.centred + design.means) @ single
    for pair, paired in effects.paired.items():
        scores += np.einsum("ni,nj,ijk->nk", *map(design.block, pair), paired)
    # The constant is wrong where the inputs don't suit their CPDs, as skewed ones don't. To mend
    # it and keep the outcome's shares, the inputs lean a little along the effects, in all states.
    weights = outcomes / outcomes.sum()
    centred = scores - (outcomes > 0) @ (weights.T @ scores / shares[:, None])
    sizes, axes = np.linalg.eigh(centred.T * weights.sum(axis=1) @ centred)
    directions = axes[:, sizes > 1e-6] / np.sqrt(sizes[sizes > 1e-6])

    def leaning(lean: Floats) -> tuple[dict[int, Floats], Floats, Floats]:
        by_state, by_noise = direct @ directions @ lean, reach @ directions @ lean
        leant = {at: logs[at] + by_state[design.spans[at]] for at in logs}
        tables, totals = _normalised(parents, leant)
        return tables, variances * by_noise, totals + by_noise @ shifts

    def cost(lean: Floats) -> float:
        job.check()
        odds = scores + offsets - leaning(lean)[2]
        odds -= odds.max(axis=1, keepdims=True)
        odds -= np.log(np.exp(odds).sum(axis=1, keepdims=True))
        return float(_COST_OF_LEANING * lean @ lean / 2 - np.vdot(weights, odds))

    lean = np.zeros(directions.shape[1])
    if len(lean):
        lean = minimize(cost, lean, tol=1e-4).x.round(3)
    logs, moves, _ = leaning(lean)
    equations.shifts[numeric] += moves[:, None]
    return {at: np.exp(each) for at, each in logs.items()}, equations


def _normalised(parents: Parents, logs: Mapping[int, Floats]) -> tuple[dict[int, Floats], Floats]:
    """Turn a forest's log factors into log tables. Also give their product's log total."""
    tables, totals = dict(logs), np.zeros(1)
    for child in reversed(list(logs)):
        sums = np.logaddexp.reduce(tables[child], axis=2)
        tables[child] = tables[child] - sums[..., None]
        for parent in parents[child]:
            tables[parent] = tables[parent] + sums[:, None]
        totals = totals + (0 if parents[child] else sums[:, 0])
    return tables, totals


def _fit_equations(
    design: Design, parents: Parents, effects: Floats, shares: Floats, job: Job
) -> Equations:
    """Fit the quantities' linear Gaussian CPDs by coordinate ascent, given the `effects`.

    The outcome's states have these `shares`. With no effects, this is least squares.
    """
    quantities = [at for at in parents if design.columns[at].variable.is_quantity]
    switches = sorted({each for at in quantities for each in parents[at]} - {*quantities})
    # The labelled parents stand in as normal too, each indicator depending on those before it.
    roots = design.indices(switches)
    families = {own: roots[:at] for at, own in enumerate(roots)}
    families |= {design.spans[at].start: design.indices(parents[at]) for at in quantities}
    local = {own: at for at, own in enumerate(families)}
    used, size = list(families), len(families)
    total = design.covariance[np.ix_(used, used)] + _LEAST_VARIANCE * np.eye(size)
    tilts = effects[used] - (effects[used] @ shares)[:, None]
    slopes, variances, paths = np.zeros((size, size)), np.diag(total).copy(), np.eye(size)
    for sweep in range(_EQUATION_SWEEPS):
        job.report("Fitting the formulas")
        for own, family in enumerate(families.values()):
            at = [local[each] for each in family]
            # How far each node's noise moves the outcome's scores, by all paths.
            reach = paths.T @ tilts * np.sqrt(shares) * (sweep > 0)
            strength, scaled = reach[own] @ reach[own], paths[at] * variances
            gram, old = total[np.ix_(at, at)], slopes[own, at]
            step = np.linalg.solve(
                gram / variances[own] + strength * scaled @ paths[at].T,
                (total[at, own] - gram @ old) / variances[own] - scaled @ reach @ reach[own],
            )
            new = slopes[own, at] = old + step
            paths += np.outer(paths[:, own], step @ paths[at])
            left = max(total[own, own] - new @ (2 * total[at, own] - gram @ new), _LEAST_VARIANCE)
            variances[own] = 2 * left / (1 + np.sqrt(1 + 4 * strength * left))
    width = len(design.means)
    found = Equations(np.zeros((width, width)), np.zeros(effects.shape), np.zeros(width))
    found.slopes[np.ix_(used, used)], found.variances[used] = slopes, variances
    found.shifts[used] = variances[:, None] * (paths.T @ tilts)
    return found


def _fit_tables(
    design: Design, parents: Parents, logs: Mapping[int, Floats], shares: Floats, job: Job
) -> dict[int, Floats]:
    """Fit a forest of tables to the inputs' pairs, by iterative proportional fitting.

    `logs` has each labelled input's effects, and the result its table. Their axes are the outcome,
    the parent (of one state if there is none) and the input. Jirousek and Preucil (1995) fit along
    a tree in this way.
    """
    children: dict[int | None, list[int]] = {None: [], **{at: [] for at in logs}}
    for child in logs:
        children[next(iter(parents[child]), None)].append(child)
    tables = {at: np.exp(each.clip(-200)) for at, each in _normalised(parents, logs)[0].items()}
    targets: dict[int, Floats] = {}
    for child in logs:
        above = targets[parents[child][0]].sum(axis=0) if parents[child] else np.ones(1)
        targets[child] = _pair_shares(design, child, parents[child], above)
    for _ in range(_MOST_SWEEPS):
        job.report("Fitting the tables")
        before = dict(tables)
        for root in children[None]:
            _sweep(root, children, tables, targets, shares)
        if all(np.abs(tables[at] - before[at]).max() < _TOLERANCE for at in tables):
            break
    return {at: np.log(each) for at, each in tables.items()}


def _sweep(
    root: int,
    children: Mapping[int | None, list[int]],
    tables: dict[int, Floats],
    targets: Mapping[int, Floats],
    shares: Floats,
) -> None:
    """Walk round one tree, and carry the joint distribution with the outcome there and back."""

    def enter(node: int, above: Floats) -> tuple[int, Floats, list[int]]:
        joint = above[..., None] * tables[node]
        return node, joint * (targets[node] / joint.sum(axis=0)), list(children[node])

    path = [enter(root, shares[:, None])]
    while path:
        node, joint, waiting = path[-1]
        if waiting:
            path.append(enter(waiting.pop(), joint.sum(axis=1)))
            continue
        above = path.pop()[1].sum(axis=2)
        tables[node] = joint / above[..., None]
        if path:
            earlier = path[-1][1]
            earlier *= (above / earlier.sum(axis=1))[:, None]


def _pair_shares(design: Design, child: int, parents: list[int], above: Floats) -> Floats:
    """The shares of an input's and its parent's states, with each row shrunk towards the margin."""
    cases, own = design.weights.sum(), design.columns[child]
    margin = np.maximum(design.means[design.spans[child]], 0) * cases + 0.5 / own.size
    margin /= margin.sum()
    if not parents:
        return np.asarray(margin[None])
    codes = design.columns[parents[0]].codes
    both = (codes >= 0) & (own.codes >= 0)
    counts = np.zeros((len(above), own.size))
    np.add.at(counts, (codes[both], own.codes[both]), design.weights[both])
    counts += margin * own.size / 2
    for _ in range(20):
        counts *= margin / counts.sum(axis=0)
        counts *= (above / counts.sum(axis=1))[:, None]
    return counts


def linear_cpd(
    design: Design,
    variable: Variable,
    parents: Sequence[int],
    slopes: Floats,
    means: Floats,
    sd: float,
    outcome: Variable | None = None,
) -> CPD:
    """Make a normal CPD with a slope for each column of the design, in the variable's units.

    `means` are its own where the inputs have theirs: one for each state of any `outcome`.
    """
    intercepts, terms = means - slopes @ design.means, []
    for index in parents:
        parent, own = design.columns[index].variable, slopes[design.spans[index]]
        if parent.is_quantity:
            centre, spread = design.standards[index]
            slope = float(own[0] / spread)
            intercepts -= slope * centre
            terms.append(slope_text(parent.name, slope, sd / (abs(centre) + spread)))
        else:
            intercepts += own[0]
            terms.append(f"+ {_by_state(parent, own - own[0], sd)}")
    start = _by_state(outcome, intercepts, sd) if outcome else rounded_text(intercepts.item(), sd)
    require_short(text := normal_text([start, *terms], sd), variable.name)
    family = (*filter(None, [outcome]), *(design.columns[at].variable for at in parents), variable)
    return CPD(family, None, Formula(text, guess_orders(Formula, family)[0]))


def _by_state(variable: Variable, numbers: Floats, sd: float) -> str:
    options = [rounded_text(number, sd) for number in numbers.tolist()]
    return by_state(written_name(variable.name), variable.states, options)
