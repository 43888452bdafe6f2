"""The poller and the fast path, which only real sockets reach, against the ordinary path."""

import gc
import random
import sqlite3
import threading
import weakref
from contextlib import asynccontextmanager, suppress

import pytest
import trio
import trio.testing

from cardd.core.games.backgammon import Backgammon
from cardd.protocol.scene import read_scene, walk
from cardd.server.rooms.room import Room
from cardd.server.rooms.task import LocalRunner
from cardd.server.sessions.fast_path import FastPicks
from cardd.server.store.sqlite import Sqlite
from support.screens import choices
from support.wire import Client, frame, serving, settle

ENDLESS = {"options": {"endless": True}, "clock": False}
GUESS = {"do": "guess", "digit": 0}


@asynccontextmanager
async def on_sockets(folder, *games, **settings):
    """`theirs` are weak references to the server's ends."""
    async with serving(folder, *games, **settings) as server:
        ours, server.theirs = [], []

        def connect():
            near, far = map(trio.SocketStream, trio.socket.socketpair())
            server.service.accept(far, "127.0.0.1")
            ours.append(near)
            server.theirs.append(weakref.ref(far))
            return Client(near)

        server.connect = connect
        try:
            yield server
        finally:
            for stream in ours:
                stream.socket.close()


@pytest.fixture
async def server(tmp_path):
    async with on_sockets(tmp_path) as running:
        yield running


class Disk:
    """After `hold`, the next commit waits for `release`, and fails if that gives it an error."""

    def __init__(self):
        self._armed = self.holding = False
        self._gate, self._error = threading.Event(), None

    async def hold(self, client, **act):
        self._armed = True
        await client.send("act", id="held", turn=client.update["turn"], **act)
        while not self.holding:
            await trio.testing.wait_all_tasks_blocked(0.005)

    def release(self, error=None):
        self._error = error
        self._gate.set()

    def pass_by(self):
        if self._armed:
            self._armed, self.holding = False, True
            self._gate.wait(30)
            if self._error:
                raise self._error


@pytest.fixture
def disk(monkeypatch):
    disk, transact = Disk(), Sqlite._transact
    monkeypatch.setattr(Sqlite, "_transact", lambda *given: disk.pass_by() or transact(*given))
    yield disk
    disk.release()


@pytest.fixture
def fast_moves(monkeypatch):
    taken, move_fast = [], LocalRunner.move_fast
    monkeypatch.setattr(
        LocalRunner, "move_fast", lambda *given: taken.append(move_fast(*given)) or taken[-1]
    )
    return taken


async def read_to_end(client):
    with trio.fail_after(30):
        while await client.read():
            pass
    return client.inbox


