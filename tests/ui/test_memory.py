"""What the user has closed is freed, however little else the program allocates."""

import gc
import weakref

import pytest

import bneditor as bn
from bneditor.ui.compile.thumbnails import StageThumbnails
from bneditor.ui.runtime.garbage_collector import Collector
from tests.ui.driving import put


@pytest.fixture
def collector(qapp):
    collector = Collector(qapp)
    yield collector
    collector.deleteLater()
    gc.unfreeze()


def tree_of_a_new_document(window, settle):
    put(window, bn.example("asia"))
    return weakref.ref(settle(window.session).compilation)


def test_the_engine_goes_with_its_document(window, settle, qtbot):
    tree = tree_of_a_new_document(window, settle)
    qtbot.waitUntil(window.findChild(StageThumbnails).isEnabled)
    window.opening.new()
    qtbot.waitUntil(lambda: tree() is None)


def test_a_closed_window_is_freed_even_if_a_library_loaded_in_its_time(
    new_window, settle, qtbot, collector
):
    window = new_window()
    tree = tree_of_a_new_document(window, settle)
    gc.freeze()
    window.close_without_asking()
    del window
    qtbot.waitUntil(lambda: tree() is None)
