"""Rules that are fitted to cases, and tables that are shrunk."""

import numpy as np
import pytest

import bneditor as bn
from bneditor.model.rules import Logistic
from tests.formats import showcase

LEVELS = ["none", "mild", "severe"]


def causes(states=("no", "yes")):
    net = bn.add_node(bn.Network(), "A", ["no", "yes"], table=[0.6, 0.4])
    net = bn.add_node(net, "B", ["low", "medium", "high"], table=[0.3, 0.3, 0.4])
    return bn.add_node(net, "Y", states, ["A", "B"])


def every_case(net, count=1e6):
    """Cases in exactly the network's proportions."""
    joint = np.einsum("a,b,aby->aby", *(node.table for node in net.nodes))
    states = np.argwhere(joint >= 0)
    return bn.Cases.of_states([node.variable for node in net.nodes], states, joint.ravel() * count)


def noisy():
    effects = {
        "A": {"yes": {"mild": 0.5, "severe": 0.2}},
        "B": {"medium": {"mild": 0.3}, "high": {"mild": 0.1, "severe": 0.6}},
    }
    return bn.set_noisy_max(causes(LEVELS), "Y", effects, {"mild": 0.05, "severe": 0.01})


def logistic(order=None):
    width = 1 if order else 3
    effects = [np.random.default_rng(n).normal(size=(n, width)) for n in (2, 3)]
    return bn.set_table(causes(LEVELS), "Y", Logistic.of([0, 0.5, -1], effects, order))


TRUE = {"noisy-max": noisy(), "logistic": logistic(), "ordinal": logistic((0, 1, 2))}


@pytest.mark.parametrize("kind", TRUE)
def test_a_rule_is_recovered_by_counting_and_by_em_and_is_saved(kind, tmp_path):
    true = TRUE[kind]
    fitted = bn.fit(causes(LEVELS), every_case(true), prior=0, rules={"Y": kind}).network
    assert fitted["Y"].table == pytest.approx(true["Y"].table, abs=1e-5)
    bn.save(fitted, tmp_path / "rule.bif")
    assert bn.load(tmp_path / "rule.bif")["Y"].cpd == fitted["Y"].cpd
    again = bn.fit(fitted, bn.sample(true, 4000, missing=0.2, seed=1))
    assert again.used_em and again.converged and "Y" in again.learned
    assert 1e-4 < np.abs(again.network["Y"].table - true["Y"].table).max() < 0.06


def test_a_typed_noisy_max_is_fitted_only_when_asked_and_overrides_stay():
    cases = every_case(logistic(), 500)
    assert bn.fit(noisy(), cases).network["Y"] == noisy()["Y"]
    net = bn.set_row(noisy(), "Y", {"A": "no", "B": "low"}, [0.2, 0.3, 0.5])
    fitted = bn.fit(net, cases, rules={"Y": "noisy-or"}).network["Y"]
    assert fitted.cpd.rule.is_fitted
    assert fitted.table[0, 0].tolist() == [0.2, 0.3, 0.5]


def test_a_noisy_or_too_large_for_a_table_is_fitted():
    net, names = bn.Network(), [f"C{index}" for index in range(30)]
    for name in names:
        net = bn.add_node(net, name, table=[0.1, 0.9])
    net = bn.set_noisy_or(bn.add_node(net, "Y"), "Y", {})
    for name in names:
        net = bn.add_arc(net, name, "Y")
    cases = bn.sample(bn.set_noisy_or(net, "Y", {"C0": 0.8}, 0.1), 1500, seed=1)
    rule = bn.fit(net, cases, rules={"Y": "noisy-or"}).network["Y"].cpd.rule
    assert rule.effects[0][0][0] == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize("kind", ["logistic", "ordinal"])
@pytest.mark.parametrize("bounds", [None, [0, 1, 2, 3]])
def test_a_quantity_counts_as_its_very_number(kind, bounds):
    random = np.random.default_rng(0)
    year, group = random.normal(2000, 5, 400), random.integers(0, 2, 400)
    level = np.digitize((year - 2000) / 3 + group + random.logistic(size=400), [0, 1.5])
    net = bn.add_node(bn.add_quantity(bn.Network(), "Year", "Normal(2000, 5)"), "G", ["u", "v"])
    net = bn.add_node(net, "Y", LEVELS, ["Year", "G"], bounds=bounds)
    cases = {"Year": year, "G": np.take(["u", "v"], group), "Y": np.take(LEVELS, level)}
    net = bn.fit(net, cases, rules={"Y": kind}).network
    rule = net["Y"].cpd.rule
    expected = rule.chances(2004 * np.array(rule.effects[0][0]) + rule.effects[1][1])
    assert expected[2] == pytest.approx(1 / (1 + np.exp(1.5 - 4 / 3 - 1)), abs=0.08)
    scored = bn.predict(net, {"Year": [2004.0], "G": ["v"]}, "Y")
    assert scored.probabilities[0] == pytest.approx(expected, abs=1e-6)
    beliefs = bn.Engine(net).query({"Year": 2004.0, "G": "v"})["Y"]
    assert [beliefs[state] for state in LEVELS] == pytest.approx(expected, abs=1e-6)


def test_sparse_rows_are_shrunk_unless_a_prior_is_given(shared):
    path = shared / "files/data/nhefs_death.csv"
    required = [(name, "death") for name in bn.read_cases(path).names[:-1]]
    net = bn.learn_structure(path, required=required, effort="quick")

    def death_rate(network):
        return bn.Engine(network).query()["death"][network["death"].states[1]]

    assert death_rate(net) == pytest.approx(0.195, abs=0.01)
    counted = bn.fit(bn.learn_structure(path, required=required, effort="quick", prior=1), path)
    assert death_rate(counted.network) > 0.45
    assert counted.mostly_empty == ("death",)
    for remedy in ({"shrink": True}, {"rules": {"death": "logistic"}}):
        mended = bn.fit(counted.network, path, **remedy)
        assert death_rate(mended.network) == pytest.approx(0.195, abs=0.01)
        assert not mended.mostly_empty


@pytest.mark.parametrize(("columns", "locked"), [("ABY", ["Y"]), ("AB", [])])
def test_no_table_is_lost_to_a_rule_that_is_not_fitted(columns, locked):
    cases = every_case(noisy()).select(columns)
    with pytest.raises(bn.ModelError, match="locked, or has no cases"):
        bn.fit(noisy(), cases, rules={"Y": "logistic"}, locked=locked)


@pytest.mark.parametrize("row", [[0, 0], [np.nan, 0.5], [-1, 2]])
def test_an_override_with_an_error_is_named_before_fitting(row):
    broken = bn.set_row(showcase.study(), "Death", {"Age": "young", "Dose": "high"}, row)
    with pytest.raises(bn.ModelError, match="“Death” overrides its rule"):
        bn.fit(broken, showcase.study_cases())
