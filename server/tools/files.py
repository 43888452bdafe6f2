"""Reads a file as people really save it, and names it safely in messages."""

import codecs
import os
from pathlib import Path

import click

from cardd.protocol.text import clean

MIB = 1 << 20

# UTF-32 comes first, since its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


def failure(place: Path | str, reason: str) -> click.ClickException:
    """One line that no terminal obeys, whatever the file or its name held."""
    return click.ClickException(clean(f"{place}: {reason}"))


def read_text(path: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes, with every line ending as a newline."""
    too_large = failure(path, f"the file is larger than the limit of {limit / MIB:g} MiB")
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise too_large
            data = file.read(limit + 1)  # A pipe has no size to ask for.
    except OSError as error:
        raise failure(path, f"cannot be read: {error.strerror}") from None
    if len(data) > limit:
        raise too_large
    try:
        text = _decode(data)
    except UnicodeDecodeError as error:
        raise failure(path, f"not {error.encoding.upper()} text at byte {error.start:,}") from None
    if "\0" in text:
        raise failure(path, "not a text file")
    # Files that were joined end to end have marks in the middle, and DOS ends one with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\x1a")


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    if b"\0" in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252")
