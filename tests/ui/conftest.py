import gc

import pytest
from PySide6.QtCore import QEvent

from bneditor.drawing.colours import LIGHT
from bneditor.text import PERCENT
from bneditor.ui.session import Session
from bneditor.ui.theme.colours import theme
from bneditor.ui.theme.style import install_style, use_colours

# The first answer of all waits for the kernels to compile.
PATIENCE_MS = 120_000


@pytest.fixture(scope="session", autouse=True)
def _style(qapp):
    install_style()
    yield
    # Offscreen, Qt frees the clipboard's data after Python has ended, and crashes.
    qapp.clipboard().clear()


@pytest.fixture(autouse=True)
def _isolated(qapp, tmp_path_factory, monkeypatch):
    """Each test has settings and recovery copies of its own, and starts in the light theme."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setattr("platformdirs.user_config_path", lambda *_, **__: home / "config")
    monkeypatch.setattr("platformdirs.user_state_path", lambda *_, **__: home / "state")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: home / "cache")
    if theme().colours is not LIGHT:
        use_colours(LIGHT)
    theme().notation = PERCENT
    # As in the application: the collector must never destroy a Qt object on a worker thread.
    gc.disable()
    yield
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()


@pytest.fixture
def session():
    session = Session()
    yield session
    session.close()


@pytest.fixture
def settle(qtbot):
    """`settle(session)` waits for its beliefs and its background work, and gives the answer."""

    def settle(session):
        workers = session.background, session.learning, session.exporting, session.filing
        qtbot.waitUntil(
            lambda: not (session.live.stale or any(worker.jobs for worker in workers)),
            timeout=PATIENCE_MS,
        )
        return session.live.answer

    return settle


@pytest.fixture
def new_window(qtbot):
    """`new_window()` shows a main window on its start screen, at the size of a small laptop."""
    from bneditor.ui.window.main_window import open_window, windows

    def new_window():
        window = open_window()
        window.showNormal()
        window.resize(1366, 700)
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return window

    yield new_window
    for window in list(windows):
        window.close_without_asking()


@pytest.fixture
def window(new_window):
    """A main window with a new, empty network."""
    window = new_window()
    window.opening.new()
    return window


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(nextitem):
    """Other tests leave the collector on, where a worker thread could destroy Qt's leftovers."""
    yield
    if nextitem is None or "_isolated" not in nextitem.fixturenames:
        gc.collect()
