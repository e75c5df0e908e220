"""Thresholds, their map and their tornado, against closed forms and enumeration of policies."""

import itertools
import json

import numpy as np
import pytest

import bneditor as bn
from bneditor.analysis.inputs import input_named, inputs_of
from bneditor.cli import main

near = pytest.approx


def umbrella():
    net = bn.add_node(bn.Network(), "Rain", table=[0.3, 0.7])
    net = bn.add_node(net, "Clouds", parents=["Rain"], table=[[0.8, 0.2], [0.2, 0.8]])
    net = bn.add_decision(net, "Umbrella", ["take", "leave"], sees=["Clouds"])
    return bn.add_utility(net, "Mood", ["Rain", "Umbrella"], [70, 0, 20, 100])


def staged(seed, remembers=True):
    """D bears on the reading R of X, which E sees. W is a witness of X."""
    random = np.random.default_rng(seed)
    net = bn.add_node(bn.Network(), "X", ["a", "b", "c"], table=random.dirichlet([3] * 3))
    net = bn.add_node(net, "W", parents=["X"], table=random.dirichlet([3, 3], 3))
    net = bn.add_decision(net, "D")
    net = bn.add_node(net, "R", parents=["X", "D"], table=random.dirichlet([1, 1], (3, 2)))
    net = bn.add_decision(net, "E", sees=["R"], remembers=remembers)
    net = bn.add_utility(net, "U", ["X", "E"], random.normal(0, 10, (3, 2)))
    return bn.add_utility(net, "V", ["D"], random.normal(0, 0.5, 2), weight=2)


def policies(net):
    """What each policy of `staged` is worth, given W = yes."""
    x, w, r, u, v = (net[name].table for name in "XWRUV")
    x = x * w[:, 0] / (x @ w[:, 0])
    return np.array(
        [
            net["U"].weight * sum(x @ (r[:, d, n] * u[:, e[n], 0]) for n in range(2))
            + net["V"].weight * v[d, 0]
            for d, *e in itertools.product(range(2), repeat=3)
        ]
    )


def test_each_change_of_policy_is_found_exactly():
    found = bn.thresholds(umbrella(), "p(rain=yes)")
    assert found.points == near([16 / 72, 64 / 78], rel=1e-12)
    assert [found.below[0].policy, found.above[0].policy] == ["Umbrella = leave", "Umbrella = take"]
    _, values, options, best, _ = found.sweep
    assert options["take"] == near(20 + 50 * values)
    assert best == near(np.max([20 + 50 * values, 100 - 100 * values, 84 - 28 * values], axis=0))


def test_a_decision_that_forgets_has_thresholds_too():
    net = staged(3, remembers=False)
    each = input_named(net, "V(D = yes)")
    (point,) = bn.thresholds(net, each, {"W": "yes"}).points
    worths = policies(each.set(net, point))
    assert worths[:4].max() == near(worths[4:].max())


@pytest.mark.parametrize("seed", range(3))
def test_the_tornado_agrees_with_enumeration(seed):
    net = staged(seed)
    tornado, chosen = bn.decision_tornado(net, {"W": "yes"}), policies(net).argmax()

    def regret(each, value):
        worths = policies(each.set(net, value))
        return worths.max() - worths[chosen]

    for each, _, below, above, _ in tornado.leeways:
        for switch, side in (below, -1), (above, 1):
            if switch:
                step = side * 1e-7 * max(abs(switch.value), 0.01)
                assert regret(each, switch.value - step) < 1e-12 < regret(each, switch.value + step)
    listed = {each.input for each in tornado.leeways}
    for each in inputs_of(net):
        if each.kind == "probability" and each not in listed and each.cell[-1] == 0:
            assert max(regret(each, 1e-9), regret(each, 1 - 1e-9)) < 1e-12
    changes = [abs(each.change) for each in tornado.leeways]
    assert len(changes) > 5
    assert changes == near(sorted(changes))


def test_a_table_that_serves_many_steps_has_a_root_of_a_polynomial():
    net = bn.add_node(bn.Network(), "Works", table=[1, 0])
    net = bn.add_temporal_arc(net, "Works", "Works")
    net = bn.set_steps(bn.set_transition(net, "Works", [[0.9, 0.1], [0, 1]]), 4)
    net = bn.add_decision(net, "Buy", timing="static")
    net = bn.add_utility(net, "Gain", ["Buy", "Works"], [1, 0, 0.75, 0.75])
    (point,) = bn.thresholds(net, "P(Works = yes | Works (t-1) = yes) at steps 1 and later").points
    assert 1 + point + point**2 + point**3 == near(3, rel=1e-10)


