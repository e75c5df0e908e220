"""What a report says, and in which order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from bneditor.analysis.courses import Figures, View
from bneditor.analysis.marginals import accuracy_text
from bneditor.analysis.report_choices import SECTIONS
from bneditor.analysis.scenario_comparison import compare_scenarios
from bneditor.drawing.network_picture import network_picture
from bneditor.drawing.report.analyses import REFUSALS, Analyses
from bneditor.drawing.report.answer import answer_blocks, signatures
from bneditor.drawing.report.beliefs import Cases, quantity_table, states_table
from bneditor.drawing.report.inputs import input_blocks, learning_blocks
from bneditor.drawing.report.markup import Block, anchor, cell, headed, heading, paragraph, table
from bneditor.drawing.report.nodes import Entries
from bneditor.drawing.report.rules import input_text
from bneditor.drawing.time_plots import course_picture
from bneditor.editing.checker import check
from bneditor.editing.expectations import describe_expectation, judge_expectations
from bneditor.editing.problems import Problem, Severity
from bneditor.errors import TooLarge
from bneditor.inference.beliefs import Beliefs
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import describe_step
from bneditor.model.findings import Readings, describe_finding
from bneditor.model.network import Network
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import made_unique, unused_name
from bneditor.text import counted

MOST_NODES = 20_000
MOST_PROBLEMS = 200
_LONGEST_GIVEN = 400
MOST_COMPARED = 30
"""Nodes, in the table of scenarios."""


@dataclass(frozen=True)
class Report:
    title: str
    opening: str
    sections: dict[str, list[Block]]
    """By title. The first block of each has the heading."""


def report_of(model: Network | Engine, title: str = "", job: Job | None = None) -> Report:
    """Write up a model as `network.report` chooses, under the findings that it holds."""
    engine, job = Engine.of(model), job or Job()
    network, plan = engine.network, engine.network.report
    if len(network) > MOST_NODES:
        raise TooLarge(f"A report can't list more than {MOST_NODES:,} nodes.")
    title = title or plan.title or network.name or "Bayesian network"
    prior, now, remark = _beliefs(engine, job)
    columns = {"Prior belief": prior, "Given the findings": None if now is prior else now}
    entries = Entries(network, {words: b for words, b in columns.items() if b is not None})
    problems, analyses = check(network, prior, job), Analyses(engine, job, now.error if now else 0)
    errors = [each for each in problems if each.severity == Severity.ERROR]
    cases, scenarios = _scenarios(engine, now, job)
    first, *answer = answer_blocks(network, analyses, now, cases)
    first = [paragraph(plan.question, "question"), *first, paragraph(remark, "muted")]

    def section(key: str, blocks: Iterable[Block]) -> tuple[str, list[Block]]:
        return SECTIONS[key], [] if key in plan.leave_out else list(blocks)

    # The inputs come before the sources and the appendix, which writing them collects.
    bodies = [
        ("Errors", _problems(errors, "error") if errors else []),
        ("The question and the answer" if plan.question else "The answer", [first, *answer]),
        section("signatures", [signatures(network)]),
        section("picture", _pictures(engine, now, job)),
        *analyses.sections(),
        (SECTIONS["scenarios"], scenarios),
        section("expectations", _expectations(network, job)),
        section("inputs", input_blocks(network, entries, job)),
        section("learning", learning_blocks(network)),
        section("sources", ([paragraph(f"[{n}] {text}")] for text, n in entries.sources.items())),
        section("appendix", entries.appendix),
        section("notes", _problems([p for p in problems if p.severity != Severity.ERROR], "note")),
    ]
    names = made_unique([name for name, _ in bodies])
    sections = {
        name: headed(heading(2, name, anchor(name)), blocks)
        for name, (_, blocks) in zip(names, bodies, strict=True)
        if blocks
    }
    left_out = "; ".join(SECTIONS[key] for key in plan.leave_out if key in SECTIONS)
    left_out = f"Left out by its author: {left_out}." * bool(left_out)
    return Report(title, heading(1, title, "top") + paragraph(left_out, "muted"), sections)


def _pictures(engine: Engine, now: Beliefs | None, job: Job) -> Iterator[Block]:
    """A dynamic network has its beliefs over time too."""
    job.report("Drawing the network")
    network = engine.network
    arcs = sum(len(node.parents) for node in network.nodes) + len(network.temporal_arcs)
    size = f"{counted(len(network), 'node')} and {counted(arcs, 'arc')}."
    yield [paragraph(network.note), paragraph(size, "muted"), network_picture(network, now)]
    if now is not None and describe_step(network):
        course = engine.over_time(network.entered, job=job)
        yield [course_picture(Figures(network, View.SMOOTHED, course))]


def _beliefs(engine: Engine, job: Job) -> tuple[Beliefs | None, Beliefs | None, str]:
    """Give the prior, the beliefs under what is entered, and a word on what they rest on."""
    network, prior = engine.network, None
    entered = _entered_text(network, network.entered)
    if len(entered) > _LONGEST_GIVEN:
        entered = "the findings that are listed under Scenarios"
    given = f"Given {entered}." if entered else "No findings are entered."
    try:
        now = prior = engine.query(
            Scenario("", steps=network.steps, shown_step=network.shown_step), job=job
        )
        now = engine.query(network.entered, job=job) if entered else now
    except REFUSALS as error:
        return prior, None, f"{given} {error}"
    how = f"Figures marked ≈ are approximate, by {now.method}. {accuracy_text(now)}"
    return (
        prior,
        now,
        f"{given} {'The beliefs are exact.' if now.exact else how}",
    )


def _entered_text(network: Network, scenario: Scenario) -> str:
    """Unlike a summary in the window, it has every finding at every step."""
    words = [
        (
            f"{name} read as {', '.join(map(input_text, finding.values))}"
            if isinstance(finding, Readings)
            else f"{name} = {input_text(finding)}"
            if isinstance(finding, float)
            else describe_finding(network[name].variable, finding)
        )
        + f" at step {step:,}" * (network.is_dynamic and network[name].variable.repeats)
        for name, track in scenario.tracks.items()
        for step, finding in enumerate(track)
        if finding is not None
    ]
    return "; ".join([*words, *(f"do({n} = {to})" for n, to in scenario.interventions.items())])


def _problems(problems: Sequence[Problem], kind: str) -> list[Block]:
    if not problems:
        return [[paragraph("The checker has no notes.", "success")]]
    look, found = "error" * (kind == "error"), f"The checker found {counted(len(problems), kind)}."
    found += f" These are the first {MOST_PROBLEMS}." * (len(problems) > MOST_PROBLEMS)
    rows = ([cell(each.message, look)] for each in problems[:MOST_PROBLEMS])
    return [[paragraph(found), table([kind.capitalize()], rows)]]


def _expectations(network: Network, job: Job) -> Iterator[Block]:
    rows = [
        (
            cell("Met", "success") if holds else cell("Not met", "error"),
            cell(describe_expectation(expectation, network)),
            cell(detail),
        )
        for expectation, holds, detail in judge_expectations(network, job)
    ]
    if rows:
        yield [table(("Verdict", "Expectation", "The model"), rows)]


def _scenarios(engine: Engine, now: Beliefs | None, job: Job) -> tuple[Cases, list[Block]]:
    """Give the beliefs under what is entered and each chosen scenario, and the section on them."""
    network, wanted = engine.network, engine.network.report.scenarios
    chosen = [each for each in network.scenarios if wanted is None or each.name in wanted]
    own = "Nothing entered" if network.entered.is_empty else "As entered"
    alone = {} if now is None else {own: now}
    if not chosen or "scenarios" in network.report.leave_out:
        entered = _entered_text(network, network.entered)
        return alone, [[paragraph(f"{own}: {entered}.")]] if len(entered) > _LONGEST_GIVEN else []
    if not any(each.says_the_same_as(network.entered) for each in chosen):
        chosen.insert(0, replace(network.entered, name=unused_name(own, [s.name for s in chosen])))
    described = [(cell(s.name), cell(_entered_text(network, s) or "Nothing")) for s in chosen]
    first: Block = [table(("Scenario", "Entered"), described)]
    try:
        comparison = compare_scenarios(engine, chosen, job=job)
    except REFUSALS as error:
        return alone, [[*first, paragraph(f"They weren't compared. {error}", "error")]]
    first.append(paragraph(describe_step(network), "muted"))
    for name, why in comparison.impossible.items():
        first.append(paragraph(f"“{name}” has no beliefs. {why}", "error"))
    if len(comparison.nodes) > MOST_COMPARED:
        first.append(paragraph(f"These are the {MOST_COMPARED} nodes that differ most.", "muted"))
    cases, nodes = comparison.beliefs, [network[n] for n in comparison.nodes[:MOST_COMPARED]]
    blocks = [first]
    if quantities := [node for node in nodes if node.variable.is_quantity]:
        blocks.append([quantity_table(quantities, cases)])
    others = states_table([node for node in nodes if not node.variable.is_quantity], cases)
    return cases, [*blocks, *others]
