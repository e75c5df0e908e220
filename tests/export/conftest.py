import shutil

import pytest


@pytest.fixture(scope="package")
def browser():
    """One Chromium for all these tests."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="package")
def _tab(browser):
    tab = browser.new_page(viewport={"width": 1366, "height": 768}, has_touch=True)
    tab.set_default_timeout(10_000)
    return tab


@pytest.fixture
def tab(_tab):
    """A test fails if its page logs an error, breaks its security policy or fetches anything."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda each: each.is_navigation_request() or faults.append(each.url),
    }
    for event, listener in listeners.items():
        _tab.on(event, listener)
    yield _tab
    for event, listener in listeners.items():
        _tab.remove_listener(event, listener)
    assert faults == []
