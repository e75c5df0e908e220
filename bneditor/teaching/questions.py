"""Questions that take a typed number or drawn edges, and explain a wrong answer."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from bneditor.editing.tables.numbers import is_bare, read_number
from bneditor.errors import ModelError
from bneditor.teaching.steps import Added, Question, Verdict
from bneditor.teaching.trees import Pair
from bneditor.text import counted, figure, utility_text

TOLERANCE = 0.002
"""The share by which an answer may be out, for having been worked from rounded numbers."""
_MOST_EXPLAINED = 2
_GROUPED = re.compile(r"[-−]?[1-9]\d{0,2}(?:[,. ]\d{3})+(?:\.\d+)?")


@dataclass(frozen=True)
class NumberQuestion(Question):
    value: float
    working: str
    """The sum that gives it, without the result, such as "0.05 × 0.01 + 0.01 × 0.99"."""
    slips: Sequence[tuple[float, str]] = ()
    """What a usual mistake gives, with a sentence that names the mistake."""
    count: bool = False
    """Only the exact whole number is right."""

    def mark(self, text: str) -> Verdict:
        """Mark 0.25, 0,25, 25% or 1/4. Raises `ModelError` for what can't be marked yet."""
        readings = self._readings(text)
        if not readings:
            raise ModelError("Type a number" + ("." if self.count else ", as 0.25, 25% or 1/4."))
        # The nearest wins, so that a slip close to the answer doesn't pass as rounding.
        matches = [
            (abs(typed - value), slip)
            for value, slip in [(self.value, ""), *self.slips]
            for typed, rounding in readings
            if abs(typed - value) <= (not self.count) * max(rounding, TOLERANCE * abs(value))
            and not (slip and abs(value - self.value) <= max(rounding, 1e-9 * abs(value)))
        ]
        if matches and not min(matches)[1]:
            return Verdict(True)
        if not (matches or self.count) and float(f"{self.value:.1g}") in dict(readings):
            raise ModelError("Give at least two significant digits.")
        slip = min(matches)[1] if matches else ""
        result = figure(self.value) if self.count else utility_text(self.value, 4)
        working = f"{self.working} = {result}" if self.working not in ("", result) else result
        return Verdict(False, f"You gave {text.strip()}. {slip and slip + ' '}It is {working}.")

    def _readings(self, text: str) -> list[tuple[float, float]]:
        """Each number that the text may mean, with the most that rounding can have moved it."""
        text, readings = text.strip(), []
        if (typed := read_number(text)) is not None:
            digits = re.sub(r"\D", "", re.split("[eE]", text)[0]).lstrip("0")
            rounded = len(digits) > 1 and (is_bare(text.rstrip("%")))
            rounding = abs(typed) / int(digits) * (0.5 + 1e-9) if rounded else 0.0
            readings.append((typed, rounding))
            if is_bare(text) and not self.count and 0 < self.value <= 1 < typed:
                readings.append((typed / 100, rounding / 100))
        if _GROUPED.fullmatch(text):
            whole = read_number(re.sub("[,. ]" if self.count else "[, ]", "", text))
            readings += [] if whole is None else [(whole, 0.0)]
        return readings


@dataclass(frozen=True)
class EdgeQuestion(Question):
    added: Added
    names: Sequence[str]
    """Of all the variables."""
    right: Mapping[Pair, str]
    """The edges to draw, the lower variable first, each with a clause that says why."""
    why_not: Callable[[int, int], str] = field(compare=False)
    """A clause that says why any other edge isn't one of them."""

    def mark(self, edges: Collection[Pair]) -> Verdict:
        drawn = {(min(edge), max(edge)) for edge in edges}
        faults = [
            (pair, "is missing", why) for pair, why in self.right.items() if pair not in drawn
        ]
        faults += [
            (pair, "is not needed", self.why_not(*pair))
            for pair in sorted(drawn.difference(self.right))
        ]
        told = [
            f"{self.names[one]}–{self.names[other]} {fault}: {why}."
            for (one, other), fault, why in faults[:_MOST_EXPLAINED]
        ]
        if more := len(faults) - len(told):
            told.append(f"{counted(more, 'more edge is', 'more edges are')} missing or not needed.")
        return Verdict(not faults, " ".join(told))
