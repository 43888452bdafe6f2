"""A bot for any `CardGame`: Monte Carlo search over the worlds that fit what its seat has seen."""

from collections.abc import Iterator
from itertools import count, islice
from math import ceil, log2
from typing import TYPE_CHECKING, Any

import msgspec

from cardd.core.cards import HIDDEN
from cardd.core.chance import Chance, derive_key
from cardd.core.game import Sight
from cardd.core.kit.table import CardTable, Choice, Choose, Chose, DealStarted, Moved

if TYPE_CHECKING:
    from cardd.core.kit.game import CardGame

STEPS = {"easy": 200, "medium": 2_500, "hard": 30_000}
"""By level, the moves that are played out for one decision."""

_MOST_CANDIDATES = 16
_LONGEST_PLAYOUT = 300
_MOST_SWEEPS = 1000
# Setting a playout up takes about as long as so many of its moves.
_STEPS_TO_BEGIN = 5

CardSight = Sight[CardTable, Choose]


def search(game: "CardGame[Any]", steps: int, sight: CardSight, chance: Chance) -> Choose:
    """Plays each candidate out in the same worlds, and drops the worse half in each round."""
    if len(sight.legal) == 1:
        return sight.legal[0]
    seat, worlds = sight.seat or 0, sample_worlds(game, sight, chance)
    table, rest = next(worlds), [action.choice for action in sight.legal]
    table.chance, worth = chance, dict[Choice, float]()
    while rest and len(worth) < _MOST_CANDIDATES:
        rest.remove(choice := game.guess(table, seat, rest) if rest[1:] else rest[0])
        worth[choice] = 0
    decode, rounds = msgspec.msgpack.Decoder(game.state_type).decode, ceil(log2(len(worth)))
    for _ in range(rounds):
        spent = 0
        while spent < steps / rounds:
            world, key = msgspec.msgpack.encode(next(worlds)), derive_key(chance.below(1 << 32))
            for choice in worth:
                table = decode(world)
                table.chance, table.told = Chance(key), None
                spent += _STEPS_TO_BEGIN + _play_out(game, table, seat, choice)
                worth[choice] += game.worth(table, seat)
        ranked = sorted(worth.items(), key=lambda item: -item[1])
        worth = dict(ranked[: ceil(len(ranked) / 2)])
    return Choose(next(iter(worth)))


def _play_out(game: "CardGame[Any]", table: CardTable, seat: int, choice: Choice) -> int:
    """Plays to the end of the deal, and counts the moves."""
    for moves in count(1):
        game.choose(table, seat, choice)
        if table.phase in ("deal", "over") or moves == _LONGEST_PLAYOUT:
            break
        seat = table.waiting[0] if table.waiting else table.turn
        choices = game.choices(table, seat)
        choice = game.guess(table, seat, choices) if len(choices) > 1 else choices[0]
    return moves


def sample_worlds(game: "CardGame[Any]", sight: CardSight, chance: Chance) -> Iterator[CardTable]:
    """One state, whose hidden cards are dealt anew each time, as far as they may lie so."""
    world, possible = sight.view.copy(), _possible_cards(game, sight)
    hidden = [place for place in world.places() if HIDDEN in place.cards]
    allowed = [cards for place in hidden for cards in possible[place.id]]
    seen = {card for place in world.places() for card in place.cards}
    lying = chance.sample([card for card in game.deck if card not in seen], len(allowed))
    for sweeps in count():
        # A swap never makes fewer cards fit. Once all do, each fitting world is equally likely.
        for a in [*range(len(lying))] * 2:
            b = chance.below(len(lying))
            fitting = (lying[a] in allowed[a]) + (lying[b] in allowed[b])
            if (lying[a] in allowed[b]) + (lying[b] in allowed[a]) >= fitting:
                lying[a], lying[b] = lying[b], lying[a]
        if sweeps > _MOST_SWEEPS or all(map(set.__contains__, allowed, lying)):
            cards = iter(lying)
            for place in hidden:
                place.cards[:] = islice(cards, len(place.cards))
            yield world


def _possible_cards(game: "CardGame[Any]", sight: CardSight) -> dict[str, list[set[str]]]:
    """For each card in each place, all that it may be, after the events of the deal."""
    view, slots = sight.view, dict[str, list[set[str]]]()
    for event in sight.events:
        if isinstance(event, Chose) and event.seat != sight.seat:
            hand = f"hand-{event.seat}"
            barred = _ruled_out(game, view, event, set().union(*slots[hand]))
            slots[hand] = [cards - barred or cards for cards in slots[hand]]
        elif isinstance(event, Moved):
            source = slots[event.source]
            for card in event.cards:
                if card == HIDDEN:  # Any of them may have gone.
                    source[:] = [set().union(*source)] * len(source)
                # Using up the narrowest slot assumes the least about the cards that stay.
                source.remove(cards := min([c for c in source if card in c] or source, key=len))
                slots[event.target].append(cards if card == HIDDEN else {card})
        view = view.after(event, sight.seat)
        if isinstance(event, DealStarted):
            slots = {place.id: [set(game.deck)] * len(place.cards) for place in view.places()}
    return slots


def _ruled_out(game: "CardGame[Any]", view: CardTable, chose: Chose, cards: set[str]) -> set[str]:
    """The cards that would have made the move illegal, had the seat held one, as in a revoke."""
    table, choice = view.copy(), chose.choice
    hand = table.hand[chose.seat]
    played = [card for card in cards if card == choice]
    others = len(hand) - len(played)
    if isinstance(choice, tuple) or others < 1:
        return set()

    def is_legal_with(card: str, filler: str) -> bool:
        hand[:] = [*played, card, *[filler] * (others - 1)]
        return choice in game.choices(table, chose.seat)

    filler = next((card for card in sorted(cards) if is_legal_with(card, card)), None)
    return {card for card in cards if filler and not is_legal_with(card, filler)}
