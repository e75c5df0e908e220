"""The value of a drawn test, and the decision tree."""

import pytest

import bneditor as bn
from bneditor.analysis.registry import NotApplicable
from bneditor.drawing.bar_chart import result_picture
from bneditor.drawing.tree_chart import MOST_ENDS, first_folded
from tests.diagrams import umbrella, wildcatter
from tests.inference.decisions.policies import (
    Enumeration,
    random_diagram,
    random_entries,
    random_limited_diagram,
)
from tests.inference.decisions.test_limited_memory import pigs


@pytest.mark.parametrize("is_seen", [True, False])
def test_a_drawn_test_against_its_price(is_seen):
    net = umbrella() if is_seen else bn.remove_arc(umbrella(), "Forecast", "Umbrella")
    found = bn.value_of_test(bn.update_nodes(net, ["Forecast"], observing_cost=4), "Forecast")
    assert (found.imperfect.value, found.perfect.value) == pytest.approx((5.6, 21))
    assert found.advice == {"Sunny": ("Leave",), "Cloudy": ("Leave",), "Rainy": ("Take",)}
    result = found.result()
    assert "At a price of 4 it pays, and gains 1.6" in result.sentence
    assert [row.values[1] for row in result.tables[1].rows] == pytest.approx([0.365, 0.255, 0.38])
    assert len(result.tables[0].rows[0].actions()) == (not is_seen)


def test_what_a_test_needs_is_asked_for():
    with pytest.raises(bn.ModelError, match="Retract it"):
        bn.value_of_test(umbrella(), "Forecast", evidence={"Forecast": "Sunny"})
    with pytest.raises(bn.ModelError, match="a sensitivity and a specificity"):
        bn.value_of_test(umbrella(), "Weather", "Rain", 0.9)
    assert "Any cost of “Test”" in bn.value_of_test(wildcatter(), "Result").result().sentence


def test_information_with_limited_memory_against_every_policy():
    told = 0
    for seed in range(25):
        net = random_limited_diagram(seed, 40)
        evidence, do = random_entries(net, seed)
        if not Enumeration(net, evidence, do).weights.any():
            continue
        try:
            values = bn.information_values(net, evidence, do)
        except NotApplicable:
            continue
        for found in values:
            if found.already_seen and not any(net[d].remembers for d in net.decisions):
                blind = net
                for decision in set(net.children[found.node]) & set(net.decisions):
                    blind = bn.remove_arc(blind, found.node, decision)
                assert found.not_knowing == pytest.approx(Enumeration(blind, evidence, do).best())
            elif not found.already_seen and len(net[found.before].parents) < 2:
                told += 1
                seeing = bn.add_arc(net, found.node, found.before)
                assert found.knowing == pytest.approx(Enumeration(seeing, evidence, do).best())
                test = bn.value_of_test(
                    net, found.node, evidence=evidence, do=do, before=found.before
                )
                assert test.imperfect == found
    assert told > 10


def test_information_is_not_valued_against_a_policy_that_is_only_locally_best():
    with pytest.raises(bn.ModelError, match="only locally best"):
        bn.information_values(pigs(12))


def test_the_wildcatters_tree_is_the_textbooks():
    root = bn.decision_tree(wildcatter()).root
    test, skip = root.branches
    assert (root.value, test.value, skip.value) == pytest.approx((22.5, 22.5, 20))
    assert (test.is_best, skip.is_best) == (True, False)
    assert [each.probability for each in test.branches] == pytest.approx([0.24, 0.35, 0.41])
    # There is no result without the test, and the oil doesn't matter without drilling.
    drill, leave = skip.branches
    assert (leave.label, leave.value, leave.branches) == ("Drill = no", 0, ())
    assert [(b.probability, b.value) for b in drill.branches] == [
        pytest.approx(each) for each in ((0.5, -70), (0.3, 50), (0.2, 200))
    ]


@pytest.mark.parametrize("draw", [random_diagram, random_limited_diagram])
def test_the_rollback_against_every_policy(draw):
    drawn = 0
    for seed in range(40):
        net = draw(seed, 60)
        evidence, do = random_entries(net, seed)
        every = Enumeration(net, evidence, do)
        try:
            root = bn.decision_tree(net, evidence, do).root
        except (NotApplicable, bn.ImpossibleEvidence):
            continue
        drawn += 1
        assert root.value == pytest.approx(every.best(), abs=1e-9), seed
        for _, fork in root.walk():
            if fork.branches and not fork.branches[0].is_option:
                assert sum(each.probability for each in fork.branches) == pytest.approx(1)
    assert drawn > 15


def test_a_tree_starts_folded_and_has_its_limits():
    def remembering(months):
        net = pigs(months)
        return bn.update_nodes(net, net.decisions, remembers=True)

    tree = bn.decision_tree(remembering(5))
    shown = dict(tree.root.walk(first_folded(tree.root)))
    assert MOST_ENDS - 2 < sum((*route, 0) not in shown for route in shown) <= MOST_ENDS
    assert "d1 = leave" in result_picture(tree.result())._repr_svg_()
    with pytest.raises(NotApplicable, match="more than 5,000 paths"):
        bn.decision_tree(remembering(8))
    with pytest.raises(NotApplicable, match="limited memory"):
        bn.decision_tree(pigs(4))
