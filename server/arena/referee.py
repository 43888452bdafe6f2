"""Plays the games of a stint, scores them, and applies the policy for bad bots."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

import msgspec

from cardd.core.game import Action, RoomRequest
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Act
from cardd.protocol.text import clean, shorten
from cardd.server.arena.contest import Contest, ContestGame
from cardd.server.arena.outside_bots import OutsideBot, Reply
from cardd.server.arena.results import FaultError, GameResult, Retirements, SeatResult, StintResult
from cardd.server.catalog import HostedGame


def play_stint(
    contest: Contest,
    hosted: HostedGame,
    index: int,
    retired: frozenset[int] = frozenset(),
    after_game: Callable[[int], None] = lambda played: None,
) -> StintResult:
    """Plays the stint with that index. `after_game` is told how many of its games are done."""
    stint, result = contest.stint_at(index), StintResult(index, [])
    lineup, names = contest.lineups[stint.lineup], contest.names(stint)
    options = hosted.read_options(contest.options, contest.seats)
    retirements = Retirements(retired)
    bots = {
        place: OutsideBot(contest.entrants[entrant])
        for place, entrant in enumerate(lineup)
        if contest.entrants[entrant].kind != "house"
    }
    with ExitStack() as stack:
        for bot in bots.values():
            stack.callback(bot.stop)
        for deal in stint.deals:
            game = ContestGame(contest, hosted, options, stint, deal, names)
            result.games.append(_Referee(game, retirements.retired).play(bots))
            retirements.note(result.games[-1])
            after_game(len(result.games))
    for place, bot in bots.items():
        if bot.output:
            result.outputs[lineup[place]] = result.outputs.get(lineup[place], "") + bot.output
    return result


class _Referee:
    """Plays one game. `_bots` are the outside bots that still take part in it, by seat."""

    def __init__(self, game: ContestGame, retired: frozenset[int]) -> None:
        self._game, self._rules, self._retired = game, game.hosted.game, retired
        self._results = [SeatResult(entrant) for entrant in game.entrants]
        self._bots: dict[int, OutsideBot] = {}
        self._replies: dict[int, tuple[int, Reply]] = {}
        self._forfeits: list[int] = []
        self._withdrawn: set[int] = set()

    def play(self, bots: dict[int, OutsideBot]) -> GameResult:
        """Plays to the end, with the stint's outside bots by their place in the lineup."""
        game = self._game
        self._seat_bots(bots)
        while not game.match.over and len(game.moves) <= game.contest.limits.moves:
            if self._bots:
                self._collect_replies()
            self._move(game.match.deciding[0])
        if cut_short := not game.match.over:
            self._play(0, "end")
        self._score()
        moves = msgspec.json.encode([move[:2] for move in game.moves[1:]])
        return GameResult(self._results, cut_short, msgspec.Raw(moves))

    def _score(self) -> None:
        """A fault gives the worst score that the game has, so that it is never worth making."""
        game, rules = self._game, self._rules
        events = [told.event for move in game.moves for told in move.told]
        standing = game.match.standing(forfeits=self._forfeits)
        scores = rules.contest_scores(game.options, standing, events)
        worst = -rules.contest_stake(game.options) if rules.score_unit else 0
        for seat, (result, score) in enumerate(zip(self._results, scores, strict=True)):
            failed = result.fault or result.entrant in self._retired
            result.score = min(score, worst) if failed else score
            result.forfeited = seat in self._forfeits
            result.seconds, result.slowest = round(result.seconds, 7), round(result.slowest, 7)

    def _seat_bots(self, bots: dict[int, OutsideBot]) -> None:
        """The retired withdraw first, so that nobody is started for a game that is won already."""
        game = self._game
        self._forfeits = [seat for seat, each in enumerate(game.entrants) if each in self._retired]
        for seat in self._forfeits:
            self._withdraw(seat)
        for seat, place in enumerate(game.places):
            if place in bots and seat not in self._forfeits and not game.match.over:
                self._bots[seat] = bots[place]
                try:
                    bots[place].sit(game, seat)
                except FaultError as error:
                    self._dismiss(seat, error)

    def _collect_replies(self) -> None:
        """All who decide at once answer before any move is shown, so that speed changes nothing."""
        match = self._game.match
        for seat in match.deciding:
            if seat in self._bots and seat not in self._replies and seat not in self._forfeits:
                self._results[seat].asked = True
                try:
                    reply, seconds = self._bots[seat].decide()
                except FaultError as error:
                    self._dismiss(seat, error)
                else:
                    self._replies[seat] = match.turn(seat), reply
                    self._record_time(seat, seconds)

    def _move(self, seat: int) -> None:
        game, match = self._game, self._game.match
        if seat in self._forfeits:
            if not self._withdraw(seat):
                self._play(seat, match.default_action(seat))
        elif seat in self._bots:
            self._play_reply(seat, self._replies.pop(seat)[1])
        else:
            bot = game.hosted.bots[game.seats[seat].level or ""]
            sight, chance = match.sight(seat), match.bot_chance(seat)
            began = time.thread_time()
            action = bot(sight, chance)
            self._record_time(seat, time.thread_time() - began)
            self._play(seat, action)

    def _play_reply(self, seat: int, reply: Reply) -> None:
        session = self._bots[seat].session
        if not isinstance(reply, Act):
            session.accept(reply)
            self._forfeits.append(seat)
            return
        try:
            action = self._game.hosted.codec.read_action(reply.action)
            if action.is_offer:
                raise RefusalError("No offer can be made in a contest.")
            # Such as the moves of a debugger, which a game accepts but does not list.
            if all(type(action) is not type(each) for each in self._game.match.legal(seat)):
                self._game.match.play(seat, action)  # The rules' own reason comes first.
                raise RefusalError("That kind of move cannot be made in a contest.")
            self._game.play(seat, action)
        except RefusalError as refusal:
            session.refuse(refusal)
            move = shorten(clean(repr(reply.action)[:1000]), 80)
            self._dismiss(seat, FaultError("illegal", f"{move}: {refusal.message}"))
        else:
            session.accept(reply)
            self._publish()

    def _withdraw(self, seat: int) -> bool:
        """Resigns or leaves for a seat that has forfeited. Returns whether the game took that."""
        requests = self._rules.room_requests
        # A game's own `resign` may give up only one game of a match, so it is repeated.
        if "resign" in requests or seat not in self._withdrawn:
            self._withdrawn.add(seat)
            leaves = "leave" in requests and "resign" not in requests
            with suppress(RefusalError):
                self._play(seat, "leave" if leaves else "resign")
                return True
        return False

    def _play(self, seat: int, action: Action | RoomRequest) -> None:
        self._game.play(seat, action)
        self._publish()

    def _publish(self) -> None:
        match = self._game.match
        for seat, bot in self._bots.items():
            if seat in self._replies and (self._replies[seat][0] != match.turn(seat) or match.over):
                del self._replies[seat]
                bot.session.refuse(RefusalError("The game has moved on.", Code.STALE))
            bot.session.publish()

    def _dismiss(self, seat: int, error: FaultError) -> None:
        self._results[seat].fault = self._bots.pop(seat).dismiss(error)
        self._forfeits.append(seat)

    def _record_time(self, seat: int, seconds: float) -> None:
        if len(self._game.match.legal(seat)) > 1:
            result = self._results[seat]
            result.moves += 1
            result.seconds += seconds
            result.slowest = max(result.slowest, seconds)
