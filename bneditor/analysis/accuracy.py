"""How good the figures of a result are, which sets how many digits they are written with."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from bneditor.text import utility_text


class Accuracy(NamedTuple):
    error: float = 0.0
    """Of a probability, as a share of itself."""
    utility: float = 0.0
    """The error of an expected utility, in units of utility."""
    settled: bool = True
    doubt: str = ""
    """Why the figures may be well off, if not for a grid."""

    @property
    def sentence(self) -> str:
        if not self.error:
            return ""
        if self.doubt:
            return self.doubt
        if not self.settled:
            return "Quantities are discretised and have not settled: the figures may be well off."
        share, amount = (utility_text(float(f"{x:.1g}")) for x in (100 * self.error, self.utility))
        utilities = f", and utilities to about ±{amount}" * bool(self.utility)
        return f"Quantities are discretised: probabilities are good to about {share}%{utilities}."

    @property
    def data(self) -> dict[str, object]:
        """The keys that JSON gets if its figures are not exact."""
        keys = {"error": self.error, "utility_error": self.utility, "settled": self.settled}
        return {"accuracy": keys} if self.error else {}

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Have the writers of figures in `results` keep to this accuracy."""
        token = IN_FORCE.set(self)
        try:
            yield
        finally:
            IN_FORCE.reset(token)


EXACT = Accuracy()
IN_FORCE = ContextVar("accuracy", default=EXACT)
