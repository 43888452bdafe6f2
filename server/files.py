"""The server's data folder, and the files that commands read and write."""

import itertools
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import platformdirs

from cardd.protocol.errors import RefusalError
from cardd.protocol.file_decoding import (
    MAX_DATA_FILE,
    MIB,
    BadFileError,
    check_size,
    decode_json,
    decode_text,
)
from cardd.protocol.text import clean

if TYPE_CHECKING:
    import filelock

DATABASE_FILE, PORT_FILE, _LOCK_FILE = "cardd.sqlite3", "cardd.port", "cardd.lock"
CERTIFICATE_FILE, BROWSER_CERTIFICATE_FILE = "tls.pem", "tls-browsers.pem"
OWN_FILES = DATABASE_FILE, PORT_FILE, _LOCK_FILE, CERTIFICATE_FILE, BROWSER_CERTIFICATE_FILE


class FolderError(Exception):
    pass


def server_folder() -> Path:
    return platformdirs.user_data_path("cardd", appauthor=False) / "server"


def solo_folder() -> Path:
    """The data folder that `cardc play` gives to its private server."""
    return server_folder().with_name("solo")


def solo_folders() -> list[Path]:
    """That folder, and those of private servers that ran beside the first."""
    first = solo_folder()
    return [first, *sorted(first.parent.glob(f"{first.name}-*/"))]


def try_lock(data: Path) -> "filelock.BaseFileLock":
    """The data folder's lock, which `is_locked` unless a server holds it. Raises `OSError`."""
    import filelock

    lock = filelock.FileLock(data / _LOCK_FILE, mode=0o600)
    with suppress(filelock.Timeout):
        lock.acquire(blocking=False)
    return lock


@contextmanager
def shared_folder(data: Path) -> Iterator[Path]:
    """The folder of a server on PostgreSQL, not locked, since it holds no games."""
    # A failure shows if the certificate is needed, and cannot be written.
    with suppress(OSError):
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
    yield data


@contextmanager
def own_folder(data: Path, private: bool) -> Iterator[Path]:
    """The folder, locked. If it is in use, a private server takes the next: `solo-2`, and so on."""
    for number in itertools.count(1):
        folder = data if number == 1 else data.with_name(f"{data.name}-{number}")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = try_lock(folder)
        except OSError as error:
            raise FolderError(f"Cannot keep games in {folder}: {error.strerror}.") from None
        if lock.is_locked:
            break
        if not private:
            raise FolderError(f"Another cardd is using {data}. Choose another --data.")
    try:
        yield folder
    finally:
        lock.release()


@contextmanager
def private_draft(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """An empty file to fill, which then becomes `path`. If that is taken: `FileExistsError`."""
    # A folder of its own also takes away whatever the writer leaves beside the file.
    with tempfile.TemporaryDirectory(prefix=".cardd-draft-", dir=path.parent) as folder:
        draft = Path(folder) / "draft"
        draft.touch(mode=0o600)
        yield draft
        _sync(draft, os.O_RDWR)
        if overwrite:
            draft.replace(path)
        else:
            _move_if_free(draft, path)
    # Not every system can sync a folder.
    with suppress(OSError):
        _sync(path.parent, os.O_RDONLY)


def _move_if_free(draft: Path, path: Path) -> None:
    try:
        path.hardlink_to(draft)
    except OSError:
        # The name is taken, or the file system has no links, as on a memory stick.
        path.touch(mode=0o600, exist_ok=False)
        draft.replace(path)


def _sync(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def failure(place: Path | str, reason: str) -> click.ClickException:
    """An error about a file, as one line that is safe to print whatever the file held."""
    return click.ClickException(clean(f"{place}: {reason}"))


def read_text(path: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes, with every line ending as a newline."""
    return "".join(read_parts(path, limit))


def read_parts(path: Path, limit: int) -> Iterator[str]:
    """As `read_text`, in parts that hold whole lines, so that a long file takes little memory."""
    try:
        with path.open("rb") as file:
            check_size(os.fstat(file.fileno()).st_size, limit)
            size = 0
            while part := file.read(MIB):
                # In UTF-16, a newline's byte can be half of any character.
                part += file.read(limit) if b"\0" in part else file.readline(limit)
                check_size(size := size + len(part), limit)  # A pipe has no size to ask for.
                yield decode_text(part, limit)
    except OSError as error:
        raise failure(path, f"cannot be read: {error.strerror}") from None
    except BadFileError as error:
        raise failure(path, str(error)) from None


def read_json(path: Path) -> Any:
    """The value in a JSON file, such as a card set or a deck list."""
    try:
        return decode_json(read_text(path, MAX_DATA_FILE))
    except BadFileError as error:
        raise failure(path, str(error)) from None


def add_host_files(add: Callable[[str, Any], None], flag: str, paths: Iterable[Path]) -> None:
    for path in paths:
        try:
            add(flag, read_json(path))
        except RefusalError as refusal:
            raise failure(path, refusal.message) from None


@contextmanager
def new_file(path: Path, force: bool, data_folders: Iterable[Path]) -> Iterator[Path]:
    """A draft to fill, which only its owner can read. It never replaces a server's own file."""
    target = Path(os.path.realpath(path))
    in_data = any(target.parent == Path(os.path.realpath(folder)) for folder in data_folders)
    if in_data and target.name.startswith(OWN_FILES):
        raise failure(path, "is a name of the server's own. Choose another.")
    try:
        if target.exists() and not target.is_file():
            raise failure(path, "is not an ordinary file.")
        if target.exists() and not force:
            raise FileExistsError
        with private_draft(target, overwrite=force) as draft:
            yield draft
    except FileExistsError:
        raise failure(path, "exists. Choose another name, or replace it with --force.") from None
    except OSError as error:
        raise failure(path, f"cannot be written: {error.strerror}.") from None
