"""The total of a diagram's utilities, and the lowering passes for totals that are no plain sum."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import ModelError, TooLarge, Unsolvable
from bneditor.inference.decisions.problem import Problem
from bneditor.inference.lowering import Lowered
from bneditor.job import Job
from bneditor.model.cpd import CPD
from bneditor.model.criteria import WHOLE
from bneditor.model.decision_edits import add_utility
from bneditor.model.edits import add_node, set_table
from bneditor.model.factor import Factor
from bneditor.model.findings import forced_state, likelihoods
from bneditor.model.graph import with_ancestors
from bneditor.model.limits import MAX_STATES, table_fits
from bneditor.model.network import Network
from bneditor.model.risk_attitude import RiskAttitude
from bneditor.model.rows import normalised
from bneditor.model.variable import unused_name
from bneditor.text import utility_text

MOST_JOINT_CELLS = 2**20
"""Past this, the utilities are taken one at a time."""
_DIGITS = 12
_LARGEST_EXPONENT = 600
_TOO_MANY = (
    "The utilities add up to too many different totals for an exact distribution. "
    "Round their values to fewer digits."
)

Terms = Sequence[Factor[str]]


class Total(NamedTuple):
    network: Network
    """With any nodes that were added on the way."""
    parents: list[str]
    values: Floats
    """With an axis for each of `parents`."""


def terms_of(diagram: Network) -> Terms:
    """Give what each utility adds to the total, before any attitude to risk."""
    neutral = diagram.neutral
    weights = {name: neutral.weight_of(name) for name in neutral.utilities}
    return [
        Factor(diagram[n].parents, w * diagram[n].table[..., 0]) for n, w in weights.items() if w
    ]


def total_of(network: Network, terms: Terms, job: Job) -> Total:
    """Add up the terms: in one table, or else by a chain of nodes whose states are running sums."""
    if _is_small(network, terms):
        names = list(dict.fromkeys(name for term in terms for name in term.scope))
        zeros = np.zeros([len(network[name].states) for name in names])
        return Total(network, names, np.asarray(sum((t.aligned(names) for t in terms), zeros)))
    sums, earlier = np.zeros(1), list[str]()
    for done, term in enumerate(terms):
        job.report("Adding up the utilities", done, len(terms))
        before, cases = len(sums), term.values.size
        if fits := table_fits([before, cases]):
            sums, indices = distinct(np.add.outer(sums, term.values.ravel()))
        if not (fits and len(sums) <= MAX_STATES and table_fits([before, cases, len(sums)])):
            raise TooLarge(_TOO_MANY)
        name, states = unused_name("Total", network), map(str, range(len(sums)))
        table = indices[:, None] == np.arange(len(sums))
        network = add_node(network, name, states, [*earlier, *term.scope], table)
        earlier = [name]
    return Total(network, earlier, sums)


def total_by_paths(plain: Network, terms: Terms, job: Job) -> tuple[Floats, Floats]:
    """Give the totals and their chances, by following each path that can occur through the nodes.

    Paths merge where they agree on the total and on all that is still to be read. That suits a
    process over time, in which few of the running sums can occur.
    """
    forced = ((plain[name], to) for name, to in plain.interventions.items())
    network = plain.replacing(
        replace(n, cpd=CPD.certain(n.variable, forced_state(n.variable, to))) for n, to in forced
    )
    wanted = with_ancestors(network, [*network.findings, *(n for t in terms for n in t.scope)])
    # Parents come just before the first node that needs them, so that few are kept at a time.
    order, waiting = dict[str, None](), [name for name in network if name in wanted][::-1]
    while waiting:
        if missing := [each for each in network[waiting[-1]].parents if each not in order]:
            waiting += missing
        else:
            order[waiting.pop()] = None
    stage = {name: index for index, name in enumerate(order)}
    due = [max((stage[name] for name in term.scope), default=0) for term in terms]
    last = {parent: stage[name] for name in order for parent in network[name].parents}
    for term, at in zip(terms, due, strict=True):
        last |= {name: max(last.get(name, 0), at) for name in term.scope}
    states, totals, chances = dict[str, NDArray[np.intp]](), np.zeros(1), np.ones(1)
    for index, node in enumerate(map(network.__getitem__, order)):
        job.report("Following the paths", index, len(order))
        if len(totals) * len(node.states) > MOST_JOINT_CELLS:
            raise TooLarge(_TOO_MANY)
        rows = chances[:, None] * normalised(node.table)[tuple(states[p] for p in node.parents)]
        if node.name in network.findings:
            rows = rows * likelihoods(node.variable, network.findings[node.name])
        paths, own = np.nonzero(rows)
        states = {name: each[paths] for name, each in states.items()} | {node.name: own}
        totals = totals[paths]
        for term in (each for each, at in zip(terms, due, strict=True) if at == index):
            totals = totals + term.values[tuple(states[name] for name in term.scope)]
        states = {name: each for name, each in states.items() if last.get(name, 0) > index}
        keys = np.column_stack([distinct(totals)[1], *states.values()])
        _, first, merged = np.unique(keys, return_index=True, return_inverse=True, axis=0)
        states, totals = {name: each[first] for name, each in states.items()}, totals[first]
        chances = np.asarray(np.bincount(merged.ravel(), rows[paths, own]) / rows.sum())
    return totals, chances


def _is_small(network: Network, terms: Terms) -> bool:
    names = {name for term in terms for name in term.scope}
    return math.prod(len(network[name].states) for name in names) <= MOST_JOINT_CELLS


def distinct(totals: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """Give the totals that differ by more than rounding, and each total's index among them."""
    flat = totals.ravel()
    scaled = np.round(flat / (np.abs(flat).max() or 1), _DIGITS)
    keys, first, indices = np.unique(scaled, return_index=True, return_inverse=True)
    return np.where(keys == 0, 0.0, flat[first]), indices


