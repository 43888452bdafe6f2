"""A tournament's table, where each hand's seats, stacks and stakes come in a `Lineup`."""

import random

import pytest

from cardd.core.chance import derive_key
from cardd.core.codec import Codec
from cardd.core.game import Lineup, RefusalError
from cardd.core.games.poker import Omaha
from cardd.core.games.poker.formats import phh_reader
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import CALL, FOLD
from cardd.core.games.poker.rules.options import Options
from cardd.core.match import Match
from cardd.protocol.scene import Seat, walk
from support.holdem_table import GAME
from support.slow_holdem import finishing_stacks

NAMES = [f"P{seat}" for seat in range(12)]
OPTIONS = Options(big_blind_ante=True)


def begin(lineup, game=GAME):
    return Match.start(game, OPTIONS, [None] * (max(lineup.seats) + 1), derive_key(0), lineup)


def drawn(match, seat):
    body = GAME.scene(match.stage(seat, NAMES)).body
    return [int(widget.name[1:]) for widget in walk(body) if isinstance(widget, Seat)]


def fold_around(match):
    while match.deciding:
        match, _ = match.play(match.deciding[0], FOLD)
    return match


def test_a_dead_small_blind_posts_nothing_and_the_first_seat_is_the_big_blind():
    match, move = begin(Lineup((2, 0, 3, 1), (100,) * 4, (10, 20), 5, dead_small_blind=True))
    posted = [told.event for told in move.told if isinstance(told.event, events.Posted)]
    assert [(p.seat, p.kind, p.amount) for p in posted] == [(2, "ante", 5), (2, "big_blind", 20)]
    view = match.sight(None).view
    assert (view.small_blind, view.big_blind, view.button, view.to_move) == (None, 2, 1, 0)
    for seat in (0, 3, 1):
        assert match.plans(2)
        match, _ = match.play(seat, CALL)
        assert not match.plans(seat)
    assert list(match.deciding) == [2]


def test_the_table_waits_for_the_tournament_and_keeps_everyone_in_their_place():
    match = fold_around(begin(Lineup((2, 0, 3, 1), (100, 200, 300, 400), (10, 20)))[0])
    assert not match.deciding
    assert not match.over
    assert match.standing().scores == [210, 400, 90, 300]
    assert (drawn(match, 3), drawn(match, None)) == ([3, 1, 2, 0], [0, 3, 1, 2])
    for request in ("sit_out", "leave", "join", "resign"):
        assert not match.grants(0, request)

    match, _ = match.deal_next(OPTIONS, Lineup((0, 3, 4, 2), (210, 300, 50, 90), (20, 40)))
    assert (drawn(match, 3), drawn(match, None)) == ([3, 4, 2, 0], [0, 3, 4, 2])
    assert fold_around(match).standing().scores == [190, 0, 90, 320, 50]
    with pytest.raises(RefusalError):
        match.deal_next(OPTIONS, Lineup((0, 3), (1, 1), (1, 2)))


@pytest.mark.parametrize("level", ["random", "easy", "medium", "hard"])
@pytest.mark.parametrize("game", [GAME, Omaha()])
def test_bots_play_seeded_lineups_which_are_stored_shown_and_exported(game, level):
    dice, match, told, after = random.Random(level), None, [], []
    for _ in range(8):
        seats = dice.sample(range(12), dice.choice([2, 3, 5, 9]))
        stacks = [dice.choice([7, 60, 500]) for _ in seats]
        lineup = Lineup(
            tuple(seats), tuple(stacks), (10, 20), dice.choice([0, 20]), dice.random() < 0.4
        )
        match, move = match.deal_next(OPTIONS, lineup) if match else begin(lineup, game)
        hand = [one.event for one in move.told]
        while match.deciding:
            seat = match.deciding[0]
            action = GAME.bot_levels()[level](match.sight(seat), match.bot_chance(seat))
            match, move = match.play(seat, action)
            hand += [one.event for one in move.told]
        scores = match.standing().scores
        assert {seat: scores[seat] for seat in seats} == finishing_stacks(hand)
        assert sum(scores) == sum(stacks)
        assert sorted(drawn(match, 0)) == sorted(seats)
        assert all(line.text for event in hand for line in GAME.narrate(event, NAMES, None))
        match = Codec(game).decode_match(Codec(game).encode_match(match), match.key)
        told += hand
        after.append([scores[seat] for seat in seats])
    sections = phh_reader.sections(game.formats["phhs"](NAMES, OPTIONS, told))
    assert [phh_reader.replay(phh_reader.read_hand(s)) for s in sections if s.name] == after
