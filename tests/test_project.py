"""The scripts around the package: run.py, the desktop launcher and the wheel."""

import ast
import configparser
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def test_run_py_needs_nothing_but_the_standard_library():
    script = "import runpy; runpy.run_path('run.py'); runpy.run_path('bneditor/ui/system_needs.py')"
    assert subprocess.call([sys.executable, "-I", "-S", "-c", script], cwd=ROOT) == 0


def test_run_py_installs_again_only_when_the_project_file_has_changed(tmp_path):
    install, commands = runpy.run_path(str(ROOT / "run.py"))["install"], []
    install.__globals__.update(
        ROOT=tmp_path, VENV=tmp_path, PYTHON=Path(sys.executable), create_environment=lambda: None
    )
    install.__globals__["require"] = lambda *command: commands.append(command[-1])
    for version in ("first", "first", "second"):
        (tmp_path / "pyproject.toml").write_text(version)
        install(".")
    assert commands == [".", "."]


@pytest.mark.skipif(sys.platform != "linux", reason="the launcher is for Linux desktops")
def test_the_launcher_is_installed_and_removed(tmp_path):
    command = [sys.executable, "-m", "bneditor", "launcher"]
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    subprocess.run(command, env=environment, check=True)
    launcher = configparser.ConfigParser(interpolation=None)
    launcher.read(tmp_path / "applications/bneditor.desktop")
    entry = launcher["Desktop Entry"]
    *program, _ = shlex.split(entry["Exec"])
    assert subprocess.check_output([*program, "--version"], cwd=tmp_path).startswith(b"bneditor")
    assert entry["MimeType"].rstrip(";") in (tmp_path / "mime/packages/bneditor.xml").read_text()
    assert (tmp_path / f"icons/hicolor/scalable/apps/{entry['Icon']}.svg").exists()
    subprocess.run([*command, "--remove"], env=environment, check=True)
    assert list(tmp_path.rglob("bneditor.*")) == []


def test_the_wheel_holds_every_module_and_resource_and_nothing_else(tmp_path):
    expected = set()
    places = {"bneditor": "bneditor", "docs": "bneditor/manual", "resources": "bneditor/resources"}
    for folder, place in places.items():
        copy = tmp_path / folder
        shutil.copytree(ROOT / folder, copy, ignore=shutil.ignore_patterns("__pycache__", ".*"))
        expected |= {f"{place}/{file.relative_to(copy).as_posix()}" for file in copy.rglob("*.*")}
        (copy / "__pycache__").mkdir()
        (copy / "__pycache__/left-over.pyc").touch()
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True)
    (wheel,) = tmp_path.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_bundle_leaves_out_no_module_that_we_import():
    unused = runpy.run_path(str(ROOT / "packaging/trimming.py"))["UNUSED_MODULES"]
    imported = set()
    for file in (ROOT / "bneditor").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported |= {f"{package}{alias.name}." for alias in node.names}
    assert "PySide6.QtCore.QObject." in imported
    assert [name for name in imported if name.startswith(tuple(f"{u}." for u in unused))] == []
