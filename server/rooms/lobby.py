"""The lobby: new tables, and the lists of the open ones."""

import itertools
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec
import trio
from msgspec.structs import replace

from cardd.core.tournament.director import Outcome
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Clock, Create, RoomInfo
from cardd.protocol.text import name_key, tidy_name
from cardd.server.catalog import Catalog, HostedGame
from cardd.server.net.site import Site
from cardd.server.rooms.clocks import Uptime
from cardd.server.rooms.seating import new_sitter
from cardd.server.settings import Settings
from cardd.server.store import Store
from cardd.server.store.tournaments import Listed
from cardd.server.table import Table, new_code, read_name

log = logging.getLogger(__name__)

MAX_LISTED = 200
_TOURNAMENTS_LISTED = 20
_CODE_LENGTH = 4
_TRIES_AT_EACH_LENGTH = 3
_SECONDS_BETWEEN_LISTINGS = 0.25


class Listing(NamedTuple):
    """The open tables, and the tournaments that are not over."""

    tables: list[Table]
    tournaments: list[Listed]


Listener = Callable[[Listing, set[str]], Awaitable[None]]
"""A function that is given the listing when it changes, and the players whose own tables did."""


class Lobby:
    """All the tables, on whichever server. A `private` lobby is that of `cardc play`."""

    def __init__(
        self, store: Store, catalog: Catalog, settings: Settings, site: Site | None, private: bool
    ) -> None:
        self.store, self.catalog, self.settings = store, catalog, settings
        self.site, self.private = site, private
        self.uptime = Uptime()
        self.listeners: set[Listener] = set()
        self.on_local_change: Callable[[set[str]], None] = lambda players: None
        self.on_outcome: Callable[[str, Outcome], None] = lambda tournament, outcome: None
        self._listing: Listing | None = None
        self._changes = 0
        self._affected: set[str] = set()
        self._changed = trio.Event()

    async def add(self, table: Table, key: str | None) -> str:
        """Stores a new table under a code of its own, unless its host has used that key."""
        if table.host:
            await self.check_room_count(table.host)
        for tries in itertools.count():
            code = new_code(_CODE_LENGTH + tries // _TRIES_AT_EACH_LENGTH)
            table = replace(table, code=code)
            if await self.store.add_table(table, key, self.catalog[table.game].material):
                self.note_change(table, table)
                break
            if key is not None and (made := await self.store.code_for_key(table.host, key)):
                return made
        return table.code

    async def listing(self) -> Listing:
        if self._listing is not None:
            return self._listing
        changes = self._changes
        listing = Listing(
            _by_turns(self._playable(await self.store.open_tables(MAX_LISTED))),
            await self.store.tournaments.unfinished(_TOURNAMENTS_LISTED),
        )
        # Another server's change is heard of a moment late, which would show.
        if changes == self._changes and not self.store.peers.shared:
            self._listing = listing
        return listing

    async def tables_of(self, player: str) -> list[Table]:
        return self._playable(await self.store.tables_of(player))

    async def game_at(self, table: Table) -> HostedGame:
        """The game with the material and the rules that the table began with."""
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
        self.on_local_change(players)
        self.note_change_for(players)

    def note_change_for(self, players: set[str]) -> None:
        self._listing = None
        self._changes += 1
        self._affected |= players
        self._changed.set()

    async def tell_of_changes(self) -> None:
        """Tells the listeners of changes, a few times a second at most."""
        while True:
            await self._changed.wait()
            self._changed = trio.Event()
            affected, self._affected = self._affected, set()
            if self.listeners:
                with suppress(RefusalError):
                    await self._tell_listeners(await self.listing(), affected)
            await trio.sleep(_SECONDS_BETWEEN_LISTINGS)

    async def _tell_listeners(self, listing: Listing, affected: set[str]) -> None:
        for listener in list(self.listeners):
            try:
                await listener(listing, affected)
            except Exception:
                log.exception("The lobby cannot be shown to a player")
            await trio.lowlevel.checkpoint()


def _by_turns(tables: list[Table]) -> list[Table]:
    """Each host's first table before anyone's second, so that nobody crowds the others out."""
    counts: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)
    return sorted(tables, key=lambda table: (table.status != "waiting", next(counts[table.host])))


def new_table(
    hosted: HostedGame, settings: Settings, host: str, request: Create, secret: bytes
) -> Table:
    """The record of a table that is about to be made, with no code yet."""
    game, bots = hosted.game, request.bots or []
    invited = {name_key(name): name for name in map(read_name, request.invite or ())}
    invited.pop(name_key(host), None)
    wanted, size = len(bots) + len(invited) + (not request.watch), request.seats
    if size is None:
        size = max(wanted, game.min_seats) if bots or invited else game.default_seats
    options = hosted.read_options(request.options, size)
    if wanted > size:
        raise RefusalError(f"{wanted} players do not fit in {size} seats.", Code.BAD_OPTIONS)
    if request.season.strip() and game.nets(options, [0] * size) is None:
        raise RefusalError("Only a cash game or a tournament can be in a season.", Code.BAD_OPTIONS)
    usual = Clock(0, 0) if request.clock is False else Clock(settings.move_time, settings.time_bank)
    table = Table(
        code="",
        game=game.name,
        version=game.version,
        options=msgspec.to_builtins(options),
        material=hosted.material_hash,
        secret=secret,
        verifiable=game.is_verifiable(options),
        host=host,
        size=size,
        seats=(None,) * size,
        invited=tuple(invited.values()),
        clock=request.clock if isinstance(request.clock, Clock) else usual,
        timed_alone=bool(request.clock),
        season=tidy_name(request.season),
    )
    if clock := game.match_clock(options):
        table = replace(table, clock=clock, timed_alone=True, match_clock=True)
    if not request.watch:
        table = table.with_waiting(new_sitter(hosted, table, host, request.setup, request.entropy))
    for seat, level in enumerate(bots, size - len(bots)):
        hosted.check_bot(level)
        table = table.with_seat(seat, table.new_bot(level))
    return table


def table_for_rematch(hosted: HostedGame, old: Table, host: str, secret: bytes) -> Table:
    """A table of the same size, options, clock, password and bots, with each person's seat kept."""
    bots = [
        sitter.level for sitter in old.sitters if sitter.house and sitter.level and not sitter.left
    ]
    players = max(len(old.people) + len(bots), hosted.game.min_seats)
    size = players if hosted.game.teams else max(players, old.size)
    request = Create(game=old.game, options=old.options, seats=size, bots=list(bots), watch=True)
    table = new_table(hosted, Settings(), host, request, secret)
    if hosted.game.teams:
        seats = tuple(sitter if sitter.house else None for sitter in old.sitters)
        table = replace(table, seats=seats, old_seats=old.seated)
    return replace(
        table,
        invited=tuple(old.people),
        begins_with=players,
        admitted=old.admitted,
        clock=old.clock,
        timed_alone=old.timed_alone,
        password=old.password,
        barred=old.barred,
        season=old.season,
    )
