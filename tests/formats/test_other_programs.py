"""Reading the files of Hugin, GeNIe, Netica and the UAI competitions."""

import json
import math
import re
from itertools import combinations
from statistics import NormalDist

import pytest

import bneditor
from bneditor.drawing.annotations import annotation_box
from bneditor.drawing.cards import card_box
from bneditor.drawing.shapes import Box
from bneditor.model.unrolling import unroll
from tests.formats.programs import CLONED, CONTINUOUS, HUGIN, NETICA, UAI, XDSL
from tests.formats.samples import NOISY_MAX
from tests.model.random_networks import assert_close, joint


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def with_nodes(elements, text=XDSL):
    return changed(text, "</nodes>", f"{elements}</nodes>")


def notices(network):
    return " ".join(network.source.notices)


@pytest.fixture(scope="module")
def real_networks(shared):
    found = {}
    for path in sorted(shared.glob("files/*/*")):
        if path.parent.name not in ("data", "dagitty"):
            found[path.name] = bneditor.load(path)
    assert len(found) == 68
    return found


def test_every_real_file_survives_a_save_with_no_cards_or_notes_that_overlap(real_networks):
    for name, network in real_networks.items():
        reopened = bneditor.loads(bneditor.dumps(network))
        assert reopened == network, name
        # Saved from Python as it came, a drawing is still fitted on opening.
        drawn = bneditor.with_positions(reopened)
        notes = [annotation_box(each) for each in drawn.annotations if each.kind == "note"]
        for one, other in combinations([*map(card_box, drawn.nodes), *notes], 2):
            assert not one.overlaps(other), name


def test_submodels_become_groups_that_lie_apart_and_are_written_back(real_networks):
    farm = bneditor.with_positions(real_networks["genie_bunces_farm.xdsl"])
    frames = {
        group.title: Box.union(card_box(farm[name]) for name in farm.members[group.path])
        for group in farm.groups
    }
    touched = {
        title: sum(frame.overlaps(card_box(node)) for node in farm.nodes)
        for title, frame in frames.items()
    }
    assert touched == {"Climate": 1, "Orchard": 25, "Tree": 7, "Tree2": 7, "Tree3": 7}
    assert farm["Drought_3"].label == "Orchard / Tree / Drought"
    assert frames["Tree"].right < frames["Tree2"].x < frames["Tree2"].right < frames["Tree3"].x
    text = bneditor.dumps(farm, "xdsl")
    assert bneditor.loads(text).groups == farm.groups
    bare = bneditor.loads(re.sub("<property .*?</property>", "", text))
    assert (bare.members, text.count("<submodel ")) == (farm.members, 5)


@pytest.mark.parametrize("name", ["hugin_chest_clinic", "unbbayes_asia", "samiam_cancer"])
def test_causes_stand_above_their_effects_whichever_way_y_runs(real_networks, name):
    network = real_networks[f"{name}.net"]
    assert all(network[a].position[1] < network[b].position[1] for a, b in network.arcs())


@pytest.mark.parametrize("name", ["netica_airid.dne", "netica_vehicles.dne"])
def test_saved_findings_give_the_beliefs_that_netica_saved(shared, real_networks, name):
    network, text = real_networks[name], (shared / "files" / "dne" / name).read_text()
    beliefs = bneditor.Engine(network).query(network.findings)
    saved = re.findall(r"^node (\w+) .*?belief = \((.*?)\);", text, re.S | re.M)
    assert len(saved) == len(network)
    for node, numbers in saved:
        assert_close(beliefs.vector(node), json.loads(f"[{numbers}]"), 1e-5)


def test_real_diagrams_have_their_known_worth(real_networks):
    for name, worth in {"agrum_id_oil_wildcatter.xml": 22.5, "genie_umbrella.xdsl": 75.6}.items():
        assert bneditor.solve(real_networks[name]).expected_utility == pytest.approx(worth)


