import re

import numpy as np
import pandas as pd
import pytest

import bneditor as bn
from bneditor.document.document import Document
from bneditor.editing.instances import carried
from bneditor.model import edits
from bneditor.model.submodels import tied_nodes, without_misfits
from bneditor.ui.session import Session
from tests.formats import showcase

FLOW = [[0.9, 0.1], [0.6, 0.4], [0.5, 0.5], [0.1, 0.9]]
OTHER = [[0.2, 0.8], [0.3, 0.7], [0.4, 0.6], [0.7, 0.3]]


def catchment(sites=4):
    net = bn.add_node(bn.Network(), "In", table=[0.3, 0.7], position=(0, 0))
    net = bn.add_node(net, "Rain", table=[0.2, 0.8], position=(0, 100))
    net = bn.add_node(net, "Out", parents=["In", "Rain"], table=FLOW, position=(200, 0))
    net = bn.add_group(net, "Site 1", list(net))
    return bn.add_instances(net, "Site 1", sites - 1, chain={"In": "Out"})


def by_hand(tables):
    flow = np.array([0.3, 0.7])
    for table in tables:
        flow = np.einsum("i,r,iro", flow, [0.2, 0.8], np.reshape(table, (2, 2, 2)))
    return flow


def belief(net, name):
    return list(bn.Engine(net).query()[name].values())


def test_a_chain_follows_its_template_but_for_an_override():
    net = catchment()
    assert net["Site 3.Out"].parents == ("Site 2.Out", "Site 3.Rain")
    assert net["Site 3.Out"].label == "Site 3 / Out"
    assert len({node.position for node in net.nodes}) == len(net) == 9
    net = bn.set_table(bn.set_table(net, "Site 3.Out", FLOW[::-1]), "Out", OTHER)
    assert [name for name in net if bn.is_overridden(net, name)] == ["Site 3.Out"]
    assert belief(net, "Site 4.Out") == pytest.approx(by_hand([OTHER, OTHER, FLOW[::-1], OTHER]))
    assert bn.loads(bn.dumps(net)) == net
    net = bn.set_table(
        bn.detach_instance(bn.revert_override(net, "Site 3.Out"), "Site 2"), "Out", FLOW
    )
    assert belief(net, "Site 4.Out") == pytest.approx(by_hand([FLOW, OTHER, FLOW, FLOW]))
    assert (
        bn.add_instances(net, "Site 1", chain={"In": "Out"})["Site 5.Out"].parents[0]
        == "Site 4.Out"
    )


def test_nodes_states_and_arcs_follow():
    net = bn.set_finding(bn.set_table(catchment(), "Site 3.Out", OTHER), "Site 2.Out", "no")
    net = bn.add_arc(bn.add_node(net, "Dam", group="Site 1"), "Dam", "Out")
    net = bn.rename_node(bn.rename_state(net, "Out", "no", "dry"), "Out", "Flow")
    assert net["Site 3.Flow"].parents == ("Site 2.Flow", "Site 3.Rain", "Site 3.Dam")
    assert (net["In"].states, net.findings) == (("yes", "dry"), {"Site 2.Flow": "dry"})
    net = bn.remove_nodes(net, ["Dam"])
    assert net["Site 3.Flow"].table.reshape(4, 2).tolist() == OTHER
    assert len(net) == 9
    net = bn.remove_nodes(net, net.members["Site 2"])
    assert net["Site 3.Flow"].parents == ("Site 3.In", "Site 3.Rain")
    net = bn.bind_input(net, "Site 3", "In", "Flow")
    assert (net["Site 3.Flow"].parents, len(net)) == (("Flow", "Site 3.Rain"), 7)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda n: bn.add_state(n, "Site 2.Rain", "hail"), "“Site 2” takes its nodes"),
        (lambda n: bn.remove_nodes(n, ["Site 2.Rain"]), "“Site 2” takes its nodes"),
        (lambda n: bn.add_arc(n, "Tide", "Site 2.Rain"), "“Site 2” takes its nodes"),
        (lambda n: bn.move_to_group(n, ["Tide"], "Site 2"), "“Site 2” takes its nodes"),
        (lambda n: bn.move_to_group(n, ["Site 2.Out"]), "“Site 2” takes its nodes"),
        (lambda n: bn.bind_input(n, "Site 2", "In", "Tide"), "“Tide” .* the input “In”"),
        (lambda n: bn.bind_input(n, "Site 2", "Out", "In"), "“Out” is no input"),
        (lambda n: bn.bind_input(n, "Site 2", "Rain", "Out"), "“Out” can't be two inputs"),
        (lambda n: bn.bind_input(n, "Site 2", "In", "Site 4.Out"), "close a cycle"),
        (lambda n: bn.add_instances(n, "Site 1", within="Site 1"), "“Site 1” can't lie inside"),
        (lambda n: bn.add_instances(n, "Site 1", 10**9), "more than 200,000 nodes"),
    ],
)
def test_refusals(edit, message):
    with pytest.raises(bn.Error, match=message):
        edit(bn.add_node(catchment(), "Tide", ["low", "mid", "high"]))


