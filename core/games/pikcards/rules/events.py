"""What happens in a game. Everyone is told all of it, unless an event says otherwise."""

from typing import ClassVar, Literal

from cardd.core.game import Event, Record
from cardd.core.games.pikcards.cards.language import Kind, On, Tag

Cause = Literal["attack", "counter_attack", "effect", "decay", "empty_deck"]
Reason = Literal[
    "attack",
    "power",
    "immune",
    "buried",
    "bonus",
    "digging",
    "weakness",
    "lethal",
    "defense",
    "halved",
    "doubled",
    "capped",
    "passive",
]
Loss = Literal["died", "effect", "wall", "replaced", "carrier_left", "hand_full"]


class Ref(Record, frozen=True):
    """A card on the field, where it was at that moment. An Exploration may have no lane."""

    id: int
    name: str
    kind: Kind
    seat: int
    lane: int | None


class Part(Record, frozen=True):
    """One term of a hit's sum. The `amount`s of a hit's parts add up to its damage.

    The first is `attack`, or `power` for any other damage. `tag` is the element or trait of an
    `immune`, `weakness` or `lethal` part, or that which got past some `defense`. `card` gave a
    `bonus` (which may be negative), or had the hit `halved`, `doubled` or `capped`. `buried` is
    damage that cannot reach, and `passive` makes the sum exactly 1.
    """

    why: Reason
    amount: int
    tag: Tag | None = None
    card: str | None = None


class GameStarted(Event, frozen=True):
    """A game begins on this many lanes. `round` is the first that the players play themselves."""

    opens_deal: ClassVar[bool] = True

    lanes: int
    round: int
    scenario: bool


class Swapped(Event, frozen=True):
    """Told to that seat alone: it `gave` these cards back and `got` those."""

    seat: int
    gave: tuple[str, ...]
    got: tuple[str, ...]


class Ready(Event, frozen=True):
    """A player has decided on the opening swap."""

    seat: int


class RoundStarted(Event, frozen=True):
    """Energy and Time become `round`. The seat `morning` acts first."""

    round: int
    morning: int


class TurnStarted(Event, frozen=True):
    """A player's Morning or Afternoon begins."""

    seat: int
    part: Literal["morning", "afternoon"]


class TurnEnded(Event, frozen=True):
    """A player's turn is over. It was `forced` if they had used up their actions."""

    seat: int
    forced: bool


class NightFell(Event, frozen=True):
    """The Start of Night."""

    opens_deal: ClassVar[bool] = True

    round: int


class NightEnded(Event, frozen=True):
    """The End of Night: all lanes have fought."""

    round: int


class RoundEnded(Event, frozen=True):
    """The End of Round."""

    round: int


class Drew(Event, frozen=True):
    """A player drew a card. Only they are told its `name`."""

    seat: int
    name: str | None


class HandWasFull(Event, frozen=True):
    """A card was not drawn or not conjured, for lack of room in the hand."""

    seat: int
    missed: Literal["draw", "conjure"]


class Conjured(Event, frozen=True):
    """A new card went into a player's hand."""

    seat: int
    name: str


class ShuffledIn(Event, frozen=True):
    """New cards went into a player's deck."""

    seat: int
    name: str
    count: int


class Played(Event, frozen=True):
    """A card was played for this `energy`. `time` is the change to the pool: a gain by morning."""

    card: Ref
    energy: int
    time: int
    target: Ref | None


class PlayedFaceDown(Event, frozen=True):
    """A Mystery minion was placed, as in `played`. Only its player is told its `name`."""

    seat: int
    id: int
    lane: int
    energy: int
    time: int
    name: str | None


class Revealed(Event, frozen=True):
    """A Mystery minion was turned face up."""

    card: Ref


class Summoned(Event, frozen=True):
    """A new minion came onto the field."""

    card: Ref


class Moved(Event, frozen=True):
    """A minion went from `card.lane` to the lane `to`."""

    card: Ref
    to: int


