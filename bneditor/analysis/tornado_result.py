"""The sensitivity to table entries, in tables and sentences."""

import math

from bneditor.analysis.parameters import ParameterSensitivity, SensitivityFunction
from bneditor.analysis.results import Bar, Column, Result, Row, Table, Unit, percent, points
from bneditor.analysis.situation import state_label
from bneditor.analysis.tuning import DEFAULT_SPREAD, Adjustment, Swing, adjustments, tornado
from bneditor.model.network import Network
from bneditor.model.rows import Origin
from bneditor.teaching.wording import listed

TITLE = "Sensitivity to table entries"


def tornado_result(
    sensitivity: ParameterSensitivity,
    spread: float | None = DEFAULT_SPREAD,
    wanted: float | None = None,
) -> Result:
    """The tornado and, given a `wanted` belief, the smallest changes that reach it."""
    network, belief = sensitivity.network, sensitivity.belief
    subject = state_label(network[sensitivity.target], sensitivity.state)
    rows = [_swing_row(network, swing) for swing in tornado(sensitivity, spread)]
    columns = [
        *map(Column, ("Entry", "Value", "Lowered to", "Raised to")),
        *(Column(title, Unit.PERCENT) for title in ("Belief if lowered", "Belief if raised")),
        Column("Derivative"),
    ]
    legend = ("Entry lowered", "Entry raised")
    tables = [Table("Entries that matter most", columns, rows, legend, baseline=belief, ready=True)]
    verdict = f"It hangs most on {rows[0].label}." if rows else "No entry that was varied moves it."
    if wanted is not None:
        changes = [_change_row(network, each, wanted) for each in adjustments(sensitivity, wanted)]
        columns = [*map(Column, ("Entry", "Value", "New value", "Change in log odds"))]
        title = f"Changes that reach {percent(wanted)}"
        tables.insert(0, Table(title, columns, changes, span=(0, 1), ready=True))
        verdict = f"No change of a single entry takes it to {percent(wanted)}."
        if changes:
            verdict = f"The smallest change that gives {percent(wanted)} is to {changes[0].label}."
        elif math.isclose(wanted, belief):
            verdict = "That is the wanted belief."
    if sensitivity.left_out:
        verdict += f" Too large to include: {listed(sensitivity.left_out)}."
    return Result(TITLE, f"{subject} is at {percent(belief)}. {verdict}", tables)


def entry_label(network: Network, function: SensitivityFunction) -> str:
    """Such as "P(Cancer = yes | Smoking = no)"."""
    members = zip(network[function.node].definition.family, function.cell, strict=True)
    *given, own = (state_label(network[each.name], each.states[state]) for each, state in members)
    return f"P({own} | {', '.join(given)})" if given else f"P({own})"


def _entry_text(value: float) -> str:
    """With three digits of its distance from 0 or 1, whichever is nearer."""
    return f"{value:.3g}" if value < 0.9 else f"{1 - float(f'{1 - value:.3g}'):.15g}"


def _swing_row(network: Network, swing: Swing) -> Row:
    function, low, high, at_low, at_high = swing
    label = entry_label(network, function)
    return Row(
        (label, function.value, low, high, at_low, at_high, function.derivative),
        label,
        points(abs(at_high - at_low)).removeprefix("+"),
        [Bar(at_low, function.belief), Bar(at_high, function.belief, 1)],
        f"{label} is {_entry_text(function.value)}. As it goes from {_entry_text(low)} to "
        f"{_entry_text(high)}, the belief goes from {percent(at_low)} to {percent(at_high)}.",
        (function.node,),
        function.cell,
    )


def _change_row(network: Network, change: Adjustment, wanted: float) -> Row:
    function, label = change.function, entry_label(network, change.function)
    old, new = _entry_text(function.value), _entry_text(change.value)
    generated = network[function.node].definition.rows.origins[function.cell[:-1]]
    return Row(
        (label, function.value, change.value, change.distance),
        label,
        f"{old} → {new}",
        [Bar(change.value, function.value, 2)],
        f"Changing {label} from {old} to {new} gives {percent(wanted)}."
        + " That overrides the table's rule in this row." * bool(generated == Origin.GENERATED),
        (function.node,),
        function.cell,
        change,
    )
