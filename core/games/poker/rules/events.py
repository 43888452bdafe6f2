"""What happens at a table. Everyone is told all of it, but for `Dealt`."""

from typing import ClassVar, Literal

from cardd.core.game import Event, Record

Cards = tuple[str, ...]
Street = Literal["flop", "turn", "river"]
ForcedBet = Literal["ante", "small_blind", "big_blind", "missed_blind", "straddle"]


class Pot(Record, frozen=True):
    """A pot, and the seats that can still win it."""

    amount: int
    seats: tuple[int, ...]


def blind_positions(players: int, dead_small_blind: bool = False) -> tuple[int | None, int]:
    """The positions of the small blind and the big. Of two, the button posts the small."""
    return (1, 0) if players == 2 else (None, 0) if dead_small_blind else (0, 1)


class HandStarted(Event, frozen=True, omit_defaults=True):
    """Hand `number` begins, the first being 1.

    `seats` are those dealt in, from the button's left round to the button, and `stacks` their
    chips before any ante or blind. With `big_blind_ante`, only the big blind pays `ante`.
    `dead_small_blind` is sent only when true: the first of `seats` then has the big blind.
    """

    opens_deal: ClassVar[bool] = True

    number: int
    button: int
    seats: tuple[int, ...]
    stacks: tuple[int, ...]
    blinds: tuple[int, int]
    ante: int
    big_blind_ante: bool
    dead_small_blind: bool = False

    @property
    def blind_positions(self) -> tuple[int | None, int]:
        return blind_positions(len(self.seats), self.dead_small_blind)


class Posted(Event, frozen=True):
    """A forced bet. `amount` is what was paid, which is less than was due from a short stack.

    A `missed_blind` brings the player's bet up to the big blind, and counts towards a call.
    """

    seat: int
    kind: ForcedBet
    amount: int
    all_in: bool


class Dealt(Event, frozen=True):
    """A player's own cards, told to that player alone."""

    seat: int
    cards: Cards


class Folded(Event, frozen=True):
    """A player gave up the hand: in turn, or at any moment by leaving."""

    seat: int


class Checked(Event, frozen=True):
    """A player stayed in without betting."""

    seat: int


class Called(Event, frozen=True):
    """A player added `amount` to match the highest bet, or as much of it as they had."""

    seat: int
    amount: int
    all_in: bool


class Raised(Event, frozen=True):
    """A player added `amount`, lifting the highest bet `by` so much, `to` so much.

    For the first bet of a round, `by` equals `to`.
    """

    seat: int
    by: int
    to: int
    amount: int
    all_in: bool


class Returned(Event, frozen=True):
    """The part of a bet that nobody called went back."""

    seat: int
    amount: int


class BoardDealt(Event, frozen=True, omit_defaults=True):
    """The new cards of the board: three on the flop, and one each on the turn and the river.

    `run`, here and in `showed` and `won`, is sent only if the board is run twice: it is 1 or 2.
    """

    street: Street
    cards: Cards
    run: int = 0


class TurnedUp(Event, frozen=True):
    """No more betting is possible, so a hand lies open while the board is dealt out."""

    seat: int
    cards: Cards


class RunOut(Event, frozen=True):
    """The open `hands` wait for the next street. With `board` and `pots`, they fix the chances."""

    hands: tuple[TurnedUp, ...]
    board: Cards
    pots: tuple[Pot, ...]


class Showed(Event, frozen=True, omit_defaults=True):
    """A hand at the showdown: the cards, the name of what they make, and its `best` five."""

    seat: int
    cards: Cards
    hand: str
    best: Cards
    run: int = 0


class Mucked(Event, frozen=True):
    """A beaten hand stayed hidden at the showdown."""

    seat: int


class Revealed(Event, frozen=True):
    """After a hand, a player chose to show these cards."""

    seat: int
    cards: Cards


class ChoseRuns(Event, frozen=True):
    """A player asked for the rest of the board to be dealt `twice`, or once, which settles it."""

    seat: int
    twice: bool


class Won(Event, frozen=True, omit_defaults=True):
    """A pot went to `seats`, each getting the matching one of `shares`.

    `pot` is 0 for the main pot and counts up through the side pots, of `pots` in all. `hand`
    names the winning hand, or is nil if all the others folded.
    """

    pot: int
    pots: int
    seats: tuple[int, ...]
    shares: tuple[int, ...]
    hand: str | None
    run: int = 0

    @property
    def ends_hand(self) -> bool:
        return self.pot == self.pots - 1 and self.run != 1


class Readied(Event, frozen=True):
    """A player is ready for the next hand."""

    seat: int


class Rebought(Event, frozen=True):
    """A player with no chips took `amount` new ones, and is ready unless they owe a blind."""

    seat: int
    amount: int


class AskedTopUp(Event, frozen=True):
    """A player's stack will be filled up `to` so many chips when this hand is over."""

    seat: int
    to: int


class ToppedUp(Event, frozen=True):
    """A player bought `amount` more chips."""

    seat: int
    amount: int


class ChoseStraddle(Event, frozen=True):
    """A player will straddle when next they sit after the big blind, or with `on` false, not."""

    seat: int
    on: bool


class Joined(Event, frozen=True):
    """A player sat down, or came back, with `stack` chips."""

    seat: int
    stack: int


class Left(Event, frozen=True):
    """A player left. Their seat number and their chips stay theirs."""

    seat: int


class SatOut(Event, frozen=True):
    """A player is not dealt in from the next hand on."""

    seat: int


class SatIn(Event, frozen=True):
    """A player who sat out plays again: from the next hand, unless they owe a blind."""

    seat: int


class CalledOff(Event, frozen=True):
    """The game was ended during a hand, and all that was bet in it went back."""


class GameEnded(Event, frozen=True):
    """No more hands are dealt."""


PokerEvent = (
    HandStarted
    | Posted
    | Dealt
    | Folded
    | Checked
    | Called
    | Raised
    | Returned
    | BoardDealt
    | TurnedUp
    | RunOut
    | Showed
    | Mucked
    | Revealed
    | ChoseRuns
    | Won
    | Readied
    | Rebought
    | AskedTopUp
    | ToppedUp
    | ChoseStraddle
    | Joined
    | Left
    | SatOut
    | SatIn
    | CalledOff
    | GameEnded
)
