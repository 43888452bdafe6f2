"""`cardc bot` on a live server: which tables it sits at, and what it prints."""

from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

from cardd.client.bot.line import Line
from cardd.client.bot.mind import Mind, Update
from cardd.client.bot.source import Source, load
from cardd.client.bot.tables import play_tables
from cardd.client.bot.typed import read_typed
from cardd.client.console import Console
from cardd.client.errors import RefusedError, UsageError
from cardd.client.net.address import Address
from cardd.protocol.errors import Code
from cardd.protocol.messages import Create, GameInfo, Join
from cardd.protocol.text import MAX_NAME, room_code


class Wishes(NamedTuple):
    """The flags of the command."""

    name: str | None
    game: str | None
    rooms: Sequence[str]
    options: dict[str, str]
    setup: dict[str, str]
    seats: int | None
    bots: Sequence[str]
    games: int | None
    tables: int | None
    password: str | None
    table_password: str | None


def play_live(bot: str, address: Address, wishes: Wishes) -> None:
    source = load(bot)
    game = wishes.game or source.game
    if not game and not wishes.rooms:
        raise UsageError(
            f'{bot} does not say which game it plays. Put a line such as GAME = "memory" in it, '
            "or give --game or --room."
        )
    name = wishes.name or source.name[:MAX_NAME]
    try:
        with Line(address, name, wishes.password) as line:
            info = next((info for info in line.games if info.name == (game or "").lower()), None)
            joins = _joins(line.games, wishes)
            at_once = len(joins) or wishes.tables or 1
            requests = joins or repeat(
                _create(game or "", info, source, wishes), wishes.games or at_once
            )
            report = _Report(line.name, game, address)
            try:
                play_tables(line, Mind(source.decide), requests, at_once, report.seat, report.end)
            finally:
                report.sum_up()
    except RefusedError as error:
        if error.code != Code.NAME_TAKEN:
            raise
        raise RefusedError(f"Someone else has the name {name} there. Give --name.") from None


def _joins(games: Sequence[GameInfo], wishes: Wishes) -> list[Join]:
    # A table's game is not known before sitting down, so any game's setup may be meant.
    fields = {k: v for game in games for k, v in game.setup.get("properties", {}).items()}
    setup = read_typed({"properties": fields}, wishes.setup)
    codes = dict.fromkeys(map(room_code, wishes.rooms))
    return [Join(room=code, setup=setup, password=wishes.table_password) for code in codes]


def _create(game: str, info: GameInfo | None, source: Source, wishes: Wishes) -> Create:
    if info is None:
        # The server's refusal names the games that it has.
        return Create(game=game)
    bots = list(wishes.bots)
    if not bots and wishes.seats is None:
        opponents = min(max(info.min_seats, 2), info.max_seats) - 1
        bots = ["easy" if "easy" in info.bots else "random"] * opponents
    usual = source.options if (source.game or game).lower() == info.name else {}
    return Create(
        game=info.name,
        options=usual | read_typed(info.options, wishes.options),
        setup=read_typed(info.setup, wishes.setup),
        seats=wishes.seats,
        bots=bots,
        password=wishes.table_password,
    )


class _Report:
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
        if not result or update["seat"] is None:
            return self._say(f"{update['room']}: The table closed with no result.")
        ranks, seat = result["ranks"], update["seat"]
        outcome = "lost" if ranks[seat] > 1 else "won" if ranks.count(1) == 1 else "drew"
        self._outcomes[outcome] += 1
        self._scored += result["scores"][seat]
        scores = ", ".join(map("{} {:,}".format, result["players"], result["scores"]))
        return self._say(f"{update['room']}: {self._name} {outcome}. Scores: {scores}.")

    def sum_up(self) -> None:
        if (games := self._outcomes.total()) > 1:
            tally = "won {won}, drew {drew} and lost {lost}".format_map(self._outcomes)
            mean = self._scored / games
            self._say(f"Of {games:,} games {self._name} {tally}. Its mean score was {mean:,.2f}.")
