"""A play that `legal` lists takes a short cut, which must agree with playing it step by step."""

import random

from cardd.core.games.backgammon.rules import Turn
from cardd.core.kernels.backgammon.movegen_kernel import each_steps, find_steps
from cardd.core.movegen import START, Position, legal_plays
from tests.support.slow_backgammon import random_board


def test_a_listed_play_has_the_result_and_the_hits_of_its_steps():
    rng, hits = random.Random(0), 0
    for _ in range(500):
        position, dice = Position(*random_board(rng)), (rng.randint(1, 6), rng.randint(1, 6))
        plays = legal_plays(position, *dice)
        assert each_steps(plays, tuple) == [play.steps for play in plays]
        for steps, _ in plays[:40]:
            turn = Turn.begin(0, position, dice).take(steps)
            assert turn.steps == steps
            assert find_steps(plays, steps) == (turn.position, turn.hits)
            hits += any(turn.hits)
    assert hits > 100


def test_only_the_whole_of_a_listed_play_is_found():
    plays = legal_plays(START, 3, 1)
    steps = plays[0].steps
    for other in (), steps[:1], (*steps, (0, 0)), ((24, 1), (6, 5)):
        assert find_steps(plays, other) is None
