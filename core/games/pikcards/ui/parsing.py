"""Reads picks, and typed moves such as "a3", "play red pikmin 3", "bury 2" and "card goolix"."""

import re

from cardd.core.game import Draft, Picked, RefusalError, Reload
from cardd.core.games.pikcards.cards.library import Library
from cardd.core.games.pikcards.rules.actions import END_TURN, Bury, Return, Swap
from cardd.core.games.pikcards.ui import debugging, scene, unfinished_move
from cardd.core.games.pikcards.ui.unfinished_move import (
    HAND_KEYS,
    Choice,
    Meaning,
    PikcardsStage,
    Spot,
    Steps,
)
from cardd.protocol.scene import Line
from cardd.protocol.text import quote


def parse(stage: PikcardsStage, entry: Picked | str, library: Library) -> Meaning | Reload | None:
    steps = Steps(stage, library)
    if debug := stage.view.debug:
        tool = entry if isinstance(entry, Picked) else None
        if isinstance(entry, str) and steps.choice == Choice():
            tool = debugging.read_words(unfinished_move.tidy(entry), bool(debug.paused))
        if meaning := tool and debugging.read_pick(tool, debug, steps.seat, library):
            return meaning
        if debug.paused:
            return None
    if isinstance(entry, str):
        return read(steps, entry)
    for place in range(len(stage.view.hand)):
        if entry.widget == unfinished_move.hand_id(place):
            return steps.take(place)
    for spot in unfinished_move.spots(stage.view):
        if entry.widget == spot.id:
            return steps.point_at(spot)
    for target in unfinished_move.targets(stage, steps.choice):
        if target.play.target is not None and entry.widget == unfinished_move.target_id(
            target.play.target
        ):
            return target.play
    return _button(steps, entry.widget)


def look_up(stage: PikcardsStage, text: str, library: Library) -> list[Line]:
    name = asked_about(Steps(stage, library), text)
    detail = scene.printed(library[name]).detail if name else ()
    return [Line(line.text.replace(" · ", ", "), line.tone) for line in detail]


def _button(steps: Steps, widget: str) -> Meaning | None:
    if widget == unfinished_move.BACK:
        return steps.back()
    if widget == unfinished_move.CONFIRM:
        return steps.confirm()
    if widget == unfinished_move.END:
        return steps.checked(END_TURN)
    if widget in (unfinished_move.BURY, unfinished_move.RETURN):
        return steps.order(Bury if widget == unfinished_move.BURY else Return, None)
    return None


_PLACE = r"(?:(?:in|on|at|to) )?(?:(my|own|enemy|their|area) ?)?(?:lane )?([0-9]{1,3})"
_PLACES = re.compile(rf"(?:{_PLACE} ?){{1,2}}$")
_LOOK_UP = re.compile(r"(?:card|look|read|show) (?:at |up )?(.+)")
_ORDER = re.compile(r"(bury|return|u|r)(?: ?(?:in )?(?:lane )?([0-9]{1,3}))?")


def asked_about(steps: Steps, text: str) -> str | None:
    """The name of the card that such words as "card goolix" ask for."""
    asked = _LOOK_UP.fullmatch(unfinished_move.tidy(text))
    return _look_up(steps, asked[1]) if asked else None


def read(steps: Steps, text: str) -> Meaning | None:
    words = unfinished_move.tidy(text)
    if words in ("back", "undo"):
        return steps.back()
    if words in ("ok", "confirm", "play", "swap"):
        return steps.confirm()
    if words in ("z", "end", "end turn", "pass"):
        return steps.checked(END_TURN)
    if steps.view.phase == "swap":
        return _read_swap(steps, words)
    if order := _ORDER.fullmatch(words):
        lane = _lane(steps, order[2]) if order[2] else None
        return steps.order(Return if order[1][0] == "r" else Bury, lane)
    return _read_play(steps, words)


def _read_swap(steps: Steps, words: str) -> Meaning | None:
    if words in ("keep", "keep all", "swap none"):
        return Swap()
    if words == "swap all":
        return Swap(tuple(range(len(steps.view.hand))))
    if words == f"swap {len(steps.choice.swaps)}":
        return steps.confirm()
    if words.startswith("swap "):
        what = words.removeprefix("swap ")
        names = list(what.replace(" ", "")) if re.fullmatch("[a-j ]+", what) else [what]
        return Swap(tuple(sorted({_demand(steps, name) for name in names})))
    place = _held(steps, words)
    return None if place is None else steps.take(place)


def _read_play(steps: Steps, words: str) -> Meaning | None:
    for target in unfinished_move.targets(steps.stage, steps.choice):
        if words == target.key and not unfinished_move.wants_a_lane(steps.stage, steps.choice):
            return target.play
    rest = words.removeprefix("play ")
    # A card's own name may end in a number.
    where = None if steps.library.find(rest) else _PLACES.search(rest)
    name = rest[: where.start()].strip() if where else rest
    meaning: Meaning | None = None
    if name:
        place = _demand(steps, name) if rest != words else _held(steps, name)
        if place is None:
            return None
        meaning = steps.take(place)
    for side, number in re.findall(_PLACE, where[0]) if where else ():
        if isinstance(meaning, Draft):
            steps.choice = meaning.value
        elif meaning is not None:
            raise RefusalError("That card takes only one lane or target.")
        meaning = steps.point_at(_spot(steps, side, _lane(steps, number)))
    if rest != words and not where and isinstance(meaning, Draft):
        first = unfinished_move.plays(steps.stage, meaning.value)[0]
        return first if (first.lane, first.target) == (None, None) else meaning
    return meaning


def _spot(steps: Steps, side: str, lane: int) -> Spot:
    own, enemy = steps.seat, 1 - steps.seat
    if side:
        return Spot(lane, {"my": own, "own": own, "area": None}.get(side, enemy))
    offered = [target.spot for target in unfinished_move.targets(steps.stage, steps.choice)]
    near = [spot for spot in offered if spot.lane == lane]
    # Otherwise the side on which this card's targets lie, so that the refusal is about that.
    return near[0] if near else Spot(lane, offered[0].seat if offered else own)


def _lane(steps: Steps, number: str) -> int:
    if not 1 <= int(number) <= len(steps.view.lanes):
        raise RefusalError(f"There is no lane {number}; the last is {len(steps.view.lanes)}.")
    return int(number) - 1


def _held(steps: Steps, words: str) -> int | None:
    """The place of the card with this letter, or this name, or this part of a name."""
    hand = steps.view.hand
    if len(words) == 1 and words in HAND_KEYS:
        if HAND_KEYS.index(words) >= len(hand):
            raise RefusalError(f"You hold no card {words}.")
        return HAND_KEYS.index(words)
    name = unfinished_move.find_name(words, (held.name for held in hand))
    if name is None and (card := steps.library.find(words)):
        raise RefusalError(f'You hold no {card.name}. Type "card {words}" to read it.')
    places = [place for place, held in enumerate(hand) if held.name == name]
    return max(
        places, key=lambda p: bool(unfinished_move.plays(steps.stage, Choice(p))), default=None
    )


def _demand(steps: Steps, words: str) -> int:
    place = _held(steps, words)
    if place is None:
        guess = unfinished_move.suggestion(words, (held.name for held in steps.view.hand))
        raise RefusalError(f"You hold no card {quote(words)}.{guess}")
    return place


def _look_up(steps: Steps, words: str) -> str:
    if len(words) == 1 and words in HAND_KEYS:
        return steps.view.hand[_demand(steps, words)].name
    return unfinished_move.card_named(words, steps.library)
