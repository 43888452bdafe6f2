"""A hand's chances: exact at the table once all are all in, and sampled for the bots."""

import random
from collections import Counter

import pytest

from cardd.core.chance import Chance, derive_key
from cardd.core.equity import equity
from cardd.core.games.poker.bots.analysis import estimate_equity
from cardd.core.games.poker.rules.events import RunOut
from cardd.core.games.poker.rules.moves import CALL, CHECK, FOLD
from cardd.core.games.poker.rules.strength import percent, pot_chances
from cardd.protocol.scene import Text, walk
from support.holdem_table import GAME, Sitting
from support.slow_equity import shares, winners_of_each_deal

CARDS = "As Ah Ks Kh Qs Qh 2c 7d 9h 3d Kd"


def run_outs(table):
    return [event for event in table.events if isinstance(event, RunOut)]


def chance_lines(table, seat=None):
    return [line.text for line in table.scene(seat).log.lines if line.text.startswith("Chances")]


def figures_by_motion(scene, seat):
    """A seat's last two lines, as a client draws them during each motion."""
    for at, motion in enumerate(scene.motions):
        stand_ins = [w for waiting in scene.motions[at:] for w in waiting.stand_ins]
        drawn = next(w for top in [*stand_ins, scene.body] for w in walk(top)
                     if w.id == f"figures-{seat}")  # fmt: skip
        yield motion, [w.text for w in walk(drawn) if isinstance(w, Text)][1:]


@pytest.mark.parametrize("seats", range(2, 10))
def test_each_pots_chances_are_those_of_its_own_contenders(seats):
    rng = random.Random(seats)
    table = Sitting([20 * rng.randint(1, 7) for _ in range(seats)], seed=seats)
    while table.view().to_move is not None:
        table.play("all in")
    assert [len(run_out.board) for run_out in run_outs(table)] == [0, 3, 4]
    for run_out in run_outs(table):
        hands = {hand.seat: "".join(hand.cards) for hand in run_out.hands}
        for pot, chances in zip(run_out.pots, pot_chances(run_out), strict=True):
            dead = "".join(cards for seat, cards in hands.items() if seat not in pot.seats)
            spot = [hands[seat] for seat in pot.seats], "".join(run_out.board), dead
            if run_out.board:
                expected = shares(Counter(winners_of_each_deal(*spot)), len(pot.seats))
            else:
                expected = equity(*spot).equity
            assert chances == pytest.approx(dict(zip(pot.seats, expected, strict=True)), abs=1e-12)


def test_the_log_gives_each_pot_a_line():
    table = Sitting([50, 80, 200], CARDS).play("all in", CALL, CALL)
    # On the turn, 2 of the 42 cards are kings and 2 are queens.
    assert chance_lines(table)[-2:] == [
        "Chances for the main pot: Ana 90%, Ben 5%, Cy 5%.",
        "Chances for side pot 1: Ben 95%, Cy 5%.",
    ]


def test_the_seats_show_a_streets_chances_until_its_cards_are_up():
    scene = Sitting([50, 80, 200], CARDS).play("all in", CALL, CALL).scene(1)
    shown = {motion.target: lines for motion, lines in figures_by_motion(scene, 1)}
    before_the_flop = equity(["AsAh", "KsKh", "QsQh"]).equity[1]
    assert shown["hole-2-1"] == ["all in"]
    assert shown["board-0"][0] == shown["board-2"][0] == percent(before_the_flop)
    assert shown["board-4"] == ["5%", "side 95%"]
    assert shown["seat-1"][0] == "won 210"


def test_the_last_hand_of_a_game_shows_them_too():
    table = Sitting([50, 50], "As Ah Ks Kh 2c 7d 9h 3d Kd").play("all in", CALL)
    assert GAME.is_over(table.state)
    holds = [w for m in table.scene(0).motions for top in m.stand_ins for w in walk(top)]
    assert [w.children[1].text for w in holds if w.id == "figures-1"][2:] == ["5%", "won 100"]


def test_folded_cards_and_those_to_come_change_nothing():
    tables = [
        Sitting([50, 50, 50], f"As Ah Qs Qh {folded} 2c 7d 9h 3d {river}").play(
            FOLD, "all in", CALL
        )
        for folded, river in (("Qc Qd", "4s"), ("5c 6d", "Qd"))
    ]
    assert len(run_outs(tables[0])) == 3
    assert run_outs(tables[0]) == run_outs(tables[1])
    assert chance_lines(tables[0]) == chance_lines(tables[1])


def test_there_are_none_while_anyone_can_bet_or_after_the_river():
    table = Sitting([50, 200, 200], CARDS).play("raise to 50", CALL, CALL, *[CHECK] * 4)
    table.play("all in", CALL)
    assert table.view().wins
    assert chance_lines(table) == []


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.001, "<1%"), (0.456, "46%"), (0.999, ">99%"), (1, "100%")]
)
def test_only_what_is_certain_reads_as_certain(share, text):
    assert percent(share) == text


def estimate(cards, board, rivals):
    return estimate_equity(cards.split(), board.split(), rivals, 3000, Chance(derive_key(cards)))


@pytest.mark.parametrize(
    ("cards", "rivals", "known"), [("As Ah", 1, 0.852), ("As Ah", 5, 0.492), ("7c 2d", 1, 0.346)]
)
def test_estimates_are_near_the_known_equities(cards, rivals, known):
    assert estimate(cards, "", rivals) == pytest.approx(known, abs=0.025)


def test_a_board_that_plays_is_shared():
    assert estimate("2c 3d", "As Ks Qs Js Ts", 3) == 0.25