async def test_a_pipeline_cut_anywhere_and_half_closed_is_answered_as_the_slow_way_does(
    tmp_path, monkeypatch, fast_moves
):
    async def heard(seed):
        chance = random.Random(seed)
        async with on_sockets(tmp_path / str(len(list(tmp_path.iterdir())))) as server:
            code, ana, _ = await server.table("ana", "bo", **ENDLESS)
            ana.inbox.clear()
            act = {"type": "act", "room": code, "turn": 1, "action": {"do": "ponder"}}
            script = [
                act | {"action": GUESS | {"digit": 99}},
                act | {"action": GUESS | {"digit": True}},
                act | {"turn": 2},
                act | {"turn": "1"},
                act | {"unknown": [[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]},
                act | {"action": GUESS | {"unknown": [[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]}},
                act,
                act,
                {"type": "ping"},
                act | {"turn": 2},
                act | {"turn": 2, "action": GUESS},
                act | {"turn": 3, "action": GUESS},
            ]
            data = b"".join(frame(request | {"id": id}) for id, request in enumerate(script))
            while data:
                cut = chance.choice((1, 3, 50, 1000))
                await ana.stream.send_all(data[:cut])
                data = data[cut:]
            await ana.stream.send_eof()
            return [
                (m["type"], m.get("id", m.get("seq")), m.get("code"))
                for m in await read_to_end(ana)
            ]

    fast = [await heard(seed) for seed in range(5)]
    assert fast_moves.count(True) >= 5
    monkeypatch.setattr(LocalRunner, "move_fast", lambda *_: False)
    slow = await heard(0)
    assert fast == [slow] * 5
    assert [id for kind, id, _ in slow if kind != "update"] == list(range(12))
    assert [id for kind, id, _ in slow if kind == "ok"] == [6, 7, 10]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["holdem", "backgammon"])
async def test_picks_are_answered_as_the_slow_way_does(tmp_path, monkeypatch, fast_moves, game):
    monkeypatch.setattr("cardd.server.rooms.client.new_secret", lambda: bytes(32))
    monkeypatch.setattr("cardd.server.rooms.lobby.new_code", lambda _: "KQ7F")

    async def heard(name):
        chance = random.Random(1)
        async with on_sockets(tmp_path / name, Backgammon()) as server:
            people = [await server.player(name, scenes=True) for name in ("ana", "bo")]
            await people[0].do("create", game=game, seats=2, clock=False)
            await people[1].do("join", room="KQ7F")
            for person in people:
                await person.sync()
                person.inbox.clear()
            for number in range(40):
                for person in people:
                    await person.sync()
                person = max(people, key=lambda one: one.scene.get("your_turn", False))
                widgets = [one for one in walk(read_scene(person.scene).body) if one.pick]
                onward = [one.id for one in widgets if not one.pick.futile]
                pick = {
                    "widget": chance.choice(onward or ["nothing"]),
                    "stamp": person.scene["stamp"],
                }
                odd = [{"stamp": 0}, {"widget": "nothing"}, {"widget": "room:rules"}, {"text": "x"}]
                pick |= chance.choice(odd) if number % 5 == 4 else {}
                await person.send("pick", id=f"pick {number}", **pick)
                # A pick with another frame behind it is left to the session.
                while not any(one.get("id") == f"pick {number}" for one in person.inbox):
                    assert await person.read()
                if person.scene["page"].endswith("/rules"):
                    await person.do("pick", widget="room:back", stamp=0)
            return [person.inbox for person in people]

    fast = await heard("fast")
    assert fast_moves.count(True) >= 5
    monkeypatch.setattr(FastPicks, "take", lambda *_: False)
    assert fast == await heard("slow")


async def test_a_screen_that_only_picks_is_not_silent(mock_clock, server, wait, fast_moves):
    people = [await server.player(name, scenes=True) for name in ("ana", "bo")]
    code = (await people[0].do("create", game="holdem", seats=2, clock=False))["room"]
    await people[1].do("join", room=code)
    for person in people:
        await person.sync()
    for _ in range(8):
        await wait(7)
        person = next(one for one in people if one.scene.get("your_turn"))
        widget = next(one for one in ("check", "call", "ready") if one in choices(person))
        await person.ask("pick", widget=widget, stamp=person.scene["stamp"])
        other = people[person is people[0]]
        other.inbox.clear()
        await other.next(type="scene")
    assert fast_moves == [True] * 8
    for _ in range(4):
        await wait(15)
    assert (await people[0].next(type="bye"))["code"] == "timeout"


async def test_a_flood_behind_a_move_waits_in_the_socket_and_others_are_served(server, disk):
    code, ana, bo = await server.table("ana", "bo", **ENDLESS)
    await disk.hold(ana, room=code, action=GUESS)
    padded, sent = frame({"type": "ping", "id": "last", "padding": bytes(30_000)}), 0
    with suppress(BlockingIOError):
        while sent < 200:
            with trio.move_on_after(0.1) as stuck:
                await ana.stream.wait_send_all_might_not_block()
            if stuck.cancelled_caught:
                break
            await ana.stream.send_all(padded)
            sent += 1
    await bo.sync()
    assert 2 < sent < 200 and bo.update["seq"] == 1
    disk.release()
    assert (await ana.next(id="held"))["type"] == "ok"
    for _ in range(sent):
        await ana.next(id="last")


async def test_the_answer_to_one_who_has_gone_reaches_no_heir_of_the_descriptor(server, disk):
    code, ana, bo = await server.table("ana", "bo", **ENDLESS)
    descriptor = server.theirs[0]().socket.fileno()
    await disk.hold(ana, room=code, action=GUESS)
    [connection] = [c for c in server.service._connections if c._descriptor == descriptor]
    connection.close()
    await ana.stream.send_eof()
    await read_to_end(ana)
    await trio.testing.wait_all_tasks_blocked(0.01)
    ana.stream.socket.close()
    heirs = [server.connect() for _ in range(3)]
    assert descriptor in [far().socket.fileno() for far in server.theirs[2:]]
    disk.release()
    await bo.my_turn()
    for heir in heirs:
        await heir.send("ping")
        assert await heir.read() and heir.inbox == [{"type": "pong"}]


async def test_a_move_under_way_at_a_shutdown_counts_once(tmp_path, disk, fast_moves):
    async with on_sockets(tmp_path) as server:
        code, ana, _ = await server.table("ana", "bo", **ENDLESS)
        await disk.hold(ana, room=code, action=GUESS)
        threading.Timer(0.1, disk.release).start()
    assert fast_moves == [True]
    async with on_sockets(tmp_path) as server:
        ana = await server.player("ana")
        await ana.do("join", room=code)
        await ana.do("act", room=code, turn=1, action=GUESS)
        assert (ana.update["seq"], ana.update["turn"]) == (2, 2)


async def test_a_fault_in_the_fast_path_is_not_the_whole_servers(server, monkeypatch):
    code, ana, bo = await server.table("ana", "bo", **ENDLESS)

    def no_memory_once(message):
        monkeypatch.undo()
        raise MemoryError

    monkeypatch.setattr("cardd.server.sessions.fast_path._decode_act", no_memory_once)
    await ana.do("act", room=code, turn=1, action=GUESS)
    assert (await bo.my_turn())["seq"] == 2


@pytest.mark.parametrize("scenes", [False, True])
async def test_a_closed_connection_is_freed_without_the_collector(server, scenes):
    """The server sweeps old cycles by their count of objects, and a connection holds megabytes."""
    gc.disable()
    try:
        code, *_ = await server.table("ana", "bo", **ENDLESS)
        cy = await server.player("cy", scenes=scenes)
        await cy.do("join", room=code, watch=True)
        await cy.close()
        await settle()
        assert server.theirs[2]() is None
    finally:
        gc.enable()


async def test_a_room_that_is_over_is_freed_without_the_collector(server):
    gc.disable()
    try:
        code, ana, bo = await server.table("ana", "bo", **ENDLESS)
        room = weakref.ref(server.service.rooms.tasks[code]._room)
        await ana.do("act", room=code, turn=1, action=GUESS)
        await bo.do("resign", room=code)
        await ana.close()
        await bo.close()
        with trio.fail_after(30):
            while server.service.rooms.tasks:
                await trio.testing.wait_all_tasks_blocked(0.05)
        assert room() is None
    finally:
        gc.enable()


async def test_a_move_in_time_is_not_timed_out_for_a_write_that_failed(mock_clock, server, disk):
    code, ana, _ = await server.table("ana", "bo", **ENDLESS | {"clock": {"move": 5, "bank": 0}})
    await disk.hold(ana, room=code, action={"do": "ponder"})
    mock_clock.jump(6)
    await trio.testing.wait_all_tasks_blocked(0.01)
    disk.release(sqlite3.OperationalError("database is locked"))
    assert (await ana.next(id="held"))["type"] == "ok"
    await ana.sync()
    assert ana.update["events"] == [{"type": "pondered"}]


async def test_a_room_that_fails_as_a_move_lands_still_answers_it(server, monkeypatch):
    code, ana, _ = await server.table("ana", "bo", **ENDLESS)
    apply = Room.apply
    monkeypatch.setattr(Room, "apply", lambda *given: 1 / 0 if given[1].moves else apply(*given))
    assert (await ana.refused("act", room=code, turn=1, action=GUESS))[0] == "fault"
