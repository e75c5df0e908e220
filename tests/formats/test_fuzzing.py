"""A short, seeded run of the fuzzer's changes, and the inputs that it has found."""

import gzip
import random
from contextlib import suppress

import pytest

import bneditor
from tests.formats.fuzzing import mutated, seeds, try_text, typed_texts
from tests.formats.samples import TWO_NODES


def test_a_damaged_file_gives_a_network_or_a_file_error():
    texts = seeds()
    for seed in range(400):
        try_text(mutated(texts[seed % len(texts)], seed))


def test_a_mistyped_text_gives_a_result_or_an_error():
    for text, read in typed_texts():
        read(text)
        for seed in range(25):
            with suppress(bneditor.Error):
                read(mutated(text, seed))


def test_damaged_gzipped_cases_are_read_whole_or_refused(tmp_path):
    whole, path = gzip.compress(b"A,B\n" + b"yes,1\nno,2\n" * 40, mtime=0), tmp_path / "a.csv.gz"
    for at in range(len(whole)):
        for data in (whole[:at], whole[:at] + random.Random(at).randbytes(1) + whole[at + 1 :]):
            path.write_bytes(data)
            with suppress(bneditor.FileError):
                assert len(bneditor.read_cases(path)) == 80


@pytest.mark.parametrize("format", ["xdsl", "net", "dne"])
def test_a_node_that_is_absurdly_far_away_still_comes_back(format):
    text = TWO_NODES.replace("{ on, off };", "{ on, off }; property position = (1e300, 0);")
    network = bneditor.loads(bneditor.dumps(bneditor.loads(text), format))
    assert network["B"].position[0] == pytest.approx(1e7, abs=100)


@pytest.mark.parametrize("number", ["1e300", "inf"])
def test_a_huge_number_in_a_row_is_one_error_and_no_warning(number):
    (problem,) = bneditor.check(bneditor.loads(TWO_NODES.replace("0.3,", f"{number},")))
    assert problem.node == "A"


def test_a_utility_that_its_weight_makes_infinite_is_not_exported():
    network = bneditor.add_utility(bneditor.loads(TWO_NODES), "U", ["A"], [1e308, 0], weight=2)
    with pytest.raises(bneditor.FileError, match="“U”"):
        bneditor.dumps(network, "net")
