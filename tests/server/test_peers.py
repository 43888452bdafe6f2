"""Several stores on one PostgreSQL: leases, messages, and all that can go wrong between them."""

import os
import signal
import time
from contextlib import AsyncExitStack, asynccontextmanager

import psycopg
import pytest
import trio

from cardd.protocol.errors import RefusalError
from cardd.server.cluster.leases import open_shared_store
from cardd.server.store import LeaseLostError, StoreError
from cardd.server.store.postgres import Connection
from support.postgres import cluster, database_url, sql  # noqa: F401
from support.stores import finished, new_room, new_table, numbered


@pytest.fixture
def url(database_url):  # noqa: F811
    return database_url


@asynccontextmanager
async def peer(url):
    """A store, whose `news` are all that its callbacks were told."""
    async with open_shared_store(url) as store:
        news = store.news = []
        store.peers.on_message = lambda sender, body: news.append((sender, body))
        store.peers.on_departure = lambda server, codes: news.append((server, list(codes)))
        store.peers.on_reset = lambda: news.append("reset")
        yield store


async def until(condition):
    with trio.fail_after(30):
        while not condition():
            await trio.sleep(0.01)


async def test_a_room_has_one_owner_and_an_old_epoch_stores_nothing(url):
    async with peer(url) as a, peer(url) as b:
        old = await new_room(a, "B")
        assert (await b.peers.claim("B")).owner == a.peers.id
        new, other = await a.peers.claim("B"), await new_room(a, "C")
        assert new.epoch > old.epoch and a.peers.holds(new) and not a.peers.holds(old)
        errors = []
        a.save_soon(
            old, finished("B", "ana", "bo"), numbered(0, 1), b"state", b"chat", errors.append
        )
        await a.save(other, None, numbered(0, 1))
        assert isinstance(errors[0], LeaseLostError)
        assert (await a.moves("B", 0), await a.snapshot("B")) == ([], None)
        assert (await a.table("B")).status == "waiting"
        await a.peers.release(old)
        assert (await b.peers.claim("B")).owner == a.peers.id
        await a.peers.release(new)
        assert (await b.peers.claim("B")).owner is None
        with pytest.raises(LeaseLostError):
            await a.save(new, None, numbered(0, 1))


async def test_servers_that_start_claim_and_finish_together_agree(url):
    owners, arrived = [], []

    async def serve(name):
        async with peer(url) as store:
            for code in map(str, range(20)):
                owners.append((code, (await store.peers.claim(code)).owner or store.peers.id))
                await store.save(await new_room(store, name + code), finished(name + code, *"xy"))
            arrived.append(name)
            await until(lambda: len(arrived) == 3)

    async with trio.open_nursery() as nursery:
        for name in "BCD":
            nursery.start_soon(serve, name)
    assert len(set(owners)) == 20
    # Each change starts from the rating that the one before it left.
    query = "SELECT rating, games, wins FROM ratings WHERE player = 'x'"
    [(change,)] = sql(url, "SELECT sum(rating_change) FROM results WHERE player = 'x'")
    assert sql(url, query) == [(1000 + change, 60, 60)]


async def test_messages_come_once_and_in_order_and_before_the_departure(url):
    async with peer(url) as b, peer(url) as c:
        async with peer(url) as a:
            await new_room(a, "B")
            for number, body in numbered(0, 300):
                a.peers.send(b.peers.id, body) if number % 3 else a.peers.broadcast(body)
                if number % 20 == 0:
                    await trio.sleep(0.002)
        await until(lambda: (len(b.news), len(c.news)) == (301, 101))
        mail, left = [(a.peers.id, body) for _, body in numbered(0, 300)], (a.peers.id, ["B"])
        assert (a.news, b.news, c.news) == ([], [*mail, left], [*mail[::3], left])
        assert (await b.peers.claim("B")).owner is None


async def test_messages_and_departures_wait_for_no_renewal(url, monkeypatch):
    monkeypatch.setattr("cardd.server.cluster.membership._SECONDS_BETWEEN_RENEWALS", 999)
    monkeypatch.setattr("cardd.server.cluster.membership.LEASE_SECONDS", 9999)
    async with peer(url) as b:
        async with peer(url) as a:
            a.peers.on_message = lambda sender, body: a.peers.send(sender, body)
            for count in range(1, 30):
                b.peers.send(a.peers.id, b"echo")
                await until(lambda count=count: len(b.news) == count)
        await until(lambda: b.news[-1] == (a.peers.id, []))


