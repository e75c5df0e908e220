"""The inputs of a predictor as one matrix of numbers, with its gaps filled by regression."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bneditor.arrays import Floats
from bneditor.formats.cases.table import Column
from bneditor.job import Job
from bneditor.learning.parameters.glm import spans_of
from bneditor.learning.parameters.moments import standard_of
from bneditor.learning.parameters.regression import Standard

_ROUNDS, _STEPS = 8, 4


@dataclass(frozen=True, eq=False)
class Design:
    """A quantity has one column, in standard units. Any other input has one for each state."""

    columns: Sequence[Column]
    weights: Floats
    spans: Sequence[slice]
    """Each input's columns in the matrix."""
    standards: Sequence[Standard]
    means: Floats
    centred: Floats
    """A row for each case. A gap holds its expected value, given the case's other inputs."""
    covariance: Floats

    @classmethod
    def of(cls, columns: Sequence[Column], weights: Floats, job: Job) -> "Design":
        standards = [
            standard_of(each.row_numbers, weights) if each.variable.is_quantity else Standard()
            for each in columns
        ]
        blocks = list(map(_block, columns, standards))
        spans = spans_of([block.shape[1] for block in blocks])
        matrix = np.hstack(blocks)
        gaps, shares = np.isnan(matrix), weights / weights.sum()
        matrix[gaps] = 0
        means = shares @ matrix / np.maximum(shares @ ~gaps, 1e-300)
        centred = np.where(gaps, 0, matrix - means)
        covariance = centred.T * shares @ centred
        # EM for a normal distribution, in which each input's gaps count as a case's only ones.
        for _ in range(_ROUNDS if gaps.any() else 0):
            job.report("Filling the gaps")
            ridge = len(means) / weights.sum() * np.diag(covariance) / 4 + 1e-3
            precision = np.linalg.inv(covariance + np.diag(ridge))
            _fill(centred, gaps, precision)
            shift = shares @ centred
            means, centred = means + shift, centred - shift
            covariance = centred.T * shares @ centred
            for at, share in zip(spans, shares @ gaps[:, [at.start for at in spans]], strict=True):
                covariance[at, at] += share * (
                    np.linalg.inv(precision[at, at]) - np.diag(ridge[at])
                )
        return cls(columns, weights, spans, standards, means, centred, covariance)

    def block(self, index: int) -> Floats:
        """Return one input's columns, not centred."""
        return self.centred[:, self.spans[index]] + self.means[self.spans[index]]

    def indices(self, inputs: Sequence[int]) -> list[int]:
        """List the matrix's columns for some inputs."""
        return [
            at for each in inputs for at in range(self.spans[each].start, self.spans[each].stop)
        ]


def _block(column: Column, scale: Standard) -> Floats:
    if column.variable.is_quantity:
        return (column.row_numbers[:, None] - scale.mean) / scale.sd
    indicators = column.codes[:, None] == np.arange(len(column.variable.states))
    return np.where(column.codes[:, None] < 0, np.nan, indicators)


def _fill(centred: Floats, gaps: Floats, precision: Floats) -> None:
    """Move the gaps towards their conditional means, by conjugate gradients in all rows at once."""
    rows = gaps.any(axis=1)
    values, free = centred[rows], gaps[rows]
    residual = -(values @ precision) * free
    direction = residual / np.diag(precision)
    size = (residual * direction).sum(axis=1, keepdims=True) + 1e-300
    for _ in range(_STEPS):
        pull = direction @ precision * free
        step = size / ((direction * pull).sum(axis=1, keepdims=True) + 1e-30)
        values, residual = values + step * direction, residual - step * pull
        scaled = residual / np.diag(precision)
        before, size = size, (residual * scaled).sum(axis=1, keepdims=True) + 1e-300
        direction = scaled + size / before * direction
    centred[rows] = values
