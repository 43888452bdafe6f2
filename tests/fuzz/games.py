"""What a client sends to a game: options, setups, actions, and typed or picked moves."""

import contextlib
from typing import Any

import msgspec

from cardd.core.game import Action, Draft, Picked
from cardd.core.match import AnyGame, Match, Move
from cardd.core.options import form_options, read_typed, show_value
from cardd.protocol import frames
from cardd.protocol.errors import RefusalError
from cardd.protocol.scene import walk
from cardd.server.catalog import HostedGame
from fuzz.play import load_game, play_briefly, scene_after, usual_play
from fuzz.targets import Target

_TYPED = {
    "backgammon": ("24/18 13/11", "bar/22*", "6/off(2)", "8/5/3", "roll", "double", "take", "undo"),
    "holdem": ("raise to 60", "bet 1,000", "r 2.5k", "all in", "half pot", "call", "fold"),
    "hearts": ("Qs", "pass 2c 3d Ah", "queen of spades"),
    "omaha": ("pot", "raise to 35", "call", "top up 200", "show"),
    "spades": ("bid 3", "nil", "4", "play As"),
    "memory": ("a1", "flip b 2", "12"),
    "pikcards": ("play 1 2", "play Red Pikmin in lane 2", "return 1", "ready", "pass", "keep"),
    "triad": ("1 a1", "place 2 on b2", "3 5"),
    "tricks": ("Ah", "play 10 of spades", "bid 2", "queen hearts", "♠K", "pass"),
}


class _Create(msgspec.Struct, tag="create"):
    seats: int
    options: dict[str, Any]
    setup: dict[str, Any]


class _Act(msgspec.Struct, tag="act"):
    position: int
    action: dict[str, Any]


def wire(name: str) -> Target:
    """The options, setups and actions in a client's frames."""
    game = load_game(name)
    hosted, positions = HostedGame(game), _positions(game)

    def run(data: bytes) -> None:
        try:
            request = msgspec.convert(frames.unpack_from_client(data), _Create | _Act)
        except (frames.BadFrameError, msgspec.ValidationError):
            return
        if isinstance(request, _Create):
            sit_down(hosted, request.seats, request.options, request.setup, moves=4)
            return
        match, _ = positions[request.position % len(positions)]
        with contextlib.suppress(RefusalError):
            _, move = match.play(match.deciding[0], hosted.codec.read_action(request.action))
            hosted.codec.decode_move(hosted.codec.encode_move(move))

    options, setup = (msgspec.to_builtins(kind()) for kind in (game.options_type, game.setup_type))
    as_typed = {option: show_value(options[option]) for option in form_options(game.options_type)}
    seeds: list[Any] = [_Create(game.default_seats, given, setup) for given in (options, as_typed)]
    seeds += [
        _Act(at, msgspec.to_builtins(game.legal(match.state, match.deciding[0])[-1]))
        for at, (match, _) in enumerate(positions)
    ]
    hints = {key: set(field.choices) for key, field in form_options(game.options_type).items()}
    hints["do"] = {str(kind.__struct_config__.tag) for kind in game.action_types}
    return Target(run, list(map(msgspec.msgpack.encode, seeds)), "msgpack", hints)


def sit_down(hosted: HostedGame, seats: int, options: Any, setup: Any, moves: int) -> None:
    """Starts a game with a client's options and setup. Unless they are refused, it must play."""
    game = hosted.game
    try:
        game.setup_choices(setup)
        options = hosted.read_options(read_typed(game.options_type, options), seats)
        setup = hosted.read_setup(options, read_typed(game.setup_type, setup))
    except RefusalError:
        return
    game.shown_names(options, ["ana"] * seats)
    play_briefly(game, options, [setup] * seats, moves)


def typed(name: str) -> Target:
    """Typed and picked moves. The first byte chooses a position, and `@` makes a line a pick."""
    game = load_game(name)
    positions = _positions(game)

    def run(data: bytes) -> None:
        match, move = positions[sum(data[:1]) % len(positions)]
        seat, draft = match.deciding[0], None
        for line in data[1:].decode(errors="replace").split("\n")[:8]:
            entry: Picked | str = line
            if line.startswith("@"):
                picks = _picks(match, move, draft)
                entry = Picked(picks[sum(map(ord, line[1:2])) % len(picks)], line[2:])
            with contextlib.suppress(RefusalError):
                meaning = game.parse(match.stage(seat, ["ana"] * match.seats, draft), entry)
                if isinstance(meaning, Draft):
                    draft = meaning.value
                elif isinstance(meaning, Action):
                    msgspec.msgpack.encode(match.play(seat, meaning)[1])
                    return

    lines = (*_TYPED[name], "@a\n@b60\n@c")
    seeds = [bytes([at]) + line.encode() for at in range(0, len(positions), 5) for line in lines]
    return Target(run, seeds)


def _picks(match: Match, move: Move, draft: Any) -> list[str]:
    body = scene_after(match, move, match.deciding[0], draft).body
    return [widget.id for widget in walk(body) if widget.pick]


def _positions(game: AnyGame) -> list[tuple[Match, Move]]:
    options = {"cube": True} if game.name == "backgammon" else {}
    steps = [step for seed in range(4) for step in usual_play(game, 60, seed, **options)]
    return [(match, move) for match, move in steps if not match.over]
