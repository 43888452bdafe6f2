"""`cardc bot` on a live server: which tables it sits at, and what it prints."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from cardd.client.bot.connection import Connection, play_in_tournament, play_tables
from cardd.client.bot.decider import Decider, Update
from cardd.client.bot.loader import LoadedBot, load
from cardd.client.console import Console
from cardd.client.errors import RefusedError, UsageError
from cardd.client.net.address import Address
from cardd.protocol.errors import Code
from cardd.protocol.messages import Create, GameInfo, Join, Register
from cardd.protocol.text import MAX_NAME, room_code


class BotFlags(NamedTuple):
    """The flags of the command."""

    name: str | None
    game: str | None
    rooms: Sequence[str]
    tournament: str | None
    options: dict[str, str]
    setup: dict[str, str]
    seats: int | None
    bots: Sequence[str]
    games: int | None
    tables: int | None
    password: str | None
    table_password: str | None


def play_live(bot: str, address: Address, flags: BotFlags) -> None:
    """Loads the bot, and plays the games that the flags ask for."""
    source = load(bot)
    game = flags.game or source.game
    if not game and not flags.rooms and not flags.tournament:
        raise UsageError(
            f'{bot} does not say which game it plays. Put a line such as GAME = "memory" in it, '
            "or give --game, --room or --tournament."
        )
    name = flags.name or source.name[:MAX_NAME]
    try:
        with Connection(address, name, flags.password) as connection:
            if flags.tournament:
                report = _Report(connection.name, game, address)
                return _play_tournament(connection, Decider(source.decide), flags, report)
            info = next(
                (info for info in connection.games if info.name == (game or "").lower()), None
            )
            joins = _joins(connection.games, flags)
            at_once = len(joins) or flags.tables or 1
            requests = joins or repeat(
                _create(game or "", info, source, flags), flags.games or at_once
            )
            report = _Report(connection.name, game, address)
            try:
                play_tables(
                    connection, Decider(source.decide), requests, at_once, report.seat, report.end
                )
            finally:
                report.sum_up()
    except RefusedError as error:
        if error.code != Code.NAME_TAKEN:
            raise
        raise RefusedError(f"Someone else has the name {name} there. Give --name.") from None


def _play_tournament(
    connection: Connection, decider: Decider, flags: BotFlags, report: "_Report"
) -> None:
    code, setup = room_code(flags.tournament or ""), _any_setup(connection.games, flags)
    request = Register(tournament=code, setup=setup, password=flags.table_password)
    report.enter(code)
    final = play_in_tournament(connection, decider, request, report.seat, partial(report.end, 0))
    report.place(final["standings"])


def _any_setup(games: Sequence[GameInfo], flags: BotFlags) -> dict[str, Any]:
    """The typed setup. The game is not known before sitting down, so any game's may be meant."""
    fields = {k: v for game in games for k, v in game.setup.get("properties", {}).items()}
    return read_typed({"properties": fields}, flags.setup)


def _joins(games: Sequence[GameInfo], flags: BotFlags) -> list[Join]:
    setup = _any_setup(games, flags)
    codes = dict.fromkeys(map(room_code, flags.rooms))
    return [Join(room=code, setup=setup, password=flags.table_password) for code in codes]


def _create(game: str, info: GameInfo | None, source: LoadedBot, flags: BotFlags) -> Create:
    if info is None:
        # The server's refusal names the games that it has.
        return Create(game=game)
    bots = list(flags.bots)
    if not bots and flags.seats is None:
        opponents = min(max(info.min_seats, 2), info.max_seats) - 1
        bots = ["easy" if "easy" in info.bots else "random"] * opponents
    usual = source.options if (source.game or game).lower() == info.name else {}
    return Create(
        game=info.name,
        options=usual | read_typed(info.options, flags.options),
        setup=read_typed(info.setup, flags.setup),
        seats=flags.seats,
        bots=bots,
        password=flags.table_password,
    )


class _Report:
    """Prints a line as each game begins and ends, and a tally at the end."""

    def __init__(self, name: str, game: str | None, address: Address) -> None:
        self._name, self._game, self._address = name, game, address
        self._say = Console().say
        self._outcomes: Counter[str] = Counter()
        self._scored = 0

    def seat(self, update: Update) -> None:
        room, game, seats = update["room"], update["game"], update["seats"]
        if self._game and self._game.lower() != game:
            raise UsageError(f"The table {room} plays {game}, and this bot plays {self._game}.")
        others = [seat["name"] for seat in seats if seat["name"] not in (None, self._name)]
        against = f" with {', '.join(others)}" if others else ""
        self._say(f"{room}: {self._name} sits down to {game}{against}.")
        if update["status"] == "waiting":
            self._say(f"{room}: Waiting for players, who can join by that code at {self._address}.")

    def end(self, _number: int, update: Update) -> None:
        result: dict[str, Any] | None = update["result"]
        if result and update["seat"] is None and not update["host"]:
            return None
        if not result or update["seat"] is None:
            return self._say(f"{update['room']}: The table closed with no result.")
        ranks, seat = result["ranks"], update["seat"]
        outcome = "lost" if ranks[seat] > 1 else "won" if ranks.count(1) == 1 else "drew"
        self._outcomes[outcome] += 1
        self._scored += result["scores"][seat]
        scores = ", ".join(map("{} {:,}".format, result["players"], result["scores"]))
        return self._say(f"{update['room']}: {self._name} {outcome}. Scores: {scores}.")

    def enter(self, code: str) -> None:
        self._say(f"{code}: {self._name} enters, and waits to be seated.")

    def place(self, standings: list[dict[str, Any]]) -> None:
        own = next((row for row in standings if row["name"] == self._name and row["place"]), None)
        placed = f" {self._name} has place {own['place']} of {len(standings)}." if own else ""
        self._say(f"The tournament is over.{placed}")

    def sum_up(self) -> None:
        if (games := self._outcomes.total()) > 1:
            tally = "won {won}, drew {drew} and lost {lost}".format_map(self._outcomes)
            mean = self._scored / games
            self._say(f"Of {games:,} games {self._name} {tally}. Its mean score was {mean:,.2f}.")


_SWITCH = {"off": False, "on": True, "no": False, "yes": True, "false": False, "true": True}


def read_typed(schema: Mapping[str, Any], typed: Mapping[str, str]) -> dict[str, Any]:
    """Reads typed options by the JSON Schema that the server gave for them.

    What does not fit stays text, so that the server is the one to explain it.
    """
    fields = schema.get("properties", {})
    names = (name.lower().replace("-", "_") for name in typed)
    return {
        name: _read_value(fields.get(name, {}), text.strip())
        for name, text in zip(names, typed.values(), strict=True)
    }


def _read_value(schema: Mapping[str, Any], text: str) -> Any:
    schema = next((one for one in schema.get("anyOf", ()) if one.get("type") != "null"), schema)
    match schema.get("type"):
        case "boolean":
            return _SWITCH.get(text.lower(), text)
        case "integer" if re.fullmatch(r"[-+]?[0-9]{1,18}", text):
            return int(text)
        case "array":
            items = schema.get("prefixItems") or [schema.get("items") or {}]
            words = re.findall(r"[^\s,/\[\]]+", text)
            return [
                _read_value(items[min(at, len(items) - 1)], word) for at, word in enumerate(words)
            ]
    return next((one for one in schema.get("enum", ()) if str(one).lower() == text.lower()), text)
