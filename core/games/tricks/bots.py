"""The house bots: `easy` sees one trick, `medium` counts cards, and `hard` looks ahead."""

from collections.abc import Mapping
from types import MappingProxyType

from cardd.core.game import Bot, Chance, Sight
from cardd.core.games.tricks.actions import PASS, Exchange, Play, TricksAction
from cardd.core.games.tricks.knowledge import Knowledge
from cardd.core.games.tricks.search import Search, rule_of_thumb
from cardd.core.games.tricks.state import Phase, View

TricksSight = Sight[View, TricksAction]

# The effort of `hard`: sampled deals, and positions of an ending that it may search.
_DEALS = 600
_STEPS = 1_500_000
# Endings of so many cards a hand are solved within each sampled deal, at a few steps each.
_SHORT_ENDING = 6
# What winning the hand is worth, in tricks.
_WIN = 2


def easy(sight: TricksSight, chance: Chance) -> TricksAction:
    """The lowest card that wins, or else the lowest. It never exchanges."""
    view, pack = sight.view, sight.view.pack
    cards = [action.card for action in sight.legal if isinstance(action, Play)]
    if not cards:
        return PASS
    winners = [card for card in cards if view.led and pack.beats(card, view.led, view.trump)]
    return Play(min(winners or cards, key=lambda c: (pack.height(c), pack.suits.index(c[1]))))


def medium(sight: TricksSight, chance: Chance) -> TricksAction:
    """Plays by rule of thumb, and exchanges a plain card from the lower half of the ranks."""
    view, pack = sight.view, sight.view.pack
    if view.phase is not Phase.EXCHANGE:
        return Play(rule_of_thumb(view, Knowledge(view, sight.events).unseen))
    plain = [card for card in view.cards if not view.trump or card[1] != view.trump[1]]
    weak = [card for card in plain if pack.height(card) < len(pack.ranks) // 2]
    return Exchange(min(weak, key=pack.height)) if weak else PASS


def hard(sight: TricksSight, chance: Chance) -> TricksAction:
    """Tries each move in many possible deals. With the deck empty there is one, which it solves."""
    view, legal = sight.view, sight.legal
    if len(legal) == 1:
        return legal[0]
    if not view.deck and (move := perfect_move(sight)):
        return move

    assert view.seat is not None
    knowledge = Knowledge(view, sight.events)
    needed = len(view.pack.cards) / 4 - view.tricks[view.seat]
    search, worth = Search(view, _SHORT_ENDING, _STEPS), [0] * len(legal)
    for _ in range(_DEALS if view.deck else 1):
        tricks = search.tricks(legal, *knowledge.sample(chance))
        if search.exhausted:
            break
        for index, taken in enumerate(tricks):
            worth[index] += taken + _WIN * ((taken > needed) - (taken < needed))
    return legal[worth.index(max(worth))]


def perfect_move(sight: TricksSight) -> TricksAction | None:
    """With the deck empty, a move that takes the most tricks, or None if that is out of reach."""
    view = sight.view
    search = Search(view, len(view.cards), _STEPS)
    tricks = search.tricks(sight.legal, Knowledge(view, sight.events).unseen, ())
    return None if search.exhausted else sight.legal[tricks.index(max(tricks))]


LEVELS: Mapping[str, Bot[View, TricksAction]] = MappingProxyType(
    {"easy": easy, "medium": medium, "hard": hard}
)
