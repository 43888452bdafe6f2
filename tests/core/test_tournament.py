"""The rules of tournaments, in seeded simulations that check each rule of the book as they go."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import pytest
from msgspec.structs import replace

from cardd.core.tournament import director, freezeout, pairing, prizes
from cardd.core.tournament.director import Outcome
from cardd.core.tournament.levels import fitting_levels, level_at
from cardd.core.tournament.state import Entrant, Pairing, Progress, Terms, Tournament
from cardd.protocol.errors import RefusalError
from cardd.protocol.messages import Level

slow = pytest.mark.slow
FIELDS = [
    2,
    3,
    4,
    5,
    7,
    10,
    14,
    19,
    33,
    pytest.param(77, marks=slow),
    pytest.param(200, marks=slow),
]


class Everyone:
    def __contains__(self, name):
        return True


def begun(format, field, seed=0, **terms):
    terms = Terms(game="g", format=format, host="h", options={}, secret=bytes([seed]), **terms)
    t = Tournament(Progress(), [terms])
    for number in range(field):
        director.register(t, Entrant(0, f"p{number}", seed=1000 - number))
    director.start(t)
    director.advance(t, Everyone())
    return t


def places(t):
    return {row.name: row.place for row in director.standings(t)}


# A freezeout


def poker(field, seed=0, **terms):
    usual = {"stack": 40, "table_size": 6, "levels": (Level(50, (1, 2)),), "buy_in": 7}
    return begun("freezeout", field, seed, **usual | terms)


def dealt(table):
    """The entrants of a table's hand: the small blind, if it is live, the big blind, and all."""
    lineup = table.lineup
    order = [table.players[seat] for seat in lineup.seats]
    if len(order) == 2:
        return order[1], order[0], order
    return (None, order[0], order) if lineup.dead_small_blind else (*order[:2], order)


def finish(t, table, stacks):
    """Ends the table's hand with these stacks, by entrant."""
    scores = [stacks.get(number, t.entrants[number].stack) for number in table.players]
    for _ in range(2):
        director.record(t, Outcome(table.number, table.hand, scores=scores))
    director.advance(t, Everyone())


@pytest.mark.parametrize("size", [2, 3, 6, 9])
@pytest.mark.parametrize("field", FIELDS)
def test_a_freezeout_keeps_every_rule(field, size):
    chance, t = random.Random(field * size), poker(field, size, table_size=size)
    seen, last_hand, busts = set(), {}, []
    while t.progress.status == "playing":
        tables = list(t.tables.values())
        alive = [number for number, entrant in t.entrants.items() if entrant.stack]
        assert sum(entrant.stack for entrant in t.entrants.values()) == 40 * field
        assert sorted(number for table in tables for number in table.ring) == alive
        sizes = [len(table.ring) for table in tables]
        assert max(sizes) <= size
        fresh = [x for x in tables if x.lineup and (x.number, x.hand) not in seen]
        for table in fresh:
            seen.add((table.number, table.hand))
            small, big, order = dealt(table)
            # A table that deals has had its chance to break, or to give a player away.
            assert len(tables) == math.ceil(len(alive) / size)
            assert len(order) < max(sizes) or len(order) <= min(sizes) + 1
            if before := last_hand.get(table.number):
                stayed = [n for n in before[2] if n in order]
                due = before[2][before[2].index(before[1]) + 1 :] + before[2]
                assert big not in stayed or big == next(n for n in due if n in stayed)
                assert big != before[1] or len(stayed) == 1
                assert len(order) == 2 or small == (before[1] if before[1] in order else None)
            last_hand[table.number] = small, big, order
        if len(alive) == len(t.payouts) + 1 and len(tables) > 1 and fresh:
            assert len(fresh) == sum(len(table.ring) > max(1, max(sizes) - 3) for table in tables)

        table = chance.choice([table for table in tables if table.lineup])
        order = dealt(table)[2]
        stacks = {number: t.entrants[number].stack for number in order}
        winner, *losers = chance.sample(order, chance.randint(2, min(3, len(order))))
        for loser in losers:
            lost = min(stacks[loser], chance.randint(1, 40 + len(seen)))
            stacks[loser], stacks[winner] = stacks[loser] - lost, stacks[winner] + lost
        if not table.together:
            busts.append({n: t.entrants[n].stack for n in order if not stacks[n]})
        t.update(now=t.progress.now + 1)
        finish(t, table, stacks)

    rows = director.standings(t)
    place = {int(row.name[1:]): row.place for row in rows}
    assert (rows[0].score, rows[0].place, rows[1].place) == (40 * field, 1, 2)
    assert sum(row.prize for row in rows) == 7 * field
    out = [(moment, stack, n) for moment, hand in enumerate(busts) for n, stack in hand.items()]
    for one, other in itertools.pairwise(sorted(out)):
        assert (
            place[one[2]] == place[other[2]]
            if one[:2] == other[:2]
            else place[one[2]] > place[other[2]]
        )


