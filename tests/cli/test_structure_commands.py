"""`learn` with options for the arcs, and `validate`."""

import json

import pytest

import bneditor
from bneditor.cli import main


@pytest.fixture
def visits(tmp_path):
    cases = bneditor.sample(bneditor.example("asia"), 2000).select(["smoke", "bronc", "lung"])
    bneditor.write_cases(cases, path := tmp_path / "visits.csv")
    return str(path)


@pytest.mark.parametrize(
    ("options", "arcs"),
    [
        ("--tier smoke --tier bronc lung", {("smoke", "bronc"), ("smoke", "lung")}),
        ("--method pc --require lung smoke", {("lung", "smoke"), ("smoke", "bronc")}),
        ("--method naive --target lung --forbid lung bronc", {("lung", "smoke")}),
        ("--score bdeu --effort thorough --max-parents 0", set()),
    ],
)
def test_learn_takes_the_options(visits, tmp_path, options, arcs):
    assert main(["learn", visits, out := str(tmp_path / "out.bif"), *options.split()]) == 0
    assert set(bneditor.load(out).arcs()) == arcs


def test_learn_lists_strengths_and_undecided_directions(visits, tmp_path, capsys):
    assert main(["learn", visits, str(tmp_path / "out.bif"), "--resamples", "4"]) == 0
    assert capsys.readouterr().out.count("undecided  100%") == 2


def test_options_for_arcs_are_not_ignored_with_a_network(visits):
    with pytest.raises(SystemExit, match="2"):
        main(["learn", visits, "out.bif", "--network", "in.bif", "--method", "pc"])


def test_validate_gives_the_figures_of_python(visits, tmp_path, capsys):
    bneditor.save(bneditor.example("asia"), asia := str(tmp_path / "asia.bif"))
    words = ["validate", visits, "--target", "bronc", "--folds", "3", "--json"]
    for more, network in (([], None), (["--network", asia], bneditor.load(asia))):
        assert main([*words, *more]) == 0
        scores = json.loads(capsys.readouterr().out)["tables"][0]["rows"][0]
        model = bneditor.cross_validate(visits, "bronc", network, folds=3).model
        assert scores[1:] == [model.accuracy, model.auc(), model.brier, model.log_score]


def test_validate_names_a_wrong_target(visits, capsys):
    assert main(["validate", visits, "--target", "Bronc"]) == 1
    assert "Did you mean “bronc”" in capsys.readouterr().err
