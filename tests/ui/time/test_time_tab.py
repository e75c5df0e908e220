import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QDialog, QLabel

import bneditor as bn
from bneditor.analysis.registry import ANALYSES
from bneditor.teaching.steps import Stage
from bneditor.ui.properties.properties_panel import PropertiesPanel
from bneditor.ui.time.step_bar import StepBar
from bneditor.ui.window.main_window import windows
from tests.inference.test_lowering import maintenance
from tests.processes import hidden_chain
from tests.ui.driving import (
    choose_file,
    click,
    click_button,
    click_row,
    notices,
    press,
    put,
    type_text,
)


@pytest.fixture
def tab(window, settle):
    put(window, hidden_chain())
    window.centre.show_page(window.parts.time)
    settle(window.session)
    return window.parts.time


def texts(tab, row, count):
    return [tab.grid.cells.index(row, step).data() for step in range(count)]


def test_typing_a_sequence_gives_each_view(window, tab, settle):
    click_row(tab.grid, 1)
    type_text("y\nyes\n")
    settle(window.session)
    assert texts(tab, 0, 3) == ["yes 88.3%", "yes 88.3%", "yes 65.3%"]
    assert [view.accessibleName() for view in tab.plots.views] == [
        "Rain over time",
        "Umbrella over time",
    ]
    tab.view.setCurrentText("Filtered")
    assert texts(tab, 0, 2) == ["yes 81.8%", "yes 88.3%"]
    tab.view.setCurrentText("Most probable path")
    settle(window.session)
    assert texts(tab, 0, 2) == ["yes", "yes"]
    type_text("maybe\n")
    assert "no state “maybe”" in notices(window)[-1]
    press(window, "Ctrl+Z")
    assert bn.findings_over_time(window.session.network) == {"Umbrella": ("yes",)}


def test_the_bar_under_the_canvas_sets_the_last_step(window, tab):
    last = window.findChild(StepBar).last
    last.selectAll()
    QTest.keyClicks(last, "20")
    QTest.keyClick(last, Qt.Key.Key_Return)
    assert window.session.network.steps == tab.steps.value() == 21


def test_the_properties_set_the_timing_and_show_none_that_is_refused(window, settle):
    session = window.session
    put(window, hidden_chain())
    field = window.findChild(PropertiesPanel).timing
    for name, shown in (("Rain", 0), ("Umbrella", 3)):
        session.select([session.network[name].id])
        QTest.keyClick(field, Qt.Key.Key_End)
        assert field.currentIndex() == shown
    assert session.network.unrepeated == ("Umbrella",)


def test_pasting_and_deleting(window, tab):
    QApplication.clipboard().setText("yes\nno\n")
    click_row(tab.grid, 0, 3)
    press(window, "Ctrl+V")
    press(window, "Del")
    assert bn.findings_over_time(window.session.network) == {"Rain": (*[None] * 4, "no")}


def test_a_clash_is_named_and_no_belief_is_shown(window, tab, settle):
    clash = bn.set_sequence(hidden_chain(1), {"Rain": {2: "yes", 5: "no"}})
    window.session.edit("Clash", lambda _: clash)
    settle(window.session)
    assert "at step 2 and Rain = no at step 5 clash" in tab.sentence.text()
    assert texts(tab, 1, 1) == [""]


def test_a_long_sequence_is_loaded_and_exported(window, tab, settle, tmp_path):
    (tmp_path / "days.csv").write_text("Umbrella\n" + "yes\nno\n" * 5_000)
    click_button(tab, "Load a sequence…")
    choose_file(window, tmp_path / "days.csv")
    settle(window.session)
    assert tab.steps.value() == tab.grid.cells.columnCount() == 10_000
    tab.exchange.save_table()
    choose_file(window, tmp_path / "out.csv")
    settle(window.session)
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines()[-1].startswith("9999,0.1")


def test_unrolling_opens_a_window_of_its_own(window, tab, settle):
    click_button(tab, "Unroll")
    settle(window.session)
    assert (len(windows[-1].session.network), window.session.network.is_dynamic) == (20, True)


def test_each_table_is_typed_in_its_own_tab(window):
    put(window, hidden_chain())
    table = window.parts.table
    window.session.select([0])
    press(window, "Ctrl+T")
    for place, number in ((1, "0.9"), (0, "0.25")):
        click(table.steps, table.steps.tabRect(place).center())
        click_row(table.grid.view, 0)
        type_text(f"{number}\n")
    first, later = (each.rows.values for each in window.session.network["Rain"].cpds)
    assert (first[0], later[0, 0]) == (0.25, 0.9)
    window.session.reveal("Rain", (1, 0))
    assert table.steps.currentIndex() == 1
    table.headers.add_state()
    assert [each.shape for each in window.session.network["Rain"].cpds] == [(3,), (3, 3)]


