"""What can be done to a tournament of any format, and its standings."""

import math
from collections.abc import Container, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from cardd.core.tournament import freezeout, matches, prizes
from cardd.core.tournament.levels import fitting_levels
from cardd.core.tournament.state import Entrant, FreezeoutTable, Tournament
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import MAX_ENTRANTS, Placing

SECONDS_OF_A_LONG_PAUSE = 300


class Outcome(NamedTuple):
    """How a table's hand of that number ended, or with no `hand` its room. Its lists are by seat.

    A room that ends with no `ranks` has failed. `rest` is the seconds to see the end in.
    """

    table: int
    hand: int | None
    ranks: Sequence[int] = ()
    scores: Sequence[int] = ()
    no_shows: Sequence[int] = ()
    rest: float = 0


def is_open(t: Tournament) -> bool:
    """Whether a newcomer may enter."""
    if t.progress.status != "playing":
        return t.progress.status == "registering"
    format = t.terms.format
    return format == "ladder" or (format == "freezeout" and freezeout.entry_is_open(t))


def register(t: Tournament, newcomer: Entrant) -> None:
    """Enters someone, or enters them again. It does nothing for one who is in."""
    terms, status, known = t.terms, t.progress.status, t.entrant(newcomer.name)
    if known and not known.withdrawn and not known.out:
        return
    late = terms.format == "freezeout" and status == "playing"
    if status == "over":
        raise RefusalError("That tournament is over.", Code.NOT_ALLOWED)
    if known and known.barred:
        raise RefusalError("The host has withdrawn you from that tournament.", Code.KICKED)
    if late and known and (known.withdrawn or known.entries > terms.reentries):
        raise RefusalError("You have no entry left, but you can watch.", Code.NOT_ALLOWED)
    if not is_open(t):
        raise RefusalError("Entry has closed, but you can watch.", Code.NOT_ALLOWED)
    if not known and len(t.entrants) >= MAX_ENTRANTS:
        raise RefusalError(f"A tournament takes {MAX_ENTRANTS:,} entrants at most.", Code.LIMIT)
    if known:
        entrant = replace(
            known, withdrawn=False, no_shows=0, out=None, entries=known.entries + late
        )
    else:
        entrant = replace(newcomer, number=len(t.entrants), free_at=t.progress.now)
    t.put(replace(entrant, stack=terms.stack))
    if late:
        freezeout.seat_late(t, entrant.number)


def withdraw(t: Tournament, entrant: Entrant, by_host: bool) -> None:
    """Their game is forfeited. In a freezeout their chips stay, and go in blinds."""
    if t.progress.status == "over":
        raise RefusalError("That tournament is over.", Code.NOT_ALLOWED)
    if t.progress.status == "registering":
        t.remove_entrant(entrant.number)
    elif not entrant.withdrawn:
        t.update_entrant(entrant.number, withdrawn=True, barred=by_host)
        t.note(f"{entrant.name} {'was withdrawn by the host' if by_host else 'withdrew'}.")
        game = t.pairings.get(entrant.table or 0)
        if game and game.points is None:
            ranks = [1 + (number == entrant.number) for number in game.players]
            matches.finish_game(t, game, ranks, (), 0)


def start(t: Tournament) -> None:
    terms = t.terms
    if t.progress.status != "registering":
        return
    if len(t.entrants) < 2 and terms.format != "ladder":
        raise RefusalError("A tournament needs two entrants. Add a bot, or wait.", Code.NOT_ALLOWED)
    t.update(status="playing")
    if terms.format == "freezeout":
        levels = terms.levels or fitting_levels(terms.stack, len(t.entrants), terms.minutes)
        t.put(replace(terms, levels=levels))
        freezeout.start(t)


def end(t: Tournament) -> None:
    """Ends it with the standings as they are. One that never began is called off."""
    if t.progress.status == "registering":
        t.note("The host called it off.")
    elif t.progress.status == "playing":
        t.note("The host ended it.")
        if t.terms.format == "freezeout":
            freezeout.pay_by_chips(t)
    t.update(status="over", ended_by_host=True)
    for game in list(t.pairings.values()):
        if game.points is None and not game.void:
            matches.make_void(t, game)