def test_an_instance_follows_each_field_that_it_has_not_made_its_own():
    net = bn.update_nodes(catchment(2), ["Site 2.Out"], colour="#112233", observing_cost=3)
    fields = {"display": "pie", "role": "symptom", "faults": ("no",), "unmeasured": True}
    net = bn.update_nodes(net, ["Out"], colour="#ffffff", causal_role="outcome", **fields)
    net = bn.rename_state(bn.add_instances(net, "Site 1"), "Out", "no", "dry")
    for own in (net["Site 2.Out"], net["Site 3.Out"]):
        assert {name: getattr(own, name) for name in fields} == fields | {"faults": ("dry",)}
        assert own.causal_role is None
    assert (net["Site 2.Out"].colour, net["Site 3.Out"].colour) == ("#112233", "#ffffff")


def test_arcs_that_a_template_learns_reach_its_instances():
    net = catchment(2)
    proposal = bn.propose_arcs(bn.sample(net, 50, seed=1).select(["In", "Rain", "Out"]))
    net = bn.accept_proposal(proposal, net, [("Rain", "Out"), ("In", "Rain")])
    assert net["Site 2.Out"].parents == ("Site 2.Rain",)
    assert not bn.is_overridden(net, "Site 2.Out")


def test_a_template_holds_any_kind_of_node_and_goes_to_another_file():
    net = bn.add_decision(bn.add_quantity(catchment(2), "Cost", "Normal(5, 1)"), "Act", ["a", "b"])
    net = bn.add_quantity(net, "Twice", "2 * Cost", parents=["Cost"])
    net = bn.add_utility(net, "Gain", ["Act"], [1, 2])
    net = bn.move_to_group(net, ["Cost", "Twice", "Act", "Gain"], "Site 1")
    net = bn.add_temporal_arc(net, "Rain", "Rain")
    net = bn.paste_nodes(bn.Network(), bn.copy_nodes(net, list(net))).network
    net = bn.set_formula(net, "Twice", "3 * Cost")
    assert net["Site 2.Twice"].parents == ("Site 2.Cost",)
    assert net["Site 2.Twice"].cpd.rule.text.startswith("3 * ")
    assert net["Site 2.Rain"].earlier_parents == (("Site 2.Rain", 1),)
    assert (net.decisions, net.utilities) == (("Act", "Site 2.Act"), ("Gain", "Site 2.Gain"))
    assert not any(bn.is_overridden(net, name) for name in net)
    assert bn.loads(bn.dumps(net)) == net


def test_an_instance_that_another_program_changed_is_detached():
    opened = bn.loads(bn.dumps(edits.add_arc(catchment(), "Rain", "Site 2.Rain")))
    assert [group.path for group in opened.groups if group.template] == ["Site 3", "Site 4"]
    assert "“Site 2” no longer fits" in opened.source.notices[0]


