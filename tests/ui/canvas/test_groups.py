import random

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

import bneditor
from bneditor.drawing.arrangement import View
from bneditor.drawing.shapes import Text
from bneditor.errors import ModelError
from bneditor.model.group_edits import rename_group
from bneditor.ui.table.open_table import OpenTable
from bneditor.ui.table.toolbar import Toolbar
from tests.drawing.test_arrangement import nested
from tests.ui.driving import click_button, come_back, dialog_of, press, type_text


def shown(canvas):
    geometry = canvas.view.model.geometry
    folded, nodes = geometry.shown.folded, canvas.network.by_id
    return {folded[key].path if key < 0 else nodes[key].name for key in geometry.cards.boxes}


def title_of(canvas, path):
    box = canvas.view.model.geometry.group_box(path)
    return canvas.at(box.x + 40, box.y + 14)


def group(canvas, title, *names):
    canvas.session.select(canvas.network[name].id for name in names)
    press(canvas.window, "Ctrl+G")
    type_text(title)
    press(canvas.window, "Return")
    canvas.settle()


def test_a_group_is_made_folded_moved_entered_and_left(canvas):
    group(canvas, "Water", "Rain", "Hose")
    canvas.click(canvas.row("Rain", 0))
    canvas.double_click(title_of(canvas, "Water"))
    canvas.settle()
    assert shown(canvas) == {"Water", "Wet"}
    says = [s.text for s in canvas.view.canvas_scene.cards[-1].shapes if isinstance(s, Text)]
    assert {"Water", "Hose", "50.0%", f"Rain: {canvas.network['Rain'].states[0]}"} <= set(says)
    assert list(canvas.view.model.geometry.arc_counts.values()) == [2]
    start = title_of(canvas, "Water")
    canvas.drag(start, start - QPoint(0, 96))
    (x, y), hose = canvas.network["Rain"].position, canvas.network["Hose"].position
    assert y < -80
    assert hose == (x + 320, y)
    canvas.double_click(title_of(canvas, "Water"))
    assert shown(canvas) == {"Rain", "Hose"}
    press(canvas.window, "N")
    press(canvas.window, "Return")
    assert canvas.network["Node"].group == "Water"
    click_button(canvas.part.breadcrumb, "Whole network")
    assert shown(canvas) == {"Water", "Wet"}
    assert canvas.part.breadcrumb.isHidden()
    canvas.session.reveal("Hose")
    assert shown(canvas) == {"Rain", "Hose", "Node"}
    while canvas.network.groups:
        canvas.session.undo()
    assert shown(canvas) == {"Rain", "Hose", "Wet"}


def test_a_focus_follows_edits_and_moves_nothing_in_the_network(canvas):
    before = canvas.network
    canvas.choose(canvas.title("Rain"), "Focus", "Focus on neighbourhood")
    assert shown(canvas) == {"Rain", "Wet"}
    geometry = canvas.view.model.geometry
    box = geometry.box_of(before["Rain"].id)
    start = canvas.at(box.x + 60, box.y + 14)
    canvas.drag(start, start + QPoint(200, 0))
    assert geometry.box_of(before["Rain"].id).x > box.x + 150
    click_button(canvas.part.breadcrumb, "Wider")
    assert shown(canvas) == {"Rain", "Wet", "Hose"}
    assert canvas.network is before
    canvas.session.edit("Add", lambda net: bneditor.add_node(net, "Far", position=(0, 400)))
    assert "Far" in shown(canvas)
    canvas.view.setFocus()
    press(canvas.window, "Del")
    canvas.settle()
    assert canvas.view.model.focus is None
    assert shown(canvas) == {"Wet", "Hose", "Far"}


