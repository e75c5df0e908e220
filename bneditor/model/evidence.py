"""Edits to the evidence that a network holds: findings at any step, interventions and scenarios.

A node has findings or an intervention, never both.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence, Sized
from dataclasses import replace
from types import NoneType
from typing import cast

from frozendict import frozendict

from bneditor.errors import ModelError, TooLarge
from bneditor.model.findings import (
    Finding,
    Interventions,
    Readings,
    checked_finding,
    checked_intervention,
)
from bneditor.model.network import Network
from bneditor.model.scenarios import Scenario, Track
from bneditor.model.variable import Range, Variable

MAX_STEPS = 1_000_000

Given = str | float | Sequence[float] | Range | Readings | None
"""A finding as a caller may give it, or None for none."""

TemporalEvidence = Mapping[str, Sequence[Given] | Mapping[int, Given]]
"""For some nodes, a finding or None for each step from 0 on, or findings by step."""


Question = Mapping[str, Given | Sequence[Given] | Mapping[int, Given]] | Scenario | None
"""Evidence as the engine takes it. `scenario_of` says how it is read."""


def set_finding(network: Network, name: str, finding: Given) -> Network:
    """Enter a state, likelihoods, a number, a `Range` or `Readings`, at the step on show."""
    checked = checked_finding(network[name].sample_space, finding)
    return network.entering(network.entered.changed({name: {network.step_of(name): checked}}))


def rule_out(network: Network, name: str, state: str) -> Network:
    """Rule a state out, besides any that already are. If it already is, allow it again."""
    variable = network[name].variable
    current = network.findings.get(name)
    weights = list(current) if isinstance(current, tuple) else [1.0] * len(variable.states)
    index = variable.index(state)
    weights[index] = 0.0 if weights[index] else max(weights) or 1.0
    if all(weight == 1 for weight in weights):
        return retract(network, [name])
    return set_finding(network, name, weights)


def intervene(network: Network, name: str, state: str | float) -> Network:
    """Set a node to a state or number at every step, whatever its parents: Pearl's (2000) do."""
    state = checked_intervention(network[name].sample_space, state)
    left = network.entered.without([name])
    return network.entering(replace(left, interventions=left.interventions.set(name, state)))


def retract(network: Network, names: Iterable[str] | None = None) -> Network:
    """Take back the findings and interventions on some nodes, or on all.

    In a dynamic network, some nodes' go only at the step on show. All go at every step.
    """
    if names is None:
        return network.entering(network.entered.without(network))
    listed = [name for name in ([names] if isinstance(names, str) else names) if name in network]
    return network.entering(
        network.entered.changed({n: {network.step_of(n): None} for n in listed})
    )


def forget(network: Network, names: Collection[str]) -> Network:
    """Retract some nodes' findings and interventions, in the scenarios too."""
    scenarios = tuple(scenario.without(names) for scenario in network.scenarios)
    return replace(network, entered=network.entered.without(names), scenarios=scenarios)


def scenario_of(
    network: Network,
    evidence: Question = None,
    do: Interventions | None = None,
) -> Scenario:
    """Check a caller's evidence and interventions, and give them the network's steps.

    A finding is at the step on show, unless its key is such as "Rain [3]". A node may instead have
    `{step: finding}`, or a list of states and None from step 0 on.
    """
    if isinstance(evidence, Scenario):
        given = evidence
    else:
        changes: dict[str, dict[int, Finding | None]] = {}
        for name, found in (evidence or {}).items():
            own, step = step_named(network, name)
            variable = network[own].sample_space
            is_series = variable.is_quantity and variable.repeats and isinstance(found, list)
            if network.is_dynamic and (is_series or _is_temporal(found)):
                track = _checked_track(variable, cast(Sequence[Given], found))
                changes.setdefault(own, {}).update(enumerate(track))
            else:
                changes.setdefault(own, {})[step] = checked_finding(variable, found)
        given = Scenario().changed(changes)
    forced = {n: checked_intervention(network[n].sample_space, to) for n, to in (do or {}).items()}
    steps = max([network.steps, *map(len, given.tracks.values())])
    if not forced and (steps, network.shown_step) == (given.steps, given.shown_step):
        return given
    interventions = given.interventions | forced
    return Scenario(given.name, given.tracks, interventions, steps, network.shown_step)


