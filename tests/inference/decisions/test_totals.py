"""Totals that are no plain sum: attitudes to risk, and utilities of utilities."""

import math

import numpy as np
import pytest

import bneditor as bn
from bneditor.inference.decisions import totals
from tests.diagrams import wildcatter
from tests.inference.decisions.policies import Enumeration, follows_a_decision, random_diagram


def soft_finding(net):
    free = [n for n in net if n not in net.utilities and not follows_a_decision(net, n)]
    return {name: np.linspace(0.2, 1, len(net[name].states)).tolist() for name in free[:1]}


ATTITUDES = [
    ({"tolerance": 15}, lambda x: -np.exp(-x / 15), lambda u: -15 * math.log(-u)),
    ({"tolerance": -30}, lambda x: np.exp(x / 30), lambda u: 30 * math.log(u)),
    ({"formula": "sqrt(Total + 200)"}, lambda x: np.sqrt(x + 200), lambda u: u * u - 200),
]


@pytest.mark.parametrize("most", [totals.MOST_JOINT_CELLS, 0])
@pytest.mark.parametrize("seed", range(12))
def test_an_attitude_to_risk_against_all_policies(seed, most, monkeypatch):
    monkeypatch.setattr(totals, "MOST_JOINT_CELLS", most)
    net, (given, function, inverse) = random_diagram(seed, 100), ATTITUDES[seed % 3]
    every = Enumeration(net, evidence := soft_finding(net))
    found, money = bn.solve(bn.set_risk_attitude(net, **given), evidence), every.total
    every.total = function(money)
    assert found.certainty_equivalent == pytest.approx(inverse(every.best()), abs=1e-8)
    assert found.expected_total == pytest.approx((every.under(found.policies) * money).sum())


def gamble():
    net = bn.add_decision(bn.add_node(bn.Network(), "Win", table=[0.5, 0.5]), "Bet")
    return bn.add_utility(net, "Gain", ["Bet", "Win"], [300, -100, 50, 50])


def test_aversion_changes_the_choice_and_all_figures_are_in_money():
    net = bn.set_risk_attitude(gamble(), 200)
    certain = -200 * math.log((math.exp(-1.5) + math.exp(0.5)) / 2)
    assert bn.solve(gamble()).policies["Bet"].choose() == "yes"
    assert bn.solve(net).policies["Bet"].values == pytest.approx([certain, 50])
    knowing = -200 * math.log((math.exp(-1.5) + math.exp(-0.25)) / 2)
    assert bn.value_of_information(net, "Win").value == pytest.approx(knowing - 50)
    bet = bn.outcome_distribution(net).options["yes"]
    assert (bet.mean, bet.deviation, bet.certainty_equivalent) == pytest.approx((100, 200, certain))
    assert [b.value for b in bn.decision_tree(net).root.branches] == pytest.approx([certain, 50])
    rich = bn.add_utility(net, "Wealth", [], [1e9])
    assert bn.solve(rich).certainty_equivalent == pytest.approx(1e9 + 50, abs=1e-5)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [("ln(Total)", "no value"), ("Total^2", "must rise"), ("7", "names Total")],
)
def test_a_utility_function_that_will_not_do_is_refused(formula, cause):
    with pytest.raises(bn.ModelError, match=cause):
        bn.solve(bn.set_risk_attitude(gamble(), formula=formula))


def test_the_certainty_equivalent_of_a_normal_gain():
    net = bn.add_quantity(bn.add_decision(bn.Network(), "Go"), "Gain", "Normal(100, 40)")
    net = bn.set_formula(bn.add_utility(net, "U", ["Go", "Gain"]), "U", 'if(Go = "yes", Gain, 80)')
    found = bn.solve(bn.set_risk_attitude(net, 50))
    assert found.certainty_equivalent == pytest.approx(100 - 40**2 / 100, abs=0.1)


def test_aversion_over_time_is_to_the_total_of_all_steps():
    net = bn.set_timing(gamble(), "Bet", "static")
    net = bn.set_steps(bn.set_risk_attitude(net, 2000), 30)
    each = -2000 * math.log((math.exp(-0.15) + math.exp(0.05)) / 2)
    assert bn.solve(net).certainty_equivalent == pytest.approx(30 * each)


