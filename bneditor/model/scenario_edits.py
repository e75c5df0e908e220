"""Edits to the scenarios that a network holds."""

from dataclasses import replace

from bneditor.errors import ModelError
from bneditor.model.findings import describe_finding
from bneditor.model.network import Network
from bneditor.model.scenarios import Scenario


def scenario_named(network: Network, name: str) -> Scenario:
    for scenario in network.scenarios:
        if scenario.name == name:
            return scenario
    known = ", ".join(f"“{scenario.name}”" for scenario in network.scenarios[:12])
    others = f"There are {known}." if known else "The network has none."
    raise ModelError(f"There is no scenario named “{name}”. {others}")


def describe_scenario(network: Network, scenario: Scenario) -> str:
    """Such as "Cough = yes, do(Smoking = no)". Empty if it enters nothing."""
    words = [describe_finding(network[n].variable, each) for n, each in scenario.findings.items()]
    if scenario.series.tracks:
        tracks = scenario.series.joined(scenario.findings)
        counts = {name: len(track) - track.count(None) for name, track in tracks.items()}
        words = [f"{name} at {n:,} step{'s' * (n > 1)}" for name, n in counts.items()]
    elif scenario.series.shown:
        words = [f"{word} at step {scenario.series.shown:,}" for word in words]
    words += [f"do({name} = {state})" for name, state in scenario.interventions.items()]
    return ", ".join(words)


def save_scenario(network: Network, name: str) -> Network:
    """Keep the findings and interventions that are entered, under a new name."""
    scenario = replace(network.entered, name=_free_name(network, name))
    return replace(network, scenarios=(*network.scenarios, scenario))


def update_scenario(network: Network, name: str) -> Network:
    """Make a scenario hold what is entered now."""
    return _replacing(network, name, replace(network.entered, name=name))


def rename_scenario(network: Network, name: str, new_name: str) -> Network:
    scenario = scenario_named(network, name)
    if new_name.strip() == name:
        return network
    return _replacing(network, name, replace(scenario, name=_free_name(network, new_name)))


def remove_scenario(network: Network, name: str) -> Network:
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
