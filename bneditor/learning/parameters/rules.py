"""Fits a node's logistic rule to cases."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.job import Job
from bneditor.learning.parameters.glm import Link, fit_glm
from bneditor.learning.parameters.moments import standard_of
from bneditor.model.family_changes import Family
from bneditor.model.rules.logistic import Logistic, middles
from bneditor.model.state_order import Order, ranks


def fit_logistic(
    family: Family,
    parents: Sequence[NDArray[Any]],
    counts: Floats,
    *,
    order: Order | None = None,
    penalty: float | None = None,
    job: Job | None = None,
) -> Logistic:
    """Fit a logistic rule, or with `order` an ordinal one, to cases without gaps.

    `parents` has each parent's states, or a quantity's numbers. `counts` has a row for each case,
    with its weight under the node's state. The effects of intervals are shrunk towards a line.
    """
    weights, codings, columns = counts.sum(axis=1), [], [np.empty((len(counts), 0))]
    for parent, values in zip(family, parents, strict=False):
        if parent.is_quantity:
            mean, spread = standard_of(values, weights)
            codings.append(np.array([[1 / spread]]))
            columns.append(values[:, None] / spread)
            continue
        coding = np.eye(len(parent.states))
        if parent.bounds is not None and len(coding) > 2 and penalty != 0:
            mean, spread = standard_of(middles(parent)[values], weights)
            coding = np.column_stack([coding / 2, (middles(parent) - mean) / spread])
        codings.append(coding)
        columns.append(coding[values])
    rising = counts if order is None else counts[:, order]
    link: Link = "logit" if order is None else "ordinal"
    found = fit_glm(np.hstack(columns), rising, link=link, penalty=penalty, job=job)
    blocks = np.split(found.coefficients, np.cumsum([each.shape[1] for each in codings], dtype=int))
    effects = [coding @ block for coding, block in zip(codings, blocks, strict=False)]
    intercepts = found.intercepts if order is None else found.intercepts[ranks(order)]
    return replace(Logistic.of(intercepts, effects, order), penalty=penalty)
