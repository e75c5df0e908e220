"""Sources stay with what they were cited for."""

from itertools import product

import pytest
from frozendict import frozendict
from hypothesis import given, settings
from hypothesis import strategies as st

import bneditor as bn
from bneditor.model.sources import Subject, row_sources


def cited():
    net = bn.add_node(bn.add_node(bn.Network(), "A", ["a", "b", "c"]), "B", ["x", "y"])
    net = bn.add_node(net, "D", table=[0.5, 0.5])
    rows = [[n / 10, 1 - n / 10] for n in range(1, 7)]
    net = bn.add_node(net, "C", ["on", "off"], ["A", "B"], rows)
    net = bn.set_source(net, "C", "Row", given={"A": "b", "B": "y"})
    net = bn.set_source(net, "C", "State", state="on")
    return bn.set_source(net, "C", "Arc", parent="A")


def rows(node):
    states = product(*(each.states for each in node.cpd.family[:-1]))
    found = {s: row_sources(node.sources, node.cpd, row) for row, s in enumerate(states)}
    return {key: texts for key, texts in found.items() if texts}


EDITS = [
    lambda n, c, a: bn.rename_node(n, a.name, a.name + "'"),
    lambda n, c, a: bn.rename_node(n, c.name, c.name + "'"),
    lambda n, c, a: bn.rename_state(n, a.name, a.states[1], a.states[1] + "'"),
    lambda n, c, a: bn.rename_state(n, c.name, c.states[0], c.states[0] + "'"),
    lambda n, c, a: bn.reorder_states(n, a.name, [*a.states[1:], a.states[0]]),
    lambda n, c, a: bn.reorder_states(n, c.name, c.states[::-1]),
    lambda n, c, a: bn.reorder_parents(n, c.name, c.parents[::-1]),
    lambda n, c, a: n if "D" in c.parents else bn.add_arc(n, "D", c.name),
    lambda n, c, a: bn.loads(bn.dumps(n)),
]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(EDITS), max_size=7))
def test_a_source_stays_with_its_numbers(edits):
    net = cited()
    for edit in edits:
        net = edit(net, net.nodes[3], net.nodes[0])
    node = net.nodes[3]
    (state,) = (each.state for each in node.sources if each.state)
    assert state.startswith("on")
    assert node.sources[Subject(parent=net.nodes[0].name)] == "Arc"
    for row, value in enumerate(node.table[..., node.states.index(state)].flat):
        assert row_sources(node.sources, node.cpd, row) == ["Row"] * bool(value == 0.4)


def test_rows_that_merge_keep_both_sources_and_what_is_removed_loses_its_own():
    net = bn.set_source(cited(), "C", "Other", given={"A": "c", "B": "y"})
    merged = bn.merge_states(net, "A", ["b", "c"], "bc")
    assert rows(merged["C"]) == {("bc", "y"): ["Row; Other"]}
    assert rows(bn.remove_state(net, "A", "b")["C"]) == {("c", "y"): ["Other"]}
    again = bn.add_arc(bn.remove_arc(net, "A", "C"), "A", "C")["C"]
    assert list(again.sources.values()) == ["Row; Other", "State"]


def test_one_copy_of_a_row_can_be_given_another_source():
    net = bn.add_arc(cited(), "D", "C")
    net = bn.set_source(net, "C", "New", given={"A": "b", "B": "y", "D": "no"})
    assert rows(net["C"]) == {("b", "y", "yes"): ["Row"], ("b", "y", "no"): ["New"]}
    assert rows(bn.set_source(net, "C", "", given={"A": "b"})["C"]) == {}


def test_sources_follow_a_reversal_a_paste_and_another_programs_renaming():
    net = bn.set_table(bn.set_table(cited(), "A", [0.2, 0.3, 0.5]), "B", [0.5, 0.5])
    assert bn.reverse_arc(net, "A", "C")["A"].sources == {Subject(parent="C"): "Arc"}
    copy = bn.paste_nodes(net, bn.copy_nodes(net, ["A", "C"])).network["C 2"]
    assert (rows(copy), copy.sources[Subject(parent="A 2")]) == ({("b", "y"): ["Row"]}, "Arc")
    text = bn.dumps(net)
    for old in ("variable A ", "( A )", "| A,"):
        assert old in text
        text = text.replace(old, old.replace("A", "Z"))
    node = bn.loads(text)["C"]
    assert (rows(node), node.sources[Subject(parent="Z")]) == ({("b", "y"): ["Row"]}, "Arc")


def test_a_later_steps_rows_have_their_own_sources():
    net = bn.add_temporal_arc(bn.add_node(bn.Network(), "Rain"), "Rain", "Rain")
    net = bn.set_source(net, "Rain", "Met Office", given={"Rain (t-1)": "no"}, step=1)
    net = bn.rename_state(bn.rename_node(net, "Rain", "Wet"), "Wet", "no", "dry")
    node = bn.loads(bn.dumps(net))["Wet"]
    assert node.cited == {Subject(given=frozendict({"Wet (t-1)": "dry"}), step=1): "Met Office"}


@pytest.mark.parametrize(
    "what", [{"state": "z"}, {"parent": "D"}, {"given": {"A": "z"}}, {"state": "on", "parent": "A"}]
)
def test_a_source_for_nothing_is_refused(what):
    with pytest.raises(bn.ModelError):
        bn.set_source(cited(), "C", "Text", **what)


def test_sources_follow_a_new_lag_and_unrolling():
    net = bn.add_temporal_arc(bn.add_node(bn.Network(), "R"), "R", "R")
    net = bn.set_source(net, "R", "Row", given={"R (t-1)": "no"}, step=1)
    net = bn.set_source(bn.set_source(net, "R", "Arc", parent="R (t-1)"), "R", "All")
    flat = bn.unroll(bn.set_lag(net, "R", "R", 1, 2), 4)
    assert flat["R [1]"].sources == {Subject(): "All"}
    assert flat["R [3]"].sources == {
        Subject(): "All",
        Subject(parent="R [1]"): "Arc",
        Subject(given=frozendict({"R [1]": "no"})): "Row",
    }


def test_a_merge_keeps_sources_with_their_rows_and_an_absorbed_parent_leaves_none():
    net = bn.set_table(bn.set_table(cited(), "A", [0.2, 0.3, 0.5]), "B", [0.5, 0.5])
    merged = bn.merge_nodes(bn.update_nodes(net, ["D"], unmeasured=True), ["A", "D"], "M")
    assert rows(merged["C"]) == {("y", "b & yes"): ["Row"], ("y", "b & no"): ["Row"]}
    assert merged["C"].sources[Subject(parent="M")] == "Arc"
    assert merged["M"].unmeasured
    assert list(bn.absorb_node(net, "A")["C"].sources.values()) == ["Row", "State"]
