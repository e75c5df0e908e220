"""Networks as the objects of other libraries."""

import sys

import numpy as np
import pyagrum
import pytest
from hypothesis import given, settings

import bneditor
from tests.diagrams import wildcatter
from tests.formats.programs import pgmpy_bif_reader
from tests.formats.samples import CASES, everything
from tests.model.random_networks import assert_close, joint, networks
from tests.processes import two_chains


def assert_same_model(found, wanted):
    assert list(found) == list(wanted)
    for name, node in wanted.items():
        assert (found[name].states, found[name].parents) == (node.states, node.parents)
        assert_close(found[name].table, node.table / node.table.sum(-1, keepdims=True))


@settings(max_examples=20)
@given(networks(fewest_states=2))
def test_pyagrum_gives_the_same_beliefs(network):
    model = bneditor.to_pyagrum(network)
    for name in network:
        assert_close(
            pyagrum.LazyPropagation(model).posterior(name).toarray(), joint(network, [name])
        )
    assert_same_model(bneditor.from_pyagrum(model), network)


def test_a_diagram_goes_to_pyagrum_and_back():
    model = bneditor.to_pyagrum(wildcatter())
    solver = pyagrum.ShaferShenoyLIMIDInference(model)
    solver.makeInference()
    assert solver.MEU()["mean"] == pytest.approx(22.5)
    assert bneditor.solve(bneditor.from_pyagrum(model)).expected_utility == pytest.approx(22.5)


def test_pyagrums_ticks_become_bounds():
    assert bneditor.from_pyagrum(pyagrum.fastBN("A[1,2.5,4]"))["A"].variable.bounds == (1, 2.5, 4)


def test_what_another_library_lacks_is_said():
    with pytest.warns(UserWarning, match="pyAgrum can't hold: .*findings"):
        bneditor.to_pyagrum(everything())
    with pytest.warns(UserWarning, match="10 steps, unrolled"):
        assert bneditor.to_pyagrum(two_chains()).size() == 20
    with pytest.raises(bneditor.ModelError, match="has an error"):
        bneditor.to_pyagrum(bneditor.load(CASES / "bad-sum.bif"))


@settings(max_examples=5)
@given(networks())
def test_pgmpy_gives_the_same_beliefs(tmp_path, network):
    from pgmpy import inference  # It takes seconds.
    from pgmpy.readwrite import XDSLReader, XMLBIFReader

    model = bneditor.to_pgmpy(network)
    assert_same_model(bneditor.from_pgmpy(model), network)
    models = [model]
    readers = {"bif": pgmpy_bif_reader(), "xml": XMLBIFReader, "xdsl": XDSLReader}
    for ending, reader in readers.items():
        bneditor.save(network, tmp_path / f"a.{ending}", notify=print)
        models.append(reader(str(tmp_path / f"a.{ending}")).get_model())
    for each in models:
        for name in network:
            found = inference.VariableElimination(each).query([name], show_progress=False)
            assert_close(found.values, joint(network, [name]), 1e-3)


def test_pgmpys_tables_may_list_a_parents_states_in_another_order():
    from pgmpy import models
    from pgmpy.factors.discrete import TabularCPD

    model = models.DiscreteBayesianNetwork([("A", "B")])
    model.add_cpds(
        TabularCPD("A", 2, [[0.3], [0.7]], state_names={"A": ["x", "y"]}),
        TabularCPD("B", 2, [[0.1, 0.8], [0.9, 0.2]], ["A"], [2], {"A": ["y", "x"], "B": [0, 1]}),
    )
    assert np.array_equal(bneditor.from_pgmpy(model)["B"].table, [[0.8, 0.2], [0.1, 0.9]])


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyagrum", None)
    with pytest.raises(ImportError, match="pip install pyagrum"):
        bneditor.to_pyagrum(everything())


def test_networkx_gets_the_graph():
    graph = bneditor.to_networkx(two_chains())
    lags = {(parent, child): lags for parent, child, lags in graph.edges(data="lags")}
    assert lags == {("H", "O"): (0,), ("H", "H"): (1,), ("O", "O"): (1,)}
    assert graph.nodes["O"]["states"] == ("yes", "no")
