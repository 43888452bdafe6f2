"""A session against scripted servers: what it sends, and how it comes back."""

import threading
from contextlib import asynccontextmanager

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from cardd.client.net import link
from cardd.client.net.identities import identity_for
from cardd.client.session.session import Notice, Session, SessionEndedError, Unsent
from cardd.protocol.messages import Open
from cardd.protocol.scene import Field, Line, Log, Pickable
from support.mock_server import mock_server, scene

TABLE = scene("table/KQ7F", stamp=5)
AMOUNT = Field("Raise", id="raise", pick=Pickable("r"))
CHAT = Field("Chat", id="chat", pick=Pickable("!"))
LOST = Notice("Connection lost. Reconnecting…")


def deciding(stamp, *said):
    log = Log([Line(f"Ana: {line}") for line in said])
    return scene(TABLE.page, stamp, body=AMOUNT, menu=[CHAT], your_turn=True, log=log)


@asynccontextmanager
async def in_session(*scripts, page=None):
    with mock_server(*scripts) as address:
        session = Session(address, identity_for("mock", "Ana"))
        await session.start(page)
        async with session.running():
            yield session


async def test_it_comes_back_as_the_same_player_to_the_table_and_not_to_play():
    hellos = []

    def first(peer):
        hellos.append(peer.welcome(scene()))
        peer.ok(peer.expect("open", page="play/any", seats=3))
        peer.send(TABLE, {"type": "bye", "code": "shutdown", "message": "Restarting."})

    def not_ready(peer):
        peer.expect("hello")

    def last(peer):
        hellos.append(peer.reopen(TABLE))
        peer.hears_no_more()

    async with in_session(first, not_ready, last, page=Open(page="play/any", seats=3)) as session:
        assert [await session.receive() for _ in range(3)] == [TABLE, LOST, TABLE]
    assert hellos[0] == hellos[1]


@pytest.mark.parametrize("stamp", [5, 6])
async def test_an_unanswered_pick_is_sent_again_only_if_it_is_still_due(stamp):
    def first(peer):
        peer.welcome(deciding(5))
        peer.expect("pick", widget="raise", stamp=5, text="60")

    def second(peer):
        peer.reopen(deciding(stamp))
        if stamp == 5:
            peer.expect("pick", widget="raise", stamp=5, text="60")
        peer.expect("pick", widget="next")
        peer.send(scene())
        peer.hears_no_more()

    async with in_session(first, second) as session:
        await session.receive()
        session.pick("raise", 5, "60")
        assert await session.receive() == LOST
        session.pick("fold", 5)
        assert "not sent" in (await session.receive()).text
        assert (await session.receive()).stamp == stamp
        session.pick("next", stamp)
        assert await session.receive() == scene()


async def test_a_table_that_is_gone_leads_to_the_lobby_with_the_reason():
    def second(peer):
        peer.welcome(scene())
        peer.refuse(peer.expect("open", page=TABLE.page), "no_room", "It is closed.")
        peer.ok(peer.expect("open", page="lobby"))
        peer.send(scene())
        peer.hears_no_more()

    async with in_session(lambda peer: peer.welcome(TABLE), second) as session:
        assert [await session.receive() for _ in range(3)][-1] == scene(alert="It is closed.")


async def test_a_replaced_session_ends_for_good():
    bye = {"type": "bye", "code": "replaced", "message": "You connected elsewhere."}
    async with in_session(lambda peer: peer.welcome(TABLE, bye)) as session:
        assert await session.receive() == TABLE
        with pytest.raises(SessionEndedError, match="elsewhere"):
            await session.receive()
        session.pick("fold", 5)


async def test_pings_go_both_ways_and_a_stalled_link_is_lost(mock_clock):
    heard = threading.Semaphore(0)

    def stalls(peer):
        peer.welcome(TABLE, {"type": "from_the_future"}, {"type": "ping", "id": 9})
        peer.expect("pong", id=9)
        heard.release()
        peer.expect("ping")
        heard.release()
        peer.hears_no_more()

    async def pass_time(seconds):
        await wait_all_tasks_blocked()
        mock_clock.jump(seconds)

    async with in_session(stalls, lambda peer: peer.reopen(TABLE)) as session:
        for _ in range(2):
            assert await trio.to_thread.run_sync(heard.acquire, True, 20)
            await pass_time(link.QUIET_SECONDS)
        assert [await session.receive() for _ in range(2)] == [TABLE, LOST]
        await pass_time(1)
        assert await session.receive() == TABLE


async def test_a_refusal_without_a_scene_still_shows():
    def script(peer):
        peer.welcome(scene(log=Log(lines=[Line("old")], fresh=1)))
        peer.refuse(peer.expect("pick"), "rate_limited", "Slow down.")
        peer.hears_no_more()

    async with in_session(script) as session:
        await session.receive()
        session.pick("chat", 1, "hello")
        assert await session.receive() == scene(alert="Slow down.", log=Log(lines=[Line("old")]))
        session.pick("chat", 1, "x" * 70_000)
        assert "64 KiB" in (await session.receive()).alert


async def test_nothing_typed_around_a_cut_vanishes_without_a_word():
    def first(peer):
        peer.welcome(deciding(5, "lost"))
        peer.expect("pick", text="arrived")
        peer.expect("pick", text="lost")

    def second(peer):
        peer.reopen(deciding(6, "lost", "arrived"))
        peer.expect("pick", widget="chat", text="held")
        peer.send(scene())
        peer.hears_no_more()

    async with in_session(first, second) as session:
        await session.receive()
        session.pick("chat", 5, "arrived")
        session.pick("chat", 5, "lost")
        assert await session.receive() == LOST
        session.pick("chat", 5, "held")
        session.pick("raise", 5, "60")
        assert [await session.receive() for _ in range(6)] == [
            *[Notice("Not connected. That waits until the link is back.")] * 2,
            deciding(6, "lost", "arrived"),
            Unsent('"lost" may not have arrived.', "chat", "lost"),
            Unsent('"60" was not sent.', "raise", "60"),
            scene(),
        ]


async def test_a_page_is_reopened_with_its_state_and_a_lost_password_is_not_shown():
    secret = Field("Password", secret=True, id="password", pick=Pickable())
    form = scene("new/any?seats=3", body=secret)

    def first(peer):
        peer.welcome(form)
        peer.expect("pick", text="sesame")

    async with in_session(first, lambda peer: (peer.reopen(form), peer.hears_no_more())) as session:
        assert (await session.receive()).page == "new/any"
        session.pick("password", 1, "sesame")
        *_, told = [await session.receive() for _ in range(3)]
        assert told == Unsent("Your last choice may not have arrived.", "password", "")
