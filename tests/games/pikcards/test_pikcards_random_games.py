"""Seeded random games with the shipped decks. PIKCARDS_GAMES=10000 runs the full number."""

import os
from collections import Counter

import msgspec
import pytest

from cardd.core.chance import Chance, derive_key
from cardd.core.game import random_bot
from cardd.core.games.pikcards.cards.library import Opening, SeatOpening, shipped_library
from cardd.core.games.pikcards.rules import actions, engine, events
from cardd.core.games.pikcards.rules.view import view_of

GAMES = int(os.environ.get("PIKCARDS_GAMES", "360"))
LIBRARY = shipped_library()
# 60 rounds of two turns, each of up to 100 actions, and the swaps.
MOST_MOVES = 12_002


def check(state):
    """What the rules promise between any two moves."""
    view = view_of(state, None, LIBRARY)
    assert 0 <= view.time <= 999 and view.round <= 60
    for side in view.sides:
        assert side.hand <= 10 and 0 <= side.energy <= 999 and side.health <= side.max_health
    places = Counter(
        (piece.kind, piece.lane, piece.seat if piece.kind == "minion" else None)
        for piece in state.field.values()
        if piece.kind != "item"
    )
    assert all(count == 1 and 0 <= lane < state.lanes for (_, lane, _), count in places.items())
    if view.phase == "over":
        assert min(side.health for side in view.sides) <= 0 or view.round == 60
        return
    assert all(side.health > 0 for side in view.sides)
    for piece in state.field.values():
        assert piece.kind != "item" or state.field[piece.carrier].lane == piece.lane
    for minion in (minion for lane in view.lanes for minion in lane.minions if minion):
        assert 0 < minion.health <= minion.max_health <= 999
        assert 0 <= minion.attack <= 999 and minion.defense >= 0
        assert len(minion.items) <= LIBRARY[minion.name].carry
        assert "wall" not in minion.traits or view.round < minion.since + 3


def play(seed):
    """The events of one game. The seed runs through the lane counts and the pairs of decks."""
    chance, picks = Chance(derive_key("game", seed)), Chance(derive_key("picks", seed))
    decks, pairing = LIBRARY.decks, seed // 9
    seats = tuple(SeatOpening(decks[n % len(decks)].cards) for n in divmod(pairing, len(decks)))
    state, told = engine.start(Opening(seats, lanes=1 + seed % 9), LIBRARY, chance, random_bot)
    for _ in range(MOST_MOVES):
        seat = picks.choice(actions.deciding(state))
        action = picks.choice(actions.legal(state, seat, LIBRARY))
        before = msgspec.msgpack.encode(state)
        after, more = engine.apply(state, seat, action, LIBRARY, chance)
        assert msgspec.msgpack.encode(state) == before
        state = after
        check(state)
        told += more
        if state.phase == "over":
            return [one.event for one in told]
    raise AssertionError("the game does not end")


@pytest.mark.parametrize("seed", range(9))
def test_a_random_game_keeps_the_rules_on_any_number_of_lanes(seed):
    assert isinstance(play(seed)[-1], events.GameEnded)


@pytest.mark.slow
@pytest.mark.timeout(180 + GAMES // 5)
def test_random_games_end_without_a_fault_and_use_every_card():
    played, triggered = set(), set()
    for seed in range(GAMES):
        try:
            story = play(seed)
            assert isinstance(story[-1], events.GameEnded)
            for event in story:
                if isinstance(event, events.Played | events.Revealed | events.Summoned):
                    played.add(event.card.name)
                elif isinstance(event, events.Triggered):
                    triggered.add((event.card.name, event.ability))
                elif isinstance(event, events.Damaged):
                    assert sum(part.amount for part in event.parts) == event.amount >= 0
                assert not isinstance(event, events.TriggersDropped)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    cards = LIBRARY.cards
    assert played == set(cards)
    assert triggered == {(name, n) for name in cards for n in range(len(cards[name].abilities))}
