import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bneditor
from bneditor.inference.case_engine import CaseEngine
from tests.inference import enumeration


def random_cases(network, random, count):
    cases = np.stack([random.integers(len(node.states), size=count) for node in network.nodes], 1)
    return np.where(random.random(cases.shape) < 0.6, -1, cases).astype(np.int16)


def evidence_of(network, case):
    return {
        n.name: n.states[state] for n, state in zip(network.nodes, case, strict=True) if state >= 0
    }


@settings(max_examples=40)
@given(st.integers(0, 2**32).map(np.random.default_rng), st.booleans())
def test_cases_agree_with_enumeration(random, tiny):
    network = enumeration.random_network(random, 6, tiny)
    cases, counts, engine = (
        random_cases(network, random, 14),
        random.random(14),
        CaseEngine(network),
    )
    logs, posteriors = engine.posteriors(cases, ["n4", "n1"])
    best, drawn = engine.complete(cases, best=True), engine.complete(cases)
    totals = [np.zeros(node.table.shape) for node in network.nodes]
    for number, case in enumerate(cases):
        evidence = evidence_of(network, case)
        joint = enumeration.log_joint(network, evidence)
        assert logs[number] == pytest.approx(enumeration.log_evidence(network, evidence), abs=1e-9)
        if logs[number] == -np.inf:
            assert np.isnan(posteriors[number]).all()
            assert list(best[number]) == list(drawn[number]) == list(case)
            continue
        expected = [enumeration.posterior(network, [name], evidence) for name in ("n4", "n1")]
        assert posteriors[number] == pytest.approx(np.concatenate(expected))
        assert joint[tuple(best[number])] == pytest.approx(joint.max())
        assert joint[tuple(drawn[number])] > -np.inf
        families = engine.families(evidence)[1]
        for total, node, found in zip(totals, network.nodes, families, strict=True):
            family = enumeration.posterior(network, [*node.parents, node.name], evidence)
            np.testing.assert_allclose(found, family, atol=1e-10)
            total += counts[number] * family
    for found, total in zip(engine.expected_counts(cases, counts)[1], totals, strict=True):
        np.testing.assert_allclose(found, total, atol=1e-9)


def test_gaps_are_drawn_from_their_joint_posterior():
    network = bneditor.example("asia")
    case = [0 if name == "dysp" else -1 for name in network]
    cases, engine = np.array([case] * 40_000, np.int16), CaseEngine(network)
    drawn = engine.complete(cases, seed=3)
    shares = np.zeros((2,) * 8)
    np.add.at(shares, tuple(drawn.T), 1 / len(drawn))
    expected = enumeration.posterior(network, list(network), {"dysp": "yes"})
    np.testing.assert_allclose(shares, expected, atol=0.008)
    assert np.array_equal(drawn, engine.complete(cases, seed=3))


def test_new_numbers_are_followed_and_errors_refused():
    network = bneditor.add_node(bneditor.Network(), "A", table=[1, 0])
    engine, case = CaseEngine(network), np.array([[1]], np.int16)
    assert engine.posteriors(case)[0] == [-np.inf]
    engine.update(bneditor.set_table(network, "A", [0.75, 0.25]))
    assert np.exp(engine.posteriors(case)[0]) == pytest.approx([0.25])
    engine.update(bneditor.set_table(network, "A", [0.5, 0.25]))
    with pytest.raises(bneditor.ModelError):
        engine.posteriors(case)
