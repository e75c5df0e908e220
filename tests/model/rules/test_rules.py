"""Ranked and deterministic nodes, and what holds for every kind of rule."""

import json
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bneditor as bn
from bneditor.editing.tables import default_rules
from bneditor.editing.tables.rules import set_rule
from bneditor.model.edits import drop_arc
from bneditor.model.rows import Origin
from bneditor.model.rules import RULES, Logistic
from bneditor.model.state_edits import join_states
from bneditor.model.state_order import likely_order
from bneditor.model.variable import Variable

LEVELS = ["Low", "Medium", "High"]
FIRST_RULES = [
    default_rules.first_noisy_max,
    default_rules.first_deterministic,
    default_rules.first_ranked,
    default_rules.first_formula,
    lambda cpd: with_random_effects(default_rules.first_logistic(cpd)),
    lambda cpd: with_random_effects(default_rules.first_ordinal(cpd)),
]


def with_random_effects(rule):
    random = np.random.default_rng(0)
    effects = [random.normal(size=np.shape(effect)) for effect in rule.effects]
    return rule.of(random.normal(size=len(rule.intercepts)), effects, rule.order)


def family(first=None):
    net = bn.add_node(bn.add_node(bn.Network(), "A", LEVELS), "B")
    net = bn.add_node(net, "X", LEVELS, ["A", "B"])
    return net if first is None else set_rule(net, "X", first(net["X"].cpd).accepted())


@pytest.mark.parametrize(
    ("states", "rising"),
    [
        ("yes no", "no yes"),
        ("High Low Medium", "Low Medium High"),
        ("None Mild Moderate Severe", "None Mild Moderate Severe"),
        ("low normal high", "low normal high"),
        ("high normal low", "low normal high"),
        ("deep shallow none", "none shallow deep"),
        ("red green blue", "red green blue"),
    ],
)
def test_the_order_of_states_is_guessed_from_their_names(states, rising):
    variable = Variable("x", tuple(states.split()))
    assert [variable.states[i] for i in likely_order(variable)] == rising.split()


@pytest.mark.parametrize("lean", [0, -0.5, 1])
def test_ranked_rows_are_a_normal_cut_off_at_the_ends(lean):
    table = bn.set_ranked(family(), "X", {"A": 3, "B": -1}, 0.2, lean=lean)["X"].table
    for a, level_a in enumerate([1 / 6, 1 / 2, 5 / 6]):
        for b, level_b in enumerate([1 / 4, 3 / 4]):
            extreme = (min if lean < 0 else max)(level_a, level_b)
            mean = (1 - abs(lean)) * (3 * level_a + level_b) / 4 + abs(lean) * extreme
            masses = np.diff([NormalDist(mean, 0.2).cdf(edge / 3) for edge in range(4)])
            assert table[a, b] == pytest.approx(masses / masses.sum())


def test_overrides_outlive_new_weights_and_a_new_parent():
    net = bn.set_ranked(family(), "X", {"A": 1, "B": 1})
    net = bn.set_row(net, "X", {"A": "Low", "B": "no"}, [1, 0, 0])
    net = bn.add_arc(bn.add_node(bn.set_ranked(net, "X", {"A": 5}), "C"), "C", "X")
    assert net["X"].table[0, 1].tolist() == [[1, 0, 0]] * 2
    assert bn.reset_rows(net, "X")["X"].cpd.stored is None


def test_a_deterministic_node_asks_for_the_outcomes_of_new_rows():
    net = bn.set_deterministic(family(), "X", lambda a, b: a if b == "yes" else "Low")
    assert net["X"].table.argmax(axis=-1).tolist() == [[0, 0], [1, 0], [2, 0]]
    grown = bn.add_state(net, "B", "maybe")["X"]
    assert (grown.cpd.rows.origins[:, 2] == Origin.UNTOUCHED).all()
    assert (grown.table[:, :2] == net["X"].table).all()
    averaged = drop_arc(net, "B", "X")["X"]
    assert averaged.cpd.rule is None
    assert averaged.table[2].tolist() == [0.5, 0, 0.5]


