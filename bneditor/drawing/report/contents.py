"""What a report says, in blocks that a page break had better not split."""

from collections.abc import Iterator
from dataclasses import dataclass

from bneditor.analysis.courses import Figures, View
from bneditor.analysis.marginals import accuracy_text, axis_title
from bneditor.analysis.scenario_comparison import compare_scenarios
from bneditor.drawing.network_picture import network_picture
from bneditor.drawing.picture import Picture
from bneditor.drawing.report.analyses import analysis_sections
from bneditor.drawing.report.markup import (
    anchor,
    belief_cells,
    cell,
    figure,
    heading,
    paragraph,
    table,
)
from bneditor.drawing.report.nodes import node_entry, quantity_table
from bneditor.drawing.shapes import Group
from bneditor.drawing.time_plots import course_picture
from bneditor.editing.checker import check
from bneditor.editing.expectations import describe_expectation, judge_expectations
from bneditor.editing.problems import Severity
from bneditor.errors import ImpossibleEvidence, ModelError, TooLarge
from bneditor.inference.beliefs import Beliefs
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import describe_scenario, describe_step
from bneditor.model.network import Network
from bneditor.model.scenarios import Scenario
from bneditor.text import counted, utility_texts

MOST_NODES = 20_000
MOST_PROBLEMS = 200
MOST_COMPARED = 30
"""Nodes, in the table of scenarios."""
SCENARIOS_ACROSS = 6


@dataclass(frozen=True)
class Report:
    title: str
    opening: str
    picture: Picture
    sections: dict[str, list[str]]
    """Blocks of HTML, by title. The first of each has the heading."""


def report_of(model: Network | Engine, title: str = "", job: Job | None = None) -> Report:
    """The beliefs are those under the findings and interventions that the network holds."""
    engine, job = Engine.of(model), job or Job()
    network = engine.network
    if len(network) > MOST_NODES:
        raise TooLarge(f"A report can't list more than {MOST_NODES:,} nodes.")
    title = title or network.name or "Bayesian network"
    prior, now, remark = _beliefs(engine, job)
    columns = {"Prior belief": prior, "Given the findings": None if now is prior else now}
    beliefs = {words: each for words, each in columns.items() if each is not None}
    entries = []
    for done, node in enumerate(network.nodes):
        job.report("Writing the report", done, len(network))
        entries.append(node_entry(network, node, beliefs))
    bodies = {
        "Checks": [_problems(network, prior, job)],
        **dict(analysis_sections(engine, job)),
        "Expectations": list(_expectations(network, job)),
        "Scenarios": list(_scenarios(engine, job)),
        "Nodes": entries,
    }
    sections = {
        name: [heading(2, name, anchor(name)) + blocks[0], *blocks[1:]]
        for name, blocks in bodies.items()
        if blocks
    }
    job.report("Drawing the network")
    arcs = sum(len(node.parents) for node in network.nodes) + len(network.temporal_arcs)
    size = f"{counted(len(network), 'node')} and {counted(arcs, 'arc')}. {remark}"
    size = f"{size} {describe_step(network)}".strip()
    opening = heading(1, title, "top") + paragraph(network.note) + paragraph(size, "muted")
    return Report(title, opening, _picture(engine, now, job), sections)


def _picture(engine: Engine, now: Beliefs | None, job: Job) -> Picture:
    """A dynamic network has its beliefs over time below it."""
    network = engine.network
    cards = network_picture(network, now)
    if now is None or not describe_step(network):
        return cards
    plots = course_picture(
        Figures(network, View.SMOOTHED, engine.over_time(network.entered, job=job))
    )
    below = Group(plots.shapes, (cards.box.x - plots.box.x, cards.box.bottom - plots.box.y))
    return Picture.around([*cards.shapes, below], plots.background, cards.title)


