"""Names that every BIF reader takes, to stand for any text."""

import re
from collections.abc import Sequence

from bneditor.formats.identifiers import distinct, plain_word
from bneditor.formats.properties import KEYWORD

LONGEST = 64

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
    return distinct(names, [_LIKE_AN_ENTRY.sub(r"\1_", _plain(n, "n")) for n in names], str.lower)


def state_identifiers(states: Sequence[str]) -> list[str]:
    wanted = [
        state if _NUMBERED.fullmatch(state) and len(state) <= LONGEST else _plain(state, "s")
        for state in states
    ]
    return distinct(states, wanted, str)


def _plain(text: str, initial: str) -> str:
    text = plain_word(text, initial)
    return f"{text}_" if KEYWORD.fullmatch(text) else text[:LONGEST]
