"""A criterion: one kind of thing that utilities measure, such as cost or life-years."""

import math
import re
from dataclasses import dataclass
from numbers import Real

from bneditor.errors import ModelError

_BURDEN = "cost|price|expense|expenditure|spend|spending|loss|losses|harm|damage|death|daly"


@dataclass(frozen=True)
class Criterion:
    """Its utilities are in its own unit, so a cost is typed as a positive number."""

    name: str = ""
    """Empty for the utilities that name no criterion."""
    unit: str = ""
    more_is_better: bool = True
    worth: float = 1.0
    """What one unit counts for in the total: the willingness to pay for it."""
    discount: float = 0.0
    """The rate per step, such as 0.06. An amount at step t is divided by (1 + rate) ** t."""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and isinstance(self.unit, str)):
            raise ModelError("The name and the unit of a criterion must be text.")
        if self.more_is_better not in (True, False):
            raise ModelError(f"Whether more of “{self.label}” is better must be True or False.")
        object.__setattr__(self, "more_is_better", bool(self.more_is_better))
        for field in ("worth", "discount"):
            value = getattr(self, field)
            if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
                raise ModelError(
                    f"The {field} of “{self.label}” must be a number, 0 or more, not {value!r:.40}."
                )
            object.__setattr__(self, field, float(value))

    @property
    def label(self) -> str:
        return self.name or "Utility"

    @property
    def title(self) -> str:
        """Such as "Cost (GBP)"."""
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def names_a_burden(self) -> bool:
        """True of "Cost" and "Total costs", but not of "Cost saved"."""
        return bool(re.search(rf"\b({_BURDEN})s?($| (of|in|to|per)\b| ?\()", self.name.lower()))

    @property
    def sign(self) -> int:
        return 1 if self.more_is_better else -1

    @property
    def factor(self) -> float:
        """What an amount is multiplied by in the total."""
        return self.sign * self.worth


PART = Criterion("(part)", worth=0.0)
"""In a lowered diagram, that of the utilities that count only through another's formula."""
WHOLE = "(whole)"
"""In a lowered diagram, the criterion of the utility that holds an attitude to risk."""
