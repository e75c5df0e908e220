"""A formula as shapes. Its main line runs along y = 0, from x = 0."""

import re
from itertools import groupby

from bneditor.drawing.shapes import Box, Group, Path, Shape, Text
from bneditor.teaching.notation import Fraction, Operator, Script, Term

_SIZE = 40.0
"""Formulas are set large and then scaled, since fonts come only in whole sizes."""
_SCRIPT = 0.68
_SIGN = 1.35
_LINES = 2.7
"""The height of a fraction with subscripts, in font sizes."""


def formula_shapes(term: Term, size: float, ink: str) -> Group:
    return Group((_set(term, ink),), scale=size / _SIZE)


def fitted_formula(term: Term, room: Box, ink: str) -> Group:
    """At the left of `room`, in type of one size unless the formula needs smaller."""
    shapes = formula_shapes(term, room.height / _LINES, ink)
    box = shapes.box._replace(width=shapes.box.width + 6)  # A wide font may overrun a little.
    scale = min(1, room.width / max(box.width, 1), room.height / max(box.height, 1))
    y = min(max(room.centre[1], room.y - box.y * scale), room.bottom - box.bottom * scale)
    return Group((shapes,), (room.x, y), scale)


def _set(term: Term, ink: str) -> Shape:
    match term:
        case str():
            # SVG drops the spaces at the ends of a text, unless they can't break.
            return Text(re.sub(r"^ | $|\n", "\N{NO-BREAK SPACE}", term), (0, 0), ink, _SIZE)
        case Script(base, below, above):
            main = _set(base, ink)
            x = main.box.right + 0.03 * _SIZE
            # An asterisk is drawn raised already.
            rise, scale = (0.08, 1.0) if above == "*" else (0.36, _SCRIPT)
            scripts = [Group((_set(below, ink),), (x, 0.34 * _SIZE), _SCRIPT)] if below else []
            scripts += [Group((_set(above, ink),), (x, -rise * _SIZE), scale)] if above else []
            return Group((main, *scripts))
        case Operator(sign, over):
            symbol = Group((_set(sign, ink),), scale=_SIGN if len(sign) == 1 else 1)
            limits = Group((_set(over, ink),), scale=_SCRIPT)
            width = max(symbol.box.width, limits.box.width) + 0.3 * _SIZE
            return _stacked([(symbol, 0), (limits, 0.95 * _SIZE)], width, Path(((width, 0),)))
        case Fraction(top, bottom):
            upper, lower = _set(top, ink), _set(bottom, ink)
            width = max(upper.box.width, lower.box.width) + 0.3 * _SIZE
            bar = Path(((0, 0), (width, 0)), stroke=ink, stroke_width=0.055 * _SIZE)
            return _stacked([(upper, -upper.box.bottom), (lower, -lower.box.y)], width, bar)
    x, placed = 0.0, []
    for part in _runs(term):
        shape = _set(part, ink)
        placed.append(Group((shape,), (x, 0)))
        # Signs are wider in some fonts than they are measured.
        x += shape.box.right + 0.2 * _SIZE * (isinstance(part, str) and part.endswith(" "))
    return Group(tuple(placed))


def _stacked(parts: list[tuple[Shape, float]], width: float, rule: Path) -> Group:
    """Each part centred at its own height. `rule` spans the width, whether it shows or not."""
    centred = (Group((shape,), ((width - shape.box.right) / 2, y)) for shape, y in parts)
    return Group((Path(((0, 0),)), *centred, rule))


def _runs(terms: tuple[Term, ...]) -> list[Term]:
    """Neighbouring strings are joined, so that the font spaces them itself."""
    flat = [part for term in terms for part in (_runs(term) if isinstance(term, tuple) else [term])]
    runs: list[Term] = []
    for is_text, parts in groupby(flat, lambda part: isinstance(part, str)):
        run = list(parts)
        runs += ["".join(map(str, run))] if is_text else run
    return runs
