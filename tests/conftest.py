import gc
import os
import signal
from pathlib import Path

import pytest

from support.cardd_process import CarddProcess
from support.needs import need

# A shell starts a background job with SIGINT ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Hundreds of tests start a command, which would otherwise compile all of its source each time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_finish():
    """Or every full collection would walk all the tests and the modules that they import."""
    gc.freeze()


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    need(folder.is_dir(), "the outside test data is not in ../shared/data")
    return folder


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Keeps every test, and the commands that it starts, out of the user's files and settings."""
    for kind in ("DATA", "CONFIG", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "xdg" / kind.lower()))
    for name in [name for name in os.environ if name.startswith(("CARDD_", "CARDC_"))]:
        if name != "CARDD_PORTABLE":
            monkeypatch.delenv(name)


@pytest.fixture
def cardd(tmp_path):
    """A running server whose bots do not pause."""
    with CarddProcess(tmp_path) as server:
        yield server
