"""What to choose at one decision, in each case."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.model.cpd import CPD
from bneditor.model.evidence import split_name
from bneditor.model.family_changes import Family
from bneditor.model.rows import Rows
from bneditor.model.variable import Kind, Variable

TIE = 1e-12
"""Options whose worth differs by less than this share are equally good."""
_MOST_NAMED = 5


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    family: Family
    """Those of the nodes known by then that can matter, and then the decision."""
    choices: NDArray[np.intp]
    """The best option in each case. Of equally good ones, it is the first."""
    values: Floats
    """Each option's expected utility in each case. NaN if it is ruled out or can't come up."""
    utilities: tuple[str, ...] = ()
    """Those that `values` add up. The others are beyond this decision's reach."""
    is_local: bool = False
    """No change of one decision's policy does better, but a change of several together might."""

    @classmethod
    def always(cls, decision: Variable, option: int | None) -> "Policy":
        """With None, nothing is known of what is chosen."""
        choice = np.array(-1 if option is None else option)
        return cls((decision,), choice, np.full(len(decision.states), np.nan))

    @property
    def decision(self) -> str:
        return self.family[-1].name

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(parent.name for parent in self.family[:-1])

    @property
    def utilities_text(self) -> str:
        """Name what `values` add up, such as "Gain [2 to 9] + Resale"."""
        # Over many steps each policy lists all later ones, so no Python code runs for each.
        listed = [*map(_name_and_step, self.utilities)]
        rising = sorted(listed)
        first, last = dict(reversed(rising)), dict(rising)
        spans = {n: " to ".join(map(str, sorted({first[n], last[n]} - {-1}))) for n in dict(listed)}
        if len(spans) > _MOST_NAMED:
            return f"sum of {len(spans):,} utilities"
        return " + ".join(f"{name} [{span}]" if span else name for name, span in spans.items())

    def choose(self, known: Mapping[str, str] | None = None) -> str:
        """The best option, given the state of each of `parents`."""
        known = known or {}
        if missing := [name for name in self.parents if name not in known]:
            raise ModelError(f"The choice at “{self.decision}” depends on “{missing[0]}”.")
        case = tuple(parent.index(known[parent.name]) for parent in self.family[:-1])
        return self.family[-1].states[int(self.choices[case])]

    def cases(self) -> Iterator[tuple[tuple[str, ...], str, list[float]]]:
        """The parents' states, the best option and the options' values, for each possible case."""
        options = self.family[-1].states
        keys = product(*(parent.states for parent in self.family[:-1]))
        values = self.values.reshape(-1, len(options))
        for key, choice, row in zip(keys, self.choices.flat, values, strict=True):
            if not key or not np.isnan(row[choice]):
                yield key, options[choice], row.tolist()

    @cached_property
    def cpd(self) -> CPD:
        """Of a chance node that always acts by this policy. With no choice, it has an error."""
        table = self.choices[..., None] == np.arange(len(self.family[-1].states))
        family = (*self.family[:-1], replace(self.family[-1], kind=Kind.CHANCE))
        return CPD(family, Rows.of(table.astype(np.float64)))

    def __repr__(self) -> str:
        return f"<Policy of {self.decision!r} given {self.parents}>"


@lru_cache(maxsize=2**16)
def _name_and_step(utility: str) -> tuple[str, int]:
    name, step = split_name(utility)
    return name, -1 if step is None else step


def as_good_as(values: Floats, best: Floats) -> NDArray[np.bool_]:
    """For each option along the last axis. `best` lacks that axis."""
    return values >= (best - TIE * np.abs(best))[..., None]
