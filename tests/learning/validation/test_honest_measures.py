"""Intervals, calibration, thresholds, folds by group, and a frozen network."""

import json

import numpy as np
import pytest
from scipy.stats import ttest_1samp

import bneditor as bn
from bneditor.cli import main
from bneditor.editing.tables.cells import cells_of, lock_cells
from bneditor.learning.validation.measures import Performance


def performance(copies=1, grouped=False):
    random = np.random.default_rng(0)
    score = random.normal(size=200)
    truths = 1 * (score + random.logistic(size=200) > 0.5)
    said = np.round(1 / (1 + np.exp(-2 * score)), 2).clip(0.01, 0.99)
    rows = np.tile(np.arange(200), copies)
    chances = np.c_[1 - said, said][rows]
    return Performance(truths[rows], chances, np.ones(len(rows)), rows if grouped else None)


def test_the_auc_has_the_variance_of_delong():
    found = performance()
    said, true = found.probabilities[:, 1], found.truths == 1
    wins = (np.sign(said[true][:, None] - said[~true]) + 1) / 2
    variance = wins.mean(1).var(ddof=1) / true.sum() + wins.mean(0).var(ddof=1) / (~true).sum()
    area, low, high = found.estimates(1)["AUC"]
    assert area == pytest.approx(wins.mean())
    assert (high - low) / 2 == pytest.approx(1.96 * variance**0.5, rel=0.02)


def test_calibration_and_shares_give_the_figures_of_statsmodels():
    found = performance()
    measures = found.estimates(1) | found.at_threshold(1, 0.3)
    assert measures["Calibration slope"] == pytest.approx((0.6153, 0.4125, 0.8181), abs=0.003)
    assert measures["Calibration intercept"] == pytest.approx((-0.3876, -0.7963, 0.0212), abs=0.005)
    assert measures["Sensitivity"] == pytest.approx((0.8556, 0.7684, 0.9136), abs=1e-4)
    rates = [each[0] for each in found.rates(1, np.array([0.3]))]
    assert rates == pytest.approx([measures[name].value for name in ("Sensitivity", "Specificity")])


def test_copies_of_a_patient_narrow_no_interval():
    once, grouped = performance().estimates(1), performance(5, grouped=True).estimates(1)
    for name, measure in once.items():
        assert grouped[name] == pytest.approx(measure, abs=0.002)


def test_folds_by_patient_take_away_the_gain_of_recognising_one():
    random = np.random.default_rng(0)
    who, ill = np.repeat(np.arange(30), 6), random.permutation(30) % 2
    names = [f"{'pP'[row % 2]}{each}" for row, each in enumerate(who)]
    cases = {"Patient": names, "Mark": [f"m{each}" for each in who], "Ill": ill[who]}
    options = {"folds": 3, "method": "naive", "keep": ["Mark"]}
    assert bn.cross_validate(cases, "Ill", leave_out="Patient", **options).model.accuracy > 0.9
    honest = bn.cross_validate(cases, "Ill", groups="Patient", **options)
    assert max(each.accuracy for each in honest.performances.values()) < 0.6
    assert honest.model.groups.max() == 29
    assert honest.model.weights.sum() == 180


def test_the_regression_reads_the_numbers_that_the_network_cuts():
    x = np.random.default_rng(0).normal(size=200)
    found = bn.cross_validate({"X": x, "Y": x > 0.3}, "Y", folds=3, cut={"X": [0]})
    assert found.regression.accuracy > 0.97 > 0.93 > found.model.accuracy
    assert "worse than those of logistic regression" in found.result().sentence


def test_a_locked_fitted_rule_is_fitted_again_in_each_fold():
    noise = np.random.default_rng(0).choice(["no", "yes"], (11, 30))
    cases = {f"n{index}": column for index, column in enumerate(noise)}
    net = bn.add_columns(bn.Network(), cases)
    for name in list(cases)[1:]:
        net = bn.add_arc(net, name, "n0")
    net = bn.fit(net, cases, prior=0, rules={"n0": "logistic"}).network
    locked = lock_cells(net, "n0", cells_of(net["n0"]))
    free, held = (bn.cross_validate(cases, "n0", each, folds=2) for each in (net, locked))
    assert held.model.log_score == pytest.approx(free.model.log_score)
    assert held.model.log_score < bn.validate(locked, cases, "n0").model.log_score


def test_a_frozen_network_is_judged_by_its_own_numbers(tmp_path, capsys):
    net = bn.add_node(bn.Network(), "<Sign>", ["no", "yes"], table=[0.5, 0.5])
    net = bn.add_node(net, "Ill", ["no", "yes"], ["<Sign>"], [[0.9, 0.1], [0.6, 0.4]])
    (path := tmp_path / "new.csv").write_text("<Sign>,Ill\nno,no\nno,no\nyes,yes\nyes,no\nno,\n")
    found = bn.validate(net, path, "Ill")
    assert found.model.log_score == pytest.approx(np.log([0.9, 0.9, 0.4, 0.6]).mean())
    assert found.to_frame("95%").set_index("Measure").loc["Accuracy", "Estimate"] == 0.75
    assert "<Sign>" not in bn.validate(net, path, "<Sign>")._repr_html_()
    bn.save(net, saved := tmp_path / "net.bif")
    options = ["--target", "Ill", "--frozen", "--threshold", "0.4", "--json"]
    assert main(["validate", str(path), "--network", str(saved), *options]) == 0
    rows = json.loads(capsys.readouterr().out)["tables"][-1]["rows"]
    assert [row[1] for row in rows[:2]] == pytest.approx([1, 2 / 3])


def test_a_mean_score_has_the_interval_of_students_t():
    found = performance()
    expected = ttest_1samp(found.logs, 0).confidence_interval()
    assert found.estimates(1)["Log score"][1:] == pytest.approx(tuple(expected))
