"""Adjustment sets and identifiability, against brute force and peers."""

import random
from itertools import combinations

import networkx as nx
import pytest

import bneditor as bn
from bneditor.analysis.graph.d_separation import back_door_trails
from bneditor.inference.causal_graph import CausalGraph


def dag(text):
    return bn.loads(f"dag {{ {text} }}")


def random_question(seed):
    dice = random.Random(seed)
    names = list("ABCDEFGH")
    graph = nx.DiGraph()
    graph.add_nodes_from(names)
    graph.add_edges_from(arc for arc in combinations(names, 2) if dice.random() < 0.38)
    cause, effect = sorted(dice.sample(names[2:], 2), reverse=seed % 8 == 0)
    hidden = frozenset(n for n in names if n not in (cause, effect) and dice.random() < 0.3)
    ours = CausalGraph({name: list(graph.pred[name]) for name in names}, hidden)
    return graph, ours, cause, effect


def subsets(names):
    return (frozenset(s) for n in range(len(names) + 1) for s in combinations(sorted(names), n))


def without_arcs_from(graph, names):
    cut = graph.copy()
    cut.remove_edges_from(list(graph.out_edges(names)))
    return cut


def test_sets_are_those_of_brute_force_with_networkx():
    several = 0
    for seed in range(300):
        graph, ours, x, y = random_question(seed)
        cut = without_arcs_from(graph, [x])
        allowed = set(graph) - ours.hidden - nx.descendants(graph, x) - {x, y}
        valid = [s for s in subsets(allowed) if nx.is_d_separator(cut, x, y, set(s))]
        minimal = [s for s in valid if not any(other < s for other in valid)]
        assert sorted(ours.adjustment_sets(x, y), key=sorted) == sorted(minimal, key=sorted)
        assert all(nx.is_minimal_d_separator(cut, x, y, set(s)) for s in minimal)
        several += len(minimal) > 1
    assert several > 20


def has_hedge(graph, hidden, x, y):
    """Tian and Pearl: some child of x that leads to y is joined to x by hidden common causes."""
    part = graph.subgraph(nx.ancestors(graph, y) | {y})

    def measured_below(name):
        direct = set(part.succ[name])
        return (direct - hidden).union(*map(measured_below, direct & hidden))

    joined = nx.Graph(
        pair for h in hidden & set(part) for pair in combinations(measured_below(h), 2)
    )
    return x in joined and bool(measured_below(x) & nx.node_connected_component(joined, x))


def test_identifiability_and_the_front_door_match_their_definitions():
    seen = set()
    for seed in range(800):
        graph, ours, x, y = random_question(seed)
        assert ours.identifies(y, [x]) != has_hedge(graph, ours.hidden, x, y)
        if not nx.has_path(graph, x, y) or any(True for _ in ours.adjustment_sets(x, y)):
            continue

        def is_front_door(m, given, graph=graph, x=x, y=y):
            return (
                not nx.has_path(graph.subgraph(set(graph) - m), x, y)
                and nx.is_d_separator(without_arcs_from(graph, [x]), x, set(m), set(given))
                and nx.is_d_separator(without_arcs_from(graph, m), set(m), y, {x, *given})
            )

        door = ours.front_door(x, y)
        exists = any(is_front_door(m, ()) for m in subsets(set(graph) - ours.hidden - {x, y}) if m)
        assert exists == bool(door and not door.given)
        assert not door or (is_front_door(*door) and ours.identifies(y, [x]))
        seen.add(door and bool(door.given))
    assert seen == {None, False, True}


@pytest.mark.parametrize(
    ("text", "sets", "method"),
    [
        ("X -> Y", [set()], "back door"),
        ("X -> Y X <-> M <-> Y", [set()], "back door"),
        ("X <- A -> B -> Y X -> Y", [{"A"}, {"B"}], "back door"),
        ("X <- A -> B -> Y X -> Y A [latent]", [{"B"}], "back door"),
        ("X -> M -> Y X <-> Y", [], "front door"),
        ("Z -> X -> Y X <-> Y", [], "not identifiable"),
        ("W -> Z -> X -> Y X <-> W <-> Y", [], "do-calculus"),
        ("Y -> X", [], "no effect"),
    ],
)
def test_textbook_graphs(text, sets, method):
    assert bn.adjustment_sets(dag(text), "X", "Y") == sets
    assert bn.identify_effect(dag(text), "X", "Y").method == method


def test_a_finding_can_give_or_spoil_identifiability():
    parents = {"U": [], "X": ["U"], "Z": ["X", "U"], "Y": ["Z"]}
    graph = CausalGraph(parents, frozenset("U"))
    assert graph.identifies("Y", ["X"], ["Z"])
    assert not graph.identifies("Y", ["X"])
    graph = CausalGraph({"U": [], "X": ["U"], "Y": ["X"], "Z": ["X", "U", "Y"]}, frozenset("U"))
    assert graph.identifies("Y", ["X"])
    assert not graph.identifies("Y", ["X"], ["Z"])


def test_half_a_million_sets_stop_at_the_limit():
    net = dag(" ".join(f"X <- a{n} -> b{n} -> c{n} -> Y" for n in range(12)))
    with pytest.warns(UserWarning, match="only 50 of"):
        assert len(set(bn.adjustment_sets(net, "X", "Y", limit=50))) == 50


def test_back_door_paths_leave_out_the_causal_ones():
    net = dag("X -> M -> Y X <- A -> Y X <- B -> C <- Y")
    found = {str(trail): trail.open for trail in back_door_trails(net, "X", "Y")}
    assert found == {"X ← A → Y": True, "X ← B → C ← Y": False}
    assert bn.adjustment_sets(net, "X", "Y", hidden="A") == []
    with pytest.raises(bn.ModelError):
        bn.adjustment_sets(net, "X", "Y", hidden=["nobody"])
