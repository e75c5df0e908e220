"""Text that is still being typed reaches the recovery copy, a save and the question on quitting."""

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

import bneditor as bn
from bneditor.document.recovery import abandoned
from bneditor.ui.checker.expectation_editor import ExpectationEditor
from bneditor.ui.runtime.settings import state_folder
from bneditor.ui.window.main_window import windows
from tests.processes import hidden_chain
from tests.ui.driving import (
    answer,
    click_button,
    click_row,
    dialog_of,
    notices,
    press,
    put,
    type_text,
)


@pytest.fixture
def rain(window, tmp_path):
    network = bn.add_node(bn.Network(), "Rain", table=[0.2, 0.8])
    network = bn.set_formula(bn.add_node(network, "Wet", parents=["Rain"]), "Wet", "Rain")
    network = bn.set_noisy_or(bn.add_node(network, "Late", parents=["Rain"]), "Late", {"Rain": 0.5})
    put(window, network)
    window.session.document.path = tmp_path / "rain.bif"
    return window


def in_properties(field):
    def begin(window):
        window.session.reveal("Rain")
        getattr(window.parts.properties, field).setFocus()
        press(window, "Ctrl+A")

    return begin


def in_command(title):
    def begin(window):
        window.session.reveal("Rain")
        next(each for each in window.menus.commands() if each.title == title).run()

    return begin


def in_cell(window):
    window.session.reveal("Rain")
    press(window, "Ctrl+T")


def in_formula(window):
    window.session.reveal("Wet")
    press(window, "Ctrl+T")
    window.parts.table.rules.editor.field.setFocus()
    press(window, "Ctrl+A")


def in_leak(window):
    window.session.reveal("Late")
    press(window, "Ctrl+T")
    click_row(window.parts.table.rules.editor.view, 0, 1)


def in_expectation(window):
    window.session.reveal("Rain")
    form = ExpectationEditor(window, window.session, None)
    form.show()
    form.activateWindow()
    QApplication.processEvents()


def in_timeline(window):
    path = window.session.document.path
    put(window, hidden_chain())
    window.session.document.path = path
    window.centre.show_page(window.parts.time)
    click_row(window.parts.time.grid, 1, 2)


FIELDS = {
    "note": (in_properties("note"), "Seen daily ", lambda n: n["Rain"].note == "Seen daily "),
    "title": (in_properties("title"), "Rainfall", lambda n: n["Rain"].title == "Rainfall"),
    "card": (in_command("Rename"), "Storm", lambda n: "Storm" in n),
    "canvas note": (
        in_command("New note"),
        "Ask Jo",
        lambda n: n.annotations[0].text == "Ask Jo",
    ),
    "cell": (in_cell, "0.35", lambda n: n["Rain"].table[0] == 0.35),
    "formula": (in_formula, "not Rain", lambda n: n["Wet"].cpd.rule.text == "not Rain"),
    "leak": (in_leak, "0.25", lambda n: 0.25 in n["Late"].cpd.rule.leak),
    "expectation": (in_expectation, "15", lambda n: n.expectations[0].at_least == 0.15),
    "timeline": (in_timeline, "no", lambda n: bn.findings_over_time(n)["Umbrella"][2] == "no"),
}


def copy_of(window, qtbot):
    """The recovery copy's file, once the timer that typing started has fired."""
    autosave = window.editor.autosave
    assert autosave._timer.isActive()
    autosave._timer.timeout.emit()
    qtbot.waitUntil(lambda: not autosave._worker.jobs)
    (copy,) = state_folder().glob("recovery/*/network.bif")
    return copy


@pytest.mark.parametrize("name", FIELDS)
def test_typed_text_is_copied_undisturbed_and_saved_on_quitting(name, rain, qtbot):
    begin, text, holds = FIELDS[name]
    begin(rain)
    before, path = rain.session.network, rain.session.document.path
    rain.editor.autosave._timer.stop()
    type_text(text)
    field = QApplication.focusWidget()
    assert holds(bn.load(copy_of(rain, qtbot)))
    assert QApplication.focusWidget() is field
    assert rain.session.network is before or name == "formula"
    rain.close()
    answer(rain, "Save")
    qtbot.waitUntil(path.exists)
    assert holds(bn.load(path))


def recovered(window, new_window, qtbot):
    copy_of(window, qtbot)
    window.editor.autosave._backup.release()
    assert abandoned(state_folder() / "recovery")
    second = new_window()
    second.editor.autosave.offer_recovery()
    qtbot.waitUntil(lambda: bool(notices(second)))
    click_button(second.notices.current[0], "Recover")
    qtbot.waitUntil(lambda: "Rain" in second.session.network)
    return second


def test_recovered_typing_can_be_undone(rain, new_window, qtbot):
    in_properties("states")(rain)
    type_text("heavy, light, no")
    second = recovered(rain, new_window, qtbot)
    assert second.session.network["Rain"].states == ("heavy", "light", "no")
    press(second, "Ctrl+Z")
    assert second.session.network["Rain"].table.tolist() == [0.2, 0.8]


def test_text_with_a_mistake_is_recovered_as_text(rain, new_window, qtbot):
    in_formula(rain)
    type_text("if(Rain, ")
    second = recovered(rain, new_window, qtbot)
    click_button(second.notices.current[0], "Copy")
    assert QApplication.clipboard().text() == "if(Rain, "


def test_text_with_a_mistake_is_not_dropped_by_quitting(rain):
    in_cell(rain)
    type_text("0.3.")
    rain.close()
    assert "Probability" in dialog_of(rain).text()
    answer(rain, "Cancel")
    assert rain.parts.table.typing.editor.field.text() == "0.3."
    rain.close()
    answer(rain, "Discard the text")
    assert rain not in windows


def test_text_can_be_discarded_after_its_field_has_closed(rain):
    in_cell(rain)
    type_text("0.3.")
    rain.close()
    rain.parts.table.typing.editor.cancel()
    QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
    answer(rain, "Discard the text")
    assert rain not in windows


def test_undo_in_the_window_leaves_a_form_open(rain):
    rain.session.edit("Rename", lambda network: bn.rename_node(network, "Wet", "Damp"))
    in_expectation(rain)
    type_text("15")
    rain.activateWindow()
    press(rain, "Ctrl+Z")
    assert "Wet" in rain.session.network and dialog_of(rain).belief.at_least.text() == "15"


def test_findings_on_a_timeline_are_work_but_the_step_on_show_is_not(window, qtbot):
    in_timeline(window)
    window.session.edit("Show", lambda network: bn.show_step(network, 3))
    assert not window.session.document.modified
    type_text("yes\n")
    assert bn.findings_over_time(bn.load(copy_of(window, qtbot)))["Umbrella"][2] == "yes"
    window.close()
    assert "Save the changes" in dialog_of(window).text()
