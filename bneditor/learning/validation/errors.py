"""The validation of a quantity: how far its predictions were from the true numbers."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bneditor.analysis.results import Column, Reportable, Result, Row, Table, Unit, percent
from bneditor.arrays import Floats
from bneditor.learning.validation.estimates import Measure, Tested, estimate_table, how_tested
from bneditor.model.variable import Variable


@dataclass(frozen=True, eq=False, repr=False)
class Errors(Tested):
    """Each array has an entry for each tested case."""

    truths: Floats
    means: Floats
    lows: Floats
    highs: Floats
    """With `lows`, the predicted 5th and 95th percentiles."""
    weights: Floats
    groups: NDArray[np.intp] | None = None

    @property
    def rmse(self) -> float:
        return math.sqrt(self.average((self.truths - self.means) ** 2))

    @property
    def mae(self) -> float:
        return self.average(np.abs(self.truths - self.means))

    @property
    def r_squared(self) -> float | None:
        """The share of the variance that is explained. None if there is no variance."""
        variance = self.average((self.truths - self.average(self.truths)) ** 2)
        return 1 - self.rmse**2 / variance if variance else None

    @property
    def coverage(self) -> float:
        """The share of true numbers within their 90% intervals."""
        return self.average(self._is_inside.astype(float))

    def estimates(self) -> dict[str, Measure]:
        """Give each measure with its 95% interval."""
        squares, explained = (self.truths - self.means) ** 2, Measure()
        if (share := self.r_squared) is not None:
            spread = (self.truths - self.average(self.truths)) ** 2
            explained = self.estimate(
                share, ((1 - share) * spread - squares) / self.average(spread)
            )
        return {
            "RMSE": Measure(*(x and math.sqrt(x) for x in self.mean(squares).within(0))),
            "MAE": self.mean(np.abs(self.truths - self.means)).within(0),
            "R²": explained.within(most=1),
            "In 90%": self.share(self._is_inside),
        }

    @property
    def _is_inside(self) -> NDArray[np.bool_]:
        return (self.lows <= self.truths) & (self.truths <= self.highs)

    def __repr__(self) -> str:
        return f"<Errors: RMSE {self.rmse:.4g}, coverage {self.coverage:.3f}>"


@dataclass(frozen=True)
class QuantityValidation(Reportable):
    target: Variable
    folds: int
    """0 if the network was tested as it stood. It then has no baselines."""
    model: Errors
    baseline: Errors | None = None
    """Of the target's own mean and deviation, with no other column."""
    regression: Errors | None = None
    """Of ridge linear regression."""
    notices: tuple[str, ...] = ()

    def result(self) -> Result:
        named = {
            "The network": self.model,
            "The mean": self.baseline,
            "Linear regression": self.regression,
        }
        models = {name: each for name, each in named.items() if each}
        columns = [*map(Column, ("Model", "RMSE", "MAE", "R²")), Column("In 90%", Unit.PERCENT)]
        rows = [Row((name, e.rmse, e.mae, e.r_squared, e.coverage)) for name, e in models.items()]
        tested = how_tested(self.model, self.folds)
        sentence = f"The root mean square error is {self.model.rmse:.4g} in {tested}. "
        if self.baseline and self.regression:
            sentence += (
                f"Always guessing the mean gives {self.baseline.rmse:.4g}, "
                f"and linear regression {self.regression.rmse:.4g}. "
            )
        sentence += f"The 90% intervals hold {percent(self.model.coverage)} of the true numbers."
        intervals = estimate_table("95% intervals", {n: e.estimates() for n, e in models.items()})
        tables = [Table("Scores", columns, rows), intervals]
        return Result(f"Validation of {self.target.name}", sentence, tables)
