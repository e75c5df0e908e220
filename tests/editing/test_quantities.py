import doctest
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import bneditor as bn
from bneditor.model.discretisation import discretised
from bneditor.model.supports import supports

pytestmark = pytest.mark.filterwarnings("ignore:Its term was taken")


def quantities(**formulas):
    net = bn.Network()
    for name, formula in formulas.items():
        net = bn.add_quantity(net, name, formula, add_arcs=True)
    return net


def text(net, name):
    return net[name].cpds[-1].rule.text


def costs():
    net = bn.set_constant(quantities(A="Gamma(2, 3)", B="Gamma(5, 3)"), "Budget", 30)
    net = bn.add_quantity(net, "Total", "A + B", ["A", "B"], unit="GBP")
    return bn.set_formula(bn.add_node(net, "Over"), "Over", "Total > Budget", add_arcs=True)


@pytest.mark.parametrize(
    ("formula", "low", "high", "whole"),
    [
        ("2 * N + Bernoulli(P)", 0, math.inf, True),
        ("N / 2", 0, math.inf, False),
        ("Round(X)", -math.inf, math.inf, True),
        ("Clip(X - 10, 0, 40)", 0, 40, False),
        ("If(X > 0, 3, -N)", -math.inf, 3, True),
        ("Binomial(10, P) - 1", -1, 9, True),
        ("X ^ 2 * P", 0, math.inf, False),
    ],
)
def test_whole_numbers_and_ranges_are_recognised(formula, low, high, whole):
    net = quantities(N="Poisson(2)", X="Normal(0, 1)", P="Beta(2, 2)", Y=formula)
    assert supports(net)["Y"] == (low, high, whole, True)
    assert bn.domain_of(net, "Y") == (bn.Domain.WHOLE if whole else bn.Domain.CONTINUOUS)


def test_distributions_combine_freely_in_a_table():
    net = bn.add_node(bn.Network(), "Fails")
    net = bn.set_formula(net, "Fails", "Normal(0, 3) > Normal(Normal(5, 4), 0)")
    assert net["Fails"].table[0] == pytest.approx(stats.norm.sf(1), abs=2e-3)


def test_naming_a_node_offers_its_arc():
    net = quantities(Dose="Uniform(0, 1)", Effect="0")
    with pytest.raises(bn.FormulaError, match="Draw an arc") as caught:
        bn.set_formula(net, "Effect", "2 * dose")
    assert caught.value.name == "dose"
    assert bn.missing_parents(net, "Effect", "2 * dose") == [("Dose", 0)]
    net = bn.set_formula(net, "Effect", "2 * dose", add_arcs=True)
    with pytest.raises(bn.ModelError, match="cycle"):
        bn.set_formula(net, "Dose", "Effect", add_arcs=True)


def test_constants_are_followed_and_guarded():
    net = bn.set_constant(bn.add_node(bn.Network(), "Rain"), "Chance", 0.2)
    net = bn.set_constant(bn.set_formula(net, "Rain", "Bernoulli(chance)"), "Chance", 0.7)
    net = bn.rename_constant(net, "Chance", "P(rain)")
    assert (text(net, "Rain"), net["Rain"].table[0]) == ("Bernoulli([P(rain)])", pytest.approx(0.7))
    assert bn.loads(bn.dumps(net)) == net
    for edit, words in [
        (lambda: bn.remove_constant(net, "P(rain)"), "formula of “Rain”"),
        (lambda: bn.set_constant(net, "rain", 1), "node named"),
        (lambda: bn.rename_node(net, "Rain", "p(rain)"), "constant named"),
        (lambda: bn.set_constant(net, "X", math.nan), "finite"),
    ]:
        with pytest.raises(bn.ModelError, match=words):
            edit()


@pytest.mark.parametrize(
    ("formula", "left"),
    [
        ("A + B", "B"),
        ("A - B", "- B"),
        ("-A + B", "B"),
        ("B - 2*A^-1 + 1", "B + 1"),
        ("Sum(A, B, 3 * A)", "Sum(B)"),
        ("Normal(B + Bernoulli(0.5) * A, 1)", "Normal(B, 1)"),
        ("Max(B, -A)", "Max(B)"),
        ("A * B + 1", None),
        ("Normal(B, A)", None),
        ("Sum(A)", None),
    ],
)
def test_a_removed_parent_takes_its_term_along_or_is_refused(formula, left):
    net, notices = quantities(A="Gamma(2, 3)", B="1", C=formula), []
    if left is None:
        with pytest.raises(bn.ModelError, match="formula of “C” needs “A”"):
            bn.remove_nodes(net, ["A"])
    else:
        assert text(bn.remove_nodes(net, ["A"], notify=notices.append), "C") == left
        assert "formula of “C”" in notices[0]


