"""How arcs are to be learned. The window and the command line import this without numba."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from graphlib import CycleError, TopologicalSorter
from typing import Any

from bneditor.errors import ModelError
from bneditor.learning.cases.choices import CHOICE_NAMES, Choices, require_known

Arc = tuple[str, str]
"""A parent and its child."""

METHODS = {
    "search": "Search for the best score",
    "pc": "Independence tests (PC-stable)",
    "naive": "Naive Bayes",
    "tan": "Naive Bayes with a tree (TAN)",
    "predictor": "Predict an outcome",
    "averaged": "Average the searches of resamples",
}
CLASSIFIERS = ("naive", "tan")
TARGETED = (*CLASSIFIERS, "predictor")
SCORES = {"bic": "BIC", "bdeu": "BDeu"}
EFFORTS = {"quick": "Quick", "normal": "Normal", "thorough": "Thorough"}

MAX_COLUMNS = 2000
MAX_RESAMPLES = 10_000


@dataclass(frozen=True)
class StructureOptions:
    method: str = "search"
    score: str = "bic"
    effort: str = "normal"
    equivalent_cases: float = 1.0
    """BDeu's equivalent sample size."""
    significance: float = 0.01
    """PC keeps an arc if every test of its ends gives a p-value below this."""
    target: str | None = None
    """The outcome, for a predictor, naive Bayes and TAN."""
    required: Sequence[Arc] = ()
    forbidden: Sequence[Arc] = ()
    tiers: Sequence[Sequence[str]] = ()
    """Earliest first. No arc leads to an earlier tier. Columns in no tier are free,
    but come after a tier that is the only one."""
    max_parents: int | None = None

    def __post_init__(self) -> None:
        for name, known in (("method", METHODS), ("score", SCORES), ("effort", EFFORTS)):
            if (given := getattr(self, name)) not in known:
                raise ModelError(f"There is no {name} “{given}”. Choose from {', '.join(known)}.")
        if not 0 < self.equivalent_cases < math.inf:
            raise ModelError("The equivalent number of cases must be above 0.")
        if not 0 < self.significance < 1:
            raise ModelError("The significance level must lie between 0 and 1.")
        if self.max_parents is not None and self.max_parents < 0:
            raise ModelError("The limit on parents can't be negative.")
        if self.method in TARGETED and self.target is None:
            raise ModelError(f"{METHODS[self.method]} needs a target: the column to predict.")
        if any(isinstance(arc, str) or len(arc) != 2 for arc in (*self.required, *self.forbidden)):
            raise ModelError("Give each required or forbidden arc as a pair: (parent, child).")
        if any(isinstance(tier, str) for tier in self.tiers):
            raise ModelError("Give each tier as a list of names.")
        ruled = self.required or any(self.tiers) or any(self.target in a for a in self.forbidden)
        if self.method == "predictor" and ruled:
            raise ModelError(
                "A predictor takes no tiers or required arcs, and can't do without the outcome's "
                "arcs. Remove those rules, or choose the search."
            )

    @property
    def notices(self) -> tuple[str, ...]:
        """One for each option that is set, but which this method doesn't use."""
        used = {
            "effort": self.method == "search",
            "equivalent_cases": self.score == "bdeu",
            "significance": self.method == "pc",
            "target": self.method in TARGETED,
        }
        usual = StructureOptions()
        idle = [n for n in used if not used[n] and getattr(self, n) != getattr(usual, n)]
        return tuple(f"The option “{name}” has no effect with this method." for name in idle)


OPTION_NAMES = tuple(each.name for each in fields(StructureOptions))


def split_options(given: Mapping[str, Any]) -> tuple[dict[str, Any], Choices]:
    """Sort keywords into the options for learning arcs and the choices for reading cases."""
    require_known(given, (*OPTION_NAMES, *CHOICE_NAMES))
    options = {name: given[name] for name in given if name in OPTION_NAMES}
    return options, Choices.of(**{name: given[name] for name in given if name not in options})


def with_method(options: Mapping[str, Any], prior: float | None = None) -> dict[str, Any]:
    """Add the method to keywords that lack it. A target and nothing else means a predictor."""
    given = {name: value for name in OPTION_NAMES if (value := options.get(name)) is not None}
    said = [name for name, value in given.items() if not isinstance(value, tuple | list) or value]
    return {"method": "predictor" if said == ["target"] and prior is None else "search", **options}


def require_no_cycle(arcs: Iterable[Arc], complaint: str) -> None:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for parent, child in arcs:
        sorter.add(child, parent)
    try:
        sorter.prepare()
    except CycleError as error:
        raise ModelError(f"{complaint}: {' → '.join(error.args[1])}.") from None


def require_seed(seed: int) -> None:
    if seed < 0:
        raise ModelError("The seed can't be negative.")
