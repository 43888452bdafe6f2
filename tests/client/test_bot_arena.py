"""A bot as the arena runs it, against scripted servers."""

import random
import subprocess
import sys

import pytest

from support.mock_server import mock_server

GO = {"do": "go"}


def update(turn, events, legal=(GO,), room="A", status="playing"):
    fields = {"room": room, "status": status, "turn": turn, "events": events, "legal": legal}
    return {"type": "update"} | fields


def greet(peer):
    assert "token" not in peer.expect("hello", name="ana")
    peer.send({"type": "welcome"}, {"type": "joined", "room": "A", "seat": 0, "seed": 2**40})


def run_arena_bot(folder, code, script):
    (folder / "mine.py").write_text(code)
    with mock_server(script) as address:
        command = ["bot", folder / "mine.py", str(address), "--name", "ana", "--arena"]
        return subprocess.run(
            [sys.executable, "-m", "cardd.client", *command],
            capture_output=True,
            text=True,
            timeout=60,
        )


def test_an_arena_bot_plays_game_after_game_from_each_ones_seed(tmp_path):
    code = """
import asyncio, random, sys

async def decide(update):
    await asyncio.sleep(0)
    assert "trio" not in sys.modules
    return {"do": "go", "saw": update["events"], "drew": random.random()}
"""

    def script(peer):
        greet(peer)
        peer.send(update(1, [1], []), update(1, [2]), update(1, [3]))
        drew = random.Random(2**40).random()
        move = peer.expect("act", room="A", turn=1, action=GO | {"saw": [1, 2], "drew": drew})
        peer.refuse(move, "illegal", "Not so.")
        peer.send(update(2, [4], [], status="over"), {"type": "joined", "room": "B", "seed": 7})
        peer.send(update(1, [5], room="B"))
        drew = random.Random(7).random()
        peer.expect("act", room="B", turn=1, action=GO | {"saw": [5], "drew": drew})
        peer.send({"type": "bye"})
        peer.hears_no_more()

    ended = run_arena_bot(tmp_path, code, script)
    assert ended.returncode == 0
    assert ended.stderr.endswith("was refused: Not so.\n")


def test_an_arena_bot_that_raises_shows_the_authors_frames_alone(tmp_path):
    def script(peer):
        greet(peer)
        peer.send(update(1, []))
        peer.hears_no_more()

    ended = run_arena_bot(tmp_path, "def decide(update):\n    raise OSError('mine')\n", script)
    assert ended.returncode == 1
    assert ended.stderr.splitlines() == [
        "Traceback (most recent call last):",
        f'  File "{tmp_path / "mine.py"}", line 2, in decide',
        "    raise OSError('mine')",
        "OSError: mine",
    ]


@pytest.mark.slow
def test_an_arena_bot_that_hangs_does_not_outlive_its_server(tmp_path):
    def script(peer):
        greet(peer)
        peer.send(update(1, []))

    code = "import time\ndef decide(update):\n    time.sleep(600)\n"
    assert run_arena_bot(tmp_path, code, script).returncode == 0
