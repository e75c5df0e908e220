"""What is written on a variable or a clique, measured from its top left corner."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bneditor.drawing.shapes import Box
from bneditor.drawing.text import elide, text_width, wrap
from bneditor.model.node import Point
from bneditor.teaching.material import Material, clique_name
from bneditor.text import counted, shortened

NAME_SIZE = 17.0
SMALL_SIZE = 13.0
HEADING_SIZE = 16.0
SMALL_LINE = 16.0
PADDING = 10.0
HEADING = 24.0
MOST_TABLES = 3
_PILL_HEIGHT = 36.0
_NAME_LINE = 22.0
_WIDEST = 210.0
_WIDEST_BRIEF = 250.0
_MOST_NAME_LINES = 5
_MOST_PILL_LINES = 3
TAG_WIDTH = 150.0


class Word(NamedTuple):
    text: str
    box: Box
    variable: int | None


class Label(NamedTuple):
    size: Point
    words: list[Word]
    heading: str = ""
    table_lines: int = 0
    """How many lines at the foot are kept for the names of a clique's tables."""
    of_clique: bool = False


def name_label(name: str, variable: int | None = None) -> Label:
    lines = _wrapped_name(name)
    width = max(text_width(line, NAME_SIZE, True) for line in lines) + 2 * PADDING + 4
    height = _PILL_HEIGHT + (len(lines) - 1) * _NAME_LINE
    width = max(width + (height - _PILL_HEIGHT) / 2, height + 8)
    rows = [Box(0, row * _NAME_LINE, width, _PILL_HEIGHT) for row in range(len(lines))]
    words = [Word(line, box, variable) for line, box in zip(lines, rows, strict=True)]
    return Label((width, height), words)


def clique_label(material: Material, clique: int, brief: bool = False) -> Label:
    """A `brief` one has no tables, and its heading leads the names, so that it is long and low."""
    if brief:
        return _brief_label(material, clique)
    heading = f"{clique_name(clique)} · {counted(material.clique_cells[clique], 'cell')}"
    lines = _name_lines(material, material.cliques[clique])
    names = [material.table_names[variable] for variable in material.assigned[clique]]
    widths = [sum(word.box.width for word in line) for line in lines]
    small = max(text_width(text, SMALL_SIZE, True) for text in ["", *names[:MOST_TABLES]])
    width = max(*widths, text_width(heading, HEADING_SIZE), min(small, _WIDEST)) + 2 * PADDING
    words = [
        word._replace(box=word.box.moved((width - widths[row]) / 2, HEADING + row * _NAME_LINE))
        for row, line in enumerate(lines)
        for word in line
    ]
    # Until a fourth table comes, the third is spelt out.
    foot = max(len(table_lines(shown, width)) for shown in (names, names[:MOST_TABLES]))
    height = HEADING + len(lines) * _NAME_LINE + foot * SMALL_LINE + PADDING - 2
    return Label((width, height), words, heading, foot, of_clique=True)


def _brief_label(material: Material, clique: int) -> Label:
    lines = _name_lines(
        material, material.cliques[clique], _WIDEST_BRIEF, f"{clique_name(clique)}:"
    )
    width = max(line[-1].box.right for line in lines) + PADDING
    words = [
        word._replace(box=word.box.moved(PADDING / 2, 3 + row * _NAME_LINE))
        for row, line in enumerate(lines)
        for word in line
    ]
    return Label((width, len(lines) * _NAME_LINE + 6), words, of_clique=True)


def table_lines(names: Sequence[str], width: float) -> list[str]:
    """The names of a clique's tables, wrapped to its width."""
    shown = shortened(names, MOST_TABLES)
    return [line for name in shown for line in wrap(name, width - PADDING, SMALL_SIZE)]


def tag_lines(text: str) -> list[str]:
    """A tag's text, broken after commas where that is enough."""
    width, lines = TAG_WIDTH - 12, list[str]()
    for item in re.split(r"(?<=,) ", " ".join(text.split())):
        if lines and text_width(f"{lines[-1]} {item}", SMALL_SIZE, True) <= width:
            lines[-1] += f" {item}"
        else:
            lines += wrap(item, width if " " in item else _WIDEST, SMALL_SIZE, True)
    return lines


def _wrapped_name(name: str) -> list[str]:
    """As on a card, only a name of more than three lines is cut short."""
    lines = wrap(" ".join(name.split()), _WIDEST, NAME_SIZE, True) or [""]
    if len(lines) > _MOST_PILL_LINES:
        rest = " ".join(lines[_MOST_PILL_LINES - 1 :])
        lines[_MOST_PILL_LINES - 1 :] = [elide(rest, _WIDEST, NAME_SIZE, True)]
    return lines


def _name_lines(
    material: Material, members: tuple[int, ...], widest: float = _WIDEST, lead: str = ""
) -> list[list[Word]]:
    lines = [[_word(lead, None)] if lead else []]
    for index, variable in enumerate(members):
        *first, last = _wrapped_name(material.names[variable])
        for part, text in enumerate([*first, last + "," * (index + 1 < len(members))]):
            word = _word(text, variable)
            start = lines[-1][-1].box.right if lines[-1] else 0.0
            if start and (part or start + word.box.width > widest):
                if len(lines) >= _MOST_NAME_LINES and not part:
                    return [*lines, [_word(f"and {len(members) - index:,} more", None)]]
                lines.append([])
                start = 0.0
            lines[-1].append(word._replace(box=word.box.moved(start, 0)))
    return lines


def _word(text: str, variable: int | None) -> Word:
    return Word(text, Box(0, 0, text_width(text, NAME_SIZE, True) + 4, _NAME_LINE), variable)
