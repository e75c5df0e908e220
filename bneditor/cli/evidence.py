"""The options that give findings and interventions."""

import argparse
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from bneditor.cli.numbers import not_negative
from bneditor.errors import ModelError, UnknownNode
from bneditor.model.evidence import (
    describe_step,
    retract,
    scenario_named,
    scenario_of,
    set_steps,
    show_step,
    step_named,
)
from bneditor.model.findings import Finding, checked_finding, checked_intervention
from bneditor.model.network import Network
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import Variable


def add_evidence_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("evidence (each option may be repeated)")
    for flags, key, shape, meaning in (
        (
            ("-e", "--evidence"),
            "found",
            "NAME=STATE",
            "a finding; for a numeric node also 5, '> 5', '5 to 10' or 'readings 4.1 3.9'",
        ),
        (("--not",), "ruled_out", "NAME=STATE", "rule a state out"),
        (("--likelihood",), "likelihoods", "NAME=0.8,0.3", "a likelihood for each state"),
        (("--do",), "forced", "NAME=STATE", "an intervention"),
    ):
        group.add_argument(
            *flags,
            dest=key,
            metavar=shape,
            help=meaning,
            action="append",
            default=[],
            type=pair_text,
        )
    group.add_argument(
        "--scenario", metavar="NAME", help="start from this saved scenario (only one)"
    )
    over_time = parser.add_argument_group(
        'in a dynamic network, where "Rain [3]" names a node at a step'
    )
    over_time.add_argument(
        "--at-step", metavar="N", type=not_negative, help="the step that other names mean"
    )
    over_time.add_argument("--steps", metavar="N", type=not_negative, help="how many steps in all")


def with_evidence(network: Network, arguments: argparse.Namespace) -> Network:
    """With what the options enter, in place of what the file held."""
    saved = _scenario(network, arguments)
    network = network.entering(saved) if arguments.scenario else retract(network)
    if (arguments.at_step, arguments.steps) != (None, None) and not describe_step(network):
        raise ModelError("--at-step and --steps are for a dynamic network. This has no time.")
    if arguments.steps is not None:
        network = set_steps(network, arguments.steps)
    if arguments.at_step is not None:
        network = show_step(network, arguments.at_step)
    given = scenario_of(network, _findings(network, arguments), _interventions(network, arguments))
    tracks, forced = (
        network.entered.tracks | given.tracks,
        saved.interventions | given.interventions,
    )
    return network.entering(replace(given, tracks=tracks, interventions=forced))


def with_added_evidence(saved: Network, arguments: argparse.Namespace) -> Network:
    """Without a scenario, the file's own findings stay on the nodes that no option names."""
    given = with_evidence(saved, arguments).entered
    if both := sorted(given.tracks.keys() & given.interventions.keys()):
        raise ModelError(f"“{both[0]}” is given both a finding and an intervention.")
    if arguments.scenario:
        return saved.entering(given)
    findings = {
        name: {step: finding for step, finding in enumerate(track) if finding is not None}
        for name, track in given.tracks.items()
    }
    kept = set_steps(saved, given.steps).entered.without(given.interventions).changed(findings)
    forced = kept.interventions | given.interventions
    return saved.entering(replace(kept, interventions=forced, shown_step=given.shown_step))


def _scenario(network: Network, arguments: argparse.Namespace) -> Scenario:
    """The other options overrule it, node by node."""
    if arguments.scenario is None:
        return Scenario("")
    named = (*_findings(network, arguments), *_interventions(network, arguments))
    overruled = {step_named(network, name)[0] for name in named}
    return scenario_named(network, arguments.scenario).without(overruled)


def _findings(network: Network, arguments: argparse.Namespace) -> dict[str, Finding]:
    findings: dict[str, Finding] = {}
    for variable, text in split_pairs(network, arguments.found):
        _put(findings, variable, _state_or_number(variable, text))
    for variable, text in split_pairs(network, arguments.likelihoods):
        _put(findings, variable, tuple(re.split(r"\s*[,:]\s*", text)))
    for variable, text in split_pairs(network, arguments.ruled_out):
        weights = findings.get(variable.name, (1.0,) * len(variable.states))
        if not isinstance(weights, tuple):
            raise ModelError(f"“{variable.name}” is given both -e and --not. Choose one.")
        gone = variable.index(text)
        findings[variable.name] = (*weights[:gone], 0.0, *weights[gone + 1 :])
    return findings


def _interventions(network: Network, arguments: argparse.Namespace) -> dict[str, str | float]:
    forced: dict[str, str | float] = {}
    for variable, text in split_pairs(network, arguments.forced):
        given = checked_intervention(variable, _state_or_number(variable, text))
        if forced.setdefault(variable.name, given) != given:
            raise ModelError(f"“{variable.name}” is given two different interventions.")
    return forced


def pair_text(text: str) -> str:
    """Also take "Cost > 5" and "Cost >= 5" for "Cost=> 5"."""
    if compared := re.fullmatch(r"([^=<>]+)([<>]=?\s*[-+.\d]+(?:[eE][-+]?\d+)?)", text):
        return f"{compared[1].strip()}={compared[2]}"
    if "=" not in text:
        raise argparse.ArgumentTypeError(f"“{text}” needs an = after the node's name")
    return text


def split_pairs(network: Network, pairs: list[str]) -> Iterator[tuple[Variable, str]]:
    """Names and states may hold an = themselves, so the split falls after a known name."""
    for pair in pairs:
        splits = [(pair[: sign.start()], pair[sign.end() :]) for sign in re.finditer("=", pair)]
        splits += [(name.strip(), value.strip()) for name, value in splits]
        known = [(variable, value) for name, value in splits if (variable := _named(network, name))]
        if not known:
            raise UnknownNode(splits[0][0].strip())
        yield next((split for split in known if split[1] in split[0].states), known[0])


def _named(network: Network, name: str) -> Variable | None:
    with suppress(UnknownNode):
        return replace(network[step_named(network, name)[0]].sample_space, name=name)
    return None


def _state_or_number(variable: Variable, text: str) -> str | float:
    if variable.bounds is None or text in variable.states:
        return text
    try:
        return float(text)
    except ValueError:
        return text


def _put(findings: dict[str, Finding], variable: Variable, given: object) -> None:
    finding = checked_finding(variable, given)
    if findings.setdefault(variable.name, finding) != finding:
        raise ModelError(f"“{variable.name}” is given two different findings.")
