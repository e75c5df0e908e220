from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bneditor
from bneditor.analysis.graph.factorisation import count_text
from tests.diagrams import wildcatter

NAMES = "ABCDEFG"
_ARCS = st.sets(st.sampled_from(list(combinations(NAMES, 2))), max_size=10)


def network_of(arcs):
    random, network = np.random.default_rng(0), bneditor.Network()
    for name in NAMES:
        parents = sorted(tail for tail, head in arcs if head == name)
        table = random.dirichlet([1, 1], (2,) * len(parents))
        network = bneditor.add_node(network, name, parents=parents, table=table)
    return network


@settings(max_examples=150)
@given(_ARCS, st.permutations(NAMES), st.integers(0, 4))
def test_against_networkx(arcs, order, count):
    network, graph = network_of(arcs), nx.DiGraph(list(arcs))
    graph.add_nodes_from(NAMES)
    first, second, seen = order[0], order[1], set(order[2 : 2 + count])
    separated = nx.is_d_separator(graph, first, second, seen)
    assert bneditor.d_separated(network, first, second, seen) == separated
    assert bneditor.influenced_by(network, first, seen) == {
        name for name in set(order[1:]) - seen if not nx.is_d_separator(graph, first, name, seen)
    }
    every = bneditor.trails(network, first, second, seen, limit=999)
    paths = nx.all_simple_paths(graph.to_undirected(), first, second)
    assert {trail.names for trail in every} == set(map(tuple, paths))
    for found in (every, bneditor.trails(network, first, second, seen, limit=1)):
        assert any(trail.open for trail in found) != separated
        assert all(len(set(trail.names)) == len(trail.names) for trail in found)
    assert bneditor.markov_blanket(network, first) == set(nx.moral_graph(graph)[first])


@settings(max_examples=60)
@given(_ARCS, st.permutations(NAMES))
def test_a_finding_moves_just_the_beliefs_that_it_is_said_to(arcs, order):
    network = bneditor.set_finding(network_of(arcs), order[1], "yes")
    network = bneditor.intervene(bneditor.set_finding(network, order[2], [4, 1]), order[3], "no")
    engine = bneditor.Engine(network)
    yes, no = (
        engine.query({**network.findings, order[0]: state}, network.interventions)
        for state in ("yes", "no")
    )
    moved = {name for name in order[1:] if abs(yes[name]["yes"] - no[name]["yes"]) > 1e-13}
    assert bneditor.influenced_by(network, order[0]) == moved


def test_each_connection_is_named():
    network = network_of({("A", "B"), ("B", "E"), ("C", "E"), ("C", "D"), ("E", "F")})
    (trail,) = bneditor.trails(network, "A", "D", ["F", "C"])
    assert str(trail) == "A → B → E ← C → D"
    assert trail.connections == (
        ("B", "serial", True, "not observed"),
        ("E", "converging", True, "F, below it, has a finding"),
        ("C", "diverging", False, "it is observed"),
    )


@pytest.mark.parametrize("names", [("A", "A"), ("A", "nobody")])
def test_the_two_nodes_must_be_real_and_different(names):
    with pytest.raises(bneditor.ModelError):
        bneditor.d_separated(network_of(()), *names)


def test_the_factorisation_of_asia(shared):
    product = bneditor.factorise(bneditor.load(shared / "networks" / "asia.bif.gz"))
    assert (product.parameters, product.joint_parameters) == (18, 255)
    assert str(product).startswith("P(asia) P(smoke) P(tub | asia)")
    assert count_text(10**5000) == "1.0 × 10^5000"


@pytest.mark.parametrize("finding", [1.0, "> 0", "readings 1 2"])
def test_only_a_number_on_a_quantity_blocks_a_trail(finding):
    net = bneditor.add_quantity(bneditor.Network(), "A", "Normal(0, 1)")
    net = bneditor.add_quantity(net, "X", "Normal(A, 1)", ["A"])
    net = bneditor.set_finding(bneditor.add_quantity(net, "B", "Normal(X, 1)", ["X"]), "X", finding)
    assert bneditor.d_separated(net, "A", "B") == (finding == 1.0)


def test_an_attitude_to_risk_adds_no_node_to_a_blanket():
    net = bneditor.set_risk_attitude(wildcatter(), 100)
    assert bneditor.markov_blanket(net, "Oil") == {"Drill", "Test", "Result", "Reward"}
