"""A tournament's tables as the rooms know them: their records, seats and orders."""

from collections.abc import Sequence

from cardd.core.match import AnyGame
from cardd.core.tournament.director import Outcome
from cardd.core.tournament.state import AnyTable, Entrant, FreezeoutTable, Terms, Tournament
from cardd.server.catalog import HostedGame
from cardd.server.rooms.tournament_table import Order
from cardd.server.table import Sitter, Table, bot_name, new_secret


def order_for(
    hosted: HostedGame, t: Tournament, table: AnyTable, live: bool, paced: bool
) -> Order | None:
    """What the table should be doing, or None if it has yet to be dealt a hand."""
    entrants = [t.entrants[number] for number in table.players]
    order = Order(
        seats=_seats(hosted, entrants),
        withdrawn=[entrant.name for entrant in entrants if entrant.withdrawn],
        close=t.progress.status == "over",
        quitters=[entrant.name for entrant in entrants if entrant.withdrawn and not entrant.barred],
        host=t.terms.host,
        live=live,
        paced=paced,
    )
    if isinstance(table, FreezeoutTable):
        order.hand, order.lineup = table.hand, table.lineup
        order.close |= not table.ring
        return order if table.hand or order.close else None
    order.close |= table.void or table.points is not None
    return order


def _seats(hosted: HostedGame, entrants: Sequence[Entrant]) -> list[Sitter]:
    """In a game of teams each entrant has a side, and house bots of one level are the partners."""
    sitters = [Sitter(e.name, bool(e.level), e.level, e.setup, e.entropy) for e in entrants]
    seats = dict(enumerate(sitters))
    if teams := hosted.game.teams:
        seats = {team[0]: sitter for team, sitter in zip(teams, sitters, strict=True)}
        partners = [seat for team in teams for seat in team[1:]]
        for seat in partners:
            name = bot_name(hosted.usual_bot, {sitter.name for sitter in seats.values()})
            seats[seat] = Sitter(name, True, hosted.usual_bot)
    return [seats[seat] for seat in sorted(seats)]


def by_entrant(game: AnyGame, found: Outcome) -> Outcome:
    """An outcome by seat, as one by entrant."""
    if not game.teams or not found.ranks:
        return found
    seats = [team[0] for team in game.teams]
    no_shows = [place for place, seat in enumerate(seats) if seat in found.no_shows]
    return found._replace(ranks=[found.ranks[seat] for seat in seats], no_shows=no_shows)


def dealt_in(t: Tournament, table: AnyTable) -> list[str]:
    """The people who have a seat in the table's room, once it has followed its order."""
    numbers: Sequence[int] = table.players
    if isinstance(table, FreezeoutTable):
        numbers = [table.players[seat] for seat in table.lineup.seats] if table.lineup else ()
    entrants = (t.entrants[number] for number in numbers)
    return [e.name for e in entrants if e.table == table.number and not (e.level or e.withdrawn)]


def new_table(hosted: HostedGame, code: str, number: int, terms: Terms, order: Order) -> Table:
    """The record of a tournament's table, which has no host."""
    game = hosted.game
    options = hosted.read_options(terms.options, len(order.seats))
    match_clock = game.match_clock(options)
    return Table(
        code="",
        game=game.name,
        version=game.version,
        options=terms.options,
        material=hosted.material_hash,
        secret=new_secret(),
        verifiable=game.is_verifiable(options),
        host="",
        size=len(order.seats),
        seats=tuple(order.seats),
        clock=match_clock or terms.clock,
        match_clock=match_clock is not None,
        timed_alone=True,
        password=terms.password,
        tournament=code,
        number=number,
    )
