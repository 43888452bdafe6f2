"""Which servers are live, and the messages between them. PostgreSQL carries both."""

import logging
import math
import secrets
import time
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import ExitStack, asynccontextmanager, closing
from typing import Any, TypeVar

import msgspec
import psycopg
import trio

from cardd.server.store.database import StoreError
from cardd.server.store.peers import Peers
from cardd.server.store.postgres import Connection, as_store_error, prepare, reason

log = logging.getLogger(__name__)
T = TypeVar("T")

Outgoing = tuple[str | None, bytes]
"""A message for that server, or with None for all the others."""

LEASE_SECONDS = 5.0
# The two clocks may run at slightly different speeds.
_SHARE_TRUSTED = 0.98
_CHANNEL = "cardd"

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[bytes]).decode

_ENROL = "INSERT INTO servers VALUES (?, clock_timestamp() + make_interval(secs => ?), true)"
_RENEW = """
    UPDATE servers SET expires = clock_timestamp() + make_interval(secs => ?)
    WHERE id = ? AND live AND expires > clock_timestamp()
"""
# A server is live until its row says otherwise. So the row's lock decides between a late renewal
# and its expiry, and nobody can take a room from a server that goes on.
_RETIRE = f"""
    WITH retired AS (
        UPDATE servers SET live = false, expires = clock_timestamp()
        WHERE live AND (id = ANY(?) OR expires <= clock_timestamp()) RETURNING id
    )
    SELECT pg_notify('{_CHANNEL}', '') FROM retired
"""
# Not at once, so that every server can still see which rooms they held.
_SWEEP = """
    WITH swept AS (
        DELETE FROM servers WHERE NOT live AND expires < now() - interval '1 minute' RETURNING id
    ), unread AS (
        DELETE FROM peer_messages WHERE recipient IN (SELECT id FROM swept)
    )
    DELETE FROM leases WHERE server IN (SELECT id FROM swept)
"""
_SEND = f"""
    WITH sent AS (
        INSERT INTO peer_messages
        SELECT id, ?, ?, coalesce(own.bodies, common.bodies)
        FROM servers
        LEFT JOIN unnest(?::text[], %b::bytea[]) AS own (id, bodies) USING (id)
        LEFT JOIN (SELECT ?::bytea AS bodies) AS common ON id != ?
        WHERE live AND coalesce(own.bodies, common.bodies) IS NOT NULL
        RETURNING recipient
    )
    SELECT pg_notify('{_CHANNEL}_' || recipient, '') FROM sent
"""


_SECONDS_BETWEEN_RENEWALS = 1.0
_SECONDS_BETWEEN_TRIES = 0.2
# Past the database's own limit on a statement, so it is not answering at all.
_SECONDS_FOR_AN_ANSWER = 7.0
_SECONDS_TO_LEAVE = 2.0


