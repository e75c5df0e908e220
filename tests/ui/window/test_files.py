"""Opening, saving and closing, and that none of them loses work."""

import errno
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

import bneditor
from bneditor.document.document import Document
from bneditor.document.recovery import Backup, abandoned
from bneditor.formats.examples import examples
from bneditor.ui.runtime.faults import faults, log_path
from bneditor.ui.runtime.settings import state_folder
from bneditor.ui.window.main_window import windows
from tests.ui.driving import (
    answer,
    choose_file,
    click,
    click_button,
    come_back,
    dialog_of,
    notices,
    press,
    type_text,
)

RAIN = bneditor.add_node(bneditor.Network(), "Rain", table=[0.2, 0.8], position=(0.0, 0.0))


def add(window, name):
    window.session.edit("Add", lambda net: bneditor.add_node(net, name, position=(0.0, 200.0)))


def copies():
    return list(state_folder().glob("recovery/*/network.bif"))


@pytest.fixture
def filed(qtbot):
    return lambda window: qtbot.waitUntil(lambda: not window.session.filing.jobs)


@pytest.fixture
def path(tmp_path):
    bneditor.save(RAIN, tmp_path / "rain.bif")
    return tmp_path / "rain.bif"


@pytest.fixture
def edited(window, path, filed):
    """A window on rain.bif, with a node that is not yet saved."""
    window.opening.open(path)
    filed(window)
    add(window, "Wind")
    return window


def test_open_edit_and_save(new_window, path, filed):
    window = new_window()
    press(window, "Ctrl+O")
    choose_file(window, path)
    filed(window)
    assert window.session.network == RAIN
    add(window, "Wind")
    QApplication.processEvents()
    assert window.isWindowModified()
    press(window, "Ctrl+S")
    filed(window)
    assert list(bneditor.load(path)) == ["Rain", "Wind"]
    assert not window.isWindowModified()
    press(window, "Ctrl+W")
    click_button(window.start, "rain.bif")
    filed(window)
    assert list(window.session.network) == ["Rain", "Wind"]


def test_a_bad_file_is_explained_and_leaves_the_work_alone(edited, tmp_path, filed):
    (tmp_path / "bad.bif").write_text("network n { }\nvariable A { type discrete [ 2 ] { a, b ")
    before = edited.session.network
    edited.opening.open(tmp_path / "bad.bif")
    answer(edited, "Discard the changes")
    filed(edited)
    assert "line 2, column" in notices(edited)[0]
    assert edited.session.network is before


@pytest.mark.parametrize(
    ("choice", "stays", "on_disk"),
    [
        ("Cancel", True, ["Rain"]),
        ("Discard the changes", False, ["Rain"]),
        ("Save", False, ["Rain", "Wind"]),
    ],
)
def test_closing_asks(edited, path, qtbot, choice, stays, on_disk):
    edited.close()
    answer(edited, choice)
    qtbot.waitUntil(lambda: (edited in windows) == stays)
    assert list(bneditor.load(path)) == on_disk


def test_quitting_asks_about_each_window_in_turn(edited, new_window, qtbot):
    other = new_window()
    press(other, "Ctrl+N")
    add(other, "Sun")
    press(other, "Ctrl+Q")
    answer(other, "Discard the changes")
    assert windows == [edited]
    answer(edited, "Cancel")
    assert windows == [edited]


def test_an_example_is_never_overwritten(new_window, tmp_path, filed):
    window, example = new_window(), examples()[0]
    before = example.path.read_bytes()
    click(window.start.tiles[example])
    filed(window)
    add(window, "Mine")
    press(window, "Ctrl+S")
    assert isinstance(dialog_of(window), QFileDialog)
    choose_file(window, tmp_path / "version 1.2")
    filed(window)
    assert "Mine" in bneditor.load(tmp_path / "version 1.2.bif")
    assert example.path.read_bytes() == before


def test_comments_survive_opening_and_saving(new_window, path, filed):
    path.write_text("/* Geprüft */ " + path.read_text() + "// The end", "utf-8")
    window = new_window()
    press(window, "Ctrl+O")
    choose_file(window, path)
    filed(window)
    add(window, "Wind")
    press(window, "Ctrl+S")
    filed(window)
    lines = path.read_text("utf-8").splitlines()
    assert (lines[0], lines[-1], "variable Wind {" in lines) == ("// Geprüft", "// The end", True)


def test_half_typed_input_is_saved_too(edited, path, filed):
    edited.session.reveal("Rain")
    QApplication.processEvents()
    name = next(f for f in edited.parts.properties.findChildren(QLineEdit) if f.text() == "Rain")
    name.setFocus()
    press(edited, "End")
    type_text("fall")
    press(edited, "Ctrl+S")
    filed(edited)
    assert "Rainfall" in bneditor.load(path)