def split_name(name: str) -> tuple[str, int | None]:
    """Split a name such as "Rain [3]" into the node's and the step."""
    at = re.fullmatch(r"(.*) \[(\d{1,9})\]", name, re.DOTALL)
    return (at[1], int(at[2])) if at else (name, None)


def step_named(network: Network, name: str) -> tuple[str, int]:
    """Give the node and the step of "Rain [3]". A node's own name means the step on show."""
    own, step = (name, None) if name in network else split_name(name)
    if step is not None and own in network and network.is_dynamic and network[own].variable.repeats:
        require_step(step, network.steps)
        return own, step
    return name, network.step_of(name)


def _is_temporal(given: object) -> bool:
    if isinstance(given, list | tuple) and not isinstance(given, Track):
        return any(isinstance(each, str | NoneType | list | tuple) for each in given)
    return isinstance(given, Track) or (isinstance(given, Mapping) and str not in map(type, given))


# Findings over time


def findings_over_time(network: Network | Scenario) -> frozendict[str, Track]:
    """Give each node's findings from step 0 on, with None at the steps that have none."""
    return (network.entered if isinstance(network, Network) else network).tracks


def set_steps(network: Network, steps: int) -> Network:
    """Set how many steps a dynamic network runs. Findings past the last are retracted."""
    tracks = {name: Track.of(track[:steps]) for name, track in network.entered.tracks.items()}
    shown = min(network.shown_step, checked_steps(steps) - 1)
    return network.entering(Scenario("", tracks, network.interventions, steps, shown))


def show_step(network: Network, step: int) -> Network:
    """Make `step` the one that the cards show, and that `network.findings` are about."""
    require_step(step, network.steps)
    if step == network.shown_step:
        return network
    return network.entering(replace(network.entered, shown_step=step))


def set_sequence(network: Network, evidence: TemporalEvidence, steps: int | None = None) -> Network:
    """Replace the findings at all steps. By default the steps grow to hold them."""
    tracks = checked_tracks(network, evidence)
    grown = max(network.steps, steps_in(evidence))
    left = network.entered.without([name for name in tracks if tracks[name]])
    return set_steps(network.entering(replace(left, tracks=frozendict(tracks))), steps or grown)


def set_finding_at(
    network: Network, name: str, step: int | Iterable[int], finding: Given
) -> Network:
    """Enter a finding at one step or several. None retracts."""
    steps = [step] if isinstance(step, int) else step
    return change_findings(network, {name: dict[int, Given].fromkeys(steps, finding)})


def change_findings(network: Network, changes: Mapping[str, Mapping[int, Given]]) -> Network:
    """Set or retract some findings, and keep the rest. The steps grow to hold them."""
    checked = {}
    for name, track in checked_tracks(network, changes).items():
        steps = changes[name] if network[name].variable.repeats else [0]
        if track or name not in network.interventions:
            checked[name] = {step: track.at(step) for step in steps}
    reach = max(network.steps, steps_in(changes))
    return network.entering(replace(network.entered.changed(checked), steps=reach))


def checked_tracks(network: Network, evidence: TemporalEvidence) -> dict[str, Track]:
    """Raise `ModelError` unless each finding fits its node."""
    return {name: _checked_track(network[name].sample_space, evidence[name]) for name in evidence}


def steps_in(evidence: TemporalEvidence) -> int:
    """Count the steps that the evidence speaks of, even if it says None of the last."""
    lengths = [
        len(each)
        for each in evidence.values()
        if isinstance(each, Sized) and not isinstance(each, str)
    ]
    keyed = [step + 1 for each in evidence.values() if isinstance(each, Mapping) for step in each]
    return max(lengths + keyed, default=0)


