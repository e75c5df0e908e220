"""A network's recipe is saved with it, runs again, and copies as Python that gives the same."""

from dataclasses import fields

import numpy as np
import pytest

import bneditor as bn
from bneditor.cli import main
from bneditor.learning.structure.options import StructureOptions

DOSE, ILL, SIGN = 'dose "mg" [a]\\n', "it's ill", "Größe'); import os #"
CHOICES = {
    "where": 'Site != "o\'clock"',
    "leave_out": ["Site"],
    "missing": {DOSE: [999]},
    "states": {SIGN: {"hi": "high"}},
}


def study(path, seed, shift=0):
    random = np.random.default_rng(seed)
    dose = random.uniform(0, 100, 400).round(1)
    ill = random.random(400) < dose / 100
    table = {
        DOSE: np.where(random.random(400) < 0.05, 999, dose + shift),
        ILL: np.where(ill, "yes", "no"),
        SIGN: np.where(ill ^ (random.random(400) < 0.1), random.choice(["hi", "high"], 400), "low"),
        "Age": (40 + 20 * ill + random.normal(0, 9, 400)).round(),
        "Site": random.choice(["a", "o'clock"], 400, p=[0.9, 0.1]),
    }
    bn.write_cases(bn.read_cases(table), path)
    return path


@pytest.fixture
def old(tmp_path):
    return study(tmp_path / "it's private.csv", 0)


def assert_same(ours, theirs):
    assert set(ours) == set(theirs) and set(ours.arcs()) == set(theirs.arcs())
    for node in ours.nodes:
        other = theirs[node.name]
        assert (node.variable, node.parents) == (other.variable, other.parents)
        assert node.cpd.rule == other.cpd.rule
        assert node.is_computed or node.table == pytest.approx(other.table, abs=1e-9)


def saved(network, folder):
    bn.save(network, folder / "net.bif")
    assert "private" not in (folder / "net.bif").read_text("utf-8")
    return bn.load(folder / "net.bif")


def by_script(network, cases, folder):
    made = {}
    exec(bn.recipe_script(network, cases, folder / "net.bif"), made)
    return made["network"]


OPTIONS = [
    {"seed": 3, "prior": 0.5, "score": "bdeu", "equivalent_cases": 5, "effort": "quick"},
    {"tiers": [[DOSE], [ILL]], "required": [(DOSE, SIGN)], "forbidden": [(ILL, "Age")]},
    {"method": "tan", "target": ILL, "cut": {DOSE: [10, 50.5], "Age": 3}},
    {"method": "pc", "significance": 0.2, "max_parents": 1},
    {"quantities": ["Age"]},
    {"target": ILL},
]


def test_every_option_is_tried():
    assert {each.name for each in fields(StructureOptions)} <= set().union(*OPTIONS)


@pytest.mark.parametrize("options", OPTIONS)
def test_a_saved_recipe_gives_what_the_first_call_would(old, tmp_path, options):
    learned = bn.learn_structure(old, **options, **CHOICES)
    network = saved(bn.update_nodes(learned, [ILL], title="Kept"), tmp_path)
    assert bn.recipe_of(network) == bn.recipe_of(learned)
    assert "load" not in bn.recipe_script(network)
    assert_same(by_script(network, old, tmp_path), learned)
    new = study(tmp_path / "new.parquet", 1, shift=7)
    wider = {**bn.read_cases(new).to_dict(), "Leak": ["a", "b"] * 200}
    again = bn.relearn(network, wider)
    assert_same(again, bn.learn_structure(new, **options, **CHOICES))
    assert again[ILL].title == "Kept" and bn.recipe_of(again) == bn.recipe_of(network)


def test_clusters_have_a_recipe(old, tmp_path):
    found = bn.cluster(old, 2, seed=4, restarts=1, **CHOICES).network
    assert_same(by_script(saved(found, tmp_path), old, tmp_path), found)
    assert_same(bn.relearn(found, old), found)


def test_edits_by_hand_and_the_options_for_tables_are_kept(old, tmp_path):
    proposal = bn.propose_arcs(old, 2, tiers=[[DOSE], [ILL]], **CHOICES)
    arcs = [arc.ends for arc in proposal.arcs if "Age" not in arc.ends] + [(DOSE, "Age")]
    network = bn.accept_proposal(proposal, arcs=arcs)
    network = bn.fit(network, old, prior=3, locked=[DOSE]).network
    network = saved(bn.rename_node(network, DOSE, "Dose"), tmp_path)
    assert bn.recipe_of(network)["tables"] == {"prior": 3, "locked": ["Dose"]}
    assert_same(by_script(network, old, tmp_path), network)
    again = bn.relearn(network, study(tmp_path / "new.csv", 1, shift=7))
    assert again["Age"].parents == ("Dose",) and again["Dose"].variable == network["Dose"].variable
    assert again["Dose"].table == pytest.approx(network["Dose"].table)
    assert again[ILL].table != pytest.approx(network[ILL].table, abs=0.01)


def test_a_drawn_network_learns_only_its_tables_again():
    asia = bn.example("asia")
    with pytest.raises(bn.ModelError, match="no recipe"):
        bn.relearn(asia, {})
    first, second = (bn.sample(asia, 2000, seed=seed) for seed in (1, 2))
    again = bn.relearn(bn.fit(asia, first, prior=2).network, second)
    assert again["bronc"].table == pytest.approx(bn.fit(asia, second, 2).network["bronc"].table)


def test_a_file_puts_no_code_into_a_script(old, tmp_path):
    saved(bn.learn_structure(old, method="pc", **CHOICES), tmp_path)
    text = (tmp_path / "net.bif").read_text("utf-8")
    assert "method" in text
    (tmp_path / "net.bif").write_text(text.replace("method", "a=print(1),b"), "utf-8")
    with pytest.raises(bn.Error, match="no recipe"):
        bn.recipe_script(bn.load(tmp_path / "net.bif"))


def test_from_the_command_line(old, tmp_path, capsys):
    first, second, new = tmp_path / "a.bif", tmp_path / "b.bif", study(tmp_path / "new.csv.gz", 1)
    options = ["--where", "Age > 30", "--missing-in", f"{DOSE}=999", "--seed", "5"]
    assert main(["learn", str(new), str(second), *options]) == 0
    expected = bn.load(second)
    assert main(["learn", str(old), str(first), *options]) == 0
    assert main(["relearn", str(first), str(new), str(second)]) == 0
    assert_same(bn.load(second), expected)
    capsys.readouterr()
    assert main(["relearn", str(first), str(new), "--python"]) == 0
    exec(capsys.readouterr().out, made := {})
    assert_same(made["network"], expected)


def test_a_predictor_that_was_renamed_and_pruned_comes_out_the_same(old, tmp_path):
    proposal = bn.propose_arcs(old, target=ILL, **CHOICES)
    network = bn.accept_proposal(proposal, arcs=[a.ends for a in proposal.arcs if ILL in a.ends])
    network = saved(bn.rename_node(network, "Age", "Aged"), tmp_path)
    assert_same(by_script(network, old, tmp_path), network)
