"""Parameter sensitivity: the entries that matter most to a belief, and the smallest change of one
that gives a wanted belief (Chan and Darwiche, 2002).
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query, cell_to_open, of_query, state_label
from bneditor.analysis.results import (
    DOWN,
    UP,
    Action,
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    Unit,
    fine,
    fine_percent,
)
from bneditor.analysis.sensitivity_functions import (
    Indices,
    SensitivityFunction,
    SensitivityFunctions,
    beliefs_after,
)
from bneditor.analysis.variations import NOISE
from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.network import Network
from bneditor.model.rows import Origin
from bneditor.text import listed

MOST_ENTRIES = 1000
MOST_SEARCHED = 100
"""Of the entries that serve several steps, the most sensitive are searched for an adjustment."""
DEFAULT_SPREAD = 0.1
_LOG_ODDS_TRIED = (0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 9, 14, math.inf)


class ParameterSensitivity(SensitivityFunctions, Reportable):
    @of_query
    def result(self, spread: float = DEFAULT_SPREAD, wanted: float | None = None) -> Result:
        """As `tornado_result`. With `certainties`, every entry varies from 0 to 1."""
        return tornado_result(self, None if self.certainties else spread, wanted)


class Swing(NamedTuple):
    """An entry's range, and the belief at each end of it."""

    function: SensitivityFunction
    low: float
    high: float
    at_low: float
    at_high: float


class Adjustment(NamedTuple):
    """A new value for one entry."""

    function: SensitivityFunction
    value: float
    distance: float
    """The change in the entry's log odds. It is infinite to or from 0 or 1."""

    def apply(self, network: Network) -> Network:
        """Make the change. The rest of the row keeps its proportions."""
        return self.function.input.set(network, self.value)


def parameter_sensitivity(
    model: Model,
    target: str,
    state: str | None = None,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    certainties: bool = False,
    job: Job | None = None,
) -> ParameterSensitivity:
    """Find how the belief in `state`, by default the target's first, depends on each table entry.

    Entries of 0 and 1 usually state what is impossible or certain, and count only with
    `certainties`. That is slower, since the engine can then skip no zeros.
    """
    query = Query.of(model, evidence, do, job)
    node = query.node(target)
    index = 0 if state is None else node.variable.index(state)
    return ParameterSensitivity(model, query, node.name, index, certainties, job)


def tornado(
    sensitivity: ParameterSensitivity,
    spread: float | None = DEFAULT_SPREAD,
    most: int = MOST_ENTRIES,
) -> list[Swing]:
    """List the entries that move the belief furthest, widest first.

    Each varies by `spread` times its distance from 0 or 1, whichever is nearer, or with None, all
    the way from 0 to 1. Of a row with two entries, which mirror each other, the first is listed.
    """
    if spread is not None and not 0 < spread <= 1:
        raise ModelError("The spread must be above 0, and at most 100%.")
    indices = _movers(sensitivity)
    values = sensitivity.values[indices]
    if spread is None:
        ends = np.stack([np.zeros_like(values), np.ones_like(values)])
    else:
        ends = values + np.outer([-spread, spread], np.minimum(values, 1 - values))
    beliefs = beliefs_after(ends - values, sensitivity.belief, *_slopes(sensitivity, indices))
    shared = _most_sensitive_shared(sensitivity, indices, max(most, MOST_ENTRIES))
    beliefs[:, sensitivity.shared[indices]] = sensitivity.belief
    for done, function in enumerate(sensitivity.functions_at(indices[shared])):
        sensitivity.job.report("Varying the entries", done, len(shared))
        beliefs[:, shared[done]] = [function(end) for end in ends[:, shared[done]].tolist()]
    widths = np.abs(beliefs[1] - beliefs[0])
    noise = NOISE * (sensitivity.belief or 1)
    order = np.argsort(-widths, kind="stable")[:most]
    order = order[widths[order] > noise]
    figures = np.vstack([ends, beliefs])[:, order].tolist()
    return list(map(Swing, sensitivity.functions_at(indices[order]), *figures))


