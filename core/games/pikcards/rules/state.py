"""The whole state of a game. A move works on a copy, so these records may be changed in place."""

from copy import copy
from typing import Self

from msgspec import Struct

from cardd.core.game import Record
from cardd.core.games.pikcards.cards.language import Kind, Phase, Tag
from cardd.core.games.pikcards.cards.library import Card
from cardd.core.games.pikcards.rules.events import Paused, Ref

STARTING_HEALTH = 20
# Far enough from lane 0 not to be next to it.
NO_LANE = -2


class Held(Struct, frozen=True, array_like=True):
    """A card in a hand, and its Time cost, which a returned Pikmin keeps."""

    name: str
    time: int


class Temporary(Record, frozen=True):
    """The stats that a minion has gained for this round, and the traits that it goes back to."""

    attack: int
    max_health: int
    defense: int
    given: tuple[Tag, ...]
    taken: tuple[Tag, ...]


class Piece(Struct, array_like=True):
    """A card on the field, without auras. One that comes back is another piece, with a new id.

    `paid` is the Energy and Time of a minion that is still face down.
    """

    id: int
    name: str
    kind: Kind
    seat: int
    lane: int
    attack: int = 0
    max_health: int = 0
    wounds: int = 0
    defense: int = 0
    time: int = 0
    since: int = 0
    given: tuple[Tag, ...] = ()
    taken: tuple[Tag, ...] = ()
    carrier: int | None = None
    buried: bool = False
    surfaced: bool = False
    paid: tuple[int, int] | None = None
    temporary: Temporary | None = None

    @classmethod
    def printed(cls, card: Card, number: int, seat: int, lane: int, since: int) -> Self:
        most = card.max_health or card.health
        stats = card.attack, most, most - card.health, card.defense, card.time
        return cls(number, card.name, card.kind, seat, lane, *stats, since)

    def ref(self) -> Ref:
        lane = None if self.lane == NO_LANE else self.lane
        return Ref(self.id, self.name, self.kind, self.seat, lane)


class Player(Struct):
    """`deck` is listed from the top."""

    hand: tuple[Held, ...] = ()
    deck: tuple[str, ...] = ()
    health: int = STARTING_HEALTH
    max_health: int = STARTING_HEALTH
    energy: int = 0
    discards: dict[str, int] = {}
    shown: tuple[str, ...] = ()
    ready: bool = True
    deck_name: str = ""

    def show(self, name: str) -> None:
        if name not in self.shown:
            self.shown += (name,)

    def discard(self, name: str) -> None:
        # A new dict, since copies of the state share the old one.
        self.discards = self.discards | {name: self.discards.get(name, 0) + 1}
        self.show(name)


class Pause(Struct, frozen=True):
    """A night that waits. With the chance of `key` it has taken `steps` and `told` events."""

    key: bytes
    steps: int
    told: int
    upcoming: Paused


class Debugger(Struct, frozen=True, omit_defaults=True):
    """What a debug game keeps besides its position.

    `past` holds the latest moves' seats, and the states before them. `stepper` is the seat for
    which nights pause. `cards` are those that were reloaded, as JSON.
    """

    past: "tuple[tuple[int, State], ...]" = ()
    stepper: int | None = None
    pause: Pause | None = None
    cards: str = ""


class State(Struct):
    """`field` holds minions, Items and Areas by id, in the order in which they entered."""

    lanes: int
    players: tuple[Player, Player]
    field: dict[int, Piece] = {}
    phase: Phase = "swap"
    round: int = 0
    morning: int = 0
    time: int = 0
    actions: int = 0
    next_id: int = 1
    scenario: bool = False
    simulating: bool = False
    """While bots play a scenario's earlier rounds, no player's Health goes below 1."""
    debugger: Debugger = Debugger()

    def copy(self) -> Self:
        twin = copy(self)
        twin.players = copy(self.players[0]), copy(self.players[1])
        twin.field = {number: copy(piece) for number, piece in self.field.items()}
        return twin

    @property
    def to_move(self) -> int | None:
        if self.phase == "morning":
            return self.morning
        return 1 - self.morning if self.phase == "afternoon" else None

    @property
    def winner(self) -> int | None:
        first, second = (player.health for player in self.players)
        return None if self.phase != "over" or first == second else int(second > first)
