"""Every number of exact inference follows from those on show."""

import math
import re
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings

import bneditor
from bneditor.drawing.colours import LIGHT
from bneditor.drawing.shapes import Box
from bneditor.drawing.stages.tables import PackedTables
from bneditor.job import Job
from bneditor.teaching.notation import plain_text
from bneditor.teaching.steps import Cell
from bneditor.teaching.tables import MOST_ROWS, arithmetic_text
from tests.inference.enumeration import joint_weights
from tests.teaching.test_timeline_properties import METHODS, timelines


def results(step):
    return [Cell(at, *cell) for at, table in enumerate(step.tables) for cell in table.sources]


def check(step):
    """Redo the sums as a student would, from the line that pointing shows."""
    for cell in results(step):
        line = arithmetic_text(step.tables, cell)
        if line == "0 / 0 is taken as 0":
            assert step.tables[cell.table].rows[cell.row][cell.column] == "0"
            continue
        shown, sign, working = re.split(" ([=≈]) ", line)
        top, _, bottom = working.partition(" / ")
        value = sum(math.prod(map(float, term.split(" × "))) for term in top.split(" + "))
        close = pytest.approx(float(shown), rel=1e-12 if sign == "=" else 3e-4, abs=0)
        assert value / float(bottom or 1) == close, step.title
    assert all(len(table.rows) <= MOST_ROWS for table in step.tables), step.title
    assert step.warning or ". " not in step.sentence


@settings(max_examples=25)
@given(timelines())
def test_each_cell_is_what_its_sources_give_and_the_beliefs_are_right(timeline):
    network = timeline.network
    joint = joint_weights(network, network.findings, network.interventions)
    for step in (timeline[number] for method in METHODS for number in timeline.spans[method]):
        check(step)
        assert step.formula or not results(step) or step.warning
        if step.title.startswith("The belief in") or step.title == "Mix the cases":
            table = step.tables[-1]
            expected = np.einsum(joint, range(len(network)), [network.index[table.headings[0]]])
            states = network[table.headings[0]].states
            for row in table.rows:
                belief = expected[states.index(row[0])] / joint.sum()
                assert float(row[-1]) == pytest.approx(belief, rel=1e-4)
        if step.title in ("The root has it all", "The probability of the evidence"):
            assert float(step.tables[-1].rows[0][-1]) == pytest.approx(joint.sum(), rel=1e-4)


@settings(max_examples=25)
@given(timelines())
def test_a_skipped_message_is_all_ones(timeline):
    choices = vars(timeline.choices) | {"scheme": "shafer-shenoy"}
    messages = bneditor.timeline(timeline.network, **choices).propagation.messages
    for number, pair in enumerate(messages.schedule):
        if pair in messages.idle:
            assert np.allclose(messages.message(number, Job()).probabilities, 1)


@pytest.mark.parametrize(("name", "scheme"), [("alarm", "hugin"), ("hepar2", "shafer-shenoy")])
def test_large_tables_show_a_part_that_can_be_checked(shared, name, scheme):
    network = bneditor.load(shared / f"networks/{name}.bif.gz")
    network = bneditor.set_finding(network, network.nodes[-1].name, network.nodes[-1].states[0])
    timeline = bneditor.timeline(network, scheme=scheme)
    steps = [timeline[number] for number in timeline.spans["propagation"][1:-1]]
    assert any(table.note for step in steps for table in step.tables)
    for step in steps:
        assert results(step)
        check(step)


def test_the_formulas_are_the_textbooks():
    asia = bneditor.set_finding(bneditor.retract(bneditor.example("asia")), "asia", "yes")
    for scheme, formula in (
        ("hugin", "φ_S^* = Σ_{asia} φ_{C},\N{EM SPACE}φ_{C}^* = φ_{C} · (φ_S^*) / (φ_S)"),
        ("shafer-shenoy", "δ_{C→C} = Σ_{asia} φ_{C}"),
    ):
        step = next(s for s in bneditor.timeline(asia, scheme=scheme) if "out asia" in s.sentence)
        assert re.sub(r"\d", "", plain_text(step.formula)) == formula
    with pytest.raises(bneditor.ModelError, match="hugin, shafer-shenoy"):
        bneditor.timeline(asia, scheme="lazy")


def test_sender_and_receiver_keep_their_corners_and_no_cells_overlap():
    timeline = bneditor.timeline(bneditor.set_finding(bneditor.example("asia"), "dysp", "yes"))
    room = Box(0, 0, 577, 395)
    for step in (each for each in timeline if each.title.startswith(("Collect", "Distribute"))):
        cells = PackedTables(step.tables, room, LIGHT, 1.25).cells
        sender, separator, receiver = (
            Box.union(box for cell, box in cells.items() if cell.table == at) for at in range(3)
        )
        assert (sender.x, receiver.right) == pytest.approx((0, room.width), abs=0.01)
        assert separator.bottom == pytest.approx(room.height, abs=0.01)
        assert not any(a.overlaps(b) for a, b in combinations([sender, separator, receiver], 2))
