import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

import bneditor as bn
from bneditor.document.document import Document
from bneditor.ui.table.paste_dialog import PasteDialog


def test_enter_goes_down_and_two_states_complement(user):
    user.select("Wet")
    user.type("0,9\n70%\n1/4\n")
    assert user.rows("Wet")[:4] == [[0.9, 0.1], [0.7, 0.3], [0.25, 0.75], [0.5, 0.5]]
    user.session.undo()
    assert user.rows("Wet")[2] == [0.5, 0.5]
    assert user.grid.view.current == (3, 0)


def test_tabs_then_enter_return_to_the_first_column_and_sums_are_live(user):
    user.select("Risk")
    user.type(".7\t.2\t")
    assert [(tile.text, tile.tone) for tile in user.grid.sums.tiles()] == [
        ("1.23", "error"),
        ("1", "muted"),
    ]
    user.type("*\n.1\t.3\t.6\t")
    assert user.rows("Risk") == [[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]]


def test_a_mistake_stays_open_and_escape_drops_it(user):
    user.select("Wet")
    user.type("0.x\n")
    assert user.part.typing.editor.field.isVisible()
    user.press("Esc")
    assert user.grid.view.hasFocus()
    assert user.session.document.history.undo_label is None


def test_half_typed_input_goes_to_its_own_node(user):
    user.select("Wet")
    user.type("0.2")
    user.select("Rain")
    assert (user.rows("Wet")[0], user.rows("Rain")[0]) == ([0.2, 0.8], [0.5, 0.5])
    user.type("0.3")
    QApplication.focusWidget().clearFocus()  # As the window does before it saves.
    assert user.rows("Rain")[0] == [0.3, 0.7]
    user.type("oops")
    user.select("Wet")
    assert "“oops” is not a number" in user.notices[-1]


def test_half_typed_input_never_lands_in_another_table(user):
    user.select("Wet")
    user.type("0.2")
    user.session.edit("", lambda net: bn.reorder_states(net, "Wet", ["no", "yes"]))
    user.select("Rain")
    assert user.rows("Wet")[0] == [0.5, 0.5]
    assert "“0.2”" in user.notices[-1]
    user.type("0.2")
    user.session.open(Document(bn.add_node(bn.Network(), "Other")))
    assert user.rows("Other") == [[0.5, 0.5]]


def test_filter_fill_lock_and_delete(user):
    user.select("Wet")
    user.click_tile(user.grid.parents, "Wind")
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.text() == "Only High").trigger()
    menu.close()
    user.part.activateWindow()
    user.click_tile(user.grid.states, "yes")
    user.qtbot.waitUntil(user.grid.view.hasFocus)
    user.type("0.1")
    user.press("Ctrl+Return")
    assert [row[0] for row in user.rows("Wet")] == [0.5, 0.5, 0.1, 0.5, 0.5, 0.1]
    user.grid.view.go_to(0, 0)
    for keys in ("Ctrl+L", "Ctrl+A", "Del"):
        user.press(keys)
    assert (user.rows("Wet")[2][0], user.rows("Wet")[5]) == (0.1, [0.5, 0.5])
    user.session.reveal("Wet", (1, 0, 1))
    assert user.grid.view.current == (3, 1)


@pytest.mark.parametrize("percent", [False, True])
def test_counts_become_probabilities_and_confidence(user, percent):
    user.select("Risk")
    if percent:
        user.run("Show percentages")
    user.type("300\t80\t20\n0\t0\t1\n")
    user.run("Read rows as counts")
    assert user.rows("Risk") == [pytest.approx([0.75, 0.2, 0.05]), [0, 0, 1]]
    cases, none = user.session.network["Risk"].cpd.rows.confidence
    assert cases == 400 and math.isnan(none)


def test_fill_down_and_normalise_when_transposed_in_percent(user):
    user.select("Risk")
    user.run("Transpose")
    user.run("Show percentages")
    user.type("10\n10\n20\n")
    for keys in ("Ctrl+A", "Ctrl+D", "Ctrl+R"):
        user.press(keys)
    assert user.rows("Risk") == [[0.25, 0.25, 0.5]] * 2
    assert user.grid.view.model().index(2, 1).data() == "50.0%"


@pytest.mark.parametrize(
    ("typed", "value", "shown"),
    [
        ("0.95", 0.95, "95.0%"),
        ("95", 0.95, "95.0%"),
        ("1", 1, "100%"),
        ("0.5%", 0.005, "0.5%"),
        ("0.0015", 0.0015, "0.15%"),
        ("0.28417", 0.28417, "28.4%"),
    ],
)
def test_percentages_are_typed_either_way_and_shown_as_on_cards(user, typed, value, shown):
    user.select("Rain")
    user.run("Show percentages")
    user.type(f"{typed}\n")
    assert user.rows("Rain")[0][0] == value
    assert user.grid.view.model().index(0, 0).data() == shown


def test_states_and_parents_are_edited_in_the_headers(user, settle):
    user.select("Wet")
    user.type("0.9\n")
    user.run("Add state")
    user.type("damp\n")
    user.drag_tile(user.grid.states, "damp", "no")
    user.drag_tile(user.grid.parents, "Rain", "Wind")
    node = user.session.network["Wet"]
    assert (node.states, node.parents) == (("yes", "damp", "no"), ("Wind", "Rain"))
    user.click_tile(user.grid.states, "yes")
    user.click_tile(user.grid.states, "damp", stateKey=Qt.KeyboardModifier.ShiftModifier)
    user.run("Merge selected states")
    settle(user.session)
    assert user.session.network["Wet"].states == ("yes or damp", "no")
    assert user.rows("Wet")[0] == [0.9, 0.1]


def test_copy_and_paste(user):
    user.select("Risk")
    QApplication.clipboard().setText(
        "rain\tHIGH\tlow\tmedium\nno\t12,5\t50\t37,5\nyes\t70\t10\t20\n"
    )
    user.press("Ctrl+V")
    assert user.rows("Risk") == [[0.1, 0.2, 0.7], [0.5, 0.375, 0.125]]
    user.press("Ctrl+A")
    user.press("Ctrl+C")
    assert (
        QApplication.clipboard().text().startswith("Rain\tLow\tMedium\tHigh\nyes\t0.1\t0.2\t0.7\n")
    )


def test_a_doubtful_paste_is_previewed(user):
    user.select("Risk")
    QApplication.clipboard().setText("2\t2\t4\n3\t1\t0")
    user.press("Ctrl+V")
    dialog = user.part.findChild(PasteDialog)
    assert dialog.grid.sheet.values[1].tolist() == [0.75, 0.25, 0]
    assert user.rows("Risk")[1] == pytest.approx([1 / 3] * 3)
    user.qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert user.rows("Risk")[1] == [0.75, 0.25, 0]
