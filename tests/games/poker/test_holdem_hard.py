"""The hard bot: its trained strategy, its reading of ranges, and its kernel."""

import random
from array import array
from collections import Counter
from importlib.resources import files
from unittest.mock import ANY

import pytest
from msgspec.structs import replace

from cardd.core.chance import Chance, derive_key
from cardd.core.equity import equity
from cardd.core.games.poker.bots import hard, heads_up, policy
from cardd.core.games.poker.bots.analysis import HOLDINGS, history_of
from cardd.core.games.poker.bots.heads_up import DEPTHS, file_name, trained
from cardd.core.games.poker.bots.ranges import UNKNOWN, best_first, read_players
from cardd.core.games.poker.rules.moves import CALL, CHECK, FOLD, Raise
from cardd.core.games.poker.rules.options import Options
from cardd.core.games.poker.rules.strength import card_numbers
from cardd.core.handeval import parse_cards
from cardd.core.kernels.poker import holdem_kernel
from cardd.core.match import Match
from support.holdem_table import GAME, Sitting

BOARD = "Kd 8s 3h 2c 9d"
SPARE = ["4c 5d", "4d 5h", "4h 5s", "4s 6c", "6d Jc"]


def table(seat, hole, seats=2, stack=1000, **options):
    holes = SPARE[: seats - 1]
    holes.insert(seat, hole)
    return Sitting([stack] * seats, " ".join([*holes, BOARD]), **options)


def choices(sitting, bot=hard):
    sight = sitting.stage(sitting.deciding[0])
    return Counter(bot(sight, Chance(derive_key(seed))) for seed in range(20))


def from_strategy(sight, chance):
    options = policy.options(history_of(sight.events), sight.seat)
    mix = policy.mix(options, card_numbers(sight.view.cards))
    return policy.draw(mix, chance) if mix else None


def history(sitting):
    return history_of(sitting.stage(0).events)


def only(*holes):
    weights = array("f", [0]) * HOLDINGS
    for hole in holes:
        weights[holdem_kernel.holding(parse_cards(hole))] = 1
    return weights, 0


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 24))]
)
def test_hard_is_legal_and_repeats_at_any_table(seed):
    """Against bets of every size, short stacks, odd blinds, antes and players who leave."""
    rng = random.Random(seed)
    seats = rng.choice([2, 2, 2, 3, 6, 9])
    options = Options(
        stack=rng.choice([1, 12, 70, 250, 500, 1000, 1400, 10**9]),
        blinds=rng.choice([(5, 10), (5, 10), (1, 2), (10, 10), (3, 7)]),
        ante=rng.choice([0, 0, 0, 1, 15]),
        big_blind_ante=rng.random() < 0.5,
        hands=8,
        rebuy=True,
    )
    match, _ = Match.start(GAME, options, [None] * seats, derive_key(seed))
    while match.deciding:
        seat = match.deciding[0]
        sight = match.sight(seat)
        action = hard(sight, match.bot_chance(seat))
        if sight.view.to_move is not None:
            assert history_of(sight.events).hand == replace(match.state.hand, actor=ANY)
        assert action == hard(sight, match.bot_chance(seat))
        assert action != FOLD or sight.view.to_call
        after, _ = match.play(seat, action)
        if rng.random() < 0.01:
            after, _ = match.play(rng.choice(match.deciding), "leave")
        elif sight.ranges and rng.random() < 0.3:
            least, most = sight.ranges[0].min, sight.ranges[0].max
            after, _ = match.play(seat, Raise(min(most, int(least * 6 ** rng.random() ** 2))))
        match = after


def test_the_strategies_are_under_five_megabytes():
    folder = files("cardd.core.games.poker.bots")
    assert sum(len((folder / file_name(depth)).read_bytes()) for depth in DEPTHS) < 5_000_000


@pytest.mark.parametrize("stack", [30, 70, 100, 150, 300, 700, 1000, 1500])
@pytest.mark.parametrize("antes", [{}, {"ante": 1}, {"ante": 10, "big_blind_ante": True}])
def test_the_strategy_plays_heads_up(stack, antes):
    sitting = table(1, "As Ah", stack=stack, **antes)
    assert not {None, FOLD} & set(choices(sitting, from_strategy))


@pytest.mark.parametrize("options", [{"stack": 1600}, {"blinds": (10, 10)}, {"seats": 3}])
def test_the_strategy_keeps_out_of_games_that_it_was_not_trained_for(options):
    seat = options.get("seats", 2) - 1
    assert set(choices(table(seat, "As Ah", **options), from_strategy)) == {None}


def stakes_read(sitting):
    readings = heads_up.locate(trained(100), history(sitting).actions)
    return {node.stake: chance for node, chance in readings.items()}


@pytest.mark.parametrize(("to", "stake"), [(20, 2), (30, 3), (45, 3), (200, None), (1000, 100)])
def test_a_raise_is_read_as_a_near_one_or_not_at_all(to, stake):
    assert set(stakes_read(table(0, "As Ah").play(Raise(to)))) == {stake} - {None}


def test_a_raise_between_two_sizes_is_read_as_either():
    """¾ of the pot is read as ½ rather than 1 with the chance (¼ × 1½) / (½ × 1¾), or 3/7."""
    stakes = stakes_read(table(0, "As Ah").play(Raise(25)))
    assert stakes == pytest.approx({2: 3 / 7, 3: 4 / 7})


def test_the_strategy_plays_on_after_a_tiny_bet():
    sitting = table(0, "Ks Kh").play(Raise(30), Raise(102), CALL, CHECK, Raise(10))
    assert FOLD not in choices(sitting)
    assert None not in choices(sitting.play(CALL), from_strategy)


