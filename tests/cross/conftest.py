"""Checks that `make cross` runs by name, on the commands of another system in `CROSS_BIN`."""

import os
from pathlib import Path

import pytest

from support import cardc_process, cardd_process, pty_screen


@pytest.fixture(autouse=True)
def foreign(own_folders, monkeypatch, tmp_path):
    """The folder with that system's `python`, `cardd` and `cardc`."""
    folder = Path(os.environ["CROSS_BIN"])
    for module in (cardc_process, cardd_process, pty_screen):
        monkeypatch.setattr(module, "SCRIPTS", folder)
    monkeypatch.setattr(cardc_process, "_PATIENCE", 600)
    monkeypatch.setattr(pty_screen, "_PATIENCE", 300)
    monkeypatch.setenv("CARDD_BOT_PAUSE", "0")
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", f"Z:{tmp_path}")
    return folder
