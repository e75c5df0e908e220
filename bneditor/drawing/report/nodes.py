"""Each node's entry in a report: what it is, its rule, its rows and their sources."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bneditor.drawing.report.beliefs import Cases, belief_text, known
from bneditor.drawing.report.markup import (
    MOST_COLUMNS,
    Block,
    cell,
    figure,
    headed,
    heading,
    link,
    paragraph,
    wide_table,
)
from bneditor.drawing.report.rules import input_text, rule_blocks
from bneditor.formats.fields import DEFAULTS, saved_values
from bneditor.model.cpd import CPD
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Origin
from bneditor.model.sources import row_given
from bneditor.model.time_edits import steps_text
from bneditor.model.variable import Kind
from bneditor.text import counted

MOST_ROWS = 20
"""A longer table goes in the appendix, as does one that is wider than the page."""
MOST_CELLS = 250_000
"""In the whole appendix."""
_SAID_ELSEWHERE = {"kind", "title", "note", "group", "sources", "comments", "weight"}
_ORIGINS = {
    Origin.UNTOUCHED: "not filled in",
    Origin.GENERATED: "by the rule",
    Origin.KEPT: "kept from before an edit",
    Origin.LEARNED: "learned",
    Origin.TYPED: "typed",
}


class Entries:
    """Writes nodes' entries, and collects the sources that they cite and their large tables."""

    def __init__(self, network: Network, cases: Cases) -> None:
        self._network, self._cases, self._room = network, cases, MOST_CELLS
        self._left_out = network.report.leave_out
        self.sources: dict[str, int] = {}
        """The number of each."""
        self.appendix: list[Block] = []

    def entry(self, node: Node, remark: str = "") -> list[Block]:
        title = node.full_label
        facts = " ".join([*filter(None, [remark]), *_facts(node), *self._citations(node)])
        start = (
            heading(3, title, self._anchor(node)) + paragraph(node.note) + paragraph(facts, "muted")
        )
        blocks = headed(start, [block for cpd in node.cpds for block in self._cpd(node, cpd)])
        for words, beliefs in known(node, self._cases).items() if node.kind is Kind.CHANCE else ():
            blocks[-1].append(paragraph(f"{words}: {belief_text(node, beliefs)}.", "muted"))
        return blocks

    def _anchor(self, node: Node) -> str:
        return f"node-{self._network.index[node.name] + 1}"

    def _cite(self, text: str) -> str:
        if "sources" in self._left_out:
            return ""
        return f"[{self.sources.setdefault(text, len(self.sources) + 1)}]"

    def _citations(self, node: Node) -> Iterator[str]:
        for (state, parent, given, _), text in node.cited.items():
            if not given and (number := self._cite(text)):
                about = f" of “{state}”" if state else f" of the arc from {parent}" * bool(parent)
                yield f"Source{about}: {number}."

    def _cpd(self, node: Node, cpd: CPD) -> list[Block]:
        if node.kind is Kind.DECISION:
            sees = ", ".join(member.name for member in cpd.family[:-1])
            blocks: list[Block] = [[paragraph(f"Known when it is made: {sees}." * bool(sees))]]
        else:
            blocks = rule_blocks(cpd)
            blocks += self._rows(node, cpd, only_own=bool(blocks))
        steps = f"For {steps_text(node, cpd.lag)}" * bool(node.later)
        return headed(paragraph(steps, "caption"), blocks)

    def _rows(self, node: Node, cpd: CPD, only_own: bool) -> list[Block]:
        """Under a rule, only the rows that add something to it are inputs."""
        count = math.prod(cpd.shape[:-1])
        chosen: Sequence[int] = range(count)
        if only_own:
            if not cpd.has_table or not (cpd.stored or any(each.given for each in node.cited)):
                return []
            rows = cpd.rows
            own = ~cpd.follows_rule(rows) | ~np.isnan(rows.filled(rows.confidence))
            for index, _ in _cited_rows(node, cpd):
                own[index] = True
            chosen = np.flatnonzero(own).tolist()
        if not chosen:
            return []
        lead = paragraph("Rows with their own numbers, confidence or source:" * only_own)
        width = len(cpd.family) - 1 + cpd.shape[-1]
        if len(chosen) <= MOST_ROWS and (width <= MOST_COLUMNS or len(chosen) == 1):
            return headed(lead, self._table(node, cpd, chosen))
        size = f"Its table of {counted(len(chosen), 'row')} and {counted(cpd.shape[-1], 'column')}"
        if "appendix" in self._left_out or len(chosen) * width > self._room:
            why = "is left out" if "appendix" in self._left_out else "is too large to list"
            return [[lead, paragraph(f"{size} {why}. It is in the model's file.", "error")]]
        self._room -= len(chosen) * width
        steps = f", {steps_text(node, cpd.lag)}" * bool(node.later)
        anchor = f"{self._anchor(node)}-table-{cpd.lag}"
        start = heading(3, node.label + steps, anchor) + lead
        self.appendix += headed(start, self._table(node, cpd, chosen))
        return [[lead, f"<p>{size} is in {link('the appendix', anchor)}.</p>"]]

    def _table(self, node: Node, cpd: CPD, chosen: Sequence[int]) -> list[Block]:
        rows, parents = cpd.rows, self._network.parent_headings(replace(node, cpd=cpd, later=()))
        values, is_chance = rows.values.reshape(-1, cpd.shape[-1]), node.kind is Kind.CHANCE
        origins = [_ORIGINS[Origin(each)] for each in rows.origins.ravel()[chosen].tolist()]
        if cpd.rule is not None:
            origins = [each.replace("typed", "overridden") for each in origins]
        counts = {"Confidence, in cases": rows.confidence, "Cases seen": rows.seen}
        extras = {
            title: ["" if math.isnan(n) else f"{n:,.6g}" for n in each.ravel()[chosen].tolist()]
            for title, each in counts.items()
            if each is not None
        }
        extras["Origin"] = origins if set(origins) != {"typed"} else []
        marks = np.full(cpd.shape[:-1], "", object)
        for index, text in _cited_rows(node, cpd):
            marks[index] += self._cite(text)
        extras["Source"] = marks.ravel()[chosen].tolist()
        extras = {title: texts for title, texts in extras.items() if any(texts)}
        lines = [
            [
                *map(cell, reversed(row_given(cpd, row).values())),
                *(figure(input_text(value), value * is_chance) for value in values[row].tolist()),
                *(figure(texts[line]) for texts in extras.values()),
            ]
            for line, row in enumerate(chosen)
        ]
        return wide_table([*parents, *node.states, *extras], lines, len(parents))