async def test_an_expired_server_departs_begins_afresh_and_is_swept(url):
    async with peer(url) as a, peer(url) as b:
        lease, old = await new_room(a, "B"), a.peers.id
        await new_room(a, "C")
        assert (await b.peers.claim("B")).owner == old
        sql(url, "UPDATE servers SET expires = now() WHERE id = %s", old)
        await until(lambda: a.news and b.news)
        assert (a.news, b.news) == (["reset"], [(old, ["B", "C"])])
        assert (await b.peers.claim("B")).owner is None and not a.peers.holds(lease)
        assert (await a.peers.claim("B")).owner == b.peers.id and a.peers.id != old
        with pytest.raises(LeaseLostError):
            await a.save(lease, None, numbered(0, 1))
        sql(url, "INSERT INTO peer_messages VALUES (%s, '', 0, '')", old)
        sql(url, "UPDATE servers SET expires = now() - interval '1 hour' WHERE id = %s", old)
        await until(lambda: len(sql(url, "SELECT id FROM servers")) == 2)
        assert sql(url, "SELECT code FROM leases UNION SELECT recipient FROM peer_messages") == [
            ("B",)
        ]


async def test_a_claim_waits_for_the_save_that_holds_the_lease(url, monkeypatch):
    """So the new owner reads every move that the old one was told is stored."""
    execute, claims = Connection.execute, []

    async def take_over():
        claims.append(await b.peers.claim("B"))
        assert await b.moves("B", 0) == [b"0"]

    def slow_commit(link, query, values=()):
        if query == "COMMIT" and link is writer:
            sql(url, "UPDATE servers SET live = false WHERE id = %s", a.peers.id)
            token.run_sync_soon(nursery.start_soon, take_over)
            time.sleep(0.3)
        return execute(link, query, values)

    monkeypatch.setattr("cardd.server.cluster.membership._SECONDS_BETWEEN_RENEWALS", 4)
    async with peer(url) as a, peer(url) as b, trio.open_nursery() as nursery:
        lease, token = await new_room(a, "B"), trio.lowlevel.current_trio_token()
        writer = a.peers.membership.current.writer
        monkeypatch.setattr(Connection, "execute", slow_commit)
        await a.save(lease, None, numbered(0, 1), b"state", b"chat")
    assert claims[0].owner is None


async def test_a_database_that_stops_answering_is_given_up_in_time(url, monkeypatch):
    monkeypatch.setattr("cardd.server.cluster.membership.LEASE_SECONDS", 1.5)
    async with peer(url) as a:
        lease = await new_room(a, "B")
        backends = [link.connection.info.backend_pid for link in a.peers.membership.current.links]
        try:
            for pid in backends:
                os.kill(pid, signal.SIGSTOP)
            with pytest.raises(LeaseLostError):
                await a.save(lease, None, numbered(0, 1))
        finally:
            for pid in backends:
                os.kill(pid, signal.SIGCONT)
        assert a.news == ["reset"] and not a.peers.holds(lease)
        assert (await a.peers.claim("B")).owner is None


async def test_a_restart_of_the_database_is_waited_for(url, cluster, caplog, monkeypatch):  # noqa: F811
    async with peer(url) as a, peer(url) as b:
        lease = await new_room(a, "B")
        await a.save(lease, None, numbered(0, 3))
        cluster.stop(crash=True)
        with pytest.raises(LeaseLostError):
            await a.save(lease, None, numbered(3, 4))
        with monkeypatch.context() as patch, pytest.raises(RefusalError, match="cannot reach"):
            patch.setattr("cardd.server.cluster.leases.PATIENCE_SECONDS", 0.3)
            await a.table("B")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(trio.to_thread.run_sync, cluster.start)
            nursery.start_soon(b.add_table, new_table("C", "bo"), None, b"")
            assert await a.moves("B", 0) == [b"0", b"1", b"2"]
        assert (await b.peers.claim("B")).owner is None and await a.table("C")
        assert a.news.count("reset") == b.news.count("reset") == 1
    assert "Lost touch" in caplog.text and cluster.password not in caplog.text


async def test_a_frozen_transaction_holds_nobody_up_for_long(url):
    async with peer(url) as a, AsyncExitStack() as stack:
        frozen = Connection(url)
        stack.callback(frozen.close)
        frozen.execute("BEGIN")
        frozen.lock_shared_rows()
        assert await a.players.add("ana", "token") and not a.news
        with pytest.raises(psycopg.Error):
            frozen.execute("COMMIT")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("UPDATE cardd_schema SET version = 99", "a newer cardd"),
        ("DROP TABLE cardd_schema", "another program"),
    ],
)
async def test_a_database_that_is_not_ours_to_use_is_refused_untouched(url, change, reason):
    async with peer(url):
        pass
    sql(url, change)
    before = sql(url, "SELECT * FROM servers")
    with pytest.raises(StoreError, match=reason):
        async with peer(url):
            pass
    assert sql(url, "SELECT * FROM servers") == before
