"""The state of a game: who sits where, with what, and the hand that they are playing."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from cardd.core.games.holdem.events import Cards, Showed, Won
from cardd.core.games.holdem.hand import Hand
from cardd.core.games.holdem.options import Options

Presence = Literal["sitting_in", "sitting_out", "left"]
Missed = Literal["nothing", "hands", "big_blind"]


class Phase(StrEnum):
    """`showdown` passes within one move, so no view has it."""

    WAITING = "waiting"
    PREFLOP = "preflop"
    FLOP = "flop"
    TURN = "turn"
    RIVER = "river"
    SHOWDOWN = "showdown"
    OVER = "over"


BETTING = frozenset({Phase.PREFLOP, Phase.FLOP, Phase.TURN, Phase.RIVER})


class Player(Struct, frozen=True, gc=False):
    """One seat's chips and standing. During a hand `stack` stands still, and `Hand` counts.

    `bought` includes rebuys. `missed` is what went by since they were last dealt in, and `posts`
    says that they got ready by offering a missed big blind. `busted` is the number of the hand
    that took their last chip, and their stack at its start. `left_in` is the number of the hand
    in or after which they left with chips, or 0 once they are back.
    """

    stack: int
    bought: int
    presence: Presence = "sitting_in"
    ready: bool = False
    missed: Missed = "nothing"
    posts: bool = False
    busted: tuple[int, int] = (0, 0)
    left_in: int = 0

    @property
    def owes_blind(self) -> bool:
        return self.missed == "big_blind"


class Deal(Struct, frozen=True, gc=False):
    """The seats and their cards by position, and all five cards of the board."""

    seats: tuple[int, ...]
    holes: tuple[Cards, ...]
    board: Cards

    @property
    def button(self) -> int:
        return self.seats[-1]

    @property
    def small_blind(self) -> int:
        return self.seats[blind_positions(len(self.seats))[0]]

    @property
    def big_blind(self) -> int:
        return self.seats[blind_positions(len(self.seats))[1]]


def blind_positions(players: int) -> tuple[int, int]:
    """Of the small blind and the big. With two players the button, who is last, posts the small."""
    return (1, 0) if players == 2 else (0, 1)


class Table(Struct):
    """A move works on a `copy`. Between hands, the last hand stays for all to look at.

    `turned` counts the board's cards that lie face up, and with `hands_up` the live hands do too.
    `version` is that of the rules. Under version 1 no blind is ever owed, and ranks are by net.
    """

    options: Options
    players: tuple[Player, ...]
    deal: Deal
    hand: Hand
    phase: Phase = Phase.PREFLOP
    hand_number: int = 1
    turned: int = 0
    hands_up: bool = False
    shown: tuple[Showed, ...] = ()
    wins: tuple[Won, ...] = ()
    version: int = 1

    def copy(self) -> "Table":
        return replace(self, hand=self.hand.copy())

    def set_player(self, seat: int, player: Player) -> None:
        """Replaces a player, or adds one in the next unused seat."""
        self.players = (*self.players[:seat], player, *self.players[seat + 1 :])

    def awaited(self) -> list[int]:
        """Between hands, the seats that have yet to get ready or to rebuy."""
        return list(filter(self.awaits, range(len(self.players))))

    def awaits(self, seat: int) -> bool:
        player = self.players[seat]
        if player.ready or player.presence != "sitting_in":
            return False
        return player.stack > 0 or self.options.rebuy

    def live_position(self, seat: int) -> int | None:
        """Where the seat sits in the running hand, unless it has no cards."""
        if self.phase in BETTING and seat in self.deal.seats:
            position = self.deal.seats.index(seat)
            if position in self.hand.live:
                return position
        return None

    def stack(self, seat: int) -> int:
        """The chips that the seat has behind at this moment."""
        if self.phase in BETTING and seat in self.deal.seats:
            return self.hand.stacks[self.deal.seats.index(seat)]
        return self.players[seat].stack
