"""The examples in the manual do what it says."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

import bneditor
from bneditor.cli import COMMANDS, main

ROOT = Path(__file__).resolve().parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


@pytest.mark.parametrize("name", ["python.md", "../README.md"])
def test_python_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(page(name), {}, name, None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted > 0 == results.failed


def test_every_public_name_is_in_the_manual():
    text = page("python.md")
    named = set(re.findall(r"(?:`|bneditor\.)(\w+)", text))
    # The package also lists the modules that its names come from.
    public = re.findall(r" as (\w+)", Path(bneditor.__file__).with_suffix(".pyi").read_text())
    assert set(public) - named == set()


def test_every_command_is_in_the_manual():
    assert set(re.findall(r"^\| `bneditor ([a-z-]+)", page("command-line.md"), re.M)) == {*COMMANDS}


@pytest.mark.parametrize("name", ["command-line.md", "../README.md"])
def test_command_line_examples(name, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    sessions = re.findall(r"^\$ bneditor (.*?)\n(.*?)```", page(name), re.M | re.S)
    assert sessions
    for command, output in sessions:
        assert main(shlex.split(command)) == 0
        assert capsys.readouterr().out == output


def test_the_sample_file_is_as_we_write_it():
    (sample,) = re.findall(r"```\n(network.*?)```", page("bif.md"), re.S)
    assert bneditor.dumps(bneditor.loads(sample)) == sample
