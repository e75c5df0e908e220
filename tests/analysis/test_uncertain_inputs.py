"""Probabilistic sensitivity analysis, against closed forms and enumeration of policies."""

import numpy as np
import pytest
from scipy.stats import norm

import bneditor as bn
from tests.analysis.test_thresholds import policies, staged
from tests.formats.showcase import appraisal

near = pytest.approx


def normal_loss(mean, deviation):
    """The expected loss of acting on a normal gain with a positive mean."""
    return deviation * norm.pdf(mean / deviation) - mean * norm.sf(mean / deviation)


def gamble():
    net = bn.add_decision(bn.Network(), "Act")
    for name, value, deviation in ("A", 3, 4), ("B", 2, 3), ("C", 5, 9):
        net = bn.set_constant(net, name, value, f"Normal({value}, {deviation})")
    net = bn.add_utility(net, "U", ["Act"])
    return bn.set_formula(net, "U", 'C + If(Act == "yes", A - B, 0)')


def test_a_normal_gain_has_closed_forms():
    found = bn.uncertain_inputs(gamble(), draws=1500)
    assert found.chances["yes"] == found.stays_best == near(norm.cdf(1 / 5), abs=0.04)
    values = {each.name: value for each, value in found.evppi.items()} | {"all": found.evpi}
    for name, deviation in ("all", 5), ("A", 4), ("B", 3):
        assert abs(values[name].value - normal_loss(1, deviation)) < 3 * values[name].error < 0.25
    assert values["C"].value <= 2 * values["C"].error


def test_with_aversion_to_risk_the_value_is_a_certainty_equivalent():
    found = bn.uncertain_inputs(bn.set_risk_attitude(gamble(), 20), draws=200)
    a, b, c = found.draws.values()
    yes, no, best = (
        -20 * np.log(np.exp(-x / 20).mean()) for x in (c + a - b, c, c + (a - b).clip(0))
    )
    assert found.evpi.value == near(best - max(yes, no))


def test_the_seed_fixes_the_draws():
    first, same, other = (bn.uncertain_inputs(gamble(), draws=100, seed=n).evpi for n in (1, 1, 2))
    assert first == same != other


def test_each_draw_agrees_with_enumeration():
    net = bn.set_confidence(bn.set_confidence(staged(1), "X", 4), "R", 6)
    found, worths = bn.uncertain_inputs(net, {"W": "yes"}, draws=100), []
    for draw in range(100):
        tables = {name: net[name].table.copy() for name in "XR"}
        for each, values in found.draws.items():
            tables[each.name][each.cell] = values[draw]
        worths.append(policies(bn.set_table(bn.set_table(net, "X", tables["X"]), "R", tables["R"])))
    worths = np.array(worths)
    assert found.options["yes"] == near(worths[:, :4].max(axis=1))
    assert found.evpi.value == near(worths.max(axis=1).mean() - worths.mean(axis=0).max())
    assert found.stays_best == np.mean(worths[:, policies(net).argmax()] > worths.max(1) - 1e-9)
    assert 0 < found.stays_best < 1


def test_a_flat_row_is_worth_an_eighth_of_the_stake():
    net = bn.add_decision(bn.add_node(bn.Network(), "Win", table=[0.5, 0.5]), "Bet")
    net = bn.add_utility(bn.set_confidence(net, "Win", 2), "U", ["Bet", "Win"], [1, 0, 0.5, 0.5])
    found = bn.uncertain_inputs(net, draws=5000)
    assert [found.evpi.value, *(e.value for e in found.evppi.values())] == near(
        [1 / 8] * 2, abs=0.01
    )


def test_the_plane_has_each_draw_of_the_hiv_model():
    net = bn.set_constant(bn.example("hiv"), "Relative risk", 0.509, "LogNormal(-0.675, 0.173)")
    found = bn.uncertain_inputs(net, draws=100)
    for each, values in found.draws.items():
        if each.kind == "constant":
            net = each.set(net, values[7])
        else:
            table = each.cpd(net).rows.values.copy()
            table[each.cell] = values[7]
            net = bn.set_transition(net, each.name, table)
    plane, solved = found.acceptability, bn.cost_effectiveness(net).strategies
    assert plane.costs[:, 7] == near([each.cost for each in solved])
    assert plane.effects[:, 7] == near([each.effect for each in solved])
    ratios = np.diff(plane.costs, axis=0) / np.diff(plane.effects, axis=0)
    assert plane.chances(6500)[1] == np.mean(ratios < 6500)
    assert "6,275.96" in found.result().sentence
    assert len(found.result().plots) == 2


def test_refusals_name_their_cause():
    with pytest.raises(bn.ModelError, match="No input that bears"):
        bn.uncertain_inputs(staged(0))
    net = bn.set_constant(bn.example("hiv"), "Relative risk", 0.509, "Normal(0.5, 1)")
    with pytest.raises(bn.ModelError, match="draws a formula has no value"):
        bn.uncertain_inputs(net, draws=100)


def hedge(formula, typed):
    net = bn.add_decision(bn.Network(), "Act", ["left", "right", "hedge"])
    net = bn.set_constant(bn.set_constant(net, "A", typed, "Normal(0, 1)"), "B", 0, "Normal(0, 1)")
    return bn.set_formula(bn.add_utility(net, "U", ["Act"]), "U", formula)


def test_an_option_that_is_best_in_no_draw_may_be_best_on_average():
    net = hedge('If(Act == "hedge", 0.8, If(Act == "left", A > 0, A <= 0))', 1)
    assert bn.uncertain_inputs(net, draws=100).evpi.text == "0.2"


def test_an_option_that_is_best_in_no_draw_may_be_best_given_one_input():
    net = hedge('If(Act == "hedge", If(A > 0, 0.8, 0.1), If(Act == "left", B > 0, B <= 0))', 0)
    values = {each.name: value for each, value in bn.uncertain_inputs(net).evppi.items()}
    assert values["A"].value == near(0.15, abs=0.05)


def test_each_rows_value_agrees_with_enumeration_at_the_others_means():
    net = bn.set_confidence(bn.set_confidence(staged(1), "X", 3), "R", 3)
    found = bn.uncertain_inputs(net, {"W": "yes"})
    for each in [*found.evppi][:2]:
        # The worth is nearly linear in each row, so the other rows can stay at their means.
        table, worths = net[each.name].table.copy(), []
        for row in found.draws[each][:150]:
            table[each.cell] = row
            worths.append(policies(bn.set_table(net, each.name, table)))
        gains = np.max(worths, axis=1) - np.array(worths)[:, policies(net).argmax()]
        error = np.hypot(found.evppi[each].error, gains.std() / 150**0.5)
        assert abs(found.evppi[each].value - gains.mean()) < 3 * error < gains.mean() * 1.5


def test_a_numbered_strategy_is_explained():
    long = "the combination of both drugs, for good"
    net = bn.rename_state(bn.example("hiv"), "Therapy", "combination", long)
    result = bn.uncertain_inputs(bn.set_steps(net, 3), draws=100).result()
    assert f"“Strategy 1 ({long})” costs" in result.sentence
    assert [row.values for row in result.tables[-1].rows] == [("Strategy 1", f"Therapy = {long}")]


def test_a_table_with_an_error_that_no_utility_depends_on_is_not_drawn():
    net = bn.set_table(bn.remove_nodes(appraisal(), ["Years"]), "Test", [[np.nan] * 2, [0.2, 0.8]])
    found = bn.uncertain_inputs(bn.set_confidence(net, "Test", 50), draws=100)
    assert found.chances == {"yes": 0, "no": 1}
    assert bn.decision_tornado(net).result().sentence
