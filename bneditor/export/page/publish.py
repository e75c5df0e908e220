"""A network as a page that anyone can click: its cards, or a form of inputs and outputs."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from bneditor.drawing import cards
from bneditor.drawing.arrangement import View, arrange
from bneditor.drawing.colours import LIGHT
from bneditor.drawing.layout import with_positions
from bneditor.drawing.network_picture import arranged_picture
from bneditor.drawing.text import elide
from bneditor.errors import ModelError
from bneditor.export.page.cards import diagram_svg, field_html
from bneditor.export.page.model import page_model
from bneditor.export.page.publishable import publishable
from bneditor.export.page.quantities import quantity_model
from bneditor.export.page.shell import Shell, escaped, html_path, viewer
from bneditor.formats.storage import write_atomically
from bneditor.job import Job
from bneditor.model.criteria import PART
from bneditor.model.evidence import step_named
from bneditor.model.findings import likelihoods, observed_state
from bneditor.model.network import Network
from bneditor.model.node import Display, Node
from bneditor.model.scenarios import Scenario
from bneditor.model.unrolling import name_at
from bneditor.model.utility_formulas import flattened
from bneditor.model.variable import Kind
from bneditor.text import quoted_list

_SCRIPTS = "plan.js", "inference.js", "view.js", "figures.js", "quantities.js", "page.js"


def save_page(
    network: Network,
    path: str | os.PathLike[str],
    title: str = "",
    *,
    notes: bool = False,
    inputs: Iterable[str] | None = None,
    outputs: Iterable[str] | None = None,
    job: Job | None = None,
) -> list[str]:
    """Write a network as one interactive HTML file, which holds its tables and fetches nothing.

    It opens with the network's findings. Notes stay out unless `notes` is true. With `inputs` or
    `outputs` it is a form of those nodes alone. Returns a sentence for each scenario that is left
    out. Raises `ModelError` or `TooLarge` for what a page can't answer as the engine does.
    """
    path, job = html_path(path), job or Job()
    title = title or network.name or path.stem
    is_form = inputs is not None or outputs is not None
    form = (_at_all_steps(network, inputs), _at_all_steps(network, outputs)) if is_form else None
    original, (network, left_out) = network, publishable(network, notes)
    if form:
        left_out |= _require_fitting_form(network, *form)
    diagram = flattened(network) if network.joins_utilities else network
    model = (quantity_model if diagram.computed else page_model)(diagram, job)
    # The script's nodes are the model's variables, and then its utilities.
    nodes = sorted(diagram.nodes, key=lambda node: node.kind is Kind.UTILITY)
    numbers = {node.name: number for number, node in enumerate(nodes)}
    shown = {*form[0], *form[1]} if form else set(network)
    scenarios = [each for each in network.scenarios if each.name not in left_out]
    data = {
        "model": model,
        "nodes": [_node_data(original, diagram, n) if n.name in shown else None for n in nodes],
        "inputs": [
            numbers[n] for n in (form[0] if form else network) if n not in network.utilities
        ],
        "entered": _findings(network, network.entered, numbers),
        "scenarios": [_findings(network, each, numbers) for each in scenarios],
    }
    job.report("Drawing")
    shell = Shell()
    main = _form(network, numbers, *form) if form else _diagram(network, numbers, shell)
    body = f'{_header(title, network.note, scenarios, is_form)}<main id="main">{main}</main>'
    body += '<p id="accuracy"></p>' * bool(diagram.computed)
    page = shell.html(title, f'{body}<p id="alert" role="alert"></p>', data, _SCRIPTS)
    job.check()
    write_atomically(path, page.encode())
    return [f"The scenario “{name}” is left out, since {why}." for name, why in left_out.items()]


def _at_all_steps(network: Network, names: Iterable[str] | None) -> list[str]:
    listed = dict.fromkeys([names] if isinstance(names, str) else names or ())
    repeating = {name for name in listed if network[name].variable.repeats and network.is_dynamic}
    steps = range(network.steps)
    return [c for n in listed for c in ([name_at(n, s) for s in steps] if n in repeating else [n])]


def _require_fitting_form(
    network: Network, inputs: list[str], outputs: list[str]
) -> dict[str, str]:
    """Raise unless the form can be shown. Returns why scenarios don't fit it, by name."""
    if not inputs or not outputs:
        raise ModelError("A form needs at least one input and one output.")
    for name in inputs:
        if not network[name].variable.is_quantity:
            network[name].variable.require_states()

    def unseen(scenario: Scenario) -> str:
        entered = (*scenario.tracks, *scenario.interventions)
        return quoted_list(name for name in entered if name not in inputs)

    if names := unseen(network.entered):
        raise ModelError(f"The form would hide what is entered at {names}. Retract it, or add it.")
    unfit = ((each.name, unseen(each)) for each in network.scenarios)
    return {name: f"the form has no input for {names}" for name, names in unfit if names}


