import random

import numpy as np
import pytest

import bneditor as bn
from bneditor.inference.decisions import expected_utility, policy_updating
from tests.inference.decisions.policies import (
    Enumeration,
    random_entries,
    random_limited_diagram,
)


def worth_of(every, policies):
    return (every.under(policies) * every.total).sum()


def test_random_diagrams_against_every_policy(monkeypatch):
    monkeypatch.setattr(policy_updating, "_BATCH_CELLS", 64)
    updated = 0
    for seed in range(85):
        net = random_limited_diagram(seed)
        evidence, do = random_entries(net, seed)
        every = Enumeration(net, evidence, do)
        if not every.weights.any():
            with pytest.raises(bn.ImpossibleEvidence):
                bn.solve(net, evidence, do)
            continue
        solution = bn.solve(net, evidence, do)
        updated += not solution.solver.by_induction
        assert not solution.is_local
        assert solution.expected_utility == pytest.approx(every.best()), seed
        assert worth_of(every, solution.policies) == pytest.approx(solution.expected_utility)
        assert sum(solution.utilities.values()) == pytest.approx(solution.expected_utility)
        first = net.decisions[0]
        for option, worth in (solution.options.get(first) or {}).items():
            assert worth == pytest.approx(Enumeration(net, evidence | {first: option}, do).best())
    assert updated > 15


def test_a_policy_that_is_only_locally_best_says_so_and_no_decision_can_better_it(monkeypatch):
    monkeypatch.setattr(policy_updating, "MOST_WORK", 1)
    monkeypatch.setattr(policy_updating, "STARTS", 2)
    local = 0
    for seed in range(35):
        net = random_limited_diagram(seed)
        solution, every = bn.solve(net), Enumeration(net)
        assert worth_of(every, solution.policies) == pytest.approx(solution.expected_utility)
        if not solution.is_local:
            assert solution.expected_utility == pytest.approx(every.best())
            continue
        local += 1
        for name in net.decisions:
            others = {d: policy for d, policy in solution.policies.items() if d != name}
            assert every.best(others) == pytest.approx(solution.expected_utility)
        assert "only locally best" in bn.outcome_distribution(net).result().sentence
    assert local > 5


def pigs(months):
    """The example of Lauritzen and Nilsson (2001): treat on this month's test alone."""
    net = bn.add_node(bn.Network(), "h1", ["ill", "well"], table=[0.1, 0.9])
    for month in range(1, months):
        health, test, treat = (f"{letter}{month}" for letter in "htd")
        net = bn.add_node(net, test, ["pos", "neg"], [health], [[0.8, 0.2], [0.1, 0.9]])
        net = bn.add_decision(net, treat, ["treat", "leave"], [test], remembers=False)
        net = bn.add_utility(net, f"u{month}", [treat], [-100, 0])
        rows = [[0.5, 0.5], [0.9, 0.1], [0.1, 0.9], [0.2, 0.8]]
        net = bn.add_node(net, f"h{month + 1}", ["ill", "well"], [health, treat], rows)
    return bn.add_utility(net, "Price", [f"h{months}"], [300, 1000])


def test_the_pigs_of_the_paper():
    net = pigs(4)
    solution = bn.solve(net)
    assert round(solution.expected_utility) == 727
    chosen = [
        [policy.choose({f"t{name[1]}": t}) for t in ("pos", "neg")]
        for name, policy in solution.policies.items()
    ]
    assert chosen == [["leave", "leave"], ["treat", "leave"], ["treat", "leave"]]
    assert (
        round(bn.solve(bn.update_nodes(net, net.decisions, remembers=True)).expected_utility) == 729
    )
    assert bn.solve(pigs(20)).is_local


def test_tables_multiplied_in_turn_give_what_a_junction_tree_does(monkeypatch):
    net = bn.update_nodes(pigs(7), pigs(7).decisions, remembers=True)
    in_turn = bn.solve(net).expected_utility
    monkeypatch.setattr(expected_utility, "_ONE_CLIQUE_CELLS", 0)
    assert bn.solve(net).expected_utility == pytest.approx(in_turn)


def test_a_finding_puts_only_the_decisions_above_it_in_the_past():
    for seed in range(35):
        net, chance = random_limited_diagram(seed), random.Random(seed)
        name = chance.choice([n for n in net if net[n].kind == "chance"])
        before = Enumeration(net).under(bn.solve(net).policies)
        every = Enumeration(net, {name: net[name].states[0]})
        if not (before * every.weights).any():
            continue
        solution = bn.solve(net, {name: net[name].states[0]})
        assert set(solution.made) == bn.model.graph.with_ancestors(net, [name]) & {*net.decisions}
        made = {each: solution.policies[each] for each in solution.made}
        assert solution.expected_utility == pytest.approx(every.best(made))


def test_over_time_a_decision_that_forgets_gets_no_arc_from_the_last():
    net = bn.add_node(bn.Network(), "Ill", table=[0.1, 0.9])
    net = bn.add_node(net, "Test", parents=["Ill"], table=[[0.8, 0.2], [0.1, 0.9]])
    net = bn.add_decision(net, "Treat", sees=["Test"], remembers=False)
    net = bn.add_utility(net, "Gain", ["Ill", "Treat"], [5, -9, -2, 0])
    net = bn.add_temporal_arc(net, "Ill", "Ill")
    plain = bn.unroll(net, 3)
    assert plain["Treat [2]"].parents == ("Test [2]",)
    assert np.isclose(bn.solve(plain).expected_utility, Enumeration(plain).best())


def test_a_soluble_diagram_is_exact_however_many_policies_it_has():
    net = bn.add_node(bn.Network(), "State", table=[0.3, 0.7])
    for agent in range(30):
        net = bn.add_node(net, f"s{agent}", parents=["State"], table=[[0.8, 0.2], [0.2, 0.8]])
        net = bn.add_decision(net, f"d{agent}", sees=[f"s{agent}"], remembers=False)
        net = bn.add_utility(net, f"u{agent}", ["State", f"d{agent}"], [70, 0, 20, 100])
    solution = bn.solve(net)
    assert not (solution.solver.by_induction or solution.is_local)
    assert solution.expected_utility == pytest.approx(30 * 75.6)


def test_one_decision_can_signal_to_another_that_forgets():
    net = bn.add_decision(bn.add_node(bn.Network(), "Coin", table=[0.5, 0.5]), "Nod", sees=["Coin"])
    net = bn.add_decision(net, "Guess", sees=["Nod"], remembers=False)
    net = bn.add_utility(net, "Prize", ["Coin", "Guess"], [100, 0, 0, 100])
    assert bn.solve(net).expected_utility == pytest.approx(100)
    assert not bn.check(net)
