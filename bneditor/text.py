"""Numbers, counts and lists as text for the user."""

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple


class Notation(NamedTuple):
    """How probabilities are written."""

    percent: bool = True
    digits: int = 3
    """The decimals of a probability. A percentage has two fewer."""

    def texts(self, probabilities: Sequence[float], error: float = 0.0) -> list[str]:
        """Format a distribution. A possible state never reads 0, nor an uncertain one 1.

        `error` is relative to the nearer of 0 and 1. A figure that it puts in doubt gets a ≈.
        """
        certain = sum(probability > 0 for probability in probabilities) == 1
        return [self._text(probability, certain, error) for probability in probabilities]

    def _text(self, probability: float, certain: bool, error: float) -> str:
        step = 10.0**-self.digits
        if probability == 0 or certain:
            whole = "≈" * (error == math.inf)
            return whole + format(probability > 0, ".0%" if self.percent else ".0f")
        if (doubt := error * min(probability, 1 - probability)) > step:
            vouched = max(math.floor(-math.log10(min(doubt, 1))), 2)
            return "≈" + self._replace(digits=vouched)._text(probability, False, 0)
        form = f".{self.digits - 2}%" if self.percent else f".{self.digits}f"
        if (rounded := float(round(_tidied(probability, self.digits), self.digits))) <= 0:
            return f"<{step:{form}}"
        return f">{1 - step:{form}}" if rounded >= 1 else format(rounded, form)


PERCENT = Notation()


def _tidied(value: float, digits: int) -> Decimal:
    """Drop the rounding errors well past `digits`, so that a tie goes to the even digit."""
    return Decimal(f"{value:.{max(digits + 3, 13)}g}")


def _significant(value: float, digits: int) -> str:
    return f"{float(format(_tidied(value, digits), f'.{digits}g')):.{digits}g}"


def percent_texts(probabilities: Sequence[float]) -> list[str]:
    return PERCENT.texts(probabilities)


def utility_text(value: float, digits: int = 5) -> str:
    """Format a utility with `digits` significant digits, or all that come before the point."""
    if value and not 1e-4 <= abs(value) < 1e12:
        text = _significant(value, digits)
    else:
        decimals = max(digits - 1 - math.floor(math.log10(abs(value) or 1)), 0)
        text = f"{_tidied(value + 0.0, digits):,.{decimals}f}"
        text = text.rstrip("0").removesuffix(".") if decimals else text
    return text.replace("-", "−", 1) if value < 0 else text


def utility_texts(values: Sequence[float], error: float = 0.0) -> list[str]:
    """Format utilities with digits enough to tell apart all that differ by more than rounding.

    With an `error`, in units of utility, they get a ≈ and stop at the power of ten nearest it.
    """
    if error:
        decimals = -round(math.log10(error))
        return ["≈" + utility_text(round(float(value), decimals), 10) for value in values]
    noise = 1e-12 * max(map(abs, values), default=0)
    values = [value if abs(value) > noise else 0.0 for value in values]
    distinct = len({f"{value:.10g}" for value in values})
    for digits in range(5, 11):
        if len(set(texts := [utility_text(value, digits) for value in values])) >= distinct:
            break
    return texts


def shortest_text(number: float) -> str:
    """The shortest text that reads back as the same float."""
    return repr(float(number)).removesuffix(".0")


def probability_text(log_probability: float, digits: int = 6) -> str:
    """Format a probability from its natural log, so that one too small for a float shows."""
    if log_probability == -math.inf or abs(log_probability) < 700:
        return _significant(math.exp(log_probability), digits)
    exponent, fraction = divmod(log_probability / math.log(10), 1)
    return f"{10**fraction:.{digits}g}e{exponent:+.0f}"


MOST_LISTED = 8


def counted(count: int, noun: str, plural: str = "", none: str = "no") -> str:
    """Such as "no arcs", "1 arc" or "1,200 arcs"."""
    return f"{figure(count) if count else none} {noun if count == 1 else plural or noun + 's'}"


def figure(number: float) -> str:
    """Format a count, which may be astronomical."""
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
    """List names, as in “a”, “b”, “c” and 2 more. It never says “1 more”."""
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
