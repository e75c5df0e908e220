"""The regression fitter, against the scores of its own likelihoods and against peers."""

import numpy as np
import pytest

from bneditor.learning.parameters import glm
from bneditor.learning.parameters.glm import fit_glm


def cases(states, count=300):
    random = np.random.default_rng(states)
    x = random.normal([0, 3, 0, -2], size=(count, 4))
    score = x @ [1, -0.5, 0, 0.3] + random.logistic(size=count)
    y = np.searchsorted(np.quantile(score, np.arange(1, states) / states), score)
    return x, y, random.integers(1, 4, count).astype(float)


@pytest.mark.parametrize("states", [2, 4])
@pytest.mark.parametrize("newton", [1500, 0])
def test_ridge_agrees_with_scikit_learn(states, newton, monkeypatch):
    linear = pytest.importorskip("sklearn.linear_model")
    monkeypatch.setattr(glm, "MAX_NEWTON_SIZE", newton)
    x, y, weights = cases(states)
    theirs = linear.LogisticRegression(C=0.2, tol=1e-10, solver="newton-cg").fit(x, y, weights)
    ours = fit_glm(x, np.eye(states)[y], weights, penalty=5)
    assert ours.predict(x) == pytest.approx(theirs.predict_proba(x), abs=1e-6 if newton else 1e-3)


def test_linear_regression_has_its_closed_form():
    x, y, weights = cases(5)
    ones = np.column_stack([np.ones(len(x)), x])
    best = np.linalg.solve(ones.T * weights @ ones + np.diag([0, 3, 3, 3, 3]), weights * y @ ones)
    assert fit_glm(x, y, weights, link="identity", penalty=3).predict(x) == pytest.approx(
        ones @ best
    )


def test_the_penalty_follows_the_signal_and_unseen_states_stay_possible():
    x, y, _ = cases(2)
    noise = np.random.default_rng(0).normal(size=(len(x), 30))
    assert fit_glm(noise, y).penalty > 10 * fit_glm(x, y).penalty
    for link in ("logit", "ordinal"):
        chances = fit_glm(x, np.eye(3)[2 * y], link=link).predict(x)
        assert chances.sum(axis=1) == pytest.approx(1)
        assert 0 < chances[:, 1].mean() < 0.01
    apart = fit_glm(x, 1 * (x[:, 0] > 0), penalty=0)
    assert np.isfinite(apart.coefficients).all()


def test_maximum_likelihood_gives_the_figures_of_statsmodels():
    x, y, _ = cases(4)
    ordinal = fit_glm(x, np.eye(4)[y], link="ordinal", penalty=0)
    slopes = [0.9541406, -0.6369737, 0.1368194, 0.3623332]
    assert ordinal.coefficients[:, 0] == pytest.approx(slopes, abs=1e-6)
    assert ordinal.log_likelihood == pytest.approx(-365.5866347)
    multinomial = fit_glm(x, np.eye(4)[y], penalty=0)
    assert multinomial.log_likelihood == pytest.approx(-362.6490776)
    assert (ordinal.freedom, multinomial.freedom) == pytest.approx((4, 12), abs=1e-3)