def test_the_player_due_for_the_big_blind_moves_and_pays_it_next():
    t = poker(12)
    short, full = t.tables.values()
    one, two, three, *_ = short.ring
    finish(t, short, {one: 0, two: 0, three: 120})
    due = full.ring[0]
    finish(t, full, {})
    assert t.entrants[due].table == short.number
    finish(t, t.tables[short.number], {})
    assert dealt(t.tables[short.number])[1] == due


def test_on_the_bubble_busts_at_two_tables_count_as_one_hand_and_ties_share():
    t = poker(4, table_size=2, payouts=(50, 30, 20), buy_in=25)
    for table in list(t.tables.values()):
        loser, winner = table.ring
        finish(t, table, {loser: 0, winner: 80})
    rows = director.standings(t)
    assert [(row.place, row.prize) for row in rows[2:]] == [(3, 10), (3, 10)]
    assert len(t.tables) == 1


def test_entry_and_re_entry_close_with_their_level_and_add_their_chips():
    t = poker(6, late_levels=1, reentries=1)
    director.register(t, Entrant(0, "late"))
    for _ in range(2):
        table = t.tables[t.entrants[0].table]
        while 0 not in (dealt(table)[2] if table.lineup else ()):
            finish(t, next(one for one in t.tables.values() if one.lineup), {})
            table = t.tables[t.entrants[0].table]
        other = next(number for number in dealt(table)[2] if number)
        finish(t, table, {0: 0, other: t.entrants[other].stack + 40})
        if t.entrants[0].entries == 1:
            director.register(t, Entrant(0, "p0"))
    with pytest.raises(RefusalError, match="no entry left"):
        director.register(t, Entrant(0, "p0"))
    t.update(now=50)
    with pytest.raises(RefusalError, match="Entry has closed"):
        director.register(t, Entrant(0, "later"))
    assert sum(row.score for row in director.standings(t)) == 8 * 40 == t.entries * 40


def test_nothing_is_dealt_in_a_break_or_a_pause_and_the_last_level_doubles():
    levels = Level(10, (1, 2)), Level(5), Level(0.5, (3, 6), 1)
    assert [level_at(levels, now)[:2] for now in (0, 10, 15, 15.5, 16.2)] == [
        (1, levels[0]),
        (1, levels[1]),
        (2, levels[2]),
        (3, Level(0.5, (6, 12), 2)),
        (4, Level(0.5, (12, 24), 4)),
    ]
    assert level_at(levels, 1e7).level.blinds[1] < 2**63
    t = poker(3, levels=levels)
    t.update(now=11)
    finish(t, t.tables[1], {})
    assert director.advance(t, Everyone()) == 15 and t.tables[1].lineup is None
    t.update(now=15, paused=True)
    assert director.advance(t, Everyone()) == math.inf and t.tables[1].lineup is None
    director.set_paused(t, False)
    director.advance(t, Everyone())
    assert (t.tables[1].lineup.blinds, t.tables[1].lineup.ante) == ((3, 6), 1)


@pytest.mark.parametrize(
    ("stack", "field", "minutes"), [(1500, 14, 180), (50, 2, 10), (10**9, 2000, 600)]
)
def test_a_fitting_structure_lasts_the_evening_and_ends_it(stack, field, minutes):
    every = fitting_levels(stack, field, minutes)
    assert all(one.blinds != after.blinds for one, after in itertools.pairwise(every))
    levels = [level for level in every if level.blinds]
    bigs = [level.blinds[1] for level in levels]
    assert sum(level.seconds for level in levels) == pytest.approx(60 * minutes, rel=0.1)
    assert bigs == sorted(bigs) and bigs[0] <= max(2, stack / 80)
    assert 15 <= stack * field / bigs[-1] <= 26


def test_many_who_are_paid_by_chips_each_have_the_lowest_prize_left():
    by_place = [200, 100, *[10] * 18, 5]
    assert prizes.share_by_chips([900, *[100] * 19], by_place) == [100, *[20] * 19]


def test_a_deal_needs_everyone_at_the_same_stacks():
    t = poker(3, payouts=(70, 30), buy_in=100)
    freezeout.agree_to_deal(t, t.entrants[0], True)
    finish(t, t.tables[1], {0: 60, 1: 40, 2: 20})
    assert t.tables[1].lineup is None
    for number in (1, 2):
        freezeout.agree_to_deal(t, t.entrants[number], True)
    assert t.progress.status == "playing"
    freezeout.agree_to_deal(t, t.entrants[0], True)
    # First 1/2, 1/3, 1/6 of 210, and second 7/20, 2/5, 1/4 of 90.
    assert [row.prize for row in director.standings(t)] in ([137, 106, 57], [136, 106, 58])
    assert t.progress.status == "over"


