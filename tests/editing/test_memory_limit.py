from dataclasses import replace

import bneditor
from bneditor.editing.checker import check
from bneditor.model.expectations import TrendExpectation


def test_the_checker_and_the_expectations_keep_to_the_memory_limit():
    trend = TrendExpectation("lung", "either", ("no", "yes"), ("no", "yes"))
    asia = replace(bneditor.example("asia"), expectations=(trend,))
    assert check(asia) == []
    error, note = check(asia, memory_limit=8)
    assert "can't be tested" in error.message
    assert "weren't looked for" in note.message
