import json
import math
import subprocess
import sys
from typing import NamedTuple

import pytest

import bneditor
from bneditor.cli import COMMANDS, main
from tests.formats.samples import CASES, CYCLE, TWO_NODES, everything
from tests.model.random_networks import chain

ASIA = next(example.path for example in bneditor.examples() if example.name == "asia")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(capsys):
    def run(command, path, options=""):
        try:
            status = main([command, str(path), *options.split()])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def saved(tmp_path):
    def saved(network):
        bneditor.save(network, tmp_path / "saved.bif")
        return tmp_path / "saved.bif"

    return saved


def test_query(run):
    data = run("query", ASIA, "-e asia=yes -e dysp=yes --json").json
    assert list(data) == ["log_evidence", "exact", "posteriors"]
    assert math.exp(data["log_evidence"]) == pytest.approx(0.004501375)
    assert data["posteriors"]["bronc"]["yes"] == pytest.approx(0.8114, abs=5e-5)
    text = run("query", ASIA, "-e asia=yes --target tub")
    assert text == (0, "P(evidence) = 0.01\ntub\n  yes  0.05\n  no   0.95\n", "")


@pytest.mark.parametrize(
    ("case", "options", "node", "expected"),
    [
        ("do-cuts-graph", "--do Gauge=yes", "Heat", 0.3),
        ("do-cuts-graph", "--not Gauge=no", "Heat", 27 / 41),
        ("do-cuts-graph", "--likelihood Gauge=0.5,0", "Heat", 27 / 41),
        ("digit-states", "-e Gear=0", "Noise", 0.1),
        ("digit-states", "--not Gear=0 --not Gear=1", "Noise", 0.9),
        ("exponents", "-e Beep=yes", "Fault", 0.5000025),
        ("disconnected", "-e B=yes -e D=yes", "A", 3 / 7),
    ],
)
def test_kinds_of_evidence(run, case, options, node, expected):
    data = run("query", CASES / f"{case}.bif", f"{options} --json").json
    assert data["posteriors"][node]["yes"] == pytest.approx(expected)


def test_numbers_and_states_with_an_equals_sign(run, saved):
    path = saved(everything())
    by_number = run("query", path, "-e 2nd=7.5 --target Dose")
    for finding in (7.5, ">=5"):
        printed = run("query", path, f"-e 2nd={finding} --target Dose --json").json["posteriors"]
        assert printed["Dose"] == dict(
            bneditor.Engine(everything()).query({"2nd": finding})["Dose"]
        )
    assert "±" in by_number.out
    assert "holds other findings, which were not used: Größe = table; Dose = 2" in by_number.err


def test_joint_and_most_probable(run):
    path = CASES / "map-vs-marginals.bif"
    first, second = bneditor.load(path)
    best = run("query", path, "--most-probable --json").json
    assert (list(best["states"].values()), best["probability"]) == (
        ["north", "x"],
        pytest.approx(0.36),
    )
    joint = run("query", path, f"--joint --target {first} --target {second} --json").json["joint"]
    assert max(map(max, joint)) == pytest.approx(0.36)
    alone = run("query", ASIA, "--most-probable --target bronc")
    assert alone.out == "bronc  no\nProbability, given the evidence: 0.55\n"


def test_an_approximate_answer_says_so_and_has_errors(run):
    options = "-e asia=yes -e dysp=yes --approximate --samples 20000 --target bronc"
    data = run("query", ASIA, f"{options} --json").json
    assert not data["exact"]
    assert (
        abs(data["posteriors"]["bronc"]["yes"] - 0.8114) < 4 * data["errors"]["bronc"]["yes"] < 0.05
    )
    assert run("query", ASIA, options).out.startswith("Approximate")


def test_withheld_beliefs_are_left_out_and_fail(run):
    result = run("query", CASES / "missing-row.bif", "--json")
    assert (result.status, list(result.json["posteriors"])) == (1, ["Shift"])
    assert "“Late” has no belief" in result.err


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("-e tub=yes -e either=no", 1, "tub"),
        ("-e tub=yes -e either=no --approximate --samples 10", 1, "samples fits"),
        ("-e tub=maybe", 1, "Its states are yes, no"),
        ("-e tb=yes", 1, "no node named “tb”"),
        ("--target tb", 1, "no node named “tb”"),
        ("-e tub=yes -e tub=no", 1, "two different findings"),
        ("--likelihood tub=1,2,3", 1, "2 states, but 3"),
        ("--memory-limit 0.01kB", 1, "--approximate"),
        ("-e tub", 2, "needs an ="),
        ("--joint", 2, "needs a --target"),
        ("--above 1 --most-probable", 2, "--above goes"),
        ("--seed 1", 2, "go with --approximate"),
        ("--memory-limit lots", 2, "not a size"),
    ],
)
def test_a_bad_question_gets_its_cause_and_no_answer(run, options, status, cause):
    result = run("query", ASIA, options)
    assert (result.status, result.out) == (status, "")
    assert cause in result.err.splitlines()[-1]