def test_a_constant_can_have_thresholds_on_both_sides():
    net = bn.add_decision(bn.set_constant(bn.Network(), "Dose", 3), "Treat")
    net = bn.add_utility(net, "U", ["Treat"])
    net = bn.set_formula(net, "U", 'If(Treat == "yes", 2 - (Dose - 3)^2, 0)')
    assert bn.thresholds(net, "Dose").points == near([3 - 2**0.5, 3 + 2**0.5], rel=1e-9)


def test_a_constant_is_searched_only_where_the_model_is_sound():
    net = bn.add_decision(bn.set_constant(bn.Network(), "Factor", 2), "Act")
    net = bn.add_node(net, "Hit", ["0", "1"])
    net = bn.set_formula(net, "Hit", "Bernoulli(0.15 * Factor)")
    net = bn.add_utility(net, "U", ["Act", "Hit"], [0, 10, 9.7, 9.7])
    assert bn.thresholds(net, "Factor").points == near([0.97 / 0.15], rel=1e-9)


def test_aversion_to_risk_raises_the_premium_that_pays():
    net = bn.add_decision(bn.add_node(bn.Network(), "Fire", table=[0.1, 0.9]), "Insure")
    net = bn.add_utility(net, "Loss", ["Insure", "Fire"], [0, 0, -100, 0])
    net = bn.set_risk_attitude(bn.add_utility(net, "Premium", ["Insure"], [-12, 0]), 50)
    found, most = bn.thresholds(net, "Premium(Insure = yes)"), 50 * np.log(0.9 + 0.1 * np.e**2)
    assert found.points == near([-most], rel=1e-9)
    assert found.sweep.options["no"] == near(-most)


def test_a_utility_of_utilities_has_thresholds():
    net = bn.add_decision(bn.set_constant(bn.Network(), "Power", 1), "Go")
    net = bn.add_utility(bn.add_utility(net, "A", ["Go"], [4, 2]), "B", ["Go"], [1, 3])
    net = bn.set_formula(bn.add_utility(net, "U"), "U", "A ^ Power * B", add_arcs=True)
    found = {each.input.label(net): each.above for each in bn.decision_tornado(net).leeways}
    assert [found["Power"].value, found["A(Go = yes)"].value] == near([np.log2(3), 6])


def test_the_worth_at_which_a_therapy_pays_is_its_icer():
    found = bn.thresholds(bn.example("hiv"), "worth of Life-years")
    assert found.points == near([6275.96], abs=0.005)


def test_a_template_varies_with_its_instances():
    net = bn.add_node(bn.Network(), "Fails", table=[0.1, 0.9], group="Pump").regrouped()
    net = bn.add_instances(bn.make_template(net, "Pump"), "Pump", 1)
    net = bn.add_decision(net, "Insure")
    both = [name for name in net if name != "Insure"]
    net = bn.add_utility(net, "U", ["Insure", *both], [-25, -25, -25, -25, -100, 0, 0, 0])
    assert bn.thresholds(net, "P(Fails = yes)").points == near([0.5])


def test_the_price_at_which_a_mitigation_stops_paying():
    net = bn.add_decision(bn.Network(), "Mitigate", ["no", "yes"])
    risk = 'Bernoulli(If(Mitigate == "yes", 0.1, 0.4)) * PERT(20000, 40000, 120000)'
    net = bn.add_quantity(net, "Risk", risk, ["Mitigate"])
    net = bn.set_formula(bn.add_utility(net, "Loss"), "Loss", "-Risk", add_arcs=True)
    net = bn.add_utility(net, "Price", ["Mitigate"], [0, -5_000])
    (switch,) = bn.thresholds(net, "Price(Mitigate = yes)").below
    assert abs(switch.value + 15_000) < switch.error < 300


