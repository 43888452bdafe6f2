"""Real servers on one PostgreSQL act as one, whichever of them each client has reached."""

import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from cardd.protocol.cells import to_text
from cardd.protocol.scene import pickables, read_scene
from support.cardd_process import SCRIPTS, CarddProcess
from support.postgres import cluster, database_url  # noqa: F401
from support.server_group import group, module_group  # noqa: F401
from support.tcp_client import TcpClient, play_on, wait_until

# ruff: noqa: F811


@pytest.fixture
def call(group):
    """Someone new at the server of that number."""
    with ExitStack() as stack:

        def connect(number, name=None, **hello):
            caller = TcpClient(group.servers[number], name or group.name("p"), **hello)
            caller.name = caller.welcome["name"]
            return stack.enter_context(caller)

        yield connect


def sees(caller, condition):
    return wait_until(lambda: condition(caller.look()))


def shows(caller, words):
    wait_until(lambda: caller.do("ping") and words in to_text(read_scene(caller.scene), 80, 200))


def finish(players):
    """Each has heard of the last move before the next is chosen."""
    while (update := wait_until(lambda: _next_to_act(players)))["status"] != "over":
        action = random.choice(update["legal"])
        players[update["seat"]].do("act", room=update["room"], turn=update["turn"], action=action)
    for player in players:
        sees(player, lambda update: update["result"])


def _next_to_act(players):
    updates = (player.look() for player in players)
    return next((one for one in updates if one["legal"] or one["status"] == "over"), None)


