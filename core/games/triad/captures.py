"""What placing a card does, under either rule set. Cells are counted from 1, as everywhere."""

from collections import Counter
from functools import cache
from typing import Literal, NamedTuple

from msgspec.structs import replace

from cardd.core.game import Record
from cardd.core.games.triad.cards import Board, Card, Cell
from cardd.core.games.triad.options import Options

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
    """`sum` is None under the classic rules, where a move is `winning` if it captures."""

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
    """The seat puts the card on an empty cell."""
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
