import csv
import random
from dataclasses import replace

import pytest

import bneditor
from bneditor.cli import main
from bneditor.model.edits import drop_arc, drop_nodes, rename_node
from bneditor.model.state_edits import rename_state, reorder_states
from bneditor.model.variable import Variable
from bneditor.teaching.marks import mark_networks
from bneditor.teaching.name_matching import matched_nodes, matched_states


@pytest.fixture(scope="module")
def rubric():
    asia = replace(bneditor.retract(bneditor.example("asia")), expectations=(), scenarios=())
    # Lauritzen and Spiegelhalter give 0.8114.
    asia = bneditor.expect_belief(asia, "bronc", "yes", 0.81, 0.812, {"asia": "yes", "dysp": "yes"})
    asia = bneditor.expect_belief(asia, "lung", "yes", 0.09, 0.11, {"smoke": (1, 0)})
    return bneditor.expect_trend(asia, "smoke", "lung")


def marked(network, rubric, folder):
    bneditor.save(replace(network, expectations=()), folder / "one.bif")
    return mark_networks(folder, rubric).students[0]


def retitled(network, title):
    return replace(network, nodes=tuple(replace(n, title=title(n)) for n in network.nodes))


@pytest.mark.parametrize("seed", range(5))
def test_another_spelling_and_order_loses_no_marks(rubric, tmp_path, seed):
    chance, student = random.Random(seed), retitled(rubric, lambda node: "")
    for node in rubric.nodes:
        words = chance.choice([("True", "False"), ("YES", "No"), ("present", "absent")])
        for state, word in zip(("yes", "no"), words, strict=True):
            student = rename_state(student, node.name, state, word)
        student = reorder_states(student, node.name, chance.sample(words, 2))
        name = chance.choice([node.name.upper(), node.label.replace(" ", "_"), node.label + "?"])
        student = rename_node(student, node.name, name)
    one = marked(student, rubric, tmp_path)
    assert (one.mark, one.points, one.guessed) == (100, 11, ())


def test_missing_extra_and_reversed_arcs_are_told_apart(rubric, tmp_path):
    student = drop_arc(drop_arc(rubric, "asia", "tub"), "either", "xray")
    student = bneditor.add_arc(bneditor.add_arc(student, "xray", "either"), "smoke", "dysp")
    one = marked(student, rubric, tmp_path)
    assert (one.missing, one.reversed) == (("asia → tub",), ("either → xray",))
    assert one.extra == ("smoke → dysp",)
    assert [verdict.holds for verdict in one.verdicts] == [False, True, True]
    assert (one.points, one.out_of, one.mark) == (8, 12, 66.7)


def test_a_missing_node_fails_only_what_names_it(rubric, tmp_path):
    one = marked(drop_nodes(rubric, ["asia"]), rubric, tmp_path)
    assert (one.missing_nodes, one.missing) == (("asia",), ("asia → tub",))
    assert [verdict.holds for verdict in one.verdicts] == [False, True, True]


def test_titles_count_before_an_editors_numbered_names(rubric):
    def numbered(names):
        network = rubric
        for number, name in enumerate(names):
            network = rename_node(network, name, f"Node{number}")
        return network

    pairs, _ = matched_nodes(numbered(list(rubric)), numbered(list(rubric)[::-1]))
    assert pairs == {f"Node{number}": f"Node{7 - number}" for number in range(8)}


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("dyspnoea,fine", "Fine,Dyspnea", {"dyspnoea": "Dyspnea", "fine": "Fine"}),
        ("hypertension,x", "hypotension,x", {"x": "x"}),
        ("significant,x", "insignificant,x", {"x": "x"}),
        ("1.5,2-3,-4", "15,23,4", {}),
        ("A+,A-", "a-,a+", {"A+": "a+", "A-": "a-"}),
        ("red,green", "blue,pink", {}),
        ("élevé,Non smoker", "non_smoker,Eleve", {"élevé": "Eleve", "Non smoker": "non_smoker"}),
    ],
)
def test_states_match_only_where_they_mean_the_same(ours, theirs, expected):
    assert matched_states(*(Variable("v", tuple(t.split(","))) for t in (ours, theirs))) == expected


def test_a_folder_is_marked_to_a_csv_with_a_row_for_a_broken_file(rubric, tmp_path, capsys):
    (tmp_path / "Zoë").mkdir()
    bneditor.save(rubric, tmp_path / "answer.bif")
    bneditor.save(rubric, tmp_path / "Zoë" / "asia.bif")
    (tmp_path / "=1+1.bif").write_text("network {")
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    out = tmp_path / "marks.csv"
    command = ["check", str(tmp_path), "--against", str(tmp_path / "answer.bif")]
    assert main([*command, "--csv", str(out)]) == main(command) == 0
    text = out.read_text("utf-8-sig")
    assert capsys.readouterr().out == text
    broken, whole = csv.DictReader(text.splitlines())
    assert (broken["File"], broken["Mark"]) == ("'=1+1.bif", "")
    assert "line 1" in broken["Problem"]
    assert (whole["File"], whole["Mark"], whole["Problem"]) == ("Zoë/asia.bif", "100.0", "")
    assert "Met. It is 81.1%." in whole.values()
