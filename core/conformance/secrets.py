"""Checks that what a seat may not know changes no byte that it is sent.

Each compares the game with a twin that differs only in such things.
"""

from collections.abc import Callable, Iterator, Sequence

from msgspec import to_builtins
from msgspec.structs import replace

from cardd.core.chance import Chance, derive_key
from cardd.core.conformance.scenes import stage_of
from cardd.core.conformance.verdict import as_bytes, require
from cardd.core.game import Action
from cardd.core.match import Match, Move
from cardd.protocol.errors import RefusalError

_OTHER_STARTS = 20
_REFUSALS_COMPARED = 4


def check_start(match: Match, move: Move, start_anew: Callable[[], tuple[Match, Move]]) -> None:
    for _ in range(_OTHER_STARTS):
        twin, twin_move = start_anew()
        for seat in (None, *range(match.seats)):
            _compare_events(match, move, twin, twin_move, seat)


def check_move(
    match: Match, move: Move, after: Match, seen: Sequence[Action], chance: Chance
) -> bool:
    """Whether the game's `disguise` gave a twin that differs at all."""
    game, disguised = match.game, False
    assert move.seat is not None and move.action is not None
    for seat in dict.fromkeys((None, move.seat, chance.below(match.seats))):
        state = game.disguise(match.state, seat, chance)
        disguised |= state != match.state
        other_key = derive_key(match.key, chance.below(2))
        twin = replace(match, state=state, key=chance.choice((match.key, other_key)))
        if state != match.state:
            require(_shown(match, seat) == _shown(twin, seat), f"seat {seat} can see a secret")
        if seat == move.seat:
            for action in (chance.choice(seen) for _ in range(_REFUSALS_COMPARED)):
                require(
                    _refusal(match, move.seat, action) == _refusal(twin, move.seat, action),
                    f"the answer to {action!r} gives a secret away",
                )
        try:
            twin_after, twin_move = twin.play(move.seat, move.action)
        except RefusalError:
            continue  # In the twin, the mover does not hold that card.
        _compare_events(after, move, twin_after, twin_move, seat)
    return disguised


def check_no_secret_is_named(
    before: Match | None, after: Match, move: Move, chance: Chance
) -> None:
    """A move that turns a card has no twin that looks the same, so its events are searched.

    Text that stands in the state only where a disguise changes it is a secret, such as a card.
    """
    game = after.game
    for seat in (None, *range(after.seats)) if game.hidden_information else ():
        told = [item.event for item in move.told if item.reaches(seat) and not item.event.reveals]
        named = {text for _, text in _texts(to_builtins(told))}
        views = [
            game.view(match.state, seat)
            for match in (before, after)
            if match and (seat or 0) < match.seats
        ]
        named -= {text for _, text in _texts(to_builtins(views))}
        if named:
            real = set(_texts(to_builtins(after.state)))
            disguised = set(_texts(to_builtins(game.disguise(after.state, seat, chance))))
            hidden = {text for _, text in real} - {text for _, text in real & disguised}
            secret = named & hidden
            require(not secret, f"seat {seat} is told of {sorted(secret)}, which its view hides")


def _texts(value: object, path: tuple[object, ...] = ()) -> Iterator[tuple[object, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list | tuple):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(part, (*path, key))


def _shown(match: Match, seat: int | None) -> bytes:
    stage = stage_of(match, seat)
    return as_bytes((stage, match.game.scene(stage)))


def _refusal(match: Match, seat: int, action: Action) -> tuple[str, str] | None:
    try:
        match.play(seat, action)
    except RefusalError as refusal:
        return refusal.code, refusal.message
    return None


def _compare_events(
    match: Match, move: Move, twin: Match, twin_move: Move, seat: int | None
) -> None:
    """Where two moves leave a seat with the same view, it must have been told the same."""
    if match.game.view(match.state, seat) != match.game.view(twin.state, seat):
        return
    told, twin_told = (
        [item.event for item in one.told if item.reaches(seat) and not item.event.reveals]
        for one in (move, twin_move)
    )
    require(
        told == twin_told,
        f"seat {seat} is told {told} in one game and {twin_told} in another that looks the same",
    )
