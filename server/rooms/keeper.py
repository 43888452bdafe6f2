"""The task of one room on this server: it loads the room, and then owns it or follows its owner."""

import logging
from collections.abc import Callable

import trio

from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import quote
from cardd.server.rooms import mail
from cardd.server.rooms.audience import Audience, Watcher
from cardd.server.rooms.follower import Follower
from cardd.server.rooms.jobs import Jobs
from cardd.server.rooms.journal import Journal
from cardd.server.rooms.lobby import Lobby
from cardd.server.rooms.mail import Ask, Follow, NotMine
from cardd.server.rooms.owner import Owner
from cardd.server.rooms.room import Room, Work
from cardd.server.rooms.thinkers import Thinkers
from cardd.server.store import Lease, LeaseLostError
from cardd.server.table import Table

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_CLAIMS = 0.02
_SECONDS_AFTER_STORE_FAILURE = 1.0


class Keeper:
    """Watchers and jobs stay with it when the room changes hands, so no client can tell."""

    def __init__(self, code: str, lobby: Lobby, thinkers: Thinkers) -> None:
        self.jobs = Jobs()
        self.owner: Owner | None = None
        self._code, self._lobby, self._thinkers = code, lobby, thinkers
        self._peers = lobby.store.peers
        self._audience = Audience()
        self._room: Room | None = None

    async def ask(self, work: Work) -> None:
        """Runs `work` in the room's task. When this returns, the watchers have heard of it."""
        job = self.jobs.add(work, asked=True)
        # Work that was asked for gets done, so the asker must not tidy up before it is.
        with trio.CancelScope(shield=True):
            await job.done.wait()
        if job.refusal:
            raise job.refusal

    def unwatch(self, watcher: Watcher) -> None:
        self._audience.remove(watcher)
        self.jobs.wake()

    async def run(self, on_exit: Callable[[], object]) -> None:
        """Nothing may be given to this keeper after it has called `on_exit`."""
        farewell = RefusalError("The server is stopping.", Code.NOT_ALLOWED)
        try:
            while not await self._take_a_spell() or self.jobs.queue:
                self.jobs.keep_asked()
        except RefusalError as refusal:
            farewell = refusal
        except Exception:
            log.exception("Room %s cannot be loaded", self._code)
            farewell = RefusalError(
                f"Table {self._code} cannot be opened. The host's log has the cause.", Code.FAULT
            )
            self._audience.dismiss(Code.FAULT, farewell.message)
        finally:
            on_exit()
            self.jobs.refuse_all(farewell)
            for sender, letter in self.jobs.mail:
                if isinstance(letter, Follow | Ask):
                    self._peers.send(sender, mail.encode(NotMine(self._code, letter.ticket)))

    async def _take_a_spell(self) -> bool:
        """As the owner or as a follower. False if it was cut short."""
        try:
            room = self._room = self._room or await self._open()
            lease = await self._peers.claim(self._code)
            if lease.owner is None:
                await self._own(room, lease)
            elif self._audience.watchers or self.jobs.queue:
                await Follower(room, self.jobs, self._peers, lease.owner).run()
        except LeaseLostError:
            await trio.sleep(_SECONDS_BETWEEN_CLAIMS)
            return False
        except RefusalError as refusal:
            # A room that was open when the database went away has clocks to run, or must close.
            wanted = self._audience.watchers or (self._peers.shared and self._room)
            if refusal.code != Code.STORAGE or not wanted:
                raise
            self.jobs.refuse_all(refusal)
            await trio.sleep(_SECONDS_AFTER_STORE_FAILURE)
            return False
        return True

    async def _open(self) -> Room:
        """Without its match, which the owner has or which is read once the room is ours."""
        store, table = self._lobby.store, await self._read_table()
        table.check_not_closed()
        hosted = await self._lobby.game_at(table)
        journal = Journal(store, hosted, self._code)
        return Room(hosted, journal, table, self._audience, self._lobby.note_change)

    async def _own(self, room: Room, lease: Lease) -> None:
        room.journal.lease = lease
        try:
            table = await self._read_table() if self._peers.shared else room.table
            begun = table.status != "waiting" and not table.is_closed
            await room.adopt(table, await room.journal.load(table) if begun else None, {})
            self.owner = Owner(room, self.jobs, self._lobby, self._thinkers)
            await self.owner.run()
        except Exception:
            await self._peers.release(lease)
            raise
        finally:
            self.owner = None
        # At a shutdown the lease is kept, so that the others see which rooms to take up.
        await self._peers.release(lease)

    async def _read_table(self) -> Table:
        table = await self._lobby.store.table(self._code)
        if table is None:
            raise RefusalError(f"There is no table {quote(self._code)}.", Code.NO_ROOM)
        return table
