import math

import pytest

import bneditor

COPY = [[1, 0], [0, 1]]


def with_sensors(network, parent, count, table):
    names = [f"{parent}{number}" for number in range(count)]
    for name in names:
        network = bneditor.add_node(network, name, parents=[parent], table=table)
    return network, dict.fromkeys(names, "yes")


@pytest.fixture(scope="module", params=[400, 2000])
def opposed(request):
    network = bneditor.add_node(bneditor.Network(), "A")
    network = bneditor.add_node(network, "B", parents=["A"], table=COPY)
    network = bneditor.add_node(network, "C", parents=["B"], table=COPY)
    network, under_a = with_sensors(network, "A", request.param, [[0.9, 0.1], [0.1, 0.9]])
    network, under_c = with_sensors(network, "C", request.param, [[0.1, 0.9], [0.9, 0.1]])
    return network, under_a, under_c


@pytest.mark.parametrize("targets", [None, ["A", "B", "C"]])
def test_opposing_findings_cancel(opposed, targets):
    network, under_a, under_c = opposed
    beliefs = bneditor.Engine(network).query(under_a | under_c, targets=targets)
    assert [beliefs[name]["yes"] for name in "ABC"] == pytest.approx([0.5] * 3, abs=1e-9)
    assert beliefs.log_evidence == pytest.approx(len(under_a) * math.log(0.09), abs=1e-8)


def test_one_engine_goes_to_logs_and_back(opposed):
    network, under_a, under_c = opposed
    engine = bneditor.Engine(network)
    assert 0 < engine.query(under_a)["C"]["no"] < 1e-300
    assert engine.query({"A0": "yes"})["C"]["yes"] == pytest.approx(0.9)
    assert engine.query(under_a | under_c | {"A0": "no"})["B"]["yes"] == pytest.approx(1 / 82)
    assert engine.query(under_a | {"C": "no"})["A"]["no"] == 1


def test_the_joint_and_the_explanation_do_not_underflow(opposed):
    network, under_a, under_c = opposed
    engine, evidence = bneditor.Engine(network), under_a | under_c | {"A0": "no"}
    assert engine.joint(["A", "C"], evidence).ravel() == pytest.approx([1 / 82, 0, 0, 81 / 82])
    best = engine.most_probable(evidence)
    assert (best.states["B"], best.probability) == ("no", pytest.approx(81 / 82))


def test_only_the_true_clash_is_blamed_among_many_findings(opposed):
    network, under_a, under_c = opposed
    with pytest.raises(bneditor.ImpossibleEvidence) as raised:
        bneditor.Engine(network).query(under_a | {"A": "yes"} | under_c | {"C": "no"})
    assert raised.value.findings == ("A", "C")


@pytest.mark.parametrize("targets", [None, ["n0"]])
def test_a_prior_too_small_for_a_float_is_still_possible(targets):
    network = bneditor.add_node(bneditor.Network(), "n0", table=[0.1, 0.9])
    for step in range(1, 1000):
        table = [[0.1, 0.9], [0, 1]]
        network = bneditor.add_node(network, f"n{step}", parents=[f"n{step - 1}"], table=table)
    beliefs = bneditor.Engine(network).query({"n999": "yes"}, targets=targets)
    assert beliefs["n0"]["yes"] == 1
    assert beliefs.log_evidence == pytest.approx(1000 * math.log(0.1))
