"""A report's record of what went into the model."""

from collections.abc import Iterator, Mapping
from typing import Any

from bneditor.drawing.report.markup import Block, cell, figure, heading, paragraph, table
from bneditor.drawing.report.nodes import Entries
from bneditor.drawing.report.rules import input_text
from bneditor.formats.fields import changed_fields
from bneditor.formats.learning_records import learning_data
from bneditor.job import Job
from bneditor.model.group import Group, is_within
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.submodels import image_in, instances_of, own_links, template_order

_RECORD_TITLES = {
    "columns": "Columns of the cases",
    "search": "The search for arcs",
    "tables": "Learning the tables",
    "missing": "Marks for a gap",
    "leave_out": "Columns left out",
    "where": "Rows used",
}


def input_blocks(network: Network, entries: Entries, job: Job) -> Iterator[Block]:
    """Record the model's own settings, then each node. An instance has only what it overrides."""
    steps = f"It runs over {network.steps:,} steps. " * network.is_dynamic
    risk = f"Decisions are made with {network.risk_attitude}. " * bool(network.risk_attitude)
    shown = f" Beliefs are those of step {network.shown_step:,}." * network.is_dynamic
    shown += " Beliefs hold under the best policy." * bool(network.decisions)
    yield [paragraph(f"{steps}{risk}Inputs are as they were given, to eight digits.{shown}")]
    if network.constants:
        rows = [
            (cell(name), cell(network.distributions.get(name, "none")), figure(input_text(value)))
            for name, value in network.constants.items()
        ]
        yield [
            heading(3, "Constants", "constants"),
            table(("Name", "Distribution", "Value"), rows, 2),
        ]
    if network.criteria or any(each.name for each in network.used_criteria):
        criteria = [
            (
                cell(each.title),
                cell("more" if each.more_is_better else "less"),
                *(figure(input_text(value)) for value in (each.worth, each.discount)),
            )
            for each in dict.fromkeys((*network.used_criteria, *network.criteria))
        ]
        titles = "Criterion", "Better", "Worth of a unit", "Discount rate per step"
        yield [heading(3, "Criteria", "criteria"), table(titles, criteria, 2)]
    remarks: dict[str, str] = {}
    for number, template in enumerate(template_order(network)):
        lines = [_instance(network, each, remarks) for each in instances_of(network, template)]
        yield [
            heading(3, f"The template “{template}”", f"template-{number + 1}"),
            paragraph("Its nodes are recorded once. Each instance follows them, but as listed."),
            table(("Instance", "Its inputs", "What it overrides"), lines),
        ]
    for done, node in enumerate(network.nodes):
        job.report("Recording the inputs", done, len(network))
        if remarks.get(node.name) != "":
            yield from entries.entry(node, remarks.get(node.name, ""))


def _instance(network: Network, instance: Group, remarks: dict[str, str]) -> list[str]:
    """Give an instance's row. Each of its nodes gets a remark, empty if it only follows."""
    overrides = []
    for original, own in own_links(network, instance):
        words = _differences(network, instance, original, own)
        remarks[own.name] = f"It differs from {original.label} in its {words}." * bool(words)
        overrides += [f"{own.caption} ({words})"] * bool(words)
    inputs = (
        f"{network[name].caption} from {network[own].label}"
        for name, own in instance.links.items()
        if not is_within(network[own].group, instance.path)
    )
    return [cell(instance.path), cell("\n".join(inputs)), cell("\n".join(overrides) or "Nothing")]


def _differences(network: Network, instance: Group, original: Node, own: Node) -> str:
    words = ["table or rule"] * (own.cpds != image_in(network, instance, original))
    skipped = {"title", "group", "comments", "had_no_column", *["sources"] * (not own.sources)}
    fields = changed_fields(original, own)
    return ", ".join(words + [f.word for f in fields if not (f.is_layout or f.name in skipped)])


def learning_blocks(network: Network) -> Iterator[Block]:
    """Give all that the network remembers of its learning."""
    for key, value in learning_data(network.learning_record).items():
        title = _RECORD_TITLES.get(key, key.capitalize())
        if isinstance(value, Mapping) and value:
            rows = [(cell(name), cell(_words(each))) for name, each in value.items()]
            titles = ("Node", "Read from") if key == "columns" else ("Setting", "Value")
            yield [paragraph(title, "caption"), table(titles, rows)]
        else:
            yield [paragraph(f"{title}: {_words(value) or 'the defaults'}.")]


def _words(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {_words(each)}" for key, each in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(
            f"({_words(e)})" if isinstance(e, list | tuple) else _words(e) for e in value
        )
    return (
        "none" if value is None else input_text(value) if isinstance(value, float) else str(value)
    )
