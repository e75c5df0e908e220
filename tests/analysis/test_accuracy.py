"""Analyses of a model with quantities say how good their figures are."""

import json
import re
from statistics import NormalDist

import pytest

import bneditor as bn
from bneditor.analysis import registry
from bneditor.analysis.best_policy import best_policy
from bneditor.analysis.results import to_data
from bneditor.cli import main
from bneditor.drawing.card_contents import CardContents
from bneditor.job import Job
from bneditor.text import utility_texts

TARGET = {"target": ("Over", "yes")}
TEST = {"target": ("Storm", "yes"), "sensitivity": 0.9, "specificity": 0.8}


def register(utility='-Total - If(Mitigate == "yes", 5000, 0)'):
    """Mitigating saves 0.3 of A's mean of 50,000. B has the mean 12,000, and C 10,000."""
    net = bn.add_decision(bn.Network(), "Mitigate", ["no", "yes"])
    net = bn.add_node(net, "Storm", table=[0.5, 0.5])
    a = 'Bernoulli(If(Mitigate == "yes", 0.1, 0.4)) * PERT(20000, 40000, 120000)'
    net = bn.add_quantity(net, "A", a, ["Mitigate"])
    b = 'Bernoulli(If(Storm == "yes", 0.5, 0.1)) * Uniform(10000, 70000)'
    net = bn.add_quantity(net, "B", b, ["Storm"])
    net = bn.add_quantity(net, "C", "Uniform(0, 20000)")
    net = bn.add_quantity(net, "Total", "A + B + C", ["A", "B", "C"])
    net = bn.set_formula(bn.add_node(net, "Over"), "Over", "Total > 60000", add_arcs=True)
    return bn.set_formula(bn.add_utility(net, "U"), "U", utility, add_arcs=True)


@pytest.fixture(scope="module")
def undecided():
    return bn.Engine(register())


@pytest.fixture(scope="module")
def decided():
    return bn.Engine(bn.set_finding(bn.set_finding(register(), "Mitigate", "no"), "B", "< 50000"))


def assert_honest(result):
    rows = [(table, row) for table in result.tables for row in table.rows]
    words = [w for t, r in rows for w in (*t.texts(r), r.label, r.figure, r.sentence, *r.nodes)]
    text = " | ".join([result.sentence, *words])
    assert "good to about" in result.sentence
    assert not re.search(r"·\d", f"{text} {result.overlay}")
    assert not re.search(r"\d,\d\d[1-9]|\d\.\d{4}[1-9]{3}", text)
    assert to_data(result)["accuracy"]["error"] > 0


@pytest.mark.parametrize(
    ("analysis", "options"),
    [
        (registry.BEST_POLICY, {}),
        (registry.OUTCOMES, {}),
        (registry.VALUE_OF_INFORMATION, {}),
        (registry.VALUE_OF_TEST, TEST),
    ],
)
def test_decision_analyses_state_their_error(undecided, analysis, options):
    assert_honest(result := analysis.result(undecided, Job(), **options))
    table = result.tables[0]
    longest = max(table.rows, key=lambda row: abs(row.bars[0].end))
    assert any("≈" in text for text in table.texts(longest))


@pytest.mark.parametrize(
    ("analysis", "options"),
    [
        (registry.JOINT, {"names": ["Storm", "Over"]}),
        (registry.MAP, {"over": ["Storm", "Over"]}),
        (registry.EVIDENCE_IMPACT, TARGET),
        (registry.FINDING_SENSITIVITY, TARGET),
        (registry.PARAMETER_SENSITIVITY, TARGET),
        (registry.INFLUENCE, {"measure": "information"}),
    ],
)
def test_other_analyses_state_their_error(decided, analysis, options):
    assert_honest(analysis.result(decided, Job(), **options))


def test_hidden_nodes_count_as_their_owners(decided):
    row = registry.EVIDENCE_IMPACT.result(decided, Job(), **TARGET).tables[0].rows[0]
    assert (row.label, row.values[-1]) == ("B < 50000", "B → Total → Over")
    table = registry.INFLUENCE.result(decided, Job(), measure="information").tables[0]
    arcs = {arc for arc in decided.network.arcs() if arc[1] != "U"}
    assert {row.values[:2] for row in table.rows} == arcs


def test_other_grids_are_no_change_between_versions(decided):
    old = bn.set_formula(decided.network, "C", "Uniform(0, 40000)")
    result = registry.VERSIONS.result(decided, Job(), old=old, old_name="old")
    moved = {row.values[0] for row in result.tables[1].rows}
    assert "good to about" in result.sentence
    assert "Over" in moved
    assert not moved & {"A", "B", "Storm"}


def test_cards_keep_to_the_error(undecided):
    net = undecided.network
    card = CardContents.of(net, net["U"], undecided.query())
    assert utility_texts(card.utilities, card.utility_error) == ["≈−32,000"]


def test_the_margin_has_only_true_digits(undecided):
    assert (
        "until it costs ≈10,000 more, give"
        in registry.BEST_POLICY.result(undecided, Job()).sentence
    )
    assert abs(undecided.solve().expected_utility + 32_000) < undecided.lower().utility_error < 1000


