"""How wide text is, without a font engine, so that a card has one size on every machine."""

import unicodedata
from functools import lru_cache

FONT_FAMILIES = ("Inter", "Segoe UI", "Helvetica Neue", "Arial", "Noto Sans")
BASELINE = 0.36
"""How far the baseline lies below the middle of a line, in font sizes."""

# Inter's advances, in font sizes. The other families are narrower.
_CHARACTERS_BY_ADVANCE = {
    0.24: "'ijl",
    0.28: " \N{NO-BREAK SPACE}!,.:;I|·",
    0.36: "()/[\\]frt{}",
    0.48: '"_*-1^`',
    0.56: "?sx7JLackvyz",
    0.60: "258EFeghnopqu",
    0.68: "AVY",
    0.76: "CDGHNOQU∩∪",
    0.88: "%wMm…⇒∈∉⊂∅",
    0.96: "@W→←",
    1.0: "\N{EM SPACE}",
}
_ADVANCES = {char: advance for advance, chars in _CHARACTERS_BY_ADVANCE.items() for char in chars}
_USUAL_ADVANCE = 0.64
_BOLD_FACTOR = 1.05


class _Advances(dict[str, float]):
    def __missing__(self, char: str) -> float:
        if unicodedata.combining(char):
            return 0.0
        if unicodedata.east_asian_width(char) in "WF":
            return 1.1
        return 0.78 if char.isupper() and not char.isascii() else _USUAL_ADVANCE


_advance = _Advances(_ADVANCES).__getitem__


@lru_cache(maxsize=1 << 16)
def text_width(text: str, size: float, bold: bool = False) -> float:
    return sum(map(_advance, text)) * size * (_BOLD_FACTOR if bold else 1)


def elide(text: str, width: float, size: float, bold: bool = False) -> str:
    """`text` on one line. If too wide it loses its middle, since names often differ at the end."""
    text = " ".join(text.split())
    if text_width(text, size, bold) <= width:
        return text
    room = width - text_width("…", size, bold)
    tail = _fitting(text[::-1], room / 3, size, bold)[::-1]
    head = _fitting(text, room - text_width(tail, size, bold), size, bold)
    return f"{head.rstrip()}…{tail.lstrip()}"


def wrap(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    """Lines no wider than `width`, broken between words where that is possible."""
    lines = []
    for rest in text.splitlines():
        while len(line := _fitting(rest, width, size, bold) or rest[:1]) < len(rest):
            line = rest[: len(line) + 1].rpartition(" ")[0] or line
            lines.append(line)
            rest = rest[len(line) :].lstrip()
        lines.append(rest)
    return lines


@lru_cache(maxsize=1 << 14)
def wrap_within(
    text: str, width: float, size: float, most: int, bold: bool = False
) -> tuple[str, ...]:
    """At most `most` lines, broken after a space or an underscore. The last may be elided."""
    text = " ".join(text.split())
    if text_width(text, size, bold) <= width:
        return (text,)
    lines: list[str] = []
    while len(lines) < most - 1 and len(line := _fitting(text, width, size, bold)) < len(text):
        cut = max(text.rfind(" ", 0, len(line) + 1), line.rfind("_") + 1)
        cut = cut if cut > 0 else max(len(line), 1)
        lines.append(text[:cut])
        text = text[cut:].lstrip()
    return (*lines, elide(text, width, size, bold))


def _fitting(text: str, width: float, size: float, bold: bool) -> str:
    room = width / (size * (_BOLD_FACTOR if bold else 1))
    for count, char in enumerate(text):
        room -= _advance(char)
        if room < 0:
            return text[:count]
    return text
