"""Beliefs in a report, each marked with ≈ unless it is exact."""

import math
from collections.abc import Mapping, Sequence

from bneditor.analysis.marginals import accuracy_text, axis_title, summary_of, with_unit
from bneditor.drawing.report.markup import Block, cell, figure, paragraph, table, wide_table
from bneditor.inference.beliefs import Beliefs
from bneditor.inference.quantities.marginal import Marginal
from bneditor.model.node import Node
from bneditor.text import PERCENT, listed

Cases = Mapping[str, Beliefs]
"""Beliefs by the titles of their rows or columns."""
_MOST_STATES_SAID = 8


def known(node: Node, cases: Cases) -> Cases:
    """Keep the cases that have a belief in the node."""
    name = node.name
    return {title: b for title, b in cases.items() if name in b and name not in b.withheld}


def percent_texts(node: Node, beliefs: Beliefs) -> list[str]:
    error = beliefs.error_of(node.name) if beliefs.settled else math.inf
    texts = PERCENT.texts(beliefs.vector(node.name), error)
    if beliefs.exact or "100%" in texts:
        return texts
    return ["≈" * (text[0] not in "≈<>") + text for text in texts]


def quantity_text(marginal: Marginal, value: float) -> str:
    text = summary_of(marginal).text(value, 4)
    return "≈" * bool(marginal.error and math.isfinite(value) and text[0] != "≈") + text


def belief_text(node: Node, beliefs: Beliefs) -> str:
    """Such as "yes 30.0%, no 70.0%", or a quantity's mean and percentiles."""
    if not node.variable.is_quantity:
        pairs = zip(node.states, percent_texts(node, beliefs), strict=True)
        if len(node.states) > _MOST_STATES_SAID:
            ranked = sorted(zip(beliefs.vector(node.name), pairs, strict=True), reverse=True)
            return listed((" ".join(pair) for _, pair in ranked), _MOST_STATES_SAID)
        return ", ".join(map(" ".join, pairs))
    summary = summary_of(marginal := beliefs.quantities[node.name])
    mean, low, median, high = (
        "≈" * text.startswith("≈") + with_unit(text.removeprefix("≈"), node.unit)
        for value in (summary.mean, *(summary.percentiles[each] for each in (5, 50, 95)))
        for text in [quantity_text(marginal, value)]
    )
    spread = f"mean {mean}, median {median}, 5th percentile {low}, 95th percentile {high}"
    return mean if summary.is_certain else spread


def quantity_table(nodes: Sequence[Node], cases: Cases) -> str:
    """Give a line of figures for each quantity in each case, and the accuracy of the worst."""
    lines, marginals = [], []
    for node in nodes:
        for index, (title, beliefs) in enumerate(cases.items()):
            summary = summary_of(marginal := beliefs.quantities[node.name])
            values = summary.mean, summary.sd, *(summary.percentiles[n] for n in (5, 50, 95))
            figures = [figure(quantity_text(marginal, value)) for value in values]
            lines.append([cell(axis_title(node), "muted" * (index > 0)), cell(title), *figures])
            marginals.append(marginal)
    worst = max(marginals, key=lambda each: (not each.settled, each.error))
    titles = "Quantity", "Scenario", "Mean", "SD", "5%", "Median", "95%"
    accuracy = "The least accurate line: " * (len(lines) > 1 and worst.error > 0)
    return table(titles, lines, 2) + paragraph(accuracy + accuracy_text(worst), "muted")


def states_table(nodes: Sequence[Node], cases: Cases) -> list[Block]:
    """Give a line for each state of each node, and a column for each case."""
    rows: list[Sequence[str]] = []
    for node in nodes:
        labels = [cell(node.label), *[cell(node.label, "muted")] * (len(node.states) - 1)]
        columns = (map(figure, percent_texts(node, b), b.vector(node.name)) for b in cases.values())
        rows += zip(labels, map(cell, node.states), *columns, strict=True)
    return wide_table(["Node", "State", *cases], rows, 2) if rows else []
