"""The house bots: `easy` sees one trick, `medium` counts cards, and `hard` looks ahead."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from cardd.core.game import Bot, Chance, Event, Sight
from cardd.core.games.tricks import rules
from cardd.core.games.tricks.rules import PASS, Exchange, Phase, Play, TricksAction, View
from cardd.core.kernels.tricks._tricks_search import ffi, lib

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


class Knowledge:
    """What a seat can work out about the unseen cards, from its view and the hand's events."""

    def __init__(self, view: View, told: Sequence[Event]) -> None:
        self._deck: list[str | None] = []  # Top first, with None for an unknown card.
        self._known: list[str] = []  # In the opponent's hand.
        # For each of the opponent's other cards, oldest first, the suits that it cannot be. A suit
        # that was not followed says nothing of the cards drawn since.
        self._barred: list[set[str]] = []
        seen, led = set(view.cards), ""
        for event in told:
            match event:
                case rules.HandStarted():
                    self._deck = [None] * event.deck
                    if event.trump:
                        self._deck[-1] = event.trump
                    self._barred = [set() for _ in range(view.hand_size)]
                case rules.Exchanged(seat, card):
                    self._deck.insert(len(self._deck) - bool(view.trump), card)
                    if seat != view.seat:
                        self._barred.pop()
                case rules.Drew(seat):
                    drawn = self._deck.pop(0)
                    if seat != view.seat and drawn:
                        self._known.append(drawn)
                    elif seat != view.seat:
                        self._barred.append(set())
                case rules.Played(seat, card, lead):
                    seen.add(card)
                    led = card if lead else led
                    if seat != view.seat:
                        self._see_played(card, led)
        self.unseen = [card for card in view.pack.cards if card not in seen]
        self._unplaced = [card for card in self.unseen if card not in (*self._deck, *self._known)]

    def _see_played(self, card: str, led: str) -> None:
        if card in self._known:
            self._known.remove(card)
        else:
            # Of the cards that it could have been, the oldest rules out the fewest deals.
            self._barred.remove(next(suits for suits in self._barred if card[1] not in suits))
        if card[1] != led[1]:
            for suits in self._barred:
                suits.add(led[1])

    def sample(self, chance: Chance) -> tuple[list[str], list[str]]:
        """A possible hand for the opponent, and the deck from its top."""
        pool, hand = list(self._unplaced), list(self._known)
        # An older card is barred from all that a newer one is, so the choices never run out.
        for suits in self._barred:
            hand.append(chance.choice([card for card in pool if card[1] not in suits]))
            pool.remove(hand[-1])
        chance.shuffle(pool)
        return hand, [card or pool.pop() for card in self._deck]


# The compiled search

_NONE = -1


class _Numbering:
    """Cards as the kernel numbers them."""

    def __init__(self, view: View) -> None:
        pack = view.pack
        self.cards = {16 * pack.suits.index(c[1]) + pack.height(c): c for c in pack.cards}
        self.numbers = {card: number for number, card in self.cards.items()}
        self.led = self.numbers[view.led] if view.led else _NONE
        self.trumps = pack.suits.index(view.trump[1]) if view.trump else _NONE

    def bits(self, cards: Iterable[str]) -> int:
        return sum(1 << self.numbers[card] for card in cards)


def rule_of_thumb(view: View, unseen: Iterable[str]) -> str:
    """A lead that is hard to beat, or the cheapest answer that wins, or else the weakest card."""
    code = _Numbering(view)
    own = code.bits(view.cards)
    return code.cards[lib.tricks_rule_of_thumb(own, code.bits(unseen), code.led, code.trumps)]


class Search:
    """Plays out deals for one decision: by rule of thumb, and perfectly from hands of `solve_from`
    cards with an empty deck. Once `steps` are spent on the latter it is `exhausted`, and its
    figures mean nothing.
    """

    def __init__(self, view: View, solve_from: int, steps: int) -> None:
        self._view, self._code = view, _Numbering(view)
        kernel: Any = ffi.new("tricks_search *")
        kernel.trumps, kernel.solve_from, kernel.steps = self._code.trumps, solve_from, steps
        self._kernel = kernel

    @property
    def exhausted(self) -> bool:
        return bool(self._kernel.steps < 0)

    def tricks(
        self, actions: Sequence[TricksAction], rival: Sequence[str], deck: Sequence[str]
    ) -> list[int]:
        """For each action, the further tricks that it brings against this hand and deck."""
        code = self._code
        own, other = code.bits(self._view.cards), code.bits(rival)
        order = bytes(code.numbers[card] for card in deck)
        return [self._tricks(action, own, other, order) for action in actions]

    def _tricks(self, action: TricksAction, own: int, other: int, deck: bytes) -> int:
        view, code, size = self._view, self._code, len(deck)
        if isinstance(action, Play):
            card = code.numbers[action.card]
            return lib.tricks_play_out(self._kernel, own, other, deck, size, code.led, card)
        if isinstance(action, Exchange):
            card, under = code.numbers[action.card], size - bool(view.trump)
            own ^= 1 << card | 1 << deck[0]
            deck = deck[1:under] + bytes([card]) + deck[under:]
        if view.leader == view.seat:
            return lib.tricks_play_out(self._kernel, own, other, deck, size, _NONE, _NONE)
        lost = lib.tricks_play_out(self._kernel, other, own, deck, size, _NONE, _NONE)
        return view.hand_size + size // 2 - lost
