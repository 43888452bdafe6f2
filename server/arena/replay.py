"""`cardd arena replay`: lists a contest's games, and replays one to show or export it."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import trio
from msgspec.structs import replace

from cardd.core.game import RoomRequest
from cardd.protocol.errors import RefusalError
from cardd.protocol.text import quote, same_name
from cardd.server.arena.contest import Contest, ContestGame
from cardd.server.arena.results import ArenaError, Folder, GameResult
from cardd.server.files import solo_folder
from cardd.server.history import exports
from cardd.server.store import Lease, open_store
from cardd.server.table import Table

_Moves = list[tuple[int, dict[str, Any] | RoomRequest]]


def listing(folder: Folder) -> Iterator[str]:
    """A line for each game, in the order of their numbers, with the bots by seat."""
    contest, lines = _contest_in(folder), dict[int, str]()
    for result in folder.stints(contest):
        stint = contest.stint_at(result.index)
        for deal, game in zip(stint.deals, result.games, strict=True):
            number = contest.number(stint, deal)
            lines[number] = f"{number}\t{_describe(contest, game)}"
        if (result.index + 1) % contest.games_of_a_deal == 0:
            yield from map(lines.pop, sorted(lines))
    yield from map(lines.pop, sorted(lines))


def _describe(contest: Contest, game: GameResult) -> str:
    seats = []
    for each in game.seats:
        note = f" ({each.fault.kind})" if each.fault else " (forfeit)" * each.forfeited
        seats.append(f"{contest.entrants[each.entrant].name} {round(each.score, 3) + 0:g}{note}")
    return "\t".join(seats)


def _contest_in(folder: Folder) -> Contest:
    if contest := folder.contest():
        return contest
    raise ArenaError(f"{folder.path} holds no contest.")


class StoredGame:
    """One game of a contest, played again from its moves into the form that a server stores."""

    def __init__(self, folder: Folder, number: int) -> None:
        contest = _contest_in(folder)
        self._hosted = hosted = contest.hosted()
        if hosted.game.version != contest.rules_version:
            raise ArenaError("The contest was played under another version of the rules.")
        if not 1 <= number <= contest.games:
            raise ArenaError(f"The contest has games 1 to {contest.games}, and no game {number}.")
        index, deal = contest.locate(number)
        result = next(islice(folder.stints(contest), index, None), None)
        if result is None:
            raise ArenaError(f"Game {number} has not been played yet.")
        stint = contest.stint_at(index)
        options = hosted.read_options(contest.options, contest.seats)
        game = ContestGame(contest, hosted, options, stint, deal, contest.names(stint))
        played = result.games[stint.deals.index(deal)]
        self.faults = [
            f"{name} forfeited. {each.fault.reason if each.fault else ''}".rstrip()
            for name, each in zip(game.names, played.seats, strict=True)
            if each.forfeited
        ]
        try:
            for seat, move in msgspec.json.decode(played.moves, type=_Moves):
                game.play(seat, move if isinstance(move, str) else hosted.codec.read_action(move))
        except (msgspec.DecodeError, RefusalError) as error:
            raise ArenaError(f"The moves of game {number} are damaged: {error}") from None
        self._moves = [hosted.codec.encode_move(move) for move in game.moves]
        self._table = replace(game.table, verifiable=True)

    def export(self, format: str) -> str:
        """The game as a file of that format, with nothing hidden."""
        return "".join(exports.export(self._hosted, self._table, self._moves, None, format))

    def view(self, name: str | None, plain: bool) -> int:
        """Runs the viewer on a store of its own, in that bot's seat, and gives its exit status."""
        seat = self._seat_of(name)
        # A house bot's seat is nobody's, so a player takes its place.
        viewer = replace(self._table.sitter(seat), house=False, level=None)
        table = self._table.with_seat(seat, viewer)
        command = [sys.executable, "-P", "-m", "cardd.client.viewer", table.code]
        command += [f"--name={viewer.name}", *["--plain"] * plain]
        with tempfile.TemporaryDirectory(prefix="cardd-replay-") as scratch:
            variables = {k: v for k, v in os.environ.items() if not k.startswith("CARDD_")}
            data = Path(scratch, *solo_folder().parts[-2:])
            data.mkdir(parents=True)
            trio.run(self._store, data, table)
            with subprocess.Popen(command, env=variables | {"XDG_DATA_HOME": scratch}) as process:
                # Ctrl-C is the viewer's, which must put the terminal right.
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                signal.signal(signal.SIGTERM, lambda *_: process.terminate())
                return process.wait()

    def _seat_of(self, name: str | None) -> int:
        sitters = self._table.sitters
        if name is None:
            return next((seat for seat, sitter in enumerate(sitters) if not sitter.house), 0)
        for seat, sitter in enumerate(sitters):
            if same_name(sitter.name, name):
                return seat
        names = ", ".join(sitter.name for sitter in sitters)
        raise ArenaError(f"{quote(name)} did not play in that game; {names} did.")

    async def _store(self, data: Path, table: Table) -> None:
        async with open_store(data) as store:
            await store.add_table(table, None, self._hosted.material)
            await store.save(Lease(table.code), moves=list(enumerate(self._moves)))
