import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bneditor
from bneditor.drawing.shapes import Text
from bneditor.model.presets import PRESETS
from bneditor.ui.canvas.tools import dragged
from tests.ui.driving import click, press, type_text

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def test_a_click_sets_a_finding_and_another_retracts_it(canvas):
    assert canvas.says("Rain") == "Rain yes 20.0% no 80.0%"
    canvas.click(canvas.row("Wet", 0))
    assert canvas.says("Rain") == "Rain yes 37.3% no 62.7%"  # 0.19 / 0.51
    canvas.click(canvas.row("Wet", 0))
    assert not canvas.network.findings


def test_a_double_click_ends_as_set(canvas):
    for _ in range(2):
        canvas.double_click(canvas.row("Wet", 1))
        assert canvas.network.findings == {"Wet": "no"}


def test_shift_click_rules_out_and_impossible_findings_show_no_beliefs(canvas):
    for name, row in (("Rain", 0), ("Hose", 0), ("Wet", 1)):
        canvas.click(canvas.row(name, row), SHIFT)
    assert canvas.says("Rain") == "≠ Rain yes no"
    assert canvas.part.controls.banner.isVisible()


def test_dragging_by_a_row_moves_in_one_step_and_sets_nothing(canvas):
    before = canvas.network
    canvas.drag(canvas.row("Wet", 0), canvas.row("Wet", 0) + QPoint(41, 31))
    assert (canvas.network["Wet"].position, dict(canvas.network.findings)) == ((200, 192), {})
    press(canvas.window, "Ctrl+Z")
    assert canvas.network is before


def test_a_drag_snaps_to_a_neighbour_that_is_off_the_grid(canvas):
    canvas.session.edit("Move", lambda n: bneditor.update_nodes(n, ["Hose"], position=(320, 43)))
    canvas.drag(canvas.title("Rain"), canvas.title("Rain") + QPoint(0, 39))
    assert canvas.network["Rain"].position == (0, 43)


@pytest.mark.parametrize("start", ["title", "handle", "band"])
def test_escape_cancels_any_gesture(canvas, start):
    before, end = canvas.network, canvas.title("Hose")
    canvas.hold(canvas.at(-50, 120) if start == "band" else getattr(canvas, start)("Rain"), end)
    press(canvas.window, "Esc")
    canvas.release(end)
    assert canvas.network is before
    assert canvas.view.model.nodes == set(canvas.session.selection)
    assert canvas.view.canvas_scene.cards[0].root.pos() == QPointF(0, 0)


def test_selecting_by_click_control_click_and_band(canvas):
    canvas.click(canvas.title("Wet"))
    canvas.click(canvas.row("Rain", 0), CONTROL)
    assert (canvas.selected, dict(canvas.network.findings)) == (["Wet", "Rain"], {})
    canvas.click(canvas.title("Wet"), CONTROL)
    assert canvas.selected == ["Rain"]
    canvas.drag(canvas.at(520, -30), canvas.at(200, 200))
    assert canvas.selected == ["Hose", "Wet"]
    canvas.drag(canvas.title("Hose"), canvas.title("Hose") + QPoint(40, 0))
    assert [node.position[0] for node in canvas.network.nodes] == [0, 360, 200]
    canvas.click(canvas.at(-80, 120))
    assert canvas.selected == []


def test_an_arc_from_a_handle_has_no_effect_yet(canvas):
    canvas.drag(canvas.handle("Rain"), canvas.title("Hose"))
    assert canvas.network["Hose"].parents == ("Rain",)
    assert [canvas.view.canvas_scene.arcs[arc].shapes[0].dashed for arc in ((0, 1), (0, 2))] == [
        True,
        False,
    ]


def test_a_cycle_is_refused_during_the_drag(canvas):
    before = canvas.network
    click(canvas.window.parts.canvas.strip.arc)
    canvas.hold(canvas.row("Wet", 0), canvas.title("Rain"))
    shown = canvas.view.canvas_scene._overlays["gesture"].shapes
    assert [shape.text for shape in shown if isinstance(shape, Text)] == [
        "This would close a cycle"
    ]
    canvas.release(canvas.title("Rain"))
    assert canvas.network is before
    assert "Rain → Wet → Rain" in canvas.notices[0]


