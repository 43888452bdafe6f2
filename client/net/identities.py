"""The tokens that make a person the same player again, and the name that they last chose.

The token file is only ever appended to, a line at a time, and the first line for a server and a
name counts. So clients that start together agree without a lock, and damage costs only its line.
Only a `claimed` line overrules those before it.
"""

import contextlib
import os
import secrets
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from io import FileIO
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import platformdirs

from cardd.client.errors import ClientError
from cardd.protocol.text import name_key, tidy_name

# Far past any server's limit, so that the server is the one to explain it.
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Identity:
    """All that a hello says. The password and the claim code are never saved."""

    server: str
    name: str
    token: str = field(repr=False)
    password: str | None = field(default=None, repr=False)
    claim: str | None = field(default=None, repr=False)


class _Line(msgspec.Struct, omit_defaults=True):
    """One line of the token file."""

    server: str
    name: str
    token: Annotated[str, msgspec.Meta(min_length=32, max_length=128)]
    claimed: bool = False
    needs_proof: bool = False


class SavedTokens(NamedTuple):
    """A name's tokens: on all servers, the newest first, and those that need proof at one."""

    everywhere: list[str]
    needing_proof: set[str]


def data_folder() -> Path:
    return platformdirs.user_data_path("cardd", appauthor=False)


def identity_for(
    server: str, name: str, password: str | None = None, other_than: Container[str] = ()
) -> Identity:
    """The saved identity, or a new one that is on disk before any server hears of it."""
    name = _tidy(name)
    with _token_file() as file:
        while not (token := _find_token(_lines_of(name, file), server, other_than)):
            _append(file, _Line(server, name, secrets.token_urlsafe(32)))
    return Identity(server, name, token, password)


def saved_tokens(identity: Identity) -> SavedTokens:
    with _token_file() as file:
        lines = _lines_of(identity.name, file)
    return SavedTokens(
        list(dict.fromkeys(line.token for line in reversed(lines))),
        {line.token for line in lines if line.needs_proof and line.server == identity.server},
    )


def require_proof(identity: Identity) -> None:
    """Keeps the token from any server at this address that cannot prove that it knows it."""
    line = _Line(identity.server, identity.name, identity.token, claimed=True, needs_proof=True)
    # A full disk is no reason to stop a game, and the next connection tries again.
    with contextlib.suppress(ClientError), _token_file() as file:
        _append(file, line)


def claimant(server: str, code: str, password: str | None) -> Identity:
    """A new token with no name yet. It fails now, with the code unspent, if none can be saved."""
    with _token_file():
        return Identity(server, "", secrets.token_urlsafe(32), password, code)


def keep_claimed(identity: Identity, name: str) -> None:
    with _token_file() as file:
        _append(file, _Line(identity.server, _tidy(name), identity.token, claimed=True))


@contextlib.contextmanager
def _token_file() -> Iterator[FileIO]:
    path = data_folder() / "identities.jsonl"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(path, "a+b", buffering=0, opener=_open_privately) as file:
            yield file
    except OSError as error:
        raise ClientError(f"Cannot keep your identity in {path}: {error.strerror}.") from None


def _read_all(file: FileIO) -> bytes:
    file.seek(0)
    return file.readall()


def _append(file: FileIO, line: _Line) -> None:
    saved = _read_all(file)
    after_torn_line = saved and not saved.endswith(b"\n")
    unwritten = (b"\n" if after_torn_line else b"") + msgspec.json.encode(line) + b"\n"
    while unwritten:
        unwritten = unwritten[file.write(unwritten) :]
    os.fsync(file.fileno())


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
    return tidy_name(name[:_LONGEST_NAME])


def _open_privately(path: str, flags: int) -> int:
    descriptor = os.open(path, flags, 0o600)
    # A copied file may have come with wider rights. Some file systems have none to set.
    with contextlib.suppress(OSError):
        Path(path).chmod(0o600)
    return descriptor


def _lines_of(name: str, file: FileIO) -> list[_Line]:
    key, lines = name_key(name), []
    for text in _read_all(file).decode("utf-8-sig", "replace").split("\n"):
        with contextlib.suppress(msgspec.DecodeError):
            lines.append(msgspec.json.decode(text, type=_Line))
    return [line for line in lines if name_key(line.name) == key]


def _find_token(lines: list[_Line], server: str, other_than: Container[str]) -> str | None:
    token = None
    for line in lines:
        usable = line.server == server and line.token not in other_than
        if usable and (line.claimed or token is None):
            token = line.token
    return token
