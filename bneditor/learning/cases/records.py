"""Writes how cases were read into a network's `LearningRecord`, and reads later cases by it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
from frozendict import frozendict

from bneditor.arrays import Floats
from bneditor.formats.cases.table import Cases
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.column_spec import ColumnProfile, ColumnSpec
from bneditor.model.learning_record import (
    ColumnRecord,
    LearningRecord,
    Options,
    SearchRecord,
    plain,
)
from bneditor.model.network import Network

_MOST_SPELLINGS = 200
_OF_ONE_RUN = ("network", "arcs", "job", "watch")


def record_in(network: Network, choices: Choices) -> LearningRecord:
    """Return the network's record, or an empty one if the choices turn it off."""
    return network.learning_record if choices.remembered else LearningRecord()


def predictor_search(record: LearningRecord) -> SearchRecord | None:
    """Return the record of the arcs, if they were learned as a predictor's."""
    search = record.search
    return search if search and search.options.get("method") == "predictor" else None


def recalled(table: Cases, network: Network, choices: Choices, nodes: dict[str, str]) -> Choices:
    """Fill in the choices from the network's record. `nodes` has each column's node."""
    record = record_in(network, choices)
    states, missing_in = dict(choices.states), dict(choices.missing_in)
    for name, node in nodes.items():
        if node in network and node in record.columns and table[name].declared is None:
            column, known = record.columns[node], {None, *network[node].states}
            if kept := {text: state for text, state in column.states.items() if state in known}:
                states[name] = {**kept, **states.get(name, {})}
            if marks := [m for m in column.missing if m not in choices.states.get(name, ())]:
                missing_in.setdefault(name, marks)
    is_raw = all(column.declared is None for column in table.columns)
    spare = set(table.names) - set(nodes) - set(choices.columns_named())
    return replace(
        choices,
        missing=choices.marks_with(record.missing),
        missing_in=missing_in,
        states=states,
        where=record.where if choices.where is None and is_raw else choices.where,
        counts=choices.counts or (record.counts if record.counts in spare else None),
        leave_out=[*choices.leave_out, *(name for name in record.leave_out if name in spare)],
    )


def column_record(meaning: ColumnSpec, survey: ColumnProfile, choices: Choices) -> ColumnRecord:
    """Record a column that was read as a variable."""
    name, variable, lookup = meaning.column.name, meaning.variable, meaning.lookup
    assert variable is not None and lookup is not None
    states: dict[str, str | None] = {}
    span: tuple[float, ...] = ()
    if variable.bounds is not None:
        if len(numbers := _numbers_used(meaning, survey)):
            span = float(numbers.min()), float(numbers.max())
    elif len(lookup) <= _MOST_SPELLINGS:
        # Other spellings would no longer match once their state is renamed.
        pairs = zip(meaning.column.values, lookup.tolist(), strict=True)
        meant = {text: variable.states[state] for text, state in pairs if state >= 0}
        states = {text: state for text, state in meant.items() if text != state}
    states |= choices.states.get(name, {})
    return ColumnRecord(name, tuple(choices.missing_in.get(name, ())), frozendict(states), span)


def range_notice(meaning: ColumnSpec, survey: ColumnProfile, span: tuple[float, ...]) -> list[str]:
    """Report numbers past `span` by over half its width, or negative where none was."""
    low, high = span
    margin, numbers = (high - low) / 2, _numbers_used(meaning, survey)
    least = max(low - margin, 0) if low >= 0 else low - margin
    far = numbers[(numbers < least) | (numbers > high + margin)]
    if not len(far):
        return []
    furthest = far[np.abs(far - (low + margin)).argmax()]
    return [
        f"“{meaning.column.name}” has values such as {furthest:g}, far outside the {low:g} to "
        f"{high:g} that were learned from. Check its unit, and its marks for missing values."
    ]


def remember(network: Network, record: LearningRecord | None, update: bool = False) -> Network:
    """Add `record` to the network's own. With `update`, the spans of numbers only grow."""
    if record is None:
        return network
    old = network.learning_record
    columns = dict(old.columns)
    for name, column in record.columns.items():
        if update and name in columns and (ends := columns[name].span + column.span):
            column = replace(column, span=(min(ends), max(ends)))
        if name in network:
            columns[name] = column
    chosen = {key: value for key, value in vars(record).items() if value is not None}
    unused = dict.fromkeys(name for name in old.leave_out + record.leave_out if name not in columns)
    chosen |= {"columns": frozendict(columns), "leave_out": tuple(unused)}
    chosen["choices"] = record.choices if record.columns else old.choices
    return replace(network, learning_record=replace(old, **chosen))


def option_defaults(function: Callable[..., object]) -> dict[str, Any]:
    """Give the arguments of a function or a dataclass that a recipe holds, with their defaults."""
    parameters = signature(function).parameters.values()
    return {
        p.name: p.default
        for p in parameters
        if p.default is not p.empty and p.name not in _OF_ONE_RUN
    }


def given_options(function: Callable[..., object], arguments: Mapping[str, Any]) -> Options:
    """Give those of its `arguments` that differ from their defaults, as plain data."""
    given = (
        (key, plain(arguments[key]), usual) for key, usual in option_defaults(function).items()
    )
    return frozendict({key: value for key, value, usual in given if value not in (usual, (), {})})


def with_recipe(network: Network, **steps: Any) -> Network:
    """Set the fields of the network's record that say how its arcs and tables were learned."""
    return replace(network, learning_record=replace(network.learning_record, **steps))


def _numbers_used(meaning: ColumnSpec, survey: ColumnProfile) -> Floats:
    assert meaning.lookup is not None
    numbers: Floats = survey.numbers[(meaning.lookup >= 0) & (survey.tally > 0)]
    return numbers[~np.isnan(numbers)]
