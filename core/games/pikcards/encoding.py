"""Pikcards for learning agents. A play is its card, then any lane, then any target."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import compress, product
from typing import Any, get_args

from cardd.core.encoding import Begun, Encoding, Features, many_hot, one_hot
from cardd.core.game import Chance, Sight
from cardd.core.games.pikcards.cards.language import ELEMENTS, TRAITS, Kind
from cardd.core.games.pikcards.cards.library import DECK_SIZE, LAST_ROUND, MAX_COPIES, MAX_HAND
from cardd.core.games.pikcards.rules.actions import Bury, PikcardsAction, Play, Return, Swap
from cardd.core.games.pikcards.rules.options import Options, Setup
from cardd.core.games.pikcards.rules.view import FaceDown, HandCard, Minion, View

_OPENING_HAND = 4
_MOST_ITEMS = 9
_WALL_ROUNDS = 3
_SIDES = ("own", "other")
_TAGS = (*ELEMENTS, *TRAITS)
# Few stats and costs ever pass it.
_SCALE = 40


class PikcardsEncoding(Encoding[View]):
    """The view as numbers, and each move as a short sequence of numbered choices."""

    def __init__(self, game: Any, options: Options, seats: int) -> None:
        super().__init__(game, options, seats)
        self._cards = dict(sorted(game.library.cards.items()))
        self._names = {
            kind: [name for name, card in self._cards.items() if card.kind == kind]
            for kind in get_args(Kind)
        }
        # A scenario may set the lanes.
        opening = game.opening(options, [Setup()] * seats, Chance(b""))
        lanes, places = range(opening.lanes), range(_OPENING_HAND)
        swaps = (bits[::-1] for bits in product((0, 1), repeat=_OPENING_HAND))
        carried = ["minion", *(f"item {item}" for item in range(_MOST_ITEMS))]
        targets = ["area", *(f"{side} {what}" for side in _SIDES for what in carried)]
        self.actions = [
            "end turn",
            *(f"swap {list(compress(places, bits))}" for bits in swaps),
            *(f"play {place}" for place in range(MAX_HAND)),
            *(f"{verb} {lane}" for verb in ("lane", "bury", "return") for lane in lanes),
            *(f"target {what} in lane {lane}" for lane in lanes for what in targets),
        ]
        self._numbers = {name: number for number, name in enumerate(self.actions)}

    def steps(self, view: View, action: PikcardsAction) -> Begun:
        match action:
            case Swap(cards):
                names = [f"swap {sorted(cards)}"]
            case Play(card, lane, target):
                names = [f"play {card}"]
                names += [] if lane is None else [f"lane {lane}"]
                names += [] if target is None else [dict(_targets(view))[target]]
            case Bury(lane):
                names = [f"bury {lane}"]
            case Return(lane):
                names = [f"return {lane}"]
            case _:
                names = ["end turn"]
        return tuple(self._numbers[name] for name in names)

    def features(self, sight: Sight[View, PikcardsAction], begun: Begun) -> Features:
        view, seats, names = sight.view, self.around(sight), self._names
        sides = [view.sides[seat] for seat in seats]
        hand = [*view.hand, *[None] * MAX_HAND][:MAX_HAND]
        places = [(lane.minions[s], lane.face_down[s]) for lane in view.lanes for s in seats]
        areas = [lane.area for lane in view.lanes]
        yield "phase", one_hot(view.phase, ("swap", "morning", "afternoon"))
        yield "to_move", one_hot(view.to_move, seats)
        yield "morning", one_hot(view.morning, seats)
        yield "round", [view.round / LAST_ROUND]
        yield "time", [view.time / _SCALE]
        yield "health", [n / _SCALE for side in sides for n in (side.health, side.max_health)]
        yield "energy", [side.energy / _SCALE for side in sides]
        yield "held", [side.hand / MAX_HAND for side in sides]
        yield "decks", [side.deck / DECK_SIZE for side in sides]
        yield "hand", [x for card in hand for x in self._in_hand(card)]
        yield "minions", [x for place in places for x in self._on_field(*place, view.round)]
        yield "areas", [x for area in areas for x in one_hot(area and area.name, names["area"])]
        yield "area_owners", [x for area in areas for x in one_hot(area and area.seat, seats)]
        yield "deck", self._copies(Counter(view.deck))
        yield "discards", [x for side in sides for x in self._copies(side.discards)]
        yield "other_shown", many_hot(sides[1].shown, self._cards)
        yield "begun", many_hot(begun, range(len(self.actions)))

    def _in_hand(self, held: HandCard | None) -> list[float]:
        card = held and self._cards[held.name]
        stats = (held.energy, held.time, card.attack, card.health) if held and card else (0,) * 4
        return [
            *one_hot(held and held.name, self._cards),
            *one_hot(card and card.kind, self._names),
            *(stat / _SCALE for stat in stats),
        ]

    def _on_field(self, up: Minion | None, down: FaceDown | None, now: int) -> list[float]:
        stats = (up.attack, up.health, up.max_health, up.defense, up.time) if up else (0,) * 5
        paid = (down.energy, down.time) if down else (0, 0)
        return [
            *(up is not None, down is not None, bool(up and up.buried), bool(up and up.surfaced)),
            *(number / _SCALE for number in (*stats, *paid)),
            (now - up.since) / _WALL_ROUNDS if up else 0,
            *many_hot((*up.elements, *up.traits) if up else (), _TAGS),
            *one_hot(up.name if up else down and down.name, self._names["minion"]),
            *many_hot((item.name for item in up.items) if up else (), self._names["item"]),
        ]

    def _copies(self, counts: Mapping[str, int]) -> list[float]:
        return [counts.get(name, 0) / MAX_COPIES for name in self._cards]


def _targets(view: View) -> Iterator[tuple[int, str]]:
    """The id of each card on the field, and the name of the action that picks it."""
    for number, lane in enumerate(view.lanes):
        if lane.area:
            yield lane.area.id, f"target area in lane {number}"
        for seat, minion in enumerate(lane.minions):
            if minion:
                side = _SIDES[seat != view.seat]
                yield minion.id, f"target {side} minion in lane {number}"
                for place, item in enumerate(minion.items):
                    yield item.id, f"target {side} item {place} in lane {number}"
