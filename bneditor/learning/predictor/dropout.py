"""Trains a predictor's tables on cases from which inputs are dropped (Srivastava and others 2014).

A tree can't show how one decisive input makes the others idle. Where such an input is missing, the
regression's tables then give those others too much say.
"""

from collections.abc import Mapping

import numpy as np

from bneditor.arrays import Floats
from bneditor.job import Job
from bneditor.learning.parameters.glm import spans_of
from bneditor.learning.predictor.arcs import Parents
from bneditor.learning.predictor.design import Design

_DROPPED = 0.3
_MOST_VALUES = 1_000_000
"""Rows, times the inputs' states, times the outcome's."""
_MOST_ROWS, _MOST_COPIES, _STEPS = 2000, 4, 30
_STIFFNESS = 2.0
"""The precision of the prior that holds each log probability where it was."""
_GENERATIVE = 0.5
"""The weight of the inputs' own log-likelihood, which keeps their marginals."""


def trained_with_dropout(
    design: Design, parents: Parents, tables: Mapping[int, Floats], outcomes: Floats, job: Job
) -> dict[int, Floats]:
    """Raise the outcome's log-likelihood on whole cases and on cases with gaps, in equal parts."""
    from scipy.optimize import minimize  # It is slow to import.

    random, states = np.random.default_rng(0), outcomes.shape[1]
    # Equal cases are merged, so that neither their order nor their counts can matter.
    codes = np.column_stack([each.codes for each in design.columns])
    codes, inverse = np.unique(codes, return_inverse=True, axis=0)
    counts = np.column_stack([np.bincount(inverse.ravel(), each) for each in outcomes.T])
    most = min(_MOST_VALUES // (len(design.means) * states), _MOST_ROWS)
    rows = random.permutation(len(codes))[:most]
    copies = int(np.clip(most // len(rows), 1, _MOST_COPIES))
    gapped = np.tile(codes[rows], (copies, 1))
    gapped[random.random(gapped.shape) < _DROPPED] = -1
    codes, whole = np.vstack([codes[rows], gapped]), counts[rows].T
    truths = np.hstack([whole, np.tile(whole / copies, copies)])
    own = np.hstack([whole * _GENERATIVE, np.zeros((states, len(gapped)))])
    findings = {
        at: np.vstack([np.eye(table.shape[2]), np.ones(table.shape[2])])[codes[:, at]]
        for at, table in tables.items()
    }
    spans = dict(zip(tables, spans_of([each.size for each in tables.values()]), strict=True))
    prior = np.log(np.maximum(outcomes.sum(axis=0), 0.5))[:, None]

    def moved(moves: Floats) -> dict[int, Floats]:
        found = {at: t * np.exp(moves[spans[at]]).reshape(t.shape) for at, t in tables.items()}
        return {at: each / each.sum(axis=2, keepdims=True) for at, each in found.items()}

    def cost(moves: Floats) -> tuple[float, Floats]:
        job.report("Training on cases with gaps")
        now, below, messages = moved(moves), dict(findings), {}
        logs = np.zeros(truths.shape)
        for at in reversed(list(now)):
            messages[at] = below[at] @ now[at].transpose(0, 2, 1)
            totals = messages[at].max(axis=2, keepdims=True)
            logs += np.log(totals[..., 0])
            for parent in parents[at]:
                below[parent] = below[parent] * np.maximum(messages[at] / totals, 1e-30)
        odds = logs + prior - np.logaddexp.reduce(logs + prior)
        pulls, slopes = truths + own - truths.sum(axis=0) * np.exp(odds), []
        beliefs: dict[int, Floats] = {}
        for at, table in now.items():
            above = (beliefs[parents[at][0]] if parents[at] else pulls[..., None]) / messages[at]
            expected = table * (above.transpose(0, 2, 1) @ below[at])
            beliefs[at] = below[at] * (above @ table)
            slopes.append((expected - table * expected.sum(axis=2, keepdims=True)).ravel())
        value = _STIFFNESS * moves @ moves / 2 - np.vdot(truths, odds) - np.vdot(own, logs)
        return float(value), _STIFFNESS * moves - np.concatenate(slopes)

    start = np.zeros(sum(each.size for each in tables.values()))
    found = minimize(cost, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
    # Where it gains less than Akaike's one for each parameter, it has only fitted noise.
    parameters = sum(each.size - each[..., 0].size for each in tables.values())
    return moved(found.x) if cost(start)[0] - found.fun > parameters else dict(tables)
