"""Hearts and spades agree with OpenSpiel on whose turn it is, every legal move and every score."""

from importlib.util import find_spec
from itertools import combinations

import pytest
from msgspec.structs import replace

from cardd.core.chance import derive_key
from cardd.core.games.hearts import Hearts
from cardd.core.games.spades import Spades
from cardd.core.kit.table import Choose
from cardd.core.match import Match
from support.needs import need

pytestmark = pytest.mark.slow


@pytest.fixture
def mirror_of():
    need(find_spec("pyspiel"), "open-spiel is not installed")
    from support.spiel import Mirror

    return Mirror


def play_deal(match, mirror, pick):
    while not mirror.state.is_terminal():
        seat, theirs = match.deciding[0], mirror.legal()
        ours = [action.choice for action in match.legal(seat)]
        assert seat == mirror.seat
        if match.state.phase == "pass":
            assert set(map(frozenset, ours)) == set(map(frozenset, combinations(theirs, 3)))
        else:
            assert set(ours) == theirs
        mirror.apply(choice := pick(match, ours))
        match, _ = match.play(seat, Choose(choice))
    return match


def at_random(match, choices):
    return match.bot_chance(match.deciding[0]).choice(choices)


def by_rule_of_thumb(match, choices):
    """Makes contracts, and one seat often makes nil, as random play hardly ever does."""
    seat, table = match.deciding[0], match.state.copy()
    table.chance = match.bot_chance(seat)
    return 0 if seat == 0 and 0 in choices else match.game.guess(table, seat, choices)


def start(game, seed):
    return Match.start(game, game.options_type(), [None] * 4, derive_key(seed))[0]


def gains(before, after):
    return [new - old for old, new in zip(before.state.scores, after.state.scores, strict=True)]


def test_hearts(mirror_of):
    passes = set()
    for seed in range(5):
        match = start(Hearts(), seed)
        while not match.over:
            mirror, before = mirror_of("hearts", match.state), match
            passes.add(match.state.passing[0])
            match = play_deal(match, mirror, at_random)
            assert gains(before, match) == [26 - points for points in mirror.state.returns()]
            assert match.over == (max(match.state.scores) >= 100)
        ranks, scores = match.standing()
        assert scores[ranks.index(1)] == min(scores)
    assert passes == {0, 1, 2, 3}


def test_the_moon_and_a_first_trick_with_nothing_but_points_in_hand(mirror_of):
    """Hands that chance hardly ever deals: all hearts, and the queen with the rest of them."""
    game = Hearts()
    for swap in (False, True):
        match = start(game, 0)
        hands = [[rank + suit for rank in "23456789TJQKA"] for suit in "chsd"]
        if swap:
            hands[1][0], hands[2][10] = hands[2][10], hands[1][0]
        state = match.state.copy(hand=hands, deals=4, phase="play", waiting=[], turn=0)
        match = replace(match, state=state, deciding=[0])
        after = play_deal(match, mirror := mirror_of("hearts", state), at_random)
        assert after.state.scores == [26 - points for points in mirror.state.returns()]
        assert after.state.scores == [0, 26, 26, 26]


def test_spades(mirror_of):
    penalties, scored = 0, set()
    for seed in range(8):
        match, pick = start(Spades(), seed), by_rule_of_thumb if seed < 3 else at_random
        while not match.over:
            mirror, before = mirror_of("spades", match.state), match
            order = [(mirror.first + step) % 4 for step in range(4)]
            # OpenSpiel takes a team's bags to be the last digit of its score.
            mirror.state.set_current_scores([before.state.bags[seat] for seat in order[:2]])
            match = play_deal(match, mirror, pick)
            assert [gains(before, match)[seat] for seat in order] == mirror.state.returns()
            scored |= {*gains(before, match)}
            penalties += match.state.bags[0] < before.state.bags[0]
        assert max(map(abs, match.state.scores)) >= 500
    assert penalties and min(scored) < -130 and max(scored) > 100, "no nil failed, or none was made"


def test_with_breaking_a_spade_may_be_led_once_one_is_played():
    """The usual house rule, which OpenSpiel lacks."""
    hands = [["2c", "3s", "4h"], ["5s", "6s", "7h"], ["8c", "9h", "Th"], ["Jc", "Qh", "Kh"]]
    for breaking, leads in (False, ["7h"]), (True, ["6s", "7h"]):
        match = start(Spades(), 0)
        state = match.state.copy(hand=hands, phase="play", turn=0, options={"breaking": breaking})
        match = replace(match, state=state, deciding=[0])
        for seat, hand in enumerate(hands):
            match, _ = match.play(seat, Choose(hand[0]))
        assert match.legal(1) == list(map(Choose, leads))
