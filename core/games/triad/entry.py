"""A person's picks and typed words, as a move or as the first half of one."""

import re
from typing import NamedTuple

from cardd.core.game import Draft, Picked, RefusalError, Stage
from cardd.core.games.triad.actions import Place
from cardd.core.games.triad.cards import letter
from cardd.core.games.triad.phases import check_empty, empty_cells
from cardd.core.games.triad.state import View

TriadStage = Stage[View, Place]

BACK_ID = "back"

_MOVE = re.compile(
    r"(?:place |play )?(?:card )?([a-z])?[ ,]*(?:(?:on|at|to) )?(?:cell )?(\d{1,4})?"
)


class Chosen(NamedTuple):
    """A draft: the card picked and, unless 0, a digit that may be the first of a cell's two."""

    card: int
    digit: int = 0


def card_id(seat: int, number: int) -> str:
    return f"card-{seat}-{number}"


def cell_id(cell: int) -> str:
    return f"cell-{cell}"


def parse(stage: TriadStage, entry: Picked | str) -> Place | Draft | None:
    if isinstance(entry, str):
        return _read(stage, " ".join(entry.lower().split()))
    seat = stage.view.to_move
    for number in stage.view.held[seat]:
        if entry.widget == card_id(seat, number):
            return Draft(Chosen(number))
    for cell in range(1, len(stage.view.board) + 1):
        if entry.widget == cell_id(cell):
            return _place(stage, stage.draft, cell)
    return _back(stage.draft) if entry.widget == BACK_ID else None


def longer_cells(view: View, digit: int) -> list[int]:
    """The empty cells whose two digits begin with this one."""
    return [cell for cell in empty_cells(view.board) if cell // 10 == digit > 0]


def _read(stage: TriadStage, words: str) -> Place | Draft | None:
    chosen: Chosen | None = stage.draft
    if words in ("back", "undo"):
        return _back(chosen)
    if words == "ok" and chosen and chosen.digit:
        return _place(stage, chosen, chosen.digit)
    move = _MOVE.fullmatch(words)
    if move is None or not any(move.groups()):
        return None
    name, digits = move.groups()
    if name:
        chosen = Chosen(_held(stage.view, name))
        if not digits:
            return Draft(chosen)
    # Keys arrive one at a time, so the 1 of 12 must not put the card on cell 1.
    if chosen and len(words) == 1:
        if chosen.digit:
            return _place(stage, chosen, 10 * chosen.digit + int(digits))
        if longer_cells(stage.view, int(digits)):
            return Draft(Chosen(chosen.card, int(digits)))
    return _place(stage, chosen, int(digits))


def _held(view: View, name: str) -> int:
    numbers = {letter(number): number for number in view.held[view.to_move]}
    if name not in numbers:
        raise RefusalError(f"You hold no card {name}; your cards are {', '.join(numbers)}.")
    return numbers[name]


def _place(stage: TriadStage, chosen: Chosen | None, cell: int) -> Place:
    if chosen is None:
        raise RefusalError("Pick a card first, and then a cell.")
    check_empty(stage.view.board, cell)
    return Place(chosen.card, cell)


def _back(chosen: Chosen | None) -> Draft:
    if chosen is None:
        raise RefusalError("You have picked no card yet.")
    return Draft(Chosen(chosen.card) if chosen.digit else None)
