"""Counts and lists in sentences."""

import math
from collections.abc import Iterable, Mapping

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


def listed(words: Iterable[str], most: int = MOST_LISTED) -> str:
    """Such as "a, b and c". A long list is cut short."""
    *first, last = shortened(words, most) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def quoted_list(names: Iterable[str], most: int = 3) -> str:
    """Such as “a”, “b”, “c” and 2 more. One more would take as much room as its name."""
    return listed((f"“{name[:60]}”" for name in dict.fromkeys(names)), most + 1)


def itemised(things: Mapping[str, list[str]], most: int = 3) -> str:
    """Such as "titles (“A” and “B”); scenarios"."""
    items = things.items()
    return "; ".join(f"{what} ({quoted_list(of, most)})" if of else what for what, of in items)


def with_commas(words: Iterable[str]) -> str:
    return ", ".join(shortened(words))


def shortened(words: Iterable[str], most: int = MOST_LISTED) -> list[str]:
    every = list(words)
    if len(every) <= most:
        return every
    return [*every[: most - 1], f"{len(every) - most + 1:,} more"]