class Buried(Event, frozen=True):
    """A minion went under the ground."""

    card: Ref


class Surfaced(Event, frozen=True):
    """A buried minion came up."""

    card: Ref


class Returned(Event, frozen=True):
    """A card went to the hand of the seat `to`. `time` was paid, or is None if it was forced."""

    card: Ref
    to: int
    time: int | None


class Discarded(Event, frozen=True):
    """A card left the field for good."""

    card: Ref
    why: Loss


class DiscardedFromHand(Event, frozen=True):
    """A player lost a card from their hand."""

    seat: int
    name: str


class Triggered(Event, frozen=True):
    """The card's ability at this index takes effect, in the events that follow."""

    card: Ref
    ability: int
    on: On


class Damaged(Event, frozen=True):
    """A hit on the minion `target` of `seat`, or without one on that player. `amount` may be 0.

    Health went from `before` to `after`, which is never below 0. `with_previous` marks a hit that
    landed at the same moment as the one before.
    """

    cause: Cause
    source: Ref | None
    seat: int
    target: Ref | None
    amount: int
    before: int
    after: int
    parts: tuple[Part, ...]
    with_previous: bool = False


class Healed(Event, frozen=True):
    """The minion `target` of `seat`, or that player, gained Health. `over` is an OverHeal."""

    seat: int
    target: Ref | None
    before: int
    after: int
    over: bool


class StatsChanged(Event, frozen=True):
    """A minion's stats changed. Each is a pair: before and after."""

    card: Ref
    attack: tuple[int, int]
    health: tuple[int, int]
    defense: tuple[int, int]


class TraitsChanged(Event, frozen=True):
    """A minion gained or lost traits or elements."""

    card: Ref
    gained: tuple[Tag, ...]
    lost: tuple[Tag, ...]


class Gained(Event, frozen=True):
    """An effect changed a player's Energy and the Time pool by this much."""

    seat: int
    energy: int
    time: int


class WoreOff(Event, frozen=True):
    """What a minion had until the end of the round is gone. The events that follow say what."""

    card: Ref


class TriggersDropped(Event, frozen=True):
    """This action has set off `limit` triggers, and any more are dropped."""

    limit: int


class GameEnded(Event, frozen=True):
    """A player is at 0 Health, or the last round is over. A draw has no `winner`."""

    winner: int | None
    why: Literal["health", "last_round"]
    health: tuple[int, int]


class Arranged(Event, frozen=True):
    """A scenario put these cards on the field, or set Health, Energy or Time."""

    cards: tuple[Ref, ...]


class Undone(Event, frozen=True):
    """A debug game went back to before this seat's last move, which was in that `round`."""

    seat: int
    round: int


class SteppingSet(Event, frozen=True):
    """In a debug game, this seat now goes through nights step by step, or nobody does."""

    seat: int
    on: bool


class Paused(Event, frozen=True):
    """A debug game's night waits before this card's ability `on` a trigger, or else its attack."""

    card: Ref
    on: On | None


class Reloaded(Event, frozen=True):
    """These cards of a debug game are new or have changed."""

    seat: int
    names: tuple[str, ...]


PikcardsEvent = (
    GameStarted
    | Swapped
    | Ready
    | RoundStarted
    | TurnStarted
    | TurnEnded
    | NightFell
    | NightEnded
    | RoundEnded
    | Drew
    | HandWasFull
    | Conjured
    | ShuffledIn
    | Played
    | PlayedFaceDown
    | Revealed
    | Summoned
    | Moved
    | Buried
    | Surfaced
    | Returned
    | Discarded
    | DiscardedFromHand
    | Triggered
    | Damaged
    | Healed
    | StatsChanged
    | TraitsChanged
    | Gained
    | WoreOff
    | TriggersDropped
    | GameEnded
    | Arranged
    | Undone
    | SteppingSet
    | Paused
    | Reloaded
)
