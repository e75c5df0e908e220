"""Choosing what the report holds, and citing sources, in a real window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import bneditor as bn
from bneditor.analysis.registry import THRESHOLD
from bneditor.analysis.report_choices import KEYS, SECTIONS
from bneditor.drawing.arcs import ArcState, arc_state
from bneditor.model.sources import Subject, row_sources
from bneditor.ui.canvas.hit_test import Hit, tooltip_for
from tests.drawing.test_report import umbrella
from tests.ui.driving import choose_file, click_button, dialog_of, press, put, type_text


def run(window, title):
    next(each for each in window.parts.commands() if each.title == title).run()


def test_an_analysis_is_added_and_the_report_prepared(window, settle, tmp_path):
    put(window, bn.set_report(umbrella(), leave_out=[k for k in SECTIONS if k in KEYS.values()]))
    window.parts.analyses.open(THRESHOLD)
    settle(window.session)
    menu = window.parts.analyses.page.view.export.menu()
    menu.popup(window.pos())
    QTest.mouseClick(
        menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[0]).center()
    )
    run(window, "Prepare report…")
    dialog = dialog_of(window)
    QTest.keyClicks(dialog.texts["question"], "Take it?")
    dialog.scenarios.setCurrentRow(0)
    QTest.keyClick(dialog.scenarios, Qt.Key.Key_Space)
    click_button(dialog, "Export…")
    choose_file(window, tmp_path / "r.html")
    settle(window.session)
    plan, text = window.session.network.report, (tmp_path / "r.html").read_text("utf-8")
    assert (plan.question, plan.scenarios, len(plan.analyses)) == ("Take it?", ("Any",), 1)
    assert "Take it?" in text
    assert "Threshold of an input: " in text
    assert "Wet" not in text


def test_sources_are_typed_and_shown(window, settle):
    put(window, bn.example("asia"))
    session, table, view = window.session, window.parts.table, window.parts.canvas.view
    child, parent = session.network["dysp"], session.network["bronc"]
    session.select([child.id])
    run(window, "Edit CPT")
    settle(session)
    table.grid.view.go_to(2, 1)
    for title, text in (("Set source of rows", "<b>Lee</b>"), ("Set source of state", "WHO")):
        run(window, title)
        type_text(text)
        press(window, "Return")
    view.model.select(arc=(parent.id, child.id))
    run(window, "Set source of arc…")
    type_text("Trial")
    press(window, "Return")
    node = session.network["dysp"]
    assert [row_sources(node.cited, node.cpd, n) for n in range(4)] == [[], [], ["<b>Lee</b>"], []]
    assert node.cited[Subject(node.states[1])] == "WHO"
    assert arc_state(session.network, "bronc", node) is ArcState.CITED
    assert "Source: Trial" in tooltip_for(view, Hit(arc=(parent.id, child.id)))
    session.select([child.id])
    settle(session)
    assert table.grid.sums.tiles()[2].tip.endswith("Source: <b>Lee</b>")
