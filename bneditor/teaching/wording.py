"""Small pieces of the steps' sentences."""

import math
from collections.abc import Iterable

MOST_LISTED = 8


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "no arcs", "1 arc" or "1,200 arcs"."""
    return f"{figure(count) if count else 'no'} {noun if count == 1 else plural or noun + 's'}"


def figure(number: float) -> str:
    """A count, which may be astronomical."""
    if number < 10**12:
        return f"{number:,.0f}"
    if number == math.inf:
        return "∞"
    exponent, fraction = divmod(math.log10(number), 1)
    return f"{10**fraction:.1f}e{exponent:.0f}"


def listed(words: Iterable[str]) -> str:
    """Such as "a, b and c". A long list is cut short."""
    *first, last = shortened(words)
    return f"{', '.join(first)} and {last}" if first else last


def with_commas(words: Iterable[str]) -> str:
    return ", ".join(shortened(words))


def shortened(words: Iterable[str], most: int = MOST_LISTED) -> list[str]:
    every = list(words)
    if len(every) <= most:
        return every
    return [*every[: most - 1], f"{len(every) - most + 1:,} more"]
