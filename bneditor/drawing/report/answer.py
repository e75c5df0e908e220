"""How a report opens: the question, its answer, and a place to sign."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from importlib.metadata import version

from bneditor.analysis.drivers import final_quantity
from bneditor.analysis.marginals import marginal_plots
from bneditor.analysis.registry import BEST_POLICY, COST_EFFECTIVENESS
from bneditor.analysis.results import PROBABILITY, Bar, Result, Row, Table
from bneditor.drawing.report.analyses import MOST_BARS, Analyses, bar_picture, plot_picture
from bneditor.drawing.report.beliefs import (
    Cases,
    belief_text,
    known,
    percent_texts,
    quantity_table,
    states_table,
)
from bneditor.drawing.report.markup import Block, cell, figure, paragraph, table
from bneditor.formats.fields import DEFAULTS, saved_values
from bneditor.formats.records import rule_data
from bneditor.inference.beliefs import Beliefs
from bneditor.model.evidence import describe_step
from bneditor.model.graph import with_ancestors
from bneditor.model.network import Network
from bneditor.model.node import CausalRole, Node, Role
from bneditor.model.variable import Kind
from bneditor.text import utility_texts

MOST_TARGETS = 3
"""Where the user has chosen none."""
_UNHASHED = {"report", "groups", "comments", "scenarios", "expectations", "learning_record"}


def targets_of(network: Network) -> list[Node]:
    """Give the chosen nodes, or else hypotheses and outcomes, the total, or the last effects."""
    if chosen := [network[name] for name in network.report.targets if name in network]:
        return chosen
    entered = {*network.findings, *network.interventions}
    free = [node for node in network.nodes if node.kind is Kind.CHANCE and node.name not in entered]
    marked = [n for n in free if n.role is Role.HYPOTHESIS or n.causal_role is CausalRole.OUTCOME]
    if not marked and (total := final_quantity(network)) and not network.is_dynamic:
        marked = [node for node in free if node is total or total.name in node.parents]
    if not marked and not network.utilities:
        ends = [node for node in free if not network.children[node.name]] or free
        marked = sorted(ends[-200:], key=lambda n: -len(with_ancestors(network, [n.name])))
    return sorted(marked, key=lambda node: not node.variable.is_quantity)[:MOST_TARGETS]


def answer_blocks(
    network: Network, analyses: Analyses, now: Beliefs | None, cases: Cases
) -> Iterator[Block]:
    """`now` holds under what is entered, and `cases` under each scenario."""
    targets = targets_of(network)
    results = [
        r for r in map(analyses.unasked, (COST_EFFECTIVENESS, BEST_POLICY)) if isinstance(r, Result)
    ]
    sentences = [*_best_options(now), *(result.sentence for result in results)]
    sentences += [
        f"{node.label}: {belief_text(node, now)}. {describe_step(network)}".strip()
        for node in targets
        if now is not None and known(node, {"": now})
    ]
    first, *others = sentences or ["The model gives no answer."]
    yield [paragraph(first, "answer"), *map(paragraph, others)]
    if len(cases) > 1 and (rows := list(_worths(cases))):
        measure = "Certainty equivalent" if network.risk_attitude else "Expected utility"
        yield [table(("Scenario", "Best choice", measure), rows, 2)]
    for result in results[:1]:
        charts = [bar_picture(each) for each in result.tables if each.charted][:1]
        yield [plot_picture(result.plots, 200)] if result.plots else [*charts]
    for node in (each for each in targets if each.variable.is_quantity):
        if found := known(node, cases):
            marginals = {title: each.quantities[node.name] for title, each in found.items()}
            curves = plot_picture(marginal_plots(node, marginals), 180)
            yield [quantity_table([node], found), curves]
    nodes = [n for n in targets if not n.variable.is_quantity and known(n, cases) == cases]
    if cases and nodes:
        fits = sum(len(node.states) for node in nodes) <= MOST_BARS and len(cases) <= 4
        if fits:
            yield [bar_picture(_bars(nodes, cases))]
        else:
            yield from states_table(nodes, cases)


def _choices(beliefs: Beliefs) -> Iterator[tuple[str, str, bool]]:
    """Yield each open decision that sees nothing, its best option, and whether that is sure."""
    if not (beliefs.lowered and (solution := beliefs.solution) and solution.utilities):
        return
    for name, policy in solution.policies.items():
        if not policy.parents and (options := solution.options_of(name)):
            *others, top = sorted(map(solution.certain, options.values()))
            best = [o for o, worth in options.items() if math.isclose(solution.certain(worth), top)]
            if policy.family[-1].states[int(policy.choices)] not in best:
                continue  # A finding has fixed it otherwise.
            is_near = any(top - each < beliefs.lowered.utility_error for each in others)
            words = " or ".join(f"“{each}”" for each in best)
            yield solution.diagram.label_of(name), words, not (is_near or solution.is_local)


def _best_options(now: Beliefs | None) -> list[str]:
    words = [
        f"For {decision}, the best option {'is' if is_sure else 'appears to be'} {best}."
        for decision, best, is_sure in (_choices(now) if now else ())
    ]
    return [" ".join(words)] if words else []


def _worths(cases: Cases) -> Iterator[list[str]]:
    for title, beliefs in cases.items():
        if beliefs.lowered and (solution := beliefs.solution) and solution.diagram.utilities:
            (worth,) = utility_texts([solution.certainty_equivalent], beliefs.lowered.utility_error)
            best = ", ".join(f"{name}: {option}" for name, option, _ in _choices(beliefs))
            yield [cell(title), cell(best or solution.made_text or "A policy"), figure(worth)]


def _bars(nodes: list[Node], cases: Cases) -> Table:
    rows = []
    for node in nodes:
        columns = [(b.vector(node.name), percent_texts(node, b)) for b in cases.values()]
        for n, state in enumerate(node.states):
            bars = [Bar(p[n], series=s, figure=text[n]) for s, (p, text) in enumerate(columns)]
            rows.append(Row((), f"{node.label} = {state}", bars=bars))
    legend = list(cases) if len(cases) > 1 else []
    return Table("Beliefs", (), rows, legend, grouped=True, span=(0, 1), axis=PROBABILITY)


def signatures(network: Network) -> Block:
    plan, blank = network.report, "\N{NO-BREAK SPACE}"
    rows = [
        [cell(role), cell(name or blank * 44), cell(f"{blank * 64}\n{blank}"), cell(blank * 26)]
        for role, name in (("Prepared by", plan.prepared_by), ("Checked by", plan.checked_by))
    ]
    about = (
        f"Model fingerprint {fingerprint(network)}. Any change to a node, a number or a formula "
        f"changes it.\nWritten on {date.today()} by bneditor {version('bneditor')}."
    )
    return [table(("", "Name", "Signature", "Date"), rows), paragraph(about, "muted")]


def fingerprint(network: Network) -> str:
    """Give the start of a SHA-256 of the model, without its layout, findings and scenarios."""
    digest = hashlib.sha256(b"%d" % (network.steps * network.is_dynamic))
    network = replace(network, nodes=tuple(sorted(network.nodes, key=lambda node: node.name)))
    owners: list[Network | Node] = [network, *network.nodes]
    for owner in owners:
        said: list[object] = [
            [field.name, field.write(value)]
            for field, value in saved_values(owner)
            if not (field.is_layout or field.name in _UNHASHED or value == DEFAULTS[field.name])
        ]
        for cpd in owner.cpds if isinstance(owner, Node) else ():
            said += [(each.name, each.states, each.kind) for each in cpd.family]
            said.append(cpd.rule and rule_data(cpd.rule))
            if (rows := cpd.stored) is not None and cpd.kind is not Kind.DECISION:
                # The last digit of what a rule writes may differ between computers.
                own = rows.values * ~cpd.follows_rule(rows)[..., None] if cpd.rule else rows.values
                for numbers in (own, rows.filled(rows.confidence), rows.filled(rows.seen)):
                    digest.update((numbers + 0.0).astype("<f8").tobytes())
        digest.update(json.dumps(said, sort_keys=True).encode())
    return digest.digest()[:8].hex(" ", 2)
