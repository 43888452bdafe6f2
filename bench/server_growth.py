"""Whether costs stay flat with more tables, a longer game and a fuller store.

Each part runs a small and a large case on two servers that take turns, and gives medians.
--wrapper goes around the large one.

- tables: 200 and 2,000 tables of five play hold'em. Both make 1,000 moves a second in all, so that
  a commit is shared alike. A room's memory, with its five connections, is what the server has
  gained since it had one table.
- hands: the last tenth of a 10,000-hand game of heads-up hold'em, beside the first tenth of a new
  one. Memory is the long game's server's, after its first tenth and at its end.
- store: 100,000 finished games among 10,000 players, beside an empty store. Times are by the clock,
  from sending to the answer, for a player who was in every tenth game.

Flat means within 1.2×, and quick within 50 ms.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

import click
import rich
from msgspec import Struct, msgpack
from rich.table import Table

from bench._compare import duration
from bench._load import clients, past_games, servers
from bench._load.cost import cost_of, verdict
from bench._load.loop import Load, LoadError, Loop

FLAT, QUICK = 1.2, 0.05
PARTS = "tables", "hands", "store"
HEADS_UP = clients.HOLDEM | {"seats": 2}
_LONGEST_SPELL = 600
_ASKED_A_TURN = 5


class _View(Struct):
    hand_number: int


def warmed_up(stack: ExitStack, loop: Loop, wrapper: str = "") -> servers.Servers:
    server, load = stack.enter_context(servers.cardd(wrapper)), Load(loop)
    load.add_tables(1, clients.seating(clients.HOLDEM, server.addresses))
    load.play(_LONGEST_SPELL, lambda: load.moves >= 300)
    return server


def in_turns(sides: Sequence[Callable[[], float]], turns: int) -> list[float]:
    rounds = [[side() for side in sides] for _ in range(turns)]
    return [median(side) for side in zip(*rounds, strict=True)]


def add_flat(table: Table, name: str, pair: Sequence[float], show: Callable[[float], str]) -> None:
    ratio = pair[1] / pair[0] if pair[0] > 0 else float("inf")
    table.add_row(name, *map(show, pair), verdict(f"{ratio:.2f}×, flat:", ratio <= FLAT))


def more_tables(tables: int, rate: int, seconds: float, turns: int, wrapper: str) -> Table:
    sizes = tables // 10, tables
    with ExitStack() as stack, Loop() as loop:
        pair = warmed_up(stack, loop), warmed_up(stack, loop, wrapper)
        bare = [servers.megabytes(server.with_children()) for server in pair]

        def seated(server: servers.Servers, size: int) -> Callable[[], float]:
            load = Load(loop)
            load.add_tables(size, clients.seating(clients.HOLDEM, server.addresses))
            # Five moves a table deal the first hand.
            load.play(_LONGEST_SPELL, lambda: load.moves >= 10 * size)
            play = partial(load.play_on_schedule, seconds, rate)
            return lambda: cost_of(play, server, load).server

        costs = in_turns(list(map(seated, pair, sizes)), turns)
        rooms = [
            (servers.megabytes(server.with_children()) - before) / size
            for server, before, size in zip(pair, bare, sizes, strict=True)
        ]
    table = Table("", *(f"{size:,} tables" for size in sizes), "")
    add_flat(table, "CPU a move", costs, duration)
    add_flat(table, "memory a room", rooms, lambda megabytes: f"{megabytes * 1e3:.0f} kB")
    return table


class Game:
    def __init__(self, server: servers.Servers, loop: Loop) -> None:
        self.server, self._load = server, Load(loop)
        self._load.add_tables(1, clients.seating(HEADS_UP, server.addresses))

    def hand(self) -> int:
        """0 until the first player has heard that the game began."""
        message = self._load.tables[0].players[0].latest["update"]
        view = msgpack.decode(message.view, type=_View | None)
        return view.hand_number if view else 0

    def play(self, hands: int) -> float:
        """The CPU seconds for a move."""
        goal = self.hand() + hands
        play = partial(self._load.play, _LONGEST_SPELL, lambda: self.hand() >= goal)
        cost = cost_of(play, self.server, self._load)
        if self.hand() < goal:
            raise LoadError(f"{hands:,} hands took more than {_LONGEST_SPELL} s.")
        return cost.server


def longer_game(hands: int, turns: int, wrapper: str) -> Table:
    tenth = hands // 10
    with ExitStack() as stack, Loop() as loop:
        long, sizes = Game(warmed_up(stack, loop, wrapper), loop), []
        for _ in range(9):
            long.play(tenth)
            sizes.append(servers.megabytes(long.server.with_children()))
        new = Game(warmed_up(stack, loop), loop)
        costs = in_turns(
            [partial(game.play, max(tenth // turns, 1)) for game in (new, long)], turns
        )
        sizes.append(servers.megabytes(long.server.with_children()))
    table = Table(f"{hands:,} hands", "first tenth", "last tenth", "")
    add_flat(table, "CPU a move", costs, duration)
    add_flat(table, "memory", (sizes[0], sizes[-1]), lambda megabytes: f"{megabytes:.1f} MB")
    return table


def time_a_visit(data: Path, times: dict[str, list[float]], wrapper: str) -> None:
    def timed(name: str, ask: Callable[[], object]) -> None:
        start = time.perf_counter()
        ask()
        times[name].append(time.perf_counter() - start)

    with ExitStack() as stack, Loop() as loop:
        start = time.perf_counter()
        server = stack.enter_context(servers.cardd(wrapper, data=data))
        times["start"].append(time.perf_counter() - start)

        regular = clients.Client(loop, server.addresses[0], **past_games.REGULAR, scenes=True)
        timed("hello", partial(regular.wait_for, "welcome"))
        regular.wait_for("scene")
        for _ in range(_ASKED_A_TURN):
            timed("list", partial(regular.ask, "rooms", "list"))
            timed("lobby scene", partial(regular.ask, "scene", "open", page="lobby"))
            timed("history", partial(regular.ask, "history", "history"))
            timed("leaderboard", partial(regular.ask, "leaderboard", "leaderboard", game="noughts"))


def fuller_store(games: int, turns: int, wrapper: str) -> Table:
    empty, full = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    with servers.scratch_folder() as empty_data, servers.scratch_folder() as full_data:
        past_games.fill(empty_data, 0)
        past_games.fill(full_data, games)
        for _ in range(turns):
            time_a_visit(empty_data, empty, "")
            time_a_visit(full_data, full, wrapper)
    table = Table("", "empty store", f"{games:,} games", "")
    add_flat(table, "start", (median(empty.pop("start")), median(full["start"])), duration)
    for name in empty:
        pair = median(empty[name]), median(full[name])
        table.add_row(name, *map(duration, pair), verdict("quick:", pair[1] <= QUICK))
    return table


@click.command(help=__doc__)
@click.option("--only", multiple=True, type=click.Choice(PARTS), default=PARTS, help="Repeatable.")
@click.option("--tables", type=click.IntRange(10, 3000), default=2000, show_default=True)
@click.option("--rate", type=click.IntRange(1, 20_000), default=1000, help="Moves a second.")
@click.option("--seconds", type=click.FloatRange(0.1, 10), default=2, help="Of the tables' turns.")
@click.option("--hands", type=click.IntRange(10, 100_000), default=10_000, show_default=True)
@click.option("--games", type=click.IntRange(0, 400_000), default=100_000, show_default=True)
@click.option("--turns", type=click.IntRange(1, 100), default=5, show_default=True)
@servers.wrapper_flag
def main(
    only: Sequence[str],
    tables: int,
    rate: int,
    seconds: float,
    hands: int,
    games: int,
    turns: int,
    wrapper: str,
) -> None:
    if "tables" in only:
        rich.print(more_tables(tables, rate, seconds, turns, wrapper))
    if "hands" in only:
        rich.print(longer_game(hands, turns, wrapper))
    if "store" in only:
        rich.print(fuller_store(games, turns, wrapper))


def run() -> None:
    main([], standalone_mode=False)


if __name__ == "__main__":
    main()
