import itertools
import math
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bneditor as bn
from bneditor.editing.removal import remove_arc
from bneditor.model.rules import NoisyMax
from bneditor.model.state_edits import join_states


def flood():
    net = bn.add_node(bn.Network(), "Rain", ["none", "heavy", "light"], table=[0.5, 0.2, 0.3])
    net = bn.add_node(net, "Burst", table=[0.1, 0.9])
    net = bn.add_node(net, "Flood", ["deep", "shallow", "dry"], ["Rain", "Burst"])
    causes = {
        "Rain": {"heavy": {"deep": 0.5, "shallow": 0.3}, "light": {"deep": 0.1, "shallow": 0.2}},
        "Burst": {"yes": {"deep": 0.4, "shallow": 0.4}},
    }
    leak = {"deep": 0.01, "shallow": 0.04}
    return bn.set_noisy_max(net, "Flood", causes, leak, order=["dry", "shallow", "deep"])


def belief(net, name, evidence=None):
    return dict(bn.Engine(net).query(evidence)[name])


def enumerated(rule):
    """Every combination of what the causes do, one at a time."""
    count = len(rule.leak)
    table = np.zeros((*map(len, rule.effects), count))
    for row in np.ndindex(table.shape[:-1]):
        causes = [rule.leak, *(effect[s] for effect, s in zip(rule.effects, row, strict=True))]
        for outcomes in itertools.product(range(count), repeat=len(causes)):
            chance = math.prod(cause[o] for cause, o in zip(causes, outcomes, strict=True))
            table[row][min(outcomes, key=rule.severity.index)] += chance
    return table


def test_the_flood_case():
    expected = {"deep": 0.173152, "shallow": 0.171348, "dry": 0.6555}
    assert belief(flood(), "Flood") == pytest.approx(expected)


@given(st.lists(st.integers(1, 3), max_size=3), st.integers(1, 4), st.integers(0, 999))
def test_table_and_chain_match_enumeration(sizes, count, seed):
    random, net = np.random.default_rng(seed), bn.Network()

    def row(length):
        return tuple(random.dirichlet(np.ones(length)).tolist())

    for place, size in enumerate(sizes):
        net = bn.add_node(net, f"p{place}", "abc"[:size], table=row(size))
    effects = tuple(tuple(row(count) for _ in range(size)) for size in sizes)
    rule = NoisyMax(effects, row(count), tuple(random.permutation(count).tolist()))
    net = bn.add_node(net, "x", "wxyz"[:count], list(net), rule)
    assert net["x"].table == pytest.approx(enumerated(rule))
    plain = bn.set_table(net, "x", enumerated(rule))
    for name in net:
        assert belief(net, name, {"x": "w"}) == pytest.approx(belief(plain, name, {"x": "w"}))


def test_400_parents_need_no_table():
    net = bn.Network()
    for place in range(400):
        net = bn.add_node(net, f"c{place}", table=[0.01, 0.99])
    causes = dict.fromkeys(net, 0.3)
    idle = NoisyMax((((0, 1), (0, 1)),) * 398, (0, 1), (0, 1))
    net = bn.add_node(net, "x", parents=list(net)[:398], table=idle)
    net = bn.add_arc(bn.add_arc(net, "c398", "x"), "c399", "x")
    net = bn.set_noisy_or(net, "x", causes, leak=0.02)
    assert belief(net, "x")["no"] == pytest.approx(0.98 * 0.997**400)
    with pytest.raises(bn.TooLarge):
        bn.set_row(net, "x", {}, [0.5, 0.5])


def test_removing_a_state_of_a_huge_noisy_max_is_exact_or_says_so():
    net = bn.Network()
    for index in range(20):
        net = bn.add_node(net, f"c{index}", table=[0.2, 0.8])
    rule = NoisyMax((((0.1, 0.2, 0.7), (0, 0, 1)),) * 20, (0, 0, 1), (0, 1, 2))
    net = bn.add_node(net, "x", ["severe", "mild", "none"], list(net), rule)
    with warnings.catch_warnings(action="error"):
        effects = bn.remove_state(net, "x", "severe")["x"].cpd.rule.effects
        bn.remove_state(bn.add_state(net, "c0", "maybe"), "c0", "no")
    assert effects[0][0] == pytest.approx((2 / 9, 7 / 9))
    with pytest.warns(UserWarning, match="Beliefs may have moved: “x”"):
        bn.remove_state(net, "x", "mild")


def test_tiny_chances_survive():
    net = bn.add_node(bn.add_node(bn.Network(), "a"), "x", parents=["a"])
    table = bn.set_noisy_or(net, "x", {"a": 1e-20}, leak=1e-25)["x"].table
    assert table[:, 0] == pytest.approx([1.00001e-20, 1e-25], rel=1e-9, abs=0)


@pytest.mark.parametrize(
    "edit",
    [
        lambda net: bn.add_arc(bn.add_node(net, "New"), "New", "Flood"),
        lambda net: remove_arc(net, "Rain", "Flood"),
        lambda net: bn.reorder_parents(net, "Flood", ["Burst", "Rain"]),
        lambda net: bn.reorder_states(net, "Flood", ["shallow", "dry", "deep"]),
        lambda net: bn.reorder_states(net, "Rain", ["light", "none", "heavy"]),
        lambda net: bn.add_state(net, "Rain", "snow"),
        lambda net: bn.add_state(net, "Flood", "other"),
    ],
)
def test_the_rule_and_the_beliefs_outlive_an_edit(edit):
    edited = edit(flood())
    rule, after = edited["Flood"].cpd.rule, belief(edited, "Flood")
    assert edited["Flood"].states[rule.severity[-1]] == "dry"
    assert {"other": 0} | after == pytest.approx({"other": 0} | belief(flood(), "Flood"))


@pytest.mark.parametrize(
    ("states", "kept"), [(["deep", "shallow"], True), (["deep", "dry"], False)]
)
def test_merged_states_add_up(states, kept):
    merged, before = join_states(flood(), "Flood", states, "both"), belief(flood(), "Flood")
    assert belief(merged, "Flood")["both"] == pytest.approx(sum(map(before.get, states)))
    assert (merged["Flood"].cpd.rule is not None) == kept


@pytest.mark.parametrize("chance", [1.2, -0.1, math.nan])
def test_a_chance_must_be_a_probability(chance):
    net = bn.add_node(bn.add_node(bn.Network(), "a"), "x", parents=["a"])
    with pytest.raises(bn.ModelError, match="“a” = yes"):
        bn.set_noisy_or(net, "x", {"a": chance})
