"""The very first run. Each is a process of its own, with an empty cache."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import bneditor

# No child is started, and the compiler never finishes.
STALLED = """
import json, bneditor
from bneditor.inference import dispatch, precompile
precompile.request = lambda *_: None
precompile.is_pending = lambda *_: True
dispatch._MOST_UNCOMPILED_SECONDS = 60
"""
QUESTIONS = [{}, {"asia": "yes", "dysp": "yes"}, {"xray": [0.3, 0.9], "tub": "no"}]
ASK = f"""
def fail(*_): raise AssertionError("It waited for the compiler.")
dispatch.Kernel._run_compiled = fail
engine = bneditor.Engine(bneditor.example("asia"))
print(json.dumps([engine.compile().order, [dict(engine.query(each)) for each in {QUESTIONS}]]))
"""
PRODUCTS = """
import numpy
net, states = bneditor.Network(), [f"s{n}" for n in range(12)]
for name in "AB":
    net = bneditor.add_node(net, name, states)
table = numpy.random.default_rng(0).dirichlet(numpy.ones(12), (12, 12))
net = bneditor.add_node(net, "C", states, ["A", "B"], table)
print(bneditor.Engine(net).query({"C": "s1"}).vector("A"))
"""
CANCEL = """
net = bneditor.example("asia")
cases = bneditor.sample(net, 200, missing=0.2)
for work in (
    lambda job: bneditor.fit(net, cases, job=job),
    lambda job: bneditor.learn_structure(cases, job=job),
    lambda job: bneditor.predict(net, cases, "lung", job=job),
):
    watched = bneditor.Job()
    precompile.is_pending = lambda *_: watched.stage != precompile.STAGE or not watched.cancel()
    try:
        work(watched)
    except bneditor.Cancelled:
        print(watched.stage == precompile.STAGE)
"""
TOY = """
import math
from bneditor.inference.jit import kernel
@kernel
def count_and_log(counts, x):
    counts[0] += 1
    return math.log(x)
"""
FALL_BACK = """
import sys, numpy, toy
counts, kernel = numpy.zeros(1, int), toy.count_and_log
print(kernel(counts, 1.0), len(kernel.signatures))
print(kernel(counts, 0.0), counts[0], len(kernel.signatures), len(kernel.stats.cache_misses))
print("scipy.linalg" in sys.modules)
"""


def first_run(script, folder):
    settings = {"NUMBA_CACHE_DIR": str(folder), "BNEDITOR_WAIT_FOR_COMPILER": ""}
    return subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=folder,
        env=os.environ | settings,
        text=True,
        timeout=120,
    )


@pytest.fixture(scope="module")
def stalled(tmp_path_factory):
    """The lines that one process prints while the compiler never finishes."""
    script = STALLED + CANCEL + "precompile.is_pending = lambda *_: True" + ASK + PRODUCTS
    return first_run(script, tmp_path_factory.mktemp("stalled")).splitlines()


def test_uncompiled_kernels_give_the_same_tree_and_beliefs(stalled):
    order, answers = json.loads(stalled[-2])
    engine = bneditor.Engine(bneditor.example("asia"))
    assert tuple(order) == engine.compile().order
    for evidence, answer in zip(QUESTIONS, answers, strict=True):
        for name, belief in engine.query(evidence).items():
            assert answer[name] == pytest.approx(belief, abs=1e-14)


def test_uncompiled_products_give_the_same_beliefs(stalled):
    weights = np.random.default_rng(0).dirichlet(np.ones(12), (12, 12))[..., 1].sum(axis=1)
    assert json.loads(stalled[-1]) == pytest.approx(weights / weights.sum())


def test_cancel_does_not_wait_for_the_compiler(stalled):
    assert stalled[:-2] == ["True"] * 3


def test_a_kernel_is_compiled_here_if_no_child_can_start(tmp_path):
    (tmp_path / "toy.py").write_text(TOY)
    script = "import sys; sys.executable = 'absent'" + FALL_BACK
    assert first_run(script, tmp_path).splitlines()[:2] == ["0.0 1", "-inf 2 1 1"]


def test_what_python_refuses_is_undone_and_run_by_the_code_that_a_child_compiled(tmp_path):
    (tmp_path / "toy.py").write_text(TOY)
    assert first_run(FALL_BACK, tmp_path).splitlines() == ["0.0 0", "-inf 2 1 0", "False"]