def test_a_cut_off_adapts_and_only_the_choice_to_measure_has_a_threshold():
    net = bn.add_decision(bn.add_quantity(bn.Network(), "X", "Normal(0, 1)"), "Measure")
    net = bn.add_quantity(net, "Y", 'If(Measure == "yes", X, 0)', ["Measure", "X"])
    net = bn.add_utility(bn.add_decision(net, "Go", sees=["Y"]), "Fee", ["Measure"], [-0.1, 0])
    net = bn.set_formula(bn.add_utility(net, "U"), "U", 'If(Go == "yes", X, 0)', add_arcs=True)
    found = bn.thresholds(net, "Fee(Measure = yes)")
    assert found.points == near([-((2 * np.pi) ** -0.5)], abs=0.01)
    assert "cut-off of “Go”" in found.sentence


def test_the_map_has_the_best_policy_at_each_point():
    net = umbrella()
    found = bn.threshold_map(net, "P(Rain = yes)", "Mood(Umbrella = take, Rain = no)")
    p, u = np.meshgrid(found.xs, found.ys, indexing="ij")
    take, leave = np.array([70 * p, u * (1 - p)]), np.array([0 * p, 100 * (1 - p)])
    seen = ([0.8, 0.2], [0.2, 0.8])
    best = sum(np.maximum(np.tensordot(w, take, 1), np.tensordot(w, leave, 1)) for w in seen)
    assert found.complete
    assert found.worths.max(axis=0) == near(best)
    regions = found.result().plots[0].curves[1:]
    area = sum(each.strips * (each.ys - each.floor).sum() for each in regions)
    assert area == near(np.ptp(found.xs) * np.ptp(found.ys), rel=0.01)


def test_a_map_names_a_policy_that_it_first_meets_at_its_edge():
    found = bn.threshold_map(umbrella(), "P(Rain = yes)", "P(Clouds = yes | Rain = no)")
    assert len(set(found.policies)) == len(found.policies) == 4


def test_refusals_name_their_cause():
    net = umbrella()
    with pytest.raises(bn.ModelError, match=r"written like “P\(Rain = yes\)”"):
        input_named(net, "P(Rian = yes)")
    with pytest.raises(bn.ModelError, match="from 0 to 1"):
        bn.thresholds(net, "P(Rain = yes)", high=2)
    with pytest.raises(bn.ModelError, match="one row"):
        bn.threshold_map(net, "P(Rain = yes)", "P(Rain = no)")
    with pytest.raises(bn.ModelError, match="fixed or made"):
        bn.decision_tornado(net, {"Umbrella": "take"})


def test_the_commands(tmp_path, capsys):
    bn.save(umbrella(), path := str(tmp_path / "u.bif"))

    def rows(*arguments):
        assert main(["solve", path, "--json", *arguments]) == 0
        return json.loads(capsys.readouterr().out)["tables"][0]["rows"]

    assert rows("--threshold", "P(Rain=yes)", "--to", "0.5")[1][:2] == near([2 / 9, 64 / 78])
    assert rows("--tornado")[0][3] == near(70 / 3)
    assert len(rows("--map", "P(Rain=yes)", "--against", "Mood(Rain=no,Umbrella=take)")) == 3
    assert sum(row[1] for row in rows("--uncertainty", "--otherwise", "10")) == near(1)


def test_a_click_on_an_input_opens_its_cell_if_it_has_one():
    net = bn.set_constant(staged(0), "K", 1)
    rows = [input_named(net, each).pointing(net) for each in ("K", "weight of V", "V(D = no)")]
    assert [(row.nodes, row.cell) for row in rows] == [((), None), (("V",), None), (("V",), (1, 0))]


def test_a_probability_that_repeats_may_have_a_window_of_thresholds():
    net = bn.add_decision(bn.add_node(bn.Network(), "Win", table=[0.3, 0.7]), "Bet")
    net = bn.add_node(net, "Once", parents=["Win"], table=[[0, 1], [0, 1]])
    net = bn.set_timing(bn.add_temporal_arc(net, "Win", "Once"), "Bet", "static")
    net = bn.set_transition(net, "Once", [[[0, 1], [1, 0]], [[0, 1], [0, 1]]])
    net = bn.set_steps(bn.add_utility(net, "U", ["Bet", "Once"], [1, 0, 0.12, 0.12]), 2)
    # Betting gains p (1 - p) - 0.24.
    assert bn.thresholds(net, "P(Win = yes)").points == near([0.4, 0.6])
