"""Files as people really save them: their bytes as text, and their text as JSON."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

MIB = 1 << 20
MAX_DATA_FILE = 4 * MIB
"""For card sets and deck lists."""
MAX_BROUGHT = 48 * 1024
"""For the setup or the options that a client sends, as msgpack."""

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_WIDE_ENCODINGS = ["utf_16_le", "utf_16_be", "utf_32"]
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_MAX_JSON_DEPTH = 64


class BadFileError(ValueError):
    """The message says what is wrong, and where."""


def decode_text(data: bytes, limit: int) -> str:
    """The text, with every line ending as a newline. Read up to `limit` + 1 bytes for this."""
    from charset_normalizer import from_bytes  # Slow to import, and most runs read no file.

    check_size(len(data), limit)
    # Its scores would take UTF-8 with one "€" for Windows-1252, so they get a sample too small to
    # count. They are needed only for the byte order of UTF-16 that has no mark, and so has a NUL.
    encodings, sample = (_WIDE_ENCODINGS, 512) if b"\0" in data[:2] else (_ENCODINGS, 1)
    match = from_bytes(
        data,
        steps=1,
        chunk_size=sample,
        threshold=math.inf,
        cp_isolation=encodings,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise BadFileError("not a text file in UTF-8, UTF-16, UTF-32 or Windows-1252")
    # Files that were joined end to end have marks in the middle, and DOS ends one with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\x1a")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise BadFileError(f"the file is larger than the limit of {limit / MIB:g} MiB")


def decode_json(text: str) -> Any:
    """A value that msgpack can carry. A key that is given twice is refused, not overwritten."""
    if not text.strip():
        raise BadFileError("the file is empty")
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise BadFileError(
            f"line {error.lineno}, column {error.colno}: {_explain(error, text)}"
        ) from None
    except BadFileError:
        raise
    except (RecursionError, ValueError):
        raise BadFileError("it nests too deeply, or has a number that is too long") from None
    _check_value(value, 0)
    return value


def _without_repeats(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise BadFileError(f"the key {key[:40]!r} is given twice in one object")
        found[key] = value
    return found


def _check_value(value: object, depth: int) -> None:
    if depth > _MAX_JSON_DEPTH:
        raise BadFileError(f"it nests deeper than the limit of {_MAX_JSON_DEPTH}")
    if isinstance(value, dict | list):
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            _check_value(part, depth + 1)
    elif isinstance(value, str) and _LONE_SURROGATE.search(value):
        raise BadFileError(f"{value[:40]!a} holds half of a Unicode character")
    elif isinstance(value, int) and value.bit_length() > 63:
        raise BadFileError(f"the number {str(value)[:20]}… is too large")


def _explain(error: json.JSONDecodeError, text: str) -> str:
    rest, before = text[error.pos :].lstrip(), text[: error.pos].rstrip()
    if (before.endswith(",") and rest[:1] in ("]", "}")) or "trailing comma" in error.msg:
        return "JSON allows no comma before a closing bracket"
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if rest.startswith(("'", "“", "”", "‘")):
        return 'JSON needs straight double quotes (")'
    return f"not JSON ({error.msg.removesuffix(' at').lower()})"
