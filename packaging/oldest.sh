#!/usr/bin/env bash
# Runs the tests, with any of pytest's options, on the oldest libraries that pyproject.toml allows.
set -euo pipefail
cd "$(dirname "$0")/.."
python3 -m venv build/oldest
python=build/oldest/bin/python
$python - >build/oldest/versions.txt <<'PYTHON'
import re, tomllib

with open("pyproject.toml", "rb") as file:
    for line in tomllib.load(file)["project"]["dependencies"]:
        print("==".join(re.match(r"(.+?)>=([\w.]+)", line).groups()))
PYTHON
# pip can search for ever for test tools that suit old libraries.
$python -m pip install --quiet uv
$python -m uv pip install --quiet --constraint build/oldest/versions.txt -e '.[test]'
$python -m pytest "$@"