def test_instances_are_chained_overridden_reverted_and_detached(canvas):
    group(canvas, "Site 1", "Rain", "Hose", "Wet")
    canvas.choose(title_of(canvas, "Site 1"), "Submodel", "Place instances…")
    dialog = dialog_of(canvas.window)
    dialog.count.setValue(2)
    dialog.feeds["Hose"].setCurrentText("From the previous Wet")
    click_button(dialog, "Place")
    come_back(canvas.window)
    canvas.settle()
    assert canvas.network["Site 3.Wet"].parents == ("Site 3.Rain", "Site 2.Wet")
    canvas.session.reveal("Rain")
    canvas.run("Place instances…")
    feeds = (dialog := dialog_of(canvas.window)).feeds.items()
    assert {name: each.value for name, each in feeds} == {"Rain": None, "Hose": "Wet"}
    click_button(dialog, "Cancel")
    come_back(canvas.window)
    canvas.session.edit("Edit", lambda net: bneditor.set_table(net, "Site 2.Rain", [0.9, 0.1]))
    canvas.session.reveal("Site 2.Rain")
    assert "own" in canvas.says("Site 2.Rain")
    canvas.run("Use the template's table")
    assert "own" not in canvas.says("Site 2.Rain")
    assert list(canvas.network["Site 2.Rain"].table) == [0.2, 0.8]
    canvas.run("Edit the template")
    assert (canvas.selected, shown(canvas)) == (["Rain"], {"Rain", "Hose", "Wet"})
    canvas.session.reveal("Site 3.Rain")
    canvas.run("Feed an input…")
    QApplication.focusWidget().setText("Hose ← Site 1 / Wet")
    press(canvas.window, "Return")
    assert canvas.network["Site 3.Wet"].parents == ("Site 3.Rain", "Wet")
    canvas.run("Detach the instance")
    assert [each.template for each in canvas.network.groups] == ["", "Site 1", ""]


def test_inputs_are_chosen_and_shared(canvas):
    group(canvas, "Site 1", "Rain", "Hose", "Wet")
    canvas.session.reveal("Hose")
    canvas.run("Use as an input")
    assert canvas.network.group("Site 1").inputs == ("Rain",)
    canvas.run("Place instances…")
    dialog = dialog_of(canvas.window)
    assert list(dialog.feeds) == ["Rain"]
    dialog.feeds["Rain"].setCurrentText("All share this one")
    click_button(dialog, "Place")
    come_back(canvas.window)
    canvas.settle()
    assert canvas.network["Site 2.Wet"].parents == ("Rain", "Site 2.Hose")
    with pytest.raises(ModelError, match="must stay an input"):
        bneditor.make_template(canvas.network, "Site 1", [])

    canvas.session.reveal("Site 2.Wet")
    press(canvas.window, "Ctrl+T")
    table, toolbar = canvas.window.findChild(OpenTable), canvas.window.findChild(Toolbar)
    assert table.sheet.headings == ("Site 1 / Rain", "Hose")
    assert toolbar.title.text().endswith("an edit overrides the table of Site 1")
    canvas.session.edit("Rename", lambda net: rename_group(net, "Site 1", "Source"))
    assert table.sheet.headings == ("Source / Rain", "Hose")


def test_no_run_of_commands_loses_a_card_or_a_note(blank):
    blank.open(nested(0))
    chance, model = random.Random(0), blank.view.model
    groups = ["focus", "whole", "folds", "grouping", "group", "add", "link", "delete", "select"]
    commands = [command for command in blank.part.commands() if command.group in groups]
    for _ in range(12):
        cards = sorted(model.geometry.cards.boxes)
        model.select(model.geometry.nodes_of(chance.sample(cards, min(len(cards), 2))))
        if chance.random() < 0.15 and blank.session.document.history.undo_label:
            blank.session.undo()
        else:
            chance.choice([each for each in commands if each.enabled()]).run()
            press(blank.window, "Esc")
        blank.settle()
        geometry = model.geometry
        assert geometry.cards.boxes == geometry.shown.cards
        assert geometry.arcs == list(dict.fromkeys(geometry.shown.arcs(geometry.network)))
        if geometry.view == View():
            assert sorted(geometry.nodes_of(geometry.cards.boxes)) == sorted(blank.network.by_id)
            notes = len(geometry.shown.annotations) + len(geometry.shown.covered)
            assert notes == len(blank.network.annotations)


def test_a_frame_becomes_a_group_from_its_menu(canvas):
    canvas.session.select(canvas.network[name].id for name in ("Rain", "Hose"))
    press(canvas.window, "G")
    type_text("Water")
    press(canvas.window, "Return")
    x, y = canvas.network.annotations[0].position
    canvas.choose(canvas.at(x + 60, y + 14), "Make a group of the frame")
    assert set(canvas.network.members["Water"]) == {"Rain", "Hose"}
    press(canvas.window, "W")
    assert (shown(canvas), canvas.network.annotations) == ({"Water", "Wet"}, ())
