"""Replays poker hands from a PHH file."""

from collections.abc import Iterator
from pathlib import Path

from cardd.core.games.poker.formats import phh_reader
from cardd.server.files import failure
from cardd.server.tools.replay.report import Replayed


def replay_phh(path: Path, text: str, review: bool = False) -> Iterator[Replayed]:
    if review:
        raise failure(path, "hold'em hands cannot be reviewed")
    for section in phh_reader.sections(text):
        place = str(path) if section.name is None else f"{path}, hand {section.name[:40]}"
        try:
            record = phh_reader.read_hand(section)
            if record is None:
                continue
            stacks = phh_reader.replay(record)
        except phh_reader.HistoryError as error:
            raise failure(place, str(error)) from None
        on_file = record.finishing_stacks
        differs = stacks is not None and on_file is not None and stacks != on_file
        fields = {
            "file": str(path),
            "hand": section.name,
            "players": record.players,
            "finishing_stacks": stacks,
            "recorded_stacks": on_file,
            "differs": differs,
        }
        yield Replayed(fields, [f"{place}: {_tell_stacks(record, stacks)}"], differs)


def _tell_stacks(record: phh_reader.HandRecord, stacks: list[int] | None) -> str:
    if stacks is None:
        return "legal so far, but the record stops before the winners are known"
    parts = []
    for position, stack in enumerate(stacks):
        name = record.players[position] if record.players else f"p{position + 1}"
        change = stack - record.starting_stacks[position]
        notes = [f"{change:+,}"] if change else []
        if record.finishing_stacks and record.finishing_stacks[position] != stack:
            notes.append(f"recorded as {record.finishing_stacks[position]:,}")
        parts.append(f"{name} {stack:,}" + (f" ({', '.join(notes)})" if notes else ""))
    return "; ".join(parts)
