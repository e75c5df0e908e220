"""The cohort's trace, against products of the transition matrices."""

import json

import numpy as np
import pytest

import bneditor as bn
from bneditor import cohort_trace
from bneditor.cli import main
from bneditor.formats.examples import examples
from tests.inference.decisions.test_over_time import Process

COUNTS = np.array([[1251, 350, 116, 17], [0, 731, 512, 15], [0, 0, 1312, 437], [0, 0, 0, 1]])


def shares(risk):
    found = [np.eye(4)[0]]
    for year in range(1, 21):
        leaving = np.triu(COUNTS / COUNTS.sum(axis=1)[:, None], 1) * (risk if year <= 2 else 1)
        found.append(found[-1] @ (leaving + np.diag(1 - leaving.sum(axis=1))))
    return np.array(found)


@pytest.mark.parametrize("evidence", [{}, {"Therapy": "one drug"}])
def test_the_trace_under_each_therapy(evidence):
    traces = cohort_trace(bn.example("hiv"), evidence=evidence).traces
    assert list(traces) == ["one drug", "combination"]
    assert traces["one drug"].shares == pytest.approx(shares(1))
    assert traces["combination"].shares == pytest.approx(shares(0.509))
    yearly = shares(1) @ [5034, 5330, 11285, 0] / 1.06 ** np.arange(21)
    assert traces["one drug"].amounts["Cost"] == pytest.approx([0, *yearly[1:]])


def test_a_decision_at_every_step_is_traced_by_its_policy_too():
    process = Process(1, 6)
    traces = cohort_trace(process.net, ["Act"]).traces
    assert traces[""].amounts[""].sum() == pytest.approx(process.start @ process.worth({}))
    always = np.linalg.matrix_power(process.moves[:, 1], 5)
    assert traces["y"].shares[5] == pytest.approx(process.start @ always)


def test_an_option_that_the_findings_rule_out_has_no_trace():
    found = cohort_trace(bn.example("hiv"), "Protected", evidence={"Protected [1]": "yes"})
    assert list(found.traces) == ["combination"]


def test_the_command(capsys):
    path = str(next(each.path for each in examples() if each.name == "hiv"))
    assert main(["solve", path, "--trace", "--json"]) == 0
    ends = json.loads(capsys.readouterr().out)["tables"][0]["rows"]
    assert ends[1][1:] == pytest.approx([*shares(0.509)[-1], 50_601.65, 8.93739], rel=1e-6)
    assert main(["solve", path, "--trace", "--of", "Care"]) != 0
