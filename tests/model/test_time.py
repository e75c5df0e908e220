import pickle
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bneditor as bn
from bneditor.editing.typed_findings import paste_findings, read_finding
from tests.formats.showcase import cohort
from tests.processes import hidden_chain, random_process, two_chains

GOLDEN = Path(__file__).parents[1] / "formats" / "version-1-time.bif"


def beliefs(net, name, steps=5):
    return bn.TimeEngine(net).query(steps=steps).smoothed(name)


def everything():
    net = bn.add_temporal_arc(two_chains(), "O", "H", 2)
    net = bn.edit_at_step(net, "O", 1, lambda view: bn.set_formula(view, "O", "[O (t-1)]"))
    net = bn.set_sequence(net, {"O": ["yes", None, (0.8, 0.3)], "H": {4: "no"}}, 6)
    return bn.show_step(bn.save_scenario(net, "Seen"), 2)


def test_a_new_arc_moves_no_belief_and_its_removal_restores_the_tables():
    net = two_chains()
    grown = bn.add_temporal_arc(net, "O", "H", 3)
    assert [each.lag for each in grown["H"].cpds] == [0, 1, 3]
    assert beliefs(grown, "O") == pytest.approx(beliefs(net, "O"))
    assert bn.remove_arc(grown, "O", "H", lag=3) == net


def test_a_plain_arc_reaches_every_table():
    net = bn.add_arc(bn.add_node(two_chains(), "X", table=[0.25, 0.75]), "X", "H")
    assert [each.shape for each in net["H"].cpds] == [(2, 2), (2, 2, 2)]
    rows = [[1, 0], [0, 1], [0.5, 0.5], [0.5, 0.5]]
    net = bn.set_transition(net, "H", rows)
    assert bn.remove_nodes(net, ["X"])["H"].later[0].rows.values[0] == pytest.approx([0.25, 0.75])
    assert bn.remove_arc(net, "X", "H", keep="yes")["H"].later[0].rows.values[0].tolist() == [1, 0]


def test_tables_rules_and_findings_follow_names_and_states():
    net = bn.reorder_states(bn.rename_node(everything(), "O", "Seen"), "Seen", ["no", "yes"])
    assert net["Seen"].later[0].rule.text == "[Seen (t-1)]"
    assert beliefs(net, "Seen")[:, ::-1] == pytest.approx(beliefs(everything(), "O"))
    for holder in (net, net.scenarios[0]):
        assert bn.findings_over_time(holder)["Seen"] == ("yes", None, (0.3, 0.8))
    assert "Seen" not in bn.findings_over_time(bn.remove_nodes(net, ["Seen"]))


def test_another_lag_keeps_the_numbers():
    net = bn.set_lag(hidden_chain(), "Rain", "Rain", 1, 3)
    assert net.temporal_arcs == (("Rain", "Rain", 3),)
    assert bn.set_lag(net, "Rain", "Rain", 3, 1) == hidden_chain()


def test_plain_findings_are_those_of_the_step_on_show():
    net = bn.set_finding(
        bn.show_step(bn.set_finding(hidden_chain(), "Rain", "no"), 2), "Rain", "yes"
    )
    assert bn.findings_over_time(net) == {"Rain": ("no", None, "yes")}
    assert bn.findings_over_time(bn.retract(net, ["Rain"])) == {"Rain": ("no",)}
    assert bn.findings_over_time(bn.set_steps(net, 2)) == {"Rain": ("no",)}
    assert bn.retract(net).entered.is_empty
    assert not bn.findings_over_time(bn.intervene(net, "Rain", "no"))


def test_copies_keep_their_loops_and_their_earlier_parents():
    net = everything()
    pasted = bn.paste_nodes(net, bn.copy_nodes(net, ["H"])).network
    assert pasted["H 2"].earlier_parents == (("H 2", 1), ("O", 2))
    assert np.array_equal(pasted["H 2"].later[1].rows.values, net["H"].later[1].rows.values)
    alone = bn.paste_nodes(bn.Network(), bn.copy_nodes(net, ["H"]))
    assert (alone.network.temporal_arcs, alone.lost_parents) == ((("H", "H", 1),), ("O",))


def test_the_checker_names_the_table_and_repairs_it():
    net = bn.set_transition(hidden_chain(), "Rain", [[0.7, 0.3], [1, 3]])
    (problem,) = bn.check(net)
    assert problem.message.startswith("Steps 1 and later: The row of “Rain” for Rain (t-1) = no")
    mended = problem.repair.apply(net)
    assert mended["Rain"].later[0].rows.values[1].tolist() == [0.25, 0.75]
    assert bn.check(bn.set_table(mended, "Rain", [1, 0])) == []
    (idle,) = bn.check(grown := bn.add_temporal_arc(mended, "Umbrella", "Rain", 2))
    assert idle.repair.apply(grown) == mended


def test_saves_whole():
    assert bn.load(GOLDEN) == everything() == pickle.loads(pickle.dumps(everything()))
    assert bn.loads(bn.dumps(everything())) == everything()


