"""Measures of predictions against what was true."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.learning.parameters.glm import fit_glm
from bneditor.learning.validation.estimates import Measure, Tested

CALIBRATION_BINS = 10
_DIGITS = 12
"""Probabilities that agree this far are tied: the rest is rounding."""


@dataclass(frozen=True, eq=False, repr=False)
class Performance(Tested):
    """States go by their index in the target's."""

    truths: NDArray[np.intp]
    probabilities: Floats
    """A row for each tested case."""
    weights: Floats
    groups: NDArray[np.intp] | None = None

    @cached_property
    def confusion(self) -> Floats:
        """Cases, by their true state and then the most probable one."""
        states = self.probabilities.shape[1]
        cells = self.truths * states + self._said
        return np.bincount(cells, self.weights, states**2).reshape(states, states).astype(float)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def brier(self) -> float:
        """The mean of the squared errors, summed over the states: from 0, the best, to 2."""
        return self.average(self._squared_errors)

    @property
    def logs(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self._of_truths)

    @property
    def log_score(self) -> float:
        """The mean natural log of the probability given to the truth: 0 is the best."""
        return self.average(self.logs)

    def roc(self, state: int) -> tuple[Floats, Floats] | None:
        """False and true positive rates against all other states. None without cases of both."""
        _, steps = np.unique(-self.probabilities[:, state].round(_DIGITS), return_inverse=True)
        positive = self.truths == state
        if positive.all() or not positive.any():
            return None
        false, true = (
            np.append(0, np.bincount(steps, self.weights * side).cumsum())
            for side in (~positive, positive)
        )
        return false / false[-1], true / true[-1]

    def auc(self, state: int | None = None) -> float | None:
        """The area under the ROC curve, or without a state, the mean over those that have one."""
        states = range(self.probabilities.shape[1]) if state is None else [state]
        areas = [np.trapezoid(curve[1], curve[0]) for each in states if (curve := self.roc(each))]
        return float(np.mean(areas)) if areas else None

    def calibration(self, state: int) -> tuple[Floats, Floats, Floats]:
        """For each tenth of the scale with cases: their mean probability, share and number."""
        predicted = self.probabilities[:, state]
        bins = np.minimum((predicted * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
        said, seen, cases = (
            np.bincount(bins, self.weights * each).astype(float)
            for each in (predicted, self.truths == state, 1)
        )
        used = cases > 0
        return said[used] / cases[used], seen[used] / cases[used], cases[used]

    def estimates(self, state: int) -> dict[str, Measure]:
        """Give each measure with its 95% interval. AUC and calibration are those of `state`."""
        if state not in self._lines:
            self._lines[state] = self._calibration_line(state)
        slope, intercept = self._lines[state]
        return {
            "Accuracy": self.share(self._said == self.truths),
            "AUC": self._auc(state),
            "Brier": self.mean(self._squared_errors).within(0, 2),
            "Log score": self.mean(self.logs).within(most=0),
            "Calibration slope": slope,
            "Calibration intercept": intercept,
        }

    def at_threshold(self, state: int, threshold: float) -> dict[str, Measure]:
        """Judge the test that calls a case `state` from this probability up."""
        said, true = self.probabilities[:, state].round(_DIGITS) >= threshold, self.truths == state
        return {
            "Sensitivity": self.share(said, true),
            "Specificity": self.share(~said, ~true),
            "Precision": self.share(true, said),
            "Negative predictive value": self.share(~true, ~said),
        }

    def rates(self, state: int, thresholds: Floats) -> list[Floats]:
        """Return the sensitivities and the specificities at rising thresholds."""
        passed = np.searchsorted(thresholds, self.probabilities[:, state].round(_DIGITS), "right")
        true, false = (
            np.bincount(passed, self.weights * side, len(thresholds) + 1).cumsum()
            for side in (self.truths == state, self.truths != state)
        )
        return [1 - true[:-1] / (true[-1] or np.nan), false[:-1] / (false[-1] or np.nan)]

    @cached_property
    def _lines(self) -> dict[int, tuple[Measure, Measure]]:
        return {}

    def _auc(self, state: int) -> Measure:
        """The variance is that of DeLong, DeLong and Clarke-Pearson (1988)."""
        if (area := self.auc(state)) is None:
            return Measure()
        _, steps = np.unique(self.probabilities[:, state].round(_DIGITS), return_inverse=True)
        positive = self.truths == state
        true, false = (np.bincount(steps, self.weights * side) for side in (positive, ~positive))
        above = ((false.cumsum() - false / 2) / false.sum() - area) / true.sum()
        below = (1 - (true.cumsum() - true / 2) / true.sum() - area) / false.sum()
        influences = np.where(positive, above[steps], below[steps]) * self.weights.sum()
        return self.proportion(area, influences, min(true.sum(), false.sum()))

    def _calibration_line(self, state: int) -> tuple[Measure, Measure]:
        """The slope of the outcome's log odds on those predicted, and the intercept at slope 1.

        These are the measures of Cox (1958). They are 1 and 0 for perfect calibration.
        """
        from scipy.optimize import brentq  # It is slow to import.
        from scipy.special import expit, logit

        true = self.truths == state
        if true.all() or not true.any():
            return Measure(), Measure()
        said = logit(self.probabilities[:, state].round(_DIGITS).clip(1e-9, 1 - 1e-9))
        level = brentq(lambda shift: self.average(true - expit(said + shift)), -100, 100)
        chances = expit(said + level)
        intercept = self.estimate(level, (true - chances) / self.average(chances * (1 - chances)))
        if said[true].min() >= said[~true].max() or said[true].max() <= said[~true].min():
            return Measure(), intercept  # No slope is steep enough.
        line = fit_glm(said[:, None], 1.0 * true, self.weights, penalty=0)
        chances = line.predict(said[:, None])[:, 1]
        spread = chances * (1 - chances)
        centred = said - self.average(said * spread) / self.average(spread)
        influences = centred * (true - chances) / self.average(spread * centred**2)
        return self.estimate(float(line.coefficients[0, 1]), influences), intercept

    @property
    def _said(self) -> NDArray[np.intp]:
        return np.asarray(self.probabilities.round(_DIGITS).argmax(axis=1))

    @property
    def _squared_errors(self) -> Floats:
        return np.asarray((self.probabilities**2).sum(axis=1) - 2 * self._of_truths + 1)

    @property
    def _of_truths(self) -> Floats:
        return self.probabilities[np.arange(len(self.truths)), self.truths]

    def __repr__(self) -> str:
        return f"<Performance: accuracy {self.accuracy:.3f}, log score {self.log_score:.3f}>"