def adjustments(
    sensitivity: ParameterSensitivity, wanted: float, most: int = MOST_ENTRIES
) -> list[Adjustment]:
    """List the changes of one entry that bring the belief to `wanted`, the least in odds first.

    Rows with a locked cell are left alone.
    """
    if not 0 <= wanted <= 1:
        raise ModelError("The wanted belief must lie between 0 and 100%.")
    if math.isclose(wanted, sensitivity.belief):
        return []
    indices = _movers(sensitivity)
    indices = indices[~_locked(sensitivity)[indices]]
    values, (numerators, denominators) = sensitivity.values[indices], _slopes(sensitivity, indices)
    with np.errstate(divide="ignore", invalid="ignore"):
        exact = values + (wanted - sensitivity.belief) / (numerators - wanted * denominators)
        new = np.clip(exact, 0, 1)
        new[new < NOISE * values] = 0
    reached = beliefs_after(new - values, sensitivity.belief, numerators, denominators)
    fitting = np.isclose(reached, wanted, rtol=1e-9, atol=NOISE) & ~sensitivity.shared[indices]
    shared = _most_sensitive_shared(sensitivity, indices, MOST_SEARCHED)
    for done, function in enumerate(sensitivity.functions_at(indices[shared])):
        sensitivity.job.report("Searching the entries", done, len(shared))
        if (root := _nearest_root(function, wanted)) is not None:
            new[shared[done]], fitting[shared[done]] = root, True
    fitting &= new != values
    with np.errstate(divide="ignore", invalid="ignore"):
        distances = np.abs(np.log(new / values * (1 - values) / (1 - new)))
    order = np.lexsort((np.abs(new - values), distances))
    order = order[fitting[order]][:most]
    functions = sensitivity.functions_at(indices[order])
    return list(map(Adjustment, functions, new[order].tolist(), distances[order].tolist()))


def _nearest_root(function: SensitivityFunction, wanted: float) -> float | None:
    """Step outward in log odds until the belief passes `wanted`, then use Brent's (1973) method."""
    from scipy.optimize import brentq  # It is slow to import.
    from scipy.special import expit, logit

    def gap(value: float) -> float:
        return function(value) - wanted

    start, inner = logit(np.clip(function.value, 1e-3, 1 - 1e-3)), [function.value] * 2
    if 0 < function.value < 1:
        start = logit(function.value)
    for step in _LOG_ODDS_TRIED:
        outer = expit([start - step, start + step]).tolist()
        roots = [
            float(brentq(gap, near, far, xtol=1e-300, rtol=1e-14, disp=False))
            for near, far in zip(inner, outer, strict=True)
            if gap(far) * (function.belief - wanted) <= 0
        ]
        if roots:
            return min(roots, key=lambda root: abs(logit(root) - start))
        inner = outer
    return None


def _most_sensitive_shared(
    sensitivity: ParameterSensitivity, indices: Indices, most: int
) -> Indices:
    """Pick among `indices` those that serve several steps, by the derivative in their log odds."""
    numerators, denominators = _slopes(sensitivity, indices)
    values, shared = sensitivity.values[indices], np.flatnonzero(sensitivity.shared[indices])
    slopes = np.abs(numerators - sensitivity.belief * denominators) * values * (1 - values)
    return shared[np.argsort(-slopes[shared], kind="stable")[:most]]


def _slopes(sensitivity: ParameterSensitivity, indices: Indices) -> tuple[Floats, Floats]:
    return sensitivity.numerator_slopes[indices], sensitivity.denominator_slopes[indices]


def _movers(sensitivity: ParameterSensitivity) -> Indices:
    """Find the entries that may move the belief, but for the second in rows of two."""
    numerators, denominators = sensitivity.numerator_slopes, sensitivity.denominator_slopes
    derivatives = numerators - sensitivity.belief * denominators
    # Where the two terms cancel, what is left is rounding.
    moving = np.abs(derivatives) > NOISE * np.abs(numerators)
    # A polynomial may be level here and not further on.
    moving |= sensitivity.shared & sensitivity.known
    for key, (start, stop) in zip(
        sensitivity.tables, pairwise(sensitivity.starts.tolist()), strict=True
    ):
        if sensitivity.query.cpd(key).shape[-1] == 2:
            moving[start + 1 : stop : 2] = False
    return np.flatnonzero(moving)


