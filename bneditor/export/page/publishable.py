"""What of a network goes on a page. All that a page can't answer faithfully is refused here."""

from dataclasses import replace

from bneditor.drawing.layout import with_positions
from bneditor.errors import ModelError, TooLarge
from bneditor.inference.identifiability import was_learned_with_hidden_nodes
from bneditor.model.annotations import AnnotationKind
from bneditor.model.findings import Readings
from bneditor.model.network import Network
from bneditor.model.scenarios import Scenario
from bneditor.model.unrolling import unroll
from bneditor.model.variable import Range, Timing
from bneditor.text import quoted_list

MAX_NODES = 2_000


def publishable(network: Network, notes: bool) -> tuple[Network, dict[str, str]]:
    """Give the network to publish, without time, and why any scenarios are left out, by name."""
    _require_supported(network)
    if reason := _objection(network, network.entered):
        raise ModelError(f"What is entered can't be published, since {reason}.")
    left_out = {each.name: why for each in network.scenarios if (why := _objection(network, each))}
    scenarios = tuple(each for each in network.scenarios if each.name not in left_out)
    network = replace(network, scenarios=scenarios)
    if network.is_dynamic:
        network = unroll(with_positions(network))
    return network if notes else _without_notes(network), left_out


def _require_supported(network: Network) -> None:
    if not network:
        raise ModelError("There is nothing to publish: the network has no nodes.")
    steps = network.steps if network.is_dynamic else 1
    if (count := sum(steps if n.variable.repeats else 1 for n in network.nodes)) > MAX_NODES:
        over = f" over {steps:,} steps" * (steps > 1)
        raise TooLarge(f"A page holds {MAX_NODES:,} nodes, and this network has {count:,}{over}.")
    if network.risk_attitude and network.utilities:
        raise ModelError("A page can't weigh an attitude to risk. Remove it to publish.")
    forgetful = [name for name in network.decisions if not network[name].remembers]
    if forgetful and steps * len(network.decisions) > 1:
        raise ModelError(
            f"A page can't solve decisions that forget, such as {quoted_list(forgetful)}."
        )


def _objection(network: Network, scenario: Scenario) -> str:
    for name, track in scenario.tracks.items():
        if any(isinstance(finding, Readings) for finding in track):
            return f"“{name}” has readings"
        variable = network[name].variable
        numeric = any(isinstance(finding, float | Range) for finding in track)
        if numeric and network.computed and not variable.is_quantity:
            return f"“{name}” has a number, and a page knows only its intervals"
        if len(track) > network.steps:
            return f"“{name}” has a finding past the last step"
    if network.is_dynamic and scenario.steps != network.steps:
        ends = any(node.variable.timing is Timing.LAST_STEP for node in network.nodes)
        if ends or network.is_diagram:
            return f"it runs for {scenario.steps:,} steps, and the page for {network.steps:,}"
    for name, value in scenario.interventions.items():
        is_quantity = network[name].is_computed and network[name].variable.bounds
        if is_quantity or (network.computed and isinstance(value, float)):
            return f"it sets the quantity “{name}” by hand"
    if scenario.interventions and was_learned_with_hidden_nodes(network):
        forced = quoted_list(scenario.interventions)
        return f"tables learned with hidden nodes may not settle the effect of setting {forced}"
    return ""


def _without_notes(network: Network) -> Network:
    frames = tuple(each for each in network.annotations if each.kind is not AnnotationKind.NOTE)
    bare = network.replacing(replace(node, note="") for node in network.nodes if node.note)
    return replace(bare, note="", annotations=frames)