def _cited_rows(node: Node, cpd: CPD) -> Iterator[tuple[tuple[int | slice, ...], str]]:
    for subject, text in node.cited.items():
        if subject.given and subject.step == cpd.lag:
            given = [(each, subject.given.get(each.name)) for each in cpd.family[:-1]]
            yield tuple(each.index(state) if state else slice(None) for each, state in given), text


def _facts(node: Node) -> Iterator[str]:
    """A saved field that has no words of its own here is still recorded, by its name."""
    if node.kind is Kind.DECISION:
        yield f"A decision, among {', '.join(node.states)}."
    elif node.kind is Kind.UTILITY:
        yield f"A utility, with the weight {input_text(node.weight)}."
    elif node.is_computed and not node.variable.is_quantity:
        yield f"States: {', '.join(node.states)}."
    for field, value in saved_values(node):
        if field.is_layout or field.name in _SAID_ELSEWHERE or value == DEFAULTS[field.name]:
            continue
        if field.name == "remembers":
            yield "It sees only its parents."
        elif field.name != "bounds" or not node.variable.is_quantity:
            items = value if isinstance(value, tuple) else [value]
            texts = (input_text(e) if isinstance(e, float) else str(e) for e in items)
            word = (field.word or field.plural).capitalize()
            yield f"{word}: {'yes' if value is True else '; '.join(texts)}."
    if any(cpd.rule and cpd.rule.is_example for cpd in node.cpds):
        yield "Its rule is only an example, not yet filled in."
    if any(cpd.rule and cpd.rule.is_fitted for cpd in node.cpds):
        yield "Its rule was fitted to cases."
