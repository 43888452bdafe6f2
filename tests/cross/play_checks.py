"""Another system plays whole games, and its kernels give the answers that this one's do."""

import subprocess
import sys

from support.cardc_process import cardc

HARD_BOTS_PLAY = """
import hashlib, random
from cardd.core.bgeval import rank_plays
from cardd.core.equity import equity
from cardd.core.movegen import START, Position

dice, seen = random.Random(1), []
for plies in (0, 0, 0, 1):
    board = START
    while any(board.mover) and any(board.opponent):
        ranked = rank_plays(board, dice.randint(1, 6), dice.randint(1, 6), plies)
        seen += [(play.steps, round(worth, 9)) for play, worth in ranked]
        board = ranked[0][0].result if ranked else board
        board = Position(board.opponent, board.mover)
print(len(seen), hashlib.sha256(repr(seen).encode()).hexdigest(), equity(["AhKh", "QsQd"]))
"""


def test_the_kernels_give_the_same_answers(foreign):
    def answers(python):
        done = subprocess.run(
            [python, "-Pc", HARD_BOTS_PLAY], input="", capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert answers(foreign / "python") == answers(sys.executable)


def test_a_whole_game_is_played_and_kept(foreign):
    table = ["holdem", "-o", "hands=3", "--seats", 2, "--bot", "hard", "--name", "Ana"]
    done = cardc("play", *table, typed="c\nc\nc\nc\nc\nready\n" * 8, PYTHONIOENCODING="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Final standings" in done.stdout
    kept = subprocess.run([foreign / "cardd", "export"], input=b"", capture_output=True)
    assert b"holdem" in kept.stdout, kept.stderr
