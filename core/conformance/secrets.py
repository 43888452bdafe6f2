"""Checks that what a seat may not know changes no byte that it is sent.

Each compares the game with a twin that differs only in such things.
"""

from collections.abc import Callable, Sequence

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
    assert move.seat is not None and move.deed is not None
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
            twin_after, twin_move = twin.play(move.seat, move.deed)
        except RefusalError:
            continue  # In the twin, the mover does not hold that card.
        _compare_events(after, move, twin_after, twin_move, seat)
    return disguised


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
