import numpy as np
import pytest

import bneditor as bn
from bneditor.inference.decisions import expected_utility
from bneditor.model.rules import NoisyMax
from tests.diagrams import umbrella, wildcatter
from tests.inference.decisions.policies import Enumeration, random_diagram, random_entries


def test_the_umbrella():
    solution = bn.solve(umbrella())
    assert solution.expected_utility == pytest.approx(75.6)
    assert solution.options["Umbrella"] == pytest.approx({"Take": 35, "Leave": 70})
    policy = solution.policies["Umbrella"]
    assert [option for _, option, _ in policy.cases()] == ["Leave", "Leave", "Take"]
    assert policy.choose({"Forecast": "Rainy", "Other": "x"}) == "Take"
    blind = bn.remove_arc(umbrella(), "Forecast", "Umbrella")
    assert bn.solve(blind).expected_utility == pytest.approx(70)
    knowing = bn.add_arc(umbrella(), "Weather", "Umbrella")
    assert bn.solve(knowing).expected_utility == pytest.approx(91)


def test_the_wildcatter_also_where_the_test_is_only_remembered():
    for net in (wildcatter(), bn.remove_arc(wildcatter(), "Test", "Drill")):
        solution = bn.solve(net)
        assert solution.expected_utility == pytest.approx(22.5)
        assert solution.options["Test"] == pytest.approx({"yes": 22.5, "no": 20})
        assert solution.utilities == pytest.approx({"Cost": -10, "Reward": 32.5})


@pytest.mark.parametrize("one_clique", [0, 2000], ids=["trees", "cliques"])
def test_random_diagrams_against_every_policy(one_clique, monkeypatch):
    monkeypatch.setattr(expected_utility, "_ONE_CLIQUE_CELLS", one_clique)
    for seed in range(one_clique, one_clique + 150):
        net = random_diagram(seed)
        evidence, do = random_entries(net, seed)
        every = Enumeration(net, evidence, do)
        if not every.weights.any():
            with pytest.raises(bn.ImpossibleEvidence):
                bn.solve(net, evidence, do)
            continue
        engine, best = bn.Engine(net), every.best()
        solution = engine.solve(evidence, do)
        assert solution.expected_utility == pytest.approx(best, abs=1e-9), seed
        joint = every.under(solution.policies)
        assert (joint * every.total).sum() == pytest.approx(solution.expected_utility, abs=1e-9)
        assert sum(solution.utilities.values()) == pytest.approx(best, abs=1e-9)
        beliefs = engine.query(evidence, do)
        assert list(beliefs) == every.names
        for axis, name in enumerate(every.names):
            marginal = np.einsum(joint, range(joint.ndim), [axis])
            assert beliefs.vector(name) == pytest.approx(marginal, abs=1e-9), seed
        for name, options in solution.options.items():
            for option, worth in options.items():
                fixed = Enumeration(net, {**evidence, name: option}, do)
                assert worth == pytest.approx(fixed.best(), abs=1e-9), seed


def test_a_noisy_or_too_large_for_a_table():
    net = bn.add_decision(bn.Network(), "Treat")
    causes = [f"cause {n}" for n in range(40)]
    for cause in causes:
        net = bn.add_node(net, cause, parents=["Treat"], table=[[0.01, 0.99], [0.05, 0.95]])
    rule = NoisyMax((((0.5, 0.5), (0, 1)),) * 40, (0, 1), (0, 1))
    net = bn.add_utility(
        bn.add_node(net, "Ill", parents=causes, table=rule), "Harm", ["Ill"], [-1, 0]
    )
    expected = {"yes": 0.995**40 - 1, "no": 0.975**40 - 1}
    assert bn.solve(net).options["Treat"] == pytest.approx(expected)


def test_findings_too_unlikely_for_a_float():
    net = umbrella()
    for number in range(3):
        rows = [[2e-150, 1], [1e-150, 1]]
        net = bn.add_node(net, f"Omen {number}", parents=["Weather"], table=rows)
    solution = bn.solve(net, {f"Omen {number}": "yes" for number in range(3)})
    assert solution.options["Umbrella"]["Leave"] == pytest.approx(100 * 0.7 / (0.7 + 0.3 * 8))


def test_a_finding_after_a_decision_takes_it_as_made():
    solution = bn.solve(wildcatter(), {"Result": "closed"})
    assert solution.made == ("Test",)
    assert solution.expected_utility == pytest.approx(77.5)
    assert solution.options == {"Drill": pytest.approx({"yes": 77.5, "no": -10})}
    # The test has been paid for, whatever is done about its result.
    declined = bn.solve(wildcatter(), {"Result": "closed", "Drill": "no"})
    assert declined.expected_utility == pytest.approx(-10)


