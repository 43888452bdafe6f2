"""The picture of the table: the players above, and the cards in places that never change."""

from collections.abc import Iterator, Sequence
from math import ceil

from cardd.core.cards import card_name, card_widget
from cardd.core.game import Picture, Stage
from cardd.core.games.memory.entry import LAYOUT_ID, card_id, key_of
from cardd.core.games.memory.events import Missed
from cardd.core.games.memory.phases import MOST_IDLE_TURNS
from cardd.core.games.memory.state import Flip, Shown, View
from cardd.protocol.scene import Card, Column, Grid, Pickable, Pile, Row, Seat, Text

MemoryStage = Stage[View, Flip]

_MOST_COLUMNS = 13
_IDLE_TURNS_TO_WARN = 10


def picture(stage: MemoryStage) -> Picture:
    view = stage.view
    active = None if stage.over else view.to_move
    places = [
        Column([_card(stage, place), Text(str(place), "quiet", wrap=False)])
        for place in range(1, view.cards + 1)
    ]
    layout = Grid(
        places,
        _columns(view.cards),
        id=LAYOUT_ID,
        words="\n".join(_spoken(stage)),
        pick=Pickable(futile=True, spare_keys=True) if stage.legal else None,
    )
    return Picture(Column([players(stage, view.pairs, active), layout]), _prompt(stage))


def players(stage: MemoryStage, pairs: Sequence[int], active: int | None) -> Row:
    seats = [
        Seat(
            [Pile(count, "Pairs", id=pile_id(seat))],
            name,
            active=seat == active,
            own=seat == stage.seat,
        )
        for seat, (name, count) in enumerate(zip(stage.names, pairs, strict=True))
    ]
    if len(seats) == 1:
        turns = stage.view.turns
        words = f"Pairs: {pairs[0]}. Turns: {turns}."
        return Row([*seats, Pile(turns, "Turns")], id="players", words=words)
    counts = ", ".join(f"{name} has {pairs[seat]}" for seat, name in enumerate(stage.names))
    return Row(seats, id="players", words=f"Pairs: {counts}.")


def pile_id(seat: int) -> str:
    return f"pairs-{seat}"


def face_up(shown: Shown) -> Card:
    return card_widget(shown.face, id=card_id(shown.card), minor=True)


def face_down(place: int) -> Card:
    return card_widget(None, id=card_id(place), minor=True, words=f"card {place}")


def _card(stage: MemoryStage, place: int) -> Card:
    view = stage.view
    if place in view.face_down:
        card, pick = face_down(place), Pickable(key_of(place))
    elif view.up and view.up.card == place:
        card, pick = face_up(view.up), Pickable(key_of(place), futile=True)
    else:
        card, pick = Card("empty", id=card_id(place), minor=True), Pickable(futile=True)
    card.pick = pick if stage.legal else None
    return card


def _columns(cards: int) -> int:
    """Of two to four rows, the fullest rectangle that is no taller than wide; then the squarest."""
    shapes = [(rows, ceil(cards / rows)) for rows in (4, 3, 2)]
    fitting = [(rows, columns) for rows, columns in shapes if rows <= columns <= _MOST_COLUMNS]
    return min(fitting, key=lambda shape: shape[0] * shape[1])[1]


def _spoken(stage: MemoryStage) -> Iterator[str]:
    """Without motions, a miss is heard here: in the one scene in which it is fresh."""
    view, names = stage.view, stage.names
    for event in stage.fresh:
        if isinstance(event, Missed):
            first, second = event.cards
            yield (
                f"{names[event.seat]} turns {_name(second)}. "
                f"It is no match for {_name(first)}, so both turn back."
            )
    if view.up:
        yield f"{names[view.to_move]} turns {_name(view.up)}."
    if left := view.cards - 2 * sum(view.pairs):
        yield f"{left} cards are on the table."


def _name(shown: Shown) -> str:
    return f"card {shown.card}, the {card_name(shown.face)}"


def _prompt(stage: MemoryStage) -> str:
    view = stage.view
    if stage.over:
        return ""
    if not stage.legal:
        prompt = f"Waiting for {stage.names[view.to_move]}."
    elif view.up:
        prompt = "Turn a second card: the same rank and colour make a pair."
    else:
        prompt = "Turn a card."
    if len(view.pairs) > 1 and view.idle_turns >= _IDLE_TURNS_TO_WARN and not view.up:
        prompt += f" Turns left to find a pair or a new card: {MOST_IDLE_TURNS - view.idle_turns}."
    return prompt
