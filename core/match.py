"""One game in progress: its state, and the counters that every game shares."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import msgspec
from msgspec import Struct

from cardd.core.chance import Chance, derive_key
from cardd.core.game import (
    Action,
    Event,
    Game,
    Plan,
    RoomRequest,
    Sight,
    Stage,
    Standing,
    Told,
    rank_by_score,
)
from cardd.protocol.errors import Code, RefusalError

AnyGame = Game[Any, Any, Any, Any]


class Move(NamedTuple):
    """One entry of a game's record: a seat's action or a request to the room, and its events.

    The first entry is the start, which has neither seat nor deed.
    """

    seat: int | None
    deed: Action | RoomRequest | None
    told: Sequence[Told]


class Tally(Struct, frozen=True, array_like=True):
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


class Match(Struct, frozen=True):
    """A value: a move gives a new match, so one that is refused or cannot be stored is undone.

    `deal` holds the events of the current deal, and `last_acts` each seat's latest turn and action.
    """

    game: AnyGame
    key: bytes
    state: Any
    tally: Tally
    deciding: Sequence[int]
    deal: tuple[Told, ...]
    last_acts: dict[int, tuple[int, Action]]

    @classmethod
    def start(
        cls, game: AnyGame, options: Any, setups: Sequence[Any], key: bytes
    ) -> tuple[Self, Move]:
        chance = Chance(key)
        state, told = game.start(options, setups, chance)
        tally = Tally(0, 0, (1,) * len(setups), (0,) * (len(setups) + 1))
        return cls(game, key, state, tally, (), (), {})._after(
            Move(None, None, told), state, chance
        )

    @property
    def seats(self) -> int:
        return len(self.tally.turns)

    @property
    def over(self) -> bool:
        return self.tally.ended_early or self.game.is_over(self.state)

    def standing(self) -> Standing:
        """The game's result, with those who resigned last, the first of them last of all."""
        ranks, scores = self.game.result(self.state)
        ranks = list(ranks)
        for order, seat in enumerate(self.tally.resigned):
            ranks[seat] = 2 * self.seats - order
        return Standing(rank_by_score([-rank for rank in ranks]).ranks, scores)

    def turn(self, seat: int | None) -> int:
        return 0 if seat is None else self.tally.turns[seat]

    def seq(self, seat: int | None) -> int:
        return self.tally.seqs[-1 if seat is None else seat]

    def events(self, seat: int | None) -> list[Event]:
        """Those of the current deal that the seat was told."""
        return [told.event for told in self.deal if told.reaches(seat)]

    def sight(self, seat: int | None, events: Sequence[Event] | None = None) -> Sight[Any, Any]:
        """What the seat may know, with the given events or else those of the current deal."""
        game, state = self.game, self.state
        if events is None:
            events = self.events(seat)
        if seat is None or seat not in self.deciding:
            return Sight(seat, game.view(state, seat), (), (), events)
        legal, ranges = game.legal(state, seat), game.ranges(state, seat)
        return Sight(seat, game.view(state, seat), legal, ranges, events)

    def stage(
        self,
        seat: int | None,
        names: Sequence[str],
        draft: Any = None,
        fresh: Sequence[Event] = (),
        before: Any = None,
    ) -> Stage[Any, Any]:
        sight = msgspec.structs.asdict(self.sight(seat))
        return Stage(**sight, names=names, over=self.over, draft=draft, fresh=fresh, before=before)

    def plans(self, seat: int | None) -> Sequence[Plan]:
        game = self.game
        if seat is None or self.over or type(game).plans is Game.plans:
            return ()
        return game.plans(game.view(self.state, seat))

    def default_action(self, seat: int) -> Action:
        action: Action = self.game.default_action(self.sight(seat), self.bot_chance(seat))
        return action

    def bot_chance(self, seat: int) -> Chance:
        """A stream for this one decision, apart from the game's own."""
        return Chance(derive_key(self.key, "bot", seat, self.turn(seat)))

    def play(self, seat: int, deed: Action | RoomRequest) -> tuple[Self, Move]:
        """The match after a seat's action or request, or a `RefusalError`."""
        if self.over:
            raise RefusalError("The game is over.", Code.NOT_ALLOWED)
        game, chance = self.game, Chance(self.key, self.tally.chance_used)
        if isinstance(deed, Action):
            if seat not in self.deciding:
                raise RefusalError("It is not your turn.", Code.NOT_YOUR_TURN)
            state, told = game.apply(self.state, seat, deed, chance)
        elif deed in game.room_requests:
            state, told = game.request(self.state, seat, deed, chance)
        elif deed in ("end", "resume") or (deed == "resign" and "leave" not in game.room_requests):
            state, told = self.state, ()
        else:
            wish = deed.replace("_", " ")
            raise RefusalError(
                f"Nobody can {wish} during a game of {game.title}.", Code.NOT_ALLOWED
            )
        return self._after(Move(seat, deed, told), state, chance)

    def _after(self, move: Move, state: Any, chance: Chance) -> tuple[Self, Move]:
        game, tally, deal, last_acts = self.game, self.tally, self.deal, self.last_acts
        turns, seqs = list(tally.turns), list(tally.seqs)
        if move.deed == "join" and move.seat == len(turns):
            turns.append(1)
            seqs.append(seqs[-1])
        ended, resigned = move.deed == "end", tally.resigned
        if move.deed == "resign" and "resign" not in game.room_requests and move.seat is not None:
            resigned = (*dict.fromkeys((*resigned, move.seat)),)
            ended = len(resigned) >= len(turns) - 1
        deciding = () if ended or game.is_over(state) else game.deciding(state)

        actor = None
        if move.seat is not None and isinstance(move.deed, Action):
            actor = move.seat
            last_acts = last_acts | {actor: (turns[actor], move.deed)}
        for seat in self.deciding:
            # Another's move can put a new decision in the place of one that was open. After a
            # pause each is asked anew, for the sake of bots that answer a turn only once.
            if (
                seat == actor
                or move.deed == "resume"
                or seat not in deciding
                or (game.legal(self.state, seat) != game.legal(state, seat))
            ):
                turns[seat] += 1

        for told in move.told:
            deal = (told,) if told.event.opens_deal else (*deal, told)
            seqs[-1] += told.to & 1
            for seat in range(len(turns)):
                seqs[seat] += told.to >> (seat + 1) & 1

        tally = Tally(tally.moves + 1, chance.position, tuple(turns), tuple(seqs), ended, resigned)
        after = msgspec.structs.replace(
            self, state=state, tally=tally, deciding=deciding, deal=deal, last_acts=last_acts
        )
        return after, move
