"""What a tournament's table does on its coordinator's orders, and the outcome that it reports."""

from msgspec.structs import replace

from cardd.core.game import Lineup
from cardd.core.match import Match
from cardd.core.tournament.director import Outcome
from cardd.protocol.messages import Request
from cardd.server.rooms import hosting, seating
from cardd.server.rooms.room import Change, Room
from cardd.server.table import Sitter, Table


class Order(Request, kw_only=True):
    """All that a tournament wants of one table. It does no harm to send it again, or an older one.

    `seats` has everyone who ever sat there. `hand` is the number of the `lineup`, in a freezeout.
    While orders that are `live` keep coming, the table plays on whoever is absent.
    """

    seats: list[Sitter]
    hand: int = 0
    lineup: Lineup | None = None
    withdrawn: list[str] = []  # noqa: RUF012
    close: bool = False
    quitters: list[str] = []  # noqa: RUF012
    """Those who withdrew of their own accord. Otherwise it is the `host` who cuts a game short."""
    host: str = ""
    live: bool = False
    paced: bool = False
    """Whether an entrant is at a screen, so that tables of bots should not race ahead."""


def follow_order(room: Room, order: Order) -> Change | None:
    table, match = room.table, room.match
    room.tracker.note_order(order.live)
    room.paced = order.paced
    if table.status == "over":
        return None
    if room.is_damaged or (order.close and match is None):
        return seating.close(room)
    if order.close and match:
        quitters = [seat for seat, one in enumerate(table.sitters) if one.name in order.quitters]
        if not quitters and not match.tally.lineups:
            table = hosting.spoilt_by(table, match, order.host)
        return _end(room, match, table, quitters)
    if order.lineup and order.hand > (match.tally.lineups if match else 0):
        return _deal(room, order, order.lineup)
    if match is None:
        return None if order.hand else seating.begin(room, table)
    return None if match.tally.lineups else _forfeit_absentees(room, match)


def leave(room: Room, player: str) -> Change | None:
    """Leaving forfeits a game at once. In a freezeout the seat stays, and is folded."""
    table, match, seat = room.table, room.match, room.table.seated.get(player)
    if match is None or seat is None or table.status == "over" or match.tally.lineups:
        return None
    return _end(room, match, table, [seat])


def _deal(room: Room, order: Order, lineup: Lineup) -> Change:
    table, match = room.table, room.match
    seats = tuple(
        replace(sitter, left=seat not in lineup.seats, away=sitter.away or withdrawn)
        for seat, sitter in enumerate([*table.sitters, *order.seats[len(table.seats) :]])
        for withdrawn in [sitter.name in order.withdrawn]
    )
    if seats != table.seats:
        table = replace(table, seats=seats, barred=tuple(order.withdrawn))
    if match is None:
        return seating.begin(room, table, lineup=lineup)
    match, move = match.deal_next(table.typed_options(match.game), lineup)
    return room.prepare(table, match, [move])


def _forfeit_absentees(room: Room, match: Match) -> Change | None:
    """Ends the game if someone is away, sits out for good or has not appeared in time."""
    table, attendance, losers = room.table, room.attendance, []
    stalled = attendance.standstill and not match.deciding
    for seat, sitter in enumerate(table.sitters):
        if sitter.name in attendance.overdue:
            table = table.with_seat(seat, sitter := replace(sitter, away=True))
        if sitter.away or (stalled and not match.grants(seat, "sit_out")):
            losers.append(seat)
    if not losers:
        return None
    return _end(room, match, table.unrated() if len(losers) == len(table.seats) else table, losers)


def _end(room: Room, match: Match, table: Table, losers: list[int]) -> Change:
    for seat in () if match.tally.lineups else losers:
        table = table.with_forfeit(seat)
    match, move = match.play(0, "end")
    return room.prepare(table, match, [move])


def outcome(room: Room) -> Outcome | None:
    """How the table's game or hand has ended, if it has."""
    table, match = room.table, room.match
    if table.status == "over":
        ranks, scores = (table.result.ranks, table.result.scores) if table.result else ((), ())
        no_shows = [seat for seat in table.forfeits if table.sitter(seat).away]
        return Outcome(table.number, None, ranks, scores, no_shows)
    if match and match.tally.lineups and not match.deciding:
        return Outcome(table.number, match.tally.lineups, *match.game.result(match.state))
    return None
