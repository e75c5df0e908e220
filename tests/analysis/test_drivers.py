"""Quantities in figures, and what drives them, against closed forms."""

import json
from statistics import NormalDist

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bneditor as bn
from bneditor.analysis import drivers
from bneditor.analysis.marginals import Summary, summary_of
from bneditor.cli import main
from bneditor.drawing.report.contents import report_of
from bneditor.editing.typed_findings import read_numeric_finding
from bneditor.model.findings import Readings
from bneditor.model.variable import Range, quantity_variable
from bneditor.text import Notation

UNIT = NormalDist()
TENTH = UNIT.pdf(UNIT.inv_cdf(0.9)) / 0.1
"""The mean of a standard normal's highest tenth."""


@pytest.fixture
def costs():
    net = bn.add_quantity(bn.Network(), "A", "Normal(10, 3)")
    net = bn.add_quantity(net, "B", "Normal(20, 4)")
    return bn.add_quantity(net, "Total", "A + B", ["A", "B"], unit="£")


@pytest.mark.parametrize("most_solved", [6, 0])
def test_swings_and_blame_of_a_sum_of_normals(costs, most_solved, monkeypatch):
    monkeypatch.setattr(drivers, "MOST_SOLVED", most_solved)
    found = bn.find_drivers(costs, evidence={"Total": 40.0})
    assert [each.node for each in found.drivers] == ["B", "A"]
    for each, sd in zip(found.drivers, (4, 3), strict=True):
        within = max(found.cases.error, 0.01)
        assert each.low.value == pytest.approx(30 - sd * TENTH, abs=within)
        assert each.high.value == pytest.approx(30 + sd * TENTH, abs=within)
        assert each.blame == pytest.approx(10 * sd**2 / 25, rel=0.01)
    assert found.result().sentence.startswith("Given Total = 40, B is most to blame.")


@pytest.mark.parametrize("most_solved", [6, 0])
def test_a_rare_risk_and_a_labelled_input_drive_a_percentile(most_solved, monkeypatch):
    monkeypatch.setattr(drivers, "MOST_SOLVED", most_solved)
    net = bn.add_node(bn.Network(), "Late", table=[0.5, 0.5])
    net = bn.add_quantity(net, "Risk", "Bernoulli(0.05) * 2")
    formula = 'Uniform(0, 10) + Risk + If(Late == "yes", 0, 0)'
    net = bn.add_quantity(net, "Total", formula, ["Risk", "Late"])
    risk, late = bn.find_drivers(net, "Total", 0.5).drivers
    assert (risk.low.value, risk.high.value) == pytest.approx((5, 7), abs=0.05)
    assert risk.high.chance == pytest.approx(0.05)
    assert late.swing == pytest.approx(0, abs=1e-6)


def test_the_command_line_and_the_report_give_percentiles(costs, tmp_path, capsys):
    bn.save(costs, path := str(tmp_path / "costs.bif"))
    assert main(["query", path, "-e", "A=13", "--above", "37", "--json"]) == 0
    total = json.loads(capsys.readouterr().out)["quantities"]["Total"]
    assert (total["mean"], total["sd"], total["error"]) == pytest.approx((33, 4, 0))
    assert total["percentiles"]["95"] == pytest.approx(33 + 4 * UNIT.inv_cdf(0.95))
    assert total["above"] == [[37, pytest.approx(UNIT.cdf(-1))]]
    assert main(["query", path, "-e", "A > 10", "--do", "B=0.5", "--target", "Total"]) == 0
    assert "  mean  12.89" in capsys.readouterr().out  # 10.5 + 3 sqrt(2 / pi)
    report = report_of(costs)
    assert "38.224" in "".join(report.sections["Inputs"][-1])
    assert "B moves it most" in report.sections["Drivers of a quantity (tornado)"][0][1]


def test_each_scenario_has_its_figure(costs):
    net = bn.add_node(costs, "Over", parents=["Total"])
    net = bn.set_formula(net, "Over", "Total > 30")
    net = bn.save_scenario(bn.set_finding(bn.save_scenario(net, "Base"), "A", 14.0), "High")
    total, *_, states = bn.compare_scenarios(net).result().tables
    assert [row.figure for row in total.rows] == ["mean 30", "mean 34"]
    assert [bar.figure for bar in states.rows[0].bars] == ["50.0%", "84.1%"]


def test_a_point_mass_is_kept_apart_from_the_density():
    net = bn.add_quantity(bn.Network(), "Loss", "Bernoulli(0.25) * Uniform(100, 200)")
    known = summary_of(bn.Engine(net).query()["Loss"])
    assert known.spikes == {0: pytest.approx(0.75)}
    assert sum(known.cells) == pytest.approx(0.25, abs=0.002)
    assert (known.mean_text("£"), known.interval_text) == ("mean £37.5", "90%: 0 to 180")


@settings(max_examples=100)
@given(st.floats(-1e3, 1e3), st.integers(-9, 9), st.floats(1e-6, 0.1))
def test_no_digit_is_finer_than_the_error(value, power, error):
    unit = 10.0**power
    known = Summary(0, unit, {}, (0, 1), {}, (), error * unit, unit, True)
    text = known.text(value * unit, 6).replace(",", "").replace("−", "-")
    assert float(text) == pytest.approx(value * unit, abs=5.01 * error * unit)
    neighbours = {known.text((value + step * error) * unit, 6) for step in (0, 0.3, 0.6, 0.9)}
    assert len(neighbours) <= 2


def test_a_probability_in_doubt_is_marked():
    assert Notation().texts([0.28417, 0.71583], 1e-3) == ["28.4%", "71.6%"]
    assert Notation().texts([0.28417, 0.71583], 0.02) == ["≈28%", "≈72%"]
    assert Notation(False, 4).texts([1e-9, 1 - 1e-9]) == ["<0.0001", ">0.9999"]


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("36,5", 36.5),
        ("£1,200.50", 1200.5),
        ("> 800k", Range(8e5, low_open=True)),
        ("<= 1.5M", Range(high=1.5e6)),
        ("5 to 9", Range(5, 9)),
        ("4.1 3.9; 4.4", Readings([4.1, 3.9, 4.4])),
        ("4, 5", Readings([4, 5])),
    ],
)
def test_numbers_are_read_as_people_type_them(text, finding):
    assert read_numeric_finding(quantity_variable("X"), text) == finding


@pytest.mark.parametrize("text", ["12 500", "> 1,200"])
def test_an_ambiguous_number_is_refused(text):
    with pytest.raises(bn.ModelError, match="could mean"):
        read_numeric_finding(quantity_variable("X"), text)
