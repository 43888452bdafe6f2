"""Hearts and spades agree with OpenSpiel on whose turn it is, every legal move and every score."""

from importlib.util import find_spec
from itertools import combinations

import pytest
from msgspec.structs import replace

from cardd.core.chance import Chance, derive_key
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
        mirror.apply(choice := pick(ours))
        match, _ = match.play(seat, Choose(choice))
    return match


def start(game, seed):
    return Match.start(game, game.options_type(), [None] * 4, derive_key(seed))[0]


def gains(before, after):
    return [new - old for old, new in zip(before.state.scores, after.state.scores, strict=True)]


def test_hearts(mirror_of):
    moons, passes = 0, set()
    for seed in range(10):
        match, chance = start(Hearts(), seed), Chance(derive_key("moves", seed))
        while not match.over:
            mirror, before = mirror_of("hearts", match.state), match
            passes.add(match.state.passing[0])
            match = play_deal(match, mirror, chance.choice)
            assert gains(before, match) == [26 - points for points in mirror.state.returns()]
            moons += sum(gains(before, match)) == 78
            assert match.over == (max(match.state.scores) >= 100)
        ranks, scores = match.standing()
        assert scores[ranks.index(1)] == min(scores)
    assert moons and passes == {0, 1, 2, 3}


def test_a_first_trick_with_nothing_but_points_in_hand(mirror_of):
    """Hands that chance hardly ever deals: all hearts, and the queen with the rest of them."""
    game = Hearts()
    for swap in (False, True):
        match = start(game, 0)
        hands = [[rank + suit for rank in "23456789TJQKA"] for suit in "chsd"]
        if swap:
            hands[1][0], hands[2][10] = hands[2][10], hands[1][0]
        state = match.state.copy(hand=hands, deals=4, phase="play", waiting=[], turn=0)
        match = replace(match, state=state, deciding=[0])
        play_deal(match, mirror_of("hearts", state), max)


def test_spades(mirror_of):
    penalties = nils = 0
    for seed in range(8):
        match, chance = start(Spades(), seed), Chance(derive_key("moves", seed))

        def pick(choices, chance=chance, modest=seed % 5):
            return chance.choice(choices[:5] if modest and choices[0] == 0 else choices)

        while not match.over:
            mirror, before = mirror_of("spades", match.state), match
            order = [(mirror.first + step) % 4 for step in range(4)]
            # OpenSpiel takes a team's bags to be the last digit of its score.
            mirror.state.set_current_scores([before.state.bags[seat] for seat in order[:2]])
            match = play_deal(match, mirror, pick)
            assert [gains(before, match)[seat] for seat in order] == mirror.state.returns()
            penalties += match.state.bags[0] < before.state.bags[0]
            nils += max(gains(before, match)) > 130
        assert max(map(abs, match.state.scores)) >= 500
    assert penalties and nils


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
