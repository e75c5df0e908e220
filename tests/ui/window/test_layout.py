"""What is on screen and how much room it takes, as panels open and the selection changes."""

import sys

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bneditor
from bneditor.ui.theme.style import choose_text_size
from bneditor.ui.widgets.entry_list import ACT
from tests.ui.conftest import PATIENCE_MS
from tests.ui.driving import click, click_row, dialog_of, notices, press, put
from tests.ui.window.test_first_network import Canvas


@pytest.fixture
def burglary(window, settle):
    window.resize(1366, 768)
    put(window, bneditor.example("burglary"))
    settle(window.session)
    return window


def share(window):
    QApplication.processEvents()
    assert window.size().toTuple() == (1366, 768)
    size = window.parts.canvas.view.viewport().size()
    return size.width() * size.height() / (1366 * 768)


def box(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def test_a_double_click_on_a_title_opens_the_table_across_the_whole_width(burglary):
    table, canvas = burglary.parts.table, Canvas(burglary)
    assert share(burglary) >= 0.65
    QTest.mouseDClick(canvas.viewport, Qt.MouseButton.LeftButton, pos=canvas.heading("Alarm"))
    assert share(burglary) >= 0.40
    assert table.width() == 1366 and table.grid.view.hasFocus()
    assert table.toolbar.title.text() == "P(Alarm | Burglary, Earthquake)"
    press(burglary, "Ctrl+Shift+T")
    assert table.height() > 600
    press(burglary, "Esc")
    assert share(burglary) >= 0.65 and canvas.view.hasFocus()


def test_no_control_moves_when_the_selection_changes(window, settle):
    put(window, bneditor.example("three-doors-decision"))
    parts, ids = window.parts, list(window.session.network.by_id)
    form = parts.properties
    controls = [parts.canvas, parts.inspector, parts.table, parts.table.toolbar.kinds]
    controls += [form.name, form.states, form.note, form.looks.display, form.open_table]
    window.session.select(ids[:1])
    press(window, "Ctrl+T")
    before = list(map(box, controls))
    for selection in (*([each] for each in ids), ids, [], ids[:1]):
        window.session.select(selection)
        settle(window.session)
        QApplication.processEvents()
        compared = len(controls) if selection else 4
        assert list(map(box, controls))[:compared] == before[:compared]
        assert parts.inference.isVisible() != bool(selection)


def test_the_table_closes_with_its_node_and_opens_for_its_commands(burglary):
    burglary.session.reveal("Alarm")
    burglary.menus.item("Fill rows evenly").command.run()
    assert burglary.parts.table.isVisible()
    burglary.parts.canvas.setFocus()
    press(burglary, "Del")
    assert not burglary.parts.table.isVisible()


def test_a_notice_covers_nothing_and_moves_nothing(window):
    put(window, bneditor.example("machine-wear"))
    before = box(window.centre)
    window.session.noticed.emit("A word.")
    QApplication.processEvents()
    assert box(window.centre) == before
    window.session.noticed.emit("Many more words. " * 25)
    QTest.qWait(1)
    assert not any(box(each).intersects(box(window.panels)) for each in window.notices.current)


def test_the_count_opens_the_checker_which_never_accepts_a_blank_in_one_click(window, qtbot):
    put(window, bneditor.add_node(bneditor.Network(), "Rain"))
    checker, blank = window.parts.checker, window.session.network
    qtbot.waitUntil(lambda: checker.notes.text() == "1 note", timeout=PATIENCE_MS)
    assert checker.errors.text() == "no errors" and not checker.isVisible()
    click(checker.notes)
    click_row(checker.problems.entries, 0)
    assert window.parts.table.grid.view.hasFocus()
    click_row(checker.problems.entries, 0, ACT)
    assert window.session.network is blank
    menu = QApplication.activePopupWidget()
    click(menu, menu.actionGeometry(menu.actions()[-1]).center())
    qtbot.waitUntil(lambda: checker.notes.text() == "no notes", timeout=PATIENCE_MS)


def test_presenting_hides_all_but_the_work_and_puts_it_back(burglary):
    parts = burglary.parts
    burglary.session.reveal("Alarm")
    press(burglary, "Ctrl+T")
    chrome = [burglary.menuBar(), burglary.editor.toolbar, parts.inspector, parts.table]
    press(burglary, "F5")
    assert burglary.isFullScreen() and not any(each.isVisible() for each in chrome)
    press(burglary, "Ctrl+2")
    large = parts.compile.narration.sentence.font().pointSizeF()
    press(burglary, "Esc")
    assert large > 1.5 * parts.compile.narration.sentence.font().pointSizeF()
    press(burglary, "Ctrl+1")
    assert not burglary.isFullScreen() and all(each.isVisible() for each in chrome)


def test_a_table_can_be_shown_while_presenting(burglary):
    burglary.session.reveal("Alarm")
    for keys, shown in (("F5", False), ("Ctrl+T", True), ("Esc", False)):
        press(burglary, keys)
        assert burglary.parts.presenting and burglary.parts.table.isVisible() == shown
    press(burglary, "Esc")
    assert not burglary.parts.presenting and burglary.session.selection


def test_the_text_size_reaches_the_panels(burglary):
    field = burglary.parts.properties.name
    usual = field.font().pointSizeF()
    try:
        choose_text_size(130)
        assert field.font().pointSizeF() == pytest.approx(1.3 * usual)
    finally:
        choose_text_size(100)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the dialog is the system's own")
def test_the_network_is_printed(burglary, settle, tmp_path):
    press(burglary, "Ctrl+P")
    dialog = dialog_of(burglary)
    dialog.printer().setOutputFormat(QPrinter.OutputFormat.PdfFormat)
    dialog.printer().setOutputFileName(str(tmp_path / "page.pdf"))
    dialog.done(QPrintDialog.DialogCode.Accepted)
    settle(burglary.session)
    assert notices(burglary) == ["Printed."]
    assert (tmp_path / "page.pdf").stat().st_size > 5000


def test_f6_goes_round_the_panels_in_reading_order(burglary):
    parts = burglary.parts
    burglary.session.reveal("Alarm")
    for keys in ("Ctrl+F", "Ctrl+T"):
        press(burglary, keys)
    for part in (parts.outline, parts.canvas, parts.inspector, parts.table):
        press(burglary, "F6")
        assert part.isAncestorOf(QApplication.focusWidget())
