"""The targets by name. Each is imported when it is made, so that atheris can instrument it."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any, Literal, NamedTuple

GAMES = (
    "backgammon",
    "hearts",
    "holdem",
    "memory",
    "omaha",
    "pikcards",
    "spades",
    "triad",
    "tricks",
)


class Target(NamedTuple):
    """A function to fuzz, and the inputs to start from.

    `run` lets any exception out but its parser's refusal. `form` is that of the seeds, and `hints`
    is a value with more keys and words than they have.
    """

    run: Callable[[bytes], None]
    seeds: Sequence[bytes]
    form: Literal["text", "msgpack", "json", "jsonl"] = "text"
    hints: Any = None
    most_bytes: int = 12_000


def _make(module: str, function: str, *arguments: str) -> Target:
    target: Target = getattr(import_module(f"fuzz.{module}"), function)(*arguments)
    return target


TARGETS: dict[str, Callable[[], Target]] = {
    **{name: partial(_make, "frames", name) for name in ("requests", "scenes", "deltas", "text")},
    **{name: partial(_make, "http_requests", name) for name in ("http", "websocket")},
    **{f"{game}-wire": partial(_make, "games", "wire", game) for game in GAMES},
    **{f"{game}-typed": partial(_make, "games", "typed", game) for game in GAMES},
    **{
        name: partial(_make, "file_formats", name)
        for name in ("decoding", "phh", "mat", "sgf", "positions", "ranges")
    },
    **{name: partial(_make, "pikcards", name) for name in ("sets", "decks", "scenarios")},
    "records": partial(_make, "records", "records"),
    "sessions": partial(_make, "sessions", "sessions"),
}
