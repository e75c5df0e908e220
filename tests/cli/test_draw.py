import os
import re
import subprocess
import sys

import pytest

import bneditor
from bneditor.cli import main
from bneditor.teaching.steps import Stage

ASIA = str(next(example.path for example in bneditor.examples() if example.name == "asia"))

# The window's tests need a QApplication, so PNG and PDF mustn't start a plainer one first.
pytestmark = pytest.mark.usefixtures("qapp")


def drawn(out, *options):
    assert main(["draw", ASIA, str(out), *options]) == 0
    return out.read_text("utf-8") if out.suffix in (".svg", ".tex") and out.exists() else None


def test_the_network_is_drawn_with_its_beliefs(tmp_path):
    assert "81.1%" in drawn(tmp_path / "a.svg", "-e", "asia=yes", "-e", "dysp=yes")


@pytest.mark.parametrize("stage", Stage)
def test_each_stage_is_drawn_as_svg_and_tikz(stage, tmp_path):
    assert "bronc" in drawn(tmp_path / "a.svg", "--stage", stage).lower()
    assert drawn(tmp_path / "a.tex", "--stage", stage).endswith("\\end{tikzpicture}\n")


def test_a_step_follows_the_steering(tmp_path):
    options = "--stage", "triangulated", "--step", "2", "--first", "either"
    assert "Eliminate either" in drawn(tmp_path / "a.svg", *options)


def test_slides_are_pages_or_numbered_files(tmp_path):
    drawn(tmp_path / "all.pdf", "--summary")
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "all.pdf").read_bytes())) == len(Stage)
    drawn(tmp_path / "moral.png", "--slides", "--stage", "moral")
    assert sorted(path.name for path in tmp_path.glob("*.png")) == [
        f"moral-{number}.png" for number in (1, 2, 3)
    ]


def test_no_display_is_needed(tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    program = "import sys, bneditor.cli; sys.exit(bneditor.cli.main())"
    command = [sys.executable, "-c", program, "draw", ASIA, tmp_path / "a.png", "--stage", "tree"]
    subprocess.run(command, env=environment, check=True)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--stage", "moral", "--step", "4"], "from 1 to 3"),
        (["--stage", "tree", "--first", "nope"], "no node named “nope”"),
        (["-e", "tub=yes", "-e", "either=no"], "clash"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(options, cause, tmp_path, capsys):
    assert main(["draw", ASIA, str(tmp_path / "a.svg"), *options]) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("words", [["a.gif"], ["a.tex", "--slides"]])
def test_bad_usage_exits_with_two(words):
    with pytest.raises(SystemExit, match="2"):
        main(["draw", ASIA, *words])
