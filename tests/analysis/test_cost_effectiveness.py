import json
import math
import random

import numpy as np
import pytest

import bneditor as bn
from bneditor.analysis import registry
from bneditor.cli import main
from tests.inference.decisions.policies import Enumeration, follows_a_decision, random_diagram


def appraisal(net, costs=("Price",), effects=("Life",), worth=1000):
    net = bn.set_criterion(net, "Cost", costs, unit="GBP", more_is_better=False)
    return bn.set_criterion(net, "Years", effects, worth=worth)


def five_options():
    net = bn.add_decision(bn.Network(), "Drug", "abcde")
    net = bn.add_utility(net, "Price", ["Drug"], [0, 900, 1000, 1500, 4000])
    return appraisal(bn.add_utility(net, "Life", ["Drug"], [1, 2, 3, 2.5, 4]))


def screening():
    net = bn.add_node(bn.Network(), "Ill", table=[0.1, 0.9])
    net = bn.add_decision(net, "Test")
    rows = [[0.9, 0.1], [0.2, 0.8], [0, 1], [0, 1]]
    net = bn.add_node(net, "Result", ["positive", "negative"], ["Test", "Ill"], rows)
    net = bn.add_decision(net, "Treat", sees=["Result"])
    net = bn.add_utility(net, "Price", ["Test", "Treat"], [1050, 50, 1000, 0])
    return appraisal(bn.add_utility(net, "Life", ["Ill", "Treat"], [9, 4, 10, 10]))


def test_dominance_extended_dominance_and_ratios():
    found = bn.cost_effectiveness(five_options())
    assert [(s.description[-1], s.status, s.icer) for s in found.strategies] == [
        ("a", "on the frontier", None),
        ("b", "extendedly dominated", None),
        ("c", "on the frontier", 500),
        ("d", "dominated", None),
        ("e", "on the frontier", 3000),
    ]
    assert (found.best.description, found.best.net_benefit(1000)) == ("Drug = c", 2000)
    assert bn.cost_effectiveness(five_options(), willingness_to_pay=3001).best.cost == 4000


def test_a_strategy_that_acts_on_a_test_is_found_and_put_in_words():
    _, middle, last = bn.cost_effectiveness(screening()).frontier
    assert middle.description == "Test = yes; Treat = yes if Result = positive, else no"
    assert (middle.icer, last.icer) == pytest.approx((320 / 0.45, 680 / 0.05))


def test_an_effect_of_which_less_is_better_counts_as_averted():
    net = bn.set_table(five_options(), "Life", [-1, -2, -3, -2.5, -4])
    found = bn.cost_effectiveness(bn.set_criterion(net, "Years", more_is_better=False))
    assert [each.icer for each in found.frontier] == [None, 500, 3000]
    assert "averted" in found.result().sentence


@pytest.mark.parametrize("seed", range(25))
def test_the_frontier_is_that_of_all_policies(seed):
    net, chance = random_diagram(seed, 100), random.Random(seed)
    parents = [net.decisions[-1], chance.choice([n for n in net if n not in net.utilities])]
    parents = list(dict.fromkeys(parents))
    values = [chance.randint(0, 9) for _ in range(math.prod(len(net[p].states) for p in parents))]
    net = appraisal(bn.add_utility(net, "Life", parents, values), net.utilities, worth=2)
    free = [n for n in net if n not in net.utilities and not follows_a_decision(net, n)]
    evidence = {n: [chance.uniform(0.1, 1) for _ in net[n].states] for n in free[:1]}
    found = bn.cost_effectiveness(net, evidence)
    ratios = [each.icer for each in found.frontier[1:]]
    assert np.all(np.diff(ratios) > 0)
    # The best net benefit is convex in the worth, so its corners and its ends settle it.
    for worth in (0, *ratios, 1e4):
        best = Enumeration(bn.set_criterion(net, "Years", worth=worth), evidence).best()
        assert max(each.net_benefit(worth) for each in found.frontier) == pytest.approx(best)


def test_the_command(tmp_path, capsys):
    bn.save(five_options(), path := tmp_path / "a.bif")
    options = ["--cost-effectiveness", "--willingness-to-pay", "4000", "--effect", "Years"]
    assert main(["solve", str(path), *options, "--json"]) == 0
    assert "“e” costs 3,000 for each unit" in json.loads(capsys.readouterr().out)["sentence"]


def test_the_best_policy_adds_up_each_utility_over_the_steps():
    result = registry.BEST_POLICY.result(bn.Engine(bn.example("hiv")), bn.Job())
    totals = dict(row.values for row in result.tables[-1].rows)
    assert list(totals) == ["Drugs", "Care", "Alive"]
    assert totals["Drugs"] + totals["Care"] == pytest.approx(50_602, abs=0.5)


def test_the_parts_of_a_net_cost_get_columns_of_their_own():
    net = bn.add_utility(five_options(), "Waiting", ["Drug"], [0, 1, 2, 3, 4])
    net = bn.set_criterion(net, "Days", ["Waiting"], more_is_better=False)
    tables = (bn.cost_effectiveness(each).result().tables[0] for each in (five_options(), net))
    alone, several = ([column.title for column in table.columns] for table in tables)
    assert alone[-1] == "Net benefit"
    assert several[-3:] == ["Net benefit", "Cost (GBP)", "Days"]
