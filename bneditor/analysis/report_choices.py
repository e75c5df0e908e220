"""Choosing what a report holds: its question, sections, scenarios and analyses."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from frozendict import frozendict

from bneditor.analysis import registry
from bneditor.analysis.inputs import Input, InputKind, input_named
from bneditor.analysis.options import (
    CaseTable,
    Choice,
    Effect,
    Flag,
    Names,
    Number,
    OtherFile,
    Target,
)
from bneditor.analysis.registry import ANALYSES, Analysis
from bneditor.analysis.scenario_comparison import comparable_scenarios
from bneditor.errors import ModelError
from bneditor.formats.records import UNFIT
from bneditor.model.evidence import scenario_named
from bneditor.model.learning_record import plain
from bneditor.model.network import Network
from bneditor.model.report_plan import Named, Request

KEYS = {each: name.lower() for name, each in vars(registry).items() if isinstance(each, Analysis)}
"""What files, Python and the command line call each analysis."""
SECTIONS = {
    "signatures": "Signatures",
    "picture": "The model",
    "scenarios": "Scenarios",
    **{KEYS[each]: each.title for each in ANALYSES if each.in_report},
    "expectations": "Expectations",
    "inputs": "Inputs",
    "learning": "How it was learned",
    "sources": "Sources",
    "appendix": "Appendix: large tables",
    "notes": "The checker's notes",
}
"""The titles of what can be left out. Errors, the answer and what is entered always show."""
_TEXTS = ("title", "question", "prepared_by", "checked_by")
_INPUTS = ("input", "against")


def set_report(network: Network, **choices: Any) -> Network:
    """Choose what the network's report holds. The choice is saved with it.

    `title`, `question`, `prepared_by` and `checked_by` are texts. `targets`, `scenarios` (None for
    all) and `leave_out` list names. `analyses` keeps some of `network.report.analyses`.
    """
    for key, value in choices.items():
        if key in _TEXTS:
            if not isinstance(value, str):
                raise ModelError(f"The report's {key} must be text, not {value!r:.40}.")
        elif key not in ("targets", "scenarios", "leave_out", "analyses"):
            raise ModelError(f"A report has no choice “{key}”.")
        elif value is not None or key != "scenarios":
            choices[key] = tuple(dict.fromkeys([value] if isinstance(value, str) else value or ()))
    for name in choices.get("targets", ()):
        network[name].variable.require_states()
    for name in choices.get("scenarios") or ():
        scenario_named(network, name)
    _require_among(choices.get("leave_out", ()), SECTIONS, "A report has no section")
    if not all(isinstance(each, Request) for each in choices.get("analyses", ())):
        raise ModelError("Add analyses with add_to_report.")
    return replace(network, report=replace(network.report, **choices))


def add_to_report(network: Network, analysis: str | Analysis, /, **options: Any) -> Network:
    """Add an analysis, such as "threshold" with `input="Price"`, to the network's report.

    It is run anew for each report. A `target` is a node and a state.
    """
    chosen = analysis if isinstance(analysis, Analysis) else analysis_named(analysis)
    given = {key: value for key, value in options.items() if value is not None}
    _require_fit(chosen, given)
    saved = frozendict({key: _saved(network, chosen, key, each) for key, each in given.items()})
    options_of(network, request := Request(KEYS[chosen], saved))
    return set_report(network, analyses=(*network.report.analyses, request))


def analysis_named(key: str) -> Analysis:
    by_key = {name: each for each, name in KEYS.items()}
    _require_among([key := key.replace("-", "_")], by_key, "There is no analysis")
    return by_key[key]


def options_of(network: Network, request: Request) -> dict[str, Any]:
    """Give the keywords for a saved analysis. Raises `ModelError` if they no longer fit."""
    analysis = analysis_named(request.analysis)
    _require_fit(analysis, request.options)
    options = {key: _loaded(network, key, each) for key, each in request.options.items()}
    for key, value in options.items():
        _saved(network, analysis, key, value)  # A file may have been edited.
    return options


def describe_request(network: Network, request: Request) -> str:
    """Give the title of a saved analysis, and what it is about."""

    def words(value: Any) -> str:
        if isinstance(value, Input):
            return value.label(network)
        if isinstance(value, list | tuple):
            return ("; " if isinstance(value, list) else " = ").join(map(words, value))
        return network.label_of(str(getattr(value, "name", value))).removesuffix(".0")

    title = next((a.title for a, key in KEYS.items() if key == request.analysis), request.analysis)
    try:
        options = options_of(network, request)
    except ModelError:
        return title
    is_drawn_test = title == registry.VALUE_OF_TEST.title and "sensitivity" not in options
    if is_drawn_test and "target" in options:
        # A drawn test is valued over all its readings, whichever state the request holds.
        options["target"] = options["target"][0]
    named = (
        words(value)
        if key in ("input", "target") or isinstance(value, list)
        else f"{key.replace('_', ' ')} {words(value)}"
        for key, value in options.items()
    )
    return f"{title}: {', '.join(named)}" if options else title


def _require_among(given: Iterable[str], known: Iterable[str], start: str) -> None:
    if unknown := [each for each in given if each not in known]:
        raise ModelError(f"{start} “{unknown[0]}”. There are: {', '.join(known) or 'none'}.")


def _require_fit(analysis: Analysis, given: Mapping[str, Any]) -> None:
    for option in analysis.options:
        if isinstance(option, OtherFile) or (isinstance(option, CaseTable) and option.key in given):
            raise ModelError("This needs another file, and a report has only the network.")
        if option.required and option.key not in given:
            raise ModelError(f"“{analysis.title}” needs the option “{option.key}”.")
    keys = dict.fromkeys(each.key for each in analysis.options)
    _require_among(given, keys, f"“{analysis.title}” has no option")


def _saved(network: Network, analysis: Analysis, key: str, value: Any) -> Any:
    for option in (each for each in analysis.options if each.key == key):
        match option, value:
            case Number(unit=unit), Real() if unit != "whole" or isinstance(value, Integral):
                return plain(value) if unit == "whole" else float(value)
            case Choice(values=values), _ if value in values.values():
                return value
            case (Flag(value=True), bool()) | (Effect(), str()):
                return value
            case Target(), [str(name), str(state)]:
                network[name].variable.index(state)
                return Named(name, state)
            case Number() | Choice() | Flag() | Effect() | Target(), _:
                continue
            case _, str() | Input() if key in _INPUTS:
                return _saved_input(network, input_named(network, value))
            case _, str() if key == "scenarios":
                return (Named(value, kind="scenario"),)
            case _, [*items] if key == "scenarios":
                return tuple(Named(getattr(e, "name", str(e)), kind="scenario") for e in items)
            case _, str():
                node = Named(network[value].name)
                return (node,) if isinstance(option, Names) and key != "node" else node
            case Names(), [*items]:
                return tuple(Named(network[each].name) for each in items)
    raise ModelError(f"{value!r:.40} won't do as the option “{key}” of “{analysis.title}”.")


def _saved_input(network: Network, wanted: Input) -> tuple[Any, ...]:
    """A cell is kept by its states, so that it is the same cell after a reordering."""
    kind = "node" if wanted.in_table or wanted.kind is InputKind.WEIGHT else wanted.kind.value
    family = wanted.cpd(network).family if wanted.in_table else ()
    cell = zip(family, wanted.cell, strict=False)
    states = ((Named(member.node_name, member.states[n]), member.lag) for member, n in cell)
    return wanted.kind.value, Named(wanted.name, kind=kind), wanted.step, *states


def _loaded(network: Network, key: str, value: Any) -> Any:
    if key in _INPUTS:
        return _loaded_input(network, value)
    if isinstance(value, tuple):
        return [_loaded(network, key, each) for each in value]
    if isinstance(value, Named) and value.kind == "scenario":
        offered = {each.name: each for each in comparable_scenarios(network)}
        _require_among([value.name], offered, "There is no scenario")
        return offered[value.name]
    if isinstance(value, Named):
        return (value.name, value.state) if value.state else value.name
    return value


def _loaded_input(network: Network, saved: Any) -> Input:
    with suppress(*UNFIT, AttributeError):
        kind, named, step, *states = saved
        found = Input(InputKind(kind), named.name, (), step)
        cell = {(each.name, lag): each.state for each, lag in states}
        family = found.cpd(network).family if found.in_table else ()
        found = replace(found, cell=tuple(m.index(cell.pop((m.node_name, m.lag))) for m in family))
        found.value(network)
        if not cell:
            return found
    raise ModelError("Its input is no longer in the model.")
