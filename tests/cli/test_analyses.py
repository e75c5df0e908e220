"""The commands diagnose, troubleshoot, explain and sensitivity."""

import csv
import json

import pytest

import bneditor
from bneditor.cli import main
from tests.inference.enumeration import posterior

PATHS = {example.name: str(example.path) for example in bneditor.examples()}
ASIA, COPIER = PATHS["asia"], PATHS["copier"]


def test_diagnose_as_json(capsys):
    options = "--hypothesis lung --hypothesis tub --test xray --confirm tub=yes -e dysp=yes --json"
    assert main(["diagnose", ASIA, *options.split()]) == 0
    hypotheses, tests = json.loads(capsys.readouterr().out)["tables"]
    lung = posterior(bneditor.example("asia"), ["lung"], {"dysp": "yes"})[0]
    assert hypotheses["rows"][0][1:] == ["yes", pytest.approx(lung)]
    assert len(tests["rows"]) == 1


def test_troubleshoot_uses_only_the_findings_given(capsys):
    assert main(["troubleshoot", COPIER]) == 0
    out, err = capsys.readouterr()
    assert "This assumes one fault" in out
    assert "Copies = poor" in err


def test_a_change_from_csv_reaches_the_wanted_belief(capsys):
    options = "--target smoke=yes --to entries -e xray=yes --reach 40% --csv --table 1"
    assert main(["sensitivity", ASIA, *options.split()]) == 0
    rows = csv.DictReader(capsys.readouterr().out.splitlines())
    prior = next(float(row["New value"]) for row in rows if "|" not in row["Entry"])
    changed = bneditor.set_table(bneditor.example("asia"), "smoke", [prior, 1 - prior])
    assert posterior(changed, ["smoke"], {"xray": "yes"})[0] == pytest.approx(0.4)


def test_explain_saves_its_picture(tmp_path):
    picture = tmp_path / "why.svg"
    assert main(["explain", ASIA, "--target=lung", "-e", "xray=yes", f"--picture={picture}"]) == 0
    assert "+43.4 points" in picture.read_text("utf-8")


@pytest.mark.parametrize("target", ["liver", "lung=maybe", "liver=yes"])
def test_an_unknown_target_is_a_bad_question(capsys, target):
    assert main(["sensitivity", ASIA, "--to", "findings", "--target", target]) == 1
    assert " no " in capsys.readouterr().err


@pytest.mark.parametrize(
    "options", ["--to findings --reach 0.3", "--to entries --reach 30", "--to entries --table 3"]
)
def test_bad_usage(options):
    with pytest.raises(SystemExit, match="2"):
        main(["sensitivity", ASIA, "--target", "lung", *options.split()])
