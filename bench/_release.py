"""Release 0.1.0 as a peer: built from this repository's history, in an environment of its own."""

import subprocess
import sys
import tarfile
from functools import cache
from io import BytesIO
from pathlib import Path

from platformdirs import user_cache_path

VERSION, _COMMIT = "0.1.0", "c2dd14e"
_FOLDER = user_cache_path("cardd-bench") / f"cardd-{VERSION}"


@cache
def programs() -> Path:
    """The folder that holds the release's `python`, `cardd` and `cardc`."""
    folder = _FOLDER / ".venv" / "bin"
    if not (folder / "cardd").exists():
        git = ["git", "-C", Path(__file__).parents[1], "archive", _COMMIT]
        with tarfile.open(fileobj=BytesIO(subprocess.check_output(git))) as archive:
            archive.extractall(_FOLDER, filter="tar")
        subprocess.run([sys.executable, "-m", "venv", folder.parent], check=True)
        subprocess.run([folder / "pip", "install", "--quiet", f"{_FOLDER}[postgres]"], check=True)
    return folder
