"""The bot library: one function from an update to an action is a whole bot.

from cardd.client.bot import play

result = play(lambda update: update["legal"][0], "host:7000", name="ana", room="KQ7F")
"""

import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import Any

from cardd.client.bot.decider import Decide, Decider, Update
from cardd.client.bot.tracebacks import drop_our_frames
from cardd.client.errors import ClientError, LinkError, RefusedError
from cardd.client.net.address import parse_address
from cardd.protocol.errors import Code
from cardd.protocol.messages import Create, Join, Register
from cardd.protocol.text import room_code

__all__ = ["BotError", "play", "play_many", "play_tournament"]

MOST_TABLES = 64


class BotError(Exception):
    """Raised when a bot cannot play on.

    `code` is the protocol's, `unreachable`, `certificate` or `local`.
    """

    def __init__(self, message: str, code: str = "local") -> None:
        super().__init__(message)
        self.code = code


def play(
    decide: Decide,
    server: str,
    *,
    name: str,
    room: str | None = None,
    password: str | None = None,
    game: str | None = None,
    options: Mapping[str, Any] | None = None,
    seats: int | None = None,
    bots: Sequence[str] | None = None,
    setup: Mapping[str, Any] | None = None,
    table_password: str | None = None,
) -> dict[str, Any]:
    """Plays one game at `server` (`HOST[:PORT]`), and returns its `{players, ranks, scores}`.

    Give `room` to join a table, or `game` to create one with `options`, `seats` and house `bots`.
    `setup` holds this player's own choices, in a game that has any. `password` is the server's.
    `table_password` opens the table that is joined, or locks the one that is created.

    `decide` is called once for each decision, with the latest update, whose `events` are all those
    since the last call. It returns an action. If it is async, it runs under asyncio. What it raises
    is raised from here. A link that is lost is made again, however long that takes; any other
    failure is a `BotError`.
    """
    with _PublicErrors():
        request = _request(room, game, options, seats, bots, setup, table_password)
        return _play(decide, server, name, password, [request], 1)[0]


def play_many(
    decide: Decide,
    server: str,
    *,
    name: str,
    rooms: Sequence[str] = (),
    games: int | None = None,
    tables: int | None = None,
    password: str | None = None,
    game: str | None = None,
    options: Mapping[str, Any] | None = None,
    seats: int | None = None,
    bots: Sequence[str] | None = None,
    setup: Mapping[str, Any] | None = None,
    table_password: str | None = None,
) -> list[dict[str, Any]]:
    """As `play`, for several games on one connection. The results are in the order of sitting down.

    Give `rooms` to play at all of those at once. Or give `game`, to play so many `games` at so many
    `tables` at a time. With several tables, a plain `decide` is called from a thread for each.
    """
    with _PublicErrors():
        if isinstance(rooms, str) or (rooms and (games, tables) != (None, None)):
            raise ValueError("rooms is a list of codes, and does not go with games or tables.")
        codes = list(dict.fromkeys(map(room_code, rooms)))
        at_once = len(codes) or (1 if tables is None else tables)
        count = at_once if games is None else games
        if not 1 <= at_once <= MOST_TABLES or count < 1:
            raise ValueError(f"A bot plays at least 1 game, at 1 to {MOST_TABLES} tables at once.")
        table = game, options, seats, bots, setup, table_password
        joins = [_request(code, *table) for code in codes]
        requests = joins or repeat(_request(None, *table), count)
        return _play(decide, server, name, password, requests, at_once)


def play_tournament(
    decide: Decide,
    server: str,
    *,
    name: str,
    tournament: str,
    password: str | None = None,
    setup: Mapping[str, Any] | None = None,
    table_password: str | None = None,
) -> list[dict[str, Any]]:
    """As `play`, for all of the bot's games in the tournament with that code.

    It returns the standings when the tournament is over. `table_password` is the tournament's.
    """
    from cardd.client.bot.connection import Connection, play_in_tournament

    request = Register(tournament=tournament, setup=dict(setup or {}), password=table_password)
    with _PublicErrors(), Connection(parse_address(server), name, password) as connection:
        final = play_in_tournament(
            connection, Decider(decide), request, partial(_log_seat, name), lambda _: None
        )
    standings: list[dict[str, Any]] = final["standings"]
    return standings


def _log_seat(name: str, update: Update) -> None:
    logging.getLogger(__name__).info("%s sits at the table %s.", name, update["room"])


def _request(
    room: str | None,
    game: str | None,
    options: Mapping[str, Any] | None,
    seats: int | None,
    bots: Sequence[str] | None,
    given_setup: Mapping[str, Any] | None,
    password: str | None,
) -> Create | Join:
    if (room is None) == (game is None):
        raise ValueError("Give either room, to join a table, or game, to create one.")
    if room is not None and (options, seats, bots) != (None, None, None):
        raise ValueError("options, seats and bots are for a new table, and do not go with room.")
    if isinstance(bots, str):
        raise ValueError(f"bots is a list of levels, such as [{bots!r}].")
    setup = dict(given_setup or {}) or None
    if room is not None:
        return Join(room=room, setup=setup, password=password)
    return Create(
        game=game or "",
        options=dict(options or {}),
        seats=seats,
        bots=list(bots or ()) or None,
        setup=setup,
        password=password,
    )


def _play(
    decide: Decide,
    server: str,
    name: str,
    password: str | None,
    requests: Iterable[Create | Join],
    at_once: int,
) -> list[dict[str, Any]]:
    # A bot's file may import this module and then run in the arena, which has no use for trio.
    from cardd.client.bot.connection import Connection, play_tables

    results: dict[int, dict[str, Any]] = {}

    def on_end(number: int, update: Update) -> None:
        if update["result"] is None:
            raise RefusedError(f"The table {update['room']} closed with no result.", Code.NO_ROOM)
        results[number] = update["result"]

    with Connection(parse_address(server), name, password) as connection:
        play_tables(
            connection, Decider(decide), requests, at_once, partial(_log_seat, name), on_end
        )
    return [results[number] for number in sorted(results)]


class _PublicErrors:
    """Makes a `BotError` of each of our failures, and leaves the author's exceptions their own."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        match error:
            case RefusedError():
                raise BotError(str(error), error.code) from None
            case LinkError():
                raise BotError(str(error), "unreachable") from None
            case ClientError():
                raise BotError(str(error)) from None
            case BaseException():
                drop_our_frames(error)
