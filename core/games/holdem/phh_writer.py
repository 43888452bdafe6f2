"""Writes a game's finished hands in the PHH format, from the events that the reader may know."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from cardd.core.game import Event, RefusalError
from cardd.core.games.holdem import events
from cardd.core.games.holdem.options import Options
from cardd.core.games.holdem.phh_actions import Transcript
from cardd.protocol.text import clean


def write_phhs(names: Sequence[str], options: Options, told: Sequence[Event]) -> str:
    hands = [_write_hand(names, start, rest) for start, rest in _finished_hands(told)]
    if not hands:
        raise RefusalError("No hand has been played to its end yet.")
    return "\n".join(hands)


def _finished_hands(told: Sequence[Event]) -> Iterator[tuple[events.HandStarted, Sequence[Event]]]:
    start, first = None, 0
    for index, event in enumerate(told):
        if isinstance(event, events.HandStarted):
            start, first = event, index + 1
        elif start and isinstance(event, events.Won) and event.pot == event.pots - 1:
            yield start, told[first : index + 1]


def _write_hand(names: Sequence[str], start: events.HandStarted, rest: Sequence[Event]) -> str:
    paid, won = dict.fromkeys(start.seats, 0), dict.fromkeys(start.seats, 0)
    for event in rest:
        match event:
            case events.Posted() | events.Called() | events.Raised():
                paid[event.seat] += event.amount
            case events.Returned():
                paid[event.seat] -= event.amount
            case events.Won():
                for seat, share in zip(event.seats, event.shares, strict=True):
                    won[seat] += share
    kept = [stack - paid[seat] for seat, stack in zip(start.seats, start.stacks, strict=True)]
    finishing = [stack + won[seat] for seat, stack in zip(start.seats, kept, strict=True)]
    players = [clean(names[seat]) for seat in start.seats]

    transcript = _transcribe(start, rest, kept)
    if transcript is None:
        return (
            f"# Hand {start.number} is left out: players left it in a way that PHH cannot hold.\n"
            f"# It left {_toml(players)} with {finishing}.\n"
        )
    way = -1 if len(players) == 2 else 1  # The format reverses the forced bets of two players.
    fields = {
        "variant": "NT",
        "ante_trimming_status": not start.big_blind_ante,
        "antes": transcript.antes[::way],
        "blinds_or_straddles": transcript.blinds[::way],
        "min_bet": start.blinds[1],
        "starting_stacks": start.stacks,
        "actions": transcript.actions,
        "hand": start.number,
        "seats": [seat + 1 for seat in start.seats],
        "players": players,
        "finishing_stacks": finishing,
    }
    lines = [f"[{start.number}]", *(f"{key} = {_toml(value)}" for key, value in fields.items())]
    if transcript.trimmed:
        lines.insert(1, "# A player left. Bets are written without the part that went back.")
    return "\n".join(lines) + "\n"


def _transcribe(
    start: events.HandStarted, rest: Sequence[Event], kept: list[int]
) -> Transcript | None:
    """The most faithful transcript that takes the same chips from each player."""
    for trimmed in (False, True):
        with suppress(RefusalError):
            transcript = Transcript(start, rest, kept, trimmed)
            if transcript.hand.stacks == kept:
                return transcript
    return None


def _toml(value: object) -> str:
    """For numbers, lists and clean text, JSON is TOML."""
    return json.dumps(value, ensure_ascii=False)
