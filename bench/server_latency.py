"""How soon moves are answered, and in how much memory, for a crowd of people or of bots.

Five players sit at each hold'em table, and each table owes one random legal move a second, at times
that are spread evenly and do not wait for the server. People are sent scenes as deltas: by TCP, or
for `phones` on a WebSocket. Where a move takes two picks, both are timed. Meanwhile `hard` house
bots play each other without pause at pikcards (Python) and at backgammon (C), and the first table
has 500 spectators, half of them with scenes.

A move is timed from its sending to its `ok`. A table sends one at a time, so a slow server is also
timed from when the move was due, and must make 99% of the moves. The generator's lag is how late it
noticed that a move was due: it reads answers about as late. Memory is the server's resident memory
and its children's unshared memory, at its highest among samples a second apart.
"""

import gc
import time
from collections.abc import Sequence
from typing import NamedTuple

import click
import rich
from rich.table import Table

from bench._load import clients, servers
from bench._load.cost import verdict
from bench._load.loop import Address, Load, LoadError, Loop

TARGET_SECONDS = 0.05
CROWDS = {"people": clients.DeltaClient, "phones": clients.PageClient, "bots": clients.Player}
TARGET_MEGABYTES = {("people", 1000): 400, ("bots", 2000): 500, ("bots", 400): 150}
"""By the kind of crowd and its number of tables."""
BOT_GAMES = "pikcards", "backgammon"
_SPECTATORS_A_WAVE = 50


class Spectator(clients.Client):
    updates = 0

    def on_message(self, message: clients.Message) -> None:
        self.updates += message.type in ("update", "scene")


class BotGameSpectator(Spectator):
    """Watches two bots, game after game. They do not pause for a client without scenes."""

    def __init__(self, loop: Loop, address: Address, game: str) -> None:
        super().__init__(loop, address)
        self._table = {"game": game, "seats": 2, "bots": ["hard", "hard"], "watch": True}
        self._finished: str | None = None
        self.ask("joined", "create", **self._table)

    def on_message(self, message: clients.Message) -> None:
        super().on_message(message)
        if message.status == "over" and message.room != self._finished:
            self._finished = message.room
            self.request("create", **self._table)


class Outcome(NamedTuple):
    times: dict[str, list[float]]
    moves_due: int
    moves_made: int
    server_share: float
    generator_share: float
    megabytes: float
    bot_updates: dict[str, int]


def seat_spectators(
    loop: Loop, addresses: Sequence[Address], room: str, count: int
) -> list[Spectator]:
    audience = []
    for number in range(count):
        spectator = Spectator(
            loop, addresses[number % len(addresses)], scenes=bool(number % 2), deltas=True
        )
        spectator.request("join", room=room, watch=True)
        audience.append(spectator)
        if len(audience) % _SPECTATORS_A_WAVE == 0 or len(audience) == count:
            loop.run_until(
                lambda: all("joined" in one.latest for one in audience), "the spectators"
            )
    return audience


def measure(
    server: servers.Servers,
    crowd: str,
    tables: int,
    spectators: int,
    bot_games: Sequence[str],
    warm_up: float,
    seconds: float,
) -> Outcome:
    with Loop() as loop:
        load = Load(loop)
        load.add_tables(tables, clients.seating(clients.HOLDEM, server.addresses, CROWDS[crowd]))
        audience = seat_spectators(loop, server.addresses, load.tables[0].room, spectators)
        watchers = {game: BotGameSpectator(loop, server.addresses[0], game) for game in bot_games}
        load.play_on_schedule(warm_up, tables)

        for spectator in *audience, *watchers.values():
            spectator.updates = 0
        processes, sizes = server.with_children(), list[float]()
        cpu, own, start = server.cpu_seconds(), time.process_time(), time.monotonic()
        moves = load.moves
        gc.disable()
        try:
            lags = load.play_on_schedule(
                seconds, tables, lambda: sizes.append(servers.megabytes(processes))
            )
        finally:
            gc.enable()
        elapsed = time.monotonic() - start
        outcome = Outcome(
            times={
                "sent to ok": [answered - sent for _, sent, answered in load.times],
                "due to ok": [answered - due for due, _, answered in load.times],
                "generator's lag": lags,
            },
            moves_due=len(lags),
            moves_made=load.moves - moves,
            generator_share=(time.process_time() - own) / elapsed,
            server_share=(server.cpu_seconds() - cpu) / elapsed,
            megabytes=max(*sizes, servers.megabytes(server.with_children())),
            bot_updates={game: watcher.updates for game, watcher in watchers.items()},
        )
        if not load.times:
            raise LoadError("No move was made.")
        loop.run_until(
            lambda: all(one.updates for one in audience), "the spectators to hear of a move"
        )
        return outcome


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]