def test_a_finding_that_the_best_policy_never_meets_shows_that_another_was_followed():
    net = bn.add_node(wildcatter(), "Idle", parents=["Test"], table=[[0, 1], [1, 0]])
    assert bn.solve(net, {"Idle": "yes"}).expected_utility == pytest.approx(20)
    assert bn.solve(net, {"Idle": "yes", "Test": "no"}).expected_utility == pytest.approx(20)


def test_unordered_decisions_withhold_only_what_they_move():
    net = bn.add_decision(umbrella(), "Boots")
    with pytest.raises(bn.ModelError, match="whether “Boots” or “Umbrella” is decided first"):
        bn.solve(net)
    beliefs = bn.Engine(net).query()
    assert beliefs.solution is None
    assert set(beliefs.withheld) == {"Boots", "Umbrella"}
    assert beliefs["Weather"]["Rain"] == pytest.approx(0.3)
    assert bn.Engine(net).joint(["Weather"]) == pytest.approx([0.3, 0.7])
    with pytest.raises(bn.ModelError, match="is decided first"):
        bn.Engine(net).joint(["Weather", "Umbrella"])
    assert bn.solve(net, {"Boots": "no"}).expected_utility == pytest.approx(75.6)


@pytest.mark.parametrize(
    ("name", "table"), [("Weather", [0.3, 0.3]), ("Happiness", [1, 2, np.nan, 4])]
)
def test_an_error_in_a_table_is_named(name, table):
    net = bn.set_table(umbrella(), name, table)
    with pytest.raises(bn.ModelError, match=f"“{name}” has an error"):
        bn.solve(net)
    assert bn.Engine(net).query().withheld["Umbrella"] == name


def test_the_engine_follows_edits_in_and_out_of_a_diagram():
    engine = bn.Engine(umbrella())
    assert engine.query()["Umbrella"]["Take"] == pytest.approx(0.38)
    assert engine.joint(["Umbrella", "Weather"])[0, 0] == pytest.approx(0.24)
    assert engine.most_probable().states["Umbrella"] == "Leave"
    engine.update(bn.update_nodes(engine.network, ["Happiness"], weight=-1))
    assert engine.query()["Umbrella"]["Take"] == pytest.approx(0.62)
    with pytest.raises(bn.ModelError, match="is a utility"):
        engine.query(targets=["Happiness"])
    engine.update(bn.remove_nodes(umbrella(), ["Umbrella", "Happiness"]))
    assert list(engine.query()) == ["Weather", "Forecast"]


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"Happiness": "utility"}, "is a utility"),
        ({"Umbrella": [0.2, 0.9]}, "is a decision"),
        ({"Umbrella": [0, 0]}, "Every option"),
    ],
)
def test_findings_that_mean_nothing_are_refused(evidence, message):
    with pytest.raises(bn.ModelError, match=message):
        bn.solve(umbrella(), evidence)


def test_a_policy_past_the_limit_is_refused_before_it_is_made():
    net, last = bn.add_node(bn.Network(), "Hidden", table=[0.5, 0.5]), []
    for step in range(30):
        net = bn.add_node(net, f"Sign {step}", parents=["Hidden"], table=[[0.7, 0.3], [0.4, 0.6]])
        net = bn.add_decision(net, f"Act {step}", sees=[f"Sign {step}", *last])
        last = [f"Act {step}"]
    with pytest.raises(bn.TooLarge, match="Solving needs a table over 31 nodes"):
        bn.solve(bn.add_utility(net, "Gain", ["Hidden", *last], [1, 0, 0, 1]))


def test_a_finding_that_says_nothing_moves_nothing(shared):
    net, ruled_out = bn.load(shared / "faults/ruled-out.bif"), {"Treat": [0, 1, 1]}
    for delay in ({}, {"Delay": [1, 1]}, {"Delay": [1, 1 - 1e-9]}):
        assert bn.solve(net, ruled_out | delay).expected_utility == pytest.approx(77.6)


def test_findings_that_some_policy_allows_are_never_impossible(shared):
    net = bn.load(shared / "faults/oil.bif")
    solution = bn.solve(net, {"Result": "closed", "Oil": "soak"})
    assert solution.expected_utility == pytest.approx(190)
    assert [solution.policies[name].choose() for name in ("Test", "Drill")] == ["yes", "yes"]
    dear = bn.set_table(net, "Cost", [-1000, 0])
    assert bn.solve(dear, {"Result": "closed"}).policies["Test"].choose() == "yes"
    with pytest.raises(bn.ImpossibleEvidence):
        bn.solve(net, {"Result": "closed", "Test": "no"})