def test_an_arc_dropped_on_the_canvas_makes_a_named_child_in_one_step(canvas):
    before = canvas.network
    canvas.drag(canvas.handle("Rain"), canvas.at(-60, 200))
    type_text("Mud\n")
    assert canvas.network["Mud"].parents == ("Rain",)
    press(canvas.window, "Ctrl+Z")
    assert canvas.network is before


def test_a_name_that_is_taken_keeps_the_field_open(canvas):
    canvas.double_click(canvas.at(-100, 200))
    type_text("Rain\n")
    assert canvas.notices == ["There is already a node named “Rain”."]
    type_text("bow")
    canvas.click(canvas.at(560, 200))
    assert list(canvas.network)[-1] == "Rainbow"


def drop(canvas, data):
    at, how = QPointF(300, 200), (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(
        canvas.port, QDragEnterEvent(at.toPoint(), Qt.DropAction.CopyAction, data, *how)
    )
    QApplication.sendEvent(canvas.port, QDropEvent(at, Qt.DropAction.CopyAction, data, *how))
    canvas.settle()


def test_a_piece_from_the_palette_is_added_and_the_hint_goes(blank):
    assert blank.part.controls.hint.isVisible()
    drop(blank, dragged(PRESETS[4]))
    type_text("Risk\n")
    click(blank.window.parts.canvas.strip.tiles["Quantity"])
    assert blank.network["Risk"].states == ("Low", "Medium", "High")
    assert blank.network["Quantity"].variable.is_quantity
    assert not blank.part.controls.hint.isVisible()


def test_a_dropped_file_reaches_the_window(canvas, qtbot, tmp_path):
    bneditor.save(bneditor.add_node(bneditor.Network(), "Dropped"), tmp_path / "a.bif")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(tmp_path / "a.bif"))])
    drop(canvas, data)
    qtbot.waitUntil(lambda: "Dropped" in canvas.network)


def test_the_wheel_zooms_at_the_pointer_and_detail_goes(canvas):
    place = canvas.title("Hose")
    in_window = QPointF(canvas.port.mapTo(canvas.window, place))
    QTest.wheelEvent(canvas.window.windowHandle(), in_window, QPoint(0, -120 * 8))
    assert canvas.view.zoom == pytest.approx(1.2**-8)
    assert (canvas.title("Hose") - place).manhattanLength() <= 2
    assert canvas.says("Hose") == "Hose"


def test_panning_with_the_middle_button_or_space(canvas):
    start = canvas.title("Rain")
    canvas.drag(start, start + QPoint(30, 20), Qt.MouseButton.MiddleButton)
    QTest.keyPress(canvas.view, Qt.Key.Key_Space)
    canvas.drag(start + QPoint(30, 20), start + QPoint(70, 20))
    assert canvas.title("Rain") == start + QPoint(70, 20)
    assert canvas.network["Rain"].position == (0, 0)


def test_a_frame_is_named_carries_its_nodes_and_is_resized(canvas):
    canvas.click(canvas.title("Wet"))
    press(canvas.window, "G")
    type_text("Effects\n")
    x, y = canvas.network.annotations[0].position
    canvas.drag(canvas.at(x + 100, y + 12), canvas.at(x + 100 + 60, y + 12))
    frame = canvas.network.annotations[0]
    assert frame.text == "Effects"
    assert canvas.network["Wet"].position[0] - 160 == frame.position[0] - x == 60
    canvas.drag(canvas.at(*frame.position), canvas.at(80, 96))
    assert canvas.network.annotations[0].position == (80, 96)
    assert canvas.network.annotations[0].size[0] == frame.size[0] + frame.position[0] - 80
    press(canvas.window, "Del")
    assert (canvas.network.annotations, len(canvas.network)) == ((), 3)


def test_only_what_is_in_sight_has_items_and_the_rest_can_be_revealed(blank):
    network = bneditor.Network()
    for number in range(400):
        network = bneditor.add_node(network, f"n{number}", parents=list(network)[-1:])
    blank.open(network)
    blank.run("Show the whole network")
    assert blank.view.canvas_scene.cards == {}
    blank.session.reveal("n300")
    assert blank.says("n300") == "? n300 yes 50.0% no 50.0%"
    in_sight = blank.view.model.geometry.cards.overlapping(blank.view.area)
    assert in_sight <= set(blank.view.canvas_scene.cards)
    assert len(blank.view.canvas_scene.cards) < 50
    click(blank.part.controls.minimap)
    assert blank.view.area.holds(blank.view.model.geometry.bounds.centre)
