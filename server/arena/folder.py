"""A contest's folder: its terms, a line for each finished stint, the bots' logs and reports."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from cardd.server.arena.contest import Contest
from cardd.server.arena.results import ArenaError, StintResult
from cardd.server.files import server_folder

MAX_LOG = 1024 * 1024

_decode_stint = msgspec.json.Decoder(StintResult).decode
_DIFFERENCES = {
    "game": "the game",
    "entrants": "the bots, or their files",
    "seats": "--seats",
    "deals": "--games",
    "stint": "--stint",
    "options": "the game's options",
    "material": "the game's files",
    "limits": "the limits on time or moves",
    "seed": "--seed",
    "rules_version": "the version of the rules",
    "version": "the version of cardd",
}


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.summary, self.report = path / "results.json", path / "report.html"
        self._contest, self._stints = path / "contest.json", path / "games.jsonl"

    def contest(self) -> Contest | None:
        try:
            return msgspec.json.decode(self._contest.read_bytes(), type=Contest)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise ArenaError(f"{self._contest} is damaged: {error}.") from None

    def begin(self, contest: Contest, any_seed: bool) -> Contest:
        """The contest to play: the folder's own if it has one, which must then be the same."""
        stored = self.contest()
        if stored is None:
            if any(file.exists() for file in (self._stints, self.summary, self.report)):
                raise ArenaError(f"{self.path} holds results, but no contest.json to go with them.")
            self.write(self._contest, msgspec.json.format(msgspec.json.encode(contest)) + b"\n")
            return contest
        asked = replace(contest, seed=stored.seed) if any_seed else contest
        for name, words in _DIFFERENCES.items():
            if _canonical(getattr(asked, name)) != _canonical(getattr(stored, name)):
                raise ArenaError(
                    f"{self.path} holds another contest, which differs in {words}. "
                    "Give another --out."
                )
        return stored

    def stints(self, contest: Contest, mend: bool = False) -> Iterator[StintResult]:
        """Those that were finished. A torn last line is left out, and with `mend` cut off."""
        if not self._stints.exists():
            return
        with self._stints.open("r+b" if mend else "rb") as file:
            for index, line in enumerate(file):
                if result := _read_stint(contest, index, line):
                    yield result
                elif file.peek(1):  # type: ignore[attr-defined]
                    raise ArenaError(f"{self._stints} is damaged in line {index + 1}.")
                elif mend:
                    file.truncate(file.tell() - len(line))

    def add(self, contest: Contest, result: StintResult) -> None:
        for entrant, text in result.outputs.items():
            self._add_output(self.log(contest, entrant), text.encode())
        with self._stints.open("ab") as file:
            file.write(msgspec.json.encode(replace(result, outputs={})) + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def log(self, contest: Contest, entrant: int) -> Path:
        name = re.sub(r"[^\w-]", "_", contest.entrants[entrant].name)
        return self.path / f"{entrant + 1}-{name}.log"

    def write(self, path: Path, data: bytes) -> None:
        """Whole or not at all."""
        unfinished = path.with_name(f".{path.name}.new")
        with unfinished.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)

    def _add_output(self, path: Path, data: bytes) -> None:
        with path.open("ab") as file:
            room = MAX_LOG - file.tell()
            if room > 0:
                file.write(data[:room] + b"\n--- the log is full\n" * (len(data) >= room))


def _canonical(value: object) -> object:
    return msgspec.json.decode(msgspec.json.encode(value))


def _read_stint(contest: Contest, index: int, line: bytes) -> StintResult | None:
    try:
        result = _decode_stint(line)
    except (msgspec.DecodeError, UnicodeError):
        return None
    if not line.endswith(b"\n") or result.index != index or index >= contest.stints:
        return None
    stint = contest.stint_at(index)
    lineup = list(contest.lineups[stint.lineup])
    seated = [sorted(each.entrant for each in game.showings) for game in result.games]
    return result if seated == [lineup] * len(stint.deals) else None


@contextmanager
def claim(out: Path | None, contest: Contest, any_seed: bool) -> Iterator[Folder]:
    """`out`, or else the usual place: an unfinished folder of this very contest, or a new one."""
    for path in [out] if out else _usual_paths(contest, any_seed):
        path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        try:
            yield Folder(path)
        finally:
            lock.release()
        return
    raise ArenaError(f"A contest is being played in {out} already.")


def _usual_paths(contest: Contest, any_seed: bool) -> Iterator[Path]:
    identity = msgspec.json.encode([any_seed, replace(contest, seed=0) if any_seed else contest])
    stem = f"{contest.game}-{hashlib.sha256(identity).hexdigest()[:8]}"
    for number in count(1):
        path = server_folder().with_name("arena") / f"{stem}-{number}"
        if not Folder(path).summary.exists():
            yield path