@pytest.mark.parametrize("seed", range(6))
def test_random_nestings_equal_the_flat_chain(seed):
    rng = np.random.default_rng(seed)
    net, last, length = catchment(2), "Site 2.Out", 2
    for level in "AB"[: rng.integers(1, 3)]:
        count = int(rng.integers(1, 3))
        net = bn.make_template(bn.add_group(net, f"{level} 1", list(net)), f"{level} 1", ["In"])
        net = bn.add_instances(net, f"{level} 1", count, chain={"In": last})
        last, length = f"{level} {count + 1}.{last}", length * (count + 1)
    table = rng.dirichlet([0.3, 0.3], 4)
    before, net = net, bn.set_table(net, "Out", table)
    assert belief(net, last) == pytest.approx(by_hand([table] * length))
    assert carried(before, net) == net
    assert sorted(map(len, tied_nodes(net))) == [length, length]
    net = bn.rename_node(
        bn.add_node(net, "Fish", parents=["Out"], group=net["Out"].group), "Out", "O"
    )
    assert len(net) == 1 + 3 * length
    net = bn.rename_group(net, net["O"].group.removesuffix(" / Site 1"), "First")
    assert without_misfits(net, []) is net
    assert bn.loads(bn.dumps(net)) == net
    assert len(bn.remove_nodes(net, ["Fish"])) == 1 + 2 * length


def test_learning_pools_the_instances_but_for_an_override():
    net = bn.set_table(catchment(), "Site 4.Rain", [0.5, 0.5])
    wet = {"Rain": 1, "Site 2.Rain": 4, "Site 4.Rain": 9}
    cases = pd.DataFrame({name: ["yes"] * n + ["no"] * (10 - n) for name, n in wet.items()})
    fitted = bn.fit(net, cases, prior=0).network
    shares = [fitted[f"{site}Rain"].table[0] for site in ("", "Site 2.", "Site 3.", "Site 4.")]
    assert shares == pytest.approx([0.25, 0.25, 0.25, 0.9])
    assert [name for name in net if bn.is_overridden(fitted, name)] == ["Site 4.Rain"]
    cases.loc[9, "Rain"] = None
    assert bn.fit(net, cases, prior=0).network["Rain"].table[0] == pytest.approx(5 / 19, abs=1e-3)


def test_learning_pools_regressions():
    net = bn.add_quantity(bn.Network(), "X", "Normal(0, 1)")
    net = bn.add_quantity(net, "Y", "Normal(X, 1)", parents=["X"])
    net = bn.add_instances(bn.add_group(net, "Plot 1", ["X", "Y"]), "Plot 1")
    rng = np.random.default_rng(0)
    x = rng.normal([[0], [5]], 1, (2, 50))
    y = x * [[1], [2]] + rng.normal(size=x.shape)
    cases = pd.DataFrame({"X": x[0], "Y": y[0], "Plot 2.X": x[1], "Plot 2.Y": y[1]})
    fitted = bn.fit(net, cases).network
    slope = re.search(r"([\d.]+)\*X", fitted["Y"].cpd.rule.text)[1]
    assert float(slope) == pytest.approx(np.polyfit(x.ravel(), y.ravel(), 1)[0], abs=0.01)
    assert not bn.is_overridden(fitted, "Plot 2.Y")


def test_a_chain_comes_apart_when_its_output_goes():
    net = bn.add_node(catchment(), "Fish", parents=["In"], table=FLOW[:2], group="Site 1")
    net = bn.remove_nodes(bn.set_table(net, "Site 3.Fish", OTHER[:2]), ["Out"])
    assert net["Site 3.Fish"].parents == ("Site 3.In",)
    assert net["Site 3.Fish"].table.tolist() == OTHER[:2]
    assert without_misfits(net, []) is net


def test_an_instance_without_sequences_learns_from_the_others():
    net = bn.add_temporal_arc(catchment(3), "Rain", "Rain")
    cases = pd.DataFrame({"Rain": ["yes"] * 5, "Site 2.Rain": ["yes", "no", "no", "no", "no"]})
    fitted = bn.fit(net, cases, prior=0).network
    assert fitted["Site 3.Rain"].later[0].rows.values.tolist() == [[0.8, 0.2], [0, 1]]


def test_the_window_edits_all_instances_in_one_undo_step(qapp):
    session = Session()
    session.open(Document(catchment()))
    assert session.edit("Edit", lambda net: edits.set_table(net, "Out", OTHER))
    assert session.network["Site 4.Out"].table.reshape(4, 2).tolist() == OTHER
    assert not session.edit("Edit", lambda net: edits.add_arc(net, "Rain", "Site 2.Rain"))
    session.undo()
    assert session.network == catchment()
    session.close()


def test_an_override_goes_when_its_original_becomes_another_kind():
    changed = bn.set_kind(showcase.river(), "Spill", "decision")
    assert not bn.is_overridden(changed, "Reach 3.Spill")
    assert bn.loads(bn.dumps(changed)) == changed
