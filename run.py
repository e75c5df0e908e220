#!/usr/bin/env python3
"""Sets bneditor up in .venv, the first time, and then runs it.

python3 run.py [FILE]           opens the editor
python3 run.py test [OPTIONS]   runs the tests, with any of pytest's options
python3 run.py COMMAND ...      runs one of the commands that `run.py --help` lists
"""

import hashlib
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def main(arguments):
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("bneditor needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    provide_system_libraries(testing)
    install(".[test]" if testing else ".")
    if testing:
        shared_out = ["--maxprocesses", "4", "--dist", "loadfile", "--no-loadscope-reorder"]
        options = arguments[1:] or ["-n", "auto", *shared_out]
        return subprocess.call([PYTHON, "-m", "pytest", *options], cwd=ROOT)
    return subprocess.call([PYTHON.with_name("bneditor"), *arguments])


def provide_system_libraries(testing):
    # Read as a plain file, since the package can't be imported until it is installed.
    needs = runpy.run_path(str(ROOT / "bneditor" / "ui" / "system_needs.py"))
    for_x11 = bool(os.environ.get("DISPLAY") or (testing and shutil.which("Xvfb")))
    missing = needs["missing_libraries"](for_x11=for_x11)
    # The editor says for itself what it lacks, and the commands can do without.
    if missing and not install_packages(*missing.values()) and testing:
        sys.exit(needs["advice_on"](missing))


def create_environment():
    if succeeds(PYTHON, "-m", "pip", "--version"):
        return
    print(f"Setting up {VENV}. This takes a minute or two, once.", file=sys.stderr)
    # Debian and Ubuntu ship Python without it.
    if not succeeds(sys.executable, "-c", "import ensurepip") and not install_packages(
        "python3-venv"
    ):
        sys.exit("Python's venv module is missing: sudo apt-get install python3-venv")
    require(sys.executable, "-m", "venv", VENV)


def install(requirement):
    """Does nothing if this very pyproject.toml has been installed from this very folder."""
    recipe = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes() + requirement.encode()
    done = VENV / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if not done.exists() or not PYTHON.exists():
        create_environment()
        require(PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "-e", requirement)
        done.touch()


def install_packages(*packages):
    """With apt-get, as root, or through sudo if somebody is there to agree."""
    if not shutil.which("apt-get"):
        return False
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    if os.geteuid() != 0:
        if not shutil.which("sudo") or not sys.stdin.isatty():
            return False
        if input(f"Install {' '.join(packages)} with sudo? [y/N] ").strip().lower() not in (
            "y",
            "yes",
        ):
            return False
        apt.insert(0, "sudo")
    subprocess.call([*apt, "update", "-qq"], stdout=sys.stderr)
    command = [*apt, "install", "-y", "-qq", "--no-install-recommends", *packages]
    return subprocess.call(command, stdout=sys.stderr) == 0


def succeeds(*command):
    return (
        Path(command[0]).exists() and subprocess.run(command, capture_output=True).returncode == 0
    )


def require(*command):
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr) != 0:
        sys.exit(f"Setting up failed at: {' '.join(map(str, command))}")


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