def test_the_margin_is_sharper_than_the_utilities():
    net = bn.add_utility(register("-Total"), "Price", ["Mitigate"], [0, -14_000])
    best = best_policy(net)
    assert abs(best.margin.amount - 1000) < best.margin.error < best.query.utility_error


def test_a_total_less_many_of_its_parts_needs_no_joint():
    net, names = bn.add_decision(bn.Network(), "D"), [f"R{n}" for n in range(8)]
    for name in names:
        net = bn.add_quantity(net, name, "Bernoulli(0.5) * Uniform(0, 4)")
    net = bn.add_utility(bn.add_quantity(net, "Total", " + ".join(names), names), "U")
    net = bn.set_formula(net, "U", "Total - R0 - R3 - R6", add_arcs=True)
    assert bn.Engine(net, 2**27).solve().expected_utility == pytest.approx(5, rel=1e-2)


def test_a_utility_near_zero_has_no_more_decimals():
    engine = bn.Engine(register('32000 - Total - If(Mitigate == "yes", 5000, 0)'))
    assert "expected utility of ≈0." in registry.BEST_POLICY.result(engine, Job()).sentence


@pytest.mark.parametrize(
    ("utility", "worth"),
    [("-Total - 2 * B", -51_000), ('-Total - If(Mitigate == "yes", B, 3 * B)', -39_000)],
)
def test_a_utility_may_add_a_total_and_a_part(utility, worth):
    assert bn.Engine(register(utility)).solve().expected_utility == pytest.approx(worth, rel=1e-3)


def test_a_utility_that_is_no_sum_is_not_split():
    # E[Total C] = (5,000 + 12,000) E[C] + E[C²]
    solution = bn.Engine(register("-Total * C")).solve()
    assert solution.expected_utility == pytest.approx(-17e7 - 4e8 / 3, rel=5e-3)


def test_solve_gives_the_error_in_json(tmp_path, capsys):
    bn.save(register(), tmp_path / "risks.bif")
    assert main(["solve", str(tmp_path / "risks.bif"), "--json"]) == 0
    data = json.loads(capsys.readouterr().out)
    assert abs(data["expected_utility"] + 32_000) < data["accuracy"]["utility_error"]


def chosen(quantity, gain):
    net = bn.add_utility(bn.add_quantity(bn.add_decision(bn.Network(), "D"), "X", quantity), "U")
    return bn.set_formula(net, "U", f'If(D == "yes", {gain}, 0)', add_arcs=True)


def test_a_risk_profile_on_grids_is_as_good_as_it_says():
    found, true = bn.outcome_distribution(chosen("Normal(30, 100)", "X")), NormalDist(30, 100)
    assert found.chance_below(0) == pytest.approx(true.cdf(0), rel=found.query.error)
    figures = [found.deviation, found.quantile(0.05), found.quantile(0.95)]
    expected = [100, true.inv_cdf(0.05), true.inv_cdf(0.95)]
    assert figures == pytest.approx(expected, abs=found.query.utility_error)
    assert found.query.utility_error < 0.5
    rows = {row.label: row.values[1] for row in found.result().tables[0].rows}
    assert rows["50 to 100"] == pytest.approx(true.cdf(100) - true.cdf(50), rel=found.query.error)


def test_a_long_tail_is_one_open_range_and_a_point_mass_stays_whole():
    found = bn.outcome_distribution(chosen("Bernoulli(0.3) * LogNormal(5, 1)", "100 - X"))
    assert (found.values[-1], found.probabilities[-1]) == pytest.approx((100, 0.7))
    rows = found.result().tables[0].rows
    assert (rows[0].label, rows[-1].label) == ("under −1,600", "0 or more")
    assert min(row.values[1] for row in rows) > 1e-4


@pytest.mark.parametrize("stacked", [False, True])
def test_scenarios_keep_to_the_error_of_their_beliefs(stacked):
    found = bn.compare_scenarios(bn.example("asia"), [bn.Scenario("Prior")], ["smoke"])
    found.beliefs["Prior"].error = 0.1
    (table,) = found.result(stacked).tables
    row = table.rows[0]
    assert table.texts(row)[-1] == "≈50%"
    assert "≈50%" in row.sentence


def test_the_error_covers_a_cut_off_that_lies_within_an_interval():
    net, unit = chosen("Normal(0, 100)", "X + 20"), NormalDist()
    true = 100 * unit.pdf(0.2) - 20 * unit.cdf(-0.2)
    (found,) = values = bn.information_values(net)
    assert abs(found.value - true) < values.query.utility_error < 0.5
    seeing = bn.Engine(bn.add_arc(net, "X", "D"))
    assert abs(seeing.solve().expected_utility - 20 - true) < seeing.lower().utility_error < 0.5


def test_aversion_to_risk_adds_to_the_error():
    neutral = chosen("Normal(100, 40)", "X")
    averse = bn.Engine(bn.set_risk_attitude(neutral, 50))
    off = abs(averse.solve().certainty_equivalent - (100 - 40**2 / 100))
    assert bn.Engine(neutral).lower().utility_error < off < averse.lower().utility_error < 1