def correct(t: Tournament, number: int, winner: Entrant | None) -> None:
    """Sets the result of the game with that number. With no winner it is a draw."""
    game = t.pairings.get(number)
    if game is None or game.void or len(game.players) < 2:
        raise RefusalError(f"There is no game {number} to correct.", Code.BAD_REQUEST)
    if winner and winner.number not in game.players:
        raise RefusalError(f"{winner.name} did not play in game {number}.", Code.BAD_NAME)
    points = tuple(float(one == winner.number) if winner else 0.5 for one in game.players)
    if points != game.points:
        matches.set_points(t, replace(game, corrected=True), points)
        names = " and ".join(t.entrants[one].name for one in game.players)
        result = f"{winner.name} wins" if winner else "a draw"
        t.note(f"The host corrected game {number}, between {names}: {result}.")
        if not t.progress.ended_by_host:
            t.update(status="playing")


def set_paused(t: Tournament, paused: bool) -> None:
    """No hand or game begins during a pause. Those under way go on."""
    if t.progress.status != "playing":
        raise RefusalError("The tournament has not begun.", Code.NOT_ALLOWED)
    if paused and t.progress.now < t.progress.no_pause_until:
        raise RefusalError("After so long a pause, play must come first.", Code.NOT_ALLOWED)
    t.update(paused=paused)


def overrule_pause(t: Tournament, entrant: Entrant) -> None:
    """Resumes for an entrant, and keeps the host from pausing again at once."""
    if t.progress.paused:
        t.update(paused=False, no_pause_until=t.progress.now + SECONDS_OF_A_LONG_PAUSE)
        t.note(f"{entrant.name} resumed it after a long pause.")


def awaits_people(t: Tournament) -> bool:
    """Whether any person still has something to play."""
    out, others = matches.knocked_out(t), len(t.entrants) - 1
    if t.terms.format == "round_robin":
        out = {n for n, e in t.entrants.items() if len(t.opponents[n]) == others and not e.table}
    return not all(e.level or e.out or e.withdrawn or e.number in out for e in t.entrants.values())


def set_room(t: Tournament, number: int, code: str) -> None:
    if (table := t.unclosed.get(number)) and not table.room:
        t.put(replace(table, room=code))


def record(t: Tournament, outcome: Outcome) -> None:
    """Takes an outcome once, however often it is reported."""
    table, over = t.unclosed.get(outcome.table), t.progress.status == "over"
    if table is None:
        return
    if outcome.hand is not None:
        if isinstance(table, FreezeoutTable) and not over:
            freezeout.finish_hand(t, table, outcome.hand, outcome.scores, outcome.rest)
        return
    t.put(table := replace(table, closed=True))
    if isinstance(table, FreezeoutTable):
        if table.ring and not over:
            freezeout.move_to_new_room(t, table)
            _pause_after_fault(t)
    elif table.points is None and not table.void:
        if outcome.ranks:
            matches.finish_game(t, table, outcome.ranks, outcome.no_shows, outcome.rest)
        else:
            matches.make_void(t, table)
            _pause_after_fault(t)


def _pause_after_fault(t: Tournament) -> None:
    t.update(paused=True)
    t.note("A table failed. When the host resumes, what it was playing is played again.")


def advance(t: Tournament, online: Container[str]) -> float:
    """Does all that is due. Returns the tournament's time at which there may be more."""
    if t.progress.status != "playing" or t.progress.paused:
        return math.inf
    return freezeout.advance(t) if t.terms.format == "freezeout" else matches.advance(t, online)


def standings(t: Tournament) -> list[Placing]:
    """The best first. A prize is shown once it is certain, and a place once play has begun."""
    terms, entrants, over = t.terms, t.entrants, t.progress.status == "over"
    if terms.format == "freezeout":
        keys = {number: freezeout.sort_key(entrant) for number, entrant in entrants.items()}
        out = {number for number, entrant in entrants.items() if entrant.out}
        certain = not is_open(t)
    else:
        keys, out, certain = matches.sort_keys(t), matches.knocked_out(t), over
    order = sorted(entrants, key=keys.__getitem__, reverse=True)
    first_with: dict[tuple[float, ...], int] = {}
    places = [first_with.setdefault(keys[number], at) for at, number in enumerate(order, 1)]
    won = prizes.prizes_won(t.prize_list(), places)
    begun = t.progress.tables_made > 0
    placings = []
    for number, place, prize in zip(order, places, won, strict=True):
        entrant = entrants[number]
        is_won = begun and certain and (over or number in out)
        score = entrant.stack if terms.format == "freezeout" else keys[number][0]
        table = t.unclosed.get(entrant.table or 0)
        placings.append(
            Placing(
                name=entrant.name,
                place=place if begun else None,
                score=int(score) if score == int(score) else score,
                prize=(prize * is_won) if entrant.deal_share is None else entrant.deal_share,
                bot=entrant.level is not None,
                out=number in out or entrant.withdrawn,
                room=table.room or None if table and not over else None,
            )
        )
    return placings
