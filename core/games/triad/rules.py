"""The rules of triad: options, cards, captures, events, the state, and a function for each phase.

Cells are counted from 1, row by row.
"""

from collections import Counter
from collections.abc import Sequence, Sized
from enum import StrEnum
from functools import cache
from typing import Annotated, ClassVar, Literal, NamedTuple, get_args

from msgspec import Meta
from msgspec.structs import replace

from cardd.core.game import (
    EVERYONE,
    Action,
    Chance,
    Code,
    Event,
    Record,
    RefusalError,
    Step,
    Told,
    only,
)
from cardd.protocol.scene import Element

Rules = Literal["poker", "classic"]
Difficulty = Literal["easy", "medium", "hard"]

# The most that an 80×24 screen can show beside the largest grid.
MOST_IN_A_HAND = 20
MOST_IN_ALL_HANDS = 48

_CLASSIC_ONLY = ("same", "same_wall", "plus", "elemental", "sudden_death")


class Options(Record, frozen=True):
    """The grid, the hands, the rule set, and the extras of the classic rules."""

    size: Annotated[int, Meta(description="Cells along each side of the grid.", ge=3, le=6)] = 3
    hand: Annotated[
        Annotated[int, Meta(ge=3, le=MOST_IN_A_HAND)] | None,
        Meta(description="Cards for each player. Left out, the fewest that will do."),
    ] = None
    rules: Annotated[
        Rules, Meta(description="Poker adds up all touching edges; classic compares each.")
    ] = "poker"
    open: Annotated[bool, Meta(description="Everyone sees every hand.")] = False
    same: Annotated[bool, Meta(description="Classic: two equal edges capture.")] = False
    same_wall: Annotated[bool, Meta(description="Classic: the border is a 10 for Same.")] = False
    plus: Annotated[bool, Meta(description="Classic: two equal sums capture.")] = False
    elemental: Annotated[
        bool, Meta(description="Classic: marked cells add or take 1 on each edge.")
    ] = False
    sudden_death: Annotated[bool, Meta(description="Classic, for two: a draw is played again.")] = (
        False
    )

    def hand_size(self, seats: int) -> int:
        return self.hand or self._fewest_cards(seats)

    def extras(self) -> list[str]:
        """The names of the classic extras that are on."""
        return [name for name in _CLASSIC_ONLY if getattr(self, name)]

    def check(self, seats: int) -> None:
        """Raises `RefusalError` if no game can be played so."""
        hand, fewest = self.hand_size(seats), self._fewest_cards(seats)
        if hand < fewest:
            reason = (
                f"A hand of {hand} is too small: {seats} players on a {self.size}×{self.size} grid"
                f" need at least {fewest} cards each."
            )
        elif hand * seats > MOST_IN_ALL_HANDS:
            most = MOST_IN_ALL_HANDS // seats
            reason = f"A hand of {hand} is too large: {seats} players hold at most {most} each."
        elif self.rules != "classic" and self.extras():
            reason = f"The option {self.extras()[0]} works only with rules set to classic."
        elif self.same_wall and not self.same:
            reason = "The option same_wall works only with same turned on."
        elif self.sudden_death and seats != 2:
            reason = f"The option sudden_death is for 2 players, not {seats}."
        else:
            return
        raise RefusalError(reason, Code.BAD_OPTIONS)

    def _fewest_cards(self, seats: int) -> int:
        return self.size**2 // seats + 1


class Setup(Record, frozen=True):
    """A player's handicap, which everyone can see."""

    difficulty: Annotated[
        Difficulty, Meta(description="Easy deals you higher cards, and hard lower ones.")
    ] = "medium"


# Cards and cells

ELEMENTS: tuple[Element, ...] = get_args(Element)

# The lowest and the highest value of an edge.
RANGES: dict[Rules, dict[Difficulty, tuple[int, int]]] = {
    "poker": {"easy": (7, 14), "medium": (4, 11), "hard": (2, 9)},
    "classic": {"easy": (4, 10), "medium": (2, 9), "hard": (1, 7)},
}
_SIGNS: dict[Rules, str] = {"poker": "123456789TJQKA", "classic": "123456789A"}
_CELLS_FOR_AN_ELEMENT = 3


