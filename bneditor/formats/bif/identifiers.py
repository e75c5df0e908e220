"""Names that every BIF reader takes, to stand for any text."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from bneditor.formats.properties import KEYWORD

LONGEST = 64

_PLAIN = re.compile(r"[A-Za-z_]\w*", re.ASCII)
# pyAgrum takes these as states too, but would read "007" or "1e5" as a number.
_NUMBERED = re.compile(r"0|[1-9]\d{0,8}|\d+_\w*", re.ASCII)
# pgmpy would take "vegetable1" or "defaulted", in a table's header, for the start of its numbers.
_LIKE_AN_ENTRY = re.compile(r"(table|default)(?=[\deE])")


def network_identifier(name: str) -> str:
    identifier = _plain(name, "n")
    while KEYWORD.search(identifier):
        identifier = KEYWORD.sub(lambda word: word[0].capitalize(), identifier)
    return identifier


def node_identifiers(names: Sequence[str]) -> list[str]:
    # pgmpy doesn't tell nodes apart by case.
    return _unique(names, [_LIKE_AN_ENTRY.sub(r"\1_", _plain(n, "n")) for n in names], str.lower)


def state_identifiers(states: Sequence[str]) -> list[str]:
    wanted = [
        state if _NUMBERED.fullmatch(state) and len(state) <= LONGEST else _plain(state, "s")
        for state in states
    ]
    return _unique(states, wanted, str)


def _plain(text: str, initial: str) -> str:
    if not _PLAIN.fullmatch(text):
        letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
        text = "_".join(re.findall(r"\w+", "".join(letters), re.ASCII))
        if not _PLAIN.fullmatch(text):
            text = initial + text
    return f"{text}_" if KEYWORD.fullmatch(text) else text[:LONGEST]


def _unique(texts: Sequence[str], wanted: list[str], key: Callable[[str], str]) -> list[str]:
    """Numbers those that clash. A text that is an identifier already has first claim to itself."""
    if len(set(map(key, wanted))) == len(wanted):
        return wanted
    chosen, taken = list(wanted), set()
    numbers: dict[str, int] = {}
    for place in sorted(range(len(texts)), key=lambda place: wanted[place] != texts[place]):
        stem = wanted[place]
        while key(chosen[place]) in taken:
            numbers[stem] = numbers.get(stem, 1) + 1
            chosen[place] = f"{stem}_{numbers[stem]}"
        taken.add(key(chosen[place]))
    return chosen