class Member:
    """This server under one id, with three connections, from when it connects until one fails.

    All but `cut` blocks, and is called in threads. `former` are this server's earlier ids: they
    are retired, and the new one is added.
    """

    def __init__(self, url: str, former: list[str]) -> None:
        self.id = secrets.token_hex(8)
        self.notified: set[str] = set()
        self._sent = 0
        with ExitStack() as stack:
            self.links = [stack.enter_context(closing(Connection(url))) for _ in range(3)]
            self.writer, self.reader, self.messenger = self.links
            prepare(self.writer)
            # A crash of the database ends every member, so these need not wait for its disk.
            self.messenger.execute("SET synchronous_commit = off")
            self.messenger.connection.add_notify_handler(
                lambda notice: self.notified.add(notice.channel)
            )
            self.messenger.execute(f"LISTEN {_CHANNEL}; LISTEN {_CHANNEL}_{self.id}")
            self.messenger.execute(_RETIRE, (former,))
            former[:] = [self.id]
            self.trusted_until = time.monotonic() + LEASE_SECONDS * _SHARE_TRUSTED
            self.messenger.execute(_ENROL, (self.id, LEASE_SECONDS))
            self.close = stack.pop_all().close

    @property
    def members_changed(self) -> bool:
        return _CHANNEL in self.notified

    def cut(self) -> None:
        for link in self.links:
            link.cut()

    def renew(self) -> None:
        asked = time.monotonic()
        if not self.messenger.execute(_RENEW, (LEASE_SECONDS, self.id)).rowcount:
            raise StoreError("this server's lease ran out")
        self.trusted_until = asked + LEASE_SECONDS * _SHARE_TRUSTED
        self.messenger.execute(_RETIRE, ([],))
        self.messenger.execute(_SWEEP)

    def retire(self) -> None:
        self.messenger.execute(_RETIRE, ([self.id],))

    def list_members(self, known: Collection[str]) -> tuple[set[str], dict[str, list[str]]]:
        """The other live servers, and the rooms of each known one that is no longer among them."""
        self.notified.discard(_CHANNEL)
        live = {id for (id,) in self.messenger.execute("SELECT id FROM servers WHERE live")}
        query = "SELECT code FROM leases WHERE server = ? ORDER BY code"
        return live - {self.id}, {
            server: [code for (code,) in self.messenger.execute(query, (server,))]
            for server in known
            if server not in live
        }

    def send(self, outgoing: Sequence[Outgoing]) -> None:
        """Sends messages, as one row for each recipient."""
        common: list[bytes] = []
        own: dict[str, list[bytes]] = {}
        for recipient, body in outgoing:
            if recipient is None:
                for bodies in (common, *(own[id] for id in own if id != self.id)):
                    bodies.append(body)
            elif recipient in own:
                own[recipient].append(body)
            else:
                own[recipient] = [body] if recipient == self.id else [*common, body]
        self._sent += 1
        packed = [*map(_encode, own.values())], _encode(common) if common else None
        self.messenger.execute(_SEND, (self.id, self._sent, list(own), *packed, self.id))

    def collect(self) -> list[tuple[str, bytes]]:
        """The messages that have come, each body after its sender."""
        self.notified &= {_CHANNEL}
        query = "DELETE FROM peer_messages WHERE recipient = ? RETURNING number, sender, bodies"
        rows = sorted(self.messenger.execute(query, (self.id,)).fetchall())
        return [(sender, body) for _, sender, bodies in rows for body in _decode(bodies)]

    def listen(self) -> None:
        """Notes the notifications that came while no query ran. Does not wait."""
        wire = self.messenger.connection.pgconn
        wire.consume_input()
        while notice := wire.notifies():
            self.notified.add(notice.relname.decode())


class TransientError(Exception):
    """A failure that is worth another try. The work may have been done. `broken` must end."""

    def __init__(self, why: str, broken: Member | None = None) -> None:
        super().__init__(why)
        self.broken = broken


