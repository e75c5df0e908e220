"""Each way of counting a family's cases gives the BIC that plain counting gives."""

import math

import numpy as np
import pytest

from bneditor.learning.structure.coded import Coded
from bneditor.learning.structure.options import StructureOptions
from bneditor.learning.structure.scores import families_of, scorer_for, scores_with
from bneditor.model.variable import Variable

SIZES = [2, 2, 2, 3, 5, 11, 40, 1]


def plain_bic(coded, members):
    counts = np.zeros([SIZES[each] for each in members])
    seen = (coded.codes[members] >= 0).all(axis=0)
    np.add.at(counts, tuple(coded.codes[members][:, seen]), coded.weights[seen])
    rows = counts.reshape(-1, counts.shape[-1])
    shares = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-300)
    free = len(rows) * (rows.shape[1] - 1)
    likelihood = rows[rows > 0] @ np.log(shares[rows > 0])
    return likelihood - free * math.log(coded.weights.sum()) / 2


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("weights", [(1,), (0.3,), (1, 2.5)])
def test_a_family_with_each_further_parent(weights, gaps):
    random, cases = np.random.default_rng(0), 3001
    codes = [random.choice(size, cases, p=random.dirichlet([0.4] * size)) for size in SIZES]
    codes = np.where(random.random((len(SIZES), cases)) < gaps, -1, codes).astype(np.int16)
    variables = [Variable(f"V{at}", tuple(map(str, range(n)))) for at, n in enumerate(SIZES)]
    coded = Coded(
        tuple(variables), codes, random.choice(weights, cases) * 1.0, np.zeros((0, cases))
    )
    graph = np.zeros((len(SIZES), len(SIZES)), bool)
    scorer = scorer_for(coded, StructureOptions(), graph)
    for _ in range(12):
        child, *others = random.permutation(len(SIZES)).tolist()
        parents, candidates = others[: (count := random.integers(3))], others[count:]
        graph[:] = False
        graph[child, parents] = True
        found = scores_with(scorer, families_of(scorer, graph)[child], np.array(candidates))
        expected = [plain_bic(coded, [*parents, each, child]) for each in candidates]
        assert found == pytest.approx(expected, abs=1e-7)