def test_other_programs_see_the_first_slices(tmp_path):
    gum = pytest.importorskip("pyagrum")
    bn.save(two_chains(), tmp_path / "two.bif")
    peer = gum.LazyPropagation(gum.loadBN(str(tmp_path / "two.bif")))
    peer.setEvidence({"O": "yes"})
    assert peer.posterior("O_1")[0] == pytest.approx(0.742419, abs=1e-6)


def test_slices_that_no_longer_repeat_open_as_a_plain_network():
    before, _, after = bn.dumps(hidden_chain()).rpartition("0.9, 0.1")
    net = bn.loads(f"{before}0.6, 0.4{after}")
    assert not net.is_dynamic
    assert net["Umbrella [1]"].table[0].tolist() == [0.6, 0.4]
    assert "no longer repeat" in net.source.notices[0]


def test_versions_differ_in_later_tables_and_arcs():
    new = bn.add_temporal_arc(hidden_chain(0.9), "Umbrella", "Umbrella", 2)
    told = [each.sentence for each in bn.compare_versions(hidden_chain(), new).differences]
    assert told[0] == "The arc Umbrella (t-2) → Umbrella was added."
    assert "from 0.7 to 0.9" in told[1]


@pytest.mark.parametrize(
    "ask",
    [
        lambda net: bn.merge_nodes(net, ["Rain", "Umbrella"]),
        lambda net: bn.reverse_arc(net, "Rain", "Umbrella"),
        lambda net: bn.absorb_node(net, "Rain"),
    ],
)
def test_work_about_one_moment_says_so(ask):
    with pytest.raises(bn.ModelError, match="time"):
        ask(hidden_chain())


def test_decisions_and_time_mix_by_every_edit():
    diagram = bn.add_decision(bn.Network(), "Go")
    for mixed in (
        bn.add_decision(hidden_chain(), "Go"),
        bn.set_kind(hidden_chain(), "Rain", "decision"),
        bn.add_temporal_arc(diagram, "Go", "Go"),
        bn.paste_nodes(diagram, bn.dumps(hidden_chain())).network,
    ):
        assert len(bn.solve(mixed).policies) == mixed.steps
        assert bn.loads(bn.dumps(mixed)) == mixed


def test_typed_and_pasted_findings():
    net = hidden_chain()
    typed = [read_finding(net["Rain"].variable, text) for text in (" Y", "?", "0.8 : 0.3")]
    assert typed == ["yes", None, (0.8, 0.3)]
    assert bn.findings_over_time(paste_findings(net, "yes\n\nno\n", 1, 9))["Umbrella"][9:] == (
        "yes",
        None,
        "no",
    )


_NAMES = st.sampled_from("ABC")
_EDITS = st.one_of(
    st.builds(partial, st.just(edit), **options)
    for edit, options in [
        (bn.add_temporal_arc, {"parent": _NAMES, "child": _NAMES, "lag": st.integers(1, 2)}),
        (bn.remove_arc, {"parent": _NAMES, "child": _NAMES, "lag": st.integers(0, 3)}),
        (bn.set_lag, {"parent": _NAMES, "child": _NAMES, "lag": st.just(1), "new_lag": st.just(2)}),
        (bn.add_arc, {"parent": _NAMES, "child": _NAMES}),
        (bn.remove_nodes, {"names": _NAMES}),
        (bn.rename_node, {"name": _NAMES, "new_name": st.sampled_from(["C", "A [1]", "A (t-1)"])}),
        (bn.add_state, {"name": _NAMES, "state": st.just("w")}),
        (bn.merge_states, {"name": _NAMES, "states": st.just(["x", "y"])}),
        (bn.set_finding_at, {"name": _NAMES, "step": st.integers(0, 3), "finding": st.just("x")}),
        (bn.show_step, {"step": st.integers(0, 3)}),
    ]
)


@settings(max_examples=150)
@given(st.integers(0, 99), st.lists(_EDITS, min_size=3, max_size=10))
def test_any_edits_leave_a_network_that_saves_and_unrolls(seed, edits):
    net = bn.set_steps(random_process(seed, zeros=False), 4)
    for edit in edits:
        with suppress(bn.ModelError):
            net = edit(net)
    reopened = bn.loads(bn.dumps(net))
    assert (reopened, reopened.source.notices) == (net, ())
    plain = bn.unroll(net)
    for node in plain.nodes:
        assert all(plain[member.name].variable == member for member in node.cpd.family)


def test_later_rows_are_averaged_over_the_steps_that_they_serve():
    net = bn.set_steps(bn.set_table(hidden_chain(), "Rain", [1, 0]), 4)
    rain = bn.TimeEngine(net).query().smoothed("Rain")
    without = bn.remove_arc(bn.add_temporal_arc(net, "Umbrella", "Rain"), "Rain", "Rain", lag=1)
    assert without["Rain"].later[0].rows.values[0] == pytest.approx(rain[1:].mean(axis=0))


def test_a_utility_takes_no_finding_at_any_step():
    with pytest.raises(bn.ModelError, match="is a utility"):
        bn.set_finding_at(cohort(), "Years", 1, "utility")
    with pytest.raises(bn.ModelError, match="is a utility"):
        bn.set_sequence(cohort(), {"Years": [None, "utility"]})
