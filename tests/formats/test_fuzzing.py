"""A short, seeded run of the fuzzer's changes, and the inputs that it has found."""

import pytest

import bneditor
from tests.formats.fuzzing import mutated, seeds, try_text
from tests.formats.samples import TWO_NODES


def test_a_damaged_file_gives_a_network_or_a_file_error():
    texts = seeds()
    for seed in range(400):
        try_text(mutated(texts[seed % len(texts)], seed))


@pytest.mark.parametrize("format", ["xdsl", "net", "dne"])
def test_a_node_that_is_absurdly_far_away_still_comes_back(format):
    text = TWO_NODES.replace("{ on, off };", "{ on, off }; property position = (1e300, 0);")
    network = bneditor.loads(bneditor.dumps(bneditor.loads(text), format))
    assert network["B"].position[0] == pytest.approx(1e7, abs=100)