def _locked(sensitivity: ParameterSensitivity) -> NDArray[np.bool_]:
    locked = np.zeros(len(sensitivity.values), bool)
    for key, start in zip(sensitivity.tables, sensitivity.starts.tolist(), strict=False):
        if (locks := sensitivity.query.cpd(key).rows.locks) is not None:
            rows = locks.any(axis=-1, keepdims=True)
            locked[start : start + locks.size] = np.broadcast_to(rows, locks.shape).ravel()
    return locked


def tornado_result(
    sensitivity: ParameterSensitivity,
    spread: float | None = DEFAULT_SPREAD,
    wanted: float | None = None,
) -> Result:
    """Tabulate the tornado and, given a `wanted` belief, the smallest changes that reach it."""
    network, belief = sensitivity.query.model, sensitivity.belief
    subject = state_label(sensitivity.query.network[sensitivity.target], sensitivity.state)
    rows = [_swing_row(network, swing) for swing in tornado(sensitivity, spread)]
    columns = [
        *_entry_columns("Lowered to", "Raised to"),
        *(Column(title, Unit.FINE_PERCENT) for title in ("Belief if lowered", "Belief if raised")),
        Column("Derivative"),
    ]
    legend, axis = ("Entry raised", "Entry lowered"), Axis(f"P({subject})", percent=True)
    title = "Entries that matter most"
    tables = [Table(title, columns, rows, legend, baseline=belief, ready=True, axis=axis)]
    verdict = (
        f"It depends most on {rows[0].values[0]}." if rows else "No entry that was varied moves it."
    )
    if wanted is not None:
        changes = [_change_row(network, each, wanted) for each in adjustments(sensitivity, wanted)]
        columns = [*_entry_columns("New value"), Column("Change in log odds")]
        title = f"Changes that reach {fine_percent(wanted)}"
        axis = Axis("The entry, from its old value to its new")
        tables.insert(0, Table(title, columns, changes, legend, span=(0, 1), ready=True, axis=axis))
        verdict = f"No change of a single entry takes it to {fine_percent(wanted)}."
        if changes:
            entry = changes[0].values[0]
            verdict = f"The smallest change that gives {fine_percent(wanted)} is to {entry}."
        elif math.isclose(wanted, belief):
            verdict = "That is the wanted belief."
    most = MOST_ENTRIES if wanted is None else MOST_SEARCHED
    if sensitivity.shared[_movers(sensitivity)].sum() > most:
        verdict += f" Of the entries that serve several steps, the {most:,} steepest were tried."
    if sensitivity.left_out:
        verdict += f" Too large to include: {listed(sensitivity.left_out)}."
    return Result(
        "Parameter sensitivity", f"{subject} is at {fine_percent(belief)}. {verdict}", tables
    )


def _entry_columns(*others: str) -> list[Column]:
    return [Column("Entry"), *(Column(title, Unit.FINE) for title in ("Value", *others))]


def _swing_row(network: Network, swing: Swing) -> Row:
    function, low, high, at_low, at_high = swing
    label = function.input.label(network)
    return Row(
        (label, function.value, low, high, at_low, at_high, function.derivative),
        label,
        " to ".join(map(fine_percent, sorted((at_low, at_high)))),
        [Bar(at_low, function.belief, DOWN), Bar(at_high, function.belief, UP)],
        f"{label} is {fine(function.value)}. As it goes from {fine(low)} to "
        f"{fine(high)}, the belief goes from {fine_percent(at_low)} to {fine_percent(at_high)}.",
        (function.node,),
        cell_to_open(network[function.node], function.step, function.cell),
    )


def _change_row(network: Network, change: Adjustment, wanted: float) -> Row:
    function, label = change.function, change.function.input.label(network)
    old, new = fine(function.value), fine(change.value)
    generated = network[function.node].definition_at(function.step).rows.origins[function.cell[:-1]]
    return Row(
        (label, function.value, change.value, change.distance),
        label,
        f"{old} → {new}",
        [Bar(change.value, function.value, UP if change.value > function.value else DOWN)],
        f"Changing {label} from {old} to {new} gives {fine_percent(wanted)}."
        + " That overrides the table's rule in this row." * bool(generated == Origin.GENERATED),
        (function.node,),
        cell_to_open(network[function.node], function.step, function.cell),
        actions=lambda: [Action("Make this change", f"Adjust {function.node}", change.apply)],
    )