def test_the_compile_tab_shows_the_slice_that_the_engine_compiled(window, settle, qtbot):
    put(window, bn.show_step(bn.example("machine-wear"), 4))
    player, answer = window.parts.compile.player, settle(window.session)
    window.centre.show_page(window.parts.compile)
    for stage in Stage:
        window.parts.compile.show_stage(stage)
        qtbot.waitUntil(lambda stage=stage: bool(player.frame) and player.frame.step.stage is stage)
    assert player.frame.timeline.material.compilation is answer.compilation
    assert "Wear (t-1)" in player.frame.timeline.material.names


def test_tables_are_learned_from_sequences(window, settle, tmp_path):
    put(window, hidden_chain())
    (tmp_path / "days.csv").write_text("Rain,Umbrella\n" + "yes,yes\n" * 9 + "no,no\n")
    window.opening.open(tmp_path / "days.csv")
    settle(window.session)
    window.parts.data.workbench.show_step("Tables")
    settle(window.session)
    click_button(window.parts.data, "Learn the tables")
    settle(window.session)
    click_button(window.parts.data, "Accept")
    assert window.session.network["Rain"].later[0].rows.values[0] == pytest.approx([9 / 11, 2 / 11])


def test_analyses_answer_over_time(window, settle):
    put(window, bn.show_step(bn.example("machine-wear"), 6))
    window.session.select([1, 3])
    told = {}
    for analysis in ANALYSES:
        window.parts.analyses.open(analysis)
        QApplication.processEvents()
        settle(window.session)
        labels = window.parts.analyses.page.findChildren(QLabel)
        told[analysis.title] = " ".join(each.text() for each in labels if each.isVisible())
    assert "Step 6 of 0 to 19" in told["Compare scenarios"]
    assert "The most probable combination" in told["Most probable explanation (MPE)"]


def test_a_diagram_over_time_shows_each_steps_policy_and_utility(window, settle):
    net = bn.show_step(maintenance(3), 1)
    put(window, net)
    window.session.select([net["Repair"].id])
    settle(window.session)
    solution, sheet = bn.solve(net), window.parts.table.table.sheet
    assert sheet.policy.parents == ("Wear [1]",)
    assert sheet.policy.utilities_text == "Gain [1 to 2]"
    window.centre.show_page(window.parts.time)
    settle(window.session)
    gains = [solution.utilities[f"Gain [{step}]"] for step in range(3)]
    assert list(map(float, texts(window.parts.time, 3, 3))) == pytest.approx(gains, abs=1e-3)


def test_sampling_is_offered_only_where_it_works(window, settle):
    put(window, maintenance(40, seen="Noise"))
    settle(window.session)
    answer = window.session.live.answer
    assert isinstance(answer.failure, bn.TooLarge) and not answer.can_sample


def test_loading_asks_for_the_subject_and_the_time(window, tab, settle, tmp_path):
    (tmp_path / "days.csv").write_text("Tag,Umbrella\n3,no\n2,yes\n1,yes\n")
    click_button(tab, "Load a sequence…")
    choose_file(window, tmp_path / "days.csv")
    settle(window.session)
    (dialog,) = (each for each in window.findChildren(QDialog) if each.isVisible())
    dialog.findChildren(QComboBox)[0].setCurrentText("Tag")
    click_button(dialog, "Load")
    settle(window.session)
    assert bn.findings_over_time(window.session.network) == {"Umbrella": ("yes", "yes", "no")}


def test_the_plots_zoom_and_pan_together_and_a_click_shows_a_step(window, tab, settle):
    tab.steps.setValue(100)
    settle(window.session)
    first, second = tab.plots.views
    at = QPoint(round(first.chart.x.pixel(70)), 50)
    for notches in (-2, 3):
        turn, still = QPoint(0, 120 * notches), Qt.MouseButton.NoButton
        wheel = QWheelEvent(at, at, QPoint(), turn, still, Qt.NoModifier, Qt.NoScrollPhase, False)
        QApplication.sendEvent(first, wheel)
    x = second.chart.x
    assert x.high - x.low == pytest.approx(100 / 1.3**3)
    QTest.mouseClick(second, Qt.LeftButton, pos=at)
    assert window.session.network.shown_step == 70
    QTest.mousePress(second, Qt.LeftButton, pos=at)
    QTest.mouseMove(second, at + QPoint(100, 0))
    QTest.mouseRelease(second, Qt.LeftButton, pos=at + QPoint(100, 0))
    settle(window.session)
    assert first.chart.x.low == pytest.approx(x.low - 100 * x.per_pixel)
    assert window.session.network.shown_step == 70
