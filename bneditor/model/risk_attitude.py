"""An attitude to risk: the utility function of the total, and its certainty equivalents."""

import math
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.model.variable import quantity_variable
from bneditor.text import utility_text

_FAMILY = quantity_variable("Total"), quantity_variable("Utility")
_HALVINGS = 64


@dataclass(frozen=True)
class RiskAttitude:
    """With neither a tolerance nor a formula, it is neutral."""

    tolerance: float | None = None
    """R in the exponential utility -exp(-Total / R). A negative one seeks risk."""
    formula: str = ""
    """Any utility function of `Total` that rises with it."""
    node: str = field(default="", repr=False)
    """In a lowered diagram, the utility that holds the function's values. It alone counts."""
    span: tuple[float, float] = field(default=(0.0, 0.0), repr=False)
    """In a lowered diagram, the lowest total and the highest."""
    origin: float = field(default=0.0, repr=False)
    """In a lowered diagram, what totals are measured from so that the exponential fits a float."""

    def __post_init__(self) -> None:
        if self.tolerance is not None:
            if not (isinstance(self.tolerance, Real) and 0 < abs(self.tolerance) < math.inf):
                raise ModelError(
                    f"A risk tolerance must be a number other than 0, not {self.tolerance!r:.40}."
                )
            object.__setattr__(self, "tolerance", float(self.tolerance))
        if not isinstance(self.formula, str) or (self.formula and self.tolerance):
            raise ModelError("Give either a risk tolerance or a formula, as text.")
        if self.formula:
            self.utility(np.zeros(1))

    def __bool__(self) -> bool:
        return bool(self.tolerance or self.formula)

    def __str__(self) -> str:
        if self.tolerance:
            return f"a risk tolerance of {utility_text(self.tolerance, 9)}"
        return f"the utility function {self.formula}" if self.formula else "no aversion to risk"

    @np.errstate(all="ignore")
    def utility(self, totals: Floats) -> Floats:
        """Give the utility of each total, or NaN where it has none."""
        if self.tolerance:
            size = np.exp((self.origin - totals) / self.tolerance)
            return np.asarray(math.copysign(1, -self.tolerance) * size)
        if not self.formula:
            return totals
        from bneditor.model.rules import Formula  # Most networks have no need of rules.
        from bneditor.model.rules.formula.expression import is_random, value_of

        parsed = Formula(self.formula, ((0,), (0,))).parsed(_FAMILY)[0]
        if is_random(parsed.tree) or not parsed.axes:
            raise ModelError("A utility function names Total, and draws no random number.")
        return np.asarray(value_of(parsed.tree, lambda _: totals))

    @np.errstate(all="ignore")
    def certainty_equivalents(self, expected: Floats) -> Floats:
        """Give the sure totals that are as good as gambles with these expected utilities."""
        if self.tolerance:
            return np.asarray(self.origin - self.tolerance * np.log(np.abs(expected)) + 0.0)
        if not self.formula:
            return expected
        low, high = (np.full(expected.shape, end) for end in self.span)
        for _ in range(_HALVINGS):
            middle = low / 2 + high / 2
            is_short = self.utility(middle) < expected
            low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
        return np.where(np.isnan(expected), np.nan, high)
