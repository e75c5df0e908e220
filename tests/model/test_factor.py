"""Every operation on factors, against a loop over the joint states."""

import itertools
import math

import numpy as np
import pytest

from bneditor.model.factor import Factor, LogFactor, align, sum_product

SIZES = {"a": 2, "b": 3, "c": 1, "d": 4}
STATES = [
    dict(zip(SIZES, each, strict=True)) for each in itertools.product(*map(range, SIZES.values()))
]


def random_factor(rng):
    scope = tuple(rng.permutation(list(SIZES))[: rng.integers(5)].tolist())
    shape = [SIZES[variable] for variable in scope]
    return Factor(scope, np.asarray(rng.random(shape) * (rng.random(shape) > 0.2)))


def at(factor, state):
    value = factor.values[tuple(state[variable] for variable in factor.scope)]
    return math.exp(value) if isinstance(factor, LogFactor) else value


@pytest.mark.parametrize("form", [lambda factor: factor, Factor.log])
def test_operations_agree_with_enumeration(form):
    rng = np.random.default_rng(0)
    for _ in range(40):
        plain = random_factor(rng), random_factor(rng)
        one, other = map(form, plain)
        both, whole = one * other, type(one).product([one, other], SIZES)
        kept = both.scope[::-2]
        gone = [variable for variable in SIZES if variable not in kept]
        for state in STATES[::5]:
            expected = at(plain[0], state) * at(plain[1], state)
            assert (at(both, state), at(whole, state)) == pytest.approx((expected, expected))
            assert at(both.reduce({v: state[v] for v in gone}), state) == pytest.approx(expected)
            alike = [at(whole, s) for s in STATES if all(s[v] == state[v] for v in kept)]
            assert at(whole.marginal(kept), state) == pytest.approx(sum(alike))
            summed = at(both.marginal(kept), state)
            assert at(sum_product(plain, kept), state) == pytest.approx(summed)


def test_logs_do_not_underflow_and_zero_over_zero_is_zero():
    tiny = Factor(("a",), np.array([1e-200, 3e-200, 0])).log()
    assert (tiny * tiny).normalised().probabilities == pytest.approx([0.1, 0.9, 0])
    assert (tiny / tiny).probabilities == pytest.approx([1, 1, 0])


def test_aligning_leaves_further_axes_last():
    array = np.arange(30).reshape(2, 3, 5)
    aligned = align(array, ("a", "b"), ("b", "c", "a"))
    assert aligned.shape == (3, 1, 2, 5)
    assert (aligned[2, 0, 1] == array[1, 2]).all()
