"""The kinds of number that options take."""

import argparse
import re

from bneditor.editing.tables.numbers import read_number

_SIZE = re.compile(r"(\d+(?:\.\d+)?) *([kMGT])(i?)B?", re.I)


def not_negative(text: str) -> int:
    if not re.fullmatch(r"\d{1,18}", text):
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number, 0 or more")
    return int(text)


def probability(text: str) -> float:
    share = read_number(text)
    if share is None or not 0 <= share <= 1:
        raise argparse.ArgumentTypeError(f"“{text}” is not a share such as 0.25 or 25%")
    return share


def size_in_bytes(text: str) -> int:
    size = _SIZE.fullmatch(text)
    if size is None:
        raise argparse.ArgumentTypeError(f"“{text}” is not a size such as 500MB or 2GB")
    power = "kmgt".index(size[2].lower()) + 1
    return round(float(size[1]) * int((1024 if size[3] else 1000) ** power))
