"""A node's entry in a report: what it is, its beliefs, and its table or a summary of that."""

import math
from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from bneditor.analysis.marginals import accuracy_text, marginal_plots, summary_of
from bneditor.analysis.results import number
from bneditor.drawing.colours import LIGHT
from bneditor.drawing.line_chart import line_chart
from bneditor.drawing.picture import Picture, to_svg
from bneditor.drawing.report.markup import (
    belief_cells,
    cell,
    figure,
    heading,
    link,
    paragraph,
    table,
    title_cell,
)
from bneditor.drawing.shapes import Group
from bneditor.editing.tables.numbers import short_text
from bneditor.inference.beliefs import Beliefs
from bneditor.inference.quantities.marginal import Marginal
from bneditor.model.limits import table_fits
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Origin
from bneditor.model.rules import Formula
from bneditor.model.time_edits import as_at_step, steps_text
from bneditor.model.variable import Kind
from bneditor.text import counted, listed, utility_text

MOST_ROWS, MOST_COLUMNS = 36, 12
"""A larger table is summarised. Parents count as columns."""
MOST_STATES = 100
MOST_LINKS = 40
_PLOT_WIDTH, _PLOT_HEIGHT = 330, 190


def node_anchor(network: Network, name: str) -> str:
    return f"node-{network.index[name] + 1}"


def node_entry(network: Network, node: Node, beliefs: Mapping[str, Beliefs]) -> str:
    """`beliefs` are by the titles of their rows or columns."""
    title = node.label if node.caption == node.name else f"{node.label} ({node.name})"
    known = {
        words: belief_cells(each.vector(node.name))
        for words, each in beliefs.items()
        if node.name in each and node.name not in each.withheld and not node.variable.is_quantity
    }
    parts = [
        heading(3, title, node_anchor(network, node.name)),
        paragraph(node.note),
        _relatives(network, node),
    ]
    for cpd in node.cpds:
        at_step, (*parents, states) = as_at_step(node, cpd.lag), cpd.shape
        whole = math.prod(parents) <= MOST_ROWS and len(parents) + states <= MOST_COLUMNS
        steps = [f"The table for {steps_text(node, cpd.lag)}."] * bool(node.later)
        beside = known if cpd is node.definition_at(network.shown_step) else {}
        parts.append(paragraph(" ".join([*steps, *_facts(at_step)]), "muted"))
        if whole and node.kind is not Kind.DECISION and not cpd.is_computed:
            parts.append(_table(at_step, beside))
        elif beside or not cpd.is_computed:
            parts.append(_summary(at_step, beside))
    found = {words: each.quantities.get(node.name) for words, each in beliefs.items()}
    if marginals := {words: each for words, each in found.items() if each is not None}:
        parts.append(quantity_table(marginals) + _curves(node, marginals))
    return "\n".join(part for part in parts if part)


def quantity_table(marginals: Mapping[str, Marginal]) -> str:
    """A line of figures for each of a quantity's marginals, by their titles."""
    lines = []
    for words, marginal in marginals.items():
        known = summary_of(marginal)
        values = known.mean, known.sd, *(known.percentiles[each] for each in (5, 50, 95))
        figures = [figure(known.text(value, 4)) for value in values]
        lines.append([cell(words), cell(accuracy_text(marginal)), *figures])
    return table(["", "Accuracy", "Mean", "SD", "5%", "Median", "95%"], lines, first_figure=2)


def _curves(node: Node, marginals: Mapping[str, Marginal]) -> str:
    shapes = [
        Group(
            tuple(line_chart(plot, _PLOT_WIDTH, _PLOT_HEIGHT, LIGHT).shapes),
            (index * _PLOT_WIDTH, 0),
        )
        for index, plot in enumerate(marginal_plots(node, marginals))
    ]
    return to_svg(Picture.around(shapes, LIGHT.surface, f"The distribution of {node.label}"))


