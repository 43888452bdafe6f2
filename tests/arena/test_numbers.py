"""Duplicate deals, scores by equity, and intervals that mean what they say."""

import random
from collections import Counter
from statistics import fmean

import pytest
from msgspec import Raw
from msgspec.structs import replace

from cardd.core.cards import DECK
from cardd.server.arena.contest import ContestGame
from cardd.server.arena.report import summary
from cardd.server.arena.results import Fault, GameResult, SeatResult, StintResult
from cardd.server.arena.standings import student_t
from support.contests import catalog, contest_of, standings_of, stint_of
from support.holdem_table import GAME, Sitting


def stints_from(deals):
    """A deal is the first bot's two scores, and the second bot's."""
    return [
        StintResult(
            rotation,
            [
                GameResult(
                    [SeatResult(0, own[rotation]), SeatResult(1, other[rotation])], False, Raw()
                )
                for own, other in deals
            ],
        )
        for rotation in range(2)
    ]


def coverage(contest, draw_deal, truth, contests):
    covered = 0
    for _ in range(contests):
        stints = stints_from([draw_deal() for _ in range(contest.deals)])
        low, high = standings_of(contest, stints).score(0).ci95
        covered += low <= truth <= high
    return covered / contests


def test_intervals_cover_a_known_chance_of_winning():
    chance = random.Random(1).random

    def draw_deal():
        # Luck gives 6 deals in 10 to the first seat. Counting games as samples would cover 99.8%.
        own = (1, 0) if chance() < 0.6 else (chance() < 0.7, chance() < 0.7)
        return own, [1 - score for score in own]

    contest = contest_of("tricks", "easy", "random", deals=50)
    assert 0.925 < coverage(contest, draw_deal, 0.6 * 0.5 + 0.4 * 0.7, 500) < 0.975


def test_a_round_robin_of_equals_is_covered_and_seldom_called():
    contest, chance = contest_of("tricks", *["easy"] * 5, deals=20), random.Random(3)
    covered = called = 0
    for _ in range(100):
        stints = [StintResult(index, []) for index in range(contest.stints)]
        for stint in stints:
            one, other = contest.lineups[contest.stint_at(stint.index).lineup]
            for won in chance.choices((0, 1), k=contest.deals):
                seats = [SeatResult(one, won), SeatResult(other, 1 - won)]
                stint.games.append(GameResult(seats, False, Raw()))
        standings = standings_of(contest, stints)
        for bot in range(5):
            low, high = standings.score(bot).ci95
            covered += low <= 0.5 <= high
            called += standings.leads(bot, (bot + 1) % 5) != 0
    assert 0.92 < covered / 500 < 0.98
    assert 0.02 < called / 500 < 0.08


@pytest.fixture(scope="module")
def real_hands():
    contest = contest_of("holdem", "easy", "random", deals=400)
    deals = zip(stint_of(contest, 0).games, stint_of(contest, 1).games, strict=True)
    return [
        [[s.score for game in games for s in game.seats if s.entrant == bot] for bot in (0, 1)]
        for games in deals
    ]


@pytest.mark.parametrize(("deals", "most"), [(10, 1), (100, 0.985)])
def test_intervals_cover_the_mean_of_real_hands(real_hands, deals, most):
    """A rare stack outweighs many blinds, so Student's interval alone covers too little."""
    truth, choice = fmean(fmean(own) for own, _ in real_hands), random.Random(2).choice
    contest = contest_of("holdem", "easy", "random", deals=deals)
    assert 0.915 < coverage(contest, lambda: choice(real_hands), truth, 250) <= most


@pytest.mark.parametrize(
    ("freedom", "bound"), [(1, 12.706), (2, 4.303), (9, 2.262), (30, 2.042), (1000, 1.962)]
)
def test_students_t_is_as_in_the_tables(freedom, bound):
    assert student_t(freedom) == pytest.approx(bound, abs=0.0005)


