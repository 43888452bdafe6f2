"""Where games are kept when no `--data` says otherwise."""

from pathlib import Path

import platformdirs


def server_folder() -> Path:
    return platformdirs.user_data_path("cardd", appauthor=False) / "server"


def solo_folder() -> Path:
    """The one that `cardc play` gives to its private server."""
    return server_folder().with_name("solo")
