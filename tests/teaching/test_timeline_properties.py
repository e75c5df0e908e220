"""Whatever the order: a chordal graph, maximal cliques, the running intersection, the beliefs."""

import math
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bneditor
from bneditor.job import Job
from bneditor.teaching.choices import ORDERS, SCHEMES
from bneditor.teaching.questions import EdgeQuestion
from bneditor.teaching.steps import MultipleChoice, Stage
from tests.inference.enumeration import joint_weights

METHODS = ("propagation", "pearl", "elimination")


@st.composite
def networks(draw):
    """With zeros, one-state nodes, separate parts, and findings of every kind."""
    chance = np.random.default_rng(draw(st.integers(0, 2**32)))
    network = bneditor.Network()
    for number in range(draw(st.integers(1, 8))):
        parents = chance.permutation(list(network))[: chance.integers(4)].tolist()
        states = list("abc"[: chance.choice([1, 2, 3], p=[0.1, 0.6, 0.3])])
        shape = [*(len(network[parent].states) for parent in parents), len(states)]
        table = chance.random(shape) * (chance.random(shape) > 0.2)
        table[..., 0] += table.sum(axis=-1) == 0
        table /= table.sum(axis=-1, keepdims=True)
        network = bneditor.add_node(network, f"n{number}", states, parents, table)
    for name, node in network.items():
        match chance.integers(9):
            case 0 | 1:
                network = bneditor.set_finding(network, name, str(chance.choice(node.states)))
            case 2:
                network = bneditor.set_finding(network, name, chance.random(len(node.states)) * 3)
            case 3:
                network = bneditor.intervene(network, name, str(chance.choice(node.states)))
    return network


@st.composite
def timelines(draw):
    network = draw(networks())
    names = st.sampled_from(list(network))
    return bneditor.timeline(
        network,
        order=draw(st.sampled_from(ORDERS)),
        first=draw(st.lists(names, unique=True)),
        root=draw(st.lists(names, max_size=1)),
        cutset=draw(st.lists(names, max_size=1)),
        query=draw(names),
        scheme=draw(st.sampled_from(list(SCHEMES))),
    )


def graph_of(timeline, stage, count):
    graph = nx.empty_graph(count)
    graph.add_edges_from(link[:2] for link in timeline[timeline.summary(stage)].scene.links)
    return graph


@settings(max_examples=120)
@given(timelines())
def test_every_order_gives_a_junction_tree_and_every_method_the_engines_beliefs(timeline):
    check_the_junction_tree(timeline)
    check_kruskals_method(timeline)
    check_the_beliefs(timeline)


def check_the_junction_tree(timeline):
    network, cliques = timeline.network, timeline.material.cliques
    directed = nx.empty_graph(len(network), nx.DiGraph)
    directed.add_edges_from((network.index[a], network.index[b]) for a, b in network.arcs())
    moral = graph_of(timeline, "moral", len(network))
    filled = graph_of(timeline, "triangulated", len(network))
    tree = graph_of(timeline, "tree", len(cliques))

    assert nx.utils.edges_equal(moral.edges, nx.moral_graph(directed).edges)
    assert all(filled.has_edge(*edge) for edge in moral.edges)
    assert nx.is_chordal(filled)
    assert sorted(cliques) == sorted(tuple(sorted(each)) for each in nx.find_cliques(filled))
    assert nx.is_forest(tree)
    for variable in range(len(network)):
        cliques_of = [clique for clique, members in enumerate(cliques) if variable in members]
        assert nx.is_connected(tree.subgraph(cliques_of))
    first = [network.index[name] for name in timeline.choices.first]
    assert list(timeline.material.order[: len(first)]) == first


def check_kruskals_method(timeline):
    cliques = list(map(set, timeline.material.cliques))
    parts = nx.utils.UnionFind(range(len(cliques)))
    for one, other in timeline.material.tree_edges:
        free = [(a, b) for a, b in combinations(range(len(cliques)), 2) if parts[a] != parts[b]]
        assert (one, other) in free
        assert len(cliques[one] & cliques[other]) == max(
            len(cliques[a] & cliques[b]) for a, b in free
        )
        parts.union(one, other)


def check_the_beliefs(timeline):
    network = timeline.network
    joint = joint_weights(network, network.findings, network.interventions)
    if not joint.any():
        for method in METHODS:
            with pytest.raises(bneditor.ImpossibleEvidence):
                timeline.belief("n0", method)
            assert "no beliefs" in timeline[timeline.summary(method)].sentence
        return
    beliefs = bneditor.Engine(network).query(network.findings, network.interventions)
    for name, place in network.index.items():
        expected = np.einsum(joint, range(len(network)), [place]) / joint.sum()
        assert beliefs.vector(name) == pytest.approx(expected, abs=1e-12)
        for method in METHODS:
            assert timeline.belief(name, method) == pytest.approx(beliefs[name], abs=1e-12)
    messages = timeline.propagation.messages
    assert math.exp(messages.log_evidence(Job())) == pytest.approx(joint.sum())
    for clique, members in enumerate(timeline.material.cliques):
        table = messages.table(clique, len(messages.schedule), Job()).normalised()
        assert np.allclose(
            table.probabilities, np.einsum(joint, range(len(network)), members) / joint.sum()
        )
    for method in Stage.PEARL, Stage.ELIMINATION:
        told = timeline[timeline.summary(method)].sentence.partition("P(evidence) = ")[2]
        rounded = {f"{joint.sum() * (1 + error):.5g}" for error in (-1e-12, 1e-12)}
        assert told.split()[0].rstrip(".,") in rounded


@settings(max_examples=25)
@given(timelines())
def test_steps_are_the_same_in_any_order_and_their_questions_can_be_answered(timeline):
    backward = [timeline[number] for number in reversed(range(len(timeline)))]
    forward = list(bneditor.timeline(timeline.network, **vars(timeline.choices)))
    assert forward == backward[::-1]
    for step in forward:
        assert step.sentence.endswith(".")
        if isinstance(question := step.question, MultipleChoice):
            assert set() < question.right < set(question.options)
            assert len(set(question.options)) == len(question.options)
        elif isinstance(question, EdgeQuestion):
            assert question.mark(question.right).right
            assert question.mark([]).right == (not question.right)
        elif question:
            assert question.mark(f"{question.value:.12g}").right
