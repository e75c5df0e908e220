"""Scoring many targets at once: means, percentiles and best options."""

import csv

import numpy as np
import pytest

import bneditor


def umbrella():
    net = bneditor.add_node(bneditor.Network(), "Rain", table=[0.3, 0.7])
    net = bneditor.add_node(net, "Clouds", parents=["Rain"], table=[[0.8, 0.2], [0.2, 0.8]])
    net = bneditor.add_node(net, "Snow", parents=["Clouds"], table=[[0.1, 0.9], [0, 1]])
    net = bneditor.add_decision(net, "Umbrella", ["take", "leave"])
    net = bneditor.add_node(net, "Seen", parents=["Umbrella"], table=[[0.9, 0.1], [0.2, 0.8]])
    net = bneditor.add_utility(net, "Mood", ["Rain", "Umbrella"], [70, 0, 20, 100])
    net = bneditor.add_utility(net, "Teasing", ["Seen"], [5, 0])
    return bneditor.update_nodes(net, ["Teasing"], weight=-2)


CASES = {
    "Clouds": ["yes", "no", None, "no", "yes"],
    "Snow": [None, "no", None, "yes", None],
    "Seen": ["yes", None, "no", None, "no"],
}
RAIN = np.array([0.24 / 0.38, 0.06 / 0.62, 0.3, np.nan, 0.24 / 0.38])
BY_HAND = np.column_stack([70 * RAIN + 20 * (1 - RAIN) - 9, 100 * (1 - RAIN) - 2])


@pytest.mark.parametrize("later_decision", [False, True])
def test_each_case_gets_its_options_values(later_decision):
    net = umbrella()
    if later_decision:
        net = bneditor.add_decision(net, "Tea", ["yes", "no"], sees=["Umbrella"])
        net = bneditor.add_utility(net, "Warmth", ["Tea"], [3, 1])
    found = bneditor.predict(net, CASES, "Umbrella")
    np.testing.assert_allclose(found.values, BY_HAND + 3 * later_decision)
    np.testing.assert_allclose(np.exp(found.log_evidence), [0.38, 0.62, 1, 0, 0.38])
    assert [found.best.text(row) for row in range(5)] == ["take", "leave", "leave", "", "take"]
    assert "comes before Seen" in found.notices[-2]
    assert "Impossible" in found.notices[-1]


def test_what_comes_after_a_decision_is_no_evidence_for_it(tmp_path):
    net = bneditor.add_decision(umbrella(), "Tea", ["yes", "no"], sees=["Umbrella"])
    net = bneditor.add_node(net, "Full", parents=["Tea"], table=[[0.9, 0.1], [0.2, 0.8]])
    net = bneditor.add_utility(net, "Warmth", ["Tea"], [3, 1])
    cases = {"Clouds": ["yes"] * 2, "Umbrella": ["take", "leave"], "Tea": ["no", "yes"]}
    found = bneditor.predict(net, cases | {"Full": [None, "no"]}, "Umbrella")
    np.testing.assert_allclose(found.values, [BY_HAND[0] + 3] * 2)
    bneditor.predict_file(net, cases, out := tmp_path / "out.csv", ["Umbrella", "Seen"])
    rows = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert [float(row["P(Seen=yes)"]) for row in rows] == pytest.approx([0.9, 0.2])
    assert [float(row["Value(Umbrella=take)"]) for row in rows] == pytest.approx(found.values[:, 0])


def test_a_filter_that_no_row_passes_is_refused(tmp_path):
    net, none = umbrella(), 'Clouds == "maybe"'
    with pytest.raises(bneditor.ModelError, match="No row passes"):
        bneditor.predict(net, CASES, "Umbrella", where=none)
    with pytest.raises(bneditor.ModelError, match="No row passes"):
        bneditor.predict_file(net, CASES, tmp_path / "out.csv", "Umbrella", where=none)
    assert not (tmp_path / "out.csv").exists()
    assert (
        "keeps 2 of 5" in bneditor.predict(net, CASES, "Umbrella", where='Clouds=="no"').notices[0]
    )


def test_an_attitude_to_risk_gives_certainty_equivalents():
    net = bneditor.remove_nodes(umbrella(), ["Teasing", "Seen"])
    found = bneditor.predict(bneditor.set_risk_attitude(net, 50), {"Snow": ["yes"]}, "Umbrella")
    chances = np.array([RAIN[0], 1 - RAIN[0]])
    expected = [-50 * np.log(chances @ np.exp(-np.array(own) / 50)) for own in ([70, 20], [0, 100])]
    np.testing.assert_allclose(found.values[0], expected)


def test_a_file_gets_the_columns_of_every_kind_of_target(tmp_path):
    net = bneditor.add_quantity(
        umbrella(), "Depth", "if(Rain == 'yes', 10, 2) + Normal(0, 1)", ["Rain"]
    )
    net = bneditor.add_node(net, "Hours", ["few", "many"], ["Rain"], [[0.2, 0.8], [1, 0]])
    net = bneditor.set_intervals(net, "Hours", [0, 2, 10])
    net = bneditor.set_table(net, "Hours", [[0.2, 0.8], [1, 0]])
    (source := tmp_path / "cases.csv").write_text("Plot,Rain\na,yes\nb,no\nc,yes\n")
    bneditor.predict_file(net, source, tmp_path / "out.csv", ["Hours", "Umbrella", "Depth"])
    wet, dry, again = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert {**again, "Plot": "a"} == wet
    assert (wet["Best Umbrella"], dry["Best Umbrella"]) == ("take", "leave")
    expected = {
        "Value(Umbrella=take)": (61, 11),
        "Mean of Depth": (10, 2),
        "P95 of Depth": (11.6449, 3.6449),
        "Mean of Hours": (5, 1),
        "SD of Hours": ((0.2 * (16 + 4 / 12) + 0.8 * (1 + 64 / 12)) ** 0.5, 3**-0.5),
        "P5 of Hours": (0.5, 0.1),
        "P50 of Hours": (5, 1),
    }
    for name, pair in expected.items():
        assert (float(wet[name]), float(dry[name])) == pytest.approx(pair, abs=1e-3), name
