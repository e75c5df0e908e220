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
