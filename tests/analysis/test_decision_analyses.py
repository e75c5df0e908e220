import math
from collections import Counter

import pytest

import bneditor as bn
from bneditor.inference.decisions import totals
from tests.diagrams import umbrella, wildcatter
from tests.inference.decisions.policies import Enumeration, known, random_diagram


def test_what_the_weather_and_its_forecast_are_worth():
    weather, forecast = bn.information_values(umbrella())
    assert (weather.knowing, weather.value) == pytest.approx((91, 15.4))
    assert (forecast.not_knowing, forecast.value) == pytest.approx((70, 5.6))
    assert forecast.already_seen
    blind = bn.remove_nodes(umbrella(), ["Forecast"])
    test = umbrella()["Forecast"].table
    assert bn.value_of_information(blind, "Weather", test=test).value == pytest.approx(5.6)


def test_a_test_is_worth_between_nothing_and_the_truth():
    net = umbrella()
    worth = [
        bn.value_of_information(
            net, "Weather", test=bn.screening_test(net["Weather"], "Rain", p, p)
        )
        for p in (0.5, 1)
    ]
    assert [each.value for each in worth] == pytest.approx([0, 15.4])
    with pytest.raises(bn.ModelError, match="add up to 1"):
        bn.value_of_information(net, "Weather", test=[[0.9, 0.9], [0.1, 0.9]])


def test_information_comes_no_sooner_than_it_can():
    assert bn.value_of_information(wildcatter(), "Result").before == "Drill"
    assert bn.value_of_information(wildcatter(), "Oil").knowing == pytest.approx(55)
    with pytest.raises(bn.ModelError, match="“Result” follows from “Test”"):
        bn.value_of_information(wildcatter(), "Result", before="Test")
    with pytest.raises(bn.ModelError, match="Every decision is fixed"):
        bn.information_values(umbrella(), {"Umbrella": "Take"})


def test_what_only_a_later_decision_sees_is_valued_there():
    net = bn.add_arc(bn.add_decision(umbrella(), "Hat"), "Hat", "Umbrella")
    seen = bn.value_of_information(net, "Forecast")
    assert (seen.before, seen.value) == ("Umbrella", pytest.approx(5.6))
    assert bn.value_of_information(net, "Forecast", before="Hat").value == 0


def test_values_of_information_against_every_policy():
    compared = 0
    for seed in range(60):
        net = random_diagram(seed, most_policies=16)
        for found in bn.information_values(net):
            if found.already_seen:
                continue
            told = bn.add_arc(net, found.node, found.before)
            cases = {
                d: math.prod(len(told[n].states) for n in known(told, d)) for d in told.decisions
            }
            if math.prod(len(told[d].states) ** count for d, count in cases.items()) <= 2000:
                assert found.knowing == pytest.approx(Enumeration(told).best(), abs=1e-9)
                compared += 1
    assert compared > 40


@pytest.mark.parametrize("most", [0, 2**20], ids=["running totals", "joint"])
def test_outcomes_against_enumeration(most, monkeypatch):
    monkeypatch.setattr(totals, "MOST_JOINT_CELLS", most)
    for seed in range(40):
        net = random_diagram(seed)
        every, expected = Enumeration(net), Counter()
        joint = every.under(bn.solve(net).policies)
        for total, chance in zip(every.total[joint > 0], joint[joint > 0], strict=True):
            expected[total] += chance
        found = bn.outcome_distribution(net)
        assert dict(zip(found.values, found.probabilities, strict=True)) == pytest.approx(expected)


def test_the_wildcatters_risk():
    found = bn.outcome_distribution(wildcatter())
    assert found.values.tolist() == [-80, -10, 40, 190]
    assert (found.mean, found.deviation**2) == pytest.approx((22.5, 7648.75))
    assert found.chance_below(0) == pytest.approx(0.61)


ON_TABLES = {
    "explain": lambda net, e: bn.explain_belief(net, "Oil", evidence=e).belief,
    "findings": lambda net, e: bn.finding_sensitivity(net, "Oil", evidence=e).belief,
    "entries": lambda net, e: bn.parameter_sensitivity(net, "Oil", evidence=e).belief,
    "intervals": lambda net, e: bn.credible_intervals(net, e).nodes["Oil"]["dry"].belief,
}


@pytest.mark.parametrize("work", ON_TABLES.values(), ids=ON_TABLES)
def test_work_on_tables_takes_fixed_decisions_as_interventions(work):
    fixed = {"Test": "yes", "Drill": "no", "Result": "closed"}
    assert work(wildcatter(), fixed) == pytest.approx(0.05 / 0.24, abs=0.01)


def test_arcs_into_decisions_and_utilities_have_no_strength():
    assert list(bn.arc_strengths(umbrella())) == [("Weather", "Forecast")]


def test_scenarios_and_the_report_give_expected_utilities():
    net = bn.save_scenario(bn.set_finding(umbrella(), "Weather", "Rain"), "Wet")
    net = bn.save_scenario(bn.set_finding(bn.retract(net), "Umbrella", "Take"), "Careful")
    assert bn.compare_scenarios(net).expected_utilities == pytest.approx({"Wet": 70, "Careful": 35})
    report = bn.report_html(bn.retract(net))
    for words in ("expected utility of 75.6", "Policy of Umbrella", "15.4", "A utility, with"):
        assert words in report


def test_versions_tell_of_weights_and_utilities():
    new = bn.set_table(
        bn.update_nodes(umbrella(), ["Happiness"], weight=2), "Happiness", [70, 0, 25, 100]
    )
    said = " ".join(each.sentence for each in bn.compare_versions(umbrella(), new).differences)
    assert "weight" in said
    assert "the utility for Weather = NoRain, Umbrella = Take went from 20 to 25" in said
