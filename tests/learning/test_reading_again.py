"""A model reads new cases as it read those that it learned from, and no option is ignored."""

from dataclasses import replace

import numpy as np
import pytest

import bneditor as bn
from bneditor.cli import main

CHANCE = np.random.default_rng(0)
DOSES = CHANCE.uniform(50, 150, 300).round(1)
STUDY = {
    "dose": [*map(str, DOSES[:280]), *["-99"] * 10, *["-99.0"] * 10],
    "smoker": ["Y", "n", "yes", "no", "9"] * 60,
    "Ill": ["ill" if dose > 100 else "well" for dose in DOSES],
}
CHOICES = {"missing": ["?", -99], "states": {"smoker": {9: None}}, "required": [("dose", "Ill")]}


@pytest.fixture(scope="module")
def model():
    return bn.learn_structure(STUDY, **CHOICES)


def ill(network, cases, **choices):
    scores = bn.predict(network, cases, "Ill", **choices)
    return scores.probabilities[:, scores.states.index("ill")]


def test_marks_for_gaps_hold_in_all_later_work(model):
    new = {"DOSE": ["-99", "-99,0", None, "60"], "smoker": ["9"] * 4}
    coded, spelt, empty, low = ill(model, new)
    assert coded == spelt == empty > 0.3 > low
    assert ill(model, new, remembered=False, leave_out="smoker")[0] == low
    assert bn.complete_cases(model, new).row(0)["DOSE"] in model["dose"].states
    again = bn.fit(model, STUDY).network
    assert again["dose"].table == pytest.approx(model["dose"].table, abs=1e-3)
    reading = (replace(n.learning_record, choices=None, tables=None) for n in (again, model))
    assert next(reading) == next(reading)
    assert bn.cross_validate(STUDY, "Ill", model, folds=2).model.accuracy > 0.85


def test_prepared_cases_hand_on_how_they_were_read(model):
    prepared = bn.prepare_cases(STUDY, missing=CHOICES["missing"], states=CHOICES["states"])
    later = bn.learn_structure(prepared.take(slice(0, 300)), required=CHOICES["required"])
    assert later == model
    assert bn.cluster(prepared, 2).network.learning_record.columns == model.learning_record.columns


def test_the_record_follows_renames_and_deletions(model):
    tied = bn.learn_structure(STUDY, **{**CHOICES, "required": [("smoker", "Ill")]})
    yes = tied["smoker"].states[0]
    renamed = bn.rename_node(bn.rename_node(tied, "dose", "Amount"), "smoker", "dose")
    renamed = bn.rename_state(renamed, "dose", yes, "smokes")
    assert ill(renamed, STUDY) == pytest.approx(ill(tied, STUDY))
    assert len(ill(renamed, bn.sample(renamed, 9).to_dict() | {"Amount": [70] * 9})) == 9
    assert "dose" not in bn.remove_nodes(model, ["dose"]).learning_record.columns


def test_absent_columns_and_far_values_are_reported(model):
    (absent,) = bn.predict(model, {"dose": [60, 160]}, "Ill").notices
    assert absent.endswith("count as missing: smoker.")
    for far in (9000, -1):
        notices = bn.predict(model, {"dose": [60, far], "smoker": ["no"] * 2}, "Ill").notices
        assert f"such as {far}, far outside" in notices[0]