@pytest.mark.parametrize(
    "edit",
    [
        lambda net: bn.reverse_arc(net, "Total", "Over"),
        lambda net: bn.absorb_node(net, "Total"),
        lambda net: bn.merge_nodes(net, ["Total", "Over"]),
        lambda net: bn.add_state(net, "Total", "more"),
        lambda net: bn.set_table(net, "Total", [[1.0]]),
        lambda net: bn.remove_rule(net, "Total"),
        lambda net: bn.set_kind(net, "Total", "decision"),
        lambda net: bn.remove_arc(net, "Total", "Over"),
        lambda net: bn.paste_nodes(bn.Network(), bn.copy_nodes(net, ["Over"])),
    ],
)
def test_an_edit_that_needs_a_table_is_refused_by_name(edit):
    with pytest.raises(bn.ModelError, match="“Total”"):
        edit(costs())


def test_copies_keep_their_formulas_and_their_constants():
    net = bn.rename_node(costs(), "A", "Cost (A)")
    pasted = bn.paste_nodes(bn.set_constant(net, "Budget", 50), bn.copy_nodes(net, list(net)))
    assert text(pasted.network, "Total 2") == "[Cost (A) 2] + B 2"
    assert text(pasted.network, "Over 2") == "Total 2 > Budget 2"
    assert pasted.network.constants == {"Budget": 50, "Budget 2": 30}


def test_intervals_only_say_how_a_formula_is_shown():
    net = quantities(X="Clip(Normal(1, 2), 0, 100)")
    net = bn.set_formula(bn.add_node(net, "Big", parents=["X"]), "Big", "X > 2")
    cut = bn.set_intervals(bn.set_intervals(net, "X", [0, 0, 1, 2, 3]), "X", [0, 0, 1, 3])
    assert cut["X"].states == ("0", "0 to 1", "1 to 3")
    below = stats.norm.cdf(-0.5)
    assert cut["X"].table == pytest.approx([below, 0.5 - below, 0.5])
    assert cut.computed == ("X", "Big")
    assert bn.set_finding(cut, "X", 50).findings == {"X": 50}
    back = bn.make_quantity(bn.set_finding(cut, "X", "1 to 3"), "X")
    assert (back.nodes, back.findings) == (net.nodes, {"X": bn.Range(1)})


def test_a_table_that_reads_the_intervals_keeps_them():
    net = bn.set_intervals(quantities(X="Normal(1, 2)"), "X", [0, 1, 2])
    net = bn.add_node(net, "Y", parents=["X"], table=[[0.1, 0.9], [0.8, 0.2]])
    with pytest.raises(bn.ModelError, match="“Y” depends on the states of “X”"):
        bn.make_quantity(net, "X")


@pytest.mark.parametrize(
    ("formula", "severity", "words"),
    [
        ("Sqrt(X - 5)", "error", "about 50% of cases, such as where X = "),
        ("Ln(X)", "note", "rare cases"),
        ("PERT(1, 5, 3)", "error", "has no value."),
        ("Normal(0, Normal(1, 1))", "error", "about 16%"),
        ("Exp(1000)", "error", "has no value"),
        ("If(X > 0, Ln(X), 0)", None, ""),
    ],
)
def test_the_checker_finds_where_a_formula_has_no_value(formula, severity, words):
    problems = bn.check(quantities(X="Normal(5, 1)", Y=formula, Z="Sqrt(Abs(Y)) / Exp(X)"))
    assert [(each.node, each.severity) for each in problems] == [("Y", severity)] * bool(severity)
    assert all(words in each.message for each in problems)


def test_the_manual_s_examples_hold():
    page = Path(__file__).resolve().parents[2] / "docs" / "quantities.md"
    results = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert results.attempted > 0 == results.failed


