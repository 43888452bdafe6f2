import pickle
import random

import pytest
from msgspec.structs import replace

from cardd.core.codec import Codec
from cardd.core.game import EVERYONE, Chance, Event, Told, all_but, only
from cardd.core.games.backgammon import Backgammon
from cardd.core.games.poker import Holdem
from cardd.core.kernels.match_kernel import Deal, counted, extended
from cardd.core.match import Match


class Said(Event, frozen=True):
    number: int


class Opened(Said, frozen=True):
    opens_deal = True


class Counting(Holdem):
    def __init__(self):
        self.asked = []

    def legal(self, state, seat):
        self.asked.append((state, seat))
        return super().legal(state, seat)


def random_matches(game, seats, moves=150):
    rng = random.Random(seats)
    match, _ = Match.start(game, game.options_type(rebuy=True), [None] * seats, bytes(32))
    for _ in range(moves):
        yield match
        sights = [match.sight(seat) for seat in match.deciding]
        sight = rng.choice(sights)
        match, _ = match.play(sight.seat, rng.choice(match.legal(sight.seat)))


def test_a_deal_keeps_its_events_whatever_futures_grow_from_it():
    rng = random.Random(0)
    deals = [(Deal(), [])]
    for number in range(1000):
        deal, expected = rng.choice(deals[-4:])
        kinds = rng.choices([Said, Opened], [20, 1], k=rng.randrange(4))
        told = [Told(kind(number), EVERYONE) for kind in kinds]
        for item in told:
            expected = [item] if item.event.opens_deal else [*expected, item]
        deals.append((extended(deal, told), expected))
    for deal, expected in deals:
        assert (list(deal), len(deal), deal) == (expected, len(expected), Deal(expected))
    assert pickle.loads(pickle.dumps(deal)) == deal != Deal([*deal, Told(Said(0), EVERYONE)])


@pytest.mark.parametrize("seats", [1, 2, 9, 70])
def test_each_seat_counts_the_events_that_reach_it(seats):
    audiences = [EVERYONE, only(0), all_but(0), only(seats - 1), all_but(seats - 1), 1, 0]
    told = [Told(Said(0), to) for to in random.Random(0).choices(audiences, k=50)]
    readers = [*range(seats), None]
    expected = [n + sum(item.reaches(seat) for item in told) for n, seat in enumerate(readers)]
    assert counted(tuple(range(seats + 1)), told) == tuple(expected)


def test_legal_is_worked_out_once_for_a_state_and_a_seat():
    game = Counting()
    assert any(len(match.deciding) > 1 for match in list(random_matches(game, 4)))
    assert len({(id(state), seat) for state, seat in game.asked}) == len(game.asked) > 150


def test_a_match_with_another_state_has_its_own_legal_actions():
    game = Holdem()
    first, *later = random_matches(game, 2)
    for match in later:
        twin = replace(first, state=match.state)
        assert twin.legal(first.deciding[0]) == game.legal(match.state, first.deciding[0])


def test_a_snapshot_gives_the_same_match():
    game = Holdem()
    codec = Codec(game)
    for match in random_matches(game, 3):
        assert codec.decode_match(codec.encode_match(match), match.key) == match


def test_a_move_draws_from_the_key_and_the_count_alone():
    game = Backgammon()
    match, _ = Match.start(game, game.options_type(), [None] * 2, bytes(32))
    while match.deciding:
        seat = match.deciding[0]
        action = match.legal(seat)[0]
        for key in match.key, bytes(range(32)):
            expected = game.apply(match.state, seat, action, Chance(key, match.tally.chance_used))
            after, move = replace(match, key=key).play(seat, action)
            assert (after.state, move.told) == expected
        match, _ = match.play(seat, action)
