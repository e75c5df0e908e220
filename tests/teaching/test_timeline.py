import gzip
import json
from itertools import combinations

import numpy as np
import pytest

import bneditor
from bneditor.editing.node_merge import merge_nodes
from bneditor.formats.examples import example
from bneditor.model.edits import drop_arc
from bneditor.model.rules import NoisyMax
from bneditor.teaching.steps import Stage

METHODS = ("propagation", "pearl", "elimination")


def knowing(network, **findings):
    network = bneditor.retract(network)
    for name, finding in findings.items():
        network = bneditor.set_finding(network, name, finding)
    return network


def steps_of(timeline, stage):
    return [timeline[number] for number in timeline.spans[stage]]


def titled(timeline, title):
    return next(step for step in timeline if step.title == title)


@pytest.fixture
def asia():
    return knowing(example("asia"), asia="yes", dysp="yes")


def test_asia_has_the_figures_of_the_textbook(asia):
    timeline = bneditor.timeline(asia)
    *marriages, _ = steps_of(timeline, Stage.MORAL)
    assert [set(step.title.split()[1::2]) for step in marriages] == [
        {"tub", "lung"},
        {"bronc", "either"},
    ]
    assert timeline.costs()["engine"] == (1, 8, 40)
    assert len(timeline.material.cliques) == 6
    propagation = steps_of(timeline, Stage.PROPAGATION)
    assert sum("→" in step.title for step in propagation) == 9
    assert "10 messages" in propagation[0].sentence
    assert "1 only multiplies by 1" in propagation[0].sentence
    assert "P(evidence) = 0.0045014." in titled(timeline, "The root has it all").sentence
    beliefs = dict(propagation[-1].tables[0].rows)
    assert (beliefs["tub"], beliefs["bronc"]) == ("yes 8.8%, no 91.2%", "yes 81.1%, no 18.9%")


def test_a_message_shows_its_tables_before_and_after(asia):
    timeline = bneditor.timeline(asia, root=["smoke"])
    step = next(step for step in timeline if "sums out asia" in step.sentence)
    sender, separator, receiver = step.tables
    assert [row[-1] for row in sender.rows] == ["0.0005", "0.0095", "0", "0"]
    assert separator.rows == [["yes", "1", "0.0005", "0.0005"], ["no", "1", "0.0095", "0.0095"]]
    assert receiver.rows[0][-2:] == ["1", "0.0005"]
    assert "smoke" in timeline[timeline.spans[Stage.PROPAGATION].start].sentence


def test_eliminating_either_first_costs_more(asia):
    timeline = bneditor.timeline(asia, first=["either"])
    step = titled(timeline, "Eliminate either")
    assert "by hand" in step.sentence
    assert "8 fill-in edges" in step.sentence
    costs = {row[0]: row[1:] for row in step.tables[0].rows}
    assert costs["Engine’s own"] == ["1", "2", "8", "40"]
    assert costs["By hand"] == ["8", "5", "64", "76"]


@pytest.mark.parametrize(
    ("order", "score"),
    [("min-fill", "8"), ("min-degree", "5"), ("min-weight", "64"), ("weighted-min-fill", "32")],
)
def test_the_scores_are_those_of_the_chosen_heuristic(asia, order, score):
    scene = steps_of(bneditor.timeline(asia, order=order), Stage.TRIANGULATED)[0].scene
    assert scene.scores[asia.index["either"]] == score


def test_clashing_findings_are_named_and_give_no_beliefs(asia):
    timeline = bneditor.timeline(knowing(asia, smoke="yes", tub="yes", either="no"))
    steps = steps_of(timeline, Stage.PROPAGATION)
    assert all("tub = yes and either = no clash" in step.warning for step in steps)
    assert sum("here the findings clash" in step.sentence for step in steps) == 1
    assert not steps[-1].tables
    with pytest.raises(bneditor.ImpossibleEvidence):
        timeline.belief("lung")


def test_merging_the_offered_nodes_makes_lung_cancer_singly_connected():
    network = knowing(example("lung-cancer"))
    loop = steps_of(bneditor.timeline(network), Stage.PEARL)[0]
    assert len(loop.merge) == 2
    merged = bneditor.timeline(merge_nodes(network, loop.merge, "B and L"))
    assert steps_of(merged, Stage.PEARL)[0].title == "Pearl’s messages"
    assert next(iter(merged.belief("B and L", "pearl").values())) == pytest.approx(0.0152)


def test_the_cases_weights_are_the_cutsets_beliefs(asia):
    timeline = bneditor.timeline(asia, cutset=["lung"])
    weights = titled(timeline, "Mix the cases").tables[0]
    assert weights.headings[0] == "lung"
    shares = [float(row[1]) / 0.004501375 for row in weights.rows]
    assert shares == pytest.approx(list(timeline.belief("lung").values()), rel=1e-4)


def test_hundreds_of_opposed_findings_do_not_underflow():
    network = bneditor.add_node(bneditor.Network(), "A", table=[0.5, 0.5])
    for parent, child in "AB", "BC":
        network = bneditor.add_node(network, child, parents=[parent], table=np.eye(2))
    for parent, state in ("A", "yes"), ("C", "no"):
        for number in range(400):
            name, table = f"{parent}{number}", [[0.9, 0.1], [0.1, 0.9]]
            network = bneditor.add_node(network, name, parents=[parent], table=table)
            network = bneditor.set_finding(network, name, state)
    timeline = bneditor.timeline(network)
    for method in METHODS:
        assert timeline.belief("B", method)["yes"] == pytest.approx(0.5)
    assert "e-419" in timeline[timeline.summary("elimination")].sentence


