"""The record of a table that is about to be made."""

import secrets

import msgspec
from msgspec.structs import replace

from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Clock, Create
from cardd.protocol.text import name_key
from cardd.server.catalog import HostedGame
from cardd.server.rooms.seating import new_sitter
from cardd.server.settings import Settings
from cardd.server.table import Table, read_name


def new_secret() -> bytes:
    return secrets.token_bytes(32)


def new_table(
    hosted: HostedGame, settings: Settings, host: str, request: Create, secret: bytes
) -> Table:
    game, bots = hosted.game, request.bots or []
    invited = {name_key(name): name for name in map(read_name, request.invite or ())}
    invited.pop(name_key(host), None)
    wanted, size = len(bots) + len(invited) + (not request.watch), request.seats
    if size is None:
        size = max(wanted, game.min_seats) if bots or invited else game.default_seats
    options = hosted.read_options(request.options, size)
    if wanted > size:
        raise RefusalError(f"{wanted} players do not fit in {size} seats.", Code.BAD_OPTIONS)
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
    )
    if not request.watch:
        table = table.with_waiting(new_sitter(hosted, table, host, request.setup, request.entropy))
    for seat, level in enumerate(bots, size - len(bots)):
        hosted.check_bot(level)
        table = table.with_seat(seat, table.new_bot(level))
    return table


def table_for_rematch(hosted: HostedGame, old: Table, host: str, secret: bytes) -> Table:
    """The same options, clock, password and bots, and a seat kept for each of the people."""
    bots = [
        sitter.level for sitter in old.sitters if sitter.house and sitter.level and not sitter.left
    ]
    size = max(len(old.people) + len(bots), hosted.game.min_seats)
    request = Create(game=old.game, options=old.options, seats=size, bots=list(bots), watch=True)
    table = new_table(hosted, Settings(), host, request, secret)
    return replace(
        table,
        invited=tuple(old.people),
        clock=old.clock,
        timed_alone=old.timed_alone,
        password=old.password,
        barred=old.barred,
    )
