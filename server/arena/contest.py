"""A contest: all that decides its result, and the games that follow from that."""

import math
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

from msgspec import Struct

from cardd.core.chance import Chance, derive_key
from cardd.server.arena.entrants import Entrant, distinct
from cardd.server.catalog import Catalog, HostedGame

MAX_BOTS = 64
MAX_LINEUPS = 5_000
MAX_GAMES = 100_000_000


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
    """Every lineup plays the same `deals`, each once from every seat."""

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
        return Catalog.installed()[self.game].with_material(self.material)

    @property
    def lineups(self) -> list[tuple[int, ...]]:
        """Each is the entrants at one table. If there are too few, the last fills the seats."""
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
        """All the stints of one run of deals come before any of the next."""
        run, rest = divmod(index, self.games_of_a_deal)
        deals = range(run * self.stint, min((run + 1) * self.stint, self.deals))
        return Stint(deals, *divmod(rest, self.seats))

    def number(self, stint: Stint, deal: int) -> int:
        """Of a game, from 1. The duplicates of a deal are neighbours."""
        return 1 + deal * self.games_of_a_deal + stint.lineup * self.seats + stint.rotation

    def locate(self, number: int) -> tuple[int, int]:
        """A game's stint, by index, and its deal."""
        deal, rest = divmod(number - 1, self.games_of_a_deal)
        return deal // self.stint * self.games_of_a_deal + rest, deal

    def names(self, stint: Stint) -> list[str]:
        """By place in the lineup."""
        return distinct(self.entrants[entrant].name for entrant in self.lineups[stint.lineup])

    def seating(self, stint: Stint, deal: int) -> list[int]:
        """By seat, the place in the lineup. Who follows whom is drawn anew for each deal."""
        order = list(range(self.seats))
        if self.seats > 2:
            Chance(derive_key("arena seating", self.seed, deal)).shuffle(order)
        return order[stint.rotation :] + order[: stint.rotation]

    def secret(self, deal: int) -> bytes:
        return derive_key("arena deal", self.seed, deal)

    def key(self, deal: int) -> bytes:
        """That of a table with this secret, to which no player adds entropy."""
        return derive_key(self.secret(deal), *[""] * self.seats)

    def bot_seed(self, deal: int, seat: int) -> int:
        """A hash apart from the deal's, of 32 bits since numpy takes no more."""
        return int.from_bytes(derive_key("arena bot", self.seed, deal, seat)[:4])


def usual_stint(deals: int) -> int:
    """Long enough to repay starting the bots, and short enough to share among many cores."""
    return min(deals, max(10, round(2 * math.sqrt(deals))), 1000)


@cache
def _lineups(bots: int, seats: int) -> list[tuple[int, ...]]:
    if bots < seats:
        return [tuple(min(place, bots - 1) for place in range(seats))]
    return list(combinations(range(bots), seats))
