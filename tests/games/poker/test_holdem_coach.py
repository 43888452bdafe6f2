"""Hold'em's hints, and the review of a game."""

import random
import re

import pytest

from cardd.core.chance import derive_key
from cardd.core.games.poker.bots import easy
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import CALL, CHECK, FOLD, Raise
from cardd.core.games.poker.rules.options import Options
from cardd.core.match import Match
from support.holdem_table import GAME, Sitting

BOARD = "Qh 7h 2s 9c Kh"


def river(own, other="5d 3d"):
    """Seat 0 is to open the river, in a pot of 20."""
    return Sitting([1000] * 2, f"{own} {other} {BOARD}").play(CALL, *[CHECK] * 5)


def hint(sitting):
    return [line.text for line in GAME.hint(sitting.stage(sitting.deciding[0]))]


def review(sitting, reader):
    told = [told.event for told in sitting.history if told.reaches(reader)]
    return told, list(GAME.review(sitting.state.options, told))


def mistakes(sitting, reader):
    return [verdict for verdict in review(sitting, reader)[1] if verdict.cost]


def test_a_hint_gives_the_move_the_equity_and_the_pot_odds():
    assert hint(river("Ah Jh").play(CHECK, Raise(990))) == [
        "Hint: call 990.",
        "Your equity is 100% against their likely hands. Pot odds: a call needs 50%.",
    ]
    assert hint(river("4c 3c").play(CHECK, Raise(990)))[0] == "Hint: fold."


def test_a_mix_is_given_with_its_odds():
    advice, facts = hint(river("Ah Jh"))
    odds = [int(each) for each in re.findall(r" (\d+)%", advice)]
    assert odds == sorted(odds, reverse=True)
    assert sum(odds) == pytest.approx(100, abs=2)
    assert "Pot odds" not in facts


def test_a_hint_at_a_full_table_reckons_with_those_who_have_come_in():
    advice, facts = hint(Sitting([1000] * 4, f"2c 3d 4c 5d As Ad 6c 7d {BOARD}"))
    assert advice == "Hint: raise to 25."
    # Aces win 85% against any two cards, and the call is 10 for a pot of 25.
    assert facts == "Your equity is 85% against their likely hands. Pot odds: a call needs 40%."


def test_the_coach_knows_nothing_of_the_other_cards():
    sittings = [river("Qs Jd", other).play(CHECK, Raise(37)) for other in ("Ah Jh", "4c 3c")]
    assert hint(sittings[0]) == hint(sittings[1])
    one, other = ([v for v in review(s.play(CALL), 0)[1] if v.seat == 0] for s in sittings)
    assert len(one) == 5
    assert one == other


def test_folding_the_nuts_costs_at_least_the_pot():
    sitting = river("Ah Jh").play(CHECK, Raise(20), FOLD)
    slip = mistakes(sitting, 0)[-1]
    assert review(sitting, 0)[0][slip.event] == events.Folded(0)
    assert slip.made == "fold with A♥ J♥"
    assert slip.cost >= 4


def test_calling_with_the_worst_hand_costs_most_of_the_call():
    slip = [
        one for one in mistakes(river("4c 3c").play(CHECK, Raise(990), CALL), 0) if not one.seat
    ]
    assert slip[-1].best == "fold"
    assert 90 < slip[-1].cost <= 99


def test_a_raise_of_any_size_is_judged():
    slip = mistakes(river("Qs Jd").play(Raise(700), FOLD), 0)[-1]
    assert slip.made == "bet 700 with Q♠ J♦"


@pytest.mark.parametrize(("hole", "count"), [("As Ad", 1), ("Ks 9d", 0), ("8s 3h", 0)])
@pytest.mark.parametrize("stack", [100, 1000])
def test_only_a_clear_mistake_is_marked_before_the_flop(hole, count, stack):
    sitting = Sitting([stack] * 6, f"2c 3d 4c 5d {hole} 6c 7d 8c 8d Tc Td {BOARD}").play(FOLD)
    assert len(mistakes(sitting, 2)) == count


def test_only_those_whose_cards_were_seen_are_judged():
    def judged(sitting, reader):
        return {verdict.seat for verdict in review(sitting, reader)[1]}

    folded, shown = river("Ah Jh").play(Raise(20), FOLD), river("Ah Jh").play(Raise(20), CALL)
    assert [judged(folded, reader) for reader in (0, 1, None)] == [{0}, {1}, set()]
    assert judged(shown, None) == {0, 1}


def test_leaving_is_no_mistake():
    assert not mistakes(Sitting([1000] * 2, f"As Ad 5d 3d {BOARD}").request(0, "leave"), 0)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 9))]
)
def test_every_decision_of_a_home_game_has_a_hint_and_a_verdict(seed):
    rng = random.Random(seed)
    house_rules = dict.fromkeys(("straddle", "run_twice", "muck", "rebuy"), True)
    options = Options(stack=rng.choice([25, 120, 600]), ante=seed % 2, hands=3, **house_rules)
    match, move = Match.start(GAME, options, [None] * rng.choice([2, 3, 5]), derive_key(seed))
    told, bets = list(move.told), 0
    while match.deciding:
        seat = match.deciding[0]
        sight = match.sight(seat)
        assert GAME.hint(sight)[0].text.startswith("Hint: ")
        bets += sight.view.to_move is not None
        action = rng.choice([easy(sight, match.bot_chance(seat))] * 3 + [rng.choice(sight.legal)])
        match, move = match.play(seat, action)
        told += move.told
    verdicts = list(GAME.review(options, [each.event for each in told]))
    assert len(verdicts) == bets
    assert all(0 <= verdict.cost < 1000 for verdict in verdicts)


def test_a_table_with_hints_is_unrated():
    assert [GAME.is_rated(GAME.options_type(hints=on), ()) for on in (False, True)] == [True, False]
