"""The other servers of a shared store."""

import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from cardd.protocol.errors import RefusalError
from cardd.server.store.database import Database, Done, Sql, Write, until_done
from cardd.server.store.peers import Lease, Peers
from cardd.server.store.postgres.presence import InterruptError, Presence

# Longer than any room's code, and short enough for an index.
_LONGEST_KEY = 64
_NONE_YET = Lease("")

# Claims take turns, so nobody else can take a room between the look and the taking. That waits for
# a save of the last owner's that holds the row, and fences out all that come later.
_CLAIM = """
    WITH wanted AS (
        SELECT unnest(%b::text[]) AS code
    ), owned AS MATERIALIZED (
        SELECT code, server FROM leases JOIN servers ON id = server
        WHERE code = ANY(ARRAY(SELECT code FROM wanted)) AND live AND id != ?
    ), taken AS (
        INSERT INTO leases SELECT code, ?, nextval('numbers') FROM wanted
        WHERE code NOT IN (SELECT code FROM owned)
        ON CONFLICT (code) DO UPDATE SET server = excluded.server, epoch = excluded.epoch
        RETURNING code, epoch
    )
    SELECT code, 0, server FROM owned UNION ALL SELECT code, epoch, NULL FROM taken
"""


class Claim(Write, kw_only=True):
    """`claimant` and `granted` are the answer."""

    code: str
    claimant: str = ""
    granted: Lease = _NONE_YET


def settle(db: Sql, server: str, claims: Sequence[Claim]) -> None:
    keys = list({_key(claim.code) for claim in claims})
    found = {key: rest for key, *rest in db.execute(_CLAIM, (keys, server, server)).fetchall()}
    for claim in claims:
        claim.claimant, claim.granted = server, Lease(claim.code, *found[_key(claim.code)])


def _key(code: str) -> str:
    return code[:_LONGEST_KEY].replace("\0", "\ufffd")


class SharedPeers(Peers):
    shared = True

    def __init__(
        self,
        url: str,
        database: Database,
        patiently: Callable[[Callable[[], Awaitable[Lease]]], Awaitable[Lease]],
    ) -> None:
        super().__init__()
        self.presence = Presence(url, self, self._reset)
        self._database, self._patiently = database, patiently
        self._epochs: dict[str, int] = {}

    async def claim(self, code: str) -> Lease:
        async def attempt() -> Lease:
            def start(done: Done) -> None:
                claim.done = done
                self._database.write_soon(claim)

            claim = Claim(lambda _: None, None, contested=True, code=code)
            await until_done(start)
            if not self.presence.current or claim.claimant != self.id:
                raise InterruptError("this server has begun afresh")
            return claim.granted

        lease = await self._patiently(attempt)
        if lease.owner:
            self.presence.known.add(lease.owner)
        else:
            self._epochs[code] = max(lease.epoch, self._epochs.get(code, 0))
        return lease

    async def release(self, lease: Lease) -> None:
        def drop(db: Sql) -> None:
            query = "DELETE FROM leases WHERE code = ? AND epoch = ?"
            db.execute(query, (_key(lease.code), lease.epoch))

        if self._epochs.get(lease.code) != lease.epoch:
            return
        del self._epochs[lease.code]
        # If it fails, the others are sent here, and this server then claims the room anew.
        with suppress(InterruptError, RefusalError):
            await until_done(lambda done: self._database.write_soon(Write(done, None, work=drop)))

    def holds(self, lease: Lease) -> bool:
        incarnation = self.presence.current
        return (
            incarnation is not None
            and self._epochs.get(lease.code) == lease.epoch
            and time.monotonic() < incarnation.trusted_until
        )

    def send(self, server: str, body: bytes) -> None:
        self.presence.known.add(server)
        self.presence.post((server, body))

    def broadcast(self, body: bytes) -> None:
        self.presence.post((None, body))

    async def next_number(self) -> int:
        number: int = (await self._database.read("SELECT nextval('numbers')"))[0][0]
        return number

    def _reset(self) -> None:
        self._epochs.clear()
        self.on_reset()