@pytest.mark.parametrize("seed", range(8))
def test_the_independent_chip_model_agrees_with_a_brute_force(seed):
    chance = random.Random(seed)
    stacks = [chance.randint(1, 5000) for _ in range(chance.randint(2, 6))]
    money = sorted((chance.randint(0, 500) for _ in range(chance.randint(1, 7))), reverse=True)
    expected = [Fraction(0)] * len(stacks)
    for order in itertools.permutations(range(len(stacks))):
        odds = math.prod(
            Fraction(stacks[one], sum(stacks[other] for other in order[at:]))
            for at, one in enumerate(order)
        )
        for one, prize in zip(order, money, strict=False):
            expected[one] += odds * prize
    assert prizes.icm(stacks, money) == pytest.approx(list(map(float, expected)))


def test_prizes_add_up_exactly_for_every_field():
    assert prizes.prizes_by_place(280, (50, 30, 20), 14)[:4] == [140, 84, 56, 0]
    for field in [*range(2, 60), 333, 2000]:
        payouts = prizes.usual_payouts(field)
        by_place = prizes.prizes_by_place(13 * field, payouts, field)
        assert sum(map(Fraction, map(str, payouts))) == 100 and len(payouts) < field
        assert sum(by_place) == 13 * field and by_place == sorted(by_place, reverse=True)


# The formats of whole games


def playing(t):
    return [game for game in t.unclosed.values() if game.points is None and not game.void]


def play_out(t, chance, ranks=lambda game: None):
    """Finishes games in a random order, and checks that nobody is at two tables."""
    while games := playing(t):
        seated = [number for game in games for number in game.players]
        assert len(seated) == len(set(seated))
        game = chance.choice(games)
        result = ranks(game) or chance.choice([[1, 2], [2, 1], [1, 1]])
        director.record(t, Outcome(game.number, None, result, [0, 0]))
        director.advance(t, Everyone())
    assert t.progress.status == "over"
    return [game for game in t.pairings.values() if not game.void]


def better_seed_wins(game):
    return [1, 2] if game.players[0] < game.players[1] else [2, 1]


@pytest.mark.parametrize("field", FIELDS)
def test_a_knockout_gives_byes_to_the_best_and_replays_draws(field):
    t = begun("knockout", field, buy_in=3)
    games = play_out(t, random.Random(field))
    byes = sorted(game.players[0] for game in games if len(game.players) == 1)
    assert byes == list(range(2 ** math.ceil(math.log2(field)) - field))
    losses = Counter(game.players[game.points.index(0)] for game in games if 0 in game.points)
    rows = director.standings(t)
    assert set(losses.values()) == {1} and len(losses) == field - 1
    assert int(rows[0].name[1:]) not in losses and [row.place for row in rows[:2]] == [1, 2]
    assert sum(row.prize for row in rows) == 3 * field


def test_a_corrected_result_voids_what_followed_from_it():
    t = begun("knockout", 4)
    play_out(t, random.Random(0), better_seed_wins)
    assert places(t) == {"p0": 1, "p1": 2, "p2": 3, "p3": 3}
    first = next(game for game in t.pairings.values() if game.players == (0, 3))
    director.correct(t, first.number, t.entrants[3])
    director.advance(t, Everyone())
    assert [game.players for game in playing(t)] == [(3, 1)]
    play_out(t, random.Random(0), better_seed_wins)
    assert places(t) == {"p1": 1, "p3": 2, "p0": 3, "p2": 3}


@pytest.mark.parametrize("field", FIELDS)
def test_in_a_round_robin_all_meet_once_with_seats_shared_out(field):
    t = begun("round_robin", field)
    assert len(playing(t)) == field // 2
    games = play_out(t, random.Random(field))
    assert sorted(tuple(sorted(g.players)) for g in games) == list(
        itertools.combinations(range(field), 2)
    )
    firsts = Counter(game.players[0] for game in games)
    assert all(abs(2 * firsts[number] - (field - 1)) <= 1 for number in range(field))
    assert sum(row.score for row in director.standings(t)) == len(games)


def test_ties_go_by_the_games_between_the_tied_and_then_by_the_opponents():
    t = begun("swiss", 6)
    t.pairings.clear()
    for number, pair in enumerate([(1, 0), (0, 2), (3, 5), (3, 4), (3, 1), (2, 5)], 100):
        t.put(Pairing(number, pair, points=(1, 0), closed=True))
    # p0, p1 and p2 have a point each. p0 and p1 each beat one of them, and p1 met the leader.
    assert places(t) == {"p3": 1, "p1": 2, "p0": 3, "p2": 4, "p5": 5, "p4": 6}