def _relatives(network: Network, node: Node) -> str:
    lists = []
    for title, names in (("Parents", node.parents), ("Children", network.children[node.name])):
        links = [link(network[n].label, node_anchor(network, n)) for n in names[:MOST_LINKS]]
        links += [f"and {len(names) - MOST_LINKS:,} more"] * (len(names) > MOST_LINKS)
        lists += [f"{title}: {', '.join(links)}."] * bool(links)
    return f'<p class="muted">{" ".join(lists)}</p>' if lists else ""


def _facts(node: Node) -> Iterator[str]:
    rule, stored = node.cpd.rule, node.cpd.stored
    if node.kind is Kind.DECISION:
        yield "A decision. Its beliefs say how often the best policy takes each option."
        if not node.remembers:
            yield "It sees only its parents."
    elif node.kind is Kind.UTILITY:
        yield f"A utility, with the weight {node.weight:g}."
        if node.criterion:
            yield f"It counts towards {node.criterion}."
    if node.role:
        yield f"Role: {node.role}."
    if node.variable.is_quantity:
        yield f"A quantity, in {node.unit}." if node.unit else "A quantity."
    elif bounds := node.variable.bounds:
        yield f"Numeric, from {bounds[0]:g} to {bounds[-1]:g}."
    for title, cost in (("observing", node.observing_cost), ("repair", node.repair_cost)):
        if cost is not None:
            yield f"Cost of {title}: {cost:g}."
    if node.faults:
        yield f"At fault when {listed(node.faults)}."
    if rule is not None:
        yield f"Formula: {rule.text}" if isinstance(rule, Formula) else f"Rule: {rule.kind}."
        if stored is not None and (kept := np.count_nonzero(stored.origins > Origin.GENERATED)):
            yield f"Overridden in {counted(int(kept), 'row')}."
    if stored is not None and stored.sparse.any():
        yield f"Learning had little or no data for {counted(int(stored.sparse.sum()), 'row')}."


def _table(node: Node, beliefs: Mapping[str, list[str]]) -> str:
    """The beliefs go at its foot."""
    rows, parents = node.cpd.rows, node.cpd.family[:-1]
    values = rows.values.reshape(-1, len(node.states)).tolist()
    lines = [
        [*map(cell, given or ["Table"]), *(_entry(node, value) for value in row)]
        for given, row in zip(product(*(each.states for each in parents)), values, strict=True)
    ]
    titles = [*(node.parents or [""]), *node.states]
    if rows.confidence is not None:
        titles.append("Cases' worth")
        for line, cases in zip(lines, rows.confidence.ravel().tolist(), strict=True):
            line.append(figure("" if math.isnan(cases) else number(cases)))
    lines += [[title_cell(words, len(parents)), *cells] for words, cells in beliefs.items()]
    return table(titles, lines, first_figure=max(len(parents), 1))


def _entry(node: Node, value: float, shaded: bool = True) -> str:
    if node.kind is Kind.UTILITY and math.isfinite(value):
        return figure(utility_text(value))
    return figure(short_text(value), value if shaded else 0)


def _summary(node: Node, beliefs: Mapping[str, list[str]]) -> str:
    """A line for each state."""
    columns = {"State": [cell(state) for state in node.states], **beliefs}
    count, more = math.prod(node.cpd.shape[:-1]), len(node.states) - MOST_STATES
    if node.kind is Kind.DECISION or node.cpd.is_computed:
        count = 0
    elif table_fits(node.cpd.shape):
        rows = node.table.reshape(count, -1)
        ends = {"Lowest in the table": np.fmin.reduce(rows), "Highest": np.fmax.reduce(rows)}
        for title, values in ({"Table": rows[0]} if count == 1 else ends).items():
            columns[title] = [_entry(node, value, shaded=False) for value in values.tolist()]
    lines = list(zip(*columns.values(), strict=True))[:MOST_STATES]
    remarks = [f"And {counted(more, 'more state')}."] * (more > 0)
    if count > 1:
        size = f"{counted(count, 'row')} of {counted(len(node.states), 'state')}"
        remarks.append(f"Its table has {size}: too large to list.")
    return table(list(columns), lines, first_figure=1) + paragraph(" ".join(remarks), "muted")
