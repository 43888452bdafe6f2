"""A contest's results, the rule that retires a bot, and the folder in which results are stored."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout
from msgspec import Raw, Struct
from msgspec.structs import replace

from cardd.server.arena.contest import Contest
from cardd.server.files import private_draft, server_folder

FaultKind = Literal["crash", "illegal", "timeout", "no_start"]

MAX_LOG = 1024 * 1024
FAULTS_IN_A_ROW = 10
# Fewer of the faults that keep everyone waiting.
WAITS_IN_A_ROW = 3


class ArenaError(Exception):
    """The contest cannot go on, for the reason in this sentence."""


class Fault(Struct, frozen=True):
    """An outside bot's failure in one game. `output` is the end of what it had printed."""

    kind: FaultKind
    reason: str
    output: str = ""


class FaultError(Exception):
    """An outside bot has lost its part in this game."""

    def __init__(self, kind: FaultKind, reason: str) -> None:
        super().__init__(reason)
        self.kind: FaultKind = kind


class SeatResult(Struct, array_like=True):
    """One seat's part in a game. Its `moves` and times count only decisions with a choice."""

    entrant: int
    score: float = 0
    moves: int = 0
    seconds: float = 0
    slowest: float = 0
    asked: bool = False
    forfeited: bool = False
    fault: Fault | None = None


class GameResult(Struct, array_like=True):
    """A finished game. `moves` is JSON: for each, a seat and an action or a request."""

    seats: list[SeatResult]
    cut_short: bool
    moves: Raw


class StintResult(Struct):
    """A finished stint. `outputs` holds what each entrant printed, on its way to the logs."""

    index: int
    games: list[GameResult]
    outputs: dict[int, str] = {}


class Retirements:
    """Retires bots for faults in a row. A game in which a bot had nothing to do breaks no row."""

    def __init__(self, retired: frozenset[int] = frozenset()) -> None:
        self.retired = retired
        self._faults: Counter[int] = Counter()
        self._waits: Counter[int] = Counter()

    def note(self, game: GameResult) -> None:
        faults = {each.entrant: each.fault for each in game.seats if each.fault}
        for entrant in {each.entrant for each in game.seats if each.asked} - set(faults):
            self._faults[entrant] = self._waits[entrant] = 0
        for entrant, fault in faults.items():
            self._faults[entrant] += 1
            self._waits[entrant] += fault.kind in ("timeout", "no_start")
            if self._faults[entrant] >= FAULTS_IN_A_ROW or self._waits[entrant] >= WAITS_IN_A_ROW:
                self.retired |= {entrant}


_decode_stint = msgspec.json.Decoder(StintResult).decode
_DIFFERENCES = {
    "game": "the game",
    "entrants": "the bots, their files or their setups",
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
    """A contest's folder: its terms, a line for each finished stint, the logs and the reports."""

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

    def stints(self, contest: Contest, repair: bool = False) -> Iterator[StintResult]:
        """The finished stints. A torn last line is left out, and with `repair` cut off."""
        if not self._stints.exists():
            return
        with self._stints.open("r+b" if repair else "rb") as file:
            for index, line in enumerate(file):
                if result := _read_stint(contest, index, line):
                    yield result
                elif file.peek(1):  # type: ignore[attr-defined]
                    raise ArenaError(f"{self._stints} is damaged in line {index + 1}.")
                elif repair:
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
        """Writes a file whole or not at all."""
        with private_draft(path, overwrite=True) as draft:
            draft.write_bytes(data)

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
    seated = [sorted(each.entrant for each in game.seats) for game in result.games]
    return result if seated == [lineup] * len(stint.deals) else None


@contextmanager
def claim(out: Path | None, contest: Contest, any_seed: bool) -> Iterator[Folder]:
    """Locks `out`, or else by default an unfinished folder of this very contest, or a new one."""
    for path in [out] if out else _default_paths(contest, any_seed):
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


def _default_paths(contest: Contest, any_seed: bool) -> Iterator[Path]:
    identity = msgspec.json.encode([any_seed, replace(contest, seed=0) if any_seed else contest])
    stem = f"{contest.game}-{hashlib.sha256(identity).hexdigest()[:8]}"
    for number in count(1):
        path = server_folder().with_name("arena") / f"{stem}-{number}"
        if not Folder(path).summary.exists():
            yield path
