import pytest
from hypothesis import given, settings

import bneditor
from tests.model.random_networks import chain, joint, networks


def verdict(network):
    (only,) = bneditor.judge_expectations(network)
    return only.holds, only.detail


def habitat(rows):
    network = bneditor.add_node(bneditor.Network(), "Pollution", ["High", "Medium", "Low"])
    return bneditor.add_node(network, "Habitat", ["poor", "fair", "good"], ["Pollution"], rows)


@pytest.mark.parametrize(
    ("bounds", "words", "holds"),
    [
        ({"at_least": 0.9}, "at least 90%", True),
        ({"at_least": 0.9001}, "at least 90.01%", False),
        ({"at_most": 0.7}, "at most 70%", False),
        ({"at_least": 0.5, "at_most": 0.9}, "between 50% and 90%", True),
    ],
)
def test_a_belief_within_bounds(bounds, words, holds):
    network = bneditor.expect_belief(chain(2), "B", "yes", given={"A": "yes"}, **bounds)
    sentence = bneditor.describe_expectation(network.expectations[0])
    assert sentence == f"Given A = yes, B = yes is {words}."
    assert verdict(bneditor.set_finding(network, "A", "no")) == (holds, "It is 90%.")


def test_a_later_edit_breaks_a_trend_and_the_step_is_named():
    network = habitat([[0.7, 0.2, 0.1], [0.3, 0.4, 0.3], [0.1, 0.3, 0.6]])
    network = bneditor.expect_trend(network, "Pollution", "Habitat", rising=False)
    assert bneditor.describe_expectation(network.expectations[0]) == (
        "More of Pollution (Low to High) never raises Habitat (poor to good)."
    )
    assert verdict(bneditor.reorder_states(network, "Habitat", ["good", "poor", "fair"]))[0]
    broken = bneditor.set_table(
        network, "Habitat", [[0.2, 0.7, 0.1], *network["Habitat"].table[1:]]
    )
    assert verdict(broken) == (
        False,
        "As Pollution goes from Medium to High, Habitat = fair or more rises from 70% to 80%.",
    )


@settings(max_examples=40)
@given(networks(fewest_states=2))
def test_trends_agree_with_enumeration(network):
    rows = [row / row.sum() for row in joint(network, ["A", "C"]) if row.any()]
    expected = len(rows) > 1 and all(
        later[level:].sum() >= earlier[level:].sum() - 1e-9
        for place, earlier in enumerate(rows)
        for later in rows[place:]
        for level in range(len(earlier))
    )
    assert verdict(bneditor.expect_trend(network, "A", "C"))[0] == expected


def test_what_cannot_be_tested_fails_and_says_why():
    network = bneditor.expect_trend(chain(3, [[1, 0], [0, 1]]), "A", "B")
    assert "where “maybe” of “B” ranks" in verdict(bneditor.add_state(network, "B", "maybe"))[1]
    assert "has an error" in verdict(bneditor.set_table(network, "A", [2, 2]))[1]
    network = bneditor.remove_expectation(network, 0)
    clashing = bneditor.expect_belief(network, "C", "yes", 0.5, given={"A": "yes", "B": "no"})
    assert verdict(clashing)[1].startswith("It can't be tested.")


def test_a_ruled_out_state_is_named():
    network = bneditor.expect_belief(chain(2), "B", "no", 0.5, given={"A": [0, 1]})
    assert bneditor.describe_expectation(*network.expectations, network).startswith("Given A ≠ yes")


@pytest.mark.parametrize(
    "attempt",
    [
        lambda net: bneditor.expect_belief(net, "B", "yes", at_least=70),
        lambda net: bneditor.expect_belief(net, "B", "yes"),
        lambda net: bneditor.expect_belief(net, "B", "perhaps", 0.5),
        lambda net: bneditor.expect_trend(net, "A", "A"),
        lambda net: bneditor.expect_trend(net, "A", "B", given={"A": "yes"}),
        lambda net: bneditor.expect_trend(net, "A", "B", cause_order=["yes"]),
        lambda net: bneditor.remove_expectation(net, 0),
    ],
)
def test_a_senseless_request_is_refused(attempt):
    with pytest.raises(bneditor.ModelError):
        attempt(chain(2))