def _beliefs(engine: Engine, job: Job) -> tuple[Beliefs | None, Beliefs | None, str]:
    network, prior = engine.network, None
    entered = describe_scenario(network, network.entered)
    try:
        prior = engine.query(Scenario(""), job=job)
        if not entered:
            return prior, prior, _accuracy(prior, "with no findings entered")
        now = engine.query(network.entered, job=job)
    except (ImpossibleEvidence, ModelError, TooLarge) as error:
        return prior, None, f"The picture shows no beliefs. {error}"
    return prior, now, _accuracy(now, f"given {entered}")


def _accuracy(beliefs: Beliefs, given: str) -> str:
    if beliefs.exact:
        return f"The beliefs are exact, {given}."
    return f"The beliefs are by {beliefs.method}, {given}. {accuracy_text(beliefs)}"


def _problems(network: Network, prior: Beliefs | None, job: Job) -> str:
    problems = check(network, prior, job)
    if not problems:
        return paragraph("The checker found nothing.", "success")
    errors = sum(each.severity == Severity.ERROR for each in problems)
    notes = len(problems) - errors
    counts = f"The checker found {counted(errors, 'error')} and {counted(notes, 'note')}."
    if len(problems) > MOST_PROBLEMS:
        counts += f" These are the first {MOST_PROBLEMS}."
    rows = (
        (
            cell(each.severity.capitalize(), "error" * (each.severity == Severity.ERROR)),
            cell(each.message),
        )
        for each in problems[:MOST_PROBLEMS]
    )
    return paragraph(counts) + table(("Kind", "Problem"), rows)


def _expectations(network: Network, job: Job) -> Iterator[str]:
    rows = [
        (
            cell("Met", "success") if holds else cell("Not met", "error"),
            cell(describe_expectation(expectation, network)),
            cell(detail),
        )
        for expectation, holds, detail in judge_expectations(network, job)
    ]
    if rows:
        yield table(("Verdict", "Expectation", "The model"), rows)


def _scenarios(engine: Engine, job: Job) -> Iterator[str]:
    network = engine.network
    if not network.scenarios:
        return
    described = ((each.name, describe_scenario(network, each)) for each in network.scenarios)
    yield table(
        ("Scenario", "Entered"), ((cell(n), cell(text or "Nothing")) for n, text in described)
    )
    try:
        comparison = compare_scenarios(engine, job=job)
    except (ModelError, TooLarge) as error:
        yield paragraph(f"They weren't compared. {error}", "error")
        return
    if step := describe_step(network):
        yield paragraph(step, "muted")
    for name, why in comparison.impossible.items():
        yield paragraph(f"“{name}” has no beliefs. {why}", "error")
    if len(comparison.nodes) > MOST_COMPARED:
        yield paragraph(f"These are the {MOST_COMPARED} nodes that differ most.", "muted")
    names = list(comparison.beliefs)
    compared = [network[name] for name in comparison.nodes[:MOST_COMPARED]]
    for node in (each for each in compared if each.variable.is_quantity):
        yield paragraph(axis_title(node), "muted") + quantity_table(comparison.marginals(node.name))
    for first in range(0, len(names), SCENARIOS_ACROSS):
        across = names[first : first + SCENARIOS_ACROSS]
        rows: list[tuple[str, ...]] = []
        if worth := comparison.expected_utilities:
            rough = max(
                each.lowered.utility_error for each in comparison.beliefs.values() if each.lowered
            )
            texts = (utility_texts([worth[n]], rough)[0] if n in worth else "" for n in across)
            rows.append((cell(comparison.measure.capitalize()), cell(""), *map(figure, texts)))
        for node in (each for each in compared if not each.variable.is_quantity):
            shares = [comparison.beliefs[name].vector(node.name) for name in across]
            labels = [cell(node.label), *[cell("")] * (len(node.states) - 1)]
            figures = map(belief_cells, shares)
            rows += zip(labels, map(cell, node.states), *figures, strict=True)
        if rows:
            yield table(("Node", "State", *across), rows, first_figure=2)