@pytest.mark.parametrize("first", FIRST_RULES)
def test_renaming_reordering_and_new_parents_change_no_meaning(first):
    before = family(first)
    net = bn.rename_state(bn.rename_node(before, "A", "A [new] (or not)"), "B", "yes", 'say "y"')
    net = bn.reorder_states(net, "X", ["Medium", "High", "Low"])
    net = bn.reorder_states(net, "B", net["B"].states[::-1])
    net = bn.reorder_parents(net, "X", net["X"].parents[::-1])
    net = bn.add_arc(bn.add_node(net, "pi"), "pi", "X")
    assert type(net["X"].cpd.rule) is type(before["X"].cpd.rule)
    restored = net["X"].table[::-1, :, :, [2, 0, 1]].transpose(2, 1, 0, 3)
    assert restored == pytest.approx(np.stack([before["X"].table] * 2), abs=1e-12)


EDITS = [
    lambda net, name: bn.add_state(net, name, "new", 1),
    lambda net, name: bn.remove_state(net, name, net[name].states[0]),
    lambda net, name: bn.reorder_states(net, name, sorted(net[name].states)),
    lambda net, name: join_states(net, name, net[name].states[-2:], "joined"),
    lambda net, name: bn.set_intervals(net, name, [0, 1, 2.5, np.inf]),
    lambda net, name: bn.set_states(net, name, ["None", "Mild", "Moderate", "Severe"]),
    lambda net, name: drop_arc(net, name, "X"),
]


@given(
    st.sampled_from(FIRST_RULES),
    st.lists(st.tuples(st.sampled_from(EDITS), st.sampled_from("ABX")), max_size=5),
)
def test_a_rule_stays_valid_through_any_edits(first, edits):
    net = family(first)
    for edit, name in edits:
        try:
            net = edit(net, name)
        except bn.ModelError:
            continue
    cpd = net["X"].cpd
    sums = cpd.rows.values.sum(axis=-1)
    assert np.nan_to_num(sums, nan=1) == pytest.approx(np.ones(cpd.shape[:-1]))
    if rule := cpd.rule:
        data = json.loads(json.dumps(rule.to_data()))
        assert RULES[rule.kind].from_data(data, cpd.family) == rule


@pytest.mark.parametrize("first", FIRST_RULES)
def test_a_rule_is_kept_in_the_file(first, tmp_path):
    net = bn.set_row(family(first), "X", {"A": "Low", "B": "no"}, [0.5, 0.25, 0.25])
    bn.save(net, tmp_path / "rule.bif")
    assert bn.load(tmp_path / "rule.bif")["X"].cpd == net["X"].cpd


@pytest.mark.parametrize("first", FIRST_RULES)
@pytest.mark.parametrize("wrong", [None, "(", [], [[0]], [0.5] * 6, 10**400, {"a": 1}])
def test_parameters_that_do_not_fit_are_refused(first, wrong):
    cpd = family(first)["X"].cpd
    data = cpd.rule.to_data()
    for key in data:
        with pytest.raises(bn.ModelError):
            cpd.rule.from_data(data | {key: wrong}, cpd.family)


def test_standard_errors_follow_a_reordering_but_not_a_new_arc():
    net = bn.add_node(bn.add_node(bn.add_node(bn.Network(), "A"), "B"), "C")
    effects = (((1.0, 0.0), (0.0, 0.0)), ((2.0, 0.0), (0.0, 0.0)))
    net = bn.add_node(net, "X", parents="AB", table=Logistic((0.0, 0.0), effects, None, effects))
    net = bn.reorder_states(bn.reorder_parents(net, "X", ["B", "A"]), "A", ["no", "yes"])
    rule = bn.reorder_states(net, "X", ["no", "yes"])["X"].cpd.rule
    assert rule.errors == rule.effects == (((0, 2), (0, 0)), ((0, 0), (0, 1)))
    assert bn.add_arc(net, "C", "X")["X"].cpd.rule.errors is None
