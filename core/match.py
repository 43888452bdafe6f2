"""One game in progress: its state, and the counters that every game shares."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from cardd.core.chance import Chance, derive_key
from cardd.core.game import (
    Action,
    Event,
    Extra,
    Game,
    Lineup,
    Plan,
    Range,
    RoomRequest,
    Sight,
    Stage,
    Standing,
    Told,
    only,
    rank_by_score,
)
from cardd.core.kernels.match_kernel import Deal, counted, extended, told_to
from cardd.protocol.errors import Code, RefusalError

AnyGame = Game[Any, Any, Any, Any]

# A named tuple's own constructor is Python code, and several times slower.
_new_tuple = tuple.__new__
_NO_CHANCE = Chance(b"")
# Past this, a seat without two turns is out of the game, as after losing the first hand of poker.
_MOVES_A_SEAT = 20


class Move(NamedTuple):
    """One entry of a game's record: a seat's action or a request to the room, and its events.

    The first entry is the start, which has neither seat nor action. A `Lineup` has no seat.
    """

    seat: int | None
    action: Action | RoomRequest | None
    told: Sequence[Told]


class Tally(Struct, frozen=True, array_like=True, gc=False):
    """What is counted about a game, by seat where it is a tuple.

    `turns` number each seat's present or next decision, and `seqs` count the events that it was
    told; the last of `seqs` is the spectators'.
    """

    moves: int
    chance_used: int
    turns: tuple[int, ...]
    seqs: tuple[int, ...]
    ended_early: bool = False
    resigned: tuple[int, ...] = ()
    lineups: int = 0


def _with_seats(tally: Tally, seats: int) -> Tally:
    """The tally with at least so many seats. A new one has been told what spectators were."""
    new = max(0, seats - len(tally.turns))
    return replace(tally, turns=tally.turns + (1,) * new, seqs=tally.seqs + tally.seqs[-1:] * new)


class Match(Struct, frozen=True, dict=True):
    """A value: a move gives a new match, so one that is refused or cannot be stored is undone.

    `deal` holds the events of the current deal, and `last_acts` each seat's latest turn and action.
    `last_chance` only spares the next move from hashing the same block again.
    """

    game: AnyGame
    key: bytes
    state: Any
    tally: Tally
    deciding: Sequence[int]
    deal: Deal
    last_acts: dict[int, tuple[int, Action]]
    last_chance: Chance = _NO_CHANCE

    @classmethod
    def start(
        cls,
        game: AnyGame,
        options: Any,
        setups: Sequence[Any],
        key: bytes,
        lineup: Lineup | None = None,
    ) -> tuple[Self, Move]:
        """A new match. That of a freezeout's table begins with its first `lineup`."""
        chance = Chance(key)
        if lineup:
            state, told = game.deal(options, None, lineup, chance)
        else:
            state, told = game.start(options, setups, chance)
        tally = Tally(0, 0, (1,) * len(setups), (0,) * (len(setups) + 1), lineups=int(bool(lineup)))
        blank = cls(game, key, state, tally, (), Deal(), {})
        return blank._after(state, told, chance, tally, (), {}), Move(None, lineup, told)

    @property
    def seats(self) -> int:
        return len(self.tally.turns)

    @property
    def over(self) -> bool:
        return self.tally.ended_early or self.game.is_over(self.state)

    def standing(self, stand_ins: Sequence[int] = (), forfeits: Sequence[int] = ()) -> Standing:
        """The game's result. Seats that a bot finished for a person come after the others, then
        the sides that resigned and then those that forfeited, the first of them last of all."""
        ranks, scores = self.game.result(self.state)
        ranks = [rank + self.seats * (seat in stand_ins) for seat, rank in enumerate(ranks)]
        for last, losers in ((3 * self.seats, self.tally.resigned), (4 * self.seats, forfeits)):
            for order, loser in enumerate(losers):
                for seat in self.game.side_of(loser):
                    ranks[seat] = last - order
        return Standing(rank_by_score([-rank for rank in ranks]).ranks, scores)

    def is_under_way(self, seats: int) -> bool:
        """Whether the first `seats` have each had two turns, or the game has long gone on."""
        return min(self.tally.turns[:seats]) > 2 or self.tally.moves > _MOVES_A_SEAT * seats

    def grants(self, seat: int, request: RoomRequest) -> bool:
        try:
            self.play(seat, request)
        except RefusalError:
            return False
        return True

    def with_deal(self, told: Sequence[Told]) -> Self:
        return replace(self, deal=Deal(told))

    def as_if_told(self, before: "Match | None", told: Sequence[Told]) -> Self:
        """This match, with other events for the move that led to it from `before`."""
        *seqs, spectators = before.tally.seqs if before else (0,)
        seqs += [spectators] * (self.seats + 1 - len(seqs))
        tally = replace(self.tally, seqs=counted(tuple(seqs), told))
        return replace(self, tally=tally, deal=extended(before.deal if before else Deal(), told))

    def turn(self, seat: int | None) -> int:
        return 0 if seat is None else self.tally.turns[seat]

    def seq(self, seat: int | None) -> int:
        return self.tally.seqs[-1 if seat is None else seat]

    def events(self, seat: int | None) -> list[Event]:
        """Those of the current deal that the seat was told."""
        bit = 1 if seat is None else only(seat)
        return told_to(self.deal, bit)

    def legal(self, seat: int) -> Sequence[Action]:
        """What a deciding seat may do, worked out once."""
        # Kept beside the fields, where `replace` does not copy it to a match with another state.
        listed: dict[int, Sequence[Action]] = self.__dict__.setdefault("listed", {})
        if seat not in listed:
            listed[seat] = self.game.legal(self.state, seat)
        return listed[seat]

    def sight(self, seat: int | None) -> Sight[Any, Any]:
        """What the seat may know, with the events of the current deal."""
        game, state, events = self.game, self.state, self.events(seat)
        if seat is None or seat not in self.deciding:
            return Sight(seat, game.view(state, seat), (), (), events)
        legal, ranges = self.legal(seat), game.ranges(state, seat)
        return Sight(seat, game.view(state, seat), legal, ranges, events)

    def stage(
        self,
        seat: int | None,
        names: Sequence[str],
        draft: Any = None,
        fresh: Sequence[Event] = (),
        before: Any = None,
    ) -> Stage[Any, Any]:
        legal: Sequence[Action] = ()
        ranges: Sequence[Range] = ()
        if seat is not None and seat in self.deciding:
            legal, ranges = self.legal(seat), self.game.ranges(self.state, seat)
        view, events = self.shown_view(seat), self.events(seat)
        return Stage(seat, view, legal, ranges, events, names, self.over, draft, fresh, before)

    def shown_view(self, seat: int | None) -> Any:
        """The view for the seat's screen, worked out once."""
        views: dict[int | None, Any] = self.__dict__.setdefault("views", {})
        if seat not in views:
            views[seat] = self.game.view(self.state, seat)
        return views[seat]

    def plans(self, seat: int | None) -> Sequence[Plan]:
        game = self.game
        if seat is None or self.over or type(game).plans is Game.plans:
            return ()
        return game.plans(self.shown_view(seat))

    def extras(self, seat: int | None) -> Sequence[Extra]:
        game = self.game
        return () if type(game).extras is Game.extras else game.extras(self.shown_view(seat))

    def default_action(self, seat: int) -> Action:
        action: Action = self.game.default_action(self.sight(seat), self.bot_chance(seat))
        return action

    def bot_chance(self, seat: int) -> Chance:
        """A stream for this one decision, apart from the game's own."""
        return Chance(derive_key(self.key, "bot", seat, self.turn(seat)))

    def play(self, seat: int, action: Action | RoomRequest) -> tuple[Self, Move]:
        """The match after a seat's action or request, or a `RefusalError`."""
        if seat not in self.deciding or not isinstance(action, Action) or action.any_time:
            return self._request(seat, action)
        tally = self.tally
        chance = self.last_chance._copy_at(self.key, tally.chance_used)
        state, told = self.game.apply(self.state, seat, action, chance)
        last_acts = {**self.last_acts, seat: (tally.turns[seat], action)}
        after = self._after(state, told, chance, tally, (seat,), last_acts)
        return after, _new_tuple(Move, (seat, action, told))

    def deal_next(self, options: Any, lineup: Lineup) -> tuple[Self, Move]:
        """The match with a freezeout's next hand begun."""
        if self.over or self.deciding:
            raise RefusalError("No hand can be dealt now.", Code.NOT_ALLOWED)
        chance = Chance(self.key, self.tally.chance_used)
        state, told = self.game.deal(options, self.state, lineup, chance)
        tally = _with_seats(self.tally, max(lineup.seats) + 1)
        tally = replace(tally, lineups=tally.lineups + 1)
        return self._after(state, told, chance, tally, (), self.last_acts), Move(None, lineup, told)

    def _request(self, seat: int, request: Action | RoomRequest) -> tuple[Self, Move]:
        """Anything but the action of a seat that has a decision."""
        if self.over:
            raise RefusalError("The game is over.", Code.NOT_ALLOWED)
        if isinstance(request, Action) and not request.any_time:
            raise RefusalError("It is not your turn.", Code.NOT_YOUR_TURN)
        game, tally, chance = self.game, self.tally, Chance(self.key, self.tally.chance_used)
        if isinstance(request, Action):
            state, told = game.apply(self.state, seat, request, chance)
        elif request in game.room_requests:
            state, told = game.request(self.state, seat, request, chance)
        elif request in ("end", "resume") or (
            request == "resign" and "leave" not in game.room_requests
        ):
            state, told = self.state, ()
        else:
            words = request.replace("_", " ")
            raise RefusalError(
                f"Nobody can {words} during a game of {game.title}.", Code.NOT_ALLOWED
            )
        if request == "join" and seat == self.seats:
            tally = _with_seats(tally, seat + 1)
        elif request == "end":
            tally = replace(tally, ended_early=True)
        elif request == "resign" and "resign" not in game.room_requests:
            resigned = (*dict.fromkeys((*tally.resigned, seat)),)
            playing = sum(set(side).isdisjoint(resigned) for side in game.sides(self.seats))
            tally = replace(tally, resigned=resigned, ended_early=playing <= 1)
        # After a pause each is asked anew, for the sake of bots that answer a turn only once.
        answered = self.deciding if request == "resume" else ()
        after = self._after(state, told, chance, tally, answered, self.last_acts)
        return after, Move(seat, request, told)

    def _after(
        self,
        state: Any,
        told: Sequence[Told],
        chance: Chance,
        tally: Tally,
        answered: Sequence[int],
        last_acts: dict[int, tuple[int, Action]],
    ) -> Self:
        """`answered` are the seats whose decision is closed, whatever they are asked next."""
        game, ended = self.game, tally.ended_early
        deciding = () if ended or game.is_over(state) else game.deciding(state)
        turns, listed = list(tally.turns), {}
        for seat in self.deciding:
            if seat in answered or seat not in deciding:
                turns[seat] += 1
            else:
                # Another's move can put a new decision in the place of one that was open.
                listed[seat] = game.legal(state, seat)
                turns[seat] += listed[seat] != self.legal(seat)
        seqs, deal = counted(tally.seqs, told), extended(self.deal, told)
        tally = Tally(
            tally.moves + 1,
            chance.position,
            tuple(turns),
            seqs,
            ended,
            tally.resigned,
            tally.lineups,
        )
        after = type(self)(game, self.key, state, tally, deciding, deal, last_acts, chance)
        if listed:
            after.__dict__["listed"] = listed
        return after
