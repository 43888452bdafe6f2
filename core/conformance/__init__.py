"""The checks that every game must pass. Call `check_game` from a test."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from cardd.core.chance import Chance, derive_key
from cardd.core.codec import Codec
from cardd.core.conformance import rules, scenes, secrets
from cardd.core.conformance.verdict import ConformanceError, require
from cardd.core.game import Action
from cardd.core.match import AnyGame, Match, Move
from cardd.core.options import read_options, read_setup
from cardd.protocol.errors import RefusalError

__all__ = ["ConformanceError", "check_game"]

_MOVES_FOR_ONE_REQUEST = 4


def check_game(
    game: AnyGame,
    *,
    options: Mapping[str, Any] | None = None,
    seats: int | None = None,
    setups: Sequence[Mapping[str, Any]] | None = None,
    bots: Sequence[str] = ("random",),
    games: int = 3,
    seed: int = 0,
    max_moves: int = 10_000,
) -> None:
    """Plays seeded games, with the levels in `bots` taking the seats in turn, and checks each move.

    Each legal action applies and others are refused; the game ends; a replay and a stored state
    give the same game; each scene fits 80×24 and can be played by picks; and nothing that a seat
    is sent changes with what it may not know. Raises `ConformanceError` at the first fault.
    """
    seats = seats or (len(setups) if setups else game.default_seats)
    chosen = read_options(game, options, seats)
    own = [read_setup(game, chosen, one) for one in setups or [{}] * seats]
    rules.check_declarations(game)

    disguised = private = False
    for number in range(games):
        playout = _Playout(game, chosen, own, derive_key("conformance", seed, number))
        try:
            playout.run(bots, max_moves)
        except ConformanceError as error:
            where = f"{game.name}, seed {seed}, game {number}, move {len(playout.moves)}"
            raise ConformanceError(f"{where}: {error}") from None
        disguised |= playout.disguised
        private |= playout.private
    require(
        disguised or not private,
        f"{game.name} hides something, but `disguise` changed no state, so none was checked",
    )


class _Playout:
    def __init__(self, game: AnyGame, options: Any, setups: Sequence[Any], key: bytes) -> None:
        self._start = partial(Match.start, game, options, setups)
        self._game, self._codec, self._key = game, Codec(game), key
        self._chance = Chance(derive_key(key, "checks"))
        self._seen: list[Action] = []
        self.moves: list[Move] = []
        self.disguised = self.private = False

    def run(self, bots: Sequence[str], max_moves: int) -> None:
        chance, levels = self._chance, self._game.bot_levels()
        match, move = self._start(self._key)
        secrets.check_start(match, move, lambda: self._start(derive_key(chance.below(1 << 32))))
        self._check_step(None, match, move)
        self.moves.append(move)
        while not match.over:
            require(len(self.moves) < max_moves, f"it has not ended after {max_moves} moves")
            require(match.deciding, "it is not over, yet nobody has a decision")
            seat = chance.choice(match.deciding)
            sight, level = match.sight(seat), bots[seat % len(bots)]
            self.private |= self._game.is_private(sight.view)
            self._seen += chance.sample(sight.legal, min(2, len(sight.legal)))
            rules.check_decision(self._codec, match, seat, self._seen, chance)
            scenes.check_picks(match, seat, chance)
            action = levels[level](sight, match.bot_chance(seat))
            after, move = rules.must_play(match, seat, action, f"the {level} bot's")
            self.disguised |= secrets.check_move(match, move, after, self._seen, chance)
            self._check_step(match, after, move)
            self._try_a_request(match)
            self.moves.append(move)
            match = after
        rules.check_result(match)
        rules.check_replay(self._codec, self._start(self._key), self.moves, match)

    def _try_a_request(self, match: Match) -> None:
        """As a side branch, so that the game itself goes on to its natural end."""
        if not self._game.room_requests or self._chance.below(_MOVES_FOR_ONE_REQUEST):
            return
        request = self._chance.choice(sorted(self._game.room_requests))
        newcomer = request == "join" and match.seats < self._game.max_seats
        try:
            after, move = match.play(
                match.seats if newcomer else self._chance.below(match.seats), request
            )
        except RefusalError:
            return
        self._check_step(match, after, move)

    def _check_step(self, before: Match | None, after: Match, move: Move) -> None:
        secrets.check_no_secret_is_named(before, after, move, self._chance)
        rules.check_records(self._codec, before, after, move)
        onlooker = self._chance.choice([None, *range(after.seats)])
        for seat in {onlooker, *after.deciding[:1]}:
            scenes.check_scene(before, after, move, seat)
