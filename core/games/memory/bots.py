"""The house bots. They play alike, and differ in how many of the cards turned up they remember."""

from collections.abc import Mapping
from itertools import islice
from types import MappingProxyType

from msgspec import Struct

from cardd.core.game import Bot, Chance, Sight
from cardd.core.games.memory.rules import Flip, Flipped, View, kind


class _Level(Struct, frozen=True):
    """A bot that takes a pair that it knows of, and otherwise tries an unknown card."""

    span: int | None
    """How many of the latest flips it remembers, or None for all."""

    def __call__(self, sight: Sight[View, Flip], chance: Chance) -> Flip:
        view = sight.view
        flips = (event for event in reversed(sight.events) if isinstance(event, Flipped))
        faces = {flip.card: flip.face for flip in islice(flips, self.span)}
        known = {place: kind(faces[place]) for place in view.face_down if place in faces}
        if view.up:
            matching = [place for place in known if known[place] == kind(view.up.face)]
        else:
            kinds = list(known.values())
            matching = [place for place in known if kinds.count(known[place]) == 2]
        unknown = [place for place in view.face_down if place not in known]
        return Flip(chance.choice(matching or unknown))


LEVELS: Mapping[str, Bot[View, Flip]] = MappingProxyType(
    {"easy": _Level(span=4), "medium": _Level(span=10), "hard": _Level(span=None)}
)
