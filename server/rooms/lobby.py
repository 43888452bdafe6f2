"""All the tables, on whichever server: making them, and the lists of them."""

import itertools
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec
import trio

from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import RoomInfo
from cardd.server.catalog import Catalog, HostedGame
from cardd.server.net.site import Site
from cardd.server.rooms import mail
from cardd.server.rooms.mail import TablesChanged
from cardd.server.settings import Settings
from cardd.server.store import Store
from cardd.server.table import CODE_ALPHABET, Table

log = logging.getLogger(__name__)

MAX_LISTED = 200
_CODE_LENGTH = 4
_TRIES_AT_EACH_LENGTH = 3
_SECONDS_BETWEEN_LISTINGS = 0.25

Onlooker = Callable[[list[Table], set[str]], Awaitable[None]]
"""Is given the open tables when they change, and the players whose own tables did."""


def _new_code(length: int) -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(length))


class Lobby:
    """A `private` one is that of `cardc play`, which nobody else can reach."""

    def __init__(
        self, store: Store, catalog: Catalog, settings: Settings, site: Site | None, private: bool
    ) -> None:
        self.store, self.catalog, self.settings = store, catalog, settings
        self.site, self.private = site, private
        self.onlookers: set[Onlooker] = set()
        self._listing: list[Table] | None = None
        self._changes = 0
        self._affected: set[str] = set()
        self._untold: set[str] = set()
        self._changed = trio.Event()

    async def add(self, table: Table, key: str | None) -> str:
        """Stores a new table under a code of its own, unless its host has used that key."""
        await self.check_room_count(table.host)
        for tries in itertools.count():
            code = _new_code(_CODE_LENGTH + tries // _TRIES_AT_EACH_LENGTH)
            table = msgspec.structs.replace(table, code=code)
            if await self.store.add_table(table, key, self.catalog[table.game].material):
                self.note_change(table, table)
                break
            if key is not None and (made := await self.store.code_for_key(table.host, key)):
                return made
        return table.code

    async def listing(self) -> list[Table]:
        if self._listing is not None:
            return self._listing
        changes = self._changes
        tables = self._playable(await self.store.open_tables(MAX_LISTED))
        # Another server's change is heard of a moment late, which would show.
        if changes == self._changes and not self.store.peers.shared:
            self._listing = tables
        return tables

    async def tables_of(self, player: str) -> list[Table]:
        return self._playable(await self.store.tables_of(player))

    async def game_at(self, table: Table) -> HostedGame:
        """The game with the material that the table began with."""
        hosted = self.catalog[table.game]
        if table.material != hosted.material_hash:
            hosted = hosted.with_material(await self.store.material(table))
        return hosted.at_version(table.version)

    def describe(self, table: Table, player: str) -> RoomInfo:
        players = [sitter.name for sitter in table.sitters if not sitter.left]
        free_seats = self.catalog[table.game].free_seats(table, player)
        return RoomInfo(
            table.code,
            table.game,
            table.status,
            table.host,
            players,
            free_seats,
            table.is_locked_to(player),
            table.fairness.commitment,
        )

    def _playable(self, tables: list[Table]) -> list[Table]:
        return [table for table in tables if table.game in self.catalog]

    async def check_room_count(self, player: str) -> None:
        limit = self.settings.max_rooms
        if len(await self.tables_of(player)) >= limit:
            raise RefusalError(
                f"You have {limit} open tables, which is the limit. Leave or end one.", Code.LIMIT
            )

    def note_change(self, before: Table, after: Table) -> None:
        players = before.members | after.members
        if self.store.peers.shared:
            self._untold |= players
        self.note_change_for(players)

    def note_change_for(self, players: set[str]) -> None:
        self._listing = None
        self._changes += 1
        self._affected |= players
        self._changed.set()

    async def tell_of_changes(self) -> None:
        """To those who look at the lobby, here and through other servers."""
        while True:
            await self._changed.wait()
            self._changed = trio.Event()
            affected, self._affected = self._affected, set()
            if self._untold:
                self.store.peers.broadcast(mail.encode(TablesChanged(self._untold)))
                self._untold = set()
            if self.onlookers:
                with suppress(RefusalError):
                    await self._tell_onlookers(await self.listing(), affected)
            await trio.sleep(_SECONDS_BETWEEN_LISTINGS)

    async def _tell_onlookers(self, tables: list[Table], affected: set[str]) -> None:
        for onlooker in list(self.onlookers):
            try:
                await onlooker(tables, affected)
            except Exception:
                log.exception("The lobby cannot be shown to a player")
            await trio.lowlevel.checkpoint()