@pytest.mark.parametrize("given", [{"missing": {"a": [0]}}, {"choices": {"missing": {"a": 0.0}}}])
def test_a_mark_may_hold_for_one_column(given):
    table = {"a": ["0", "0.0", "1", "2", "?", "1"], "b": ["0", "1", "0", "1", "0", "1"]}
    prepared = bn.prepare_cases(table, **given)
    assert prepared.to_dict() == {"a": [None, None, "1", "2", None, "1"], "b": table["b"]}
    assert bn.cross_validate(table, "a", folds=3, **given).model.weights.sum() == 3
    network = bn.add_columns(bn.Network(), table)
    assert bn.fit(network, table, prior=0, **given).network["a"].table[0] < 0.01


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"mising": ["-99"]}, "Did you mean “missing”"),
        ({"choices": {"tier": []}}, "no option “tier”"),
        ({"missing": {"Dosis": [0]}}, "no column named “Dosis”"),
        ({"cut": {"dose": 2.5}}, "list of numbers"),
        ({"states": {"smoker": ["9"]}}, "as a dictionary"),
        ({"nodes": ["dose"]}, "as a dictionary"),
    ],
)
def test_a_wrong_option_is_a_clear_error(model, given, words):
    for call in (
        lambda: bn.learn_structure(STUDY, **given),
        lambda: bn.cross_validate(STUDY, "Ill", **given),
        lambda: bn.fit(model, STUDY, **given),
        lambda: bn.predict(model, STUDY, "Ill", **given),
        lambda: bn.complete_cases(model, STUDY, **given),
        lambda: bn.cluster(STUDY, **given),
    ):
        with pytest.raises(bn.ModelError, match=words):
            call()


def test_an_option_without_effect_is_reported(model):
    assert "“significance” has no effect" in bn.propose_arcs(STUDY, significance=0.2).notices[-1]
    assert "only in updating" in bn.fit(model, STUDY, confidence=3).notices[-1]
    assert "has a node" in bn.prepare_cases(STUDY, model, cut={"dose": [7]}).notices[0]


def test_the_other_columns_come_after_a_single_tier():
    cases = bn.sample(bn.example("asia"), 2000).select(["smoke", "bronc", "dysp"])
    for first in cases.names:
        assert not bn.learn_structure(cases, tiers=[[first]])[first].parents
    forced = bn.learn_structure(cases, tiers=[["dysp"]], required=[("bronc", "dysp")])
    assert forced["dysp"].parents == ("bronc",)


@pytest.mark.parametrize("prior", [None, 0, 0.1, 5])
def test_a_row_without_cases_has_the_widest_interval(prior):
    network = bn.add_node(bn.add_node(bn.Network(), "A", ["a", "b", "c"]), "B", parents=["A"])
    cases = {"A": ["a"] * 20 + ["b"] * 2, "B": ["yes", "no"] * 11}
    fitted = bn.fit(network, cases, prior).network
    many, few, none = (
        bn.credible_intervals(fitted, {}, {"A": state}).nodes["B"]["yes"] for state in "abc"
    )
    assert (none.low, none.high) == pytest.approx((0.05, 0.95), abs=0.02)
    assert many.high - many.low < few.high - few.low < none.high - none.low + 0.02


def test_typed_rows_with_errors_and_no_cases_are_not_lost():
    network = bn.add_node(bn.Network(), "A")
    network = bn.add_node(network, "B", parents=["A"], table=[[0.5, 0.5], [30, 70]])
    fitted = bn.fit(network, {"A": ["yes"], "B": ["no"]})
    assert fitted.network["B"].table[1].tolist() == [30, 70]
    assert "keep their errors" in fitted.notices[-1]


def test_the_record_is_saved(model, tmp_path, capsys):
    bn.save(model, saved := tmp_path / "model.bif")
    assert bn.load(saved).learning_record == model.learning_record
    bn.write_cases(bn.read_cases(STUDY), study := tmp_path / "study.csv")
    (new := tmp_path / "new.csv").write_text("dose,row\n-99,a\n,b\n")
    assert main(["learn", str(study), str(saved), "--missing=-99", "--missing-in=smoker=9"]) == 0
    assert main(["predict", str(saved), str(new), str(study), "--target", "Ill"]) == 0
    coded, empty = bn.read_cases(study).to_dict()["P(Ill=ill)"]
    assert coded == empty
    assert "absent" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["xdsl", "net", "dne"])
def test_the_record_survives_other_formats(model, tmp_path, suffix):
    bn.save(model, saved := tmp_path / f"model.{suffix}", notify=lambda _: None)
    assert bn.load(saved).learning_record == model.learning_record