def test_a_full_disk_leaves_the_file_whole_and_the_window_open(edited, path, filed, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    edited.close()
    answer(edited, "Save")
    filed(edited)
    assert "No space left" in notices(edited)[0]
    assert edited in windows
    assert edited.session.document.modified
    assert bneditor.load(path) == RAIN
    assert list(path.parent.iterdir()) == [path]
    monkeypatch.setattr("os.fsync", bool)
    press(edited, "Ctrl+S")
    filed(edited)
    assert (notices(edited), list(bneditor.load(path))) == ([], ["Rain", "Wind"])


def test_closing_waits_for_a_save_and_asks_about_what_came_after(edited, path, filed):
    gate = threading.Event()
    edited.session.filing.submit("slow disk", lambda _: gate.wait(), bool)
    press(edited, "Ctrl+S")
    edited.close()
    assert dialog_of(edited) is None
    add(edited, "Late")
    gate.set()
    filed(edited)
    assert list(bneditor.load(path)) == ["Rain", "Wind"]
    assert dialog_of(edited).text() == "Save the changes to “rain.bif”?"


def test_a_change_on_disk_is_noticed_before_it_is_overwritten(edited, path, filed):
    bneditor.save(bneditor.add_node(RAIN, "Theirs"), path)
    press(edited, "Ctrl+S")
    filed(edited)
    assert "Theirs" in bneditor.load(path)
    answer(edited, "Overwrite")
    filed(edited)
    assert list(bneditor.load(path)) == ["Rain", "Wind"]


def test_coming_back_to_a_changed_file_offers_to_reload(edited, new_window, path, filed):
    press(edited, "Ctrl+Z")
    new_window()
    bneditor.save(bneditor.add_node(RAIN, "Theirs"), path)
    come_back(edited)
    click_button(edited, "Reload")
    filed(edited)
    assert "Theirs" in edited.session.network


def test_a_file_dropped_on_the_canvas_opens(window, path, filed):
    data, handle = QMimeData(), window.windowHandle()
    data.setUrls([QUrl.fromLocalFile(path)])
    point = QPointF(window.centre.geometry().center())
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    rest = actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    QApplication.sendEvent(handle, QDragEnterEvent(point.toPoint(), *rest))
    QApplication.sendEvent(handle, drop := QDropEvent(point, *rest))
    filed(window)
    assert window.session.network == RAIN
    assert drop.dropAction() == Qt.DropAction.CopyAction


def test_the_recovery_copy_lasts_as_long_as_the_work_is_unsaved(edited, new_window, qtbot, filed):
    edited.editor.autosave.copy_now()
    qtbot.waitUntil(lambda: len(copies()) == 1)
    assert abandoned(state_folder() / "recovery") == []
    press(edited, "Ctrl+S")
    filed(edited)
    assert copies() == []


def test_a_place_where_no_copy_can_be_kept_is_reported(edited, qtbot):
    state_folder().write_text("a file, where a folder should be")
    edited.editor.autosave.copy_now()
    qtbot.waitUntil(lambda: bool(notices(edited)))
    assert "save often" in notices(edited)[0]


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_exception_is_shown_and_logged(edited, path, qtbot, filed, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", faults().report)
    QTimer.singleShot(0, lambda: edited.session.edit("Faulty", lambda _: 1 / 0))
    qtbot.waitUntil(lambda: bool(notices(edited)) and bool(copies()))
    assert "ZeroDivisionError" in notices(edited)[0]
    assert "Traceback" in log_path().read_text()
    press(edited, "Ctrl+S")
    filed(edited)
    assert list(bneditor.load(path)) == ["Rain", "Wind"]


def test_each_window_that_died_has_its_work_offered(new_window, qtbot, filed):
    for name in ("first.bif", "second.bif"):
        backup = Backup.new(state_folder() / "recovery")
        backup.write(Document(origin=Path(name)), bneditor.rename_node(RAIN, "Rain", name))
        backup.release()
    window = new_window()
    window.editor.autosave.offer_recovery()
    qtbot.waitUntil(lambda: len(notices(window)) == 2)
    first, second = sorted(window.notices.current, key=lambda notice: notice.text)
    click_button(second, "Recover")
    filed(window)
    assert list(window.session.network) == ["second.bif"]
    click_button(first, "Discard…")
    answer(window, "Discard it")
    assert [list(bneditor.load(copy)) for copy in copies()] == [["second.bif"]]
