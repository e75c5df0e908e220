"""The golden files of version 2. Never rewrite them: users hold ones like them. Add another."""

import math
from itertools import product
from pathlib import Path

import pytest

import bneditor as bn
from bneditor.formats.fields import DEFAULTS, saved_values
from bneditor.model.rules import RULES
from tests.formats.showcase import SHOWCASE

FOLDER = Path(__file__).parent


def golden(name):
    return bn.load(FOLDER / f"version-2-{name}.bif")


def test_they_open_whole_and_hold_every_saved_field_and_kind_of_rule():
    networks = [bn.load(path) for path in FOLDER.glob("version-2*.bif")]
    nodes = [node for network in networks for node in network.nodes]
    for network in networks:
        assert (network.source.foreign, network.source.notices) == (False, ())
        assert bn.loads(bn.dumps(network)) == network
    # By identity, since a node and a network each have a field for notes, and one for comments.
    values = [pair for owner in (*networks, *nodes) for pair in saved_values(owner)]
    held = {id(field) for field, value in values if value != DEFAULTS[field.name]}
    assert {field.name for field, _ in values if id(field) not in held} == set()
    assert {node.cpd.rule.kind for node in nodes if node.cpd.rule} == set(RULES)


@pytest.mark.parametrize("name", ["appraisal", "wary", "cohort", "river"])
def test_each_is_the_network_that_was_saved(name):
    assert golden(name) == SHOWCASE[name]()


def test_the_appraisal_treats_after_a_positive_test():
    gain = 20_000 * 0.5 * (0.18 * 3 - 0.16 * 0.1) - 0.34 * 3000
    assert bn.solve(golden("appraisal")).expected_utility == pytest.approx(90_000 + gain)


def test_the_wary_driller_has_the_best_certainty_equivalent_of_all_strategies():
    readings = [[0.1, 0.3, 0.6], [0.3, 0.4, 0.3], [0.5, 0.4, 0.1]]

    def equivalent(tests, drills):
        expected = sum(
            prior * (readings[oil][seen] if tests else 1 / 3) * math.exp(-total / 400)
            for oil, (prior, reward) in enumerate([(0.5, -70), (0.3, 50), (0.2, 200)])
            for seen in range(3)
            for total in [0.8 * reward * drills[seen] - 10 * tests]
        )
        return -400 * math.log(expected)

    best = max(equivalent(tests, drills) for tests, *drills in product((0, 1), repeat=4))
    assert bn.solve(golden("wary")).certainty_equivalent == pytest.approx(best)


def test_the_cohort_is_discounted_and_counted_by_half_at_both_ends():
    years = sum(share * (0.9 / 1.05) ** step for step, share in enumerate([0.5, 1, 1, 0.5]))
    assert bn.solve(golden("cohort")).expected_utility == pytest.approx(1000 * years - 200)


def test_the_river_keeps_its_override_and_follows_its_template():
    def clean_at_the_end(*spills):
        clean = 0.7
        for spill in spills:
            clean = clean * (0.95 - 0.65 * spill) + (1 - clean) * (0.4 - 0.3 * spill)
        return pytest.approx(clean)

    river = golden("river")
    for network, spill in ((river, 0.1), (bn.set_table(river, "Spill", [0.2, 0.8]), 0.2)):
        beliefs = bn.Engine(network).query()
        assert beliefs["Reach 3.Outflow"]["clean"] == clean_at_the_end(spill, spill, 0.5)


def test_the_study_keeps_what_was_learned_and_how():
    study = golden("study")
    assert bn.Engine(study).query(do={"Dose": "high"})["Death"]["yes"] == pytest.approx(0.338869678)
    assert study["Death"].cpd.rule.is_fitted and study["Death"].cpd.rule.errors
    assert study.learning_record.where == "Age > 31"
    assert study["Frailty"].unmeasured and study["Frailty"].had_no_column
    assert [study[name].causal_role for name in ("Dose", "Death")] == ["exposure", "outcome"]


def test_names_that_were_given_twice_are_still_an_error():
    duplicates = golden("duplicates")
    assert [node.duplicate_names for node in duplicates.nodes] == [("yes",), (), ("A",)]
    assert bn.Engine(duplicates).query().withheld