def _findings(network: Network, scenario: Scenario, numbers: Mapping[str, int]) -> list[Any]:
    listed: list[Any] = []
    for name, finding in (scenario.findings | scenario.interventions).items():
        variable = network[name].variable
        if variable.is_quantity:
            listed.append([numbers[name], {"text": str(finding)}])  # The script weighs it.
            continue
        state, weights = observed_state(variable, finding), likelihoods(variable, finding)
        forced = name in scenario.interventions
        own = {"weights": weights, "state": -1 if state is None else state, "forced": forced}
        listed.append([numbers[name], own])
    return listed


def _node_data(original: Network, diagram: Network, node: Node) -> dict[str, Any]:
    data: dict[str, Any] = {"name": node.name, "label": node.label, "states": node.states}
    if node.kind is Kind.UTILITY:
        # Unrolling has put the discount into the weight.
        weight = original[step_named(original, node.name)[0]].weight
        return data | {"states": [""], "caption": _utility_caption(diagram, node, weight)}
    room = min(cards.face_size(node)[0], 192) - 2 * cards.PADDING - 5
    room -= cards.figure_width(node.variable) + (cards.PIE + 14) * (node.display is Display.PIE)
    data["shortened"] = [elide(state, room, cards.TEXT_SIZE, True) for state in node.states]
    if (bounds := node.variable.bounds) and not node.is_computed:
        data["bounds"] = [repr(float(each)).replace("inf", "Infinity") for each in bounds]
    return data


def _utility_caption(diagram: Network, node: Node, weight: float) -> dict[str, Any]:
    """The words under a utility's figure, as on the canvas, around the sum of some utilities."""
    criterion, words = diagram.criterion(node.criterion), [f"× {weight:g}"] * (weight != 1)
    peers = [k for k, n in enumerate(diagram.utilities) if diagram[n].criterion == node.criterion]
    is_apart = bool(diagram.used_criteria[1:]) or criterion.factor != 1
    if criterion == PART or not peers[1:]:
        words = ["a part"] if criterion == PART else words + [criterion.title] * is_apart
        return {"before": " · ".join(words) or "expected", "summed": [], "after": ""}
    before = " · ".join([*words, f"{criterion.label} " if is_apart else "total "])
    return {"before": before, "summed": peers, "after": " in all" * is_apart}


def _header(title: str, note: str, scenarios: list[Scenario], is_form: bool) -> str:
    options = "".join(f"<option>{escaped(each.name)}</option>" for each in scenarios)
    about = f'<details><summary>About</summary><p class="note">{escaped(note)}</p></details>'
    return (
        f'<header><h1>{escaped(title)}</h1><nav><select id="scenario" aria-label="Scenario"'
        f"{' hidden' * (not scenarios)}><option hidden>Scenario…</option>{options}</select>"
        '<button id="clear">Retract all</button>'
        f'<button id="as-list" aria-pressed="false"{" hidden" * is_form}>List</button></nav>'
        f'{about * bool(note)}<div id="entered"><p id="status" role="status"></p>'
        '<span id="findings"></span></div></header>'
    )


def _diagram(network: Network, numbers: Mapping[str, int], shell: Shell) -> str:
    network = with_positions(network)
    # A policy is the script's to find, so a decision has no table to show.
    bare = network.entering(Scenario()).replacing(
        replace(network[name], looks=replace(network[name].looks, shows_table=False))
        for name in network.decisions
    )
    shown = arrange(bare, {node.id: cards.card_box(node) for node in bare.nodes}, View())
    box = arranged_picture(bare, shown, None, LIGHT, None).box
    svg = shell.themed(partial(diagram_svg, bare, shown, numbers))
    in_order = sorted(network.nodes, key=lambda node: (node.group, cards.card_box(node)[1::-1]))
    fields = "\n".join(field_html(node, numbers[node.name]) for node in in_order)
    close = '<button id="close" aria-label="Close">×</button>'
    return f'{viewer(svg, box, "Network")}<aside id="list" hidden>{close}{fields}</aside>'


def _form(
    network: Network, numbers: Mapping[str, int], inputs: list[str], outputs: list[str]
) -> str:
    def column(heading: str, names: list[str]) -> str:
        fields = (field_html(network[name], numbers[name], names is inputs) for name in names)
        return f'<div id="{heading.lower()}"><h2>{heading}</h2>{"".join(fields)}</div>'

    return f'<div id="form">{column("Inputs", inputs)}{column("Outputs", outputs)}</div>'
