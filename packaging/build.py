#!/usr/bin/env python3
"""Builds the desktop bundle for this system in dist/, runs its self-test, and packs it.

It works in an environment of its own, so that nothing of the tests or the tools gets in.
"""

import os
import platform
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import file_types

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
ENVIRONMENT = BUILD / "environment"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
PACKED = DIST / f"bneditor-{VERSION}-{platform.system()}-{platform.machine()}".lower()
# "Open with" lists bneditor, and another program's files still open in that program.
OFFER = (
    'Root: HKA; Subkey: "Software\\Classes\\.{}\\OpenWithProgids"; ValueType: string; '
    'ValueName: "bneditor.bif"; ValueData: ""; Flags: uninsdeletevalue\n'
)


def main():
    install()
    folders = ("--workpath", BUILD, "--distpath", DIST)
    run(PYTHON, "-m", "PyInstaller", "-y", *folders, HERE / "bneditor.spec")
    self_test()
    print("Built", pack())


def install():
    # setuptools would carry modules that have since been deleted over from build/lib.
    shutil.rmtree(BUILD / "lib", ignore_errors=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run(PYTHON, "-m", "pip", "install", "--no-compile", f"{ROOT}[bundle]")


def self_test():
    folder = "bneditor.app/Contents/MacOS" if sys.platform == "darwin" else "bneditor"
    command = [DIST / folder / "bneditor", "self-test"]
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        command = ["xvfb-run", "--auto-servernum", *command]
    run(*command)


def pack():
    if sys.platform == "linux":
        run("tar", "-czf", f"{PACKED}.tar.gz", "--owner=0", "--group=0", "-C", DIST, "bneditor")
        return f"{PACKED}.tar.gz"
    if sys.platform == "darwin":
        run("hdiutil", "create", "-ov", "-srcfolder", DIST / "bneditor.app", f"{PACKED}.dmg")
        return f"{PACKED}.dmg"
    if not shutil.which("iscc"):
        return shutil.make_archive(str(PACKED), "zip", DIST, "bneditor")
    offers = (OFFER.format(extension) for extension in file_types.extensions())
    (BUILD / "file_types.iss").write_text("".join(offers), "utf-8")
    run("iscc", f"/DVersion={VERSION}", f"/O{DIST}", f"/F{PACKED.name}", HERE / "windows.iss")
    return f"{PACKED}.exe"


def run(*command):
    # Away from the checkout's root, where Python would import the sources and not the wheel.
    try:
        subprocess.run(command, cwd=BUILD, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The build failed. {error}")


if __name__ == "__main__":
    main()