class Membership:
    """Keeps this server among the live ones, carries its messages, and rejoins after a failure.

    `current` is None until it has rejoined.
    """

    def __init__(self, url: str, peers: Peers, on_end: Callable[[], None]) -> None:
        self._url, self._peers, self._on_end = url, peers, on_end
        self.current: Member | None = None
        self.known: set[str] = set()
        """The servers whose departure is yet to be told."""
        self.lost_at = -math.inf
        self._former: list[str] = []
        self._outbox: list[Outgoing] = []
        self._begun = trio.Event()
        self._sleeping = trio.CancelScope()
        self._leaving = False
        self._thread = trio.CapacityLimiter(1)

    @asynccontextmanager
    async def joined(self) -> AsyncIterator[None]:
        with as_store_error():
            first = await self._begin()
        # Shielded, so that those who write as they shut down are still served.
        scope = trio.CancelScope(shield=True)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep, first, scope)
            try:
                yield
            finally:
                self._leaving = True
                self._sleeping.cancel()
                scope.deadline = trio.current_time() + (_SECONDS_TO_LEAVE if self.current else 0)

    async def wait(self) -> Member:
        while self.current is None:
            await self._begun.wait()
        return self.current

    def send(self, message: Outgoing) -> None:
        if not self._outbox:
            self._sleeping.cancel()
        self._outbox.append(message)

    def end(self, member: Member, why: str) -> None:
        if member is not self.current:
            return
        self.current, self._begun = None, trio.Event()
        self.lost_at = trio.current_time()
        member.cut()
        self._outbox.clear()
        self._sleeping.cancel()
        if not self._leaving:
            log.warning("Lost touch with the database: %s. Play waits until it answers", why)
            _call(self._on_end)

    async def _begin(self) -> Member:
        def connect() -> Member:
            made = Member(self._url, self._former)
            if self._leaving:
                made.close()
                raise StoreError("the server is stopping")
            return made

        # Abandoned, since a stop must not wait for a database that does not answer.
        member = await trio.to_thread.run_sync(
            connect, limiter=self._thread, abandon_on_cancel=True
        )
        self.current, self._peers.id = member, member.id
        self._begun.set()
        return member

    async def _keep(self, member: Member, scope: trio.CancelScope) -> None:
        with scope:
            while True:
                await self._run_member(member)
                if self._leaving:
                    return
                member = await self._begin_again()
                log.info("The database answers again")
                _call(self._peers.on_return)

    async def _begin_again(self) -> Member:
        told = ""
        while True:
            try:
                return await self._begin()
            except (psycopg.Error, StoreError, OSError) as error:
                if reason(error) != told:
                    told = reason(error)
                    log.warning("Cannot use the database yet: %s", told)
            await trio.sleep(_SECONDS_BETWEEN_TRIES)

    async def _run_member(self, member: Member) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._watch, member)
                try:
                    await self._carry_messages(member)
                except (psycopg.Error, StoreError) as error:
                    self.end(member, reason(error))
                nursery.cancel_scope.cancel()
        finally:
            with trio.CancelScope(shield=True):
                await self._in_thread(member.close)

    async def _watch(self, member: Member) -> None:
        """Ends a member whose lease runs out or whose query hangs, by cutting its sockets."""
        try:
            while (now := time.monotonic()) < member.trusted_until:
                asked = min(link.busy_since or math.inf for link in member.links)
                if now - asked > _SECONDS_FOR_AN_ANSWER:
                    break
                await trio.sleep(min(_SECONDS_BETWEEN_RENEWALS, member.trusted_until - now))
        finally:
            self.end(member, "no answer came in time")

    async def _carry_messages(self, member: Member) -> None:
        renewal = 0.0
        while member is self.current:
            if renewing := time.monotonic() >= renewal:
                renewal = time.monotonic() + _SECONDS_BETWEEN_RENEWALS
            outgoing, self._outbox = self._outbox, []
            if self._leaving:
                await self._in_thread(_leave, member, outgoing)
                return
            incoming, live, departed = await self._in_thread(
                _exchange, member, outgoing, renewing, tuple(self.known)
            )
            if member is not self.current:
                return
            self.known |= live
            for sender, body in incoming:
                self.known.add(sender)
                _call(self._peers.on_message, sender, body)
            for server, codes in departed.items():
                self.known.discard(server)
                _call(self._peers.on_departure, server, codes)
            if not (self._outbox or member.notified or self._leaving):
                with trio.move_on_after(max(0, renewal - time.monotonic())) as self._sleeping:
                    await trio.lowlevel.wait_readable(member.messenger.socket)

    async def _in_thread(self, function: Callable[..., T], *arguments: object) -> T:
        return await trio.to_thread.run_sync(function, *arguments, limiter=self._thread)


def _exchange(
    member: Member, outgoing: list[Outgoing], renewing: bool, known: tuple[str, ...]
) -> tuple[list[tuple[str, bytes]], set[str], dict[str, list[str]]]:
    if renewing:
        member.renew()
    if outgoing:
        member.send(outgoing)
    member.listen()
    # The members first, so that a server's last message is told before its departure.
    listing = renewing or member.members_changed
    live, departed = member.list_members(known) if listing else (set(), {})
    incoming = member.collect() if listing or member.notified else []
    member.listen()
    return incoming, live, departed


def _leave(member: Member, outgoing: list[Outgoing]) -> None:
    if outgoing:
        member.send(outgoing)
    member.retire()


def _call(callback: Callable[..., None], *arguments: Any) -> None:
    try:
        callback(*arguments)
    except Exception:
        log.exception("News of the other servers could not be followed up")
