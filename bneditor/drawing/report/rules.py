"""The numbers behind a rule, as a report records them."""

import math
from collections.abc import Iterator

from bneditor.analysis.odds_ratios import odds_text, terms
from bneditor.drawing.report.markup import Block, cell, figure, headed, paragraph, table, wide_table
from bneditor.model.cpd import CPD
from bneditor.model.family_changes import Family
from bneditor.model.rules import Formula, Logistic, NoisyMax, Ranked
from bneditor.model.rules.formula.scales import counts_by_rank
from bneditor.text import shortest_text, utility_text


def input_text(value: float) -> str:
    """Write a number as it was typed, or to 8 digits if that doesn't make it look certain."""
    if not math.isfinite(value):
        return "missing" if math.isnan(value) else str(value)
    text = utility_text(value, max(8, len(f"{abs(value):.0f}") + 2))
    return shortest_text(value) if text == "1" and value < 1 - 1e-15 else text


def rule_blocks(cpd: CPD) -> list[Block]:
    """Give all that a CPD's rule is made of. One with nothing here must have its rows listed."""
    rule, family = cpd.rule, cpd.family
    blocks: list[Block]
    match rule:
        case Formula():
            blocks = [[paragraph(f"Formula: {rule.text}")]]
        case Ranked():
            spread, lean = input_text(rule.spread), input_text(rule.lean)
            pairs = zip(family, rule.weights, strict=False)
            rows = [(cell(parent.name), figure(input_text(weight))) for parent, weight in pairs]
            words = (
                f"A weighted mean of its parents, with a spread of {spread} and a lean of {lean}."
            )
            blocks = [[paragraph(words), table(("Parent", "Weight"), rows, 1)]]
        case NoisyMax():
            name = "Noisy-OR" if len(rule.leak) == 2 else "Noisy-MAX"
            words = f"{name}. Each strength is what a cause would do alone, without the leak."
            blocks = headed(paragraph(words), _strengths(rule, family))
        case Logistic():
            blocks = [[paragraph(f"Logistic. {odds_text(rule, family)}"), _terms(rule, family)]]
        case _:
            return []
    blocks[-1].append(paragraph(" ".join(_orders(cpd)), "muted"))
    return blocks


def _strengths(rule: NoisyMax, family: Family) -> list[Block]:
    causes = [
        (f"{parent.name} = {state}" + " (not yet given)" * ((axis, n) in rule.unset), effect[n])
        for axis, (parent, effect) in enumerate(zip(family, rule.effects, strict=False))
        for n, state in enumerate(parent.states)
    ]
    rows = [
        [cell(cause), *(figure(input_text(chance), chance) for chance in chances)]
        for cause, chances in [*causes, ("Leak", rule.leak)]
    ]
    return wide_table(["Cause", *family[-1].states], rows, 1)


def _terms(rule: Logistic, family: Family) -> str:
    rows = [
        [cell(term.label), figure(input_text(term.log)), figure(utility_text(term.ratio, 4))]
        + [figure("" if term.error is None else utility_text(term.error, 4))] * bool(rule.errors)
        for term in terms(rule, family)
    ]
    titles = ["Term", "Coefficient", "Odds, or their ratio"] + ["Standard error"] * bool(
        rule.errors
    )
    return table(titles, rows, 1)


def _orders(cpd: CPD) -> Iterator[str]:
    """Say what the states count as, where the table depends on that."""
    rule = cpd.rule
    assert rule is not None
    for axis, order in rule.state_orders(cpd.family).items():
        member, guess = cpd.family[axis], " (a guess)" * (axis in rule.guessed)
        if not isinstance(rule, Formula):
            yield f"{member.name}: {' < '.join(member.states[n] for n in order)}{guess}."
        elif counts_by_rank(member):
            counts = (f"{member.states[n]} = {rank}" for rank, n in enumerate(order))
            yield f"In {member.name}, {', '.join(counts)}{guess}."
