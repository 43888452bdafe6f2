"""The bot library and the examples, against a real server."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from cardd.client.bot import BotError, play

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
TABLE = {"game": "holdem", "options": {"hands": 3}, "seats": 2, "bots": ["easy"]}


def passive(update):
    moves = {action["do"]: action for action in update["legal"]}
    return moves.get("check") or moves.get("call") or update["legal"][0]


@pytest.mark.parametrize(
    "command", ["simple_bot.py {0.address}", "socket_bot.py {0.host} {0.port} Sock holdem"]
)
def test_the_examples_play_whole_games(cardd, command):
    script, *arguments = command.format(cardd).split()
    printed = subprocess.check_output([sys.executable, EXAMPLES / script, *arguments], timeout=60)
    result = ast.literal_eval(printed.decode())
    assert (len(result["players"]), min(result["ranks"]), sum(result["scores"])) == (2, 1, 0)


def test_the_simple_example_stays_short():
    assert len((EXAMPLES / "simple_bot.py").read_text().splitlines()) < 20


def test_a_bot_plays_on_when_the_server_is_killed_while_it_thinks(cardd):
    updates = []

    def decide(update):
        updates.append(update)
        if len(updates) == 2:
            cardd.stop(kill=True)
            cardd.start()
        return passive(update)

    result = play(decide, cardd.address, name="Ana", **TABLE | {"options": {"hands": 4}})
    assert result["players"][0] == "Ana"
    turns = [update["turn"] for update in updates]
    assert turns == list(range(turns[0], turns[0] + len(turns)))
    assert sum(len(update["events"]) for update in updates) == updates[-1]["seq"]


def test_a_refused_action_is_quoted_and_the_bot_can_return_to_its_seat(cardd):
    rooms = []

    def reckless(update):
        rooms.append(update["room"])
        return {"do": "raise", "to": 10**9}

    with pytest.raises(BotError, match=r"'to': 1000000000\} was refused: \w"):
        play(reckless, cardd.address, name="Ana", **TABLE)
    assert play(passive, cardd.address, name="Ana", room=rooms[0])["players"][0] == "Ana"


@pytest.mark.parametrize(
    ("table", "code"), [({"room": "ZZZZ"}, "no_room"), ({"game": "marbles"}, "no_game")]
)
def test_a_table_that_cannot_be_had(cardd, table, code):
    with pytest.raises(BotError) as caught:
        play(passive, cardd.address, name="Ana", **table)
    assert caught.value.code == code
