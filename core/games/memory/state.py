"""The options, the one action, the state of a game, and what everyone may know of it."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from cardd.core.game import Action, Record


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
    """`faces` has each place's card, until it is taken. `up` and `seen` hold places."""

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
    """The same for everyone. Of the places 1 to `cards`, those neither down nor `up` are empty.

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
