"""A constant's distribution is kept, checked and drawn from."""

import numpy as np
import pytest

import bneditor as bn
from bneditor.editing.clipboard import copy_nodes, paste_nodes
from bneditor.model.constants import drawn_values
from bneditor.ui.properties.constants import with_constants


@pytest.fixture
def net():
    net = bn.set_constant(bn.Network(), "Risk", 0.2, "Beta(2, 8)")
    return bn.add_quantity(net, "Loss", "Bernoulli(Risk) * 100")


def test_it_follows_its_constant(net, tmp_path):
    bn.save(net, tmp_path / "a.bif")
    assert bn.load(tmp_path / "a.bif").distributions == {"Risk": "Beta(2, 8)"}
    assert bn.set_constant(net, "Risk", 0.3).distributions == net.distributions
    assert bn.rename_constant(net, "Risk", "P").distributions == {"P": "Beta(2, 8)"}
    assert not bn.set_constant(net, "Risk", 0.3, "").distributions
    assert not bn.remove_constant(bn.remove_nodes(net, ["Loss"]), "Risk").distributions
    pasted = paste_nodes(bn.Network(), copy_nodes(net, ["Loss"]))
    assert pasted.network.distributions == net.distributions


def test_it_is_typed_after_a_tilde(net):
    typed = with_constants(net, "Chance = 0.25 ~ Uniform(0, 0.5)\nBudget = 5k")
    assert typed.constants == {"Chance": 0.25, "Budget": 5000}
    assert typed.distributions == {"Chance": "Uniform(0, 0.5)"}
    assert not with_constants(net, "Risk = 0.2").distributions
    assert with_constants(net, "Risk = 0.2 ~ Beta(2, 8)") is net
    with pytest.raises(bn.ModelError, match="before the ~"):
        with_constants(net, "Risk ~ Beta(2, 8)")


@pytest.mark.parametrize(
    "text", ["3", "Beta(-1, 2)", "Normal(Loss, 1)", "Normal(1,", "Normal(step, 1)"]
)
def test_one_that_draws_no_numbers_is_refused(net, text):
    with pytest.raises(bn.ModelError, match="distribution of “Risk”"):
        bn.set_constant(net, "Risk", 0.2, text)


def test_draws_have_the_right_moments():
    values = drawn_values("X", "10 + 2 * Uniform(0, 6)", np.random.default_rng(0), 20_000)
    assert (values.mean(), values.var()) == pytest.approx((16, 12), rel=0.02)