def test_the_options_profiles_are_those_with_the_option_fixed():
    net = wildcatter()
    found = bn.outcome_distribution(net)
    for option, profile in found.options.items():
        fixed = bn.outcome_distribution(net, {found.decision: option})
        assert profile.values == pytest.approx(fixed.values)
        assert profile.probabilities == pytest.approx(fixed.probabilities)
    better = bn.outcome_distribution(bn.set_table(gamble(), "Gain", [300, 50, 50, 50]))
    assert better.result().sentence.endswith("“no” is stochastically dominated by “yes”.")
    assert "dominated" not in bn.outcome_distribution(gamble()).result().sentence


def joined(net, formula):
    return bn.set_formula(bn.add_utility(net, "Both"), "Both", formula, add_arcs=True)


@pytest.mark.parametrize("seed", range(12))
def test_utilities_of_utilities_against_all_policies(seed):
    net = random_diagram(seed, 100)
    every, names = Enumeration(net, evidence := soft_finding(net)), net.utilities
    u = [every.spread(net[name].parents, net[name].table[..., 0]) for name in names]
    net = joined(net, f"u0 * {names[-1]} + 1")
    net = bn.set_formula(
        bn.add_utility(net, "Top", ["Both", "u0"], weight=2), "Top", "min(Both, u0)"
    )
    every.total = 2 * np.minimum(u[0] * u[-1] + 1, u[0]) + np.zeros(every.shape)
    every.total += net["u1"].weight * u[1] if len(u) == 3 else 0
    found = bn.solve(net, evidence)
    assert found.expected_utility == pytest.approx(every.best())
    assert found.utilities["u0"] == pytest.approx((every.under(found.policies) * u[0]).sum())
    assert bn.Engine(net).query(evidence).exact


def test_a_formula_of_a_table_and_of_a_quantity():
    net = bn.add_quantity(gamble(), "X", "Normal(3, 2)")
    net = bn.set_formula(bn.add_utility(net, "Scale", ["X"]), "Scale", "X + 1")
    options = bn.solve(joined(net, "Gain * Scale * Scale")).options["Bet"]
    assert options == pytest.approx({"yes": 100 * 20, "no": 50 * 20}, rel=2e-3)


def test_edits_reach_the_formula_and_an_idle_arc_changes_nothing():
    net = bn.rename_node(joined(gamble(), "max(Gain, 0)"), "Gain", "Profit")
    engine = bn.Engine(net)
    assert engine.solve().expected_utility == 150
    engine.update(bn.set_table(net, "Profit", [500, -100, 50, 50]))
    assert engine.solve().expected_utility == 250
    assert bn.solve(bn.add_utility(gamble(), "Fee", ["Gain"], [-1])).expected_utility == 99
    assert not [each for each in bn.check(net) if each.severity == "error"]
    with pytest.raises(bn.ModelError, match="No arc can leave a utility"):
        bn.add_node(net, "Child", parents=["Profit"])


@pytest.mark.parametrize("seed", range(12))
def test_following_the_paths_gives_the_distribution_of_the_joint_table(seed):
    net = random_diagram(seed, 100)
    every, found = Enumeration(net, evidence := soft_finding(net)), bn.solve(net, evidence)
    values, chances = totals.total_by_paths(found.network, totals.terms_of(net), bn.Job())
    joint = every.under(found.policies)
    assert chances == pytest.approx([joint[every.total == value].sum() for value in values])


def test_the_hiv_example_has_its_ratio_and_its_profiles():
    net = bn.example("hiv")
    assert bn.cost_effectiveness(net).frontier[1].icer == pytest.approx(6275.96, abs=0.005)
    means = {option: each.mean for option, each in bn.outcome_distribution(net).options.items()}
    assert means == pytest.approx(bn.solve(net).options["Therapy"])


def test_the_checker_finds_a_formula_of_utilities_that_has_no_value():
    (problem,) = bn.check(joined(gamble(), "ln(Gain)"))
    assert "Gain = -100" in problem.message
