import json

import pytest

import bneditor as bn
from bneditor.cli import main
from tests.diagrams import umbrella, wildcatter


@pytest.fixture
def run(tmp_path, capsys):
    def run(command, net, options="", status=0):
        bn.save(net, tmp_path / "diagram.bif")
        assert main([command, str(tmp_path / "diagram.bif"), *options.split()]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in options else out + err

    return run


def test_the_solution_as_json(run):
    data = run("solve", wildcatter(), "--json")
    assert data["expected_utility"] == pytest.approx(22.5)
    assert data["policies"]["Drill"][2] == {
        "given": {"Test": "yes", "Result": "diffuse"},
        "best": "no",
        "values": {"yes": pytest.approx(-12.5 / 0.41), "no": 0},
    }
    assert run("solve", wildcatter(), "-e Test=no --json")["expected_utility"] == pytest.approx(20)


def test_the_other_questions(run):
    assert "15.4" in run("solve", umbrella(), "--information")
    assert "chance of a loss is 61.0%" in run("solve", wildcatter(), "--outcomes")
    test = "--test Weather=Rain --sensitivity 100% --specificity 1 --price 20"
    assert "it doesn't pay, and loses 4.6" in run("solve", umbrella(), test)
    assert "gains 0.6" in run("solve", umbrella(), "--test Forecast --price 5")
    outline = run("solve", umbrella(), "--tree").splitlines()
    assert outline[5].split() == ["Umbrella", "=", "Take", "22.055"]
    assert outline[5].startswith("    U")


def test_query_follows_the_best_policy(run):
    data = run("query", umbrella(), "--json")
    assert data["posteriors"]["Umbrella"]["Take"] == pytest.approx(0.38)
    assert "Happiness" not in data["posteriors"]
    rough = run("query", umbrella(), "--approximate --json")
    assert rough["posteriors"]["Umbrella"]["Take"] == pytest.approx(0.38, abs=0.01)


def test_what_cannot_be_solved_says_why(run):
    unordered = bn.add_decision(umbrella(), "Boots")
    for command in ("solve", "query", "check"):
        assert "is decided first" in run(command, unordered, status=1)
    assert "no decision" in run("solve", bn.example("asia"), status=1)


def test_a_diagram_compiles_and_is_drawn(run, tmp_path):
    assert "Reward" not in run("compile", wildcatter())
    for stage, words in (("", "22.5"), ("--stage moral", "Drill")):
        run("draw", wildcatter(), f"{tmp_path / 'out.svg'} {stage}")
        assert words in (tmp_path / "out.svg").read_text("utf-8")
