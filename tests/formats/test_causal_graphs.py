"""DAGitty's text and bnlearn's model strings."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bneditor as bn


def test_dagitty_has_chains_groups_marks_and_two_headed_arcs():
    net = bn.loads(
        'dag study {\nbb="0,0,1,1"\n"CO2-level" [latent,pos="0,0"]; x.1 [exposure,pos="1,0"]\n'
        'y [o, adjusted pos="1,1"] x.1<-"CO2-level"->{y z} x.1->y [beta=-0.2] z <-> y }'
    )
    arcs = {("CO2-level", "x.1"), ("CO2-level", "y"), ("CO2-level", "z"), ("x.1", "y")}
    assert set(net.arcs()) == arcs | {("U_y_z", "y"), ("U_y_z", "z")}
    assert [name for name in net if net[name].unmeasured] == ["CO2-level", "U_y_z"]
    assert "Each arc with two heads became an unmeasured common cause." in net.source.notices
    (left, top), (right, _), (_, bottom) = (net[n].position for n in ("CO2-level", "x.1", "y"))
    assert right > left + 150 and bottom > top + 80
    for format in ("bif", "xdsl", "dagitty"):
        again = bn.loads(bn.dumps(net, format))
        assert all(again[name].unmeasured == net[name].unmeasured for name in net)
    assert (again["x.1"].causal_role, again["y"].causal_role) == ("exposure", "outcome")


@pytest.mark.parametrize("name", ["dagitty_pretty.txt", "dagitty_fitted.txt"])
def test_real_dagitty_files_open_with_every_arc(shared, name):
    text = (path := shared / "files" / "dagitty" / name).read_text()
    assert len([*bn.load(path).arcs()]) == text.count(" -> ") + 2 * text.count(" <-> ")


def test_an_outcome_may_have_more_parents_than_a_table_could():
    net = bn.loads("dag { {" + " ".join(f"p{n}" for n in range(60)) + "} -> {x y} x -> y }")
    assert len(net["y"].parents) == 61 and net["y"].cpd.is_blank


def test_a_model_string_may_be_as_r_prints_it():
    for text in ("[A][C|A:B][B]", '[1] "[A][C|A:B][B]"\n', "   [A][C|A:B]\n   [B]\n"):
        assert list(bn.loads(text).arcs()) == [("A", "C"), ("B", "C")]
    assert bn.dumps(bn.loads(text), "modelstring") == "[A][B][C|A:B]\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pdag { a -- b }", "no arc with a direction"),
        ("dag { a -> ", "end of the file"),
        ("dag { a -> a }", "to itself"),
        ("dag { a } b", "goes on"),
        ('dag { a [pos="x"] }', "two numbers"),
        ("dag " + "{" * 5000, "nest deeper"),
        ("[A][B|C]", "No variable is named “C”"),
        ("[A][A]", "twice"),
        ("[A][B|A", "model string"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(bn.FileError, match=cause):
        bn.loads(text)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(
        st.text('a1 é"\\-[]|:{#', min_size=1, max_size=4).map(str.strip).filter(bool),
        min_size=1,
        max_size=4,
        unique=True,
    )
)
def test_any_names_keep_the_graph(names):
    net = bn.Network()
    for index, name in enumerate(names):
        net = bn.add_node(net, name, parents=names[:index])
    for format in ("dagitty", "modelstring"):
        again = bn.loads(bn.dumps(net, format))
        assert [len(node.parents) for node in again.nodes] == list(range(len(names)))