class Card(Record, frozen=True):
    """A card. `number` is its place as dealt, from 1. `edges` run clockwise from the top."""

    number: int
    edges: tuple[int, int, int, int]
    element: Element | None = None


class Cell(Record, frozen=True):
    """A place on the grid. While it is empty, `card` and its `owner`, a seat, are nil."""

    card: Card | None = None
    owner: int | None = None
    element: Element | None = None


Board = tuple[Cell, ...]


def signs(card: Card, rules: Rules) -> tuple[str, str, str, str]:
    """The edges as they are printed."""
    top, right, bottom, left = (_SIGNS[rules][value - 1] for value in card.edges)
    return top, right, bottom, left


def letter(number: int) -> str:
    """What people call a card of their hand, since numbers name the cells."""
    return chr(ord("a") + number - 1)


def draw_card(number: int, options: Options, difficulty: Difficulty, chance: Chance) -> Card:
    """A random card. Under `elemental`, one in two has an element."""
    low, high = RANGES[options.rules][difficulty]
    top, right, bottom, left = (chance.between(low, high) for _ in range(4))
    element = chance.choice(ELEMENTS) if options.elemental and chance.below(2) else None
    return Card(number, (top, right, bottom, left), element)


def draw_board(options: Options, chance: Chance) -> Board:
    """An empty grid. Under `elemental`, a third of its cells have an element."""
    count = options.size**2
    marked = chance.sample(range(count), count // _CELLS_FOR_AN_ELEMENT * options.elemental)
    return tuple(
        Cell(element=chance.choice(ELEMENTS) if index in marked else None) for index in range(count)
    )


# Captures

Verdict = Literal["winning", "losing", "normal"]
Cause = Literal["sum", "higher", "same", "plus", "combo"]

WALL = 10


class Flip(Record, frozen=True):
    """The card on `cell` passed from the seat `loser` to the seat `winner`, by the rule `cause`."""

    cell: int
    loser: int
    winner: int
    cause: Cause


class Outcome(NamedTuple):
    """What a placed card did. Under the classic rules `sum` is None, and a capture is `winning`."""

    board: Board
    verdict: Verdict
    sum: int | None
    flips: tuple[Flip, ...]


class _Touch(NamedTuple):
    """A card next to another. `ours` and `theirs` are printed; `lead` counts elements too."""

    cell: int
    owner: int
    ours: int
    theirs: int
    lead: int


@cache
def neighbours(size: int, cell: int) -> tuple[int | None, ...]:
    """The cells above, right, below and left. None is the border."""
    row, column = divmod(cell - 1, size)
    return (
        cell - size if row > 0 else None,
        cell + 1 if column < size - 1 else None,
        cell + size if row < size - 1 else None,
        cell - 1 if column > 0 else None,
    )


def bonus(card: Card, cell: Cell) -> int:
    """What the cell's element adds to each of the card's edges."""
    if cell.element is None:
        return 0
    return 1 if card.element == cell.element else -1


def resolve(options: Options, board: Board, seat: int, card: Card, cell: int) -> Outcome:
    """What follows when the seat puts the card on an empty cell."""
    cells = list(board)
    cells[cell - 1] = replace(board[cell - 1], card=card, owner=seat)
    total: int | None = None
    if options.rules == "poker":
        total, flips = _poker(options, tuple(cells), seat, cell)
    else:
        flips = _classic(options, tuple(cells), seat, cell)
    verdict: Verdict = "normal"
    for flip in flips:
        cells[flip.cell - 1] = replace(cells[flip.cell - 1], owner=flip.winner)
        verdict = "winning" if flip.winner == seat else "losing"
    return Outcome(tuple(cells), verdict, total, tuple(flips))


def _touching(size: int, board: Board, cell: int) -> list[_Touch]:
    here, touches = board[cell - 1], []
    assert here.card
    for side, other in enumerate(neighbours(size, cell)):
        if other and (there := board[other - 1]).card and there.owner is not None:
            ours, theirs = here.card.edges[side], there.card.edges[(side + 2) % 4]
            lead = ours + bonus(here.card, here) - theirs - bonus(there.card, there)
            touches.append(_Touch(other, there.owner, ours, theirs, lead))
    return touches


def _poker(options: Options, board: Board, seat: int, cell: int) -> tuple[int, list[Flip]]:
    rivals = [touch for touch in _touching(options.size, board, cell) if touch.owner != seat]
    total = sum(touch.lead for touch in rivals)
    if total < 0:
        strongest = min(rivals, key=lambda touch: touch.lead)
        return total, [Flip(cell, seat, strongest.owner, "sum")]
    return total, [Flip(touch.cell, touch.owner, seat, "sum") for touch in rivals if total > 0]


def _classic(options: Options, board: Board, seat: int, cell: int) -> list[Flip]:
    touches = _touching(options.size, board, cell)
    equal = sum(touch.ours == touch.theirs for touch in touches)
    if options.same_wall and (card := board[cell - 1].card):
        sides = zip(neighbours(options.size, cell), card.edges, strict=True)
        equal += sum(other is None and edge == WALL for other, edge in sides)
    sums = Counter(touch.ours + touch.theirs for touch in touches)

    def cause(touch: _Touch) -> Cause | None:
        if options.same and equal > 1 and touch.ours == touch.theirs:
            return "same"
        if options.plus and sums[touch.ours + touch.theirs] > 1:
            return "plus"
        return "higher" if touch.lead > 0 else None

    # The placed card takes all of its own first, so no combo runs through an ordinary capture.
    flips = {
        touch.cell: Flip(touch.cell, touch.owner, seat, why)
        for touch in touches
        if touch.owner != seat and (why := cause(touch))
    }
    chain = [flip.cell for flip in flips.values() if flip.cause != "higher"]
    while chain:
        for touch in _touching(options.size, board, chain.pop(0)):
            if touch.owner != seat and touch.cell not in flips and touch.lead > 0:
                flips[touch.cell] = Flip(touch.cell, touch.owner, seat, "combo")
                chain.append(touch.cell)
    return list(flips.values())


# The action and the events


class Place(Action, frozen=True):
    """Puts the card of your hand whose `number` is `card` on an empty `cell`.

    Cells count from 1, row by row. A card keeps its number for the whole round.
    """

    card: int
    cell: int


class RoundStarted(Event, frozen=True):
    """A round opens on an empty grid. Only sudden death leads to a `round` after the first.

    `difficulties` are by seat, and `elements` by cell.
    """

    opens_deal: ClassVar[bool] = True

    round: int
    options: Options
    difficulties: tuple[Difficulty, ...]
    elements: tuple[Element | None, ...]


class Dealt(Event, frozen=True):
    """A seat's hand. Only that seat is told, unless hands are `open`."""

    seat: int
    cards: tuple[Card, ...]


class Tossed(Event, frozen=True):
    """The coin, or with more than two players a draw of lots, gave `seat` the first move."""

    seat: int


class Placed(Event, frozen=True):
    """A seat put `card` on `cell`, and `flips` are the cards that changed owner, in order.

    Under the `poker` rules, `verdict` follows the sign of `sum`. Under the `classic` rules `sum`
    is nil, and a move is `winning` if it captures and otherwise `normal`.
    """

    # Sudden death can take the last card back into a hidden hand within the same move.
    reveals: ClassVar[bool] = True

    seat: int
    card: Card
    cell: int
    rules: Rules
    verdict: Verdict
    sum: int | None
    flips: tuple[Flip, ...]


class Counted(Event, frozen=True):
    """The grid is full. `scores` are by seat, and more than one of `leaders` is a draw.

    With `again`, sudden death follows.
    """

    scores: tuple[int, ...]
    leaders: tuple[int, ...]
    again: bool


TriadEvent = RoundStarted | Dealt | Tossed | Placed | Counted


# The state and the view


class Phase(StrEnum):
    DEAL = "deal"
    TOSS = "toss"
    PLACE = "place"
    COUNT = "count"
    OVER = "over"


class State(Record, frozen=True):
    """A game at one moment. `difficulties` and `hands` are by seat."""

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
    """The game as `seat` sees it. `board` lists the cells row by row, and other lists the seats.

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


def scores_of(options: Options, board: Sequence[Cell], hands: Sequence[Sized]) -> tuple[int, ...]:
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


# The phases: deal, toss, place until the grid is full, count

MOST_REPLAYS = 5


def deal(state: State, chance: Chance) -> Step[State]:
    """Deals new cards or, for sudden death, those that each side owns, and clears the grid."""
    options, seats = state.options, range(len(state.difficulties))
    if state.round:
        board = tuple(Cell(element=cell.element) for cell in state.board)
        hands = []
        for seat in seats:
            cards = state.owned(seat)
            hands.append(tuple(replace(card, number=n) for n, card in enumerate(cards, 1)))
    else:
        board = draw_board(options, chance)
        numbers = range(1, options.hand_size(len(seats)) + 1)
        hands = [
            tuple(draw_card(number, options, difficulty, chance) for number in numbers)
            for difficulty in state.difficulties
        ]
    elements = tuple(cell.element for cell in board)
    started = RoundStarted(state.round + 1, options, state.difficulties, elements)
    dealt = [Told(Dealt(s, hands[s]), EVERYONE if options.open else only(s)) for s in seats]
    after = replace(state, phase=Phase.TOSS, round=started.round, board=board, hands=tuple(hands))
    return after, [Told(started, EVERYONE), *dealt]


def toss(state: State, chance: Chance) -> Step[State]:
    seat = chance.below(len(state.hands))
    after = replace(state, phase=Phase.PLACE, starter=seat, to_move=seat)
    return after, [Told(Tossed(seat), EVERYONE)]


def place(state: State, action: Place) -> Step[State]:
    seat, hands = state.to_move, list(state.hands)
    card = next((card for card in hands[seat] if card.number == action.card), None)
    if card is None:
        numbers = ", ".join(str(card.number) for card in hands[seat])
        raise RefusalError(f"You hold no card {action.card}; your cards are {numbers}.")
    check_empty(state.board, action.cell)
    board, verdict, total, flips = resolve(state.options, state.board, seat, card, action.cell)
    hands[seat] = tuple(other for other in hands[seat] if other is not card)
    after = replace(
        state,
        phase=Phase.PLACE if empty_cells(board) else Phase.COUNT,
        to_move=(seat + 1) % len(hands),
        board=board,
        hands=tuple(hands),
    )
    placed = Placed(seat, card, action.cell, state.options.rules, verdict, total, flips)
    return after, [Told(placed, EVERYONE)]


def count(state: State, chance: Chance) -> Step[State]:
    scores = state.scores()
    leaders = leaders_of(scores)
    again = state.options.sudden_death and len(leaders) > 1 and state.round <= MOST_REPLAYS
    after = replace(state, phase=Phase.DEAL if again else Phase.OVER)
    return after, [Told(Counted(scores, leaders, again), EVERYONE)]


_AUTOMATIC_PHASES = {Phase.DEAL: deal, Phase.TOSS: toss, Phase.COUNT: count}


def run_automatic_phases(step: Step[State], chance: Chance) -> Step[State]:
    """Goes through the phases in which nobody decides."""
    state, told = step
    while phase := _AUTOMATIC_PHASES.get(state.phase):
        state, more = phase(state, chance)
        told = [*told, *more]
    return state, told


def legal(state: State) -> list[Place]:
    cells = empty_cells(state.board)
    return [Place(card.number, cell) for card in state.hands[state.to_move] for cell in cells]


def empty_cells(board: Board) -> list[int]:
    return [number for number, cell in enumerate(board, 1) if cell.card is None]


def check_empty(board: Board, cell: int) -> None:
    if not 1 <= cell <= len(board):
        raise RefusalError(f"There is no cell {cell}; the cells are 1 to {len(board)}.")
    if board[cell - 1].card:
        raise RefusalError(f"Cell {cell} is taken.")


def leaders_of(scores: Sequence[int]) -> tuple[int, ...]:
    return tuple(seat for seat, score in enumerate(scores) if score == max(scores))
