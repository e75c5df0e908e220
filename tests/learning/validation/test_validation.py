"""Cross-validation: the measures by hand, and that nothing leaks into a fold."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bneditor
from bneditor.drawing.bar_chart import result_picture
from bneditor.formats.cases.table import Cases
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.table_match import match
from bneditor.learning.validation.folds import Folds
from bneditor.learning.validation.leakage import FoldVariables
from bneditor.learning.validation.measures import Performance
from bneditor.model.variable import Variable

quickly = settings(max_examples=25, deadline=None, derandomize=True)


def binary(states, counts=None):
    variables = [Variable(f"n{place}", ("a", "b")) for place in range(states.shape[1])]
    return Cases.of_states(variables, states, counts)


@pytest.fixture
def titanic(shared):
    return bneditor.read_cases(shared / "files" / "data" / "titanic_train.csv")


def test_measures_by_hand():
    said = np.array([0.9, 0.6, 0.6, 0.2])
    result = Performance(np.array([1, 1, 0, 0]), np.c_[1 - said, said], np.array([1.0, 1, 2, 1]))
    assert result.confusion.tolist() == [[1, 2], [0, 2]]
    assert result.accuracy == 0.6
    assert result.brier == pytest.approx(2 * (0.01 + 0.16 + 2 * 0.36 + 0.04) / 5)
    assert result.log_score == pytest.approx(math.log(0.9 * 0.6 * 0.4**2 * 0.8) / 5)
    assert np.allclose(result.roc(1), [[0, 0, 2 / 3, 1], [0, 0.5, 1, 1]])
    assert np.allclose(result.calibration(1), [[0.2, 0.6, 0.9], [0, 1 / 3, 1], [1, 3, 1]])


@quickly
@given(st.integers(0, 10_000))
def test_the_area_is_the_chance_that_a_positive_outranks_a_negative(seed):
    chance = np.random.default_rng(seed)
    said, truths = chance.integers(0, 6, 30) / 5, np.arange(30) % 2
    wins = np.sign(said[truths == 1, None] - said[truths == 0]).mean() / 2 + 0.5
    assert Performance(truths, np.c_[1 - said, said], np.ones(30)).auc(1) == pytest.approx(wins)


@quickly
@given(st.integers(0, 10_000), st.integers(2, 7), st.sampled_from([1, 0.37]))
def test_each_case_with_a_target_is_tested_once(seed, count, scale):
    chance = np.random.default_rng(seed)
    cases = binary(chance.integers(-1, 2, (40, 1)), chance.integers(0, 9, 40) * float(scale))
    folds, truths = Folds.of(cases, "n0", count, seed), cases["n0"].codes
    held = np.array([folds.held_out(fold) for fold in range(count)])
    assert np.allclose(held.sum(axis=0), cases.weights * (truths >= 0))
    if scale == 1:
        assert all(np.ptp(held[:, truths == state].sum(axis=1)) <= 1 for state in (0, 1))


def test_leaving_one_out_agrees_with_counting():
    counts = np.array([[5.0, 2.0], [1.0, 4.0]])
    cases = binary(np.array(list(np.ndindex(2, 2))), counts.ravel())
    total = 0.0
    for truth, sign in np.ndindex(2, 2):
        rest = counts.copy()
        rest[truth, sign] -= 1
        joint = (rest.sum(axis=1) + 1) * (rest[:, sign] + 1) / (rest.sum(axis=1) + 2)
        total += counts[truth, sign] * math.log(joint[truth] / joint.sum())
    validation = bneditor.cross_validate(cases, "n0", folds=12, method="naive", prior=1)
    assert validation.model.log_score == pytest.approx(total / 12)
    assert validation.baseline.log_score == pytest.approx(total / 12)


def test_tables_that_have_seen_every_case_give_no_advantage():
    noise = binary(np.random.default_rng(0).integers(0, 2, (150, 11)))
    parrot = bneditor.learn_structure(
        noise, required=[(name, "n0") for name in noise.names[1:]], prior=1
    )
    said = bneditor.predict(parrot, noise, "n0").probabilities.argmax(axis=1)
    assert (said == noise["n0"].codes).mean() > 0.9
    validation = bneditor.cross_validate(noise, "n0", parrot, folds=5, learn_arcs=False)
    assert validation.model.accuracy < 0.6
    assert any("taken as given" in notice for notice in validation.notices)


def test_only_thresholds_from_the_cases_are_cut_again_and_only_from_training_rows(titanic):
    job, choices = bneditor.Job(), Choices(cut={"Fare": [10, 50]})
    learned = bneditor.learn_structure(match(titanic, bneditor.Network(), choices, job).cases)
    for network in (bneditor.Network(), learned):
        variables = FoldVariables(match(titanic, network, choices, job), network, "Survived")
        assert variables.names == ["Age"]
        training = np.arange(len(titanic)) < 60
        cut, cases = variables.from_training(network, training, job)
        alone = bneditor.prepare_cases(titanic.take(training).select(["Age"]))
        assert cases["Age"].variable == alone["Age"].variable != learned["Age"].variable
        assert not cut or cut["Age"].variable == cases["Age"].variable


def test_the_raw_titanic_table(titanic):
    validation = bneditor.cross_validate(titanic, "Survived", folds=5)
    assert validation.model.confusion.sum(axis=1).tolist() == [549, 342]
    assert validation.model.accuracy > 0.75
    assert validation.model.log_score > validation.baseline.log_score
    result = bneditor.describe_validation(validation)
    assert "are better than" in result.sentence
    assert "ROC for Survived = 1" in bneditor.to_svg(result_picture(result))


def test_gaps_in_the_target_and_impossible_cases_are_reported():
    states = np.array([[0, 0]] * 6 + [[1, 0]] * 5 + [[1, 1], [-1, 0]])
    validation = bneditor.cross_validate(binary(states), "n0", folds=3, method="naive", prior=0)
    assert validation.model.weights.sum() == 12
    assert "impossible" in validation.notices[0]
    assert "never tested" in validation.notices[2]
    assert math.isfinite(validation.model.brier)


def test_a_target_with_cases_of_one_state_has_no_curve():
    validation = bneditor.cross_validate(binary(np.zeros((6, 2), int)), "n0", folds=2)
    assert validation.model.auc() is None
    assert bneditor.to_svg(result_picture(bneditor.describe_validation(validation)))


def test_refusals():
    cases = binary(np.eye(4, 2, dtype=int))
    lone = replace(
        cases, columns=Cases.of_states([Variable("n0", ("a",))], np.zeros((4, 1))).columns
    )
    for table, target, folds, words in (
        (cases, "n0", 1, "from 2 to"),
        (cases, "n0", 5, "too few"),
        (cases, "N0", 2, "no column"),
        (lone, "n0", 2, "has 1"),
        (cases.select(["n0"]), "n0", 2, "No other column"),
    ):
        with pytest.raises(bneditor.ModelError, match=words):
            bneditor.cross_validate(table, target, folds=folds)


def test_locked_rows_that_were_learned_are_learned_again(shared):
    faults = shared / "faults"
    validation = bneditor.cross_validate(
        faults / "noise.csv", "y", bneditor.load(faults / "noise-locked.bif"), folds=5
    )
    assert 0.35 < validation.model.auc() < 0.6
    assert any("Locked, but learned" in notice for notice in validation.notices)


@pytest.mark.parametrize("locked", [None, 1, 2])
@pytest.mark.parametrize("update", [False, True])
def test_a_fold_does_not_depend_on_what_was_learned_before(locked, update):
    noise = binary(np.random.default_rng(1).integers(0, 2, (40, 5)))
    blank = bneditor.add_columns(bneditor.Network(), noise)
    for name in noise.names[1:]:
        blank = bneditor.add_arc(blank, name, "n0")
    fitted = bneditor.fit(blank, noise, update=update).network
    if locked:
        cpd = fitted["n0"].cpd
        locks = np.broadcast_to(np.arange(2) < locked, cpd.shape)
        cpd = replace(cpd, stored=replace(cpd.stored, locks=locks))
        fitted = fitted.replacing([replace(fitted["n0"], cpd=cpd)])
    ours, clean = (bneditor.cross_validate(noise, "n0", each, folds=2) for each in (fitted, blank))
    assert ours.model.probabilities == pytest.approx(clean.model.probabilities)


def test_an_experts_locked_cell_stays_in_every_fold():
    network = bneditor.add_node(bneditor.Network(), "n0", ["a", "b"], table=[0.9, 0.1])
    network = bneditor.add_node(network, "n1", ["a", "b"])
    cpd = network["n0"].cpd
    cpd = replace(cpd, stored=replace(cpd.stored, locks=np.array([True, False])))
    cases = binary(np.random.default_rng(1).integers(0, 2, (40, 2)))
    fitted = bneditor.fit(network.replacing([replace(network["n0"], cpd=cpd)]), cases).network
    said = bneditor.cross_validate(cases, "n0", fitted, folds=2).model.probabilities
    assert said[:, 0] == pytest.approx(0.9)


def test_arcs_that_were_learned_are_learned_again():
    noise = binary(np.random.default_rng(2).integers(0, 2, (40, 12)))
    options = {"score": "bdeu", "equivalent_cases": 8, "max_parents": 2, "effort": "quick"}
    network = bneditor.learn_structure(noise, **options)
    assert len(list(network.arcs())) > 3
    again = bneditor.cross_validate(noise, "n0", network, folds=2)
    fresh = bneditor.cross_validate(noise, "n0", folds=2, **options)
    assert again.model.probabilities == pytest.approx(fresh.model.probabilities)


def test_a_state_that_only_test_cases_have_is_no_state_in_their_fold():
    table = bneditor.read_cases({"x": list("aabbc"), "y": list("pqpqp")})
    job, network = bneditor.Job(), bneditor.Network()
    variables = FoldVariables(match(table, network, Choices(), job), network, "y")
    _, cases = variables.from_training(network, np.arange(5) < 4, job)
    assert (cases["x"].variable.states, cases["x"].codes[4]) == (("a", "b"), -1)


@pytest.mark.parametrize(
    ("counts", "start", "middle"),
    [
        ([5000, 5923, 130, 130], "Finds none of the 260 cases of n0 = b. Right in 97.7%", "no "),
        ([10923, 0, 200, 60], "Finds only 60 of the 260 cases of n0 = b. Right", ""),
        ([900, 100, 100, 900], "Right in 90", ""),
    ],
)
def test_the_headline_tells_of_a_class_that_is_missed(counts, start, middle):
    cases = binary(np.array(list(np.ndindex(2, 2))), np.array(counts, float))
    sentence = bneditor.describe_validation(bneditor.cross_validate(cases, "n0", folds=2)).sentence
    assert sentence.startswith(start)
    assert f"folds, {middle}better than always guessing “a”" in sentence


def test_arcs_drawn_after_learning_are_kept_in_the_folds():
    states = np.random.default_rng(0).integers(0, 2, (200, 3))
    states[:, 0] = states[:, 1] ^ states[:, 2]
    network = bneditor.learn_structure(binary(states), max_parents=1, tiers=[["n0"], ["n1"]])
    for parent in ("n1", "n2"):
        network = bneditor.add_arc(network, parent, "n0")
    assert bneditor.cross_validate(binary(states), "n0", network, folds=2).model.accuracy == 1