def test_older_files_of_agrum_are_read_in_their_own_order(real_networks):
    assert_close(joint(real_networks["agrum_dog.uai"], ["dog-out"])[0], 0.39583)
    # The comment on the third row of this table says n3=0, n4=1 and n2=0, and on the last all 1.
    network = real_networks["agrum_writer.net"]
    assert network["n5"].table[0, 0, 0, 0] == network["n4"].table[1, 1, 0] == 1
    assert "order of its own" in notices(network)


@pytest.mark.parametrize("text", [HUGIN, NETICA, XDSL, UAI], ids=["net", "dne", "xdsl", "uai"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_content_decides_the_format(tmp_path, text, encoding):
    (tmp_path / "a.bif").write_text(text, encoding, newline="\r\n")
    network = bneditor.load(tmp_path / "a.bif")
    assert network == bneditor.loads(text)
    assert joint(network, [network.nodes[1].name])[0] == pytest.approx(0.41)


def test_a_uai_file_of_pgmpy_is_known_by_its_sums():
    table = "0.4 0.6 0.9 0.05 0.1 0.2 0.6 0.4 0.1 0.95 0.9 0.8"
    network = bneditor.loads(f"BAYES 3 2 2 3 3 1 2 3 2 1 0 1 1 3 0.5 0.3 0.2 12 {table} 2 0.3 0.7")
    assert joint(network, ["0"])[0] == pytest.approx(0.2345)
    assert "as pgmpy writes them" in notices(network)


def test_hugin_details():
    network = bneditor.loads(HUGIN)
    rain, wet = network.nodes
    assert (network.note, rain.title, wet.note) == ("Two\nlines", "It rains; 100%", 'Say "wet"')
    assert (rain.position, wet.position, wet.states) == ((10, 0), (10, 200), ("yes", "no"))
    assert rain.cpd.rows.confidence == 12
    assert_close(wet.cpd.rows.confidence, [5, math.nan])
    assert 'owner = "Ann";' in bneditor.dumps(network, "net")
    assert "settings" in notices(network)


def test_hugin_intervals_and_tables_that_are_not_given():
    states = 'states = ("" ""); subtype = interval; state_values = (-infinity 5 10);'
    network = bneditor.loads(f"net {{}} node A {{ {states} }} potential (A) {{}}")
    assert network["A"].states == ("below 5", "5 to 10")
    assert network["A"].variable.bounds == (-math.inf, 5, 10)
    assert network["A"].cpd.has_untouched_rows
    text = changed(HUGIN, "data = (0.3 0.7);", "model_data = (if (1 == 1, true, false));")
    assert_close(bneditor.loads(text)["Rain"].table, [1, 0])


def test_continuous_nodes_open_as_quantities():
    network = bneditor.loads(CONTINUOUS)
    beliefs = bneditor.Engine(network).query()
    for name, (low, high) in {"X": ((0, 1), (2, 2)), "Y": ((1, 13**0.5), (-3, 5))}.items():
        wanted = 0.25 * NormalDist(*low).cdf(0.7) + 0.75 * NormalDist(*high).cdf(0.7)
        assert beliefs[name].cdf(0.7) == pytest.approx(wanted, abs=1e-9)


def test_temporal_clones_are_the_first_step():
    steps = unroll(bneditor.loads(CLONED), 2)
    assert joint(steps, ["Wet [0]"])[0] == pytest.approx(0.15)
    assert joint(steps, ["Wet [1]"])[0] == pytest.approx(0.25 * 0.9 + 0.75 * 0.2)
    text = changed(CLONED, "(T_Rain) { data = (0.3 0.7)", "(T_Rain | T_Wet) { data = (1 0 0 1)")
    unlike = bneditor.loads(
        changed(text, "T_Wet | T_Rain) { data = ((0.5 0.5)", "T_Wet) { data = (")
    )
    assert (len(unlike), unlike.is_dynamic) == (4, False)
    assert "two slices" in notices(unlike)


def test_netica_details():
    network = bneditor.loads(NETICA)
    rain, _, depth = network.nodes
    assert (network.name, rain.title, rain.note) == (
        "The garden",
        "It rains",
        "One line // and more",
    )
    assert (rain.position, rain.colour) == ((100, 100), "#ffe0c1")
    assert rain.cpd.rows.confidence == 12
    assert network.findings == {"Wet": "no"}
    assert depth.states == ("below 0", "0 to 10", "10 or more")
    assert depth.cpd.rule.outcomes == (2, 0)
    assert [note.text for note in network.annotations] == ["A constant\nK = 5"]


def test_netica_falling_levels_titles_and_marks():
    text = changed(
        NETICA, "(-INFINITY, 0, 10, INFINITY)", '(20, 10, 0, -5); statetitles = (, "mid",)'
    )
    network = bneditor.loads(changed(text, "(0.2,  0.8)", "(@imposs, @imposs)"))
    assert network["Depth"].states == ("10 to 20", "mid", "-5 to 0")
    assert network["Depth"].cpd.rule.outcomes == (0, 2)
    assert network["Wet"].cpd.has_untouched_rows
    assert re.search("impossible rows.*don't rise", notices(network))
    assert bneditor.loads(changed(NETICA, "0.3, 0.7", "@undef, *"))["Rain"].cpd.has_errors


def test_netica_links_with_a_delay():
    network = bneditor.loads(
        changed(NETICA, "parents = (Rain);", "parents = (Rain); delays = (2);")
    )
    assert list(network.temporal_arcs) == [("Rain", "Wet", 2)]
    assert network["Wet"].definition_at(2).rows.values.tolist() == [[0.9, 0.1], [0.2, 0.8]]


def test_genie_details():
    network = bneditor.loads(XDSL)
    rain, wet = network.nodes
    assert (network.name, network.note) == ("The garden", "Two\nlines")
    assert (rain.title, rain.colour, wet.title, wet.colour) == ("It rains", "#ff99cc", "", "")
    assert (rain.role, rain.faults, rain.properties) == ("hypothesis", ("yes",), ('owner = "Ann"',))
    assert [(case.name, case.findings) for case in network.scenarios] == [
        ("Puddles", {"Wet": "yes"})
    ]


def test_genie_noisy_max():
    network = bneditor.load(NOISY_MAX)
    assert network["Flood"].cpd.rule.kind == "noisy-max"
    assert_close(joint(network, ["Flood"]), [0.173152, 0.171348, 0.6555], 1e-6)


def test_genie_sums_of_utilities_become_weights():
    utility = '<utility id="{}"><parents>Wet</parents><utilities>10 0</utilities></utility>'
    inner = '<mau id="M"><parents>U V</parents><weights>2 3</weights></mau>'
    outer = '<mau id="N"><parents>M V</parents><weights>0.5 1</weights></mau>'
    text = with_nodes(utility.format("U") + utility.format("V") + inner + outer)
    assert bneditor.solve(bneditor.loads(text)).expected_utility == pytest.approx(4.1 * 3.5)
    inner_x = '<maux id="M"><parents>U V</parents><expression>{}</expression></maux>'
    for linear in ("2*U+3*V", "U * 2 - (-3e0 * V)", "(4*U + 6*V)/2", "2*(U+V)+V+0"):
        network = bneditor.loads(changed(text, inner, inner_x.format(linear)))
        assert bneditor.solve(network).expected_utility == pytest.approx(4.1 * 3.5)
    for other in ("U*V", "Min(U,V)", "U^2+V", "1/U", "U+V+1"):
        assert bneditor.loads(changed(text, inner, inner_x.format(other)))["M"].is_computed
    for unfit in ("U/0", "U V", "U(V)", "()"):
        network = bneditor.loads(changed(text, inner, inner_x.format(unfit)))
        with pytest.raises(bneditor.ModelError, match=r"“[MN]” has an error"):
            bneditor.solve(network)


@pytest.mark.parametrize(
    "text",
    [
        with_nodes('<equation id="E"/><cpt id="F"><state id="a"/><parents>E</parents></cpt>'),
        HUGIN + 'function E {} node F { states = ("a"); } potential (F | E) {}',
        changed(NETICA, "node K", "node E {}; node F { states = (a); parents = (E); }; node K"),
    ],
    ids=["xdsl", "net", "dne"],
)
def test_nodes_of_other_kinds_are_left_out_only_with_consent(text):
    with pytest.raises(bneditor.NeedsConsent, match="“E”") as caught:
        bneditor.loads(text)
    assert "“F” below them" in caught.value.changes
    network = bneditor.loads(text, accept_changes=True)
    assert {"E", "F"}.isdisjoint(network)
    assert joint(network, ["Wet"])[0] == pytest.approx(0.41)
    assert "“F”" in notices(network)


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        (changed(HUGIN, "0.2 0.8", "0.2 0,8"), 13, 5, "needs 4 numbers, but has 5"),
        (changed(HUGIN, "0.2 0.8", "0.2 O.8"), 14, 18, "“O.8” isn't a number"),
        (changed(HUGIN, "(10 0);", "(10 0)"), 6, 5, "“position” lacks its “;”"),
        (changed(HUGIN, "(10 0);", "(10);"), 6, 5, "two numbers"),
        (changed(HUGIN, "| Rain", "| Snow"), 11, 1, "No variable is named “Snow”"),
        (changed(HUGIN, '"Ann"; }', '"Ann";'), 3, 1, "before “node Rain” is closed"),
        (HUGIN + "}", 17, 1, "closes no block"),
        (HUGIN + "instance I : C (a = b; c = d) {}", 17, 1, "the class “C”, which is neither"),
        ("net {" + "a {" * 40, 1, 99, "nested more than 32"),
        (changed(NETICA, "(10, -3)", "(10, wet)"), 30, 5, "no state for “wet”"),
        (changed(NETICA, "node Depth", "oops\nnode Depth"), 26, 1, "found “oops”"),
        (changed(NETICA, "Wet (Binary)", "Wet (Ternary)"), 18, 1, "No class"),
        (changed(NETICA, "states = (yes, no)", "numstates = 99999999999"), 9, 1, "10,000 states"),
        (changed(XDSL, "0.9 0.1 ", ""), 12, 1, "needs 4 numbers, but has 2"),
        (
            changed(XDSL, "<smile", '<!DOCTYPE smile [<!ENTITY e "x">]><smile'),
            2,
            29,
            "never expanded",
        ),
        (changed(XDSL, "Ann", "&ann;"), 7, 22, "undefined entity"),
        (changed(XDSL, "Ann", "<a>" * 10**6), 7, 106, "nested more than 32"),
        (changed(NOISY_MAX.read_text(), "1 2 0 0", "1 1 0 0"), 12, 5, "each state of each parent"),
        (changed(UAI, "BAYES", "MARKOV"), 1, 1, "Markov network"),
        (changed(UAI, "BAYES\n2", "BAYES\n999999999999"), 2, 1, "from 0 to 200,000"),
        (changed(UAI, "2 0 1", "2 0 7"), 5, 5, "from 0 to 1"),
        (changed(UAI, "2 0 1", "2 1 0"), 6, 1, "child must come last"),
        (changed(UAI, " 0.7", ""), 9, 6, "ends in the table of “0”"),
        ("BAYES 3 9999 9999 9999 1 3 0 1 2", 1, 1, "The limits are"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 32 else "",
)
def test_errors_give_line_column_and_cause(text, line, column, cause):
    with pytest.raises(bneditor.FileError, match=cause) as caught:
        bneditor.loads(text)
    assert (caught.value.line, caught.value.column) == (line, column)
