"""The lessons on sampling, loopy propagation and the trellis."""

import re
from operator import sub

import numpy as np
import pytest

import bneditor as bn
from bneditor.model.scenarios import Scenario, Track
from bneditor.teaching.steps import Arithmetic
from bneditor.teaching.tables import shown_value, worked_out


def found(name, **findings):
    net = bn.example(name)
    for node, finding in findings.items():
        net = bn.set_finding(net, node, finding)
    return net


def umbrella():
    """Russell and Norvig's, with their day 1 as step 0."""
    net = bn.add_node(bn.Network(), "Rain", table=[0.5, 0.5])
    net = bn.add_node(net, "Umbrella", parents=["Rain"], table=[[0.9, 0.1], [0.2, 0.8]])
    net = bn.add_temporal_arc(net, "Rain", "Rain", lag=1)
    return bn.set_transition(net, "Rain", [[0.7, 0.3], [0.3, 0.7]])


def with_umbrellas(*seen):
    net = umbrella()
    track = Track(net["Umbrella"].states[not state] for state in seen)
    net = net.entering(Scenario("", {"Umbrella": track}))
    return bn.timeline(net, lesson="trellis")


def stage(steps, name):
    return [steps[number] for number in steps.spans[name]]


def column(table, index):
    return [float(row[index]) for row in table.rows if row[index]]


@pytest.mark.parametrize(
    ("net", "lesson"),
    [
        (found("asia", asia="yes", dysp="yes"), "sampling"),
        (found("asia", either=(0.9, 0.2), xray="yes"), "sampling"),
        (found("asia", tub="yes", either="no"), "sampling"),
        (bn.intervene(found("asia", dysp="yes"), "bronc", "yes"), "sampling"),
        (found("asia", asia="yes", dysp=(0.9, 0.2)), "loopy"),
        (found("asia", tub="yes", either="no"), "loopy"),
        (bn.intervene(found("asia", dysp="yes"), "bronc", "yes"), "loopy"),
        (found("machine-wear"), "trellis"),
    ],
)
def test_numbers_follow_from_those_on_show(net, lesson):
    for step in bn.timeline(net, lesson=lesson):
        assert not re.search(r"\bnan\b", f"{step.sentence} {' '.join(map(str, step.tables))}")
        for table in step.tables:
            for (row, index), made in table.sources.items():
                if isinstance(made, Arithmetic):
                    worked = worked_out(step.tables, made)
                else:
                    assert table.headings[index] == "Distance"
                    worked = abs(sub(*(shown_value(table.rows[row][c.column]) for c in made)))
                shown = shown_value(table.rows[row][index])
                assert float(worked) == pytest.approx(float(shown), rel=1e-3)
        if drawn := re.match(
            r"The random number (\S+) lies .* totals (\S+) and (\S+),", step.sentence
        ):
            assert float(drawn[2]) <= float(drawn[1]) <= float(drawn[3])
        if fate := re.search(r"so it is (kept|rejected)", step.sentence):
            assert step.tables[0].rows[-1][-1] == str(int(fate[1] == "kept"))


def test_every_sampler_nears_bayes_rule():
    net = bn.add_node(bn.Network(), "A", table=[0.3, 0.7])
    net = bn.add_node(net, "B", parents=["A"], table=[[0.8, 0.2], [0.4, 0.6]])
    steps = bn.timeline(bn.set_finding(net, "B", net["B"].states[0]), lesson="sampling")
    for name, exact in zip(steps.spans, [0.3, *[0.24 / 0.52] * 3], strict=True):
        row = steps[steps.summary(name)].tables[0].rows[0]
        assert float(row[2]) == pytest.approx(exact, abs=0.025)
        assert float(row[3]) == pytest.approx(exact, abs=1e-5)


def test_samplers_say_when_they_fail():
    assert "can’t mix: either" in bn.timeline(found("asia"), lesson="sampling")[-1].sentence
    steps = bn.timeline(found("asia", tub="yes", either="no"), lesson="sampling")
    assert "impossible" in steps[steps.summary("rejection")].sentence


def test_loopy_is_exact_only_without_loops():
    net = bn.example("burglary")
    last = net.nodes[-1]
    steps = bn.timeline(bn.set_finding(net, last.name, last.states[0]), lesson="loopy")
    assert "match" in steps[-1].sentence
    assert "Without loops" in steps[-1].sentence
    assert "round a loop" in bn.timeline(found("asia", dysp="yes"), lesson="loopy")[-1].sentence


def test_loopy_messages_go_the_way_that_their_symbols_say():
    _, *steps = stage(bn.timeline(found("asia", asia="yes"), lesson="loopy"), "factor-graph")
    sent = {step.title: step.tables[-1] for step in steps}
    assert all(t.headings[-1].below == title.replace(" tells ", "→") for title, t in sent.items())
    assert [column(sent[t], -1) for t in ("asia tells f2", "f2 tells tub")] == [
        [1, 0],
        [0.05, 0.95],
    ]


def test_the_umbrella_figures():
    steps = with_umbrellas(True, True)
    forward, (_, back, _) = stage(steps, "filtering"), stage(steps, "smoothing")
    filtered = [column(step.tables[-1], -1)[0] for step in forward[:2]]
    assert filtered == pytest.approx([0.818, 0.883], abs=5e-4)
    assert column(back.tables[-1], 1) == [0.69, 0.41]
    assert column(back.tables[-1], -1) == pytest.approx([0.883, 0.117], abs=5e-4)
    *best, path = stage(with_umbrellas(True, True, False, True, True), "viterbi")
    # The book starts from the filtered belief, and so divides by P(umbrella) = 0.55.
    deltas = np.array([column(step.tables[-1], -1) for step in best]).T / 0.55
    assert deltas[0] == pytest.approx([0.8182, 0.5155, 0.0361, 0.0334, 0.0210], abs=1e-4)
    assert deltas[1] == pytest.approx([0.1818, 0.0491, 0.1237, 0.0173, 0.0024], abs=1e-4)
    assert [row[0] for row in path.tables[0].rows] == ["0 to 1", "2", "3 to 4"]


def test_a_question_hides_the_other_shares_of_its_whole():
    (table,) = stage(with_umbrellas(True, True), "filtering")[0].question.tables
    assert [row[-2:] for row in table.rows] == [["0.45", "?"], ["0.1", "?"], ["0.55", ""]]


def test_a_trellis_says_why_it_has_no_numbers():
    net = bn.set_table(umbrella(), "Umbrella", [[0, 1], [0, 1]])
    net = net.entering(Scenario("", {"Umbrella": Track(net["Umbrella"].states[:1])}))
    steps = bn.timeline(net, lesson="trellis")
    assert {(step.title, bool(step.warning)) for step in steps} == {("No beliefs", True)}


def test_a_joint_trellis_ends_on_the_engines_answers():
    steps = bn.timeline(bn.example("machine-wear"), lesson="trellis")
    for name in "filtering", "smoothing":
        assert "belief in Wear. " in steps[steps.summary(name)].sentence
    assert "the same path" in steps[-1].sentence
    moves = stage(steps, "trellis")
    assert [step.tables[0].title.partition(":")[0] for step in moves] == ["Load", "Wear", "A"]
    load, wear, both = (np.array([column(s.tables[0], n + 1) for n in range(6)]) for s in moves)
    assert "is the product" in moves[-1].sentence and both == pytest.approx(load * wear, rel=1e-4)
    *_, ours, theirs = column(steps[-1].tables[1], 1)
    assert ours == pytest.approx(theirs, rel=1e-4)
