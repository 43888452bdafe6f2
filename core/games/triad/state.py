"""A game at one moment, and what a seat may know of it."""

from collections.abc import Sequence, Sized
from enum import StrEnum

from msgspec.structs import replace

from cardd.core.game import Chance, Record
from cardd.core.games.triad.cards import Board, Card, draw_card
from cardd.core.games.triad.options import Difficulty, Options


class Phase(StrEnum):
    DEAL = "deal"
    TOSS = "toss"
    PLACE = "place"
    COUNT = "count"
    OVER = "over"


class State(Record, frozen=True):
    options: Options
    difficulties: tuple[Difficulty, ...]
    phase: Phase = Phase.DEAL
    round: int = 0
    starter: int = 0
    to_move: int = 0
    board: Board = ()
    hands: tuple[tuple[Card, ...], ...] = ()

    def owned(self, seat: int) -> list[Card]:
        """The seat's cards, in hand and then on the grid."""
        placed = (cell.card for cell in self.board if cell.card and cell.owner == seat)
        return [*self.hands[seat], *placed]

    def scores(self) -> tuple[int, ...]:
        return scores_of(self.options, self.board, self.hands)

    def shows(self, holder: int, seat: int | None) -> bool:
        """Whether `seat` may see the hand of `holder`."""
        return self.options.open or holder == seat


class View(Record, frozen=True):
    """`board` lists the cells row by row, so cell 1 comes first. The other lists are by seat.

    `hands` has the cards still held, or nil for a hand that you may not see, and `held` has their
    numbers, for every hand. `scores` count cards on the grid and, under the `classic` rules, in
    hand. `starter` won this round's toss. `phase` is `place` until it is `over`.
    """

    seat: int | None
    options: Options
    phase: Phase
    round: int
    starter: int
    to_move: int
    board: Board
    hands: tuple[tuple[Card, ...] | None, ...]
    held: tuple[tuple[int, ...], ...]
    difficulties: tuple[Difficulty, ...]
    scores: tuple[int, ...]


def scores_of(options: Options, board: Board, hands: Sequence[Sized]) -> tuple[int, ...]:
    hands_count = options.rules == "classic"
    return tuple(
        sum(cell.owner == seat for cell in board) + len(hand) * hands_count
        for seat, hand in enumerate(hands)
    )


def view_of(state: State, seat: int | None) -> View:
    return View(
        seat=seat,
        options=state.options,
        phase=state.phase,
        round=state.round,
        starter=state.starter,
        to_move=state.to_move,
        board=state.board,
        hands=tuple(
            hand if state.shows(holder, seat) else None for holder, hand in enumerate(state.hands)
        ),
        held=tuple(tuple(card.number for card in hand) for hand in state.hands),
        difficulties=state.difficulties,
        scores=state.scores(),
    )


def disguised(state: State, seat: int | None, chance: Chance) -> State:
    hands = tuple(
        hand
        if state.shows(holder, seat)
        else tuple(draw_card(card.number, state.options, difficulty, chance) for card in hand)
        for holder, (hand, difficulty) in enumerate(
            zip(state.hands, state.difficulties, strict=True)
        )
    )
    return replace(state, hands=hands)
