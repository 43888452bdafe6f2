"""`/healthz`, `/metrics`, the JSON log, and the processes in which house bots think."""

import json
import random
import socket
import urllib.error
import urllib.request

import psutil
import pytest
import trio
from prometheus_client.parser import text_string_to_metric_families

from cardd.core.games.poker import Holdem
from cardd.protocol.errors import Code, RefusalError
from cardd.server.catalog import HostedGame
from cardd.server.rooms.bots import BotPool, Claim
from support.cardd_process import CarddProcess
from support.tcp_client import TABLES, TcpClient, play_on, wait_until
from support.wire import serving

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def read_metrics(server):
    with _direct.open(f"http://{server.address}/metrics") as answer:
        assert answer.headers["Content-Type"].startswith("text/plain; version=0.0.4")
        families = list(text_string_to_metric_families(answer.read().decode()))
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_metrics_count_what_happened(tmp_path):
    with (
        CarddProcess(tmp_path, "--no-web") as server,
        TcpClient(server, "ana") as ana,
        TcpClient(server, "ben") as ben,
    ):
        code = ana.do("create", game="triad", seats=2)["room"]
        ben.do("join", room=code)
        play_on([ana, ben], random.Random(1), moves=3)
        assert ana.ask("join", room="BBBB")["code"] == "no_room"
        seen = read_metrics(server)
    assert seen["cardd_connections",] == seen["cardd_players",] == 2
    assert (seen["cardd_rooms", "owner"], seen["cardd_rooms", "follower"]) == (1, 0)
    # The deal is stored as a move too.
    assert seen["cardd_moves_total", "triad"] == 4
    assert seen["cardd_refusals_total", "no_room"] == 1
    assert seen["cardd_commit_seconds_count",] >= 4
    assert seen["cardd_log_errors_total",] == 0
    assert not any(word in str(seen) for word in ("ana", code))


def test_a_balancer_needs_no_host_no_tls_and_no_password(tmp_path):
    with (
        CarddProcess(tmp_path, "--tls", "--password", "open sesame") as server,
        socket.create_connection((server.host, server.port)) as link,
    ):
        link.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        with link.makefile("rb") as stream:
            answer = stream.read()
    assert answer.startswith(b"HTTP/1.1 200")
    assert answer.endswith(b"\r\n\r\nok\n")


async def test_a_store_that_fails_is_unhealthy_until_it_stops_failing(tmp_path, mock_clock):
    async def health():
        stream = server.connect().stream
        await stream.send_all(b"GET /healthz HTTP/1.0\r\n\r\n")
        return b"".join([bytes(data) async for data in stream]).decode()

    async with serving(tmp_path) as server:
        server.service.raise_alarm(RefusalError("The disk is full.", Code.STORAGE))
        ill = await health()
        mock_clock.jump(6)
        assert ill.startswith("HTTP/1.1 503") and ill.endswith("The disk is full.\n")
        assert (await health()).startswith("HTTP/1.1 200")


def test_each_line_of_the_json_log_is_an_object(tmp_path):
    launcher = "sh", "-c", 'ulimit -n 256; exec "$@"', "sh"
    with CarddProcess(tmp_path, "--log", "json", launcher=launcher) as server:
        pass
    entries = [json.loads(line) for line in server.log.read_text().splitlines()]
    (warning,) = [entry for entry in entries if entry["level"] == "warning"]
    assert set(warning) == {"time", "level", "logger", "message"}
    assert "Only 256 files may be open" in warning["message"]


def workers_of(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "--multiprocessing-fork" in child.cmdline()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    with CarddProcess(tmp_path_factory.mktemp("thinkers")) as server:
        yield server


def play_some(client, game, moves):
    client.do("create", game=game, seats=2, bots=["hard"], options=TABLES[game])
    for _ in range(moves):
        while not (update := client.look())["legal"] and update["status"] != "over":
            client.next(type="update")
        if update["legal"]:
            action = update["legal"][-1]
            client.do("act", room=update["room"], turn=update["turn"], action=action)


@pytest.mark.slow
@pytest.mark.parametrize("game", sorted(set(TABLES) - {"memory"}))
def test_a_hard_bot_thinks_in_a_process_of_its_own(shared_server, game):
    def heard_by_workers():
        return sum(worker.io_counters().read_chars for worker in workers_of(shared_server))

    def has_thought():
        return read_metrics(shared_server).get(("cardd_bot_seconds_count", game))

    with TcpClient(shared_server, game) as client:
        before = heard_by_workers()
        # The dice may leave the bot no choice for so long, as when the opening rolls are tied.
        wait_until(lambda: play_some(client, game, 4) or has_thought())
    assert heard_by_workers() > before
    assert "failed" not in shared_server.log.read_text()


@pytest.mark.slow
@pytest.mark.parametrize("kill", [False, True])
def test_no_worker_outlives_the_server(tmp_path, kill):
    with CarddProcess(tmp_path) as server, TcpClient(server, "ana") as ana:
        play_some(ana, "triad", 2)
        children = psutil.Process(server.process.pid).children()
        assert workers_of(server)
        server.stop(kill)
    wait_until(lambda: all(map(has_ended, children)))
    assert "Traceback" not in server.log.read_text()


@pytest.mark.slow
def test_play_goes_on_when_a_worker_is_killed(tmp_path):
    with CarddProcess(tmp_path) as server, TcpClient(server, "ana") as ana:
        play_some(ana, "triad", 2)
        for worker in workers_of(server):
            worker.kill()
        play_some(ana, "triad", 5)
        assert server.stop() == 0


ANA = Claim(unwatched=True, host="ana")


async def test_a_bot_that_hangs_keeps_the_only_worker_for_one_turn(autojump_clock, monkeypatch):
    class Workers:
        async def run_sync(self, think, entry, material, level, sight, chance, **_):
            return sight or await trio.sleep_forever()

    monkeypatch.setattr("cardd.server.rooms.bots.usable_cores", lambda: 1)
    pool, hosted = BotPool(Workers()), HostedGame(Holdem(), "anywhere:Holdem")
    async with trio.open_nursery() as nursery:
        nursery.start_soon(pool.decide, hosted, "hard", None, None, ANA)
        await trio.sleep(0.5)
        assert [await pool.decide(hosted, "hard", n, None, ANA) for n in (1, 2)] == [1, 2]
        assert trio.current_time() == 2
        nursery.cancel_scope.cancel()


async def test_workers_go_to_each_host_in_turn_and_to_a_waiting_person_first(
    autojump_clock, monkeypatch
):
    served = []

    class Workers:
        async def run_sync(self, decide, entry, material, level, sight, chance, **_):
            served.append(sight)
            await trio.sleep(1)

    monkeypatch.setattr("cardd.server.rooms.bots.usable_cores", lambda: 1)
    pool, hosted = BotPool(Workers()), HostedGame(Holdem(), "anywhere:Holdem")
    async with trio.open_nursery() as nursery:
        for claim in [*[ANA] * 4, Claim(True, "bo"), Claim(False, "cy")]:
            nursery.start_soon(pool.decide, hosted, "hard", claim.host, None, claim)
            await trio.sleep(0.01)
    assert served == ["ana", "cy", "ana", "bo", "ana", "ana"]
