"""What the steps say and show is true, on random networks with random findings."""

import math
import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

import bneditor
from bneditor.model.edits import drop_arc
from bneditor.teaching.notation import plain_text
from bneditor.teaching.steps import Mark
from tests.inference.enumeration import joint_weights
from tests.teaching.test_timeline_properties import networks, timelines


def steps_of(timeline, stage):
    return [timeline[number] for number in timeline.spans[stage]]


def names_in(text):
    return set(re.findall(r"\bn\d\b", text))


def loops_in(scene):
    graph = nx.Graph(link[:2] for link in scene.links if link.mark is not Mark.FAINT)
    return len(nx.cycle_basis(graph))


def is_known(network, name):
    finding = network.findings.get(name)
    return isinstance(finding, str) or name in network.interventions


@settings(max_examples=60)
@given(timelines())
def test_pearls_steps_show_a_loop_only_if_one_is_left_and_cut_all_before_messages(timeline):
    network, (first, *rest) = timeline.network, steps_of(timeline, "pearl")
    uncut = nx.Graph(
        (parent, child)
        for parent, child in network.arcs()
        if child not in network.interventions
        and not is_known(network, parent)
        and len(network[parent].states) > 1
    )
    assert ("form a loop" in first.sentence) == bool(nx.cycle_basis(uncut))
    if "form a loop" in first.sentence:
        assert nx.cycle_basis(uncut.subgraph(names_in(first.sentence.partition(".")[0])))
    assert not any(loops_in(step.scene) for step in rest)
    check_pearls_messages(network, rest)
    walked = {step.title.split()[1].rstrip(":") for step in rest if step.scene.messages}
    for step in rest:
        if "weight is 0" in step.sentence:
            assert step.title.split()[1] not in walked


@settings(max_examples=60)
@given(networks())
def test_merging_removes_a_loop_and_keeps_the_other_beliefs(network):
    before = bneditor.timeline(network)
    shown = steps_of(before, "pearl")[0]
    after = bneditor.timeline(network, merges=1)
    assert after.merged == [shown.merge] * bool(shown.merge)
    if shown.merge:
        assert loops_in(after[0].scene) < loops_in(before[0].scene)
        loop = {network.nodes[node].name for node in shown.scene.marks}
        left = (loop - set(shown.merge)) | (set(after.network) - set(network))
        assert nx.is_forest(nx.Graph(after.network.arcs()).subgraph(left))
        for name in set(network) - set(shown.merge) if not before.material.clash else ():
            assert after.belief(name, "pearl") == pytest.approx(before.belief(name))


def columns_of(table):
    """Each column of numbers, by the states that name its rows, and whether it is worked out."""
    variables = table.headings[: table.labels]
    return [
        (
            (0, at) in table.sources,
            (variables, {tuple(row[: table.labels]): float(row[at]) for row in table.rows}),
        )
        for at in range(table.labels, len(table.headings))
    ]


def check_pearls_messages(network, steps):
    """They follow from the tables that are shown, and cite only what is there."""
    for step in steps:
        if not step.scene.messages:
            continue
        sender, receiver, kind, _ = step.scene.messages[-1]
        source, target = network.nodes[sender].name, network.nodes[receiver].name
        arcs = [link[:2] for link in step.scene.links if link.mark is not Mark.FAINT]
        children = {network.nodes[b].name for a, b in arcs if a == sender} - {target}
        parents = {network.nodes[a].name for a, b in arcs if b == sender} - {target}
        assert ("its finding" in step.sentence) == (source in network.findings)
        lambdas, pis = (
            names_in(
                "".join(re.findall(rf"the {sign} from (n\d(?:(?:, | and )n\d)*)", step.sentence))
            )
            for sign in "λπ"
        )
        assert pis == parents
        assert lambdas <= children
        for child in children - lambdas:
            below = nx.descendants(nx.DiGraph(arcs), network.index[child]) | {network.index[child]}
            assert not {network.nodes[node].name for node in below} & set(network.findings)
        if any(table.note for table in step.tables):
            continue
        shown = [column for table in step.tables for column in columns_of(table)]
        *inputs, (_, (over, message)) = shown
        factors = [column for worked_out, column in inputs if not worked_out]
        variables = sorted({variable for scope, _ in factors for variable in scope})
        sums = dict.fromkeys(message, 0.0)
        for index in np.ndindex(*(len(network[name].states) for name in variables)):
            state = {v: network[v].states[i] for v, i in zip(variables, index, strict=True)}
            entries = (values[tuple(map(state.get, scope))] for scope, values in factors)
            sums[state[over[0]],] += math.prod(entries)
        total = (sum(sums.values()) or 1) if kind == "π" else 1
        assert {k: v / total for k, v in sums.items()} == pytest.approx(message, rel=5e-3)


@settings(max_examples=40)
@given(timelines())
def test_factors_are_named_by_their_scopes_and_no_variable_is_hidden(timeline):
    network = timeline.network
    for step in steps_of(timeline, "elimination"):
        for table in step.tables:
            variables = names_in(" ".join([*table.headings, *(row[0] for row in table.rows)]))
            if re.match(r"[Peτψ][₀-₉]*(\(|$)", table.title):
                variables |= names_in(table.note)
                assert names_in(re.sub(r"n\d = \w", "", table.title)) == variables
            if table.title.startswith("ψ") and "into one over" in step.sentence:
                assert names_in(step.sentence.partition("into one over")[2]) == variables
        if step.title.startswith("Multiply") and int(step.sentence.split()[1]) < 5:
            made, *named = (table.title for table in [step.tables[-1], *step.tables[:-1]])
            assert plain_text(step.formula) == f"{made} = {' · '.join(named)}"
    joint = joint_weights(network, network.findings, network.interventions)
    last = steps_of(timeline, "propagation")[-2]
    if joint.any() and "its own tree" not in last.sentence:
        assert nx.is_connected(
            nx.moral_graph(nx.DiGraph({n: network.children[n] for n in network}))
        )


@settings(max_examples=25)
@given(networks())
def test_savings_are_what_deleting_each_arc_gives(network):
    before = bneditor.Engine(network).cells
    after = {arc: bneditor.Engine(drop_arc(network, *arc)).cells for arc in network.arcs()}
    promised = {saving[:2]: saving.cells for saving in bneditor.arc_savings(network)}
    assert promised == {arc: cells for arc, cells in after.items() if cells < before}


@pytest.mark.parametrize("choices", [{}, {"order": "min-degree"}, {"first": ["either"]}])
def test_the_savings_on_show_are_those_of_the_order_on_show(choices):
    asia = bneditor.example("asia")
    for arc, cells, _ in steps_of(bneditor.timeline(asia, **choices), "tree")[-1].tables[1].rows:
        without = bneditor.timeline(drop_arc(asia, *arc.split(" → ")), **choices)
        assert int(cells) == sum(without.material.clique_cells)


def test_asia_has_28_cells_without_bronc_to_dysp():
    savings = bneditor.arc_savings(bneditor.example("asia"))
    assert {saving[:2]: saving.cells for saving in savings}["bronc", "dysp"] == 28
