"""Decisions and utilities through edits, files, the clipboard and the checker."""

import doctest
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bneditor as bn
from bneditor.editing.tables.numbers import read_amount
from bneditor.text import utility_text, utility_texts
from tests.diagrams import umbrella, wildcatter
from tests.inference.decisions.policies import random_diagram

GOLDEN = Path(__file__).parents[1] / "formats" / "version-1-decisions.bif"


def awkward():
    net = bn.update_nodes(wildcatter(), ["Cost"], weight=-0.5, title='It\'s a "variable"')
    net = bn.rename_node(bn.update_nodes(net, ["Cost"], position=(8.0, 16.0)), "Cost", "table é")
    return bn.set_finding(bn.add_state(net, "Test", "later"), "Drill", "no")


def test_the_file_holds_everything_and_keeps_its_meaning():
    assert bn.loads(bn.dumps(awkward())) == awkward() == bn.load(GOLDEN)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10_000), st.randoms())
def test_any_diagram_in_any_order_survives_the_file(seed, chance):
    net = random_diagram(seed)
    net = replace(net, nodes=tuple(chance.sample(net.nodes, len(net))))
    assert bn.loads(bn.dumps(net)) == net


def test_another_program_sees_a_plain_network_without_the_utilities(tmp_path):
    pyagrum = pytest.importorskip("pyagrum")
    bn.save(awkward(), tmp_path / "oil.bif")
    theirs = pyagrum.loadBN(str(tmp_path / "oil.bif"))
    assert theirs.names() == {"Test", "Oil", "Result", "Drill"}
    assert np.allclose(theirs.cpt("Drill").toarray(), 0.5)


def test_a_utility_whose_parent_has_gone_from_the_file_is_reported():
    net = bn.loads(bn.dumps(umbrella()).replace("'Weather'", "'Climate'"))
    assert not net.utilities
    assert "bneditor_utility" in net.source.notices[0]


@pytest.mark.parametrize(
    ("path", "worth"),
    [("xmlbif/agrum_id_oil_wildcatter.xml", 22.5), ("xdsl/genie_umbrella.xdsl", 75.6)],
)
def test_other_programs_diagrams(shared, path, worth):
    assert bn.solve(bn.load(shared / "files" / path)).expected_utility == pytest.approx(worth)


def test_the_manuals_example():
    page = GOLDEN.parents[2] / "docs" / "decisions.md"
    results = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert results.attempted > 0 == results.failed


def test_the_three_doors():
    options = bn.solve(bn.example("three-doors-decision")).options["Keep or change"]
    assert options == pytest.approx({"Keep": 1000 / 3, "Change": 2000 / 3})


def test_a_utility_keeps_its_numbers_through_edits():
    net = bn.add_state(umbrella(), "Weather", "Snow")
    assert net["Happiness"].table[..., 0].tolist() == [[70, 0], [20, 100], [0, 0]]
    assert net["Happiness"].cpd.has_untouched_rows
    averaged = bn.remove_arc(umbrella(), "Weather", "Happiness")
    assert averaged["Happiness"].table.ravel() == pytest.approx([35, 70])
    renamed = bn.rename_state(
        bn.rename_node(umbrella(), "Umbrella", "Brolly"), "Brolly", "Take", "Y"
    )
    assert bn.solve(renamed).options["Brolly"]["Y"] == pytest.approx(35)


def test_a_copy_keeps_its_kind_and_weight():
    net = bn.update_nodes(umbrella(), ["Happiness"], weight=2)
    doubled = bn.paste_nodes(net, bn.copy_nodes(net, ["Happiness"])).network
    assert bn.solve(doubled).expected_utility == pytest.approx(4 * 75.6)
    elsewhere = bn.paste_nodes(bn.Network(), bn.copy_nodes(net, list(net))).network
    assert elsewhere == net


def test_a_node_changes_its_kind():
    net = bn.set_kind(bn.set_finding(umbrella(), "Weather", [0.2, 0.9]), "Weather", "decision")
    assert net.decisions == ("Weather", "Umbrella")
    assert bn.solve(net).expected_utility == pytest.approx(100)
    assert bn.set_kind(net, "Happiness", "chance")["Happiness"].states == ("yes", "no")


