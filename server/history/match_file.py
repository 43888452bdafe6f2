"""Another program's match file, opened for the replay viewer by `cardc replay`."""

import os
from pathlib import Path
from typing import Any

import click
import trio

from cardd.core.game import Event, Recorded
from cardd.core.kernels.match_kernel import Deal
from cardd.core.match import AnyGame, Match, Tally
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.file_decoding import MIB
from cardd.protocol.text import MAX_NAME, clean, same_name, shorten
from cardd.server.catalog import Catalog, HostedGame
from cardd.server.files import read_text
from cardd.server.history.stored_game import THREADS, StoredGame
from cardd.server.rooms.client import RoomClient
from cardd.server.table import Sitter, Table

_LARGEST_FILE = 16 * MIB
_TITLE_CELLS = 32


class FileTimeline:
    """A match file's steps, with every state in memory."""

    def __init__(self, game: AnyGame, recorded: Recorded[Any, Any]) -> None:
        self._game, self._recorded = game, recorded
        self.options, self.steps = recorded.options, len(recorded.steps)
        self.deals = [
            step
            for step, (_, events) in enumerate(recorded.steps)
            if any(event.opens_deal for event in events)
        ]

    def move_number(self, step: int) -> int:
        return step

    async def events(self, step: int, count: int) -> list[list[Event]]:
        return [list(told) for _, told in self._recorded.steps[max(0, step + 1 - count) : step + 1]]

    async def match(self, step: int) -> Match:
        seats = len(self._recorded.names)
        tally = Tally(step + 1, 0, (1,) * seats, (0,) * (seats + 1))
        return Match(self._game, b"", self._recorded.steps[step][0], tally, (), Deal(), {})


async def open_match_file(client: RoomClient) -> tuple[StoredGame, FileTimeline]:
    """The file's first match, at a table that is in no store. A reader who played has that seat."""
    lobby = client.lobby
    if not (lobby.private and (given := os.environ.get("CARDD_MATCH_FILE"))):
        raise RefusalError("A match file is opened with `cardc replay FILE`.", Code.NOT_ALLOWED)
    path = Path(given)
    hosted, recorded = await trio.to_thread.run_sync(_read, lobby.catalog, path, limiter=THREADS)
    names = [shorten(clean(name), MAX_NAME) for name in recorded.names]
    table = Table(
        code=shorten(clean(path.name), _TITLE_CELLS),
        game=hosted.game.name,
        version=hosted.game.version,
        options={},
        secret=b"",
        host=client.player,
        size=len(names),
        seats=tuple(map(Sitter, names)),
        status="over",
    )
    seat = next((seat for seat, name in enumerate(names) if same_name(name, client.player)), None)
    return StoredGame(lobby.store, hosted, table, seat), FileTimeline(hosted.game, recorded)


def _read(catalog: Catalog, path: Path) -> tuple[HostedGame, Recorded[Any, Any]]:
    try:
        text = read_text(path, _LARGEST_FILE)
        for hosted in catalog:
            if recorded := hosted.game.read_match(text):
                return hosted, recorded
    except click.ClickException as error:
        raise RefusalError(error.message, Code.UNREADABLE) from None
    except RefusalError as error:
        raise RefusalError(f"{path.name}: {error.message}", Code.UNREADABLE) from None
    raise RefusalError(f"{path.name} holds no match that can be shown here.", Code.UNREADABLE)
