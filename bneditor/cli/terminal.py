"""Writing to the terminal. A file's text never reaches it as control codes."""

import json
import re
import sys
from collections.abc import Sequence

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def say(line: str = "") -> None:
    print(_CONTROL.sub(" ", line))


def complain(*lines: str) -> None:
    for line in lines:
        print(f"bneditor: {_CONTROL.sub(' ', line)}", file=sys.stderr)


def say_lines(text: str) -> None:
    for line in text.splitlines():
        say(line)


def say_json(data: object) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))


def say_columns(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say(indent + "  ".join(map(str.ljust, row, widths)).rstrip())
