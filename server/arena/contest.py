"""A contest: the terms that decide its result, its schedule of games, and one of those games."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cardd.core.chance import Chance, derive_key
from cardd.core.game import Action, Event, RoomRequest
from cardd.core.match import Match
from cardd.protocol.messages import ClockInfo, Result, SeatClock, SeatInfo, Update
from cardd.server.arena.entrants import Entrant, distinct
from cardd.server.catalog import Catalog, HostedGame
from cardd.server.sessions.protocol import build_update
from cardd.server.table import Sitter, Table

MAX_BOTS = 64
MAX_LINEUPS = 5_000
MAX_GAMES = 100_000_000
_ENOUGH_STINTS = 24


class Limits(Struct, frozen=True):
    """Seconds for an outside bot to start, for each move and in its bank; and moves in a game."""

    startup: float = 15
    move: float = 1
    bank: float = 10
    moves: int = 10_000


class Stint(NamedTuple):
    """A run of deals that one lineup plays in one rotation, with bots that are started for it.

    So no process sees a deal twice, and what a bot remembers does not depend on the workers.
    """

    deals: range
    lineup: int
    rotation: int


class Contest(Struct, frozen=True, kw_only=True):
    """The terms of a contest. Every lineup plays the same `deals`, each once from every seat."""

    version: str
    game: str
    rules_version: int
    material: bytes = b""
    options: dict[str, Any]
    entrants: tuple[Entrant, ...]
    seats: int
    deals: int
    stint: int
    limits: Limits = Limits()
    seed: int

    def hosted(self) -> HostedGame:
        """The game with this contest's material, and its version of the rules if that is kept."""
        hosted = Catalog.installed(self.game)[self.game].with_material(self.material)
        return hosted.at_version(self.rules_version)

    @property
    def lineups(self) -> list[tuple[int, ...]]:
        """The entrants at each table. If there are too few, the last fills the seats."""
        return _lineups(len(self.entrants), self.seats)

    @property
    def games(self) -> int:
        return self.deals * self.games_of_a_deal

    @property
    def games_of_a_deal(self) -> int:
        return len(self.lineups) * self.seats

    @property
    def stints(self) -> int:
        return math.ceil(self.deals / self.stint) * self.games_of_a_deal

    def stint_at(self, index: int) -> Stint:
        """The stint with this index. All those of one run of deals come before any of the next."""
        run, rest = divmod(index, self.games_of_a_deal)
        deals = range(run * self.stint, min((run + 1) * self.stint, self.deals))
        return Stint(deals, *divmod(rest, self.seats))

    def number(self, stint: Stint, deal: int) -> int:
        """A game's number, from 1. The duplicates of a deal are neighbours."""
        return 1 + deal * self.games_of_a_deal + stint.lineup * self.seats + stint.rotation

    def locate(self, number: int) -> tuple[int, int]:
        """A game's stint, by index, and its deal."""
        deal, rest = divmod(number - 1, self.games_of_a_deal)
        return deal // self.stint * self.games_of_a_deal + rest, deal

    def names(self, stint: Stint) -> list[str]:
        """The bots' names, by place in the lineup."""
        return distinct(self.entrants[entrant].name for entrant in self.lineups[stint.lineup])

    def seating(self, stint: Stint, deal: int) -> list[int]:
        """Each seat's place in the lineup. Who follows whom is drawn anew for each deal."""
        order = list(range(self.seats))
        if self.seats > 2:
            Chance(derive_key("arena seating", self.seed, deal)).shuffle(order)
        return order[stint.rotation :] + order[: stint.rotation]

    def secret(self, deal: int) -> bytes:
        return derive_key("arena deal", self.seed, deal)

    def bot_seed(self, deal: int, seat: int) -> int:
        """The seed for a bot's own random numbers. It has 32 bits, since numpy takes no more."""
        return int.from_bytes(derive_key("arena bot", self.seed, deal, seat)[:4])


def default_stint(deals: int, games_of_a_deal: int) -> int:
    """A stint's length: enough to repay starting the bots, and short enough for many cores."""
    runs = math.ceil(_ENOUGH_STINTS / games_of_a_deal)
    return min(deals, max(10, round(2 * math.sqrt(deals)), math.ceil(deals / runs)), 1000)


@cache
def _lineups(bots: int, seats: int) -> list[tuple[int, ...]]:
    if bots < seats:
        return [tuple(min(place, bots - 1) for place in range(seats))]
    return list(combinations(range(bots), seats))


class ContestGame:
    """One game of a contest, with the table record and the updates that a server would have.

    By seat: `places` in the lineup, `entrants`, `names`, and the seconds left in `banks`.
    """

    def __init__(
        self,
        contest: Contest,
        hosted: HostedGame,
        options: Any,
        stint: Stint,
        deal: int,
        names: list[str],
    ) -> None:
        self.contest, self.hosted, self.options, self.deal = contest, hosted, options, deal
        self.number = contest.number(stint, deal)
        self.code = f"G{self.number}"
        self.places = contest.seating(stint, deal)
        self.entrants = [contest.lineups[stint.lineup][place] for place in self.places]
        self.names = [names[place] for place in self.places]
        self.seats = [self._seat_info(seat) for seat in range(contest.seats)]
        self.banks = [contest.limits.bank] * contest.seats
        given = [contest.entrants[entrant].setup for entrant in self.entrants]
        self.table = Table(
            code=self.code,
            game=contest.game,
            version=contest.rules_version,
            options=contest.options,
            material=hosted.material_hash,
            secret=contest.secret(deal),
            host="arena",
            size=contest.seats,
            seats=tuple(
                Sitter(name, seat.bot, seat.level, setup)
                for name, seat, setup in zip(self.names, self.seats, given, strict=True)
            ),
            seats_at_start=contest.seats,
            status="playing",
            # The secret is never sent, since it would give away the deal's duplicates.
            verifiable=False,
        )
        setups = [msgspec.convert(setup, hosted.game.setup_type) for setup in given]
        self.match, start = Match.start(hosted.game, options, setups, self.table.chance_key())
        self.moves = [start]
        self._note_result()

    def play(self, seat: int, action: Action | RoomRequest) -> None:
        """Makes a move, or raises `RefusalError`."""
        self.match, move = self.match.play(seat, action)
        self.moves.append(move)
        self._note_result()

    def events(self, seat: int, first_move: int = 0) -> list[Event]:
        """What the seat was told, from that move on."""
        moves = self.moves[first_move:]
        return [told.event for move in moves for told in move.told if told.reaches(seat)]

    def update(self, seat: int, events: Sequence[Event]) -> Update:
        clock = None if self.table.result else self._clock()
        return build_update(
            self.table, self.match, seat, self.seats, clock, events, offer_plans=False
        )

    def _note_result(self) -> None:
        if not self.match.deciding:
            result = Result(self.names, *self.match.standing())
            self.table = replace(self.table, status="over", result=result)

    def _seat_info(self, seat: int) -> SeatInfo:
        entrant = self.contest.entrants[self.entrants[seat]]
        level = entrant.target if entrant.kind == "house" else None
        return SeatInfo(self.names[seat], bot=level is not None, connected=True, level=level)

    def _clock(self) -> ClockInfo:
        limits, deciding = self.contest.limits, self.match.deciding
        clocks = [
            None if info.bot else SeatClock(seat in deciding, limits.move, round(bank, 1))
            for seat, (info, bank) in enumerate(zip(self.seats, self.banks, strict=True))
        ]
        return ClockInfo(limits.move, limits.bank, clocks)
