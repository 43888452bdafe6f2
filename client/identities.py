"""The tokens that make a person the same player again, and the name that they last chose.

The token file is only ever appended to, a line at a time, and the first line for a server and a
name counts. So clients that start together agree without a lock, and damage costs only its line.
"""

import contextlib
import os
import secrets
from pathlib import Path
from typing import Annotated

import msgspec
import platformdirs

from cardd.client.errors import ClientError
from cardd.protocol.text import clean, name_key

# Far past any server's limit, so that the server is the one to explain it.
_LONGEST_NAME = 200


class Identity(msgspec.Struct, frozen=True):
    server: str
    name: str
    token: Annotated[str, msgspec.Meta(min_length=32, max_length=128)]


def data_folder() -> Path:
    return platformdirs.user_data_path("cardd", appauthor=False)


def identity_for(server: str, name: str) -> Identity:
    """The saved identity, or a new one that is on disk before any server hears of it."""
    name = _tidy(name)
    path = data_folder() / "identities.jsonl"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(path, "a+b", buffering=0, opener=_open_privately) as file:
            while True:
                file.seek(0)
                saved = file.read()
                if token := _find_token(saved, server, name):
                    return Identity(server, name, token)
                line = msgspec.json.encode(Identity(server, name, secrets.token_urlsafe(32)))
                after_torn_line = saved and not saved.endswith(b"\n")
                file.write((b"\n" if after_torn_line else b"") + line + b"\n")
                os.fsync(file.fileno())
    except OSError as error:
        raise ClientError(f"Cannot keep your identity in {path}: {error.strerror}.") from None


def last_name() -> str:
    """The name to use when none is given. Empty if there is none."""
    try:
        return _tidy((data_folder() / "last-name").read_text("utf-8-sig"))
    except (OSError, UnicodeError):
        return ""


def remember_name(name: str) -> None:
    # Failing costs only a question at the next start.
    with contextlib.suppress(OSError):
        draft = data_folder() / f"last-name.{os.getpid()}"
        draft.write_text(name + "\n", "utf-8")
        draft.replace(data_folder() / "last-name")


def _tidy(name: str) -> str:
    return " ".join(clean(name[:_LONGEST_NAME]).split())


def _open_privately(path: str, flags: int) -> int:
    descriptor = os.open(path, flags, 0o600)
    # A copied file may have come with wider rights. Some file systems have none to set.
    with contextlib.suppress(OSError):
        Path(path).chmod(0o600)
    return descriptor


def _find_token(saved: bytes, server: str, name: str) -> str | None:
    for line in saved.decode("utf-8-sig", "replace").split("\n"):
        with contextlib.suppress(msgspec.DecodeError):
            identity = msgspec.json.decode(line, type=Identity)
            if identity.server == server and name_key(identity.name) == name_key(name):
                return identity.token
    return None
