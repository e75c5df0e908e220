import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":
    # Offscreen, Qt finds no fonts there by itself.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
# Otherwise a test would run compiled or not, by how far the compiler had got.
os.environ.setdefault("BNEDITOR_WAIT_FOR_COMPILER", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's networks and files, beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the folder ../shared, with other people's networks, is absent")
    return folder


def pytest_collection():
    gc.disable()


def pytest_collection_modifyitems(items):
    """The longest test starts first, so that no process is left to run it alone at the end."""
    items.sort(key=lambda item: item.path.name != "test_roaming.py")


def pytest_collection_finish():
    """What is imported by now stays, and to search it for garbage would slow every test."""
    gc.freeze()
    gc.enable()
