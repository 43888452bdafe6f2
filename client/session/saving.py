"""Keeps a file that the server sent, such as an export, in the current folder."""

import itertools
import re
from pathlib import Path

from cardd.client.errors import ClientError

# Nothing that a shell, an editor or `cardc` itself would run or read unasked.
_EXTENSIONS = ("jsonl", "phh", "phhs", "mat", "sgf", "pgn")
_LONGEST_STEM = 80


def save(name: object, text: object) -> Path:
    """Under a plain form of `name`, with a number if that is taken. Raises `ClientError`."""
    stem, _, extension = str(name).replace("\\", "/").rpartition("/")[2].rpartition(".")
    if extension not in _EXTENSIONS or not isinstance(text, str):
        raise ClientError(f"Not saved: cardc keeps only {', '.join(_EXTENSIONS)} files.")
    stem = re.sub(r"[^A-Za-z0-9_]+", "-", stem).strip("-")[:_LONGEST_STEM] or "game"
    try:
        for number in itertools.count(1):
            path = Path.cwd() / f"{stem}{f'-{number}' * (number > 1)}.{extension}"
            if _create(path, text.encode()):
                break
    except OSError as error:
        raise ClientError(f"Cannot save {stem}.{extension} here: {error.strerror}.") from None
    return path


def _create(path: Path, data: bytes) -> bool:
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(data)
    except OSError:
        path.unlink()
        raise
    return True
