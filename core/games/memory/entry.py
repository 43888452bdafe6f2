"""A person's pick or typed words, as a flip."""

import re
from string import ascii_letters

from cardd.core.game import Code, Picked, RefusalError
from cardd.core.games.memory.phases import check_face_down
from cardd.core.games.memory.state import Flip, View

LAYOUT_ID = "cards"

_TYPED = re.compile(r"(?i:flip |turn )?(?i:card )?(?:([0-9]{1,9})|([a-zA-Z]))")


def card_id(place: int) -> str:
    return f"card-{place}"


def key_of(place: int) -> str:
    return ascii_letters[place - 1]


def parse(view: View, entry: Picked | str) -> Flip | None:
    flip = _read(view, entry) if isinstance(entry, str) else _picked(view, entry)
    if flip:
        check_face_down(view, flip.card)
    return flip


def _picked(view: View, entry: Picked) -> Flip:
    if entry.widget != LAYOUT_ID:
        return Flip(int(entry.widget.removeprefix("card-")))
    # A key that no card has. Taken as a number, the 1 of 12 would turn the wrong card.
    if not entry.text.isdigit() and (flip := _read(view, entry.text)):
        return flip
    raise RefusalError("Press a card's letter, or / and then its number.", Code.UNREADABLE)


def _read(view: View, text: str) -> Flip | None:
    typed = _TYPED.fullmatch(" ".join(text.split()))
    if typed is None:
        return None
    number, letter = typed.groups()
    if number:
        return Flip(int(number))
    keys = ascii_letters[: view.cards]
    for key in (letter, letter.lower()):
        if key in keys:
            return Flip(keys.index(key) + 1)
    raise RefusalError(f"No card has the letter {letter}.", Code.UNREADABLE)
