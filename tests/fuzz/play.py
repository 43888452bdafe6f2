"""Random play, which makes the seeds and shows that what was accepted can be used."""

from collections.abc import Iterator
from importlib.metadata import entry_points
from typing import Any

import msgspec

from cardd.core.chance import Chance, derive_key
from cardd.core.match import AnyGame, Match, Move
from cardd.core.options import read_record
from cardd.protocol.scene import Line, Log, Scene

SECRET = bytes(32)
NAMES = ("ana", "bo", "cy", "di", "ed", "flo", "gus", "hal", "ivy", "jo")


def load_game(name: str) -> AnyGame:
    game: AnyGame = entry_points(group="cardd.games")[name].load()()
    return game


def random_play(
    game: AnyGame, options: Any, setups: list[Any], moves: int, seed: int = 0
) -> Iterator[tuple[Match, Move]]:
    chance = Chance(derive_key("moves", seed))
    # As a table makes its key, with the seed as each player's entropy.
    match, move = Match.start(game, options, setups, derive_key(SECRET, *[seed] * len(setups)))
    yield match, move
    for _ in range(moves):
        if match.over:
            return
        seat = chance.choice(match.deciding)
        match, move = match.play(seat, chance.choice(game.legal(match.state, seat)))
        yield match, move


def usual_play(game: AnyGame, moves: int, seed: int = 0, **given: Any) -> list[tuple[Match, Move]]:
    options = read_record(game.options_type, given, "option")
    return list(random_play(game, options, [game.setup_type()] * game.default_seats, moves, seed))


def scene_after(match: Match, move: Move, seat: int = 0, draft: Any = None) -> Scene:
    game = match.game
    fresh = [told.event for told in move.told if told.reaches(seat)]
    stage = match.stage(seat, NAMES[: match.seats], draft, fresh)
    lines: list[Line] = [line for event in fresh for line in game.narrate(event, NAMES, seat)]
    motions = [motion for index in range(len(fresh)) for motion in game.motions(stage, index)]
    body, prompt = game.scene(stage)
    return Scene(
        page="table/KQ7F",
        stamp=1,
        title=game.title,
        body=body,
        log=Log(lines),
        prompt=prompt,
        motions=motions,
        your_turn=seat in match.deciding,
    )


def play_briefly(game: AnyGame, options: Any, setups: list[Any], moves: int) -> None:
    """Plays some random moves, and encodes all that a server would store and send of the last."""
    *_, (match, move) = random_play(game, options, setups, moves)
    msgspec.msgpack.encode((options, setups, match.state, move))
    msgspec.msgpack.decode(msgspec.msgpack.encode(scene_after(match, move)), type=Scene)
