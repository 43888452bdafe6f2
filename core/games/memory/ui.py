"""What a person sees and enters: picks and typed cards, the scene, its motions, and the log."""

import re
from collections.abc import Iterator, Sequence
from math import ceil
from string import ascii_letters

from cardd.core.cards import card_label, card_name, card_widget
from cardd.core.game import Code, Picked, Picture, RefusalError, Stage
from cardd.core.games.memory.rules import (
    MOST_IDLE_TURNS,
    Dealt,
    Flip,
    Flipped,
    Matched,
    MemoryEvent,
    Missed,
    Scored,
    Shown,
    View,
    check_face_down,
)
from cardd.protocol.scene import (
    AnyWidget,
    Card,
    Column,
    Grid,
    Line,
    Motion,
    Pickable,
    Pile,
    Row,
    Seat,
    Text,
    Tone,
)

MemoryStage = Stage[View, Flip]

LAYOUT_ID = "cards"

_TYPED = re.compile(r"(?i:flip |turn )?(?i:card )?(?:([0-9]{1,9})|([a-zA-Z]))")


# Picks and typed words


def card_id(place: int) -> str:
    return f"card-{place}"


def key_of(place: int) -> str:
    return ascii_letters[place - 1]


def parse(stage: MemoryStage, entry: Picked | str) -> Flip | None:
    """A card's id reads as the words for it. The layout is sent the keys that no card has."""
    text = entry if isinstance(entry, str) else entry.text or entry.widget.replace("-", " ")
    flip, is_stray = (
        _read(stage.view, text),
        isinstance(entry, Picked) and entry.widget == LAYOUT_ID,
    )
    # Taken as a number, the 1 of 12 would turn the wrong card.
    if is_stray and (text.isdigit() or not flip):
        raise RefusalError("Press a card's letter, or / and then its number.", Code.UNREADABLE)
    if flip:
        check_face_down(stage.view, flip.card)
    return flip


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


# The scene: the players above, and the cards in places that never change

_MOST_COLUMNS = 13
_IDLE_TURNS_TO_WARN = 10


def scene(stage: MemoryStage) -> Picture:
    view = stage.view
    active = None if stage.over else view.to_move
    places = [
        Column([_card(stage, place), Text(str(place), "quiet", wrap=False)])
        for place in range(1, view.cards + 1)
    ]
    layout = Grid(
        places,
        _columns(view.cards),
        reflow=True,
        id=LAYOUT_ID,
        words="\n".join(_layout_words(stage)),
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


def _layout_words(stage: MemoryStage) -> Iterator[str]:
    """The cards in words. A miss is told once, in the scene in which it is fresh."""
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


# Motions and the log

_SECONDS_FOR_A_MISS = 1.3
_SECONDS_FOR_A_PAIR = 0.6


def motions(stage: MemoryStage, index: int) -> list[Motion]:
    """How an event is replayed. The second card of a miss is seen here, and nowhere else."""
    match stage.fresh[index]:
        case Flipped(seat, place):
            before: list[AnyWidget] = [face_down(place), _players_before(stage, index, seat)]
            return [Motion("flip", target=card_id(place), stand_ins=before)]
        case Missed(seat, cards):
            seats, faces = _players_before(stage, index, seat), [face_up(each) for each in cards]
            return [
                Motion(
                    "hold", seconds=_SECONDS_FOR_A_MISS, stand_ins=[*faces, seats], essential=True
                ),
                *(Motion("flip", target=face.id, stand_ins=[face, seats]) for face in faces),
            ]
        case Matched(seat, cards):
            seats, faces = _players_before(stage, index, seat), [face_up(each) for each in cards]
            steps = [Motion("hold", seconds=_SECONDS_FOR_A_PAIR, stand_ins=[*faces, seats])]
            for flown, each in enumerate(cards, 1):
                way = card_id(each.card), pile_id(seat)
                piece = card_widget(each.face, minor=True)
                steps.append(Motion("move", *way, piece, stand_ins=[*faces[flown:], seats]))
            return steps
    return []


def _players_before(stage: MemoryStage, index: int, active: int) -> Row:
    pairs = list(stage.view.pairs)
    for event in stage.fresh[index:]:
        if isinstance(event, Matched):
            pairs[event.seat] -= 1
    return players(stage, pairs, active)


def narrate(event: MemoryEvent, names: Sequence[str], seat: int | None) -> list[Line]:
    """The lines of the log, which names only the cards that are taken."""
    match event:
        case Dealt(cards, player):
            start = f" The draw says that {names[player]} starts." if len(names) > 1 else ""
            return [Line(f"{cards} cards lie face down.{start}", "strong")]
        case Matched(player, cards):
            pair = " and ".join(f"{card_label(each.face)} (card {each.card})" for each in cards)
            tone: Tone = "good" if seat == player else "normal"
            return [Line(f"{names[player]} takes a pair: {pair}.", tone)]
        case Scored(stalled=True):
            text = f"{MOST_IDLE_TURNS} turns with no new card and no pair end the game."
            return [Line(text, "notice")]
        case Scored(turns):
            return [Line(f"All pairs were found in {turns} turns.", "strong")]
    # A miss has no line: plain mode reads the scene's words only while the log is silent.
    return []
