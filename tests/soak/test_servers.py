"""Three servers under play in every game lose one of their number, or their database."""

import math
import time

import pytest

from support.checked_play import CheckedPlay
from support.postgres import cluster, sql  # noqa: F401
from support.server_group import GroupServer, group, module_group  # noqa: F401
from support.tcp_client import TcpClient, wait_until

# ruff: noqa: F811

# These limits hold only at the full count, which has the machine to itself.
TAKEOVER_SECONDS = 10
# A lease of 5 s that is renewed each second has at least this long to run.
LEASE_LEFT = 4


@pytest.fixture
def play(group):
    with CheckedPlay(group) as playing:
        playing.seconds_until_all_play_on()
        yield playing
    print(playing.summary())


def busiest(group):
    server = max(group.servers, key=GroupServer.rooms_owned)
    assert server.rooms_owned()
    return server


def report(what, waits):
    print(f"\n{len(waits)} {what}: all played on within {max(waits):.1f} s")


@pytest.mark.parametrize(
    ("kill", "limit"), [(True, TAKEOVER_SECONDS), (False, LEASE_LEFT)], ids=["killed", "stopped"]
)
def test_the_rooms_of_a_server_that_ends_are_taken_up(group, play, count, kill, limit):
    waits = []
    for _ in range(count(1, 20)):
        group.start()
        victim = busiest(group)
        play.lost_links.clear()
        assert victim.stop(kill) == (-9 if kill else 0)
        assert sql(group.url, "SELECT count(*) FROM servers WHERE live") == [(3 if kill else 2,)]
        waits.append(play.seconds_until_all_play_on())
        assert waits[-1] < count(math.inf, limit)
        assert set(play.lost_links) <= {victim, group.balancer}
    report("kills" if kill else "stops", waits)


def test_a_server_that_wakes_after_its_lease_starts_no_second_history(group, play, count):
    waits = []
    for _ in range(count(1, 20)):
        victim, name = busiest(group), group.name("ana")
        other = next(server for server in group.servers if server is not victim)
        with TcpClient(victim, name) as old:
            room = old.do("create", game="triad", bots=["random"])["room"]
            update = wait_until(lambda: old.look()["legal"] and old.update)
            ghost, chosen = update["legal"][:2]
            with victim.freeze():
                old.send("act", id="ghost", room=room, turn=update["turn"], action=ghost)
                waits.append(play.seconds_until_all_play_on())
                assert waits[-1] < count(math.inf, TAKEOVER_SECONDS)
                new = TcpClient(other, name)
                new.do("join", room=room)
                new.do("act", room=room, turn=update["turn"], action=chosen)
            with new:
                while (message := old.read())["type"] != "bye":
                    assert message["type"] != "ok" and old.update["turn"] >= update["turn"]
                assert message["code"] == "replaced"
                assert new.do("act", room=room, turn=update["turn"], action=chosen)
                new.do("end", room=room)
        with TcpClient(victim, name) as again:
            assert again.do("history")["games"][0]["room"] == room
        play.seconds_until_all_play_on()
    report("freezes", waits)


def test_a_restart_of_the_database_costs_no_client_its_link(play, cluster, count):
    waits = []
    for number in range(count(2, 40)):
        cluster.restart(crash=number % 2 == 0)
        waits.append(play.seconds_until_all_play_on())
        assert waits[-1] < count(math.inf, TAKEOVER_SECONDS)
    assert not play.lost_links
    report("restarts of the database", waits)


def test_faults_that_overlap(group, play, cluster, count, chance):
    def end(server):
        server.stop(kill=chance.random() < 0.6)
        server.start()

    def freeze(server):
        with server.freeze():
            time.sleep(chance.uniform(0, count(1, 7)))
            if chance.random() < 0.3:
                cluster.restart(crash=True)

    def cut(_):
        query = "SELECT pid FROM pg_stat_activity WHERE application_name = 'cardd'"
        for (pid,) in chance.choices(sql(group.url, query) or [(0,)], k=2):
            sql(group.url, "SELECT pg_terminate_backend(%s)", pid)

    faults = [cut, freeze, cut, *chance.choices([end, freeze, cut, cut], k=count(0, 57))]
    for fault in faults:
        fault(chance.choice(group.servers))
        time.sleep(chance.uniform(0, 1))
    report("overlapping faults", [play.seconds_until_all_play_on()] * len(faults))