def test_a_run_of_token_bets_is_played_by_ranges():
    sitting = table(1, "Ks Kh").play(Raise(30), CALL)
    for _ in range(2):
        sitting.play(Raise(10), CALL)
    assert set(choices(sitting.play(Raise(10)), from_strategy)) == {None}
    assert all(isinstance(action, Raise) for action in choices(sitting))


def test_chips_that_nobody_can_match_are_no_part_of_a_bet():
    (action,) = history(Sitting([100, 5000]).play(Raise(5000))).actions
    assert (action.size, action.all_in) == (4.5, True)


@pytest.mark.parametrize("stack", [50, 1000, 5000])
@pytest.mark.parametrize(("hole", "answer"), [("As Ah", CALL), ("7c 2d", FOLD)])
def test_an_all_in_is_called_by_the_best_hand_and_not_the_worst(stack, hole, answer):
    assert set(choices(table(0, hole, stack=stack).play(Raise(stack)))) == {answer}


def test_a_hand_is_raised_on_the_button_and_folded_first_to_act():
    assert set(choices(table(2, "Ks 9h", seats=6))) == {FOLD}
    (action,) = choices(table(5, "Ks 9h", seats=6).play(FOLD, FOLD, FOLD))
    assert isinstance(action, Raise)


def test_an_early_raise_is_read_as_stronger_than_a_late_one():
    def share_against(seat):
        sitting = Sitting([1000] * 6).play(*[FOLD] * (seat - 2), Raise(25))
        read = read_players(history(sitting), [seat])[seat]
        return holdem_kernel.share(parse_cards("Ks Jh"), b"", [read], 20_000, 0)

    assert share_against(2) + 0.05 < share_against(5) < 0.55


def test_a_player_who_raises_at_every_turn_is_believed_less_and_less():
    sitting, doubts = Sitting([10_000] * 2), [UNKNOWN.careless]
    sitting.play(Raise(20), Raise(60))
    for to in 100, 300, 900:
        sitting.play(Raise(to), Raise(2 * to))
        doubts.append(read_players(history(sitting), [1])[1].careless)
    assert doubts == sorted(doubts)
    assert doubts[0] < 0.1 < doubts[-1]


@pytest.mark.parametrize("board", ["", "Qh 7h 2s", "Qh 7h 2s 9c", "Qh 7h 2s 9c Kd"])
def test_shares_agree_with_exact_equity(board):
    rivals = [only("Qc Qd", "As Kc"), only("8d 8s")]
    share = holdem_kernel.share(parse_cards("Ah Kh"), parse_cards(board), rivals, 50_000, 1)
    exact = equity(["AhKh", "QcQd,AsKc", "8d8s"], board).equity[0]
    assert share == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("board", ["Qh 7h 2s", "Qh 7h 2s 9c", "Qh 7h 2s 9c Kd"])
def test_equities_against_each_holding_are_exact(board):
    found = holdem_kernel.equities(parse_cards("Ah Kh"), parse_cards(board))
    for rival in "QcQd", "AsKc", "8h6h":
        exact = equity(["AhKh", rival], board).equity[0]
        assert found[holdem_kernel.holding(parse_cards(rival))] == pytest.approx(exact)


@pytest.mark.parametrize("rival", [(only("Kc Kd")[0], 1), only("As Ah"), only()])
def test_a_careless_or_impossible_range_is_any_two_cards(rival):
    share = holdem_kernel.share(parse_cards("As Ah"), b"", [rival], 20_000, 1)
    assert share == pytest.approx(0.852, abs=0.01)


def test_holdings_are_ranked_with_their_draws():
    def places(board, *holes):
        order = best_first(parse_cards(board))
        return [order.index(holdem_kernel.holding(parse_cards(hole))) for hole in holes]

    for ranked in (
        places("", "As Ah", "Qs Qh", "As Kh", "Js Ts", "7c 2d"),
        places("Ks 9s 2d", "Kh Kd", "Ah Kd", "5s 4s", "Qh 7c", "5h 4c"),
    ):
        assert ranked == sorted(ranked)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (holdem_kernel.equities, (b"\0\0", b"\1\2\3")),
        (holdem_kernel.equities, (b"\0\1", b"\1\2\3")),
        (holdem_kernel.equities, (b"\0\1", b"")),
        (holdem_kernel.buckets, (b"\0\1", [])),
        (holdem_kernel.buckets, (b"\0\1\2", [(3, 0.5)])),
        (holdem_kernel.buckets, (b"\0\1\2", [(0, 0.5)] * 2)),
        (holdem_kernel.with_suits, (bytes(HOLDINGS), b"\0\1\2\4")),
        (holdem_kernel.spread, (b"\1" * HOLDINGS, [0])),
        (holdem_kernel.weigh, (UNKNOWN.weights, array("f", [1]), 0)),
        (holdem_kernel.best_first, (b"\x34\1\2", 1)),
        (holdem_kernel.best_first, (bytes(range(6)), 1)),
        (holdem_kernel.narrow, (array("f", [1]), array("H"), 1, 1, 1)),
        (holdem_kernel.narrow, (UNKNOWN.weights, array("H", [HOLDINGS]), 1, 1, 1)),
        (holdem_kernel.share, (b"\0\1", b"", [UNKNOWN] * 9, 1, 0)),
        (holdem_kernel.share, (b"\0\1", b"", [(array("f", [1]), 0)], 1, 0)),
    ],
)
def test_the_kernel_refuses_what_would_take_it_out_of_bounds(function, arguments):
    with pytest.raises(ValueError, match=r"card|flop|holding|rivals|buckets"):
        function(*arguments)
