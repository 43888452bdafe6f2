"""The rules of memory: options, the state, events, and a function for each phase."""

from enum import StrEnum
from typing import Annotated, ClassVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from cardd.core.cards import RANKS
from cardd.core.game import Action, Chance, Event, Record, RefusalError


class Options(Record, frozen=True):
    """How many cards are laid out."""

    pairs: Annotated[int, Meta(description="Pairs of cards on the table.", ge=2, le=26)] = 12


class Flip(Action, frozen=True):
    """Turn up the card in this place. Places are numbered from 1, row by row."""

    card: int


class Phase(StrEnum):
    DEAL = "deal"
    FIRST_PICK = "first_pick"
    SECOND_PICK = "second_pick"
    COMPARE = "compare"
    SCORE = "score"


class State(Struct, frozen=True):
    """A game at one moment. `faces` is by place, None once taken. `up` and `seen` are places."""

    phase: Phase
    pairs: tuple[int, ...]
    faces: tuple[str | None, ...] = ()
    to_move: int = 0
    up: tuple[int, ...] = ()
    seen: tuple[int, ...] = ()
    turns: int = 0
    idle_turns: int = 0

    @property
    def face_down(self) -> tuple[int, ...]:
        places = enumerate(self.faces, 1)
        return tuple(place for place, face in places if face and place not in self.up)

    def face(self, place: int) -> str:
        face = self.faces[place - 1]
        assert face
        return face


class Shown(Record, frozen=True):
    """The place of a card that was turned up, and its face."""

    card: int
    face: str


class View(Record, frozen=True):
    """What everyone sees. Of the places 1 to `cards`, those neither down nor `up` are empty.

    `pairs` counts each seat's, `turns` the finished turns of all seats, and `idle_turns` the latest
    in a row that showed no new card and took no pair.
    """

    phase: Phase
    cards: int
    face_down: tuple[int, ...]
    up: Shown | None
    to_move: int
    pairs: tuple[int, ...]
    turns: int
    idle_turns: int


def view_of(state: State) -> View:
    return View(
        phase=state.phase,
        cards=len(state.faces),
        face_down=state.face_down,
        up=next((Shown(place, state.face(place)) for place in state.up), None),
        to_move=state.to_move,
        pairs=state.pairs,
        turns=state.turns,
        idle_turns=state.idle_turns,
    )


def kind(face: str) -> tuple[str, bool]:
    """What the two cards of a pair share: their rank, and whether they are red."""
    return face[0], face[1] in "dh"


# Events. Everyone is told all of them.


class Dealt(Event, frozen=True):
    """So many cards lie face down, and `seat` starts."""

    opens_deal: ClassVar[bool] = True

    cards: int
    seat: int


class Flipped(Event, frozen=True):
    """A player turned up the card in the place `card`."""

    reveals: ClassVar[bool] = True

    seat: int
    card: int
    face: str


class Matched(Event, frozen=True):
    """The two cards are a pair. The player keeps them, and goes again."""

    seat: int
    cards: tuple[Shown, Shown]


class Missed(Event, frozen=True):
    """The two cards are no pair, and lie face down again."""

    reveals: ClassVar[bool] = True

    seat: int
    cards: tuple[Shown, Shown]


class Scored(Event, frozen=True):
    """The game ended after `turns` turns. If `stalled`, with cards still on the table."""

    turns: int
    stalled: bool


MemoryEvent = Dealt | Flipped | Matched | Missed | Scored


# The phases

MOST_IDLE_TURNS = 20

_PAIRS = [(rank + one, rank + other) for rank in RANKS for one, other in ("cs", "dh")]

Outcome = tuple[State, list[MemoryEvent]]


def deal(state: State, pairs: int, chance: Chance) -> Outcome:
    faces = [face for pair in chance.sample(_PAIRS, pairs) for face in pair]
    chance.shuffle(faces)
    starter = chance.below(len(state.pairs))
    state = replace(state, phase=Phase.FIRST_PICK, faces=tuple(faces), to_move=starter)
    return state, [Dealt(len(faces), starter)]


def first_pick(state: State, place: int) -> Outcome:
    return _turn_up(state, place, Phase.SECOND_PICK)


def second_pick(state: State, place: int) -> Outcome:
    return _turn_up(state, place, Phase.COMPARE)


def compare(state: State) -> Outcome:
    seat, seats = state.to_move, len(state.pairs)
    first, second = (Shown(place, state.face(place)) for place in state.up)
    seen = tuple(sorted({*state.seen, *state.up}))
    after = replace(state, up=(), seen=seen, turns=state.turns + 1, idle_turns=0)
    event: MemoryEvent
    if kind(first.face) == kind(second.face):
        faces = (None if place in state.up else face for place, face in enumerate(state.faces, 1))
        pairs = (count + (owner == seat) for owner, count in enumerate(state.pairs))
        after = replace(after, faces=tuple(faces), pairs=tuple(pairs))
        event = Matched(seat, (first, second))
    else:
        idle_turns = state.idle_turns + 1 if seen == state.seen else 0
        after = replace(after, to_move=(seat + 1) % seats, idle_turns=idle_turns)
        event = Missed(seat, (first, second))
    ended = not any(after.faces) or (seats > 1 and after.idle_turns >= MOST_IDLE_TURNS)
    return replace(after, phase=Phase.SCORE if ended else Phase.FIRST_PICK), [event]


def score(state: State) -> Outcome:
    return state, [Scored(state.turns, stalled=any(state.faces))]


def flip(state: State, place: int) -> Outcome:
    """A pick, and then the phases that need no decision."""
    pick = first_pick if state.phase is Phase.FIRST_PICK else second_pick
    state, events = pick(state, place)
    for phase, run in ((Phase.COMPARE, compare), (Phase.SCORE, score)):
        if state.phase is phase:
            state, more = run(state)
            events += more
    return state, events


def check_face_down(view: View, place: int) -> None:
    if not 1 <= place <= view.cards:
        raise RefusalError(f"There is no card {place}: they run from 1 to {view.cards}.")
    if view.up and place == view.up.card:
        raise RefusalError(f"Card {place} is already face up. Pick another.")
    if place not in view.face_down:
        raise RefusalError(f"Card {place} has been taken.")


def _turn_up(state: State, place: int, then: Phase) -> Outcome:
    check_face_down(view_of(state), place)
    event = Flipped(state.to_move, place, state.face(place))
    return replace(state, phase=then, up=(*state.up, place)), [event]