@pytest.mark.parametrize("field", FIELDS)
def test_a_swiss_pairs_equal_scores_and_repeats_no_pairing_or_bye(field):
    t = begun("swiss", field)
    games = play_out(t, random.Random(field), better_seed_wins)
    assert len({frozenset(game.players) for game in games}) == len(games)
    rounds = math.ceil(math.log2(field))
    assert Counter(n for game in games for n in game.players) == dict.fromkeys(range(field), rounds)
    won_first = {g.players[g.points.index(1)] for g in games if g.round == 1}
    mixed = [g for g in games if g.round == 2 and len(won_first & {*g.players}) == 1]
    assert len(mixed) <= 2 and places(t)["p0"] == 1


@pytest.mark.parametrize("seed", range(6))
def test_a_swiss_round_has_a_repeat_only_if_every_round_would(seed):
    def all_rounds(players):
        if not players:
            yield []
        for other in players[1:]:
            for rest in all_rounds([one for one in players[1:] if one != other]):
                yield [(players[0], other), *rest]

    chance = random.Random(seed)
    for _ in range(60):
        field = list(range(chance.randint(2, 9)))
        met = {number: set() for number in field}
        for one, other in itertools.combinations(field, 2):
            if chance.random() < 0.6:
                met[one].add(other), met[other].add(one)
        byes = set(chance.sample(field, len(field) // 2))

        def repeats(pairs, met=met, byes=byes):
            return sum(one in byes if other is None else other in met[one] for one, other in pairs)

        pairs, bye = pairing.swiss(field, met, byes)
        pairs += [(bye, None)] * (bye is not None)
        assert sorted(one for pair in pairs for one in pair if one is not None) == field
        assert repeats(pairs) == min(map(repeats, all_rounds(field + [None] * (len(field) % 2))))


@pytest.mark.parametrize("format", ["round_robin", "swiss"])
def test_one_who_twice_does_not_appear_is_withdrawn_and_the_rest_finish(format):
    t = begun(format, 5, rounds=4 * (format == "swiss"))
    missed = 0
    while games := playing(t):
        absent = [seat for seat, number in enumerate(games[0].players) if number == 2]
        ranks = [1 + (seat in absent) for seat in range(2)]
        director.record(t, Outcome(games[0].number, None, ranks, [0, 0], absent))
        director.advance(t, Everyone())
        missed += len(absent)
    assert (missed, t.entrants[2].withdrawn, t.progress.status) == (2, True, "over")


@pytest.mark.parametrize("format", ["knockout", "round_robin", "swiss"])
def test_a_game_whose_room_fails_is_played_again_when_the_host_resumes(format):
    t = begun(format, 2)
    director.record(t, Outcome(1, None))
    director.advance(t, Everyone())
    assert t.progress.paused and not playing(t)
    director.set_paused(t, False)
    director.advance(t, Everyone())
    assert len(play_out(t, random.Random(0), better_seed_wins)) == 1


@pytest.mark.parametrize("field", [2, 3, 4, 9, pytest.param(200, marks=slow)])
def test_a_ladder_sorts_its_entrants_with_no_needless_repeat_and_flat_memory(field):
    chance, t = random.Random(field), begun("ladder", field)
    last = {}
    for _ in range(max(400, 10 * field)):
        game = chance.choice(playing(t))
        one, other = game.players
        assert field == 2 or (last.get(one), last.get(other)) != (other, one)
        last |= {one: other, other: one}
        t.update(now=t.progress.now + 0.01)
        director.record(t, Outcome(game.number, None, better_seed_wins(game), [0, 0]))
        director.advance(t, Everyone())
    order = [int(row.name[1:]) for row in director.standings(t)]
    assert sum(order[: field // 2]) < sum(order[-(field // 2) :])
    assert min(entrant.games for entrant in t.entrants.values()) > 5
    assert len(t.pairings) < 250 + 10 * field


def test_a_ladder_pairs_only_those_who_are_there_and_a_correction_undoes_a_rating():
    t = begun("ladder", 0)
    for name in "abc":
        director.register(t, Entrant(0, name))
    director.advance(t, {"a", "c"})
    [game] = playing(t)
    assert set(game.players) == {0, 2}
    director.record(t, Outcome(game.number, None, [1, 2], [0, 0]))
    first, second = (replace(t.entrants[number]).skill for number in game.players)
    director.correct(t, game.number, t.entrants[game.players[1]])
    assert [t.entrants[n].skill for n in game.players] == [
        pytest.approx(second),
        pytest.approx(first),
    ]
