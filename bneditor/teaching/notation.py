"""Formulas as the textbook sets them. They are terms and not markup, so a name is only a name."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeAlias

_LONGEST_PRODUCT = 110


@dataclass(frozen=True)
class Script:
    """A symbol with a subscript, a superscript or both."""

    base: Term
    below: Term = ""
    above: Term = ""


@dataclass(frozen=True)
class Operator:
    """Σ, Π or max, with what it runs over beneath it."""

    sign: str
    over: Term = ""


@dataclass(frozen=True)
class Fraction:
    top: Term
    bottom: Term


Term: TypeAlias = "str | Script | Operator | Fraction | tuple[Term, ...]"


def times(factors: Iterable[Term]) -> Term:
    """Write a product. Without factors it is 1, and a long one is cut short."""
    shown = list(factors) or ["1"]
    lengths = accumulate(len(plain_text(factor)) for factor in shown)
    fitting = max(sum(length <= _LONGEST_PRODUCT for length in lengths), 2)
    shown[fitting:] = ["⋯"] * (fitting < len(shown))
    return tuple(part for factor in shown for part in (" · ", factor))[1:]


def summed(over: Term, term: Term) -> Term:
    """Write Σ before a term, unless there is nothing to sum over."""
    return (Operator("Σ", over), term) if over else term


def equations(*pairs: tuple[Term, Term]) -> Term:
    """Write each left side as equal to its right side, on one line."""
    return tuple(part for left, right in pairs for part in (",\N{EM SPACE}", left, " = ", right))[
        1:
    ]


def plain_text(term: Term) -> str:
    """Write a formula on one line, for screen readers and the terminal."""
    match term:
        case Script(base, below, above):
            return plain_text(base) + _scripted("_", below) + _scripted("^", above)
        case Operator(sign, over):
            return f"{sign}{_scripted('_', over)} "
        case Fraction(top, bottom):
            return f"({plain_text(top)}) / ({plain_text(bottom)})"
        case str():
            return term
    return "".join(map(plain_text, term))


def _scripted(sign: str, term: Term) -> str:
    text = plain_text(term)
    return text and sign + (text if len(text) == 1 else f"{{{text}}}")
