"""Replays poker hands from a PHH file."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from math import isclose, isinf
from pathlib import Path

from cardd.core.games.poker.formats import phh_reader
from cardd.server.files import failure
from cardd.server.tools.replay.report import Replayed

_VARIANT = re.compile(r"(?im)^[ \t]*variant[ \t]*=")
_SITE_HISTORY = re.compile(
    r"(?im)^(PokerStars .{0,30}#|Full Tilt Poker |Poker Hand #|Winamax Poker "
    r"|\*+ .{0,20}Hand History|\*+ (HOLE CARDS|POCKET CARDS|PRE-FLOP|Dealing down cards) \*)"
)


def has_poker(text: str) -> bool:
    """Whether the text holds PHH hands, or a poker site's own history."""
    return bool(_VARIANT.search(text) or _SITE_HISTORY.search(text))


def replay_phh(path: Path, parts: Iterator[str], review: bool = False) -> Iterator[Replayed]:
    if review:
        raise failure(path, "poker hands cannot be reviewed")
    start = next(parts, "")
    if not _VARIANT.search(start) and _SITE_HISTORY.search(start):
        raise failure(
            path,
            "it is a poker site's own hand history. PokerKit converts those to PHH, which can be "
            "replayed: see its HandHistory.from_pokerstars and the like",
        )
    for section in phh_reader.sections(chain([start], parts)):
        place = str(path) if section.name is None else f"{path}, hand {section.name[:40]}"
        try:
            record = phh_reader.read_hand(section)
            if record is None:
                continue
            chips = phh_reader.replay(record)
        except phh_reader.HistoryError as error:
            raise failure(place, str(error)) from None
        stacks = record.stacks(chips) if chips else None
        before, on_file = record.starting_stacks, record.finishing_stacks
        changes = [record.amount(a - b) for a, b in zip(chips or (), before, strict=False)] or None
        differs = bool(stacks and on_file and any(map(_differ, stacks, on_file)))
        fields = {
            "file": str(path),
            "hand": section.name,
            "players": record.players,
            "finishing_stacks": stacks,
            "changes": changes,
            "recorded_stacks": [None if isinf(stack) else stack for stack in on_file or ()] or None,
            "differs": differs,
        }
        words = "legal so far, but the record stops before the winners are known"
        if stacks and changes:
            words = _tell_stacks(record, stacks, changes)
        yield Replayed(fields, [f"{place}: {words}"], differs)


def _differ(stack: float | None, recorded: float) -> bool:
    return stack is not None and not isclose(stack, recorded, rel_tol=1e-15, abs_tol=1e-9)


def _tell_stacks(
    record: phh_reader.HandRecord, stacks: Sequence[float | None], changes: Sequence[float]
) -> str:
    parts, style = [], f",.{record.decimals}f"
    for position, (stack, change) in enumerate(zip(stacks, changes, strict=True)):
        name = record.players[position] if record.players else f"p{position + 1}"
        notes = [f"{change:+{style}}"] if change else []
        if record.finishing_stacks and _differ(stack, record.finishing_stacks[position]):
            notes.append(f"recorded as {record.finishing_stacks[position]:,}")
        chips = "unknown" if stack is None else f"{stack:{style}}"
        parts.append(f"{name} {chips}" + (f" ({', '.join(notes)})" if notes else ""))
    return "; ".join(parts)
