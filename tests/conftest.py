import gc
import os
import signal
import sys
import tempfile
from pathlib import Path

import hypothesis
import pytest

from support.cardd_process import CarddProcess
from support.needs import need
from support.startup import seeding

# A shell starts a background job with SIGINT ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Or each worker, and each of hundreds of commands, would compile all of its source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(Path(seeding.__file__).parent), os.environ.get("PYTHONPATH")])
)

hypothesis.settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("repeatable")

_CLAIMS = pytest.StashKey[str]()


def pytest_configure(config):
    folder = tempfile.TemporaryDirectory(prefix="cardd-seeds-")
    config.add_cleanup(folder.cleanup)
    config.stash[_CLAIMS] = folder.name


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Seeds each test by its name, before any fixture starts a server. SEED gives other draws."""
    claims = tempfile.mkdtemp(dir=item.config.stash[_CLAIMS])
    seeding.start_seeding(f"{os.environ.get('SEED', '')} {item.name}", claims)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks the browser, PostgreSQL and soak tests as such, and as `slow`."""
    for item in items:
        values = item.callspec.params.values() if hasattr(item, "callspec") else ()
        words = {*item.fixturenames, *(value for value in values if isinstance(value, str))}
        kinds = {
            "browser": "browser" in item.fixturenames,
            "postgres": "cluster" in item.fixturenames or "postgres" in words,
            "soak": item.path.parent.name == "soak",
        }
        for kind in filter(kinds.get, kinds):
            item.add_marker(kind)
            item.add_marker("slow")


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
