import numpy as np

import bneditor
from bneditor.document.history import History

START = bneditor.add_node(bneditor.Network(), "A", [f"s{n}" for n in range(1000)])


def moved(x):
    return bneditor.update_nodes(START, ["A"], position=(x, 0.0))


def test_an_edit_after_undo_drops_what_could_be_redone():
    history = History(START)
    history.push("First", moved(1))
    history.undo()
    assert (history.undo_label, history.redo_label) == (None, "First")
    history.push("Second", moved(2))
    history.redo()
    assert (history.network, history.undo_label, history.redo_label) == (moved(2), "Second", None)


def test_steps_of_one_group_are_undone_together():
    history = History(START)
    for x in range(3):
        history.push("Nudge", moved(x), group="nudge")
    history.undo()
    assert history.network is START


def test_the_oldest_steps_go_once_their_tables_pass_the_cap():
    history = History(START, max_bytes=30_000)
    for step in range(10):
        history.push(str(step), bneditor.set_table(START, "A", np.full(1000, step)))
    labels = []
    while history.undo_label:
        labels.append(history.undo_label)
        history.undo()
    assert labels == ["9", "8", "7"]
