"""Recognises a variable's name and states in a spreadsheet's headers."""

import re
import unicodedata
from collections import Counter

from bneditor.editing.tables.numbers import read_number
from bneditor.model.variable import Variable

# Spreadsheets turn these into each other.
_TWINS = {"yes": "true", "true": "yes", "no": "false", "false": "no"}


def _key(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("_", " ").removeprefix("'")
    number = read_number(text)
    return " ".join(text.split()) if number is None else repr(number)


class Labels:
    def __init__(self, variable: Variable, title: str = "") -> None:
        self.name = variable.name
        self.count = len(variable.states)
        self._names = {_key(variable.name), _key(title or variable.name)}
        keys = [_key(state) for state in variable.states]
        uses = Counter(keys)
        loose = {key: index for index, key in enumerate(keys) if uses[key] == 1}
        self._loose = {_TWINS[key]: loose[key] for key in loose if key in _TWINS} | loose
        self._known: dict[str, int | None] = {state: i for i, state in enumerate(variable.states)}

    def is_name(self, text: str) -> bool:
        return _key(text) in self._names or _key(text.rstrip(":")) in self._names

    def state(self, text: str) -> int | None:
        """From `high`, `HIGH`, `Risk = high`, `P(Risk=high)`, `high (%)` and the like."""
        if text not in self._known:
            self._known[text] = self._find(text)
        return self._known[text]

    def is_qualified(self, text: str) -> bool:
        """Whether the text names the variable as well as a state."""
        return self.state(text) is not None and self.is_name(re.split("[=:]", text)[0])

    def _find(self, text: str) -> int | None:
        if (key := _key(text)) in self._loose or not key:
            return self._loose.get(key)
        inner = re.sub(r" ?[(\[]?%[)\]]?$", "", key)
        if wrapped := re.fullmatch(r"pr?\(([^|]*)(?:\|.*)?\)", inner):
            inner = wrapped[1]
        name, *state = re.split("[=:]", inner, maxsplit=1)
        return self._loose.get(_key(state[0] if state and self.is_name(name) else inner))