class _UtilityPass(ABC):
    """It rewrites the tables only when they change, so that later passes can keep their work."""

    def __init__(self) -> None:
        self._last: tuple[Network, Network] | None = None

    @abstractmethod
    def rewritten(self, diagram: Network, job: Job) -> Network: ...

    def __call__(self, above: Lowered, memory_limit: int | None, job: Job) -> Lowered:
        diagram = replace(above.network, risk_attitude=above.model.risk_attitude)
        if self._last is None or not self._last[0].has_tables_of(diagram):
            self._last = diagram, self.rewritten(diagram, job)
        new = self._last[1]
        # The nodes that were kept may have new titles or positions.
        kept = (
            replace(n, title=diagram[n.name].title) if n.name in diagram else n for n in new.nodes
        )
        owners = {
            name: above.origin(diagram.utilities[0]).name for name in new if name not in diagram
        }
        network = replace(new, nodes=tuple(kept)).entering(diagram.entered)
        return replace(above, network=network, owners={**above.owners, **owners})


class CombineUtilities(_UtilityPass):
    """Removes the arcs between utilities."""

    @staticmethod
    def applies(network: Network) -> bool:
        return network.joins_utilities

    def rewritten(self, diagram: Network, job: Job) -> Network:
        from bneditor.model.utility_formulas import flattened  # Most diagrams have no formulas.

        return flattened(diagram)


class WeighRisk(_UtilityPass):
    """Removes an attitude to risk, by adding one utility that is its function of the total."""

    @staticmethod
    def applies(network: Network) -> bool:
        return bool(network.risk_attitude and network.utilities)

    def __call__(self, above: Lowered, memory_limit: int | None, job: Job) -> Lowered:
        lowered = super().__call__(above, memory_limit, job)
        if not (above.utility_error and lowered.network.risk_attitude.node):
            return lowered
        more = _grid_error(lowered, memory_limit, job)
        is_small = more < abs(lowered.network.risk_attitude.tolerance or math.inf) / 10
        error = above.utility_error + (more if math.isfinite(more) else 0)
        return replace(lowered, utility_error=error, settled=above.settled and is_small)

    def rewritten(self, diagram: Network, job: Job) -> Network:
        attitude, terms = diagram.risk_attitude, terms_of(diagram)
        if not all(np.isfinite(term.values).all() for term in terms):
            return diagram  # The solver names the utility that has the error.
        if attitude.tolerance and not _is_small(diagram, terms):
            total, attitude = _product(diagram, terms, attitude)
        else:
            total, attitude = _applied(total_of(diagram, terms, job), attitude)
        name = unused_name("Utility of the total", total.network)
        network = add_utility(total.network, name, total.parents, total.values, criterion=WHOLE)
        return replace(network, risk_attitude=replace(attitude, node=name))