def test_a_noisy_or_with_forty_parents_is_worked_through_its_chain():
    network = bneditor.Network()
    for number in range(40):
        network = bneditor.add_node(network, f"cause {number}", table=[0.1, 0.9])
    rule = NoisyMax((((0.5, 0.5), (0.0, 1.0)),) * 40, (0.0, 1.0), (0, 1))
    timeline = bneditor.timeline(bneditor.add_node(network, "effect", parents=network, table=rule))
    assert "hidden variables" in timeline[0].sentence
    for method in METHODS:
        assert timeline.belief("effect", method)["no"] == pytest.approx(0.95**40)
    assert timeline[timeline.spans[Stage.TREE][-1]].title == "Where the cost lies"


def test_a_table_with_an_error_withholds_the_numbers(asia):
    timeline = bneditor.timeline(bneditor.set_table(asia, "smoke", [0.5, 0.9]))
    for method in METHODS:
        for step in steps_of(timeline, method):
            assert "errors in smoke" in step.warning
            assert all(table.title == "Factors" for table in step.tables)
        with pytest.raises(bneditor.ModelError, match="smoke"):
            timeline.belief("lung", method)


@pytest.mark.parametrize("parents", [("A", "A"), ("B", "A")])
def test_a_cycle_from_a_file_can_be_stepped_through_without_numbers(parents, tmp_path):
    text = "network N {}" + "".join(
        f"variable {name} {{ type discrete [2] {{y, n}}; }}"
        f"probability ({name} | {parent}) {{ (y) 0.5, 0.5; (n) 0.5, 0.5; }}"
        for name, parent in zip("AB", parents, strict=True)
    )
    (tmp_path / "cycle.bif").write_text(text)
    timeline = bneditor.timeline(bneditor.load(tmp_path / "cycle.bif"))
    assert all(step.warning for step in timeline if step.stage in METHODS)
    assert bneditor.save_slides(timeline, tmp_path / "stage.svg", [0, 1])


def test_tables_past_the_limit_are_refused_but_the_steps_remain():
    network = bneditor.Network()
    for name in "ABCDEF":
        network = bneditor.add_node(network, name, [str(state) for state in range(100)])
    for pair in combinations("ABCDEF", 2):
        network = bneditor.add_node(network, "".join(pair), parents=pair)
    timeline = bneditor.timeline(network)
    steps = steps_of(timeline, Stage.PROPAGATION)
    assert all("The limits are" in step.warning and not step.tables for step in steps)
    assert steps_of(timeline, Stage.PEARL)[-1].title == "Too many cases"


def test_a_large_table_is_summarised():
    weights = np.arange(100) / 4950
    network = bneditor.add_node(bneditor.Network(), "A", map(str, range(100)), table=weights)
    *_, total, table = titled(bneditor.timeline(network), "The belief in A").tables
    assert [row[:2] for row in table.rows[-2:]] == [["99", "0.02"], ["(Σ 96 more)", "0.92121"]]
    assert (table.note, total.rows) == ("4 of 100 entries.", [["1"]])


def test_the_best_arc_to_remove_saves_what_is_promised(asia):
    best, *others = bneditor.arc_savings(asia)
    assert (best.cells, best.share) == (28, pytest.approx(0.3))
    assert bneditor.Engine(drop_arc(asia, best.parent, best.child)).cells == 28
    assert all(best.cells <= other.cells < 40 for other in others)
    assert {cost.cells for cost in bneditor.order_costs(asia).values()} == {40}


@pytest.mark.parametrize("name", ["alarm", "insurance", "hailfinder"])
def test_real_networks_end_at_the_published_answers(shared, name):
    answer = json.loads(gzip.decompress((shared / f"answers/{name}.json.gz").read_bytes()))[-1]
    network = knowing(bneditor.load(shared / f"networks/{name}.bif.gz"), **answer["evidence"])
    timeline = bneditor.timeline(network)
    for method in METHODS if name == "alarm" else ("propagation", "elimination"):
        for node in list(network)[::5]:
            expected = answer["posteriors"][node]
            found = timeline.belief(node, method)
            found = found if isinstance(expected, dict) else list(found.values())
            assert found == pytest.approx(expected, abs=1e-9)


def test_bad_choices_are_explained(asia):
    with pytest.raises(bneditor.ModelError, match="no node named “nope”"):
        bneditor.timeline(asia, first=["nope"])
    with pytest.raises(bneditor.ModelError, match="min-fill"):
        bneditor.timeline(asia, order="best")
    with pytest.raises(bneditor.ModelError, match="no nodes"):
        bneditor.timeline(bneditor.Network())


def test_the_first_step_is_a_key_to_the_titles():
    (key,) = bneditor.timeline(example("asia")).step(0).tables
    assert ("tub", "Tuberculosis") in key.rows
    assert not bneditor.timeline(example("sprinkler")).step(0).tables