def checked_steps(steps: int) -> int:
    if steps < 1:
        raise ModelError("There must be at least one step.")
    if steps > MAX_STEPS:
        raise TooLarge(f"There can't be more than {MAX_STEPS:,} steps.")
    return steps


def require_step(step: int, steps: int) -> None:
    if not 0 <= step < steps:
        raise ModelError(f"The steps run from 0 to {steps - 1:,}, not to {step:,}.")


def describe_step(network: Network) -> str:
    """Say what the beliefs on show are about. It is empty for a network without time."""
    step, last = network.shown_step, network.steps - 1
    about = f"Step {step:,} of 0 to {last:,}, given the findings at all steps."
    return about if network.is_dynamic else ""


def _checked_track(variable: Variable, given: Sequence[Given] | Mapping[int, Given]) -> Track:
    variable.require_states()
    once = not variable.repeats
    if isinstance(given, Mapping):
        if not all(isinstance(step, int) and step >= 0 for step in given):
            raise ModelError(f"The steps of “{variable.name}” must be whole numbers, from 0 on.")
        given = list(map(given.get, range(checked_steps(max(given, default=0) + 1))))
    elif isinstance(given, str) or not isinstance(given, Iterable):
        if not once:
            raise ModelError(
                f"Give “{variable.name}” a list with a finding, or None, for each step."
            )
        given = [given]
    checked_steps(len(given) or 1)
    if set(map(type, given)) <= {str, NoneType} and set(given) <= {None, *variable.states}:
        findings = cast(Sequence[Finding | None], given)  # Far quicker, for long sequences.
    else:
        findings = [None if each is None else checked_finding(variable, each) for each in given]
    if once and len(findings := list(set(findings) - {None})) > 1:
        raise ModelError(f"“{variable.name}” exists only once, so it can have only one finding.")
    return Track.of(findings)


# Scenarios


def scenario_named(network: Network, name: str) -> Scenario:
    for scenario in network.scenarios:
        if scenario.name == name:
            return scenario
    known = ", ".join(f"“{scenario.name}”" for scenario in network.scenarios[:12])
    others = f"There are {known}." if known else "The network has none."
    raise ModelError(f"There is no scenario named “{name}”. {others}")


def save_scenario(network: Network, name: str) -> Network:
    """Keep the findings and interventions that are entered, under a new name."""
    scenario = replace(network.entered, name=_free_name(network, name))
    return replace(network, scenarios=(*network.scenarios, scenario))


def update_scenario(network: Network, name: str) -> Network:
    """Make a scenario hold what is entered now."""
    return _replacing(network, name, replace(network.entered, name=name))


def rename_scenario(network: Network, name: str, new_name: str) -> Network:
    """Give a scenario a name that no other has."""
    scenario = scenario_named(network, name)
    if new_name.strip() == name:
        return network
    new_name = _free_name(network, new_name)
    network = replace(network, report=network.report.renaming("scenario", name, new_name))
    return _replacing(network, name, replace(scenario, name=new_name))


def remove_scenario(network: Network, name: str) -> Network:
    """Delete a scenario. What is entered stays."""
    gone = scenario_named(network, name)
    return replace(network, scenarios=tuple(each for each in network.scenarios if each is not gone))


def enter_scenario(network: Network, name: str) -> Network:
    """Enter a scenario's findings and interventions, in place of all others."""
    return network.entering(scenario_named(network, name))


def _replacing(network: Network, name: str, scenario: Scenario) -> Network:
    old = scenario_named(network, name)
    scenarios = tuple(scenario if each is old else each for each in network.scenarios)
    return replace(network, scenarios=scenarios)


def _free_name(network: Network, wanted: str) -> str:
    name = wanted.strip()
    if not name:
        raise ModelError("A scenario needs a name.")
    if any(scenario.name == name for scenario in network.scenarios):
        raise ModelError(f"There is already a scenario named “{name}”.")
    return name
