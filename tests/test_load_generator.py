"""The benches' load generator plays real games, and gives no figure for moves that are refused."""

import importlib
import importlib.util
import sys
from pathlib import Path

import pytest
import trio

from cardd.core.conformance import check_game
from cardd.server.store import open_store
from support.needs import need

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def bench():
    need(sys.platform == "linux", "the load generator is for Linux")
    need(importlib.util.find_spec("psutil"), "psutil is not installed")
    need((ROOT / "bench").is_dir(), "bench/ is not here")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT)
        importlib.import_module("bench.server_moves")
        importlib.import_module("bench.server_latency")
        yield sys.modules["bench"]


@pytest.fixture(scope="module")
def server(bench):
    with bench._load.servers.cardd() as server:
        yield server


@pytest.fixture
def load(bench):
    with bench._load.loop.Loop() as loop:
        yield bench._load.loop.Load(loop)


def test_noughts_and_crosses_conforms(bench):
    check_game(bench._load.noughts.Noughts(), options={"rounds": 5})


@pytest.mark.parametrize("kind", ["Player", "SceneClient", "DeltaClient", "PageClient"])
def test_the_moves_that_are_counted_are_those_that_the_server_made(bench, server, load, kind):
    clients = bench._load.clients
    load.add_tables(2, clients.seating(clients.NOUGHTS, server.addresses, getattr(clients, kind)))
    assert load.play(30, lambda: load.moves >= 40) >= 40

    watcher = bench.server_latency.Spectator(load.loop, server.addresses[0])
    told = [watcher.ask("update", "join", room=table.room, watch=True).seq for table in load.tables]
    assert sum(told) == load.moves


@pytest.mark.parametrize("kind", ["Player", "SceneClient"])
def test_play_goes_on_in_a_rematch(bench, server, load, kind):
    clients = bench._load.clients
    game = clients.NOUGHTS | {"options": {"rounds": 1}}
    load.add_tables(1, clients.seating(game, server.addresses, getattr(clients, kind)))
    assert load.play(30, lambda: load.moves >= 30) >= 30


@pytest.mark.parametrize("kind", ["Player", "SceneClient"])
@pytest.mark.slow
def test_play_goes_on_after_the_clock_has_moved_for_a_player(bench, server, load, kind):
    clients = bench._load.clients
    game = clients.NOUGHTS | {"clock": {"move": 0.3, "bank": 0}}
    load.add_tables(1, clients.seating(game, server.addresses, getattr(clients, kind)))
    first = load.tables[0].deciding[0].__self__
    load.loop.run_until(lambda: first._turn is None, "the clock's move")
    assert load.play(30, lambda: load.moves >= 10) >= 10


def test_a_refused_move_ends_the_bench(bench, server, load):
    clients = bench._load.clients
    load.add_tables(1, clients.seating(clients.NOUGHTS, server.addresses))
    load.tables[0].players[0]._legal = [{"do": "mark", "cell": 9}]
    with pytest.raises(bench._load.loop.LoadError, match="no free cell"):
        load.play(30)


def test_tables_move_on_schedule(bench, server):
    outcome = bench.server_latency.measure(server, "bots", 4, 2, [], warm_up=0, seconds=1)
    assert len(outcome.times["sent to ok"]) == outcome.moves_made == outcome.moves_due == 4
    assert outcome.megabytes > 10


def test_the_copied_games_are_history_and_have_ratings(bench, tmp_path):
    past_games = importlib.import_module("bench._load.past_games")
    past_games.fill(tmp_path, 30)

    async def look():
        async with open_store(tmp_path) as store:
            games, _ = await store.results.history("regular", None, 20)
            return len(games), (await store.results.standing("noughts", "regular")).games

    assert trio.run(look) == (3, 3)
