"""What a network is compared with: a ridge regression on the cases' own numbers."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.formats.cases.table import Cases
from bneditor.job import Job
from bneditor.learning.parameters.glm import fit_glm
from bneditor.learning.parameters.moments import standard_of

_MOST_STATES = 100
_MOST_CELLS = 10_000_000
_Z90 = 1.645


class Regressor:
    """Numbers are standardised, and a gap in one gets the mean and an input of its own."""

    def __init__(self, cases: Cases, numbers: Mapping[str, Floats], target: str) -> None:
        self._target = cases[target]
        self._numbers, self._states = [], []
        for column in (each for each in cases.columns if each.name != target):
            own = column.row_numbers if column.variable.is_quantity else numbers.get(column.name)
            if own is not None and np.isfinite(own[column.codes >= 0]).all():
                self._numbers.append(own)
                self._states += [(np.isnan(own), np.array([True]))] * bool(np.isnan(own).any())
            else:
                values, counts = np.unique(column.codes, return_counts=True)
                self._states.append((column.codes, values[np.argsort(-counts)[:_MOST_STATES]]))
        width = len(self._numbers) + sum(len(values) for _, values in self._states)
        self.most_rows = max(_MOST_CELLS // max(width, 1), 500)
        """It learns from no more rows than this, drawn at random."""

    def predict(self, weights: Floats, tested: NDArray[np.bool_], seed: int, job: Job) -> Floats:
        """Learn from the rows with `weights`, and give the figures of the `tested` ones."""
        rows = np.flatnonzero(weights * (self._target.codes >= 0))
        if len(rows) > self.most_rows:
            rows = np.random.default_rng(seed).choice(rows, self.most_rows, replace=False)
        weights, target = weights[rows], self._target
        standards = [standard_of(own[rows], weights) for own in self._numbers]

        def inputs(at: NDArray[np.intp]) -> Floats:
            pairs = zip(self._numbers, standards, strict=True)
            numbers = [np.nan_to_num((own[at] - mean) / sd) for own, (mean, sd) in pairs]
            states = [codes[at, None] == values for codes, values in self._states]
            return np.column_stack([np.empty((len(at), 0)), *numbers, *states])

        x, asked = inputs(rows), np.flatnonzero(tested)
        parts = np.array_split(asked, len(asked) // self.most_rows + 1)
        if not target.variable.is_quantity:
            counts = np.eye(len(target.variable.states))[target.codes[rows]]
            found = fit_glm(x, counts, weights, quick=True, job=job)
            return np.concatenate([found.predict(inputs(part)) for part in parts])
        found = fit_glm(x, target.row_numbers[rows], weights, link="identity", quick=True, job=job)
        spread = np.sqrt(-2 * found.log_likelihood / max(weights.sum() - found.freedom - 1, 1))
        means = np.concatenate([found.predict(inputs(part)) for part in parts])
        return np.asarray(means[:, None] + spread * np.array([0, -_Z90, _Z90]))
