"""Seeded games with uneven stacks and people coming and going, checked after every move."""

import random
import re
from itertools import product
from pathlib import Path

import msgspec
import pytest

from cardd.core.chance import Chance, derive_key
from cardd.core.games.poker import Omaha
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import FOLD, Raise
from cardd.core.games.poker.rules.options import Options
from cardd.core.games.poker.rules.state import State
from cardd.core.match import Match
from cardd.protocol.cells import fits
from support.holdem_table import GAME, Sitting
from support.playthrough import check_playthrough, playthrough
from support.slow_holdem import finishing_stacks

LONG_NAMES = [f"{n:02} Wolfeschlegelsteinhau" for n in range(60)]


def random_moves(seed):
    """The table at the start and after each move."""
    rng = random.Random(seed)
    table = Sitting(
        [rng.randint(1, rng.choice([15, 60, 300])) for _ in range(2 + seed % 8)],
        seed=seed,
        names=LONG_NAMES,
        stack=rng.randint(5, 120),
        blinds=rng.choice([(1, 2), (5, 10), (4, 4)]),
        ante=rng.choice([0, 0, 3, 10]),
        big_blind_ante=rng.random() < 0.4,
        blinds_double_every=rng.choice([0, 4]),
        rebuy=rng.random() < 0.6,
        hands=8,
    )
    yield table
    while not GAME.is_over(table.state):
        before, stored = table.state, msgspec.msgpack.encode(table.state)
        if not table.deciding or rng.random() < 0.08:
            table.request(*random_request(table, rng))
        else:
            table.play(random_action(table, rng))
        assert msgspec.msgpack.decode(stored, type=State) == before
        yield table


def random_request(table, rng):
    players = table.view().players
    present = [player for player in players if player.presence != "left"]
    wishes = [(p.seat, "leave") for p in present]
    wishes += [(p.seat, "sit_in" if p.presence == "sitting_out" else "sit_out") for p in present]
    if len(present) < 9:
        wishes += [(p.seat, "join") for p in players if p.presence == "left"]
        wishes += [(len(players), "join")] * 2
    return (0, "end") if rng.random() < 0.01 else rng.choice(wishes)


def random_action(table, rng):
    legal = table.legal
    if rng.random() < 0.5:
        return next(action for action in legal if action != FOLD)
    limits = GAME.ranges(table.state, table.deciding[0])
    return rng.choice(legal + [Raise(rng.randint(each.min, each.max)) for each in limits])


@pytest.mark.parametrize(
    "first", [0, *(pytest.param(first, marks=pytest.mark.slow) for first in (100, 200, 300))]
)
def test_no_chip_is_made_or_lost_and_the_pots_go_where_a_slow_count_sends_them(first):
    side_pots = 0
    for seed in range(first, first + 100):
        hand = []
        for table in random_moves(seed):
            view = table.view()
            assert min(table.stacks) >= 0
            assert sum(table.stacks) + view.pot == sum(player.bought for player in view.players)
            assert sum(pot.amount for pot in view.pots) == view.pot
            assert sum(GAME.result(table.state).scores) == 0
            for event in table.events:
                hand = [event] if event.opens_deal else [*hand, event]
                if isinstance(event, events.Won) and event.pot == event.pots - 1:
                    expected = finishing_stacks(hand)
                    assert {seat: table.stacks[seat] for seat in expected} == expected, seed
                    side_pots += event.pot
    assert side_pots > 100


@pytest.mark.parametrize("seed", range(8))
def test_every_scene_fits_and_no_view_depends_on_a_hidden_card(seed):
    rng = random.Random(seed)
    for table in random_moves(seed):
        seat = rng.choice([None, *table.deciding, *range(len(table.stacks))])
        assert fits(table.scene(seat), 80, 24)
        disguised = GAME.disguise(table.state, seat, Chance(derive_key(rng.randrange(99))))
        assert GAME.view(disguised, seat) == table.view(seat)
        assert disguised != table.state or table.view().wins


@pytest.mark.parametrize("level", ["easy", "medium", "hard"])
@pytest.mark.parametrize("seats", [2, 9])
def test_bots_finish_a_game_and_both_raise_and_fold(level, seats):
    options = Options(stack=300, hands=40 // seats, ante=1, rebuy=True)
    match, _ = Match.start(GAME, options, [None] * seats, derive_key(level))
    kinds = set()
    while not match.over:
        seat = match.deciding[0]
        action = GAME.bots[level](match.sight(seat), match.bot_chance(seat))
        match, _ = match.play(seat, action)
        kinds.add(type(action).__name__)
    assert kinds >= {"Fold", "Call", "Raise"}


@pytest.mark.parametrize("version", [1, 2])
def test_the_playthrough_is_as_checked_in(version):
    options = Options(stack=200, ante=1, hands=4, rebuy=True)
    text = playthrough(GAME.at_version(version), options, seats=3, seed=1)
    # Nobody sits out and there are rebuys, so both versions play it alike.
    text = text.replace(f"holdem, version {version},", "holdem, version 1,")
    text = re.sub(r', "buy_in": null.*', "}", text, count=1)  # The options added since, all off.
    check_playthrough(Path(__file__).with_name("playthrough.txt"), text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("better", "worse"), [("hard", "medium"), ("medium", "easy"), ("easy", "random")]
)
def test_each_omaha_bot_beats_the_one_below_over_duplicate_deals(better, worse):
    game, won = Omaha(), 0
    for deal, own in product(range(400), (0, 1)):
        match, _ = Match.start(game, Options(hands=1), [None] * 2, derive_key(deal))
        while not match.over:
            seat = match.deciding[0]
            bot = game.bot_levels()[better if seat == own else worse]
            match, _ = match.play(seat, bot(match.sight(seat), match.bot_chance(seat)))
        won += match.standing().scores[own]
    assert won > 0