def report(outcome: Outcome, crowd: str, tables: int, spectators: int) -> None:
    title = f"{5 * tables:,} {crowd} at {tables:,} tables, {spectators} spectators"
    table = Table("ms", "median", "99%", "worst", title=title, min_width=len(title))
    for name, times in outcome.times.items():
        table.add_row(name, *(f"{percentile(times, share) * 1e3:,.1f}" for share in (0.5, 0.99, 1)))
    rich.print(table)

    answers = outcome.times["sent to ok"]
    kept_up = outcome.moves_made >= 0.99 * outcome.moves_due
    quick = kept_up and percentile(answers, 0.99) <= TARGET_SECONDS
    made = f"Made {outcome.moves_made:,} of {outcome.moves_due:,} moves."
    rich.print(made, verdict(f"99% within {TARGET_SECONDS * 1e3:g} ms", quick))
    if percentile(outcome.times["generator's lag"], 0.99) > TARGET_SECONDS / 5:
        rich.print("[yellow]The generator lagged, so these times are not the server's alone.")
    most = TARGET_MEGABYTES.get((crowd, tables))
    target = verdict(f"Under {most} MB", outcome.megabytes < most) if most else ""
    rich.print(f"Peak memory [bold]{outcome.megabytes:.0f} MB[/].", target)
    rich.print(
        f"Of one core, the server and its bots used {outcome.server_share:.0%}, "
        f"and the generator {outcome.generator_share:.0%}."
    )
    for game, updates in outcome.bot_updates.items():
        rich.print(f"The bots at {game} caused {updates:,} updates.")


@click.command(help=__doc__)
@click.option("--crowd", type=click.Choice([*CROWDS]), help="Only this kind.")
@click.option("--tables", type=click.IntRange(1, 3500), help="Only so many.")
@click.option("--released", is_flag=True, help="Measure the last release instead.")
@click.option("--spectators", type=click.IntRange(0, 2000), default=500, show_default=True)
@click.option("--bots", type=click.Choice([*BOT_GAMES, "both", "none"]), default="both")
@click.option("--warm-up", type=click.IntRange(0, 600), default=5, help="Seconds.")
@click.option("--seconds", type=click.IntRange(1, 600), default=30, show_default=True)
@servers.wrapper_flag
@servers.address_flag
def main(
    crowd: str | None,
    tables: int | None,
    released: bool,
    spectators: int,
    bots: str,
    warm_up: int,
    seconds: int,
    wrapper: str,
    addresses: Sequence[Address],
) -> None:
    bot_games = [game for game in BOT_GAMES if bots in (game, "both")]
    chosen = [(crowd or "people", tables or 1000)] if crowd or tables else TARGET_MEGABYTES
    for kind, size in chosen:
        with servers.cardd(wrapper, addresses, released=released) as server:
            outcome = measure(server, kind, size, spectators, bot_games, warm_up, seconds)
        report(outcome, kind, size, spectators)


def run() -> None:
    main([], standalone_mode=False)


if __name__ == "__main__":
    main()
