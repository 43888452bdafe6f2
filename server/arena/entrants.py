"""A contest's bots, as named on the command line: house levels, Python functions and programs."""

import hashlib
import os
import re
import shlex
import shutil
import sys
from collections.abc import Collection, Iterable, Sequence
from importlib.machinery import PathFinder
from itertools import count
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from cardd.protocol.errors import RefusalError
from cardd.protocol.text import MAX_NAME, clean, name_key, quote

_NAMED = re.compile(r"([^=:/]+)=(.+)", re.DOTALL)
_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.DOTALL | re.IGNORECASE)
_MODULE = re.compile(r"(\w+(?:\.\w+)*):(\w+)")
_SCRIPTS = {".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh", ".jar", ".lua", ".pl", ".go"}


class Entrant(Struct, frozen=True):
    """A bot in a contest.

    `target` is a house bot's level, what `cardc bot` takes, or a program's command line.
    `digest` covers `sources`, so that a contest is not resumed with another version of the bot.
    `setup` is what it sits down with, such as a deck.
    """

    name: str
    kind: Literal["house", "python", "program"]
    target: str
    sources: tuple[str, ...] = ()
    digest: str = ""
    setup: dict[str, Any] = {}

    def command(self, host: str, port: int, name: str, game: str) -> list[str]:
        """A program's command line, or for a Python bot the arguments of `cardc`."""
        address = f"{host}:{port}"
        if self.kind == "python":
            return ["bot", self.target, address, f"--name={name}", "--arena"]
        words = shlex.split(self.target)
        if not re.search(r"\{(address|port)\}", self.target):
            words.append("{address}")
        values = {"address": address, "host": host, "port": str(port), "name": name, "game": game}
        blank = re.compile(r"\{(" + "|".join(values) + r")\}")
        return [blank.sub(lambda found: values[found[1]], word) for word in words]

    def current_digest(self) -> str:
        """The digest of its sources as they are now."""
        digest = hashlib.sha256()
        for source in self.sources:
            try:
                with Path(source).open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            except OSError:
                digest.update(b"unreadable")
        return digest.hexdigest() if self.sources else ""


def read_entrants(
    specs: Sequence[str], levels: Collection[str], choices: Sequence[str] = ()
) -> tuple[Entrant, ...]:
    """The entrants, with distinct names. Raises `RefusalError` for a bot that cannot be found.

    Namesakes are told apart by their `choices` of setup, if they have any.
    """
    entrants = [_read_named(spec, levels) for spec in specs]
    names = [_qualified_name(each, entrants) for each in entrants]
    if len(set(choices)) > 1:
        names = [
            f"{name} {choice}" if names.count(name) > 1 else name
            for name, choice in zip(names, choices, strict=True)
        ]
    return tuple(
        replace(each, name=name, digest=each.current_digest())
        for each, name in zip(entrants, distinct(names), strict=True)
    )


def _qualified_name(entrant: Entrant, entrants: Sequence[Entrant]) -> str:
    """The name, with the folder or extension that tells ana/bot.py from bo/bot.py or bot.js."""
    namesakes = {each.sources[-1:] for each in entrants if each.name == entrant.name}
    if len(namesakes) == 1 or not entrant.sources:
        return entrant.name
    path = Path(entrant.sources[-1])
    if not entrant.name.startswith(path.stem):
        return entrant.name
    if len({Path(file).parent for files in namesakes for file in files}) > 1:
        return f"{path.parent.name}/{entrant.name}"
    return entrant.name.replace(path.stem, path.name, 1)


def distinct(names: Iterable[str]) -> list[str]:
    """Names fit for a table, with a number after each that came before."""
    taken: dict[str, str] = {}
    for given in names:
        name = clean(given).strip() or "bot"
        for number in count(1):
            suffix = f"-{number}" if number > 1 else ""
            numbered = name[: MAX_NAME - len(suffix)].rstrip() + suffix
            if name_key(numbered) not in taken:
                taken[name_key(numbered)] = numbered
                break
    return list(taken.values())


def _read_named(spec: str, levels: Collection[str]) -> Entrant:
    try:
        spec.encode()
    except UnicodeError:
        raise RefusalError(f"The bot {quote(spec)} is not named in UTF-8.") from None
    if (named := _NAMED.fullmatch(spec)) and not os.path.isfile(spec):  # noqa: PTH113
        return replace(_read(named[2], levels), name=named[1])
    return _read(spec, levels)


def _read(spec: str, levels: Collection[str]) -> Entrant:
    if spec.lower() in levels:
        return Entrant(spec.lower(), "house", spec.lower())
    if spec.startswith("cmd:"):
        return _program(spec.removeprefix("cmd:"))
    if found := _FILE.fullmatch(spec):
        path, function = Path(os.path.expanduser(found[1])).absolute(), found[2]  # noqa: PTH111
        if not os.path.isfile(path):  # noqa: PTH113 (it takes any name, however long)
            raise RefusalError(f"There is no file {clean(found[1])[:200]}.")
        suffix = f":{function}" if function else ""
        return Entrant(path.stem + suffix, "python", f"{path}{suffix}", (str(path),))
    if found := _MODULE.fullmatch(spec):
        return Entrant(spec, "python", spec, _module_sources(found[1]))
    if os.path.isfile(spec):  # noqa: PTH113
        raise RefusalError(
            f"{quote(spec)} is no Python file. Say how to run it, as in 'cmd:node bot.js'."
        )
    raise RefusalError(
        f"There is no bot {quote(spec)}. Give a level ({', '.join(levels)}), FILE.py, "
        "MODULE:FUNCTION or cmd:COMMAND."
    )


def _module_sources(module: str) -> tuple[str, ...]:
    """The module's file, found without importing it: its code runs only in its own process."""
    path, origin = [str(Path.cwd()), *sys.path], None
    for part in module.split("."):
        if (spec := PathFinder.find_spec(part, path)) is None:
            return ()
        origin = spec.origin
        path = [str(Path(folder, part)) for folder in path]
    return (origin,) if origin else ()


def _program(line: str) -> Entrant:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise RefusalError(f"The command {quote(line)} cannot be read: {error}.") from None
    if not words:
        raise RefusalError("Give a command after cmd:, as in 'cmd:node bot.js'.")
    if not (program := shutil.which(words[0])):
        raise RefusalError(f"There is no program {quote(words[0])}, or it is not executable.")
    scripts = [word for word in words[1:] if Path(word).suffix in _SCRIPTS]
    files = [program, *filter(os.path.isfile, scripts)]
    sources = tuple(str(Path(file).absolute()) for file in files)
    return Entrant(Path(files[-1]).stem, "program", line, sources)
