"""The lessons and the questions about arcs, on dynamic networks, diagrams, and both at once."""

import pytest

import bneditor as bn
from bneditor.cli import main
from bneditor.drawing.stages.layout import Layouts
from bneditor.model.edits import drop_arc
from bneditor.model.time_edits import drop_temporal_arc
from bneditor.ui.canvas.lenses import LENSES, read
from tests.diagrams import wildcatter
from tests.inference.test_lowering import maintenance


def chain():
    net = bn.add_node(bn.Network(), "Rain", table=[0.3, 0.7], position=(0, 0))
    net = bn.add_node(
        net, "Wet", parents=["Rain"], table=[[0.9, 0.1], [0.2, 0.8]], position=(0, 150)
    )
    net = bn.set_transition(
        bn.add_temporal_arc(net, "Rain", "Rain"), "Rain", [[0.7, 0.3], [0.4, 0.6]]
    )
    return bn.show_step(bn.set_steps(net, 4), 1)


MODELS = [chain, wildcatter, lambda: maintenance(3)]


def test_separation_spans_the_steps():
    net = chain()
    assert not bn.d_separated(net, "Wet [0]", "Wet [2]")
    assert bn.d_separated(net, "Wet [0]", "Wet [2]", "Rain")
    assert bn.d_separated(bn.show_step(bn.set_finding(net, "Rain", "no"), 2), "Wet [0]", "Wet")
    assert bn.markov_blanket(net, "Rain") == {"Rain [0]", "Wet [1]", "Rain [2]"}
    (trail,) = bn.trails(net, "Rain [0]", "Wet")
    assert str(trail) == "Rain [0] → Rain [1] → Wet [1]"


def test_a_table_that_repeats_is_counted_once():
    product = bn.factorise(chain())
    assert (len(product.terms), product.parameters, product.joint_parameters) == (8, 5, 255)


def test_a_decision_forgets_nothing_and_a_choice_cuts_its_arcs():
    net = bn.add_decision(bn.add_node(bn.Network(), "Seen"), "First", sees=["Seen"])
    net = bn.add_decision(net, "Second", sees=["First"])
    assert not bn.d_separated(net, "Seen", "Second", "First")
    assert bn.d_separated(bn.set_finding(net, "First", "yes"), "Seen", "First")


@pytest.mark.parametrize("make", MODELS)
def test_every_lens_speaks_of_the_cards(make):
    model = make()
    for lens in LENSES:
        for names in list(model)[:1], list(model)[-2:]:
            reading = read(lens, model, names)
            for emphasis in filter(None, [reading.emphasis, *(x.emphasis for x in reading.lines)]):
                assert emphasis.nodes and emphasis.nodes.keys() <= model.by_id.keys()


@pytest.mark.parametrize("make", MODELS)
def test_savings_are_of_arcs_that_the_user_can_delete(make):
    model = make()
    savings = bn.arc_savings(model)
    assert savings
    for parent, child, cells, _ in savings:
        name = parent.removesuffix(" (t-1)")
        edited = (
            drop_arc(model, name, child)
            if name == parent
            else drop_temporal_arc(model, name, child, 1)
        )
        assert bn.Engine(edited).cells == cells
    assert bn.order_costs(model)["engine"].cells == bn.Engine(model).cells


def test_an_unrolled_diagram_ends_at_the_beliefs_on_show():
    model = bn.show_step(bn.set_finding(maintenance(3), "Noise", "yes"), 2)
    timeline, beliefs = bn.timeline(model, query="Wear"), bn.Engine(model).query(model.entered)
    assert timeline[-1].title == "The belief in Wear [2]"
    for method in "propagation", "pearl", "elimination":
        assert timeline.belief("Wear", method) == pytest.approx(beliefs["Wear"])


def test_the_slice_before_is_drawn_beside_its_card():
    timeline = bn.timeline(chain())
    boxes = Layouts(timeline.material).of(timeline[0].scene).boxes
    before, now = (boxes[v].centre for v in timeline.variables(["Rain (t-1)", "Rain"]))
    assert before[0] < now[0] and before[1] == pytest.approx(now[1])
    assert "One slice" in timeline.note


@pytest.mark.parametrize("make", MODELS)
def test_the_commands_take_every_kind(make, tmp_path):
    bn.save(make(), path := tmp_path / "model.bif")
    assert main(["compile", str(path)]) == 0
    assert main(["draw", str(path), str(tmp_path / "stage.svg"), "--summary"]) == 0
    assert len(list(tmp_path.glob("stage-*.svg"))) == 8


def test_draw_takes_findings_at_any_step(tmp_path):
    bn.save(chain(), path := tmp_path / "model.bif")
    out, options = tmp_path / "out.svg", ["-e", "Rain [2]=yes", "--at-step", "3"]
    assert main(["draw", str(path), str(out), *options]) == 0
    assert ">70.0%<" in out.read_text()