def everything():
    net = bn.add_decision(costs(), "Act", sees=["A"])
    net = bn.add_node(net, "Idle", parents=["B", "Over"], table=[[0.1, 0.9], [0.6, 0.4]])
    net = bn.set_formula(bn.add_utility(net, "U"), "U", "-Total * Act", add_arcs=True)
    net = bn.set_formula(bn.add_utility(net, "V"), "V", "Budget * Act", add_arcs=True)
    net = bn.set_finding(bn.set_finding(net, "Total", "> 5"), "A", [1, 2.5])
    return bn.save_scenario(bn.intervene(net, "B", 4), "Test")


def over_time():
    net = bn.add_quantity(bn.Network(), "Drift", "Normal(0, 1)", timing="static")
    net = bn.add_quantity(net, "Level", "Poisson(3)")
    net = bn.set_formula(net, "Level", "[Level (t-1)] + Round(Drift)", add_arcs=True)
    return bn.set_sequence(net, {"Level": [2, None, "> 4"]})


def test_utilities_and_time_take_formulas():
    assert everything()["V"].table.ravel().tolist() == [30, 0]
    assert everything().computed == ("A", "B", "Total", "Over", "U")
    assert bn.domain_of(over_time(), "Level") == bn.Domain.WHOLE
    assert text(bn.unroll(over_time()), "Level [2]") == "[Level [1]]] + Round(Drift)"
    assert "(t-2)" in text(bn.set_lag(over_time(), "Level", "Level", 1, 2), "Level")
    assert text(bn.remove_arc(over_time(), "Level", "Level", lag=1), "Level") == "Poisson(3)"


@pytest.mark.parametrize("make", [everything, over_time])
def test_our_file_holds_it_all(make, tmp_path):
    (notice,) = bn.save(net := make(), tmp_path / "a.bif")
    assert "approximate tables" in notice
    opened = bn.load(tmp_path / "a.bif")
    assert (opened, opened.source.notices) == (net, ())


def test_versions_are_compared_by_their_formulas():
    changed = bn.set_formula(bn.set_constant(costs(), "Budget", 20), "B", "Gamma(6, 3)")
    found = bn.compare_versions(costs(), changed)
    sentences = " ".join(each.sentence for each in found.differences)
    assert "“B” is now Gamma(6, 3), and was Gamma(5, 3)." in sentences
    assert "with Budget = 20" in sentences
    assert "“Total” could be compared only on shared intervals" in found.caveat


def small():
    net = bn.set_constant(bn.Network(), "Rate", 2)
    net = bn.add_quantity(net, "Faults", "Poisson(Rate)", unit="a year")
    net = bn.set_formula(bn.add_node(net, "Any"), "Any", "Faults > 0", add_arcs=True)
    net = bn.set_formula(bn.add_utility(net, "Cost"), "Cost", "-5 * Faults", add_arcs=True)
    net = bn.save_scenario(bn.set_finding(net, "Faults", [1, 4]), "Seen")
    return bn.set_finding(net, "Faults", "> 1")


def test_quantities_in_version_2_still_open():
    assert bn.load(Path(__file__).parents[1] / "formats" / "version-2-quantities.bif") == small()


def test_other_programs_see_a_long_sum_rightly(tmp_path):
    gum = pytest.importorskip("pyagrum")
    terms = {f"C{number}": "Gamma(2, 3)" for number in range(12)}
    net = quantities(**terms, Total=f"Sum({', '.join(terms)})")
    bn.save(net, tmp_path / "a.bif")
    theirs = gum.getPosterior(gum.loadBN(str(tmp_path / "a.bif")), target="Total").toarray()
    bounds = discretised(net)["Total"].variable.bounds
    assert np.cumsum(theirs) == pytest.approx(stats.gamma.cdf(bounds[1:], 24, scale=3), abs=0.01)


def test_a_stand_in_that_was_changed_outside_wins():
    saved = bn.dumps(costs())
    changed = bn.loads(saved.replace(") 0.0, 1.0;", ") 0.5, 0.5;", 1))
    assert "changed outside" in changed.source.notices[0]
    assert (len(changed.source.notices), changed.computed) == (1, ())
    assert changed["Total"].variable.bounds == discretised(costs())["Total"].variable.bounds


def test_a_quantity_has_no_state_to_rename():
    with pytest.raises(bn.ModelError, match="has no states"):
        bn.rename_state(bn.add_quantity(bn.Network(), "X", "Normal(0, 1)"), "X", "any", "all")
