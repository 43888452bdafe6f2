"""Checks on the state machine: what applies, what is refused, and what can be stored."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from cardd.core.chance import Chance
from cardd.core.codec import Codec
from cardd.core.conformance.verdict import ConformanceError, as_bytes, require
from cardd.core.game import Action, Range
from cardd.core.match import AnyGame, Match, Move
from cardd.core.options import form_options
from cardd.protocol.errors import RefusalError

_ACTIONS_TRIED = 12


def check_declarations(game: AnyGame) -> None:
    require(
        1 <= game.min_seats <= game.default_seats <= game.max_seats,
        "the seat counts must run 1 ≤ min_seats ≤ default_seats ≤ max_seats",
    )
    for record_type in (game.options_type, game.setup_type):
        for name, option in form_options(record_type).items():
            require(option.help, f"the option {name} has no description")


def must_play(match: Match, seat: int, action: Action, whose: str) -> tuple[Match, Move]:
    try:
        return match.play(seat, action)
    except RefusalError as refusal:
        raise ConformanceError(f"{whose} {action!r} was refused: {refusal}") from None


def check_decision(
    codec: Codec, match: Match, seat: int, seen: Sequence[Action], chance: Chance
) -> None:
    """`seen` are actions that were legal at some time: a supply of plausible wrong ones."""
    sight, stored = match.sight(seat), as_bytes(match.state)
    legal = sight.legal
    require(legal, f"seat {seat} is deciding, yet nothing is legal")
    require(len(set(map(as_bytes, legal))) == len(legal), "a legal action is listed twice")
    for action in chance.sample(legal, min(_ACTIONS_TRIED, len(legal))):
        sent_back = codec.read_action(msgspec.msgpack.decode(as_bytes(action)))
        must_play(match, seat, sent_back, "the legal action")
    must_play(match, seat, match.game.default_action(sight, chance), "the default action")

    others = [chance.choice(seen) for _ in range(_ACTIONS_TRIED)]
    for amounts in sight.ranges:
        within = chance.between(amounts.min, min(amounts.max, amounts.min + 1_000_000))
        for action in _with_amounts(legal, amounts, within):
            must_play(match, seat, action, "the in-range action")
        others += _with_amounts(legal, amounts, amounts.min - 1, amounts.max + 1)
    for action in others:
        if action not in legal and not any(_in_range(action, one) for one in sight.ranges):
            _check_refused(match, seat, action, legal)
    require(as_bytes(match.state) == stored, "a method changed the state that it was given")


def _with_amounts(legal: Sequence[Action], amounts: Range, *values: int) -> Iterator[Action]:
    listed = [action for action in legal if _in_range(action, amounts)]
    ends = {getattr(action, amounts.field) for action in listed}
    require(ends >= {amounts.min, amounts.max}, f"the ends of {amounts} are not both in `legal`")
    return (replace(listed[0], **{amounts.field: value}) for value in values)


def _in_range(action: Action, amounts: Range) -> bool:
    same_kind = action.__struct_config__.tag == amounts.do
    return same_kind and amounts.min <= getattr(action, amounts.field) <= amounts.max


def _check_refused(match: Match, seat: int, action: Action, legal: Sequence[Action]) -> None:
    try:
        after, _ = match.play(seat, action)
    except RefusalError as refusal:
        require(refusal.message and refusal.code, f"{action!r} was refused with no reason")
        return
    # Another spelling of a legal action, such as the same steps in another order, is no fault.
    require(
        any(match.play(seat, listed)[0].state == after.state for listed in legal),
        f"{action!r} is not in `legal`, yet it was accepted",
    )


def check_records(codec: Codec, before: Match | None, after: Match, move: Move) -> None:
    game = after.game
    for told in move.told:
        require(type(told.event) in game.event_types, f"{told.event!r} is not in `event_types`")
    try:
        codec.decode_move(codec.encode_move(move))
        restored = codec.decode_match(codec.encode_match(after), after.key)
        msgspec.msgpack.decode(as_bytes(game.view(after.state, 0)), type=game.view_type)
    except (TypeError, msgspec.MsgspecError) as error:
        raise ConformanceError(f"a state, view or event does not fit its type: {error}") from None
    require(restored.state == after.state, "the state comes back from the store as another")
    for seat in (None, *range(before.seats)) if before else ():
        assert before
        require(
            any(told.reaches(seat) for told in move.told)
            or game.view(before.state, seat) == game.view(after.state, seat),
            f"{move.action!r} changed the view of seat {seat}, which was told no event",
        )


def check_result(match: Match) -> None:
    ranks, scores = match.game.result(match.state)
    require(len(ranks) == len(scores) == match.seats, "the result must cover each seat once")
    require(min(ranks) == 1 and max(ranks) <= match.seats, f"the ranks {ranks} must count from 1")


def check_replay(
    codec: Codec, start: tuple[Match, Move], moves: Sequence[Move], end: Match
) -> None:
    """The replay also goes through the store at each move, as a server that keeps restarting."""
    match, move = start
    for number, original in enumerate(moves):
        if original.seat is not None and isinstance(original.action, Action):
            match = codec.decode_match(codec.encode_match(match), match.key)
            match, move = must_play(match, original.seat, original.action, "in a replay,")
        require(
            as_bytes(move) == as_bytes(original), f"a replay gave other events at move {number}"
        )
    require(match.state == end.state, "a replay ended in another state")
