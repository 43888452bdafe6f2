"""The bot library and the examples, against a real server."""

import ast
import asyncio
import subprocess
import sys
import threading
from collections import defaultdict
from contextlib import aclosing
from pathlib import Path

import pytest
import trio

from cardd.client.bot import BotError, play, play_many
from cardd.client.net.address import parse_address
from cardd.client.net.identities import identity_for
from cardd.client.net.link import connect
from cardd.protocol.messages import Create, Join
from support.cardd_process import CarddProcess

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
TABLE = {"game": "holdem", "options": {"hands": 3}, "seats": 2, "bots": ["easy"]}


def passive(update):
    moves = {action["do"]: action for action in update["legal"]}
    return moves.get("check") or moves.get("call") or update["legal"][0]


def as_player(server, name, *requests):
    """Sends the requests as that bot, hangs up, and gives the tables that it had before."""

    async def talk():
        address = parse_address(server.address)
        link = await connect(address, identity_for(address.key, name), scenes=False)
        async with aclosing(link):
            for request in requests:
                await link.send(request)
            assert not [m for m in await link.catch_up() if m["type"] == "error"]
        return link.rooms

    return trio.run(talk)


def abandoned_tables(server, name, count):
    as_player(server, name, *[Create(**TABLE)] * count)
    return as_player(server, name)


@pytest.mark.slow
def test_the_bot_on_a_bare_socket_plays_a_whole_game(cardd):
    command = [EXAMPLES / "socket_bot.py", cardd.host, str(cardd.port), "Sock", "holdem"]
    result = ast.literal_eval(subprocess.check_output([sys.executable, *command], text=True))
    assert (len(result["players"]), min(result["ranks"]), sum(result["scores"])) == (2, 1, 0)


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("kill", [True, False])
def test_several_tables_think_at_once_and_outlive_a_restart(cardd, kill):
    tables = defaultdict(list)

    def restart():
        cardd.stop(kill=kill)
        cardd.start()

    together = threading.Barrier(3, restart, timeout=60)

    def decide(update):
        tables[update["room"]].append(update)
        if len(tables[update["room"]]) == 2 and list(tables).index(update["room"]) < 3:
            together.wait()
        return update["legal"][0]

    table = {"game": "tricks", "bots": ["random"]}
    results = play_many(decide, cardd.address, name="Ana", games=4, tables=3, **table)
    assert [sum(result["scores"]) for result in results] == [16] * 4
    assert len(tables) == 4
    for updates in tables.values():
        assert [update["turn"] - updates[0]["turn"] for update in updates] == list(range(16))
        assert sum(len(update["events"]) for update in updates) == updates[-1]["seq"]


@pytest.mark.slow
def test_an_async_bot_has_one_loop_for_all_its_tables(cardd):
    together, loops = asyncio.Barrier(2), set()

    async def decide(update):
        loops.add(asyncio.get_running_loop())
        await asyncio.wait_for(together.wait(), 60)
        return update["legal"][0]

    results = play_many(decide, cardd.address, name="Ana", tables=2, game="tricks", bots=["random"])
    assert (len(results), len(loops)) == (2, 1)


@pytest.mark.slow
def test_a_refused_action_is_quoted_and_the_bot_can_return_to_its_seat(cardd):
    (room,) = abandoned_tables(cardd, "Ana", 1)

    def reckless(update):
        return {"do": "raise", "to": 10**9}

    with pytest.raises(BotError, match=r"'to': 1000000000\} was refused: \w"):
        play(reckless, cardd.address, name="Ana", room=room)
    assert play(passive, cardd.address, name="Ana", room=room)["players"][0] == "Ana"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "code"), [({"room": "ZZZZ"}, "no_room"), ({"game": "marbles"}, "no_game")]
)
def test_a_table_that_cannot_be_had(cardd, table, code):
    with pytest.raises(BotError) as caught:
        play(passive, cardd.address, name="Ana", **table)
    assert caught.value.code == code


@pytest.mark.slow
def test_a_bot_that_knows_nothing_of_ready_plays_several_hands(cardd):
    def decide(update):
        return {"do": "call" if update["view"]["to_call"] else "check"}

    assert sum(play(decide, cardd.address, name="Ana", **TABLE)["scores"]) == 0


def test_no_run_is_locked_out_by_the_tables_of_earlier_ones(tmp_path):
    with CarddProcess(tmp_path, "--max-rooms", "3") as server:
        for error in (ValueError, KeyboardInterrupt):

            def failing(update, error=error):
                raise error

            with pytest.raises(error):
                play(failing, server.address, name="Ana", game="tricks", bots=["easy"])
            assert as_player(server, "Ana") == []

        as_player(server, "Ana", Create(game="tricks", seats=2))
        (shared,) = as_player(server, "Ana")
        as_player(server, "Bo", Join(room=shared))
        assert len(abandoned_tables(server, "Ana", 2)) == 3
        assert play(passive, server.address, name="Ana", **TABLE)["players"][0] == "Ana"
        assert as_player(server, "Ana") == [shared]
