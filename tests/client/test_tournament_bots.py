"""Unchanged bots in tournaments on a real server, and the standings from outside it."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import pytest

from cardd.client.bot import BotError, play_tournament
from support.cardd_process import SCRIPTS
from support.tcp_client import TcpClient, wait_until

EXAMPLES = Path(__file__).parents[2] / "examples" / "bots"


def shove(update):
    return update["legal"][-1]


def start_with(host, code, count):
    wait_until(lambda: len(host.do("standings", tournament=code)["standings"]) == count)
    host.do("start_tournament", tournament=code)


def fetch(server, path):
    http = HTTPConnection(server.host, server.port, timeout=60)
    try:
        http.request("GET", path)
        response = http.getresponse()
        return response.status, response.read().decode()
    finally:
        http.close()


def test_bots_follow_their_tables_to_the_end_and_anyone_reads_the_standings(cardd):
    terms = {"game": "holdem", "format": "freezeout", "table_size": 2, "watch": True, "buy_in": 5}
    names = ["=SUM(A1)", "<b>bo", "cy", "di"]
    with TcpClient(cardd, "host") as host, ThreadPoolExecutor(4) as pool:
        code = host.do("create_tournament", **terms)["code"]
        where = f"{cardd.host}:{cardd.port}"
        bots = [pool.submit(play_tournament, shove, where, name=n, tournament=code) for n in names]
        start_with(host, code, 4)
        final, *others = [bot.result(120) for bot in bots]
        assert others == [final] * 3 and [row["score"] for row in final] == [4000, 0, 0, 0]
        with pytest.raises(BotError, match="is over"):
            play_tournament(shove, where, name="late", tournament=code)

    status, page = fetch(cardd, f"/standings/{code}")
    assert status == 200 and "&lt;b&gt;bo" in page and "<b>" not in page
    assert fetch(cardd, "/standings/TZZZ")[0] == 404
    command = [SCRIPTS / "cardd", "standings", code.lower(), "--data", cardd.data]
    printed = subprocess.check_output([*command, "--format", "csv"], text=True)
    assert printed == fetch(cardd, f"/standings/{code}.csv")[1] and ",'=SUM(A1)," in printed
    assert f"1      {final[0]['name']}" in subprocess.check_output(command, text=True)


@pytest.mark.slow
def test_the_command_plays_an_example_bot_through_a_restart(cardd):
    terms = {"game": "tricks", "format": "round_robin", "bots": ["easy"] * 3, "watch": True}
    with TcpClient(cardd, "host") as host:
        code = host.do("create_tournament", **terms)["code"]
        command = [SCRIPTS / "cardc", "bot", EXAMPLES / "tricks.py", f"{cardd.host}:{cardd.port}"]
        with subprocess.Popen(
            [*command, "--tournament", code], stdout=subprocess.PIPE, text=True
        ) as bot:
            try:
                start_with(host, code, 4)
                while "sits down" not in bot.stdout.readline():
                    assert bot.poll() is None
                cardd.stop(kill=True)
                cardd.start()
                said = bot.communicate(timeout=150)[0]
            finally:
                bot.kill()
    assert bot.returncode == 0 and "The tournament is over. tricks has place" in said
    with TcpClient(cardd, "host") as host:
        games = host.do("standings", tournament=code)["games"]
        assert len(games) == 6 and all(sum(game["points"]) == 1 for game in games)