def run(*arguments):
    command = [SCRIPTS / "cardd", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_game_its_chat_its_rating_and_its_rematch(call):
    ana, bo, cy = call(0), call(1), call(2)
    room = ana.do("create", game="tricks", seats=2, password="sesame")["room"]
    assert room in [table["room"] for table in bo.do("list")["rooms"]]
    assert bo.ask("join", room=room, password="barley")["code"] == "password"
    bo.do("join", room=room, password="sesame")
    cy.do("join", room=room, password="sesame", watch=True)
    sees(cy, lambda update: all(seat["connected"] for seat in update["seats"]))
    bo.send("chat", room=room, text="good luck")
    assert [one.next(type="chat")["name"] for one in (ana, bo, cy)] == [bo.name] * 3
    finish([ana, bo])
    assert sees(cy, lambda update: update["result"]) == ana.update["result"] == bo.update["result"]
    assert len(cy.events) == cy.update["seq"] > 0

    assert [game["room"] for game in call(2, bo.name).do("history")["games"]] == [room]
    leaders = cy.do("leaderboard", game="tricks")["leaders"]
    assert {ana.name, bo.name} <= {leader["name"] for leader in leaders}
    players = [call(1, ana.name), call(2, bo.name)]
    with ThreadPoolExecutor() as pool:
        (rematch,) = set(pool.map(lambda one: one.do("rematch", room=room)["room"], players))
    assert rematch != room
    sees(players[0], lambda update: (update["room"], update["status"]) == (rematch, "playing"))


def test_people_at_screens_play_with_a_house_bot(call):
    ana, bo = call(0), call(1, scenes=True)
    room = ana.do("create", game="holdem", options={"hands": 2}, seats=3, bots=["easy"])["room"]
    shows(bo, f"Join {room}")
    bo.do("pick", widget=f"join/{room}", stamp=bo.scene["stamp"])
    cy = call(2, scenes=True)
    cy.do("open", page=f"table/{room}")
    ana.do("chat", room=room, text="all in good fun")
    shows(cy, "all in good fun")
    picks = 0

    def play():
        nonlocal picks
        if (update := ana.look())["legal"]:
            ana.do("act", room=room, turn=update["turn"], action=update["legal"][0])
        if bo.do("ping") and bo.scene.get("your_turn"):
            choices = [widget.id for widget in pickables(read_scene(bo.scene))]
            widget = next(name for name in ("check", "call", *choices) if name in choices)
            picks += bo.ask("pick", widget=widget, stamp=bo.scene["stamp"])["type"] == "ok"
        return cy.do("ping") and cy.scene.get("over") and bo.scene.get("over")

    wait_until(play)
    assert picks and sees(ana, lambda update: update["result"])["players"][1] == bo.name


def test_the_clock_runs_for_a_player_elsewhere_and_after_a_handover(group, call):
    ana, bo, cy = call(0), call(1), call(2)
    room = ana.do("create", game="tricks", seats=2, clock={"move": 1, "bank": 0})["room"]
    bo.do("join", room=room)
    cy.do("join", room=room, watch=True)
    assert any(seat["running"] for seat in bo.look()["clock"]["seats"])
    seq = bo.update["seq"]
    sees(bo, lambda update: update["seq"] > seq)
    assert group.servers[0].stop() == 0
    sees(cy, lambda update: [seat["connected"] for seat in update["seats"]] == [False, True])
    back = call(1, ana.name)
    back.do("join", room=room)
    seq = back.look()["seq"]
    # Either shows that a time has run out at the new owner.
    sees(cy, lambda update: update["seq"] > seq or update.get("adjourned"))
    assert len(cy.events) == cy.update["seq"]


def test_a_host_elsewhere_removes_a_player_at_a_third_server(call):
    first, bo = call(0), call(2)
    room = first.do("create", game="holdem", seats=3)["room"]
    bo.do("join", room=room)
    ana = call(1, first.name)
    assert ana.welcome["rooms"] == [room]
    ana.do("remove", room=room, name=bo.name)
    assert bo.next(type="error")["code"] == "kicked"
    assert call(0, bo.name).ask("join", room=room)["code"] == "kicked"


def test_the_newest_connection_wins_and_a_name_has_one_owner(group, call):
    old = call(0)
    for number in (1, 2, 0):
        new = call(number, old.name)
        assert old.next(type="bye")["code"] == "replaced" and new.do("ping")
        old = new

    def hello(number, name, token):
        caller = stack.enter_context(TcpClient(group.servers[number]))
        caller.send("hello", protocol=1, name=name, token=token.ljust(32, "."))
        return caller

    def is_connected(caller):
        try:
            return bool(caller.do("ping"))
        except ConnectionError:
            return False

    with ExitStack() as stack:
        for _ in range(10):
            racers = [hello(number, old.name, old.name) for number in range(3)]
            wait_until(lambda racers=racers: sum(map(is_connected, racers)) == 1)
        name = group.name("p")
        rivals = [hello(number, name, f"{name} {number}") for number in range(3)]
        assert sorted(rival.read()["type"] for rival in rivals) == ["error", "error", "welcome"]


def test_a_hello_that_was_given_up_replaces_nobody(group, call):
    name, stuck = group.name("p"), group.servers[0]
    with stuck.freeze():
        with TcpClient(stuck) as impatient:
            impatient.send("hello", protocol=1, name=name, token=name.ljust(32, "."))
        ana = call(1, name)
    # By the time that a later player's mail has come the same way, so has any about her.
    room = ana.do("create", game="triad", seats=2)["room"]
    call(0).do("join", room=room)
    sees(ana, lambda update: update["status"] == "playing")


def test_the_tools_work_on_the_database(group, call, tmp_path):
    ana, db = call(0), ("--db", group.url)
    room = ana.do("create", game="triad", bots=["random"])["room"]
    ana.do("end", room=room)
    assert room in run("export", *db).stdout
    assert run("export", room, "--out", tmp_path / "game.jsonl", *db).returncode == 0
    assert ana.name in (tmp_path / "game.jsonl").read_text()
    code = run("reclaim", ana.name, *db).stdout.split()[4]
    assert call(1, claim=code).name == ana.name
    refused = run("backup", tmp_path / "backup", *db)
    assert refused.returncode == 2 and "pg_dump" in refused.stderr


def test_a_copy_holds_everything_even_after_a_crash(cardd, database_url, tmp_path):
    def history(caller):
        return caller.do("history")["games"], caller.do("leaderboard", game="triad")["leaders"]

    copy = "migrate", "--data", cardd.data, "--db", database_url
    with TcpClient(cardd, "ana") as ana, TcpClient(cardd, "bo") as bo:
        for game, moves in (("triad", 999), ("tricks", 5)):
            room = ana.do("create", game=game, seats=2)["room"]
            bo.do("join", room=room)
            play_on([ana, bo], random.Random(0), moves)
        ana.do("join", room=room, since=0)
        before, past = ana.look(), history(ana)
        assert "a server is using it" in run(*copy).stderr
        assert cardd.stop(kill=True) == -signal.SIGKILL
    assert "players: 2, tables: 2" in run(*copy).stdout
    assert "it is not empty" in run(*copy).stderr
    with CarddProcess(tmp_path, "--db", database_url) as moved, TcpClient(moved, "ana") as ana:
        assert history(ana) == past and past[0] and past[1]
        ana.do("join", room=room, since=0)
        for field in ("events", "view", "turn", "legal"):
            assert ana.look()[field] == before[field]


@pytest.mark.parametrize(
    ("spoil", "status", "words"),
    [
        (lambda url: url.replace("log@", "log-2@"), 1, "password authentication failed"),
        (lambda url: url.replace("not-for", "x@not-for"), 1, "write @ as %40"),
        (lambda url: url.replace("log@", "log%zz@"), 1, "write @ as %40"),
        (lambda url: url.replace("postgresql", "mysql"), 2, "give a URL like"),
    ],
)
def test_a_bad_url_is_one_line_without_its_password(cluster, spoil, status, words):
    done = run("--host", "127.0.0.1", "--port", "0", "--db", spoil(cluster.url()))
    assert (done.returncode, done.stderr.count("\n")) == (status, 1) and words in done.stderr
    assert cluster.password not in done.stdout + done.stderr


def test_without_psycopg_the_extra_is_named(cluster):
    script = "import sys; sys.modules['psycopg'] = None; from cardd.server.cli import main; main()"
    flags = "--host", "127.0.0.1", "--port", "0", "--db", cluster.url()
    done = subprocess.run(
        [sys.executable, "-c", script, *flags], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "cardd[postgres]" in done.stderr