@pytest.mark.parametrize(("deals", "verdict"), [(3, "too close to call"), (10, "better")])
def test_a_clean_sweep_is_called_only_if_it_is_long_enough(deals, verdict):
    contest = contest_of("tricks", "easy", "random", deals=deals)
    result = summary(standings_of(contest, stints_from([((1, 1), (0, 0))] * deals)))
    assert result["bots"][0]["mean"] == 1
    assert result["bots"][0]["against"][0]["verdict"] == verdict


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_games_against_a_bot_that_is_later_retired_decide_no_rank(seats):
    """Bot 0 wins for a time, and then crashes. Of the others, 1 is the best and 3 the worst."""
    contest = replace(contest_of("memory", *["easy"] * 4, seats=seats, deals=30), stint=10)
    stints = []
    for index in range(contest.stints):
        stint = contest.stint_at(index)
        lineup, crashes = contest.lineups[stint.lineup], stint.deals[0] >= 20
        # Heads-up, bot 2 alone beats bot 0 before it crashes.
        order = [1, 2, 3, 0] if crashes else [2, 0, 1, 3] if seats == 2 else [0, 1, 2, 3]
        order = sorted(lineup, key=order.index if 0 in lineup else None)
        fault = Fault("crash", "") if crashes else None
        results = [
            SeatResult(bot, 1 - order.index(bot) / (seats - 1), fault=None if bot else fault)
            for bot in lineup
        ]
        stints.append(StintResult(index, [GameResult(results, False, Raw())] * 10))
    result = summary(standings_of(contest, stints))
    assert [bot["rank"] for bot in result["bots"]] == [None, 1, 2, 3]
    if seats < 4:
        assert [bot["mean"] for bot in result["bots"][1:]] == [1, 0.5, 0]
    assert result["verdicts"][-1] == "easy was retired, and has no rank."


def test_the_intervals_of_six_seats_are_not_widened_by_one_large_pot():
    contest = contest_of("holdem", "random", "easy", seats=6, deals=50)
    stints = [StintResult(index, []) for index in range(6)]
    for stint in stints:
        for deal in range(50):
            won = 500 * (deal == stint.index == 0)
            stint.games.append(
                GameResult([SeatResult(0, won), *[SeatResult(1, -won / 5)] * 5], False, Raw())
            )
    standings = standings_of(contest, stints)
    (mean, (_, high)), (_, (low, _)) = standings.score(0), standings.score(1)
    assert 1 <= (high - mean) / (student_t(49) * 500 / 6 / 50) < 1.1
    assert low == pytest.approx(-high / 5)


@pytest.mark.parametrize("game", [hosted.game.name for hosted in catalog()])
def test_a_bot_draws_with_itself_since_the_luck_cancels(game):
    seats = max(2, catalog()[game].game.min_seats)
    contest = contest_of(game, "easy", "easy", deals=2, seats=seats)
    standings = standings_of(contest, [stint_of(contest, index) for index in range(contest.stints)])
    assert standings.score(0).mean == (0 if game in ("holdem", "omaha") else 0.5)
    assert standings.leads(0, 1) == 0


def test_each_bot_has_each_seat_of_each_deal_with_a_whole_stack():
    contest = contest_of("holdem", *["easy"] * 7, seats=6, deals=2)
    options = catalog()["holdem"].read_options(contest.options, 6)
    held = Counter()
    for stint in map(contest.stint_at, range(contest.stints)):
        for deal in stint.deals:
            table = ContestGame(
                contest, catalog()["holdem"], options, stint, deal, contest.names(stint)
            )
            for seat, entrant in enumerate(table.entrants):
                view = table.match.sight(seat).view
                assert view.players[seat].stack + view.players[seat].bet == 1000
                held[entrant, deal, seat, tuple(view.cards)] += 1
    assert len(held) == 7 * 2 * 6
    assert set(held.values()) == {6}


def test_an_all_in_scores_the_mean_over_every_river():
    """With a side pot, a split, and a folded hand that holds an out."""
    known = "Ah Kh  Qs Qd  Ad Kd  9h 2c  Qh 7h 3s Jc"

    def play(river):
        table = Sitting([120, 600, 900, 900], f"{known} {river}", hands=1)
        table.play("call", "call", "call", "check", *["check"] * 4, *["all in"] * 2, "call", "fold")
        standing, events = GAME.result(table.state), [told.event for told in table.told]
        return standing.scores, GAME.contest_scores(table.state.options, standing, events)

    hands = [play(card) for card in DECK if card not in known.split()]
    means = [fmean(chips[seat] for chips, _ in hands) / 10 for seat in range(4)]
    assert len({tuple(chips) for chips, _ in hands}) >= 3
    for _, scores in hands:
        assert scores == pytest.approx(means)
