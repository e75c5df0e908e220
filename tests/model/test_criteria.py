import pytest

import bneditor as bn


def therapy():
    net = bn.add_decision(bn.Network(), "Drug", ["old", "new"])
    net = bn.add_node(net, "Cured", parents=["Drug"], table=[[0.5, 0.5], [0.7, 0.3]])
    net = bn.add_utility(net, "Price", ["Drug"], [1000, 5000])
    net = bn.add_utility(net, "Care", ["Cured"], [0, 1000], weight=2)
    net = bn.add_utility(net, "Life", ["Cured"], [10, 5], criterion="Years")
    net = bn.set_criterion(net, "Cost", ["Price", "Care"], unit="GBP", more_is_better=False)
    return bn.set_criterion(net, "Years", worth=3000)


def test_the_total_is_the_net_benefit_and_follows_the_worth():
    engine = bn.Engine(therapy())
    assert engine.solve().options["Drug"] == pytest.approx({"old": 20500, "new": 19900})
    engine.update(bn.set_criterion(engine.network, "Years", worth=4000))
    assert engine.solve().policies["Drug"].choose() == "new"


def test_amounts_are_in_their_own_units_even_when_worth_nothing():
    found = bn.solve(bn.set_criterion(therapy(), "Years", worth=0)).options_by_criterion("Drug")
    assert found["old"] == pytest.approx({"Cost": 2000, "Years": 7.5})
    assert found["new"] == pytest.approx({"Cost": 5600, "Years": 8.5})


def test_criteria_are_saved(tmp_path):
    bn.save(net := bn.set_criterion(therapy(), "Cost", discount=0.06), tmp_path / "a.bif")
    again = bn.load(tmp_path / "a.bif")
    assert again.criteria == net.criteria
    assert [again[name].criterion for name in again.utilities] == ["Cost", "Cost", "Years"]


@pytest.mark.parametrize(
    "details", [{"worth": -1}, {"discount": "6%"}, {"price": 1}, {"utilities": ["Cured"]}]
)
def test_bad_criteria_are_refused(details):
    with pytest.raises(bn.ModelError):
        bn.set_criterion(therapy(), "Cost", **details)


@pytest.mark.parametrize(
    ("name", "amounts", "best"),
    [
        ("Cost", [1, 5], "old"),
        ("Total costs (GBP)", [1, 5], "old"),
        ("Cost of care", [-1, -5], "old"),
        ("Cost saved", [1, 5], "new"),
        ("Years", [1, 5], "new"),
    ],
)
def test_a_new_cost_never_prefers_the_dearest_option(name, amounts, best):
    net = bn.add_utility(bn.add_decision(bn.Network(), "D", ["old", "new"]), "U", ["D"], amounts)
    net = bn.set_criterion(net, name, ["U"])
    assert bn.solve(net).policies["D"].choose() == best
    assert not bn.check(net)


def test_the_checker_turns_round_a_cost_that_adds_to_the_total():
    (note,) = bn.check(net := bn.set_criterion(therapy(), "Cost", more_is_better=True))
    assert bn.solve(note.repair.apply(net)).expected_utility == pytest.approx(20500)


@pytest.mark.parametrize("formula", ["ln(Total - 20000)", "-Total"])
def test_the_checker_reports_a_utility_function_that_does_not_suit_the_totals(formula):
    (error,) = bn.check(bn.set_risk_attitude(therapy(), formula=formula))
    assert error.severity == "error"
    assert "utility function" in error.message


@pytest.mark.parametrize("sees", [[], ["Rain"]])
def test_under_a_utility_function_information_is_worth_the_price_that_breaks_even(sees):
    def diagram(sees):
        net = bn.add_decision(bn.add_node(bn.Network(), "Rain", table=[0.3, 0.7]), "Go", sees=sees)
        net = bn.add_utility(net, "U", ["Rain", "Go"], [5, 40, 200, 50])
        return bn.set_risk_attitude(net, formula="ln(Total)")

    value = bn.value_of_information(diagram(sees), "Rain").value
    blind = max(5**0.3 * 200**0.7, 40**0.3 * 50**0.7)
    assert (40 - value) ** 0.3 * (200 - value) ** 0.7 == pytest.approx(blind)
    test = bn.value_of_test(diagram([]), "Rain", "yes", 1, 1)
    assert (test.imperfect.value, test.perfect.value) == pytest.approx((value, value))


def test_a_utility_that_joins_a_criterion_counts_as_the_others_do():
    net = bn.update_nodes(therapy(), ["Price", "Care"], counted="half at both ends")
    assert bn.set_criterion(net, "Cost", "Life")["Life"].counted == "half at both ends"
    own = bn.update_nodes(net, ["Life"], counted="from step 1")
    assert bn.set_criterion(own, "Cost", "Life")["Life"].counted == "from step 1"
    mixed = bn.update_nodes(net, ["Price"], counted="every step")
    assert bn.set_criterion(mixed, "Cost", "Life")["Life"].counted == "every step"
    assert bn.set_criterion(mixed, "Cost", "Price") == mixed


def test_counted_steps_move_beliefs_in_a_comparison_and_unrolling_says_what_it_loses():
    net = bn.add_decision(bn.Network(), "Drug", ["old", "new"], timing="static")
    net = bn.add_utility(net, "Price", ["Drug"], [0, -1.5], timing="static")
    net = bn.set_steps(bn.add_utility(net, "Life", ["Drug"], [0, 1]), 2)
    later = bn.update_nodes(net, "Life", counted="from step 1")
    assert {each.node for each in bn.compare_versions(net, later).moved} == {"Drug"}
    losses = bn.losses(bn.set_report(later, title="Drugs"), "a.net")
    assert "That leaves out: choices for the report." in losses