def test_check(run, saved):
    assert run("check", ASIA) == (0, "0 errors, 0 notes.\n", "")
    assert run("check", CASES / "rounded-rows.bif").status == 0
    result = run("check", CASES / "negative.bif", "--json")
    assert (result.status, result.json["problems"][0]["cell"]) == (1, [1])
    result = run("check", saved(bneditor.expect_belief(chain(2), "A", "yes", at_least=0.5)))
    assert result.status == 1
    assert "A = yes is at least 50%. It is 30%." in result.out
    assert "0 of 1 expectation met" in result.out


def test_compile(run, saved):
    data = run("compile", ASIA, "--json").json
    assert sorted(map(sorted, data["moral_edges"])) == [["bronc", "either"], ["lung", "tub"]]
    assert (len(data["fill_ins"]), len(data["cliques"]), data["cells"]) == (1, 6, 40)
    assert run("compile", ASIA).out.endswith("40 cells in all\n")
    assert run("compile", saved(bneditor.loads(CYCLE))).status == 1


def test_convert_keeps_everything(run, saved, tmp_path):
    assert main(["convert", str(saved(everything())), str(tmp_path / "b.bif.gz")]) == 0
    assert bneditor.load(tmp_path / "b.bif.gz") == everything()


@pytest.mark.parametrize("command", ["check", "query", "compile"])
def test_a_bad_file_is_one_line(run, tmp_path, command):
    path = tmp_path / "bad.bif"
    path.write_text(TWO_NODES.replace("0.8", "x"))
    expected = f"bneditor: {path}: line 14, column 13: “x” isn't a number.\n"
    assert run(command, path) == (1, "", expected)


def test_names_reach_the_terminal_as_plain_text(run, saved):
    assert "\x1b" not in run("query", saved(bneditor.rename_node(chain(2), "A", "\x1b[2J"))).out


def test_a_mistyped_command_opens_no_window(capsys):
    assert main(["chekc"]) == 1
    assert "neither a file nor a command" in capsys.readouterr().err


@pytest.mark.parametrize("words", [["--help"], ["query", "--help"]])
def test_help_needs_no_heavy_library(words):
    command = [sys.executable, "-X", "importtime", "-m", "bneditor", *words]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.startswith("usage: bneditor")
    assert not any(name in result.stderr for name in ("numba", "networkx", "PySide6"))


def test_the_commands_are_listed_within_a_terminal(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) < 80
    assert set(COMMANDS) <= {line.split()[0] for line in lines if line}


def test_an_svg_chart_needs_no_qt(tmp_path):
    words = ["influence", str(bneditor.examples()[0].path), "--picture", str(tmp_path / "a.svg")]
    command = [sys.executable, "-X", "importtime", "-m", "bneditor", *words]
    assert "PySide6" not in subprocess.run(command, capture_output=True, text=True).stderr
    assert "<svg" in (tmp_path / "a.svg").read_text("utf-8")


def test_time_refuses_a_bare_name_and_never_writes_over_its_input(run, saved):
    path = saved(bneditor.load(ASIA.parent / "machine-wear.bif"))
    before = path.read_bytes()
    for options in ("-e Wear", "--do Wear", f"--csv {path}"):
        assert run("time", path, options).status == 2
    assert path.read_bytes() == before
    assert run("time", path, "--json").json["exact"]


def test_a_scenario_takes_the_place_of_the_files_findings_in_a_picture(run, saved, tmp_path):
    network = bneditor.load(ASIA)
    network = bneditor.save_scenario(bneditor.set_finding(network, "dysp", "yes"), "Ill")
    pictures = []
    for held in (network, bneditor.set_finding(network, "smoke", "no")):
        assert run("draw", saved(held), f"{tmp_path}/a.svg --scenario Ill").status == 0
        pictures.append((tmp_path / "a.svg").read_text("utf-8"))
    assert pictures[0] == pictures[1]


def test_sampling_says_that_it_gives_no_quantity(run, saved):
    path = saved(bneditor.add_quantity(bneditor.load(ASIA), "Cost", "Normal(0, 1)"))
    assert "can't give the quantity “Cost”" in run("query", path, "--approximate").err
    assert run("query", path, "--approximate --samples 10 --target tub").status == 0