@pytest.mark.parametrize(
    "edit",
    [
        lambda net: bn.add_arc(net, "Happiness", "Forecast"),
        lambda net: bn.add_state(net, "Happiness", "more"),
        lambda net: bn.set_finding(net, "Happiness", "utility"),
        lambda net: bn.intervene(net, "Happiness", "utility"),
        lambda net: bn.normalise(net, "Happiness"),
        lambda net: bn.set_confidence(net, "Happiness", 10),
        lambda net: bn.set_formula(net, "Umbrella", "1"),
        lambda net: bn.set_kind(net, "Weather", "utility"),
        lambda net: bn.set_table(net, "Umbrella", [[1, 0]] * 3),
        lambda net: bn.set_row(net, "Umbrella", {}, [1, 0]),
        lambda net: bn.paste_table(net, "Umbrella", "1\t0"),
        lambda net: bn.reverse_arc(net, "Forecast", "Umbrella"),
        lambda net: bn.absorb_node(net, "Weather"),
        lambda net: bn.merge_nodes(net, ["Weather", "Forecast"]),
    ],
)
def test_edits_that_would_mistake_one_kind_for_another_are_refused(edit):
    with pytest.raises(bn.ModelError, match=r"utility|decision"):
        edit(umbrella())


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-250", -250),
        ("−1,5", -1.5),
        ("0,125", 0.125),
        ("1.250", 1.25),
        ("-£2,000", -2000),
        ("$ 1,200.50", 1200.5),
        ("1.200,50 €", 1200.5),
        ("1\u202f000", 1000),
        ("2,000,000", 2e6),
        ("(300)", -300),
        ("20k", 20_000),
        ("-£1.5M", -1_500_000),
    ],
)
def test_utilities_as_people_write_them(text, value):
    assert read_amount(text) == value


def test_a_comma_that_could_mean_either_is_refused():
    with pytest.raises(bn.ModelError, match=r"could mean 1200 or 1\.200"):
        read_amount("1,200")


def test_utilities_are_pasted_by_their_headers_and_never_normalised():
    rows = ["Take\tNoRain\t-£1,200.00", "Leave\tRain\t0,5", "Take\tRain\t70", "Leave\tNoRain\t(3)"]
    net = bn.paste_table(umbrella(), "Happiness", "\n".join(["Umbrella\tWeather\tValue", *rows]))
    assert net["Happiness"].table.ravel().tolist() == [70, 0.5, -1200, -3]
    again = bn.paste_table(umbrella(), "Happiness", bn.table_text(net, "Happiness"))
    assert again == net


@pytest.mark.parametrize(
    "text",
    [
        "\tTake\tLeave\nRain\t1\t-2\nNoRain\t3\t4",
        "Umbrella\tNoRain\tRain\nLeave\t4\t-2\nTake\t3\t1",
    ],
)
def test_a_pay_off_matrix_is_pasted_either_way_round(text):
    pasted = bn.paste_table(umbrella(), "Happiness", text)
    assert pasted["Happiness"].table.ravel().tolist() == [1, -2, 3, 4]


def test_averaging_over_a_decision_is_announced():
    notices = []
    net = bn.remove_arc(umbrella(), "Umbrella", "Happiness", notify=notices.append)
    assert net["Happiness"].table.ravel().tolist() == [35, 60]
    assert notices == ["In averaging the rows, all options of “Umbrella” counted alike."]


def test_options_that_differ_never_read_alike():
    assert utility_texts([1000.001, 1000.002]) == ["1,000.001", "1,000.002"]
    assert utility_texts([0.1 + 0.2, 0.3, 1e-17]) == ["0.3", "0.3", "0"]
    assert [utility_text(v) for v in (2000 / 3, -1234567.8)] == ["666.67", "−1,234,568"]


def test_a_sound_diagram_has_no_problems():
    assert bn.check(wildcatter()) == bn.check(bn.example("three-doors-decision")) == []


def test_the_checker_mends_unordered_decisions():
    net = wildcatter()
    for name in ("Insure", "Sell"):
        net = bn.add_utility(bn.add_decision(net, name), f"{name} pays", [name], [1, 0])
    while errors := [each for each in bn.check(net) if each.severity == "error"]:
        assert "is decided first" in errors[0].message
        net = errors[0].repair.apply(net)
    assert bn.solve(net).expected_utility == pytest.approx(24.5)


def test_the_checker_on_utilities_that_are_missing():
    (note,) = bn.check(bn.remove_nodes(umbrella(), ["Happiness"]))
    assert "no utility" in note.message
    idle = bn.add_arc(bn.add_decision(umbrella(), "Hat"), "Hat", "Umbrella")
    assert [each.node for each in bn.check(idle)] == ["Hat"]
    gapped = bn.set_table(umbrella(), "Happiness", [70, np.nan, -20, 100])
    (error,) = bn.check(gapped)
    assert error.repair.apply(gapped)["Happiness"].table.ravel().tolist() == [70, 0, -20, 100]


def test_equal_likelihoods_leave_a_decision_open():
    net = bn.add_decision(bn.Network(), "Go", ["a", "b", "c"])
    net = bn.add_utility(net, "Gain", ["Go"], [1, 2, 3])
    assert bn.solve(net, {"Go": [0.3, 0.3, 0.3]}).expected_utility == 3
    assert bn.solve(net, {"Go": [0.5, 0.5, 0]}).expected_utility == 2