def _grid_error(lowered: Lowered, memory_limit: int | None, job: Job) -> float:
    """Give how far certainty equivalents move if the total spreads across each cell of a grid.

    A utility function can rest on far tails, where the cells are wide. Infinite if unknown.
    """
    from bneditor.inference.decisions.past import solution_of  # It loads numba.

    diagram, attitude = lowered.network, lowered.network.risk_attitude
    if not _is_small(diagram, terms := terms_of(diagram)):
        return math.inf
    _, parents, totals = total_of(diagram, terms, job)
    sources = (lowered.model[lowered.origin(name).name] for name in parents)
    cells = [
        a
        for a, n in enumerate(sources)
        if n.is_computed and n.variable.bounds and totals.shape[a] > 2
    ]
    spread = np.sqrt(sum(np.gradient(totals, axis=axis) ** 2 for axis in cells) / 12)
    for axis in cells:
        # The end cells stand for all that lies beyond the grid.
        np.moveaxis(spread, axis, 0)[[0, -1]] += np.ptp(totals, axis) / 8
    limits = (-math.inf, math.inf) if attitude.tolerance else attitude.span
    ends = (attitude.utility((totals + way * spread).clip(*limits)) for way in (-1, 1))
    found = []
    for each in (diagram, set_table(diagram, attitude.node, sum(ends) / 2)):
        try:
            solution = solution_of(Problem.of(each), memory_limit, job)
        except Unsolvable:
            return math.inf
        worths = (w for options in solution.options.values() for w in options.values())
        found.append([*map(solution.certain, (solution.expected_utility, *worths))])
    return float(np.nanmax(np.abs(np.subtract(found[0], found[1])), initial=0))


def _applied(total: Total, attitude: RiskAttitude) -> tuple[Total, RiskAttitude]:
    totals = np.unique(total.values)
    low, high = float(totals[0]), float(totals[-1])
    attitude = replace(attitude, span=(low, high))
    if attitude.tolerance and max(-low, high) > _LARGEST_EXPONENT * abs(attitude.tolerance):
        _require_room(attitude, (high - low) / 2)
        attitude = replace(attitude, origin=low / 2 + high / 2)
    values = attitude.utility(totals)
    if (undefined := ~np.isfinite(values)).any():
        at = utility_text(totals[undefined][0])
        raise ModelError(
            f"The utility function {attitude.formula} has no value at a total of {at}."
        )
    if (falls := np.diff(values) < -1e-12 * np.abs(values[1:])).any():
        at = utility_text(totals[:-1][falls][0])
        raise ModelError(f"The utility function must rise with the total, but falls after {at}.")
    return total._replace(values=attitude.utility(total.values)), attitude


def _product(network: Network, terms: Terms, attitude: RiskAttitude) -> tuple[Total, RiskAttitude]:
    """The exponential of a sum is a product: the chance that each node of a chain stays on."""
    tolerance, earlier = attitude.tolerance or 1.0, list[str]()
    ends = [float((np.min if tolerance > 0 else np.max)(term.values)) for term in terms]
    _require_room(attitude, sum(float(np.ptp(term.values)) for term in terms))
    for term, end in zip(terms, ends, strict=True):
        stays = np.exp((end - term.values.ravel()) / tolerance)
        stays = np.concatenate([stays, 0 * stays]) if earlier else stays
        name, table = unused_name("Product", network), np.column_stack([stays, 1 - stays])
        network = add_node(network, name, ["on", "off"], [*earlier, *term.scope], table)
        earlier = [name]
    values = np.array([math.copysign(1, -tolerance), 0])
    return Total(network, earlier, values), replace(attitude, origin=sum(ends))


def _require_room(attitude: RiskAttitude, reach: float) -> None:
    if abs(attitude.tolerance or 0) < (least := reach / _LARGEST_EXPONENT):
        raise ModelError(
            f"The totals lie too far apart for {attitude}. "
            f"It must be over {utility_text(least, 3)}."
        )
