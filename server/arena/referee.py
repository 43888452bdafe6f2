"""Plays the games of a stint, and applies the policy for bad bots."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import msgspec

from cardd.core.game import Action, RoomRequest
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Act, Ok
from cardd.protocol.text import clean, shorten
from cardd.server.arena.contest import Contest
from cardd.server.arena.front import Reply
from cardd.server.arena.guest import Guest
from cardd.server.arena.results import FaultError, Played, Showing, StintResult, Strikes
from cardd.server.arena.table import Table
from cardd.server.catalog import HostedGame


def play_stint(
    contest: Contest,
    hosted: HostedGame,
    index: int,
    retired: frozenset[int] = frozenset(),
    after_game: Callable[[int], None] = lambda played: None,
) -> StintResult:
    stint, strikes, result = contest.stint_at(index), Strikes(retired), StintResult(index, [])
    lineup, names = contest.lineups[stint.lineup], contest.names(stint)
    options = hosted.read_options(contest.options, contest.seats)
    guests = {
        place: Guest(contest.entrants[entrant], hosted)
        for place, entrant in enumerate(lineup)
        if contest.entrants[entrant].kind != "house"
    }
    with ExitStack() as stack:
        for guest in guests.values():
            stack.callback(guest.stop)
        for deal in stint.deals:
            table = Table(contest, hosted.game, options, stint, deal, names)
            result.games.append(_Referee(hosted, table, guests, strikes.retired).play(options))
            strikes.note(result.games[-1])
            after_game(len(result.games))
    for place, guest in guests.items():
        if guest.output:
            result.outputs[lineup[place]] = result.outputs.get(lineup[place], "") + guest.output
    return result


class _Referee:
    """Of one game. `_guests` are the outside bots that still take part in it, by seat."""

    def __init__(
        self, hosted: HostedGame, table: Table, guests: dict[int, Guest], retired: frozenset[int]
    ) -> None:
        self._hosted, self._table = hosted, table
        self._showings = [Showing(each, forfeited=each in retired) for each in table.entrants]
        self._guests: dict[int, Guest] = {}
        self._invited = {
            seat: guests[place]
            for seat, place in enumerate(table.places)
            if place in guests and table.entrants[seat] not in retired
        }
        self._answers: dict[int, tuple[int, Reply]] = {}
        self._resigned: set[int] = set()

    def play(self, options: Any) -> Played:
        table, showings = self._table, self._showings
        self._seat_guests()
        most = table.contest.limits.moves
        while not table.match.over and len(table.moves) <= most:
            if self._guests:
                self._hear_guests()
            self._move(table.match.deciding[0])
        if cut_short := not table.match.over:
            self._play(0, "end")
        events = [told.event for move in table.moves for told in move.told]
        scores = self._hosted.game.contest_scores(options, table.match.standing(), events)
        for showing, score in zip(showings, scores, strict=True):
            showing.score = score
            showing.seconds, showing.slowest = round(showing.seconds, 7), round(showing.slowest, 7)
        deeds = msgspec.json.encode([move[:2] for move in table.moves[1:]])
        return Played(showings, cut_short, msgspec.Raw(deeds))

    def _seat_guests(self) -> None:
        """The retired resign first, so that nobody is started for a game that is won already."""
        for seat, showing in enumerate(self._showings):
            if showing.forfeited and not self._table.match.over:
                self._resign(seat)
        if not self._table.match.over:
            self._guests = self._invited
        for seat, guest in list(self._guests.items()):
            try:
                guest.sit(self._table, seat)
            except FaultError as error:
                self._dismiss(seat, error)

    def _hear_guests(self) -> None:
        """All who decide at once answer before any move is shown, so that speed changes nothing."""
        match = self._table.match
        for seat in match.deciding:
            showing = self._showings[seat]
            if seat in self._guests and seat not in self._answers and not showing.forfeited:
                showing.asked = True
                try:
                    deed, seconds = self._guests[seat].decide()
                except FaultError as error:
                    self._dismiss(seat, error)
                else:
                    self._answers[seat] = match.turn(seat), deed
                    self._time(seat, seconds, len(match.game.legal(match.state, seat)))

    def _move(self, seat: int) -> None:
        match = self._table.match
        if self._showings[seat].forfeited:
            self._forfeit(seat)
        elif seat in self._guests:
            self._move_guest(seat, self._answers.pop(seat)[1])
        else:
            bot = self._hosted.bots[self._table.seats[seat].level or ""]
            sight, chance = match.sight(seat), match.bot_chance(seat)
            began = time.thread_time()
            action = bot(sight, chance)
            self._time(seat, time.thread_time() - began, len(sight.legal))
            self._play(seat, action)

    def _move_guest(self, seat: int, deed: Reply) -> None:
        front = self._guests[seat].front
        if not isinstance(deed, Act):
            front.port.send(Ok(id=deed.id))
            self._showings[seat].forfeited = True
            return self._forfeit(seat)
        try:
            self._table.play(seat, self._hosted.codec.read_action(deed.action))
        except RefusalError as refusal:
            front.refuse(deed.id, refusal)
            move = shorten(clean(repr(deed.action)[:1000]), 80)
            return self._dismiss(seat, FaultError("illegal", f"{move}: {refusal.message}"))
        front.port.send(Ok(id=deed.id))
        return self._publish()

    def _forfeit(self, seat: int) -> None:
        """It resigns, if the game has that. Whatever moves are left are the default ones."""
        if not self._resign(seat):
            self._play(seat, self._table.match.default_action(seat))

    def _resign(self, seat: int) -> bool:
        requests = self._hosted.game.room_requests
        if seat in self._resigned or ("leave" in requests and "resign" not in requests):
            return False
        self._resigned.add(seat)
        self._play(seat, "resign")
        return True

    def _play(self, seat: int, deed: Action | RoomRequest) -> None:
        self._table.play(seat, deed)
        self._publish()

    def _publish(self) -> None:
        match = self._table.match
        for seat, guest in self._guests.items():
            turn, deed = self._answers.get(seat, (0, None))
            if deed and (turn != match.turn(seat) or match.over):
                del self._answers[seat]
                guest.front.refuse(deed.id, RefusalError("The game has moved on.", Code.STALE))
            guest.front.publish()

    def _dismiss(self, seat: int, error: FaultError) -> None:
        showing = self._showings[seat]
        showing.fault, showing.forfeited = self._guests.pop(seat).dismiss(error), True

    def _time(self, seat: int, seconds: float, choices: int) -> None:
        if choices > 1:
            showing = self._showings[seat]
            showing.moves += 1
            showing.seconds += seconds
            showing.slowest = max(showing.slowest, seconds)
