"""The starter bots are better than `random` and worse than `hard`, over seeded games."""

import random
import runpy
from pathlib import Path

import msgpack
import msgspec
import pytest

from cardd.core.chance import derive_key
from cardd.core.match import Match
from cardd.server.catalog import Catalog

BOTS = Path(__file__).resolve().parents[2] / "examples" / "bots"


def margin(name, level, deals, **options):
    """The starter's mean score less the house's, with each deal played from both seats."""
    hosted, decide = Catalog.installed()[name], runpy.run_path(str(BOTS / f"{name}.py"))["decide"]
    options = hosted.read_options(options, 2)
    setups, total = [hosted.read_setup(options, None)] * 2, 0
    random.seed(0)
    for number in range(2 * deals):
        deal, own = divmod(number, 2)
        match, move = Match.start(hosted.game, options, setups, derive_key("starter", deal))
        news = []
        while not match.over:
            news += [told.event for told in move.told if told.reaches(own)]
            seat = match.deciding[0]
            if seat == own:
                sight = msgspec.structs.replace(match.sight(seat), events=news)
                update = msgpack.unpackb(msgspec.msgpack.encode(sight))
                action, news = hosted.codec.read_action(decide(update | {"room": "A"})), []
            else:
                action = hosted.bots[level](match.sight(seat), match.bot_chance(seat))
            match, move = match.play(seat, action)
        ranks, scores = match.standing()
        total += scores[own] if name == "holdem" else ranks[1 - own] - ranks[own]
    return total / (2 * deals)


@pytest.mark.parametrize(
    ("name", "deals"),
    [("backgammon", 10), ("memory", 10), ("pikcards", 10), ("triad", 20), ("tricks", 100)],
)
def test_a_starter_beats_random(name, deals):
    assert margin(name, "random", deals) > 0.15


def test_the_holdem_starter_wins_a_big_blind_a_hand_from_random():
    assert margin("holdem", "random", 1000, hands=1) > 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "deals", "options"),
    [("memory", 5, {}), ("tricks", 5, {"ranks": list("JQKA"), "hand_size": 6}), ("triad", 2, {})],
)
def test_hard_beats_a_starter(name, deals, options):
    """The other games need too many deals for a test."""
    assert margin(name, "hard", deals, **options) < 0


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("backgammon", {"cube": True, "match": 3}),
        ("holdem", {"hands": 30, "rebuy": True, "stack": 40}),
        ("pikcards", {"num_lanes": 1}),
        ("triad", {"size": 4, "rules": "classic", "elemental": True, "sudden_death": True}),
        ("tricks", {"trumps": True, "exchange": True, "hands": 2}),
    ],
)
def test_a_starter_moves_legally_under_other_options(name, options):
    assert isinstance(margin(name, "random", 3, **options), float)
