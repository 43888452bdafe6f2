"""The games on offer, found through the entry point group `cardd.games`."""

import hashlib
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import click
import msgspec

from cardd.core.codec import Codec
from cardd.core.game import Action, Bot
from cardd.core.match import AnyGame
from cardd.core.options import read_options, read_setup, unknown
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.file_decoding import MAX_BROUGHT
from cardd.protocol.messages import GameInfo
from cardd.protocol.text import quote, same_name
from cardd.server.files import add_host_files
from cardd.server.table import Table

log = logging.getLogger(__name__)

_GAME_NAME = re.compile(r"[a-z0-9_-]+")


class HostedGame:
    """A game, with what the server works out about it once."""

    def __init__(self, game: AnyGame, entry: str | None = None) -> None:
        self.game = game
        self.entry = entry
        """Its entry point, as `module:name`, by which another process can make it too."""
        self.codec = Codec(game)
        self.bots: dict[str, Bot[Any, Action]] = game.bot_levels()
        self.material = game.material()
        self.material_hash = hashlib.sha256(self.material).digest() if self.material else b""
        self._earlier: dict[bytes, HostedGame] = {}
        self.info = GameInfo(
            name=game.name,
            title=game.title,
            summary=game.summary,
            min_seats=game.min_seats,
            max_seats=game.max_seats,
            default_seats=game.default_seats,
            bots=list(self.bots),
            options=_schema(game.options_type),
            setup=_schema(game.setup_type),
            files=game.local_files,
        )

    def with_material(self, material: bytes) -> "HostedGame":
        """The game as it was offered to an older table."""
        if material == self.material:
            return self
        if material not in self._earlier:
            self._earlier[material] = HostedGame(self.game.with_material(material), self.entry)
        return self._earlier[material]

    def at_version(self, version: int) -> "HostedGame":
        """The game under the rules that an older table began with, if it still has them."""
        game = self.game.at_version(version)
        return self if game is self.game else HostedGame(game, self.entry)

    @property
    def usual_bot(self) -> str:
        return "medium" if "medium" in self.bots else list(self.bots)[-1]

    def read_options(self, given: Mapping[str, Any] | None, seats: int) -> Any:
        check_brought(given, "options")
        return read_options(self.game, given, seats)

    def read_setup(self, options: Any, given: Mapping[str, Any] | None) -> Any:
        check_brought(given, "setup")
        return read_setup(self.game, options, given)

    def setup_to_store(self, options: Any, given: Mapping[str, Any] | None) -> dict[str, Any]:
        """A player's setup, checked and without what the game will not use."""
        kept: dict[str, Any] = msgspec.to_builtins(
            self.game.trim_setup(self.read_setup(options, given))
        )
        return kept

    def free_seats(self, table: Table, player: str | None = None) -> int:
        """How many could sit down now, leaving aside the seats kept for others than `player`."""
        joinable = table.status == "waiting" or "join" in self.game.room_requests
        joinable = joinable and not table.tournament
        kept = sum(not (player and same_name(name, player)) for name in table.awaited)
        return max(0, table.free_seats - kept) if joinable and table.status != "over" else 0

    def check_bot(self, level: str) -> None:
        if level not in self.bots:
            raise RefusalError(unknown("bot", level, self.bots), Code.BAD_OPTIONS)


def check_brought(given: Mapping[str, Any] | None, what: str) -> None:
    for name, value in (given or {}).items():
        if len(msgspec.msgpack.encode(value)) > MAX_BROUGHT:
            limit = MAX_BROUGHT // 1024
            raise RefusalError(
                f"{quote(name)} in the {what} is past the limit of {limit} KiB.", Code.LIMIT
            )


def _schema(record_type: type) -> dict[str, Any]:
    """The record's JSON Schema, with its properties at the top."""
    schema = msgspec.json.schema(record_type)
    definitions = schema["$defs"]
    top: dict[str, Any] = definitions.pop(schema["$ref"].rsplit("/", 1)[1])
    return top | {"$defs": definitions} if definitions else top


class Catalog:
    def __init__(self, hosted_games: Iterable[HostedGame]) -> None:
        self._games = {hosted.game.name: hosted for hosted in hosted_games}
        self._without_files = list(self._games.values())
        self._host_files: dict[str, list[Path]] = {}

    @classmethod
    def installed(cls, until: str | None = None) -> "Catalog":
        """Every installed game that loads. One that does not is named in the log.

        A process that needs only one game names it as `until`, and most others are not loaded.
        """
        hosted_games: dict[str, HostedGame] = {}
        # Ours come first, in the lobby and where two games claim one name.
        entries = metadata.entry_points(group="cardd.games")
        for entry in sorted(
            entries, key=lambda e: (not e.module.startswith("cardd."), e.name != until)
        ):
            if until in hosted_games:
                break
            try:
                hosted = HostedGame(entry.load()(), f"{entry.module}:{entry.attr}")
                if hosted.game.name in hosted_games or not _GAME_NAME.fullmatch(hosted.game.name):
                    raise ValueError(f"its name {hosted.game.name!r} is taken, or is no plain word")
            except (Exception, SystemExit) as error:
                log.exception("The game %s (%s) did not load: %r", entry.name, entry.value, error)
            else:
                hosted_games[hosted.game.name] = hosted
        return cls(hosted_games.values())

    def host_flags(self) -> dict[str, str]:
        """The games' own flags of `cardd`, with their help."""
        return {flag: line for hosted in self for flag, line in hosted.game.host_files.items()}

    def add_host_file(self, flag: str, value: Any) -> None:
        """Raises `RefusalError` for a faulty one."""
        for name, hosted in self._games.items():
            if flag in hosted.game.host_files:
                self._games[name] = HostedGame(
                    hosted.game.with_host_file(flag, value), hosted.entry
                )

    def add_host_files(self, flag: str, paths: Iterable[Path]) -> None:
        """Raises `ClickException` for a faulty one."""
        self._host_files[flag] = list(paths)
        add_host_files(self.add_host_file, flag, self._host_files[flag])

    def read_again(self, name: str) -> AnyGame:
        """The game that the host's files would give now. What is hosted stays as it is."""
        fresh = Catalog(hosted for hosted in self._without_files if hosted.game.name == name)
        for flag in fresh.host_flags():
            for path in self._host_files.get(flag, ()):
                try:
                    fresh.add_host_files(flag, [path])
                except click.ClickException as error:
                    raise RefusalError(error.message.replace(str(path), path.name)) from None
        return fresh[name].game

    def __iter__(self) -> Iterator[HostedGame]:
        return iter(self._games.values())

    def __contains__(self, name: str) -> bool:
        return name in self._games

    def __getitem__(self, name: str) -> HostedGame:
        hosted = self._games.get(name) or self._games.get(name.lower())
        if hosted is None:
            raise RefusalError(unknown("game", name, self._games), Code.NO_GAME)
        return hosted
